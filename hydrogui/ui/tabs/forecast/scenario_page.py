"""The forecast under a dry, a normal and a wet next month."""

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff import Forecast
from hydrogui.presentation.runoff.issue_details import build_scenario_chart, build_scenario_table
from hydrogui.ui.tabs.forecast.pages import MonthsPage


class ScenarioPage(MonthsPage):
    def show_forecast(self, forecast: Forecast) -> None:
        if not forecast.scenarios:
            message = _("Scenarios need a precipitation series among the predictors, and a forecast of next month.")
            raise InputError(message)
        converted = self.project.forecast.value.display_settings.convert_forecast(forecast)
        self.chart_view.show_chart(build_scenario_chart(converted))
        self.show_table(build_scenario_table(converted))
