"""The Monitor tab: the measured water, one dosing instruction and the alarms."""

from hydrogui.ui.tabs.monitor.tab import MonitorTab

__all__ = ["MonitorTab"]
