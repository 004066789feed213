"""Jinja with short cuts for the calls that a redraw makes by the thousand. The HTML is the same.

Pyodide has no compiled MarkupSafe, and Jinja's general ways of printing a value and of calling a
macro took most of a redraw. Escaping is always on, and a function cannot ask for the context.
"""

from collections.abc import Callable, Iterable, Iterator
from numbers import Number
from typing import Any

from jinja2 import Environment, nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Macro
from jinja2.utils import missing
from markupsafe import Markup, escape


def as_html(value: object) -> str:
    """What `markupsafe.escape` gives, as plain text that is about to be joined to the rest."""
    if type(value) is str:
        if "&" in value or "<" in value or ">" in value or '"' in value or "'" in value:
            return escape(value)
        return value
    if type(value) is Markup:
        return value
    if type(value) is int or type(value) is float:
        return str(value)
    return escape(value)


def trusted(html: str) -> Markup:
    """`Markup(html)`, without its search for other kinds of argument."""
    return str.__new__(Markup, html)


class QuickMacro(Macro):
    """Goes straight to the macro's body when the arguments need no sorting out."""

    _func: Callable[..., str]

    def __call__(self, *args: Any, **kwargs: Any) -> str:
        left_out = len(self.arguments) - len(args)
        if kwargs or left_out < 0 or self.caller or self.catch_kwargs or self.catch_varargs:
            return super().__call__(*args, **kwargs)
        return str.__new__(Markup, self._func(*args, *(missing,) * left_out))


class _Generator(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:  # noqa: N802
        super().visit_Template(node, frame)
        # These take the place of the names that Jinja imported at the top.
        self.writeline(f"from {__name__} import QuickMacro as Macro, as_html as escape")
        self.writeline("from operator import call")

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:  # noqa: N802
        self.write("(_found if (_found := getattr(_owner := ")
        self.visit(node.node, frame)
        self.write(f", {node.attr!r}, missing)) is not missing")
        self.write(f" else environment.getitem(_owner, {node.attr!r}))")

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:  # noqa: N802
        self.write("call(")
        self.visit(node.node, frame)
        self.signature(node, frame, {"caller": "caller"} if forward_caller else None)
        self.write(")")


class QuickEnvironment(Environment):
    """Give it `autoescape=True`."""

    code_generator_class = _Generator

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.tests["number"] = lambda value: isinstance(value, (int, float, Number))
        self.filters["select"] = self._select

    def _select(self, values: Iterable[Any], test: str = "", *args: Any) -> Iterator[Any]:
        passes: Any = self.tests[test] if test else bool
        return (value for value in values or () if passes(value, *args))
