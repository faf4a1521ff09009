"""Errors and warnings of the Python API."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables import AmbiguousInputError

_OPTION_PATTERN = re.compile(r"(?<![\w-])--([a-z]+(?:-[a-z]+)*)", re.ASCII)
_SKIPPED_FRAMES = (str(Path(__file__).parent), contextmanager.__code__.co_filename)


class DataWarning(UserWarning):
    """The result is incomplete or doubtful: for example, a station failed or a predictor was not used."""


def emit_warnings(messages: Iterable[str]) -> None:
    """Emit each message as a `DataWarning` that is attributed to the caller of the API."""
    for message in messages:
        warnings.warn(message, DataWarning, skip_file_prefixes=_SKIPPED_FRAMES)


@contextmanager
def rewrite_option_errors() -> Iterator[None]:
    """Reraise an `InputError` that names command options (`--date-order`) with keyword arguments (`date_order=`)."""
    try:
        yield
    except InputError as error:
        if type(error) is AmbiguousInputError:
            raise InputError(_describe_ambiguity(error)) from None
        message, count = _OPTION_PATTERN.subn(lambda match: match[1].replace("-", "_") + "=", str(error))
        if count:
            raise InputError(message) from None
        raise


def _describe_ambiguity(error: AmbiguousInputError) -> str:
    def format_argument(value: str) -> str:
        return f"{error.option}={value}" if error.option == "missing" else f'{error.option}="{value}"'

    answers = "; ".join(f"{format_argument(value)} ({meaning})" for value, meaning in error.choices.items())
    message = _("{question} Pass one of these arguments: {answers}")
    return message.format(question=error.text, answers=answers or format_argument(error.example))
