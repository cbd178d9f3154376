"""Why a case has no answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any


class FailureCode(StrEnum):
    NO_PREDICTION = auto()
    ERROR = auto()  # The prediction, or the server's response, reports one.
    REFUSED = auto()  # By the model or by a filter.
    CUT_SHORT = auto()
    NO_OBJECT = auto()
    UNCLEAR = auto()  # It holds several answers that disagree.
    OTHER_FIELDS = auto()
    TOO_LARGE = auto()


@dataclass(frozen=True, slots=True)
class Failure:
    """Code goes by `code`. The text is for people, and completes "the case failed: …"."""

    code: FailureCode
    text: str
    # Reads the reply again as `coerce` would, if that might succeed. It is put off, so that it costs nothing otherwise.
    mend: "Callable[[], Reading] | None" = field(default=None, compare=False)

    def __str__(self) -> str:
        return self.text


NO_PREDICTION = Failure(FailureCode.NO_PREDICTION, "there is no prediction for it")
Reading = dict[Any, Any] | Failure  # A reply's object, or why it has none.


def mended(reading: Reading) -> Reading:
    while isinstance(reading, Failure) and reading.mend:
        reading = reading.mend()
    return reading
