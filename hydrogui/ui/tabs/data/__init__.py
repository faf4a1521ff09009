"""The Data tab: import, inspect and correct a station record."""

from hydrogui.ui.tabs.data.tab import DataTab

__all__ = ["DataTab"]
