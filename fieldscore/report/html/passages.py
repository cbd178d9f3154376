"""Showing values as text, and marking how two of them differ."""

import difflib
import itertools
import json
import operator
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from fieldscore.report.plain import json_native

Pieces = list[tuple[str, bool]]  # Runs of text, each with whether it is marked.

_MOST_EQUAL_PAIRS = 1_000  # Two contract clauses of 600 characters have a few hundred.
_WORDS = re.compile(r"\d+(?:[.,]\d+)+|\w+|\s+|.", re.DOTALL)


def as_text(value: Any) -> str:
    """A string as it is, and anything else as JSON."""
    value = json_native(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def items_of(value: Any) -> list[Any]:
    value = json_native(value)
    return value if isinstance(value, list) else [] if value is None else [value]


def spelt(item: Any, *, quoted: bool = False) -> str:
    """An item as text. Blank text is always quoted, or nothing would show."""
    return f'"{item}"' if isinstance(item, str) and (quoted or not item.strip()) else as_text(item)


def vocabulary(texts: Iterable[str]) -> dict[str, set[str]]:
    return {text: set(re.findall(r"\w+", text.lower())) for text in texts}


def most_alike(text: str, others: dict[str, set[str]]) -> tuple[str | None, float]:
    """The text of a `vocabulary` that has the largest share of words in common with this one, and that share."""
    words = vocabulary([text])[text]
    shares = ((other, len(words & theirs) / (len(words | theirs) or 1)) for other, theirs in others.items())
    return max(shares, key=operator.itemgetter(1), default=(None, 0.0))


def _changes(gold: list[str], answer: list[str]) -> Sequence[tuple[str, int, int, int, int]]:
    """The differences as difflib's opcodes. On repetitive text difflib is cubic, so only shared ends are found."""
    counts = Counter(filter(None, answer))
    if sum(counts[word] for word in gold) <= _MOST_EQUAL_PAIRS:
        return difflib.SequenceMatcher(lambda word: not word, gold, answer, autojunk=False).get_opcodes()
    start = _shared_start(gold, answer)
    tail = _shared_start(gold[start:][::-1], answer[start:][::-1])
    gold_end, end = len(gold) - tail, len(answer) - tail
    return [
        ("equal", 0, start, 0, start),
        ("replace", start, gold_end, start, end),
        ("equal", gold_end, len(gold), end, len(answer)),
    ]


def _shared_start(first: list[str], second: list[str]) -> int:
    return sum(itertools.takewhile(bool, map(operator.eq, first, second)))


def difference(gold: str, answer: str) -> tuple[Pieces, Pieces]:
    """Both texts, with the words that the other lacks marked."""
    gold_words, words = _WORDS.findall(gold), _WORDS.findall(answer)
    gold_pieces, pieces = [], []
    folded = ([word.lower().strip() for word in side] for side in (gold_words, words))
    for change, gold_start, gold_end, start, end in _changes(*folded):
        gold_pieces.append(("".join(gold_words[gold_start:gold_end]), change != "equal"))
        pieces.append(("".join(words[start:end]), change != "equal"))
    return [piece for piece in gold_pieces if piece[0]], [piece for piece in pieces if piece[0]]
