import gzip
from dataclasses import replace

from app.builder.bundles import course_bundle
from app.builder.site import Plan
from app.runtime.archive import unzipped
from app.runtime.files import write_files
from app.runtime.sources import read_sources
from models.base import data_files
from models.fitted.profile import shipped_profile


def download(plan):
    return course_bundle(read_sources("models") | plan.settings, {})


def test_a_lessons_download_does_not_grow_with_the_measurements():
    shipped = shipped_profile()
    again = [point for point in shipped.points if point.gpu == "b200"] * 5
    larger = Plan(replace(shipped, points=(*shipped.points, *again)))
    assert larger.id != Plan().id
    assert download(larger) == download(Plan())


def test_the_tiny_model_is_not_in_what_every_lesson_downloads():
    sources = read_sources("models")
    weights = {name for name in sources if name.endswith((".safetensors", ".tiktoken"))}
    assert len(weights) == 2
    without = {name: content for name, content in sources.items() if name not in weights}
    assert course_bundle(sources, {}) == course_bundle(without, {})


def test_a_browser_gets_the_tables_parsed_and_reads_the_same(tmp_path, monkeypatch):
    sources = read_sources("models")
    names = [name.removeprefix("models/data/") for name in sources if name.endswith(".toml")]
    written = {name: data_files.read_table(name) for name in names}
    write_files(tmp_path, unzipped(gzip.decompress(course_bundle(sources, {})["course.bin"])))
    monkeypatch.setattr(data_files, "files", tmp_path.joinpath)
    assert (len(names), list(tmp_path.rglob("*.toml"))) == (3, [])
    assert {name: data_files.read_table(name) for name in names} == written
