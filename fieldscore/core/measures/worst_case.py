"""Failed cases at their worst, so that failing a case never helps in a gate or a comparison.

A failed case has invented nothing and missed nothing, so most measures leave it out or even gain by it. Decisions use
worst-case imputation (Manski, 1989): each of its fields gets the answer that hurts the measure most. A list could be
of any length, so it is taken to be as long as the gold's.
"""

from dataclasses import replace

import numpy as np

from ..judging.evidence import Mask
from ..judging.table import Table
from ..matching.verdicts import HALLUCINATED, INVALID, MISSED
from .measure import Measure

_SURER_THAN_ANY = np.nextafter(1.0, 2.0)
_EXTREME = np.finfo(float).max


def at_worst(measure: Measure, table: Table, failed: Mask) -> Table:
    """The table with the `failed` cases answered as badly as can be. It is `table` itself if that is no worse."""
    return worst_table(measure, table, failed) if failed.any() and measure(table) is not None else table


def worst_table(measure: Measure, table: Table, failed: Mask) -> Table:
    """As `at_worst`, also where the failures leave the measure undefined."""
    rows = failed.take(table.case) & table.in_gold
    if not rows.any():
        return table
    candidates = [table, *(_answered(table, rows, outcome) for outcome in (MISSED, INVALID))]
    if (items := rows & ~table.gold_null & table.in_line_item).any():
        candidates += [_with_other_items(each, items) for each in candidates[1:]]
    return min(candidates, key=lambda candidate: round(measure.sign * (measure(candidate) or 0.0), 12))


def _answered(table: Table, rows: Mask, outcome: int) -> Table:
    """The table with a value invented for each null of `rows`, and `outcome` for the rest, at full confidence."""
    nulls = table.gold_null
    return replace(
        table,
        outcome=np.where(rows, np.where(nulls, HALLUCINATED, outcome), table.outcome).astype(np.uint8),
        confidence=np.where(rows, _SURER_THAN_ANY, table.confidence),
        p_null=np.where(rows, np.where(nulls, -_EXTREME, _EXTREME), table.p_null),
    )


def _with_other_items(table: Table, items: Mask) -> Table:
    """The table with these items unlike any in the gold, so that each value is missed and another is invented."""
    positions = np.repeat(np.arange(len(table)), 1 + items)
    padded, is_copy = table.take(positions), np.diff(positions, prepend=-1) == 0
    outcome = np.where(is_copy, HALLUCINATED, np.where(items[positions], MISSED, padded.outcome)).astype(np.uint8)
    supposed = {**padded.supposed, "gold_null": padded.gold_null | is_copy, "in_gold": padded.in_gold & ~is_copy}
    return replace(padded, outcome=outcome, p_null=np.where(is_copy, -_EXTREME, padded.p_null), supposed=supposed)


def without_invented_items(table: Table, cases: Mask) -> Table:
    """The table without those cases' invented items, or a rival that failed them would seem to err less."""
    invented = cases.take(table.case) & ~table.in_gold
    return table.take(~invented) if invented.any() else table
