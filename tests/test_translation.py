import ast
import re
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from hydrogui.core.i18n import _, get_language, set_language
from hydrogui.core.resources import RESOURCES_DIRECTORY

SOURCE_DIRECTORY = Path(__file__).parents[1] / "hydrogui"
# Calls whose first argument the user reads.
DISPLAY_CALLS = {
    "InputError",
    "create_label",
    "create_button",
    "Column",
    "Table",
    "Chart",
    "Section",
    "Trace",
    "QLabel",
    "QCheckBox",
}
DISPLAY_CALLS |= {
    "QPushButton",
    "setText",
    "setToolTip",
    "setWindowTitle",
    "setPlaceholderText",
    "addAction",
    "show_message",
}


@pytest.fixture(scope="module")
def catalog():
    with (RESOURCES_DIRECTORY / "translations" / "zh_CN.po").open("rb") as file:
        return {message.id: message.string for message in read_po(file) if message.id}


def test_catalog_contains_exactly_the_strings_in_use(catalog):
    used = {message[2] for message in extract_from_dir(SOURCE_DIRECTORY, keywords={"_": None, "N_": None})}
    assert sorted(text for text in used if not catalog.get(text)) == []
    assert sorted(set(catalog) - used) == []


def test_translations_keep_their_parse_fields(catalog):
    def parse_fields(text):
        return {(name, form) for _text, name, form, _conversion in Formatter().parse(text) if name}

    assert [text for text, chinese in catalog.items() if parse_fields(text) != parse_fields(chinese)] == []


def test_displayed_strings_are_marked_for_translation():
    untranslated = [
        f"{path.name}:{call.lineno}"
        for path in SOURCE_DIRECTORY.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call)
        and call.args
        and getattr(call.func, "id", getattr(call.func, "attr", "")) in DISPLAY_CALLS
        for part in getattr(call.args[0], "values", call.args[:1])
        if isinstance(part, ast.Constant) and re.search("[a-z]{3}", str(part.value).replace("hydrogui", ""))
    ]
    assert untranslated == []


@pytest.mark.parametrize("name", ["zh_CN.UTF-8", "zh-Hans-CN", "Chinese (Simplified)_China.936"])
def test_chinese_locale_selects_chinese(name):
    set_language(name)
    assert (get_language(), _("Cancel")) == ("zh_CN", "取消")
