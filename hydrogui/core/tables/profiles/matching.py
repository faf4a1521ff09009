"""Find the tables of a sheet, with the help of the first profile that matches it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from hydrogui.core.errors import InputError
from hydrogui.core.tables.cells import Cell, Sheet, format_cell, format_column_letters
from hydrogui.core.tables.formats import parse_text_sheet
from hydrogui.core.tables.layout import Block, DeclaredRole, find_blocks
from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.parsing import (
    infer_delay_months,
    is_number,
    normalize_name,
    parse_month_number,
    parse_year,
    split_unit,
)
from hydrogui.core.tables.profiles.profile import Profile, Rule, find_rule, normalize_key

_MAX_HEADER_ROW, _MAX_MATCHED_COLUMNS, _DATA_ROWS_TO_SCAN, _INTEGER_SAMPLE_SIZE = 2000, 200, 3, 2000
_ENCODING_HEAD_BYTES, _MAX_FOOTER_ROWS = 2000, 10
_BRACKETED_CODE = re.compile(r"(.+?) ?[(（\[](\w+)[)）\]]")
_MONTH_ABBREVIATIONS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DECLARED_ROLES: dict[str | None, DeclaredRole] = {
    "station": "station",
    "parameter": "parameter",
    "unit": "unit",
    "value": "value",
    None: "value",
}


@dataclass(frozen=True, eq=False)
class ProfileBlock:
    block: Block
    options: ReadOptions  # the user's, completed by the profile
    profile: Profile | None = None
    names: dict[int, str] = field(default_factory=dict)  # by column, as in the header or in `Profile.header`
    rules: dict[int, Rule] = field(default_factory=dict)

    def find_label_rule(self, column: int, label: str) -> Rule | None:
        """Return the rule for the rows in which the parameter column `column` holds `label`."""
        tables = self.profile.labels.items() if self.profile else ()
        rules = next((rules for pattern, rules in tables if pattern.matches(*_list_keys(self.names[column]))), {})
        return find_rule(rules, normalize_key(label))


def locate_tables(
    sheet: Sheet, file_name: str, options: ReadOptions, profiles: Sequence[Profile]
) -> list[ProfileBlock]:
    """Return the tables of `sheet`. A profile that yields no dated table is passed over."""
    head_rows = list(_iter_head_rows(sheet)) if profiles else []
    head_rows[1:] = [(row, keys) for row, keys in head_rows[1:] if keys]
    for profile in profiles:
        is_forced = profile.key == options.profile
        if profile.file_name and not is_forced and not profile.file_name.matches(normalize_name(file_name)):
            continue
        names = _match_names(profile, sheet, head_rows)
        if names is not None and (tables := _apply_profile(profile, sheet, names, options)):
            return tables
    return [ProfileBlock(block, options) for block in find_blocks(sheet, options)]


def find_profile_encoding(data: bytes, profiles: Sequence[Profile]) -> str:
    """Return the encoding of the profile that matches this text, unless the text is UTF-8; otherwise ""."""
    head = data[:_ENCODING_HEAD_BYTES].rpartition(b"\n")[0]
    if "\ufffd" not in head.decode(errors="replace") or b"\0" in head:
        return ""
    for profile in (profile for profile in profiles if profile.encoding):
        with suppress(InputError):
            sheet = parse_text_sheet(head, profile.encoding)
            if _match_names(profile, sheet, list(_iter_head_rows(sheet))):
                return profile.encoding
    return ""


def _list_keys(cell: Cell) -> tuple[str, ...]:
    """Return the keys of a header, with and without its unit, and of a field code in brackets: 时间(TM)."""
    text = format_cell(cell)
    if text.endswith((")", "）", "]")):
        name, unit = split_unit(text)
        code = None if unit else _BRACKETED_CODE.fullmatch(text)
        return tuple(map(normalize_key, (text, name, *(code.groups() if code else ()))))
    return (normalize_key(text),)


def _read_keys(sheet: Sheet, row: int) -> set[str]:
    cells = (column[row] for column in sheet.columns[:_MAX_MATCHED_COLUMNS])
    return {key for cell in cells if cell and isinstance(cell, str) for key in _list_keys(cell)}


def _iter_head_rows(sheet: Sheet) -> Iterator[tuple[int, set[str]]]:
    """Yield the rows that have several cells, and their keys, until several rows of numbers follow each other."""
    data_row_count, columns = 0, sheet.columns[:_MAX_MATCHED_COLUMNS]
    for row in range(min(sheet.row_count, _MAX_HEADER_ROW)):
        if len(cells := [cell for column in columns if (cell := column[row]) != ""]) > 1:
            numeric_count = sum(not isinstance(cell, str) or cell.lstrip(" -")[:1].isdigit() for cell in cells)
            is_data = numeric_count > max(len(cells) // 5, 1) and not str(cells[0]).startswith("#")
            # Some headers, such as 5707_00060_00003, start with a digit.
            yield row, _read_keys(sheet, row) if not (is_data and data_row_count) else set()
            data_row_count = data_row_count + 1 if is_data else 0
            if data_row_count > _DATA_ROWS_TO_SCAN:
                return


def _match_names(profile: Profile, sheet: Sheet, rows: list[tuple[int, set[str]]]) -> dict[int, str] | None:
    """Return the name of each column if `profile` matches; otherwise None."""
    if profile.first_row and rows:
        cells = sheet.get_row(rows[0][0])
        cells = cells if len(cells) == len(profile.first_row) else [cell for cell in cells if cell != ""]
        pairs = zip(profile.first_row, map(normalize_name, cells), strict=True)
        if len(cells) == len(profile.first_row) and all(pattern.matches(key) for pattern, key in pairs):
            return dict(enumerate(profile.header))
    for row, keys in rows if profile.signature else ():
        if keys and all(pattern.matches(*keys) for pattern in profile.signature):
            return _read_names(sheet, row)
    return None


def _read_names(sheet: Sheet, row: int) -> dict[int, str]:
    return {column: format_cell(cell).lstrip("# ") for column, cell in enumerate(sheet.get_row(row)) if cell != ""}


def _find_rules(profile: Profile, names: dict[int, str]) -> dict[int, Rule]:
    rules = {column: find_rule(profile.columns, *_list_keys(name)) for column, name in names.items()}
    return {column: rule for column, rule in rules.items() if rule}


def _apply_profile(profile: Profile, sheet: Sheet, names: dict[int, str], options: ReadOptions) -> list[ProfileBlock]:
    rules = _find_rules(profile, names)
    value_columns = [column for column, rule in rules.items() if rule.role in (None, "value")]
    if profile.integers_only and any(_has_decimals(sheet.columns[column]) for column in value_columns):
        return []
    columns_by_role = {rule.role: column for column, rule in reversed(rules.items())}
    parts = ["date"] if "date" in columns_by_role else [p for p in ("year", "month", "day") if p in columns_by_role]
    letters = tuple(format_column_letters(columns_by_role[part]) for part in parts)  # type: ignore[index]
    options = replace(
        options, date_columns=options.date_columns or letters, date_order=options.date_order or profile.date_order
    )
    sheet = _normalize_cells(profile, sheet, rules)
    if profile.missing_code_in_footer:
        if not (codes := _read_footer_codes(sheet)):
            return []
        options = replace(options, missing=(*options.missing, *codes))
    tables: list[ProfileBlock] = []
    for block in find_blocks(sheet, options):
        if not block.time_columns:
            return []
        for row in block.header_rows if tables else ():  # a stacked table may have other columns
            names = _match_names(profile, sheet, [(row, _read_keys(sheet, row))]) or names
        rules = _find_rules(profile, names)
        if profile.missing_code_in_footer and (delay := _infer_footer_delay(sheet, block)):
            rules = {column: Rule(delay_months=delay).override(rule) for column, rule in rules.items()}
        roles = {column: _DECLARED_ROLES.get(rule.role, "metadata") for column, rule in rules.items()}
        tables.append(ProfileBlock(replace(block, declared_roles=roles), options, profile, names, rules))
    return tables


def _has_decimals(cells: Sequence[Cell]) -> bool:
    return any("." in format_cell(cell) and is_number(cell) for cell in set(cells[:_INTEGER_SAMPLE_SIZE]))


def _normalize_cells(profile: Profile, sheet: Sheet, rules: dict[int, Rule]) -> Sheet:
    """Rewrite month labels and water years in the forms that layout detection reads."""
    if not profile.month_names and not profile.water_year_start:
        return sheet
    columns = list(sheet.columns)
    if profile.month_names:
        months: dict[Cell, str] = dict(zip(map(str.upper, profile.month_names), _MONTH_ABBREVIATIONS, strict=True))
        columns = [[months.get(str(cell).strip().upper(), cell) for cell in cells] for cells in columns]
    columns_by_role = {rule.role: column for column, rule in rules.items()}
    if profile.water_year_start and columns_by_role.keys() >= {"year", "month"}:
        years, pairs = (
            columns_by_role["year"],
            list(zip(columns[columns_by_role["year"]], columns[columns_by_role["month"]], strict=True)),
        )
        converted = {
            (year, month): parse_year(year) - (parse_month_number(month) >= profile.water_year_start)
            for year, month in set(pairs)
            if parse_year(year) > 0
        }
        columns[years] = [converted.get(pair, pair[0]) for pair in pairs]
    return replace(sheet, columns=columns)


def _infer_footer_delay(sheet: Sheet, block: Block) -> int:
    """Return the delay of the index that the description below the table names."""
    rows = range(max(block.rows.start, sheet.row_count - _MAX_FOOTER_ROWS), sheet.row_count)
    return max((infer_delay_months(" ".join(map(format_cell, sheet.get_row(row)))) for row in rows), default=0)


def _read_footer_codes(sheet: Sheet) -> list[float]:
    """Return the number that is alone in its row below the table, if there is one."""
    for row in range(1, sheet.row_count):
        cells = [format_cell(cell) for cell in sheet.get_row(row) if cell != ""]
        if len(cells) == 1 and cells[0].lstrip("-").replace(".", "", 1).isdecimal():
            return [float(cells[0])]
    return []
