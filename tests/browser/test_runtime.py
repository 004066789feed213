"""What every lesson's page does around its figure, tried on the first lesson."""

import re

import pytest
from playwright.sync_api import Error, expect
from reader import Reader

from lessons.kit.lesson import load_lesson
from models.base.units import duration

PYTHON = "**/python.bin"
SLIDE = """selector => {
    const [slider, timeline] = [selector, "#figure [data-timeline]"].map(
        (each) => document.querySelector(each))
    slider.stepUp()
    slider.dispatchEvent(new Event("input", {bubbles: true}))
    const {value} = timeline.querySelector("[data-player=scrub]")
    return [timeline.hasAttribute("data-playing"), value]
}"""


def ttft(**settings):
    return duration(load_lesson("request").at(**settings).journey.ttft_s)


def hold_python(reader):
    """Keep Python from arriving until the returned function is called."""
    held = []
    reader.context.route(PYTHON, lambda route: held.append(route))

    def release():
        while not held:
            reader.page.wait_for_timeout(50)
        held[0].continue_()

    return release


def test_with_no_javascript_the_prose_and_default_figure_are_there(browser, site_url):
    with Reader(browser, site_url, java_script_enabled=False) as reader:
        page = reader.visit("request/").page
        assert reader.state == "static"
        expect(page.locator("#figure .result")).to_contain_text(ttft())
        page.locator(".question input").first.check()
        expect(page.locator(".question .why").first).to_be_visible()


def test_a_control_moved_before_python_arrives_is_honoured(reader):
    release = hold_python(reader)
    page = reader.visit("request/").page
    assert reader.state == "loading"
    expect(page.locator("#figure .result")).to_contain_text(ttft())
    page.wait_for_function("() => document.querySelector('progress').value > 0")

    page.locator("#input-workload-rag").check()
    page.locator("#input-waiting").fill("7")
    page.locator("#input-waiting").press("Enter")
    expect(page.get_by_text("Your settings will show")).to_be_visible()
    release()

    assert reader.get()["params"].items() >= {"workload": "rag", "waiting": 7}.items()
    expect(page.locator("#figure .result")).to_contain_text(ttft(workload="rag", waiting=7))
    assert "waiting=7" in page.url


def test_a_link_never_shows_the_default_numbers_and_reports_bad_parameters(reader):
    release = hold_python(reader)
    query = "workload=agent&waiting=-4&gpu=<img src=x>&utm_source=mail"
    page = reader.visit(f"request/?{query}").page
    expect(page.locator("#figure .result")).to_be_hidden()
    assert ttft() not in page.inner_text("main")
    expect(page.get_by_label("Agent", exact=True)).to_be_checked()
    release()

    reader.until_live()
    expect(page.locator("#figure .result")).to_contain_text(ttft(workload="agent"))
    notices = page.locator("[data-notices] li")
    expect(notices).to_contain_text(["from 0 to 40, not “-4”", "not “<img src=x>”"])
    expect(notices).to_have_count(2)
    expect(page.locator("#input-waiting")).to_have_value("0")


def test_a_failed_load_says_so_and_can_be_retried(reader):
    reader.context.route(PYTHON, lambda route: route.fulfill(status=503))
    page = reader.visit("request/?waiting=2").page
    expect(page.get_by_role("alert").filter(has_text="python.bin: HTTP 503")).to_be_visible()
    assert reader.state == "failed"
    expect(page.locator("#figure .result")).to_be_visible()
    expect(page.get_by_text("The figure does not show your settings")).to_be_visible()
    with pytest.raises(Error, match="503"):
        reader.get()

    page.locator("#input-workload-rag").check()
    reader.context.unroute(PYTHON)
    reader.problems.clear()
    page.get_by_role("button", name="Retry").click()
    assert reader.get()["params"].items() >= {"workload": "rag", "waiting": 2}.items()
    assert reader.state == "live"


def test_opened_as_a_file_it_keeps_the_figure_and_says_what_to_do(browser, built_site):
    page = browser.new_page()
    page.goto((built_site / "request/index.html").as_uri() + "?waiting=9")
    expect(page.get_by_text("It cannot start from a file")).to_be_visible()
    expect(page.locator("#figure .result")).to_be_visible()
    expect(page.locator("#figure .result")).to_contain_text(ttft())
    expect(page.locator("h1")).to_be_visible()
    expect(page.get_by_role("button", name="Retry")).to_have_count(0)
    page.close()


def test_get_set_and_copy_link(browser, site_url):
    with Reader(browser, site_url, permissions=["clipboard-read", "clipboard-write"]) as reader:
        page = reader.visit("request/").page
        state = reader.set(waiting=5, message="Xin chào & <b>hi</b>")  # before it is live
        assert state["readouts"]["queue_ms"] == pytest.approx(5 * state["readouts"]["prefill_ms"])
        assert page.locator("[data-pane] b", has_text="hi").filter(has_not_text=" ").count() == 0

        for bad in ("{waiting: 1, tp: 3}", "{waiting: NaN}", "{waiting: undefined}", "{x: 1}", "7"):
            with pytest.raises(Error, match=r"must be|no setting|takes an object"):
                page.evaluate(f"firsttoken.set({bad})")
        assert reader.get() == state
        expect(page.locator("#input-waiting")).to_have_value("5")

        box = page.locator("#input-waiting")
        box.fill("99")
        box.press("Enter")
        expect(page.locator("#control-waiting .refusal")).to_contain_text("from 0 to 40")
        expect(box).to_have_value("5")

        page.get_by_role("button", name="Copy link").click()
        expect(page.get_by_role("button", name="Copied")).to_be_visible()
        page.goto(page.evaluate("navigator.clipboard.readText()"))
        assert reader.get() == state


AS_SAFARI = """{
    const [real, times] = [history.replaceState.bind(history), []]
    history.replaceState = (...given) => {
        if (times.filter((at) => at > Date.now() - 30000).length >= 100) throw new Error("too many")
        times.push(Date.now())
        real(...given)
    }
}"""
DRAG = """async (slider, stops) => {
    let change
    for (const stop of stops) {
        slider.value = stop
        slider.dispatchEvent(new Event("input", {bubbles: true}))
        change = await new Promise((done) => {
            document.addEventListener("firsttoken:change", done, {once: true})
        })
    }
    return change.detail.params[slider.dataset.name]
}"""


def test_a_long_drag_ends_in_the_address_within_safaris_limit(reader):
    reader.context.add_init_script(AS_SAFARI)
    page = reader.open("request").page
    slider = page.locator("[type=range][data-name=input_tokens]")
    last = slider.evaluate(DRAG, [1, 2] * 55 + [3])
    expect(page).to_have_url(re.compile(rf"input_tokens={last}\b"))

    last = slider.evaluate(DRAG, [1, 2, 5])
    assert f"input_tokens={last}" in page.evaluate("firsttoken.get().then(() => location.search)")

    last = slider.evaluate(DRAG, [1, 2, 4])
    reader.follow("credits/index.html").page.go_back()
    assert reader.until_live().get()["params"]["input_tokens"] == last


# Makes a change that the page's clock says took so long. Returns whether it was marked at once.
CHANGE_TAKING = """async ([waiting, ms]) => {
    const start = performance.now()
    performance.now = () => start
    const done = firsttoken.set({waiting})
    const marked = "working" in document.documentElement.dataset
    performance.now = () => start + ms
    await done.catch(() => {})
    return marked
}"""


def test_a_change_after_a_slow_one_says_at_once_that_it_is_computing(reader):
    page = reader.open("request").page
    changes = [(1, 10), (2, 200), (-1, 10), (3, 10), (4, 10)]  # the third is refused
    for change, marked in zip(changes, [False, False, True, True, False], strict=True):
        assert page.evaluate(CHANGE_TAKING, change) == marked, change
        expect(page.locator("html[data-working]")).to_have_count(0)


def test_a_slider_ends_an_animation_unless_the_reader_started_it(browser, site_url):
    with Reader(browser, site_url, reduced_motion="no-preference") as reader:
        page = reader.open("throughput-latency").page
        page.locator("#more summary").click()
        timeline, slider = page.locator("#figure [data-timeline]"), "[data-name=input_tokens]"
        timeline.scroll_into_view_if_needed()
        expect(timeline).to_have_attribute("data-playing", "")
        assert page.evaluate(SLIDE, slider) == [False, "1000"]
        reader.get()
        expect(timeline.locator("[data-phase=before]")).to_have_count(0)

        timeline.get_by_role("button", name="Play", exact=True).click()
        assert page.evaluate(SLIDE, slider)[0] is True


def test_typing_keeps_its_focus_and_an_open_stage_stays_open(reader):
    page = reader.open("request").page
    page.locator("#hop-ids summary").click()
    page.get_by_label("Mine").check()
    page.locator("#input-message").press_sequentially("Hello, how are you?", delay=15)

    assert reader.get()["readouts"]["input_tokens"] == 41
    expect(page.locator("#input-message")).to_be_focused()
    expect(page.locator("#input-message")).to_have_value("Hello, how are you?")
    expect(page.locator("#hop-ids .typed").first).to_have_text("Hello9906")
    expect(page.locator("#announcer")).to_contain_text(ttft(message="Hello, how are you?"))

    page.get_by_role("button", name="Send").click()
    expect(page.locator(".reply [data-phase=before]").first).to_be_attached()
    expect(page.locator(".reply [data-phase=before]")).to_have_count(0)


def test_an_embed_shows_the_figure_alone(reader):
    page = reader.open("request", "embed=1&waiting=3").page
    expect(page.locator("#figure")).to_be_visible()
    for hidden in ("h1", "h2", ".site-header", ".site-footer"):
        expect(page.locator(f"{hidden}:visible")).to_have_count(0)
    reader.set(waiting=4)
    assert page.url.endswith("?waiting=4&embed=1")


def test_the_home_page_leads_to_every_lesson_and_the_theme_is_remembered(reader, built_site):
    page = reader.visit("").page
    for link in page.locator(".card").evaluate_all("all => all.map(a => a.getAttribute('href'))"):
        assert (built_site / link).is_file()
    page.locator("a[data-term=token]").first.click()
    expect(page.locator("#meaning-token")).to_be_in_viewport()

    page.get_by_label("Switch between light and dark").click()
    page.get_by_role("link", name="Glossary").click()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator("#prefill")).to_contain_text("Prefill")
