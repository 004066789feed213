"""Using the lessons once they are live: sliders, animations and memory."""

import random
from collections.abc import Iterator, Sequence
from statistics import quantiles

from playwright.sync_api import Page, Playwright

from scripts.benchmark.host import Host
from scripts.benchmark.report import Figure
from scripts.benchmark.tab import follow_link, fresh_browser, open_lesson, tab_bytes, timed_set

# Their sliders run the simulated engine or the tiny model. The rest are analytical.
SIMULATED = (
    *("batching", "kv-cache", "replicas", "disaggregation", "routing", "autoscaling", "planner"),
    *("forward-pass", "quantisation", "speculation"),
)
_MOVES_A_LESSON, _CHANGES, _TOURS = 120, 1000, 4
_SLIDERS = """() => {
  for (const more of document.querySelectorAll('#figure details.more')) more.open = true;
  document.querySelector('#figure').scrollIntoView({behavior: 'instant'});
  const sliders = [...document.querySelectorAll('#figure [type=range][data-name]')];
  return sliders.filter(each => each.checkVisibility()).map(each => each.dataset.name);
}"""


def sliders(playwright: Playwright, site: Host, slugs: Sequence[str]) -> Iterator[Figure]:
    """Every slider of each lesson's first figure, from end to end, and a fast drag of the first."""
    p95_ms, behind = {}, {}
    with fresh_browser(playwright) as page:
        for slug in _each_lesson(page, site, slugs):
            if not (moves := slide_all(page, _MOVES_A_LESSON)):
                continue
            p95_ms[slug] = {stage: p95([move[stage] for move in moves]) for stage in moves[0]}
            drag_ms = page.evaluate("name => probes.drag(name)", page.evaluate(_SLIDERS)[0])
            behind[slug] = drag_ms / p95_ms[slug]["whole"]
    if analytical := {slug: ms["answer"] for slug, ms in p95_ms.items() if slug not in SIMULATED}:
        yield Figure.worst("Slider to paint, 95th percentile", analytical, "ms", 50)
    if simulated := {slug: ms["sign"] for slug, ms in p95_ms.items() if slug in SIMULATED}:
        yield Figure.worst("Slider to result or progress, 95th percentile", simulated, "ms", 100)
    for slug in simulated:
        yield Figure(f"Slider to result in {slug}, 95th percentile", p95_ms[slug]["whole"], "ms")
    # With no backlog, the last move waits for at most the redraw in hand and its own.
    yield Figure.worst("Wait after a fast drag", behind, "redraws", 2.5)


def slide_all(page: Page, moves: int) -> list[dict[str, float]]:
    """Share about so many moves among the first figure's sliders. See `slide` in probes.js."""
    names = page.evaluate(_SLIDERS)
    slides = ([name, max(4, moves // len(names))] for name in names)
    return [move for each in slides for move in page.evaluate("e => probes.slide(...e)", each)]


def p95(values: Sequence[float]) -> float:
    """The 95th percentile."""
    return quantiles(values, n=20, method="inclusive")[-1]


def animations(playwright: Playwright, site: Host, slugs: Sequence[str]) -> Iterator[Figure]:
    """Each timeline, for up to four seconds. A 60 Hz screen cannot show more than 60."""
    rates = {}
    with fresh_browser(playwright) as page:
        for slug in _each_lesson(page, site, slugs):
            for timeline in page.locator("[data-timeline]:visible").all():
                rate = timeline.evaluate("timeline => probes.framesPerSecond(timeline)")
                rates[f"{slug}#{timeline.get_attribute('id')}"] = round(rate)
    if rates:
        yield Figure.worst("Animation", rates, "frames a second", 60, floor=True)


def memory(playwright: Playwright, site: Host, slugs: Sequence[str]) -> Iterator[Figure]:
    """Tours of the course, and then changes to the lesson with the most charts."""
    chance = random.Random(1)
    with fresh_browser(playwright) as page:
        open_lesson(page, f"{site.url}{slugs[-1]}/index.html")
        page.evaluate("probes.fetchOnlyOnce()")
        toured_mb = [tab_bytes(page) / 1e6]
        for _ in range(_TOURS):
            for slug in slugs:
                follow_link(page, slug)
                timed_set(page, {})  # or Python would not draw a lesson that is left so soon
            toured_mb.append(tab_bytes(page) / 1e6)
        follow_link(page, "load")
        changed_mb = []
        for change in range(1, _CHANGES + 1):
            values = {"load": chance.uniform(0.1, 60), "input_tokens": chance.randint(10, 8000)}
            page.evaluate("values => firsttoken.set(values).then(() => {})", values)
            if change % (_CHANGES // 4) == 0:
                changed_mb.append(tab_bytes(page) / 1e6)
    detail = f"at first and after each tour {_listed(toured_mb)}; changes {_listed(changed_mb)}"
    yield Figure("Memory", max(toured_mb + changed_mb), "MB", 400, detail)
    yield Figure("Growth from the second tour to the last", toured_mb[-1] - toured_mb[2], "MB")
    yield Figure("Growth from 250 changes to 1,000", changed_mb[-1] - changed_mb[0], "MB")


def _each_lesson(page: Page, site: Host, slugs: Sequence[str]) -> Iterator[str]:
    for slug in slugs:
        open_lesson(page, f"{site.url}{slug}/index.html")
        timed_set(page, {})
        page.wait_for_timeout(1500)
        yield slug


def _listed(sizes_mb: Sequence[float]) -> str:
    return ", ".join(f"{size:.0f}" for size in sizes_mb)
