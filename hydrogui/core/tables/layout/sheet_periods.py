"""Resolve the year or month of a table whose sheet name and title may contradict each other."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import normalize_cell
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.layout.blocks import Block
from hydrogui.core.tables.layout.titles import Titles, infer_sheet_month, split_month
from hydrogui.core.tables.options import DateSource
from hydrogui.core.tables.parsing import infer_series_kind

_YEAR = re.compile(r"(?<![\d.])(?:18[5-9]\d|19\d\d|20\d\d)(?!\d|\.\d)")
_STATION_NUMBER = re.compile(
    r"(?:\b(?:station|site|gauge|gage|stn|pegel|no|nr|number|id|code)|站号|站码|编号|编码|代码)"
    r"[ .:#-]*(\d{4})(?![\d年])|(?<!\d)(\d{4})号?站",
    re.IGNORECASE,
)
# Numbers and dates that describe the station or the document, and ranges of years.
_METADATA = re.compile(
    r"(?:\b(?:area|elevation|altitude|datum|n[ag]vd|since|from|until|opened|established|start|first|base"
    r"|printed|revised|updated|compiled|published|retrieved|copyright)\b|©|面积|高程|基面|[设建]站|制表|整编|打印|填报|自)"
    r"\D{0,12}[\d/.-]+(?:年(?:\d+月)?)?"
    r"|\d{4}(?:年(?:\d+月)?)? ?(?:国家|黄海|高程|基[面准]|[设建]站|制表|整编|编制|刊印|以来|k?m\b|k?m2|sq|ft\b|平方|米)"
    r"|\d{4}年? ?[-/~至] ?\d+年?|\d+[-/]\d{4}",
    re.IGNORECASE,
)
_LABELED_YEAR = re.compile(
    r"(?:\b(?:year|jahr)|年[份度])[ :]*(\d{4})(?!\d)|(?<!\d)(\d{4}) ?年|^(\d{4})$", re.IGNORECASE
)
_TITLE_LINE_COUNT = 4


@dataclass
class PeriodResolver:
    """Resolves the periods of one table, and records whether its title was overridden as a stale copy."""

    block: Block
    titles: Titles
    sheet_names: Sequence[str]  # of the whole workbook
    date_source: DateSource | None
    has_copied_title: bool = field(default=False, init=False)

    def resolve_year(self) -> int:
        """Return the year, encoded as by `parse_year`, or 0 if neither the sheet name nor the title gives one."""
        name, lines = normalize_cell(self.block.sheet.name), self.titles.lines[-_TITLE_LINE_COUNT:]
        if not self.block.spans_all_rows or len(sheet_years := _find_years(name)) != 1 or self.titles.year < 0:
            return self.titles.year
        sheet_year, title_years = sheet_years.pop(), _find_title_years(lines)
        matches = (match for text in [name, *self.titles.lines] for match in _STATION_NUMBER.finditer(text))
        if sheet_year not in title_years and any(int(match[1] or match[2]) == sheet_year for match in matches):
            return title_years.pop() if len(title_years) == 1 else 0
        if len(title_years) != 1 or sheet_year in title_years:
            return self.titles.year
        named_years = {year for name in self.sheet_names for year in _find_years(normalize_cell(name))}
        message = _("Sheet {sheet} has the year {title} in its title. Which year are its values from?")
        return self._resolve_conflict(sheet_year, title_years.pop(), named_years, message)

    def resolve_month(self) -> int:
        """Return the calendar month of a table that fills its sheet, or 0."""
        lines = [_METADATA.sub(" ", line) for line in self.titles.lines[-_TITLE_LINE_COUNT:]]
        title_months = {split_month(line)[1] for line in lines if _YEAR.search(line)} - {0}
        sheet_month = split_month(self.block.sheet.name)[1]
        if not sheet_month or len(title_months) != 1 or sheet_month in title_months:
            return infer_sheet_month(self.block.sheet)
        named_months = {split_month(name)[1] for name in self.sheet_names}
        message = _("Sheet {sheet} has month {title} in its title. Which month are its values from?")
        return self._resolve_conflict(sheet_month, title_months.pop(), named_months, message)

    def _resolve_conflict(self, in_name: int, in_title: int, in_all_names: Collection[int], message: str) -> int:
        """A title that matches the name of another sheet is a copy. Otherwise `date_source` decides."""
        if self.date_source:
            return in_name if self.date_source == "sheet" else in_title
        if in_title in in_all_names:
            self.has_copied_title = True
            return in_name
        choices = {
            "title": _("{period}, as in the title").format(period=in_title),
            "sheet": _("{period}, as in the sheet name").format(period=in_name),
        }
        raise AmbiguousInputError(message.format(sheet=self.block.sheet.name, title=in_title), "date_source", choices)


def _find_years(text: str) -> set[int]:
    return set(map(int, _YEAR.findall(text)))


def _find_title_years(lines: Sequence[str]) -> set[int]:
    """Return the numbers that are labeled as years, or else those in a line that names the measured quantity."""
    lines = [_METADATA.sub(";", _STATION_NUMBER.sub(";", line)) for line in lines]
    labeled = " ".join("".join(groups) for line in lines for groups in _LABELED_YEAR.findall(line))
    return _find_years(labeled) or _find_years(" ".join(filter(infer_series_kind, lines)))
