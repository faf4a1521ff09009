"""Iterate over the records of the binary parts of an .xlsb workbook, as specified in [MS-XLSB]."""

import struct
from collections.abc import Iterator

ROW_HEADER, SHEET_DIMENSION, SHEET_DATA_START, WORKBOOK_PROPERTIES, _SHEET_ENTRY = 0, 148, 145, 153, 156  # record types
FILLED_CELLS = range(2, 12)


def iterate_records(part: bytes) -> Iterator[tuple[int, bytes, int, int]]:
    """Yield the type, body and byte range of each record. Raises `EOFError` if a record header is truncated."""
    stop = 0
    while (start := stop) < len(part):
        record_type, offset = _read_varint(part, start)
        size, offset = _read_varint(part, offset)
        stop = offset + size
        yield record_type, part[offset:stop], start, stop


def read_sheet_links(workbook_part: bytes) -> dict[str, str]:
    """Return the relationship ID of each sheet by name."""
    links = {}
    for record_type, body, _start, _stop in iterate_records(workbook_part):
        if record_type == _SHEET_ENTRY:
            link_stop = 12 + 2 * struct.unpack_from("<I", body, 8)[0]
            links[body[link_stop + 4 :].decode("utf-16-le", "replace")] = body[12:link_stop].decode(
                "utf-16-le", "replace"
            )
    return links


def _read_varint(part: bytes, offset: int) -> tuple[int, int]:
    """Return an integer of up to four bytes with seven bits each, and the offset after it."""
    value = 0
    for index, byte in enumerate(part[offset : offset + 4]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, offset + index + 1
    raise EOFError(f"the record header at offset={offset} is incomplete")
