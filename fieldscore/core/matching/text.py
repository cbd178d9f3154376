"""Comparing texts by their words."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from .matcher import KeyMatcher, Matcher
from .normalising import differ_in_lower_case, has_unsure_letters, shared_tokens
from .verdicts import DIFFERENT, EQUAL, EQUAL_NORMALISED, Verdict, words_differ


class SameWords(KeyMatcher):
    """Texts that are equal once normalised. Shared words earn partial credit."""

    def __init__(self, tokens: Callable[[str], list[str]]) -> None:
        self.tokens = tokens

    def key(self, value: str) -> Hashable:
        return tuple(self.tokens(value))

    def judge(self, gold: str, answer: str) -> Verdict:
        if answer == gold:
            return EQUAL
        gold_tokens, answer_tokens = self.tokens(gold), self.tokens(answer)
        if answer_tokens == gold_tokens:
            return EQUAL_NORMALISED
        return words_differ(shared_tokens(gold_tokens, answer_tokens), len(gold_tokens), len(answer_tokens))


class SameWordsInAnyCase(SameWords):
    """`SameWords` for `strict_tokens`. It also tells apart two small letters that share one capital."""

    def same(self, gold: str, answer: str) -> bool:
        return super().same(gold, answer) and not differ_in_lower_case(gold, answer)

    def judge(self, gold: str, answer: str) -> Verdict:
        verdict = super().judge(gold, answer)
        return DIFFERENT if verdict is EQUAL_NORMALISED and differ_in_lower_case(gold, answer) else verdict

    def classes(self, values: Sequence[str]) -> Sequence[Hashable] | None:
        return None if has_unsure_letters("".join(values)) else super().classes(values)

    def table(self, golds: Sequence[str], answers: Sequence[str]) -> NDArray[np.bool_]:
        matches = super().table(golds, answers)
        if has_unsure_letters("".join((*golds, *answers))):
            for row, column in np.argwhere(matches).tolist():
                matches[row, column] = not differ_in_lower_case(golds[row], answers[column])
        return matches

    def pair_off(self, golds: Sequence[str], answers: Sequence[str]) -> tuple[int, Verdict]:
        by_keys = not has_unsure_letters("".join((*golds, *answers)))
        return super().pair_off(golds, answers) if by_keys else Matcher.pair_off(self, golds, answers)


class SameChoice(SameWords):
    """Choices, which match only themselves, even if two normalise alike, as `A+` and `A-` may."""

    def key(self, value: str) -> Hashable:
        return value

    def judge(self, gold: str, answer: str) -> Verdict:
        as_text = super().judge(gold, answer)
        return DIFFERENT if as_text is EQUAL_NORMALISED else as_text
