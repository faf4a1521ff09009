from dataclasses import replace

import HydroErr
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.runoff.climatology import DECILES, Climatology
from hydrogui.core.runoff.evaluation.scores import PassRule, Scores, compute_scores, compute_scores_by_calendar_month
from hydrogui.core.runoff.results import ForecastPairs
from tests.core.runoff.synthetic import generate_flows

CLIMATOLOGY = Climatology.from_flows(np.arange(0, 101, 10.0).repeat(12), 0)  # every month: 0, 10, … 100


def build_pairs(observed, forecast, decile_spacing=1.0):
    forecast, count = np.array(forecast, float), len(forecast)
    deciles = forecast[:, None] + decile_spacing * np.arange(-4, 5)
    climatology = CLIMATOLOGY.select_rows(np.arange(count) % 12)
    return ForecastPairs(
        np.arange(count), np.ones(count, int), np.array(observed, float), forecast, deciles, climatology
    )


@given(st.integers(0, 999), st.integers(3, 200))
def test_error_metrics_match_hydroerr(seed, count):
    observed, forecast = generate_flows(count, seed), generate_flows(count, seed + 1)
    scores = compute_scores(build_pairs(observed, forecast))
    expected = [metric(forecast, observed) for metric in (HydroErr.mae, HydroErr.rmse, HydroErr.mape, HydroErr.nse)]
    assert [scores.mae, scores.rmse, scores.mape, scores.nse] == pytest.approx(expected)
    assert scores.kge == pytest.approx(HydroErr.kge_2009(forecast, observed))


def test_scores_match_manual_calculation():
    pairs = build_pairs([50, 0, np.nan, 100], [50, 2.5, 7, 70])
    scores = compute_scores(pairs)
    assert (scores.pair_count, scores.unscored_count, scores.zero_flow_count) == (3, 1, 1)
    assert scores.mape == pytest.approx(15)
    assert scores.bias == pytest.approx(100 * -27.5 / 150)
    assert scores.coverage == pytest.approx((100 / 3, 100 / 3, 200 / 3, 200 / 3))
    # The pinball losses, summed over the deciles, are 4, 7.25 and 129, against 40, 165 and 165 for climatology.
    assert scores.skill == pytest.approx(1 - 140.25 / 370)
    assert scores.pass_rate == pytest.approx(200 / 3)
    assert compute_scores(pairs, PassRule("range", 30)).pass_rate == 100
    assert compute_scores(pairs, PassRule("observed", 20)).pass_rate == pytest.approx(100 / 3)
    assert [monthly.pair_count for monthly in compute_scores_by_calendar_month(pairs)] == [1, 1, 0, 1, *[0] * 8]


def test_insignificant_skill_does_not_beat_climatology():
    observed = np.random.default_rng(0).uniform(0, 100, 24)
    pairs = build_pairs(observed, np.full(24, 50), decile_spacing=10)
    pairs.deciles[0] = observed[0]
    assert compute_scores(pairs).skill > 0.01
    assert not compute_scores(pairs).beats_climatology
    assert compute_scores(build_pairs(observed, observed)).beats_climatology


@pytest.mark.parametrize(
    ("nse", "rate", "grade"), [(0.9, 85, "A"), (0.899, 84.9, "B"), (0.5, 60, "C"), (0.49, 59, ""), (np.nan, np.nan, "")]
)
def test_grade_boundaries(nse, rate, grade):
    scores = replace(Scores(1), nse=nse, pass_rate=rate)
    assert scores.nse_grade == scores.pass_grade == grade


def test_invalid_pass_rule_is_rejected():
    with pytest.raises(InputError):
        PassRule(percent=0)


@given(st.integers(0, 11), st.sets(st.integers(0, 99), max_size=30))
def test_climatology_is_computed_per_calendar_month(start, gaps):
    flows = generate_flows(400)
    flows[list(gaps)] = np.nan
    march, climatology = flows[(2 - start) % 12 :: 12], Climatology.from_flows(flows, start)
    np.testing.assert_allclose(climatology.deciles[2], np.nanquantile(march, DECILES))
    assert (climatology.means[2], climatology.ranges[2]) == pytest.approx(
        (np.nanmean(march), np.nanmax(march) - np.nanmin(march))
    )
