"""Runs each lab's starter in a Pyodide that has opened no lesson, to see what a lab needs."""

import json
import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from app.pages.compiling import compile_project
from app.pages.memory import Memory
from app.runtime.archive import zip_bytes
from app.runtime.compiler.tracing import Tracer
from app.runtime.files import read_files

# What a reader's code can count on importing. docs/labs.md lists them.
STANDARD_MODULES = (
    *("__future__", "abc", "annotationlib", "array", "base64", "bisect", "cmath", "collections"),
    *("contextlib", "copy", "csv", "dataclasses", "datetime", "decimal", "enum", "fractions"),
    *("functools", "graphlib", "hashlib", "heapq", "io", "itertools", "json", "logging", "math"),
    *("numbers", "operator", "pprint", "queue", "random", "re", "statistics", "string", "struct"),
    *("textwrap", "time", "timeit", "traceback", "types", "typing", "warnings", "zlib"),
)
_OURS = ("app.worker", "lessons", "models")


def main(job: Mapping[str, Any]) -> None:
    """Write /out/labs.zip: the project's files that the labs use, by their path in the browser.

    Its used.json lists the libraries' files that they use.
    """
    bytecode = compile_project(Memory(Path("/kept"), job["sources"]), job["slugs"])
    tracer, opened = Tracer(), set[str]()
    sys.addaudithook(lambda event, args: opened.add(str(args[0])) if event == "open" else None)
    # Imported only now, so that the files which they read as they load are noted.
    from app.worker.lab import start
    from app.worker.site_files import COMPILED_TEMPLATES, SITE
    from lessons.labs.kit.content import load_starter
    from lessons.labs.kit.lab import DEFAULT_SEED

    def on_site(paths: set[str]) -> list[str]:
        inside = (Path(path) for path in paths if path.startswith(f"{SITE}/"))
        return sorted(path.relative_to(SITE).as_posix() for path in inside if path.is_file())

    for lab_id in job["labs"]:
        start(lab_id)(load_starter(lab_id), DEFAULT_SEED)
    data = [name for name in on_site(opened) if not name.endswith((".py", ".pyc"))]
    for name in STANDARD_MODULES:
        import_module(name)

    ours = [module for name, module in sys.modules.items() if name.startswith(_OURS)]
    imported = on_site({str(module.__file__) for module in ours})
    code = {*imported, *(name for name in bytecode if name.startswith("lessons/labs/"))}
    files = {f"{name}c": bytecode[name] for name in code}
    files |= {name: (SITE / name).read_bytes() for name in data}
    files |= {f"compiled/{name}": kept for name, kept in read_files(COMPILED_TEMPLATES).items()}
    used = json.dumps(sorted(tracer.used("/packages"))).encode()
    Path("/out/labs.zip").write_bytes(zip_bytes({**files, "used.json": used}))
