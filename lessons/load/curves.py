"""The curves on show. They do not depend on the load, so the axes hold still as it moves."""

from dataclasses import dataclass
from functools import lru_cache

from lessons.kit.host import site_profile
from lessons.load.conditions import Conditions
from lessons.load.measured import OFFERS, Offer
from models.analytic.load import SteadyState
from models.analytic.load_curve import Landmarks, landmarks, sweep
from models.analytic.predict import predict

_ROOM_PAST_FULL = 1.42  # wide enough for the word "Overloaded" on a phone
_ROOM_PAST_RUN = 1.25
_landmarks = lru_cache(maxsize=4)(landmarks)  # a rough curve and its fine one share them


@dataclass(frozen=True, eq=False)
class Curve:
    """One set of conditions at every load."""

    marks: Landmarks
    states: dict[float, SteadyState]


@dataclass(frozen=True, eq=False)  # so that what is drawn from them can be kept with them
class Curves:
    """`pinned` is None if there is no pin, or if it cannot share this axis."""

    closed: bool
    highest: float
    own: Curve
    pinned: Curve | None
    offer: Offer | None


@lru_cache(maxsize=8)
def curves(own_pin: str, other_pin: str, run: str, config: str = "", rough: bool = False) -> Curves:
    """Sweep the reader's conditions, which must fit, and the pinned ones. Both come as pins."""
    profile, offer = site_profile(), OFFERS.get(run)
    shown = [Conditions.from_pin(own_pin, config)]
    closed = shown[0].arrival == "closed"
    if other_pin:
        other = Conditions.from_pin(other_pin, config)
        fits = predict(other.server(), other.traffic(1), profile).steady
        if fits and (other.arrival == "closed") == closed:
            shown.append(other)
    cases = [(each.server(), each.traffic(1), profile) for each in shown]
    marks = [_landmarks(*case) for case in cases]
    highest = _ROOM_PAST_FULL * max(each.full for each in marks)
    if offer:
        past_run = _ROOM_PAST_RUN * offer.run.points[-1].load
        # A run that stops far short of the limit would be squeezed into a corner.
        highest = past_run if highest > 2 * past_run else max(highest, past_run)
    highest = max(highest, 4) if closed else highest
    own, *pinned = (
        Curve(m, sweep(*case, m, highest, rough)) for case, m in zip(cases, marks, strict=True)
    )
    return Curves(closed, highest, own, pinned[0] if pinned else None, offer)
