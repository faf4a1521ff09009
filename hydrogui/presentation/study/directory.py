"""Writes a study as study.docx, study.xlsx and figures/, and leaves the directory's other files alone."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
lazy from xml.etree import ElementTree

from hydrogui.core.errors import InputError
from hydrogui.core.files import write_atomically
from hydrogui.core.i18n import _
from hydrogui.core.output_paths import validate_not_source, validate_replaceable
from hydrogui.core.progress import Progress
from hydrogui.presentation.content import Picture, Report, Section, Table
from hydrogui.presentation.figures import FIGURE_FORMATS, Figure, FigureSettings
from hydrogui.presentation.formatting import format_list
lazy from hydrogui.presentation.export import encode_report
lazy from hydrogui.presentation.figures import render_figure

DOCUMENT_NAMES = ("study.docx", "study.xlsx")
_FIGURE_DIRECTORY_NAME = "figures"
_FIGURE_FILE_NAME = re.compile(rf"figure\w+\.({'|'.join(FIGURE_FORMATS)})")


@dataclass(frozen=True)
class StudyContent:
    report: Report  # its sections hold the data, which only the workbook has
    sections: Sequence[tuple[str, Sequence[str | Table | Figure]]]  # (title, items) of both documents


def number_table(number: int, table: Table) -> Table:
    return replace(table, title=_("Table {number}. {title}").format(number=number, title=table.title))


def validate_study_directory(directory: Path, source_paths: Iterable[Path] = ()) -> None:
    """Reject a `directory` that cannot hold a study, or in which one would replace a source or a read-only file."""
    figure_directory, source_paths = directory / _FIGURE_DIRECTORY_NAME, list(source_paths)
    for path in (figure_directory, *figure_directory.parents):
        with suppress(OSError):  # the write reports an inaccessible path
            if path.exists() and not path.is_dir():
                raise InputError(_("{path} is a file, but the study needs a directory there.").format(path=path))
    for name in DOCUMENT_NAMES:
        validate_not_source(directory / name, source_paths)
        validate_replaceable(directory / name)


def write_study(directory: Path, content: StudyContent, settings: FigureSettings, progress: Progress) -> None:
    """No file is replaced until all have been written. Unedited figures of an earlier study are then deleted."""
    validate_study_directory(directory)
    figure_directory, checksums = directory / _FIGURE_DIRECTORY_NAME, {}
    previous_checksums = _read_figure_checksums(directory / "study.xlsx")
    figures = [item for _title, items in content.sections for item in items if isinstance(item, Figure)]
    pictures: dict[str, list[Picture]] = {figure.name: [] for figure in figures}
    with _create_directories(figure_directory), ExitStack() as pending_files:

        def stage_file(path: Path, data: bytes) -> None:
            pending_files.enter_context(write_atomically(path)).write_bytes(data)
            if path.exists():
                path.open("r+b").close()  # fails on Windows if another program has the file open

        for index, figure in enumerate(figures):
            for part in render_figure(figure, settings):
                progress.report(index / len(figures), figure.label)
                pictures[figure.name].append(part.picture)
                for name, data in part.files.items():
                    stage_file(figure_directory / name, data)
                    checksums[name] = hashlib.sha256(data).hexdigest()
        sections = [Section(title, list(_insert_pictures(items, pictures))) for title, items in content.sections]
        rows = [*content.report.settings, *_build_settings_rows(settings)]
        report = replace(content.report, settings=rows, is_manuscript=True, properties=checksums)
        stage_file(directory / "study.docx", encode_report(replace(report, sections=sections), ".docx"))
        sheets = [section for section in sections if not all(isinstance(item, Picture) for item in section.items)]
        stage_file(
            directory / "study.xlsx", encode_report(replace(report, sections=[*sheets, *report.sections]), ".xlsx")
        )
        progress.report(1)
    for name in previous_checksums.keys() - checksums.keys():
        with suppress(OSError):
            if hashlib.sha256((figure_directory / name).read_bytes()).hexdigest() == previous_checksums[name]:
                (figure_directory / name).unlink()


def _insert_pictures(
    items: Sequence[str | Table | Figure], pictures: dict[str, list[Picture]]
) -> Iterator[str | Table | Picture]:
    for item in items:
        yield from pictures[item.name] if isinstance(item, Figure) else [item]


def _build_settings_rows(settings: FigureSettings) -> list[tuple[str, object]]:
    return [
        (_("Figure width (mm)"), f"{settings.figure_width:g}"),
        (_("Font size (points)"), f"{settings.font_size:g}"),
        (_("Figure formats"), format_list(settings.formats).upper()),
    ]


@contextmanager
def _create_directories(directory: Path) -> Iterator[None]:
    """Create `directory` and its parents, and remove the new ones again if the block fails."""
    missing: list[Path] = []
    try:
        try:
            missing += [path for path in (directory, *directory.parents) if not path.exists()]
            directory.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = _("{file} could not be written: {cause}.")
            raise InputError(message.format(file=directory, cause=error.strerror or error)) from error
        yield
    except BaseException:
        for path in missing:
            with suppress(OSError):
                path.rmdir()
        raise


def _read_figure_checksums(workbook_path: Path) -> dict[str, str]:
    """Return the SHA-256 of each figure file that the workbook's study wrote, or nothing if it is unreadable."""
    try:
        with zipfile.ZipFile(workbook_path) as archive:
            properties = ElementTree.fromstring(archive.read("docProps/custom.xml"))
    except OSError, KeyError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError:
        return {}
    checksums = {element.get("name", ""): "".join(element.itertext()) for element in properties}
    return {name: checksum for name, checksum in checksums.items() if _FIGURE_FILE_NAME.fullmatch(name)}
