from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hydrogui.core.dosing.advice.batch import compute_advice
from hydrogui.core.dosing.alarms import ALARM_CODES, Alarm, detect_alarms
from hydrogui.core.dosing.alarms.alarm import ALARM_CAUSES
from hydrogui.core.dosing.feedback import assess_log
from hydrogui.core.dosing.simulator import Faults, SimulatedPlant
from hydrogui.core.dosing.training import train_model
from hydrogui.core.dosing.what_if import WhatIfQuery, run_what_if
from hydrogui.presentation.dosing import ALARM_LABELS, build_advice_dataset, describe_alarm, describe_instruction
from hydrogui.presentation.dosing.advice import describe_advice_reason, describe_advice_status
from tests.core.dosing.simulated import FAST_SETTINGS, get_simulation, replace_readings, stack_advice_values

SIMULATION = get_simulation()
LOG = SIMULATION.log.slice_steps(2700, 2850)
FAULT_ROW = 120


def simulate_fault(faults, fault_hours, recovery_hours=0):
    """Return a log under the operators' doses, with `faults` from `FAULT_ROW`."""
    plant, start = SimulatedPlant(SIMULATION.settings), 2700 + FAULT_ROW
    plant.advance(SIMULATION.doses[:start])
    log = SIMULATION.log.slice_steps(2700, start + fault_hours + recovery_hours)
    for row in range(FAULT_ROW, len(log)):
        plant.faults = faults if row < FAULT_ROW + fault_hours else Faults()
        log = replace_readings(log, row, **plant.step(SIMULATION.doses[2700 + row]))
    return log


def find_alarm_rows(model, log, code):
    codes = detect_alarms(model, log, assess_log(model, log)).format_codes(np.arange(len(log)))
    return [row for row, text in enumerate(codes) if code in text]


def advise_from_fault(model, log):
    return compute_advice(model, log, log.times[FAULT_ROW].item())


def test_healthy_log_rarely_alarms(model):
    log = SIMULATION.log
    assert detect_alarms(model, log, assess_log(model, log)).flag_any_alarm().mean() < 0.02


@pytest.mark.parametrize(("logs_setpoint", "first_row"), [(False, 1), (True, 3)])
def test_stopped_pump_alarms_and_the_dose_does_not_wind_up(model, logs_setpoint, first_row):
    log = simulate_fault(Faults(is_pump_stopped=True, logs_setpoint=logs_setpoint), 6, 10)
    advice = advise_from_fault(model, log)
    assert ["dose-feed" in codes for codes in advice.alarms].index(True) == first_row
    assert set(advice.status[first_row:8]) == {"alarm"}
    assert (advice.alarms[5], advice.alarms[-1]) == ("outlet-limit dose-feed", "")
    assert not advice.is_verified["out_ntu"][first_row:8].any()
    healthy = advise_from_fault(model, LOG).dose[:16]
    assert (advice.dose > 0.85 * healthy).all()
    assert (advice.dose <= np.maximum(1.25 * healthy, log["pac"][FAULT_ROW - 1 : -1])).all()


def test_shutdown_is_no_lost_feed(model):
    assert not find_alarm_rows(model, replace_readings(LOG, slice(120, 126), pac=0.0, flow=0.0), "dose-feed")


def test_deliberate_reduction_is_no_lost_feed(model):
    plant = SimulatedPlant(SIMULATION.settings)
    log = plant.advance(SIMULATION.doses[:2830] * np.where(np.arange(2830) < 2820, 1, 0.6)).slice_steps(2700, 2830)
    assert not find_alarm_rows(model, log, "dose-feed")


@pytest.mark.parametrize(("column", "value"), [("out_ph", 6.1), ("out_ph", 9.0), ("out_ntu", 2.0), ("out_cl2", 0.1)])
def test_limit_alarm_has_on_and_off_delays(model, column, value):
    assert not find_alarm_rows(model, replace_readings(LOG, 120, **{column: value}), "outlet-limit")
    log = replace_readings(LOG, slice(120, 126), **{column: value})
    assert find_alarm_rows(model, log, "outlet-limit") == list(range(122, 128))


def test_frozen_turbidimeter_in_a_storm_alarms_and_raises_the_dose(model):
    log = simulate_fault(Faults(has_storm=True, frozen_columns=("raw_ntu",)), 8)
    advice, first_violation = advise_from_fault(model, log), np.argmax(log["out_ntu"][FAULT_ROW:] > 1)
    assert "sensor-conflict" in advice.alarms[first_violation + 2]
    assert "dose-feed" not in advice.alarms[-1]
    assert advice.dose[-1] > 1.3 * log["pac"][-3]


def test_frozen_turbidimeter_in_calm_water_is_stale(model):
    advice = advise_from_fault(model, simulate_fault(Faults(frozen_columns=("raw_ntu",)), 7))
    assert (advice.alarms[-1], advice.status[-1], advice.reason[-1]) == ("stale-data", "fallback", "stuck")


def test_missing_readings_are_stale(model):
    log = replace_readings(LOG, slice(120, 126), **dict.fromkeys(LOG.columns, np.nan))
    assert find_alarm_rows(model, log, "stale-data")[0] == 121
    assert not find_alarm_rows(model, log, "dose-feed")


def test_outlet_sensor_that_fails_low_does_not_reduce_the_dose(model):
    advice = advise_from_fault(model, simulate_fault(Faults(sensor_gains={"out_ntu": 0.3}), 24))
    assert all("sensor-conflict" in codes for codes in advice.alarms[2:])
    assert (advice.dose >= 0.95 * advise_from_fault(model, LOG).dose[:24]).all()


def test_weak_delivery_raises_drift(model):
    rows = find_alarm_rows(model, simulate_fault(Faults(delivery_strength=0.75), 72), "drift")
    assert FAULT_ROW < rows[0] < FAULT_ROW + 72


@settings(max_examples=6, deadline=None)
@given(
    faults=st.lists(
        st.tuples(
            st.sampled_from(["raw_ntu", "pac", "out_ntu", "out_ph"]),
            st.integers(0, 699),
            st.integers(1, 500),
            st.sampled_from([np.nan, 0.0, 0.5, 0.8, 1.4, 3.0]),
        ),
        max_size=4,
    )
)
def test_last_400_rows_determine_advice_and_alarms(model, faults):
    log = SIMULATION.log.slice_steps(2000, 2700)
    for column, start, length, gain in faults:
        rows = slice(start, start + length)
        log = replace_readings(log, rows, **{column: gain * log[column][rows]})
    expected = compute_advice(model, log, log.times[400].item())
    actual = compute_advice(model, replace_readings(log.slice_steps(300, 700), -1, pac=np.nan), log.times[-1].item())
    np.testing.assert_allclose(stack_advice_values(actual)[0], stack_advice_values(expected)[-1], rtol=1e-9)
    assert (actual.alarms[0], actual.status[0]) == (expected.alarms[-1], expected.status[-1])


def test_what_if_reports_a_stopped_pump_and_verifies_nothing(model):
    log = simulate_fault(Faults(is_pump_stopped=True), 6)
    result = run_what_if(model, WhatIfQuery(log, now=log.times[-1].item()))
    feed, limit = result.alarms[:2]
    assert feed == Alarm("feed-stopped", "pac", log.times[FAULT_ROW].item(), 0)
    assert (limit.code, limit.column, limit.value, limit.priority) == ("outlet-limit", "out_ntu", log["out_ntu"][-1], 1)
    assert (result.status, result.present_dose, result.instruction) == ("alarm", 0, "change")
    assert describe_instruction(result).startswith("Change to")
    assert describe_advice_status(result)[1] == "error"
    assert "dosing pump" in describe_advice_reason(model.plant, result)
    assert "pass" not in {result.curve.check_dose(dose, "out_ntu") for dose in result.curve.doses}


def test_typed_raw_water_does_not_hide_an_alarm(model):
    log = simulate_fault(Faults(is_pump_stopped=True), 6)
    typed = model.evaluation.reference_conditions["typical"]
    assert run_what_if(model, WhatIfQuery(overrides=typed, now=log.times[-1].item(), sensor_log=log)).status == "alarm"
    assert run_what_if(model, WhatIfQuery(overrides=typed)).alarms == ()


@pytest.mark.parametrize(("turbidity", "codes"), [(1.05, []), (2.0, ["outlet-limit"])])
def test_newest_reading_over_the_limit_is_never_a_pass(model, turbidity, codes):
    result = run_what_if(model, WhatIfQuery(replace_readings(LOG, -1, out_ntu=turbidity)))
    assert [alarm.code for alarm in result.alarms] == codes
    assert result.curve.check_dose(result.dose, "out_ntu") != "pass"


def test_old_log_raises_stale_data(model):
    result = run_what_if(model, WhatIfQuery(LOG, now=LOG.times[-1].item() + timedelta(hours=5)))
    assert result.alarms == (Alarm("log-stale", "", LOG.times[-1].item()),)


def test_published_model_raises_alarms(model):
    published = replace(model, settings=replace(model.settings, method="published"))
    log = simulate_fault(Faults(is_pump_stopped=True, logs_setpoint=True), 6)
    assert find_alarm_rows(published, log, "dose-feed")[0] == FAULT_ROW + 3


def test_every_alarm_is_described(model):
    assert tuple(ALARM_LABELS) == ALARM_CODES
    for cause in ALARM_CAUSES:
        event, check = describe_alarm(model.plant, Alarm(cause, "out_ph", LOG.times[0].item(), 6.1))
        assert event.endswith(".")
        assert check.endswith(".")
    assert "6.1" in describe_alarm(model.plant, Alarm("below-limit", "out_ph", LOG.times[0].item(), 6.1))[0]


def test_dataset_lists_the_alarm_codes(model):
    dataset = dict(build_advice_dataset(advise_from_fault(model, replace_readings(LOG, slice(120, 124), out_ph=6.1))))
    assert (dataset["alarms"][0], dataset["alarms"][2], dataset["status"][2]) == ("", "outlet-limit", "alarm")


def test_outlet_sensor_stays_distrusted_for_days_after_a_moderate_drop(model):
    log = simulate_fault(Faults(sensor_gains={"out_ntu": 0.5}), 72)
    assert len(find_alarm_rows(model, log, "sensor-conflict")) > 60


def test_dose_is_not_lowered_while_turbidity_is_over_its_limit(model):
    log = replace_readings(LOG, slice(120, 126), out_ntu=2 + 0.1 * (np.arange(6) % 2), pac=LOG["pac"][119])
    assert (advise_from_fault(model, log).dose[2:6] >= LOG["pac"][119]).all()


def test_low_ph_does_not_raise_the_dose(model):
    advice = advise_from_fault(model, replace_readings(LOG, slice(120, 128), out_ph=6.1))
    assert advice.dose[:8].max() <= 1.05 * advise_from_fault(model, LOG).dose[:8].max()


@pytest.mark.parametrize(
    "changes",
    [
        {"flow": None},
        {"raw_turbidity_column": ""},
        {"raw_columns": ("raw_ntu", "temp_c")},
        {"outlets": SIMULATION.plant.outlets[1:]},
    ],
)
def test_plants_without_optional_columns_raise_alarms(changes):
    plant = replace(SIMULATION.plant, **changes)
    training = replace(
        FAST_SETTINGS, epochs=1, hidden_size=2, window_steps=4, test_from=SIMULATION.log.times[380].item()
    )
    trained = train_model(SIMULATION.log.slice_steps(0, 400), plant, training)
    log = replace_readings(LOG, slice(-4, None), pac=0.0, out_ph=6.1)
    result = run_what_if(trained, WhatIfQuery(log, now=log.times[-1].item()))
    assert {"dose-feed", "outlet-limit"} <= {alarm.code for alarm in result.alarms}
    assert compute_advice(trained, log).status[-1] == "alarm"
