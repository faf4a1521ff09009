"""Terminal output: the progress bar, text lines and aligned tables."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from hydrogui.core.progress import NULL_PROGRESS, Progress
from hydrogui.presentation.content import Table
from hydrogui.presentation.formatting import format_cell, measure_text_width

_BAR_WIDTH = 20


class _ProgressBar:
    def report(self, fraction: float, message: str = "") -> None:
        self.draw_line(f"[{'#' * round(fraction * _BAR_WIDTH):{_BAR_WIDTH}}] {fraction:4.0%} {message}")

    def publish(self, partial: object) -> None:
        pass

    def draw_line(self, text: str) -> None:
        width = shutil.get_terminal_size().columns - 1
        while measure_text_width(text) > width:
            text = text[:-1]
        print(_pad_text(text, width), end="\r", file=sys.stderr, flush=True)


@contextmanager
def open_terminal_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield NULL_PROGRESS
        return
    bar = _ProgressBar()
    try:
        yield bar
    finally:
        bar.draw_line("")


def print_line(text: str, stream: TextIO, end: str = "\n") -> None:
    """Print and flush `text`, discarding it if the reader of a pipe, such as `head`, has exited."""
    try:
        print(text, end=end, file=stream, flush=True)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as EINVAL
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or the flush at exit fails again


def format_table(table: Table) -> str:
    """Format the header and rows as left-aligned columns, counting CJK characters as two cells wide."""
    rows = [[column.title.replace("\n", " ") for column in table.columns]]
    rows += [list(map(format_cell, row, table.columns, strict=True)) for row in table.rows]
    widths = [max(map(measure_text_width, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(_pad_text, row, widths, strict=True)).rstrip() for row in rows)


def _pad_text(text: str, width: int) -> str:
    return text + " " * (width - measure_text_width(text))
