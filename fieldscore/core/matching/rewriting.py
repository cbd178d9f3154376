"""Texts that match once a field's options have rewritten them."""

import re
import string
from collections.abc import Callable, Hashable, Sequence
from functools import cache, lru_cache
from operator import indexOf
from typing import Any
from unicodedata import category, normalize

from .matcher import KeyMatcher
from .normalising import plain_text
from .verdicts import CORRECT, DIFFERENT, EQUAL, EQUAL_NORMALISED, Reason, Verdict, shared_verdict

Step = tuple[str, Callable[[str], str]]  # The option as a reason names it, and what it does.
# Latin, Greek, Cyrillic, Hebrew and Arabic marks. Those of other scripts are vowels, and no accents.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670]")
_STROKED = str.maketrans("øØłŁđĐħĦ", "oOlLdDhH")


@cache
def _is_kept(character: str) -> bool:
    return character not in string.punctuation and not category(character).startswith("P")


def single_spaced(text: str) -> str:
    return " ".join(text.split())


IGNORABLE: dict[str, Callable[[str], str]] = {
    "case": str.casefold,
    "accents": lambda text: normalize("NFC", _ACCENTS.sub("", normalize("NFD", text))).translate(_STROKED),
    "spaces": lambda text: "".join(plain_text(text).split()),
    "punctuation": lambda text: "".join(filter(_is_kept, plain_text(text))),
}


def stages(text: str, steps: Sequence[Step]) -> list[str]:
    """The text before the steps, and after each of them."""
    texts = [single_spaced(text)]
    for _, step in steps:
        texts.append(single_spaced(step(texts[-1])))
    return texts


class SameText(KeyMatcher):
    """Texts that are the same letter for letter, but for runs of white space."""

    def key(self, value: str) -> Hashable:
        return single_spaced(value)

    def judge(self, gold: str, answer: str) -> Verdict:
        return EQUAL if gold == answer else EQUAL_NORMALISED if self.same(gold, answer) else DIFFERENT


class Rewritten(KeyMatcher):
    """Another matcher, after some steps. Long tables repeat their values, so each is rewritten once.

    If the steps remove spaces, words are counted after `word_steps` instead, which keep them.
    """

    def __init__(self, inner: KeyMatcher, steps: Sequence[Step], word_steps: Sequence[Step] | None = None) -> None:
        self.inner, self.steps, self.word_steps = inner, steps, word_steps
        self._read = lru_cache(maxsize=1 << 16)(self._stages_and_key)

    def _stages_and_key(self, value: str) -> tuple[list[str], Hashable]:
        texts = stages(value, self.steps)
        return texts, self.inner.key(texts[-1])

    def text(self, value: str) -> str:
        return self._read(value)[0][-1]

    def words(self, value: str) -> str:
        return self.text(value) if self.word_steps is None else stages(value, self.word_steps)[-1]

    def key(self, value: Any) -> Hashable:
        return self._read(value)[1]

    def judge(self, gold: str, answer: str) -> Verdict:
        if gold == answer:
            return EQUAL
        (golds, gold_key), (answers, key) = self._read(gold), self._read(answer)
        if key != gold_key:
            by_words = self.inner.judge(self.words(gold), self.words(answer))
            return DIFFERENT if by_words.outcome == CORRECT else by_words
        if taken := indexOf(map(self.inner.same, golds, answers), True):
            return shared_verdict(CORRECT, 1.0, Reason.EQUAL_BY_OPTION, (self.steps[taken - 1][0],))
        return EQUAL_NORMALISED

    def pair_off(self, golds: Sequence[str], answers: Sequence[str]) -> tuple[int, Verdict]:
        matched, verdict = super().pair_off(golds, answers)
        if matched == len(golds) == len(answers):
            for taken in range(len(self.steps) + 1):
                sides = ([self._read(each)[0][taken] for each in side] for side in (golds, answers))
                if KeyMatcher.pair_off(self.inner, *sides)[0] == matched:
                    return matched, items_match_by(self.steps[taken - 1][0]) if taken else verdict
        return matched, verdict


def items_match_by(option: str) -> Verdict:
    return shared_verdict(CORRECT, 1.0, Reason.ITEMS_MATCH_BY_OPTION, (option,))
