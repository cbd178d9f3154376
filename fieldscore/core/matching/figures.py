"""Whether two passages that share most of their words also give the same figures."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from .normalising import UNSPACED, plain_text

_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_FIGURE = re.compile(r"\d+(?:[.a-z]\d+)*")
_WORD = rf"{_FIGURE.pattern}|[{UNSPACED}]|[^\W\d{UNSPACED}]+"  # Compiled at first use, since that is slow.
_PROBE = 24  # Characters from the middle of one text, to find where it lies in the other.
_MOST_ALIGNED = 5_000  # Words. Aligning takes quadratic time, so longer texts must have all their figures in common.


def figures_agree(gold: str, answer: str) -> bool:
    """Whether no figure is changed, added or left out. A passage may still start or end at another word.

    >>> [figures_agree("In 2019 it rose by 5.2%", each) for each in ("it rose by 5.2%", "In 2019 it rose by 52%")]
    [True, False]
    """
    if _only_ends_differ(gold, answer) or digits(gold) == digits(answer):
        return True
    ours, theirs = (re.findall(_WORD, _plain(text)) for text in (gold, answer))
    if max(len(ours), len(theirs)) > _MOST_ALIGNED:
        return False
    edits = SequenceMatcher(None, ours, theirs).get_opcodes()
    return all(
        _digits_among(ours[start:end]) == _digits_among(theirs[their_start:their_end])
        for at, (edit, start, end, their_start, their_end) in enumerate(edits)
        if edit == "replace" or 0 < at < len(edits) - 1
    )


def middle_of(text: str) -> str:
    """The middle of a text, which another excerpt of the same passage is likely to contain."""
    return text[max(0, (len(text) - _PROBE) // 2) :][:_PROBE]


def _only_ends_differ(gold: str, answer: str) -> bool:
    """Whether both are cut at spaces from one text. Most pairs are, and this is far quicker than aligning words."""
    middle = max(0, (len(answer) - _PROBE) // 2)
    if (found := gold.find(middle_of(answer))) < 0:
        return False
    earlier, later, shift = (gold, answer, found - middle) if found >= middle else (answer, gold, middle - found)
    rest = earlier[shift:]
    longer, shared = (rest, later) if len(rest) > len(later) else (later, rest)
    ends = earlier[shift - 1] if shift else " ", longer[len(shared) : len(shared) + 1] or " "
    return longer.startswith(shared) and "".join(ends).isspace()


@lru_cache(maxsize=1024)
def digits(text: str) -> str:
    """A text's figures run together, with their decimal marks."""
    return "".join(_FIGURE.findall(_plain(text))) if _FIGURE.search(text) or not text.isascii() else ""


def figures(text: str) -> set[str]:
    return set(_FIGURE.findall(_plain(text)))


def _plain(text: str) -> str:
    return _THOUSANDS.sub("", plain_text(text)).lower().replace(",", ".")


def _digits_among(words: list[str]) -> str:
    return "".join(word for word in words if word[0].isdecimal())
