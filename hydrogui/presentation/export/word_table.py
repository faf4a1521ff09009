"""Adds a table to a Word document."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Pt

from hydrogui.presentation.content import Table
from hydrogui.presentation.export.table_layout import CELL_MARGIN_POINTS, compute_column_widths
from hydrogui.presentation.formatting import format_cell, replace_control_characters

_MAX_UNSPLIT_ROWS, _MAX_UNSPLIT_MANUSCRIPT_ROWS = 17, 28  # a table of up to this many rows is kept on one page
_TWIPS_PER_POINT = 20
_THIN_RULE = '<w:tcBorders><w:bottom w:val="single" w:sz="4" w:color="000000"/></w:tcBorders>'


def add_word_table(document: Any, table: Table, page_width: float, is_manuscript: bool) -> None:
    """`page_width` is in points. A manuscript's table has three rules, and merges repeats in its first column."""
    word_table, widths = document.add_table(0, len(table.columns)), compute_column_widths(table, page_width)
    _style_table(word_table, is_manuscript)
    for column, width in zip(word_table.columns, widths, strict=True):
        column.width = Pt(width)
    number_alignment, rule = ("center", _THIN_RULE) if is_manuscript else ("right", "")
    alignments = ["left" if column.is_left_aligned else number_alignment for column in table.columns]

    def create_row(properties: str = "", is_header: bool = False, keep_with_next: bool = True) -> Any:
        cells = [_format_cell(*cell, properties, keep_with_next) for cell in zip(widths, alignments, strict=True)]
        return _parse_row(cells, is_header)

    if groups := table.list_column_groups():
        cells = []
        for title, span in groups:
            properties = f'<w:gridSpan w:val="{len(widths[span])}"/>{rule if title else ""}'
            cells.append(_format_cell(sum(widths[span]), "center", properties))
        _append_row(word_table, _parse_row(cells, is_header=True), [title for title, _span in groups])
    _append_row(word_table, create_row(rule, is_header=True), [column.title for column in table.columns])
    max_unsplit_rows = _MAX_UNSPLIT_MANUSCRIPT_ROWS if is_manuscript else _MAX_UNSPLIT_ROWS
    kept_row, free_row = create_row(), create_row(keep_with_next=False)
    for index, row in enumerate(table.rows):
        texts, is_last = list(map(format_cell, row, table.columns, strict=True)), index == len(table.rows) - 1
        is_kept = bool(table.note) if is_last else len(table.rows) < max_unsplit_rows
        is_repeat = is_manuscript and index > 0 and row[0] == table.rows[index - 1][0]
        is_repeated = is_manuscript and not is_last and row[0] == table.rows[index + 1][0]
        # Copying a row is ten times faster than building it through python-docx.
        word_row = deepcopy(kept_row if is_kept or is_repeated else free_row)
        if is_repeat or is_repeated:
            word_row.tc_lst[0].vMerge = "continue" if is_repeat else "restart"
        _append_row(word_table, word_row, ["" if is_repeat else texts[0], *texts[1:]])


def _style_table(word_table: Any, is_manuscript: bool) -> None:
    word_table.autofit = False
    properties = word_table._tbl.tblPr
    look = properties.find(qn("w:tblLook"))
    look.attrib.update({qn("w:firstColumn"): "0", qn("w:val"): "0420"})
    width = _TWIPS_PER_POINT * CELL_MARGIN_POINTS
    margins = "".join(f'<w:{side} w:w="{width}" w:type="dxa"/>' for side in ("left", "right"))
    look.addprevious(parse_xml(f"<w:tblCellMar {nsdecls('w')}>{margins}</w:tblCellMar>"))
    if is_manuscript:
        rules = "".join(f'<w:{side} w:val="single" w:sz="8" w:color="000000"/>' for side in ("top", "bottom"))
        borders = parse_xml(f"<w:tblBorders {nsdecls('w')}>{rules}</w:tblBorders>")
        properties.find(qn("w:tblLayout")).addprevious(borders)
    else:
        word_table._tbl.tblStyle_val = "LightShading-Accent1"


def _format_cell(width: float, alignment: str, properties: str, keep_with_next: bool = True) -> str:
    return (
        f'<w:tc><w:tcPr><w:tcW w:type="dxa" w:w="{round(_TWIPS_PER_POINT * width)}"/>{properties}</w:tcPr>'
        f'<w:p><w:pPr><w:pStyle w:val="Cell"/><w:keepNext w:val="{keep_with_next:d}"/>'
        f'<w:jc w:val="{alignment}"/></w:pPr><w:r><w:t xml:space="preserve"/></w:r></w:p></w:tc>'
    )


def _parse_row(cells: Sequence[str], is_header: bool) -> Any:
    properties = "<w:cantSplit/><w:tblHeader/>" if is_header else "<w:cantSplit/>"
    return parse_xml(f"<w:tr {nsdecls('w')}><w:trPr>{properties}</w:trPr>{''.join(cells)}</w:tr>")


def _append_row(word_table: Any, row: Any, texts: Sequence[str]) -> None:
    for element, text in zip(row.iter(qn("w:t")), texts, strict=True):
        element.text = replace_control_characters(text)
    word_table._tbl.append(row)
