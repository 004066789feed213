"""The short cuts of a redraw give the HTML that the long way gives."""

import json
import re
from dataclasses import dataclass
from html import unescape

import pytest
from jinja2 import DictLoader, Environment, StrictUndefined, UndefinedError
from markupsafe import Markup

from lessons.kit import panes
from lessons.kit.fields import integer
from lessons.kit.inputs import Inputs
from lessons.kit.templates import environment
from lessons.kit.timeline import during, frames

HOSTILE = "<b a=\"1\" b='2'>&"
SOURCES = [
    "{{ x }} {{ x ~ x }} {{ [x] }} {{ {'k': x}.k }} {{ {'k': {'j': x}}.k.j }}",
    "{% macro m(a, b=x) %}<i>{{ a }}{{ b }}</i>{% endmacro %}{{ m(x) }}{{ m(1, b=m(x)) }}",
    "{% macro m() %}{{ caller(varargs) }}{% endmacro %}{% call(y) m(x) %}{{ y }}{% endcall %}",
    "{% set y %}<i>{{ x }}</i>{% endset %}{{ y }}{{ y ~ x }}{{ x is number }}",
    "{% for n in [0, 1, 2] | select %}{{ loop.cycle(x, n) }}{% endfor %}",
    "{{ [1, 2, 3] | select('lt', 3) | list }}{{ x.absent is defined }}",
]


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("x", [*HOSTILE, HOSTILE, Markup("<br>"), 3, 0.5, True, None])
def test_templates_give_what_plain_jinja_gives(source, x):
    plain = Environment(autoescape=True, undefined=StrictUndefined)
    assert environment().from_string(source).render(x=x) == plain.from_string(source).render(x=x)


def test_mistakes_in_a_template_still_raise():
    with pytest.raises(UndefinedError, match="absent"):
        environment().from_string("{{ x.absent }}").render(x=1)
    with pytest.raises(TypeError, match="not more than 1"):
        environment().from_string("{% macro m(a) %}{% endmacro %}{{ m(1, 2) }}").render()


@pytest.mark.parametrize("time_s", [0, 3, -2, 0.25, -0.7, 1 / 3, 1e-7, 123456789.0, 999999.7])
def test_times_and_values_are_written_as_json(time_s):
    rounded = float(f"{time_s:.6g}")
    assert during(time_s) == f'data-during="[{rounded},{rounded}]"'
    [listed] = re.findall('data-frames="([^"]*)"', frames([(time_s, HOSTILE), (1e9, HOSTILE)]))
    assert json.loads(unescape(listed)) == [[rounded, HOSTILE]]


def test_a_kept_fragment_is_filled_in_only_when_it_would_differ():
    template = environment().from_string("{% call kept('t', x) %}{{ note(x) }}{{ x }}{% endcall %}")
    filled = []
    shown = [template.render(x=x, note=lambda x: filled.append(x) or "") for x in "<<>"]
    assert (shown, filled) == (["&lt;", "&lt;", "&gt;"], ["<", ">"])


class Knobs(Inputs):
    size = integer(1, [1, 9], "Size")
    other = integer(1, [1, 9], "Other")


@dataclass(frozen=True)
class View:
    total: int
    unread: int = 0

    def share(self, parts):
        return self.total // parts

    @property
    def inverse(self):
        return 1 / self.total


@pytest.fixture
def fill(monkeypatch):
    sources = {
        "pane": "{{ inputs['size'] }} {{ view.share(2) }}",
        "keyword": "{{ view.share(parts=2) }}",
        "guarded": "{{ view.inverse if view.total }}",
    }
    env = environment().overlay(loader=DictLoader(sources), bytecode_cache=None)
    monkeypatch.setattr(panes, "environment", lambda: env)
    monkeypatch.setattr(panes, "_latest", {})
    return lambda name, view, **knobs: panes.fill(name, panes.Sources(Knobs(**knobs), view))


def test_a_pane_is_filled_in_again_only_if_something_that_it_read_changed(fill):
    first = fill("pane", View(4))
    assert fill("pane", View(5, unread=1), other=2) is first
    assert fill("pane", View(6)).html == "1 3"
    assert fill("pane", View(6), size=2).html == "2 3"


def test_a_call_that_cannot_be_compared_is_always_made(fill):
    assert [fill("keyword", View(total)).html for total in (4, 6)] == ["2", "3"]


def test_checking_a_pane_reads_nothing_that_the_template_guards(fill):
    assert [fill("guarded", View(total)).html for total in (4, 0)] == ["0.25", ""]
