"""Dates as people write them. Nothing is filled in from today's date, and a range or part of a date is none."""

import datetime as dt
import re
from functools import lru_cache, partial
from typing import NamedTuple

from ..base.options import DATE_ORDERS
from .languages import TOKEN, Phrase, Vocabulary, folded, in_some_language, phrase
from .parse_numbers import tidy
from .parse_times import split_off_time

Dates = dict[str, dt.date]  # Under each order of day, month and year.

_CENTURY_PIVOT = 69  # POSIX's: 68 is 2068 and 69 is 1969.
_LONGEST_NAME = 4  # Tokens.
_NUMERIC = re.compile(r"([0-9]{1,4}) ?([-/. ]) ?([0-9]{1,2}) ?([-/. ]) ?([0-9]{1,4})\.?")
_USUAL = re.compile(r"[0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:19|20)?[0-9]{2}")  # It has no time, era or name to look for.
_NO_DAY_OR_YEAR = re.compile(r"(?<![0-9])(?:[0-9]{3}|[0-9]{5,})(?![0-9])")
_ORDINAL = re.compile(r"(?<=[0-9])(?:st|nd|rd|th|er|ste|de|[eoa°])(?![^\W\d])")
_SMALL_WORDS = frozenset({"the", "of", "day", "on", "den", "le", "del", "号", "號", "ngày", "năm", "r", "roku"})
# Short names that CLDR lacks.
_SHORT_NAMES = {"sept": "sep", "tues": "tue", "thur": "thu", "thurs": "thu", "mrz": "märz"}
_SHORT_NAME = re.compile(rf"(?<![^\W\d])(?:{'|'.join(_SHORT_NAMES)})(?![^\W\d])")
_THAI = re.compile("[\u0e01-\u0e4e]")
_BUDDHIST_YEARS, _HIJRI_YEARS = range(2400, 2700), range(1300, 1500)
_BEFORE_A_SHORT_YEAR = (" ", ", ", ". ", " '", ", '", "'")
# What to add to a year of each era. babel has only the Gregorian calendar.
_ERAS = {
    name: offset
    for offset, names in {
        2018: "令和 reiwa",
        1988: "平成 heisei",
        1925: "昭和 showa",
        1911: "大正 taisho 中華民國 中华民国 民國 民国",
        1867: "明治 meiji",
        -543: "พ.ศ. พ.ศ พศ b.e. be",
    }.items()
    for name in names.split()
}
_INITIALS = {"r": "令和", "h": "平成", "s": "昭和"}
_ERA = "|".join(map(re.escape, _ERAS))
_YEAR_OF_ERA = re.compile(rf"(?<![a-z])(?:({_ERA}) ?([0-9]{{1,4}}|元)|([0-9]{{4}}) ?({_ERA})(?![a-z]))")


class _Part(NamedTuple):
    text: str
    before: str  # What parts it from the one before.
    month: int | None = None
    is_year: bool = False


@lru_cache(maxsize=4096)
def datetime_readings(text: str) -> dict[str, dt.datetime]:
    """The moment under each order of day, month and year. A date alone is its midnight.

    >>> {order: str(moment) for order, moment in datetime_readings("03/04/2024 9:30 pm").items()}
    {'dmy': '2024-04-03 21:30:00', 'mdy': '2024-03-04 21:30:00'}
    """
    if _USUAL.fullmatch(text):
        return {order: dt.datetime(day.year, day.month, day.day) for order, day in _numeric(text).items()}
    text = folded(tidy(text))
    for date_text, time in (*split_off_time(text), (text, dt.time())):
        if dates := _date_readings(date_text):
            return {order: dt.datetime.combine(day, time) for order, day in dates.items()}
    return {}


@lru_cache(maxsize=4096)
def date_readings(text: str, tiers: int = 3) -> Dates:
    """The readings of a date without a time. `tiers` is as for `in_some_language`."""
    return _date_readings(folded(tidy(text)), tiers)


def _date_readings(text: str, tiers: int = 3) -> Dates:
    text = re.sub(r"^[rhs](?=[0-9]{1,2}[./年])", lambda initial: _INITIALS[initial[0]], text)
    if _THAI.search(text) and not _YEAR_OF_ERA.search(text):
        if not re.search("[0-9]{4}", text):
            return {}  # 67 may be of either era.
        text = re.sub("[0-9]{4}", lambda year: f"พ.ศ.{year[0]}" if int(year[0]) in _BUDDHIST_YEARS else year[0], text)
    text = _ORDINAL.sub("", _YEAR_OF_ERA.sub(_gregorian_year, text)).strip()
    if _NUMERIC.fullmatch(text) or not 2 <= len(re.findall("[0-9]+", text)) <= 3:
        return {} if has_other_calendar(text) else _numeric(text)
    if _NO_DAY_OR_YEAR.search(text):  # It saves trying an amount such as "1,000 miles" in every language.
        return {}
    text = _SHORT_NAME.sub(lambda name: _SHORT_NAMES[name[0]], text)
    return in_some_language(partial(_with_words, text), tiers) or {}


def has_other_calendar(text: str) -> bool:
    """Whether a date in digits has a year that is recent in Thailand, Iran or Arabia, as in 25/03/2567."""
    found = _NUMERIC.fullmatch(tidy(text))
    years = map(int, found.group(1, 5)) if found else ()
    return any(year in _BUDDHIST_YEARS or year in _HIJRI_YEARS for year in years)


def _gregorian_year(found: re.Match[str]) -> str:
    year, offset = found[2] or found[3], _ERAS[found[1] or found[4]]
    if offset < 0 and len(year) == 2:
        year = f"25{year}"  # Thais leave out the century too.
    return f" {(1 if year == '元' else int(year)) + offset}"


def _numeric(text: str) -> Dates:
    if not (found := _NUMERIC.fullmatch(text)):
        return {}
    first, mark, second, other_mark, third = found.groups()
    # 12/7-2024 is Scandinavian, but 3-4/2024 is two months.
    if mark != other_mark and not (mark in "/." and other_mark in "- " and len(third) == 4):
        return {}
    readings: Dates = {}
    parts = {"dmy": (third, second, first), "mdy": (third, first, second), "ymd": (first, second, third)}
    for order, (year, month, day) in parts.items():
        readings |= _dated([order], year, int(month), day) if len(month) <= 2 else {}
    # A year that comes first and in full is followed by the month everywhere.
    return dict.fromkeys(DATE_ORDERS, readings["ymd"]) if len(first) == 4 and readings else readings


def _dated(orders: list[str] | tuple[str, ...], year: str, month: int, day: str) -> Dates:
    if len(year) not in (2, 4) or len(day) > 2:
        return {}
    century = 0 if len(year) == 4 else 2000 if int(year) < _CENTURY_PIVOT else 1900
    try:
        return dict.fromkeys(orders, dt.date(century + int(year), month, int(day)))
    except ValueError:
        return {}


def _with_words(text: str, words: Vocabulary) -> Dates:
    """The readings of a date with a month's name. A weekday at either end must be that of the date."""
    tokens = list(re.finditer(TOKEN, text))
    for length in range(min(_LONGEST_NAME, len(tokens) - 1), 0, -1):
        start, end = tokens[length].start(), tokens[-length - 1].end()
        for name, rest in ((text[:start], text[start:]), (text[end:], text[:end])):
            weekdays = words.weekdays.get(phrase(name), ())
            dates = weekdays and (_numeric(rest) or _with_month_name(rest, words))
            if fitting := {order: day for order, day in (dates or {}).items() if day.weekday() in weekdays}:
                return fitting
    return _with_month_name(text, words)


def _with_month_name(text: str, words: Vocabulary) -> Dates:
    parts = _parts(text, words)
    months = [at for at, part in enumerate(parts) if part.month]
    if len(parts) != 3 or months not in ([0], [1]):
        return {}
    month, (first, last) = parts[months[0]], (part for part in parts if not part.month)
    assert month.month
    if months == [1] and (first.is_year or len(first.text) == 4):
        return _dated(DATE_ORDERS, first.text, month.month, last.text)
    # "Aug 14-15" is two days, and "14-Aug-15" one.
    is_evenly_parted = last.before == parts[1].before and len(last.before) <= 1
    if len(last.text) == 2 and not is_evenly_parted and last.before not in _BEFORE_A_SHORT_YEAR:
        return {}
    readings = _dated(DATE_ORDERS, last.text, month.month, first.text)
    if months == [1] and len(first.text) == 2 >= len(last.text) and last.before in ("-", "/", "."):
        readings.pop("ymd", None)  # As in 24-Mar-05, either end may be the year.
        readings |= _dated(["ymd"], first.text, month.month, last.text)
    return readings


def _parts(text: str, words: Vocabulary) -> list[_Part]:
    """The numbers and the months. Empty if the text has any word that is no part of a date."""
    tokens, parts, at, end = list(re.finditer(TOKEN, text)), [], 0, 0
    while at < len(tokens):
        token, (length, months) = tokens[at], _month_at(tokens[at : at + _LONGEST_NAME], words)
        before, end = text[end : token.start()], tokens[at + length - 1].end()
        if len(months) == 1:
            parts.append(_Part(token[0], before, min(months)))
        elif token[0].isascii() and token[0].isdigit():
            parts.append(_Part(token[0], before))
        elif months or (token[0] not in words.fillers and token[0] not in _SMALL_WORDS):
            return []
        elif token[0] in words.year_markers and len(parts) == 1:
            parts[0] = parts[0]._replace(is_year=True)
        at += length
    return parts


def _month_at(tokens: list[re.Match[str]], words: Vocabulary) -> tuple[int, set[int]]:
    """The length of the month's name that the tokens start with, and what it may mean."""
    names: Phrase = tuple(token[0].lstrip("0") for token in tokens)
    for length in range(len(tokens), 0, -1):
        if months := words.months.get(names[:length]):
            return length, months
    return 1, set()
