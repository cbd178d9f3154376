"""Placing the values of line items, once each item has its line."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cmp_to_key

from ..fields.mentions.searchable import Span
from .layout import Layout, Occurrences
from .row_lines import Cell, Column, LineMatcher, Row, key_column, pitch, usual_offsets

_PLACES_WEIGHED = 24  # On each side of a row's pivot. One line may hold a whole list.
_PRINTS_OF_A_HEADING = 3  # Above its rows, where they continue, and in their total.


def place_list(
    layout: Layout,
    rows: Sequence[Row],
    others: set[int],
    names: set[Column],
    heads: Callable[[Column, int], int | None],
) -> set[int]:
    """Give every cell of a list its place, and return the rows' lines. Other lists have the lines `others`.

    Columns that are not with the rest are a further table, in which the columns in `names` may occur again.
    `heads` gives where a column's name is printed above an offset.
    """
    owners: dict[Span, Row] = {}
    tables: list[_Table] = []
    taken = dict.fromkeys(others, False)
    keys: set[Column] = set()
    part = [row for row in rows if row.cells]
    apart = {column for row in part for column in row.cells}
    while part:
        tables.append(table := _Table(layout, part, key_column(part, apart), owners, heads))
        table.place(taken)
        taken |= {line: len(row.cells) > 1 and table.is_full(row) for line, row in table.holders.items()}
        keys.add(table.key)
        apart = table.columns_apart() - keys
        part = [
            replace(
                row,
                cells=cells,
                context=row.context | _named(row, names - cells.keys()),
                size=len(cells),
                line=None,
                is_guess=False,
            )
            for row in part
            if (cells := {column: cell for column, cell in row.cells.items() if not cell.span}).keys() & apart
        ]
    for table in reversed(tables):
        table.place_the_rest()
    return {line for table in tables for line in table.holders}


def _named(row: Row, names: set[Column]) -> dict[Column, Occurrences]:
    return {(f" {name}", at): cell.found for (name, at), cell in row.cells.items() if (name, at) in names}


class _Table:
    def __init__(
        self,
        layout: Layout,
        rows: list[Row],
        key: Column,
        owners: dict[Span, Row],
        heads: Callable[[Column, int], int | None],
    ) -> None:
        self._layout, self._all_rows, self._owners, self._heads = layout, rows, owners, heads
        self.key = key
        self._offsets = usual_offsets(rows, self.key)

    def place(self, others: dict[int, bool]) -> None:
        LineMatcher(self._layout, self._all_rows, self._offsets, others).match()
        self._rows = {row: row.line for row in self._all_rows if row.line is not None}
        self.holders = {line: row for row, line in self._rows.items()}
        self._lines, self._others = sorted(self.holders), others
        self._columns: dict[Column, dict[Row, Cell]] = defaultdict(dict)
        for row in self._rows:
            for column, cell in row.cells.items():
                self._columns[column][row] = cell
        self._place_where_expected()
        whole = (line for row, line in self._rows.items() if self.is_full(row))
        self._least_figures = min(map(self._layout.figures, whole), default=None)
        self._pitch = pitch(self._lines)
        for column in self._columns:
            self._place_headings(column)
        for row in self._rows:
            self._place_nearby(row)

    def is_full(self, row: Row) -> bool:
        """Whether a row's line holds several values, and all that belong there."""
        own = {column for column, cell in row.cells.items() if cell.span and cell.found.on(self._rows[row])}
        return len(own) > 1 and all(column in own or self._offsets.get(column) != 0 for column in row.cells)

    def columns_apart(self) -> set[Column]:
        """The columns that most rows have no place for yet."""
        cells = Counter((column, not cell.span) for row in self._all_rows for column, cell in row.cells.items())
        return {at for at, _ in cells if cells[at, True] > max(cells[at, False], 1)}

    def _give(self, row: Row, cell: Cell, span: Span) -> None:
        cell.span, cell.is_guess = span, row.is_guess
        self._owners.setdefault(span, row)

    def _place_where_expected(self) -> None:
        """Place each value that is on its usual line. Of several places there, take the one most like other rows'."""
        votes: dict[Column, dict[tuple[int, int], float]] = defaultdict(lambda: defaultdict(float))
        options: dict[Cell, dict[Span, list[tuple[int, int]]]] = {}
        for row, line in self._rows.items():
            pivot = self._pivot(row, line)
            after_pivot = self._layout.words_beside(pivot, self._layout.line_of(pivot[0]))[1]
            for column, cell in row.cells.items():
                at = line + (self._offsets.get(column) or 0)
                if spans := _nearest(cell.found, at, pivot):
                    options[cell], tally = {}, votes[column]
                    for span in spans:
                        before, after = self._layout.words_beside(span, at)
                        options[cell][span] = marks = [(0, before), (1, after), (2, after - after_pivot)]
                        for mark in marks:
                            tally[mark] += 1 / len(spans)

        def fit(column: Column, cell: Cell, span: Span) -> float:
            return sum(map(votes[column].__getitem__, options[cell][span]))

        @cache
        def compare(one: Column, other: Column) -> int:
            """Negative if one column comes first, by the rows in which their values differ, or else by their names."""
            pairs = ((cell, row.cells.get(other)) for row, cell in self._columns[one].items())
            both = [(options[a], options[b]) for a, b in pairs if a in options and b and b in options]
            if lead := sum((min(a) > max(b)) - (max(a) < min(b)) for a, b in both):
                return lead
            first, second = (self._heads(column, min(both[0][0])[0]) for column in (one, other))
            return 0 if first is None or second is None else first - second

        @cache
        def most_from_pivot(column: Column) -> float:
            return max(count for (kind, _), count in votes[column].items() if kind == 2) - 1e-9

        claims, sharing = [], Counter(self._rows.values())
        for row in self._rows:
            equal: dict[Span, list[Column]] = defaultdict(list)
            for column, cell in row.cells.items():
                if cell in options:
                    equal[next(iter(options[cell]))].append(column)
            for columns in equal.values():
                cell = row.cells[columns[0]]
                best = max(fit(columns[0], cell, span) for span in options[cell]) / len(self._columns[columns[0]])
                claims.append((len(options[cell]) > 1, -best, row, columns))
        # Rows that share a line compete for its values, and the best fit wins.
        for *_, row, columns in sorted(claims, key=lambda claim: claim[:2]):
            spans = [span for span in options[row.cells[columns[0]]] if self._owners.get(span, row) is row]
            if len(spans) > 1:
                taken = [cell.span for cell in row.cells.values() if cell.span]
                spans = [span for span in spans if not any(a <= span[0] and span[1] <= b for a, b in taken)] or spans
                columns.sort(key=cmp_to_key(compare))
            for at, column in enumerate(columns if spans else ()):
                cell, room = row.cells[column], spans[: max(len(spans) - (len(columns) - at - 1), 1)]
                room = [span for span in room if span in options[cell]] or list(options[cell])
                chosen = max(room, key=lambda span: (fit(column, cell, span), -abs(span[0] - row.pivot[0])))
                self._give(row, cell, chosen)
                if len(options[cell]) > 1 and sharing[self._rows[row]] > 1:  # The line does not say whose it is.
                    cell.is_guess |= votes[column][options[cell][chosen][-1]] < most_from_pivot(column)
                spans = [span for span in spans if span > chosen] or [chosen]

    def _pivot(self, row: Row, line: int) -> Span:
        """The row's key on its line, so that all rows measure from the same column."""
        spans = _nearest(row.cells[self.key].found, line, row.pivot) if self.key in row.cells else None
        return min(spans, key=lambda span: abs(span[0] - row.pivot[0])) if spans else row.pivot

    def _place_headings(self, column: Column) -> None:
        """Let rows share a value that is printed once above them all, or once below."""
        cells = self._columns[column]
        if len(cells) < 2 or all(cell.span for cell in cells.values()):
            return
        shared = max((self._headings(column, is_above) for is_above in (True, False)), key=len)
        placed = [cell.span for cell in cells.values() if cell.span] + list(shared.values())
        prints = sum(len(found.spans) for found in {cell.found for cell in cells.values()})
        # A column of another table has a print for each row, and only its nearest would be used.
        if 2 * len(placed) > len(cells) and (prints < len(cells) or prints <= _PRINTS_OF_A_HEADING * len(set(placed))):
            for row, span in shared.items():
                self._give(row, cells[row], span)

    def _headings(self, column: Column, is_above: bool) -> dict[Row, Span]:
        """For each row that lacks the column, the value's nearest print, unless another heading comes between."""
        cells, nearest = self._columns[column], {}
        own = {cell.span for cell in cells.values()}

        @cache
        def usable(found: Occurrences) -> list[Span]:
            prints = zip(found.spans, found.lines, strict=True)
            return [span for span, line in prints if span in own or not (line in self.holders or span in self._owners)]

        for row, cell in cells.items():
            spans = [] if cell.span else usable(cell.found)
            if 0 <= (at := bisect_left(spans, row.pivot) - is_above) < len(spans) and self._lacks(
                row, column, spans[at]
            ):
                nearest[row] = spans[at]
        used = sorted({*filter(None, own), *nearest.values()})
        return {row: span for row, span in nearest.items() if used[bisect_left(used, row.pivot) - is_above] == span}

    def _lacks(self, row: Row, column: Column, span: Span) -> bool:
        """Whether the document leaves a row's own cell out, so that the value at `span` could stand for it."""
        line, offset, at = self._rows[row], self._offsets.get(column), self._layout.line_of(span[0])
        if offset:
            return bisect_left(self._lines, line + offset + (offset > 0)) != bisect_left(
                self._lines, line + (offset > 0)
            )
        if not (owner := self.holders.get(at)):
            return offset is None
        # A merged cell: this row's line starts with a column that comes after the value on the other's.
        own = [(cell.span, name) for name, cell in row.cells.items() if cell.span and cell.found.on(line)]
        if not own or at >= line or not (theirs := owner.cells.get(min(own)[1])) or (theirs.span or span) <= span:
            return False
        return self._layout.words_beside(min(own)[0], line)[0] <= self._layout.words_beside(span, at)[0]

    def _place_nearby(self, row: Row) -> None:
        """Place what is left of a row on the lines between it and its neighbours."""
        line, at = self._rows[row], bisect_left(self._lines, self._rows[row])
        reach = max(self._pitch or 0, len(row.cells))
        first = max(line - reach, self._lines[at - 1] + 1 if at else 0)
        last = min([line + reach, *(below - 1 for below in self._lines[at + 1 : at + 2])])
        for column, cell in row.cells.items():
            if cell.span:
                continue
            offset, found, fitting = self._offsets.get(column), cell.found.between(first, last), []
            for span, own in zip(found.spans, found.lines, strict=True):
                if self._owners.get(span, row) is not row or self._others.get(own):
                    continue
                is_wrapped = own <= line <= self._layout.line_of(span[1] - 1)
                if is_wrapped or ((own - line) * offset > 0 if offset else not self._is_another_row(row, own)):
                    fitting.append((span in self._owners, abs(own - line - (offset or 0)), own < line, span))
            if fitting and not (offset and self._pitch and min(fitting)[1] >= self._pitch):
                self._give(row, cell, min(fitting)[-1])
        placed = [cell for cell in row.cells.values() if cell.span]
        if len(placed) == 1 and row.size > 2 and len(placed[0].found.spans) > 1:
            placed[0].is_guess = True  # One common value out of several is more likely chance than the row.

    def _is_another_row(self, row: Row, line: int) -> bool:
        """Whether a line and this row's both look like whole rows, as when the answer has left one out."""
        if row.line is None or self._least_figures is None:
            return False
        return min(self._layout.figures(line), self._layout.figures(row.line)) >= self._least_figures

    def place_the_rest(self) -> None:
        """Give each value that is not with its row the nearest place. It is a guess unless it is plainly no other's."""
        is_running_text = len(self.holders) < len(self._rows)
        for row in self._all_rows:
            for column, cell in row.cells.items():
                if not cell.span:
                    spans, line = cell.found.spans, cell.found.lines[0]
                    at = bisect_left(spans, row.pivot)
                    cell.span = min(spans[max(at - 1, 0) : at + 1], key=lambda span: abs(span[0] - row.pivot[0]))
                    is_astray = (
                        self._offsets.get(column) is not None or line in self.holders or self._is_another_row(row, line)
                    )
                    is_astray = (is_astray and not is_running_text) or self._others.get(line, False)
                    cell.is_guess = len(spans) > 1 or cell.span in self._owners or is_astray


def _nearest(found: Occurrences, line: int, pivot: Span) -> list[Span]:
    """A value's places on a line, or those around a row's pivot if there are very many."""
    own = found.on(line)
    if len(own) <= _PLACES_WEIGHED:
        return found.spans[own.start : own.stop]
    middle = bisect_left(found.spans, pivot, own.start, own.stop)
    return found.spans[max(own.start, middle - _PLACES_WEIGHED) : min(own.stop, middle + _PLACES_WEIGHED)]
