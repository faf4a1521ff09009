"""The default template, in the current language: a masthead, three sections and the signatories on one A4 page."""

import io
import math
from typing import Any

from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Length, Pt, RGBColor

from hydrogui.core.i18n import _, get_language
from hydrogui.presentation.bulletin.fields import BulletinFields
from hydrogui.presentation.content import Report
from hydrogui.presentation.export.word import create_document
from hydrogui.presentation.formatting import measure_text_width

_RED = "D0021B"
_MARGIN, _CONTENT_WIDTH = Cm(1.6), Cm(17.8)
_LEFT, _CENTER = WD_ALIGN_PARAGRAPH.LEFT, WD_ALIGN_PARAGRAPH.CENTER
# Font size, line height, space before and space after in points; Chinese font; alignment. Exact line heights keep the
# page's length independent of the installed fonts.
_STYLES = {
    "Masthead": (34, 44, 0, 0, "SimSun", _CENTER),
    "Number": (12, 17, 0, 0, "KaiTi", _CENTER),
    "Issuer": (12, 17, 0, 0, "KaiTi", _LEFT),
    "Subject": (15, 20, 8, 0, "SimSun", _CENTER),
    "Section": (11.5, 16, 4, 1, "SimHei", _LEFT),
    "Text": (10.5, 15, 0, 2, "FangSong", _LEFT),
    "Table": (8.5, 12, 0, 0, "SimSun", _CENTER),
    "Note": (8, 10.5, 2, 2, "SimSun", _LEFT),
    "Signatories": (10.5, 16, 4, 0, "FangSong", _LEFT),
}
_ENGLISH_STYLES = {  # English needs more words
    "Masthead": (26, 34, 0, 0, "SimSun", _CENTER),
    "Text": (9.5, 12.5, 0, 2, "SimSun", _LEFT),
    "Table": (7.5, 11, 0, 0, "SimSun", _CENTER),
    "Note": (7.5, 9.5, 2, 2, "SimSun", _LEFT),
}
_COLUMN_WIDTHS_CM = {  # by station field, for Chinese and English
    "name": (2.8, 2.9),
    "observed": (1.3, 1.35),
    "observed_anomaly": (1.25, 1.3),
    "previous_forecast": (1.3, 1.25),
    "forecast": (1.45, 1.3),
    "interval": (2.2, 1.95),
    "anomaly": (1.25, 1.3),
    "anomaly_class": (1.4, 2.0),
    "season_total": (1.4, 1.2),
    "season_interval": (2.2, 1.95),
    "season_anomaly": (1.25, 1.3),
}
_FIXED_HEIGHT_PT, _MIN_CHART_PT, _MAX_CHART_PT = 262, 110, 290
_LATIN_WIDTH_EM = 0.56  # of the widest common substitute for Times New Roman


def _get_styles() -> dict[str, Any]:
    return _STYLES if get_language() == "zh_CN" else _STYLES | _ENGLISH_STYLES


def _get_column_widths() -> dict[str, Length]:
    return {name: Cm(widths[get_language() != "zh_CN"]) for name, widths in _COLUMN_WIDTHS_CM.items()}


def encode_default_template() -> bytes:
    document = create_document(Report(_("Hydrological Forecast"), (), ()))
    page = document.sections[0]
    page.top_margin = page.bottom_margin = page.left_margin = page.right_margin = _MARGIN
    page.footer_distance = Cm(0.8)
    page.header_distance, page.different_first_page_header_footer = Cm(0.6), True  # only an annex has page numbers
    _add_styles(document)
    advice = _(
        "Edit any text, font or logo. The program replaces each name in double braces, and repeats the table's row "
        "for each station. The manual's page on the bulletin lists all names. This paragraph is not printed."
    )
    for style, text in (
        ("Note", f"{{#p {advice} #}}"),
        ("Masthead", "{{ title }}"),
        ("Number", "{{ number }}"),
        ("Issuer", "{{ issuer }}\t{{ date }}"),
        ("Subject", _("Runoff forecast for {month}").format(month="{{ target_month }}")),
        ("Section", _("1. Review of last month")),
        ("Text", "{{ review_text }}"),
        ("Section", _("2. Monthly forecast")),
        ("Text", "{{ forecast_text }}"),
    ):
        document.add_paragraph(text, f"Bulletin {style}")
    _add_station_table(document)
    for style, text in (
        ("Note", _("Notes: {notes}").format(notes="{{ notes }}")),
        ("Section", _("3. Season outlook")),
        ("Text", "{{ season_text }}"),
        ("Chart", "{{ chart }}"),
        ("Text", "{%p if remarks %}"),
        ("Text", "{{ remarks }}"),
        ("Text", "{%p endif %}"),
    ):
        document.add_paragraph(text, f"Bulletin {style}")
    signatories = (
        _("Prepared by: {name}").format(name="{{ prepared_by }}"),
        _("Reviewed by: {name}").format(name="{{ reviewed_by }}"),
        _("Approved by: {name}").format(name="{{ approved_by }}"),
    )
    document.add_paragraph("\t".join(signatories), "Bulletin Signatories")
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def estimate_chart_height(fields: BulletinFields) -> Length:
    """Return the height that the default template leaves for the chart on its first page."""

    def estimate_height(text: str, style: str, width: Length = _CONTENT_WIDTH, extra_ems: float = 4) -> float:
        size, line_height = _get_styles()[style][:2]
        lines = text.splitlines()
        ems = (sum(1 if measure_text_width(char) > 1 else _LATIN_WIDTH_EM for char in line) for line in lines)
        return line_height * sum(math.ceil((length + extra_ems) * size / width.pt) for length in ems)

    texts, widths = (fields.review_text, fields.forecast_text, fields.season_text, fields.remarks), _get_column_widths()
    used = _FIXED_HEIGHT_PT + estimate_height(fields.notes, "Note")
    used += sum(estimate_height(text, "Text") for text in texts)
    for row in fields.stations:
        used += 0.5 + max(estimate_height(getattr(row, name), "Table", width, 0.5) for name, width in widths.items())
    return Pt(min(max(Cm(29.7).pt - 2 * _MARGIN.pt - used, _MIN_CHART_PT), _MAX_CHART_PT))


def _add_styles(document: Any) -> None:
    styles = {name: document.styles.add_style(f"Bulletin {name}", 1) for name in (*_STYLES, "Chart")}
    for name, (size, line_height, before, after, chinese_font, alignment) in _get_styles().items():
        font, layout = styles[name].font, styles[name].paragraph_format
        font.name, font.size, font.bold = "Times New Roman", Pt(size), name in ("Masthead", "Subject")
        styles[name].element.rPr.rFonts.set(qn("w:eastAsia"), chinese_font)
        layout.line_spacing, layout.space_before, layout.space_after = Pt(line_height), Pt(before), Pt(after)
        layout.alignment = alignment
    styles["Masthead"].font.color.rgb = RGBColor.from_string(_RED)
    styles["Section"].paragraph_format.keep_with_next = True
    styles["Chart"].paragraph_format.line_spacing, styles["Chart"].paragraph_format.space_after = 1, Pt(0)
    if get_language() == "zh_CN":
        styles["Text"].paragraph_format.first_line_indent = Pt(2 * _STYLES["Text"][0])
        spacing = parse_xml(f'<w:spacing {nsdecls("w")} w:val="360"/>')
        styles["Masthead"].element.rPr.find(qn("w:sz")).addprevious(spacing)
    else:
        styles["Section"].font.bold = True
    styles["Issuer"].paragraph_format.tab_stops.add_tab_stop(_CONTENT_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
    for position in (_CONTENT_WIDTH // 3, 2 * _CONTENT_WIDTH // 3):
        styles["Signatories"].paragraph_format.tab_stops.add_tab_stop(position)
    for name, edge, eighths in (("Issuer", "bottom", 18), ("Signatories", "top", 8)):
        border = f'<w:{edge} w:val="single" w:sz="{eighths}" w:space="3" w:color="{_RED}"/>'
        styles[name].element.pPr.insert(0, parse_xml(f"<w:pBdr {nsdecls('w')}>{border}</w:pBdr>"))


def _add_station_table(document: Any) -> None:
    unit, season_unit = (
        "{% if NAME %} ({{ NAME }}){% endif %}".replace("NAME", name) for name in ("unit", "season_unit")
    )
    interval, anomaly = _("80% interval"), _("Anomaly")
    groups = {
        "{{ last_month }}" + unit: {
            "observed": _("Observed"),
            "observed_anomaly": anomaly,
            "previous_forecast": _("Forecast"),
        },
        "{{ target_month }}" + unit: {
            "forecast": _("Forecast"),
            "interval": interval,
            "anomaly": anomaly,
            "anomaly_class": _("Class"),
        },
        "{{ season_months }}" + season_unit: {
            "season_total": _("Total"),
            "season_interval": interval,
            "season_anomaly": anomaly,
        },
    }
    table = document.add_table(5, len(_COLUMN_WIDTHS_CM), "Table Grid")
    table.autofit, table.alignment = False, WD_TABLE_ALIGNMENT.CENTER
    margins = "".join(f'<w:{edge} w:w="15" w:type="dxa"/>' for edge in ("left", "right"))
    table._tbl.tblPr.find(qn("w:tblLook")).addprevious(
        parse_xml(f"<w:tblCellMar {nsdecls('w')}>{margins}</w:tblCellMar>")
    )
    for column, width in zip(table.columns, _get_column_widths().values(), strict=True):
        for item in (column, *column.cells):
            item.width = width
    for row in table.rows[:2]:
        row._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))

    def set_text(first: tuple[int, int], text: str, last: tuple[int, int] | None = None) -> None:
        cell = table.cell(*first).merge(table.cell(*last)) if last else table.cell(*first)
        cell.text, cell.vertical_alignment = text, WD_CELL_VERTICAL_ALIGNMENT.CENTER

    set_text((0, 0), _("Station"), (1, 0))
    set_text((2, 0), "{%tr for station in stations %}", (2, len(_COLUMN_WIDTHS_CM) - 1))
    set_text((3, 0), "{{ station.name }}")
    set_text((4, 0), "{%tr endfor %}", (4, len(_COLUMN_WIDTHS_CM) - 1))
    index = 1
    for heading, titles in groups.items():
        set_text((0, index), heading, (0, index + len(titles) - 1))
        for name, title in titles.items():
            set_text((1, index), title)
            set_text((3, index), f"{{{{ station.{name} }}}}")
            index += 1
    for paragraph in table._tbl.iter(qn("w:p")):
        paragraph.style = document.styles["Bulletin Table"].style_id
