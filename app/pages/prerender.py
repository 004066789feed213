"""Half of the build's work inside Pyodide: render the pages."""

import gc
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from app.course.lesson_error import LessonError
from app.pages.compiling import compile_project, folder_of
from app.pages.memory import Memory
from app.pages.own.python_check import check_python
from app.runtime.files import write_files

_OUT, _KEPT = Path("/out"), Path("/kept")


def main(job: Mapping[str, Any]) -> None:
    """Write /out/pages, and /out/report.json with the `warnings` or a teacher's mistake."""
    try:
        for slug in job["slugs"]:
            if (folder_of(slug) / "lesson.py").is_file():
                check_python(slug, folder_of(slug))
        _render(job)
    except LessonError as error:
        mistake = [error.file, error.line, error.cause, error.slug]
        (_OUT / "report.json").write_text(json.dumps({"in_lesson": mistake}))


def _render(job: Mapping[str, Any]) -> None:
    gc.set_threshold(50_000)  # this interpreter does not live long
    memory = Memory(_KEPT, job["sources"])
    compile_project(memory, job["slugs"])
    # Imported only now, from that bytecode.
    from jinja2 import FileSystemBytecodeCache

    from app.pages.course_check import check_course
    from app.worker.site_files import SITE
    from app.worker.start import prepare
    from lessons.kit.templates import environment
    from models.base.errors import InputError
    from models.fitted.profile import parse_profile

    prepare(lambda name: (_OUT / "data" / name).read_bytes())
    environment().bytecode_cache = FileSystemBytecodeCache(
        str(_KEPT), f"{job['sources']['shared']}-%s"
    )
    from app.pages.own.check import check_own_lessons  # likewise only once the lessons can load

    check_own_lessons(job["slugs"], memory)
    try:
        warnings = check_course()
    except LessonError:
        raise
    except InputError as error:
        (_OUT / "report.json").write_text(json.dumps({"mistake": str(error)}))
        return

    from app.pages.site import render_site  # its imports read the site's profile and course

    whole = parse_profile((SITE / "whole-profile.json").read_text("utf-8"))
    technique_runs = (SITE / "techniques.csv").read_bytes()
    pages = render_site(job["slugs"], job["folders"], memory, whole, technique_runs)
    write_files(_OUT / "pages", {name: text.encode() for name, text in pages.files.items()})
    (_OUT / "report.json").write_text(json.dumps({"warnings": warnings + pages.warnings}))
