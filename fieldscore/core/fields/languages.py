"""What the world's languages call months, weekdays, currencies and large numbers, from Unicode's CLDR through babel."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar
from unicodedata import normalize

from ..base.errors import require
from ..matching.normalising import plain_text

Found = TypeVar("Found")
Phrase = tuple[str, ...]

# A number, a Chinese or Korean marker straight after one, or a word. It is slow to compile, so that waits.
TOKEN = r"[0-9]+|(?<=[0-9])[\u3400-\u9fff\uac00-\ud7af]|[^\s0-9!-/:-@\[-`{-~°]+"
_WESTERN = ("de", "fr", "es", "it", "pt", "nl")
_OWN_MONTHS = ("de_AT", "ar_SY", "ar_MA", "ar_DZ", "sr_Latn")  # Their names are not those of their language.
_WORLD_CURRENCIES = ("USD", "EUR", "GBP")


@dataclass
class Vocabulary:
    """The words of some languages. A name has several meanings where they disagree, as on `listopad`."""

    months: dict[Phrase, set[int]] = field(default_factory=lambda: defaultdict(set))
    weekdays: dict[Phrase, set[int]] = field(default_factory=lambda: defaultdict(set))
    half_days: dict[Phrase, set[str]] = field(default_factory=lambda: defaultdict(set))  # "am" or "pm"
    fillers: set[str] = field(default_factory=set)  # The words between a date's parts, such as "de".
    year_markers: set[str] = field(default_factory=set)  # Those that follow a year that comes first.
    scales: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    currency_symbols: set[str] = field(default_factory=set)
    currency_names: set[str] = field(default_factory=set)


def folded(text: str) -> str:
    return plain_text(text).casefold().replace("i\u0307", "i").replace("ı", "i")


def phrase(text: str) -> Phrase:
    return tuple(token.lstrip("0") or "0" for token in re.findall(TOKEN, folded(text)))


def in_some_language(read: Callable[[Vocabulary], Found], tiers: int = 3) -> Found | None:
    """The first reading in English, then in the main languages of western Europe too, then in every language."""
    return next(filter(None, (read(vocabulary(tier)) for tier in range(tiers))), None)


@cache
def vocabulary(tier: int) -> Vocabulary:
    """The words of English at tier 0, also of western Europe's main languages at 1, and of every language at 2."""
    words = Vocabulary()
    for language in ("en", *(_WESTERN if tier == 1 else _territories() if tier else ())):
        locale = _babel("core").Locale.parse(language)
        _add_calendar(words, locale)
        _add_amounts(words, locale, language)
    for region in _OWN_MONTHS if tier > 1 else ():
        _add_calendar(words, _babel("core").Locale.parse(region))
    return words


def _babel(module: str) -> Any:
    return require(f"babel.{module}", "Reading numbers and dates from text")


@cache
def _territories() -> dict[str, list[str]]:
    """Each official language, with the territories that have it."""
    found = defaultdict(list)
    for territory, languages in _babel("core").get_global("territory_languages").items():
        for language, about in languages.items():
            if about["official_status"] in ("official", "de_facto_official") and _babel("localedata").exists(language):
                found[language].append(territory)
    return dict(found)


@cache
def _tender() -> dict[str, list[str]]:
    currencies = _babel("core").get_global("territory_currencies")
    return {
        place: [code for code, _, end, is_tender in each if is_tender and not end] for place, each in currencies.items()
    }


def _names(by_context: Any) -> Iterator[tuple[Any, Phrase]]:
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for meaning, name in by_context[context][width].items():
                if not re.fullmatch(r"M?\d+\W*", name):  # What stands in where a language has no name.
                    yield meaning, phrase(name)
                    if (bare := re.sub("[\u0300-\u036f]", "", normalize("NFD", name))).isascii():  # As in FEVRIER.
                        yield meaning, phrase(bare)


def _add_calendar(words: Vocabulary, locale: Any) -> None:
    for month, name in _names(locale.months):
        words.months[name].add(month)
    for weekday, name in _names(locale.days):
        words.weekdays[name].add(weekday)
    for period, name in _names(locale.day_periods):
        if period in ("am", "pm"):
            words.half_days[name].add(period)
    words.fillers.update(phrase(locale.eras["abbreviated"][1]))
    for length in ("full", "long"):
        pieces = _babel("dates").tokenize_pattern(locale.date_formats[length].pattern)
        literals = [phrase(text) if kind == "chars" else () for kind, text in pieces]
        words.fillers.update(word for literal in literals for word in literal)
        for (kind, text), (_, following) in pairwise(pieces):
            if kind == "chars" and text[-1].isalpha() and following == ("M", 4):  # Hebrew joins "in" to the month.
                for month, name in locale.months["format"]["wide"].items():
                    words.months[phrase(text + name)].add(month)
        if pieces[0][0] == "field" and pieces[0][1][0] == "y":
            words.year_markers.update(literals[1])


def _add_amounts(words: Vocabulary, locale: Any, language: str) -> None:
    for by_plural in locale.compact_decimal_formats.values():
        for by_size in by_plural.values():
            for size, pattern in by_size.items():
                match = re.fullmatch(r"(0+)\s*([^0;]+)", pattern.pattern.replace("'", ""))
                if match and (language == "en" or int(size) < 10**12):  # Others' "billion" is the English trillion.
                    words.scales[folded(match[2]).rstrip(".")].add(int(size) // 10 ** (len(match[1]) - 1))
    own = {code for territory in _territories()[language] for code in _tender().get(territory, ())}
    words.currency_symbols.update(plain_text(locale.currency_symbols.get(code, code)).rstrip(".") for code in own)
    plurals = locale._data["currency_names_plural"]  # babel's public call gives one form at a time, by a count.
    for code in {code for codes in _tender().values() for code in codes}:
        for name in map(folded, {locale.currencies.get(code, code), *plurals.get(code, {}).values()} - {code}):
            # People leave out the country: "dollars", "lei".
            parts = re.split(r"[\s-]", name)
            short = parts[-1:] if language == "en" else parts if code in (*own, *_WORLD_CURRENCIES) else []
            words.currency_names.update([name, *(word for word in short if len(word) > 2 or not word.isascii())])
