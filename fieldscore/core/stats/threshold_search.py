"""The search for a review threshold, on plain arrays."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ..judging.evidence import Codes, Floats, Mask

# Shares of the answers. A search stops at its first failure, and the most confident few are too few to pass.
_STARTS = (0.25, 0.6, 0.85)
_SLIGHT = 0.25  # Of the error allowed. Mistakes that pass at any threshold hardly hinder a search below this.


@dataclass(frozen=True)
class Cuts:
    """What is accepted at each distinct finite confidence, highest first. Counts are weighted."""

    total: float
    unavoidable: float  # Mistakes that pass at any threshold.
    confidence: Floats
    accepted: Floats
    errors: Floats
    largest: Floats  # The most that one document has accepted.
    weights_squared: Floats
    # Sums over documents, of products of a document's accepted answers and its errors among them.
    accepted_squared: Floats
    errors_squared: Floats
    errors_by_accepted: Floats

    @classmethod
    def of(cls, confidence: Floats, wrong: Mask, document: Codes, weights: Floats | None = None) -> "Cuts":
        weights = np.ones(len(confidence)) if weights is None else np.asarray(weights, np.float64)
        rows = np.flatnonzero((confidence > -np.inf) & (weights > 0))
        rows = rows[np.argsort(-confidence[rows])]
        confidence, document, weight = confidence[rows], document[rows], weights[rows]
        error = weight * wrong[rows]
        order = np.argsort(document, kind="stable")
        first = np.searchsorted(document[order], document[order])
        # What each row's own document had accepted, and got wrong, before that row.
        accepted, errors = np.empty((2, len(rows)))
        for before, step in ((accepted, weight[order]), (errors, error[order])):
            running = step.cumsum() - step
            before[order] = running - running[first]
        squares = (weight**2, weight * (2 * accepted + weight), error * (2 * errors + error))
        products = (*squares, errors * weight + error * (accepted + weight))
        sums = (weight.cumsum(), error.cumsum(), np.maximum.accumulate(accepted + weight), *map(np.cumsum, products))
        last = np.flatnonzero((confidence != np.append(confidence[1:], np.nan)) & np.isfinite(confidence))
        totals = float(weights.sum()), float(error[np.isposinf(confidence)].sum())
        return cls(*totals, confidence[last], *(each[last] for each in sums))

    @property
    def coverage(self) -> Floats:
        return self.accepted / self.total

    @property
    def error(self) -> Floats:
        return self.errors / self.accepted

    @property
    def documents(self) -> Floats:
        """How many equally large documents the accepted answers are worth (Kish, Survey Sampling, 1965)."""
        return self.accepted**2 / self.accepted_squared

    @property
    def unseen(self) -> Floats:
        """The size of a document that was not seen: between the largest one's and that of the average answer's.

        In benchmarks/threshold_simulation.py the smaller breaks the promise, and the larger accepts far less.
        """
        return np.sqrt(self.largest * self.accepted_squared / self.accepted)

    def flawless_bound(self, level: float) -> Floats:
        """The bound if there were no error at all: Clopper and Pearson's, since whole documents may fail."""
        return 1 - (1 - level) ** (1 / self.documents)

    def bound(self, level: float) -> Floats:
        """The error's one-sided upper bound: the gamma bound of Fay and Feuer (Statistics in Medicine 16, 1997).

        Its variance here is the cluster-robust one (Liang and Zeger, Biometrika 73, 1986). Where they add one unseen
        event of the largest weight, half of a large unseen document is added, all wrong, as Jeffreys's prior would.
        The bound is never less than it would be with no error at all, or if answers failed independently.
        """
        unseen = self.unseen
        total = self.accepted + unseen / 2
        rate = (self.errors + unseen / 2) / total
        spread = self.errors_squared - 2 * rate * self.errors_by_accepted + rate**2 * self.accepted_squared
        by_document = _gamma_quantile(rate, (spread + (unseen * (1 - rate)) ** 2 / 2).clip(0) / total**2, level)
        answers = self.accepted**2 / self.weights_squared
        rate = (self.error * answers + 1) / (answers + 1)
        by_answer = _gamma_quantile(rate, (rate * (1 - rate)).clip(0) / (answers + 2), level)
        return np.maximum.reduce([by_document, by_answer, self.flawless_bound(level)]).clip(self.error, 1)


def _gamma_quantile(mean: Floats, variance: Floats, level: float) -> Floats:
    """By Wilson and Hilferty's cube. A few bad documents skew the error, and a normal curve would put it too low."""
    skew = variance / (3 * mean) ** 2
    return mean * (1 - skew + NormalDist().inv_cdf(level) * np.sqrt(skew)) ** 3


@dataclass(frozen=True)
class Search:
    """`start` and `chosen` index `cuts` and `bound`."""

    cuts: Cuts
    bound: Floats
    level: float  # Of each test: stricter than was asked for when the search has several starts.
    start: int | None  # None when the documents are too few for any cut to pass, even with no mistake.
    chosen: int | None

    @property
    def threshold(self) -> float | None:
        return None if self.chosen is None else float(self.cuts.confidence[self.chosen])

    @property
    def last_tried(self) -> float | None:
        """The threshold or, if there is none, the confidence at which the search failed."""
        at = self.start if self.chosen is None else self.chosen
        return None if at is None else float(self.cuts.confidence[at])


def search_cuts(cuts: Cuts, max_error: float, level: float = 0.95) -> Search:
    """The lowest confidence that keeps the error among accepted answers to `max_error`, with certainty `level`.

    This is Learn then Test with fixed-sequence testing (Angelopoulos, Bates, Candès, Jordan and Lei, 2021,
    arXiv:2110.01052): confidences are tested downward until one fails, so the many tests need no correction.
    """
    if not len(cuts.confidence):
        return Search(cuts, np.empty(0), level, None, None)
    starts = np.searchsorted(cuts.accepted, np.multiply(_STARTS, cuts.accepted[-1]))
    # Mistakes that always pass weigh most at a high threshold, so a search could fail there and yet hold lower down.
    # It then has several starts, which share the risk by Bonferroni's rule.
    if cuts.unavoidable <= _SLIGHT * max_error * cuts.accepted[starts[0]]:
        starts = starts[:1]
    if (count := len(np.unique(starts))) > 1:
        level = 1 - (1 - level) / count
    bound = cuts.bound(level)
    enough = np.flatnonzero(cuts.flawless_bound(level) > max_error).max(initial=-1) + 1
    if enough == len(bound):
        return Search(cuts, bound, level, None, None)
    starts = starts.clip(enough)
    failures = np.flatnonzero(np.append(bound > max_error, True))
    ends = failures[np.searchsorted(failures, starts)]
    passed = ends[ends > starts]
    return Search(cuts, bound, level, int(starts[0]), int(passed.max()) - 1 if len(passed) else None)
