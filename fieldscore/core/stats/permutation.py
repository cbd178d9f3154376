"""The paired permutation test (Fisher, 1935; Pitman, 1937), and the interval that inverting it gives (Hartigan, 1969).

If two systems are equally good, it is chance which of them got which result on a document. The p-value is how often
swapping results, document by document, gives a difference as large as the one that was seen.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np

from ..judging.evidence import Codes, Floats
from ..judging.table import Table
from ..measures.measure import Measure
from .intervals import DIGITS, Interval, interval_of
from .jackknife import LeftOut, left_out
from .sums import Sums, share_above, sums_of

_ENUMERATED = 13  # So many documents are swapped in every way, and the test is exact if no more differ.
_SWAPS = 2**_ENUMERATED
_SWAPPED = 64  # Those that differ most. What swapping the others adds is normal, by the central limit theorem.
_NOISE = 1e-12
_MOST_CARRIERS = 3


@dataclass(frozen=True)
class PairedTest:
    """One measure's difference between two systems."""

    difference: float
    p_value: float
    is_unchanged: bool  # No document differs.
    spread: float  # The standard deviation of the difference under swapping.
    carriers: tuple[tuple[int, float], ...]  # A few documents that make most of the gain or loss, with their shares.
    _lowest: Floats  # The smallest true differences that a swap would leave as extreme as the data, ascending,
    _highest: Floats  # and the largest, descending.

    def interval(self, alpha: float) -> Interval:
        """The differences that the test does not reject at `alpha`. It holds 0 unless the p-value is less."""
        if self.is_unchanged:
            return 0.0, 0.0
        at = math.ceil(round(alpha * _SWAPS / 2, DIGITS)) - 1
        low, high = self._lowest[at], self._highest[at]
        if at == 0 and self.p_value < 1:  # Beyond the swaps that were made: Miettinen's test-based interval.
            reach = abs(self.difference) * _z(alpha) / _z(self.p_value)
            low, high = self.difference - reach, self.difference + reach
        return min(self.difference, round(float(low), DIGITS)) + 0.0, max(
            self.difference, round(float(high), DIGITS)
        ) + 0.0


@dataclass(frozen=True)
class _QuantileTest(PairedTest):
    """The test is of a share of documents, so its own interval is not in the quantile's unit."""

    _measure: Measure
    _tables: tuple[Table, Table]

    def interval(self, alpha: float) -> Interval:
        """The two quantiles' own intervals, joined by MOVER (Zou and Donner, 2008). The test decides about 0."""
        if self.is_unchanged:
            return 0.0, 0.0
        ours, theirs = (
            np.abs(np.subtract(interval_of(self._measure, table, 1 - alpha) or (), self._measure(table) or 0.0))
            for table in self._tables
        )
        low, high = self.difference - math.hypot(ours[0], theirs[1]), self.difference + math.hypot(ours[1], theirs[0])
        if round(self.p_value - alpha, DIGITS) >= 0:
            return min(low, 0.0), max(high, 0.0)
        return (max(low, 0.0), high) if self.difference > 0 else (low, min(high, 0.0))


def _z(p_value: float) -> float:
    return -NormalDist().inv_cdf(p_value / 2)


def value_of(measure: Measure, table: Table) -> float | None:
    """A system is compared with many others."""
    return table.remembered(measure, lambda: measure(table))


def paired_test(measure: Measure, ours: Table, theirs: Table, alpha: float, seed: int) -> PairedTest | None:
    """None if the measure is undefined for either. Intervals can then be had for `alpha` or less."""
    value, baseline = value_of(measure, ours), value_of(measure, theirs)
    if value is None or baseline is None:
        return None
    if measure.terms:
        difference = float(beyond_rounding(value, baseline))
        return compare_rates(sums_of(measure, ours), sums_of(measure, theirs), difference, alpha, seed)
    if measure.quantile_of:
        return _compare_quantiles(measure, ours, theirs, value - baseline, alpha, seed)
    return _compare_pseudo_values(left_out(measure, ours), left_out(measure, theirs), alpha, seed)


def compare_rates(ours: Sums, theirs: Sums, difference: float, alpha: float, seed: int) -> PairedTest:
    """Swapping a document swaps its numerators and its denominators."""
    group, document, parts, wholes = _side_by_side(ours, theirs)
    totals, sizes = (np.array([np.bincount(group, side) for side in each]) for each in (parts, wholes))
    groups, pooled = totals.shape[1], totals.sum(axis=0) / sizes.sum(axis=0)
    more_parts, more_wholes = (beyond_rounding(*each) for each in (parts, wholes))
    share = 1 / (sizes.sum(axis=0)[group] * groups)
    gains = 2 * (more_parts - pooled[group] * more_wholes) * share  # Exactly so where the denominators agree.

    def lost_by_swapping(swaps: "_Swaps", chosen: Codes) -> Floats:
        column = np.full(document.max() + 1, -1)
        column[chosen] = np.arange(len(chosen))
        cells = np.flatnonzero(column[document] >= 0)
        uneven = np.unique(group[cells][more_wholes[cells] != 0])
        is_uneven = np.isin(group[cells], uneven)
        lost = swaps.sums(np.bincount(column[document[cells]], gains[cells] * ~is_uneven).astype(float))
        for each in uneven:
            own = cells[group[cells] == each]
            part, whole = (
                swaps.sums(np.bincount(column[document[own]], more[own]).astype(float))
                for more in (more_parts, more_wholes)
            )
            after = [
                _rate(totals[at, each] + way * part, sizes[at, each] + way * whole, pooled[each])
                for at, way in ((0, -1), (1, 1))
            ]
            lost += ((after[0] - after[1])[0] - (after[0] - after[1])) / 2 / groups
        return lost

    by_document = (np.bincount(document, each).astype(float) for each in (gains, wholes.sum(axis=0) * share))
    is_ratio = bool(more_wholes.any())
    return _test(difference, next(by_document), next(by_document), alpha, seed, lost_by_swapping if is_ratio else None)


def beyond_rounding(ours: Any, theirs: Any) -> Floats:
    """The difference of two sums, or 0 where only the order of their terms could have made it."""
    return np.where(np.isclose(ours, theirs, rtol=_NOISE, atol=0), 0.0, np.subtract(ours, theirs))


def _rate(part: Floats, whole: Floats, if_undefined: float) -> Floats:
    return np.divide(part, whole, out=np.full(len(part), if_undefined), where=whole > _NOISE)


def _side_by_side(ours: Sums, theirs: Sums) -> tuple[Codes, Codes, Floats, Floats]:
    """The cells of either: their groups and documents, and a row of numerators and of denominators for each system."""
    if ours.labels == theirs.labels and all(
        map(np.array_equal, (ours.group, ours.document), (theirs.group, theirs.document))
    ):
        return ours.group, ours.document, np.array([ours.part, theirs.part]), np.array([ours.whole, theirs.whole])
    code = {label: at for at, label in enumerate(sorted({*ours.labels, *theirs.labels}))}
    documents = max(ours.document.max(), theirs.document.max()) + 1
    keys = [
        np.array([code[label] for label in each.labels])[each.group] * documents + each.document
        for each in (ours, theirs)
    ]
    cells = np.union1d(*keys)
    parts, wholes = np.zeros((2, 2, len(cells)))
    for side, (each, own) in enumerate(zip((ours, theirs), keys, strict=True)):
        at = np.searchsorted(cells, own)
        parts[side, at], wholes[side, at] = each.part, each.whole
    return *np.divmod(cells, documents), parts, wholes


def _compare_quantiles(
    measure: Measure, ours: Table, theirs: Table, difference: float, alpha: float, seed: int
) -> PairedTest:
    """A document's result is whether it lies above the two systems' joint quantile, as in Mood's median test."""
    assert measure.quantile_of
    share, values_of = measure.quantile_of
    values = values_of(ours), values_of(theirs)
    reach = min(share, 1 - share) / 2
    below, joint, above = np.nanquantile(np.concatenate(values), [share - reach, share, share + reach])
    sums = [share_above(own, joint, table) for own, table in zip(values, (ours, theirs), strict=True)]
    change = sums[0].rate - sums[1].rate
    test = compare_rates(sums[0], sums[1], change, alpha, seed)
    agrees = change * difference > 0
    our_sorted, their_sorted = (np.sort(each[~np.isnan(each)]) for each in values)
    is_unchanged = np.array_equal(our_sorted, their_sorted)
    scale = difference / change if agrees else max(float(above - below), _NOISE) / (2 * reach)
    found = difference, test.p_value if agrees else 1.0, is_unchanged, test.spread * scale
    return _QuantileTest(*found, (), test._lowest, test._highest, measure, (ours, theirs))


def _compare_pseudo_values(ours: LeftOut, theirs: LeftOut, alpha: float, seed: int) -> PairedTest:
    """For a measure that ranks fields, a document's result is its jackknife pseudo-value (Tukey, 1958)."""
    difference, weights = ours.estimate - theirs.estimate, (ours.rows + theirs.rows) / (ours.rows + theirs.rows).sum()
    gains = (difference - (ours.values - theirs.values)) * (1 - weights)
    test = _test(difference, gains + weights * (difference - gains.sum()), weights, alpha, seed, None)
    return replace(test, carriers=())  # A block is no document.


class _Swaps:
    """Ways of swapping some documents. The first swaps none."""

    def __init__(self, seed: int) -> None:
        random = np.random.default_rng(seed)
        is_swapped = random.integers(2, size=(_SWAPS, _SWAPPED))
        is_swapped[:, :_ENUMERATED] = np.arange(_SWAPS)[:, None] >> np.arange(_ENUMERATED) & 1
        is_swapped[0] = 0
        self._bytes = np.packbits(is_swapped, axis=1).T.astype(np.intp, order="C")
        self._bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(float)
        self.normals = random.standard_normal((2, _SWAPS))

    def sums(self, values: Floats) -> Floats:
        """For each way, the sum of the swapped documents' values. Eight at a time are looked up in a table."""
        eights = np.append(values, np.zeros(-len(values) % 8)).reshape(-1, 8)
        tables = np.einsum("ij,kj->ik", eights, self._bits)
        return sum((table.take(own) for table, own in zip(tables, self._bytes, strict=False)), np.zeros(_SWAPS))


_swaps = lru_cache(maxsize=2)(_Swaps)


def _test(
    difference: float,
    gains: Floats,
    weights: Floats,
    alpha: float,
    seed: int,
    lost_by_swapping: Callable[[_Swaps, Codes], Floats] | None,
) -> PairedTest:
    """`gains` are what each document adds to the difference, and `weights` its share of the measure."""
    way, gains = -1.0 if difference < 0 else 1.0, np.where(np.abs(gains) < _NOISE / 100, 0, gains)
    differing, spread = int(np.count_nonzero(gains)), math.sqrt((gains**2).sum())
    if not differing:
        return PairedTest(
            difference, 1.0, abs(difference) < _NOISE, 0.0, (), *np.zeros((2, math.ceil(alpha * _SWAPS / 2)))
        )
    # By size alone, so that the order of the cases has no say.
    order = np.lexsort([-np.round(key, 14) for key in (gains * way, weights, np.abs(gains))])
    chosen, others = order[:_SWAPPED], order[_SWAPPED:]
    swaps = _swaps(seed)
    lost = way * (lost_by_swapping(swaps, chosen) if lost_by_swapping else swaps.sums(gains[chosen]))
    swapped = swaps.sums(weights[chosen])
    if weights[others].any():
        more = _sums_of_halves(way * gains[others], weights[others], swaps.normals)
        lost[1:] += more[0][1:]
        swapped[1:] += more[1][1:]
    lost[np.abs(lost) < _NOISE] = 0
    as_extreme = int(np.count_nonzero(lost <= 0))
    p_value = min(1.0, 2 * as_extreme / _SWAPS)
    if as_extreme == 1:  # Only the data themselves. The normal curve's tail is the heavier of the two.
        p_value = min(
            p_value, max(math.erfc(abs(gains.sum()) / spread / math.sqrt(2)), 2.0 ** (1 - min(differing, 50)))
        )
    # A true difference of this size would leave a swap exactly as extreme as the data.
    kept, is_swap = math.ceil(alpha * _SWAPS / 2), swapped > 0
    shifts = np.sort(lost[is_swap] / swapped[is_swap])
    unbounded = np.full(_SWAPS - len(shifts), np.inf)
    ends = np.concatenate([-unbounded, shifts])[:kept], np.concatenate([unbounded, shifts[::-1]])[:kept]
    lowest, highest = (way * end for end in ends[:: int(way)])
    return PairedTest(difference, p_value, False, spread, _carriers(way * gains, weights), lowest, highest)


def _sums_of_halves(gains: Floats, weights: Floats, normals: Floats) -> tuple[Floats, Floats]:
    """What the gains and the weights of a random half of these documents add up to."""
    gain_size, weight_size = math.sqrt((gains**2).sum()), math.sqrt((weights**2).sum())
    shared = (gains * weights).sum() / gain_size if gain_size else 0.0
    weight_noise = shared * normals[0] + math.sqrt(max(weight_size**2 - shared**2, 0)) * normals[1]
    return (gains.sum() + gain_size * normals[0]) / 2, np.maximum(weights.sum() + weight_noise, 0) / 2


def _carriers(gains: Floats, weights: Floats) -> tuple[tuple[int, float], ...]:
    """The fewest documents that make half of all gains, if they are few, and few beside the others."""
    most = min(_MOST_CARRIERS, int(np.count_nonzero(weights)) // 5)
    largest = np.argsort(-gains, kind="stable")[:most]
    shares = gains[largest] / max(gains[gains > 0].sum(), _NOISE)
    enough = np.flatnonzero(shares.cumsum() >= 0.5)
    return tuple(zip(largest[: enough[0] + 1].tolist(), shares.tolist(), strict=False)) if len(enough) else ()
