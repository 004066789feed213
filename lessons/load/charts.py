"""The chart of time to first token, and its small companions."""

from dataclasses import replace
from functools import lru_cache
from typing import Literal

from lessons.kit.chart import Area, Axis, Chart, DataTable, Dots, Label, Line, Mark
from lessons.load.curves import Curves
from lessons.load.marks import curve_marks, load_axis, measurements, table, top, values
from lessons.load.quantities import BATCH, CACHE, PREFILL, TPOT, TTFT, Quantity
from lessons.load.tails import Tail, tail_marks
from models.analytic.load import SteadyState
from models.base.units import count, duration, significant
from models.base.words import _

LIMITS = {"batch-cap": _("batch cap"), "kv-cache": _("KV cache"), "compute": _("compute")}


def charts(
    curves: Curves, load: float, now: SteadyState, tails: tuple[Tail, ...]
) -> dict[str, Chart]:
    """Every chart, by name, with the reader's load marked."""
    small = {q.name: _companion(curves, q, load, now) for q in (TPOT, BATCH, PREFILL, CACHE)}
    return {TTFT.name: main_chart(curves, load, now, tails), **small}


def main_chart(curves: Curves, load: float, now: SteadyState, tails: tuple[Tail, ...]) -> Chart:
    """Time to first token, which is the one that is always on show."""
    high = 2.5 * _highest_before_bend(curves)
    # Make room for p99 up to the bend, but not so much that the mean is flattened.
    tail_ms = [1100 * tail.p99_s for tail in tails if tail.load <= curves.own.marks.bend]
    x, y = load_axis(curves), _axis(curves, TTFT, min(2 * high, max([high, *tail_ms])))
    if tails:
        y = replace(y, label=_("Time to first token (ms): mean, p50 and p99"))
    marks = [
        *(mark for mark in _layers(curves, y) if not (tails and isinstance(mark, Label))),
        *curve_marks(curves, TTFT, y, size=9),
        *_landmarks(curves, y),
        *tail_marks(tails, x, y),
        *_reader(curves, y, load, now),
    ]
    data = table(curves, TTFT)
    p50s = [(tail.load, 1000 * tail.p50_s, _("simulated p50")) for tail in tails]
    p99s = [(tail.load, 1000 * tail.p99_s, _("simulated p99")) for tail in tails]
    return Chart(
        TTFT.name,
        x,
        y,
        marks,
        DataTable(
            [data.headings[0], _("TTFT (ms)"), *data.headings[2:]], [*data.rows, *p50s, *p99s]
        ),
    )


def _companion(curves: Curves, quantity: Quantity, load: float, now: SteadyState) -> Chart:
    shown = [v for c in (curves.own, curves.pinned) if c for v in values(c, quantity).values()]
    most = 100 if quantity in (PREFILL, CACHE) else max(shown, default=1)
    y = _axis(curves, quantity, 1.08 * most)
    marks = curve_marks(curves, quantity, y, size=6)
    if (value := quantity.read(now)) is not None:
        marks.append(Dots([load], [value], "ink", size=7, notes=[significant(value)]))
    return Chart(quantity.name, load_axis(curves), y, marks, table(curves, quantity))


def _axis(curves: Curves, quantity: Quantity, high: float) -> Axis:
    # A left-out TTFT can be a hundred times the rest, and would flatten them.
    points = measurements(curves, quantity)
    kept = [1.15 * value for p, value in points if p.role != "left-out" or quantity != TTFT]
    return Axis(quantity.label, 0, max([high, *kept]))


def _highest_before_bend(curves: Curves) -> float:
    return max(
        ttft_ms
        for curve in (curves.own, curves.pinned)
        if curve
        for load, ttft_ms in values(curve, TTFT).items()
        if load <= curve.marks.bend
    )


@lru_cache(maxsize=2)
def _layers(curves: Curves, y: Axis) -> list[Mark]:
    """TTFT in two parts: overhead and the request's own prefill, and on top its queueing."""
    timed = {load: state.latency for load, state in curves.own.states.items() if state.latency}
    own_ms = [1000 * (latency.overhead_s + latency.prefill_s) for latency in timed.values()]
    ttft_ms = [1000 * latency.ttft_s for latency in timed.values()]
    loads = list(timed)
    marks: list[Mark] = [
        Area(loads, own_ms, None, "prefill", 0.2),
        Area(loads, ttft_ms, own_ms, "queue", 0.28),
    ]
    if own_ms[0] > 0.11 * y.high and loads[-1] > 0.5 * curves.highest:
        marks.append(
            Label(loads[-1] / 2, own_ms[0] / 2, _("overhead and prefill"), "prefill", "on")
        )
    steep = [load for load, ms in zip(loads, ttft_ms, strict=True) if ms > top(y)]
    if steep and steep[0] / curves.highest > 0.5 and not curves.closed:
        marks.append(Label(0.98 * steep[0], 0.92 * y.high, _("queueing"), "queue", "left"))
    return marks


def _landmarks(curves: Curves, y: Axis) -> list[Mark]:
    own, marks = curves.own.marks, list[Mark]()
    limit = LIMITS[own.idle.capacity.limit]
    if own.bend < curves.highest:
        height, roomy = 0.75 * y.high, own.bend > 0.35 * curves.highest
        text = _("The bend: {}").format((count if curves.closed else significant)(own.bend))
        foot = TTFT.read(own.at_bend) or 0
        marks.append(Line([own.bend] * 2, [foot, height * 1.04], "neutral", "dotted", 1.5))
        marks.append(Label(own.bend, height, text, "ink", "left" if roomy else "right"))
    if own.full < 0.85 * curves.highest:
        words = _("Full. Limit:\n{}") if curves.closed else _("Overloaded.\nLimit:\n{}")
        colour, height = ("ink", 0.45 * y.high) if curves.closed else ("bad", 0.23 * y.high)
        walls = [curve.marks.full for curve in (curves.own, curves.pinned) if curve]
        middle = (max(wall for wall in walls if wall < 0.85 * curves.highest) + curves.highest) / 2
        marks.append(Label(middle, height, words.format(limit), colour, "on"))
    if curves.pinned and curves.pinned.marks.bend < curves.highest:
        pinned = curves.pinned.marks
        ttft_ms = TTFT.read(pinned.at_bend) or 0
        marks.append(
            Label(
                pinned.bend,
                ttft_ms,
                _("pinned"),
                "neutral",
                "above-left" if pinned.bend > 0.2 * curves.highest else "right",
            )
        )
    return marks


def _reader(curves: Curves, y: Axis, load: float, now: SteadyState) -> list[Mark]:
    if load > curves.highest:
        return [Label(curves.highest, top(y), _("You →"), "ink", "below-left")]
    ttft_ms, across = TTFT.read(now), load / curves.highest
    if ttft_ms is None:
        label = Label(
            load, top(y), _("You"), "ink", "below-right" if across < 0.86 else "below-left"
        )
        return [Line([load] * 2, [0.45 * y.high, y.high], "ink", "dashed", 1.5), label]
    text, height = _("You: {}").format(duration(ttft_ms / 1000)), min(ttft_ms, top(y))
    marker: Literal["triangle", "circle"] = "triangle" if ttft_ms > height else "circle"
    # Past the bend the curve is a wall, and the free space is on its right.
    on_right = across < 0.33 or (load > curves.own.marks.bend and across < 0.71)
    if curves.offer and height <= 0.85 * y.high:  # a longer label could hide a measurement
        label = Label(load, height, _("You"), "ink", "above")
    elif height > 0.85 * y.high:
        label = Label(load, height, text, "ink", "below-right" if on_right else "below-left")
    else:
        label = Label(load, height, text, "ink", "above-right" if on_right else "above-left")
    return [Dots([load], [height], "ink", marker, size=11, notes=[text]), label]
