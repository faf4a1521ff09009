from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import solve_toeplitz
from scipy.signal import lfilter

from hydrogui.core.decomposition.methods import ceemdan
from hydrogui.core.errors import InputError
from hydrogui.core.runoff.evaluation.lag_selection import compute_pacf, select_lag_count
from hydrogui.core.runoff.hindcast_settings import HindcastSettings
from hydrogui.core.runoff.results import ComponentFit
from tests.core.runoff.synthetic import FAST_TUNING, START_MONTH, build_record, generate_flows, run_backtests


def run_hindcast(flows, model="lssvm", tuning=FAST_TUNING, **settings):
    return run_backtests(build_record(flows), (model,), tuning, protocol="published", **settings)[model]


def test_pacf_solves_yule_walker_equations():
    values = lfilter([1], [1, -0.5, 0, 0.3], np.random.default_rng(0).normal(size=2000))
    acf = np.correlate(values - values.mean(), values - values.mean(), "full")[len(values) - 1 :]
    expected = [solve_toeplitz(acf[:lag], acf[1 : lag + 1])[-1] for lag in range(1, 7)]
    np.testing.assert_allclose(compute_pacf(values, 6), expected)
    assert select_lag_count(values, 6) == 3


def test_lags_and_grids_are_used_and_reported():
    default, custom = (
        run_hindcast(generate_flows(), hindcast=h) for h in (HindcastSettings(), HindcastSettings(3, (7,), (5,)))
    )
    assert custom.component_fits == (ComponentFit(3, 7, 5),)
    assert custom.training.months[0] == START_MONTH + 3
    assert not np.allclose(default.test.forecast, custom.test.forecast)


def test_hyperparameters_do_not_depend_on_test_months():
    flows, settings = generate_flows(), HindcastSettings("pacf")
    changed = np.r_[flows[:-24], 40 * flows[-24:][::-1]]
    assert (
        run_hindcast(flows, hindcast=settings).component_fits == run_hindcast(changed, hindcast=settings).component_fits
    )


def test_split_dates_equal_a_truncated_record():
    flows = generate_flows()
    dated = run_hindcast(flows, test_from=START_MONTH + 140, test_to=START_MONTH + 169)
    np.testing.assert_array_equal(dated.test.forecast, run_hindcast(flows[:170], test_months=30).test.forecast)


def test_mode_count_follows_ceemdan_only_when_chosen():
    flows = generate_flows()
    tunings = FAST_TUNING, replace(FAST_TUNING, parameter_source="ceemdan")
    counts = [run_hindcast(flows, "vmd-lssvm", tuning).provenance.decomposition.modes for tuning in tunings]
    assert counts == [8, len(ceemdan(flows, trials=3).modes)] != [8, 8]


def test_past_only_counts_ceemdan_modes_without_test_months():
    flows, tuning = generate_flows(), replace(FAST_TUNING, parameter_source="ceemdan")
    first, second = (
        run_backtests(build_record(values), ("vmd-lssvm",), tuning, test_months=60)["vmd-lssvm"]
        for values in (flows, np.r_[flows[:-60], np.linspace(1, 900, 60)])
    )
    assert first.provenance.decomposition.modes == len(ceemdan(flows[:120], trials=3).modes)
    assert first.test.forecast[0] == second.test.forecast[0]


@pytest.mark.parametrize(
    "options", [{"lags": 0}, {"lags": 37}, {"lags": 2.5}, {"sigmas": ()}, {"sigmas": (np.nan,)}, {"gammas": ("x",)}]
)
def test_invalid_settings_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        HindcastSettings(**options)
