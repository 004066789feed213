"""Runs the lessons in Pyodide: one interpreter renders the pages while others rehearse."""

import json
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from app.builder.rooms import Rooms
from app.course.lesson_error import LessonError
from app.runtime.archive import zip_bytes
from app.runtime.cache import digest, shelf, shelved
from app.runtime.files import read_files, write_files
from app.runtime.packages import lock_digest
from app.runtime.pyodide import run_with_packages
from lessons.course import package_of
from lessons.labs.kit.content import labs_for
from models.base.errors import InputError

_SIMULATED = (
    "models/",
    "app/pages/accuracy/",
    "whole-profile.json",
    "techniques.csv",
    "lessons/kit/technique_runs.py",
)
_PARTS_KEPT = 3000  # some 20 builds' worth


class CourseError(InputError):
    """A mistake in the course file that only the lessons could find."""


@dataclass(frozen=True)
class Drawn:
    """Pages and bytecode by path, and the libraries' files that the lessons were seen to use.

    `labs` is the zip file that app/pages/labs/rehearsal.py writes, or empty if there is no lab.
    """

    pages: dict[str, bytes]
    warnings: list[str]
    compiled: dict[str, bytes]
    used: set[str]
    labs: bytes
    for_charts: set[str]  # those of `used` that only a chart needs


def draw_lessons(
    sources: Mapping[str, bytes],
    data: Mapping[str, bytes],
    slugs: Sequence[str],
    folders: Mapping[str, str],
    scratch: Path,
) -> Drawn:
    """`data` is what `lessons.kit.host.read_asset` reads, and `folders` is for the pages' links."""
    sources = {name: content for name, content in sources.items() if not name.endswith(".css")}
    write_files(scratch, {"course.zip": zip_bytes(sources)})
    write_files(scratch / "data", data)
    digests, labs = _digests(sources, slugs), list(labs_for(slugs))
    job = {"slugs": list(slugs), "labs": labs, "folders": folders, "sources": digests}
    mounts = {"/out": scratch, "/kept": shelf("drawn", _PARTS_KEPT)}

    def run(module: str) -> None:
        run_with_packages("draw the lessons", module, job, scratch / "course.zip", mounts)

    def rehearse_labs() -> bytes:
        run("app.pages.labs.rehearsal")
        return (scratch / "labs.zip").read_bytes()

    kept = mounts["/kept"] / digest(repr((labs, digests["shared"], digests["labs"])).encode())
    with ThreadPoolExecutor() as pool:
        rendering, rehearsing = (
            pool.submit(run, module) for module in ("app.pages.prerender", "app.pages.rehearsal")
        )
        for_labs = pool.submit(lambda: shelved(kept, rehearse_labs) if labs else b"")
    rendering.result()
    report = json.loads((scratch / "report.json").read_bytes())
    if mistake := report.get("in_lesson"):
        raise LessonError(*mistake)
    if mistake := report.get("mistake"):
        raise CourseError(mistake)
    rehearsing.result()
    used, for_charts = map(set, json.loads((scratch / "used.json").read_bytes()))
    pages, compiled = read_files(scratch / "pages"), read_files(scratch / "compiled")
    return Drawn(pages, report["warnings"], compiled, used, for_labs.result(), for_charts)


def _digests(sources: Mapping[str, bytes], slugs: Sequence[str]) -> dict[str, str]:
    """One for each lesson, one for the labs and one for all else. The home page has every icon."""
    owners = {package_of(slug).replace(".", "/"): slug for slug in (*slugs, "labs")}
    borrowed = Rooms(sources).used_by("lessons.labs")
    parts: dict[str, list[bytes]] = {"shared": [lock_digest().encode()]}
    for name, content in sorted(sources.items()):
        folder = "/".join(name.split("/")[:2])
        owner = "shared" if name.endswith("/icon.svg") else owners.get(folder, "shared")
        parts.setdefault(owner, []).extend((name.encode(), content))
        if name in borrowed:
            parts.setdefault("labs", []).extend((name.encode(), content))
        if name.startswith(_SIMULATED):
            parts.setdefault("simulated", [parts["shared"][0]]).extend((name.encode(), content))
    return {owner: digest(*contents) for owner, contents in parts.items()}
