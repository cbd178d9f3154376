"""Whole numbers in English words. Other languages' are too often English words, as are `due`, `once` and `elf`."""

import re
from collections.abc import Iterator

from .searchable import Searchable, Span

_UNITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TEENS = (
    "ten",
    "eleven",
    "twelve",
    *(f"{stem}teen" for stem in ("thir", "four", "fif", "six", "seven", "eigh", "nine")),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SMALL = {word: at for at, word in enumerate(_UNITS + _TEENS)} | {word: 20 + 10 * at for at, word in enumerate(_TENS)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}

_GAP, _AND = r"(?:\s{1,3}|-)", r"(?:,?\s{1,3}(?:and\s{1,3})?|-)"
_TO_99 = rf"(?:(?:{'|'.join(_TENS)})(?:{_GAP}(?:{'|'.join(_UNITS[1:])})\b|\b(?!-[a-z]+(?:st|nd|rd|th)\b))"
_TO_99 += rf"|(?:{'|'.join(_TEENS + _UNITS)})\b)"
_HUNDREDS = rf"{_TO_99}(?:{_GAP}hundred\b(?:{_AND}{_TO_99}(?!{_GAP}hundred))?)?"
_SCALE = rf"{_GAP}(?:thousand|million|billion)\b"
# The digits in "thirty (30)" are the mention, so its words are matched only to be passed over.
_NUMBER = re.compile(
    rf"\b(?=[zotfsen])({_HUNDREDS}(?:{_SCALE}{_AND}{_HUNDREDS}){{0,3}}(?:{_SCALE})?)(\s{{0,3}}\([0-9])?", re.I | re.A
)


def numbers_in_words(document: Searchable) -> dict[Span, int]:
    found = _NUMBER.finditer(text := document.plain)
    return {
        each.span(): _value(each[1])
        for each in found
        if not (
            each[2] or text[each.start() - 1 : each.start()].isalpha() or text[each.end() : each.end() + 1].isalpha()
        )
    }


def _value(words: str) -> int:
    """The number that some words mean.

    >>> _value("Twelve thousand, three hundred and forty-five")
    12345
    """
    total = group = 0
    for word in re.findall("[a-z]+", words.lower()):
        if word == "hundred":
            group *= _SCALES[word]
        elif word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        else:
            group += _SMALL.get(word, 0)
    return total + group


def matches_in_digits(pattern: re.Pattern[str], document: Searchable) -> Iterator[tuple[int, re.Match[str]]]:
    """A pattern's matches once numbers in words are put in digits, each with where it starts in the document."""
    text, starts = document.scanned(_in_digits)
    return ((starts.get(found.start(), found.start()), found) for found in pattern.finditer(text))


def _in_digits(document: Searchable) -> tuple[str, dict[int, int]]:
    """The text with digits at the end of the room that their words took, and where each number's words started."""
    pieces, starts, at = [], {}, 0
    for (start, end), number in document.scanned(numbers_in_words).items():
        if len(digits := str(number)) <= end - start:
            pieces += [document.plain[at:start], digits.rjust(end - start)]
            starts[end - len(digits)], at = start, end
    return "".join(pieces) + document.plain[at:], starts
