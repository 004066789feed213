import pytest
from hosts import serving
from playwright.sync_api import sync_playwright
from reader import Reader

from scripts.chromium import launch


@pytest.fixture(scope="session")
def site_url(built_site):
    with serving(built_site.parents[1]) as host:
        yield f"{host}any/path/"


@pytest.fixture(scope="module")
def playwright():
    """Not for the session: while Playwright is open, no other test can start an event loop."""
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    return launch(playwright)


@pytest.fixture
def reader(browser, site_url):
    """A fresh tab. The test fails if it logs an error or asks for anything outside the site."""
    with Reader(browser, site_url) as reader:
        yield reader
