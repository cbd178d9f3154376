"""Whether the checked sample bears out a policy's promise."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from fieldscore.core.answers.table import AnswerRow
from fieldscore.core.judging.categorical import Categorical
from fieldscore.core.judging.documents import documents_of
from fieldscore.core.judging.evidence import Codes, Floats, Mask
from fieldscore.core.labels.case import Case
from fieldscore.core.stats.checked import KINDS, NULL, VALUE, Checked
from fieldscore.core.stats.intervals import Interval, interval_around
from fieldscore.core.stats.jackknife import spread_of_rate
from fieldscore.core.stats.sums import Sums
from fieldscore.core.stats.weak_fields import WeakField, weak_fields
from fieldscore.production.audit_files import Finding
from fieldscore.production.policy import Policy
from fieldscore.production.routed_case import COUNT_FIELD, RoutedCase
from fieldscore.production.sampling import COUNTS, Stratum

Status = Literal["held", "broken", "too few to tell", "measured"]
ALL = "all"


@dataclass(frozen=True)
class Drawn:
    """An answer, a count or a document of the sample."""

    case: Case
    answers: dict[str, AnswerRow]  # By their keys in the sheet.

    @classmethod
    def of(cls, routed: RoutedCase, rows: list[AnswerRow]) -> "Drawn":
        return cls(routed.case, {routed.key(row): row for row in rows})


class ErrorRate(NamedTuple):
    error: float | None
    interval: Interval
    is_exact: bool = False  # Every accepted one was checked, so this batch's error is known.


@dataclass(frozen=True)
class Estimate:
    rates: dict[str, ErrorRate]  # For ALL, and for each kind of which any was accepted.
    weak: list[WeakField]  # Those that are far over the target.
    sampled: int
    checked: int
    wrong: int
    skipped: int
    lacks_counts: bool

    def status(self, max_error: float | None) -> Status:
        if max_error is None:
            return "too few to tell" if self.rates[ALL].error is None else "measured"
        if self.weak or any(rate.interval[0] > max_error for rate in self.rates.values()):
            return "broken"
        bounds = (
            rate.error or 0 if rate.is_exact and kind != ALL else rate.interval[1] for kind, rate in self.rates.items()
        )
        return "held" if max(bounds) <= max_error else "too few to tell"


class _Row(NamedTuple):
    case: Case
    kind: str
    is_wrong: bool | None  # None if it was skipped.
    weight: float


def outcomes_reached(drawn: list[Drawn], findings: dict[str, Finding]) -> list[bool | None]:
    """Whether each entry is wrong, up to the last that has a mark. None for one that was skipped or left unfinished.

    The entries are in random order, so the ones after that are no loss. The ones before it may be the hard ones.
    One mistake settles a document, but only all its rows can show that it is right.
    """
    marks = [[findings[key].is_right for key in each.answers if key in findings] for each in drawn]
    reached = max((at + 1 for at, own in enumerate(marks) if own), default=0)
    return [
        True if not all(own) else False if len(own) == len(each.answers) else None
        for each, own in zip(drawn, marks[:reached], strict=False)
    ]


def estimate(strata: dict[str, Stratum[Drawn]], findings: dict[str, Finding], policy: Policy) -> Estimate:
    """A skipped entry counts as right at an interval's low end, and as wrong at its high end (Manski, 1989)."""
    outcomes = {name: outcomes_reached(each.drawn, findings) for name, each in strata.items()}
    rows = [
        _Row(each.case, kind, is_wrong, strata[kind].population / len(outcomes[kind]) * _weight(each, policy))
        for kind in KINDS
        for each, is_wrong in zip(strata[kind].drawn, outcomes[kind], strict=False)
    ]
    tally = Counter(row.is_wrong for row in rows)
    rows += _left_out(strata[COUNTS], outcomes[COUNTS], findings) if outcomes[VALUE] else []
    unbounded = {kind for kind in KINDS if strata[kind].population and not outcomes[kind]}
    if lacks_counts := bool(strata[COUNTS].population and not outcomes[COUNTS]):
        unbounded.add(VALUE)
    documents = _documents([row.case for row in rows], policy)
    rates = {}
    for kind in (ALL, *(kind for kind in KINDS if strata[kind].population)):
        own = [at for at, row in enumerate(rows) if kind in (ALL, row.kind)]
        parts = {ALL: strata.keys(), VALUE: (VALUE, COUNTS), NULL: (NULL,)}[kind]
        is_exact = all(len(outcomes[part]) == strata[part].population and None not in outcomes[part] for part in parts)
        error, (low, high) = _rate([rows[at] for at in own], documents[own], policy.level)
        rates[kind] = ErrorRate(error, (low, 1.0 if unbounded.intersection(parts) else high), is_exact)
    return Estimate(
        rates=rates,
        weak=_far_over_target(strata, findings, policy),
        sampled=sum(len(strata[kind].drawn) for kind in KINDS),
        checked=tally[True] + tally[False],
        wrong=tally[True],
        skipped=tally[None] + outcomes[COUNTS].count(None),
        lacks_counts=lacks_counts,
    )


def _weight(drawn: Drawn, policy: Policy) -> float:
    return next(iter(drawn.answers.values())).field.weight if policy.unit == "field" else 1.0


def _documents(cases: list[Case], policy: Policy) -> Codes:
    distinct = {case.id: case for case in cases}
    code = dict(zip(distinct, documents_of(list(distinct.values()), policy.options.cluster).codes, strict=True))
    return np.array([code[case.id] for case in cases], np.intp)


def _left_out(counts: Stratum[Drawn], outcomes: list[bool | None], findings: dict[str, Finding]) -> list[_Row]:
    """Each value of an item that was left out is an accepted mistake. A skipped list may lack as many as it has."""
    rows = []
    for each, outcome in zip(counts.drawn, outcomes, strict=False):
        ((key, row),) = each.answers.items()
        if items := row.answer.value if outcome is None else findings[key].left_out(row):
            rows.append(
                _Row(
                    each.case,
                    VALUE,
                    outcome,
                    counts.population / len(outcomes) * items * (row.answer.details or {})["weight"],
                )
            )
    return rows


def _rate(rows: list[_Row], documents: Codes, level: float) -> tuple[float | None, Interval]:
    weights = np.array([row.weight for row in rows])
    (error, (low, _)), (_, (_, high)) = (
        estimate_error(np.array(wrong, bool), weights, documents, level)
        for wrong in ([row.is_wrong is True for row in rows], [row.is_wrong is not False for row in rows])
    )
    return error, (low, high)


def estimate_error(wrong: Mask, weights: Floats, document: Codes, level: float) -> tuple[float | None, Interval]:
    """Hájek's weighted rate, in Korn and Graubard's interval from a jackknife over documents."""
    if not len(wrong):
        return None, (0.0, 1.0)
    weights = weights * weights.sum() / (weights**2).sum()  # They then add up to Kish's effective number of rows.
    sums = Sums.of(document, weights * wrong, weights)
    return sums.rate, interval_around(sums.rate, spread_of_rate(sums), level)


def _far_over_target(
    strata: dict[str, Stratum[Drawn]], findings: dict[str, Finding], policy: Policy
) -> list[WeakField]:
    marked = [
        (each.case, row, findings[key].is_right if key in findings else True)
        for kind in KINDS
        for each, _ in zip(strata[kind].drawn, outcomes_reached(strata[kind].drawn, findings), strict=False)
        for key, row in each.answers.items()
        if row.field is not COUNT_FIELD
    ]
    if not marked or policy.max_error is None:
        return []
    cases, answers, are_right = zip(*marked, strict=True)
    fields, documents, ones = (
        Categorical.of([row.field.path for row in answers]),
        _documents(list(cases), policy),
        np.ones(len(marked)),
    )
    is_null = np.array([row.answer.value is None for row in answers])
    checked = Checked(
        ones, ~np.array(are_right), is_null, ones, ones, ones < 0, fields.codes, documents, documents, fields.values
    )
    return [each for each in weak_fields(checked, ones > 0, policy.max_error, policy.level) if each.review]
