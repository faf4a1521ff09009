from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hydrogui.core.dosing.advice.batch import compute_advice
from hydrogui.core.dosing.advice.decision import decide_last_row
from hydrogui.core.dosing.what_if import SensorWarning, WhatIfQuery, run_what_if
from hydrogui.core.errors import InputError
from hydrogui.presentation.dosing import messages
from tests.core.dosing.simulated import get_simulation, replace_readings, stack_advice_values

LOG = get_simulation().log.slice_steps(2700, 2850)
STUCK_LOG = replace_readings(LOG, slice(60, 75), raw_ntu=LOG["raw_ntu"][59])
FAULTY_LOG = replace_readings(STUCK_LOG, slice(90, 99), out_ntu=np.nan, pac=np.nan)
FAULT_VALUES = st.sampled_from([np.nan, -999.0, 0.0, 0.4, 7.0, 55.0, 1e9])


def replace_dose_settings(model, **overrides):
    plant = model.plant
    return replace(model, plant=replace(plant, dose=replace(plant.dose, **overrides)))


def replace_turbidity_limit(model, max_turbidity):
    plant = model.plant
    return replace(
        model, plant=replace(plant, outlets=(replace(plant.outlets[0], max=max_turbidity), *plant.outlets[1:]))
    )


@settings(max_examples=15)
@given(hour=st.integers(0, 148), value=FAULT_VALUES)
def test_advice_ignores_current_dose_current_outlet_and_later_rows(model, hour, value):
    modified_log = replace_readings(FAULTY_LOG, slice(hour + 1, None), **dict.fromkeys(LOG.columns, value))
    modified_log = replace_readings(modified_log, hour, pac=value, out_ntu=value, out_ph=value, out_cl2=value)
    start = LOG.times[hour].item()
    truncated = compute_advice(model, FAULTY_LOG.slice_steps(0, hour + 1), start)
    extended = compute_advice(model, modified_log, start)
    np.testing.assert_allclose(stack_advice_values(extended)[0], stack_advice_values(truncated)[0], rtol=1e-10)
    assert (extended.status[0], extended.reason[0]) == (truncated.status[0], truncated.reason[0])


def test_what_if_matches_batch_advice(model):
    advice = compute_advice(model, FAULTY_LOG)
    assert set(advice.status) >= {"ok", "fallback"}
    for hour in range(0, len(LOG), 7):
        result = run_what_if(model, WhatIfQuery(FAULTY_LOG, LOG.times[hour].item()))
        assert result.dose == advice.dose[hour]
        assert (result.status, result.reason) == (advice.status[hour], advice.reason[hour])
        expected = advice.outlets["out_ntu"].center[hour]
        assert result.curve.interpolate(result.dose)["out_ntu"][0] == pytest.approx(expected, 1e-3)


@settings(max_examples=25)
@given(faults=st.dictionaries(st.sampled_from(list(LOG.columns)), FAULT_VALUES, min_size=1), length=st.integers(1, 60))
def test_dose_within_range_for_any_sensor_faults(model, faults, length):
    advice = compute_advice(model, replace_readings(LOG.slice_steps(0, 70), slice(70 - length, None), **faults))
    assert np.isfinite(stack_advice_values(advice)).all()
    assert ((advice.dose >= 2) & (advice.dose <= 100)).all()
    assert all(map(messages.describe_reason, advice.reason, advice.fallback_source, advice.faulty_sensor, strict=True))


@pytest.mark.parametrize(
    ("column", "rows", "value", "problem"),
    [
        ("raw_ntu", slice(-1, None), np.nan, "missing"),
        ("raw_ntu", slice(-2, None), [5000, 5100], "out-of-range"),
        ("raw_ntu", slice(-1, None), 5000, "spike"),
        ("raw_ntu", slice(-1, None), -3, "impossible"),
        ("raw_ntu", slice(-8, None), LOG["raw_ntu"][-9], "stuck"),
        ("raw_ph", slice(-4, None), np.nan, "missing"),
        ("out_ntu", slice(-12, None), LOG["out_ntu"][-13], "stuck"),
        ("out_ntu", slice(-12, None), np.nan, "missing"),
    ],
)
def test_sensor_fault_causes_fallback_and_no_dose_is_verified(model, column, rows, value, problem):
    healthy = run_what_if(model, WhatIfQuery(LOG))
    result = run_what_if(model, WhatIfQuery(replace_readings(LOG, rows, **{column: value})))
    assert (healthy.status, result.status, result.reason, result.faulty_sensor) == ("ok", "fallback", problem, column)
    assert SensorWarning(problem, column) in result.warnings
    assert result.dose >= healthy.dose
    assert "pass" not in {result.curve.check_dose(dose) for dose in result.curve.doses}


def test_zero_outlet_turbidity_does_not_reduce_dose(model):
    log = replace_readings(LOG, slice(100, None), out_ntu=0.0)
    assert (compute_advice(model, log).dose[100:] >= 0.95 * compute_advice(model, LOG).dose[100:]).all()


def test_shutdown_does_not_reduce_dose(model):
    log = replace_readings(LOG, slice(-7, -1), pac=0.0)
    assert run_what_if(model, WhatIfQuery(log)).dose >= 0.97 * run_what_if(model, WhatIfQuery(LOG)).dose


def test_high_outlet_turbidity_raises_dose(model):
    log = replace_readings(LOG, slice(-6, None), out_ntu=1.6 * LOG["out_ntu"][-6:])
    assert run_what_if(model, WhatIfQuery(log)).dose > 1.15 * run_what_if(model, WhatIfQuery(LOG)).dose


def test_only_supported_doses_pass(model):
    result = run_what_if(model, WhatIfQuery(LOG))
    low, high = result.curve.supported_range
    assert result.curve.check_dose(result.dose, "out_ntu") == "pass"
    assert result.curve.check_dose(2, "out_ntu") == "fail"
    assert result.curve.check_dose(1.02 * high, "out_ntu") == "unverified"
    assert low <= result.dose <= high


def test_unattainable_limit_reported(model):
    strict_model = replace_turbidity_limit(model, 0.05)
    assert run_what_if(strict_model, WhatIfQuery(LOG)).status == "alarm"
    result = run_what_if(strict_model, WhatIfQuery(overrides=model.evaluation.reference_conditions["typical"]))
    assert (result.status, result.reason) == ("no-dose-passes", "none-passes")
    assert result.curve.supported_range[0] <= result.dose <= result.curve.supported_range[1]


def test_unattainable_limit_minimizes_turbidity(model):
    result = run_what_if(replace_turbidity_limit(model, 0.05), WhatIfQuery(LOG))
    assert result.dose > run_what_if(model, WhatIfQuery(LOG)).dose
    assert result.dose > 1.2 * result.curve.supported_range[0]


def test_marginal_probability_gain_does_not_select_maximum_dose(model):
    margins = replace(model.margins, safety_interval=1000 * model.margins.safety_interval)
    wide_margin_model = replace(replace_turbidity_limit(model, 0.7), margins=margins)
    decision, curve = decide_last_row(wide_margin_model, model.preprocess_log(LOG)[0], dict.fromkeys(LOG.columns, 0))
    assert decision.reason[0] == "none-passes"
    assert curve.interpolate(decision.dose[0])["out_ntu"][2] < 0.7
    assert decision.dose[0] < 0.85 * curve.supported_range[1]


def test_storm_dose_stays_above_minimum_supported_dose(model):
    storm = model.evaluation.reference_conditions["storm"]
    now = model.recent_log.times[-1].item() + timedelta(days=2)
    result = run_what_if(replace_turbidity_limit(model, 50), WhatIfQuery(overrides=storm, now=now))
    assert (result.status, result.reason) == ("ok", "floor")
    assert result.dose > 1.05 * result.curve.supported_range[0]


def test_dose_change_limited_to_largest_step(model):
    advice = compute_advice(replace_dose_settings(model, largest_step=0.5), LOG)
    assert np.abs(advice.dose[1:] - LOG["pac"][:-1]).max() == pytest.approx(0.5)
    assert "step" in advice.reason


def test_fallback_uses_dose_table(model):
    log = replace_readings(LOG, slice(-5, None), biotoxicity=np.nan)
    table_dose = float(round(run_what_if(model, WhatIfQuery(log)).dose)) + 1
    result = run_what_if(replace_dose_settings(model, table=((1, 3), (500, table_dose))), WhatIfQuery(log))
    assert (result.dose, result.fallback_source) == (table_dose, "table")


def test_table_dose_lowered_only_if_ph_limit_would_be_violated(model):
    rigid_model = replace(
        replace_dose_settings(model, table=((500, 30.0),)), dose_effect=replace(model.dose_effect, finding="rigid")
    )
    unchanged = run_what_if(rigid_model, WhatIfQuery(LOG))
    turbidity, ph, chlorine = rigid_model.plant.outlets
    strict_plant = replace(
        rigid_model.plant, outlets=(turbidity, replace(ph, min=unchanged.curve.interpolate(27)["out_ph"][0]), chlorine)
    )
    lowered = run_what_if(replace(rigid_model, plant=strict_plant), WhatIfQuery(LOG))
    assert (unchanged.dose, unchanged.fallback_source, lowered.fallback_source) == (30, "table", "lowered")
    assert lowered.curve.supported_range[0] <= lowered.dose < 27


def test_stale_readings_cause_fallback_unless_all_overridden(model):
    now = model.recent_log.times[-1].item() + timedelta(days=2)
    stale = run_what_if(model, WhatIfQuery(now=now))
    assert (stale.status, stale.reason, stale.flow) == ("fallback", "stale", None)
    clear, storm = (
        run_what_if(model, WhatIfQuery(overrides=model.evaluation.reference_conditions[name], now=now))
        for name in ("clear", "storm")
    )
    assert (clear.status, clear.warnings) == ("ok", ())
    assert storm.dose > 1.5 * clear.dose
    max_clear_turbidity = max(step.raw_water["raw_ntu"] for step in clear.similar_steps)
    assert max_clear_turbidity < min(step.raw_water["raw_ntu"] for step in storm.similar_steps)


def test_invalid_query_rejected(model):
    late_time = LOG.times[-1].item() + timedelta(days=1)
    with pytest.raises(InputError, match="readings only from"):
        run_what_if(model, WhatIfQuery(LOG, late_time))
    with pytest.raises(InputError, match="before the advice is to start"):
        compute_advice(model, LOG, late_time)
    with pytest.raises(InputError, match="not one of the plant's raw-water columns"):
        run_what_if(model, WhatIfQuery(overrides={"pac": 3}))
