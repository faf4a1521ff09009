"""Converts results to tables, charts and translated text for the window, the commands and exported files."""
