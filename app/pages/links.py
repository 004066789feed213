"""Ways to a figure's state that hold wherever a course file makes the lesson start."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from lessons.kit.lesson import Lesson


def from_start(lesson: Lesson[Any, Any], settings: Mapping[str, object]) -> dict[str, object]:
    """The changes that lead from the starting values to `lesson.at(**settings)`."""
    start, wanted = lesson.start(), lesson.inputs().changed(settings)
    if start.values() == lesson.inputs().values():
        return dict(settings)
    return dict(wanted.to_link(start))


def link_to(lesson: Lesson[Any, Any], settings: Mapping[str, object]) -> str:
    """The query string that opens the lesson at `lesson.at(**settings)`."""
    link = lesson.inputs().changed(settings).to_link(lesson.start())
    spelled = {name: str(v).lower() if isinstance(v, bool) else v for name, v in link.items()}
    return f"?{urlencode(spelled)}" if spelled else ""
