"""A document as pages of words with boxes."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..base.boxes import Box

Item = TypeVar("Item")
AHEAD = 8  # Documents.


class UnreadableError(Exception):
    """Why one case's file cannot be used. The other cases go on. Its arguments are the problem and any remedy."""

    def __str__(self) -> str:
        return ". ".join(self.args)


@dataclass(frozen=True, eq=False)
class Page:
    """A page's text in reading order, where a row of a table is one line. Text with no fixed layout has no boxes."""

    text: str
    words: NDArray[np.int32] | None = None  # Each word's start and end in `text`, in order,
    boxes: NDArray[np.float32] | None = None  # its `Box`,
    directions: NDArray[np.int8] | None = None  # and the way that it reads: 0 to the right, then clockwise to 3.
    # Phrases that stand one beneath the other and are apart in `text`, as in a wrapped cell: each one's start and end.
    stacks: Sequence[NDArray[np.int32]] = ()

    @property
    def turns(self) -> int:
        """By how many quarters most of its writing lies turned clockwise, as in a scan that was fed sideways."""
        return 0 if self.directions is None else int(np.bincount(self.directions, minlength=1).argmax())

    def boxes_of(self, start: int, end: int) -> list[Box]:
        """The box of each word between two offsets. Part of a word gets its share of the word's length."""
        if self.words is None or self.boxes is None:
            return []
        first, last = np.searchsorted(self.words[:, 1], start, "right"), np.searchsorted(self.words[:, 0], end)
        found = []
        for at in range(first, last):
            (begins, ends), sides = self.words[at].tolist(), self.boxes[at].tolist()
            front = 0 if self.directions is None else int(self.directions[at])
            step = (sides[front - 2] - sides[front]) / (ends - begins)
            sides[front] += step * max(start - begins, 0)
            sides[front - 2] -= step * max(ends - end, 0)
            found.append(Box(*sides))
        return found


class Paged(ABC):
    """A state that is kept elsewhere, and read only when it is needed."""

    @abstractmethod
    def pages(self) -> Sequence[Page]:
        """Every page. Raises `UnreadableError` unless that is the whole document."""

    @property
    @abstractmethod
    def has_text(self) -> bool:
        """Whether `pages` succeeds."""

    @property
    @abstractmethod
    def digest(self) -> str | None:
        """Equal for two copies of one file. None if there is no file to read."""

    @abstractmethod
    def count_images(self) -> int:
        """How many pages `images` can give. 0 for a format with no fixed pages."""

    @abstractmethod
    def images(self, pages: range, *, sharp: bool = False) -> list[bytes]:
        """These pages, from 0, upright and as JPEG. Boxes are shares of these pictures' widths and heights.

        They are of a size for a model, or if `sharp`, for a person who looks closely.
        """

    def read_ahead(self) -> object:
        """Start reading in the background, if that is of use."""
        return None


def reading_ahead(items: Iterable[Item], state_of: Callable[[Item], object]) -> Iterator[Item]:
    """Pass items through while the next few documents are read, so that OCR of short ones uses every core."""
    waiting: deque[Item] = deque()
    for item in items:
        waiting.append(item)
        if isinstance(state := state_of(item), Paged):
            state.read_ahead()
        while len(waiting) > (AHEAD if isinstance(state, Paged) else 0):
            yield waiting.popleft()
    yield from waiting
