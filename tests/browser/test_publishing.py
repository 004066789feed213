"""What a publisher promises readers: no cookies, and nothing asked of anyone else."""

import re

from lessons_under_test import SLUGS


def test_a_tour_sets_no_cookie_and_stays_on_the_site(reader, built_site):
    asked = []
    reader.context.on("request", lambda request: asked.append((request.method, request.url)))
    page = reader.open(SLUGS[0]).page
    page.locator("[data-try]").first.click()
    page.locator(".question input").first.check()
    page.locator("[data-theme-switch]").click()
    reader.get()
    # Each lesson is run, with other origins blocked, by test_every_lesson.py.
    for path in sorted(built_site.glob("*/index.html")):
        if path.parent.name not in SLUGS:
            reader.visit(path.relative_to(built_site).as_posix())
    reader.visit("index.html")

    assert reader.context.cookies() == []
    assert all(key.startswith("firsttoken:") for key in page.evaluate("Object.keys(localStorage)"))
    assert any(url.endswith("python.bin") for _, url in asked)  # the worker's requests are seen
    assert {method for method, _ in asked} == {"GET"}
    assert [
        url for _, url in asked if not url.startswith((reader.site_url, "blob:", "data:"))
    ] == []


def test_no_page_or_style_loads_from_another_origin(built_site):
    loads = re.compile(r"""(?:\s(?:src|srcset|ping)=|<link [^>]*href=|url\()["']?(?:https?:)?//""")
    files = [*built_site.rglob("*.html"), *built_site.rglob("*.css")]
    assert len(files) > len(SLUGS)
    assert [path for path in files if loads.search(path.read_text())] == []


def test_github_pages_would_drop_no_file(built_site):
    """Its upload leaves out dot files, and Jekyll those that start with _ or #, or end with ~."""
    assert [path for path in built_site.rglob("*") if re.search(r"^[._#]|~$", path.name)] == []
