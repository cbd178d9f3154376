"""Dates and times in running text."""

import datetime as dt
import re
from collections.abc import Iterator
from functools import cache

from ..languages import vocabulary
from ..parse_dates import date_readings
from ..parse_times import read_time
from .searchable import LETTER, Index, Searchable, Span

_WESTERN = 1  # The tier of languages whose months are looked for in every document.
_START, _END = r"(?<![0-9])(?<![0-9][.,/-])", r"(?![0-9]|[./-][0-9])"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th|er|[ºo°](?=\s))?"
_GAP = r"(?:[\s.,]{0,8}|\s?[/-]\s?)"
_YEAR = r"(?:[0-9]{4}|'?[0-9]{2}(?!:[0-9]|,[0-9]))"
_NUMERIC_DATE = re.compile(
    rf"(?:{_START}|(?<=[./][0-9]{{4}}-)|(?<=[./][0-9]{{2}}-)|(?<=-[0-9]{{2}}/))"  # It may end a range.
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
        rf"(?<![0-9])(?<![0-9][.,:/]){_DAY}{_GAP}(?:(?:day\s+)?of\s+|de\s+)?{month}"
        rf"(?:(?:\s+(?:del?|of)\s+|{_GAP}){_YEAR}{_END})?"
        rf"|{_START}[0-9]{{4}}[ /.-]{month}[ /.-][0-9]{{1,2}}{_END}",
        re.IGNORECASE,
    )


@cache
def _month() -> str:
    names = {"sept", *(name[0] for name in vocabulary(_WESTERN).months if len(name) == 1)}
    return rf"(?:{'|'.join(sorted(names, key=lambda name: (-len(name), name)))})(?!{LETTER})"


@cache
def _month_before() -> re.Pattern[str]:
    return re.compile(rf"(?<!{LETTER}){_month()}{_GAP}(?:the\s+)?\Z", re.IGNORECASE)


_DAY_AND_YEAR = re.compile(rf"(?<![0-9])(?<![0-9][.,:]){_DAY}(?![0-9])(?:(?:[\s,]{{1,8}}|[/-]){_YEAR}{_END})?", re.I)
# Where the day or the year is missing, a short or foreign name is too often another word, as in "2 sets" or "5 may".
_SURE_MONTH = re.compile(
    r"January|February|March|April|June|July|August|September|October|November|December|(?-i:May|"
    r"\b(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b)",
    re.IGNORECASE,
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
    text = document.plain
    read = {span: _days(text[slice(*span)]) for span in sorted(_date_candidates(text))}
    return {span: days for span, days in read.items() if days or _SURE_MONTH.search(text, *span)}


def _days(text: str) -> set[dt.date]:
    is_east_asian = text[-1] >= "\u3000"
    return set(date_readings(text, tiers=3 if is_east_asian else _WESTERN + 1).values())


def dates(document: Searchable) -> Index:
    index: Index = {}
    for span, days in document.scanned(written_dates).items():
        for day in days:
            index.setdefault(day, []).append(span)
    return index


def date_spans(document: Searchable, day: dt.date) -> list[Span]:
    """Where a date occurs. Further languages are tried only on a word between this very day and year."""
    if spans := document.scanned(dates).get(day):
        return spans
    text, others = document.plain, document.scanned(_unread_dates).get((day.day, day.year), [])
    return [span for span in others if day in date_readings(text[slice(*span)]).values()]


def _unread_dates(document: Searchable) -> Index:
    index: Index = {}
    known = document.scanned(written_dates)
    for found in re.finditer(rf"{_START}([0-9]{{1,2}})\.?\s[^\s0-9]{{3,20}}\s([0-9]{{4}}){_END}", document.plain):
        if found.span() not in known:
            index.setdefault((int(found[1]), int(found[2])), []).append(found.span())
    return index


def written_times(document: Searchable) -> dict[Span, dt.time]:
    read, text = {}, document.plain
    for found in _TIME.finditer(text):
        written, end = found[0], found.end()
        if (part := _PART_OF_DAY.match(text, end)) and not written.lower().endswith(("m", "m.")):
            written, end = f"{written} {'am' if part[1].lower() == 'morning' else 'pm'}", part.end()
        if (time := read_time(written)) is not None:
            read[found.start(), end] = time
    return read


def times(document: Searchable) -> Index:
    index: Index = {}
    for span, time in document.scanned(written_times).items():
        index.setdefault(time, []).append(span)
    return index


def moment_spans(document: Searchable, moment: dt.datetime) -> list[Span]:
    """Where a date occurs with this time straight before or after it. A date alone counts as its midnight."""
    return document.scanned(_moments).get(moment, [])


def _moments(document: Searchable) -> Index:
    index: Index = {}
    text, clock = document.plain, document.scanned(written_times)
    by_start = {span[0]: span for span in clock}
    by_next = {_after_gap(text, span[1]): span for span in clock}
    for (start, end), days in document.scanned(written_dates).items():
        beside = by_start.get(_after_gap(text, end)) or by_next.get(start)
        whole = (min(start, beside[0]), max(end, beside[1])) if beside else (start, end)
        for day in days:
            index.setdefault(dt.datetime.combine(day, clock[beside] if beside else dt.time()), []).append(whole)
    return index


def _after_gap(text: str, at: int) -> int:
    gap = _DATE_TO_TIME.match(text, at)
    return gap.end() if gap else at
