"""The planner: its verdict in the browser, and the command on a long trace."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Playwright

from models.setup.traffic import Traffic
from models.sim import Arrivals
from scripts.benchmark.host import Host
from scripts.benchmark.report import Figure
from scripts.benchmark.tab import fresh_browser, open_lesson, timed_set

_CHANGES = {
    "means": {"load": 30},
    "p99": {"percentile": "99", "length_spread": 1},
    "p99, shared start": {"input_tokens": 6000, "shared_prefix_tokens": 4800},
    "p99, experts": {"model": "gpt-oss-120b", "load": 200},
}
_AZURE_REQUESTS = 19_366  # in its hour of conversations


def verdicts(playwright: Playwright, site: Host) -> Iterator[Figure]:
    """From a change until the five simulated plans are shown. Each builds on the one before."""
    with fresh_browser(playwright) as page:
        open_lesson(page, f"{site.url}planner/index.html")
        timed_set(page, {})
        took_s = {name: timed_set(page, values) for name, values in _CHANGES.items()}
    yield Figure.worst("The planner's verdict", took_s, "s", 5)


def plans(trace: Path | None) -> Iterator[Figure]:
    """`firsttoken plan` on a trace, and on made-up ones of one hour and of three."""
    if trace:
        yield Figure(f"plan for {trace.name}", _plan_s(trace), "s", 30)
    with TemporaryDirectory() as folder:
        short_s, long_s = (_plan_s(_made_up(Path(folder), hours)) for hours in (1, 3))
    yield Figure("plan for a made-up hour like Azure's", short_s, "s", 30)
    yield Figure(
        "Time for each request of three such hours, over one's", long_s / short_s / 3, "", 1.3
    )


def _made_up(folder: Path, hours: int) -> Path:
    chats = Arrivals(Traffic(1155, 211, load=_AZURE_REQUESTS / 3600), 3600 * hours, spread=0.9)
    rows = (f"{at_s},{sent},{got}\n" for at_s, sent, got, _ in chats.requests())
    (path := folder / f"{hours}.csv").write_text("time_s,input,output\n" + "".join(rows))
    return path


def _plan_s(trace: Path) -> float:
    command = ["-m", "app", "plan", "--model", "llama-3.1-70b", "--percentile", "99", "--json"]
    start_s = time.perf_counter()
    subprocess.run([sys.executable, *command, "--trace", trace], check=True, capture_output=True)
    return time.perf_counter() - start_s
