"""Fills in a live template, unless all that it read the last time is still the same."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from types import MethodType
from typing import Any

from lessons.kit.chart import Chart
from lessons.kit.host import site_course, site_profile
from lessons.kit.inputs import Inputs
from lessons.kit.templates import environment

# "inputs" or "view", one of its attributes and, for a method, the arguments.
_Name = tuple[str, str, tuple[Hashable, ...] | None]


class Sources(dict[_Name, object]):
    """The attributes of one redraw's inputs and view. Each is worked out at most once."""

    def __init__(self, inputs: Inputs, view: object) -> None:
        # The class's fields, because an instance would copy each one that it is asked for.
        self.fields = type(inputs).param
        self.setting = type(inputs), site_profile(), site_course(), dict(environment().globals)
        self._owners = {"inputs": inputs, "view": view}

    def __missing__(self, name: _Name) -> object:
        owner, attribute, args = name
        value = getattr(self._owners[owner], attribute)
        self[name] = value if args is None else value(*args)
        return self[name]


class _Watched:
    """Stands for the inputs or the view in a template, and notes what is read from it."""

    def __init__(self, owner: str, sources: Sources, read: dict[_Name, object]) -> None:
        self._owner, self._sources, self._read = owner, sources, read

    def __getattr__(self, attribute: str) -> Any:
        name = self._owner, attribute, None
        value = self._sources[name]
        if isinstance(value, MethodType):
            value = partial(self._call, attribute)
        else:
            self._read[name] = value
        vars(self)[attribute] = value
        return value

    __getitem__ = __getattr__

    def _call(self, attribute: str, /, *args: object, **kwargs: object) -> object:
        if kwargs or not all(isinstance(arg, int | float | str) for arg in args):
            # No other view's method is equal to this one, so the pane will be filled in again.
            name = self._owner, attribute, None
            method: Any = self._read.setdefault(name, self._sources[name])
            return method(*args, **kwargs)
        called = self._owner, attribute, args
        return self._read.setdefault(called, self._sources[called])


@dataclass(frozen=True)
class Pane:
    """A filled template, with all that it read."""

    html: str
    charts: list[Chart]
    setting: object
    read: dict[_Name, object]

    def holds_for(self, sources: Sources) -> bool:
        """Compares in the order of reading, so as to ask nothing that the template would not."""
        return self.setting == sources.setting and all(
            (now := sources[name]) is value or now == value for name, value in self.read.items()
        )


_latest: dict[str, Pane] = {}


def fill(template: str, sources: Sources) -> Pane:
    """The template's HTML, and the charts that it asked for."""
    if template not in _latest or not _latest[template].holds_for(sources):
        charts: list[Chart] = []
        read: dict[_Name, object] = {}
        inputs, view = _Watched("inputs", sources, read), _Watched("view", sources, read)
        vars(inputs)["param"] = sources.fields
        page = environment().get_template(template)
        html = page.render(inputs=inputs, view=view, add_chart=charts.append)
        _latest[template] = Pane(html, charts, sources.setting, read)
    return _latest[template]
