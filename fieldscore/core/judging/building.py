"""Building the table, case by case."""

import math
from contextlib import suppress
from decimal import Decimal
from types import NoneType
from typing import Any

import numpy as np

from ..answers.table import Answers
from ..base.errors import warn
from ..base.failures import Failure
from ..base.values import to_json_type
from ..base.wording import counted, show
from ..labels.case import Case
from ..matching.rules import MIXED, STRICT, Rules
from ..matching.verdicts import UNSCORED
from .categorical import Categorical
from .evidence import Evidence, Floats, Mask
from .places import find_places
from .rows import Rows
from .table import Table
from .weighting import Weights

_BLOCK_ROWS = 4096  # Judged together, while their values are in the processor's cache.


class TableBuilder:
    """Judges cases and collects their rows. With no `rules`, each case is judged by its own."""

    def __init__(self, rules: Rules | None) -> None:
        self._rules, self._rows = rules, Rows(rules or STRICT)
        self._judged = 0  # The rows before the open block.
        self._cases: list[Case] = []
        self._case_details: list[dict[str, Any] | None] = []
        self._sizes: list[int] = []  # Each case's number of rows.
        self._details: dict[int, dict[Any, Any]] = {}
        self._weights: Weights | None = None
        self._confidences, self._p_nulls = _Scores(), _Scores()

    def add(self, case: Case, answers: Answers | Failure, details: dict[str, Any] | None = None) -> None:
        """Add a case with its answers, or with the reason why it failed. `details` came with its prediction."""
        rows, rules = self._rows, self._rules or case.rules
        first_row, first_item = len(rows.fields), len(rows.items)
        if first_row - self._judged >= _BLOCK_ROWS or rules is not rows.rules:
            self._close_block()
            rows.rules = rules
        if isinstance(answers, Failure):
            rows.add_failed(case.schema.root, case.gold, answers)
        else:
            rows.add(case.schema.root, case.gold, answers)
        if case.sampling:
            self._weights = self._weights or Weights()
            self._weights.add(rows, case, answers, first_row, first_item)
        self._cases.append(case)
        self._case_details.append(details)
        self._sizes.append(len(rows.fields) - first_row)

    def _close_block(self) -> None:
        """Judge the latest rows, and move their scores and details into forms that take less memory."""
        start, self._judged, answers = self._judged, len(self._rows.verdicts), self._rows.answers
        if any(answers.details):
            self._details |= {row: each for row, each in enumerate(answers.details, start) if each}
        self._confidences.add(answers.confidences)
        self._p_nulls.add(answers.p_nulls)
        self._rows.answers = Answers(answers.values)

    def table(self, cluster: str | None = None, *, ground: bool = False) -> Table:
        self._close_block()
        rows, used = self._rows, {self._rules} if self._rules else {case.rules for case in self._cases}
        rules = MIXED if len(used) > 1 else rows.rules
        case = np.arange(len(self._cases)).repeat(self._sizes)
        verdicts = Categorical.of(rows.verdicts)
        evidence = Evidence(
            rules=rules,
            cases=self._cases,
            case_details=self._case_details,
            case_of_row=case,
            field_of_row=rows.fields,
            source_of_row=rows.golds.sources,
            verdicts=verdicts,
            golds=rows.golds.values,
            answers=rows.answers.values,
            details=self._details,
            items=rows.items,
            cluster=cluster,
        )
        if ground:
            evidence.places = find_places(evidence)
        outcome = verdicts.column([verdict.outcome for verdict in verdicts.values], np.uint8)
        scored = outcome != UNSCORED
        if self._weights:
            stated = self._confidences.column("confidence", np.ones_like(scored), rules, is_chance=True)
            evidence.sample = self._weights.sample(evidence.answers, stated)
        return Table(
            evidence,
            row=np.arange(len(case)),
            case=case,
            outcome=outcome,
            partial=verdicts.column([verdict.partial for verdict in verdicts.values], np.float64),
            confidence=self._confidences.column("confidence", scored, rules, is_chance=True),
            p_null=self._p_nulls.column("p_null", scored, rules, is_chance=False),
            is_whole=True,
        )


class _Scores:
    """Collects the confidences or the p_nulls as floats, and warns of those that were given but cannot be used."""

    def __init__(self) -> None:
        self._blocks: list[Floats] = []
        self._odd: dict[int, Any] = {}  # By row, as they were given: those that are not a number from 0 to 1.
        self._rows = 0

    def add(self, given: list[Any]) -> None:
        kinds = set(map(type, given))
        if kinds <= {NoneType}:
            scores = np.full(len(given), np.nan)
        else:
            are_plain = kinds <= {float, NoneType}
            scores = np.fromiter(given if are_plain else map(_as_float, given), np.float64, len(given))
            outside = (~((scores >= 0) & (scores <= 1))).nonzero()[0].tolist()
            self._odd |= {self._rows + at: given[at] for at in outside if given[at] is not None}
        self._blocks.append(scores)
        self._rows += len(given)

    def column(self, name: str, scored: Mask, rules: Rules, *, is_chance: bool) -> Floats:
        """The scores of all rows, with NaN where unusable. Unless `is_chance`, any finite number will do."""
        scores = np.concatenate(self._blocks)
        scores[~scored] = np.nan
        if not self._odd:
            return scores
        rows = np.array([row for row in self._odd if scored[row]], np.intp)
        if rules.clips_confidence:
            rows = rows[np.isnan(scores[rows])]
        elif not is_chance:
            rows = rows[~np.isfinite(scores[rows])]
        if len(rows):
            wanted, example = "a number from 0 to 1" if is_chance else "a finite number", show(self._odd[rows[0]])
            warn(f"Left out the {name} of {counted(len(rows), 'field')}, such as {example}: it must be {wanted}.")
        scores[rows] = np.nan
        return scores.clip(0, 1) if is_chance else scores


def _as_float(score: Any) -> float:
    if isinstance(number := to_json_type(score), int | float | Decimal) and not isinstance(number, bool):
        with suppress(OverflowError, ValueError):
            return float(number)
    return math.nan
