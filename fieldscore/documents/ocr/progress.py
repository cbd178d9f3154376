"""How far OCR has come in all files, as a line on standard error now and then."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fieldscore.documents import threads

_SECONDS_BETWEEN_LINES = 10.0
_done = _expected = 0
_last_line = -math.inf


@contextmanager
def expecting(pages: int) -> Iterator[Callable[[], None]]:
    """Yields the function to call as each of these pages is done."""
    left = pages

    def count() -> None:
        nonlocal left
        left -= 1
        _add(1, 0)

    _add(0, pages)
    try:
        yield count
    finally:
        _add(0, -left)


def _add(done: int, expected: int) -> None:
    global _done, _expected
    with threads.bookkeeping:
        _done, _expected = _done + done, _expected + expected


def show() -> None:
    global _last_line
    with threads.bookkeeping:
        if time.monotonic() - _last_line < _SECONDS_BETWEEN_LINES:
            return
        _last_line = time.monotonic()
    print(f"Reading by OCR: {_done:,} of {_expected:,} pages found so far", file=sys.stderr)
