"""Recognizers-Text's English test sentences: dates, times and durations, often relative to a given moment."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from fieldscore.families._family import (
    WEEKDAYS,
    Family,
    Json,
    Licence,
    Pin,
    case,
    derived,
    exact,
    field,
    github,
    number,
    read_json,
    text_id,
)

_PREFIX = github("microsoft/Recognizers-Text", "90e968ea44dc8fda3f2e1c3e4b20aa233817488d")
_SENTENCES = Pin(
    "timex",
    _PREFIX,
    "Specs/DateTime/English/DateTimeModel.json",
    613_943,
    "7a9ff209927f3c5d9b26e28935706b46ff8433bde4b49e2135dee186752938a4",
)
_TERMS = Pin("timex", _PREFIX, "LICENSE", 1_183, "dea9265341829002e2c23a7372393eb2ed6e26085fb623f38a4ba0af833f30a6")
# Wordings that the library labels by a rule of its own, where a careful reader would answer otherwise.
_CONVENTION = re.compile(
    r"""
      \b(few|some|several)\ (min|hour|day|week) | \bweekends\b    # "a few" is 3, and a weekend 2 days
    | \btonight\ (at|around)\ [1-3](am)?\b                       # put on the morning that has passed
    | \b(easter|christmas)\b.*\bat\ \d                           # a date and a time, not one moment
    | \b(minutes\ from\ today | since\ (the\ year\ )?\d{4})\b     # an offset from a whole day or year
    | \bin\ \d\ days\ on\b | day\ \d\ weeks\ after\b             # the weekday overrules the offset
    | \b(partner\ of|blocked\ for)\ the\ day\b | \dampm\b | \botd\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
# The library passes over a bare day of the month and a bare range, but a reader would not, so null would be unfair.
_UNLABELLED = re.compile(r"\bthe \d\d(st|nd|rd|th)\b|\bbetween \d")


def _fields() -> Json:
    return {
        "date": field(
            "date",
            "The day that the sentence refers to without a time of day. Otherwise null. "
            '"Next Friday" and "last Friday" are in the next and the last calendar week.',
        ),
        "time": field("time", "The time of day that the sentence gives without a day. Otherwise null."),
        "datetime": field(
            "datetime",
            'The moment that the sentence gives as a day with a time, or by the clock ("now", "in ten minutes"). '
            "The end of a day is 23:59:59. Give no time zone.",
        ),
        "duration": exact(
            "duration",
            "How long something lasts, in seconds; a night is a day, a month 30 days and a year 365. "
            'Null for an offset that only fixes a day or a moment ("in two weeks").',
            unit="seconds",
        ),
    }


def _kind(result: Json) -> str:
    return (result.get("TypeName") or result["Typename"]).rpartition(".")[2]


def _readings(record: Json) -> dict[str, list[str]] | None:
    """Each type's possible values, or None if the sentence holds something that the four fields cannot."""
    readings: dict[str, list[str]] = {}
    for result in record["Results"]:
        kind = _kind(result)
        values = (result.get("Resolution") or {}).get("values", [])
        unresolved = any("Mod" in value or value.get("value", "not resolved") == "not resolved" for value in values)
        if kind not in ("date", "time", "datetime", "duration") or kind in readings or unresolved or not values:
            return None
        readings[kind] = [value["value"].replace(" ", "T") for value in values]
    return readings


def _is_unfair(record: Json) -> bool:
    return bool((_CONVENTION if record["Results"] else _UNLABELLED).search(record["Input"]))


def _state(record: Json) -> str:
    if "Context" not in record:
        return record["Input"]
    now = datetime.fromisoformat(record["Context"]["ReferenceDateTime"])
    return f"It is now {WEEKDAYS[now.weekday()]} {now:%Y-%m-%d %H:%M:%S}.\nSentence: {record['Input']}"


def _convert(paths: list[Path], split: str, dropped: Counter[str]) -> Iterator[Json]:
    seen = set()
    for record in read_json(paths[0]):
        readings = _readings(record)
        if readings is None:
            dropped["sentences with a range, a recurrence, a qualifier, an impossible date or two of a type"] += 1
        elif _is_unfair(record):
            dropped["sentences whose label rests on a convention of the library"] += 1
        elif (state := _state(record)) in seen:
            dropped["repeated sentences"] += 1
        else:
            seen.add(state)
            entries = {}
            for kind, declared in _fields().items():
                values = [number(value) if kind == "duration" else value for value in readings.get(kind, [])]
                entries[kind] = declared, derived(values[0] if values else None, values)
            start = len(state) - len(record["Input"])
            offsets = {_kind(each): [(start + each["Start"], start + each["End"] + 1)] for each in record["Results"]}
            yield case(text_id(state), state, entries, offsets, mentions=" and ".join(sorted(readings)) or "nothing")


FAMILY = Family(
    name="timex",
    title="Dates, times and durations in sentences",
    homepage="https://github.com/microsoft/Recognizers-Text",
    licence=Licence("mit", "MIT", _TERMS.url, notice=_TERMS),
    credit="Microsoft. Its contributors wrote the sentences and labels as the library's tests, so they favour it.",
    citation="Microsoft. Recognizers-Text, English DateTimeModel specification. Software.",
    changes=(
        "The reference time is put above the sentence. Where a wording has several readings, such as the last or "
        "the next 9 May, each is accepted."
    ),
    splits={"test": (_SENTENCES,)},
    convert=_convert,
)
