"""The Compare tab: backtests and scores of the runoff models."""

from hydrogui.ui.tabs.compare.tab import CompareTab

__all__ = ["CompareTab"]
