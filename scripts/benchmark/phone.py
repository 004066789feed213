"""A stand-in for a phone: a small window, a slow line and a processor four times slower."""

import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from playwright.sync_api import Page, Playwright

from scripts.benchmark.host import Host
from scripts.benchmark.report import Figure
from scripts.benchmark.tab import fresh_browser, process_ids
from scripts.benchmark.use import p95, slide_all

SLOWDOWN = 4
_RUN_S, _MOVES = 0.004, 40
_WORK = """() => {
  const start = performance.now();
  for (let turn = 0; turn < 3e7; turn++) window.sum = Math.sin(turn);
  return performance.now() - start;
}"""


def on_a_phone(playwright: Playwright, site: Host, slugs: Sequence[str]) -> Iterator[Figure]:
    """A first visit to each lesson: its steps while Python loads, and then its sliders."""
    with fresh_browser(playwright) as page:
        usual_ms = page.evaluate(_WORK)
        with _slowed(page):
            slowed_ms = page.evaluate(_WORK)
    yield Figure("The stand-in's slowdown of a fixed sum", slowed_ms / usual_ms, "times")
    for slug in slugs:
        with site.slowed(), fresh_browser(playwright) as page, _slowed(page):
            page.set_viewport_size({"width": 390, "height": 664})
            page.goto(f"{site.url}{slug}/index.html", wait_until="commit")
            steps_ms = page.evaluate("probes.stepUntilLive()")
            live_s = page.evaluate("probes.liveAt") / 1000
            moves = slide_all(page, _MOVES)
        yield Figure(f"On a phone, first visit to {slug}", live_s, "s")
        yield Figure(f"On a phone, step to paint in {slug}, 95th percentile", p95(steps_ms), "ms")
        if moves:
            slider_ms = p95([move["answer"] for move in moves])
            yield Figure(f"On a phone, slider to paint in {slug}, 95th percentile", slider_ms, "ms")


@contextmanager
def _slowed(page: Page) -> Iterator[None]:
    """Stops the whole browser for three parts in four. Chromium's own throttle spares workers."""
    group = os.getpgid(*process_ids(page, "browser"))
    assert group != os.getpgrp(), "Playwright gives a browser a process group of its own"
    done = threading.Event()

    def throttle() -> None:
        due_s = time.perf_counter()  # a pause that overran is made up for by the next
        while not done.is_set():
            started_s = time.perf_counter()
            time.sleep(_RUN_S)
            os.killpg(group, signal.SIGSTOP)
            due_s += SLOWDOWN * (time.perf_counter() - started_s)
            time.sleep(max(0.0, due_s - time.perf_counter()))
            os.killpg(group, signal.SIGCONT)

    with ThreadPoolExecutor() as pool:
        throttling = pool.submit(throttle)
        try:
            yield
        finally:
            done.set()
    throttling.result()  # if it failed, the figures are not a phone's
