"""`hydrogui convert`."""

import csv
import subprocess
import sys

import pytest

from tests.core.tables.synthetic_records import (
    DAILY_FLOWS,
    MONTHLY_MEANS,
    MONTHLY_ROWS,
    write_text_file,
    write_workbook,
)


def read_rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def test_sample_is_default_input(command, tmp_path):
    status, summary, errors = command("convert", "--station", "01463500", "-o", tmp_path / "out.csv")
    rows = read_rows(tmp_path / "out.csv")
    assert (status, errors, rows[0], rows[1][0], len(rows)) == (0, "", ["month", "Trenton 01463500"], "1945-01", 961)
    assert "m³/s" in summary


def test_series_are_aligned_without_gap_filling(command, tmp_path):
    rows = [["date", "rain (mm)", "=Mill (m3/s)"], ["1958-01", 9, ""], ["1958-02", 8, 1.5], ["1958-04", "", 2.5]]
    assert command("convert", write_text_file(tmp_path, rows), "-o", tmp_path / "out.csv")[0] == 0
    assert read_rows(tmp_path / "out.csv") == [
        ["month", "'=Mill", "rain"],
        ["1958-01", "", "9"],
        ["1958-02", "1.5", "8"],
        ["1958-03", "", ""],
        ["1958-04", "2.5", ""],
    ]


@pytest.mark.parametrize("name", ["Flow (cfs)", "flow", "Mill"])
def test_station_selected_by_header_or_sheet(command, tmp_path, name):
    monthly = [["date", "Q"], *([f"{y}-{m}", flow] for y, m, flow in MONTHLY_ROWS)]
    path = write_workbook(tmp_path, {"Ford": monthly, "Mill": [["date", "Flow (cfs)"], *DAILY_FLOWS.items()]})
    assert command("convert", path, "--station", name, "--aggregate", "sum", "-o", tmp_path / "out.csv")[0] == 0
    header, first, *rest = read_rows(tmp_path / "out.csv")
    assert (header, len(rest), float(first[1])) == (["month", "Mill"], 23, pytest.approx(31 * MONTHLY_MEANS[0]))


def test_ambiguity_error_names_resolving_option(command, tmp_path):
    path, output_path = (
        write_text_file(tmp_path, [["date", "flow"], ["1958-01", 1], ["1958-01", 2], ["1958-02", 3]]),
        tmp_path / "out.csv",
    )
    status, summary, errors = command("convert", path, "-o", output_path)
    assert (status, summary, output_path.exists(), errors.count("\n")) == (2, "", False, 1)
    assert all(part in errors for part in ("record.csv", "B3", "--duplicates last"))
    assert command("convert", path, "--duplicates", "last", "-o", output_path)[0] == 0
    assert read_rows(output_path)[1] == ["1958-01", "2"]


def test_unknown_station_error_lists_available_series(command):
    status, _summary, errors = command("convert", "--station", "Nile")
    assert status == 2
    assert "Trenton" in errors


def test_input_is_never_overwritten(command, tmp_path):
    path = write_text_file(tmp_path, list(DAILY_FLOWS.items()))
    original_bytes = path.read_bytes()
    assert command("convert", path, "-o", path)[0] == 2
    assert path.read_bytes() == original_bytes


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
def test_large_file_does_not_import_pandas(tmp_path):
    path = write_text_file(
        tmp_path, [["date", *range(101, 701)], *([day, *[flow] * 600] for day, flow in DAILY_FLOWS.items())]
    )
    script = (
        "import sys; from hydrogui import cli; cli.main(sys.argv[1:]); print({'pandas', 'pyarrow'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", script, "convert", path], capture_output=True, text=True, check=True)
    assert output.stdout.endswith("{'pyarrow'}\n")


@pytest.mark.parametrize("name", ["convert", "decompose"])
def test_commands_print_what_was_assumed_and_left_out(command, tmp_path, name):
    rows = [[f"{y}-{m:02d}", flow, 2 * flow, m % 3] for y, m, flow in MONTHLY_ROWS]
    path = write_text_file(tmp_path, [["date", "value", "oldValue", "Status"], *rows])
    status, summary, _errors = command(name, path, "--kind", "Status=other", "-o", tmp_path / "out.csv")
    assert status == 0
    assert "names no quantity: value." in summary
    assert "earlier values of another column: oldValue." in summary
    assert "site data" not in summary
