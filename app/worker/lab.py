"""What a lab's own worker calls. The build calls it too, to draw the starter's result."""

import gc
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from jinja2 import Template

from app.worker.site_files import SITE, use_compiled_templates
from lessons.course import ORDER
from lessons.kit.templates import environment
from lessons.labs.kit.lab import load_lab
from lessons.labs.kit.running import run_lab

ROOT_FROM_LAB = "../../"


def start(lab_id: str) -> Callable[[str, int], str]:
    """Load all that can be loaded before the reader presses Run. Gives the function that runs."""
    use_compiled_templates()
    course = json.loads((SITE / "course.json").read_bytes()).get("lessons", ORDER)
    load_lab(lab_id)
    _figure(lab_id)
    gc.freeze()
    gc.enable()
    return lambda source, seed: json.dumps(outcome(lab_id, source, seed, course))


def outcome(lab_id: str, source: str, seed: int, course: Sequence[str]) -> dict[str, Any]:
    """A run as plain data: `LabOutcome` in static/js/types.d.ts. `course` lists the lessons."""
    result, figure = run_lab(lab_id, source, seed), ""
    if not result.mistake:
        # An answer may be too far out to draw, and its goals still say why it fails.
        with suppress(ArithmeticError, MemoryError, KeyboardInterrupt):
            figure = _figure(lab_id).render(view=result.view, root=ROOT_FROM_LAB, course=course)
    return {
        "checks": [asdict(check) for check in result.checks],
        "mistake": result.mistake and asdict(result.mistake),
        "printed": result.printed,
        "figure": str(figure),
    }


def _figure(lab_id: str) -> Template:
    return environment().get_template(f"labs/{lab_id}/figure.html")
