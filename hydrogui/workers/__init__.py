"""Worker processes, and the jobs and option handling that the front ends share."""
