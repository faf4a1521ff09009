"""Find and parse the dates and times of a log table."""
