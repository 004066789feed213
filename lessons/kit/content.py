"""A lesson's `lesson.toml`: its title, steps, experiments, challenge, questions, words and sources.

Every text is inline Markdown, and may use Jinja as the prose does.
"""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lessons.kit.fields import Value
from lessons.kit.lesson import FIRST_FIGURE, Lesson
from lessons.kit.source import Source
from lessons.kit.templates import LESSONS_FOLDER, environment, template_name


@dataclass(frozen=True)
class Step:
    """A small figure, which the macro named after `id` in `steps.html` draws once for each stop.

    `settings` apply on top of the defaults, and each stop then sets the input `control`, if one is
    named. Stops with words in `options` get buttons, unless `slider` is set. With no stops there
    is no control. `holds` lists the step's claims, which see `views`, one for each stop.
    """

    id: str
    title: str
    settings: Mapping[str, object] = field(default_factory=dict)
    control: str = ""
    label: str = ""
    stops: list[Value] = field(default_factory=list)
    start: Value | None = None  # the first stop
    unit: str = ""
    options: list[str] = field(default_factory=list)
    slider: bool = False
    holds: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Challenge:
    """A goal to reach with a figure's controls. The pane `challenge.html` judges it.

    It starts from `settings`. `solution` is the moves from there that win: every build checks
    them, and no page shows them.
    """

    title: str
    brief: str
    hints: list[str]
    moral: str
    solution: Mapping[str, object]
    settings: Mapping[str, object] = field(default_factory=dict)
    figure: str = FIRST_FIGURE


@dataclass(frozen=True)
class Experiment:
    """A "Try this": a prediction, settings that test it, and what happens.

    `then` and `holds` see the views `before` and `after`. `holds` lists Jinja expressions, one
    for each claim; the tests and every build check them. `shows` is a CSS selector for the part of
    the figure that is brought into view.
    """

    id: str
    ask: str
    options: list[str]
    correct: int  # counted from 0
    settings: Mapping[str, object]
    then: str
    holds: list[str] = field(default_factory=list)
    before: Mapping[str, object] = field(default_factory=dict)
    figure: str = FIRST_FIGURE
    shows: str = ".result"

    def context(self, lesson: Lesson[Any, Any]) -> dict[str, object]:
        """The names that `then` and `holds` can use."""
        before, after = lesson.at(**self.before), lesson.at(**self.settings)
        return {"before": before, "after": after, "at": lesson.at}


@dataclass(frozen=True)
class Option:
    """An answer to a question, and why it is right or wrong."""

    text: str
    why: str
    correct: bool = False


@dataclass(frozen=True)
class Question:
    """One question of "Check yourself"."""

    ask: str
    options: list[Option]


@dataclass(frozen=True)
class Word:
    """A glossary entry. `also` lists other spellings that it explains.

    `everyday` marks a term that is an ordinary word too, and so may turn up before it is taught.
    """

    term: str
    meaning: str
    also: list[str] = field(default_factory=list)
    everyday: bool = False


@dataclass(frozen=True)
class Content:
    """`title` is a question and `answer` one sentence. `leads_on` ends the page.

    A teacher's lesson may stop at `minutes`. The tests ask more of the shipped ones.
    """

    slug: str
    name: str
    title: str
    answer: str
    minutes: int
    leads_on: str = ""
    experiments: list[Experiment] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    words: dict[str, Word] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    challenge: Challenge | None = None
    minutes_without_exercises: int | None = None  # the short course is timed both ways
    stop: str = ""  # its place on the home page's map
    also_teaches: list[str] = field(default_factory=list)  # words that another lesson defines


def load_content(slug: str) -> Content:
    """Read a lesson's `lesson.toml`."""
    data = _read(LESSONS_FOLDER / template_name(slug, "lesson.toml"))
    data["steps"] = [Step(**entry) for entry in data.get("steps", [])]
    if "challenge" in data:
        data["challenge"] = Challenge(**data["challenge"])
    data["experiments"] = [Experiment(**entry) for entry in data.get("experiments", [])]
    data["questions"] = [
        Question(entry["ask"], [Option(**option) for option in entry["options"]])
        for entry in data.get("questions", [])
    ]
    data["words"] = _words(data.get("words", {}))
    data["sources"] = [Source(**entry) for entry in data.get("sources", [])]
    return Content(slug=slug, **data)


def broken_claims(experiment: Experiment | Step, context: Mapping[str, object]) -> list[str]:
    """Those of an experiment's or a step's claims that the models do not bear out."""

    def holds(claim: str) -> bool:
        try:
            return bool(environment().compile_expression(claim)(context))
        except TypeError as error:
            if "NoneType" not in str(error):
                raise
            return False  # it is about a latency, and under this profile the server is overloaded

    return [claim for claim in experiment.holds if not holds(claim)]


def gather_words(contents: Iterable[Content]) -> dict[str, tuple[Word, Content | None]]:
    """The glossary, in alphabetical order: each word with the lesson that introduces it."""
    common = _words(_read(Path(__file__).with_name("words.toml")))
    gathered: dict[str, tuple[Word, Content | None]] = {k: (w, None) for k, w in common.items()}
    for content in contents:
        for key, word in content.words.items():
            if key in gathered:
                raise ValueError(f"{content.slug} defines the word {key!r} a second time")
            gathered[key] = (word, content)
    return dict(sorted(gathered.items(), key=lambda item: item[1][0].term.casefold()))


def _words(table: Mapping[str, Any]) -> dict[str, Word]:
    return {key: Word(**entry) for key, entry in table.items()}


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))
