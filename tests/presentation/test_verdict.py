from dataclasses import replace

import numpy as np
import pytest

from hydrogui.core.runoff.evaluation.scores import PassRule
from hydrogui.presentation.formatting import format_cell
from hydrogui.presentation.runoff.comparison import build_errors_table, build_score_table
from hydrogui.presentation.runoff.skill import describe_backtest_skill
from hydrogui.presentation.runoff.verdict import build_significance_table, describe_best_model
from tests.core.runoff.synthetic import (
    build_daily_record,
    build_record,
    generate_daily_columns,
    generate_flows,
    run_backtests,
)


@pytest.fixture
def backtests():
    return run_backtests(build_record(generate_flows(240)), test_months=120)


def replace_forecasts(backtest, model, errors):
    forecast = backtest.test.observed + errors
    return replace(
        backtest, model=model, test=replace(backtest.test, forecast=forecast, deciles=np.tile(forecast, (9, 1)).T)
    )


@pytest.mark.parametrize(("scale", "expected"), [(5, "significantly better than LSSVM"), (1.02, "not significantly")])
def test_verdict_names_only_significant_differences(backtests, scale, expected):
    errors = np.random.default_rng(0).normal(size=120)
    pairs = ("lssvm", scale * errors[::-1]), ("vmd-lssvm", errors)
    models = [replace_forecasts(backtests["lssvm"], *pair) for pair in pairs]
    message, beats_climatology = describe_best_model([*models, backtests["climatology"]])
    assert message.startswith("VMD-LSSVM did best") and expected in message and beats_climatology


def test_significance_table_covers_a_lead_without_pairs():
    backtests = run_backtests(build_record(generate_flows()), test_months=2, lead_count=2)
    rows = build_significance_table(list(backtests.values()), 2).rows
    assert len(rows) == 2 and np.isnan([row[3:] for row in rows]).all()


def test_hindcast_has_no_grade_in_score_tables():
    hindcast = run_backtests(build_record(generate_flows()), ("vmd-lssvm",), protocol="published")["vmd-lssvm"]
    for table in (build_score_table([hindcast], PassRule()), build_errors_table([hindcast], PassRule())):
        text = " ".join(" ".join(map(format_cell, row, table.columns, strict=True)) for row in table.rows)
        assert "VMD-LSSVM" in text and "Grade" not in text and "Below" not in text


@pytest.mark.parametrize("issue_day", [None, 25])
def test_skill_from_observed_days_is_labeled(issue_day):
    record = build_daily_record(generate_daily_columns(156))
    backtests = list(run_backtests(record, issue_day=issue_day, test_months=24, lead_count=2).values())
    for message in (describe_best_model(backtests)[0], describe_backtest_skill(backtests[0])):
        assert ("observed days 1 to 25" in message) == bool(issue_day)
    assert "observed days" not in describe_best_model(backtests, lead=2)[0]
    for lead in (1, 2):
        skills = {row[0]: row[1] for row in build_score_table(backtests, PassRule(), lead).rows}
        if issue_day and lead == 1:
            assert "Climatology" not in skills and skills["Observed days + climatology"] > 0.5
        else:
            assert skills["Climatology"] == pytest.approx(0, abs=1e-9)
