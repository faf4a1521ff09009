"""The Bulletin page: the issuer, signatories and template of the one-page Word bulletin."""

from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QDate, QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QDateEdit, QLineEdit, QPlainTextEdit

from hydrogui.core.i18n import _
from hydrogui.core.runoff import Forecast
from hydrogui.core.runoff.products import BulletinSettings
from hydrogui.presentation.bulletin import save_default_template, validate_template
from hydrogui.state.project import Project
from hydrogui.ui.tabs.forecast.pages import ForecastPage
from hydrogui.ui.widgets.controls import create_button, create_clipped_label, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.file_dialogs import prompt_open_paths, prompt_save_path
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_form, create_row
from hydrogui.workers.runner import Runner


class BulletinPage(ForecastPage):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._issue_date, self._candidate_path = date.min, Path()
        labels = {
            "title": _("Masthead"),
            "issuer": _("Issuing office"),
            "number": _("Bulletin number"),
            "prepared_by": _("Prepared by"),
            "reviewed_by": _("Reviewed by"),
            "approved_by": _("Approved by"),
        }
        self.text_fields = {name: QLineEdit() for name in labels}
        self.text_fields["title"].setPlaceholderText(_("Hydrological Forecast"))
        self.text_fields["number"].setPlaceholderText(_("As in the issued record"))
        self.date_field = QDateEdit()
        self.date_field.setCalendarPopup(True)
        self.date_field.setDisplayFormat("yyyy-MM-dd")
        self.remarks_field = QPlainTextEdit(placeholderText=_("Optional"), tabChangesFocus=True)
        self.remarks_field.setFixedHeight(4 * self.fontMetrics().height())
        self.annex_check_box = QCheckBox(_("Append each station's tables, charts and backtest"))
        self.template_label, self.template_notice = create_clipped_label(), Notice()
        self.choose_button = create_button(_("Choose…"), self._choose_template)
        self.reset_button = create_button(_("Use the default"), lambda: self._update_settings(template_path=""))
        tooltip = _("Save the default template, to edit its wording, fonts and logo in Word. Then choose that file.")
        self.save_button = create_button(_("Save the default for editing…"), self._save_template, tooltip=tooltip)
        self.run_button = create_button(_("Forecast every station"), self.all_stations_requested.emit)
        self.coverage_notice = Notice(self.run_button)
        self.write_button = create_button(_("Write the bulletin…"), lambda: self.export_requested.emit(".docx"))
        rows = [(labels[name], field) for name, field in self.text_fields.items()]
        columns = create_row(create_form(*rows[:3], (_("Date"), self.date_field)), create_form(*rows[3:]), spacing=24)
        template_row = create_row((self.template_label, 1), self.choose_button, self.reset_button, self.save_button)
        form = create_form(
            (_("Remarks"), self.remarks_field), (_("Template"), template_row), (_("Annex"), self.annex_check_box)
        )
        hint = _(
            "The unit, normal period, season and basin total are those shown on this tab. Adjustments come from Issued."
        )
        footer = create_row((create_label(hint, "secondary", wrap=True), 1), self.write_button)
        self.setLayout(
            create_column(self.coverage_notice, columns, form, self.template_notice, footer, STRETCH, margin=12)
        )
        self._create_runners()
        for name, field in self.text_fields.items():
            field.textEdited.connect(partial(self._store_text, name))
        self.remarks_field.textChanged.connect(lambda: self._store_text("remarks", self.remarks_field.toPlainText()))
        self.date_field.dateChanged.connect(lambda day: self._update_settings(bulletin_date=day.toPython()))
        self.annex_check_box.clicked.connect(lambda is_checked: self._update_settings(include_annex=is_checked))

    def _create_runners(self) -> None:
        self.validation_runner, self.save_runner = Runner(self), Runner(self)
        self.validation_runner.finished.connect(lambda: self._update_settings(template_path=str(self._candidate_path)))
        message = _("The template was saved. Edit it in Word, and then choose it here.")
        self.save_runner.finished.connect(lambda: self.template_notice.show_message(message, "good"))
        for runner in (self.validation_runner, self.save_runner):
            runner.failed.connect(self.template_notice.show_error)

    @property
    def _settings(self) -> BulletinSettings:
        return self.project.forecast.value.bulletin.for_issue(self._issue_date)

    def _store_text(self, name: str, text: str) -> None:
        self._update_settings(**{name: text})

    def _update_settings(self, **fields: Any) -> None:
        if (settings := replace(self._settings, **fields)) != self._settings:
            self.project.forecast.update(bulletin=settings)

    def _choose_template(self) -> None:
        if paths := prompt_open_paths(self, _("Choose a template"), {_("Word template"): "*.docx"}):
            self._candidate_path = paths[0].resolve()
            self.template_notice.clear()
            self.validation_runner.run(validate_template, self._candidate_path)

    def _save_template(self) -> None:
        if path := prompt_save_path(self, _("Save as"), {_("Word template"): "*.docx"}, _("Bulletin template")):
            self.save_runner.run(save_default_template, path)

    def show_forecast(self, forecast: Forecast) -> None:
        result = self.project.forecast.value.result
        assert result is not None
        self._issue_date = result.issue_date
        settings = self._settings
        for name, field in self.text_fields.items():
            if field.text() != getattr(settings, name):
                field.setText(getattr(settings, name))
        with QSignalBlocker(self.remarks_field), QSignalBlocker(self.date_field):
            if self.remarks_field.toPlainText() != settings.remarks:
                self.remarks_field.setPlainText(settings.remarks)
            self.date_field.setDate(cast(QDate, settings.bulletin_date or date.today()))
        self.annex_check_box.setChecked(settings.include_annex)
        self.template_label.setText(Path(settings.template_path).name or _("Default"))
        self.template_label.setToolTip(settings.template_path.replace("<", "‹"))
        self.reset_button.setVisible(bool(settings.template_path))
        count, total = len(result.stations) + len(result.failures), len(self.project.stations)
        message = _("The bulletin covers the stations that have been forecast: {count} of {total}.")
        self.coverage_notice.show_message(message.format(count=count, total=total) if count < total else "")
