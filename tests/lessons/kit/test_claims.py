from types import SimpleNamespace

import pytest

from lessons.kit.content import broken_claims


def test_a_claim_about_a_latency_that_an_overloaded_server_lacks_is_broken():
    claims = SimpleNamespace(holds=["ttft_s < 1", "2 * ttft_s > 1", "rate > 1"])
    assert broken_claims(claims, {"ttft_s": None, "rate": 2}) == claims.holds[:2]


def test_a_mistyped_claim_is_an_error():
    with pytest.raises(TypeError):
        broken_claims(SimpleNamespace(holds=["limit < 1"]), {"limit": "compute"})
