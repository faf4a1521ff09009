"""The engine. It imports no Qt and prints nothing."""

lazy from hydrogui.core.decomposition import ceemdan, emd, vmd

__all__ = ["ceemdan", "emd", "vmd"]
