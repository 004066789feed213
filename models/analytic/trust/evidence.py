"""Which of a profile's fitted set-ups bear on a server, and which are most like it."""

from dataclasses import dataclass
from math import log2

from models.fitted.profile import Profile, same_setup
from models.fitted.setups import Setup, together
from models.setup.architecture import traits
from models.setup.catalogue import GPUS
from models.setup.server import Server

_NEAREST = 3


@dataclass(frozen=True)
class Evidence:
    """A reach is the `together` of some set-ups, and None if there are none."""

    servers: tuple[Server, ...]
    nearest: tuple[Setup, ...]
    close: Setup | None  # the reach of this very set-up, or else of its GPU, or else of them all
    whole: Setup | None


def evidence(profile: Profile, server: Server) -> Evidence:
    """Servers that differ only in the engine's settings have the same."""
    plain = Server(server.model, server.gpu, server.tp, server.weights, server.kv, pp=server.pp)
    return profile.recall(_of_setup, plain)


def _of_setup(profile: Profile, server: Server) -> Evidence:
    """Runs on a device outside the catalogue say nothing of a GPU, nor a GPU's of that device."""
    gpu = server.gpu.id
    servers = {
        setup: measured
        for setup, measured in profile.fitted_servers.items()
        if (setup.gpu in GPUS if gpu in GPUS else setup.gpu == gpu)
    }
    same = [setup for setup, measured in servers.items() if same_setup(measured, server)]
    on_gpu = [setup for setup in servers if setup.gpu == gpu]
    nearest = sorted(servers, key=lambda setup: distance(server, servers[setup]))
    return Evidence(
        servers=tuple(servers.values()),
        nearest=tuple(nearest[:_NEAREST]),
        close=together(same or on_gpu or list(servers)) if servers else None,
        whole=together(list(servers)) if servers else None,
    )


def distance(one: Server, other: Server) -> float:
    """How unlike two set-ups are. Twice the GPUs, or twice the model, counts as 1."""
    a, b = one.gpu, other.gpu
    return (
        (a.id != b.id)
        + 2 * (a.family != b.family)
        + 2 * (a.vendor != b.vendor)
        + abs(log2(a.bandwidth_bytes_per_s / b.bandwidth_bytes_per_s)) / 2
        + (one.model.dimensions != other.model.dimensions)
        + 3 * (bool(one.model.experts) != bool(other.model.experts))
        + len(set(traits(one.model)) ^ set(traits(other.model)))
        + abs(log2(one.model.active_parameters / other.model.active_parameters))
        + abs(log2(one.gpus / other.gpus))
        + (one.pp != other.pp)
        + (one.weights != other.weights)
        + (one.kv != other.kv) / 2
    )
