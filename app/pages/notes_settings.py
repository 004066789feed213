"""Spells out how to set a figure by hand, in the words that its controls show."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from lessons.kit.fields import Value, details
from lessons.kit.figure import draw
from lessons.kit.inputs import Inputs
from lessons.kit.lesson import Lesson, View
from models.errors import InputError


@dataclass(frozen=True)
class Setting:
    """One move of one control. `place` is the drawer or group that holds it, if any."""

    name: str
    value: Value
    label: str
    shown: str
    unit: str
    place: str


class Controls:
    """A lesson's controls, found in its figures, which are drawn only as far as needed."""

    def __init__(self, lesson: Lesson[Any, Any]) -> None:
        self._lesson = lesson
        self._panes: list[str] = []

    def moves(
        self, now: Inputs | None, target: Inputs, first: Iterable[str], view: View
    ) -> list[Setting]:
        """The moves from `now`, or from Reset, to `target`, whose view is `view`.

        The inputs named in `first` are tried first. What a preset moves is not listed.
        """
        now = now or self._lesson.start()
        wanted = target.values()
        moves: dict[str, Setting] = {}
        # A move may be refused before another, or be undone by a preset, so each gets two turns.
        for name in [*first, *wanted] * 2:
            if getattr(now, name) != wanted[name]:
                with suppress(InputError):
                    now = now.changed({name: wanted[name]})
                    moves.pop(name, None)
                    moves[name] = self._setting(name, target, view)
        if now.values() != wanted:
            raise InputError("the controls cannot reach its settings one at a time")
        return list(moves.values())

    def _setting(self, name: str, target: Inputs, view: View) -> Setting:
        field, value = target.fields()[name], getattr(target, name)
        about, mark = details(field), f'data-control="{name}"'
        if not any(mark in pane for pane in self._panes):
            self._panes += draw(self._lesson, target, view).html.values()
        before, _, after = next((p for p in self._panes if mark in p), "").partition(mark)
        shown = f"{value:,.10g}" if "stops" in about else str(value)
        if "options" in about:
            shown = _button(name, value, after) or about["options"][value]
        place = _enclosing(before, "fieldset", "legend") or _enclosing(before, "details", "summary")
        return Setting(name, value, field.label or name, shown, about.get("unit", ""), place)


def _button(name: str, value: Value, html: str) -> str:
    """A button may have shorter words than the choice that it stands for."""
    found = re.search(f'id="input-{re.escape(f"{name}-{value}")}".*?</label>', html, re.DOTALL)
    return Markup("<" + found[0]).striptags() if found else ""


def _enclosing(before: str, box: str, heading: str) -> str:
    """The heading of the element `box` that is still open at the end of `before`."""
    _, opened, inside = before.rpartition(f"<{box}")
    found = re.search(f"<{heading}.*?</{heading}>", inside, re.DOTALL)
    return Markup(found[0]).striptags() if opened and found and f"</{box}>" not in inside else ""
