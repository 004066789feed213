"""Half of the build's work inside Pyodide: compile the course, and see what a browser will need."""

import json
import pickle
from collections.abc import Iterable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from app.pages.compiling import compile_project, folder_of
from app.pages.memory import Memory
from app.runtime.compiler.tracing import Tracer
from app.runtime.files import write_files
from app.worker import dataclass_code
from lessons.course import DRAWN_ONCE

_OUT = Path("/out")
_IN_BROWSER = ("app/__init__.py", "app/worker/", "lessons/", "models/")
_SHARED = ("lessons/kit/", "lessons/own_course.", "models/")
_KIT, _CHARTS = "kit", "a chart"


def main(job: Mapping[str, Any]) -> None:
    """Write /out/compiled and /out/used.json: all the files, and those for charts alone."""
    memory = Memory(Path("/kept"), job["sources"])
    bytecode = compile_project(memory, job["slugs"])
    live = (n for n in bytecode if n.startswith(_IN_BROWSER) and not n.endswith(DRAWN_ONCE))
    compiled = {f"{name}c": bytecode[name] for name in live if not name.startswith("lessons/labs/")}
    modules = [name.removesuffix("c") for name in compiled if name.startswith(_SHARED)]
    tracer, used, classes = Tracer(), set[str](), dataclass_code.note()
    # Imported only now, so that the files which Panel and Bokeh read as they load are noted.
    from app.worker.start import READ_PROFILE, prepare
    from lessons.kit.host import site_profile

    prepare(lambda name: (_OUT / "data" / name).read_bytes())
    compiled[READ_PROFILE] = pickle.dumps(site_profile())

    def rehearse(part: str) -> tuple[dict[str, bytes], list[str]]:
        made = {} if part == _CHARTS else _compile_templates(folder_of(part))
        if part in (_KIT, _CHARTS):
            _show(with_chart=part == _CHARTS)
        else:
            made |= _use(part)
        return made, sorted(tracer.used("/packages") - used)

    for part in (_KIT, _CHARTS, *job["slugs"]):
        # A part notes only what those before it did not, so it holds while they note the same.
        made, news = memory.recall(part, partial(rehearse, part), "rehearsal", sorted(used))
        compiled |= made
        used.update(news)
        if part == _CHARTS:
            for_charts = [path for path in news if path.startswith("packages/")]
    compiled |= memory.recall("shared", partial(_class_code, modules, classes), "classes")
    write_files(_OUT / "compiled", compiled)
    (_OUT / "used.json").write_text(json.dumps([sorted(used), for_charts]))


def _class_code(modules: Iterable[str], classes: Mapping[str, list[str]]) -> dict[str, bytes]:
    """The code of each module's dataclasses, by its path in the browser."""
    files = {}
    for name in modules:
        stem = name.removesuffix(".py")
        module = import_module(stem.removesuffix("/__init__").replace("/", "."))
        if texts := classes.get(str(module.__file__)):
            files[stem + dataclass_code.SUFFIX] = dataclass_code.packed(texts)
    return files


def _compile_templates(folder: Path) -> dict[str, bytes]:
    """Jinja's bytecode for the live templates in a folder, by its path in the browser."""
    from app.worker.site_files import COMPILED_TEMPLATES, SITE
    from lessons.kit.templates import LESSONS_FOLDER, environment

    compiled, cache = {}, environment().bytecode_cache
    assert cache
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".html", ".md") and not path.as_posix().endswith(DRAWN_ONCE):
            name = path.relative_to(LESSONS_FOLDER).as_posix()
            environment().get_template(name)
            [kept] = COMPILED_TEMPLATES.glob(f"*{cache.get_cache_key(name, str(path))}*")
            compiled[kept.relative_to(SITE).as_posix()] = kept.read_bytes()
    return compiled


def _show(with_chart: bool) -> None:
    """Send a made-up figure, and a change to it, to see what a chart adds to what any needs."""
    from app.worker.sync import Mirror
    from lessons.kit.chart import Axis, Chart, DataTable, Label
    from lessons.kit.figure import Drawing, Figure

    figure = Figure(["pane"])
    mirror = Mirror(figure)
    for text in ("before", "after"):
        axis = Axis(text, 1, 2)
        chart = Chart("chart", axis, axis, [Label(1, 1, text)], DataTable([], []))
        figure.update(Drawing({"pane": text}, [chart] if with_chart else []))
        mirror.take()
    mirror.close()


def _use(slug: str) -> dict[str, bytes]:
    """Use a lesson as a reader would, so that modules which load late are loaded too.

    Returns the file that `Session.as_built` reads, by its path in the browser.
    """
    from app.pages.links import from_start
    from app.worker.session import Session, as_built_file
    from app.worker.site_files import SITE
    from lessons.kit.content import load_content
    from lessons.kit.lesson import load_lesson

    session = Session(slug)
    *_, first = session.redraw()
    as_built = {key: part for key, part in json.loads(str(first)).items() if key != "document"}
    for experiment in load_content(slug).experiments:
        settings = from_start(load_lesson(slug), experiment.settings)
        session.move(json.dumps({"values": settings, "restart": experiment.figure}))
        list(session.redraw())
    session.move(json.dumps({"values": {"": 0}}))  # a refusal loads more
    session.close()
    return {as_built_file(slug).relative_to(SITE).as_posix(): json.dumps(as_built).encode()}
