"""What a lesson's package declares, and how to load one."""

import importlib
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar, cast

from lessons.course import package_of
from lessons.kit.host import site_course
from lessons.kit.inputs import Inputs
from models.base.work import Work, finish

__all__ = ["Lesson", "View", "Work", "finish", "load_lesson"]

FIRST_FIGURE = "figure"
CHALLENGE_PANE = "challenge.html"


class View(Protocol):
    """Everything that a lesson shows for one set of inputs."""

    def readouts(self) -> Mapping[str, object]:
        """The JSON values behind the display, for `window.firsttoken`."""


_I = TypeVar("_I", bound=Inputs)
_V = TypeVar("_V", bound=View)


@dataclass(frozen=True)
class Lesson(Generic[_I, _V]):
    """A lesson's package sets `LESSON` to one of these."""

    slug: str
    inputs: type[_I]
    compute: Callable[[_I], _V | Work[_V]]
    panes: tuple[str, ...] = ("figure.html", "example.md")  # templates redrawn on every change
    preload: tuple[str, ...] = ()  # assets to download alongside Python
    checks: Callable[[], Iterable[str]] = tuple  # run by the build; each message is a warning
    sketch: Callable[[_I], object] | None = None  # a quick view, for while `compute` is working
    sketched_panes: tuple[str, ...] = ()  # the panes that can be drawn from it
    owns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # later figures' inputs
    kept: tuple[str, ...] = ()  # the reader's own work, which Reset and "Try it" leave alone
    # A quicker view still, from the new inputs and the old, for a change whose sketch is slow.
    outline: Callable[[_I, _I], object | None] | None = None

    @property
    def figures(self) -> list[str]:
        """The ids of the live figures."""
        panes = (pane for pane in self.panes if pane.endswith(".html") and pane != CHALLENGE_PANE)
        return [pane.removesuffix(".html") for pane in panes]

    def inputs_of(self, figure: str) -> list[str]:
        """The inputs that a figure owns. The first figure has all that no other claims."""
        if figure != FIRST_FIGURE:
            return list(self.owns.get(figure, ()))
        claimed = {name for names in self.owns.values() for name in names}
        return [name for name in self.inputs.fields() if name not in claimed]

    def start(self) -> _I:
        """The inputs that the page opens with: the defaults, unless a course file moves some."""
        return self.inputs().changed(site_course().start.get(self.slug, {}))

    def work(self, inputs: _I) -> Work[_V]:
        """Compute the view, step by step if the lesson's computation is long."""
        result = self.compute(inputs)
        if isinstance(result, Generator):
            return (yield from result)
        return result

    def at(self, **settings: object) -> _V:
        """The view at the defaults with some settings changed: for prose and for tests."""
        return finish(self.work(self.inputs().changed(settings)))


def load_lesson(slug: str) -> Lesson[Any, Any]:
    """Import a lesson by its slug."""
    return cast(Lesson[Any, Any], importlib.import_module(package_of(slug)).LESSON)
