"""Inputs for the reader's own trace, and those of `own_config`. The page carries both along."""

from collections.abc import Set
from functools import lru_cache

from lessons.kit.fields import choice, text
from lessons.kit.inputs import Inputs
from lessons.kit.own_config import MAX_CONFIG_CHARACTERS, ConfigInputs, OwnServerInputs, config_in
from models.base.units import count
from models.base.words import _
from models.readers.trace import MAX_TRACE_BYTES, MAX_TRACE_ROWS, Trace, read_trace

__all__ = ["MAX_CONFIG_CHARACTERS", "ConfigInputs", "OwnServerInputs", "TraceInputs", "config_in"]

_UNSAID = "unsaid"


class TraceInputs(Inputs):
    """Two inputs hold the trace, because the page would copy a file's text into the box."""

    trace = text("", MAX_TRACE_BYTES, _("Pasted trace"))
    trace_file = text(
        "",
        MAX_TRACE_BYTES,
        _("Your trace"),
        _(
            "Time, input tokens and output tokens, as CSV or JSON lines, up to {} rows and {} MB."
        ).format(count(MAX_TRACE_ROWS), MAX_TRACE_BYTES // 10**6),
    )
    time_unit = choice(
        _UNSAID,
        {_UNSAID: _("As the trace says"), "s": _("Seconds"), "ms": _("Milliseconds")},
        _("Its times count"),
    )

    def settle(self, changed: Set[str]) -> None:
        super().settle(changed)
        if "trace_file" in changed and self.trace_file:
            self.trace = ""
        elif "trace" in changed:
            self.trace_file = ""
        if changed & {"trace", "trace_file"} and "time_unit" not in changed:
            self.time_unit = _UNSAID

    def check(self) -> None:
        super().check()
        self.own_trace()

    def trace_text(self) -> str:
        """Empty if the reader has given none."""
        return self.trace_file or ("" if self.trace.isspace() else self.trace)

    def own_trace(self) -> Trace | None:
        """The reader's trace, read."""
        text = self.trace_text()
        return _trace_in(text, self.time_unit) if text else None


@lru_cache(maxsize=3)
def _trace_in(text: str, time_unit: str) -> Trace:
    return read_trace(text, _("The trace"), time_unit=None if time_unit == _UNSAID else time_unit)
