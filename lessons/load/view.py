"""One server under the reader's traffic, and under every other, ready to draw."""

import math
from dataclasses import dataclass, replace

from lessons.kit.chart import Chart
from lessons.kit.fields import even_stops
from lessons.kit.host import site_profile
from lessons.load.charts import LIMITS, charts, main_chart
from lessons.load.conditions import Conditions
from lessons.load.curves import Curves, curves
from lessons.load.inputs import LoadInputs
from lessons.load.quantities import TTFT
from lessons.load.tails import Tail, all_tails, nearest_tail
from lessons.load.trace_charts import trace_charts
from lessons.load.traces import Replayed, replayed
from models.analytic.load import SteadyState
from models.analytic.load_curve import Landmarks, requests_inside, seat_s, seats_taken
from models.analytic.predict import Prediction, predict
from models.analytic.sharing import Capacity
from models.analytic.trust import Trust, trust
from models.base.work import Work, at_once, portion
from models.setup.server import Server
from models.setup.traffic import Traffic

_MOST_SLIDER_STOPS = 200
_CURVE_SHARE = 0.3  # of the progress bar


@dataclass(frozen=True)
class Sketch:
    """`curves` is None when the request does not fit, and then only the fields can be read."""

    server: Server
    traffic: Traffic
    prediction: Prediction
    pinned: Conditions | None
    curves: Curves | None
    tail: Tail | None  # the simulated run nearest to this load; none near or past capacity
    tails: tuple[Tail, ...]  # those to plot
    simulating: bool  # those two are still to come
    rough: bool  # so are the fine curves, and all the charts but the first

    @property
    def now(self) -> SteadyState:
        """The server at the reader's load."""
        assert self.prediction.steady
        return self.prediction.steady

    @property
    def marks(self) -> Landmarks:
        """The same server idle, and at its bend."""
        assert self.curves
        return self.curves.own.marks

    @property
    def capacity(self) -> Capacity:
        """The most that it can serve, and why."""
        return self.now.capacity

    @property
    def grade(self) -> str:
        """The prediction's, for a pane that need not be redrawn with the rest of it."""
        return self.prediction.grade

    @property
    def trust(self) -> Trust:
        """How far the prediction may be out."""
        return self.prediction.trust

    @property
    def server_trust(self) -> Trust:
        """The same whatever the traffic, for a trace that brings its own."""
        return trust(self.server, None, site_profile())

    @property
    def limit(self) -> str:
        """The limit's name, in words."""
        return LIMITS[self.capacity.limit]

    @property
    def queue_s(self) -> float | None:
        """The time before a request's prefill starts."""
        latency = self.now.latency
        return latency.slot_wait_s + latency.step_wait_s if latency else None

    @property
    def seat_s(self) -> float:
        """How long each request holds a seat."""
        return seat_s(self.now)

    @property
    def seated(self) -> float:
        """The seats that are taken, on average. A full engine fills each as it comes free."""
        full = self.traffic.load >= self.marks.full
        return self.capacity.in_flight if full else seats_taken(self.now)

    def inside(self, stay_s: float) -> float:
        """How many requests are in a stage that takes each of them this long."""
        return requests_inside(self.now.requests_per_s, stay_s)

    def charts(self) -> dict[str, Chart]:
        """The charts, by name."""
        assert self.curves
        shown = self.curves, self.traffic.load, self.now, self.tails
        return {TTFT.name: main_chart(*shown)} if self.rough else charts(*shown)

    def load_stops(self) -> list[float]:
        """Round loads that span the chart, so that the slider is fine enough to find any bend."""
        closed = self.traffic.arrival == "closed"
        highest = min(self.curves.highest, 90_000) if self.curves else 50
        power = 10.0 ** math.floor(math.log10(highest / _MOST_SLIDER_STOPS))
        step = next(n * power for n in (1, 2, 5, 10) if highest / n / power <= _MOST_SLIDER_STOPS)
        step = max(step, 1) if closed else step
        stops = even_stops(0, highest // step * step, step)
        return sorted({max(1, stop) for stop in stops}) if closed else stops


@dataclass(frozen=True)
class LoadView(Sketch):
    """With all that the simulated engine adds."""

    replayed: Replayed

    def trace_charts(self) -> dict[str, Chart]:
        """The replay's charts, by name. It must have served something."""
        return trace_charts(self.replayed.result)

    def readouts(self) -> dict[str, object]:
        """All the results of `firsttoken predict`, and what the charts add."""
        steady, tail, result = self.prediction.steady, self.tail, self.replayed.result
        trace_ttft = None if result.overloaded else result.summary.ttft
        return {
            **self.prediction.results(),
            "batch": steady and steady.batch,
            "seats_taken": steady and self.seated,
            "prefill_share": steady and steady.prefill_share,
            "cache_use": steady and steady.cache_use,
            "queue_growth_per_s": steady and steady.queue_growth_per_s,
            "capacity_per_s": steady and steady.capacity.requests_per_s,
            "limit": steady and steady.capacity.limit,
            "bend_load": steady and self.marks.bend,
            "simulated_load": tail and tail.load,
            "simulated_ttft_ms": tail and 1000 * tail.mean_s,
            "ttft_p50_ms": tail and 1000 * tail.p50_s,
            "ttft_p99_ms": tail and 1000 * tail.p99_s,
            "trace_requests": result.summary.requests,
            "trace_duration_s": result.duration_s,
            "trace_overloaded": result.overloaded,
            "trace_refused_share": result.summary.error_rate,
            "trace_ttft_p50_ms": trace_ttft and 1000 * trace_ttft.p50_s,
            "trace_ttft_p99_ms": trace_ttft and 1000 * trace_ttft.p99_s,
        }


def outline(inputs: LoadInputs, before: LoadInputs) -> Sketch | None:
    """A rough sketch, if the reader has changed the server or the requests and so every curve."""
    if inputs.as_pin() == before.as_pin():
        return None
    rough = sketch(inputs, rough=True)
    return rough if rough.curves else None


def sketch(inputs: LoadInputs, rough: bool = False) -> Sketch:
    """Predict the reader's load and sweep all the others, with any percentiles that are kept."""
    server, traffic = inputs.server(), inputs.traffic(inputs.load)
    prediction = predict(server, traffic, site_profile())
    pinned = Conditions.from_pin(inputs.pin, inputs.config) if inputs.pin else None
    pins = inputs.as_pin(), inputs.pin
    swept = curves(*pins, inputs.run, inputs.config, rough) if prediction.steady else None
    kept = at_once(_percentiles(inputs, swept))
    return Sketch(
        server, traffic, prediction, pinned, swept, *(kept or (None, ())), not kept, rough
    )


def compute(inputs: LoadInputs) -> Work[LoadView]:
    """Add the simulated percentiles, and replay the trace."""
    quick = sketch(inputs)
    tail, tails = yield from portion(_percentiles(inputs, quick.curves), 0, _CURVE_SHARE)
    replaying = replayed(inputs.own_trace(), quick.server, inputs.speed_up, inputs.max_queue)
    trace = yield from portion(replaying, _CURVE_SHARE, 1)
    return LoadView(
        **vars(replace(quick, tail=tail, tails=tails, simulating=False)), replayed=trace
    )


def _percentiles(
    inputs: LoadInputs, swept: Curves | None
) -> Work[tuple[Tail | None, tuple[Tail, ...]]]:
    if not swept or swept.closed:
        return None, ()
    full = swept.own.marks.full
    tails = (yield from all_tails(inputs, full)) if inputs.percentiles else ()
    return (yield from nearest_tail(inputs, full, inputs.load)), tails
