"""Compiles Python for the browser. It runs in Pyodide, because bytecode belongs to one version."""

import ast
import importlib.util
import json
import marshal
import sys
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from app.runtime.compiler.defer import defer_imports
from app.runtime.compiler.tracing import Tracer
from app.runtime.compiler.trims import trimmed

_WHEELS, _OUT = Path("/wheels"), Path("/out")
_NEVER_IMPORTED = {"tests", "sampledata", "sphinxext", "f2py", "bundled", "static", "lexers"}
_DATA_SUFFIXES = {"", ".css", ".html", ".jinja", ".js", ".json", ".so", ".svg", ".txt"}
_PYTHON_LEXER = {"__init__.py", "_mapping.py", "python.py"}
_LIBRARIES = ("numpy", "numpy.ma", "numpy.random", "bokeh.models", "panel", "param", "jinja2")
_READERS = ("charset_normalizer", "dateutil.parser", "encodings.cp1252")  # of a user's file
_DEFERRING = (
    *("bokeh/", "jinja2/", "numpy/", "panel/", "param/", "pyviz_comms/"),
    *("asyncio/", "traceback.py"),  # all that these import is in start.json, and so is always sent
)
_AS_WRITTEN = ("numpy/_core/", "numpy/ma/", "numpy/random/")  # they search their own globals


def compile_file(source: bytes | ast.Module, name: str) -> bytes:
    """A .pyc that stands alone: no time stamp, no source to check against, no docstrings."""
    code = compile(source, name, "exec", dont_inherit=True, optimize=2)
    unchecked = (1).to_bytes(4, "little") + bytes(8)
    return importlib.util.MAGIC_NUMBER + unchecked + marshal.dumps(code)


def main(job: Mapping[str, Any]) -> None:
    """Compile the standard library or the wheels, as `job["part"]` says, into /out/<part>.zip."""
    warnings.simplefilter("ignore", SyntaxWarning)
    if job["part"] == "packages":
        files = _wheels()
        _import_libraries(_LIBRARIES, "reach.json")
    else:  # in the interpreter that has no other library, so that the lists are theirs alone
        files = _standard_library()
        _import_libraries((), "start.json")
        _import_libraries(_READERS, "readers.json")
    with zipfile.ZipFile(_OUT / f"{job['part']}.zip", "w") as archive:
        for name, original in files:
            content = trimmed(original, name)
            if not name.endswith(".py"):
                archive.writestr(name, content)
            elif name.startswith(_DEFERRING) and not name.startswith(_AS_WRITTEN):
                archive.writestr(f"{name}c", compile_file(_deferring(content, name), name))
            else:
                archive.writestr(f"{name}c", compile_file(content, name))


def _import_libraries(libraries: Iterable[str], listing: str) -> None:
    """Import them as they are written, and list in /out/<listing> the files which that takes."""
    tracer = Tracer()
    sys.path.append(str(_WHEELS))
    for library in libraries:
        importlib.import_module(library)
    (_OUT / listing).write_text(json.dumps(sorted(tracer.used(str(_WHEELS)))))


def _exports(name: str) -> Sequence[str] | None:
    return getattr(sys.modules.get(name), "__dict__", {}).get("__all__")


def _deferring(source: bytes, name: str) -> ast.Module:
    tree, path = ast.parse(source, name), PurePosixPath(name)
    package = ".".join(path.parent.parts)
    module = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
    defer_imports(tree, module, package, _exports)
    return tree


def _standard_library() -> Iterator[tuple[str, bytes]]:
    yield "deferred_imports.py", Path(__file__).with_name("deferred_imports.py").read_bytes()
    with zipfile.ZipFile(next(p for p in sys.path if p.endswith(".zip"))) as archive:
        for name in sorted(archive.namelist()):
            if not name.endswith("/"):
                yield name, archive.read(name)


def _wheels() -> Iterator[tuple[str, bytes]]:
    for path in sorted(_WHEELS.rglob("*")):
        name = path.relative_to(_WHEELS)
        is_lexer = name.parent.name == "lexers" and name.name in _PYTHON_LEXER
        wanted = is_lexer or _NEVER_IMPORTED.isdisjoint(name.parts)
        if wanted and name.suffix in {".py", *_DATA_SUFFIXES} and path.is_file():
            yield name.as_posix(), path.read_bytes()
