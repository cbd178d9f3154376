"""Giving each line item a line of the document: the one that its values point to."""

import heapq
import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from statistics import median_high

from ..fields.mentions.searchable import Span
from .layout import Layout, Occurrences

Column = tuple[str, int]  # What a field adds to its row's address, and which item of the field's list.
Offsets = dict[Column, int | None]  # How many lines below its row's line a column lies. None if that varies.

_ROWS_VOTING, _PLACES_VOTING = 100, 8  # Enough to find a majority.
_TIE_BREAK, _DECIMALS = 1e-4, 6  # Less than any real difference in a score, and more than its rounding.
_LINES_TRIED = 1_000  # For one value. One that is commoner says nothing about where its row is.


@dataclass(eq=False, slots=True)
class Cell:
    """A value that occurs in the document, and the place that it is given."""

    found: Occurrences
    span: Span | None = None
    is_guess: bool = True


@dataclass(eq=False, slots=True)
class Row:
    cells: dict[Column, Cell] = field(default_factory=dict)
    context: dict[Column, Occurrences] = field(default_factory=dict)  # Such as its parent's values, or its map's key.
    size: int = 0  # Its values, with those that the document lacks.
    line: int | None = None
    pivot: Span = (0, 0)  # Its rarest value there, which tells apart the rows of a shared line.
    is_guess: bool = False  # Another line would do as well.


def key_column(rows: Sequence[Row], among: set[Column]) -> Column:
    """The column whose values best tell the rows apart."""
    worth: dict[Column, list[float]] = defaultdict(lambda: [0, 0])
    for (column, found), uses in Counter((at, cell.found) for row in rows for at, cell in row.cells.items()).items():
        worth[column][0] += min(uses / len(found.spans), 1)
        worth[column][1] += min(uses, len(found.spans))
    return max((column for column in worth if column in among), key=worth.__getitem__)


def pitch(lines: Iterable[int]) -> int | None:
    """The usual number of lines from one row to the next."""
    gaps = [below - above for above, below in pairwise(sorted(set(lines)))]
    return median_high(gaps) if gaps else None


def usual_offsets(rows: Sequence[Row], key: Column) -> Offsets:
    """The columns that lie near the key, each with its distance in lines if most rows agree on one, and else None.

    Each row votes for the distances that it has, as in a Hough transform.
    """
    keyed = [row for row in rows if key in row.cells]
    uses = Counter(row.cells[key].found for row in keyed)
    step = pitch(line for found, rows_with_it in uses.items() for line in found.lines[:rows_with_it]) or math.inf
    votes: dict[Column, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    voters, near = Counter[Column](), Counter[Column]()
    for row in dict.fromkeys([*keyed[:: len(keyed) // _ROWS_VOTING + 1], keyed[-1]]):
        lines = row.cells[key].found.lines[:_PLACES_VOTING]
        for column, cell in row.cells.items():
            offsets = Counter(
                each - line for line in lines for each in cell.found.around(line) if abs(each - line) < step
            )
            voters[column] += 1
            near[column] += bool(offsets)
            for offset, times in offsets.items():
                votes[column][offset] += 1 + times * _TIE_BREAK
    usual: Offsets = {}
    for column, own in votes.items():
        if 2 * near[column] >= voters[column]:
            best = max(own, key=lambda at: (own[at], -abs(at), at))
            usual[column] = best if int(own[best]) > max(voters[column] / 2, 1) else None
    return usual | {key: 0}


@dataclass(eq=False, slots=True)
class _Group:
    """Equal rows. Their values are tried rarest first, and `lines` is a heap of those that they lead to."""

    values: list[tuple[Column, Occurrences]]
    context: list[tuple[Column, Occurrences]]
    rows: list[Row] = field(default_factory=list)
    placed: int = 0
    tried: int = 0
    lines: list[tuple[float, int]] = field(default_factory=list)  # Each after its negated score.
    seen: set[int] = field(default_factory=set)
    tie_breaks: dict[int, float] = field(default_factory=dict)  # By line. A group that loses a line asks again.


class LineMatcher:
    """A stable matching of rows to lines: pairs are made in the order of their scores, so no two would rather swap.

    A line scores by the row's values that lie around it. Headings and other far values only break ties. Lines are
    scored only while they could still be a row's best, as in Turtle and Flood's MaxScore (1995).
    """

    def __init__(self, layout: Layout, rows: Sequence[Row], offsets: Offsets, others: dict[int, bool]) -> None:
        """`others` has the lines of other tables, with whether each is barred or only a last choice."""
        self._layout, self._rows, self._offsets, self._others = layout, rows, offsets, others
        self._holders: Counter[int] = Counter()
        self._used: Counter[tuple[Span, int]] = Counter()  # How many of a value's occurrences on a line are taken.
        self._ties: dict[Row, tuple[_Group, list[int]]] = {}
        values: dict[Column, set[Occurrences]] = defaultdict(set)
        groups: dict[object, _Group] = {}
        for row in rows:
            every = (*((column, cell.found) for column, cell in row.cells.items()), *row.context.items())
            if every not in groups:
                own = sorted((each for each in every if each[0] in offsets), key=lambda each: len(each[1].spans))
                groups[every] = _Group(own, [each for each in every if each[0] not in offsets])
                for column, found in every:
                    values[column].add(found)
            groups[every].rows.append(row)
        self._groups = list(groups.values())
        self._lines_of = {
            column: sorted(line for found in own for line in found.lines)
            for column, own in values.items()
            if offsets.get(column) != 0
        }

    def match(self) -> None:
        """Set each row's `line`, `pivot` and `is_guess`."""
        queue = [((-math.inf, 0.0), at) for at in range(len(self._groups))]
        while queue:
            group = self._groups[at := heapq.heappop(queue)[1]]
            rank, lines = self._best(group)
            if lines and (not queue or rank <= queue[0][0]):
                self._take(group, lines)
            if lines and group.placed < len(group.rows):
                heapq.heappush(queue, (rank, at))
        self._follow_the_answer()

    def _best(self, group: _Group) -> tuple[tuple[float, float], list[int]]:
        """The best lines that are still open to these rows, after their negated score and tie-break."""
        heap = group.lines
        while True:
            while heap and not self._is_open(group, heap[0][1]):
                heapq.heappop(heap)
            if group.tried == len(group.values) or (heap and -heap[0][0] > self._most_untried(group)):
                break
            column, found = group.values[group.tried]
            group.tried += 1
            offset = self._offsets[column] or 0
            untaken = (line - offset for line in found.lines if line >= offset and self._is_left(found, line))
            for line in set(islice(untaken, _LINES_TRIED + len(group.rows))) - group.seen:
                group.seen.add(line)
                heapq.heappush(heap, (-self._score(group.values, line), line))
        tied = [
            line for score, line in heap if score == heap[0][0] and (line == heap[0][1] or self._is_open(group, line))
        ]
        for line in tied:
            if line not in group.tie_breaks:
                group.tie_breaks[line] = self._score(group.context, line) - (line in self._others) * _TIE_BREAK
        ties = [group.tie_breaks[line] for line in tied]
        best = max(ties, default=0)
        return (heap[0][0] if heap else 0, -best), sorted(
            line for line, own in zip(tied, ties, strict=True) if own == best
        )

    def _most_untried(self, group: _Group) -> float:
        """The most that a line could score which none of the values tried so far leads to."""
        missed = sum(_weight(found) for column, found in group.values[: group.tried] if self._offsets[column] != 0)
        return round(missed / 2 + sum(_weight(found) for _, found in group.values[group.tried :]), _DECIMALS)

    def _score(self, values: list[tuple[Column, Occurrences]], line: int) -> float:
        return round(sum(self._credit(column, found, line) for column, found in values), _DECIMALS)

    def _credit(self, column: Column, found: Occurrences, line: int) -> float:
        """A value counts in full where its column belongs, half as the latest heading, and less if it is just near."""
        offset = self._offsets.get(column)
        if found.on(line + (offset or 0)):
            return _weight(found)
        if offset == 0 or not (near := found.around(line)):
            return 0
        every = self._lines_of[column]
        if near[0] < line and near[0] == every[bisect_right(every, line) - 1]:
            return _weight(found) / 2
        distance = min(abs(each - line) for each in near)
        return _weight(found) / 2 / (1 + distance) if distance <= len(self._offsets) else 0

    def _hits(self, group: _Group, line: int) -> list[tuple[Occurrences, int]]:
        wanted = ((found, line + (self._offsets[column] or 0)) for column, found in group.values)
        return [(found, at) for found, at in wanted if found.on(at)]

    def _is_left(self, found: Occurrences, line: int) -> bool:
        return bool(own := found.on(line)) and self._used.get((found.spans[own.start], line), 0) < len(own)

    def _is_open(self, group: _Group, line: int) -> bool:
        """Whether most of a row's values there are not yet taken. It shares a line only on the word of two."""
        if not self._used or self._others.get(line):
            return not self._others.get(line)
        hits = self._hits(group, line)
        left = sum(self._is_left(*hit) for hit in hits)
        return 2 * left > len(hits) and (not self._holders[line] or left >= min(2, group.rows[0].size))

    def _take(self, group: _Group, lines: list[int]) -> None:
        """Put equal rows on these equally good lines, and on the empty ones first."""
        waiting = group.rows[group.placed :]
        lines = [line for line in lines if not self._holders[line]] or lines
        for row, line in zip(waiting, lines, strict=False):
            if self._is_open(group, line):
                self._put(group, group.rows[group.placed], line, 1)
                if len(lines) > len(waiting):
                    self._ties[row] = group, lines
                group.placed += 1

    def _put(self, group: _Group, row: Row, line: int, change: int) -> None:
        """Put a row on a line, or with a `change` of -1 take it off."""
        row.line = line
        self._holders[line] += change
        for found, at in reversed(self._hits(group, line)):
            own = found.on(at)
            key = found.spans[own.start], at
            row.pivot = found.spans[own[min(self._used[key], len(own) - 1)]]
            self._used[key] += change

    def _follow_the_answer(self) -> None:
        """Choose among equally good lines by the rows before and after in the answer."""
        if not self._ties:
            return
        ahead: dict[Row, int | None] = {}
        below = None
        for row in reversed(self._rows):
            ahead[row] = below
            below = below if row in self._ties or row.line is None else row.line
        above = None
        for row in self._rows:
            if row in self._ties and row.line is not None:
                group, lines = self._ties[row]
                self._put(group, row, row.line, -1)
                lines = [line for line in lines if line == row.line or not self._holders[line]]
                later = [line for line in lines if above is None or line > above]
                between = [line for line in later if (end := ahead[row]) is None or line < end]
                self._put(group, row, (later or lines)[0], 1)
                wording = map(self._layout.words, between or lines)
                first = next(wording)
                row.is_guess = any(words != first for words in wording)
            above = above if row.line is None else row.line


def _weight(found: Occurrences) -> float:
    """Each value counts for 1, and for up to 1 more if it is rare."""
    return 1 + 1 / len(found.spans)
