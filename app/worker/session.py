"""One reader's visit to one lesson. Everything in and out is JSON text."""

import gc
import json
from collections.abc import Callable, Generator, Iterator
from pathlib import Path

from app.worker.sync import Mirror
from lessons.kit.figure import Drawing, Figure, draw
from lessons.kit.inputs import Inputs
from lessons.kit.lesson import load_lesson
from lessons.kit.moves import Move, for_reader, make_move
from lessons.kit.templates import LESSONS_FOLDER, template_name
from models.base.errors import InputError
from models.base.work import at_once

_REDRAWS_TO_A_SWEEP = 250  # a few cycles outlive their redraw, and finding those takes 40 ms


def as_built_file(slug: str) -> Path:
    """Where the build leaves a lesson's first message, less the drawing that the page has."""
    return LESSONS_FOLDER / template_name(slug, "as-built.json")


class _App:
    """The Panel app, with its copy on the page."""

    def __init__(self, panes: tuple[str, ...]) -> None:
        self.figure = Figure(panes)
        self.mirror = Mirror(self.figure)


class Session:
    """Takes changes at once, and draws them when asked, so a burst of changes costs one redraw."""

    def __init__(self, slug: str, query_json: str = "{}") -> None:
        self._lesson = load_lesson(slug)
        self._shown = self._start = self._lesson.start()
        self._wanted, self._notices = self._start.from_link(json.loads(query_json), self._start)
        self._remark = ""
        self._app: _App | None = None  # from the first drawing on
        self._redraws = 0

    def as_built(self) -> str:
        """The message for a page that shows the starting values. It takes no computing."""
        return as_built_file(self._lesson.slug).read_text("utf-8")

    def change(self, values_json: str, from_defaults: bool = False) -> str:
        """Accept a script's values and return nothing, or change nothing and return the reason."""
        start = self._start if from_defaults else self._wanted
        try:
            self._wanted = start.changed(json.loads(values_json))
        except InputError as error:
            return str(error)
        return ""

    def move(self, move_json: str) -> str:
        """Likewise for a `Move` by the reader's own hand."""
        move = Move(**json.loads(move_json))
        try:
            self._wanted, self._remark = make_move(self._lesson, self._wanted, move)
        except InputError as error:
            return for_reader(str(error), self._wanted)
        return ""

    def redraw(self) -> Iterator[float | str | None]:
        """Yields the share done while the work lasts, and last of all the message for the page.

        `None` is a pause with nothing to tell, in which the worker may turn to something else.
        A lesson with a sketch may yield messages before the last, which start with `sketched`.
        """
        try:
            message = yield from self._draw()
        except InputError as error:
            self._wanted = self._shown
            # What was refused may have been sketched.
            yield from self._sketch(self._shown, self._lesson.sketch)
            message = {"refusal": str(error)}
        yield json.dumps(message, allow_nan=False)

    def tidy(self) -> None:
        """Free a redraw's cycles while they are young, or a later redraw would stall for them."""
        self._redraws += 1
        gc.collect(0 if self._redraws % _REDRAWS_TO_A_SWEEP else 2)

    def close(self) -> None:
        """Free the figure, for good. The interpreter goes on to the reader's next lesson."""
        if self._app:
            self._app.mirror.close()
            self._app = None
            gc.collect()  # Bokeh's models are full of cycles, and WebAssembly never frees memory

    def _sketch(self, inputs: Inputs, quick: Callable[[Inputs], object] | None) -> Iterator[str]:
        app, panes = self._app, self._lesson.sketched_panes
        if quick and app and app.mirror.sent and (view := quick(inputs)) is not None:
            app.figure.update(draw(self._lesson, inputs, view, panes))
            yield json.dumps({"sketched": panes, **app.mirror.take()}, allow_nan=False)

    def _draw(self) -> Generator[float | str | None, None, dict[str, object]]:
        inputs = self._wanted
        app = self._app = self._app or _App(self._lesson.panes)
        if outline := self._lesson.outline:
            yield from self._sketch(inputs, lambda new: outline(new, self._shown))
        work = self._lesson.work(inputs)
        if (view := at_once(work)) is None:
            yield from self._sketch(inputs, self._lesson.sketch)
            view = yield from work
        drawing = draw(self._lesson, inputs, view)
        if not app.mirror.sent:  # making a plot takes far longer than redrawing one
            for chart in drawing.charts:
                yield None
                app.figure.update(Drawing({}, [chart]))
        app.figure.update(drawing)
        self._shown = inputs
        notices, self._notices = self._notices, []
        state = {"params": inputs.values(), "readouts": dict(view.readouts())}
        link = inputs.to_link(self._start)
        remark, self._remark = self._remark, ""
        told = {"notices": notices, "remark": remark}
        return {"state": state, "link": link, **told, **app.mirror.take()}
