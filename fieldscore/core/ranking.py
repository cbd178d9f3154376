"""Rows in order of a score, with equal scores grouped so that their order cannot matter."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def opens_run(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Which values differ from the one before."""
    opens = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=opens[1:])
    return opens


class Ranking:
    """The rows that have a score, highest first. Sorting happens once, however many weightings follow."""

    def __init__(self, scores: NDArray[np.float64], *, split_ties: bool) -> None:
        """`split_ties` makes every row a group of its own, in input order."""
        rows = np.flatnonzero(~lacking) if (lacking := np.isnan(scores)).any() else None
        order = np.argsort(-(scores if rows is None else scores[rows]), kind="stable" if split_ties else None)
        self.rows = order if rows is None else rows[order]
        self.scores = scores.take(self.rows)
        self._starts = None  # Where each group starts, unless every row is one.
        if not split_ties and not (opens_group := opens_run(self.scores)).all():
            self._starts = np.flatnonzero(opens_group)
            self.scores = self.scores[self._starts]

    def count(self, chosen: NDArray[np.bool_], weights: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
        """How many `chosen` rows each group has, each counted as often as its weight says."""
        counts = chosen.take(self.rows).astype(np.float64)
        if weights is not None:
            counts *= weights.take(self.rows)
        return self._by_group(counts)

    def sizes(self, weights: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
        """As `count`, of all rows."""
        return self._by_group(np.ones(len(self.rows)) if weights is None else weights.take(self.rows))

    def _by_group(self, counts: NDArray[np.float64]) -> NDArray[np.float64]:
        return counts if self._starts is None else np.add.reduceat(counts, self._starts)
