"""The options and collected notes that the stages of reading share, and error reporting by cell."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import Cell, format_cell, format_cell_address
from hydrogui.core.tables.errors import AmbiguousInputError, prefix_error_location
from hydrogui.core.tables.layout import Block
from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.stations.source_series import ImportNote, encode_cell_ids, format_cell_id


@dataclass(frozen=True)
class ReadContext:
    options: ReadOptions
    sheet_names: tuple[str, ...]
    notes: list[ImportNote]

    def format_cell_id(self, cell_id: int) -> str:
        return format_cell_id(cell_id, self.sheet_names)


@dataclass(frozen=True)
class BlockContext:
    """The context of one block. `offset` arguments count from its first data row."""

    options: ReadOptions
    notes: list[ImportNote]
    block: Block
    sheet_index: int
    sheet_names: tuple[str, ...]

    def get_cell(self, offset: int, column: int) -> Cell:
        return self.block.get_cell(self.block.rows.start + offset, column)

    def encode_cell_id(self, offset: int, column: int) -> int:
        return int(encode_cell_ids(self.sheet_index, np.array(self.block.rows.start + offset), column))

    def locate_error(self, error: InputError, offset: int, column: int) -> InputError:
        address = format_cell_address(self.block.rows.start + offset, column, self.block.sheet.name)
        return prefix_error_location(error, address)

    def report_unreadable(self, offset: int, column: int, message: str, category: Literal["row", "unreadable"]) -> None:
        """Raise `message` with the cell as its `{text}`, or only add a note if the `unreadable` option is set."""
        text = format_cell(self.get_cell(offset, column))
        if not self.options.unreadable:
            choices = {"skip": _("leave such cells as gaps")}
            error = AmbiguousInputError(message.format(text=text), "unreadable", choices)
            raise self.locate_error(error, offset, column)
        self.notes.append(ImportNote(category, self.encode_cell_id(offset, column), text=text))
