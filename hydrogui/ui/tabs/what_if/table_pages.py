"""A table under a hint and buttons, and its subclasses for the project's pinned scenarios and jar tests."""

from collections.abc import Callable
from datetime import datetime

from PySide6.QtWidgets import QWidget

from hydrogui.core.dosing import DosingModel, JarTest, JarTestRecord, WhatIfResult, create_scenario
from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import build_jar_tests_table, build_scenarios_table
from hydrogui.state.store import Store
from hydrogui.storage.dosing_state import DosingState
from hydrogui.ui.theme import SPACING
from hydrogui.ui.widgets.controls import create_button, create_clipped_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import create_column, create_row
from hydrogui.ui.widgets.table_view import TableView


class TablePage(QWidget):
    def __init__(self, hint: str, *buttons: QWidget) -> None:
        super().__init__()
        self.table_view, self.error_notice = TableView(), Notice()
        self.hint_label = create_clipped_label(hint, "secondary")
        items = (create_row((self.hint_label, 1), *buttons), self.error_notice, (self.table_view, 1))
        self.setLayout(create_column(*items, margin=SPACING, spacing=SPACING // 2))


class ScenariosPage(TablePage):
    def __init__(self, store: Store[DosingState]) -> None:
        hint = _("Press Pin to keep a water and a dose here, and compare it with others.")
        super().__init__(hint, create_button(_("Remove selected"), self.remove_selected))
        self._store = store

    def show_model(self, model: DosingModel) -> None:
        self.table_view.show_table(build_scenarios_table(model, self._store.value.scenarios))

    def add_scenario(self, model: DosingModel, result: WhatIfResult, dose: float) -> None:
        self._store.update(scenarios=(*self._store.value.scenarios, create_scenario(model, result, dose)))

    def remove_selected(self) -> None:
        scenarios, selected_rows = self._store.value.scenarios, self.table_view.get_selected_rows()
        self._store.update(scenarios=tuple(item for row, item in enumerate(scenarios) if row not in selected_rows))


class JarTestsPage(TablePage):
    def __init__(self, store: Store[DosingState], on_add: Callable[[], object]) -> None:
        hint = _("Tests in similar water appear on the curve. All are used in the next training.")
        remove_button = create_button(_("Remove selected"), self.remove_selected)
        super().__init__(hint, remove_button, create_button(_("Add a jar test…"), on_add, icon_name="plus"))
        self._store = store

    @property
    def _records(self) -> list[JarTestRecord]:
        model = self._store.value.active_model
        return [record for record in self._store.value.jar_tests if model and record.is_for_plant(model.plant)]

    def collect_tests(self, model: DosingModel) -> list[JarTest]:
        """Return the project's tests and, for a model opened without a log, those that it was trained with."""
        model_tests = () if self._store.value.log else model.settings.jar_tests
        return [*(record.test for record in self._records), *model_tests]

    def show_model(self, model: DosingModel) -> None:
        self.table_view.show_table(build_jar_tests_table(model.plant, self._records))

    def add_test(self, model: DosingModel, test: JarTest) -> None:
        record = JarTestRecord(datetime.now().replace(microsecond=0), test, model.simulated)
        self._store.update(jar_tests=(*self._store.value.jar_tests, record))

    def remove_selected(self) -> None:
        selected = [self._records[row] for row in self.table_view.get_selected_rows()]
        self._store.update(jar_tests=tuple(record for record in self._store.value.jar_tests if record not in selected))
