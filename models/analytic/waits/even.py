"""Arrivals like a metronome's. Equal requests never queue, and the crowd grows in stairs.

If 3.25 requests are inside on average, there are 3 for three quarters of the time and 4 for the
rest. Below, `whole` is that 3 and `part` is that 0.25.
"""

from typing import NamedTuple

from models.analytic.lengths import (
    prefill_steps,
)
from models.analytic.sharing import Capacity, Sharing
from models.analytic.waits.crowd import Waits, settle, slot_wait_s, turns_ahead_s, while_decoding
from models.engine.step import StepCost
from models.setup.traffic import Traffic

# A stall under this share of a stay is smoothed, and one twice as long is counted in full. Any
# unevenness in real traffic blurs so low a stair, and it would only trap a fit.
_LOW_STAIR = 0.05
# The area under part × (1 - part) from 0 to 1, which is 1/2 - 1/3.
_MEAN_CROWD_VARIANCE = 1 / 6
# The smoothed line is at half a prompt when the crowd is 1, yet a request that is alone meets none.
# A ramp of this slope joins the two by a crowd of 1 + 0.5 / (10 - 1), about 1.06. It is a choice:
# the true stair is steeper, and would be a cliff to a fit; a gentler ramp would hide the stall.
_FIRST_STAIR_SLOPE = 10


class Meeting(NamedTuple):
    """Whom one request meets."""

    crowd: float  # in flight with it, itself included
    prompts: float  # that arrive during its stay


def even_waits(
    cost: StepCost, traffic: Traffic, most: Capacity, sharing: Sharing | None = None
) -> Waits:
    """A request waits half a step, and prompts meet only once they come faster than steps do."""
    sharing = sharing or Sharing(cost, traffic)
    # Nothing is left to chance, so a request is one of the average crowd and adds nobody to it.
    average = settle(cost, traffic, most, itself=lambda _: 0.0, sharing=sharing)
    crowd, chunks = average.in_flight, prefill_steps(cost, traffic)
    steps = average.decode_steps + chunks

    sharpness = min(1.0, max(0.0, average.stall_s / average.total_s / _LOW_STAIR - 1))
    # Varied lengths blur the stairs too, and wholly once a stay varies by half a gap.
    sharpness *= max(0.0, 1 - 2 * traffic.length_spread * crowd)
    sharp, smooth = in_stairs(crowd, steps / chunks), smoothed(crowd)
    seen = sharpness * sharp.crowd + (1 - sharpness) * smooth.crowd
    prompts = min(most.in_flight - 1, sharpness * sharp.prompts + (1 - sharpness) * smooth.prompts)
    own = sharing.stay(min(most.in_flight, seen), evenly=True)

    beside_s = max(0.0, (crowd - 1) / steps - 1) * own.stall_s  # all but one of a step's prompts
    step_in_progress_s = min(1.0, prompts) * own.decode_step_s + beside_s
    behind_s = step_in_progress_s / 2 + turns_ahead_s(cost, traffic, average, most)
    slot_s = slot_wait_s(traffic, average, sharing.stay(1.0).total_s, most)
    return Waits(own, slot_s, behind_s, beside_s, while_decoding(cost, traffic, prompts))


def in_stairs(crowd: float, steps_per_chunk: float) -> Meeting:
    """The exact count. `steps_per_chunk` is a stay's steps over those that a prompt needs."""
    whole, part = divmod(crowd, 1)
    # More requests are there to see the crowd when it is large: its variance over its mean more.
    variance = part * (1 - part)
    # The last prompt comes `part` of a gap before our reply ends, and stalls it until either ends.
    last_prompt = min(1.0, part * max(1.0, steps_per_chunk / crowd))
    return Meeting(crowd + variance / crowd, whole - 1 + last_prompt)


def smoothed(crowd: float) -> Meeting:
    """`in_stairs`, averaged over a stair. Both start from a request that is alone."""
    others = crowd - 1
    variance = min(_MEAN_CROWD_VARIANCE, others)
    # A stair is `whole` prompts high for nearly all its width, and `part` is a half on average.
    prompts = min(crowd - 0.5, _FIRST_STAIR_SLOPE * others)
    return Meeting(crowd + variance / crowd, prompts)
