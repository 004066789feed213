"""What every pattern of arrivals shares: how many requests are inside, and how they meet.

Another request's prompt can cost ours time in three places. If it came first, ours waits *behind*
it. If it shares the step that ends our prefill, it is *beside* ours. If it comes later, it *stalls*
our reply. The first two lengthen TTFT, and the third TPOT.
"""

from collections.abc import Callable
from dataclasses import dataclass

from models.analytic.lengths import (
    new_tokens,
    pairs_per_token,
    prefill_steps,
    prompt_spread,
    reply_steps,
)
from models.analytic.queueing import arrival_variability, sakasegawa_wait_s
from models.analytic.sharing import Capacity, Sharing, Stay
from models.base.solve import rising_root
from models.engine.step import StepCost
from models.setup.traffic import Traffic


@dataclass(frozen=True)
class Waits:
    """What other requests cost this one."""

    own: Stay
    slot_s: float  # for a place in the batch and the cache
    behind_s: float  # for the step in progress, and for earlier prompts
    beside_s: float  # other prompts in the step that ends its own prefill
    stalls: float  # prompts that are prefilled while it decodes


def settle(
    cost: StepCost,
    traffic: Traffic,
    most: Capacity,
    itself: Callable[[Stay], float],
    sharing: Sharing | None = None,
) -> Stay:
    """The fixed point: more requests make each one slower, which leaves more in flight.

    Little's law gives the average crowd. A request sees more than that, by `itself`.
    """
    evenly = traffic.arrival == "even"
    stay = (sharing or Sharing(cost, traffic)).stay

    def excess(in_flight: float) -> float:
        own = stay(in_flight, evenly)
        return in_flight - traffic.load * own.total_s - itself(own)

    return stay(rising_root(excess, 1.0, most.in_flight), evenly)


def busy_share(traffic: Traffic, each_s: float, most: Capacity) -> float:
    """How busy something is that every request needs for `each_s`: never more than the engine."""
    return min(traffic.load * each_s, traffic.load / most.requests_per_s)


def pooled_slots(own: Stay, alone_s: float, most: Capacity) -> float:
    """The slots of a classical queue that would fill as often as this engine does.

    A crowd slows its own departure, so it swings more widely than a classical queue's, by about
    the slowdown. Hayward's rule for such peaked traffic is to count that many slots as one.
    """
    slowdown = own.total_s / alone_s
    return max(1.0, most.even_seats / slowdown)


def slot_wait_s(traffic: Traffic, own: Stay, alone_s: float, most: Capacity) -> float:
    """The wait for a place in the batch and the cache. A stay varies about as lengths do."""
    in_use = busy_share(traffic, own.total_s / most.seats, most)
    # With room to spare one waits only for the first of many to leave, and that varies less.
    variance = in_use * traffic.length_spread**2
    variability = arrival_variability(traffic.arrival == "even", in_use, variance)
    return sakasegawa_wait_s(pooled_slots(own, alone_s, most), in_use, own.total_s, variability)


def turn_s(cost: StepCost, traffic: Traffic, own: Stay) -> float:
    """A prompt's turn: its own work, and the decoding in the steps whose budget it takes."""
    return own.stall_s + own.decode_step_s * new_tokens(traffic) / cost.token_budget


def turn_variance(cost: StepCost, traffic: Traffic, own: Stay) -> float:
    """The squared coefficient of variation of a turn.

    It is above that of the lengths, because attention grows with the square of a prompt.
    """
    if not (spread := prompt_spread(traffic)):
        return 0.0
    more_pairs = pairs_per_token(cost, traffic, weighted=2) - pairs_per_token(cost, traffic)
    more_s = new_tokens(traffic) * more_pairs * cost.attention_s_per_pair
    return (1 + spread**2) * (1 + more_s / turn_s(cost, traffic, own)) ** 2 - 1


def turns_ahead_s(cost: StepCost, traffic: Traffic, own: Stay, most: Capacity) -> float:
    """The wait behind earlier prompts, which queue as if for a single slot."""
    each_s = turn_s(cost, traffic, own)
    share, variance = busy_share(traffic, each_s, most), turn_variance(cost, traffic, own)
    variability = arrival_variability(traffic.arrival == "even", share, variance)
    return sakasegawa_wait_s(1, share, each_s, variability)


def room_beside(cost: StepCost, traffic: Traffic, most: Capacity) -> float:
    """How many prompts fit in the rest of a step. On average ours ends half-way through it."""
    return min(most.seats - 1, cost.token_budget / 2 / new_tokens(traffic))


def while_decoding(cost: StepCost, traffic: Traffic, prompts: float) -> float:
    """How many of the prompts that come during a stay fall in its decode steps.

    The rest fall in the part of its last prefill step that its own prompt leaves spare.
    """
    decode_steps = reply_steps(cost, traffic)
    if not decode_steps:
        return 0.0
    spare_steps = prefill_steps(cost, traffic) - new_tokens(traffic) / cost.token_budget
    return prompts * decode_steps / (decode_steps + spare_steps)
