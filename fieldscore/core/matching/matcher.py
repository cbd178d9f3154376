"""A matcher says whether two well-formed values count as the same: alone, in lists and in line items alike."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .assignment import maximise
from .verdicts import DIFFERENT, EQUAL, ITEMS_MATCH, WITHIN_OPTIONS, Verdict


class Matcher:
    """Decides whether two values match. Define `same`, and every pair of values is compared with it."""

    is_equality = False  # Whether only equal values match, so that each value can be its own class.

    def same(self, gold: Any, answer: Any) -> bool:
        raise NotImplementedError

    def key(self, value: Any) -> Hashable:
        """A key such that values with the same key match the same things. Only one of them is then compared."""
        return value

    def classes(self, values: Sequence[Any]) -> Sequence[Hashable] | None:
        """A class for each value, equal exactly where two of them match. None if matching is no equivalence."""
        return None

    def judge(self, gold: Any, answer: Any) -> Verdict:
        return EQUAL if gold == answer else WITHIN_OPTIONS if self.same(gold, answer) else DIFFERENT

    def table(self, golds: Sequence[Any], answers: Sequence[Any]) -> NDArray[np.bool_]:
        """Which answers match which golds, with a row for each gold."""
        (rows, row_of), (columns, column_of) = self._distinct(golds), self._distinct(answers)
        matches = np.array([[self.same(gold, answer) for answer in columns] for gold in rows], bool)
        return matches.reshape(len(rows), len(columns))[np.ix_(row_of, column_of)]

    def pair_off(self, golds: Sequence[Any], answers: Sequence[Any]) -> tuple[int, Verdict]:
        """The most pairs that two lists' items can make one to one, and the verdict to give if all are paired."""
        by_answer = self.table(golds, answers).T

        def neighbours(answer: int, among: set[int]) -> Iterator[int]:
            return (gold for gold in np.flatnonzero(by_answer[answer]).tolist() if gold in among)

        partner: dict[int, int] = {}
        maximise(partner, set(range(len(golds))), range(len(answers)), neighbours)
        return len(partner), ITEMS_MATCH

    def _distinct(self, values: Sequence[Any]) -> tuple[list[Any], NDArray[np.intp]]:
        keys = list(map(self.key, values))
        one_of_each = dict(zip(keys, values, strict=True))
        position = {key: at for at, key in enumerate(one_of_each)}
        return list(one_of_each.values()), np.array([position[key] for key in keys], np.intp)


class KeyMatcher(Matcher):
    """Two values match if they have one `key`, by default if they are equal. No pair needs comparing."""

    def same(self, gold: Any, answer: Any) -> bool:
        return self.key(gold) == self.key(answer)

    def classes(self, values: Sequence[Any]) -> Sequence[Hashable] | None:
        return list(map(self.key, values))

    def judge(self, gold: Any, answer: Any) -> Verdict:
        return EQUAL if gold == answer or self.key(gold) == self.key(answer) else DIFFERENT

    def table(self, golds: Sequence[Any], answers: Sequence[Any]) -> NDArray[np.bool_]:
        codes: dict[Hashable, int] = {}
        rows, columns = ([codes.setdefault(self.key(each), len(codes)) for each in side] for side in (golds, answers))
        return np.equal.outer(np.array(rows, np.int32), np.array(columns, np.int32))

    def pair_off(self, golds: Sequence[Any], answers: Sequence[Any]) -> tuple[int, Verdict]:
        return (Counter(map(self.key, golds)) & Counter(map(self.key, answers))).total(), ITEMS_MATCH
