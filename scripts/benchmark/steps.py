"""A lesson's steps, stop after stop, for as long as Python is loading on a first visit."""

from collections.abc import Iterator, Sequence
from statistics import median

from playwright.sync_api import Error, Playwright

from scripts.benchmark.host import Host
from scripts.benchmark.report import Figure
from scripts.benchmark.tab import fresh_browser
from scripts.benchmark.use import p95

_TWO_FRAMES_MS = 34
_STALLED = "the browser draws no frames"  # from probes.js
_DEAF = "addEventListener('input', (event) => event.stopPropagation(), true)"


def steps(playwright: Playwright, site: Host, slugs: Sequence[str], runs: int) -> Iterator[Figure]:
    """On a slow line, and on one so fast that Python is starting during every move."""
    stalled: list[str] = []

    def visit(slug: str, deaf: bool = False) -> list[float]:
        try:
            return _step_until_live(playwright, site, slug, deaf)
        except Error as error:
            if _STALLED not in error.message:
                raise
            stalled.append(slug)
            return _step_until_live(playwright, site, slug, deaf)

    with site.slowed():
        yield from _figures("at 10 Mbit/s", {slug: visit(slug) for slug in slugs})
    # Such a visit has time for only 20 moves.
    turns = [{slug: visit(slug) for slug in slugs} for _ in range(runs)]
    starting_ms = {slug: [ms for turn in turns for ms in turn[slug]] for slug in slugs}
    yield from _figures("while Python starts", starting_ms)
    floor_ms = [ms for slug in slugs for ms in visit(slug, deaf=True)]
    detail = f"median {median(floor_ms):.3g}"
    name = "A control that does nothing, while Python starts, 95th percentile"
    yield Figure(name, p95(floor_ms), "ms", detail=detail)
    name = "Visits made again, because Chromium stopped drawing"
    yield Figure(name, len(stalled), "visits", detail=", ".join(stalled))


def _figures(when: str, times_ms: dict[str, list[float]]) -> Iterator[Figure]:
    for name, statistic in (("median", median), ("95th percentile", p95)):
        each_ms = {slug: statistic(times) for slug, times in times_ms.items()}
        yield Figure.worst(f"Step to paint {when}, {name}", each_ms, "ms", _TWO_FRAMES_MS)
    slowest = max(times_ms, key=lambda slug: max(times_ms[slug]))
    yield Figure("The slowest of those moves", max(times_ms[slowest]), "ms", detail=slowest)


def _step_until_live(playwright: Playwright, site: Host, slug: str, deaf: bool) -> list[float]:
    with fresh_browser(playwright) as page:
        if deaf:
            page.add_init_script(_DEAF)
        page.goto(f"{site.url}{slug}/index.html", wait_until="commit")
        times_ms: list[float] = page.evaluate("probes.stepUntilLive()")
    return times_ms
