"""Zip archives that calamine does not read by default."""

import zipfile

from hydrogui.core.tables import read_record
from tests.core.tables.synthetic_records import (
    ISO_ROWS,
    assert_series_equal,
    index_cells,
    write_open_document,
    write_workbook,
)


def test_workbook_with_mismatched_header_timestamps(tmp_path):
    path = write_workbook(tmp_path, [["month", "flow"], *ISO_ROWS])
    data = bytearray(path.read_bytes())
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            data[member.header_offset + 10] ^= 1  # the local header's modification time
    path.write_bytes(data)
    assert_series_equal(*read_record(path).series)


def test_open_document_spreadsheet(tmp_path):
    assert_series_equal(*read_record(write_open_document(tmp_path, {"Mill": index_cells(ISO_ROWS)})).series)
