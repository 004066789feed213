import pytest

from models.analytic.load_curve import landmarks, requests_inside, seats_taken, sweep
from models.fitted.profile import shipped_profile
from models.setup.catalogue import GPUS, MODELS
from models.setup.server import Server
from models.setup.traffic import Traffic

SERVER = Server(MODELS["llama-3.1-8b"], GPUS["h100"])


def swept(arrival):
    case = (SERVER, Traffic(600, 300, arrival), shipped_profile())
    marks = landmarks(*case)
    return marks, sweep(*case, marks, 1.5 * marks.full)


@pytest.mark.parametrize("arrival", ["poisson", "even"])
def test_an_open_sweep_is_overloaded_from_capacity_on(arrival):
    marks, states = swept(arrival)
    assert list(states) == sorted(states)
    assert {0, marks.bend, marks.full, 1.5 * marks.full} <= states.keys()
    assert all(state.overloaded == (load >= marks.full) for load, state in states.items())


@pytest.mark.parametrize("arrival", ["poisson", "even", "closed"])
def test_a_rough_sweep_has_the_same_ends_and_bend_in_a_third_of_the_loads(arrival):
    marks, fine = swept(arrival)
    case = (SERVER, Traffic(600, 300, arrival), shipped_profile())
    rough = sweep(*case, marks, 1.5 * marks.full, rough=True)
    assert list(rough) == sorted(rough)
    assert len(rough) < len(fine) / 3
    for load in (marks.lowest, marks.bend, marks.full, 1.5 * marks.full):
        assert rough[load] == fine[load]


def test_littles_law_finds_every_user_of_a_closed_loop():
    _, states = swept("closed")
    assert min(states) == 1
    for users, state in states.items():
        assert requests_inside(state.requests_per_s, state.latency.e2e_s) == pytest.approx(users)


def test_the_seats_fill_from_none_to_all():
    marks, states = swept("poisson")
    taken = [seats_taken(state) for state in states.values()]
    assert taken == sorted(taken)
    assert (taken[0], taken[-1]) == (0, pytest.approx(SERVER.max_batch))
    assert seats_taken(marks.at_bend) == pytest.approx(marks.at_bend.batch, rel=0.02)
