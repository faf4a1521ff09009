"""Saved files: projects, dosing models, plant descriptions and the shift log."""
