"""Half of the build's work inside Pyodide: compile the course, and see what a browser will need."""

import json
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from app.pages.memory import Memory
from app.runtime.bytecode import compile_file
from app.runtime.tracing import Tracer

_OUT, _SITE = Path("/out"), Path("/site")


def main(job: Mapping[str, Any]) -> None:
    """Write /out/compiled and /out/used.json."""
    tracer, memory = Tracer(), Memory(Path("/kept"), job["sources"])
    # Imported only now, so that the files which Panel and Bokeh read as they load are noted.
    from app.worker.start import prepare
    from lessons.course import package_of

    prepare(lambda name: (_OUT / "data" / name).read_bytes())
    used: set[str] = set()

    def rehearse(slug: str) -> tuple[dict[str, bytes], list[str]]:
        folder = _SITE.joinpath(*package_of(slug).split("."))
        compiled = _compile(folder.rglob("*"))
        _use(slug)
        return compiled, sorted(tracer.used("/packages") - used)

    def compile_shared() -> tuple[dict[str, bytes], list[str]]:
        patterns = (
            "app/__init__.py",
            "app/worker/*",
            "lessons/*",
            "lessons/kit/**/*",
            "models/**/*",
        )
        compiled = _compile(path for pattern in patterns for path in _SITE.glob(pattern))
        return compiled, sorted(tracer.used("/packages"))

    parts = {"shared": compile_shared, **{slug: partial(rehearse, slug) for slug in job["slugs"]}}
    for part, make in parts.items():
        # A part notes only what those before it did not, so it holds while they note the same.
        compiled, news = memory.recall(part, make, "rehearsal", sorted(used))
        used.update(news)
        for name, content in compiled.items():
            (_OUT / "compiled" / name).parent.mkdir(parents=True, exist_ok=True)
            (_OUT / "compiled" / name).write_bytes(content)
    (_OUT / "used.json").write_text(json.dumps(sorted(used)))


def _compile(paths: Iterable[Path]) -> dict[str, bytes]:
    """Bytecode for the modules and the live templates among these, by its path in the browser."""
    from app.worker.start import COMPILED_TEMPLATES
    from lessons.kit.templates import LESSONS_FOLDER, environment

    compiled = {}
    for path in sorted(paths):
        name = path.relative_to(_SITE).as_posix()
        if path.suffix == ".py":
            compiled[f"{name}c"] = compile_file(path.read_bytes(), name)
        elif path.suffix in (".html", ".md") and path.name != "lesson.md":
            template, cache = (
                path.relative_to(LESSONS_FOLDER).as_posix(),
                environment().bytecode_cache,
            )
            environment().get_template(template)
            assert cache
            [kept] = COMPILED_TEMPLATES.glob(f"*{cache.get_cache_key(template, str(path))}*")
            compiled[kept.relative_to(_SITE).as_posix()] = kept.read_bytes()
    return compiled


def _use(slug: str) -> None:
    """Use a lesson as a reader would, so that modules which load late are loaded too."""
    from app.pages.links import from_start
    from app.worker.session import Session
    from lessons.kit.content import load_content
    from lessons.kit.lesson import load_lesson

    session = Session(slug)
    list(session.redraw())
    for experiment in load_content(slug).experiments:
        settings = from_start(load_lesson(slug), experiment.settings)
        session.change(json.dumps(settings), from_defaults=True)
        list(session.redraw())
