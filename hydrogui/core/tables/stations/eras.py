"""Calendar eras: convert Minguo years (民國, year 1 = 1912), and reject Japanese and Buddhist years."""

import datetime as dt
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import Cell, Sheet, factorize_cells, normalize_cell
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.parsing import classify_header, is_number
from hydrogui.core.timeseries import StationRecord

_MINGUO_OFFSET, _BUDDHIST_OFFSET = 1911, 543
_SCAN_ROWS, _SCAN_COLUMNS = 20, 8
_MINGUO_ERA = re.compile(r"(?:中[華华])?民[國国] ?|\b(?:ROC|[Mm]inguo)\b ?")
_JAPANESE_ERA = re.compile(r"(明治|大正|昭和|平成|令和)(?= ?(?:[\d元年)|]|$))")
_FULL_YEAR = re.compile(r"(?<![\d.])(19|20)\d\d(?!\d)")
# 80年 anywhere in a text, but not 80年代 (a decade) or 50年一遇 (a return period)
_SUFFIXED_YEAR = re.compile(rf"(?:{_MINGUO_ERA.pattern})?(?<![\d.~-])(?<![多近前共])(\d{{2,3}}) ?(?=年(?![代一平均]))")
# 80, 80/01, 080.01.31 or 80年1月
_LEADING_YEAR = re.compile(
    rf"(?:{_MINGUO_ERA.pattern})?(\d{{1,3}})(?=$| ?年(?![代一平均])|[-/.]\d\d?(?:$|[-/.]\d\d?\b))"
)
_SLASH_DATE = re.compile(r"\d{2,3}/\d\d?/\d\d?")
_COMPACT_DATE = re.compile(r"([01]?\d\d)(?=(?:0[1-9]|1[0-2])(?:[0-3]\d)?$)")  # 08001 or 0800131


def convert_to_common_era(sheets: list[Sheet], options: ReadOptions) -> tuple[list[Sheet], ReadOptions]:
    """Return the sheets with Minguo years converted, and `options` without `start` if it was used to choose the era."""
    cells = (cell for sheet in sheets for column in sheet.columns[:_SCAN_COLUMNS] for cell in column[:_SCAN_ROWS])
    text = "|".join([*(sheet.name for sheet in sheets), *map(normalize_cell, cells)])
    year_columns = list(map(_find_short_year_column, sheets))
    labels = [label for _column, column_labels in year_columns for label in column_labels]
    years = _parse_short_years(labels)
    if (era := _JAPANESE_ERA.search(text)) and (years or not _FULL_YEAR.search(text)):
        message = _("The years are of a Japanese era ({era}). Write them in full, such as 1958.")
        raise InputError(message.format(era=era[0]))
    if not years and not _FULL_YEAR.search(text):  # the years may be in a time axis or in titles
        matches = list(_SUFFIXED_YEAR.finditer(text))
        labels, years = [match[0] for match in matches], [int(match[1]) for match in matches]
    if not years or not 0 < min(years) <= max(years) <= dt.date.today().year - _MINGUO_OFFSET:
        return sheets, options
    first, last, is_chinese = min(years), max(years), bool(re.search("[\u4e00-\u9fff]", text))
    is_minguo = any(map(_MINGUO_ERA.search, labels)) or (is_chinese and first > 31 and last > 99)
    may_be_minguo = first > 31 and (last > 99 or (is_chinese and _is_taiwanese(text)))
    if not is_minguo and (may_be_minguo or _MINGUO_ERA.search(text)):
        if not options.start:
            raise _create_era_error(first, last)
        is_minguo, options = int(options.start[:4]) == first + _MINGUO_OFFSET, replace(options, start="")
    if is_minguo:
        sheets = [_convert_sheet(sheet, column) for sheet, (column, _labels) in zip(sheets, year_columns, strict=True)]
    return sheets, options


def reject_buddhist_years(record: StationRecord) -> None:
    """Such years are too late for a climate projection, and their leap years differ from the Gregorian ones."""
    year = min(series.start for series in record.series) // 12
    if 1850 <= year - _BUDDHIST_OFFSET <= dt.date.today().year:
        message = _("The record starts in {year}, which looks like the Buddhist era. Subtract {offset} from each year.")
        raise InputError(message.format(year=year, offset=_BUDDHIST_OFFSET))


def _create_era_error(first: int, last: int) -> AmbiguousInputError:
    choices = {str(first + _MINGUO_OFFSET): _("{year}, by the Minguo era").format(year=first + _MINGUO_OFFSET)}
    if last < 100:
        choices[str(first + 1900)] = _("{year}, as a two-digit year").format(year=first + 1900)
    message = _("The years may be of the Minguo era (民國). Which year is {year}?")
    return AmbiguousInputError(message.format(year=first), "start", choices)


def _is_taiwanese(text: str) -> bool:
    """Whether Chinese `text` has traditional characters or the flow unit "cms"."""
    is_traditional = any(not char.encode("gb2312", "ignore") and char.encode("big5", "ignore") for char in set(text))
    return is_traditional or bool(re.search(r"(?i)(?<![a-z])cms\b", text))


def _match_short_year(cell: Cell) -> re.Match[str] | None:
    text = normalize_cell(cell)
    is_compact = text.isdecimal() and len(text) > 4 and not text.startswith(("18", "19", "20"))
    return (_COMPACT_DATE if is_compact else _LEADING_YEAR).match(text)


def _parse_short_years(cells: Iterable[Cell]) -> list[int]:
    return [int(match[1]) for match in map(_match_short_year, cells) if match]


def _find_short_year_column(sheet: Sheet) -> tuple[int | None, list[str]]:
    """Return the first column of years or dates with years under four digits, and its texts from the header down."""
    for index, column in enumerate(sheet.columns[:_SCAN_COLUMNS]):
        texts = list(filter(None, map(normalize_cell, column[:_SCAN_ROWS])))
        for row, (header, first) in enumerate(pairwise(texts)):
            if header[0].isdigit() and row > 5:  # below the titles and header
                break
            if not _match_short_year(first):
                continue
            role = None if header[0].isdigit() else classify_header(_MINGUO_ERA.sub("", header) or "年")
            is_header = role in ("year", "date")
            if not (is_header or _SUFFIXED_YEAR.match(first) or _SLASH_DATE.fullmatch(first)):
                continue
            years = _parse_short_years(text for text in texts[row + 1 :] if is_header or not is_number(text))
            # Numbers up to 31 may be days or months.
            if 2 * len(years) >= len(texts) - row and max(years + _parse_short_years(column[-_SCAN_ROWS:])) > 31:
                labels = [text for text in map(normalize_cell, factorize_cells(column)[0]) if text not in texts[:row]]
                return index, labels if is_header or _match_short_year(header) else labels[1:]
    return None, []


def _convert_sheet(sheet: Sheet, year_column: int | None) -> Sheet:
    columns = [
        list(map(_convert_leading_year if index == year_column else _convert_suffixed_years, cells))
        for index, cells in enumerate(sheet.columns)
    ]
    return replace(sheet, name=str(_convert_suffixed_years(sheet.name)), columns=columns)


def _convert_suffixed_years(cell: Cell) -> Cell:
    if not isinstance(cell, str) or "年" not in cell:
        return cell
    return _SUFFIXED_YEAR.sub(lambda match: str(int(match[1]) + _MINGUO_OFFSET), normalize_cell(cell))


def _convert_leading_year(cell: Cell) -> Cell:
    match = _match_short_year(cell)
    return f"{int(match[1]) + _MINGUO_OFFSET}{match.string[match.end() :]}" if match else _convert_suffixed_years(cell)
