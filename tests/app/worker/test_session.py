import gc
import json
import weakref

import pytest

from app.worker.session import Session


class Cycle:
    def __init__(self):
        self.own = self


@pytest.fixture
def session():
    gc.disable()
    yield Session("throughput-latency")
    gc.enable()


def test_redraws_that_are_tidied_leave_nothing_for_a_later_one_to_stall_on(session):
    def garbage_after(prompts, tidy):
        gc.collect()
        for tokens in prompts:
            session.change(json.dumps({"input_tokens": tokens}))
            list(session.redraw())
            tidy()
        return gc.collect()

    garbage_after([50], session.tidy)
    assert garbage_after(range(100, 110), session.tidy) < 100
    assert garbage_after(range(200, 210), lambda: None) > 2000


def test_a_cycle_that_outlives_its_redraw_is_freed_in_the_end(session):
    cycle = Cycle()
    watched = weakref.ref(cycle)
    session.tidy()
    del cycle
    session.tidy()
    assert watched() is not None
    for _ in range(250):
        session.tidy()
    assert watched() is None
