"""Confidence intervals for one system's measures."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real
from statistics import NormalDist

import numpy as np

from ..base.errors import InputError, require
from ..base.wording import show
from ..judging.evidence import Codes, Floats
from ..judging.table import Table
from ..measures.measure import Measure
from ..measures.unknown_rows import worst_and_best
from .jackknife import Spread, left_out, spread_of_rate, strata_of
from .sums import sums_of

Interval = tuple[float, float]

DIGITS = 10  # Beyond these lies only the order in which floats were added.


def check_level_and_seed(level: object, seed: object = 0) -> None:
    if not isinstance(level, Real) or not 0.5 <= float(level) <= 0.999:
        raise InputError(f"level must be from 0.5 to 0.999, such as 0.95, but is {show(level)}.")
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"seed must be a whole number, 0 or more, but is {show(seed)}.")


@dataclass(frozen=True)
class Margin:
    """An estimate, with what gives its interval at any level."""

    value: float
    spread: Spread
    bounds: Interval = (0.0, 1.0)
    noise: float = 0.0  # By which it may be biased upward.

    def interval(self, level: float) -> Interval:
        low, high = interval_around(self.value, self.spread, level, self.bounds)
        return max(round(low - self.noise, DIGITS), self.bounds[0]) if self.noise else low, high


@dataclass(frozen=True, eq=False)
class QuantileMargin:
    """As `Margin`, for a quantile of these values."""

    value: float
    values: Floats
    document: Codes
    share: float
    bounds: Interval

    def interval(self, level: float) -> Interval:
        low, high = _order_statistics(self.values, self.document, self.share, level)
        return min(self.value, max(low, self.bounds[0])), max(self.value, min(high, self.bounds[1]))


def interval_of(measure: Measure, table: Table, level: float) -> Interval | None:
    """None if the measure is undefined. With unknown rows, it reaches from their worst outcomes to their best."""
    if measure(table) is None:
        return None
    ends = [end for each in {*worst_and_best(measure, table)} for end in margin_of(measure, each).interval(level)]
    return min(ends), max(ends)


def margin_of(measure: Measure, table: Table) -> Margin | QuantileMargin:
    estimate = measure(table) or 0.0
    if measure.terms:
        strata = table.evidence.remembered("strata", lambda: strata_of(table.evidence))
        spread = spread_of_rate(sums_of(measure, table), strata)
        if table.sample_weight is not None and measure.needs_labels:
            # A few heavy labels that all happen to be right show no variance, so it is worth at most Kish's number.
            weights = measure.terms(table)[1]
            labels = float(weights.sum() ** 2 / (weights**2).sum())
            spread = replace(spread, rows=labels, documents=min(spread.documents, labels), is_count=True)
        return Margin(estimate, spread, measure.range)
    if measure.quantile_of:
        share, values = measure.quantile_of[0], measure.quantile_of[1](table)
        known = ~np.isnan(values)
        return QuantileMargin(estimate, values[known], table.document[known], share, measure.range)
    found = left_out(measure, table)
    return Margin(estimate, found.spread, measure.range, found.noise)


def json_ends(interval: Interval | None) -> list[float | None] | None:
    """JSON has no infinity, so an end without a bound is null."""
    return None if interval is None else [end if math.isfinite(end) else None for end in interval]


def _order_statistics(values: Floats, document: Codes, share: float, level: float) -> Interval:
    """The distribution-free interval of a quantile (Thompson, 1936). An end that no value can bound is infinite.

    The number of values below the true quantile is binomial. Values of one document may all be alike, so together they
    count as one trial, by Kish's effective sample size.
    """
    trials = len(values) ** 2 // int((np.bincount(document) ** 2).sum())
    at_most = require("scipy.special", "Computing intervals").bdtr(np.arange(trials + 1), trials, share)
    tail = (1 - level) / 2
    ranks = np.searchsorted(at_most, tail, "right"), np.searchsorted(at_most, 1 - tail) + 1
    ordered = np.concatenate(([-math.inf], np.sort(values), [math.inf]))
    low, high = (float(ordered[min(math.ceil(rank * len(values) / trials), len(values) + 1)]) for rank in ranks)
    return low, high


def interval_around(estimate: float, spread: Spread, level: float, bounds: Interval = (0.0, 1.0)) -> Interval:
    """Korn and Graubard's interval for a measure with two bounds, and Student's for any other."""
    if not spread.freedom:
        return bounds
    floor, width = bounds[0], bounds[1] - bounds[0]
    student = require("scipy.special", "Computing intervals").stdtrit(spread.freedom, (1 + level) / 2)
    if math.isinf(width):
        low, high = (estimate + side * student * math.sqrt(spread.variance) for side in (-1, 1))
    else:
        ends = _korn_graubard((estimate - floor) / width, spread.variance / width**2, spread, student, level)
        low, high = (floor + width * end for end in ends)
    low, high = (round(float(end), DIGITS) for end in (max(low, bounds[0]), min(high, bounds[1])))
    return min(estimate, low), max(estimate, high)


def _korn_graubard(share: float, variance: float, spread: Spread, student: float, level: float) -> Interval:
    """Clopper and Pearson's interval for as many independent trials as the variance is worth (Korn and Graubard, 1998).

    No end is better than that of as many flawless documents, which is the binomial's mid-p bound.
    """
    flawless = (1 - level) ** (1 / spread.documents)
    if not 0 < share < 1:
        return (0.0, 1 - flawless) if share <= 0 else (flawless, 1.0)
    trials = share * (1 - share) / variance if variance else spread.rows
    trials *= (NormalDist().inv_cdf((1 + level) / 2) / student) ** 2
    trials = min(trials, spread.rows) if spread.is_count else trials
    beta, hits, tail = require("scipy.special", "Computing intervals").betaincinv, share * trials, (1 - level) / 2
    low, high = beta(hits, trials - hits + 1, tail), beta(hits + 1, trials - hits, 1 - tail)
    return min(low, flawless), max(high, 1 - flawless)
