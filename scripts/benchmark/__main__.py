"""Measures the site in Chromium, and exits with 1 if a target is missed. Keep the machine idle.

python -m scripts.benchmark                      # everything: 30 to 45 minutes
python -m scripts.benchmark sliders --lessons load planner
"""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Playwright, sync_playwright

from app.builder.site import Plan, build_site
from lessons.course import ORDER
from scripts.benchmark import phone, planning, steps, use, visits, writing
from scripts.benchmark.baseline import make_baseline
from scripts.benchmark.host import Host, hosting
from scripts.benchmark.rebuild import rebuilds
from scripts.benchmark.report import Figure

_PARTS = (
    *("start", "return", "slow-line", "steps", "sliders", "animations", "memory"),
    *("phone", "rebuild", "plan", "tiny-model"),
)
_STARTED = ("files", "request", "load", "replicas")  # plain, a vocabulary, charts, simulations


def main() -> int:
    """Print each figure as it is measured."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(_PARTS)}")
    parser.add_argument("--lessons", nargs="+", choices=ORDER, metavar="SLUG")
    parser.add_argument(
        "--runs", type=int, default=3, help="visits or tours for `start` and `steps` (default: 3)"
    )
    parser.add_argument("--trace", type=Path, help="for `plan`: Azure's hour of conversations")
    args = parser.parse_args()
    for part in set(args.parts) - set(_PARTS):
        parser.error(f"there is no part called {part!r}")

    print(f"{os.cpu_count()} cores, {platform.machine()}, {platform.system()}")
    missed = False
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        build_site(Path(scratch) / "site", Plan(), lambda line: None)
        with hosting(Path(scratch) / "site") as site:
            for part in args.parts or _PARTS:
                for figure in _measure(part, playwright, site, args):
                    print(figure, flush=True)
                    missed |= figure.missed
    return int(missed)


def _measure(
    part: str, playwright: Playwright, site: Host, args: argparse.Namespace
) -> Iterator[Figure]:
    chosen, runs = args.lessons, args.runs
    slugs = chosen or ORDER
    if part == "start":
        make_baseline(site.folder, site.folder.with_name("baseline"))
        with hosting(site.folder.with_name("baseline")) as baseline:
            yield from visits.first_visits(playwright, site, baseline, chosen or _STARTED, runs)
    elif part == "return":
        yield from visits.return_visit(playwright, site, slugs[0])
    elif part == "slow-line":
        yield from visits.slow_line(playwright, site, slugs)
    elif part == "steps":
        yield from steps.steps(playwright, site, slugs, runs)
    elif part == "phone":
        yield from phone.on_a_phone(playwright, site, chosen or _STARTED)
    elif part == "plan":
        yield from planning.verdicts(playwright, site)
        yield from planning.plans(args.trace)
    elif part == "tiny-model":
        yield from writing.tiny_model(playwright, site)
    elif part == "rebuild":
        yield from rebuilds(slugs)
    else:
        measure = {"sliders": use.sliders, "animations": use.animations, "memory": use.memory}
        yield from measure[part](playwright, site, slugs)


if __name__ == "__main__":
    sys.exit(main())
