"""Parse WaterML 1 and 2 documents into a long table."""

import io
import re
lazy from xml.etree import ElementTree

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import Sheet, transpose_rows
from hydrogui.core.tables.limits import check_table_size

_HEADER = ("station", "parameter", "statistic", "unit", "date", "value")
_SERIES_TAGS = ("OM_Observation", "timeSeries")
# By element, the index in `_HEADER` that it sets for the following points.
_FIELDS_BY_TAG = {
    **dict.fromkeys(("featureOfInterest", "siteName"), 0),
    **dict.fromkeys(("observedProperty", "variableName"), 1),
    "option": 2,
    **dict.fromkeys(("uom", "unitCode", "unitAbbreviation"), 3),
}
_UCUM_UNITS = {"[ft_i]": "ft", "[in_i]": "in", "[cft_i]": "ft3", "Cel": "°C", "[degF]": "°F"}


def is_waterml(data: bytes) -> bool:
    return bool(re.search(rb"(?i)xmlns(:\w+)?=[\"'][^\"']*waterml", data[:5000]))


def parse_waterml_sheet(data: bytes) -> Sheet:
    """Return one row per point. A point without a value has an empty cell."""
    rows, fields, time, value, no_data_value = [list(_HEADER)], ["", "", "", ""], "", "", ""
    try:
        for _event, element in ElementTree.iterparse(io.BytesIO(data)):
            tag, text = element.tag.rpartition("}")[2], (element.text or "").strip()
            if tag == "time":
                time = text
            elif tag == "value" and "dateTime" in element.attrib:
                rows.append([*fields, element.attrib["dateTime"], "" if text == no_data_value else text])
            elif tag == "value":
                value = text
            elif tag == "MeasurementTVP":
                rows.append([*fields, time, value])
                time = value = ""
            elif tag == "noDataValue":
                no_data_value = text
            elif tag in _FIELDS_BY_TAG:
                fields[_FIELDS_BY_TAG[tag]] = _read_label(element, tag)
            elif tag in _SERIES_TAGS:
                fields = ["", "", "", ""]
                check_table_size(len(rows), len(_HEADER))
            if tag in ("point", *_SERIES_TAGS):
                element.clear()
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(_("The WaterML document is damaged or incomplete: {cause}.").format(cause=error)) from error
    if len(rows) == 1:
        raise InputError(_("The WaterML document has no time series."))
    return Sheet("", transpose_rows(rows))


def _read_label(element: ElementTree.Element, tag: str) -> str:
    """Return the element's code, title or text, the name that it contains, or the end of its link."""
    attributes = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
    label = attributes.get("code") or attributes.get("title") or (element.text or "").strip()
    label = label or element.findtext(".//{*}name") or re.split("[/#=]", attributes.get("href", ""))[-1]
    for code, unit in _UCUM_UNITS.items() if tag == "uom" else ():
        label = label.replace(code, unit)
    return label.partition(",")[0] if tag == "variableName" else label
