"""The page that describes a plant and maps its log's columns."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hydrogui.core.dosing.plant import FLOW_ROLES, PlantDraft
from hydrogui.core.i18n import _
from hydrogui.core.tables.logs import LogSurvey
from hydrogui.ui.tabs.dosing.column_mapping_view import ColumnMappingView
from hydrogui.ui.tabs.dosing.log_preview import LogPreview
from hydrogui.ui.tabs.dosing.plant_forms import CoagulantForm, FileLayoutForm, LimitsForm, ProcessForm
from hydrogui.ui.theme import MARGIN, SPACING
from hydrogui.ui.widgets.controls import create_button, create_clipped_label, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import (
    STRETCH,
    create_column,
    create_frame,
    create_row,
    create_scroll_area,
    create_splitter,
)


class PlantPage(QWidget):
    _draft: PlantDraft

    edited = Signal()
    file_layout_changed = Signal()  # emitted instead of `edited` if the available columns may have changed

    def __init__(self, on_open: Callable[[], object], on_save: Callable[[], object]) -> None:
        super().__init__()
        self._survey: LogSurvey | None = None
        self.mapping_view, self.preview, self.origin_notice = ColumnMappingView(), LogPreview(), Notice()
        self.process_form, self.limits_form = ProcessForm(), LimitsForm()
        self.coagulant_form, self.file_layout_form = CoagulantForm(), FileLayoutForm()
        self._forms = (self.process_form, self.limits_form, self.coagulant_form, self.file_layout_form)
        self.mapping_view.draft_changed.connect(self._on_mapping_changed)
        self.limits_form.standards_runner.failed.connect(self.origin_notice.show_error)
        sections = create_column(spacing=2 * SPACING)
        titles = (_("Plant"), _("Limits"), _("Coagulant"), _("File format"))
        for title, form in zip(titles, self._forms, strict=True):
            form.edited.connect(self._on_form_edited)
            sections.addLayout(create_column(create_label(title, "heading"), form, spacing=SPACING // 2))
        sections.addStretch()
        sections.setContentsMargins(0, 0, SPACING, 0)
        tooltip = _("A PLANT.toml file, which the dosing commands read too")
        open_button = create_button(_("Open description…"), on_open, tooltip=tooltip)
        buttons = create_row(open_button, create_button(_("Save description…"), on_save, tooltip=tooltip), STRETCH)
        right = create_frame(create_column((create_scroll_area(sections), 1), buttons))
        right.setFixedWidth(420)
        self._preview_label = create_clipped_label(role="heading")
        self._preview_frame = create_frame(create_column(self._preview_label, self.preview, spacing=2))
        mapping = create_frame(create_column(create_label(_("Column roles"), "heading"), self.mapping_view, spacing=2))
        left = create_column(self.origin_notice, (create_splitter("plant", (mapping, 5), (self._preview_frame, 2)), 1))
        self.setLayout(create_row((left, 1), right, margin=SPACING, spacing=2 * MARGIN))

    def show_draft(self, draft: PlantDraft, survey: LogSurvey | None, medians: dict[str, float | None]) -> None:
        self._draft, self._survey = draft, survey
        self.mapping_view.show_columns(medians, draft, has_files=survey is not None)
        for form in self._forms:
            form.show_draft(draft, survey)
        self._preview_frame.setVisible(survey is not None)
        self._update_preview()

    def show_dose_range(self, min_dose: float, max_dose: float) -> None:
        """Show an estimated range, unless the user has begun to type one."""
        fields = {name: self.coagulant_form.number_fields[name] for name in ("min", "max")}
        if not any(field.isModified() for field in fields.values()):
            self._draft = replace(self._draft, dose=replace(self._draft.dose, min=min_dose, max=max_dose))
            fields["min"].set_value(min_dose)
            fields["max"].set_value(max_dose)

    def _update_preview(self) -> None:
        if self._survey:
            self._preview_label.setText(_("The first rows of {file}").format(file=self._survey.source))
            self.preview.show_survey(self._survey, self._draft)

    def read_draft(self) -> PlantDraft:
        """Return the draft with the forms' values. Raises `InputError` for an invalid field."""
        for form in self._forms:
            self._draft = form.apply_to_draft(self._draft)
        self._update_preview()
        return self._draft

    def _on_form_edited(self) -> None:
        (self.file_layout_changed if self.file_layout_form.needs_resurvey(self._draft) else self.edited).emit()

    def _on_mapping_changed(self, draft: PlantDraft) -> None:
        mapping = {field: getattr(draft, field) for field in ("roles", "zero_is_missing", "forward_filled")}
        if draft.select_columns(*FLOW_ROLES) != self._draft.select_columns(*FLOW_ROLES):
            self.coagulant_form.flow_unit_selector.set_value(draft.flow_unit)
        self._draft = replace(self._draft, **mapping)
        self.limits_form.show_draft(self._draft, self._survey)
        self.edited.emit()
