"""The sum of several stations' forecasts, with prediction intervals from their correlated traces."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff.climatology import DECILES, Climatology
from hydrogui.core.runoff.features import align_to_months
from hydrogui.core.runoff.innovations import compute_station_correlation
from hydrogui.core.runoff.results import Backtest, Forecast, ForecastPairs, ModelProvenance
from hydrogui.core.timeseries import StationSeries, compute_conversion_factors

BASIN_KEY = ""  # the station name of a basin total

_MAX_UNRELATED_CORRELATION = 0.3


def suggest_basin_stations(forecasts: Sequence[Forecast]) -> tuple[str, ...]:
    """Return the stations that cannot lie upstream of another. `forecasts` share a unit of volume or flow rate.

    A record does not say which gauges are nested, so a station is omitted unless its monthly innovations are known to
    be nearly uncorrelated with those of every larger station.
    """
    series = [forecast.observations for forecast in forecasts]
    order = np.argsort([-np.nanmean(station.values) for station in series], kind="stable")
    is_unrelated = compute_station_correlation(series)[order][:, order] < _MAX_UNRELATED_CORRELATION
    return tuple(series[index].name for index in sorted(order[~np.tril(~is_unrelated, -1).any(axis=1)]))


def sum_forecasts(forecasts: Sequence[Forecast], areas_km2: dict[str, float]) -> Forecast:
    """Add `forecasts` in one unit, trace by trace. A month that only some stations have observed is forecast."""
    first = min(forecasts, key=lambda forecast: forecast.last_observed_month)
    months = np.arange(first.last_observed_month + 1, min(forecast.months[-1] for forecast in forecasts) + 1)
    past_months = np.arange(max(forecast.observations.start for forecast in forecasts), months[0])
    if not len(past_months):
        raise InputError(_("The basin's stations have no period in common, so they cannot be added."))
    observed = np.sum([align_to_months(forecast.observations, past_months) for forecast in forecasts], axis=0)
    traces = np.sum([_select_months(forecast, forecast.traces, months) for forecast in forecasts], axis=0)
    return Forecast(
        model=first.model,
        provenance=ModelProvenance(int(past_months[0])),
        reference_series=StationSeries(BASIN_KEY, int(past_months[0]), observed, first.unit),
        mean=np.sum([_select_months(forecast, forecast.mean[None], months)[0] for forecast in forecasts], axis=0),
        deciles=np.quantile(traces, DECILES, axis=0).T,
        traces=traces,
        backtest=_sum_backtests(forecasts, areas_km2),
        stored_timing=first.timing,
        normal_years=first.normal_years,
    )


def _select_months(forecast: Forecast, values: FloatArray, months: IntArray) -> FloatArray:
    """Return the (rows, M) observations or (rows, leads) `values` of (M,) `months`."""
    indices = months - forecast.last_observed_month - 1
    return np.where(indices < 0, align_to_months(forecast.observations, months), values[:, np.maximum(indices, 0)])


def _sum_backtests(forecasts: Sequence[Forecast], areas_km2: dict[str, float]) -> Backtest | None:
    """Add the point forecasts that all stations have. The sum has no deciles, and serves only `verify_season`.

    Leads count from the station whose record ends first, which is taken to be equally late in every backtest year.
    """
    first = min(forecasts, key=lambda forecast: forecast.last_observed_month)
    if first.backtest is None:
        return None
    months, leads = first.backtest.test.months, first.backtest.test.leads
    totals, is_common = np.zeros((3, len(months))), np.ones(len(months), bool)
    for forecast in forecasts:
        if (backtest := forecast.backtest) is None:
            return None
        pairs, station_leads = backtest.test, leads - (forecast.last_observed_month - first.last_observed_month)
        is_observed = station_leads < 1
        keys, pair_keys = 100 * months + np.maximum(station_leads, 0), 100 * pairs.months + pairs.leads
        _keys, rows, pair_rows = np.intersect1d(keys, pair_keys, return_indices=True)
        factors = compute_conversion_factors(backtest.unit, first.unit, months[rows], areas_km2.get(backtest.station))
        totals[:, rows] += factors * np.array([pairs.observed, pairs.forecast, pairs.climatology.means])[:, pair_rows]
        totals[:, is_observed] += align_to_months(forecast.observations, months[is_observed])
        is_common &= is_observed | np.isin(keys, pair_keys)
    observed, predicted, reference = totals
    deciles = np.full((len(months), len(DECILES)), np.nan)
    pairs = ForecastPairs(months, leads, observed, predicted, deciles, Climatology.from_years(reference[None]))
    pairs = pairs.select_rows(is_common)
    return replace(first.backtest, station=BASIN_KEY, unit=first.unit, training=pairs.select_lead(0), test=pairs)
