"""What the worker calls first. The build calls it too, and so compiles the templates."""

import gc
import json
import pickle
import sys
import zlib
from collections.abc import Callable
from importlib import invalidate_caches
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, cast

from app.worker.reserve import Reserve
from app.worker.session import Session
from app.worker.site_files import COMPILED_TEMPLATES, SITE, use_compiled_templates
from lessons.kit.host import connect
from lessons.kit.templates import environment
from lessons.own_course import Course
from models.base.records import from_json
from models.fitted.profile import Profile, parse_profile

__all__ = ["COMPILED_TEMPLATES", "READ_PROFILE", "SITE", "prepare", "start"]

READ_PROFILE = "profile.pickle"
_PACKAGES = Path("/packages")
_MORE_THAN_A_REDRAW = 20_000  # objects, so that `Session.tidy` comes to them first
_GZIP = b"\x1f\x8b"


def prepare(read_asset: Callable[[str], bytes]) -> None:
    """Give the lessons the site's profile, course, data files and compiled templates."""
    course = from_json(Course, json.loads((SITE / "course.json").read_bytes()))
    connect(read_asset, _profile(), course)
    environment().globals["course"] = course.lessons
    use_compiled_templates()


def _profile() -> Profile:
    """Reading and checking one is slow, so the build does it and a browser gets the result."""
    if (SITE / READ_PROFILE).is_file():
        return cast(Profile, pickle.loads((SITE / READ_PROFILE).read_bytes()))
    return parse_profile((SITE / "profile.json").read_text("utf-8"))


def start(slug: str, query_json: str, fetch_asset: Callable[[str], Any]) -> Session:
    """Open a lesson. `fetch_asset` is a JavaScript function that returns bytes, maybe gzipped."""

    def read_asset(name: str) -> bytes:
        content: bytes = fetch_asset(name).to_bytes()
        return zlib.decompress(content, wbits=31) if content.startswith(_GZIP) else content

    if any(isinstance(finder, Reserve) for finder in sys.meta_path):
        invalidate_caches()  # the worker has just unpacked this lesson's files
        return Session(slug, query_json)
    # Ahead of the usual finder, which would take a half-filled folder for an empty package.
    place = sys.meta_path.index(PathFinder)
    sys.meta_path[place:place] = [Reserve(folder, read_asset) for folder in (_PACKAGES, SITE)]
    prepare(read_asset)
    gc.freeze()  # what has been imported stays, and the collector need not keep looking at it
    session = Session(slug, query_json)
    gc.set_threshold(_MORE_THAN_A_REDRAW)
    gc.enable()
    return session
