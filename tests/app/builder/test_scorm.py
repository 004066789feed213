"""The package as a file. tests/browser/test_scorm.py plays it."""

import hashlib
import json
import re
import zipfile
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from app.builder.scorm import MOST_TASKS, check_package_path, write_package
from app.pages.teaching.scorm import scorm_pages
from models.base.errors import InputError

FILES = {"index.html": "home", "scorm/index.html": "launcher", "a b/é&.css": "style"}


@pytest.fixture
def site(tmp_path):
    folder = tmp_path / "site"
    for name, text in (FILES | {"private.txt": "not the build's"}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    built = {"generator": "firsttoken", "id": "1", "files": list(FILES)}
    (folder / "build.json").write_text(json.dumps(built))
    return folder


def packed(site, title="Title"):
    write_package(site, site.with_name("course.zip"), title)
    with zipfile.ZipFile(site.with_name("course.zip")) as archive:
        return archive.namelist(), ElementTree.fromstring(archive.read("imsmanifest.xml"))


def test_the_manifest_lists_what_the_build_wrote_as_one_sco(site):
    names, manifest = packed(site)
    assert set(names) == {*FILES, "imsmanifest.xml"}
    assert {unquote(file.get("href")) for file in manifest.findall(".//{*}file")} == set(FILES)
    assert manifest.tag == "{http://www.imsproject.org/xsd/imscp_rootv1p1p2}manifest"
    (resource,), (item,) = manifest.findall(".//{*}resource"), manifest.findall(".//{*}item")
    assert resource.get("{http://www.adlnet.org/xsd/adlcp_rootv1p2}scormtype") == "sco"
    assert resource.get("href") in names
    assert item.get("identifierref") == resource.get("identifier")


@pytest.mark.parametrize(
    ("title", "shown"),
    [('</title> & "Việt"', '</title> & "Việt"'), ("a\x00\nb", "a b"), ("x" * 201, "x" * 200)],
)
def test_the_title_is_text_that_the_schema_allows(site, title, shown):
    assert [each.text for each in packed(site, title)[1].findall(".//{*}title")] == [shown] * 2


def test_the_same_site_gives_the_same_bytes(site, tmp_path):
    write_package(site, tmp_path / "a.zip", "Title")
    (site / "index.html").touch()
    write_package(site, tmp_path / "b.zip", "Title")
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}


@pytest.mark.parametrize(
    ("package", "cause"),
    [
        ("site/course.zip", "inside the site"),
        ("site", "is a folder"),
        ("nowhere/course.zip", "no folder"),
        ("course.tar", "does not end in .zip"),
    ],
)
def test_a_bad_path_is_refused(site, package, cause):
    with pytest.raises(InputError, match=cause):
        check_package_path(site.parent / package, site)


def test_the_package_may_go_beside_a_site_that_is_yet_to_be_made(tmp_path):
    check_package_path(tmp_path / "new/Course.ZIP", tmp_path / "new/site")
    with pytest.raises(InputError, match="would be inside"):
        check_package_path(tmp_path / "a.zip", tmp_path / "a.zip/site")


def test_a_failure_leaves_the_earlier_package(site, tmp_path, monkeypatch):
    package = tmp_path / "course.zip"
    package.write_text("earlier")

    def fill_the_disk(path, _content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        write_package(site, package, "Title")
    (site / "scorm/index.html").write_text(' data-task=""' * (MOST_TASKS + 1))
    with pytest.raises(InputError, match="split it"):
        write_package(site, package, "Title")
    (site / "index.html").unlink()
    with pytest.raises(InputError, match=r"cannot read .*index\.html"):
        write_package(site, package, "Title")
    assert package.read_text() == "earlier"
    assert {path.name for path in tmp_path.iterdir()} == {"site", "course.zip"}


def test_a_package_has_neither_the_teachers_pages_nor_a_link_to_them(built_site, tmp_path):
    write_package(built_site, tmp_path / "course.zip", "Title")
    with zipfile.ZipFile(tmp_path / "course.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert list(built_site.glob("teachers/*/key.html"))
    assert [name for name in files if name.startswith("teachers/")] == []
    pages = {name: text for name, text in files.items() if name.endswith(".html")}
    assert [name for name, text in pages.items() if re.search(rb'href="[./]*teachers/', text)] == []
    assert b"credits/index.html" in pages["index.html"]  # the link beside one that has gone
    # So the package's copy of the course can still be saved for offline use.
    listed = json.loads(files["offline.json"])["files"]
    assert pages.keys() <= listed.keys()
    for name, about in listed.items():
        assert hashlib.sha256(files[name]).hexdigest() == about["sha256"]


def test_a_challenge_is_never_a_task():
    contents = {"load": SimpleNamespace(title="Load", questions=[])}
    pages = {"load/index.html": '<p id="challenge" data-achievement="load/challenge">Won</p>'}
    site = {"order": ["load"], "contents": contents, "pages": pages, "course_title": "", "labs": {}}
    page = scorm_pages(site | {"folders": {"assets": "assets"}})["scorm/index.html"]
    assert "data-task=" not in page
    assert 'data-challenge-key="82bc68d7"' in page  # students' records hold these


def keys(lessons):
    """Each question's key, by its lesson and its words."""
    contents = {
        slug: SimpleNamespace(title=slug, questions=[SimpleNamespace(ask=ask) for ask in asks])
        for slug, asks in lessons.items()
    }
    pages = {f"{slug}/index.html": 'id="question-1" id="question-2"' for slug in lessons}
    site = {
        "order": list(lessons),
        "contents": contents,
        "pages": pages,
        "course_title": "",
        "labs": {},
    }
    page = scorm_pages(site | {"folders": {"assets": "assets"}})["scorm/index.html"]
    asked = [(slug, ask) for slug, asks in lessons.items() for ask in asks]
    return dict(zip(asked, re.findall('data-task="([^"]+)"', page), strict=True))


def test_a_question_keeps_its_key_in_any_order_and_any_release():
    before = keys({"load": ["Why?", "How?"], "tokens": ["Why?"]})
    assert keys({"tokens": ["Why?"], "load": ["How?", "Why?"]}) == before
    assert len(set(before.values())) == 3
    assert before["load", "Why?"] == "f90484b4"  # students' records hold these
