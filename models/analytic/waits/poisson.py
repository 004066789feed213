"""Independent arrivals queue twice: for a slot, and then for their turn to be prefilled."""

import math

from models.analytic.lengths import (
    mean_kv_tokens,
    prefill_steps,
)
from models.analytic.queueing import chance_of_waiting
from models.analytic.sharing import Capacity, Sharing, Stay
from models.analytic.waits.crowd import (
    Waits,
    busy_share,
    pooled_slots,
    room_beside,
    settle,
    slot_wait_s,
    turn_s,
    turn_variance,
    turns_ahead_s,
    while_decoding,
)
from models.engine.step import StepCost
from models.setup.traffic import Traffic


def poisson_waits(
    cost: StepCost, traffic: Traffic, most: Capacity, sharing: Sharing | None = None
) -> Waits:
    """Find the crowd that a request meets, and then each of its waits in that crowd."""
    sharing = sharing or Sharing(cost, traffic)
    alone_s = sharing.stay(1.0).total_s

    def itself(own: Stay) -> float:
        # A request that had to wait for a slot takes another's place, and adds nobody.
        taken = (own.in_flight - 1) / max(1, most.seats - 1)
        waited = chance_of_waiting(pooled_slots(own, alone_s, most), taken)
        return (1 + _companions(cost, traffic, own, most)) * (1 - waited)

    own = settle(cost, traffic, most, itself, sharing)
    slot_s = slot_wait_s(traffic, own, alone_s, most)
    behind_s, beside_s = _prefill_queue(cost, traffic, own, most)
    return Waits(own, slot_s, behind_s, beside_s, while_decoding(cost, traffic, own.in_flight - 1))


def _companions(cost: StepCost, traffic: Traffic, own: Stay, most: Capacity) -> float:
    """How many more requests ours meets than the average crowd, because arrivals bunch up.

    Nobody's reply gets far during a prefill, so those who arrive in it start decoding together
    and stay together. Each brings a prefill of its own, in which still more may arrive.
    """
    reading_s = own.decode_steps * mean_kv_tokens(cost, traffic) * cost.cache_s_per_token
    if not reading_s:
        return 0.0
    share = busy_share(traffic, own.stall_s, most)
    # Such a bunch has a Borel distribution, and a member sees variance / mean more than the mean.
    # Each of these costs our request the reading of its cache, in every decode step.
    in_the_bunch = share / (1 - share) ** 2
    # Those that arrive while ours waits its turn (Pollaczek-Khinchine) each cost it a stall.
    following = share**2 / (2 * (1 - share))
    # A whole extra request would cost it both, so this is how many they are worth.
    worth = (in_the_bunch * reading_s + following * own.stall_s) / (reading_s + own.stall_s)
    # Both grow with the mean square of a prompt's work, since a long one gathers a large bunch.
    return worth * (1 + turn_variance(cost, traffic, own))


def _prefill_queue(
    cost: StepCost, traffic: Traffic, own: Stay, most: Capacity
) -> tuple[float, float]:
    """The time behind earlier prompts and beside later ones: one slot, served step by step."""
    rate = traffic.load
    share = busy_share(traffic, turn_s(cost, traffic, own), most)
    # Half a step remains on average, and an arrival is likelier to land in a long one.
    rest_of_step_s = own.decode_step_s / 2 * (1 + share) / (1 - share)
    # Both need somebody else to be inside. With one slot, that wait is the wait for the slot.
    occupied = 1 - math.exp(-rate * own.total_s) if most.seats > 1 else 0.0
    behind_s = occupied * (rest_of_step_s + turns_ahead_s(cost, traffic, own, most))

    # Prompts that arrive before our last chunk starts share its step, as far as there is room.
    earlier_chunks_s = own.prefill_s * (1 - 1 / prefill_steps(cost, traffic))
    later = rate * (behind_s / (1 + share) + earlier_chunks_s)
    room = room_beside(cost, traffic, most)
    beside = room * -math.expm1(-later / max(1, room))  # `later` while few, and `room` when many
    return behind_s, beside * own.stall_s
