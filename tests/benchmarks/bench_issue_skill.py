"""Skill of mid-month issues and of precipitation outlooks on the shared daily rivers, through `hydrogui compare`."""

import io
import runpy
from contextlib import redirect_stdout

import numpy as np
import pandas as pd

from hydrogui import cli
from tests.benchmarks.measure import Measurement, require_shared_data, use_temporary_home

# The label, the lead that is scored, the options, and the target for the last decade.
CASES = (
    ("month end", 1, (), 0.312),
    ("this month from day 10", 1, ("--issue-day", "10"), 0.56),
    ("next month from day 25", 2, ("--issue-day", "25"), 0.275),
    ("synthetic outlook, correlation 0.7", 1, ("--outlook", "outlook_0.7"), 0.385),
    ("synthetic outlook, correlation 0", 1, ("--outlook", "outlook_0"), None),
)


def _add_outlooks(days, seed):
    """Mix each month's standardized square-root precipitation with noise, and repeat the result on each day."""
    months = days.index.to_period("M")
    roots = np.sqrt(days.precip.groupby(months).mean())
    means, stds = (roots.groupby(roots.index.month).transform(name) for name in ("mean", "std"))
    noise = np.random.default_rng(seed).normal(size=len(roots))
    for correlation in (0.7, 0):
        mixed = correlation * (roots - means).fillna(0) + np.sqrt(1 - correlation**2) * stds * noise
        days[f"outlook_{correlation}"] = ((means + mixed).clip(lower=0) ** 2).loc[months].to_numpy()


def _score_river(path, seed, dropped_months, home, score_river):
    """Yield the river's scores in each of `CASES`, without its last `dropped_months`."""
    months = pd.read_csv(path.parents[1] / "monthly" / path.name, index_col="date", parse_dates=True)
    months = months.iloc[: len(months) - dropped_months]
    months.to_csv(home / "monthly.csv")
    days = pd.read_csv(path, index_col="date", parse_dates=True).loc[: f"{months.index[-1]:%Y-%m}"].copy()
    _add_outlooks(days, seed)
    days.to_csv(home / "daily.csv")
    arguments = ["compare", str(home / "daily.csv"), "--station", "flow", "--predictors", "precip,temp"]
    arguments += ["--models", "best", "--test-months", "120", "-o", str(home / "out.csv")]
    for label, lead, options, _target in CASES:
        with redirect_stdout(io.StringIO()):
            assert cli.main([*arguments, "--leads", str(lead), *options]) == 0
        (scores,) = score_river(home / "monthly.csv", home / "out.csv", "best", (lead,))
        yield scores | {"case": label}


def _measure_decade(title, dropped_months, home):
    directory = require_shared_data()
    score_river = runpy.run_path(str(directory.parent / "score_forecasts.py"))["score_river"]
    paths = sorted((directory / "runoff" / "daily").glob("*.csv"))
    rows = [
        row for seed, path in enumerate(paths) for row in _score_river(path, seed, dropped_months, home, score_river)
    ]
    means = pd.DataFrame(rows).groupby("case")[["skill", "in_10_90"]].mean()
    for label, _lead, _options, target in CASES:
        yield Measurement(f"{title}, {label}: mean skill", means.skill[label], "", None if dropped_months else target)
        yield Measurement("  inside the 10–90 % interval", 100 * means.in_10_90[label], "%", at_least=76, at_most=84)
    cost = means.skill[CASES[0][0]] - means.skill[CASES[-1][0]]
    yield Measurement(f"{title}: skill lost to a worthless outlook", cost, "", at_most=0.005)


def run_benchmark():
    with use_temporary_home() as home:
        yield from _measure_decade("last decade", 0, home)
        yield from _measure_decade("preceding decade", 120, home)
