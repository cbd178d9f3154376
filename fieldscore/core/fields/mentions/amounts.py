"""Numbers in running text. Digits that belong to a date, a time, an id or a longer number are none."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from ..languages import folded, vocabulary
from ..parse_numbers import LONGEST_VALUE, finite, is_usual_currency, number_readings
from .moments import written_dates, written_times
from .number_words import numbers_in_words
from .searchable import LETTER, Index, Searchable, Span

Mention = tuple[Span, dict[str, int | float], tuple[int, ...]]  # With its readings, and the signs that it may have.

_DIGITS = re.compile(
    r"(?:[0-9]+|(?<![\w.,)])\.[0-9]+)(?:[.,٫٬][0-9]+|['\xa0\u202f\u2009][0-9]{3}(?![0-9]))*(?:[eE][+-]?[0-9]{1,3}\b)?"
)
_SPACED = re.compile(r"(?<![\w.,/:-])[0-9]{1,3}(?: [0-9]{3})+(?:[.,][0-9]+)?(?![0-9]|[.,/:-][0-9])")
_SCALE = re.compile(rf"\s?({LETTER}+(?![^\W_])|[万萬億亿만억](?![0-9]))")
_OTHER_SCALES = {"bn": 10**9, "mn": 10**6, "lakh": 10**5, "crore": 10**7}
_OTHER_SCALES |= dict.fromkeys("万萬만", 10**4) | dict.fromkeys("億亿억", 10**8)
_SIGN_OF_MONEY = re.compile("[$€£¥₹]")
_RANGE = re.compile(
    r"(?<![\w./-])([1-9][0-9]{0,2}|[0-9]+\.[0-9]{1,2})-([1-9][0-9]{0,2}|[0-9]+\.[0-9]{1,2})(?![\w/]|[.-][0-9])"
)
_HAS_CENTS = re.compile(r"[.,][0-9]{2}\Z")
_WORD_BEFORE = re.compile(rf"({LETTER}+)(-?)\Z")
_WORD_AFTER = re.compile(rf"{LETTER}+")
_JOINED_BEFORE, _JOINED_AFTER = re.compile(r"(?:[0-9][-/:]|_)\Z"), re.compile(rf"[-/:][0-9]|_|{LETTER}+[0-9]")
_MONEY = r"(?:[A-Z]{0,3}[$€£¥₹] ?|[A-Z]{2,3} ?)?"
_MINUS_BEFORE = re.compile(rf"(?:(?<![\w%)-])-{_MONEY}|[▲△])\Z")
_MINUS_AFTER = re.compile(r"-(?![^\s|])")
_OPENING, _CLOSING = re.compile(rf"\( ?{_MONEY}\Z"), re.compile(r" ?[%€]? ?\)")
# A country's code and at least seven more digits, unless they are grouped in threes as an amount's are.
_PHONE = re.compile(
    r"\+(?![0-9]{1,3}(?:[ .][0-9]{3})+(?![ .-]?[0-9]))[0-9]{1,3}(?:[ ()-]{1,2}[0-9]+|\.[0-9]{3,})+(?![.,]?[0-9])"
)
_PHONE_DIGITS = range(8, 16)  # E.164 allows 15.
_PAGE_MARK = re.compile(r"(?im)\bpage:? ?[0-9]+ ?(?:of|/) ?[0-9]+|^[^\w\n]*page:? ?[0-9]+[^\w\n]*$")
_REACH = 12  # Characters before the digits that bear on them.


def numbers(document: Searchable) -> Index:
    """Each number in a document, with its places. 1,250 has both readings unless other numbers settle the mark."""
    text = _without_others(document)
    in_words: list[Mention] = [
        (span, {"": number}, (1,))
        for span, number in document.scanned(numbers_in_words).items()
        if text[span[0]] != "\0"
    ]
    mentions = sorted([*_mentions(text), *in_words], key=lambda mention: mention[0])
    marks = {mark for _, readings, _ in mentions if len(readings) == 1 for mark in readings if mark}
    index: Index = {}
    for span, readings, signs in mentions:
        meant = {readings[mark] for mark in marks if mark in readings} or set(readings.values())
        for number in {sign * number for number in meant for sign in signs}:
            index.setdefault(number, []).append(span)
    return index


def page_numbers(document: Searchable) -> Index:
    """The numbers in "# Page 2" and "Page 2 of 9", which `numbers` leaves out."""
    index: Index = {}
    for start, end in document.scanned(_page_marks):
        for found in _DIGITS.finditer(document.plain, start, end):
            index.setdefault(float(found[0]), []).append(found.span())
    return index


def _page_marks(document: Searchable) -> list[Span]:
    return [found.span() for found in _PAGE_MARK.finditer(document.plain.replace("\f", "\n"))]


def _without_others(document: Searchable) -> str:
    """The text with its dates, times, telephone numbers and page numbers blanked out."""
    characters = list(document.plain)
    phones = [
        each.span() for each in _PHONE.finditer(document.plain) if sum(map(str.isdigit, each[0])) in _PHONE_DIGITS
    ]
    moments = *document.scanned(written_dates), *document.scanned(written_times)
    for start, end in (*moments, *phones, *document.scanned(_page_marks)):
        characters[start:end] = "\0" * (end - start)
    return "".join(characters)


def _mentions(text: str) -> Iterator[Mention]:
    ranges = [found for found in _RANGE.finditer(text) if float(found[1]) < float(found[2])]
    in_range = {found.span(side) for found in ranges for side in (1, 2)}
    # "2 250" may be one number or two, so it is read both ways.
    for found in (*_DIGITS.finditer(text), *_SPACED.finditer(text)):
        for start, end in _cells(found):
            digits = text[start:end]
            is_padded = len(digits) > 2 and digits[0] == "0" and digits.isdigit()
            if is_padded or not (readings := number_readings(digits)):
                continue
            meant = [(end, readings), *_scaled(text, start, end, readings)]
            for stop, own in meant:
                if signs := (1,) if (start, end) in in_range else _signs(text, start, stop):
                    yield (start - (signs == (-1,) and text[start - 1 : start] == "-"), stop), own, signs


def _scaled(
    text: str, start: int, end: int, readings: dict[str, int | float]
) -> Iterator[tuple[int, dict[str, int | float]]]:
    """A number with its scale, as in 1,5 Mio. A letter or two may be a unit, so those need a currency sign."""
    if not (found := _SCALE.match(text, end)):
        return
    word = folded(found[1])
    scales = {_OTHER_SCALES[word]} if word in _OTHER_SCALES else vocabulary(1).scales.get(word, ())
    if word in _OTHER_SCALES or len(word) > 2 or _SIGN_OF_MONEY.search(text, max(0, start - 2), found.end() + 2):
        for scale in scales:
            yield found.end(), finite({mark: Fraction(Decimal(str(each))) * scale for mark, each in readings.items()})


def _cells(found: re.Match[str]) -> Iterator[Span]:
    """The span of the digits, split at commas that cannot be a number's, as in a row of a CSV file."""
    if "," not in found[0] or (len(found[0]) <= LONGEST_VALUE and number_readings(found[0])):
        yield found.span()
    else:
        yield from (
            (found.start() + cell.start(), found.start() + cell.end()) for cell in re.finditer("[^,]+", found[0])
        )


def _signs(text: str, start: int, end: int) -> tuple[int, ...]:
    """The signs that a number may have: both in brackets, and none if the digits are part of something else."""
    before, has_cents = text[max(0, start - _REACH) : start], bool(_HAS_CENTS.search(text, start, end))
    if _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(text, end):
        return ()
    if (word := _WORD_AFTER.match(text, end)) and not (has_cents or _is_unit(word[0])):
        return ()
    if word := _WORD_BEFORE.search(before):
        if not (has_cents or is_usual_currency(word[1])):
            return ()
        if word[2] and is_usual_currency(word[1]):
            return (-1,) if has_cents else ()
    if _MINUS_BEFORE.search(before) or (has_cents and _MINUS_AFTER.match(text, end)):
        return (-1,)
    return (1, -1) if _OPENING.search(before) and _CLOSING.match(text, end) else (1,)


def _is_unit(word: str) -> bool:
    """Whether letters after a number are a unit, as in 5kg and 5EUR but not in 5th or 5B."""
    if word.lower() in ("st", "nd", "rd", "th"):
        return False
    return len(word) > 1 or word in "gmlxXsh" or is_usual_currency(word)
