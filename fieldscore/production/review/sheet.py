"""Writing the sheet that a person fills in."""

import itertools
import json
import re
import string
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from fieldscore.core.base.wording import clip
from fieldscore.outputs import seal_of

# A workbook must be one that Excel opens and that `audit` can read back, so a long review is split.
ROWS_IN_A_FILE = 50_000
_BYTES_IN_A_FILE = 24 * 2**20
_LONGEST_CELL = 16_000  # Excel holds 32,767 UTF-16 units.
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Rows hold these in turn. A spreadsheet that reopens the sheet as CSV changes them as it changes the corrections.
CHECKS = "007", "1.250"
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # In a workbook, _x000D_ stands for a character.
NULL, FAILED = "(null)", "(failed)"
RIGHT, WRONG, SHOULD_BE_NULL = "right", "wrong", "should be null"
_WIDTHS = {"document": 16, "field": 18, "answer": 28, "verdict": 15, "correction": 28, "passage": 70}
_WIDTHS |= {"description": 30, "why": 14, "key": 6, "check": 7, "page": 7, "row": 50}
_HELP = (
    f'If the answer is right, choose "{RIGHT}" under verdict.',
    "If it is wrong, type the right value under correction. Put ; between a list's items.",
    f'If the document has no such value, choose "{SHOULD_BE_NULL}" under verdict.',
    "A field that ends in (count) asks how many items the document has in that list. Check it as any other.",
    "For a line item, the last column has the model's other answers for the same item, which may be wrong too.",
    "A row left blank is unchecked, so mark the right answers too.",
    "Check the rows marked sample from the top down, and skip none for being hard.",
    "You may sort, filter, delete rows and save as CSV. Leave the answer, key and check columns as they are.",
    "Do not open a saved CSV file again, since a spreadsheet then changes codes and numbers. Go on in this workbook.",
)


class ReviewRow(NamedTuple):
    document: str
    field: str
    answer: str
    verdict: str
    correction: str
    passage: str
    description: str
    why: str
    key: str
    check: str = ""
    page: str = ""  # New columns go last, since programs read the others by position.
    row: str = ""


def shown(value: Any) -> str:
    """An answer as its cell holds it."""
    return (
        NULL if value is None else cell_safe(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
    )


def cell_safe(text: str) -> str:
    return _NOT_IN_XML.sub(" ", clip(text, _LONGEST_CELL))


def in_parts(rows: Iterable[ReviewRow]) -> Iterator[list[ReviewRow]]:
    """The rows of each workbook. There is always one."""
    part: list[ReviewRow] = []
    size = 0
    for row in rows:
        if len(part) >= ROWS_IN_A_FILE or size > _BYTES_IN_A_FILE:
            yield part
            part, size = [], 0
        part.append(row)
        text = "".join(row)
        size += len(text.encode("ascii", "xmlcharrefreplace")) + 4 * sum(map(text.count, "&<>"))
    yield part


def part_name(first: Path, number: int) -> Path:
    return first if number == 1 else first.with_stem(f"{first.stem}-{number}")


def write_sheet(rows: list[ReviewRow], path: Path) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.worksheet.datavalidation import DataValidation

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Review")
    letters = dict(zip(ReviewRow._fields, string.ascii_uppercase, strict=False))
    for name, letter in letters.items():
        sheet.column_dimensions[letter].width = _WIDTHS[name]
    sheet.column_dimensions[letters["correction"]].number_format = "@"  # Or Excel makes 417 of 00417.
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{letters['row']}{len(rows) + 1}"
    choices = DataValidation(type="list", formula1=f'"{RIGHT},{WRONG},{SHOULD_BE_NULL}"', allow_blank=True)
    choices.add(f"{letters['verdict']}2:{letters['verdict']}{len(rows) + 2}")
    sheet.data_validations.append(choices)
    wrapped = Alignment(wrap_text=True)

    def cell(text: str, is_wrapped: bool = False) -> Any:
        if not text or not (is_wrapped or text.startswith(("=", "#"))):
            return text or None
        made = WriteOnlyCell(sheet, text)
        made.data_type = "s"  # Never a formula or an error.
        made.alignment = wrapped
        return made

    header = [WriteOnlyCell(sheet, name) for name in ReviewRow._fields]
    for each in header:
        each.font = Font(bold=True)
    sheet.append(header)
    for row, check in zip(rows, itertools.cycle(CHECKS)):
        texts = (_LIKE_AN_ESCAPE.sub("_x005F_", text) for text in row._replace(check=check))
        sheet.append(
            [
                cell(text, name != "key" and len(text) > _WIDTHS[name])
                for name, text in zip(row._fields, texts, strict=True)
            ]
        )
    instructions = book.create_sheet("How to fill in")
    for line in _HELP:
        instructions.append([line])
    book.save(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.comment = seal_of(archive)
