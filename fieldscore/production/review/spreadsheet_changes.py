"""Telling what a spreadsheet does to a cell's text, once it has been through CSV, from what a person typed over it."""

import math
import re
from typing import Any

from fieldscore.core.base.values import fold
from fieldscore.core.fields.parse_dates import datetime_readings
from fieldscore.core.fields.parse_numbers import number_readings
from fieldscore.core.fields.parse_times import read_time

_WORD_OF_A_DATE = re.compile(r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|[ap]m")
_DAY_OR_YEAR_AND_MONTH = re.compile(r"\d\d?[-. ]+[^\W\d]{3,4}\.?|[^\W\d]{3,4}[-. ]+\d\d")
_TRUTHS = ({"true", "yes", "1"}, {"false", "no", "0"})


def is_respelling(written: str, cell: str) -> bool:
    """Whether a spreadsheet could have made `cell` of what we had `written` there."""
    written, cell = (" ".join(fold(text).split()).lstrip("'") for text in (written, cell))
    if written == cell or _lost_only_characters(written, cell):
        return True
    if written in ("true", "false"):  # Each language has its own words for them.
        return bool(cell) and cell not in _TRUTHS[written == "true"] and "null" not in cell
    before, after = _numbers(written), _numbers(cell)
    if before and after:
        return any(math.isclose(a, b, rel_tol=1e-5 if "e" in cell else 1e-9) for a in before for b in after)
    if written.startswith(("=", "+", "-", "@")) and not before:  # It was taken for a formula.
        return True
    if not before and (moments := _moments(written)) and (others := _moments(cell)):
        return not moments.isdisjoint(others)
    # As 3-4 becomes 04-Mar, and 12.5 the twelfth of May.
    is_figures = re.search(r"\d", written) and not re.search(r"[^\W\d]", _WORD_OF_A_DATE.sub("", written))
    return bool(is_figures and (after or _moments(cell) or _DAY_OR_YEAR_AND_MONTH.fullmatch(cell)))


def _lost_only_characters(written: str, cell: str) -> bool:
    """An older encoding has ? or a plain letter for a character that it lacks."""
    written = re.sub("[\U00010000-\U0010ffff]", "\ufffd\ufffd", written)
    pairs = zip(written, cell, strict=True)
    return len(written) == len(cell) and all(a == b or (b.isascii() and not a.isascii()) for a, b in pairs)


def _numbers(text: str) -> list[float]:
    numbers = list(number_readings(text).values())
    return [*numbers, *(number / 100 for number in numbers if "%" in text)]


def _moments(text: str) -> set[Any]:
    """To the minute, which is all that Excel shows."""
    moments: list[Any] = [*datetime_readings(text).values(), read_time(text)]
    return {moment.replace(second=0, microsecond=0) for moment in moments if moment is not None}
