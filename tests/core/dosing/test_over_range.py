"""Readings such as ">100" are lower bounds: never compliant, and never the basis of a checked dose."""

from dataclasses import replace

import numpy as np
import pytest

from hydrogui.core.dosing.advice.batch import compute_advice
from hydrogui.core.dosing.evaluation.scoring import evaluate_advisor
from hydrogui.core.dosing.preprocessing.cleaning import clean_log
from hydrogui.core.dosing.what_if import SensorWarning, WhatIfQuery, run_what_if
from hydrogui.core.progress import NULL_PROGRESS
from tests.core.dosing.simulated import get_simulation, replace_readings

LOG = get_simulation().log.slice_steps(2700, 2850)


def mark_over_range(log, column, rows):
    return replace(log, over_range_times={column: log.times[rows]})


@pytest.mark.parametrize(("column", "lag"), [("raw_ntu", 0), ("out_ntu", 1)])
@pytest.mark.parametrize("length", [1, 30])
def test_over_range_turbidity_is_unchecked_and_never_reduces_dose(model, column, lag, length):
    rows, advised_rows = slice(100, 100 + length), slice(100 + lag, 100 + lag + length)
    log = replace_readings(LOG, rows, **{column: LOG[column][100]})
    advice = compute_advice(model, mark_over_range(replace_readings(log, slice(90, None), pac=60.0), column, rows))
    expected = [("fallback", "over-range")] * length
    if column == "out_ntu":  # a lower bound never meets a limit
        expected[1:] = [("alarm", "turbidity-high")] * (length - 1)
    assert list(zip(advice.status, advice.reason, strict=True))[advised_rows] == expected
    assert not advice.is_verified["out_ntu"][advised_rows].any()
    assert advice.dose[100 + lag] >= 60
    assert "over-range" not in advice.reason[: 100 + lag]


def test_repeated_bound_is_used_and_is_not_a_flat_line(model):
    rows = slice(100, 140)
    log = mark_over_range(replace_readings(LOG, rows, raw_ntu=100.0), "raw_ntu", rows)
    scaled = model.preprocess_log(log)[0].raw[rows, model.plant.raw_turbidity_index]
    np.testing.assert_allclose(model.scalers["raw_ntu"].unscale(scaled), 100)


def test_entered_value_replaces_bound(model):
    log = mark_over_range(LOG, "raw_ntu", slice(-1, None))
    assert run_what_if(model, WhatIfQuery(log)).reason == "over-range"
    assert run_what_if(model, WhatIfQuery(log, overrides={"raw_ntu": float(LOG["raw_ntu"][-1])})).status == "ok"


def test_entered_raw_water_does_not_hide_outlet_bound(model):
    log = mark_over_range(LOG, "out_ntu", slice(-2, None))
    for ratio in (1, 8):
        result = run_what_if(model, WhatIfQuery(log, overrides={"raw_ntu": ratio * float(LOG["raw_ntu"][-1])}))
        assert (result.status, result.faulty_sensor) == ("alarm", "out_ntu")
        assert SensorWarning("over-range", "out_ntu") in result.warnings


@pytest.mark.parametrize(("ratio", "conflict_count"), [(3, 0), (0.3, 1)])
def test_entered_value_conflicts_only_below_bound(model, ratio, conflict_count):
    log, overrides = mark_over_range(LOG, "raw_ntu", slice(-1, None)), {"raw_ntu": ratio * float(LOG["raw_ntu"][-1])}
    result = run_what_if(model, WhatIfQuery(log, overrides=overrides, now=LOG.times[-1].item()))
    assert len(result.conflicts) == conflict_count


def test_outlet_bound_is_never_compliant(model):
    log = get_simulation().log
    log = mark_over_range(replace_readings(log, slice(2500, None), out_ntu=0.1), "out_ntu", slice(2500, None))
    evaluation = evaluate_advisor(model, log, clean_log(log, model.plant), NULL_PROGRESS)
    assert evaluation.outlets["out_ntu"].measured_compliance == 0
