"""The lesson's arithmetic gives the same bits in Pyodide as in CPython."""

import itertools

import pytest
from lessons_under_test import SLUGS

from lessons.nondeterminism import LESSON

pytestmark = pytest.mark.skipif(LESSON.slug not in SLUGS, reason="the site lacks this lesson")


@pytest.fixture
def reader(warm):
    with warm.at(LESSON.slug):
        yield warm


def test_the_browser_computes_the_same_bits(reader):
    for precision, (lead, draw, batch) in itertools.product(
        ("bf16", "fp16", "fp32"), [(0.02, 11, 8), (1e-6, 52, 4), (0, 1_000, 8)]
    ):
        settings = {"precision": precision, "lead": lead, "draw": draw, "batch": batch}
        reader.set(**settings)
        assert reader.get()["readouts"] == LESSON.at(**settings).readouts()
