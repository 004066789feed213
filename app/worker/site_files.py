"""Where the site's own files are in Pyodide, for a lesson's worker and a lab's."""

from pathlib import Path

from jinja2 import FileSystemBytecodeCache

from lessons.kit.templates import environment

SITE = Path("/site")  # where course.bin is unpacked
COMPILED_TEMPLATES = SITE / "compiled"


def use_compiled_templates() -> None:
    """The build fills their folder, and a browser reads it."""
    COMPILED_TEMPLATES.mkdir(exist_ok=True)
    environment().bytecode_cache = FileSystemBytecodeCache(str(COMPILED_TEMPLATES))
