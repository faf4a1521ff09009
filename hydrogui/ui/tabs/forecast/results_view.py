"""The forecast of the selected station: a summary above the result pages."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff import Forecast
from hydrogui.presentation.runoff import (
    describe_backtest_skill,
    describe_headline_month,
    describe_issue,
    describe_regime_change,
    describe_unused_predictors,
    list_issue_warnings,
)
from hydrogui.state.project import Project
from hydrogui.ui.tabs.forecast.basin_page import BasinPage
from hydrogui.ui.tabs.forecast.bulletin_page import BulletinPage
from hydrogui.ui.tabs.forecast.issued_page import IssuedPage
from hydrogui.ui.tabs.forecast.pages import ForecastPage, MonthsPage, StationsPage, VerificationPage
from hydrogui.ui.tabs.forecast.scenario_page import ScenarioPage
from hydrogui.ui.tabs.forecast.season_page import SeasonPage
from hydrogui.ui.widgets.controls import create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import create_card, create_column
from hydrogui.ui.widgets.lazy_tab_widget import LazyTabWidget


class ForecastResultsView(QWidget):
    export_requested = Signal(str)  # the suffix of the file to export
    all_stations_requested = Signal()
    status_message_posted = Signal(str)

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project, self.error_notice = project, Notice()
        self._forecast: Forecast | None = None
        self.headline_label, self.skill_label = create_label(role="heading", wrap=True), create_label(wrap=True)
        self.issue_label, self.input_notice = create_label(role="secondary", wrap=True), Notice()
        self.pages = LazyTabWidget(
            {
                "months": (_("Months"), partial(MonthsPage, project)),
                "season": (_("Season"), partial(self._create_page, SeasonPage)),
                "scenarios": (_("Scenarios"), partial(ScenarioPage, project)),
                "verification": (_("Verification"), partial(VerificationPage, project)),
                "stations": (_("All stations"), partial(StationsPage, project)),
                "basin": (_("Basin"), partial(self._create_page, BasinPage)),
                "bulletin": (_("Bulletin"), partial(self._create_page, BulletinPage)),
                "issued": (_("Issued"), self._create_issued_page),
            }
        )
        self.pages.get_page("months")
        self.pages.currentChanged.connect(lambda: self.show_forecast(self._forecast))
        self._summary = create_card(
            create_column(self.headline_label, self.skill_label, self.issue_label, spacing=2), margin=10
        )
        self.setLayout(
            create_column(self._summary, self.input_notice, self.error_notice, (create_card(self.pages, margin=6), 1))
        )

    def _create_page(self, page_class: type[ForecastPage]) -> ForecastPage:
        page = page_class(self._project)
        page.export_requested.connect(self.export_requested)
        page.all_stations_requested.connect(self.all_stations_requested)
        return page

    def _create_issued_page(self) -> IssuedPage:
        page = IssuedPage(self._project)
        page.status_message_posted.connect(self.status_message_posted)
        return page

    def _show_input_warnings(self, forecast: Forecast | None) -> None:
        warnings = []
        if forecast and (result := self._project.forecast.value.result):
            warnings = list_issue_warnings(forecast, result.settings.typed_outlook)
            warnings += describe_unused_predictors(result.settings.setup, [forecast])
        self.input_notice.show_message(" ".join(warnings), "warning")

    def show_forecast(self, forecast: Forecast | None) -> None:
        """If `forecast` is None, only the Issued page is enabled."""
        self._forecast, state = forecast, self._project.forecast.value
        self._summary.setVisible(forecast is not None)
        with QSignalBlocker(self.pages):
            for index in range(self.pages.get_page_index("issued")):
                self.pages.setTabEnabled(index, forecast is not None)
            has_other_stations = bool(forecast and state.result and len(state.result.stations) > 1)
            self.pages.setTabVisible(self.pages.get_page_index("stations"), has_other_stations)
            self.pages.setTabVisible(self.pages.get_page_index("basin"), len(self._project.stations) > 1)
            record = self._project.record
            has_precipitation = bool(record and any(series.kind == "precipitation" for series in record.series))
            self.pages.setTabVisible(self.pages.get_page_index("scenarios"), has_precipitation)
        self._show_input_warnings(forecast)
        page = self.pages.get_page(self.pages.current_key)
        self.error_notice.clear()
        try:
            if forecast is not None:
                self.headline_label.setText(describe_headline_month(forecast))  # fallback if the unit conversion fails
                skill = describe_backtest_skill(forecast.backtest)
                self.skill_label.setText(f"{skill} {describe_regime_change(forecast.provenance)}")
                self.issue_label.setText(describe_issue(forecast))
                converted = state.display_settings.convert_forecast(forecast)
                self.headline_label.setText(describe_headline_month(converted))
                self.issue_label.setText(describe_issue(converted))
            page.show_forecast(forecast)
        except InputError as error:
            self.error_notice.show_message(str(error), "warning")
        page.setVisible(not self.error_notice.text())  # after an error it may still show another station or unit
