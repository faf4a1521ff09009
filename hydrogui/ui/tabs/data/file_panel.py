"""The list of the project's station files, and the buttons that change it."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from hydrogui.core.i18n import _
from hydrogui.core.tables.stations import StationFile
from hydrogui.presentation.formatting import format_list
from hydrogui.ui.theme import load_icon
from hydrogui.ui.widgets.controls import create_button, create_label
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_row

_MAX_VISIBLE_FILES, _MAX_TOOLTIP_SERIES = 4, 8


class FilePanel(QWidget):
    add_requested = Signal()
    reload_requested = Signal()
    import_settings_requested = Signal()  # this and the next two apply to `selected_file`
    replace_requested = Signal()
    remove_requested = Signal()
    file_selected = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._files: tuple[StationFile, ...] = ()
        self.file_list = QListWidget()
        self.file_list.setAccessibleName(_("Files"))
        self.file_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.file_list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.file_list.currentRowChanged.connect(lambda: self.file_selected.emit(self.selected_file))
        tooltip = _("Add station files to the project.")
        self.add_button = create_button(_("Add…"), self.add_requested.emit, icon_name="plus", tooltip=tooltip)
        tooltip = _("Read every file again, for example for new months. Your corrections and names are kept.")
        self.reload_button = create_button(
            _("Reload"), self.reload_requested.emit, icon_name="refresh", tooltip=tooltip
        )
        tooltip = _("Review and correct the import settings of the selected file.")
        settings_button = create_button(_("Import settings…"), self.import_settings_requested.emit, "link", "", tooltip)
        tooltip = _("Read another file in place of the selected one. Your corrections and names are kept.")
        self.replace_button = create_button(_("Replace…"), self.replace_requested.emit, "link", tooltip=tooltip)
        tooltip = _("Remove the selected file from the project. The file itself and issued forecasts are kept.")
        self.remove_button = create_button(_("Remove"), self.remove_requested.emit, "link", tooltip=tooltip)
        header = create_row(
            create_label(_("Files"), "heading"), STRETCH, self.add_button, self.reload_button, spacing=4
        )
        links = create_row(settings_button, STRETCH, self.replace_button, STRETCH, self.remove_button, spacing=0)
        self.setLayout(create_column(header, self.file_list, links, spacing=4))

    @property
    def selected_file(self) -> StationFile:
        return self._files[max(self.file_list.currentRow(), 0)]

    def show_files(self, files: tuple[StationFile, ...], series_name: str) -> None:
        """List `files`, and select one that contains the series `series_name`."""
        with QSignalBlocker(self.file_list):
            row = self.file_list.currentRow()
            if files is not self._files:
                self._files = files
                self.file_list.clear()
                for file in files:
                    item = QListWidgetItem(
                        load_icon("file-table-outline" if file.path else "content-paste"), file.source
                    )
                    item.setToolTip(_describe_file(file))
                    self.file_list.addItem(item)
            rows = [index for index, file in enumerate(files) if series_name in file.series_by_name]
            self.file_list.setCurrentRow(row if row in rows else rows[-1])
        row_count = min(len(files), _MAX_VISIBLE_FILES)
        self.file_list.setFixedHeight(row_count * self.file_list.sizeHintForRow(0) + 2 * self.file_list.frameWidth())
        self.reload_button.setEnabled(any(file.path for file in files))


def _describe_file(file: StationFile) -> str:
    names = list(file.series_by_name)
    names[_MAX_TOOLTIP_SERIES:] = ["…"] * (len(names) > _MAX_TOOLTIP_SERIES)
    return f"{file.path or file.source}\n{format_list(names)}".replace("<", "‹")
