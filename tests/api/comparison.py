"""Synthetic station data, and comparison of the API's DataFrames with the commands' CSV files."""

import numpy as np
import pandas as pd


def generate_stations(frequency, labels=("Mill (m3/s)", "precip (mm)", "temp"), years=11, seed=0):
    """Return seasonal, positive values with a monthly ("M") or daily ("D") `PeriodIndex`."""
    index = pd.period_range("2005-01-01", f"{2004 + years}-12-31", freq=frequency, name="date")
    noise = np.random.default_rng(seed).normal(size=(len(index), len(labels)))
    season = np.sin(index.month.to_numpy() * np.pi / 6)[:, None]
    return pd.DataFrame((8 * np.exp(0.7 * season + 0.4 * noise)).round(3), index, list(labels))


def to_arguments(options):
    """Spell the API's keyword arguments as command options."""
    arguments = []
    for name, value in options.items():
        arguments.append("--" + name.replace("_", "-"))
        if value is not True:
            arguments.append(",".join(value) if isinstance(value, list) else value)
    return arguments


def assert_matches_csv(frame, expected):
    """Compare column by column, to the 12 significant digits of the CSV."""
    assert list(frame.columns) == list(expected.columns)
    for name, column in frame.items():
        if column.dtype.kind in "if":
            np.testing.assert_allclose(column, expected[name].astype(float), rtol=1e-11, err_msg=name)
        else:  # pandas reads an empty text cell as NaN
            texts = expected[name].astype(object).fillna("") if column.isin([""]).any() else expected[name]
            assert list(map(str, column)) == list(map(str, texts)), name
