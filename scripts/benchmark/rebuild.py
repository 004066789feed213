"""Building again after an edit to one lesson."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from app.runtime.files import write_files
from app.runtime.sources import ROOT, read_sources
from lessons.course import package_of
from scripts.benchmark.report import Figure


def rebuilds(slugs: Sequence[str]) -> Iterator[Figure]:
    """The whole command, on a copy of the sources, after a new line in each lesson's Python."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        write_files(copy, read_sources("app", "calibrate", "lessons", "models", "static"))
        shutil.copytree(ROOT / "measurements", copy / "measurements")
        _build(copy)
        times_s = {}
        for slug in slugs:
            with copy.joinpath(*package_of(slug).split("."), "view.py").open("a") as file:
                file.write(f"# {os.urandom(8).hex()}\n")
            times_s[slug] = _build(copy)
    yield Figure.worst("Rebuild after an edit", times_s, "s", 10)


def _build(project: Path) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "app", "build"], cwd=project, check=True, capture_output=True
    )
    return time.perf_counter() - start
