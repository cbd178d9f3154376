"""The probability of a value, and of null in its place, from the log-probabilities of a reply's tokens.

Servers disagree on how to spell a token that holds part of a character, and some lose a token's leading space. So
tokens are matched to the reply by their *marks*, the visible ASCII characters, of which JSON's structure is made.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from fieldscore.runner.spans import Span

_VISIBLE = range(0x21, 0x7F)
_NOT_MARKS = bytes(byte for byte in range(256) if byte not in _VISIBLE)
_NULL = re.compile(rb"null|\[\]|(?:n|nu|nul)\Z")
_VALUE = re.compile(rb'["{\[0-9-]|true|false|(?:t|tr|tru|f|fa|fal|fals)\Z')
_MORE_DIGITS = re.compile(rb"[0-9.]")
_UNDECIDED = (b"", b"[")

Token = dict[str, Any]


def _spelling(token: Token) -> bytes:
    return bytes(token["bytes"]) if token.get("bytes") else token["token"].encode("utf-8", "replace")


def _marks(spelling: bytes) -> bytes:
    return spelling.translate(None, _NOT_MARKS)


def _probability(token: Token) -> float:
    logprob = token["logprob"]
    if logprob is None:  # How llama.cpp writes minus infinity.
        return 0.0
    if not logprob < 1e-3:
        raise ValueError("a raw logit, or NaN")
    return math.exp(min(logprob, 0.0))


def _options(token: Token) -> Iterator[tuple[bytes, float]]:
    """The chosen token, which a grammar may have forced from outside the likeliest, and its listed rivals."""
    chosen = _spelling(token)
    yield chosen, _probability(token)
    for rival in token.get("top_logprobs") or ():
        if (spelling := _spelling(rival)) != chosen:
            yield spelling, _probability(rival)


class Tokens:
    """A reply's tokens, lined up with its object. Raises ValueError if they do not spell it."""

    def __init__(self, tokens: list[Token], text: str, whole: Span) -> None:
        self._tokens = tokens
        marks = [_marks(_spelling(token)) for token in tokens]
        self._stream = b"".join(marks)
        self._ends = list(accumulate(map(len, marks)))
        self._starts = [0, *self._ends[:-1]]
        # The tokens may also cover reasoning, which comes first and may hold a draft of the same object.
        found = self._stream.rindex(_marks(text[whole.start : whole.end].encode("utf-8", "replace")))
        counts = accumulate(("!" <= character <= "~" for character in text[whole.start : whole.end]), initial=found)
        self._mark_at = dict(enumerate(counts, whole.start))

    def probability(self, span: Span) -> float:
        """The probability of the value as it is written, whatever spacing follows it."""
        start, end = self._mark_at[span.start], self._mark_at[span.end]
        first, last = bisect_right(self._ends, start - 1) + 1, bisect_left(self._ends, end)
        if self._ends[first - 1] > start:  # The colon's token holds the value's start too.
            first -= 1
        return math.prod(map(_probability, self._tokens[first:last])) * self._ending(last, end)

    def _ending(self, last: int, end: int) -> float:
        token, is_number = self._tokens[last], self._stream[end - 1 : end].isdigit()
        spelling = _spelling(token)
        size = [at for at, byte in enumerate(spelling, 1) if byte in _VISIBLE][end - self._starts[last] - 1]
        if not is_number:
            return min(1.0, sum(p for option, p in _options(token) if option[:size] == spelling[:size]))
        if size < len(spelling):
            return _probability(token)
        # No character closes a number, so 12 is also the choice not to write 125.
        goes_on = sum(p for option, p in _options(self._tokens[last + 1]) if _MORE_DIGITS.match(option))
        return _probability(token) * max(0.0, 1 - goes_on)

    def p_null(self, span: Span) -> float | None:
        """The share of null and `[]` among the ways to begin this value, or None if the server lists no rivals.

        The choice can take several tokens, as in `":`, ` [`, `]`, and each may have a rival that settles it.
        """
        colon = self._mark_at[span.start] - 1
        p_null, p_open = 0.0, 1.0
        for at in range(bisect_right(self._ends, colon), len(self._tokens)):
            null, value, undecided = self._choice(at, colon)
            if not self._tokens[at].get("top_logprobs") or not (total := null + value + undecided):
                return None
            p_null += p_open * null / total
            p_open *= undecided / total
            if self._stream[colon + 1 : self._ends[at]] not in _UNDECIDED:
                break
        return min(p_null, 1.0)

    def _choice(self, at: int, colon: int) -> tuple[float, float, float]:
        """How likely this token was to begin null, to begin a value, and to leave it as open as it did."""
        start, chosen = self._starts[at], self._stream[colon + 1 : self._ends[at]]
        lead, before = self._stream[start : colon + 1], self._stream[colon + 1 : start]
        is_spaced = _spelling(self._tokens[at]).startswith(b" ")
        null = value = undecided = 0.0
        for option, p in _options(self._tokens[at]):
            if not (marks := _marks(option)).startswith(lead):
                continue
            written = before + marks[len(lead) :]
            if written == chosen and chosen in _UNDECIDED:
                undecided += p
            elif _NULL.match(written):
                null += p
            # Where ` null` is one token, a lone space is how a number begins.
            elif _VALUE.match(written) or (option == b" " and is_spaced):
                value += p
        return null, value, undecided
