"""Packs the Python that a browser downloads: only what the lessons were seen to use."""

import json
import tomllib
import zipfile
from collections.abc import Iterable, Mapping, Set

from app.builder.rooms import CORE, Rooms
from app.runtime.archive import gzip_bytes, gzip_once, unzipped, zip_bytes
from app.runtime.pyodide import compiled_packages
from lessons.course import DRAWN_ONCE, package_of
from models.base.data_files import PARSED

_BUILD_ONLY = ("packages/markdown_it/", "packages/mdurl/", "packages/pygments/")
# Python loads these on first use, which a reader's file or text can be, or unzipping the reserve.
_LATE_STDLIB = (
    "encodings/cp437",
    "encodings/latin_1",
    "encodings/utf_",
    "_strptime",
)
_ON_DEMAND = {"reserve": "reach.json", "readers": "readers.json"}  # of both lists, the later wins
# Libraries for some lessons only, and the sign in a lesson's sources that it is one of them.
_FOR_SOME = {"numpy": r"(?:from|import) numpy\b", "charts": r"\bui\.chart\b"}
_NUMPY = "packages/numpy/"
_MODULES = (".pyc", ".so")
_IN_BROWSER = ("course.json", "lessons/", "locale/", "models/")
_NOT_IN_BROWSER = (".py", ".css", "/icon.svg", "/lesson.toml", "/teaching.toml", *DRAWN_ONCE)
_ASSETS = (".safetensors", ".tiktoken", ".u16")  # only the lessons that use these fetch them


def library_bundles(used: Set[str], for_charts: Set[str] = frozenset()) -> dict[str, bytes]:
    """Gzipped zip files of the standard library, the packages, and four that come on demand.

    `numpy` and `charts` are for the lessons that use them. `readers` is what reading a user's file
    takes. `reserve` is the rest of what the packages would import if their imports did not wait.
    """
    compiled, used = compiled_packages(), used | _at_start()
    on_demand = {
        path: bundle
        for bundle, listing in _ON_DEMAND.items()
        for path in json.loads((compiled / listing).read_bytes())
    }
    on_demand |= dict.fromkeys(for_charts, "charts")
    on_demand |= {path: "numpy" for path in used if path.startswith(_NUMPY)}
    later = (*_FOR_SOME, *_ON_DEMAND)
    bundles: dict[str, dict[str, bytes]] = {n: {} for n in ("stdlib", "packages", *later)}
    for part in ("stdlib", "packages"):
        with zipfile.ZipFile(compiled / f"{part}.zip") as archive:
            for name in archive.namelist():
                path = f"{part}/{name}"
                if _is_sent(part, name, used) and on_demand.get(path) not in _FOR_SOME:
                    bundles[part][name] = archive.read(name)
                elif path in on_demand:  # only an import can ask for a bundle, so data cannot wait
                    can_wait = name.endswith(_MODULES) or path.startswith(_NUMPY)
                    bundles[on_demand[path] if can_wait else part][name] = archive.read(name)
    bundles["packages"]["reserve.json"] = _index({name: bundles[name] for name in later})
    return {f"{name}.bin": gzip_once(zip_bytes(files)) for name, files in bundles.items()}


def course_bundle(sources: Mapping[str, bytes], compiled: Mapping[str, bytes]) -> dict[str, bytes]:
    """The project's own bytecode, with its templates and data but none of the prose.

    course.bin is for every lesson. `Rooms` says how the rest is divided.
    """
    rooms, bundles = Rooms(sources), dict[str, dict[str, bytes]]()
    for path, content in _course_files(sources, compiled).items():
        bundles.setdefault(rooms.holding(path), {})[path] = content
    core = bundles.pop(CORE, {}) | {"reserve.json": _index(bundles)}
    return {f"{n}.bin": gzip_bytes(zip_bytes(each)) for n, each in {**bundles, CORE: core}.items()}


def lesson_needs(sources: Mapping[str, bytes], slugs: Iterable[str]) -> dict[str, dict[str, str]]:
    """By lesson, the bundles to download before it opens, and the folder that each is for.

    One that is left out here still comes when it is imported, but Python has to wait for it.
    """
    rooms, needs = Rooms(sources), {}
    for slug in slugs:
        files = rooms.used_by(package_of(slug))
        libraries = (name for name, sign in _FOR_SOME.items() if rooms.mention(files, sign))
        own = sorted({rooms.holding(name) for name in files} - {CORE})
        needs[slug] = dict.fromkeys(libraries, "/packages") | dict.fromkeys(own, "/site")
    return needs


def lab_bundles(
    rehearsed: bytes, sources: Mapping[str, bytes], compiled: Mapping[str, bytes]
) -> dict[str, bytes]:
    """A lab's own, lighter libraries, and what the labs add to course.bin."""
    if not rehearsed:
        return {}
    rooms, course = Rooms(sources), _course_files(sources, compiled)
    in_course = {path for path in course if rooms.holding(path) == CORE}
    # A reader's answer may reach what the starter did not, and import any of the models.
    wanted = rooms.used_by("lessons.labs") | {n for n in sources if n.startswith("models/")}
    files = {path: course[path] for path in course if rooms.source_of(path) in wanted}
    files |= unzipped(rehearsed)
    used = set(json.loads(files.pop("used.json"))) | _at_start()
    bundles = {"labs": {name: files[name] for name in files.keys() - in_course}}
    for part in ("stdlib", "packages"):
        with zipfile.ZipFile(compiled_packages() / f"{part}.zip") as archive:
            names = (name for name in archive.namelist() if _is_sent(part, name, used))
            bundles[f"lab-{part}"] = {name: archive.read(name) for name in names}
    return {f"{name}.bin": gzip_once(zip_bytes(files)) for name, files in bundles.items()}


def _course_files(sources: Mapping[str, bytes], compiled: Mapping[str, bytes]) -> dict[str, bytes]:
    data = {
        name: content
        for name, content in sources.items()
        if name.startswith(_IN_BROWSER)
        and not name.endswith(_NOT_IN_BROWSER + _ASSETS)
        and not name.startswith(("models/profiles/", "lessons/labs/"))
    }
    for name in [name for name in data if name.startswith("models/data/")]:
        data[name + PARSED] = json.dumps(tomllib.loads(data.pop(name).decode())).encode()
    return {**data, **compiled}


def _index(bundles: Mapping[str, Iterable[str]]) -> bytes:
    """Where each module is, for app/worker/reserve.py."""
    index = {
        bundle: {_module_name(path): path for path in paths if path.endswith(_MODULES)}
        for bundle, paths in bundles.items()
    }
    return json.dumps(index, sort_keys=True).encode()


def _at_start() -> set[str]:
    """What Pyodide would import if nothing waited. An error's report may need it, even offline."""
    return set(json.loads((compiled_packages() / "start.json").read_bytes()))


def _is_sent(part: str, name: str, used: Set[str]) -> bool:
    path, late = f"{part}/{name}", part == "stdlib" and name.startswith(_LATE_STDLIB)
    return late or (path in used and not path.startswith(_BUILD_ONLY))


def _module_name(path: str) -> str:
    return path.partition(".")[0].removesuffix("/__init__").replace("/", ".")
