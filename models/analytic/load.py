"""One server under steady traffic: means only, from a fixed point and Little's law."""

from dataclasses import dataclass, replace

from models.analytic.lengths import held_tokens
from models.analytic.sharing import Capacity, Sharing, capacity
from models.analytic.waits import Waits, closed_waits, even_waits, poisson_waits
from models.base.errors import InputError
from models.base.solve import rising_root
from models.base.units import count
from models.base.words import _
from models.engine.cache_layout import cache_held
from models.engine.pipeline import pipelined
from models.engine.step import StepCost
from models.fitted.profile import Profile
from models.setup.server import Server
from models.setup.traffic import Traffic


@dataclass(frozen=True)
class MeanLatency:
    """A mean request. The first four parts add up to the time to first token."""

    overhead_s: float
    slot_wait_s: float  # for a place in the batch and the cache
    step_wait_s: float  # behind the step in progress and earlier prompts
    prefill_s: float  # the steps that carry its own prompt, with whatever shares them
    tpot_s: float | None  # a one-token reply has none
    decode_s: float

    @property
    def ttft_s(self) -> float:
        return self.overhead_s + self.slot_wait_s + self.step_wait_s + self.prefill_s

    @property
    def e2e_s(self) -> float:
        return self.ttft_s + self.decode_s


@dataclass(frozen=True)
class SteadyState:
    """Under overload there is no `latency`; the rest then describes a full engine."""

    latency: MeanLatency | None
    requests_per_s: float  # served
    output_tokens_per_s: float
    queue_growth_per_s: float
    batch: float  # the requests that decode together, as one of them sees it
    prefill_share: float  # of the GPU's time
    cache_use: float  # from 0 to 1, averaged over time
    capacity: Capacity

    @property
    def overloaded(self) -> bool:
        return self.latency is None


def misfit(server: Server, traffic: Traffic, kv_tokens: int) -> str | None:
    """Why the engine could not serve even one such request, if it could not."""
    model, tokens = server.model, traffic.input_tokens + traffic.output_tokens
    if not kv_tokens:
        return _("{} leaves no memory for a KV cache on {} × {}").format(
            model.label, server.gpus, server.gpu.label
        )
    if tokens > model.max_context:
        return _("{} tokens exceed the {} that {} accepts").format(
            count(tokens), count(model.max_context), model.label
        )
    if cache_held(server).tokens(tokens) > kv_tokens:
        return _("a request of {} tokens overflows a KV cache of {}").format(
            count(tokens), count(kv_tokens)
        )
    return None


class Serving:
    """One server with one kind of request, at any load. A curve's loads share its sums."""

    def __init__(self, server: Server, traffic: Traffic, profile: Profile) -> None:
        """Raises `InputError` for a `misfit`."""
        self._kv_tokens = profile.kv_tokens(server)
        if reason := misfit(server, traffic, self._kv_tokens):
            raise InputError(reason)
        self._traffic, self._cost = traffic, pipelined(profile.cost(server))
        self._usual_rounds = profile.step_on(server.gpu.id).requests_per_user
        self._sharing = Sharing(self._cost, traffic)
        self._held_tokens = held_tokens(server, traffic)
        self._states: dict[float, SteadyState] = {}
        self.capacity = capacity(server, self._cost, traffic, self._kv_tokens)

    def at(self, load: float) -> SteadyState:
        """Where the server settles."""
        if load not in self._states:
            given = self._traffic
            self._states[load] = self._settle(
                given if load == given.load else replace(given, load=load)
            )
        return self._states[load]

    def bend(self) -> float:
        """The load at which latency takes off, in the units of `Traffic.load`.

        With open arrivals: where TTFT is twice an idle server's, or capacity if that comes first.
        In a closed loop: the users that fill the engine, after which more add only waiting.
        """
        if self._traffic.arrival == "closed":
            return self.capacity.in_flight
        idle = self.at(0.0).latency
        assert idle is not None  # capacity is above zero
        idle_s = idle.ttft_s

        def past_the_bend(load: float) -> float:
            latency = self.at(load).latency
            return 0.5 - (idle_s / latency.ttft_s if latency else 0)

        return rising_root(past_the_bend, 0.0, self.capacity.requests_per_s * (1 - 1e-9))

    def _settle(self, traffic: Traffic) -> SteadyState:
        cost, most, sharing = self._cost, self.capacity, self._sharing
        latency, rate, growth = None, traffic.load, 0.0
        if traffic.arrival == "closed":
            rounds = traffic.rounds(self._usual_rounds)
            waits = closed_waits(cost, traffic, most, rounds, sharing)
            # Little's law fixes a user's round trip. What the engine does not need is queueing.
            needed_s = _latency(cost, traffic, waits).e2e_s
            queue_s = max(0.0, traffic.load / most.requests_per_s - needed_s)
            rate = traffic.load / (needed_s + queue_s)
            if traffic.requests:  # a run that ends lets its queue empty, which saves half a round
                queue_s *= 1 - 0.5 / rounds
            own, latency = waits.own, _latency(cost, traffic, replace(waits, slot_s=queue_s))
        elif traffic.load < most.requests_per_s:
            open_waits = poisson_waits if traffic.arrival == "poisson" else even_waits
            waits = open_waits(cost, traffic, most, sharing)
            own, latency = waits.own, _latency(cost, traffic, waits)
        else:
            own = sharing.stay(most.in_flight)
            rate, growth = most.requests_per_s, traffic.load - most.requests_per_s
        each, shared = self._held_tokens
        return SteadyState(
            latency=latency,
            requests_per_s=rate,
            output_tokens_per_s=rate * traffic.output_tokens,
            queue_growth_per_s=growth,
            batch=max(1.0, own.batch),
            prefill_share=min(1.0, rate * own.stall_s),
            cache_use=min(1.0, (shared + rate * own.total_s * each) / self._kv_tokens),
            capacity=most,
        )


def steady_state(server: Server, traffic: Traffic, profile: Profile) -> SteadyState:
    """Where the server settles. Raises `InputError` for a `misfit`; `predict` never does."""
    return Serving(server, traffic, profile).at(traffic.load)


def bend_load(server: Server, traffic: Traffic, profile: Profile) -> float:
    """`Serving.bend`. `traffic.load` is ignored."""
    return Serving(server, traffic, profile).bend()


def _latency(cost: StepCost, traffic: Traffic, waits: Waits) -> MeanLatency:
    own = waits.own
    decode_s = own.decode_steps * own.decode_step_s + waits.stalls * own.stall_s
    return MeanLatency(
        overhead_s=cost.outside_s(traffic.input_tokens),
        slot_wait_s=waits.slot_s,
        step_wait_s=waits.behind_s,
        prefill_s=own.prefill_s + waits.beside_s,
        tpot_s=decode_s / (traffic.output_tokens - 1) if own.decode_steps else None,
        decode_s=decode_s,
    )
