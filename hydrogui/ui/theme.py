"""The light and dark themes: colors, palette, style sheet and icons."""

from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication
lazy import qtawesome

from hydrogui.core.resources import RESOURCES_DIRECTORY
from hydrogui.presentation.palette import get_color

SPACING = 8
MARGIN = 12

_UI_COLORS = {  # (light, dark)
    "window": ("#F1F3F6", "#171B21"),
    "card": ("#FFFFFF", "#20262E"),
    "field": ("#FFFFFF", "#2A313B"),
    "stripe": ("#F7F9FB", "#242B34"),
    "hover": ("#E8EDF3", "#333C48"),
    "border": ("#D5DBE3", "#39424F"),
    "text": ("#1D2530", "#E3E8EE"),
    "secondary": ("#5B6675", "#A0ABB9"),
    "disabled": ("#A3ACB8", "#667180"),
    "primary": ("#0B6BA8", "#2B7FBF"),
    "selection": ("#D6E8F6", "#27476A"),
    "info_fill": ("#E7F1FA", "#1E3145"),
    "good_fill": ("#E2F4EC", "#173A31"),
    "warning_fill": ("#FDF3DC", "#3E3319"),
    "error_fill": ("#FCE8DF", "#45261B"),
    "action_text": ("#0B6BA8", "#6DBBF2"),
    "good_text": ("#00704F", "#4FD9B0"),
    "warning_text": ("#8A5A00", "#F0B23A"),
    "error_text": ("#B03F00", "#FF9A66"),
}
_CJK_FONTS = ("Microsoft YaHei UI", "PingFang SC", "Noto Sans CJK SC", "WenQuanYi Micro Hei")
_PALETTE_ROLES = {
    "window": ("Window",),
    "card": ("Base", "ToolTipBase"),
    "field": ("Button",),
    "stripe": ("AlternateBase",),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText", "HighlightedText"),
    "secondary": ("PlaceholderText",),
    "selection": ("Highlight",),
    "primary": ("Accent", "Link"),
    "border": ("Mid",),
}


class Theme(QObject):
    changed = Signal()
    is_dark = False
    # Applied to the main window. An application-wide style sheet restyles a widget whenever it is reparented, which
    # doubles the time to create a tab.
    style_sheet = ""

    def get_color(self, key: str, alpha: float = 1.0, dark: bool | None = None) -> QColor:
        """Look up `key` in `_UI_COLORS`, then in `hydrogui.presentation.palette`. `dark` overrides `is_dark`."""
        dark = self.is_dark if dark is None else dark
        color = QColor(_UI_COLORS[key][dark] if key in _UI_COLORS else get_color(key, dark))
        color.setAlphaF(alpha)
        return color

    def apply(self, mode: str) -> None:
        """`mode` is "light", "dark" or "system"."""
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
        app.styleHints().setColorScheme(schemes.get(mode, Qt.ColorScheme.Unknown))
        self.is_dark = schemes.get(mode, app.styleHints().colorScheme()) == Qt.ColorScheme.Dark
        if not self.style_sheet:
            app.setStyle("Fusion")
            font = app.font()
            font.setFamilies([font.family(), *_CJK_FONTS])
            app.setFont(font)
        app.setPalette(self._create_palette())
        template = Template((RESOURCES_DIRECTORY / "style.qss").read_text(encoding="utf-8"))
        colors = {key: pair[self.is_dark] for key, pair in _UI_COLORS.items()}
        self.style_sheet = template.substitute(colors, icons=(RESOURCES_DIRECTORY / "icons").as_posix())
        self.changed.emit()

    def _create_palette(self) -> QPalette:
        palette = QPalette(self.get_color("field"), self.get_color("window"))
        for key, roles in _PALETTE_ROLES.items():
            for role in roles:
                palette.setColor(QPalette.ColorRole[role], self.get_color(key))
        for role in ("WindowText", "Text", "ButtonText"):
            palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], self.get_color("disabled"))
        return palette


theme = Theme()


@cache
def _load_icon_font() -> Any:
    """Load only the Material Design font; `qtawesome.icon` would load all twelve fonts during start-up."""
    directory = Path(qtawesome.__file__).with_name("fonts")
    ttf_file, charmap = (next(directory.glob(f"materialdesignicons6-*.{suffix}")).name for suffix in ("ttf", "json"))
    font = qtawesome.IconicFont()
    font.load_font("mdi6", ttf_file, charmap, str(directory))
    return font


@cache
def load_icon(name: str, color: str = "#7A8594") -> QIcon:
    """Load a Material Design icon, such as "folder-open-outline". The default gray is legible in both themes."""
    return _load_icon_font().icon(f"mdi6.{name}", color=color)
