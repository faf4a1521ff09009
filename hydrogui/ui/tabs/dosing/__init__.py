"""The Dosing tab: describe a plant, train a dosing model on its log and evaluate it."""

from hydrogui.ui.tabs.dosing.tab import DosingTab

__all__ = ["DosingTab"]
