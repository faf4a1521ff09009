"""Size limits of the table reader. All are far above a century of daily values at 200 stations."""

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _

MEGABYTE = 2**20
MAX_FILE_BYTES = 500 * MEGABYTE
MAX_UNCOMPRESSED_BYTES = 1000 * MEGABYTE
MAX_CELLS = 50_000_000  # per sheet, including empty cells; also time steps per file, including gaps
MAX_SPARSE_CELLS = 10_000_000  # per sheet of a workbook that has less than `MIN_FILLED_FRACTION` filled
MIN_FILLED_FRACTION = 0.02
MAX_COLUMNS = 16_384
MAX_YEARS = 1000


def check_table_size(row_count: int, column_count: int) -> None:
    if row_count * column_count > MAX_CELLS or column_count > MAX_COLUMNS:
        message = _(
            "The table spans {rows:,} rows and {columns:,} columns; the limits are {cells:,} cells and "
            "{limit:,} columns. Delete any stray cells far from the data, or split the file."
        )
        raise InputError(message.format(rows=row_count, columns=column_count, cells=MAX_CELLS, limit=MAX_COLUMNS))
