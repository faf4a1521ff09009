"""Translation of the engine's messages, the window and the reports, from one catalog."""

import locale
import os
from functools import cache

lazy from babel.messages.pofile import read_po

from hydrogui.core.resources import RESOURCES_DIRECTORY

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}

_language = "en"


def get_language() -> str:
    return _language


def detect_system_language() -> str:
    return os.environ.get("HYDROGUI_LANGUAGE") or locale.setlocale(locale.LC_CTYPE)


def set_language(code: str) -> None:
    """Select the language from a locale name such as `zh_CN` or `Chinese (Simplified)_China`."""
    global _language
    _language = "zh_CN" if code.lower().startswith(("zh", "chinese")) else "en"


@cache
def _load_catalog(code: str) -> dict[str, str]:
    with (RESOURCES_DIRECTORY / "translations" / f"{code}.po").open("rb") as file:
        return {str(message.id): str(message.string) for message in read_po(file) if message.string}


def _(text: str) -> str:
    """Translate `text`. Substitute values afterwards: `_("{n} months").format(n=n)`."""
    return text if _language == "en" else _load_catalog(_language).get(text, text)


def N_(text: str) -> str:
    """Mark a constant for extraction; `_` translates it when it is displayed."""
    return text
