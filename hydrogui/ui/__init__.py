"""The Qt user interface: main window, shared widgets and tabs."""
