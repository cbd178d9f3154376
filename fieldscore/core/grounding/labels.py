"""Choosing among a value's places by the label that is printed before or above each."""

import re
from bisect import bisect_left
from functools import lru_cache

from ..fields.field import Field
from ..fields.mentions.searchable import Span
from ..fields.parse_numbers import is_usual_currency
from .document import Document
from .layout import Layout

Words = tuple[str, ...]

_REACH = 200  # Characters before a value that may hold its label. Columns can be far apart.
_WORD = re.compile(r"[A-Z]?[a-z]+(?![^\W\d_A-Z])|[^\W\d_]+")
_ASIDE = re.compile(r"\([^()]*\)|[0-9][0-9.,]* ?%")
_UP_TO_A_FIGURE = re.compile(r".*[0-9][^\W_]*", re.DOTALL)
_CELL_GAP = re.compile(r"[ \t|]{2,}|[\t|]")
_PHRASE_GAP = re.compile(rf"{_CELL_GAP.pattern}|[:,;]")


@lru_cache(maxsize=4096)
def words_of(name: str) -> Words:
    """The words of a name or a label, without those as short as `No` and `of`."""
    return tuple(word.casefold() for word in _WORD.findall(name) if len(word) > 2 or not word.isascii())


@lru_cache(maxsize=4096)
def _last_phrase(text: str) -> Words:
    """The words that end a text, back to a number or a gap. Currencies, rates and brackets are passed over."""
    text = _ASIDE.sub(" ", text)
    for phrase in reversed(
        _PHRASE_GAP.split(text[figure.end() :] if (figure := _UP_TO_A_FIGURE.match(text)) else text)
    ):
        kept = (word for word in phrase.split() if not (len(word) == 3 and word.isupper() and is_usual_currency(word)))
        if words := words_of(" ".join(kept)):
            return words
    return ()


def _label(document: Document, span: Span) -> Words:
    """The words before a value on its line, or else those of the cell above it."""
    layout, text = document.scanned(Layout), document.plain
    start, end = layout.span_of(line := layout.line_of(span[0]))
    before = text[max(start, span[0] - _REACH) : span[0]]
    if (words := _last_phrase(before)) or not line or end - (top := layout.span_of(line - 1)[0]) > 4 * _REACH:
        return words
    above, own = (
        _CELL_GAP.split(each.partition("\n")[0].strip(" \t\r|")) for each in (text[top:start], text[start:end])
    )
    at = len(_CELL_GAP.findall(before.lstrip(" \t|")))
    return (
        _last_phrase(above[at])
        if at < len(above) == len(own)
        and not _UP_TO_A_FIGURE.match(_ASIDE.sub("", before.rpartition("  ")[2].rpartition("|")[2]))
        else ()
    )


def _is_short_for(short: str, word: str) -> bool:
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)


@lru_cache(maxsize=4096)
def _naming(label: Words, name: Words, description: str) -> tuple[int, int]:
    """How many words of a field's name a label has, and how many that neither the name nor the description has.

    There are none of the first unless the label ends in the name: TOTAL QTY is a quantity.

    >>> [_naming(words_of(label), ("total",), "The amount paid") for label in ("TOTAL QTY", "Sub total", "Total paid")]
    [(0, 1), (1, 1), (1, 0)]
    """
    named = [next((word for word in name if _is_short_for(each, word) or each == f"{word}s"), None) for each in label]
    foreign = [at for at, each in enumerate(label) if not (named[at] or each in words_of(description))]
    count = len(set(filter(None, named[foreign[-1] + 1 if foreign else 0 :])))
    return count if count == len(set(name)) or not foreign else 0, len(foreign)


def by_label(document: Document, field: Field, name: Words, spelling: str, spans: list[Span]) -> tuple[list[Span], int]:
    """A value's places, best first, and how many of the first are settled.

    They are if they have the field's label. So are all, if they only repeat one line or one label, as on every page.
    """
    labels = [document.scanned(_label, span) for span in spans]
    longest = max(end - start for start, end in spans)

    def rank(span: Span, label: Words) -> tuple[int, int, int, bool]:
        count, foreign = _naming(label, name, field.description)
        # TOTAL DUE 7.00 is the likeliest of the guesses, and TOTAL QTY 7 the least likely.
        hint = 0 if set(label).isdisjoint(name) else -1 if span[1] - span[0] == longest else 1
        return -count, foreign if count else 0, 0 if count else hint, document.text[span[0] : span[1]] != spelling

    ranked = sorted((rank(span, label), span) for span, label in zip(spans, labels, strict=True))
    settled = sum(key[0] < 0 for key, _ in ranked)
    if not settled:
        layout = document.scanned(Layout)
        lines = [layout.line_of(start) for start, _ in spans]
        if len(set(lines)) == len(lines) and len(set(labels)) == 1:
            settled = len(spans) if labels[0] or len(set(map(layout.words, lines))) == 1 else 0
    return [span for _, span in ranked], settled


def head_of(document: Document, name: Words, before: int) -> int | None:
    """Where a column's name, or else a word of it, was last printed before an offset."""
    for words in ([" ".join(name)], name):
        spans = sorted(span for each in words for span in document.spelt(each))
        if at := bisect_left(spans, (before,)):
            return spans[at - 1][0]
    return None
