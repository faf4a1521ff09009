"""Parse the HTML and Excel 2003 XML tables that web systems export under the suffix .xls."""

import re
from html.parser import HTMLParser

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress
from hydrogui.core.tables.cells import CellRange, Sheet, transpose_rows
from hydrogui.core.tables.formats.text_format import decode_table_text, detect_table_encoding
from hydrogui.core.tables.formats.workbooks import create_damaged_file_error, match_sheet_name
from hydrogui.core.tables.limits import check_table_size

_CHUNK_LENGTH = 2**18
_ROW_TAGS, _CELL_TAGS = ("tr", "row"), ("td", "th", "cell")
_IGNORED_HTML_TAGS = ("style", "script", "title", "select", "xml")
_IGNORED_TAGS = (*_IGNORED_HTML_TAGS, "documentproperties", "officedocumentsettings", "excelworkbook", "comment")


def is_markup(head: bytes) -> bool:
    """Whether `head` starts with a tag, ignoring a byte-order mark and the zero bytes of UTF-16."""
    return bool(re.match(rb"[\s\0\xef\xbb\xbf\xfe\xff]*<\0?[!?a-zA-Z]", head[:1000]))


def parse_markup_sheets(data: bytes, sheet_name: str, encoding: str, progress: Progress) -> list[Sheet]:
    """Return a sheet per XML worksheet, or one sheet of all HTML tables with the text between them as title rows."""
    encoding = encoding or detect_table_encoding(data)
    text = decode_table_text(data, encoding)
    closing_slashes = re.findall(r"<(/?)(?:\w+:)?table\b", text, re.IGNORECASE)
    if closing_slashes and not closing_slashes[-1]:
        raise create_damaged_file_error()
    if not closing_slashes:
        raise InputError(_("This is a web page or document, not a table. Save its table from Excel as .xlsx or CSV."))
    parser = _TableParser()
    for start in range(0, len(text), _CHUNK_LENGTH):
        progress.report(start / len(text))
        parser.feed(text[start : start + _CHUNK_LENGTH])
    parser.close()  # feed() buffers input after a long unterminated construct
    sheets = [
        Sheet(name, transpose_rows([[cell.strip() for cell in row] for row in rows]), merged_ranges, encoding)
        for name, rows, merged_ranges in parser.sheets
        if rows
    ]
    names = [sheet.name for sheet in sheets]
    return [sheets[names.index(match_sheet_name(sheet_name, names))]] if sheet_name and any(names) else sheets


class _TableParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.sheets: list[tuple[str, list[list[str]], list[CellRange]]] = [("", [], [])]
        self._merged_until: dict[int, int] = {}  # by column, the last row of a merged range
        self._open_column: int | None = None  # the column of the open cell
        self._width = 1
        self._ignored_tag = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.rpartition(":")[2]
        attributes = {name.rpartition(":")[2]: value or "" for name, value in attrs}
        integers = {name: int(value) for name, value in attributes.items() if re.fullmatch("[0-9]{1,9}", value)}
        _name, rows, merged_ranges = self.sheets[-1]
        if tag in _IGNORED_TAGS:
            self._ignored_tag = self._ignored_tag or tag
        elif tag == "worksheet":
            self.sheets.append((attributes.get("name", ""), [], []))
            self._merged_until, self._width = {}, 1
        elif tag in _ROW_TAGS:
            row_count = max(integers.get("index", 0), len(rows) + 1)
            check_table_size(row_count, self._width)
            rows.extend([] for _row in range(row_count - len(rows)))
            self._open_column = None
        elif tag in _CELL_TAGS and rows:
            row, column = len(rows) - 1, max(integers.get("index", 0) - 1, len(rows[-1]))
            while self._merged_until.get(column, -1) >= row:
                column += 1
            right = column + integers.get("mergeacross", max(integers.get("colspan", 1) - 1, 0))
            bottom = row + integers.get("mergedown", max(integers.get("rowspan", 1) - 1, 0))
            self._open_column, self._width = column, max(self._width, right + 1)
            check_table_size(len(rows), self._width)
            rows[-1] += [""] * (right + 1 - len(rows[-1]))
            if (bottom, right) != (row, column):
                merged_ranges.append(((row, column), (bottom, right)))
                self._merged_until |= dict.fromkeys(range(column, right + 1), bottom)
        elif tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag == self._ignored_tag:
            self._ignored_tag = ""
        elif tag in (*_CELL_TAGS, *_ROW_TAGS, "table"):
            self._open_column = None

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))

    def handle_data(self, data: str) -> None:
        name, rows, _merged = self.sheets[-1]
        if self._ignored_tag or (self._open_column is None and (name or data.isspace())):
            return
        if self._open_column is None:
            rows.append([data.strip()])
        else:
            rows[-1][self._open_column] += data
