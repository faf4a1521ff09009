"""The Decompose tab: split a series into modes and tune the decomposition."""

from hydrogui.ui.tabs.decompose.tab import DecomposeTab

__all__ = ["DecomposeTab"]
