"""Read the date system of a workbook. calamine applies it to formatted dates only, and does not report it."""

import datetime as dt
import re
import struct
from contextlib import suppress

from hydrogui.core.tables.cells import DEFAULT_SERIAL_EPOCH
from hydrogui.core.tables.formats.xlsb_records import WORKBOOK_PROPERTIES, iterate_records

_EPOCH_1904 = -24_107  # 1904-01-01, in days since 1970-01-01
_XLSX_1904 = re.compile(rb"""<(?:\w+:)?workbookPr\b[^>]*\sdate1904=["'](?:1|true)["']""")
_XLS_GLOBALS = re.compile(rb"\x09\x08[\x08\x10]\0\0[\x05\x06]\x05\0")  # the workbook's BOF record
_XLS_DATE_MODE, _XLS_END = 0x22, 0x0A  # record types
_ODS_NULL_DATE = re.compile(rb'<table:null-date\b[^>]*date-value="(\d{4}-\d\d-\d\d)')


def find_xlsx_epoch(workbook_xml: bytes) -> int:
    return _EPOCH_1904 if _XLSX_1904.search(workbook_xml) else DEFAULT_SERIAL_EPOCH


def find_xlsb_epoch(workbook_part: bytes) -> int:
    bodies = (
        body for record_type, body, *_range in iterate_records(workbook_part) if record_type == WORKBOOK_PROPERTIES
    )
    return _EPOCH_1904 if int.from_bytes(next(bodies, b"")[:1]) & 1 else DEFAULT_SERIAL_EPOCH


def find_xls_epoch(data: bytes) -> int:
    """Follow the records from the BOF of the workbook stream to DATEMODE, which is among the first."""
    offset = match.start() if (match := _XLS_GLOBALS.search(data)) else len(data)
    while offset + 6 <= len(data):
        record_type, size, value = struct.unpack_from("<3H", data, offset)
        if record_type in (_XLS_DATE_MODE, _XLS_END, 0):
            return _EPOCH_1904 if (record_type, value) == (_XLS_DATE_MODE, 1) else DEFAULT_SERIAL_EPOCH
        offset += 4 + size
    return DEFAULT_SERIAL_EPOCH


def find_ods_epoch(content_xml: bytes) -> int:
    if match := _ODS_NULL_DATE.search(content_xml, 0, max(content_xml.find(b"<table:table-row"), 0)):
        with suppress(ValueError):
            return (dt.date.fromisoformat(match[1].decode()) - dt.date(1970, 1, 1)).days
    return DEFAULT_SERIAL_EPOCH
