"""Skill on the shared rivers, through `hydrogui compare` and the shared scorer."""

import io
import runpy
from contextlib import redirect_stdout
from dataclasses import replace

import numpy as np
import pandas as pd

from hydrogui import cli
from hydrogui.core.decomposition.settings import DecompositionTuning
from hydrogui.core.resources import SAMPLE_STATION_FILE
from hydrogui.core.runoff.evaluation.backtest import compare_models
from hydrogui.core.runoff.evaluation.scores import compute_scores
from hydrogui.core.runoff.forecast import forecast_stations
from hydrogui.core.runoff.products.period_forecast import summarize_period
from hydrogui.core.runoff.settings import PAPER_MODELS, ComparisonSettings, ForecastSettings, ModelSetup
from hydrogui.core.tables import read_record
from hydrogui.core.timeseries.station_record import StationRecord
from tests.benchmarks.measure import Measurement, require_shared_data, use_temporary_home

SEASONS = ((1, 3), (4, 7), (1, 6), (1, 12))  # first and last lead


def _score_backtests(paths, home, models, predictors):
    """Return, for each model, the rivers' scores grouped by lead."""
    score_river = runpy.run_path(str(require_shared_data().parent / "score_forecasts.py"))["score_river"]
    rows = {model: [] for model in models}
    for path in paths:
        arguments = [
            "compare",
            str(path),
            "--station",
            "flow",
            "--models",
            ",".join(models),
            "-o",
            str(home / "out.csv"),
        ]
        if predictors and "precip" in pd.read_csv(path, nrows=0):
            arguments += ["--predictors", "precip,temp"]
        with redirect_stdout(io.StringIO()):
            assert cli.main([*arguments, "--test-months", "120", "--leads", "12"]) == 0
        for model in models:
            rows[model] += score_river(path.parents[1] / "monthly" / path.name, home / "out.csv", model)
    return {model: pd.DataFrame(scores).groupby("lead") for model, scores in rows.items()}


def _summarize_skill(label, by_lead, targets):
    for lead, rivers in by_lead:
        yield Measurement(f"{label}, lead {lead}: mean skill", rivers.skill.mean(), "", at_least=targets.get(lead))
        yield Measurement("  inside the 10–90 % interval", 100 * rivers.in_10_90.mean(), "%", at_least=75, at_most=85)
    yield Measurement("  worst river at lead 1", by_lead.get_group(1).skill.min(), "", at_least=-0.05)
    yield Measurement("  median NSE at lead 1", by_lead.get_group(1).nse.median(), "")


def _measure_past_only(directory, home):
    monthly, daily = (sorted((directory / step).glob("*.csv")) for step in ("monthly", "daily"))
    baseline_skills = (
        pd.read_csv(directory / "peers.csv").query("peer == 'chronos2'").groupby("lead").skill.mean().to_dict()
    )
    flow_only = _score_backtests(monthly, home, (*PAPER_MODELS, "best"), predictors=False)
    for model in PAPER_MODELS:
        rivers, target = flow_only[model].get_group(1), 0.195 if model == "vmd-lssvm" else None
        yield Measurement(f"{model}, lead 1: mean skill", rivers.skill.mean(), "", at_least=target)
        yield Measurement("  median NSE", rivers.nse.median(), "")
    yield from _summarize_skill("best, flow alone", flow_only["best"], baseline_skills | {1: 0.215})
    yield from _summarize_skill(
        "best, with predictors", _score_backtests(monthly, home, ("best",), True)["best"], baseline_skills | {1: 0.245}
    )
    yield from _summarize_skill(
        "best, daily with predictors", _score_backtests(daily, home, ("best",), True)["best"], {1: 0.295}
    )


def _measure_published(records):
    setup = ModelSetup(DecompositionTuning(parameter_source="ceemdan"))  # the default of `--protocol published`
    backtests_by_river = [
        compare_models(record, ComparisonSettings(("flow",), protocol="published", setup=setup)).backtests
        for record in records
    ]
    nse = np.array(
        [
            [compute_scores(backtest.test).nse for backtest in river if backtest.protocol == "published"]
            for river in backtests_by_river
        ]
    )
    *other_medians, vmd_median = np.median(nse, axis=0)
    for model, median in zip(PAPER_MODELS, other_medians, strict=False):
        yield Measurement(f"published {model}, 24 test months: median NSE", median, "")
    yield Measurement(
        "published vmd-lssvm, 24 test months: median NSE", vmd_median, "", at_least=max(0.81, *other_medians)
    )


def _measure_season_coverage(records):
    is_covered = []
    for record in records:
        station = replace(record["flow"], unit="m³")
        # Every seventh month of the last eleven years, which covers every calendar month.
        for observed_count in range(len(station.values) - 12, len(station.values) - 132, -7):
            truncated = replace(record, series=(replace(station, values=station.values[:observed_count]),))
            (forecast,) = forecast_stations(truncated, ForecastSettings()).forecasts
            row = []
            for first, last in SEASONS:
                deciles = summarize_period(
                    forecast, forecast.last_observed_month + first, forecast.last_observed_month + last
                ).deciles
                row.append(
                    deciles[0]
                    <= station.values[observed_count + first - 1 : observed_count + last].sum()
                    <= deciles[-1]
                )
            is_covered.append(row)
    for (first, last), percent in zip(SEASONS, 100 * np.mean(is_covered, axis=0), strict=True):
        yield Measurement(f"totals of leads {first} to {last} inside the 10–90 % interval", percent, "%", 75, 85)


def _measure_holdout(label, stations):
    settings = ComparisonSettings(models=("best",), test_months=120, lead_count=12)
    tests = [compare_models(StationRecord("", (station,)), settings).backtests[0].test for station in stations]
    for lead in (1, 3, 6, 12):
        scores = [compute_scores(test.select_lead(lead)) for test in tests]
        yield Measurement(f"best, {label}, lead {lead}: mean skill", np.mean([score.skill for score in scores]), "")
        yield Measurement(
            "  inside the 10–90 % interval", np.mean([score.coverage[-1] for score in scores]), "%", 75, 85
        )


def run_benchmark():
    directory = require_shared_data() / "runoff"
    records = [read_record(path) for path in sorted((directory / "monthly").glob("*.csv"))]
    with use_temporary_home() as home:
        yield from _measure_past_only(directory, home)
        yield from _measure_holdout(
            "ten years earlier", [replace(record["flow"], values=record["flow"].values[:-120]) for record in records]
        )
        yield from _measure_holdout("the sample's gauges", read_record(SAMPLE_STATION_FILE).stations)
        yield from _measure_season_coverage(records)
        yield from _measure_published(records)
