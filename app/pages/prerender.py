"""The build's work inside Pyodide: render the pages, and note what a browser will need."""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from app.runtime.bytecode import compile_file

_OUT = Path("/out")


def main(job: Mapping[str, Any]) -> None:
    """Write /out/pages, /out/course and /out/report.json. `job` has `folders`."""
    opened = _watch_files()

    # Imported only now, so that the files which Panel and Bokeh read as they load are noted.
    from app.pages.course_check import check_course
    from app.pages.site import render_site
    from app.worker.start import SITE, prepare
    from lessons.kit.host import site_course
    from models.errors import InputError

    _compile_course(SITE)
    prepare(lambda name: (_OUT / "data" / name).read_bytes())
    try:
        warnings = check_course()
    except InputError as error:
        (_OUT / "report.json").write_text(json.dumps({"mistake": str(error)}))
        return
    slugs = site_course().lessons
    for slug in slugs:
        _rehearse(slug)
    pages = render_site(slugs, job["folders"])
    for name, text in pages.files.items():
        _write(_OUT / "pages" / name, text.encode())
    for path in (SITE / "compiled").iterdir():
        _write(_OUT / "course" / path.relative_to(SITE), path.read_bytes())

    imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    report = {
        "used": sorted(os.path.normpath(path) for path in opened | imported if path),
        "warnings": warnings + pages.warnings,
    }
    (_OUT / "report.json").write_text(json.dumps(report))


def _watch_files() -> set[str]:
    """From now on, collect every path that is opened, or checked as Panel checks its themes."""
    paths: set[str] = set()
    sys.addaudithook(lambda event, args: paths.add(str(args[0])) if event == "open" else None)
    stat = os.stat

    def watched_stat(path: Any, **options: Any) -> os.stat_result:
        paths.add(str(path))
        return stat(path, **options)

    os.stat = watched_stat
    return paths


def _rehearse(slug: str) -> None:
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


def _compile_course(site: Path) -> None:
    for path in sorted(site.rglob("*.py")):
        name = path.relative_to(site).as_posix()
        _write(_OUT / "course" / f"{name}c", compile_file(path.read_bytes(), name))


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
