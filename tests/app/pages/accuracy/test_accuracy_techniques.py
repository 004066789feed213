"""The simulation against published runs with speculation, routing and pools."""

from statistics import median

import pytest

from app.builder.bundles import course_bundle
from app.builder.site import Plan
from app.pages.accuracy import accuracy_page
from app.pages.accuracy.accuracy_techniques import techniques
from app.pages.site import site_outline
from app.runtime.sources import TECHNIQUE_RUNS
from models.fitted.profile import shipped_profile
from models.readers.case import read_case, read_fleet
from models.readers.table import read_table

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("techniques")]


@pytest.fixture(scope="module")
def found():
    return techniques(shipped_profile(), TECHNIQUE_RUNS.read_bytes())


def test_the_median_tpot_with_speculation_is_within_15_per_cent(found):
    assert found.errors.points == 14
    assert found.errors.median < 0.15
    for method in ("eagle", "ngram"):  # nothing was fitted to the first
        own = [pair for pair in found.speculation if pair.measured.server.speculation == method]
        assert median(abs(pair.error("tpot_p50_ms")) for pair in own) < 0.15


def test_following_the_cache_wins_and_only_the_others_overload(found):
    runs = {(p.measured.fleet.balancer, p.measured.traffic.load): p for p in found.routing}
    for load in (3, 4, 6, 10):
        following = runs["cache-aware", load]
        assert not following.simulated.overloaded
        assert abs(following.error("ttft_ms")) < 0.25
        for other in (runs["random", load], runs["least-loaded", load]):
            assert other.simulated.ttft_ms > 2 * following.simulated.ttft_ms
            if load != 4:  # which is at the very edge
                assert other.simulated.overloaded == other.measured.overloaded == (load > 4)


def test_pools_delay_the_first_token_as_measured(found):
    assert [delay.later for delay in found.delays] == [True] * 4
    for delay in (d for d in found.delays if d.split.measured.traffic.input_tokens == 4096):
        assert delay.added_ms("simulated") == pytest.approx(delay.added_ms("measured"), rel=0.15)


def test_the_misses_that_the_page_explains_are_real(found):
    short, *long = found.delays
    assert 0 < short.added_ms("simulated") < 0.7 * short.added_ms("measured")
    assert all(delay.shared.error("ttft_ms") > 0.1 for delay in long)
    assert any(pair.simulated.overloaded > pair.measured.overloaded for pair in found.pools)
    blind = [p for p in found.routing if p.measured.fleet.balancer != "cache-aware"]
    assert all(pair.error("ttft_ms") < -0.2 for pair in blind if not pair.measured.overloaded)


def test_the_page_shows_them_with_their_misses(found, monkeypatch):
    monkeypatch.setattr("app.pages.accuracy.techniques", lambda *_: found)
    site = site_outline([], {"assets": "a", "vendor": "v"})
    markup = accuracy_page(site | {"profile": shipped_profile(), "technique_runs": b"."})
    misses = [
        p for p in found.routing + found.pools if p.measured.overloaded != p.simulated.overloaded
    ]
    assert markup.count('aria-label="a miss"') == len(misses) > 0
    assert f"<b>{found.errors.median:.1%}</b>" in markup
    assert ("That choice matters" in markup) == found.lasting.simulated.overloaded


def test_no_lesson_downloads_the_runs():
    settings = Plan().settings
    without = {name: data for name, data in settings.items() if data != TECHNIQUE_RUNS.read_bytes()}
    assert len(without) == len(settings) - 1
    assert course_bundle(settings, {}) == course_bundle(without, {})


def test_every_published_row_is_read_and_ours_are_among_them(shared):
    def cases(path):
        rows = read_table(path.read_bytes(), path.name).rows
        waits = [(row["measured_ttft_ms"], row["measured_tpot_p50_ms"]) for row in rows]
        return [(*read_case(r), *read_fleet(r), w) for r, w in zip(rows, waits, strict=True)]

    def plain(case):
        server, traffic, fleet, *rest = case
        return server, traffic, fleet.balancer, fleet.replicas, fleet.prefill_replicas, rest

    published = [plain(case) for case in cases(shared / "runs/techniques.csv")]
    assert len(published) == 98
    assert all(plain(case) in published for case in cases(TECHNIQUE_RUNS))
