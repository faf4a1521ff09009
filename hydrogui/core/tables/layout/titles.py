"""Extract metadata from sheet names and title rows: station, year, month, unit and measured variable."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from hydrogui.core.tables.cells import Sheet, normalize_cell
from hydrogui.core.tables.layout.blocks import Block
from hydrogui.core.tables.parsing import (
    ColumnRole,
    Quantity,
    classify_header,
    convert_chinese_years,
    find_units,
    has_climate_index_term,
    has_flow_term,
    infer_quantity,
    infer_series_kind,
    is_depth,
    is_extreme_title,
    is_generic,
    is_number,
    is_summary,
    is_unit_of_kind,
    is_volume,
    normalize_words,
    parse_month_number,
    parse_year,
    split_unit,
)

_MAX_TITLE_ROWS, _MAX_FOOTER_ROWS = 500, 12
_YEAR = r"(?<![\d.])(1[6-9]\d\d|20\d\d)(?!\d|\.\d)"
_PERIOD = re.compile(rf"(year:? ?|年份:? ?)?{_YEAR}(s|年[代度]?)?( ?[-~至] ?\d{{2,4}}年?)?", re.IGNORECASE)
_UNIT_KEYWORD = re.compile(r"\bunits?\b|单位", re.IGNORECASE)
_ANNUAL_TOTAL = re.compile(r"runoff|volume|depth|径流|水量", re.IGNORECASE)
_QUANTITY = re.compile(
    r"(?<![a-zA-Z\d.])(?!0\.0*1(?!\d))\d+\.\d+ ?\S+"
)  # 17.4×10⁸m³ is a statistic, not the table's unit
_BRACKETED = re.compile(r"[(\[][^)\]]*[)\]]")  # the digits of (10⁶ m³) are no site description
_CONTINUATION = re.compile(r"[(\[]?(续表?|continued|cont\.|page \d+|第 ?\d+ ?页)[)\]]?", re.IGNORECASE)
_MODERN_YEAR = r"(?:1[89]|20)\d\d"
_CHINESE_MONTH = re.compile(r"(?<![\d~至-])(\d\d?|[一二三四五六七八九十元]{1,2})月份?(?! ?[-~至\d])")
_YEAR_MONTH = re.compile(rf"{_MODERN_YEAR}[-._ ]?(\d\d?|[A-Za-z]+)|([A-Za-z]+|\d\d?(?=\W))[-._ ]*(?:{_MODERN_YEAR})?")


def split_month(name: str) -> tuple[str, int]:
    """Return `name` without its month, and the month from 1 (0 if there is none)."""
    text = normalize_cell(name)
    match = _CHINESE_MONTH.search(text) or _YEAR_MONTH.fullmatch(text)
    month = parse_month_number(match[match.lastindex or 0]) if match else 0
    return (text.replace(match[0], ""), month) if match and month else (name, 0)


def infer_sheet_month(sheet: Sheet) -> int:
    """Return the calendar month in the sheet's name or else in its title, or 0."""
    texts = [normalize_cell(cell) for column in sheet.columns[:3] for cell in column[:2]]
    months = {split_month(text)[1] for text in texts if re.search(rf"{_MODERN_YEAR}\D", text)} - {0}
    return split_month(sheet.name)[1] or (months.pop() if len(months) == 1 else 0)


def strip_period(text: str) -> str:
    """Remove years, months and page markers from a sheet name or title, so that the parts of a record match."""
    text = _PERIOD.sub("", convert_chinese_years(normalize_cell(split_month(text)[0])))
    return _CONTINUATION.sub("", text).strip(" -_,:()")


class Titles:
    def __init__(self, block: Block) -> None:
        self._block = block
        self._units: dict[Quantity, str] = {}
        rows = range(block.title_start, block.header_rows.start)[-_MAX_TITLE_ROWS:]
        self._rows = [texts for row in rows if (texts := self._read_texts(row))]
        self.lines = [" ".join(texts) for texts in self._rows]
        # The last header row of a long table describes single columns; the other rows describe the table.
        self._shared_header_rows = block.header_rows if block.time_axis else block.header_rows[:-1]

    def _read_texts(self, row: int) -> list[str]:
        texts = (convert_chinese_years(normalize_cell(cell)).lstrip("# ") for cell in self._block.get_row(row))
        return list(filter(None, texts))

    def _find_values(self, role: ColumnRole) -> list[str]:
        """Return the values of keys with `role`, written as `key: value` or in adjacent cells."""
        values = []
        for texts in self._rows:
            pairs = re.findall(r"([^:|]+?) ?: ?\|?([^:|]+?)(?= \w+ ?:|\||$)", "|".join(texts))
            if not pairs and len(texts) == 3:  # section, key, value
                pairs = [(texts[1] if role != "station" else " ".join(texts[:2]), texts[2])]
            pairs = pairs or list(zip(texts[::2], texts[1::2], strict=False))
            values += [value.strip() for key, value in pairs if classify_header(key.strip()) == role]
        return values

    @cached_property
    def station_names(self) -> list[str]:
        """The station's names, followed by its numbers."""
        names = self._find_values("station")[::-1]
        names += [match[0] for line in self.lines if (match := re.search(r"[^\W\d年]{1,12}站(?![名号码点])", line))]
        return sorted(names, key=lambda name: bool(re.search(r"\d{3}", name)))

    @cached_property
    def caption(self) -> str:
        """The text that distinguishes this table from the others on its sheet."""
        if self.station_names:
            return self.station_names[0]
        lines = [split_unit(strip_period(line))[0] for line in self.lines[-3:]]
        return next((line for line in lines if not is_generic(line) and not is_summary(line[:2])), "")

    @cached_property
    def year(self) -> int:
        """The unique year in the titles, corner cell or sheet name, encoded as by `parse_year`; otherwise 0."""
        block = self._block
        if block.spans_all_rows and 1850 < (sheet_year := parse_year(block.sheet.name)) < 2100:
            return sheet_year  # sheet names are unique, whereas titles are often copied from the previous year
        pairs = (pair for texts in self._rows[-4:] for pair in pairwise(["", *texts]))
        texts = [text for key, text in pairs if classify_header(key) != "geography" or text.endswith("年")]
        texts += block.get_header_texts(block.columns.start)
        sheet_name = re.sub(r"^(\d{4})[.]?[01]?\d$", r"\1", normalize_cell(block.sheet.name))
        years = (
            {year for text in texts if (year := parse_year(text))}
            | {int(year) for text in texts for year in re.findall(rf"{_YEAR} ?年(?! ?\d+ ?月)", text)}
            or set(map(int, re.findall(_YEAR, sheet_name)))
            or {int(year) for text in texts for year in re.findall(rf"{_YEAR}(?! ?(?:k?m|平方|[-/]))", text)}
        )
        if len(years) == 2 and min(years) + 1 in years:
            return -min(years)
        return min(years) if len(years) == 1 else 0

    def matches(self, pattern: str) -> bool:
        """Whether `pattern` occurs in the normalized words of a title, a header or the sheet name."""
        headers = [normalize_cell(cell) for row in self._block.header_rows for cell in self._block.get_row(row)]
        texts = [*self.lines, *headers, self._block.sheet.name]
        return any(re.search(pattern, normalize_words(text)) for text in texts)

    @cached_property
    def quantity(self) -> Quantity | None:
        headers = [" ".join(self._read_texts(row)) for row in self._shared_header_rows]
        for texts in (self._find_values("parameter"), [self._block.sheet.name], self.lines + headers):
            quantities = {quantity.kind: quantity for quantity in map(infer_quantity, reversed(texts)) if quantity}
            if "flow" in quantities or len(quantities) == 1:
                quantity = quantities.get("flow") or quantities.popitem()[1]
                # A gauge elevation in the preamble does not imply that the values are water levels.
                is_caption = len(texts) <= 2 and not re.search(
                    r"\d\d", strip_period(_BRACKETED.sub("", " ".join(texts)))
                )
                if quantity.kind != "other" or is_caption:
                    return quantity
        if any(map(has_climate_index_term, [*self.lines, *self._read_footer()])):
            return Quantity("other", "state")
        return None

    def _read_footer(self) -> list[str]:
        rows = [self._read_texts(row) for row in self._block.rows[-_MAX_FOOTER_ROWS:] if not self._block.has_time(row)]
        return [" ".join(texts) for texts in rows]

    def is_table_of_extremes(self, sheet_names: Sequence[str]) -> bool:
        """Whether the sheet name, a caption or a heading below the header says that the values are peaks or lows."""
        block = self._block
        first_rows = [self._read_texts(row) for row in block.rows[:1]]
        headings = [texts[0] for texts in first_rows if len(texts) == 1 and not is_number(texts[0])]
        corner = block.get_header_texts(block.columns.start) if block.time_axis else []
        captions = self.lines if len(self.lines) <= 3 else self._find_values("parameter")
        is_river = block.sheet.name.lower() == "min" and not any(name.lower().startswith("max") for name in sheet_names)
        return any(map(is_extreme_title, ["" if is_river else block.sheet.name, *captions, *headings, *corner]))

    def find_unit(self, quantity: Quantity) -> str:
        """Return the first unit that is valid for `quantity`, preferring lines that contain the word "unit"."""
        if quantity not in self._units:
            self._units[quantity] = self._search_unit(quantity)
        return self._units[quantity]

    def _search_unit(self, quantity: Quantity) -> str:
        kind = quantity.kind

        def is_valid(unit: str) -> bool:
            if kind == "other" and quantity == self.quantity and quantity.type:  # storage, levels or evaporation
                return is_volume(unit) or is_depth(unit) or is_unit_of_kind(unit, kind)
            return is_unit_of_kind(unit, kind)

        block = self._block
        last_column = max(block.axis_labels, default=block.columns.stop)
        headers = [
            text
            for row in self._shared_header_rows
            for column, text in zip(block.columns, map(normalize_cell, block.get_row(row)), strict=True)
            # An annual volume or depth often follows the monthly rates.
            if column <= last_column or "/" in text or not _ANNUAL_TOTAL.search(text)
        ]
        for line in sorted([*self.lines, *headers, block.sheet.name], key=lambda line: not _UNIT_KEYWORD.search(line)):
            suffix = _UNIT_KEYWORD.split(line)[-1]
            text = _QUANTITY.sub("", suffix if find_units(suffix) else line)
            unit = min((unit for unit in find_units(text) if is_valid(unit)), key=is_depth, default="")
            if not unit or (kind == "flow" and is_depth(unit) and infer_series_kind(text) not in ("flow", None)):
                continue
            is_site_metadata = re.search(r"\d{3} ?\D", strip_period(text).replace("10", ""))  # such as an area
            if kind != "flow" or has_flow_term(text) or not is_site_metadata:
                return unit
        return ""

    def decode_label(self, code: str, header: str = "") -> str:
        """Return the preamble's description of a coded header, or of a `code` in the column named `header`."""
        for line in self.lines if header else ():
            pattern = rf"([^=]*)\(\s*{re.escape(header)}\s*=\s*{re.escape(code)}\s*\)"
            if match := re.search(pattern, line, re.IGNORECASE):
                return re.sub(r"^\w*\)\W*(and )?", "", match[1].strip())
        tokens = normalize_words(code).split()
        if tokens and all(token.isdecimal() for token in tokens) and len(code) > 3:
            for line in self.lines:
                if set(tokens) <= set(normalize_words(line).split()) and infer_series_kind(line):
                    return re.sub(rf"^[\d\s,]+|.*\b{tokens[-1]}\b\W*", "", line)
        return ""
