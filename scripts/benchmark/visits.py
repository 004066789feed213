"""Arriving at a lesson: the first time, again, and from another lesson."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from playwright.sync_api import Playwright

from app.builder.bundles import lesson_needs
from app.runtime.sources import read_sources
from lessons.course import ORDER
from scripts.benchmark.host import Host, in_transit
from scripts.benchmark.report import Figure
from scripts.benchmark.tab import follow_link, fresh_browser, open_lesson, timed_set

_SIMULATED = {"kv-cache", "batching", "replicas", "disaggregation", "routing", "autoscaling"}
_SIMULATED |= {"planner"}
_BLOCKS_PAINT = re.compile(
    r'<(?:link rel="stylesheet" href|script src)="\.\./([^"]+)"(?: data-[\w-]+)?>'
)


class _Visit(NamedTuple):
    live_s: float
    changed_s: float  # until Python has drawn the figure, if asked to as soon as it is live
    sent_mb: float  # by then, apart from vocabularies


def first_visits(
    playwright: Playwright, site: Host, baseline: Host, slugs: Sequence[str], runs: int
) -> Iterator[Figure]:
    """Each run is a new browser, and the two sites take turns. Ends with the tour's figures."""
    plain_s, sources = {}, read_sources("app", "lessons", "models")
    for slug in slugs:
        visits = [
            [_visit(playwright, host, slug) for host in (site, baseline)] for _ in range(runs)
        ]
        ours, plain = (
            _Visit(*map(median, zip(*each, strict=True))) for each in zip(*visits, strict=True)
        )
        plain_s[slug] = plain.live_s
        detail = f"{ours.live_s:.2f} s against {plain.live_s:.1f} s"
        needs = lesson_needs(sources, [slug])[slug]
        share = 0.28 if "charts" in needs or slug in _SIMULATED else 0.20
        yield Figure(
            f"First visit to {slug}", ours.live_s / plain.live_s, "of the baseline", share, detail
        )
        detail = f"{ours.changed_s:.2f} s against {plain.changed_s:.1f} s"
        name = f"First visit to {slug}, and a change at once"
        yield Figure(name, ours.changed_s / plain.changed_s, "of the baseline", detail=detail)
        most = 11 if needs.keys() & {"charts", "numpy"} else 7.5
        yield Figure(
            f"Download for {slug}", ours.sent_mb, "MB", most, f"baseline {plain.sent_mb:.1f} MB"
        )
    yield from _tours(playwright, site, min(plain_s.values()), runs)


def _visit(playwright: Playwright, host: Host, slug: str) -> _Visit:
    host.sent.clear()
    with fresh_browser(playwright) as page:
        live_s = open_lesson(page, f"{host.url}{slug}/index.html")
        changed_s = page.evaluate("firsttoken.set({}).then(() => performance.now() / 1000)")
    sent = sum(len(host.bodies[name]) for name in host.sent if "tiktoken" not in name)
    return _Visit(live_s, changed_s, sent / 1e6)


def _tours(playwright: Playwright, site: Host, baseline_s: float, runs: int) -> Iterator[Figure]:
    """Through the course in order. While a reader reads, the next lesson is drawn ahead."""
    for name, pause_ms, turns in (("after 6 s of reading", 6000, 1), ("at once", 0, runs)):
        tours = [_tour(playwright, site, pause_ms) for _ in range(turns)]
        shares = {slug: median(tour[slug] for tour in tours) / baseline_s for slug in ORDER[1:]}
        yield Figure.worst(f"Next lesson {name}", shares, f"of {baseline_s:.1f} s", 0.05)
    times_s = _tour(playwright, site, 0, changing=True)
    yield Figure.worst("Next lesson at once, and a change at once", times_s, "s", None)


def _tour(
    playwright: Playwright, site: Host, pause_ms: int, changing: bool = False
) -> dict[str, float]:
    times_s = {}
    with fresh_browser(playwright) as page:
        open_lesson(page, f"{site.url}{ORDER[0]}/index.html")
        if changing:
            timed_set(page, {})
        for slug in ORDER[1:]:
            page.wait_for_timeout(pause_ms)
            times_s[slug] = follow_link(page, slug) + (timed_set(page, {}) if changing else 0)
    return times_s


def return_visit(playwright: Playwright, site: Host, slug: str) -> Iterator[Figure]:
    """As on the next day, when everything that the browser has cached has expired."""
    site.fresh_for_s, usual_s = 0, site.fresh_for_s
    with fresh_browser(playwright) as page:
        open_lesson(page, f"{site.url}{slug}/index.html")
        page.wait_for_timeout(3000)
        page.goto("about:blank")
        site.sent.clear()
        live_s = open_lesson(page, f"{site.url}{slug}/index.html")
    site.fresh_for_s = usual_s
    detail = " ".join([f"live after {live_s:.2f} s", *site.sent])
    yield Figure("Return visit", len(site.sent), "files downloaded", 0, detail)


def slow_line(playwright: Playwright, site: Host, slugs: Sequence[str]) -> Iterator[Figure]:
    """What a reader has before Python: every lesson, at 10 Mbit/s with 40 ms a round trip."""
    sizes = {slug: prose_bytes(site.folder, slug) / 1e3 for slug in slugs}
    yield Figure.worst("Prose readable", sizes, "KB", 100)
    times_s = {}
    for slug in slugs:
        with site.slowed(), fresh_browser(playwright) as page:
            page.goto(f"{site.url}{slug}/index.html#figure", wait_until="commit")
            times_s[slug] = page.evaluate("probes.figureAt") / 1000
            if slug == ORDER[0]:
                live_s = page.evaluate("probes.liveAt") / 1000
    yield Figure.worst("Default figure at 10 Mbit/s", times_s, "s", 1.5)
    yield Figure(f"First visit to {slugs[0]} at 10 Mbit/s", live_s, "s")


def prose_bytes(site: Path, slug: str) -> int:
    """The page, and the styles and scripts that it waits for. Fonts take over when they come."""
    page = site / slug / "index.html"
    awaited = [site / name for name in _BLOCKS_PAINT.findall(page.read_text("utf-8"))]
    return sum(len(in_transit(path)) for path in [page, *awaited])
