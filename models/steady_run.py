"""Simulates the steady traffic that the load model describes, for its percentiles."""

from math import ceil

from models.load import steady_state
from models.profile import Profile
from models.server import Server
from models.sim import Arrivals, Request, Summary, simulation, summarise
from models.sim.settings import MAX_TIME_S
from models.traffic import Traffic
from models.work import Work

_WARM_UP_STAYS = 3  # an empty engine takes a few replies' time to fill


def run_length(server: Server, traffic: Traffic, profile: Profile, requests: int) -> int | None:
    """The requests that `steady_run` sends in order to count `requests`; None if it cannot."""
    steady = steady_state(server, traffic, profile)
    if not steady.latency or not traffic.load:
        return None
    if traffic.arrival == "closed":
        return ceil(traffic.load * profile.step_on(server.gpu.id).requests_per_user)
    sent = requests + ceil((_WARM_UP_STAYS + 1) * traffic.load * steady.latency.e2e_s)
    return sent if sent / traffic.load < MAX_TIME_S / 10 else None


def steady_run(
    server: Server,
    traffic: Traffic,
    profile: Profile,
    requests: int,
    seed: int = 1,
    spread: float = 0.0,
) -> Work[Summary | None]:
    """Sum up about `requests` requests, after a warm-up and before the engine drains.

    A closed loop is run as the load model assumes: whole, with its opening wave. The result is
    None with no traffic, and under overload, where waits depend only on how long a run lasts.
    """
    sent = run_length(server, traffic, profile, requests)
    latency = steady_state(server, traffic, profile).latency
    if not sent or not latency:
        return None
    arrivals = Arrivals(traffic, MAX_TIME_S, seed=seed, spread=spread, max_requests=sent)
    if arrivals.closed:
        return summarise((yield from simulation(server, profile, arrivals)))
    # Near capacity a rate that is 1% out by chance moves the waits by 10%, so make it exact.
    drawn, duration_s = list(arrivals.requests()), sent / traffic.load
    stretch = duration_s / drawn[-1].arrival_s if traffic.arrival == "poisson" else 1.0
    exact = [Request(request.arrival_s * stretch, *request[1:]) for request in drawn]
    run = yield from simulation(server, profile, exact)
    return summarise(run, _WARM_UP_STAYS * latency.e2e_s, duration_s - latency.e2e_s)
