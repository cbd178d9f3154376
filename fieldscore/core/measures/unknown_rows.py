"""Bounds on a measure where some sampled answers have no label: each may be right, or wrong (Manski, 1989)."""

from dataclasses import replace
from itertools import product

import numpy as np

from ..judging.evidence import Mask
from ..judging.table import Table
from ..matching.verdicts import CORRECT, CORRECT_NULL, EXACT_OUTCOMES, HALLUCINATED, MISSED, WRONG
from .measure import Measure


def supposing(table: Table, of_values: int = WRONG, of_nulls: int = MISSED, rows: Mask | None = None) -> Table:
    """The table with these outcomes for its unknown rows, or for those of them among `rows`."""
    rows = table.unknown if rows is None else table.unknown & rows
    if (sample := table.evidence.sample) is None or (weight := table.sample_weight) is None or not rows.any():
        return table
    outcome = np.where(rows, np.where(sample.is_answered[table.row], of_values, of_nulls), table.outcome).astype(
        np.uint8
    )
    # The labelled rows stood for the skipped ones too, and now need not.
    skipped, labelled = weight[rows & ~sample.is_unseen[table.row]].sum(), weight[table.scored].sum()
    kept = max(1 - skipped / labelled, 1e-6) if labelled else 1.0
    own = weight * kept if sample.as_asked is None else sample.as_asked[table.row]
    supposed = {
        "gold_null": np.where(rows, np.isin(outcome, (CORRECT_NULL, HALLUCINATED)), table.gold_null),
        "in_gold": table.in_gold | rows,
        "sample_weight": np.where(rows, weight, own),
    }
    return replace(
        table,
        outcome=outcome,
        partial=np.where(rows, np.isin(outcome, EXACT_OUTCOMES), table.partial),
        confidence=np.where(rows, sample.confidence[table.row], table.confidence),
        supposed={**table.supposed, **supposed},
    )


def worst_and_best(measure: Measure, table: Table, rows: Mask | None = None) -> tuple[Table, Table]:
    """The tables in which the unknown rows hurt the measure most, and help it most."""
    if table.evidence.sample is None or not measure.needs_labels or not table.unknown.any():
        return table, table
    outcomes = product((CORRECT, WRONG, HALLUCINATED), (CORRECT_NULL, MISSED))
    values = [(measure(each), each) for each in (table, *(supposing(table, *pair, rows) for pair in outcomes))]
    ranked = sorted(
        ((value, each) for value, each in values if value is not None), key=lambda pair: measure.sign * pair[0]
    )
    return (ranked[0][1], ranked[-1][1]) if ranked else (table, table)
