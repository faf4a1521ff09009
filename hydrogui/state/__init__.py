"""Mutable GUI state: the open project, its file, autosaves and user preferences."""
