"""Selects the UI language, for hydrogui's messages and for Qt's built-in dialogs."""

import os
from functools import cache

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from hydrogui.core.i18n import get_language, set_language
from hydrogui.state.preferences import load_preference


def get_preferred_language() -> str:
    return os.environ.get("HYDROGUI_LANGUAGE") or load_preference("language") or QLocale.system().uiLanguages()[0]


@cache
def _load_qt_chinese_translator() -> QTranslator:
    translator = QTranslator()
    translator.load("qtbase_zh_CN", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
    return translator


def apply_language(code: str) -> None:
    set_language(code)
    # Input fields use the same decimal point as the tables, regardless of the system locale.
    locale = QLocale("zh_CN" if get_language() == "zh_CN" else "en_GB")
    locale.setNumberOptions(QLocale.NumberOption.OmitGroupSeparator | QLocale.NumberOption.RejectGroupSeparator)
    QLocale.setDefault(locale)
    QCoreApplication.removeTranslator(_load_qt_chinese_translator())
    if get_language() == "zh_CN":
        QCoreApplication.installTranslator(_load_qt_chinese_translator())
