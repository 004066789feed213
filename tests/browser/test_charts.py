"""The chart kit in Chromium, through the load lesson."""

import re

import pytest
from lessons_under_test import SLUGS
from playwright.sync_api import expect
from reader import Reader

pytestmark = [
    pytest.mark.skipif("load" not in SLUGS, reason="the load lesson is not being built"),
    pytest.mark.xdist_group("charts"),
]

VIEW = "[...Bokeh.index].findLast(view => view.model.name === 'chart:ttft')"
DOT = f"""() => {{
    const view = {VIEW}, {{x, y}} = view.model.renderers[2].data_source.data
    const box = view.el.getBoundingClientRect(), {{x_scale, y_scale}} = view.frame
    return [x_scale.compute(x.at(-1)), y_scale.compute(y.at(-1)), box.x, box.y]
}}"""
DOT_RED = f"""(() => {{
    const [x, y] = ({DOT})()
    return {VIEW}.export("png").ctx.getImageData(x, y, 1, 1).data[0]
}})()"""


@pytest.fixture(scope="module")
def tab(browser, site_url):
    with Reader(browser, site_url, has_touch=True) as reader:
        reader.open("load").set()
        reader.page.wait_for_function(f"() => Boolean({VIEW})")  # one out of sight comes later
        yield reader


def dot_on_screen(page):
    page.locator("[data-chart=ttft]").scroll_into_view_if_needed()
    x, y, left, top = page.evaluate(DOT)
    return left + x, top + y


def test_the_default_chart_is_drawn_before_python_arrives(reader):
    reader.context.route(
        "**/worker.js", lambda route: route.fulfill(content_type="text/javascript")
    )
    reader.visit("load/").page.locator("#figure").scroll_into_view_if_needed()
    expect(reader.page.locator("[data-chart=ttft] canvas").first).to_be_visible()
    assert reader.state == "loading"


def test_a_change_moves_the_dot_in_place(tab):
    tab.set(load=5)
    before, view = tab.page.evaluate(DOT), tab.page.evaluate_handle(VIEW)
    tab.set(load=20)
    assert tab.page.evaluate(DOT)[0] > before[0]
    assert tab.page.evaluate(f"view => view === {VIEW}", view)


def test_a_chart_in_a_closed_fold_catches_up_when_it_opens(tab):
    picture = VIEW.replace("ttft", "batch") + ".canvas_view.primary.canvas.toDataURL()"
    tab.set(load=5)
    before = tab.page.evaluate(picture)
    tab.set(load=25)
    tab.page.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done), 50))")
    assert tab.page.evaluate(picture) == before
    tab.page.locator("#more-curves > summary").click()
    tab.page.wait_for_function(f"before => {picture} !== before", arg=before)
    tab.page.locator("#more-curves > summary").click()


def test_a_chart_returns_after_a_result_that_has_none(tab):
    view = tab.page.evaluate_handle(VIEW)
    tab.set(model="llama-3.1-405b")
    expect(tab.page.locator("[data-chart]")).to_have_count(0)
    tab.reset()
    expect(tab.page.locator("[data-chart=ttft] canvas").first).to_be_visible()
    assert tab.page.evaluate(f"view => view === {VIEW}", view)
    tab.page.wait_for_function(f"() => {VIEW}.frame.bbox.width > 200 && {DOT_RED} < 60")


def test_ink_follows_the_theme_switch(tab):
    tab.page.wait_for_function(f"() => {DOT_RED} < 60")
    tab.page.locator("[data-theme-switch]").click()
    tab.page.wait_for_function(f"() => {DOT_RED} > 200")


def test_a_dot_gives_its_note_on_hover(tab):
    tab.page.mouse.move(*dot_on_screen(tab.page), steps=3)
    expect(tab.page.get_by_text(re.compile(r"^You: \d"))).to_be_visible()


def test_on_a_phone_it_shrinks_and_a_finger_scrolls_over_it(tab):
    tab.page.set_viewport_size({"width": 360, "height": 740})
    tab.page.wait_for_function(f"() => {VIEW}.frame.bbox.width < 330")
    tab.page.evaluate("scrollTo(0, 0)")
    x, y = dot_on_screen(tab.page)
    start, touch = tab.page.evaluate("scrollY"), tab.context.new_cdp_session(tab.page)
    for kind, up in [("touchStart", 0), *(("touchMove", up) for up in range(20, 160, 20))]:
        touch.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - up}]}
        )
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    tab.page.wait_for_function("start => scrollY > start + 50", arg=start)
