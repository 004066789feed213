"""The tiny model, writing in the browser."""

from collections.abc import Iterator

from playwright.sync_api import Playwright

from scripts.benchmark.host import Host
from scripts.benchmark.report import Figure
from scripts.benchmark.tab import fresh_browser, open_lesson, timed_set

_TOKENS = 64


def tiny_model(playwright: Playwright, site: Host) -> Iterator[Figure]:
    """From a change until a new reply is on the page, so the prompt and the drawing count too."""
    with fresh_browser(playwright) as page:
        open_lesson(page, f"{site.url}forward-pass/index.html")
        timed_set(page, {})
        cached_s = timed_set(page, {"opening": "long", "length": _TOKENS})
        uncached_s = timed_set(page, {"cache": False})
    yield Figure("The tiny model", _TOKENS / cached_s, "tokens a second", 30, floor=True)
    yield Figure("The same with no KV cache", _TOKENS / uncached_s, "tokens a second")
