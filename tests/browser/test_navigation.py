"""Going from page to page in one document, with one Python."""

import json

import pytest
from lessons_under_test import SLUGS
from playwright.sync_api import expect
from reader import NO_PYTHON, Reader

pytestmark = [
    pytest.mark.skipif(not {"request", "load"} <= set(SLUGS), reason="needs request and load"),
    pytest.mark.xdist_group("navigation"),
]

PAGE = """() => ({
    title: document.title,
    description: document.querySelector("meta[name=description]").content,
    config: document.getElementById("lesson-config")?.textContent,
    styles: [...document.querySelectorAll("link[rel=stylesheet]")].map((link) => link.sheet.href),
    icon: document.querySelector("link[rel=icon]").href,
    words: document.querySelector("h1").textContent,
    api: typeof window.firsttoken,
})"""
OUTCOME = "promise => promise.then(() => 'resolved', (error) => error.message)"
COUNT_IN_PYTHON = """
import collections, gc, json
from bokeh.model import Model
gc.collect()
kinds = collections.Counter(
    "Model" if issubclass(type(each), Model) else type(each).__name__ for each in gc.get_objects()
)
names = "Session", "Figure", "Document", "Model", "HTML", "Watcher", "ModelChangedEvent"
json.dumps({name: kinds[name] for name in names})
"""


@pytest.fixture(scope="module")
def shared_tab(browser, site_url):
    with Reader(browser, site_url) as reader:
        reader.expose_python().open("request").page.evaluate("window.original = true")
        yield reader


@pytest.fixture
def tab(shared_tab):
    """At the first lesson. The test fails if the document or the worker does not outlast it."""
    [worker] = shared_tab.page.workers
    yield shared_tab.follow("request/index.html").until_live()
    assert shared_tab.page.evaluate("window.original")
    assert shared_tab.page.workers == [worker]
    assert shared_tab.problems == []


@pytest.fixture
def no_python(reader):
    """A tab whose worker never answers, for what needs none."""
    reader.page.add_init_script(NO_PYTHON)
    return reader


def hold(reader, pattern):
    """Keep the first such request waiting. Returns a function that waits for it and gives it."""
    held = []
    reader.context.route(pattern, lambda route: held.append(route), times=1)

    def route():
        while not held:
            reader.page.wait_for_timeout(20)
        return held[0]

    return route


def settle(reader, check):
    for _ in range(50):
        if check():
            return
        reader.page.wait_for_timeout(200)
    assert check()


def test_a_swapped_page_is_the_same_as_a_loaded_one(no_python):
    page = no_python.page
    paths = ["request/index.html", "index.html", "load/", "accuracy/index.html", "credits/"]
    loaded = [no_python.visit(path).page.evaluate(PAGE) for path in paths]
    page.evaluate("window.original = true")
    assert [no_python.follow(path).page.evaluate(PAGE) for path in paths] == loaded
    assert page.evaluate("window.original")
    assert no_python.state == "static"
    expect(page.locator("h1")).to_be_focused()
    expect(page.locator("#announcer")).to_have_text(page.title())


def test_back_forward_and_deep_links_keep_values_and_scroll(tab):
    page = tab.page
    state = tab.set(waiting=5)
    page.locator("a[rel=next]").scroll_into_view_if_needed()
    scroll = page.evaluate("scrollY")
    assert tab.follow("index.html").page.evaluate("scrollY") == 0
    assert tab.follow("load/index.html?load=7&theme=dark").get()["params"]["load"] == 7
    expect(page.locator("#figure")).to_be_in_viewport()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator("[data-chart=ttft] canvas").first).to_be_visible()

    page.evaluate("history.go(-2)")
    expect(page.locator(".lesson-request")).to_be_visible()
    assert tab.get() == state
    assert page.url == f"{tab.site_url}request/index.html?waiting=5"
    assert page.evaluate("scrollY") == pytest.approx(scroll, abs=50)
    assert page.get_attribute("html", "data-theme") is None

    page.evaluate("history.go(2)")
    expect(page.locator(".lesson-load")).to_be_visible()
    assert tab.get()["params"]["load"] == 7


def test_fragments_jump_and_leave_the_figure_alone(tab):
    page = tab.page
    page.evaluate("document.body.dataset.same = ''; location.hash = 'main'")
    tab.set(waiting=3)
    page.go_back()
    expect(page).to_have_url(f"{tab.site_url}request/index.html?waiting=3")
    expect(page.locator("body[data-same]")).to_be_attached()

    tab.follow("glossary/index.html#prefill")
    expect(page.locator("#prefill:target")).to_be_in_viewport()
    page.go_back()
    expect(page.locator(".lesson-request")).to_be_visible()
    assert tab.get()["params"]["waiting"] == 3


def test_a_link_s_flags_locks_and_starting_values_belong_to_its_page(tab):
    page = tab.page
    page.evaluate("""document.addEventListener("firsttoken:page", () => {
        window.stale = document.documentElement.dataset.stale }, {once: true})""")
    tab.follow("request/index.html?waiting=4&lock=workload").until_live()
    assert page.evaluate("stale") == "link"
    expect(page.locator("#input-workload-rag")).to_be_disabled()
    tab.set(waiting=9)

    tab.follow("request/index.html").set(waiting=2)
    expect(page.locator("#input-workload-rag")).to_be_enabled()
    assert tab.reset()["params"]["waiting"] == 0
    page.go_back()
    expect(page.locator("#input-workload-rag")).to_be_disabled()
    assert tab.get()["params"]["waiting"] == 9
    assert tab.reset()["params"]["waiting"] == 4


def test_leaving_settles_promises_and_late_news_is_not_shown(tab):
    page = tab.follow("load/index.html").until_live().page
    page.evaluate("""() => {
        window.asked = [firsttoken.set({load: 9}), firsttoken.get()]
        for (const promise of asked) promise.catch(() => {})
        history.pushState(null, "", "../request/index.html")
        dispatchEvent(new PopStateEvent("popstate"))
    }""")
    outcomes = page.evaluate(f"Promise.all(asked.map({OUTCOME}))")
    assert outcomes == ["The reader has left this lesson"] * 2
    expect(page.locator(".lesson-request")).to_be_visible()
    assert "waiting" in tab.get()["params"]
    assert page.url == f"{tab.site_url}request/index.html"


def test_the_next_lesson_is_fetched_and_drawn_ahead(tab):
    page = tab.page
    address = page.locator("a[rel=next]").evaluate("link => link.href")
    slug = address.split("/")[-2]
    drawn = f"""import gc
any(type(o).__name__ == "Session" and o._lesson.slug == "{slug}" and bool(o._app)
    and o._app.mirror.sent for o in gc.get_objects())"""
    settle(tab, lambda: tab.in_python(drawn))
    tab.context.route(address, lambda route: route.abort())
    page.locator("a[rel=next]").click()
    expect(page.locator(f".lesson-{slug}")).to_be_visible()
    tab.context.unroute(address)
    assert tab.until_live().reset() == tab.get()


def test_a_slow_page_shows_progress_and_the_last_click_wins(tab):
    page, slow = tab.page, hold(tab, "**/accuracy/index.html")
    page.get_by_role("navigation", name="Site").get_by_text("Accuracy").click()
    route = slow()
    expect(page.locator("html[data-moving]")).to_be_attached()
    assert tab.set(waiting=1)["params"]["waiting"] == 1
    page.get_by_role("navigation", name="Site").get_by_text("Glossary").click()
    expect(page.locator("#prefill")).to_be_attached()
    route.continue_()
    expect(page.locator("html[data-moving]")).to_have_count(0)
    page.go_back()
    expect(page.locator(".lesson-request")).to_be_visible()


def test_figures_export_and_share_after_a_swap(tab):
    page = tab.follow("index.html").follow("load/index.html?load=3").until_live().page
    page.locator("[data-share=figure]").click()
    expect(page.locator("#share")).to_be_visible()
    assert "load/index.html?embed=1&amp;load=3" in page.input_value("#snippet-code")
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.locator("#figure [data-export=png]").dispatch_event("click")
    assert download.value.suggested_filename == "first-token-load.png"


def test_nothing_piles_up_over_tours_or_changes(tab):
    page = tab.page
    tab.follow("load/index.html").set()  # BokehJS holds on to the one page on which it starts
    page.evaluate("""() => {
        window.seen = []
        const note = () => {
            const { documents = [], index = [] } = window.Bokeh ?? {}
            const all = [document.body, ...documents, ...index]
            seen.push(...all.map((each) => new WeakRef(each)))
        }
        document.addEventListener("firsttoken:change", note)
    }""")

    def in_python():
        settle(tab, lambda: tab.in_python("import panel; len(panel.state._views)") == 0)
        # A lesson that was left before it was drawn has no view, and is freed a moment later.
        settle(tab, lambda: json.loads(tab.in_python(COUNT_IN_PYTHON))["Session"] == 0)
        return json.loads(tab.in_python(COUNT_IN_PYTHON))

    def in_page():
        page.request_gc()
        return page.evaluate("seen.filter((each) => each.deref()).length")

    counts = []
    for changes in (1, 1, 10):
        for slug, name in (("request", "waiting"), ("load", "load")):
            tab.follow(f"{slug}/index.html")
            for change in range(changes):
                tab.set(**{name: 1 + change % 2})
        settle(tab, lambda: page.evaluate("Bokeh.documents.length") == 1)
        charts = page.locator("[data-chart]").count()
        settle(tab, lambda charts=charts: page.evaluate("[...Bokeh.index].length") == charts)
        # Opening another lesson frees the one that was drawn ahead, so the count has no race.
        tab.follow("request/index.html").follow("glossary/index.html")
        counts.append(in_python())
        settle(tab, lambda: in_page() == 0)
    assert counts[0] == counts[1] == counts[2]
    assert [counts[0][name] for name in ("Session", "Figure", "HTML")] == [0, 0, 0]


def test_a_load_of_python_carries_on_through_other_pages(reader):
    python = hold(reader, "**/python.bin")
    page = reader.visit("request/").page
    route = python()
    page.evaluate(f"() => {{ window.asked = ({OUTCOME})(firsttoken.get()) }}")
    reader.follow("index.html").follow("load/index.html?load=5")
    assert page.evaluate("asked") == "The reader has left this lesson"
    assert reader.state == "loading"
    route.continue_()
    assert reader.get()["params"]["load"] == 5
    assert len(page.workers) == 1


@pytest.mark.parametrize("fault", ["network", "cut short", "another build", "no stylesheet"])
def test_any_trouble_falls_back_to_an_ordinary_load(no_python, built_site, fault):
    page = no_python.visit("glossary/").page
    text = (built_site / "request/index.html").read_text()
    bodies = {"cut short": text[:-500], "another build": text.replace("assets-", "assets-0")}
    no_python.context.route(
        "**/request.css" if fault == "no stylesheet" else "**/request/index.html",
        lambda route: route.fulfill(body=bodies[fault]) if fault in bodies else route.abort(),
        times=1,
    )
    with page.expect_event("load"):
        page.evaluate(
            """() => { document.querySelector(".brand").href = "../request/index.html" }"""
        )
        page.locator(".brand").click()
    expect(page.locator(".lesson-request")).to_be_visible()
    no_python.problems = [each for each in no_python.problems if "ERR_FAILED" not in each]


def test_other_clicks_and_pages_are_left_to_the_browser(no_python):
    page = no_python.visit("request/").page
    with no_python.context.expect_page():
        page.locator(".brand").click(modifiers=["ControlOrMeta"])
    expect(page.locator(".lesson-request")).to_be_visible()

    no_python.follow("glossary/index.html").page.evaluate("scrollTo(0, 300)")
    with page.expect_event("load"):
        page.get_by_role("link", name="For teachers").dispatch_event("click")
    page.go_back()
    page.wait_for_function("() => scrollY === 300")
    page.go_back()
    expect(page.locator(".lesson-request")).to_be_visible()
