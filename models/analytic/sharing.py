"""What one request costs when it shares the engine with others like it, and how many can."""

import math
from dataclasses import dataclass

from models.analytic.lengths import (
    cached_tokens,
    held_tokens,
    lengthening,
    mean_kv_tokens,
    new_tokens,
    pairs_per_token,
    prefill_steps,
    reply_steps,
    requests_that_fit,
)
from models.engine.pipeline import pipelined
from models.engine.step import StepCost, attention_pairs
from models.setup.server import Server
from models.setup.traffic import Traffic


@dataclass(slots=True)  # not frozen, which would make a solver's many trials slow to build
class Stay:
    """One request's time in the engine, with `in_flight` requests there, itself included."""

    in_flight: float
    batch: float  # the requests in one of its decode steps
    prefill_s: float  # the steps that carry its own prompt
    decode_step_s: float  # a step with no prompt in it
    stall_s: float  # what one other prompt adds to the steps that carry it
    decode_steps: float

    @property
    def total_s(self) -> float:
        """Each of the others is replaced once meanwhile, and so brings one new prompt."""
        stalls_s = (self.in_flight - 1) * self.stall_s
        return self.prefill_s + self.decode_steps * self.decode_step_s + stalls_s


class Sharing:
    """The mean request beside others, at any load. It works nothing out twice, for a solver."""

    def __init__(self, cost: StepCost, traffic: Traffic) -> None:
        self._cost, self._traffic = cost, traffic
        self._prompt, self._cached = new_tokens(traffic), cached_tokens(traffic)
        self._context = mean_kv_tokens(cost, traffic)
        self._pairs_per_token = pairs_per_token(cost, traffic)
        self._decode_steps, self._chunks = reply_steps(cost, traffic), prefill_steps(cost, traffic)
        # Varied prompts have more pairs to attend to than one of exactly the mean length.
        at_mean = attention_pairs(cost.model, self._prompt, self._cached)
        more_pairs = self._prompt * self._pairs_per_token - at_mean
        self._more_attention_s = more_pairs * cost.attention_s_per_pair
        self._stays: dict[tuple[float, bool], Stay] = {}

    def stay(self, in_flight: float, evenly: bool = False) -> Stay:
        """A request's steps at this level of sharing. Prompts come `evenly`, or else by chance."""
        if known := self._stays.get((in_flight, evenly)):
            return known
        decode_steps, chunks = self._decode_steps, self._chunks
        prompts_per_step = (in_flight - 1) / (decode_steps + chunks)
        others = prompts_per_step * decode_steps
        batch = others + min(1, decode_steps)
        decode_step_s = self._cost.step_s(batch, batch * self._context)
        # A prompt rides in steps that read the weights anyway, and several short ones share a step.
        together = max(1.0, prompts_per_step) if evenly else mean_clump(prompts_per_step)
        stall_s = self.added_s(batch, decode_step_s, together / chunks)
        prefill_s = self._own_prefill_s(others)
        found = Stay(in_flight, batch, prefill_s, decode_step_s, stall_s, decode_steps)
        self._stays[in_flight, evenly] = found
        return found

    def added_s(self, batch: float, decode_step_s: float, per_step: float) -> float:
        """What one prompt adds to a batch's steps, when a step carries `per_step` prompts."""
        cost, prompt = self._cost, self._prompt
        piece = min(prompt * per_step, max(1.0, cost.token_budget - batch * cost.guesses))
        step_s = cost.step_s(batch, batch * self._context, piece, piece * self._pairs_per_token)
        return (step_s - decode_step_s) * prompt / piece

    def _own_prefill_s(self, decodes: float) -> float:
        """The mean time of the steps that carry one prompt, beside requests that are decoding."""
        cost, prompt, context = self._cost, self._prompt, decodes * self._context
        took_s = cost.prefill_s(prompt, decodes, context, self._cached) + self._more_attention_s
        # Near a whole number of budgets, only some prompts need the next step.
        steps = prefill_steps(cost, self._traffic, decodes)
        more_steps = steps - 1 - cost.chunks(prompt, decodes)[0]
        return took_s + (more_steps and more_steps * cost.step_s(decodes, context))


def stay(cost: StepCost, traffic: Traffic, in_flight: float, evenly: bool = False) -> Stay:
    """`Sharing.stay`, for one level of sharing."""
    return Sharing(cost, traffic).stay(in_flight, evenly)


def mean_clump(prompts_per_step: float) -> float:
    """The prompts in a step that has any, when their number follows a Poisson distribution."""
    return prompts_per_step / -math.expm1(-prompts_per_step) if prompts_per_step else 1.0


@dataclass(frozen=True)
class Capacity:
    """The most that a server can do with requests of one size."""

    requests_per_s: float
    limit: str  # "batch-cap", "kv-cache" or "compute"
    slots: int  # the requests that the batch cap and the cache allow at once
    in_flight: float  # `seats`, or fewer if prompts cannot be prefilled fast enough to fill them
    seats: float = 1.0  # `slots` as a mean over time, so that it has no jumps
    even_seats: float = 1.0  # equal seats that fill as often: fewer, if sizes in the cache vary


def batch_limits(server: Server, kv_tokens: float, tokens_each: float) -> dict[str, int]:
    """How many requests can decode together, by each limit, if each holds so much of the cache."""
    return {
        "batch-cap": server.max_batch,
        "kv-cache": max(1, int(kv_tokens / tokens_each)),
        "compute": server.pp * server.step_tokens // (1 + server.guesses),  # its tokens in a step
    }


def largest_batch(server: Server, kv_tokens: float, tokens_each: float) -> int:
    """The tightest of the `batch_limits`, for a request that fits."""
    return min(batch_limits(server, kv_tokens, tokens_each).values())


def capacity(server: Server, cost: StepCost, traffic: Traffic, kv_tokens: int) -> Capacity:
    """Fill the engine up to the first of its three limits, and apply Little's law."""
    cost, (each, shared) = pipelined(cost), held_tokens(server, traffic)
    limits = batch_limits(server, kv_tokens - shared, each)
    decode_steps = reply_steps(cost, traffic)
    steps = prefill_steps(cost, traffic) + decode_steps
    tokens = new_tokens(traffic) + decode_steps * (1 + cost.guesses)
    ceilings = {
        "batch-cap": limits["batch-cap"],
        "kv-cache": requests_that_fit(traffic, (kv_tokens - shared) / each),
        "compute": server.pp * server.step_tokens * steps / tokens,  # every step is full
    }
    limit = min(ceilings, key=ceilings.__getitem__)
    in_flight = ceilings[limit]
    requests_per_s = in_flight / stay(cost, traffic, in_flight).total_s
    slots, seats = (min(server.max_batch, held["kv-cache"]) for held in (limits, ceilings))
    even_seats = min(server.max_batch, ceilings["kv-cache"] / lengthening(traffic))
    return Capacity(requests_per_s, limit, int(slots), in_flight, seats, even_seats)
