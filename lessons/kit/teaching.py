"""A lesson's `teaching.toml`: notes for a teacher, and the tasks of a worksheet.

Readers' words are under the keys in `WORDS`. Each is inline Markdown, and may use Jinja. Every
other key holds a number, a name or a Jinja expression, and is the same in every language.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lessons.kit.templates import LESSONS_FOLDER, template_name

WORDS = ("aims", "needs", "activity", "belief", "truth", "title", "ask", "answer", "label", "unit")


@dataclass(frozen=True)
class Activity:
    """One row of the plan for a class."""

    minutes: int
    activity: str


@dataclass(frozen=True)
class Misconception:
    """What a student may think, what is true, and the state of the figure that shows it."""

    belief: str
    truth: str
    state: str
    figure: str = "figure"
    holds: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Prompt:
    """A question and its answer. Only a discussion question has claims of its own."""

    ask: str
    answer: str
    holds: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Reading:
    """Something to copy from the figure, or from the worked example that follows it.

    `value` is a Jinja expression that spells it as the page does. `unit` is for a bare number.
    """

    state: str
    label: str
    value: str
    unit: str = ""
    in_example: bool = False


@dataclass(frozen=True)
class Task:
    """Predict, set the figure and read it, work something out by hand, and explain.

    `grades` lists Jinja expressions that give the grades of the answers.
    """

    title: str
    predict: Prompt
    readings: list[Reading]
    work: Prompt
    explain: Prompt
    holds: list[str]
    grades: list[str] = field(default_factory=list)
    figure: str = "figure"


@dataclass(frozen=True)
class Teaching:
    """`states` names settings of the figure. Texts see each state's view under that name."""

    aims: list[str]
    needs: str
    states: dict[str, Mapping[str, object]]
    plan: list[Activity]
    misconceptions: list[Misconception]
    discussion: list[Prompt]
    tasks: list[Task]

    @property
    def minutes(self) -> int:
        """The length of the class."""
        return sum(row.minutes for row in self.plan)


def load_teaching(slug: str) -> Teaching | None:
    """Read a lesson's `teaching.toml`, if it has one."""
    path = LESSONS_FOLDER / template_name(slug, "teaching.toml")
    if not path.is_file():
        return None
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    data["plan"] = [Activity(**entry) for entry in data["plan"]]
    data["misconceptions"] = [Misconception(**entry) for entry in data["misconceptions"]]
    data["discussion"] = [Prompt(**entry) for entry in data["discussion"]]
    data["tasks"] = [_task(entry) for entry in data["tasks"]]
    return Teaching(**data)


def _task(entry: dict[str, Any]) -> Task:
    for step in ("predict", "work", "explain"):
        entry[step] = Prompt(**entry[step])
    entry["readings"] = [Reading(**reading) for reading in entry["readings"]]
    return Task(**entry)
