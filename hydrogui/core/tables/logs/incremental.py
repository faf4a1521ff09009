"""Read the samples of a growing log file, parsing only the lines that were appended since the last call."""

import io
from pathlib import Path

from hydrogui.core.progress import NULL_PROGRESS
from hydrogui.core.tables.formats import ARROW_DELIMITERS, TextFormat, detect_text_format, report_file_errors
from hydrogui.core.tables.logs.log_layout import LogLayout, open_log_paths
from hydrogui.core.tables.logs.reading import ReadPass, read_until_consistent
from hydrogui.core.tables.logs.resampling.raw_samples import SampleCollector
from hydrogui.core.tables.logs.table_source import measure_extent
from hydrogui.core.timeseries import Samples, TimeBound

_MIN_HEAD_ROWS = 100  # from which the layout is inferred; a shorter file is read whole
_ANCHOR_BYTES = 2**14  # at the start of the file and before the offset, compared to detect a rewrite
_MAX_APPENDED_BYTES = 2**22  # more are parsed faster by streaming the whole file


class IncrementalReader:
    """Workbooks, reshaped layouts and files that were rewritten or truncated are read whole whenever they change."""

    def __init__(self, path: Path, layout: LogLayout) -> None:
        self._path, self._layout = path, layout
        self._signature: tuple[int, int] | None = None  # the size and modification time at the last read
        self._pass: ReadPass[SampleCollector] | None = None  # None if the file must be read whole
        self._text = TextFormat("", "", "")
        self._offset = 0  # of the first line that had no line break yet
        self._anchors = (b"", b"")
        self.missing_columns: list[str] = []

    def read_new_samples(self, start: TimeBound = None) -> Samples:
        """Return the new samples, with sentinels unmarked. A whole read repeats earlier ones from `start` onwards."""
        with open_log_paths([self._path]):
            with report_file_errors(self._path.name):
                status = self._path.stat()
                if (signature := (status.st_size, status.st_mtime_ns)) == self._signature:
                    return {}
                previous_pass, self._pass = self._pass, None  # after an error, the parser's state is unknown
                has_grown = self._signature is not None and signature[0] >= self._signature[0]
                samples = self._read_appended(previous_pass) if previous_pass and has_grown else None
            samples = self._read_whole(start) if samples is None else samples
        self._signature = signature
        return samples

    def _read_whole(self, start: TimeBound) -> Samples:
        path, layout = self._path, self._layout
        result = read_until_consistent([path], layout, NULL_PROGRESS, lambda: SampleCollector(layout, start), True)
        self.missing_columns = result.builder.find_missing_columns()
        source = result.last_table[0] if result.last_table else None
        if source and len(source.row_widths) >= _MIN_HEAD_ROWS and source.head.delimiter in ARROW_DELIMITERS:
            with report_file_errors(path.name), path.open("rb") as file:
                if text := detect_text_format(path, layout.encoding):
                    self._pass, self._text = result, text._replace(head_lines=text.head_lines[:_ANCHOR_BYTES])
                    self._seek_line_start(file, source.extent.byte_count)
        return result.builder.drain_samples()

    def _read_appended(self, result: ReadPass[SampleCollector]) -> Samples | None:
        """Return None if the file must be read whole."""
        stop = measure_extent(self._path, self._text).byte_count
        with self._path.open("rb") as file:
            if not 0 < stop - self._offset <= _MAX_APPENDED_BYTES or self._read_anchors(file) != self._anchors:
                if stop == self._offset and self._has_unterminated_bytes(file):
                    self._pass = result
                    return {}
                return None
            file.seek(self._offset)
            text = file.read(stop - self._offset).decode(self._get_codec(), "replace")
            self._seek_line_start(file, stop)
        assert result.last_table is not None
        result.last_table[1].read_appended_lines(text.replace('="', '"'))
        offsets = result.conventions.offsets
        if result.conventions.quality.has_outdated_verdicts() or (
            not offsets.format_local_offset() and offsets.resolve_offsets()
        ):
            return None
        self._pass, self.missing_columns = result, result.builder.find_missing_columns()
        return result.builder.drain_samples()

    def _has_unterminated_bytes(self, file: io.BufferedReader) -> bool:
        """Whether the only change is the beginning of a new line."""
        return self._read_anchors(file) == self._anchors and file.seek(0, io.SEEK_END) > self._offset

    def _get_codec(self) -> str:
        """Return a codec that needs no byte-order mark."""
        encoding = self._text.encoding.removesuffix("-sig")
        if encoding in ("utf-16", "utf-32"):
            return encoding + ("-le" if self._anchors[0].startswith(b"\xff\xfe") else "-be")
        return encoding

    def _seek_line_start(self, file: io.BufferedReader, stop: int) -> None:
        """Set the offset to the start of the line that contains byte `stop`, so an unterminated line is read again."""
        self._offset = stop
        self._anchors = self._read_anchors(file)
        tail, breaks = self._anchors[1], [character.encode(self._get_codec()) for character in "\r\n"]
        end = len(tail)
        while end > 0 and tail[end - len(breaks[0]) : end] not in breaks:
            end -= len(breaks[0])
        self._offset -= len(tail) - max(end, 0)
        self._anchors = self._read_anchors(file)

    def _read_anchors(self, file: io.BufferedReader) -> tuple[bytes, bytes]:
        size = min(self._offset, _ANCHOR_BYTES)
        file.seek(0)
        head = file.read(size)
        file.seek(self._offset - size)
        return head, file.read(size)
