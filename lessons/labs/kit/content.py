"""A lab's `lab.toml` and its starter. Texts are inline Markdown, with no Jinja."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from lessons.kit.source import Source
from lessons.labs import ORDER
from models.base.bounds import require_choice


@dataclass(frozen=True)
class Goal:
    """What the judge's check of the same `id` asks for."""

    id: str
    text: str


@dataclass(frozen=True)
class LabContent:
    """`lesson` is a slug, and `engines` says what real engines do."""

    id: str
    title: str
    lesson: str
    summary: str
    goals: list[Goal]
    hints: list[str]
    engines: str
    sources: list[Source]


def load_content(lab_id: str) -> LabContent:
    """Read a lab's `lab.toml`."""
    data = tomllib.loads(read_file(lab_id, "lab.toml"))
    data["goals"] = [Goal(**entry) for entry in data["goals"]]
    data["sources"] = [Source(**entry) for entry in data["sources"]]
    return LabContent(id=lab_id, **data)


def labs_for(slugs: Collection[str]) -> dict[str, LabContent]:
    """The labs of a course, by id: those whose lesson it has."""
    return {lab.id: lab for lab in map(load_content, ORDER) if lab.lesson in slugs}


def load_starter(lab_id: str) -> str:
    """The code that the reader begins with."""
    return read_file(lab_id, "starter.py")


def read_file(lab_id: str, name: str) -> str:
    """One of the files in a lab's folder."""
    require_choice("lab", lab_id, ORDER)
    return (Path(__file__).parents[1] / lab_id / name).read_text(encoding="utf-8")
