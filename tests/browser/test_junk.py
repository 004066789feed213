"""Junk in an address, a message or a text box stays text, and gets a notice."""

from urllib.parse import quote

import pytest
from lessons_under_test import SLUGS
from playwright.sync_api import expect
from reader import Reader

pytestmark = [
    pytest.mark.skipif("request" not in SLUGS, reason="the request lesson is not being built"),
    pytest.mark.xdist_group("junk"),
]

MARKUP = "<img src=x onerror=alert(1)>"
JUNK = "&".join(
    [
        "waiting=1&waiting=3&theme=dark&theme=light&gpu=l4&gpu=l4",
        f"__proto__=1&constructor=2&{quote(MARKUP)}=3&%00%E2%80%AE%ED%A0%BD%=4",
        f"batch=0x10&output_tokens=1e999&model={quote(MARKUP)}&message={quote(MARKUP)}",
        f"size=%E2%80%AE{quote(MARKUP)}",
        *(f"u{number}=" for number in range(4000)),
    ]
)
ASK = """(json) => new Promise((resolve) => {
    addEventListener("message", ({data}) => data.id === "junk" && resolve(data))
    frames[0].postMessage({firsttoken: 1, type: "set", id: "junk", values: JSON.parse(json)}, "/")
})"""


def notices(page, box):
    expect(page.locator(box).first).to_be_visible()
    items = page.locator(box).first.locator("ul > li")
    assert items.locator("img").count() == 0
    texts = items.all_inner_texts()
    assert len(texts) < 15
    assert not {"\0", "\u202e"} & set("".join(texts))
    return "\n".join(texts)


@pytest.fixture(scope="module")
def builder(browser, site_url):
    with Reader(browser, site_url) as reader:
        reader.visit(f"teachers/?lesson=request&{JUNK}")
        reader.page.frame_locator("iframe").locator("html[data-state=live]").wait_for()
        yield reader


def test_a_link_of_junk_opens_what_it_can_and_says_what_it_left(reader):
    reader.page.set_viewport_size({"width": 360, "height": 740})
    page = reader.open("request", f"{JUNK}&embed=yes").page

    assert reader.get()["params"].items() >= {"waiting": 3, "gpu": "l4", "message": MARKUP}.items()
    assert page.get_attribute("html", "data-theme") == "dark"
    refused, ignored = notices(page, "[data-notices]"), notices(page, "[data-mistakes]")
    for part in ("“__proto__”", "“0x10”", "“1e999”", f"“{MARKUP}”", "3,999"):
        assert part in refused
    for part in ("“waiting” is given more than once. Only “3”", "Only “dark”", "“yes”", MARKUP):
        assert part in ignored
    assert "gpu" not in ignored  # it was given the same value twice
    assert not reader.overflows()
    assert "u0" not in page.url

    page.locator("textarea[name=message]").fill(f"{MARKUP}\n" * 3 + "x" * 1_000_000)
    expect(page.locator(".refusal")).to_contain_text("at most 2,000 characters")
    assert reader.get()["params"]["message"] == MARKUP
    assert page.locator("img[src=x]").count() == 0


def test_the_builder_lists_a_few_of_the_parts_that_it_left_out(builder):
    listed = notices(builder.page, "#builder-notices")
    for part in ("waiting=1", "theme=dark", "__proto__=1", f"{MARKUP}=3", "… +"):
        assert part in listed
    preview = builder.page.frame_locator("#builder-preview iframe")
    assert "“0x10”" in notices(preview, "[data-notices]")
    expect(builder.page.locator("#value-waiting")).to_have_value("3")
    assert "<img" not in builder.page.input_value("#snippet-code")


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ('{"__proto__": "x"}', "no setting called “__proto__”"),
        ('{"__proto__": {"waiting": 9}}', "__proto__ must be a string"),
        ('{"waiting": 1e999}', "a finite number"),
        ('{"waiting": "\\u202e\\ud83d\\u0000<b>"}', "not “\ufffd\ufffd\ufffd<b>”"),
        pytest.param(f'{{"waiting": "{"9" * 1_000_000}"}}', f"not “{'9' * 40}…”", id="huge"),
    ],
)
def test_a_message_of_junk_gets_an_error_that_names_the_cause(builder, values, cause):
    answer = builder.page.evaluate(ASK, values)
    assert answer["type"] == "error"
    assert cause in answer["message"]
