"""The Forecast tab: runoff forecasts, their verification and issued forecasts."""

from hydrogui.ui.tabs.forecast.tab import ForecastTab

__all__ = ["ForecastTab"]
