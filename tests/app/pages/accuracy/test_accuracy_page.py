import html
import re
from dataclasses import replace

import pytest
from other_profiles import HOSTILE, cpu_profile

from app.pages.accuracy import accuracy_page
from app.pages.accuracy.accuracy_charts import scatter
from app.pages.accuracy.accuracy_filters import family_name, selections
from app.pages.accuracy.accuracy_groups import Group
from app.pages.accuracy.accuracy_starts import starts
from app.pages.accuracy.accuracy_waves import waves
from app.pages.site import site_outline
from lessons.kit.chart import Dots
from models.fitted.estimate import Estimate
from models.fitted.profile import shipped_profile
from models.fitted.startup_point import StartupPoint
from models.scoring.accuracy import accuracy, compare
from models.setup.catalogue import MODELS

SHIPPED, OWN = shipped_profile(), cpu_profile()
OWN_POINTS = OWN.points[:3]


def page(profile):
    folders = {"assets": "assets", "vendor": "vendor"}
    site = site_outline([], folders) | {"profile": profile}
    return accuracy_page(site)


def words(markup):
    markup = re.sub(r"(?s)<script.*?</script>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def test_the_shipped_page_states_its_verdict_and_its_origin():
    markup, errors = page(SHIPPED), accuracy(SHIPPED)
    text = words(markup)
    assert f"We kept {errors.tpot.points} real runs back" in text
    assert f"{errors.tpot.median:.1%} Median error in the typing speed" in text
    assert f"{errors.ttft.median:.1%} Median error in the pause" in text
    assert f"meet {markup.count('✓')} of {markup.count('✓') + markup.count('✗')} targets" in text
    for aim in ("Bias, dense models", "Runs inside the 90% range", "left out in turn"):
        assert aim in text
    assert "fitted to other people’s published vLLM runs" in text
    assert "exercised it only on a CPU" in text
    assert "another profile" not in text
    for source in SHIPPED.sources:
        assert f"{source.credit} Licence: {source.licence}" in text
    assert markup.partition('class="set-ups"')[2].count("\n<tr><td>") == len(SHIPPED.points)


def test_every_selection_has_just_its_own_runs():
    rows = compare(SHIPPED, SHIPPED.points)
    picked = {
        choice: {id(row.point) for row in chosen}
        for choices, chosen in selections(SHIPPED, rows)
        for choice in choices
    }

    def those(wanted):
        return {id(point) for point in SHIPPED.points if wanted(point)}

    assert picked["", "", "", ""] == those(lambda p: True)
    assert picked["hopper", "qwen", "", ""] == those(
        lambda p: p.gpu in ("h100", "h200") and p.model.startswith("qwen")
    )
    assert picked["", "experts", "", "inferencemax"] == those(
        lambda p: p.source == "inferencemax" and p.model == "gpt-oss-120b"
    )
    assert ("a10g", "kimi", "", "") not in picked


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("llama-3.1-8b", "Llama"),
        ("qwen2.5-7b", "Qwen"),
        ("qwen3-coder-480b", "Qwen"),
        ("gpt-oss-120b", "gpt-oss"),
        ("deepseek-v3", "DeepSeek"),
        ("phi-4-mini", "Phi"),
    ],
)
def test_a_family_is_named_without_its_version(model, family):
    assert family_name(MODELS[model]) == family


def test_the_wave_comes_back_only_with_equal_lengths():
    found = waves(SHIPPED, compare(SHIPPED, [p for p in SHIPPED.points if p.role == "fitted"]))
    assert found.equal_s[-1] > 1.5 * found.varied_s[-1]


def test_the_verdict_follows_the_profile():
    exact = [
        replace(
            c.point, measured_ttft_ms=c.prediction.ttft_ms, measured_tpot_ms=c.prediction.tpot_ms
        )
        for c in compare(SHIPPED, [p for p in SHIPPED.points if p.role == "validation"][:5])
    ]
    text = words(page(replace(SHIPPED, points=tuple(exact))))
    assert "Median error on the runs kept back 0.0% ✓ at most 8% 0.0% ✓ at most 20%" in text
    slower = [replace(p, measured_tpot_ms=2 * p.measured_tpot_ms) for p in exact]
    overloaded = replace(exact[0], arrival="poisson", load=1e5)
    text = words(page(replace(SHIPPED, points=(*slower, overloaded))))
    assert "Median error on the runs kept back 50.0% ✗ at most 8%" in text
    assert "1 got no prediction" in text


def test_published_checks_do_not_vouch_for_a_maintainers_device():
    markup = page(OWN)
    assert f"None of those measurements is on CPU {HOSTILE}." in words(markup)
    assert "3 came from whoever built the site" in words(markup)
    assert "<img src=x" not in markup
    assert "javascript:" not in markup
    assert markup.count("</script>") == markup.count("<script")


@pytest.mark.parametrize(
    "points",
    [
        OWN_POINTS,
        (),
        (replace(OWN_POINTS[0], measured_ttft_ms=None),),
        (replace(OWN_POINTS[0], measured_tpot_ms=None, output_tokens=1),),
        (replace(OWN_POINTS[0], arrival="poisson", load=1e5),),
        (replace(OWN_POINTS[0], model="llama-3.1-70b"),),
        (replace(OWN_POINTS[0], flags=(HOSTILE,), source=HOSTILE),),
    ],
    ids=["own", "none", "no-ttft", "no-tpot", "overloaded", "too-large", "flagged"],
)
def test_with_no_validation_points_nothing_is_claimed(points):
    bare_start = StartupPoint(model="own-tiny", gpu="own-cpu")
    markup = page(replace(OWN, points=points, startup_points=(bare_start,)))
    text = words(markup)
    assert "the targets cannot be judged" in text
    assert not re.search(r"\b(Kept back|nan|None)\b|[✓✗]", text)
    assert "<img src=x" not in markup


def test_a_constant_shows_its_interval_unless_it_was_edited():
    found = Estimate(name="memory_efficiency", device="own-cpu", value=0.5, low=0.41, high=0.62)
    own = replace(OWN, points=OWN_POINTS)
    assert "50% 41% to 62%" in words(page(replace(own, estimates=(found,))))
    assert "41% to" not in words(page(replace(own, estimates=(replace(found, value=0.55),))))


def test_a_batch_that_only_decodes_is_scored_as_one_step():
    point = replace(OWN_POINTS[2], decode_only=True, measured_ttft_ms=None)
    step_s = OWN.cost(OWN.server(point)).step_s(4, 4 * (128 + 32 / 2))
    point = replace(point, measured_tpot_ms=1000 * step_s / 1.25)
    assert "TPOT error is +25%" in words(page(replace(OWN, points=(), step_points=(point,))))


def test_a_chart_puts_measured_across_and_predicted_up():
    group = Group.of(OWN, "fitted", compare(OWN, OWN_POINTS))
    (dots,) = (mark for mark in scatter(OWN, group, "tpot", group).marks if isinstance(mark, Dots))
    assert list(dots.x) == [point.measured_tpot_ms for point in OWN_POINTS]
    assert list(dots.x) == pytest.approx([1.1 * y for y in dots.y])
    assert group.bias("tpot") == pytest.approx(1 / 1.1 - 1)


def test_every_start_is_compared_with_its_log():
    rows = starts(SHIPPED)
    assert sum(row.logs for row in rows) == len(SHIPPED.startup_points)
    assert max(abs(row.kv_tokens.error) for row in rows) < 0.005
    assert max(abs(row.engine_start_s.error) for row in rows) < 0.15
