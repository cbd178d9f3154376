"""Standard output holds the result. Everything else goes to standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from fieldscore.report.plain import plain

Item = TypeVar("Item")
_QUIET_SECONDS = 1.0


def tell(message: str) -> None:
    """Print a note, warning or error on standard error."""
    print("\n".join(plain(line) for line in message.split("\n")), file=sys.stderr)


def print_json(document: object) -> None:
    """Print one JSON document."""
    print(json.dumps(document, indent=2, allow_nan=False), flush=True)


def progress(cases: Iterable[Item], activity: str) -> Iterator[Item]:
    """Pass cases through. Once that has taken a while, count them on the terminal."""
    return _counted(iter(cases), activity) if sys.stderr.isatty() else iter(cases)


def _counted(cases: Iterator[Item], activity: str) -> Iterator[Item]:
    done, deadline = 0, time.monotonic() + _QUIET_SECONDS
    for case in cases:
        yield case
        done += 1
        if time.monotonic() > deadline:
            break
    else:
        return
    from tqdm import tqdm

    yield from tqdm(cases, plain(activity), initial=done, unit=" cases", leave=False)
