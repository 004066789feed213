"""What the worker calls first. The build calls it too, and so compiles the templates."""

import gzip
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import FileSystemBytecodeCache

from app.worker.session import Session
from lessons.kit.host import connect
from lessons.kit.templates import environment
from lessons.own_course import Course
from models.profile import load_profile
from models.records import from_json

SITE = Path("/site")  # where course.zip is unpacked
COMPILED_TEMPLATES = SITE / "compiled"


def prepare(read_asset: Callable[[str], bytes]) -> None:
    """Give the lessons the site's profile, course, data files and compiled templates."""
    course = from_json(Course, json.loads((SITE / "course.json").read_bytes()))
    connect(read_asset, load_profile(SITE / "profile.json"), course)
    environment().globals["course"] = course.lessons
    COMPILED_TEMPLATES.mkdir(exist_ok=True)
    environment().bytecode_cache = FileSystemBytecodeCache(str(COMPILED_TEMPLATES))


def start(slug: str, query_json: str, fetch_asset: Callable[[str], Any]) -> Session:
    """Open a lesson. `fetch_asset` is a JavaScript function that returns a gzipped byte array."""
    prepare(lambda name: gzip.decompress(fetch_asset(name).to_bytes()))
    return Session(slug, query_json)
