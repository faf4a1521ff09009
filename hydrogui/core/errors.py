"""The expected exceptions of an engine call."""


class InputError(ValueError):
    """The user's data or settings cannot be used. The message is translated and names the location and the cause."""


class CancelledError(Exception):
    """The user cancelled the job."""
