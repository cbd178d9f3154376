"""Rows of cells, from a spreadsheet or a table in memory, before anything is known of their header."""

import datetime as dt
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

Row = tuple[str, Sequence[Any]]  # Its place, and its cells. An empty cell is None or blank text.


@dataclass(frozen=True)
class Sheet:
    """One way to see a file as rows: a workbook's sheet, which has a title, or text split at one delimiter."""

    rows: Callable[[], Iterable[Row]]
    title: str | None = None
    hidden: bool = False
    delimiter: str | None = None


@dataclass(frozen=True)
class Workbook:
    """A file's sheets, of which the schema picks one. A CSV file has one for each delimiter that it could have."""

    name: str
    sheets: Sequence[Sheet]
    is_typed: bool = False  # A string in Arrow was meant as a string, unlike one in a CSV file.
    is_saved_by_people: bool = True  # So empty rows and the gold's totals are layout, not cases.


@dataclass(frozen=True)
class BrokenCell:
    """A cell with no value to read, such as `#REF!`. It matters only under a field."""

    problem: str


@dataclass(frozen=True)
class Formatted:
    """A workbook's number or date. A text field takes what it shows, and any other field its value."""

    value: Any
    show: Callable[[], str | None] = field(compare=False)  # None if its format is not known.
    epoch: dt.datetime | None = None  # The day that the workbook counts from, if it is not the usual one.


@dataclass
class Layout:
    """What a workbook says of a row besides its values."""

    is_hidden: bool = False
    from_above: set[int] = field(default_factory=set)  # Cells that are merged with the one above.
    from_left: dict[int, int] = field(default_factory=dict)  # Empty cells that a merge covers, and where it starts.


class LaidOut(list[Any]):
    """The cells of a row that is hidden or has merged cells."""

    def __init__(self, cells: Iterable[Any], layout: Layout) -> None:
        super().__init__(cells)
        self.layout = layout


_PLAIN = Layout()


def layout_of(cells: Sequence[Any]) -> Layout:
    return cells.layout if isinstance(cells, LaidOut) else _PLAIN


def stored(cell: Any) -> Any:
    return cell.value if isinstance(cell, Formatted) else cell


def is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())
