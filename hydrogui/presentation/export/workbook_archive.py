"""Serializes a write-only workbook in memory.

openpyxl streams each sheet to a file in the system's temporary directory. When that disk is full, lxml raises an error
that is no `OSError` or truncates the sheet, and the files stay behind.
"""

import io
import zipfile
from typing import Any

from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter


class _MemoryWorksheetWriter(WorksheetWriter):
    def cleanup(self) -> None:
        self.out.close()


class _MemoryArchive(zipfile.ZipFile):
    def write(self, filename: Any, arcname: Any = None, *args: Any, **kwargs: Any) -> None:
        """Add a sheet. openpyxl passes the writer's buffer as `filename`."""
        self.writestr(arcname, filename.getvalue())


def open_sheet_buffer(sheet: Any) -> None:
    """Direct the rows of `sheet` to memory. Call after setting its columns and views, and before appending a row."""
    sheet._writer = _MemoryWorksheetWriter(sheet, io.BytesIO())
    sheet._writer.write_top()


def encode_workbook(workbook: Any) -> bytes:
    """Return the .xlsx file of a workbook whose sheets were all opened with `open_sheet_buffer`."""
    buffer = io.BytesIO()
    ExcelWriter(workbook, _MemoryArchive(buffer, "w", zipfile.ZIP_DEFLATED)).save()
    return buffer.getvalue()
