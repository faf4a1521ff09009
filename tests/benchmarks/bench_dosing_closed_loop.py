"""Advice and alarms when the advice is followed, beside a feedback trim, on plants that neither was tuned on.

Do not tune on these plants: a change that was selected by its score here needs new ones.
"""

from dataclasses import replace

import numpy as np

from hydrogui.core.dosing.advice.batch import compute_advice
from hydrogui.core.dosing.settings import TrainingSettings
from hydrogui.core.dosing.simulator import Faults, SimulationSettings, simulate_plant
from hydrogui.core.dosing.training import train_model
from tests.benchmarks.closed_loop import create_advice_controller, run_closed_loop
from tests.benchmarks.feedback_trim import TRIMS, FeedbackTrim
from tests.benchmarks.measure import Measurement

TRAINING_HOURS, YEAR_HOURS, RUN_HOURS, WEEK_HOURS = 8166, 8766, 600, 168
SEASON_STARTS = [TRAINING_HOURS + season * YEAR_HOURS // 4 for season in range(4)]
_TANKS = {"tank_count": 2, "mixing_fraction": 0.35, "settled_limit": 2.0, "has_organics_sensor": False}
PLANTS = {
    "two tanks": SimulationSettings(700, response="exponential", **_TANKS),
    "unmeasured color": SimulationSettings(701, organics_exponent=1, organics_variability=1.4, **_TANKS),
    "set once a shift": SimulationSettings(702, policy="shift", response="power", excess_ratio=1.7, **_TANKS),
    "slow and noisy": SimulationSettings(703, response="sigmoid", delay_hours=3, outlet_noise=0.07, **_TANKS),
    "filtered water": SimulationSettings(704),
    "overdosing": SimulationSettings(705, response="exponential", overdose_strength=1.5),
    "low alkalinity": SimulationSettings(706, response="sigmoid", alkalinity=0.55),
}
FAULT_START = 72  # hours after the advice is first followed
# By name: the fault, its alarm code, and the column in which it shows.
FAULTS = {
    "pump stopped": (Faults(is_pump_stopped=True), "dose-feed", "pac"),
    "pump stopped, setpoint logged": (Faults(is_pump_stopped=True, logs_setpoint=True), "dose-feed", "out_ntu"),
    "pH 6.1": (Faults(sensor_gains={"out_ph": 0.8}), "outlet-limit", "out_ph"),
    "frozen in a storm": (Faults(has_storm=True, frozen_columns=("raw_ntu",)), "sensor-conflict", "out_ntu"),
}


def simulate_and_train(settings):
    simulation = simulate_plant(replace(settings, hours=TRAINING_HOURS + YEAR_HOURS))
    log = simulation.log.slice_steps(0, TRAINING_HOURS + 48)
    return simulation, train_model(log, simulation.plant, TrainingSettings(test_from=log.times[TRAINING_HOURS].item()))


def follow_advice(simulation, model, start, hour_count, faults=None):
    """Return the run, and the alarm codes of each of its hours."""
    run = run_closed_loop(simulation, create_advice_controller(model), start, hour_count, faults)
    return run, compute_advice(model, run.log, run.log.times[start].item()).alarms


def summarize_runs(runs):
    """Return the mean compliance and share of the possible saving in per cent, and the changes a day."""
    compliance, saving, max_saving, changes = np.mean(
        [list(vars(run.compute_score()).values()) for run in runs], axis=0
    )
    return 100 * compliance, 100 * saving / max_saving, changes


def flag_troubled_hours(run):
    """Flag the hours within three of a true violation, or of a dropout or flat line of turbidity or pH."""
    plant, rows = run.simulation.plant, slice(run.start, None)
    flags = [~plant.get_limit(outlet).is_met_by(run.true_outlet[outlet.column]) for outlet in plant.outlets]
    flags += [~(np.diff(run.log[column], prepend=0)[rows] ** 2 > 0) for column in ("raw_ntu", "out_ntu", "out_ph")]
    return np.convolve(np.any(flags, axis=0), np.ones(4))[: len(run.doses)] > 0


def measure_seasons(name, simulation, model):
    runs, alarms = zip(*(follow_advice(simulation, model, start, RUN_HOURS) for start in SEASON_STARTS), strict=True)
    compliance, captured, changes = summarize_runs(runs)
    yield Measurement(f"{name}: advice complies", compliance, "%", at_least=99)
    yield Measurement(f"{name}: advice, of the possible saving", captured, "%", at_least=65)
    yield Measurement(f"{name}: advice, changes a day", changes, "", at_most=6)
    has_alarm = (np.concatenate(alarms) != "")[~np.concatenate(list(map(flag_troubled_hours, runs)))]
    yield Measurement(f"{name}: untroubled hours with an alarm", 100 * has_alarm.mean(), "%", at_most=2)
    for trim, settings in TRIMS.items():
        compliance, captured, changes = summarize_runs(
            run_closed_loop(simulation, FeedbackTrim(simulation, TRAINING_HOURS, settings), start, RUN_HOURS)
            for start in SEASON_STARTS
        )
        yield Measurement(f"{name}: {trim} complies", compliance, "%")
        yield Measurement(f"{name}: {trim}, of the possible saving", captured, "%")
        yield Measurement(f"{name}: {trim}, changes a day", changes, "")


def find_first_hour(flags):
    return min(np.flatnonzero(flags), default=np.inf)


def measure_faults(name, simulation, model):
    """Random sensor faults are off, because a fault cannot show while its sensor has dropped out."""
    simulation = simulate_plant(replace(simulation.settings, has_sensor_faults=False))
    plant, start = simulation.plant, SEASON_STARTS[1]
    for fault_name, (faults, code, column) in FAULTS.items():
        run, alarms = follow_advice(simulation, model, start, FAULT_START + 12, {FAULT_START: faults})
        readings = run.log[column][start + FAULT_START :]
        is_shown = readings == 0 if column == "pac" else ~plant.get_limit(plant.get_outlet(column)).is_met_by(readings)
        alarm_hour = find_first_hour([code in codes for codes in alarms[FAULT_START:]])
        delay = max(alarm_hour - find_first_hour(is_shown), 0) if is_shown.any() else 0
        yield Measurement(f"{name}, {fault_name}: steps to {code}", delay, "", at_most=2)
    faults = {FAULT_START: Faults(delivery_strength=0.75)}
    runs, delays = [], []
    for start in SEASON_STARTS:
        run, alarms = follow_advice(simulation, model, start, FAULT_START + WEEK_HOURS, faults)
        runs.append(run.select_hours(FAULT_START))
        delays.append(find_first_hour(["drift" in codes for codes in alarms[FAULT_START:]]))
    yield Measurement(f"{name}, weak delivery: longest time to drift", max(delays), "h", at_most=WEEK_HOURS)
    yield Measurement(f"{name}, weak delivery: complies that week", summarize_runs(runs)[0], "%", at_least=98)


def run_benchmark():
    for name, settings in PLANTS.items():
        simulation, model = simulate_and_train(settings)
        yield from measure_seasons(name, simulation, model)
        yield from measure_faults(name, simulation, model)
