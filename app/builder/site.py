"""The steps of a build, in order."""

import json
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from app.builder.bundles import python_bundles
from app.builder.offline import add_offline
from app.builder.output import check_folder, publish
from app.builder.scripts import bundle
from app.builder.sources import ROOT, build_id, read_sources
from app.builder.vendor import vendor_files
from app.runtime.archive import gzip_once, zip_bytes
from app.runtime.cache import digest
from app.runtime.packages import lesson_assets
from app.runtime.pyodide import compiled_packages, run_with_packages
from lessons.course import ORDER
from lessons.own_course import Course
from models.errors import InputError
from models.profile import Profile, profile_json, shipped_profile
from models.records import to_json


class CourseError(InputError):
    """A mistake in the course file that only the lessons could find."""


@dataclass(frozen=True)
class Plan:
    """What to build. The same plan and sources give the same bytes."""

    profile: Profile | None = None
    slugs: Sequence[str] = ORDER
    language: Mapping[str, bytes] = field(default_factory=dict)  # from `read_language`
    course: Course = field(default_factory=Course)  # `slugs` stands in for its lessons

    @property
    def profile_json(self) -> bytes:
        """The profile that goes into the site."""
        return profile_json(self.profile or shipped_profile()).encode()

    @property
    def settings(self) -> dict[str, bytes]:
        """The files through which the plan reaches the lessons. A translation replaces sources."""
        course = json.dumps(to_json(replace(self.course, lessons=tuple(self.slugs)))).encode()
        return {"profile.json": self.profile_json, "course.json": course, **self.language}

    @property
    def id(self) -> str:
        """Names the assets folder, so that a cached page never meets another build's scripts."""
        return build_id(zip_bytes(self.settings))


def build_site(out: Path, plan: Plan, report: Callable[[str], None] = print) -> None:
    """Build the site into `out`. A build that fails leaves `out` as it was."""
    check_folder(out)
    report("Fetching and compiling the browser's packages (slow only the first time)")
    compiled_packages()
    vendor = vendor_files()
    data = {name: fetch().read_bytes() for name, fetch in lesson_assets().items()}
    build = plan.id
    folders = {"assets": f"assets-{build}", "vendor": f"vendor-{digest(*vendor.values())}"}

    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        report("Drawing the lessons")
        course = read_sources("app", "lessons", "models") | plan.settings
        _write_files(scratch, {"course.zip": zip_bytes(course)})
        _write_files(scratch / "data", data)
        job = {"folders": folders}
        run_with_packages(
            "draw the lessons", "app.pages.prerender", job, scratch / "course.zip", scratch
        )
        result = json.loads((scratch / "report.json").read_bytes())
        if mistake := result.get("mistake"):
            raise CourseError(mistake)
        for warning in result["warnings"]:
            report(f"warning: {warning}")

        report("Packing")
        draft = scratch / "pages"
        assets = python_bundles(result["used"], course | _read_files(scratch / "course"))
        assets |= {f"{name}.bin": gzip_once(content) for name, content in data.items()}
        sizes = {
            name: len(content) for name, content in (assets | vendor).items() if ".bin" in name
        }
        assets["icon.svg"] = (ROOT / "static/icon.svg").read_bytes()
        _write_files(draft / folders["assets"], assets)
        _write_files(draft / folders["vendor"], vendor)
        bundle(draft / folders["assets"], plan.slugs, folders["vendor"], sizes)
        add_offline(draft, build)
        about = {"id": build, "shipped": plan == Plan(), "warnings": result["warnings"]}
        publish(draft, out, about)


def _write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def _read_files(folder: Path) -> dict[str, bytes]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
