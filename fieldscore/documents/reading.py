"""What every format's reader is given: the file, how to read it, and OCR for its pictures."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fieldscore.core.grounding.pages import Page, UnreadableError
from fieldscore.documents import threads
from fieldscore.documents.ocr import Ocr, progress
from fieldscore.documents.runs import Run

LOGO = 0.03  # The share of a page up to which pictures that cannot be read cost a warning, and not the case.
# OCR is trusted until it misses this share of the words, and more than a signature's length in heights of a line.
_DOUBT, _SIGNATURE = 0.2, 10


class PoorlyReadError(UnreadableError):
    """OCR saw writing that it could not read."""


class Encoding(NamedTuple):
    own: str | None  # Named for this file.
    default: str


@dataclass
class Reading:
    path: Path
    encoding: Encoding
    ocr: Ocr
    digest: str
    notes: list[str] = field(default_factory=list)  # What was not read, though the case goes on,
    smudged: list[str] = field(default_factory=list)  # and the pages of which OCR missed a little.

    def can_see(self, what: str, *, is_minor: bool = False, is_all: bool = False) -> bool:
        """Whether OCR can read `what`. If not, that is noted or raised. `is_all` says that little else is there."""
        if not (lack := self.ocr.lack):
            return True
        if is_minor or (self.ocr.is_off and not is_all):
            self.notes.append(f"{re.sub(r' on page .*', '', what)} was not read. {lack}")
            return False
        raise UnreadableError(f"{what} needs OCR", f"{lack}, or use --send images and a vision model")

    def pages(self, read: Callable[[int], Page], numbers: Sequence[int]) -> Iterator[Page]:
        """Read these pages, which need OCR, several at once."""
        with progress.expecting(len(numbers)) as count:
            for page in threads.in_parallel("pages", read, numbers):
                count()
                yield page

    def seen(self, part: object, look: Callable[[], list[Run]]) -> list[Run]:
        """What OCR sees in one part of the file. A part that it has seen before is not even drawn."""
        return self.ocr.remembered(f"{self.digest} {part}".encode(), look)

    def trusted(self, runs: list[Run], what: str, *, is_minor: bool = False) -> list[Run]:
        """The runs, if they are what the picture says. Otherwise that is noted or raised."""
        if is_doubtful(runs) and not is_minor:
            raise PoorlyReadError(f"OCR could not read {what} well enough to trust", self.ocr.remedy)
        if _missed(runs) > _SIGNATURE:
            self.smudged.append(what)
        return runs


def is_doubtful(runs: list[Run]) -> bool:
    """Figures do not count as read, since they are the same in most scripts."""
    missed = _missed(runs)
    words = sum((1 - run.doubt) * run.length / run.size for run in runs if not run.is_figure)
    return missed > max(_SIGNATURE, _DOUBT * (missed + words))


def _missed(runs: list[Run]) -> float:
    return sum(run.doubt * run.length / run.size for run in runs)
