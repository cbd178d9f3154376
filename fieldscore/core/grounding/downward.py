"""Text that wraps inside a cell or a block, so that the page's lines interleave it with its neighbours."""

import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ..fields.mentions.searchable import Span
from .folding import Folded
from .pages import Page


class Wrapped(tuple[int, int]):
    """The span of a text's first line, which is its row's. `rest` has those of its other lines."""

    rest: list[Span]


class Downward:
    """The phrases of each stack on the pages, read from the top."""

    def __init__(self, text: str, pages: Sequence[Page], page_starts: list[int]) -> None:
        stacks = [
            (stack + start).tolist() for page, start in zip(pages, page_starts, strict=True) for stack in page.stacks
        ]
        self._spans = [span for stack in stacks for span in stack]
        # A bar at the end of each stack keeps a match from running on into the next.
        phrases = [text[a:b] + (" | " if [a, b] == stack[-1] else " ") for stack in stacks for a, b in stack]
        self._starts = list(accumulate(map(len, phrases), initial=0))
        self._folded = Folded("".join(phrases), without_marks=True)

    def spans(self, words: str) -> Iterator[Span]:
        """Where the words occur over more than one line."""
        for start, end in self._folded.spans(words):
            first, last = (bisect.bisect(self._starts, at) - 1 for at in (start, end - 1))
            if first < last:
                (begins, ends), *between, (resumes, _) = self._spans[first : last + 1]
                found = Wrapped((begins + start - self._starts[first], ends))
                found.rest = [*map(tuple, between), (resumes, resumes + end - self._starts[last])]
                yield found
