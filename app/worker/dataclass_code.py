"""Spares the browser the compiling of the methods that `dataclass` writes for each class.

The build notes their text, and puts the code beside each module. Code is found by its whole text,
so a class that is not there, or has changed, is compiled as usual.
"""

import dataclasses
import marshal
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

SUFFIX = ".classes"


def reuse() -> None:
    """From now on, take a dataclass's code from beside its module."""
    _run_instead(lambda text, module: _beside(module).get(text, text))


def note() -> dict[str, list[str]]:
    """From now on, list each dataclass's text under its module's file."""
    texts: dict[str, list[str]] = {}

    def noted(text: str, module: str) -> str:
        texts.setdefault(module, []).append(text)
        return text

    _run_instead(noted)
    return texts


def packed(texts: Iterable[str]) -> bytes:
    """The file that goes beside a module."""
    return marshal.dumps({text: compile(text, "<string>", "exec") for text in texts})


def _run_instead(choose: Callable[[str, str], str | CodeType]) -> None:
    def run(text: str, namespace: dict[str, Any], made: dict[str, Any]) -> None:
        file = namespace.get("__file__")
        exec(choose(text, file) if file else text, namespace, made)

    vars(dataclasses)["exec"] = run


@cache
def _beside(module: str) -> dict[str, CodeType]:
    file = Path(module).with_suffix(SUFFIX)
    return marshal.loads(file.read_bytes()) if file.is_file() else {}
