"""How often skill is claimed on white noise and on real rivers, and the calibration of basin totals."""

from dataclasses import replace
from itertools import product

import numpy as np

from hydrogui.core.resources import SAMPLE_STATION_FILE
from hydrogui.core.runoff.evaluation.backtest import compare_models
from hydrogui.core.runoff.evaluation.scores import compute_scores_by_lead, compute_verdicts
from hydrogui.core.runoff.forecast import forecast_stations
from hydrogui.core.runoff.products.display import DisplaySettings
from hydrogui.core.runoff.settings import ComparisonSettings, ForecastSettings
from hydrogui.core.tables import read_record
from hydrogui.core.timeseries.station_record import StationRecord, StationSeries
from tests.benchmarks.measure import Measurement, require_shared_data, use_temporary_home

NOISE_RIVER_COUNT = 300
YEAR_COUNTS = (12, 20, 30, 40, 70)
BASINS = (  # neighbouring rivers
    ("us_10296000_west_walker", "us_10312000_carson"),
    ("us_09430500_gila", "us_09444500_san_francisco"),
    ("usbr_09382000_paria", "usbr_09402000_little_colorado"),
)


def _run_backtest(station):
    comparison = compare_models(StationRecord("", (station,)), ComparisonSettings(models=("best",), lead_count=12))
    return comparison.backtests[0].test


def _has_claim(station):
    return "better" in compute_verdicts(_run_backtest(station)).values()


def _generate_noise(seed):
    """Return normal, log-normal or seasonal log-normal flows without any memory."""
    rng, count = np.random.default_rng(seed), 12 * YEAR_COUNTS[seed % len(YEAR_COUNTS)]
    season = np.exp(np.sin(np.arange(count) * np.pi / 6))
    flows = (rng.normal(20, 2, count), rng.lognormal(3, 0.6, count), rng.lognormal(3, 0.9, count) * season)[seed % 3]
    return StationSeries("noise", 12 * 1950, flows)


def _truncate(station, last_month):
    return replace(station, values=station.values[: last_month + 1 - station.start], daily=None)


def _measure_basin_coverage(basins):
    """Issue every seventh month of the last twenty years, and total leads 1 and 1 to 4."""
    is_covered = []
    for stations, offset in product(basins, range(4, 244, 7)):
        last_month = min(station.end for station in stations) - offset
        record = StationRecord("", tuple(_truncate(station, last_month) for station in stations))
        traces = np.array([item.traces for item in forecast_stations(record, ForecastSettings(lead_count=4)).forecasts])
        shuffled = np.array([np.random.default_rng(seed).permutation(rows) for seed, rows in enumerate(traces)])
        observed = sum(station.values[last_month + 1 - station.start :][:4] for station in stations).cumsum()
        low, high = np.quantile(np.array([traces, shuffled]).sum(axis=1).cumsum(axis=2), [0.1, 0.9], axis=1)
        is_covered.append((low <= observed) & (observed <= high))
    correlated, independent = 100 * np.mean(is_covered, axis=0)
    for index in (0, 3):
        name = f"basin totals of leads 1 to {index + 1} inside the 10–90 % interval"
        yield Measurement(name, correlated[index], "%", 74, 86)
        yield Measurement("  if the stations were independent", independent[index], "%")


def run_benchmark():
    with use_temporary_home():
        claims = [_has_claim(_generate_noise(seed)) for seed in range(NOISE_RIVER_COUNT)]
        yield Measurement(
            f"{len(claims)} white-noise rivers: better at any lead", 100 * np.mean(claims), "%", at_most=5
        )
        directory = require_shared_data()
        noise = read_record(directory / "misread" / "assumptions" / "white_noise.csv").stations
        yield Measurement("white_noise.csv: stations better at any lead", sum(map(_has_claim, noise)), "", at_most=1)
        paths = sorted((directory / "runoff" / "monthly").glob("*.csv"))
        rivers = {path.stem: replace(read_record(path)["flow"], name=path.stem) for path in paths}
        scores = [compute_scores_by_lead(_run_backtest(river))[1] for river in rivers.values()]
        yield Measurement("real rivers better at lead 1", sum(item.beats_climatology for item in scores), "", 20)
        skillful = [item.beats_climatology for item in scores if item.skill >= 0.2]
        yield Measurement(f"  among the {len(skillful)} with a skill of at least 0.2", sum(skillful), "")
        huaxian = rivers["cn_huaxian"]
        record = StationRecord("", (_truncate(huaxian, huaxian.end - (huaxian.end - 3) % 12),))
        (forecast,) = forecast_stations(record, ForecastSettings(include_backtest=True)).forecasts
        season = DisplaySettings(season=(5, 8)).summarize_season(forecast).scores
        yield Measurement(f"Huaxian, June to September from April ({season.verdict}): NSE", season.nse, "")
        basins = [[rivers[name] for name in names] for names in BASINS]
        yield from _measure_basin_coverage([*basins, read_record(SAMPLE_STATION_FILE).stations[:2]])
