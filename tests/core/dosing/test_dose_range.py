from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.dosing.plant.dose_range import estimate_dose_range
from hydrogui.core.dosing.what_if import WhatIfQuery, run_what_if
from hydrogui.presentation.dosing.advice import describe_advice_warnings
from tests.core.dosing.simulated import get_simulation, replace_readings

PLANT = get_simulation().plant
LOG = replace_readings(get_simulation().log, slice(None), pac=np.linspace(9, 20, 3000), raw_ntu=10.0)


def estimate_bounds(log, plant=PLANT):
    dose = estimate_dose_range(plant, log).dose
    return dose.min, dose.max


@given(storm_dose=st.floats(21, 150), step_count=st.integers(1, 100))
def test_range_exceeds_dose_of_rare_storm(storm_dose, step_count):
    low, high = estimate_bounds(replace_readings(LOG, slice(500, 500 + step_count), pac=storm_dose, raw_ntu=300.0))
    assert low == 9 and 1.5 * storm_dose <= high <= 1.5 * storm_dose + 1


@given(dose=st.sampled_from([0, 0.5, 150, 9999, np.nan]))
def test_shutdown_or_typing_error_does_not_widen_range(dose):
    assert estimate_bounds(replace_readings(LOG, slice(500, 505), pac=dose)) == (9, 30)


def test_range_contains_dose_table():
    assert estimate_bounds(LOG, replace(PLANT, dose=replace(PLANT.dose, table=((5, 4), (500, 70))))) == (4, 70)


def test_log_without_doses_keeps_range():
    assert estimate_dose_range(PLANT, replace_readings(LOG, slice(None), pac=np.nan)) is PLANT


def test_capped_storm_advice_has_warning(model):
    query = WhatIfQuery(overrides=model.evaluation.reference_conditions["storm"])
    for max_dose, is_capped in ((model.plant.dose.max, False), (12, True)):
        limited = replace(model, plant=replace(model.plant, dose=replace(model.plant.dose, max=max_dose)))
        assert ("capped" in " ".join(describe_advice_warnings(limited, run_what_if(limited, query)))) == is_capped
