"""Comparing numbers, within a tolerance or to some decimals."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .assignment import first_fit, match_sorted
from .matcher import Matcher
from .rules import FLOAT_NOISE, STRICT, Rules
from .verdicts import DIFFERENT, EQUAL, ITEMS_MATCH, WITHIN_OPTIONS, WITHIN_TOLERANCE, Verdict

Number = int | float
_LARGEST_EXPONENT = 400  # Past any float. Expanding a Decimal such as 1e999999999 would take minutes.


def as_number(value: Any) -> Number | None:
    """A finite number, as an int if it is whole."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if math.isfinite(value) else None
    if isinstance(value, int):
        return None if isinstance(value, bool) else value
    if isinstance(value, str):  # Early, since testing for a Fraction goes through its abstract base classes.
        return None
    if isinstance(value, Decimal) and value.is_finite() and abs(value.adjusted()) <= _LARGEST_EXPONENT:
        value = Fraction(value)
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 or abs(value) > 2**53 else as_number(float(value))
    return None


def _close(first: Number, second: Number, rel_tol: float, abs_tol: float) -> bool:
    if rel_tol <= FLOAT_NOISE and isinstance(first, int) and isinstance(second, int):
        return abs(first - second) <= abs_tol  # Whole numbers have no rounding noise to forgive.
    return math.isclose(first, second, rel_tol=rel_tol, abs_tol=abs_tol)


class CloseNumbers(Matcher):
    """Numbers within a tolerance. Those that match one number form a range, so sorting replaces comparing pairs."""

    def __init__(
        self, rules: Rules, decimals: int | None = None, rel_tol: float | None = None, abs_tol: float | None = None
    ) -> None:
        self.rules, self.decimals, self.rel_tol, self.abs_tol = rules, decimals, rel_tol, abs_tol
        self.has_tolerance = rel_tol is not None or abs_tol is not None
        self.has_precision = self.has_tolerance or decimals is not None
        self.is_equality = rel_tol == abs_tol == 0 and decimals is None

    def same(self, gold: Number, answer: Number) -> bool:
        try:
            if not self.has_precision:
                return _close(gold, answer, self.rules.rel_tol, self.rules.abs_tol)
            if self.decimals is not None and self._rounded(gold) == self._rounded(answer):
                return True
            # Asking for an absolute tolerance must not keep the default 0.1% alive beside it.
            rel_tol = FLOAT_NOISE if self.rel_tol is None else self.rel_tol
            abs_tol = self.rules.abs_tol if self.abs_tol is None else self.abs_tol
            if self.abs_tol and not (isinstance(gold, int) and isinstance(answer, int)):
                abs_tol += 2 * math.ulp(max(abs(gold), abs(answer)))  # So that 1.01 is within 0.01 of 1, as on paper.
            return self.has_tolerance and _close(gold, answer, rel_tol, abs_tol)
        except OverflowError:
            return gold == answer

    def _rounded(self, number: Number) -> Number:
        return round(float(number) if self.rules.rounds_as_floats else number, self.decimals)

    def judge(self, gold: Number, answer: Number) -> Verdict:
        if answer == gold:
            return EQUAL
        if not self.same(gold, answer):
            return DIFFERENT
        if self.has_precision:
            return WITHIN_OPTIONS
        return EQUAL if _EQUAL_NUMBERS.same(gold, answer) else WITHIN_TOLERANCE

    def classes(self, values: Sequence[Number]) -> Sequence[Number] | None:
        """A class for each run of neighbours that match. None if the two ends of some run do not."""
        ordered = sorted(values)
        first = dict(zip(ordered, ordered, strict=True))
        for before, value in pairwise(ordered):
            if self.same(before, value):
                first[value] = first[before]
                if not self.same(first[value], value):
                    return None
        return list(map(first.__getitem__, values))

    def table(self, golds: Sequence[Number], answers: Sequence[Number]) -> NDArray[np.bool_]:
        ordered = sorted(set(answers))
        rank = {answer: at for at, answer in enumerate(ordered)}

        def matching_run(gold: Number) -> tuple[int, int]:
            start = bisect_left(ordered, True, key=lambda answer: answer >= gold or self.same(gold, answer))
            return start, bisect_left(ordered, True, start, key=lambda answer: not self.same(gold, answer))

        runs = {gold: matching_run(gold) for gold in set(golds)}
        start, end = np.array([runs[gold] for gold in golds], np.int32).reshape(-1, 2).T
        ranks = np.array([rank[answer] for answer in answers], np.int32)
        return np.less_equal.outer(start, ranks) & np.greater.outer(end, ranks)

    def pair_off(self, golds: Sequence[Number], answers: Sequence[Number]) -> tuple[int, Verdict]:
        ordered = sorted(golds), sorted(answers)
        matched = (
            first_fit(golds, answers, self.same) if self.rules.pairs_greedily else match_sorted(*ordered, self.same)
        )
        needs_tolerance = not self.has_precision and match_sorted(*ordered, _EQUAL_NUMBERS.same) < matched
        return matched, WITHIN_TOLERANCE if needs_tolerance else ITEMS_MATCH


_EQUAL_NUMBERS = CloseNumbers(STRICT)
