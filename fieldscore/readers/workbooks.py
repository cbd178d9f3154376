"""Excel workbooks. A cell is read as its owner sees it."""

import datetime as dt
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import cache, partial
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries
from openpyxl.utils.datetime import WINDOWS_EPOCH

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.limits import MAX_CELLS, MAX_FILE_BYTES
from fieldscore.core.inputs.sheets.excel_values import unescaped
from fieldscore.core.inputs.sheets.workbook import BrokenCell, Formatted, LaidOut, Layout, Row, Sheet, Workbook, stored
from fieldscore.readers.number_formats import is_percentage, shown
from fieldscore.readers.source import Source

_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s[^>]{0,40}?ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\s(?=[^<>]*?\bhidden=["'](?:1|true))[^<>]*?\br=["'](\d{1,7})""")
# A program that cannot calculate stores 0 for each formula, and asks whoever opens the workbook to work them out.
_LEFT_TO_CALCULATE = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)|calcOnSave=["'](?:0|false)""")
# These dates look different on each reader's system, or are what a library writes when no format was chosen.
_NO_OWN_FORMAT = {"general", "@", "mm-dd-yy", "m/d/yy h:mm", "yyyy-mm-dd h:mm:ss", "yyyy-mm-dd hh:mm:ss"}
_NOT_CALCULATED = BrokenCell("has a formula that was never calculated. Open the workbook and save it again.")


def read(source: Source) -> Workbook:
    with source.open() as file:
        data = file.read(MAX_FILE_BYTES + 1)
    too_large = InputError(
        f"the workbook unpacks to more than {MAX_FILE_BYTES >> 20} MiB. Save the sheet as CSV.", at=source.name
    )
    if len(data) > MAX_FILE_BYTES:
        raise too_large
    with _as_workbook(source.name):
        archive = zipfile.ZipFile(io.BytesIO(data))
        # zipfile never unpacks more than a member declares.
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            raise too_large
        load = cache(partial(openpyxl.load_workbook, io.BytesIO(data), read_only=True, keep_links=False))
        sheets = load(data_only=True).worksheets
    grids = [
        Sheet(cache(partial(_rows, source.name, archive, load, at)), sheet.title, sheet.sheet_state != "visible")
        for at, sheet in enumerate(sheets)
    ]
    if not grids:
        raise InputError("the workbook has no sheet of cells. Check that it is the right one.", at=source.name)
    return Workbook(source.name, grids)


@contextmanager
def _as_workbook(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and drawings, which we do not read.
            yield
    except InputError:
        raise
    except Exception:  # A damaged workbook can fail in zipfile, zlib, the XML parser or any part of openpyxl.
        raise InputError(
            "this is not an xlsx workbook, or is damaged or has a password. Save it again as xlsx or CSV.", at=name
        ) from None


def _rows(name: str, archive: zipfile.ZipFile, load: Any, position: int) -> list[Row]:
    with _as_workbook(name):
        sheets = load(data_only=True).worksheets
        sheet = sheets[position]
        where = f"{name}[{sheet.title}]" if len(sheets) > 1 else name
        # Streaming a sheet, openpyxl says nothing of merged cells, nor whether an empty cell is a formula's.
        markup = archive.read(sheet._worksheet_path)
        rows = [[_value(cell, sheet.parent.epoch) for cell in row] for row in _cells(sheet, where)]
        if _FORMULA.search(markup):
            parts = (part for part in archive.namelist() if part.endswith("workbook.xml"))
            is_stale = any(_LEFT_TO_CALCULATE.search(archive.read(part)) for part in parts)
            zeros = (0, "0%", dt.time(), dt.timedelta()) if is_stale else ()
            for row, written in zip(rows, _cells(load(data_only=False).worksheets[position], where), strict=True):
                for at, cell in enumerate(written):
                    if cell.data_type == "f" and (row[at] is None or stored(row[at]) in zeros):
                        row[at] = _NOT_CALCULATED
        _fill_merged(rows, [range_boundaries(found.decode()) for found in _MERGED.findall(markup)], where)
        for number in map(int, _HIDDEN_ROW.findall(markup) if b"hidden=" in markup else ()):
            if 0 < number <= len(rows):
                _layout(rows, number - 1).is_hidden = True
    # A workbook stores a text once, however many cells hold it.
    if sum(len(cell) for row in rows for cell in row if isinstance(cell, str)) > MAX_FILE_BYTES:
        raise InputError(
            f"the cells hold more than {MAX_FILE_BYTES >> 20} MiB of text. Save it as JSON Lines.", at=where
        )
    return [(f"{where}:{number}", row) for number, row in enumerate(rows, 1) if row]


def _too_many(where: str) -> InputError:
    return InputError(f"the sheet has more than {MAX_CELLS:,} cells. Delete unused rows and columns.", at=where)


def _cells(sheet: Any, where: str) -> Iterator[Any]:
    sheet.reset_dimensions()  # Some programs write a size that would cut the sheet short.
    count = 0
    for row in sheet.iter_rows():
        if (count := count + (len(row) or 1)) > MAX_CELLS:
            raise _too_many(where)
        yield row


def _value(cell: Any, epoch: dt.datetime) -> Any:
    value = cell.value
    if value is None:
        return "" if cell.data_type in ("str", "s") else None  # A formula may have been calculated as "".
    if cell.data_type == "e":
        return BrokenCell(f"has the error {value}. Correct the cell, or empty it.")
    if isinstance(value, str):
        return unescaped(value) if "_x" in value else value
    if isinstance(value, bool):
        return value
    pattern, is_number = cell.number_format, isinstance(value, int | float)
    own_epoch = epoch if is_number and epoch != WINDOWS_EPOCH else None
    if pattern.lower() in _NO_OWN_FORMAT and not own_epoch:
        return value
    show = partial(shown, value, pattern)
    if is_number and is_percentage(pattern):
        percent = (Decimal(f"{value:.15g}") * 100).normalize()
        # A fourth decimal keeps 7.125% from looking like thousands.
        return Formatted(f"{percent:f}{'0' if percent.as_tuple().exponent == -3 else ''}%", show)
    return Formatted(value, show, own_epoch)


def _layout(rows: list[list[Any]], at: int) -> Layout:
    row = rows[at]
    if not isinstance(row, LaidOut):
        row = rows[at] = LaidOut(row, Layout())
    return row.layout


def _fill_merged(rows: list[list[Any]], ranges: list[Any], where: str) -> None:
    """Fill merged cells downward. They are filled sideways later, or a title would look like a header."""
    filled = 0
    for left, top, right, bottom in ranges:
        if not 0 < top <= len(rows) or left > len(rows[top - 1]):
            continue
        for at in range(top - 1, min(bottom, len(rows))):
            if (filled := filled + max(right - min(len(rows[at]), left - 1), 1)) > MAX_CELLS:
                raise _too_many(where)
            layout, row = _layout(rows, at), rows[at]
            row.extend([None] * (right - len(row)))
            row[left - 1 : right] = [rows[top - 1][left - 1], *[None] * (right - left)]
            layout.from_left |= dict.fromkeys(range(left, right), left - 1)
            if at >= top:
                layout.from_above.update(range(left - 1, right))
