"""Finding a sheet's header, and which field each column holds."""

import difflib
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from ...base.errors import Advice, InputError, warn
from ...base.limits import MAX_CELLS, MAX_COLUMNS
from ...base.options import Options
from ...base.values import cell_text, spelling
from ...base.wording import listed, show, suggest
from ...fields.containers import RecordField
from ...fields.field import Field
from .header_rows import stacked_header
from .totals import without_totals
from .workbook import BrokenCell, LaidOut, Row, Sheet, Workbook, is_empty, layout_of, stored

_HEADER_WITHIN = 100  # Rows that are not empty.
_LONGEST_NAME, _MOST_SLIPS = 200, 20  # These bound the search for misspelt names, whose time is quadratic.


@dataclass(frozen=True)
class Column:
    """What a column may hold: a field, or its confidence. `keys` lead to it, within each item of `lines` if set."""

    field: Field
    keys: tuple[str, ...]
    lines: tuple[str, ...] = ()
    part: str = "value"

    @property
    def name(self) -> str:
        return self.field.path if self.part == "value" else f"{self.field.path}.{self.part}"


def columns_of(record: RecordField, keys: tuple[str, ...] = (), lines: tuple[str, ...] = ()) -> Iterator[Column]:
    """Every column that a record's fields could have: one of JSON for a record or list, or one for each leaf."""
    for name, field in record.fields.items():
        yield Column(field, (*keys, name), lines)
        if field.own_record:
            yield from columns_of(field.own_record, (*keys, name), lines)
        elif field.line_item and not lines:
            yield from columns_of(field.line_item, (), (*keys, name))


@dataclass(frozen=True)
class Body:
    """A header and the rows below it, each as wide as the header."""

    place: str
    header: list[str]
    rows: list[Row]
    gap: str | None = None  # The place of the first empty row that was passed over, if rows follow it.
    is_typed: bool = False  # As its `Workbook` is.

    def find(self, name: str, taken: Iterable[int] = ()) -> int | None:
        """The position of the column with that name, however it is spelt, that is not `taken`."""
        free = sorted(set(range(len(self.header))).difference(taken), key=lambda at: (self.header[at] != name, at))
        return next((at for at in free if spelling(self.header[at]) == spelling(name)), None)

    def match(self, columns: list[Column]) -> dict[int, Column]:
        """What the columns hold, by position. A name written exactly counts before one that is only spelt alike."""
        exact, alike = {column.name: column for column in reversed(columns)}, defaultdict(list)
        for column in exact.values():
            alike[spelling(column.name)].append(column)
        found: dict[int, Column] = {}
        taken = set()
        for at, header in enumerate(self.header):
            meant = [exact[header]] if header in exact else alike.get(spelling(header), [])
            if len(meant) > 1:
                meant = [column for column in meant if column.name not in self.header]
                meant = [column for column in meant if column.part == "value"] or meant
            if len(meant) > 1:
                names = " or ".join(show(column.name) for column in meant)
                raise InputError(f"the column {show(header)} could be {names}. Write one of those.", at=self.place)
            if meant and meant[0] in taken:
                raise InputError(f"two columns hold field {show(meant[0].name)}. Rename or remove one.", at=self.place)
            if meant:
                found[at] = meant[0]
                taken.add(meant[0])
        return found

    def check_covers(self, root: RecordField, found: dict[int, Column]) -> None:
        """Refuse a sheet with no column for a field. Read as null, it would make every right answer an invention."""
        held = {column.field for column in found.values() if column.part == "value"}
        if not (lacking := list(self._lacking(root, held))):
            return
        spare = {spelling(header): header for at, header in enumerate(self.header) if header and at not in found}
        spare.pop("id", None)
        near = difflib.get_close_matches(spelling(lacking[0]), spare, n=1)
        remedy = f"If it is {show(spare[near[0]])}, rename that. Otherwise add" if near else "Add"
        others = f" The columns left over are {listed(spare.values())}." if spare and not near else ""
        raise InputError(
            f"there is no column for field {listed(lacking)}.{others} "
            f"{remedy} the column, or take the field out of the schema.",
            at=self.place,
        )

    def _lacking(self, record: RecordField, held: set[Field]) -> Iterator[str]:
        for field in record.fields.values():
            if (inner := field.record) and any(column.field in held for column in columns_of(inner)):
                if field in held:
                    raise InputError(
                        f"field {show(field.path)} has a column, and so have its fields. Keep either.", at=self.place
                    )
                yield from self._lacking(inner, held)
            elif field not in held and not field.is_remark:
                yield field.path


def _header_text(cell: Any) -> str:
    return "" if cell is None or isinstance(cell, BrokenCell) else str(cell_text(stored(cell))).strip().lstrip("\ufeff")


def _filled(row: Row) -> int:
    return sum(not is_empty(cell) for cell in row[1])


def find_body(book: Workbook, names: Iterable[str] | None, options: Options, *, is_gold: bool) -> Body:
    """Find the header and its rows. The header is the row with the most `names`, or else the first full row."""
    title = options.sheet if is_gold else None
    sheets = _titled(book, title)
    names = None if names is None else list(names)
    spellings = None if names is None else set(map(spelling, names))
    errors: list[InputError] = []
    heads = {sheet: _head(sheet, errors.append) for sheet in sheets}
    found = [(*_best_row(head, spellings), sheet) for sheet, head in heads.items()]
    merit, skip, sheet = max(found, key=lambda each: each[0])
    if errors and merit[0] <= (spellings is None):
        raise errors[0]
    if not merit[1]:
        raise InputError("this is empty. Give a header row, and below it a row for each case.", at=book.name)
    stacked = stacked_header(heads[sheet], skip, spellings) if book.is_saved_by_people else None
    skip, cells = stacked or (skip, heads[sheet][skip][1])
    header = [_header_text(cell) for cell in cells]
    named = set(map(spelling, header)) & (spellings or set())
    if spellings is not None and not stacked:
        _check_no_cases_above(heads[sheet][: skip + 1], named)
    if sheet.title is not None and title is None:
        _check_other_sheets(book, sheet, None if spellings is None else named)
    rows = iter(sheet.rows())
    place, _ = next(itertools.islice(filter(_filled, rows), skip, None))
    below, gap = _without_layout(rows, header, bool(sheet.delimiter)) if book.is_saved_by_people else (list(rows), None)
    if stacked:  # Files that were pasted together repeat both rows.
        repeated = [list(cells) for _, cells in heads[sheet][max(skip - 1, 0) : skip + 1]]
        below = [row for row in below if row[1] not in repeated]
    if book.is_saved_by_people and (len(header) > MAX_COLUMNS or len(header) * len(below) > MAX_CELLS):
        size = f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells"
        raise InputError(f"this has more than {size}. Delete unused ones, or save it as JSON Lines.", at=book.name)
    if sheet.delimiter:
        _check_widths(below, len(header), sheet.delimiter)
    body = Body(place, header, [(at, _as_wide(row, len(header))) for at, row in below], gap, book.is_typed)
    return _with_layout_applied(body, names or header, options, is_gold) if book.is_saved_by_people else body


def _as_wide(cells: Any, width: int) -> list[Any]:
    fitted = [*cells[:width], *[None] * (width - len(cells))]
    return LaidOut(fitted, cells.layout) if isinstance(cells, LaidOut) else fitted


def _with_layout_applied(body: Body, names: list[str], options: Options, is_gold: bool) -> Body:
    """The body with merged cells filled in and, if it is gold, its rows of totals left out."""
    id_names = filter(None, (options.id_column, "custom_id", "id"))
    id_at = next((at for name in id_names if (at := body.find(name)) is not None), None)
    of_items = {spelling(name) for name in names if "[]." in name}
    item_columns = {at for at, header in enumerate(body.header) if spelling(header) in of_items}
    rows = body.rows[:1] + [
        row for above, row in itertools.pairwise(body.rows) if not _only_continues(row, above, id_at)
    ]
    if is_gold:
        rows = without_totals(rows, id_at, item_columns, options.total_rows)
    laid_out = [(place, cells) for place, cells in rows if isinstance(cells, LaidOut)]
    for _, cells in laid_out:
        for at, first in cells.layout.from_left.items():
            if at < len(cells):
                cells[at] = cells[first]
    if hidden := [place for place, cells in laid_out if cells.layout.is_hidden]:
        which = f"this row and {len(hidden) - 1:,} more are" if len(hidden) > 1 else "this row is"
        warn(
            f"{which} hidden. Hidden rows are read like any other, so delete those that should not count.", at=hidden[0]
        )
    return replace(body, rows=rows)


def _only_continues(row: Row, above: Row, id_at: int | None) -> bool:
    """Whether a row is only the lower part of merged cells above. With no id, the whole row above must be merged."""
    if not (merged := layout_of(row[1]).from_above):
        return False
    sides = (row[1],) if id_at in merged else (row[1], above[1])
    return all(at in merged or is_empty(cell) for cells in sides for at, cell in enumerate(cells))


def _spelt(cell: Any) -> str:
    return spelling(cell) if isinstance(cell, str) else ""


def _likeness(row: Row, names: set[str]) -> int:
    """How many of the names a row has, allowing for misspellings."""
    cells = {_spelt(cell) for cell in row[1][:MAX_COLUMNS] if isinstance(cell, str) and len(cell) <= _LONGEST_NAME}
    spare = sorted(cells - names)[:_MOST_SLIPS]
    slips = sum(
        bool(difflib.get_close_matches(name, spare, cutoff=0.75)) for name in sorted(names - cells)[:_MOST_SLIPS]
    )
    return len(names & cells) + slips


def _header_among(head: list[Row], names: set[str]) -> Row | None:
    """A row with at least half of the names, and rows below it. A column that lists the names is no header."""
    counts = [_likeness(row, names) for row in head]
    if max(counts, default=0) == 1 and len(names) > 1 and sum(counts) > 1:
        return None
    return next((row for row, count in zip(head[:-1], counts, strict=False) if count and 2 * count >= len(names)), None)


def _check_no_cases_above(head: list[Row], names: set[str]) -> None:
    """Refuse a second, misspelt header above the one that was found. Its rows would be skipped as a title."""
    above = [row for row in head[:-1] if _filled(row) > 1]
    if (other := _header_among(above, names)) and _likeness(other, names) > 1:
        raise InputError(
            f"this looks like a header, but differs from the one at {head[-1][0]}, so the rows between "
            "them would be left out. Make the two alike, or delete one.",
            at=other[0],
        )


def _check_other_sheets(book: Workbook, chosen: Sheet, names: set[str] | None) -> None:
    """Refuse a workbook in which another sheet could hold the cases. With no `names`, any sheet with rows could."""
    heads = {sheet: _head(sheet, lambda error: None) for sheet in book.sheets if sheet is not chosen}
    rivals = [sheet for sheet, head in heads.items() if (head if names is None else _header_among(head, names))]
    if visible := [sheet.title for sheet in rivals if not sheet.hidden]:
        problem = f"the sheets {listed([chosen.title, *visible])} could each be meant. Put all cases on one, or "
        remedy = Advice("name the gold's with {sheet}. Keep predictions in a workbook of their own.")
        raise InputError(problem, remedy, at=book.name)
    if rivals:
        warn(f"did not read the hidden sheet {listed(sheet.title for sheet in rivals)}.", at=book.name)


def _without_layout(rows: Iterable[Row], header: list[str], is_text: bool) -> tuple[list[Row], str | None]:
    """The rows that are neither empty nor the header again, and the first empty one's place if more follow it."""
    kept: list[Row] = []
    empty = gap = None
    for row in rows:
        if not _filled(row):
            if len(row[1]) > 1 or not is_text or len(header) == 1:  # Otherwise a case would have left its delimiters.
                empty = empty or row[0]
        elif not _repeats(row, header):
            kept.append(row)
            gap = empty
    return kept, gap


def _titled(book: Workbook, title: str | None) -> list[Sheet]:
    titles = [sheet.title for sheet in book.sheets if sheet.title is not None]
    if title is None or not titles:
        return [sheet for sheet in book.sheets if not sheet.hidden] or list(book.sheets)
    named = [sheet for sheet in book.sheets if str(sheet.title).strip().casefold() == title.strip().casefold()]
    if not named:
        raise InputError(f"there is no sheet {show(title)}. {suggest(title, titles)}", at=book.name)
    return named[:1]


def _head(sheet: Sheet, on_error: Callable[[InputError], None]) -> list[Row]:
    """A sheet's first rows. Errors go to `on_error`, since the wrong delimiter can make a good file seem broken."""
    head: list[Row] = []
    try:
        for row in itertools.islice(filter(_filled, sheet.rows()), _HEADER_WITHIN):
            head.append(row)
    except InputError as error:
        on_error(error)
    return head


def _best_row(head: list[Row], spellings: set[str] | None) -> tuple[tuple[int, ...], int]:
    """How much like a header the likeliest row is, and its position."""
    if not head:
        return (0, 0), 0
    widths = list(map(_filled, head))
    if spellings is None:
        worded = [sum(isinstance(cell, str) and any(map(str.isalpha, cell)) for cell in row) for _, row in head]
        at = next((at for at, words in enumerate(worded) if 2 * words > max(widths)), 0)
        # The right delimiter splits every row alike.
        alike = sum(len(row) == len(head[at][1]) for _, row in head[at:]) if widths[at] > 1 else 0
        return (1 + alike, widths[at]), at
    counts = [len(spellings.intersection(spelling(cell) for cell in row if isinstance(cell, str))) for _, row in head]
    merits = list(zip(counts, widths, strict=True))
    at = merits.index(max(merits))
    # A header of one column has no delimiter to show, so the rows must: 1,5 is then one cell.
    return (*merits[at], all(len(row) <= len(head[at][1]) for _, row in head[at:])), at


def _repeats(row: Row, header: list[str]) -> bool:
    """Whether a row repeats the header, as in files that were pasted together."""
    return len(header) > 1 and all(
        (cell is None or isinstance(cell, str)) and _header_text(cell) == name
        for cell, name in itertools.zip_longest(row[1], header, fillvalue="")
    )


def _check_widths(rows: list[Row], width: int, delimiter: str) -> None:
    """Refuse a row with more cells than the header, and warn of uneven rows. Their cells may have shifted."""
    remedy = f"Put quotes around each cell that holds {show(delimiter)}."
    for place, cells in rows:
        if not all(map(is_empty, cells[width:])):
            raise InputError(f"this row has {len(cells)} cells, but the header has {width}. {remedy}", at=place)
    widths = {len(cells) for _, cells in rows}
    if len(widths) > 1 or min(widths, default=width) < width:
        place, cells = next(row for row in rows if len(row[1]) != width)
        warn(f"this row has {len(cells)} cells, but the header has {width}. Check that none has slipped.", at=place)
