"""A page that opens at its steps is live on the build's drawing, and Python's own follows."""

import pytest
from playwright.sync_api import Error, expect

pytestmark = pytest.mark.xdist_group("going-live")

# Notes what the worker sends, and holds Python's own drawing back until `release()`.
HOLDING = """window.sent = []; window.changes = 0
document.addEventListener("firsttoken:change", () => changes++)
window.Worker = class extends Worker {
    constructor(...given) {
        super(...given)
        sent.push(document.body ? "started with the body" : "started before the body")
        this.addEventListener("message", (event) => {
            if (event.data.type !== "drawn" || !event.isTrusted) return
            const kind = "document" in JSON.parse(event.data.json) ? "document" : "numbers"
            sent.push(kind)
            if (kind !== "document" || !sent.includes("numbers")) return
            event.stopImmediatePropagation()
            window.release = () => this.dispatchEvent(new MessageEvent("message", event))
        })
    }
}"""
# Follows each lesson but the first with word of a click on another, and notes its drawings.
LEAVING = """window.Worker = class extends Worker {
    postMessage(message) {
        super.postMessage(message)
        if (message.type !== "open" || message.slug === "request") return
        super.postMessage({type: "import", slug: "context"})
        window.drawings = []
        this.addEventListener("message", ({data}) => {
            if (data.type !== "drawn") return
            drawings.push("document" in JSON.parse(data.json) ? "document" : "numbers")
        })
    }
}"""
LIVE_CHART = """() => window.Bokeh?.index.roots.some(
    (view) => view.model.name === "chart:ttft" && view.model.id.startsWith("p"))"""


def test_pythons_drawing_takes_over_unnoticed(reader):
    reader.page.add_init_script(HOLDING)
    page, state = reader.open("load").page, reader.get()
    page.wait_for_function("() => window.release")
    assert page.evaluate("sent") == ["started before the body", "numbers", "document"]

    page.evaluate("document.querySelector('#figure .result').append(' Left alone')")
    page.evaluate("release()")
    page.wait_for_function(LIVE_CHART)
    expect(page.locator("#figure .result")).to_contain_text("Left alone")
    expect(page.locator("html[data-working]")).to_have_count(0)
    assert (page.evaluate("changes"), reader.get()) == (1, state)

    reader.set(load=3)
    expect(page.locator("#figure .result")).to_contain_text("At 3 requests a second")


@pytest.mark.parametrize("address", ["?embed=1", "#figure"])
def test_a_page_that_opens_at_a_figure_is_live_only_once_python_has_drawn_it(reader, address):
    reader.page.add_init_script(HOLDING)
    reader.visit(f"request/{address}").until_live()
    assert reader.page.evaluate("sent") == ["started with the body", "document"]


def test_a_lesson_that_the_reader_is_leaving_is_drawn_only_for_a_change(reader):
    reader.page.add_init_script(LEAVING)
    page = reader.page
    reader.open("request").set()
    reader.follow("files/index.html").until_live()
    page.wait_for_timeout(1000)  # a reader who stays has the drawing begun after 0.3 s
    assert page.evaluate("drawings") == ["numbers"]
    assert reader.set(tp=2)["params"]["tp"] == 2
    assert page.evaluate("drawings") == ["numbers", "document"]


def test_python_starts_without_what_no_lesson_uses_and_has_it_at_hand(reader):
    reader.expose_python().open("files").set()
    unused = "_colorize", "asyncio.base_events", "models.sim", "ssl"
    assert reader.in_python(f"import sys; str(sys.modules.keys() & {unused})") == "set()"
    reader.context.route("**/reserve.bin", lambda route: route.abort())
    with pytest.raises(Error, match="ZeroDivisionError"):
        reader.in_python("import asyncio; asyncio.Queue(), asyncio.base_events; 1 / 0")
