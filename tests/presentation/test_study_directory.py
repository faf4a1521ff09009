import pytest

from hydrogui.core.errors import InputError
from hydrogui.core.progress import NULL_PROGRESS
from hydrogui.presentation.content import Chart, Report, Trace
from hydrogui.presentation.figures.description import Figure
from hydrogui.presentation.figures.settings import FigureSettings
from hydrogui.presentation.study.directory import StudyContent, validate_study_directory, write_study


@pytest.fixture(autouse=True)
def _lower_resolution(monkeypatch):
    monkeypatch.setattr("hydrogui.presentation.figures.rendering.RASTER_DPI", 50)


def write_small_study(directory, *formats, progress=NULL_PROGRESS):
    figure = Figure("figure2", "Figure 2", "", [Chart("", "x", "y", [Trace("", [0, 1], [0, len(formats)])])])
    content = StudyContent(Report("Study", [], []), [("Results", ["Text", figure])])
    write_study(directory, content, FigureSettings(formats=formats), progress)


def read_files(directory):
    return {
        path.relative_to(directory).as_posix(): path.read_bytes() for path in directory.rglob("*") if path.is_file()
    }


def test_rerun_deletes_only_its_own_unedited_figures(tmp_path):
    write_small_study(tmp_path, "pdf", "svg", "png")
    user_files = dict.fromkeys(("notes.txt", "figures/figure1.png", "figures/figure2.svg"), b"the user's")
    for name, content in user_files.items():
        (tmp_path / name).write_bytes(content)
    write_small_study(tmp_path, "pdf")
    files = read_files(tmp_path)
    assert user_files.items() <= files.items()
    assert files.keys() - user_files.keys() == {"study.docx", "study.xlsx", "figures/figure2.pdf"}


def test_failure_replaces_nothing(tmp_path):
    write_small_study(tmp_path, "pdf")
    (tmp_path / "figures/figure2.svg").mkdir()
    expected = read_files(tmp_path)
    with pytest.raises(InputError, match=r"figure2\.svg"):
        write_small_study(tmp_path, "pdf", "svg")
    assert read_files(tmp_path) == expected


def test_cancellation_leaves_no_directory(tmp_path):
    class InterruptedProgress:
        def report(self, fraction, message=""):
            if fraction == 1:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_small_study(tmp_path / "new" / "study", "svg", progress=InterruptedProgress())
    assert list(tmp_path.iterdir()) == []


def test_source_or_file_in_place_of_directory_is_rejected(tmp_path):
    (source := tmp_path / "study.xlsx").touch()
    with pytest.raises(InputError, match="one of the inputs"):
        validate_study_directory(tmp_path, [source])
    with pytest.raises(InputError, match="needs a directory"):
        validate_study_directory(source / "study")
