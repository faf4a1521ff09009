"""The Python API, with pandas input and output. The top-level package re-exports it; see docs/python.md."""
