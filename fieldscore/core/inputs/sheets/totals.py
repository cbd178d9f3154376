"""Rows of totals in a sheet of gold. A label leaves a row out. Arithmetic alone only ever raises a question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...base.errors import Advice, InputError, warn
from ...base.options import DECIMAL_MARKS
from ...base.values import cell_text
from ...base.wording import show
from ...fields.parse_numbers import number_readings
from .workbook import Row, is_empty, stored

_WORDS = (
    r"(?:grand|sub|sous|sotto)?[ -]?tota+l(?:s|e|es|i|t)?|totaux|sum|summa|suma|soma|somme"
    r"|(?:zwischen|gesamt|end)?summe|(?:ins)?gesamt(?:betrag|ergebnis)?"
    r"|razem|celkem|spolu|összesen|yhteensä|i alt|(?:genel |ara )?toplam|jumlah|ukupno"
    r"|итого?|всего|разом|σύνολο|المجموع|الإجمالي|סה\"כ|कुल|รวม|tổng(?: cộng)?|[合小总總総][计計]|합계|소계|총계"
)
_LABEL = re.compile(rf"(?:{_WORDS})(?: (?:amount|due|price|general|général|ht|ttc))*\W*", re.IGNORECASE)
_ROUNDING = 0.0051  # Half a cent.

Cells = Sequence[Any]


def without_totals(rows: list[Row], id_at: int | None, item_columns: set[int], total_rows: str | None) -> list[Row]:
    """The rows that are cases or line items. `item_columns` hold the fields of line items."""
    if total_rows == "keep":
        return rows
    table, kept, totals = _Table(id_at, item_columns), [], []
    for at, (place, cells) in enumerate(rows):
        signs = table.signs(cells, is_last=at == len(rows) - 1)
        if signs and total_rows is None and not signs.is_sure:
            raise InputError(_question(signs.label), at=place)
        if signs and (signs.label or total_rows == "skip"):
            totals.append(place)
            if own := table.leave_out(cells, signs):
                kept.append((place, own))
        else:
            table.keep(cells)
            kept.append((place, cells))
    if totals and total_rows is None:
        more = f" So were {len(totals) - 1:,} more, the last at {totals[-1]}." if len(totals) > 1 else ""
        warn(
            f"this row of totals was left out.{more} ",
            Advice("To score every row, {add total_rows:keep}."),
            at=totals[0],
        )
    return kept


def _question(label: str | None) -> Advice:
    if label:
        return Advice(
            "this row is labelled {}, but could be a row like the others. To score every row, {add total_rows:keep}. "
            "To leave out those that are labelled as totals, {add total_rows:skip-labelled}.",
            show(label),
        )
    return Advice(
        "this row holds the sum of those above it and lacks a value that they have, but is not labelled as a total. "
        "To score it, {add total_rows:skip-labelled}. If it is a total, delete it or {add total_rows:skip}."
    )


@dataclass(frozen=True)
class _Signs:
    """Why a row may be a total."""

    label: str | None
    is_sure: bool = False
    is_of_the_sheet: bool = False  # It adds up all cases, and not just its own.


class _Table:
    """The rows that were kept so far, with where their last case and their last run of rows start."""

    def __init__(self, id_at: int | None, item_columns: set[int]) -> None:
        self.id_at, self.item_columns = id_at, item_columns
        self.rows: list[Cells] = []
        self.case: str | None = None
        self.case_start = self.run_start = 0
        self.given: set[int] = set()  # The columns in which the case has a value.

    def keep(self, cells: Cells) -> None:
        if own := self._new_id(cells):
            self.case, self.given = own, set()
            if self.item_columns:
                self.case_start = self.run_start = len(self.rows)
        self.rows.append(cells)
        if self.item_columns:
            self.given.update(at for at, cell in enumerate(cells) if not is_empty(cell))

    def leave_out(self, cells: Cells, signs: _Signs) -> Cells | None:
        """Drop a row of totals. Returns its cells for the case's own numbers, if they are written only there."""
        self.run_start = len(self.rows)
        if not self.item_columns or self._new_id(cells) or signs.is_of_the_sheet:
            return None
        own = {at for at, cell in enumerate(cells) if _numbers(cell)} - self.item_columns - self.given
        self.given |= own
        return [cell if at in own else None for at, cell in enumerate(cells)] if own else None

    def signs(self, cells: Cells, *, is_last: bool) -> _Signs | None:
        label_at = self._label_at(cells)
        if label_at is None and not (self.item_columns or is_last):
            return None
        reach = {
            self.run_start,
            self.case_start if self.item_columns else self.run_start,
            0 if is_last else self.run_start,
        }
        starts = sorted(reach - {len(self.rows)}, reverse=True)  # Of the runs of rows that it could add up.
        if label_at is None:
            start = next((start for start in starts if self._merely_adds_up(cells, start)), None)
            return None if start is None else _Signs(None, is_of_the_sheet=start < self.case_start)
        start = next((start for start in starts if any(self._are_sums(cells, start))), None)
        has_gap = bool(starts) and self._has_gap(cells, starts[0] if start is None else start)
        if label_at in self.item_columns:  # With a value wherever the items have one, it could be an item.
            is_sure = start is not None and has_gap
        elif start is None and self.id_at is None and not is_last:
            return None  # A case in the midst of others, with a value such as the company Total.
        else:
            is_sure = start is not None or (has_gap and label_at == self.id_at)
        return _Signs(cells[label_at].strip(), is_sure, start is not None and start < self.case_start)

    def _new_id(self, cells: Cells) -> str | None:
        if self.id_at is None or is_empty(cells[self.id_at]):
            return None
        own = str(cell_text(stored(cells[self.id_at]))).strip()
        return None if own == self.case else own

    def _label_at(self, cells: Cells) -> int | None:
        """The column in which a row is called a total: its id, a field of its item, or any in a row with no id."""
        own = self._new_id(cells)
        # A spreadsheet's own subtotals add the word to the id above.
        if own and _LABEL.fullmatch(f" {own} ".replace(f" {self.case} ", " ", 1).strip()):
            return self.id_at
        has_id = self.id_at is not None and not is_empty(cells[self.id_at])
        for at in sorted(self.item_columns) if has_id else range(len(cells)):
            is_repeated = at not in self.item_columns and self.rows and cells[at] == self.rows[-1][at]
            if isinstance(cells[at], str) and _LABEL.fullmatch(cells[at].strip()) and not is_repeated:
                return at
        return None

    def _merely_adds_up(self, cells: Cells, start: int) -> bool:
        """Whether all its numbers are sums and it has a gap. Without one, 10, 20 and 30 are simply three rows."""
        if not self._has_gap(cells, start) or not (sums := self._are_sums(cells, start)) or not all(sums):
            return False
        words = sum(not is_empty(cell) and not _numbers(cell) for at, cell in enumerate(cells) if at != self.id_at)
        if self._new_id(cells) or len(self.rows) - start == 1:
            return not words and (bool(self.item_columns) or len(self.rows) - start > 1)
        return bool(self.item_columns) or words <= 1

    def _has_gap(self, cells: Cells, start: int) -> bool:
        """Whether it lacks a value that each of the rows from `start` has."""
        columns = set(self.item_columns or range(len(cells)))
        if self.id_at is not None and len(self.rows) - start > 1:
            columns.add(self.id_at)
        above = range(len(self.rows) - 1, start - 1, -1)
        return any(is_empty(cells[at]) and not any(is_empty(self.rows[row][at]) for row in above) for at in columns)

    def _are_sums(self, cells: Cells, start: int) -> list[bool]:
        """For each of its numbers other than 0, whether it is the sum of its column from `start`."""
        found = []
        for at in self.item_columns or (at for at in range(len(cells)) if at != self.id_at):
            if any((own := _numbers(cells[at])).values()):
                terms = [_numbers(row[at]) for row in self.rows[start:]]
                found.append(any(abs(own[mark] - sum(each.get(mark, 0) for each in terms)) < _ROUNDING for mark in own))
        return found


def _numbers(cell: Any) -> dict[str, Any]:
    """A cell's number under each decimal mark."""
    if isinstance(cell := stored(cell), str):
        return number_readings(cell)
    return dict.fromkeys(DECIMAL_MARKS, cell) if type(cell) in (int, float) and abs(cell) < 1e300 else {}
