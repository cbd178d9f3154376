"""Answers that are known to be right or wrong, as thresholds, policies and audits all see them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ..judging.evidence import Codes, Floats, Mask

KINDS = VALUE, NULL = "value", "null"  # A promise holds for each on its own, or easy nulls would pay for wrong values.


@dataclass(frozen=True)
class Checked:
    """Parallel arrays with an entry for each scored field. A case's entries are together."""

    confidence: Floats  # NaN is always reviewed. Infinity always passes, as a line item that was left out does.
    wrong: Mask
    is_null: Mask  # A value that was left out of a list with other items is not.
    weight: Floats  # The field's weight, over its chance of being checked.
    field: Codes
    case: Codes
    document: Codes
    field_names: Sequence[str]

    def is_of(self, kind: str) -> Mask:
        return self.is_null if kind == NULL else ~self.is_null

    def take(self, rows: Mask | Codes) -> "Checked":
        arrays = (each.name for each in fields(self) if each.name != "field_names")
        return replace(self, **{name: getattr(self, name)[rows] for name in arrays})

    def share(self, marked: Mask, among: Mask) -> float | None:
        """The weighted share of the entries `among` that are `marked`. None if there are none."""
        total = self.weight[among].sum()
        return float(self.weight[among & marked].sum() / total) if total else None

    def by_case(self, case_weights: Floats | None = None) -> tuple["Checked", Codes]:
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
                weight=np.ones(len(first)) if case_weights is None else case_weights[cases.case],
            )
        return cases, opens_case.cumsum() - 1
