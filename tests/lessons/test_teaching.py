"""Every lesson's teaching notes: true, computed, and possible to do with the figure."""

import json
import math
import os
import re
import subprocess
import sys
from dataclasses import replace
from functools import cache
from urllib.parse import parse_qsl, urlsplit

import other_profiles
import pytest
from lessons_under_test import SLUGS
from markupsafe import Markup

from app.pages.lesson.challenge import goals_at, is_won
from app.pages.site import site_outline
from app.pages.teaching.notes import notes_pages
from app.pages.teaching.notes_challenge import work_challenge
from app.pages.teaching.notes_figures import figure_headings
from app.pages.teaching.notes_settings import Controls
from app.pages.teaching.notes_writer import Writer
from app.runtime.packages import lesson_assets
from app.runtime.sources import ROOT
from lessons.kit.content import load_content
from lessons.kit.figure import draw
from lessons.kit.host import connect
from lessons.kit.lesson import load_lesson
from lessons.kit.moves import Move, make_move
from lessons.kit.teaching import Prompt, Reading, load_teaching
from lessons.own_course import Course
from models.base.units import GIB, KIB

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("teaching")]
every_lesson = pytest.mark.parametrize("slug", SLUGS)

UNITS = {"ms": 1e-3, "s": 1, "min": 60, "%": 0.01, "B": 1, "bytes": 1, "KiB": KIB, "GiB": GIB}
UNITS |= {"MB": 1e6, "GB": 1e9, "TB": 1e12, "million": 1e6, "billion": 1e9, "trillion": 1e12}
AMOUNT = rf"\$?(\d(?:[\d,]*\d)?(?:\.\d+)?)(?: ?({'|'.join(UNITS)})(?![a-z])(?:/s)?)?"
TERM = rf"\(*{AMOUNT}\)*"
SUM = re.compile(rf"(?P<sum>{TERM}(?: [+\u2212\u00d7÷] {TERM})+) [=≈] (?P<result>{AMOUNT})")
TIME = re.compile(r"\d\s(ms|s|min)\b")


def written(slug, teaching=None):
    return Writer(load_lesson(slug), teaching or load_teaching(slug), {"root": "../../"}).notes()


notes_of = cache(written)


def words(html):
    return " ".join(Markup(str(html).replace("<", " <")).striptags().split()).replace(" ,", ",")


def figure_at(slug, state):
    lesson, settings = load_lesson(slug), load_teaching(slug).states[state]
    return draw(lesson, lesson.inputs().changed(settings), lesson.at(**settings)).html


def pages_of(slug):
    site = site_outline([slug], {"assets": "assets"}) | {"lessons": {slug: load_lesson(slug)}}
    return {path.split("/")[-1]: html for path, html in notes_pages(site, [], slug).items()}


def has(text, value):
    """As a whole number or word, and not as part of a longer one."""
    value = " ".join(value.split())
    return re.search(rf"(?<![\w.,]){re.escape(value)}(?![\w]|[.,]\d)", text) is not None


def answers(task):
    return [task.predict.answer, task.work.answer, task.explain.answer]


def evaluate(text):
    """The value of printed arithmetic, such as "(2 s + 166 ms) ÷ 156 ms"."""
    plain = re.sub(AMOUNT, lambda m: repr(float(m[1].replace(",", "")) * UNITS.get(m[2], 1)), text)
    return eval(plain.translate(str.maketrans("\u2212\u00d7÷", "-*/")))


@every_lesson
def test_the_notes_are_whole_and_all_their_claims_hold(slug):
    notes = notes_of(slug)
    assert notes.faults == []
    for part in (notes.aims, notes.plan, notes.misconceptions, notes.discussion, notes.tasks):
        assert len(part) >= 3
    assert all(worked.task.holds for worked in notes.tasks)


@every_lesson
def test_every_reading_is_shown_by_the_figure_at_its_settings(slug):
    for worked in notes_of(slug).tasks:
        for trial in worked.trials:
            panes = figure_at(slug, trial.readings[0][0].state)
            for reading, value in trial.readings:
                pane = "example.md" if reading.in_example else f"{worked.task.figure}.html"
                assert has(words(panes[pane]), value), (worked.number, reading.label, value)


def follow(slug, notes, lesson=None, states=None):
    """Make the tasks' moves in order, and open their links. Both must reach each state."""
    lesson, states = lesson or load_lesson(slug), states or load_teaching(slug).states
    links = [(mistake.state, link) for mistake, link in notes.misconceptions]
    now = lesson.start()
    for worked in notes.tasks:
        assert worked.resets[-1] == worked.task.figure
        for figure in worked.resets:
            now, _ = make_move(lesson, now, Move({}, restart=figure))
        for trial in worked.trials:
            state = trial.readings[0][0].state
            for move in trial.settings:
                now, _ = make_move(lesson, now, move.move)
            assert now.values() == lesson.inputs().changed(states[state]).values()
            links.append((state, trial.link))
    for state, link in links:
        opened = lesson.start().changed(dict(parse_qsl(urlsplit(link).query)))
        assert opened.values() == lesson.inputs().changed(states[state]).values()
        assert f"{urlsplit(link).fragment}.html" in lesson.panes


@every_lesson
def test_the_printed_moves_and_the_links_reach_each_state(slug):
    follow(slug, notes_of(slug))


@every_lesson
def test_moves_use_words_that_the_figure_shows(slug):
    for worked in notes_of(slug).tasks:
        for trial in worked.trials:
            panes = figure_at(slug, trial.readings[0][0].state)
            # A button's words were copied from the figure as it was before the move.
            for move in (move for move in trial.settings if not move.is_button):
                shown = words(panes[f"{move.figure}.html"])
                # One has no control of its own: its choices are the figure's bars.
                named = move.shown if (slug, move.name) == ("tokens", "language") else move.label
                assert named in shown
                assert move.place in shown


def test_moves_name_the_drawer_the_button_and_the_unit():
    short, queue, _ = notes_of("request").tasks
    (move,) = short.trials[0].settings
    assert (move.place, move.label, move.shown) == ("Lengths and server", "Reply", "100")
    assert move.unit == "tokens"
    assert [[m.shown for m in trial.settings] for trial in queue.trials] == [["RAG"], ["5"]]


def test_moves_and_links_undo_a_course_s_starting_values():
    course = Course(start={"request": {"workload": "agent", "gpu": "h200"}})
    connect(lambda name: lesson_assets()[name]().read_bytes(), course=course)
    notes = written("request")
    follow("request", notes)
    assert {move.name for move in notes.tasks[2].trials[0].settings} == {"workload", "gpu"}


def test_moves_undo_what_an_earlier_task_left_in_another_figure_or_in_a_kept_input():
    owns, kept = {"trace": ("speed_up", "max_queue")}, ("max_queue",)
    lesson, teaching = replace(load_lesson("load"), owns=owns, kept=kept), load_teaching("load")
    states = {"fast": {"speed_up": 2, "max_queue": 10}, "start": {}}
    ask = Prompt("Why?", "Because.")
    blank = replace(teaching.tasks[0], predict=ask, work=ask, explain=ask, holds=[], grades=[])
    tasks = [
        replace(blank, figure=figure, readings=[Reading(state, "One", "1")])
        for figure, state in (("trace", "fast"), ("figure", "start"), ("figure", "start"))
    ]
    bare = {"aims": [], "needs": "", "plan": [], "misconceptions": [], "discussion": []}
    teaching = replace(teaching, states=states, tasks=tasks, **bare)
    notes = Writer(lesson, teaching, {"root": "../../"}).notes()
    follow("load", notes, lesson, states)
    resets = [worked.resets for worked in notes.tasks]
    assert resets == [["figure", "trace"], ["trace", "figure"], ["figure"]]
    moves = [(move.name, move.figure) for move in notes.tasks[1].trials[0].settings]
    assert moves == [("max_queue", "trace")]


def test_a_kept_text_is_cleared_by_its_button_and_not_typed_again():
    lesson = load_lesson("tokens")
    typed = lesson.inputs().changed({"text": "Hello"})
    (move,) = Controls(lesson).moves(typed, lesson.start(), [], lesson.at(), "merges")
    assert (move.is_button, move.figure) == (True, "figure")
    assert move.label in words(draw(lesson, typed, lesson.at(text="Hello")).html["figure.html"])
    assert make_move(lesson, typed, move.move)[0].values() == lesson.start().values()


@every_lesson
def test_a_sheet_can_tell_a_lesson_s_figures_apart(slug):
    headings, figures = figure_headings(slug), load_lesson(slug).figures
    assert sorted(headings) == sorted(figures)
    assert len(set(headings.values())) == len(figures)


@every_lesson
def test_the_notes_list_the_steps_and_set_the_challenge_that_only_the_key_solves(slug):
    lesson, content, pages = load_lesson(slug), load_content(slug), pages_of(slug)
    projected = re.findall(r"embed=1&amp;figure=([\w-]+)&amp;size=projector", pages["index.html"])
    assert projected == [step.id for step in content.steps]
    if not (challenge := content.challenge):
        return
    worked = work_challenge(lesson, challenge, "../../")
    assert worked.goals in pages["index.html"]
    solving = [name for name, html in pages.items() if worked.solution.goals in html]
    assert solving == ["key.html"]
    by_hand = lesson.inputs().changed(challenge.settings)
    for move in worked.solution.moves:
        by_hand, _ = make_move(lesson, by_hand, move.move)
    by_link = lesson.start().changed(dict(parse_qsl(urlsplit(worked.solution.query).query)))
    assert by_hand.values() == by_link.values()
    assert is_won(goals_at(lesson, by_hand))


def test_a_solution_that_does_not_win_is_left_out_of_the_key():
    challenge = replace(load_content("request").challenge, solution={})
    assert work_challenge(load_lesson("request"), challenge, "../../").solution is None


def test_the_key_s_sums_work_out_from_the_numbers_that_it_prints():
    sums = [
        found
        for slug in SLUGS
        for worked in notes_of(slug).tasks
        for found in SUM.finditer(words(worked.task.work.answer))
        if found["sum"].count("(") == found["sum"].count(")")
    ]
    assert len(sums) >= len(SLUGS)
    wrong = [
        found[0]
        for found in sums
        if not math.isclose(evaluate(found["sum"]), evaluate(found["result"]), rel_tol=0.015)
    ]
    assert wrong == []


@every_lesson
def test_timings_are_computed_and_graded(slug):
    teaching, notes = load_teaching(slug), notes_of(slug)
    for mistake, _ in notes.misconceptions:
        assert not TIME.search(words(mistake.truth)) or 'class="grade' in mistake.truth
    for worked in notes.tasks:
        values = [value for trial in worked.trials for _, value in trial.readings]
        assert worked.grades or not TIME.search(" ".join(answers(worked.task) + values))
    typed = [m.truth for m in teaching.misconceptions] + [q.answer for q in teaching.discussion]
    typed += [answer for task in teaching.tasks for answer in answers(task)]
    assert not re.findall(r"\d\s(?:ms|min|[KMG]iB|GB)\b", " ".join(typed))


@every_lesson
def test_the_key_has_the_answers_and_the_worksheet_has_none(slug):
    pages = pages_of(slug)
    key, sheet = pages["key.html"], pages["worksheet.html"]
    assert "key.html" not in sheet
    for worked in notes_of(slug).tasks:
        assert worked.task.work.ask in sheet
        (section,) = re.findall(f'(?s)id="task-{worked.number}".*?</section>', sheet)
        asked = words(section)
        for answer in answers(worked.task):
            assert answer in key
            assert answer not in sheet
        results = re.findall("<strong>(.*?)</strong>", worked.task.work.answer)
        assert results
        results += [value for trial in worked.trials for _, value in trial.readings]
        for result in (r for r in results if len(r) > 3 and re.search(r"\d\d", r)):
            assert has(words(key), result)
            assert not has(asked, result)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"holds": ["start.journey.ttft_s > 60"]}, "no longer holds: start.journey.ttft_s > 60"),
        ({"holds": ["huge.journey.ttft_s > 0"]}, "lacks a result"),
        ({"work": Prompt("Why?", "{{ huge.journey.ttft_s | duration }}")}, "lacks a result"),
        ({"work": Prompt("Why?", "{{ refused.grade }}")}, "lacks a result"),
    ],
)
def test_a_task_that_goes_wrong_is_left_out_and_the_rest_keep_their_numbers(change, fault):
    teaching = load_teaching("request")
    states = teaching.states | {"huge": {"model": "llama-3.1-70b"}, "refused": {"gpu": "abacus"}}
    tasks = [replace(teaching.tasks[0], **change), *teaching.tasks[1:]]
    notes = written("request", replace(teaching, states=states, tasks=tasks))
    assert [worked.number for worked in notes.tasks] == [2, 3]
    refusal, left_out = notes.faults
    assert "abacus" in refusal
    assert left_out.startswith("task 1")
    assert fault in left_out


def test_a_slower_gpu_withdraws_what_it_breaks(tmp_path):
    command = [sys.executable, other_profiles.__file__, "slow", tmp_path / "site", "cold-start"]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": str(ROOT)})
    site = json.loads((tmp_path / "site").read_text())
    assert any("teaching notes leave out task 2" in warning for warning in site["warnings"])
    for name in ("worksheet", "key"):
        page = site["files"][f"teachers/cold-start/{name}.html"]
        assert 'id="task-1"' in page
        assert 'id="task-2"' not in page
    assert "are left out" in site["files"]["teachers/cold-start/index.html"]
