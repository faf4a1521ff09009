from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.dosing.preprocessing.cleaning import (
    CHANGE_FILLED,
    CHANGE_FLAT_LINE,
    CHANGE_IMPOSSIBLE,
    CHANGE_SPIKE,
    clean_log,
)
from hydrogui.core.dosing.preprocessing.scaling import build_labels, fit_scalers
from hydrogui.core.dosing.settings import CleaningSettings
from hydrogui.core.errors import InputError
from tests.core.dosing.simulated import get_simulation, replace_readings

LOG, PLANT = get_simulation().log, get_simulation().plant


@pytest.mark.parametrize(
    ("column", "rows", "value", "kind"),
    [
        ("raw_ntu", slice(500, 501), -999, CHANGE_IMPOSSIBLE),
        ("out_ph", slice(500, 502), 0, CHANGE_IMPOSSIBLE),
        ("raw_ntu", slice(501, 520), LOG["raw_ntu"][500], CHANGE_FLAT_LINE),
        ("out_ntu", slice(500, 501), 6, CHANGE_SPIKE),
        ("temp_c", slice(500, 502), np.nan, CHANGE_FILLED),
    ],
)
def test_fault_detected_and_not_marked_as_measured(column, rows, value, kind):
    cleaned = clean_log(replace_readings(LOG, rows, **{column: value}), PLANT)
    assert cleaned.report.count_changes()[column][kind] == rows.stop - rows.start
    assert not cleaned.is_measured[column][rows].any()


def test_storm_peak_removed_only_by_three_sigma_rule():
    peak = LOG["raw_ntu"].max()
    assert np.nanmax(clean_log(LOG, PLANT).log["raw_ntu"]) == peak
    assert np.nanmax(clean_log(LOG, PLANT, CleaningSettings(three_sigma=True)).log["raw_ntu"]) < 0.7 * peak


@given(
    column=st.sampled_from(PLANT.model_columns),
    start=st.integers(0, 2990),
    length=st.integers(1, 40),
    value=st.sampled_from([np.nan, 0, -5, 7, 1e6]),
    three_sigma=st.booleans(),
)
def test_report_lists_every_change(column, start, length, value, three_sigma):
    log = replace_readings(LOG, slice(start, start + length), **{column: value})
    cleaned = clean_log(log, PLANT, CleaningSettings(three_sigma))
    reconstructed, mask = log[column].copy(), cleaned.report.column_indices == PLANT.model_columns.index(column)
    reconstructed[cleaned.report.step_indices[mask]] = cleaned.report.cleaned_values[mask]
    np.testing.assert_array_equal(reconstructed, cleaned.log[column])


def test_labels_are_measurements_shifted_by_delay():
    cleaned = clean_log(replace_readings(LOG, 301, out_ph=np.nan), PLANT, CleaningSettings(three_sigma=True))
    scalers = fit_scalers(cleaned, PLANT)
    labels = scalers["out_ph"].unscale(build_labels(cleaned, PLANT, scalers)[:, 1])
    assert np.isfinite(cleaned.log["out_ph"][301])
    assert np.isnan(labels[300])
    assert labels[301] == pytest.approx(LOG["out_ph"][302])


def test_unusable_log_rejected():
    with pytest.raises(InputError, match="must start inside the log"):
        clean_log(LOG, PLANT, test_from=datetime(2030, 1, 1))
    with pytest.raises(InputError, match="temp_c has fewer than 10"):
        clean_log(replace_readings(LOG, slice(None), temp_c=np.nan), PLANT)
