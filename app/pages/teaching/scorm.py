"""The page that an LMS launches: the course in a frame, and the list of all that earns a point."""

import html
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from app.pages.render import render

# A level's tile: the element with data-achievement, up to its closing tag.
_TILE = re.compile(r'<(\w+)(\s[^>]*\bdata-achievement="[^>]*)>(.*?)</\1>', re.DOTALL)


@dataclass(frozen=True)
class Task:
    """A question or a level. `key` names it in the student's record, and must never change."""

    key: str
    name: str  # the question's element on its page, or the level's achievement
    href: str  # from the site's root
    label: str = ""


def scorm_pages(site: Mapping[str, Any]) -> dict[str, str]:
    """The launcher. `site["pages"]` holds the lessons as they were rendered."""
    questions = {slug: _questions(slug, site) for slug in site["order"]}
    levels = {slug: _levels(slug, site["pages"][f"{slug}/index.html"]) for slug in site["order"]}
    challenges = {slug: _key(_challenge_of(slug)) for slug in site["order"]}
    labs = site["labs"].values()
    names = (f"labs/{lab.id}/{goal.id}" for lab in labs for goal in lab.goals)
    awards = {"challenges": challenges, "goals": {name: _key(name) for name in names}}
    context = {**site, "questions": questions, "levels": levels, **awards}
    return {"scorm/index.html": render("teaching/scorm.html", context)}


def _questions(slug: str, site: Mapping[str, Any]) -> list[Task]:
    """Keyed by the question's source, which neither a new order nor a new profile changes."""
    return [
        Task(_key(f"{slug}\n{question.ask}"), f"question-{n}", f"{slug}/index.html#question-{n}")
        for n, question in enumerate(site["contents"][slug].questions, 1)
        if f'id="question-{n}"' in site["pages"][f"{slug}/index.html"]
    ]


def _levels(slug: str, page: str) -> list[Task]:
    found = {}
    for _tag, attributes, inside in _TILE.findall(page):
        name = _attribute("data-achievement", attributes)
        # The tile's radio button says which setting opens the level.
        setting = _attribute("name", inside)
        query = f"?{urlencode({setting: _attribute('value', inside)})}" if setting else ""
        href = f"{slug}/index.html{query}#{_attribute('id', attributes)}"
        label = re.search(r'class="level-name">([^<]*)', inside)
        if name == _challenge_of(slug) and not label:
            continue  # it is remembered, but earns no point
        found[name] = Task(_key(name), name, href, html.unescape(label[1]) if label else name)
    return list(found.values())


def _challenge_of(slug: str) -> str:
    return f"{slug}/challenge"


def _attribute(name: str, markup: str) -> str:
    match = re.search(rf'\s{name}="([^"]*)"', markup)
    return html.unescape(match[1]) if match else ""


def _key(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"
