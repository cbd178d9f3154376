"""Dates and times in running text."""

import datetime as dt
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from ..languages import vocabulary
from ..parse_dates import date_readings
from ..parse_times import read_time
from .number_words import matches_in_digits
from .searchable import LETTER, Index, Searchable, Span

_WESTERN = 1  # The tier of languages whose months are looked for in every document.
_START, _END = r"(?<![0-9])(?<![0-9][.,/-])", r"(?![0-9]|[./-][0-9])"
_LEAP_YEAR = 2000
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th|er|[ºo°](?=\s))?"
_GAP = r"(?:[\s.,]{0,8}|\s?[/-]\s?)"
_YEAR = r"(?:[0-9]{4}|'?[0-9]{2}(?!:[0-9]|,[0-9]))"
_NUMERIC_DATE = re.compile(
    r"(?=[0-9令平昭民])"  # Most positions fail here, which is quick.
    rf"(?:{_START}|(?<=[./][0-9]{{4}}-)|(?<=[./][0-9]{{2}}-)|(?<=-[0-9]{{2}}/)"  # It may end a range,
    r"|(?<=,)(?=[0-9]{1,2}/|[0-9]{4}-))"  # or follow a number in a row of CSV.
    rf"(?:[0-9]{{1,4}}( ?[./-] ?)[0-9]{{1,2}}\1[0-9]{{1,4}}(?![0-9]|\1[0-9])"
    r"|[0-9]{1,2}/[0-9]{1,2}-[0-9]{4}(?![0-9])"
    r"|(?:(?:令和|平成|昭和|民國|民国) ?)?[0-9]{1,4} ?[年년] ?[0-9]{1,2} ?[月월] ?[0-9]{1,2} ?[日일号號])"
)
_HALF_DAY = rf"\s?(?:[ap]\.\s?m\.?|[ap]m)(?!{LETTER})"
_TIME = re.compile(
    r"(?:(?:[上下]午|午[前後]|오[전후]) ?)?"
    rf"(?<![0-9])(?<![0-9][.,:])(?:[0-9]{{1,2}}(?::[0-9]{{2}}(?::[0-9]{{2}}(?:\.[0-9]+)?)?(?![0-9]|:[0-9])(?:{_HALF_DAY})?"
    rf"|(?:\.[0-9]{{2}})?(?:{_HALF_DAY}| ?(?:uhr|uur)\b)|\s?o'clock(?:{_HALF_DAY})?|(?:h| h )[0-9]{{2}}\b"
    r"|[時时点點시](?![間间간])(?: ?[0-9]{1,2}[分분])?)|\b(?:12 )?(?:noon|midday|midnight)\b)",
    re.IGNORECASE,
)
_PART_OF_DAY = re.compile(r" in the (morning|afternoon|evening)\b", re.IGNORECASE)
_DATE_TO_TIME = re.compile(r"(?:T(?=[0-9])|[\s,@-]{0,8}(?:(?:at|on|um|à|time:?)\s+)?)", re.IGNORECASE)


@cache
def _named_date() -> re.Pattern[str]:
    """The pattern of a date with a month's name. It starts at a number, since searching for each name is slow."""
    month = _month()
    return re.compile(
        rf"(?=[0-9])(?:(?<![0-9])(?<![0-9][.,:/]){_DAY}{_GAP}(?:(?:day\s+)?of\s+|de\s+)?{month}"
        rf"(?:(?:\s+(?:del?|of)\s+|{_GAP}){_YEAR}{_END})?"
        rf"|{_START}[0-9]{{4}}[ /.-]{month}[ /.-][0-9]{{1,2}}{_END})",
        re.IGNORECASE,
    )


@cache
def _month() -> str:
    names = {"sept", *(name[0] for name in vocabulary(_WESTERN).months if len(name) == 1)}
    return rf"(?:{'|'.join(sorted(names, key=lambda name: (-len(name), name)))})(?!{LETTER})"


@cache
def _month_before() -> re.Pattern[str]:
    return re.compile(rf"(?<!{LETTER}){_month()}{_GAP}(?:the\s+)?\Z", re.IGNORECASE)


_DAY_AND_YEAR = re.compile(rf"(?<![0-9])(?<![0-9][.,:]){_DAY}(?!\.?[0-9])(?:(?:[\s,]{{1,8}}|[/-]){_YEAR}{_END})?", re.I)
# Where the day or the year is missing, a short or foreign name is too often another word, as in "2 sets" or "5 may".
_SURE_MONTH = re.compile(
    r"January|February|March|April|June|July|August|September|October|November|December|(?-i:May|"
    r"\b(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b)",
    re.IGNORECASE,
)
_LONG_WORD = re.compile(f"{LETTER}{{4}}")
# Vietnamese numbers its months: 14 tháng 5 năm 2023.
_DAY_WORDS_YEAR = re.compile(
    rf"{_START}([0-9]{{1,2}})(?=\.?\s[^\s0-9]{{3,20}}\s(?:(?:[0-9]{{1,2}},?\s)?(?:[^\s0-9]{{1,20}}\s)?)([0-9]{{4}}){_END})"
)


def _date_candidates(text: str) -> Iterator[Span]:
    yield from (found.span() for found in _NUMERIC_DATE.finditer(text))
    yield from (found.span() for found in _named_date().finditer(text))
    for found in _DAY_AND_YEAR.finditer(text):
        start = found.start()
        has_word_before = text[max(0, start - 9) : start].rstrip(" \t\r\n.,/-")[-1:].isalpha()
        if has_word_before and (month := _month_before().search(text, max(0, start - 24), start)):
            yield month.start(), found.end()


def written_dates(document: Searchable) -> dict[Span, set[dt.date]]:
    """Each date with the days that it could mean. One without its year, such as March 7th, means none."""
    read = document.scanned(_read_candidates)
    return {span: days for span, days in read.items() if days or _SURE_MONTH.search(document.plain, *span)}


def _read_candidates(document: Searchable) -> dict[Span, set[dt.date]]:
    return {span: _days(document.plain[slice(*span)]) for span in sorted(_date_candidates(document.plain))}


def _days(text: str) -> set[dt.date]:
    is_east_asian = text[-1] >= "\u3000"
    return set(date_readings(text, tiers=3 if is_east_asian else _WESTERN + 1).values())


def _dates(document: Searchable) -> Index:
    """Each date's places. One whose year is not printed is under its month and day."""
    index: Index = {}
    text, read = document.plain, document.scanned(_read_candidates)
    dated = {at for span, days in read.items() if days for at in (span[0], span[1] - 1)}
    for span, days in read.items():
        keys: set[Any] = set(days)
        is_sure = not days and (_SURE_MONTH.search(text, *span) or _LONG_WORD.search(text, *span))
        if is_sure and dated.isdisjoint(range(*span)):  # The "1 March" of "1 March 8, 2019" is none.
            keys = {(day.month, day.day) for day in _days(f"{text[slice(*span)]} {_LEAP_YEAR}")}
        for key in keys:
            index.setdefault(key, []).append(span)
    return index


def date_spans(document: Searchable, day: dt.date) -> list[Span]:
    """Where a date occurs. Further languages are tried only on words between this very day and year."""
    index = document.scanned(_dates)
    spans, yearless = index.get(day, []), index.get((day.month, day.day))
    if not spans:
        text, others = document.plain, document.scanned(_unread_dates).get((day.day, day.year), [])
        spans = [span for span in others if day in date_readings(text[slice(*span)]).values()]
    # A day that is printed with another year is taken to have that year wherever it occurs.
    if yearless and (spans or (day.month, day.day) not in document.scanned(_days_with_years)):
        return sorted(spans + yearless)
    return spans


def _days_with_years(document: Searchable) -> set[tuple[int, int]]:
    return {(day.month, day.day) for days in document.scanned(written_dates).values() for day in days}


def _unread_dates(document: Searchable) -> Index:
    index: Index = {}
    known = document.scanned(written_dates)
    for found in _DAY_WORDS_YEAR.finditer(document.plain):
        if (span := (found.start(), found.end(2))) not in known:
            index.setdefault((int(found[1]), int(found[2])), []).append(span)
    return index


def written_times(document: Searchable) -> dict[Span, dt.time]:
    read, text = {}, document.plain
    for start, found in matches_in_digits(_TIME, document):
        written, end = found[0], found.end()
        if (part := _PART_OF_DAY.match(text, end)) and not written.lower().endswith(("m", "m.")):
            written, end = f"{written} {'am' if part[1].lower() == 'morning' else 'pm'}", part.end()
        if (time := read_time(written)) is not None:
            read[start, end] = time
    return read


def times(document: Searchable) -> Index:
    index: Index = {}
    for span, time in document.scanned(written_times).items():
        index.setdefault(time, []).append(span)
    return index


def moment_spans(document: Searchable, moment: dt.datetime) -> list[Span]:
    """Where a date occurs with this time straight before or after it. A date alone counts as its midnight."""
    clock, (by_start, by_next) = document.scanned(written_times), document.scanned(_times_by_edge)
    spans = []
    for start, end in date_spans(document, moment.date()):
        beside = by_start.get(_after_gap(document.plain, end)) or by_next.get(start)
        if moment.time() == (clock[beside] if beside else dt.time()):
            spans.append((min(start, beside[0]), max(end, beside[1])) if beside else (start, end))
    return spans


def _times_by_edge(document: Searchable) -> tuple[dict[int, Span], dict[int, Span]]:
    """Each time's span by where it starts, and by where a date after it would start."""
    clock = document.scanned(written_times)
    return {span[0]: span for span in clock}, {_after_gap(document.plain, span[1]): span for span in clock}


def _after_gap(text: str, at: int) -> int:
    gap = _DATE_TO_TIME.match(text, at)
    return gap.end() if gap else at
