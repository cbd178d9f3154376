"""What each cause of mistakes costs."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..judging.causes import Cause
from ..judging.evidence import Floats
from ..judging.table import Table

_MOST_MISTAKES = 20_000  # Past this, the rules would take longer than scoring, and a random sample is taken.


class CauseCost(NamedTuple):
    """The mistakes that have one cause."""

    rows: Table
    costs: Floats  # The share of the headline that each loses.
    stands_for: float  # How many mistakes each is, which is 1 unless they are a sample.


def costs_of_causes(table: Table) -> dict[Cause, CauseCost]:
    """The causes, costliest first. Their costs add up to all that the headline lacks."""
    return table.remembered("causes", lambda: _costs(table))


def _costs(table: Table) -> dict[Cause, CauseCost]:
    weight, family = table.scored * (1.0 if table.weight is None else table.weight), table.column("family")[0]
    totals, wrong = np.bincount(family, weight), np.flatnonzero((weight > 0) & ~table.exact)
    costs, stands_for = np.zeros(len(table)), max(len(wrong) / _MOST_MISTAKES, 1)
    costs[wrong] = weight[wrong] / totals[family[wrong]] / np.count_nonzero(totals)
    if stands_for > 1:
        lacking, wrong = costs.sum(), np.sort(np.random.default_rng(0).choice(wrong, _MOST_MISTAKES, replace=False))
        costs *= lacking / costs[wrong].sum()
    by_cause: dict[Cause, list[int]] = defaultdict(list)
    for at, row in zip(wrong.tolist(), table.row[wrong].tolist(), strict=True):
        by_cause[table.evidence.causes[row] or Cause.OTHER].append(at)
    ranked = sorted(by_cause.items(), key=lambda pair: -costs[pair[1]].sum())
    return {cause: CauseCost(table.take(np.array(own)), costs[own], stands_for) for cause, own in ranked}
