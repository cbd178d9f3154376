"""A document as pages of words with boxes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..base.boxes import Box


class UnreadableError(Exception):
    """Why one case's file cannot be used. The other cases go on."""


@dataclass(frozen=True, eq=False)
class Page:
    """A page's text in reading order, where a row of a table is one line. Text with no fixed layout has no boxes."""

    text: str
    words: NDArray[np.int32] | None = None  # Each word's start and end in `text`, in order,
    boxes: NDArray[np.float32] | None = None  # and its `Box`.

    def boxes_of(self, start: int, end: int) -> list[Box]:
        """The box of each word between two offsets. Part of a word gets its share of the word's width."""
        if self.words is None or self.boxes is None:
            return []
        first, last = np.searchsorted(self.words[:, 1], start, "right"), np.searchsorted(self.words[:, 0], end)
        found = []
        for (begins, ends), (left, top, right, bottom) in zip(
            self.words[first:last].tolist(), self.boxes[first:last].tolist(), strict=True
        ):
            step = (right - left) / (ends - begins)
            found.append(Box(left + step * max(start - begins, 0), top, right - step * max(ends - end, 0), bottom))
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
    def images(self, pages: range) -> list[bytes]:
        """These pages, from 0, upright and as JPEG. Boxes are shares of these pictures' widths and heights."""
