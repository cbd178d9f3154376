"""Turning judged rows into the table's columns."""

import math
from decimal import Decimal
from types import NoneType
from typing import Any

import numpy as np

from .cases import Case
from .coded import Coder
from .errors import counted, show, warn
from .fields import UNLABELLED, Field
from .judge import Rows
from .rules import Rules
from .table import Evidence, Floats, Mask, Table
from .values import simplify
from .verdicts import NOT_LABELLED, UNSCORED, Verdict

_BLOCK_ROWS = 1024


class Tabulator:
    """Works a block of rows at a time, while their values are in the processor's cache, and so holds few floats."""

    def __init__(self, rules: Rules) -> None:
        self.rows = Rows(rules)
        self._cases: list[Case] = []
        self._ends = [0]
        self._digests: list[bytes] = []
        self._golds: list[Any] = []
        self._answers: list[Any] = []
        self._fields: Coder[Field] = Coder()
        self._sources: Coder[str | None] = Coder()
        self._verdicts: Coder[Verdict] = Coder()
        self._confidences, self._p_nulls = _Scores("confidence", rules), _Scores("p_null", rules)

    def add(self, case: Case) -> None:
        """Take what was added to `rows` since the last call as this case's."""
        self._cases.append(case)
        self._ends.append(len(self._golds) + (in_block := len(self.rows.golds)))
        if in_block >= _BLOCK_ROWS:
            self._close_block()

    def _close_block(self) -> None:
        rows, self.rows = self.rows, Rows(self.rows.rules)
        self._digests += [case.digest() for case in self._cases[len(self._digests) :]]
        self._golds += rows.golds
        self._answers += rows.answers.values
        self._fields.add(rows.fields)
        self._sources.add([None if gold is None or gold is UNLABELLED else gold[2] for gold in rows.golds])
        self._verdicts.add(rows.verdicts)
        self._confidences.add(rows.answers.confidences, rows.verdicts)
        self._p_nulls.add(rows.answers.p_nulls, rows.verdicts)

    def table(self) -> Table:
        self._close_block()
        ends = np.array(self._ends, dtype=np.intp)
        case = np.arange(len(self._cases)).repeat(ends[1:] - ends[:-1])
        fields, sources, verdicts = self._fields.coded(), self._sources.coded(), self._verdicts.coded()
        outcome = verdicts.column([verdict.outcome for verdict in verdicts.values], np.uint8)
        labelled = verdicts.column([verdict is not NOT_LABELLED for verdict in verdicts.values], bool)
        unscored = outcome == UNSCORED
        return Table(
            Evidence(
                self.rows.rules, self._cases, self._digests, case, fields, sources, verdicts, self._golds, self._answers
            ),
            row=np.arange(len(case)),
            case=case,
            outcome=outcome,
            partial=verdicts.column([verdict.partial for verdict in verdicts.values], np.float64),
            gold_null=sources.column([source is None for source in sources.values], bool) & labelled,
            in_gold=verdicts.column([verdict.in_gold for verdict in verdicts.values], bool),
            confidence=self._confidences.column(unscored),
            p_null=self._p_nulls.column(unscored),
            is_whole=True,
        )


class _Scores:
    """Reads the confidences or the p_nulls, and counts those that were given but cannot be used."""

    def __init__(self, name: str, rules: Rules) -> None:
        self._name, self._is_confidence, self._rules = name, name == "confidence", rules
        self._blocks: list[Floats] = []
        self._unusable: list[Any] = []

    def add(self, given: list[Any], verdicts: list[Verdict]) -> None:
        kinds, size = list(map(type, given)), len(given)
        if kinds == [NoneType] * size:
            self._blocks.append(np.full(size, np.nan))
            return
        is_plain = kinds == [float] * size or {float, NoneType}.issuperset(kinds)
        scores = np.fromiter(given if is_plain else map(_as_float, given), np.float64, size)
        if not self._rules.as_published:
            scores[(scores < 0) | (scores > 1) if self._is_confidence else np.isinf(scores)] = np.nan
        elif self._is_confidence:
            scores = scores.clip(0, 1)
        lacking = np.isnan(scores).nonzero()[0].tolist()
        self._unusable += [given[at] for at in lacking if given[at] is not None and verdicts[at].outcome != UNSCORED]
        self._blocks.append(scores)

    def column(self, unscored: Mask) -> Floats:
        """With NaN where there is no usable score."""
        if self._unusable:
            wanted = "a number from 0 to 1" if self._is_confidence else "a finite number"
            affected = counted(len(self._unusable), "field")
            warn(f"Left out the {self._name} of {affected}, such as {show(self._unusable[0])}: it must be {wanted}.")
        scores = np.concatenate(self._blocks)
        scores[unscored] = np.nan
        return scores


def _as_float(value: Any) -> float:
    value = simplify(value)
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return math.nan
    try:
        return float(value)
    except (OverflowError, ValueError):
        return math.nan
