"""A redraw leaves the page as the markup says, and keeps what is the reader's."""

import random
from itertools import pairwise

import pytest

from app.runtime.packages import node_modules
from app.runtime.sources import ROOT

PAGE = '<script type="importmap">{"imports": {"idiomorph": "/idiomorph.js"}}</script><main></main>'
SET_UP = """async () => {
    const {mergeChildren, parse} = await import("/figure/merge.js")
    window.pane = document.querySelector("main")
    window.redraw = (markup) => mergeChildren(pane, parse(markup))
}"""
# For each pair of trees: the markup that results, and the ids whose elements were made anew.
MERGED = """pairs => pairs.map(([before, after]) => {
    pane.innerHTML = before
    const had = new Map([...pane.querySelectorAll("[id]")].map((each) => [each.id, each]))
    redraw(after)
    const lost = [...pane.querySelectorAll("[id]")].filter((e) => (had.get(e.id) ?? e) !== e)
    const wanted = Object.assign(document.createElement("main"), {innerHTML: after})
    return [pane.isEqualNode(wanted) || pane.innerHTML, lost.map((each) => each.id)]
})"""


@pytest.fixture(scope="module")
def page(browser):
    def answer(route):
        name = route.request.url.removeprefix("http://127.0.0.1/")
        if name == "idiomorph.js":
            route.fulfill(path=node_modules() / "idiomorph/dist/idiomorph.esm.js")
        elif name:
            route.fulfill(path=ROOT / "static/js" / name)
        else:
            route.fulfill(body=PAGE, content_type="text/html")

    with browser.new_page() as page:
        page.route("**", answer)
        page.goto("http://127.0.0.1/")
        page.evaluate(SET_UP)
        yield page


def tree(chance, ids, depth=3):
    parts = []
    for _ in range(chance.randrange(4) if depth else 0):
        tag, attributes = chance.choice(["div", "span"]), chance.choice(["", 'class="a"', "hidden"])
        if ids and chance.random() < 0.3:
            tag, attributes = "div", f'id="{ids.pop()}" {attributes}'
        text = chance.choice(["", "one", "two"])
        parts.append(f"<{tag} {attributes}>{tree(chance, ids, depth - 1)}</{tag}>{text}")
    return "".join(parts)


def test_any_tree_becomes_any_other(page):
    chance = random.Random(1)
    pairs = [[tree(chance, chance.sample("abcde", n % 5)) for _ in "ab"] for n in range(1000)]
    assert [same for same, _ in page.evaluate(MERGED, pairs)] == [True] * len(pairs)


def test_an_id_keeps_its_element_whatever_comes_and_goes_beside_it(page):
    chance = random.Random(1)
    frame = '{}<div><div id="a">{}</div>{}<div><span id="b"></span>{}</div></div><div id="c"></div>'
    drawn = [frame.format(*(tree(chance, [], 2) for _ in range(4))) for _ in range(500)]
    assert page.evaluate(MERGED, list(map(list, pairwise(drawn)))) == [[True, []]] * 499


def test_a_list_grows_between_its_neighbours_and_stays_svg(page):
    markup = "<svg><text>a</text>{}<circle></circle></svg>".format
    page.evaluate("markup => { pane.innerHTML = markup }", markup("<rect></rect>"))
    page.evaluate("window.before = [...pane.querySelectorAll('svg *')]")
    page.evaluate("markup => redraw(markup)", markup('<rect x="1"></rect>' * 3))
    assert page.evaluate("before.every((each) => each.isConnected)")
    assert (
        page.evaluate("[...pane.querySelectorAll('rect')].map(r => r.x.baseVal.value)") == [1] * 3
    )


@pytest.mark.parametrize("news", ["", "<div>New</div>", '<p>New</p><div id="moved"></div>'])
def test_the_readers_focus_typing_and_open_folds_stay_and_so_does_a_chart(page, news):
    markup = """{}<div><details id="fold"><summary>{}</summary></details>
        <input id="box" type="number" value="{}" max="{}"><div id="c" data-chart="c"></div></div>"""
    before = markup.format("", "Old", 1, 50) + '<div id="moved"></div>'
    page.evaluate("markup => { pane.innerHTML = markup }", before)
    page.evaluate("c.append(document.createElement('canvas'))")
    page.locator("summary").click()
    page.locator("#box").fill("42")
    page.evaluate("markup => redraw(markup)", markup.format(news, "Fresh", 2, 99))
    state = "[fold.open, fold.textContent, box.value, box.max, document.activeElement.id]"
    assert page.evaluate(state) == [True, "Fresh", "42", "99", "box"]
    assert page.locator("#c canvas").count() == 1


@pytest.mark.parametrize("news", ["", '<p>New</p><div id="moved"></div>'])
def test_a_part_that_comes_later_is_left_as_it_is(page, news):
    part = '<div id="part"><b id="inner">Kept</b></div>'
    page.evaluate(
        "markup => { pane.innerHTML = markup }", f'<i>Old</i>{part}<div id="moved"></div>'
    )
    outline = f'{news}<i>Fresh</i><div id="part" data-later hidden></div>'
    page.evaluate("markup => redraw(markup)", outline)
    assert page.inner_html("main") == f"{news}<i>Fresh</i>{part}"


def test_a_timelines_marks_stay_until_their_element_is_given_another_style_or_role(page):
    def played(attributes):
        page.evaluate("markup => redraw(markup)", f'<i id="part" {attributes}></i>')
        found = page.evaluate("[part.dataset.phase, part.style.cssText]")
        page.evaluate("part.dataset.phase = 'after'; part.style.setProperty('--p', 1)")
        return found

    played('data-during="[0,1]" style="left: 1px"')
    played('data-during="[0,2]" style="left: 1px"')
    assert played('data-during="[0,3]" style="left: 1px"') == ["after", "left: 1px; --p: 1;"]
    assert played('data-during="[0,3]" style="left: 2px"') == ["after", "left: 2px;"]
    assert played('style="left: 2px"') == [None, "left: 2px;"]
