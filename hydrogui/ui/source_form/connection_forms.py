"""The connection fields of each kind of source."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLayout, QLineEdit, QSpinBox, QWidget

from hydrogui.core.i18n import _
from hydrogui.core.sources import SETTINGS_CLASSES, SourceSettings
from hydrogui.ui.theme import MARGIN
from hydrogui.ui.widgets.controls import ValueComboBox, create_button, create_spin_box
from hydrogui.ui.widgets.dosing_dialogs import prompt_for_logs
from hydrogui.ui.widgets.layout import create_form, create_row

_DATABASE_URLS = (
    "mssql://USER@HOST/DATABASE",
    "mssql+pyodbc://ODBC_DATA_SOURCE",
    "postgresql://USER@HOST/DATABASE",
    "mysql://USER@HOST/DATABASE",
    "oracle://USER@HOST/?service_name=SERVICE",
    "sqlite:///FILE",
)

type _Row = tuple[str, QWidget | QLayout]


def _create_text_box(choices: Sequence[str] = (), placeholder: str = "") -> QComboBox:
    """Create a combo box that also accepts typed text."""
    box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert, minimumContentsLength=8)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setCompleter(None)  # type: ignore[arg-type]  # it would change the case of typed names
    _set_choices(box, choices)
    if editor := box.lineEdit():
        editor.setPlaceholderText(placeholder)
    return box


def _set_choices(box: QComboBox, choices: Sequence[str]) -> None:
    text = box.currentText()
    box.clear()
    box.addItems(choices)
    box.setEditText(text)


class ConnectionForm(QWidget):
    """`fields` maps the names of settings to their editors. Settings without an editor keep their loaded values."""

    selection_changed = Signal()  # of a database's table or columns

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind, self.fields = kind, dict[str, Any]()
        self._loaded: SourceSettings | None = None
        self.password_field = QLineEdit(self, echoMode=QLineEdit.EchoMode.Password)
        self.password_field.setVisible(kind in ("opcua", "sql"))
        self.password_field.setPlaceholderText(_("Kept in the system keyring; leave empty to keep it"))
        create_rows = {
            "opcua": self._create_opcua_rows,
            "modbus": self._create_modbus_rows,
            "sql": self._create_sql_rows,
            "file": self._create_file_rows,
        }
        left, right = create_rows[kind]()
        right.append(self._add_field("interval_seconds", _("Poll every"), create_spin_box(1, 3600, 10, " s")))
        self.setLayout(create_row((create_form(*left), 1), (create_form(*right), 1), spacing=2 * MARGIN))

    def _add_field(self, name: str, label: str, editor: QWidget) -> _Row:
        self.fields[name] = editor
        return label, editor

    def _add_time_zone_field(self) -> _Row:
        return self._add_field("timezone", _("Time zone"), _create_text_box(("", "UTC"), _("This computer's")))

    def _create_opcua_rows(self) -> tuple[list[_Row], list[_Row]]:
        modes = {"sign-and-encrypt": _("Sign and encrypt"), "sign": _("Sign only"), "none": _("None (not secure)")}
        return [
            self._add_field("url", _("Server"), QLineEdit(placeholderText="opc.tcp://HOST:4840/")),
            self._add_field("security", _("Security"), ValueComboBox(modes)),
        ], [
            self._add_field("username", _("User name"), QLineEdit(placeholderText=_("Anonymous"))),
            (_("Password"), self.password_field),
        ]

    def _create_modbus_rows(self) -> tuple[list[_Row], list[_Row]]:
        return [
            self._add_field("host", _("Server"), QLineEdit(placeholderText=_("Host name or IP address"))),
            self._add_field("port", _("Port"), create_spin_box(1, 65535, 502)),
        ], [self._add_field("device_id", _("Device ID"), create_spin_box(0, 255, 1))]

    def _create_sql_rows(self) -> tuple[list[_Row], list[_Row]]:
        wide_hint = _("None if each sensor has its own column")
        left = [
            self._add_field("url", _("Database"), _create_text_box(_DATABASE_URLS, _DATABASE_URLS[0])),
            (_("Password"), self.password_field),
            self._add_field(
                "table", _("Table or view"), _create_text_box(placeholder=_("Browse tags lists the tables"))
            ),
            self._add_field("time", _("Time column"), _create_text_box()),
            self._add_time_zone_field(),
        ]
        right = [
            self._add_field("tag", _("Tag column"), _create_text_box(placeholder=wide_hint)),
            self._add_field("value", _("Value column"), _create_text_box(placeholder=wide_hint)),
            self._add_field("quality", _("Quality column"), _create_text_box(placeholder=_("Optional"))),
            self._add_field(
                "good_quality", _("Good codes"), QLineEdit(placeholderText=_("Detected; or such as 0, 192"))
            ),
        ]
        for name in ("table", "time", "tag", "value"):
            self.fields[name].activated.connect(self._emit_selection_changed)
        return left, right

    def _emit_selection_changed(self) -> None:
        if bool(self.fields["tag"].currentText()) == bool(self.fields["value"].currentText()):
            self.selection_changed.emit()

    def _create_file_rows(self) -> tuple[list[_Row], list[_Row]]:
        self.fields["path"] = QLineEdit(placeholderText=_("Use * in the name for a new file each day"))
        row = create_row((self.fields["path"], 1), create_button(_("Choose…"), self._choose_file))
        return [(_("Log file"), row)], [self._add_time_zone_field()]

    def _choose_file(self) -> None:
        for path in prompt_for_logs(self, allow_multiple=False):
            self.fields["path"].setText(str(path))

    def set_database_names(self, tables: Sequence[str], columns: Sequence[str]) -> None:
        _set_choices(self.fields["table"], tables)
        for name in ("time", "tag", "value", "quality"):
            _set_choices(self.fields[name], ("", *columns))

    def set_settings(self, settings: SourceSettings) -> None:
        self._loaded = settings
        for name, editor in self.fields.items():
            value = getattr(settings, name)
            if isinstance(editor, ValueComboBox):
                editor.set_value(value)
            elif isinstance(editor, QSpinBox):
                editor.setValue(value)
            elif isinstance(editor, QComboBox):
                editor.setEditText(value)
            else:
                editor.setText(", ".join(value) if isinstance(value, tuple) else value)

    def read_settings(self, tags: dict[str, Any]) -> SourceSettings:
        """Raise `InputError` if a field is invalid."""
        values: dict[str, Any] = {name: _read_editor(editor) for name, editor in self.fields.items()} | {"tags": tags}
        if "good_quality" in values:
            codes = values["good_quality"].replace("，", ",").split(",")
            values["good_quality"] = tuple(filter(None, map(str.strip, codes)))
        return replace(self._loaded, **values) if self._loaded else SETTINGS_CLASSES[self.kind](**values)


def _read_editor(editor: Any) -> Any:
    if isinstance(editor, ValueComboBox):
        return editor.value
    if isinstance(editor, QSpinBox):
        editor.interpretText()
        return editor.value()
    return (editor.currentText() if isinstance(editor, QComboBox) else editor.text()).strip()
