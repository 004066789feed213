"""Rewrites a library's module so that each of its imports waits until the name is used.

Importing Panel or Bokeh loads hundreds of modules that no lesson touches. With this, the same code
loads only those that it reaches. An import stays as it is if the module needs it while loading.
"""

import ast
import builtins
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from importlib.util import resolve_name

Source = tuple[str, str | None]
Exports = Callable[[str], Sequence[str] | None]

# Python looks for these modules' names with no lookup, as `dataclass` does for `ClassVar`.
_INSPECTED = ("__future__", "dataclasses", "typing")
_UNEVALUATED = ("annotation", "returns")  # until something asks, since Python 3.14


def defer_imports(tree: ast.Module, name: str, package: str, exports: Exports) -> None:
    """`exports` gives the `__all__` that a module has when it is imported in the usual way."""
    _spell_out(tree, name, package, exports)
    needed, sources, body = _needed_at_once(tree), dict[str, Source](), []
    for statement in tree.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            found = {alias: _source(statement, alias, package) for alias in statement.names}
            waiting = {a: s for a, s in found.items() if s and _bound(a) not in needed}
            sources |= {_bound(alias): source for alias, source in waiting.items()}
            statement.names = [alias for alias in found if alias not in waiting]
            if not statement.names:
                continue
        body.append(statement)
    if sources:
        call = f"__import__('deferred_imports').defer(globals(), {sources!r})"
        own = [i + 1 for i, each in enumerate(body) if getattr(each, "name", "") == "__getattr__"]
        futures = [i + 1 for i, each in enumerate(body) if _is_future(each)]
        for place in [*reversed(own), max(futures, default=0)]:
            body.insert(place, ast.parse(call).body[0])
    tree.body = body
    ast.fix_missing_locations(tree)


def _spell_out(tree: ast.Module, name: str, package: str, exports: Exports) -> None:
    """Write out `import *` and `__all__`, either of which would load the modules that it names."""
    uses = [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id == "__all__"]
    for statement in tree.body:
        if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
            if names := exports(_module_of(statement, package)):
                statement.names = [ast.alias(each) for each in dict.fromkeys(names)]
        elif isinstance(statement, ast.Assign) and statement.targets == uses and exports(name):
            statement.value = ast.parse(repr(sorted(exports(name) or ())), mode="eval").body


def _needed_at_once(tree: ast.Module) -> set[str]:
    """Names that the top level uses or binds twice, that are changed later, or hide a built-in."""
    needed, bindings = set(vars(builtins)), Counter[str]()
    for node in _top_level(tree):
        if isinstance(node, ast.Name):
            needed.add(node.id)
        elif isinstance(node, ast.alias):
            bindings[_bound(node)] += 1
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            needed.add(node.name)
    needed.update(*(node.names for node in ast.walk(tree) if isinstance(node, ast.Global)))
    return needed | {name for name, times in bindings.items() if times > 1}


def _top_level(node: ast.AST) -> Iterator[ast.AST]:
    """What runs in the module's own frame: not the bodies of functions and classes."""
    yield node
    has_scope = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef)
    for field, value in ast.iter_fields(node):
        if field not in _UNEVALUATED and not (has_scope and field == "body"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from _top_level(child)


def _source(
    statement: ast.Import | ast.ImportFrom, alias: ast.alias, package: str
) -> Source | None:
    """Where a name comes from, or None for an import that cannot wait."""
    if isinstance(statement, ast.ImportFrom):
        source: Source = _module_of(statement, package), alias.name
    else:
        source = alias.name, None
    return (
        None
        if source[0] in _INSPECTED or not (alias.asname or alias.name).isidentifier()
        else source
    )


def _module_of(statement: ast.ImportFrom, package: str) -> str:
    return resolve_name("." * statement.level + (statement.module or ""), package)


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _is_future(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
