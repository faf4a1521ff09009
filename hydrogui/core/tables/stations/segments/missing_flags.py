"""Mask the zeros that a flag column marks as missing. Many databases export 0 where they have no value."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.tables.cells import factorize_cells
from hydrogui.core.tables.layout import Block, infer_column_role
from hydrogui.core.tables.parsing import normalize_words, split_unit

_MISSING_FLAG = re.compile(
    r"((data|value|record) )?(missing|unavailable|not (available|recorded|measured|observed))( data| value| record)?"
    r"|no ?(data|value|record|reading)|gap|fehlt|fehlend|fehlwert|lücke|manquante?|lacune|faltante|sin datos?"
    r"|(数据|资料)?(缺[测測失]?|停[测測]|未[测測]|漏[测測])|无(数据|资料|记录)"
)
# M may also mean measured or manual. NA is not listed, since R writes it for an empty flag.
_AMBIGUOUS_FLAG = re.compile(r"m|mis|miss|bad|invalid|无效")


class FlagColumns:
    """The columns of a block that may qualify its `value_columns`. They are inspected only if there are zeros."""

    def __init__(self, block: Block, value_columns: Sequence[int]) -> None:
        self._block, self._value_columns = block, value_columns

    def detect_missing_zeros(self, columns: Sequence[int], table: FloatArray) -> BoolArray | None:
        """Return a mask like `table`, which holds the first rows of `columns`; None if there is nothing to check."""
        if not self._candidates or not (is_zero := table == 0).any():
            return None
        mask = np.zeros(table.shape, bool)
        for index in np.flatnonzero(is_zero.any(axis=0)).tolist():
            for flag_column in self._select_columns(columns[index]):
                mask[:, index] |= is_zero[:, index] & self._detect_missing_rows(flag_column, table[:, index])
        return mask

    @cached_property
    def _candidates(self) -> list[int]:
        columns = sorted(set(self._block.non_time_columns) - set(self._value_columns))
        return [column for column in columns if infer_column_role(self._block, column) in ("metadata", None)]

    @cached_property
    def _owners(self) -> dict[int, int]:
        """Map a flag column to the value column with the longest name in its header; among equals, the nearest."""
        block, owners = self._block, {}
        headers = {c: "".join(block.get_header_texts(c)[-1:]) for c in self._value_columns if not block.time_axis}
        names = {column: normalize_words(split_unit(header)[0]) for column, header in headers.items()}
        for flag in self._candidates:
            header = normalize_words(" ".join(block.get_header_texts(flag)))
            ranks = [
                (len(name), -abs(flag - column), column < flag, column)
                for column, name in names.items()
                if name and name in header and re.search(rf"(?<![a-z\d]){name}(?![a-z\d])", header)
            ]
            if ranks:
                owners[flag] = max(ranks)[-1]
        return owners

    def _select_columns(self, column: int) -> list[int]:
        """Select the flag columns named after `column`, or else the unnamed ones that follow it or serve its row."""
        if named := [flag for flag, owner in self._owners.items() if owner == column]:
            return named
        unnamed = [flag for flag in self._candidates if flag not in self._owners]
        first, last = min(self._value_columns), max(self._value_columns)
        if not self._block.time_axis and not any(first < flag < last for flag in unnamed):
            return unnamed
        stop = min((other for other in self._value_columns if other > column), default=column + 2)
        return [flag for flag in unnamed if column < flag < stop]

    def _detect_missing_rows(self, flag_column: int, values: FloatArray) -> BoolArray:
        """An ambiguous flag means missing only if it accompanies no value other than zero."""
        flags, codes = factorize_cells(self._block.get_column(flag_column)[: len(values)])
        is_missing, has_value = np.zeros(len(flags), bool), np.bincount(codes, values > 0, len(flags)) > 0
        for code in np.unique(codes[values == 0]).tolist():
            words = normalize_words(flags[code])
            is_missing[code] = bool(
                _MISSING_FLAG.fullmatch(words) or (not has_value[code] and _AMBIGUOUS_FLAG.fullmatch(words))
            )
        return is_missing[codes]
