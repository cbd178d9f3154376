"""The measures of line items as wholes. An item inside another counts as part of that one."""

from typing import NamedTuple

import numpy as np

from ..judging.evidence import Mask
from ..judging.score_order import opens_run
from ..judging.table import Table
from ..matching.verdicts import FAILED, HALLUCINATED, INVALID
from .measure import Terms, rate


class Rows(NamedTuple):
    """Masks over the table. Each line item is marked on one of its scored rows."""

    in_gold: Mask
    predicted: Mask
    whole_in_gold: Mask
    whole_predicted: Mask
    paired: Mask


def rows_of(table: Table) -> Rows:
    def mark() -> Rows:
        if not table.evidence.has_rows:
            return Rows(*[np.zeros(len(table), bool)] * len(Rows._fields))
        codes, traits = table.evidence.whole_rows.codes[table.row], _traits(table)
        first = table.scored & (codes >= 0)
        first[first] = opens_run(codes[first])
        in_gold, answered, whole_in_gold, whole_predicted = traits[:, codes] & first
        # Where the whole list is malformed, each gold item has a wrong one in its place.
        predicted = answered | (first & table.has(INVALID, HALLUCINATED))
        return Rows(in_gold, predicted, whole_in_gold, whole_predicted, in_gold & answered)

    return table.remembered("rows", mark)


def _traits(table: Table) -> Mask:
    def list_them() -> Mask:
        items = table.evidence.whole_rows.values
        return np.array(
            [
                [each.gold is not None for each in items],
                [each.answer_position is not None for each in items],
                [each.is_gold_whole for each in items],
                [each.is_answer_whole for each in items],
            ],
            bool,
        )

    return table.evidence.remembered("traits of rows", list_them)


def within_paired_rows(table: Table) -> Table:
    """The table without lost and invented line items, whose values would seem to be missed or invented ones."""
    if not table.evidence.has_rows:
        return table
    codes = table.evidence.whole_rows.codes[table.row]
    in_gold, answered = _traits(table)[:2]
    return table.take((codes < 0) | (in_gold & answered)[codes])


@rate(title="Row precision", better="higher", unit="row", denominator="predicted line items")
def row_precision(table: Table) -> Terms:
    """Line items with every field right, of those that were predicted."""
    return rows_of(table).whole_predicted, rows_of(table).predicted


@rate(title="Row recall", better="higher", unit="row", denominator="the gold's line items")
def row_recall(table: Table) -> Terms:
    """Line items with every field right, of those in the gold."""
    return rows_of(table).whole_in_gold, rows_of(table).in_gold


@rate(
    title="Row F1",
    better="higher",
    unit="row",
    denominator="the mean of the predicted line items and the gold's",
    line=8,
    gloss="line items with every field right",
)
def row_f1(table: Table) -> Terms:
    """The harmonic mean of row precision and row recall."""
    rows = rows_of(table)
    if not table.evidence.has_rows:
        return rows.in_gold, rows.in_gold
    return rows.whole_in_gold / 2 + rows.whole_predicted / 2, rows.in_gold / 2 + rows.predicted / 2


@rate(
    title="Invented rows",
    better="lower",
    unit="row",
    denominator="predicted line items",
    line=9,
    gloss="predicted rows like none in the gold",
)
def row_invented(table: Table) -> Terms:
    """Predicted line items that pair with none in the gold."""
    rows = rows_of(table)
    return rows.predicted & ~rows.paired, rows.predicted


@rate(
    title="Lost rows",
    better="lower",
    unit="row",
    denominator="the gold's line items, but for failed ones",
    line=10,
    gloss="gold rows like none predicted",
)
def row_lost(table: Table) -> Terms:
    """The gold's line items that pair with no predicted one."""
    rows = rows_of(table)
    judged = rows.in_gold & ~table.has(FAILED)
    return judged & ~rows.paired, judged
