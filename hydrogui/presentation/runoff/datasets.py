"""The columns of `hydrogui compare`."""

from collections.abc import Iterable

from hydrogui.core.runoff import Backtest
from hydrogui.presentation.datasets import Dataset, build_station_columns, concatenate_datasets, to_month_column

DECILE_COLUMNS = tuple(f"q{percent}" for percent in range(10, 100, 10))


def build_comparison_dataset(backtests: Iterable[Backtest]) -> Dataset:
    """Build one row per station, model, protocol, test month and lead."""
    return concatenate_datasets([_build_backtest_rows(backtest) for backtest in backtests])


def _build_backtest_rows(backtest: Backtest) -> Dataset:
    pairs = backtest.test
    return [
        *build_station_columns(backtest.station, len(pairs.months), model=backtest.model, protocol=backtest.protocol),
        ("month", to_month_column(pairs.months)),
        ("lead", pairs.leads),
        ("observed", pairs.observed),
        ("forecast", pairs.forecast),
        *zip(DECILE_COLUMNS, pairs.deciles.T, strict=True),
    ]
