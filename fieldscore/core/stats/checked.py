"""Answers that are known to be right or wrong, as thresholds, policies and audits all see them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ..fields.field import Field
from ..judging.evidence import Codes, Floats, Mask
from ..judging.rows import Item
from ..judging.table import Table
from ..matching.verdicts import CORRECT_NULL, MISSED, Reason

KINDS = VALUE, NULL = "value", "null"  # A promise holds for each on its own, or easy nulls would pay for wrong values.


@dataclass(frozen=True)
class Checked:
    """Parallel arrays with an entry for each scored field. A case's entries are together."""

    confidence: Floats  # NaN and minus infinity are always reviewed. Infinity passes at any threshold.
    wrong: Mask
    is_null: Mask  # A value that was left out of a list with other items is not.
    weight: Floats  # The field's weight, over its chance of being checked.
    case_weight: Floats  # Its case's, as a whole. It is 0 if nobody knows whether the case has a mistake.
    is_lost: Mask  # Its line item was left out.
    field: Codes
    case: Codes
    document: Codes
    field_names: Sequence[str]

    @classmethod
    def of(cls, table: Table, confidence: Floats) -> "Checked":
        """A table's scored rows as production would act on them, given a confidence for each of all its rows.

        Line items that are not there, rightly or not, reach a reviewer only through a confidence of the list's own.
        """
        case_weight = _case_weights(table)
        table, confidence = table.take(table.scored), confidence[table.scored]
        evidence, verdicts = table.evidence, table.evidence.verdicts
        lost = (Reason.ITEM_MISSED, Reason.ITEM_UNCOUNTED)
        is_lost = verdicts.column([each.code in lost for each in verdicts.values], bool)[table.row]
        is_list = evidence.fields.column([each.record is not None for each in evidence.fields.values], bool)[table.row]
        always_passes = np.isnan(confidence) & (is_lost | is_list & table.has(CORRECT_NULL))
        is_null = table.has(CORRECT_NULL, MISSED) & ~is_lost
        if (reviewable := is_lost & ~always_passes).any():
            is_null[reviewable] = _are_of_null_lists(table.take(reviewable))
        codes, names = table.column("field")
        return cls(
            confidence=np.where(always_passes, np.inf, confidence),
            wrong=~table.exact,
            is_null=is_null,
            weight=np.ones(len(table)) if table.weight is None else table.weight,
            case_weight=case_weight[table.case],
            is_lost=is_lost,
            field=codes,
            case=table.case,
            document=table.document,
            field_names=names,
        )

    def is_of(self, kind: str) -> Mask:
        return self.is_null if kind == NULL else ~self.is_null

    def take(self, rows: Mask | Codes) -> "Checked":
        arrays = (each.name for each in fields(self) if each.name != "field_names")
        return replace(self, **{name: getattr(self, name)[rows] for name in arrays})

    def share(self, marked: Mask, among: Mask) -> float | None:
        """The weighted share of the entries `among` that are `marked`. None if there are none."""
        total = self.weight[among].sum()
        return float(self.weight[among & marked].sum() / total) if total else None

    def by_case(self) -> tuple["Checked", Codes]:
        """An entry for each case, to review it whole, and the position of each field's case among those.

        A case has its lowest confidence, is wrong if any field is, and is null if all are.
        """
        opens_case = np.diff(self.case, prepend=-1) != 0
        first = np.flatnonzero(opens_case)
        cases = self.take(first)
        if len(first):
            cases = replace(
                cases,
                confidence=np.minimum.reduceat(self.confidence, first),
                wrong=np.logical_or.reduceat(self.wrong, first),
                is_null=np.logical_and.reduceat(self.is_null, first),
                weight=cases.case_weight,
            )
        return cases, opens_case.cumsum() - 1


def _case_weights(table: Table) -> Floats:
    """People stop at a document's first mistake, so a partly checked one counts if it has any, and otherwise not."""
    cases, verdicts = len(table.evidence.cases), table.evidence.verdicts
    if table.sample_weight is None:
        return np.ones(cases)
    weights = np.zeros(cases)
    np.maximum.at(weights, table.case[table.scored], table.sample_weight[table.scored])
    is_unlabelled = (
        verdicts.column([each.code is Reason.NOT_LABELLED for each in verdicts.values], bool)[table.row] & ~table.scored
    )
    has_weight = True if table.weight is None else table.weight > 0
    unlabelled, wrong = (
        np.bincount(table.case, rows, cases) for rows in (is_unlabelled & has_weight, table.scored & ~table.exact)
    )
    return np.where((unlabelled > 0) & (wrong == 0), 0, weights)


def _are_of_null_lists(lost: Table) -> list[bool]:
    """For rows of line items that were left out, whether the answer left out the whole list."""
    evidence = lost.evidence

    def list_of(item: Item) -> tuple[int, Field, Item | None]:
        return int(evidence.case_of_row[item.start]), item.field, item.parent

    def outermost_lost(item: Item | None) -> Item:
        assert item
        return outermost_lost(item.parent) if item.parent and item.parent.answer_position is None else item

    filled = {list_of(item) for item in evidence.items if item.answer_position is not None and item.start < item.end}
    return [list_of(outermost_lost(evidence.item_of(row))) not in filled for row in lost.row.tolist()]
