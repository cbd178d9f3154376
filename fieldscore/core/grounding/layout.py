"""A document as numbered lines and words."""

import re
from array import array
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

import numpy as np

from ..fields.mentions.searchable import Span
from .document import Document

_WORD = re.compile(r"[^\W_]+(?:[.,'/:-][^\W_]+)*")
_FIGURE = re.compile(r"[0-9][^\s|]*")
# JSON and HTML may be all on one line. There, an object, an inner list or a table's row counts as a line.
_LINE_END = re.compile(r'[\n\r\f]|</tr>|\}[],]|\], ?(?=\[)|": ?(?=\[?\{|\[\[)|\\n')


@dataclass(eq=False, slots=True)
class Occurrences:
    """The spans at which a value occurs, in order, and the line on which each starts."""

    spans: list[Span]
    lines: list[int]

    def on(self, line: int) -> range:
        """The positions in `spans` of those on a line."""
        first = bisect_left(self.lines, line)
        return range(first, bisect_right(self.lines, line, first))

    def around(self, line: int) -> list[int]:
        """Which have the value: the nearest line above, this line, and the nearest below."""
        own = self.on(line)
        return self.lines[max(own.start - 1, 0) : own.start + bool(own)] + self.lines[own.stop : own.stop + 1]

    def between(self, first: int, last: float) -> "Occurrences":
        own = slice(bisect_left(self.lines, first), bisect_right(self.lines, last))
        return Occurrences(self.spans[own], self.lines[own])


class Layout:
    """Only lines that have a word are counted, so that blank lines and rules do not part the lines of a row."""

    def __init__(self, document: Document) -> None:
        self._text = document.plain
        self._word_ends = array("q", map(re.Match.end, _WORD.finditer(self._text)))
        edges = np.array([0, *map(re.Match.end, _LINE_END.finditer(document.text)), len(self._text)])
        firsts = np.searchsorted(self._word_ends, edges, "right")
        has_words = np.append(firsts[1:] > firsts[:-1], True)
        self._starts: list[int] = edges[has_words].tolist()  # It ends with the end of the text.
        self._first_words: list[int] = firsts[has_words].tolist()
        self._figures: dict[int, int] = {}

    def line_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset, 1) - 1

    def occurrences(self, spans: list[Span]) -> Occurrences:
        return Occurrences(spans, [self.line_of(start) for start, _ in spans])

    def span_of(self, line: int) -> Span:
        return self._starts[line], self._starts[min(line + 1, len(self._starts) - 1)]

    def words_beside(self, span: Span, line: int) -> tuple[int, int]:
        """How many words of its line come before a span, and how many after."""
        before = bisect_right(self._word_ends, span[0]) - self._first_words[line]
        last = self._first_words[min(line + 1, len(self._starts) - 1)]
        return before, last - bisect_right(self._word_ends, span[1])

    def figures(self, line: int) -> int:
        """How many words of a line have digits. The rows of a table are alike in this."""
        if line not in self._figures:
            self._figures[line] = len(_FIGURE.findall(self._text, *self.span_of(line)))
        return self._figures[line]

    def words(self, line: int) -> tuple[str, ...]:
        return tuple(_WORD.findall(self._text, *self.span_of(line)))
