from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.dosing.plant.description import Outlet
from hydrogui.presentation.content import Chart, Trace
from hydrogui.presentation.dosing import downsampling
from hydrogui.presentation.dosing.labels import format_column_title, format_outlet_phrase
from hydrogui.presentation.dosing.report import build_evaluation_report, describe_findings
from tests.core.dosing.simulated import get_simulation, get_trained_model


def test_findings_use_measure_name_instead_of_column_name():
    text = " ".join(message for message, _tone in describe_findings(get_trained_model()))
    assert text.count("outlet turbidity") == 2
    assert "out_ntu" not in text


def test_outlets_with_same_measure_include_column_name():
    outlets = (Outlet("f1", "turbidity"), Outlet("f2", "turbidity"), Outlet("ph", "ph"), Outlet("UV254", "other"))
    plant = replace(get_simulation().plant, outlets=outlets)
    phrases = [format_outlet_phrase(plant, outlet.column) for outlet in outlets]
    assert phrases == ["outlet turbidity “f1”", "outlet turbidity “f2”", "pH", "UV254"]
    assert format_column_title(plant, "f2") == "Turbidity “f2” (NTU)"


@given(step_count=st.integers(2001, 20_000), seed=st.integers(0, 99))
def test_downsampling_preserves_peaks_and_gaps(step_count, seed):
    times, values = np.arange(step_count).astype("datetime64[h]"), np.random.default_rng(seed).normal(size=step_count)
    values[: step_count // 4] = np.nan
    traces = [Trace("", times, values), Trace("", times, values - 1, style="band", upper=values + 1)]
    chart = Chart("", "", "", [*traces, Trace("", times[-1:], [9.0], style="points")], x_kind="time")
    line, band, marker = downsampling.downsample_chart(chart, times).traces
    assert len(line.x) == len(line.y) <= 1000
    assert (np.nanmin(line.y), np.nanmax(line.y)) == (np.nanmin(values), np.nanmax(values))
    peak_offset = abs(line.x[np.nanargmax(line.y)] - times[np.nanargmax(values)]).astype(int)
    assert peak_offset < downsampling.compute_bin_size(step_count)
    assert np.isnan(line.y[:200]).all()
    assert not ((line.y < band.y) | (line.y > band.upper)).any()
    assert marker.y[-1] == 9


def test_only_condensed_report_is_downsampled(monkeypatch):
    monkeypatch.setattr(downsampling, "_MAX_STEPS", 100)
    monkeypatch.setattr(downsampling, "_BIN_COUNT", 45)
    full_items = build_evaluation_report([get_trained_model()]).sections[1].items
    condensed_items = build_evaluation_report([get_trained_model()], condensed=True).sections[1].items
    assert (len(full_items[1].traces[0].x), len(condensed_items[1].traces[0].x)) == (405, 90)
    assert "every 9 steps" in condensed_items[0]
