"""Rows in order of a score, with equal scores grouped so that their order cannot matter."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .evidence import Floats


def opens_run(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Which values differ from the one before."""
    opens = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=opens[1:])
    return opens


class ScoreOrder:
    """The rows that have a score, highest first. Sorting happens once, however many weightings follow."""

    def __init__(self, scores: Floats, marked: NDArray[np.bool_], weight: Floats | None, *, split_ties: bool) -> None:
        """Sort the rows. `split_ties` makes every row a group of its own, in input order."""
        rows = np.flatnonzero(~np.isnan(scores))
        self.rows = rows[np.argsort(-scores[rows], kind="stable" if split_ties else None)]
        self.scores, self._marked = scores.take(self.rows), marked.take(self.rows)
        self._weight = np.ones(len(self.rows), bool) if weight is None else weight.take(self.rows)
        self._starts = None  # Where each group starts, unless every row is one.
        if not split_ties and not (opens_group := opens_run(self.scores)).all():
            self._starts = np.flatnonzero(opens_group)
            self.scores = self.scores[self._starts]

    def counts(self, weights: NDArray[Any] | None = None) -> tuple[Floats, Floats]:
        """Each group's rows and its `marked` rows, each counted as often as its weight says."""
        each = self._weight if weights is None else self._weight * weights.take(self.rows)
        return self._by_group(each), self._by_group(each * self._marked)

    def _by_group(self, counts: NDArray[Any]) -> Floats:
        return counts.astype(float) if self._starts is None else np.add.reduceat(counts, self._starts, dtype=float)
