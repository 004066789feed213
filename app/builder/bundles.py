"""Packs the Python that a browser downloads: only what the lessons were seen to use."""

import zipfile
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from app.runtime.archive import gzip_bytes, gzip_once, zip_bytes
from app.runtime.pyodide import compiled_packages

_BUILD_ONLY = ("markdown_it/", "mdurl/", "pygments/")
# Python loads these on first use, which a reader's file or text can be.
_LATE_STDLIB = ("encodings/cp1252", "encodings/latin_1", "encodings/utf_", "_strptime", "gzip")
_IN_BROWSER = (
    "app/__init__",
    "app/worker/",
    "compiled/",
    "course.json",
    "lessons/",
    "locale/",
    "models/",
    "profile.json",
)
_NOT_IN_BROWSER = (".py", ".css", "/lesson.md", "/lesson.toml", "/teaching.toml")


def python_bundles(used: Collection[str], course: Mapping[str, bytes]) -> dict[str, bytes]:
    """Three gzipped zip files. `used` lists the paths that Pyodide opened during the build."""
    stdlib = {path.partition(".zip/")[2] for path in used}
    packages = {path.removeprefix("/packages/") for path in used}
    compiled = compiled_packages()
    bundles = {
        "stdlib.bin": _pick(
            compiled / "stdlib.zip", lambda name: name in stdlib or name.startswith(_LATE_STDLIB)
        ),
        "packages.bin": _pick(
            compiled / "packages.zip",
            lambda name: name in packages and not name.startswith(_BUILD_ONLY),
        ),
        "course.bin": {
            name: content
            for name, content in course.items()
            if name.startswith(_IN_BROWSER)
            and not name.endswith(_NOT_IN_BROWSER)
            and not name.startswith("models/profiles/")
        },
    }
    return {
        name: (gzip_bytes if name == "course.bin" else gzip_once)(zip_bytes(files))
        for name, files in bundles.items()
    }


def _pick(path: Path, wanted: Callable[[str], bool]) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if wanted(name)}
