"""A fixed number of users, each of whom asks again as soon as a reply ends.

They all start at once, so each one's first request waits in an *opening wave*. Their replies differ
in length, so with every round they drift further apart and meet fewer of each other's prompts.
Time is counted in steps here, because every reply gains as much in a step however long that takes.
"""

import math
from dataclasses import replace

from models.analytic.lengths import (
    cached_tokens,
    mean_kv_tokens,
    new_tokens,
    pairs_per_token,
    prefill_steps,
)
from models.analytic.sharing import Capacity, Sharing, Stay, mean_clump
from models.analytic.waits.crowd import Waits
from models.analytic.waits.later_round import Round, later_round
from models.engine.step import StepCost
from models.setup.traffic import Traffic

# Users whose replies were exactly alike would never drift. Real ones are not: this is the spread
# of the published benchmarks, whose lengths are drawn evenly from within 11% of their mean.
LEAST_SPREAD = 0.064
_SAMPLED_ROUNDS = 3


def closed_waits(
    cost: StepCost,
    traffic: Traffic,
    most: Capacity,
    requests_per_user: float,
    sharing: Sharing | None = None,
) -> Waits:
    """The mean over a run. Each of the others sends one prompt a round, which ours meets once."""
    sharing = sharing or Sharing(cost, traffic)
    own = sharing.stay(min(traffic.load, most.in_flight))
    users, prompt = min(traffic.load, most.seats), new_tokens(traffic)
    drift = max(LEAST_SPREAD, traffic.length_spread) * traffic.output_tokens / cost.gain
    rounds = [(1 / requests_per_user, opening_wave(cost, traffic, users, own))]
    stall_s = own.stall_s
    if users > 1:
        shares, numbers = _later_rounds(requests_per_user)
        rates = [prompts_per_step(cost, traffic, users, drift * math.sqrt(n)) for n in numbers]
        # Prompts are bunched more than by chance, and those in one step share its fixed costs.
        clump, chunks = mean_clump(rates[len(rates) // 2]), prefill_steps(cost, traffic)
        stall_s = sharing.added_s(own.batch, own.decode_step_s, clump / chunks)
        pair_s = 2 * sharing.added_s(own.batch, own.decode_step_s, 2 * clump)
        # Outgrowing a CUDA graph is paid for once a step, not again by each prompt that joins it.
        another_s = min(stall_s, max(0.0, pair_s - stall_s))
        bunched = replace(own, stall_s=stall_s)
        rounds += [
            (share, later_round(cost, traffic, bunched, users - 1, rate, drift, another_s))
            for share, rate in zip(shares, rates, strict=True)
        ]
    behind_s, beside_s, met = (sum(share * each[n] for share, each in rounds) for n in range(3))
    # The other prompts stall its reply, as far as its decode steps have room for them.
    room = own.decode_steps * cost.prompt_room(own.batch) / prompt
    stalls = min(room, max(0.0, users - 1 - met))
    return Waits(own, 0.0, behind_s, beside_s, stalls * stall_s / own.stall_s)


def opening_wave(cost: StepCost, traffic: Traffic, users: float, own: Stay) -> Round:
    """All the prompts are packed into full steps. Ours is done when the step with its end is."""
    prompt, budget = new_tokens(traffic), cost.token_budget
    tokens = users * prompt
    full_steps, rest = divmod(tokens, budget)
    # From a token taken at random to the end of its step is half that step.
    to_the_end = (full_steps * budget**2 + rest**2) / (2 * tokens)
    ahead, beside = (users - 1) / 2, (users - 1) * to_the_end / tokens

    # Over the steps that a user waits for, a third of those with earlier prompts are decoding.
    decodes, piece = min(own.batch, max(0.0, users - budget / prompt) / 3), min(tokens, budget)
    context, pairs = decodes * mean_kv_tokens(cost, traffic), pairs_per_token(cost, traffic)
    each_s = cost.step_s(decodes, context, piece, piece * pairs) * prompt / piece
    # `own.prefill_s` counts whole steps for our prompt, but with anyone else there it shares them.
    saved_s = min(1.0, users - 1) * (own.prefill_s - each_s)
    wait_s = max(0.0, (ahead + beside) * each_s - saved_s)
    beside_s = min(wait_s, beside * each_s)
    cold_s = cost.prefill_s(cached) - cost.step_s(0, 0) if (cached := cached_tokens(traffic)) else 0
    return Round(wait_s - beside_s + max(0.0, cold_s), beside_s, ahead + beside)


def prompts_per_step(cost: StepCost, traffic: Traffic, users: float, drifted: float) -> float:
    """How thickly the others' prompts come around ours, once each user has `drifted` so many steps.

    It is the chance that two users ask in the same step, for each of the others.
    """
    queue = 1 + users * new_tokens(traffic) / cost.token_budget  # the steps that the wave took
    # The gap between two users is normal, with a variance of 2 × drifted². This is 1 / its peak.
    bunched = math.hypot(queue, 2 * math.sqrt(math.pi) * drifted)
    # They cannot spread further than over a whole round. The powers round off that corner,
    # as wrapping the bell curve around the round would.
    whole_round = traffic.output_tokens / cost.gain + prefill_steps(cost, traffic)
    width: float = (bunched**-4 + whole_round**-4) ** (-1 / 4)
    return (users - 1) / max(queue, width)


def _later_rounds(requests_per_user: float) -> tuple[list[float], list[float]]:
    """The shares of a run that a few rounds stand for, and their numbers. The wave is round 0.

    Users drift with the square root of the round's number, so the samples are even in that.
    """
    first, last = math.sqrt(0.5), math.sqrt(requests_per_user - 0.5)
    width = (last - first) / _SAMPLED_ROUNDS
    roots = [first + (place + 0.5) * width for place in range(_SAMPLED_ROUNDS)]
    shares = [2 * root * width / requests_per_user for root in roots]
    return shares, [max(1.0, root**2) for root in roots]
