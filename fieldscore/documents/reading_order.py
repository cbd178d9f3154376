"""A page's runs of words as text: prose column by column, and a table row by row with tabs between its cells."""

import bisect
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from fieldscore.core.grounding.pages import Page
from fieldscore.documents.runs import CELL_GAP, RIGHT_TO_LEFT, Run, reads_from_the_right

# In heights of a line: from one line of a cell to the next, the same in double-spaced prose, and a narrow column.
_CELL_PITCH, _PROSE_PITCH, _PROSE_WIDTH = 1.6, 2.3, 9
_STEPS_A_TURN = 12  # Runs whose angles differ by less than such a step are read together.


@dataclass(eq=False, slots=True)
class _Piece:
    """A run, on a page that is turned and mirrored so that it reads from left to right."""

    run: Run
    left: float
    right: float
    y: float
    size: float
    drawn: int | None  # Its place in the order of drawing, which OCR does not know.
    above: "_Piece | None" = None
    below: "_Piece | None" = None

    def overlaps(self, other: "_Piece") -> bool:
        return self.left < other.right and other.left < self.right

    @property
    def stands_alone(self) -> bool:
        """Whether it is a figure or a label. Two of those, one above the other, are not one wrapped text."""
        return self.run.words[-1].text.endswith(":") or self.run.is_figure


_Line = list[_Piece]


def page_of(drawn: list[Run], others: list[Run], width: float, height: float) -> Page:
    """The page with these runs: those whose order of drawing tells which belong together, and the others."""
    runs = [(run, at if at < len(drawn) else None) for at, run in enumerate([*drawn, *others]) if run.words]
    groups = list(_by_direction(runs))
    parts, words, boxes, directions, spans, end = [], [], [], [], {}, 0
    for line in (line for pieces in groups for line in _in_columns(pieces)):
        gaps = ("\t" if b.left - a.right > CELL_GAP / 2 * b.size else " " for a, b in pairwise(line))
        for gap, piece in zip(["\n", *gaps], line, strict=True):
            start, turns = end + bool(end), round(piece.run.angle / (math.pi / 2))
            for text, *box in piece.run.words:
                parts += [gap, text] if end else [text]
                words.append((end + bool(end), end := end + bool(end) + len(text)))
                boxes.append(box)
                directions.append((turns + 2 * bool(RIGHT_TO_LEFT.search(text))) % 4)
                gap = " "
            spans[piece] = start, end
    shares = np.array(boxes, np.float32).reshape(-1, 4) / np.array([width, height] * 2, np.float32)
    stacks = ([spans[piece] for piece in stack] for pieces in groups for stack in _stacks(pieces))
    return Page(
        "".join(parts),
        np.array(words, np.int32).reshape(-1, 2),
        shares.clip(0, 1),
        np.array(directions, np.int8),
        tuple(np.array(each, np.int32) for each in stacks if any(b[0] - a[1] != 1 for a, b in pairwise(each))),
    )


def _by_direction(runs: list[tuple[Run, int | None]]) -> Iterator[list[_Piece]]:
    """The runs of each direction, the main one first, and each freed of its skew."""
    step = math.tau / _STEPS_A_TURN
    while runs:
        lengths: Counter[int] = Counter()
        for run, _ in runs:
            lengths[round(run.angle / step) % _STEPS_A_TURN] += round(run.length) + 1
        main = lengths.most_common(1)[0][0] * step
        turned = np.array([math.remainder(run.angle - main, math.tau) for run, _ in runs])
        is_near = (abs(turned) < step * 0.9).tolist()
        own = [each for each, near in zip(runs, is_near, strict=True) if near]
        runs = [each for each, near in zip(runs, is_near, strict=True) if not near]
        order = np.argsort(turned := turned[is_near])
        weights = np.cumsum(np.array([run.length**2 for run, _ in own])[order])  # A long run shows its angle best.
        angle = main + float(turned[order][np.searchsorted(weights, weights[-1] / 2)])
        cos, sin = math.cos(angle), math.sin(angle)
        mirror = -1 if reads_from_the_right("".join(run.text for run, _ in own)) else 1
        pieces = []
        for run, drawn in own:
            x, y = mirror * (run.x * cos + run.y * sin), run.y * cos - run.x * sin
            pieces.append(_Piece(run, x - run.length / 2, x + run.length / 2, y, run.size, drawn))
        pieces.sort(key=lambda piece: piece.y)
        _find_neighbours(pieces)
        yield pieces


def _find_neighbours(pieces: list[_Piece]) -> None:
    """Link each piece to the first one that is close beneath it."""
    heights = [piece.y for piece in pieces]
    for piece in pieces:
        start, end = (bisect.bisect(heights, piece.y + piece.size * lines) for lines in (0.5, _PROSE_PITCH))
        if (below := next(filter(piece.overlaps, pieces[start:end]), None)) is not None:
            if below.above is not None:
                if piece.y - below.above.y < piece.size / 2 and below.above.left < piece.left:
                    continue
                below.above.below = None
            piece.below, below.above = below, piece


def _stacks(pieces: list[_Piece]) -> Iterator[list[_Piece]]:
    for piece in pieces:
        if piece.above is None:
            stack = [piece]
            while (below := stack[-1].below) is not None:
                stack.append(below)
            yield stack


def _in_columns(pieces: list[_Piece]) -> Iterator[_Line]:
    """Lines in reading order, by recursive XY-cut. Only a gutter between two paragraphs is cut along."""
    waiting = [pieces]
    while waiting:
        if parts := _cut(region := waiting.pop()):
            waiting += filter(None, reversed(parts))
        else:
            yield from _rows(region)


def _cut(pieces: list[_Piece]) -> list[list[_Piece]] | None:
    """What is above two columns of prose, each of them, and what is below. None if there are no such columns."""
    paragraphs = list(_paragraphs(pieces))
    in_prose = {piece for paragraph in paragraphs for piece in paragraph}
    for pair in combinations(paragraphs, 2):
        one, other = sorted(pair, key=lambda paragraph: paragraph[0].left)
        edge, next_edge = max(piece.right for piece in one), min(piece.left for piece in other)
        top, size = max(one[0].y, other[0].y), one[0].size
        if edge >= next_edge or top > min(one[-1].y, other[-1].y):
            continue
        beside = (each for each in pieces if abs(each.y - top) < size / 2 and each not in in_prose)
        if abs(one[0].y - other[0].y) < size / 2 and any(beside):
            continue  # They are two cells of a row that has others.
        gutter = max((edge + next_edge) / 2, next_edge - size / 2)
        crossing = [-math.inf, *(piece.y for piece in pieces if piece.left < gutter < piece.right), math.inf]
        start, end = crossing[(at := bisect.bisect(crossing, top)) - 1], crossing[at]
        # Beyond them, a paragraph that has figures across the gutter is a table's cell.
        prose = (each for each in paragraphs if each in pair or not _faces_cells(each, pieces, in_prose, gutter))
        heights = [piece.y for paragraph in prose for piece in paragraph if start < piece.y < end]
        start, end = min(heights, default=top) - size / 2, max(heights, default=top) + size / 2
        for piece in pieces:  # Wide spaces can hide that lines are prose, so those that run on are taken too.
            if end < piece.y < min(crossing[at], end + piece.size) and piece.above and not piece.stands_alone:
                end = piece.y + size / 2
        parts: list[list[_Piece]] = [[], [], [], []]
        for piece in pieces:
            parts[0 if piece.y < start else 3 if piece.y > end else 1 if piece.left < gutter else 2].append(piece)
        if parts[1] and parts[2]:
            return parts
    return None


def _faces_cells(paragraph: list[_Piece], pieces: list[_Piece], in_prose: set[_Piece], gutter: float) -> bool:
    first, last = paragraph[0], paragraph[-1]
    level = [each for each in pieces if first.y - first.size / 2 < each.y < last.y + last.size / 2]
    return any(
        each.stands_alone and each not in in_prose and (each.left < gutter) != (first.left < gutter) for each in level
    )


def _paragraphs(pieces: list[_Piece]) -> Iterator[list[_Piece]]:
    """Stacks of three lines or more, each of which ended because the next word did not fit."""

    def is_wrapped(piece: _Piece, edge: float) -> bool:
        if (below := piece.below) is None or below not in region or piece.stands_alone:
            return False
        word = (below.right - below.left) * (len(below.run.words[0].text) + 2) / len(below.run.text)
        return piece.right - piece.left > _PROSE_WIDTH * piece.size and piece.right + word > edge

    region, taken = set(pieces), set()
    for piece in pieces:
        paragraph, edge = [piece], piece.right
        while piece not in taken and (below := paragraph[-1].below) is not None:
            edge = max(edge, below.right)
            if not (is_wrapped(piece, edge) and is_wrapped(paragraph[-1], edge)):
                break
            paragraph.append(below)
        if len(paragraph) > 2:
            taken.update(paragraph)
            yield paragraph


def _lines(pieces: list[_Piece]) -> list[_Line]:
    """Lines from the top. Each is followed from the left, piece by piece, so that it may bend as in a photograph."""
    lines: list[_Line] = []
    heights, sizes = np.empty(len(pieces)), np.empty(len(pieces))
    for piece in sorted(pieces, key=lambda piece: piece.left):
        distances = abs(heights[: len(lines)] - piece.y)
        if not lines or distances[at := int(distances.argmin())] > 0.45 * max(piece.size, sizes[at]):
            at = len(lines)
            heights[at], sizes[at] = piece.y, piece.size
            lines.append([])
        lines[at].append(piece)
        # Neither a stamp across a row nor a cell of two lines may lead it astray.
        if piece.size < 1.5 * sizes[at] and abs(heights[at] - piece.y) < 0.25 * sizes[at]:
            heights[at], sizes[at] = piece.y, piece.size
    return sorted(lines, key=lambda line: sum(piece.y for piece in line) / len(line))


def _rows(pieces: list[_Piece]) -> Iterator[_Line]:
    """Lines, where those that wrapped cells join are one row."""
    lines = _lines(pieces)
    line_of = {piece: at for at, line in enumerate(lines) for piece in line}
    starting = defaultdict(list)
    for cell in _cells(lines, line_of):
        starting[line_of[cell[0]]].append(cell)
    start = end = 0
    cells: list[list[_Piece]] = []
    for at in range(len(lines)):
        cells += starting[at]
        if (end := max([end, at, *(line_of[cell[-1]] for cell in starting[at])])) == at:
            cells.sort(key=lambda cell: cell[0].left)
            are_apart = all(max(a.right for a in one) <= min(b.left for b in other) for one, other in pairwise(cells))
            # Cells that match line for line may be the columns of a table that was drawn downward.
            is_row = are_apart and len({tuple(map(line_of.get, cell)) for cell in cells}) > 1
            yield from [[piece for cell in cells for piece in cell]] if is_row else lines[start : end + 1]
            start, cells = at + 1, []


def _cells(lines: list[_Line], line_of: dict[_Piece, int]) -> Iterator[list[_Piece]]:
    """Every piece in a cell: those that were drawn in turn, each close beneath the last, share one."""
    stacks: list[list[_Piece]] = []
    for piece in sorted(line_of, key=lambda piece: piece.drawn or 0):
        if stacks and _wraps_to(stacks[-1][-1], piece) and line_of[piece] > line_of[stacks[-1][-1]]:
            stacks[-1].append(piece)
        else:
            stacks.append([piece])
    for *lead, last in stacks:
        # Lines of their own that end where a row starts may be a heading, or a note on the row above.
        first, *others = lines[line_of[last]]
        if lead and len(lines[line_of[lead[-1]]]) == 1 and last is first and others:
            yield from (lead, [last])
        else:
            yield [*lead, last]


def _wraps_to(one: _Piece, other: _Piece) -> bool:
    is_next = one.drawn is not None and other.drawn == one.drawn + 1
    is_close = one.overlaps(other) and other.y - one.y < _CELL_PITCH * min(one.size, other.size)
    return is_next and is_close and not (one.stands_alone and other.stands_alone)
