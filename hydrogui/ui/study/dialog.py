"""The dialog that asks for a study's figure settings and output directory."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDoubleSpinBox, QLayout, QMessageBox

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.presentation.figures import FIGURE_FORMATS, FONT_SIZE_RANGE, WIDTH_RANGE, FigureSettings
from hydrogui.presentation.study import DOCUMENT_NAMES, validate_study_directory
from hydrogui.state.preferences import load_preference, save_preference
from hydrogui.ui.tab import Tab
from hydrogui.ui.theme import MARGIN
from hydrogui.ui.widgets.controls import commit_pending_edit, create_button, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.file_dialogs import prompt_directory
from hydrogui.ui.widgets.layout import STRETCH, LayoutItem, create_column, create_form, create_row

_Button = QMessageBox.StandardButton
_PREFERENCE_KEY = "figure_settings"


def _load_figure_settings() -> FigureSettings:
    with suppress(InputError, ValueError, TypeError, AttributeError):
        return FigureSettings(**json.loads(load_preference(_PREFERENCE_KEY, "{}")))
    return FigureSettings()


class StudyDialog(QDialog):
    """Once accepted, `directory` and `figure_settings` are valid. A subclass adds settings with `validate_settings`."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(_("Export the study"))
        self._tab, self.notice = tab, Notice()
        self.directory, self.figure_settings = Path(), _load_figure_settings()
        self.width_spin_box = QDoubleSpinBox(decimals=1, singleStep=5, suffix=" mm")
        self.width_spin_box.setRange(*WIDTH_RANGE)
        self.width_spin_box.setValue(self.figure_settings.figure_width)
        self.width_spin_box.setToolTip(_("A journal's full width is about 170 mm, and a single column about 85 mm."))
        self.font_spin_box = QDoubleSpinBox(decimals=1, singleStep=0.5, suffix=" pt")
        self.font_spin_box.setRange(*FONT_SIZE_RANGE)
        self.font_spin_box.setValue(self.figure_settings.font_size)
        self.format_checkboxes = {name: QCheckBox(name.upper()) for name in FIGURE_FORMATS}
        for name, checkbox in self.format_checkboxes.items():
            checkbox.setChecked(name in self.figure_settings.formats)

    def create_figure_form(self) -> QLayout:
        formats = create_row(*self.format_checkboxes.values(), STRETCH)
        return create_form(
            (_("Figure width"), self.width_spin_box), (_("Font size"), self.font_spin_box), (_("Formats"), formats)
        )

    def build_layout(self, introduction: str, body: LayoutItem) -> None:
        export_button = create_button(_("Choose a directory and export…"), self.accept, "primary")
        export_button.setDefault(True)
        buttons = create_row(STRETCH, create_button(_("Cancel"), self.reject), export_button)
        label = create_label(introduction, "secondary", wrap=True)
        self.setLayout(create_column(label, body, self.notice, buttons, margin=MARGIN, spacing=MARGIN))

    def validate_settings(self) -> None:
        """Read the widgets. Raises `InputError`."""
        formats = tuple(name for name, checkbox in self.format_checkboxes.items() if checkbox.isChecked())
        if not formats:
            raise InputError(_("Choose at least one figure format."))
        self.figure_settings = FigureSettings(self.width_spin_box.value(), self.font_spin_box.value(), formats)

    def accept(self) -> None:
        commit_pending_edit(self)
        try:
            self.validate_settings()
            if not (directory := prompt_directory(self, _("The directory for the study"))):
                return
            validate_study_directory(directory, self._tab.list_source_paths())
        except InputError as error:
            self.notice.show_error(error)
            return
        if any((directory / name).exists() for name in DOCUMENT_NAMES):
            question = _("{directory} already has a study. Replace it?").format(directory=directory)
            if (
                QMessageBox.question(self, self.windowTitle(), question, _Button.Yes | _Button.No, _Button.No)
                != _Button.Yes
            ):
                return
        self.directory = directory
        save_preference(_PREFERENCE_KEY, json.dumps(asdict(self.figure_settings)))
        super().accept()
