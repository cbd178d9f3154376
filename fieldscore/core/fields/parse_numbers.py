"""Numbers as people write them.

A reader returns the value under each convention that the text could follow, so `1,200` has two readings, `1,200.50`
one, and `twelve` none. Whoever calls settles which convention holds.
"""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache, partial

from ..base.errors import require
from ..base.options import DECIMAL_MARKS
from ..matching.normalising import plain_text
from .languages import Vocabulary, folded, in_some_language, vocabulary

LONGEST_VALUE = 100  # Characters. No number or date is longer, and a cap keeps every parser's time bounded.

_LARGEST = 10**300
_ARABIC_MARKS = str.maketrans("٫٬٪", ".,%")
_AMOUNT = re.compile(
    r"(\D*?)((?:\d(?:[\d.,' ]*\d)?|(?<![^\W\d])[.,]\d+)(?:[eE][+-]?\d{1,3})?)(?:([.,:]--?|/[-=])|\.)?(\D*)"
)
# Most numbers in a table, with few enough digits for a float.
_USUAL = re.compile(r"-?\$?(?:[0-9]{1,9}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,2})(?:\.[0-9]{1,6})?")
_FRACTION = re.compile(r"(\D*)(?:(\d+) )?(\d{1,2})/(\d{1,2})(\D*)")
# Thousands are grouped in threes, or in twos and a three as in India.
_WELL_GROUPED = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}([{group}' ])(?:(?:\d{{3}}\1)*|(?:\d\d,)*)\d{{3}})(?:[{mark}]\d+)?(?:[eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_GROUPING = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_EAST_ASIAN_MONEY = re.compile("[¥円圓元₩원]")  # A dash after such an amount closes it, and a triangle is a minus.
_TWO_SCALES = ("mil", "tn")  # A thousand in one language, and far more in English shorthand.
# Short forms that CLDR lacks.
_EVERYDAY_NAMES = frozenset(
    {"kr", "zł", "kč", "fr", "sfr", "rs", "rm", "rp", "tl", "rmb", "руб", "р", "грн", "лв", "đ", 'ש"ח', *"円圓元块"}
)


def tidy(text: str) -> str:
    """The text with plain digits, signs and spaces, or "" if it is too long."""
    text = text.strip()
    return "" if len(text) > LONGEST_VALUE else " ".join(plain_text(text).split())


def number_readings(text: str) -> dict[str, int | float]:
    """The number under each decimal mark. A percentage is the number before its sign.

    >>> number_readings("(1.200,50 €)"), number_readings("$1,200")
    ({',': -1200.5}, {'.': 1200, ',': 1.2})
    """
    if (by_point := usual_number(text)) is not None:
        digits = text.lstrip("-$")
        if digits[-3:-2] == "." or not _WELL_GROUPED[","].fullmatch(digits):  # Cents cannot be a group of three.
            return {".": by_point}
        return {".": by_point, ",": _whole_if_can_be(float(text.replace("$", "").translate(_GROUPING[","])))}
    if "٫" in text or "٬" in text:  # Each has one meaning.
        number = number_readings(text.translate(_ARABIC_MARKS)).get(".")
        return {} if number is None else dict.fromkeys(DECIMAL_MARKS, number)
    plain = tidy(text).replace("٪", "%")
    if amount := _AMOUNT.fullmatch(plain):
        before, digits, no_cents, after = amount.groups()
        readings = {mark: _parse(digits, mark) for mark in DECIMAL_MARKS if _WELL_GROUPED[mark].fullmatch(digits)}
        if no_cents:  # The dash stands for the decimals, so 1.200,- is whole.
            readings = {mark: number for mark, number in readings.items() if mark not in digits} or readings
    # 3/4 alone could be a date or a score, unlike ¾ and 1 3/4.
    elif (amount := _FRACTION.fullmatch(plain)) and (amount[2] or "/" not in text) and int(amount[3]) < int(amount[4]):
        before, whole, above, below, after = amount.groups()
        readings = dict.fromkeys(DECIMAL_MARKS, int(whole or 0) + Fraction(int(above), int(below)))
    else:
        return {}
    factor = readings and _factor(before, after)
    return finite({mark: number * factor for mark, number in readings.items()}) if factor else {}


def usual_number(text: str) -> int | float | None:
    """The value of a text such as `-$1,200.50`, with a point as its decimal mark. None for any other form."""
    if not _USUAL.fullmatch(text):
        return None
    digits = text.replace(",", "").replace("$", "")
    return _whole_if_can_be(float(digits)) if "." in digits else int(digits)


def _whole_if_can_be(number: float) -> int | float:
    return int(number) if number.is_integer() else number


def _parse(digits: str, mark: str) -> int | Fraction:
    """The number in digits whose grouping is known to be valid, with `mark` as the decimal mark."""
    plain = digits.translate(_GROUPING[mark])
    return int(plain) if plain.isdigit() else Fraction(Decimal(plain))


def finite(readings: Mapping[str, int | Fraction]) -> dict[str, int | float]:
    return {
        mark: int(number) if number.denominator == 1 else float(number)
        for mark, number in readings.items()
        if -_LARGEST < number < _LARGEST
    }


@lru_cache(maxsize=1024)
def _factor(before: str, after: str) -> int | None:
    """What the text around the digits multiplies them by, or None if it is more than a sign, scale and currency."""
    is_east_asian = bool(_EAST_ASIAN_MONEY.search(before + after))
    if is_east_asian:
        after = after.rstrip("-ー也整 ")
    if before.strip() in ("▲", "△") and (is_east_asian or not after):
        before = "-"
    if before.count("(") == 1 and after.count(")") == 1:
        before, after = before.replace("(", "-"), after.replace(")", " ")
    # A hyphen inside a name, as in US-Dollar, is no sign.
    signs = re.compile(r"\+|(?<![^\W\d])-|-(?![^\W\d])")
    if len(found := signs.findall(f"{before} {after}")) > 1 or "+" in after:  # 50+ is a range.
        return None
    before, after = (" ".join(signs.sub(" ", side).replace("%", " ").split()) for side in (before, after))
    scale = in_some_language(partial(_scale, before, after)) if before or after else 1
    return scale and (-scale if found == ["-"] else scale)


def _scale(before: str, after: str, words: Vocabulary) -> int | None:
    if not _is_currency(before, words):
        return None
    for cut in range(len(after), 0, -1):
        name, rest = folded(after[:cut]).rstrip("."), after[cut:]
        is_whole_word = not (rest[:1].isalpha() and rest[0] < "\u3000")
        if is_whole_word and (scales := words.scales.get(name)):
            # A short word may as well be a unit, as in 5 min, unless it is beside a currency. A letter never tells.
            is_long_enough = name >= "\u3000" or len(name) >= (2 if before or rest else 5)
            is_clear = len(scales) == 1 and is_long_enough and name not in _TWO_SCALES
            return min(scales) if is_clear and _is_currency(rest.strip(), words) else None
    return 1 if _is_currency(after, words) else None


@lru_cache(maxsize=1024)
def is_usual_currency(word: str) -> bool:
    """Whether a word is a currency's code, or its name in English."""
    return _is_currency_word(word, vocabulary(0))


def _is_currency(text: str, words: Vocabulary) -> bool:
    return folded(text) in words.currency_names or all(_is_currency_word(word, words) for word in text.split())


def _is_currency_word(word: str, words: Vocabulary) -> bool:
    word = word.removesuffix(".")
    if word and unicodedata.category(word[-1]) == "Sc":
        return word != "¢" and bool(re.fullmatch(r"[A-Z.]{0,4}", word[:-1]))
    if word in ("R", "US") or (word in words.currency_symbols and not (word.isascii() and len(word) == 1)):
        return True
    is_code = len(word) == 3 and (word.isupper() or word in ("usd", "eur", "gbp", "chf"))
    is_named = folded(word) in words.currency_names or folded(word) in _EVERYDAY_NAMES
    return is_named or (is_code and word.upper() in _currency_codes())


@cache
def _currency_codes() -> set[str]:
    return require("babel.numbers", "Reading numbers from text").list_currencies()
