"""The dialogs that rename a series, and that resolve the names which a new file shares with the project."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QDialog,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.stations import (
    StationData,
    StationFile,
    add_file,
    inherit_names,
    suggest_names,
    validate_series_name,
)
from hydrogui.presentation.formatting import format_list
from hydrogui.presentation.stations import format_day_or_month
from hydrogui.ui.tabs.data.edit_history import EditHistory
from hydrogui.ui.theme import MARGIN
from hydrogui.ui.widgets.controls import create_button, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_form, create_row

_NAME_COLUMN = 3


class RenameDialog(QDialog):
    renamed = Signal(str)

    def __init__(self, history: EditHistory, name: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Rename the series"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self._history, self._old_name, self._confirmed_name = history, name, ""
        self.name_field, self.notice = QLineEdit(name), Notice()
        self.name_field.selectAll()
        self.rename_button = create_button(_("Rename"), self.accept, "primary")
        hint = _("Corrections, settings and issued forecasts follow the new name. The file itself is not changed.")
        buttons = create_row(STRETCH, self.rename_button, create_button(_("Cancel"), self.reject))
        form = create_form((_("Name"), self.name_field))
        self.setLayout(
            create_column(form, create_label(hint, "secondary", wrap=True), self.notice, buttons, margin=MARGIN)
        )

    def accept(self) -> None:
        name, data = " ".join(self.name_field.text().split()), self._history.data
        other_files = data.get_files(name)
        is_join = bool(other_files) and not set(other_files) & set(data.get_files(self._old_name))
        if is_join and name != self._confirmed_name:
            self._confirmed_name = name
            text = _("{file} has a series named {name}. Press Rename again to join the two into one record.")
            self.notice.show_message(text.format(file=other_files[0].source, name=name), "warning")
            return
        try:
            self._history.rename_series(self._old_name, name)
        except InputError as error:
            self.notice.show_error(error)
        else:
            self.renamed.emit(name)
            super().accept()


class NameConflictDialog(QDialog):
    """Emits `resolved` with `file` as renamed, and the file that it replaces or None."""

    resolved = Signal(object, object)

    def __init__(
        self, data: StationData, file: StationFile, previous: StationFile | None, names: Sequence[str], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Series with the same name"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._data, self._file, self._previous, self._names = data, file, previous, names
        other_files = list(dict.fromkeys(other for name in names for other in data.get_files(name)))
        question = _("{file} has series with the same names as in {others}. Are they the same series?")
        heading = question.format(file=file.source, others=format_list(other.source for other in other_files[:3]))
        explanation = _(
            "Join makes one record of each pair; where they overlap, the new file counts. Keep both gives the new "
            "series the names in the last column, which you can edit; to join only one pair, type its old name there."
        )
        self.notice, self.table = Notice(), self._create_table()
        self.keep_button = create_button(_("Keep both"), self._keep_both, "primary")
        self.join_button = create_button(_("Join"), lambda: self._resolve(file, previous))
        self.replace_button = create_button(_("Replace the old file"), lambda: self._resolve(file, other_files[0]))
        self.replace_button.setToolTip(_("Use the new file in place of the old one. Your corrections are kept."))
        buttons = self.keep_button, self.join_button, self.replace_button, create_button(_("Cancel"), self.reject)
        labels = create_label(heading, "heading", wrap=True), create_label(explanation, "secondary", wrap=True)
        self.setLayout(
            create_column(*labels, (self.table, 1), self.notice, create_row(STRETCH, *buttons), margin=MARGIN)
        )
        self.replace_button.setVisible(previous is None and len(other_files) == 1)
        self.resize(820, min(560, 240 + 30 * len(names)))

    def _create_table(self) -> QTableWidget:
        used_names = {*self._file.series_by_name, *(name for file in self._data.files for name in file.series_by_name)}
        suggestions = suggest_names(self._file, set(self._names), used_names)
        table = QTableWidget(len(self._names), _NAME_COLUMN + 1)
        table.setHorizontalHeaderLabels([_("Series"), _("In the project"), _("In the new file"), _("New name")])
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.horizontalHeader().setStretchLastSection(True)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        table.verticalHeader().hide()
        table.setEditTriggers(QAbstractItemView.EditTrigger.AllEditTriggers)
        for row, name in enumerate(self._names):
            spans = (
                f"{format_day_or_month(s.start, s.is_daily)} – {format_day_or_month(s.end, s.is_daily)}  {s.unit}"
                for s in (self._data.get_source_series(name), self._file.series_by_name[name])
            )
            for column, text in enumerate((name, *spans, suggestions[name])):
                table.setItem(row, column, item := QTableWidgetItem(text))
                if column != _NAME_COLUMN:
                    item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        return table

    def _keep_both(self) -> None:
        self.keep_button.setFocus()  # commits the open cell editor
        texts = (self.table.model().index(row, _NAME_COLUMN).data() for row in range(len(self._names)))
        new_names = {name: " ".join(text.split()) for name, text in zip(self._names, texts, strict=True)}
        used_names = set(self._file.series_by_name)
        try:
            for old_name, name in new_names.items():
                validate_series_name(name)
                if name != old_name and (name in used_names or self._data.get_files(name)):
                    raise InputError(_("The name {name} is already in use.").format(name=name))
                used_names.add(name)
        except InputError as error:
            self.notice.show_error(error)
        else:
            self._resolve(self._file.with_names(new_names), self._previous)

    def _resolve(self, file: StationFile, previous: StationFile | None) -> None:
        if previous is not self._previous and previous is not None:
            file = inherit_names(file, previous)
        try:
            add_file(self._data, file, previous)  # raises if two series cannot be joined
        except InputError as error:
            self.notice.show_error(error)
        else:
            self.accept()
            self.resolved.emit(file, previous)
