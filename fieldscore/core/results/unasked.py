"""What a comparison on gold from `label` cannot see, since nobody was asked."""

import math
from collections import Counter
from typing import Any

import numpy as np

from ..fields.field import Field
from ..judging.judge import answers_match
from ..judging.table import Table
from ..labels.sampled import Watched
from ..matching.verdicts import NOT_LABELLED
from ..measures.measure import Measure
from ..stats.permutation import PairedTest


def unseen_spread(measure: Measure, ours: Table, theirs: Table, watched: Watched, test: PairedTest) -> float:
    """What the labels that were not asked for add to the test's spread. It is 0 if the runs leave nothing to ask.

    That is one more dispute's weight. A later run also differs where the labelled runs agreed, and the few heavy labels
    there may all miss that, so the spread is at least what sampling those answers could give.
    """
    sample, left = ours.evidence.sample, watched.disputes_left
    weights = 1 if ours.sample_weight is None else ours.sample_weight
    total = float(np.sum(measure.terms(ours)[1] if measure.terms else ours.scored * weights))
    dispute = (watched.disputes / max(watched.disputes - left, 1) if sample else 1) if left else 0
    if sample is None:
        return dispute / total
    differing = ours.remembered(("differing", theirs), lambda: _differing_unasked(ours, theirs))
    beyond = differing.total() * max(1 - left / max(len(differing), 1), 0)
    return math.sqrt((dispute / total) ** 2 + max(beyond * sample.weight.max() / total**2 - test.spread**2, 0))


def _differing_unasked(ours: Table, theirs: Table) -> Counter[tuple[str, str]]:
    """For each value or line item of a case, on how many of its unasked answers the runs do not match."""
    pairs: dict[tuple[str, str], list[Any]] = {}
    for side, table in enumerate((ours, theirs), 1):
        evidence = table.evidence
        for row in table.row[~table.scored & ~table.unknown].tolist():
            if evidence.verdicts[row] is NOT_LABELLED and (answer := evidence.answers[row]) is not None:
                key = evidence.cases[evidence.case_of_row[row]].id, str(evidence.address(row))
                pairs.setdefault(key, [evidence.field_of_row[row], None, None])[side] = answer

    def is_same(field: Field, one: Any, other: Any) -> bool:
        if one is None or other is None or field.record or repr(one) == repr(other):
            return one is not None and other is not None
        return answers_match(field, one, other, ours.rules)

    return Counter((id, address.partition("]")[0]) for (id, address), own in pairs.items() if not is_same(*own))
