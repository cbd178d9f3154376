"""What each cause of mistakes costs."""

import numpy as np

from ..judging.evidence import Floats
from ..judging.table import Table


def costs_of_rows(table: Table) -> Floats:
    """The share of the headline that each row loses. They add up to all that it lacks."""
    weight, family = table.scored * (1.0 if table.weight is None else table.weight), table.column("family")[0]
    totals = np.bincount(family, weight)
    return weight * ~table.exact / np.where(totals, totals, 1)[family] / (np.count_nonzero(totals) or 1)


def costs_of_causes(table: Table) -> dict[str, float]:
    """The share of the headline that each cause loses, the most first."""
    codes, causes = table.column("cause")
    costs = np.bincount(codes + 1, costs_of_rows(table), len(causes) + 1)[1:]
    return {causes[at]: float(costs[at]) for at in np.argsort(-costs, kind="stable") if costs[at]}
