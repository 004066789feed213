"""Half of the build's work inside Pyodide: render the pages."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from app.pages.course_check import check_course
from app.pages.memory import Memory
from app.worker.start import prepare
from models.errors import InputError

_OUT = Path("/out")


def main(job: Mapping[str, Any]) -> None:
    """Write /out/pages, and /out/report.json with the `warnings` or the course file's `mistake`."""
    prepare(lambda name: (_OUT / "data" / name).read_bytes())
    try:
        warnings = check_course()
    except InputError as error:
        (_OUT / "report.json").write_text(json.dumps({"mistake": str(error)}))
        return

    from app.pages.site import render_site  # its imports read the site's profile and course

    pages = render_site(job["slugs"], job["folders"], Memory(Path("/kept"), job["sources"]))
    for name, text in pages.files.items():
        path = _OUT / "pages" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    (_OUT / "report.json").write_text(json.dumps({"warnings": warnings + pages.warnings}))
