"""The What-if tab: dose advice for the latest, past or typed readings."""

from hydrogui.ui.tabs.what_if.tab import WhatIfTab

__all__ = ["WhatIfTab"]
