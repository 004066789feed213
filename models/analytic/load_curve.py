"""One server's steady state at every load, from idle to past its limit."""

from dataclasses import dataclass

from models.analytic.load import Serving, SteadyState
from models.fitted.profile import Profile
from models.setup.server import Server
from models.setup.traffic import Traffic

_EVEN_STEPS = 28
# Waits go as 1 / (1 - utilisation), so the last stretch before capacity needs its own samples.
_NEAR_CAPACITY = (0.82, 0.86, 0.89, 0.91, 0.93, 0.945, 0.96, 0.97, 0.98, 0.99, 0.995, 0.9999)
_ROUGH = (0.3, 0.55, 0.72, 0.84, 0.92, 0.97, 0.9999)  # shares of the span


@dataclass(frozen=True)
class Landmarks:
    """Loads are in the units of the traffic: requests a second, or users in a closed loop."""

    lowest: float
    idle: SteadyState
    bend: float
    at_bend: SteadyState
    full: float  # the load that fills the engine


def landmarks(server: Server, traffic: Traffic, profile: Profile) -> Landmarks:
    """Where the curve starts, bends and meets its limit. `traffic.load` is ignored."""
    serving, closed = Serving(server, traffic, profile), traffic.arrival == "closed"
    lowest, bend = 1.0 if closed else 0.0, serving.bend()
    full = serving.capacity.in_flight if closed else serving.capacity.requests_per_s
    return Landmarks(lowest, serving.at(lowest), bend, serving.at(bend), full)


def sweep(
    server: Server,
    traffic: Traffic,
    profile: Profile,
    marks: Landmarks,
    highest: float,
    rough: bool = False,
) -> dict[float, SteadyState]:
    """Steady states by rising load, up to `highest`, close enough to join with straight lines.

    A `rough` one has only a few loads, for a first look at the curve.
    """
    span = min(marks.full, highest) - marks.lowest
    if rough:
        loads = {marks.lowest + span * share for share in _ROUGH}
    else:
        loads = {marks.lowest + span * step / _EVEN_STEPS for step in range(_EVEN_STEPS)}
        loads |= {marks.full * share for share in _NEAR_CAPACITY} | {(marks.full + highest) / 2}
    serving = Serving(server, traffic, profile)
    known = {marks.lowest: marks.idle, marks.bend: marks.at_bend}
    return {
        load: known.get(load) or serving.at(load)
        for load in sorted({*loads, *known, marks.full, highest})
        if marks.lowest <= load <= highest
    }


def requests_inside(requests_per_s: float, stay_s: float) -> float:
    """Little's law: the mean number in any part of a steady system, from how long each stays."""
    return requests_per_s * stay_s


def seat_s(state: SteadyState) -> float:
    """How long a request holds its place in the batch: from its prefill to its last token."""
    if state.latency:
        return state.latency.prefill_s + state.latency.decode_s
    return state.capacity.in_flight / state.requests_per_s


def seats_taken(state: SteadyState) -> float:
    """The places held, averaged over time. A request's own `batch` always counts itself."""
    return min(state.capacity.in_flight, requests_inside(state.requests_per_s, seat_s(state)))
