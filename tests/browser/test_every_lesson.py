"""Works every control of every lesson in Chromium."""

import json
import re
from contextlib import suppress

import axe
import keys
import pytest
import reflow
from lessons_under_test import SLUGS, quick_settings
from playwright.sync_api import expect

from lessons.kit.content import load_content
from lessons.kit.figure import draw
from lessons.kit.lesson import load_lesson
from models.base.errors import InputError

OPEN_ALL = "document.querySelectorAll('details.more').forEach(more => { more.open = true })"
SMALL_PHONE = (390, 664)
WHAT_HIDES = """(part) => {
    const {top, bottom, height} = part.getBoundingClientRect()
    const covers = (other) => {
        const box = other.getBoundingClientRect()
        return !other.contains(part) && box.top < bottom - 1 && box.bottom > top + 1
    }
    const over = [...part.closest(".figure").querySelectorAll(".callout, .layout > .controls")]
    const isWhole = height > 0 && part.checkVisibility() && top >= -1 && bottom <= innerHeight + 1
    const hiders = over.filter(covers).map((each) => each.className)
    return isWhole ? hiders : [...hiders, `the window, at ${top} to ${bottom}`]
}"""


@pytest.fixture(
    scope="module", params=[pytest.param(s, marks=pytest.mark.xdist_group(s)) for s in SLUGS]
)
def slug(request):
    return request.param


@pytest.fixture(scope="module")
def tab(warm, slug):
    with warm.at(slug):
        warm.as_built = warm.get()
        yield warm


@pytest.fixture
def lesson(tab):
    tab.start_over()
    yield tab
    problems, tab.problems[:] = tab.problems[:], []
    assert problems == []
    assert tab.state == "live"


@pytest.fixture
def params(built_site, slug):
    listing = json.loads((built_site / "lessons.json").read_text())["lessons"]
    return next(entry for entry in listing if entry["slug"] == slug)["params"]


def where_controls_show(slug, params):
    """For each input that has a control, settings under which the figure shows it."""
    states = [{}, *(experiment.settings for experiment in load_content(slug).experiments)]
    states += [{p["name"]: not p["default"]} for p in params if p["type"] == "boolean"]
    states += [
        {p["name"]: c}
        for p in params
        if len(p.get("choices", [])) <= 8
        for c in p.get("choices", [])
    ]
    lesson, found = load_lesson(slug), {}
    for settings in states:
        if len(found) == len(params):
            break
        with suppress(InputError):
            inputs = lesson.inputs().changed(settings)
            html = "".join(draw(lesson, inputs, lesson.at(**settings)).html.values())
            found = dict.fromkeys(re.findall(r'data-control="(\w+)"', html), settings) | found
    return found


def move(control, param, current):
    """Use a control as a reader would. Returns the value chosen, where that is known."""
    if param["type"] == "boolean":
        control.locator("input").click()
        return not current
    if param["type"] == "text":
        control.locator("textarea").fill("Héllo <b>world</b>")
        return "Héllo <b>world</b>"
    if param["type"] == "choice":
        offered = control.locator("option, input").evaluate_all("all => all.map(o => o.value)")
        chosen = next(c for c in param["choices"] if c != current and str(c) in offered)
        if control.locator("select").count():
            control.locator("select").focus()
            control.locator("select").select_option(str(chosen))
        else:
            control.locator(f'input[value="{chosen}"]').check()
        return chosen
    control.locator("[type=range]").press("ArrowLeft" if current == param["max"] else "ArrowRight")
    return None


def test_it_opens_at_the_listed_defaults(lesson, params):
    state = lesson.get()
    assert state["params"] == {param["name"]: param["default"] for param in params}
    assert state["readouts"]
    assert state == lesson.as_built
    assert "?" not in lesson.page.url


def test_every_control_works(lesson, slug, params):
    shown_by, quick = where_controls_show(slug, params), quick_settings(load_lesson(slug))
    for param in params:
        name = param["name"]
        lesson.set(**{each["name"]: each["default"] for each in params} | quick)
        if name not in shown_by:  # set by buttons in the figure, which the next test presses
            assert lesson.page.locator(f"[data-set*='\"{name}\"']").count(), f"{name}: no control"
            continue
        if shown_by[name]:
            lesson.set(**shown_by[name])
        lesson.page.evaluate(OPEN_ALL)
        control = lesson.page.locator(f'[data-control="{name}"]').first
        if control.locator("[type=file]").count():
            continue  # each lesson that takes a file tests it with one of the right kind
        before = lesson.get()["params"][name]
        chosen = move(control, param, before)
        after = lesson.get()["params"][name]
        assert lesson.page.locator(".figure :focus").count(), f"{name} dropped the focus"
        if control.locator(".refusal").count():
            assert after == before
            assert param["type"] in ("text", "choice"), control.inner_text()
            continue
        assert after != before, name
        assert chosen in (None, after)
        assert after == param["default"] or f"{name}=" in lesson.page.url
        if chosen is None:
            box = control.locator("[type=number]")
            assert float(box.input_value()) == after
            box.fill(str(before))
            box.press("Enter")
            assert lesson.get()["params"][name] == before


def test_every_button_in_a_figure_sets_what_it_says(lesson):
    buttons = lesson.page.locator("[data-set]:visible:enabled")
    for index in range(buttons.count()):
        if index < buttons.count():
            wanted = json.loads(buttons.nth(index).get_attribute("data-set"))
            buttons.nth(index).click()
            assert lesson.get()["params"].items() >= wanted.items()
            assert lesson.page.locator(".figure :focus").count(), f"{wanted} dropped the focus"


def test_each_experiment_sets_the_controls_and_shows_a_phone_what_happened(lesson, slug):
    page = lesson.page
    with reflow.window(page, SMALL_PHONE):
        for experiment in load_content(slug).experiments:
            card = page.locator(f"#try-{experiment.id}")
            expect(card.locator(".outcome")).to_be_hidden()
            card.locator("input").nth(experiment.correct).check()
            card.get_by_role("button", name="Try it").click()

            expect(card.locator(".outcome .verdict-right")).to_be_visible()
            expect(page.locator(".callout:focus .verdict-right")).to_be_in_viewport()
            expect(page.locator(".callout:focus .verdict-wrong")).to_be_hidden()
            assert lesson.get()["params"].items() >= experiment.settings.items()
            part = page.locator(f"#{experiment.figure} [data-pane] :is({experiment.shows})").first
            assert part.evaluate(WHAT_HIDES) == [], experiment.id
            page.locator(".callout:focus [data-close]").click()


def test_the_challenge_is_judged_only_once_started_and_is_remembered(lesson, slug):
    page, challenge = lesson.page, load_content(slug).challenge
    card, board = page.locator("#challenge"), page.locator(".scoreboard")
    lesson.set(**challenge.settings)
    lesson.set(**challenge.solution)
    expect(card).not_to_have_attribute("data-achieved", "")
    # The start leaves the reader's own text alone, and that may be the solution.
    typed = set(challenge.solution) & set(load_lesson(slug).kept)
    lesson.set(**{name: getattr(load_lesson(slug).start(), name) for name in typed})

    card.get_by_role("button", name="Start the challenge").click()
    expect(board).to_be_in_viewport()
    expect(board.locator("[data-met=no]").first).to_be_visible()
    expect(card).not_to_have_attribute("data-achieved", "")
    lesson.set(**challenge.solution)
    expect(board.get_by_text("Challenge won")).to_be_visible()
    expect(page.locator("#announcer")).to_contain_text("Challenge won")
    assert axe.findings(page, ".scoreboard, #challenge") == []
    board.get_by_role("button", name="Close").click()
    expect(card).to_have_attribute("data-achieved", "")
    assert f"{slug}/challenge" in page.evaluate("localStorage['firsttoken:progress']")


def test_each_answer_gives_its_reason(lesson):
    for option in lesson.page.locator(".question .option").all():
        option.locator("input").check()
        expect(option.locator(".why")).to_be_visible()
        expect(option.locator("..").locator(".why:visible")).to_have_count(1)


def test_animations_step_scrub_and_pause(lesson):
    for timeline in lesson.page.locator("[data-timeline]:has(.player):visible").all():
        clock = timeline.locator("[data-player=clock]")
        timeline.get_by_label("Time", exact=True).press("Home")
        expect(clock).to_have_text("0 ms")
        timeline.get_by_label("Step forward").click()
        expect(clock).not_to_have_text("0 ms")
        timeline.get_by_label("Step back").click()
        expect(clock).to_have_text("0 ms")
        timeline.get_by_role("button", name="Play", exact=True).click()
        expect(clock).not_to_have_text("0 ms")
        timeline.get_by_label("Time", exact=True).press("End")
        expect(timeline).not_to_have_attribute("data-playing", "")


def test_charts_are_drawn_and_nothing_is_lost_in_a_small_window(lesson):
    for chart in lesson.page.locator("[data-chart]:visible").all():
        expect(chart.locator("canvas").first).to_be_visible()
    reflow.open_details(lesson.page)
    assert reflow.lost_content(lesson.page) == {}


def test_tab_reaches_everything_and_the_dock_never_hides_it(lesson):
    reflow.open_details(lesson.page)
    with reflow.window(lesson.page, reflow.PHONE):
        assert keys.tour(lesson.page) == []


SPOKEN = """results => results.map((result) => {
    const copy = result.cloneNode(true)
    for (const closed of copy.querySelectorAll("[popover]")) closed.remove()
    return copy.textContent
})"""


def test_each_figure_announces_its_new_result(lesson, params):
    page = lesson.page
    for figure in page.locator("section.figure").all():
        results = figure.locator("[data-announce]")
        before = results.evaluate_all(SPOKEN)
        for control in figure.locator("[data-control]:not(:has([type=file])):visible").all():
            param = next(p for p in params if p["name"] == control.get_attribute("data-control"))
            move(control, param, lesson.get()["params"][param["name"]])
            lesson.get()
            if news := [text for text in results.evaluate_all(SPOKEN) if text not in before]:
                break
        assert news, figure.get_attribute("id")
        expect(page.locator("#announcer")).to_contain_text(news[0])


def test_the_exercises_are_done_by_keyboard_and_the_page_then_passes_axe(lesson):
    page = lesson.page
    card = page.locator(".experiment").first
    card.locator("input").first.press("Space")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".callout:focus")).to_be_in_viewport()
    for number, question in enumerate(page.locator(".question").all()):
        verdict = ("right", "wrong")[number % 2]
        question.locator(f"[value={verdict}]").first.press("Space")
        expect(question.locator(f".verdict-{verdict}:visible")).to_have_count(1)

    reflow.open_details(page)
    assert axe.findings(page) == []
    with reflow.window(page, reflow.PHONE, "dark"):
        assert axe.findings(page) == []
