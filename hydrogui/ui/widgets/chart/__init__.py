"""Interactive rendering of a `Chart` with pyqtgraph."""

from hydrogui.ui.widgets.chart.view import ChartView

__all__ = ["ChartView"]
