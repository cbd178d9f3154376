"""The table of verdicts, one row a field. Every measure and view reads it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..answers.table import NotARecord
from ..base.limits import MAX_LIST_ITEMS
from ..base.memory import Remembers
from ..grounding.places import Places
from ..labels.gold import accepted
from ..matching.rules import Rules
from ..matching.verdicts import EXACT_OUTCOMES, OUTCOMES, UNSCORED
from .evidence import PLACE_KEYS, Codes, Evidence, Floats, Mask
from .score_order import ScoreOrder, opens_run

_ITEMS_KEPT = 20
_BOX_DECIMALS = 4  # A twentieth of a millimetre on A3.
_PER_ROW = ("row", "case", "outcome", "partial", "confidence", "p_null")


@dataclass(frozen=True, eq=False)
class Table(Remembers):
    """The judged rows of a run or slice. UNSCORED rows serve only measures of the gold: select with `scored`."""

    evidence: Evidence
    row: Codes
    case: Codes  # Indexes `evidence.cases`. A case's rows are together.
    outcome: NDArray[np.uint8]
    partial: Floats
    confidence: Floats  # NaN where there is no usable one, and likewise `p_null`.
    p_null: Floats
    is_whole: bool = False  # Every row of the evidence, in its order.
    # Where outcomes are only supposed, the columns that take the place of the evidence's.
    supposed: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.row)

    def take(self, selection: Mask | Codes) -> "Table":
        supposed = {name: column[selection] for name, column in self.supposed.items()}
        columns = {name: getattr(self, name)[selection] for name in _PER_ROW}
        return replace(self, is_whole=False, supposed=supposed, **columns)

    @property
    def rules(self) -> Rules:
        return self.evidence.rules

    @cached_property
    def scored(self) -> Mask:
        return self.outcome != UNSCORED

    def has(self, *outcomes: int) -> Mask:
        """The rows with any of these outcomes."""
        return reduce(np.logical_or, (self.outcome == outcome for outcome in outcomes))

    @cached_property
    def exact(self) -> Mask:
        return self.has(*EXACT_OUTCOMES)

    @cached_property
    def gold_null(self) -> Mask:
        return self._own(self.evidence.gold_null, "gold_null")

    @cached_property
    def in_gold(self) -> Mask:
        """The rows that the gold has when scored against itself."""
        return self._own(self.evidence.in_gold, "in_gold")

    @cached_property
    def gold_present(self) -> Mask:
        return self.scored & ~self.gold_null

    @cached_property
    def in_line_item(self) -> Mask:
        fields = self.evidence.fields
        return self._own(fields.column([each.in_line_item for each in fields.values], bool))

    @cached_property
    def in_baseline(self) -> Mask:
        """The rows of a run that answers null everywhere. A line item's nulls are scored only once it is paired."""
        return self.in_gold & ~(self.in_line_item & self.gold_null)

    @cached_property
    def document(self) -> Codes:
        """Indexes `evidence.documents.values`."""
        return self.evidence.documents.codes.take(self.case)

    @cached_property
    def sample_weight(self) -> Floats | None:
        """How many fields each row represents, if the gold is a sample."""
        return self._own(self.evidence.sample.weight, "sample_weight") if self.evidence.sample else None

    @cached_property
    def weight(self) -> Floats | None:
        """Each row's field's weight, times its `sample_weight`. None if all are 1."""
        if self.evidence.weight is None:
            return self.sample_weight
        return self._own(self.evidence.weight) * (1 if self.sample_weight is None else self.sample_weight)

    @cached_property
    def unknown(self) -> Mask:
        """The rows of sampled gold that were skipped, or that are of line items which nobody was asked about."""
        sample = self.evidence.sample
        return self._own(sample.is_unknown) & ~self.scored if sample else np.zeros(len(self), bool)

    @cached_property
    def unseen_share(self) -> float:
        """The share of the fields that no label represents."""
        if (sample := self.evidence.sample) is None or (weight := self.sample_weight) is None:
            return 0.0
        unseen = weight[self.unknown & self._own(sample.is_unseen)].sum()
        return sample.unstated + (float(unseen / (unseen + weight[self.scored].sum())) if unseen else 0.0)

    @cached_property
    def first_of_case(self) -> Mask:
        """A mask of one scored row of each case, for measures that count cases."""
        first = self.scored.copy()
        first[self.scored] = opens_run(self.case[self.scored])
        return first

    @cached_property
    def usable_confidence(self) -> Floats:
        return self._complete(self.confidence)

    @cached_property
    def by_confidence(self) -> ScoreOrder:
        return ScoreOrder(
            self.usable_confidence, ~self.exact, self.sample_weight, split_ties=self.rules.ranks_ties_in_order
        )

    @cached_property
    def by_p_null(self) -> ScoreOrder:
        return ScoreOrder(self._complete(self.p_null), self.gold_null, self.sample_weight, split_ties=False)

    def _complete(self, scores: Floats) -> Floats:
        """The scores, or all NaN under the published rules if any is missing."""
        if self.rules.needs_every_score and np.isnan(scores[self.scored]).any():
            return np.full(len(self), np.nan)
        return scores

    def column(self, name: str) -> tuple[Codes, list[str]]:
        codes, labels = self.evidence.column(name)
        return self._own(codes), labels

    def _own(self, of_all_rows: NDArray[Any], name: str = "") -> NDArray[Any]:
        if name in self.supposed:
            return self.supposed[name]
        return of_all_rows if self.is_whole else of_all_rows.take(self.row)

    def split(self, name: str) -> dict[str, "Table"]:
        """A table for each value of a column that some scored row has, sorted as text."""
        codes, labels = self.column(name)
        if len(labels) == 1 and not codes.any():  # The table is its own slice, and keeps what it has worked out.
            return {labels[0]: self} if self.scored.any() else {}
        slices = ((value, self._rows_by(name)[value]) for value in labels)
        return {value: self.take(rows) for value, rows in slices if self.scored[rows].any()}

    def slice(self, name: str, value: str) -> "Table":
        """The rows that have one value in a column. The slice is cached."""
        return self.remembered((name, value), lambda: self.take(self._rows_by(name).get(value, self.row[:0])))

    def _rows_by(self, name: str) -> dict[str, Codes]:
        def sort() -> dict[str, Codes]:
            codes, labels = self.column(name)
            order = np.argsort(codes.astype(np.int16 if len(labels) < 2**15 else np.intp), kind="stable")
            edges = np.searchsorted(codes, np.arange(len(labels) + 1), sorter=order)
            return {value: order[start:end] for value, start, end in zip(labels, edges, edges[1:], strict=False)}

        return self.remembered(("rows by", name), sort)

    def tally(self, name: str) -> dict[str, tuple[int, float]]:
        """For each value of a column, its scored rows and the share that is exact. Far cheaper than `split`."""
        codes, labels = self.column(name)
        cells = (codes + 1) * 3 + (self.scored.view(np.uint8) + self.exact)
        _, inexact, exact = np.bincount(cells, minlength=3 * len(labels) + 3).reshape(-1, 3)[1:].T
        scored = inexact + exact
        whole = scored
        if self.weight is not None:
            _, inexact, exact = np.bincount(cells, self.weight, 3 * len(labels) + 3).reshape(-1, 3)[1:].T
            whole = inexact + exact
        return {labels[at]: (int(scored[at]), float(exact[at] / whole[at])) for at in np.flatnonzero(scored)}

    def records(self) -> Iterator[dict[str, Any]]:
        """The scored rows as dicts, with the keys of `own_columns` and then the tags."""
        evidence, table = self.evidence, self.take(self.scored)
        places, tags = evidence.places, evidence.tag_columns
        numbers = (table.row, table.case, table.confidence, table.p_null)
        for row, at, confidence, p_null in zip(*(column.tolist() for column in numbers), strict=True):
            case, field, verdict = evidence.cases[at], evidence.fields[row], evidence.verdicts[row]
            # Lists are copied, since the signature is worked out from ours, perhaps after the caller has edited these.
            golds = [each.copy() if type(each) is list else each for each in accepted(evidence.golds[row])]
            gold, *alternatives = golds or [None]
            item = evidence.row_item(row) if field.in_line_item else None
            yield {
                "id": case.id,
                "family": case.family,
                "field": field.path,
                "type": field.type,
                "source": evidence.sources[row],
                "gold": gold,
                "alternatives": alternatives,
                "answer": _as_given(evidence.answers[row]),
                "outcome": OUTCOMES[verdict.outcome],
                "exact": int(verdict.outcome in EXACT_OUTCOMES),
                "partial": verdict.partial,
                "confidence": None if math.isnan(confidence) else confidence,
                "p_null": None if math.isnan(p_null) else p_null,
                "reason": verdict.reason,
                "gold_row": item and item.gold_position,
                "answer_row": item and item.answer_position,
                "address": str(evidence.address(row)) if field.in_line_item else field.path,
                "cause": None if verdict.outcome in EXACT_OUTCOMES else str(evidence.causes[row]),
                **({} if places is None else _place_columns(places[row])),
                **{column: case.tags.get(key) for column, key in tags.items()},
            }


def _place_columns(places: Places | None) -> dict[str, list[Any] | None]:
    if places is None:
        return dict.fromkeys(PLACE_KEYS)
    return {
        "place": [place and list(place.span) for place in places],
        "page": [place and place.page for place in places],
        "box": [place and place.box and [round(side, _BOX_DECIMALS) for side in place.box] for place in places],
        "guess": [place and place.is_guess for place in places],
    }


def _as_given(answer: Any) -> Any:
    """An answer as it was given. A list past the limit is cut short, or it would swamp every view and file."""
    answer = answer.given if isinstance(answer, NotARecord) else answer
    if type(answer) is list and len(answer) > MAX_LIST_ITEMS:
        return [*answer[:_ITEMS_KEPT], f"… and {len(answer) - _ITEMS_KEPT:,} more"]
    return answer
