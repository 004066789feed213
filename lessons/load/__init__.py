"""When does a server tip over?"""

from lessons.kit.lesson import Lesson
from lessons.load.inputs import LoadInputs
from lessons.load.view import compute, outline, sketch

LESSON = Lesson(
    "load",
    LoadInputs,
    compute,
    ("figure.html", "trace.html", "example.md", "challenge.html"),
    outline=outline,
    sketch=sketch,
    sketched_panes=("figure.html", "example.md"),
    owns={"trace": ("trace", "trace_file", "time_unit", "speed_up", "max_queue")},
    kept=("config", "trace", "trace_file", "time_unit"),
)
