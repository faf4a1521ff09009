"""Encodes a `Report` as an A4 Word document with editable charts."""

import io
from datetime import datetime
from itertools import count
from typing import Any

from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Length, Mm, Pt, RGBColor
from openpyxl import Workbook
from openpyxl.xml.functions import SubElement, tostring

from hydrogui.core.i18n import _, get_language
from hydrogui.presentation.content import Chart, Picture, Report, Table
from hydrogui.presentation.export.office_chart import OfficeChart
from hydrogui.presentation.export.sheet_writer import SheetWriter
from hydrogui.presentation.export.table_layout import split_wide_table
from hydrogui.presentation.export.word_table import add_word_table
from hydrogui.presentation.export.workbook_archive import encode_workbook
from hydrogui.presentation.formatting import replace_control_characters

_CONTENT_WIDTH, _CHART_HEIGHT, _MAX_PICTURE_HEIGHT = Cm(17), Cm(7.5), Cm(22)
_REPORT_STYLE_IDS = {"Title", "Heading1", "Caption", "Cell", "LightShading-Accent1"}
_BLACK = RGBColor(0, 0, 0)
_NO_WRAP_DISTANCES = {"distL": "0", "distR": "0"}  # LibreOffice's default would push a drawing into the margin
_HEADING_COLOR, _NOTE_COLOR, _CAVEAT_COLOR = map(RGBColor.from_string, ("0B4F7C", "5B6675", "B03F00"))


def encode_word_report(report: Report) -> bytes:
    document = create_document(report)
    _add_paragraph(document, report.title, "Title")
    _add_sections(document, report, first_chart_number=1)
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def append_report(document: Any, report: Report, first_chart_number: int) -> None:
    """Append `report` to any Word document, on a new page. Styles that the document lacks are added."""
    styles = document.styles.element
    for style in create_document(report).styles.element.style_lst:
        if style.styleId in _REPORT_STYLE_IDS and styles.get_by_id(style.styleId) is None:
            style.name_val = f"Report {style.name_val}"  # Chinese Word has the same names under other ids
            styles.append(style)
    _add_paragraph(document, report.title, "Title").paragraph_format.page_break_before = True
    _add_sections(document, report, first_chart_number)


def _add_sections(document: Any, report: Report, first_chart_number: int) -> None:
    chart_numbers = count(first_chart_number)
    for section in report.sections:
        _add_paragraph(document, section.title, "Heading1")
        for item in section.items:
            if isinstance(item, str):
                document.add_paragraph(replace_control_characters(item))
            elif isinstance(item, Table):
                _add_table(document, item, item.title != section.title, report.is_manuscript)
            elif isinstance(item, Picture):
                _add_picture(document, item)
            else:
                drawing = create_chart_drawing(document, item, next(chart_numbers), _CONTENT_WIDTH, _CHART_HEIGHT)
                document.add_paragraph().add_run()._r.add_drawing(drawing)


def create_document(report: Report) -> Any:
    document = Document()
    properties = document.core_properties
    properties.author, properties.comments = "hydrogui", ""
    properties.title = replace_control_characters(report.title)[:255]
    properties.created = properties.modified = datetime.now()
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    page.header_distance = Cm(0.9)
    document.styles.add_style("Cell", 1).paragraph_format.space_after = Pt(1)
    document.styles["Cell"].paragraph_format.space_before = Pt(1)
    document.styles["Cell"].paragraph_format.line_spacing = 1
    document.styles["Normal"].paragraph_format.space_after = Pt(6)
    cell_size = 13 if report.is_poster else 8
    for name, size in (("Normal", 10.5), ("Cell", cell_size), ("Caption", 9.5), ("Heading 1", 13), ("Title", 19)):
        style: Any = document.styles[name]
        style.font.size = Pt(size)
        fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()
        style.font.name = "Times New Roman" if report.is_manuscript else "Calibri"
        is_heading = name not in ("Normal", "Cell")
        fonts.set(qn("w:eastAsia"), "SimHei" if is_heading else "SimSun")
        style.font.color.rgb = _HEADING_COLOR if is_heading and not report.is_manuscript else _BLACK
    for language_element in document.styles.element.xpath("//w:lang"):
        language_element.set(qn("w:eastAsia"), "zh-CN" if get_language() == "zh_CN" else "en-US")
    caveat = page.header.paragraphs[0].add_run(replace_control_characters(report.caveat))
    caveat.bold, caveat.font.color.rgb = True, _CAVEAT_COLOR
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))
    return document


def _add_table(document: Any, table: Table, has_caption: bool, is_manuscript: bool) -> None:
    for index, part in enumerate(split_wide_table(table, _CONTENT_WIDTH.pt)):
        if has_caption or index:
            caption = _("{title} (continued)").format(title=table.title) if index else table.title
            _add_paragraph(document, caption, "Caption").paragraph_format.keep_with_next = True
        add_word_table(document, part, _CONTENT_WIDTH.pt, is_manuscript)
        note = _add_paragraph(document, "", "Cell")
        note.add_run(replace_control_characters(part.note)).font.color.rgb = _BLACK if is_manuscript else _NOTE_COLOR
        note.paragraph_format.space_after = Pt(10 if is_manuscript else 6)


def _add_picture(document: Any, picture: Picture) -> None:
    scale = min(1, _CONTENT_WIDTH.mm / picture.width_mm, _MAX_PICTURE_HEIGHT.mm / picture.height_mm)
    paragraph = document.add_paragraph()
    paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    paragraph.paragraph_format.line_spacing = 1
    shape = paragraph.add_run().add_picture(io.BytesIO(picture.png), Mm(scale * picture.width_mm))
    shape._inline.attrib.update(_NO_WRAP_DISTANCES)
    shape._inline.docPr.set("descr", replace_control_characters(picture.caption))
    _add_paragraph(document, picture.caption, "Caption").runs[0].bold = False


def _add_paragraph(document: Any, text: str, style: str) -> Any:
    paragraph = document.add_paragraph(replace_control_characters(text))
    paragraph._p.style = style  # set by id, because python-docx scans all styles for each lookup by name
    return paragraph


def create_chart_drawing(document: Any, chart: Chart, number: int, width: Length, height: Length) -> Any:
    """Add the chart's parts to `document`, and return the element for a run. `number` is unique in the document."""
    office_chart, workbook = OfficeChart(chart), Workbook(write_only=True)
    writer = SheetWriter(workbook, "Data", [office_chart.table])
    writer.write_table(office_chart.table)
    package = document.part.package
    chart_part = Part(PackURI(f"/word/charts/chart{number}.xml"), CONTENT_TYPE.DML_CHART, b"", package)
    name = PackURI(f"/word/embeddings/data{number}.xlsx")
    data_part = Part(name, CONTENT_TYPE.SML_SHEET, encode_workbook(workbook), package)
    data_relationship = chart_part.relate_to(data_part, RELATIONSHIP_TYPE.PACKAGE)
    tree = office_chart.build_drawing(writer.sheet.title, header_row=1)._write()
    SubElement(tree, "externalData", {qn("r:id"): data_relationship})
    chart_part._blob = tostring(tree)
    chart_relationship = document.part.relate_to(chart_part, RELATIONSHIP_TYPE.CHART)
    inline = parse_xml(
        f'<wp:inline {nsdecls("wp", "a", "c", "r")}><wp:extent cx="{width:d}" cy="{height:d}"/>'
        f'<wp:docPr id="{number}" name="Chart {number}"/><a:graphic>'
        '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">'
        f'<c:chart r:id="{chart_relationship}"/></a:graphicData></a:graphic></wp:inline>'
    )
    inline.attrib.update(_NO_WRAP_DISTANCES)
    inline.docPr.set("descr", replace_control_characters(chart.title))
    return inline
