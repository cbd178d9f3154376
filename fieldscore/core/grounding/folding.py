"""Text without its letter case, spacing and style of marks, and the way back to the text as it was."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from ..fields.mentions.searchable import UNSPACED, Span
from ..matching.normalising import PLAIN_MARKS

# Spaces that say nothing: repeated, after a hyphen inside a word, or where a script has none.
_IDLE_SPACES = re.compile(f" (?:(?<=  )|(?<=\\w- )(?= *\\w)|(?<=[{UNSPACED}] )(?= *[{UNSPACED}])) *")
# What a model adds or drops as it joins lines: commas and stops after words, and hyphens inside them.
_IDLE_MARKS = re.compile(f" ?(?<![,.;])[,.;]++(?= |$)|(?<=[^\\W\\d])- *(?=[^\\W\\d])|{_IDLE_SPACES.pattern}")
_IS_UNSPACED = re.compile(f"[{UNSPACED}\u1100-\u11ff]").match  # Korean joins its particles to the word.
_INSIDE_A_NUMBER = re.compile(r"(?<=\d)[.,:/-]\d|(?<=\d[.,:/-])\d")


@lru_cache(maxsize=8192)
def _folded(character: str) -> str:
    kind = unicodedata.category(character)
    if character.isspace() or kind == "Cf":
        return "" if kind == "Cf" else " "
    if character in "İı":
        return "i"
    # Symbols keep their form, or ™ would run into the word before it.
    form = unicodedata.normalize("NFKD" if kind[0] in "LP" or kind == "Nd" else "NFD", character)
    return form.translate(PLAIN_MARKS).casefold()


def _spread(text: str) -> str:
    return text.translate({ord(character): _folded(character) for character in set(text)})


def _is_of_word(character: str) -> bool:
    return (character.isalnum() or unicodedata.category(character)[0] == "M") and not _IS_UNSPACED(character)


class Folded:
    def __init__(self, text: str, *, without_marks: bool = False) -> None:
        self._given, self._spread, self._idle = text, _spread(text), _IDLE_MARKS if without_marks else _IDLE_SPACES
        self._text = self._idle.sub("", self._spread)

    @cached_property
    def _origins(self) -> NDArray[np.int32]:
        """For each folded character, the position of the one that it came from."""
        origins = np.arange(len(self._given), dtype=np.int32)
        if uneven := [each for each in set(self._given) if len(_folded(each)) != 1]:
            lengths = np.ones(len(origins), np.intp)
            for found in re.finditer(f"[{re.escape(''.join(uneven))}]", self._given):
                lengths[found.start()] = len(_folded(found[0]))
            origins = origins.repeat(lengths)
        kept = np.ones(len(origins), bool)
        for gap in self._idle.finditer(self._spread):
            kept[gap.start() : gap.end()] = False
        return origins[kept]

    def spans(self, words: str) -> Iterator[Span]:
        """Where the words occur as whole words, as positions in the original text."""
        wanted = self._idle.sub("", _spread(words)).strip()
        start = self._text.find(wanted) if wanted else -1
        while start >= 0:
            end = start + len(wanted)
            if is_whole := self._is_boundary(start) and self._is_boundary(end):
                yield int(self._origins[start]), int(self._origins[end - 1]) + 1
            start = self._text.find(wanted, end if is_whole else start + 1)

    def _is_boundary(self, at: int) -> bool:
        if not 0 < at < len(self._text):
            return True
        if _is_of_word(self._text[at - 1]) and _is_of_word(self._text[at]):
            return False
        if inside := _INSIDE_A_NUMBER.match(self._text, at):
            # A hyphen before a gap may be the minus that ends a credit, as in 317.28-.
            return self._given[self._origins[inside.end() - 1] - 1].isspace()
        return bool(self._origins[at - 1] != self._origins[at])
