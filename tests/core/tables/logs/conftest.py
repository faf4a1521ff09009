import pytest

from hydrogui.core.tables.formats import arrow_csv
from hydrogui.core.tables.logs import table_source
from hydrogui.core.tables.logs.log_layout import LogLayout
from hydrogui.core.tables.logs.reading import read_log


@pytest.fixture(params=["in_memory", "streamed"])
def read_texts(request, tmp_path, monkeypatch):
    """Return a function that writes texts to files and reads them as one log, in memory or streamed."""
    if request.param == "streamed":
        monkeypatch.setattr(table_source, "MIN_STREAMING_BYTES", 0)
        monkeypatch.setattr(arrow_csv, "STREAM_BLOCK_BYTES", 512)

    def read_texts(*texts, time="time", columns=("a",), step=3600, **layout):
        paths = [tmp_path / f"log{number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return read_log(paths, LogLayout(time, step, columns, **layout))

    return read_texts
