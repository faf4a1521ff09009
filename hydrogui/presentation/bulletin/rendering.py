"""Renders a Word template in Jinja's sandbox, with every value escaped."""

import io
import re
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from docx import Document
from docx.oxml.ns import qn
from docx.shared import Length
from docxtpl import DocxTemplate
from jinja2 import StrictUndefined, TemplateSyntaxError, UndefinedError
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment, SecurityError

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.presentation.bulletin.fields import BulletinFields
from hydrogui.presentation.content import Chart
from hydrogui.presentation.export.word import create_chart_drawing
from hydrogui.presentation.formatting import replace_control_characters

FIRST_CHART_NUMBER = 10_001  # above the numbers of the template's own drawings

_MAX_TEMPLATE_BYTES = 50 * 2**20  # uncompressed
_CHART_PLACEHOLDER = "\N{INVISIBLE SEPARATOR}"


class _Sandbox(SandboxedEnvironment):
    """Also rejects the operators with which a short expression could exhaust time or memory."""

    intercepted_binops = frozenset({"*", "**"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**" or not all(isinstance(operand, int | float) for operand in (left, right)):
            raise SecurityError(operator)
        return left * right


def read_template(path: Path) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            if max(path.stat().st_size, sum(item.file_size for item in archive.infolist())) > _MAX_TEMPLATE_BYTES:
                message = _("The template {file} is larger than the limit of {limit} MB.")
                raise InputError(message.format(file=path, limit=_MAX_TEMPLATE_BYTES // 2**20))
        return path.read_bytes()
    except OSError as error:
        message = _("The template {file} could not be read: {cause}.")
        raise InputError(message.format(file=path, cause=error.strerror or error)) from error
    except zipfile.BadZipFile as error:
        raise _create_format_error(path.name) from error


def _create_format_error(name: str) -> InputError:
    return InputError(_("The template {file} is not a Word document. Save it in Word as .docx.").format(file=name))


def render_template(template: bytes, name: str, fields: BulletinFields) -> Any:
    """Return the filled python-docx document. `name` identifies the template in error messages."""
    environment = _Sandbox(undefined=StrictUndefined, autoescape=True)
    environment.globals.clear()
    document = DocxTemplate(io.BytesIO(template))
    try:
        document.init_docx()
    except Exception as error:  # python-docx raises many types for a damaged or foreign archive
        raise _create_format_error(name) from error
    try:
        document.render(_sanitize(asdict(fields)) | {"chart": _CHART_PLACEHOLDER}, environment, autoescape=True)
        if not document.get_undeclared_template_variables(environment):
            message = _("it has no field, such as {example}. Start from the default template")
            raise InputError(message.format(example="{{ issuer }}"))
        document.save(buffer := io.BytesIO())
        return Document(buffer)
    except Exception as error:  # an expression in the template can raise any type
        message = _("The template {file} cannot be used: {problem}.")
        raise InputError(message.format(file=name, problem=_describe_problem(error))) from error


def _sanitize(value: Any) -> Any:
    if isinstance(value, str):
        return replace_control_characters(value).replace(_CHART_PLACEHOLDER, "")
    if isinstance(value, list):
        return list(map(_sanitize, value))
    return {key: _sanitize(item) for key, item in value.items()}


def _describe_problem(error: Exception) -> str:
    if isinstance(error, UndefinedError) and (names := re.findall(r"'([^']*)'", str(error))):
        return _("there is no field called “{name}”").format(name=names[-1])
    if isinstance(error, SecurityError):
        return _("an expression is not permitted ({cause})").format(cause=error)
    if isinstance(error, TemplateSyntaxError):
        # docxtpl attaches up to seven paragraphs, of which the fourth has the error.
        lines = list(getattr(error, "docx_context", ()))[min(error.lineno - 1, 3) :]
        text = next((line.strip() for line in lines if line.strip()), "")[:80]
        return _("a tag is mistyped or not closed, near “{text}” ({cause})").format(text=text, cause=error.message)
    return str(error)


def insert_chart(document: Any, chart: Chart, height: Length) -> int:
    """Replace each `{{ chart }}` in the body with `chart`, as wide as the text. Return the number of charts."""
    page = document.sections[0]
    width = Length((page.page_width or 7_560_000) - (page.left_margin or 0) - (page.right_margin or 0))
    elements = [
        element for element in document.element.body.iter(qn("w:t")) if _CHART_PLACEHOLDER in (element.text or "")
    ]
    for number, element in enumerate(elements, FIRST_CHART_NUMBER):
        element.text = element.text.replace(_CHART_PLACEHOLDER, "")
        element.getparent().add_drawing(create_chart_drawing(document, chart, number, width, height))
    return len(elements)
