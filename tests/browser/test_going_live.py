"""A page that opens at its steps is live on the build's drawing, and Python's own follows."""

import pytest
from playwright.sync_api import expect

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
