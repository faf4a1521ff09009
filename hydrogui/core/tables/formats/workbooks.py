"""Parse Excel and OpenDocument workbooks into sheets."""

import io
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
lazy import zipfile
lazy import zlib
lazy from xml.etree import ElementTree

lazy import python_calamine as calamine

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import N_, _
from hydrogui.core.progress import Progress
from hydrogui.core.tables import limits
from hydrogui.core.tables.cells import (
    DEFAULT_SERIAL_EPOCH,
    UNCALCULATED_FORMULA,
    Sheet,
    parse_column_letters,
    transpose_rows,
)
from hydrogui.core.tables.formats.date_systems import find_ods_epoch, find_xls_epoch, find_xlsb_epoch, find_xlsx_epoch
from hydrogui.core.tables.formats.stray_cells import CleanedSheet, clean_ods_content, clean_xlsb_sheet, clean_xlsx_sheet
from hydrogui.core.tables.formats.xlsb_records import read_sheet_links

_ZIP_SIGNATURE, _COMPOUND_FILE_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

# The stream name of an encrypted .xlsx, or an .xls whose BOF record is followed by FILEPASS.
_ENCRYPTED = re.compile(
    "EncryptedPackage".encode("utf-16-le") + rb"|\x09\x08\x10\0\0\x06\x05\0.{12}(\x86\0\0\0)?\x2f\0", re.DOTALL
)
_PASSWORD_MESSAGE = N_("The workbook is protected by a password. Save a copy without one.")
_MANIFEST = "META-INF/manifest.xml"
_FORMULA_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"([^>/]*)><f[^>]*(?:/>|>[^<]*</f>)(?:<v>([^<]*)</v>)?')


def is_workbook(head: bytes) -> bool:
    return head.startswith((_ZIP_SIGNATURE, _COMPOUND_FILE_SIGNATURE))


def parse_workbook_sheets(data: bytes, sheet_name: str, progress: Progress) -> Iterator[Sheet]:
    """Yield the visible worksheets, or only the worksheet `sheet_name`, even if it is hidden."""
    try:
        archive = _WorkbookArchive(data) if data.startswith(_ZIP_SIGNATURE) else None
        book = archive.open_workbook() if archive else calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        epoch = archive.serial_epoch if archive else find_xls_epoch(data)
        has_merged_cells = not (archive and archive.is_open_document)  # calamine raises if asked for those of .ods
        worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        if sheet_name:
            names = [match_sheet_name(sheet_name, [sheet.name for sheet in worksheets])]
        else:
            names = [sheet.name for sheet in worksheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
        for sheet_index, name in enumerate(names):
            progress.report(sheet_index / len(names), _("Reading sheet {sheet}").format(sheet=name))
            stray_cells, uncalculated = archive.inspect_sheet(name) if archive else ((), ())
            if archive and stray_cells and not archive.is_open_document:
                book = archive.open_workbook()
            sheet = book.get_sheet_by_name(name, load_merged_cells=has_merged_cells)
            limits.check_table_size(*(index + 1 for index in sheet.end or (0, 0)))
            rows = sheet.to_python(skip_empty_area=False)
            for row, column in uncalculated:
                rows.extend([] for _missing in range(row + 1 - len(rows)))
                rows[row].extend([""] * (column + 1 - len(rows[row])))
                rows[row][column] = UNCALCULATED_FORMULA
            merged_ranges = sheet.merged_cell_ranges if has_merged_cells else ()
            yield Sheet(name, transpose_rows(rows), merged_ranges, stray_cells=stray_cells, serial_epoch=epoch)
    except BaseException as error:
        # A panic inside calamine is not an Exception, and its class cannot be imported.
        parse_errors = (
            calamine.CalamineError,
            zipfile.BadZipFile,
            zlib.error,
            ElementTree.ParseError,
            EOFError,
            struct.error,
        )
        if not isinstance(error, parse_errors) and type(error).__name__ != "PanicException":
            raise
        if isinstance(error, calamine.PasswordError) or _ENCRYPTED.search(data):
            raise InputError(_(_PASSWORD_MESSAGE)) from error
        raise create_damaged_file_error() from error


def create_damaged_file_error() -> InputError:
    return InputError(_("The file is damaged, truncated or not a workbook. Copy or download it again."))


def match_sheet_name(requested: str, names: list[str]) -> str:
    for name in sorted(names, key=lambda name: name != requested):
        if name.strip().casefold() == requested.strip().casefold():
            return name
    message = _("There is no sheet {sheet}. The sheets are: {names}.")
    raise InputError(message.format(sheet=requested, names=", ".join(names)))


class _WorkbookArchive:
    """Reads what calamine does not report: the size, date system, stray cells and uncalculated formulas."""

    def __init__(self, data: bytes) -> None:
        self._data, self._archive = data, zipfile.ZipFile(io.BytesIO(data))
        members = self._archive.infolist()
        size = sum(member.file_size for member in members)
        if size > limits.MAX_UNCOMPRESSED_BYTES:
            message = _("The workbook unpacks to {size:,} MB; the limit is {limit:,} MB. Split it, or save it as CSV.")
            limit = limits.MAX_UNCOMPRESSED_BYTES // limits.MEGABYTE
            raise InputError(message.format(size=size // limits.MEGABYTE, limit=limit))
        self._sheet_paths: dict[str, str] = {}
        self._replaced_members: dict[str, bytes] = {}
        self._cleaned_ods_sheets: dict[str, CleanedSheet] = {}
        self._calculates_on_load, self.serial_epoch = False, DEFAULT_SERIAL_EPOCH
        names = set(self._archive.namelist())
        self.is_open_document = "content.xml" in names
        if any(member.flag_bits & 1 for member in members) or (
            _MANIFEST in names and b"encryption-data" in self._archive.read(_MANIFEST)
        ):
            raise InputError(_(_PASSWORD_MESSAGE))
        if {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= names:
            targets = self._read_link_targets("xl/_rels/workbook.xml.rels")
            workbook = self._archive.read("xl/workbook.xml")
            self._calculates_on_load = b'fullCalcOnLoad="1"' in workbook
            self.serial_epoch = find_xlsx_epoch(workbook)
            for sheet in ElementTree.fromstring(workbook).iterfind(".//{*}sheet"):
                link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
                if targets.get(link) in names:
                    self._sheet_paths[sheet.get("name", "")] = targets[link]
        elif self.is_open_document:
            content, self._cleaned_ods_sheets = clean_ods_content(self._archive.read("content.xml"))
            self.serial_epoch = find_ods_epoch(content)
            if self._cleaned_ods_sheets:
                self._replaced_members["content.xml"] = content
        elif {"xl/workbook.bin", "xl/_rels/workbook.bin.rels"} <= names:
            targets = self._read_link_targets("xl/_rels/workbook.bin.rels")
            workbook = self._archive.read("xl/workbook.bin")
            self.serial_epoch, links = find_xlsb_epoch(workbook), read_sheet_links(workbook)
            self._sheet_paths = {name: targets[link] for name, link in links.items() if targets.get(link) in names}
        else:
            message = _("This is an archive or a document, not a workbook. Unpack it, or open the table itself.")
            raise InputError(message)

    def _read_link_targets(self, path: str) -> dict[str | None, str]:
        links = ElementTree.fromstring(self._archive.read(path))
        return {link.get("Id"): "xl/" + link.get("Target", "").split("xl/")[-1] for link in links}

    def open_workbook(self) -> calamine.CalamineWorkbook:
        """Open the workbook without the stray cells that have been found so far."""
        # calamine rejects an archive whose local and central headers differ, as after a save through SharePoint.
        if not self._replaced_members:
            with suppress(calamine.CalamineError):
                return calamine.CalamineWorkbook.from_filelike(io.BytesIO(self._data))
        return calamine.CalamineWorkbook.from_filelike(self._rewrite_archive())

    def _rewrite_archive(self) -> io.BytesIO:
        """Return an uncompressed copy with consistent headers and the replaced members."""
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
            for name in dict.fromkeys(self._archive.namelist()):
                copy.writestr(name, self._replaced_members.get(name) or self._archive.read(name))
        buffer.seek(0)
        return buffer

    def inspect_sheet(self, name: str) -> tuple[Sequence[tuple[int, int]], Sequence[tuple[int, int]]]:
        """Check the size of the sheet `name`. Return (row, column) of its stray cells and uncalculated formulas."""
        path = self._sheet_paths.get(name, "")
        clean_sheet = clean_xlsb_sheet if path.endswith(".bin") else clean_xlsx_sheet
        sheet = clean_sheet(self._archive.read(path)) if path else self._cleaned_ods_sheets.get(name)
        if sheet is None:
            return (), ()
        if sheet.error:
            raise InputError(f"{name}!{sheet.error}")
        if path and sheet.stray_cells:
            self._replaced_members[path] = sheet.content
        return sheet.stray_cells, self._find_uncalculated_formulas(sheet.content)

    def _find_uncalculated_formulas(self, xml: bytes) -> list[tuple[int, int]]:
        formulas = _FORMULA_CELL.findall(xml) if b"><f" in xml else []
        # Some writers store 0 for every result and leave the calculation to Excel.
        all_zero = self._calculates_on_load and all(formula[3] == b"0" for formula in formulas)
        return [
            (int(row) - 1, parse_column_letters(column.decode()))
            for column, row, attributes, result in formulas
            if all_zero or not (result or b't="str"' in attributes)
        ]
