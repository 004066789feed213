"""Divides the project's files into downloads, so that a lesson waits only for those that it uses.

A download holds one room of the code, such as `models.sim` or `lessons.load`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Set

from jinja2 import BytecodeCache

from app.worker import dataclass_code
from lessons.course import DRAWN_ONCE

CORE = "course"  # what every lesson needs
SPARE = "course.spare"  # modules that no lesson was seen to import

_START = "app/worker/start.py"
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from ([\w.]+) )?import (\([^)]*\)|.*)")
_TEMPLATE = re.compile(r"""(?:import|include|from|extends) ["'](\w+)/""")
_SHARED_DATA = ("lessons/kit/", "models/data/")
_COMPILED = re.compile(r"compiled/__jinja2_(\w+)\.cache")


class Rooms:
    """Follows the imports, of Python and of Jinja, as they are written in `sources`."""

    def __init__(self, sources: Mapping[str, bytes]) -> None:
        live = (name for name in sources if name.endswith((".py", ".html", ".md")))
        self._text = {
            n: sources[n].decode(errors="replace") for n in live if not n.endswith(DRAWN_ONCE)
        }
        self._folders: dict[str, list[str]] = {}
        self._templates: dict[str, str] = {}
        for name in self._text:
            self._folders.setdefault(_room(name), []).append(name)
            key = BytecodeCache().get_cache_key(name.removeprefix("lessons/"), f"/site/{name}")
            self._templates[key] = name
        self._imports = {name: set(self._imported_by(name)) for name in self._text}
        self._core = self._reach([_START])
        lessons = (room for room in self._folders if _is_lesson(room) and room != "lessons.labs")
        self._used = self._reach(name for room in lessons for name in self._folders[room])

    def holding(self, path: str) -> str:
        """The download for a file, given by its path in the browser."""
        name = self.source_of(path)
        if name in self._core or not name.startswith(("lessons/", "models/")):
            return CORE
        if name.endswith(".py"):
            return _room(name) if name in self._used else SPARE
        return CORE if name.startswith(_SHARED_DATA) else _room(name)

    def source_of(self, path: str) -> str:
        """The module or template that a file was compiled from. Any other is its own source."""
        if template := _COMPILED.fullmatch(path):
            return self._templates.get(template[1], path)
        if path.endswith(dataclass_code.SUFFIX):
            return f"{path.removesuffix(dataclass_code.SUFFIX)}.py"
        return path.removesuffix("c") if path.endswith(".pyc") else path

    def used_by(self, package: str) -> set[str]:
        """The code and templates of a package such as `lessons.load`, and all that they import."""
        return self._reach(self._folders.get(package, ()))

    def mention(self, names: Set[str], pattern: str) -> bool:
        """Whether any of these files has the pattern, apart from those that every lesson needs."""
        return any(re.search(pattern, self._text[name]) for name in names - self._core)

    def _reach(self, names: Iterable[str]) -> set[str]:
        found, waiting = set[str](), set(names)
        while waiting:
            found |= waiting
            waiting = {other for name in waiting for other in self._imports.get(name, ())} - found
        return found

    def _imported_by(self, name: str) -> Iterator[str]:
        if not name.endswith(".py"):
            rooms = {f"lessons.{folder}" for folder in _TEMPLATE.findall(self._text[name])}
            for room in filter(_is_lesson, rooms):
                yield from (n for n in self._folders.get(room, ()) if not n.endswith(".py"))
            return
        for package, listed in _IMPORT.findall(self._text[name]):
            for each in re.findall(r"[\w.]+", listed):
                parts = f"{package}.{each}".strip(".").split(".")
                for path in ("/".join(parts[:end]) for end in range(1, len(parts) + 1)):
                    yield from self._text.keys() & {f"{path}.py", f"{path}/__init__.py"}


def _room(name: str) -> str:
    return ".".join(name.split("/")[:-1][:2])


def _is_lesson(room: str) -> bool:
    return room.startswith("lessons.") and room != "lessons.kit"
