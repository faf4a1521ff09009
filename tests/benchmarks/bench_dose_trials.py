"""Dose trials in closed loop: a trial, retraining and service, twice over, on plants that dose from a table.

Do not tune on these seeds: a change that was selected by its score here needs new ones.
"""

from hydrogui.core.dosing.settings import TrainingSettings
from hydrogui.core.dosing.training import train_model
from hydrogui.core.dosing.trials.analysis import analyze_trial
from hydrogui.core.dosing.trials.plan import plan_trial
from tests.benchmarks.closed_loop import create_advice_controller, run_closed_loop
from tests.benchmarks.measure import Measurement
from tests.benchmarks.table_plants import TANKS_IN_SERIES, continue_after, simulate_table_plant

HISTORY_HOURS, TRIAL_HOURS, SERVICE_HOURS = 8760, 28 * 24, 28 * 24
MIN_CAPTURED_PERCENT = (50, 65)  # after each trial
PLANTS = {
    "two tanks": {"seed": 911, "response": "power", "scale": 1.2, **TANKS_IN_SERIES},
    "two tanks, table not stated": {
        "seed": 912,
        "response": "sigmoid",
        "is_table_stated": False,
        **TANKS_IN_SERIES,
    },
    "filtered, generous table": {"seed": 913, "scale": 1.4},
}
PLANTS_WITHOUT_SAVING = {  # by the expected finding
    "no-effect": {"seed": 915, "response": "none"},
    "no-margin": {"seed": 916, "response": "power", "scale": 0.78, "organics_variability": 0.5, **TANKS_IN_SERIES},
}


def run_against_table(name, simulation, model, start, hour_count, trial=None):
    """Yield the compliance of the advice, which must match the table's own up to 99 %, and return the run."""
    table_doses = iter(simulation.doses[start:])
    table_run = run_closed_loop(simulation, lambda _log: next(table_doses), start, hour_count)
    run = run_closed_loop(simulation, create_advice_controller(model, trial=trial), start, hour_count)
    table_percent, percent = (100 * item.compute_score().compliance for item in (table_run, run))
    yield Measurement(f"{name}: the table complies", table_percent, "%")
    yield Measurement(f"{name}: complies", percent, "%", at_least=min(table_percent, 99))
    return run


def train_on_history(parameters):
    simulation = simulate_table_plant(hours=HISTORY_HOURS + 2 * (TRIAL_HOURS + SERVICE_HOURS), **parameters)
    settings = TrainingSettings(epochs=6)  # before a trial, the networks only correct the table where it would fail
    return simulation, train_model(simulation.log.slice_steps(0, HISTORY_HOURS), simulation.plant, settings)


def measure_revised_table(name, simulation, result, start):
    """Yield the compliance and saving of the printed table, followed without feedback in all hours from `start`."""
    if result.revised_table is None:
        return
    table, hour_count = result.revised_table.table, len(simulation.log) - start
    water, previous_doses = simulation.raw_water.select_hours(slice(start, None)), simulation.doses[start:]
    previous, revised = (
        run_closed_loop(simulation, lambda _log, doses=doses: next(doses), start, hour_count).compute_score()
        for doses in map(iter, (previous_doses, table.get_doses(water.turbidity, water.temperature)))
    )
    previous_percent, label = 100 * previous.compliance, f"{name}, revised table"
    yield Measurement(f"{label}: the previous table complies", previous_percent, "%")
    yield Measurement(f"{label}: complies", 100 * revised.compliance, "%", at_least=min(previous_percent, 99))
    yield Measurement(f"{label}: saves", 100 * revised.saving, "%")


def measure_trials(name, parameters):
    (simulation, model), start = train_on_history(parameters), HISTORY_HOURS
    for number, min_percent in enumerate(MIN_CAPTURED_PERCENT, 1):
        trial = plan_trial(model, simulation.log.times[start].item(), previous_trials=model.trials)
        run = yield from run_against_table(f"{name}, trial {number}", simulation, model, start, TRIAL_HOURS, trial)
        model = train_model(run.log, simulation.plant, trials=[*model.trials, trial])
        if number == 1:
            yield from measure_revised_table(name, simulation, model.trial_results[0], len(run.log))
        label = f"{name}, after trial {number}"
        run = yield from run_against_table(label, continue_after(run), model, len(run.log), SERVICE_HOURS)
        percent = 100 * run.compute_score().captured_fraction
        yield Measurement(f"{label}: of the possible saving", percent, "%", at_least=min_percent)
        simulation, start = continue_after(run), len(run.log)


def measure_finding(expected_finding, parameters):
    simulation, model = train_on_history(parameters)
    trial = plan_trial(model, simulation.log.times[HISTORY_HOURS].item())
    run = yield from run_against_table(expected_finding, simulation, model, HISTORY_HOURS, TRIAL_HOURS, trial)
    is_found = analyze_trial(trial, run.log, simulation.plant).finding == expected_finding
    yield Measurement(f"{expected_finding}: the trial says so", is_found, "", at_least=1)


def run_benchmark():
    for name, parameters in PLANTS.items():
        yield from measure_trials(name, parameters)
    for expected_finding, parameters in PLANTS_WITHOUT_SAVING.items():
        yield from measure_finding(expected_finding, parameters)
