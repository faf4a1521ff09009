"""Accumulate the readings of a log, and resample them to a fixed time step."""
