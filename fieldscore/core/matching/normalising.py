"""Text as tokens, the way each set of rules sees it."""

import re
import string
from collections import Counter
from itertools import filterfalse
from unicodedata import category, decimal, normalize

from ..base.limits import MAX_WORDED_TEXT

_ARTICLES = frozenset({"a", "an", "the"})
_ARTICLE = re.compile(r"\b(?:an?|the)\b")
_PUNCTUATION = string.punctuation.encode()
PLAIN_MARKS = str.maketrans("‘’‚‛‹›′´ʼ“”„‟«»″‐‑‒–—―−⁄،", "'" * 9 + '"' * 7 + "-------/,")
_INVISIBLE_LETTERS = re.compile("[\u034f\u115f\u1160\u180b-\u180d\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "₀₁₂₃₄₅₆₇₈₉"
# NFKC would run these into the digits beside them: 10⁶ into 106, and 1½ into 11⁄2.
_SMALL_DIGITS = re.compile(f"([{_RAISED}]+⁄[{_LOWERED}]+|[¼-¾⅐-⅞①-⒛㉑-㉟㊱-㊿])|([{_RAISED}]+)|[{_LOWERED}]+")
_CLOSING_MARKS = ".,;: 。、؛۔।॥։።។"
# Thai, Lao, Burmese, Khmer, Japanese and Chinese part no words with spaces, so each character counts as one.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_TOKEN = f"[{UNSPACED}]|[^\\s{UNSPACED}]+"  # Such wide ranges are slow to compile, so that waits for the first use.
# A capital does not say which of these it stands for: Turkish I is ı, and Greek capitals drop their accents.
_SHARING_A_CAPITAL = dict(zip("ıάέήίόύώΐΰ", "iαεηιουωϊϋ", strict=True))
_AS_CAPITALS_SHOW = str.maketrans(_SHARING_A_CAPITAL)
_UNSURE_LETTER = re.compile(f"[{''.join(_SHARING_A_CAPITAL)}]")
_THEIR_KIN = re.compile(f"[{''.join((*_SHARING_A_CAPITAL, *_SHARING_A_CAPITAL.values()))}İ]", re.IGNORECASE)

# Lower-cases ASCII and makes its whitespace a space. Control characters turn into a byte that is not ASCII, which
# sends the text down the general path: an article beside one is at a word boundary.
_FOLD_ASCII = bytes(
    32 if chr(code).isspace() else ord(chr(code).lower()) if chr(code).isprintable() else 128 for code in range(128)
).ljust(256, b"\x80")


def _words(text: str, compose: bool) -> list[str]:
    """Lower-case words with no ASCII punctuation. The only articles left are whole words."""
    if compose and len(text) > MAX_WORDED_TEXT:  # The published rules, which do not compose, have no limit.
        return [text]
    if text.isascii():
        folded = text.encode().translate(_FOLD_ASCII, _PUNCTUATION)
        if folded.isascii():
            return folded.decode().split()
    lower = (normalize("NFC", text) if compose else text).lower()
    words = (
        lower.encode("utf-8", "surrogatepass").translate(None, _PUNCTUATION).decode("utf-8", "surrogatepass").split()
    )
    # Only a word with a mark in it, such as “the”, can hide an article.
    if _ARTICLE.search(" ".join(filterfalse(str.isalnum, words))):
        return _ARTICLE.sub(" ", " ".join(words)).split()
    return words


def squad_tokens(text: str, compose: bool = True) -> list[str]:
    """SQuAD's normalisation: lower case, no ASCII punctuation, no articles. `compose` applies NFC first.

    >>> squad_tokens("The U.S. Steel Co.")
    ['us', 'steel', 'co']
    """
    words = _words(text, compose)
    return words if _ARTICLES.isdisjoint(words) else [word for word in words if word not in _ARTICLES]


def squad_token_set(text: str, compose: bool = True) -> set[str]:
    """The distinct `squad_tokens`. A text with none gets the empty token, so that it overlaps only with its like."""
    words = set(_words(text, compose))
    words -= _ARTICLES
    return words or {""}


class _PlainCharacters(dict[int, str]):
    """A table for `str.translate` that fills itself, since Unicode is large and a run meets little of it."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        is_invisible = category(character) in ("Cf", "Cc") or _INVISIBLE_LETTERS.match(character)
        if character.isspace() or is_invisible:
            self[code] = " " if character.isspace() else ""
        else:
            self[code] = str(decimal(character)) if character.isdecimal() else character.translate(PLAIN_MARKS)
        return self[code]


_PLAIN_CHARACTERS = _PlainCharacters()


def _set_apart(small: re.Match[str]) -> str:
    before, after = small.string[: small.start()][-1:], small.string[small.end() :][:1]
    mark = " " if small[1] else "^" if small[2] else "_"
    return (mark if before.isdigit() else "") + small[0] + (" " if after.isdecimal() else "")


def plain_text(text: str) -> str:
    """NFKC, with plain quotes, dashes and digits, and without what cannot be seen.

    >>> plain_text("1½ m² of ٢×10⁶")
    '1 1/2 m2 of 2×10^6'
    """
    if text.isascii() and text.isprintable():
        return text
    visible = _SMALL_DIGITS.sub(_set_apart, text).translate(_PLAIN_CHARACTERS)
    return normalize("NFKC", visible).translate(_PLAIN_CHARACTERS)


def strict_tokens(text: str) -> list[str]:
    """A text's words under the strict rules, which ignore only case, spacing, typography and closing punctuation.

    >>> strict_tokens("O’Neil  –1.5% Ltd.")
    ["o'neil", '-1.5%', 'ltd']
    """
    if len(text) > MAX_WORDED_TEXT:
        return [text]
    if (text := plain_text(text)).isascii():
        return text.lower().rstrip(".,;: ").split()
    folded = normalize("NFC", text.casefold().replace("i\u0307", "i")).translate(_AS_CAPITALS_SHOW)
    return re.findall(_TOKEN, folded.rstrip(_CLOSING_MARKS))


def has_unsure_letters(text: str) -> bool:
    return not text.isascii() and bool(_UNSURE_LETTER.search(normalize("NFC", text)))


def differ_in_lower_case(first: str, second: str) -> bool:
    """Whether texts with equal `strict_tokens` are still two words, as `sık` and `sik` are. `SIK` matches both."""
    if not (has_unsure_letters(first) or has_unsure_letters(second)):
        return False
    pairs = zip(*(_THEIR_KIN.findall(plain_text(text).replace("İ", "i")) for text in (first, second)), strict=False)
    return any(ours != theirs and (ours + theirs).islower() for ours, theirs in pairs)


def shared_tokens(first: list[str], second: list[str]) -> int:
    """The size of the intersection as multisets."""
    distinct = set(first)
    common = distinct.intersection(second)
    if not common or len(distinct) == len(first):
        return len(common)
    return (Counter(first) & Counter(second)).total()
