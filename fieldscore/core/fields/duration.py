"""Lengths of time, as a number of some unit, and the ways in which people write them."""

import datetime as dt
import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ..base.options import DECIMAL_MARKS, Options
from ..base.wording import show, suggest
from ..matching.numbers import Number, as_number
from .field import Readings
from .mentions.searchable import Index, Searchable, Span
from .number import Quantity
from .parse_numbers import LONGEST_VALUE, finite, number_readings, tidy

# A month of 30 days and a year of 365 are conventions, used only to turn one unit into another.
SECONDS_PER_UNIT = {
    "milliseconds": 0.001,
    "seconds": 1,
    "minutes": 60,
    "hours": 3600,
    "days": 86_400,
    "weeks": 7 * 86_400,
    "months": 30 * 86_400,
    "years": 365 * 86_400,
}
_PART = r"(?:(\d+(?:[.,]\d+)?){})?".format
_ISO_DURATION = re.compile(f"(-?)P(?=.){''.join(map(_PART, 'YMWD'))}(?:T(?=.){''.join(map(_PART, 'HMS'))})?")
_ISO_UNITS = ("years", "months", "weeks", "days", "hours", "minutes", "seconds")
_STOPWATCH = re.compile(r"(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_QUANTITY = re.compile(r"(\d[\d.,]*) ?([a-z]+)\.?(?:,? (?:and )?)?")
_UNIT_NAMES = {
    name: unit
    for unit, short in {
        "milliseconds": "ms",
        "seconds": "s sec secs",
        "minutes": "m min mins",
        "hours": "h hr hrs",
        "days": "d",
        "weeks": "w wk wks",
        "months": "mo mos",
        "years": "y yr yrs",
    }.items()
    for name in (unit, unit[:-1], *short.split())
}
_MENTIONED = rf"[0-9][0-9.,]{{0,20}}\)?[\s-]?(?:{'|'.join(sorted(_UNIT_NAMES, key=len, reverse=True))})(?![a-z])"
_MENTION = (
    rf"(?i)(?<![\w.,:])(?:{_MENTIONED}(?:,? ?(?:and )? {{0,12}}{_MENTIONED}){{0,6}}"
    r"|P[0-9T][0-9.YMWDTHS]+|[0-9]+(?::[0-9]{2}){1,2})"
)


class DurationField(Quantity):
    """A number of the field's `unit`. With `format: iso8601`, as in a JSON Schema, `"PT1H30M"` is well formed too."""

    type = "duration"
    json_names = ("string:duration",)
    option_names = (*Quantity.option_names, "unit")
    text_format = "iso8601"
    plain_type = int

    def __init__(self, path: str, description: str = "", options: Mapping[str, Any] | None = None) -> None:
        super().__init__(path, description, options)
        given = self.options.get("unit", "seconds")
        self.unit = f"{str(given).lower().removesuffix('s')}s"
        if self.unit not in SECONDS_PER_UNIT:
            raise self.error(f"has the unknown unit {show(given)}. {suggest(given, SECONDS_PER_UNIT)}")
        number = f"a number of {self.unit}"
        self.expected_as_text = f"an ISO 8601 duration such as PT1H30M, or {number}" if self.takes_text else number
        self.expected = self.expected_as_text if self.takes_text else f"{number}, without quotes"

    @classmethod
    def implied_options(cls, node: Mapping[str, Any]) -> dict[str, Any]:
        return {"format": cls.text_format}

    def read(self, value: Any) -> Number | None:
        if isinstance(value, dt.timedelta):
            value = value / dt.timedelta(seconds=SECONDS_PER_UNIT[self.unit])
        return as_number(read_iso_duration(value, self.unit) if self.takes_text and isinstance(value, str) else value)

    def parse(self, text: str, options: Options) -> Readings:
        return duration_readings(text, self.unit)

    def spans_of_read(self, value: Number, document: Searchable) -> list[Span]:
        """Where the duration occurs. A bare number counts in the field's unit, but the 3 of "3 weeks" is not 3 days."""
        index, with_unit = document.scanned(_durations, self.unit)
        bare = [span for span in super().spans_of_read(value, document) if span[1] not in with_unit]
        return sorted([*index.get(value if isinstance(value, int) else float(value), []), *bare])

    def from_cell(self, cell: Any) -> Any:
        if isinstance(cell, dt.time):  # How Excel keeps a typed 1:30.
            cell = dt.datetime.combine(dt.date.min, cell.replace(tzinfo=None)) - dt.datetime.min
        return self.read(cell)

    @property
    def asked_as(self) -> str:
        return "ISO 8601 duration" if self.takes_text else f"number of {self.unit}"

    def value_schema(self) -> dict[str, Any]:
        return {"type": "string", "format": "duration"} if self.takes_text else super().value_schema()

    def definition(self) -> Any:
        return self.path, self.type, sorted({**self.scoring_options(), "unit": self.unit}.items())


def read_iso_duration(text: str, unit: str) -> int | float | None:
    """An ISO 8601 duration as a number of `unit`.

    >>> read_iso_duration("PT1H30M", "minutes")
    90
    """
    match = _ISO_DURATION.fullmatch(text) if len(text) <= LONGEST_VALUE else None
    if not match:
        return None
    parts = [(part.replace(",", "."), name) for part, name in zip(match.groups()[1:], _ISO_UNITS, strict=True) if part]
    return finite({".": _total(parts, unit) * (-1 if match[1] else 1)}).get(".")


def duration_readings(text: str, unit: str) -> dict[str, int | float]:
    """A number of `unit` under each decimal mark, from `90`, `PT1H30M`, `1:30:00` or `1 hour 30 min`."""
    text = tidy(text)
    if (iso := read_iso_duration(text.upper(), unit)) is not None:
        return dict.fromkeys(DECIMAL_MARKS, iso)
    if clock := _STOPWATCH.fullmatch(text):
        if clock[4] is None and unit != "hours":
            return {}  # 1:30 is an hour and a half, or a minute and a half.
        parts = [(part, name) for part, name in zip(clock.groups(), _ISO_UNITS[3:], strict=True) if part]
        return finite(dict.fromkeys(DECIMAL_MARKS, _total(parts, unit)))
    quantities = _QUANTITY.findall(text.lower())
    if not quantities or _QUANTITY.sub("", text.lower()) or any(name not in _UNIT_NAMES for _, name in quantities):
        return number_readings(text)
    amounts = [(number_readings(digits), _UNIT_NAMES[name]) for digits, name in quantities]
    marks = [mark for mark in DECIMAL_MARKS if all(mark in readings for readings, _ in amounts)]
    return finite({mark: _total([(str(each[mark]), name) for each, name in amounts], unit) for mark in marks})


def _durations(document: Searchable, unit: str) -> tuple[Index, set[int]]:
    """The lengths of time that a document states, and where each number in them ends."""
    from .mentions.number_words import matches_in_digits

    index: Index = {}
    ends: set[int] = set()
    for start, found in matches_in_digits(re.compile(_MENTION), document):
        # As in "thirty (30) days" and "a 30-day notice". An ISO duration that is none must not be read as money.
        text = re.sub(r"[)\s-]+", " ", found[0])
        if text[0] in "Pp" and read_iso_duration(text.upper(), unit) is None:
            continue
        start -= ")" in found[0] and document.plain[start - 1] == "("
        for value in set(duration_readings(text, unit).values()):
            index.setdefault(value, []).append((start, found.end()))
        ends.update(found.start() + digits.end() for digits in re.finditer("[0-9]+", found[0]))
    return index, ends


def _total(parts: list[tuple[str, str]], unit: str) -> Fraction:
    return sum((Fraction(Decimal(amount)) * _ratio(name, unit) for amount, name in parts), Fraction())


def _ratio(given: str, unit: str) -> Fraction:
    if {given, unit} == {"years", "months"}:  # Twelve, though 365 days are not twelve times 30.
        return Fraction(12) if given == "years" else Fraction(1, 12)
    return Fraction(str(SECONDS_PER_UNIT[given])) / Fraction(str(SECONDS_PER_UNIT[unit]))
