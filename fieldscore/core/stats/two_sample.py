"""The difference between two independent samples of documents, by MOVER (Newcombe, 1998; Zou and Donner, 2008).

Each sample's own interval says how far its measure may be off in either direction, and those distances add in squares.
The p-value is the smallest alpha whose interval leaves out 0, so the two always agree.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from ..judging.table import Table
from ..measures.measure import Measure
from ..measures.unknown_rows import worst_and_best
from .intervals import DIGITS, Interval, Margin, QuantileMargin, margin_of
from .jackknife import spread_of_rate
from .sums import Sums

_SMALLEST_P, _LARGEST_P = 1e-12, 0.999
_HALVINGS = 36  # Of the range of log p, which gives p to nine digits.


@dataclass(frozen=True)
class Estimate:
    """A measure in one sample. `lowest` and `highest` differ where some answers are not known to be right or wrong."""

    value: float
    lowest: Margin | QuantileMargin
    highest: Margin | QuantileMargin

    @classmethod
    def of(cls, measure: Measure, table: Table) -> "Estimate | None":
        """None if the measure is undefined."""
        if (value := measure(table)) is None:
            return None
        margins = [margin_of(measure, each) for each in dict.fromkeys(worst_and_best(measure, table))][:: measure.sign]
        return cls(value, margins[0], margins[-1])

    @classmethod
    def of_rate(cls, sums: Sums) -> "Estimate":
        margin = Margin(sums.rate, spread_of_rate(sums))
        return cls(margin.value, margin, margin)

    def interval(self, level: float) -> Interval:
        return self.lowest.interval(level)[0], self.highest.interval(level)[1]


@dataclass(frozen=True)
class TwoSampleTest:
    """One measure's difference between two sets of documents."""

    ours: Estimate
    theirs: Estimate

    is_unchanged = False  # Other documents cannot show that nothing changed.

    @property
    def difference(self) -> float:
        return round(self.ours.value - self.theirs.value, DIGITS + 2) + 0.0

    def interval(self, alpha: float) -> Interval:
        """The differences that the test does not reject at `alpha`."""
        return _least_lead(self.ours, self.theirs, alpha), 0.0 - _least_lead(self.theirs, self.ours, alpha)

    def rejects(self, alpha: float) -> bool:
        higher, lower = (self.ours, self.theirs) if self.difference > 0 else (self.theirs, self.ours)
        return _least_lead(higher, lower, alpha) > 0

    @cached_property
    def p_value(self) -> float:
        if not self.rejects(_LARGEST_P):
            return 1.0
        low, high = _SMALLEST_P, _LARGEST_P
        for _ in range(_HALVINGS):
            middle = math.sqrt(low * high)
            low, high = (low, middle) if self.rejects(middle) else (middle, high)
        return high


def _partly_pooled(own: Margin | QuantileMargin, other: Margin | QuantileMargin) -> Margin | QuantileMargin:
    """The margin, with its variance raised toward the pooled one if it has the fewer documents.

    A small sample often lacks the rare large document, and then looks steadier than the larger one shows it to be.
    The pooled variance itself overstates what one such document can do to a small sample, and leaves no power. So
    this takes the geometric mean of the two, as chosen in benchmarks/unpaired.py.
    """
    if not (isinstance(own, Margin) and isinstance(other, Margin)) or own.spread.documents >= other.spread.documents:
        return own
    if not (_scale(own) and _scale(other)):
        return own
    few, many = own.spread.documents, other.spread.documents
    theirs = other.spread.variance * _scale(own) / _scale(other)
    pooled = (few**2 * own.spread.variance + many**2 * theirs) / (few + many) / few
    variance = max(own.spread.variance, math.sqrt(own.spread.variance * pooled))
    return replace(own, spread=replace(own.spread, variance=variance))


def _scale(margin: Margin) -> float:
    """A bounded measure's variance goes with p(1 - p), which its interval already allows for."""
    low, high = margin.bounds
    return 1.0 if math.isinf(high) else (margin.value - low) * (high - margin.value)


def _least_lead(first: Estimate, second: Estimate, alpha: float) -> float:
    """The low end of the interval of `first - second`."""
    ours, theirs = _partly_pooled(first.lowest, second.highest), _partly_pooled(second.highest, first.lowest)
    reach = math.hypot(ours.value - ours.interval(1 - alpha)[0], theirs.interval(1 - alpha)[1] - theirs.value)
    return round(ours.value - theirs.value - reach, DIGITS) + 0.0
