"""Reading a review sheet that somebody has filled in."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fieldscore.core.base.errors import InputError, errors_at
from fieldscore.core.base.options import Options
from fieldscore.core.base.values import cell_text, fold
from fieldscore.core.base.wording import show
from fieldscore.core.fields.field import Field
from fieldscore.core.fields.parse_numbers import number_readings
from fieldscore.core.grounding.document import Document
from fieldscore.core.grounding.places import occurs
from fieldscore.core.inputs.sheets.cells import ColumnReader, clean
from fieldscore.core.inputs.sheets.excel_values import unescaped
from fieldscore.core.inputs.sheets.workbook import BrokenCell, Row, Workbook, is_empty, stored
from fieldscore.core.labels.gold import UnreadableCell
from fieldscore.production.review.sheet import NULL, RIGHT, SHOULD_BE_NULL, WRONG
from fieldscore.production.review.spreadsheet_changes import is_respelling
from fieldscore.production.routed_case import KEY_PREFIX
from fieldscore.readers import open_files

_NEEDED = ("verdict", "correction", "key")
_HEADER_WITHIN = 50  # Rows.
_KEY = re.compile(r"v\d+-[0-9a-f]+")
# An x is left out: some tick with it, and some cross out.
_VERDICTS = {
    **dict.fromkeys((RIGHT, "correct", "ok", "yes", "y", "true", "✓", "✔"), RIGHT),
    **dict.fromkeys((WRONG, "incorrect", "no", "n", "false", "✗", "✘"), WRONG),
    **dict.fromkeys((SHOULD_BE_NULL, "null", NULL), SHOULD_BE_NULL),
}


@dataclass(frozen=True)
class Mark:
    """What a person put in one row."""

    place: str
    verdict: str | None
    correction: Any  # The cell, or None if it is empty.
    answer: str | None  # The cell, which they were not meant to change. None if its column was deleted.
    lost_zeros: bool = False  # Whether a spreadsheet has read the sheet's texts as numbers,
    lost_points: bool = False  # and their decimal points as marks between thousands.

    @property
    def is_blank(self) -> bool:
        return self.verdict is None and self.correction is None


def read_marks(sheets: Iterable[Any], encoding: Any) -> dict[str, Mark]:
    """The rows by their keys. Of an answer's several rows, one that is filled in counts."""
    marks: dict[str, Mark] = {}
    for sheet in sheets:
        rows = list(_rows(sheet, encoding))
        checks = {str(cell_text(stored(cells.get("check")))) for _, cells in rows}
        lost_zeros, lost_points = not checks.isdisjoint(("7", "7.0", "1.25", "1250")), "1250" in checks
        for place, cells in rows:
            mark, key = (
                replace(_mark(place, cells), lost_zeros=lost_zeros, lost_points=lost_points),
                fold(str(cells["key"] or "")),
            )
            if mark.is_blank:
                marks.setdefault(key, mark)
                continue
            if not _KEY.fullmatch(key):
                raise InputError(
                    "this row is filled in, but has no key of ours. Restore it, or delete the row.", at=place
                )
            if not key.startswith(KEY_PREFIX):
                raise InputError("a later release wrote this sheet. Upgrade typed-extraction.", at=place)
            if (first := marks.get(key)) is None or first.is_blank:
                marks[key] = mark
            elif (first.verdict, first.correction) != (mark.verdict, mark.correction):
                raise InputError(
                    f"the same answer is marked otherwise at {first.place}. Keep one of the two.", at=place
                )
    return marks


def _rows(given: Any, encoding: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    book = open_files(None, given, encoding)[1]
    is_found = False
    for sheet in book.sheets if isinstance(book, Workbook) else ():
        rows = iter(sheet.rows())
        try:
            names = _header(rows)
        except InputError:
            if sheet.delimiter is None:
                raise
            continue  # Quotes make no sense when split at the wrong delimiter.
        if names is None:
            continue
        is_found = True
        for place, cells in rows:
            if sheet.delimiter and not all(map(is_empty, cells[len(names) :])):
                raise InputError("this row has more cells than the header. Put quotes around its correction.", at=place)
            if _names(cells) != names:
                yield place, dict(itertools.zip_longest(names, map(clean, cells[: len(names)])))
        if sheet.delimiter:
            break
    if not is_found:
        raise InputError(
            f"no row has the headings {', '.join(_NEEDED)}, once each. "
            "Give the sheet that route wrote, as xlsx or CSV.",
            at=given,
        )


def _names(cells: Sequence[Any]) -> list[str]:
    return [fold(clean(cell)) if isinstance(cell, str) else "" for cell in cells]


def _header(rows: Iterator[Row]) -> list[str] | None:
    headers = (_names(cells) for _, cells in itertools.islice(rows, _HEADER_WITHIN))
    return next((names for names in headers if all(names.count(each) == 1 for each in _NEEDED)), None)


def _mark(place: str, cells: dict[str, Any]) -> Mark:
    said, correction = stored(cells["verdict"]), None if is_empty(cells["correction"]) else cells["correction"]
    verdict = None if is_empty(said) else _VERDICTS.get(" ".join(fold(str(said)).split()).rstrip(".\ufe0f"))
    if verdict is None and not is_empty(said):
        raise InputError(
            f'the verdict {show(said)} is not known. Write "{RIGHT}", "{WRONG}" or "{SHOULD_BE_NULL}", '
            "or leave it blank.",
            at=place,
        )
    if verdict != RIGHT and isinstance(correction, str) and _VERDICTS.get(fold(correction)) == SHOULD_BE_NULL:
        verdict, correction = SHOULD_BE_NULL, None
    if verdict == WRONG and correction is None:
        raise InputError(
            f'this is marked wrong, but has no correction. Type the right value, or choose "{SHOULD_BE_NULL}".',
            at=place,
        )
    if verdict == SHOULD_BE_NULL and correction is not None:
        raise InputError(f'this is marked "{SHOULD_BE_NULL}", but has a correction. Keep one of the two.', at=place)
    answer = stored(cells.get("answer"))
    text = "#" if isinstance(answer, BrokenCell) else "" if is_empty(answer) else str(answer)
    return Mark(place, verdict, correction, text if "answer" in cells else None)


def read_corrections(marked: Sequence[tuple[Field, Mark]], options: Options) -> list[Any]:
    """Each correction as gold's cells are read. One field's cells settle together how dates and numbers are written."""
    columns: dict[str, list[int]] = defaultdict(list)
    for at, (field, mark) in enumerate(marked):
        if mark.correction is not None:
            _check_is_a_value(field, mark, options)
            columns[repr(field.definition())].append(at)
    values: list[Any] = [None] * len(marked)
    for column in columns.values():
        reader = ColumnReader(marked[column[0]][0], options, is_gold=True)
        cells = ((marked[at][1].place, marked[at][1].correction) for at in column)
        for at, value in zip(column, reader.read(cells), strict=True):
            if isinstance(value, UnreadableCell):
                raise value.error
            values[at] = marked[at][0].unwrap(value)[0]
    return values


def _check_is_a_value(field: Field, mark: Mark, options: Options) -> None:
    """In a field of text, "ok" or "n/a" could be the value, or a remark."""
    cell = mark.correction
    if not (isinstance(cell, str) and field.scalar and field.scalar.is_free_text) or fold(cell) in options.own_nulls:
        return
    if options.means_null(cell) or cell in ("-", "–", "?") or (mark.verdict is None and fold(cell) in _VERDICTS):
        with errors_at(mark.place):
            raise field.error(
                f'has the correction {show(cell)}, which may be a remark. Put "{RIGHT}" or "{SHOULD_BE_NULL}" under '
                f'verdict in its place, or write {{"value": {show(cell)}}} if it is the value.'
            )


def check_answer_is_untouched(written: str, mark: Mark) -> None:
    """Whoever types over an answer has found a mistake, which must pass neither for right nor for unchecked."""
    if mark.answer is None or mark.correction is not None or mark.verdict == SHOULD_BE_NULL:
        return
    # Once Excel has saved the sheet, openpyxl drops the mark that kept a text such as _x000D_ from being an escape.
    if not any(is_respelling(clean(each) or "", mark.answer) for each in (written, unescaped(written))):
        raise InputError(
            f"the answer was {show(written)}, but its cell now holds {show(mark.answer)}. "
            "Put a new value under correction. If only some columns were sorted, undo that.",
            at=mark.place,
        )


def check_survived(mark: Mark, field: Field, value: Any, state: Any) -> None:
    """Refuse a correction that a spreadsheet may have changed, unless the document bears it out."""
    cell = stored(mark.correction)
    if cell is None or field.scalar is None:
        return
    if field.scalar.is_free_text:
        is_number = bool(number_readings(str(cell)))
        is_doubtful = not isinstance(cell, str) or (mark.lost_zeros and is_number)
    else:
        is_doubtful = mark.lost_points and str(cell_text(cell)).lstrip("-").isdecimal() and abs(int(cell)) >= 1000
    if is_doubtful and not (Document.is_in(state) and occurs(Document(state), field, value)):
        raise InputError(
            f"a spreadsheet has read the correction {show(cell_text(cell))} as a number, and may have "
            "changed it, as it makes 8799 of 008799 and 2081 of 2.081. Check it against the document, and write it "
            f'as {{"value": {show(value)}}}.',
            at=mark.place,
        )
