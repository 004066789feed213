from jinja2 import BytecodeCache

from app.builder.bundles import lesson_needs
from app.builder.rooms import CORE, SPARE, Rooms

SOURCES = {
    "app/worker/start.py": b"from models.base import units",
    "models/base/units.py": b"",
    "models/base/unused.py": b"",
    "models/sim/run.py": b"from models.base.units import (\n    count,\n)\nimport numpy as np",
    "models/fleet/board.py": b"",
    "lessons/one/view.py": b"def view():\n    from models.sim import run as running",
    "lessons/one/steps.py": b"import models.fleet.board",
    "lessons/two/view.py": b"import models.base.units",
    "lessons/two/figure.html": b"{% import 'three/parts.html' as parts %}",
    "lessons/three/parts.html": b"{% call ui.chart(curve) %}{% endcall %}",
}


def test_a_lesson_needs_what_its_live_code_and_templates_import():
    assert lesson_needs(SOURCES, ["one", "two"]) == {
        "one": {"numpy": "/packages", "lessons.one": "/site", "models.sim": "/site"},
        "two": {"charts": "/packages", "lessons.three": "/site", "lessons.two": "/site"},
    }


def test_each_file_goes_with_its_room_unless_all_lessons_need_it_or_none():
    key = BytecodeCache().get_cache_key("two/figure.html", "/site/lessons/two/figure.html")
    places = {
        "profile.pickle": CORE,
        "models/data/gpus.toml": CORE,
        "models/base/units.pyc": CORE,
        "models/base/unused.pyc": SPARE,
        "models/fleet/board.pyc": SPARE,
        "models/sim/run.pyc": "models.sim",
        "models/sim/run.classes": "models.sim",
        "models/base/units.classes": CORE,
        "lessons/one/script.toml": "lessons.one",
        f"compiled/__jinja2_{key}.cache": "lessons.two",
    }
    assert {path: Rooms(SOURCES).holding(path) for path in places} == places
