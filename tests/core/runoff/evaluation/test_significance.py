"""The reference climatology, and the verdicts on skill against it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hydrogui.core.runoff.climatology import DECILES, compute_reference_climatology
from hydrogui.core.runoff.evaluation.scores import compute_scores, compute_scores_at_lead, compute_scores_by_lead
from hydrogui.core.runoff.evaluation.significance import SkillTest, _compute_p_value, judge_leads
from hydrogui.core.timeseries.station_record import StationSeries
from hydrogui.presentation.runoff.skill import describe_backtest_skill
from tests.core.runoff.synthetic import START_MONTH, build_record, generate_flows, run_backtests

FLOWS = generate_flows(600)


@given(st.integers(12, 611), st.sets(st.integers(0, 599), max_size=40), st.integers(0, 500))
def test_reference_is_the_30_preceding_observed_years_of_the_regime(index, gaps, regime_start):
    flows = FLOWS.copy()
    flows[list(gaps)] = np.nan
    series, months = StationSeries("river", START_MONTH, flows), np.array([START_MONTH + index])
    reference = compute_reference_climatology(series, months, START_MONTH + regime_start)
    past = [flows[i] for i in range(index % 12, index, 12) if i >= regime_start and i not in gaps][-30:]
    assert reference.year_counts[0] == len(past)
    np.testing.assert_allclose(reference.deciles[0], np.quantile(past or [np.nan], DECILES))


def test_climatology_model_is_the_rolling_reference():
    flows = FLOWS * np.linspace(2, 1, 600)
    setup = {"training_period": "whole"}
    pairs = run_backtests(build_record(flows), ("climatology",), setup=setup, lead_count=12)["climatology"].test
    expected = [flows[index - 360 : index : 12].mean() for index in pairs.months - START_MONTH]
    np.testing.assert_allclose(pairs.forecast, expected)
    scores = compute_scores(pairs)
    assert (scores.skill, scores.verdict) == (pytest.approx(0), "similar")
    assert scores.climatology_pass_rate == scores.pass_rate


def test_white_noise_beats_climatology_at_no_more_than_one_river_in_twenty():
    claim_count = 0
    for seed in range(20):
        record = build_record(np.random.default_rng(seed).lognormal(3, 0.6, 180))
        scores = compute_scores_by_lead(run_backtests(record, ("best",), lead_count=12)["best"].test)
        claim_count += any(lead_scores.beats_climatology for lead_scores in scores.values())
    assert claim_count <= 1


def test_skill_is_claimed_at_short_leads_and_harm_is_called_worse():
    backtest = run_backtests(build_record(FLOWS[:400]), ("best",), lead_count=12)["best"]
    pairs, factors = backtest.test, np.where(backtest.test.leads >= 11, 2.0, 1.0)
    pairs = replace(pairs, forecast=factors * pairs.forecast, deciles=factors[:, None] * pairs.deciles)
    verdicts = [scores.verdict for scores in compute_scores_by_lead(pairs).values()]
    assert (verdicts[0], verdicts[10:]) == ("better", ["worse", "worse"])
    assert "better" not in verdicts[5:]
    assert verdicts == [compute_scores_at_lead(pairs, lead).verdict for lead in range(1, 13)]
    assert "11–12 months ahead it was worse" in describe_backtest_skill(replace(backtest, test=pairs))


@given(st.lists(st.floats(0, 0.06), min_size=12, max_size=12), st.integers(1, 12))
def test_verdict_does_not_depend_on_longer_leads(p_values, lead_count):
    tests = {lead: SkillTest(0.2, p_value) for lead, p_value in enumerate(p_values, 1)}
    verdicts = judge_leads(tests)
    assert judge_leads(dict(list(tests.items())[:lead_count])) == dict(list(verdicts.items())[:lead_count])
    assert all(verdicts[lead] == "similar" for lead, test in tests.items() if test.better_p_value > 0.05 + 1e-12)


@given(st.integers(0, 999), st.integers(5, 120))
def test_p_value_matches_student_t_test(seed, count):
    differences = np.random.default_rng(seed).normal(0.3, 1, count)
    expected = stats.ttest_1samp(differences, 0, alternative="greater").pvalue
    assert _compute_p_value(differences, np.arange(count)) == pytest.approx(expected, abs=0.004)
