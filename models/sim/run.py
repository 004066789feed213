"""Runs a simulation: takes the events in order of time until every request has ended."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import inf
from operator import attrgetter
from typing import NamedTuple

from models.base.bounds import quoted, require_number
from models.base.errors import InputError
from models.base.work import Work, finish
from models.engine.memory import BLOCK_TOKENS
from models.engine.pipeline import pipelined
from models.engine.prefix_cache import text_tokens
from models.engine.step import StepCost
from models.engine.techniques.transfer import prefill_server, transfer_s
from models.fitted.profile import Profile
from models.setup.server import Server
from models.sim.arrivals import MAX_REQUESTS, Arrivals, Request, Segments, check_request
from models.sim.policies import Policies
from models.sim.pools import Links, PrefillPool, prefill_number
from models.sim.replica.job import Job
from models.sim.replica.recorder import Recorder
from models.sim.replica.worker import Worker
from models.sim.results import Run
from models.sim.scaling import Scaler
from models.sim.senders import Sender, Timetable, Users
from models.sim.service import Service
from models.sim.settings import MAX_TIME_S, Engine, Fleet, Limits, limits_of, link_of
from models.sim.timers import Timers

_VLLM, _ONE_REPLICA, _USUAL = Engine(), Fleet(), Policies()
# About 50 ms of work in Pyodide. Recording, policies and naming small blocks make an event dearer.
_EVENTS_PER_YIELD, _RECORDED_EVENTS_PER_YIELD, _CACHED_EVENTS_PER_YIELD = 2500, 200, 50


def simulate(
    server: Server,
    profile: Profile,
    requests: Arrivals | Sequence[Request],
    engine: Engine = _VLLM,
    fleet: Fleet = _ONE_REPLICA,
    *,
    record_steps: bool = False,
    sample_s: float | None = None,
    policies: Policies = _USUAL,
    watched: Sequence[Segments] = (),
) -> Run:
    """Serve the requests.

    `sample_s` asks for the queues' lengths at that interval, and for how much of each text in
    `watched` the prefix caches hold.
    """
    return finish(
        simulation(
            server,
            profile,
            requests,
            engine,
            fleet,
            record_steps=record_steps,
            sample_s=sample_s,
            policies=policies,
            watched=watched,
        )
    )


def simulation(
    server: Server,
    profile: Profile,
    requests: Arrivals | Sequence[Request],
    engine: Engine = _VLLM,
    fleet: Fleet = _ONE_REPLICA,
    *,
    record_steps: bool = False,
    sample_s: float | None = None,
    policies: Policies = _USUAL,
    watched: Sequence[Segments] = (),
) -> Work[Run]:
    """The same as `simulate`, but it yields the share done now and then."""
    given = (("engine", engine, Engine), ("fleet", fleet, Fleet), ("policies", policies, Policies))
    for name, value, kind in given:
        if not isinstance(value, kind):
            raise InputError(f"{name} must be of type {kind.__name__}, not {quoted(value)}")
    if sample_s is not None:
        require_number("sample_s", sample_s, 1e-6, MAX_TIME_S)
    cost, limits = _replica(server, profile, engine)
    senders = yield from _senders(requests, cost)
    recorder = Recorder() if record_steps else None

    def new_worker(number: int) -> Worker:
        return Worker(number, cost, engine, limits, recorder, policies)

    links = _links(server, profile, fleet, senders) if fleet.prefill_replicas else None
    service = Service(fleet, limits, new_worker, links or senders, policies)
    scaler = Scaler(service, fleet, policies.scale)
    timers = Timers(service, fleet, sample_s, recorder, scaler, _probes(watched, sample_s))
    stages = [_Stage(service, links or senders, timers)]
    if links:
        its_cost, its_limits = _replica(prefill_server(server, fleet.prefill_tp), profile, engine)

        def reader(n: int) -> Worker:
            return Worker(n, its_cost, engine, its_limits, recorder, policies, prefill_number(n))

        own, fixed = replace(fleet, replicas=fleet.prefill_replicas), replace(policies, scale=None)
        pool = PrefillPool(own, its_limits, reader, senders, fixed, (links, service))
        its_timers = Timers(pool, own, sample_s, None, Scaler(pool, own, None))
        stages.insert(0, _Stage(pool, senders, its_timers))
    pace = _RECORDED_EVENTS_PER_YIELD if recorder or policies != _USUAL else _EVENTS_PER_YIELD
    if engine.prefix_caching:
        pace = min(pace, _CACHED_EVENTS_PER_YIELD * -(-limits.block_tokens // BLOCK_TOKENS))
    while (now_s := _run_stages(pace, stages)) < inf:
        yield min(1.0, senders.share_done(len(service.outcomes), now_s))
    outcomes = service.outcomes
    end_s = outcomes[-1].end_s if outcomes else 0.0
    duration_s = end_s
    if isinstance(requests, Arrivals) and len(outcomes) != requests.max_requests:
        duration_s = requests.duration_s
    steps = tuple(recorder.steps) if recorder else ()
    *before, samples = (stage.timers.samples_until(max(duration_s, end_s)) for stage in stages)
    changes = tuple(service.changes)
    outcomes.sort(key=attrgetter("id"))
    caches = tuple(timers.caches[: len(samples)])
    run = Run(tuple(outcomes), duration_s, end_s, limits, steps, samples, changes, caches=caches)
    return (
        replace(run, transfers=tuple(links.transfers), prefill_samples=before[0]) if links else run
    )


class _Stage(NamedTuple):
    """A service, with whatever sets it in motion."""

    service: Service
    senders: Sender
    timers: Timers

    def next_s(self) -> float:
        """When it next has something to do for a request."""
        service, senders, _ = self
        next_s = min(senders.next_s, *service.wakes_s)
        for due_s, job in service.deadlines:
            if not job.ended:
                return min(next_s, due_s)
        return next_s


def _replica(server: Server, profile: Profile, engine: Engine) -> tuple[StepCost, Limits]:
    cost, limits = profile.cost(server), limits_of(server, profile, engine)
    if cost.stages > 1:  # whose micro-batches are cut by the budget in force
        cost = replace(pipelined(cost), token_budget=limits.token_budget)
    return cost, limits


def _probes(watched: Sequence[Segments], sample_s: float | None) -> list[Job]:
    """Requests that are never sent. Each has one token more, as a prompt's last is never reused."""
    if watched and sample_s is None:
        raise InputError("watched texts are looked up in each sample, so they need sample_s")
    return [Job(-1, Request(0, text_tokens(text) + 1, 1, text)) for text in watched]


def _links(server: Server, profile: Profile, fleet: Fleet, users: Sender) -> Links:
    sending_s = partial(transfer_s, server, bytes_per_s=link_of(server, profile, fleet))
    return Links(users, profile.cost(server).outside_s, sending_s)


def _run_stages(count: int, stages: list[_Stage]) -> float:
    """As `_run_events`, for one service or for pools that share a clock."""
    if len(stages) == 1:
        return _run_events(count, *stages[0])
    first, second = stages  # at the same instant, the first goes first
    now_s = inf
    for _ in range(count // 2):
        first_s, second_s = first.next_s(), second.next_s()
        now_s, stage = (first_s, first) if first_s <= second_s else (second_s, second)
        if now_s == inf and not (first.service.held or second.service.held):
            break
        timers = first.timers if first.timers.next_s <= second.timers.next_s else second.timers
        now_s = timers.ring() if timers.next_s <= now_s else _run_events(1, *stage)
    return now_s


def _run_events(count: int, service: Service, senders: Sender, timers: Timers) -> float:
    """Handle some events. Returns the time reached, or infinity when there are no more.

    At the same instant, timers come first, then arrivals, then time-outs, then steps.
    """
    wakes_s, deadlines = service.wakes_s, service.deadlines
    now_s = inf
    for _ in range(count):
        while deadlines and deadlines[0][1].ended:
            deadlines.popleft()
        deadline_s = deadlines[0][0] if deadlines else inf
        arrival_s = senders.next_s
        wake_s = min(wakes_s)
        now_s = arrival_s if arrival_s < wake_s else wake_s
        if deadline_s < now_s:
            now_s = deadline_s
        if timers.next_s <= now_s:
            if now_s == inf and not service.held:
                break
            now_s = timers.ring()
        elif arrival_s == now_s:
            if job := senders.send():
                service.arrive(job, now_s)
        elif deadline_s == now_s:
            service.time_out(deadlines.popleft()[1], now_s)
        else:
            service.wake(now_s)
    return now_s


def _senders(requests: Arrivals | Sequence[Request], cost: StepCost) -> Work[Sender]:
    if isinstance(requests, Arrivals):
        if requests.closed:
            return Users(requests, cost)
        return Timetable(enumerate(requests.requests()), requests.expected_requests, cost)
    if not isinstance(requests, Sequence):
        raise InputError(f"requests must be Arrivals or a list of Request, not {quoted(requests)}")
    if len(requests) > MAX_REQUESTS:
        raise InputError(f"a run may have at most {MAX_REQUESTS:,} requests")
    for number, request in enumerate(requests):
        check_request(number, request)
        if (number + 1) % _EVENTS_PER_YIELD == 0:
            yield 0.0
    in_order = sorted(enumerate(requests), key=lambda numbered: numbered[1].arrival_s)
    return Timetable(iter(in_order), len(requests), cost)
