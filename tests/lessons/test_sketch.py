"""The load lesson shows its formulas' answer while its simulations run."""

import html
import json

import pytest

from app.worker.session import Session
from lessons.load import view
from models.base.errors import InputError
from models.base.units import duration, significant


def messages(session, **values):
    assert session.change(json.dumps(values)) == ""
    return [json.loads(step) for step in session.redraw() if isinstance(step, str)]


def text(message):
    return html.unescape(" ".join(str(event.get("new")) for event in message["patch"]["events"]))


@pytest.fixture
def session():
    session = Session("load")
    assert len(messages(session)) == 1
    return session


def test_a_change_that_needs_a_simulation_is_sketched_first(session):
    _outline, sketch, whole = messages(session, input_tokens=613)
    readouts = whole["state"]["readouts"]
    assert sketch["sketched"] == ["figure.html", "example.md"]
    assert duration(readouts["ttft_ms"] / 1000) in text(sketch)
    assert "Simulating" in text(sketch)
    assert duration(readouts["ttft_p99_ms"] / 1000) in text(whole)
    assert "Simulating" not in text(whole)
    assert len(messages(session, load=15.01)) == 1


def test_a_change_of_every_curve_is_outlined_before_that(session):
    outline, sketch, whole = messages(session, input_tokens=617)
    readouts = whole["state"]["readouts"]
    assert duration(readouts["ttft_ms"] / 1000) in text(outline)
    assert f"takes off past {significant(readouts['bend_load'])} a second" in text(outline)
    for later in ('data-chart="tpot"', 'data-control="load"'):
        assert later not in text(outline)
        assert later in text(sketch)


def test_neither_a_new_load_nor_a_server_that_cannot_start_is_outlined(session):
    for change in ({"load": 21.37}, {"model": "llama-3.1-70b", "weights": "bf16", "tp": 1}):
        assert "data-later" not in "".join(map(text, messages(session, **change)))


def test_a_sketch_is_taken_back_if_the_change_is_then_refused(session, monkeypatch):
    def refuse(*_):
        yield 0.0
        raise InputError("too much")

    [before] = messages(session)
    monkeypatch.setattr(view, "replayed", refuse)
    *_, taken_back, refusal = messages(session, input_tokens=1613)
    assert refusal == {"refusal": "too much"}
    assert duration(before["state"]["readouts"]["ttft_ms"] / 1000) in text(taken_back)
