"""Whether a result passes its gates. One that has no data does not pass."""

from dataclasses import dataclass, replace

import numpy as np

from .comparison import WORSE, Comparison, Difference, compare, spell_p
from .errors import InputError, counted, show, warn
from .gates import Gate
from .intervals import Interval
from .measures import MEASURES
from .result import COUNTS, Result
from .table import Table

PASSED, FAILED, NO_DATA = "passed", "failed", "no data"

_DIGITS = 12  # So that 0.85 - 0.83, which floats put a hair above 0.02, meets a limit of 0.02.
_Finding = tuple[str, str]  # A status, and the sentence behind it.


@dataclass(frozen=True)
class GateCheck:
    """What one gate found."""

    name: str
    rule: str
    value: float | None
    n: int  # What the measure divides by: fields, null fields for hallucination, cases for case_exact.
    interval: Interval | None = None  # Only with `bound: interval`.
    change: Difference | None = None  # Only with `max_drop`.
    status: str = NO_DATA
    reason: str = ""


def validate(gates: list[Gate], result: Result, *, has_baseline: bool) -> None:
    """Refuse gates that this result cannot be held to, before any is judged."""
    for gate in gates:
        measure = result._meaning(gate.name)[0]
        if problem := _problem(gate, measure, has_baseline):
            raise InputError(f"gate {show(gate.name)}: {problem}")
        higher_is_better = None if measure in COUNTS else MEASURES[measure].higher_is_better
        better, usual, other = ("higher", "min", "max") if higher_is_better else ("lower", "max", "min")
        if higher_is_better is not None and gate.limits.keys() == {other}:
            warn(f"Gate {show(gate.name)} has only a {other}, though {better} is better. Did you mean {usual}?")


def _problem(gate: Gate, measure: str, has_baseline: bool) -> str | None:
    if measure in COUNTS:
        is_plain = not gate.on_interval and gate.max_drop is None
        return None if is_plain else "this is a count, which has no noise to allow for. Give only min or max."
    for key, limit in gate.limits.items():
        if limit > 1:
            return f"{key} is {limit:g}, but rates run from 0 to 1. For {limit:g}%, write {limit / 100:g}."
    if gate.max_drop is not None and MEASURES[measure].higher_is_better is None:
        return "this describes the gold and not the system, so it cannot drop. Give min or max."
    if gate.max_drop is not None and not has_baseline:
        return "max_drop needs a baseline to drop from. Give one (--baseline), or remove it."
    return None


def check_gates(gates: list[Gate], result: Result, baseline: Result | None, level: float, seed: int) -> list[GateCheck]:
    """The gates must have passed `validate`."""
    intervals = result.intervals(
        [gate.name for gate in gates if gate.on_interval and gate.limits.keys() != {"max_drop"}], level=level, seed=seed
    )
    comparison: Comparison | None = None
    if watched := [gate.name for gate in gates if gate.max_drop is not None]:
        assert baseline is not None
        comparison = compare(result, baseline, level=level, seed=seed)
    elif baseline is not None:
        warn("Did not use the baseline: no gate has a max_drop.")
    changes = comparison.differences(watched) if comparison else {}
    checks = []
    for gate in gates:
        measure, part = result._resolve(gate.name)
        n = _denominator(measure, part._table)
        found = GateCheck(gate.name, gate.rule, part[measure], n, intervals.get(gate.name), changes.get(gate.name))
        checks.append(_judged(gate, measure, found, comparison))
    return checks


def _denominator(measure: str, table: Table) -> int:
    if measure in COUNTS:
        return COUNTS[measure](table)
    if terms := MEASURES[measure].terms:
        return int(np.sum(terms(table)[1]))
    return len((table.by_p_null if measure == "p_null_auroc" else table.by_confidence).rows)


def _judged(gate: Gate, measure: str, found: GateCheck, comparison: Comparison | None) -> GateCheck:
    if found.value is None:
        return replace(found, reason="It is undefined: the fields that it needs are lacking.")
    if gate.min_n is not None and found.n < gate.min_n:
        return replace(found, reason=f"Its n is {found.n:,}, below the {gate.min_n:,} that it needs.")
    low, high = found.interval or (found.value, found.value)
    findings = []
    if gate.min is not None:
        findings.append(_against(low, gate.min, "below", "The interval's low end, {}," if found.interval else "{}"))
    if gate.max is not None:
        findings.append(_against(high, gate.max, "above", "The interval's high end, {}," if found.interval else "{}"))
    if comparison and gate.max_drop is not None:
        findings.append(_drop(gate, comparison, bool(MEASURES[measure].higher_is_better)))
    status = next((worst for worst in (FAILED, NO_DATA) if worst in dict(findings)), PASSED)
    reason = " ".join(sentence for each, sentence in findings if each == status)
    return replace(found, status=status, reason=reason or f"Its n is {found.n:,}.")


def _against(value: float, limit: float, bad_side: str, subject: str) -> _Finding:
    fails = round(value - limit if bad_side == "above" else limit - value, _DIGITS) > 0
    verb = f"is {bad_side}" if fails else "is at most" if bad_side == "above" else "is at least"
    return FAILED if fails else PASSED, f"{subject.format(_beside(value, limit))} {verb} {limit:.12g}."


def _drop(gate: Gate, comparison: Comparison, higher_is_better: bool) -> _Finding:
    assert gate.max_drop is not None
    change = comparison[gate.name]
    if change.difference is None or change.low is None or change.high is None:
        return NO_DATA, "It is undefined for the baseline."
    drop, worst = (-change.difference, -change.low) if higher_is_better else (change.difference, change.high)
    if gate.on_interval:
        return _against(worst, gate.max_drop, "above", "The worst drop in the interval, {},")
    if round(drop, _DIGITS) <= 0:
        return PASSED, f"It is no worse than the baseline's {change.baseline:.4f}."
    moved = f"It is {_beside(drop, gate.max_drop)} worse than the baseline's {change.baseline:.4f}"
    if round(drop - gate.max_drop, _DIGITS) <= 0:
        return PASSED, f"{moved}, which is within {gate.max_drop:.12g}."
    moved += f": more than {gate.max_drop:.12g}"
    if change.verdict == WORSE:
        return FAILED, f"{moved}, and beyond noise ({spell_p(change.p_value)})."
    # One tiny family or one huge case leaves the size of a drop in doubt, however plain its direction is.
    cases = comparison._cases_moved(gate.name)
    if cases.worse > cases.better and cases.p_value < 1 - comparison.level:
        split = f"{counted(cases.worse, 'case')} got worse and {cases.better:,} better"
        return FAILED, f"{moved}, and beyond noise ({split}, {spell_p(cases.p_value)})."
    return PASSED, f"{moved}, but that could be noise ({spell_p(change.p_value)})."


def _beside(value: float, limit: float) -> str:
    """With enough digits to tell it from the limit, so that no message says that 0.8000 is below 0.8."""
    if isinstance(value, int):
        return str(value)
    digits = next((at for at in range(4, _DIGITS + 1) if round(value, at) != round(limit, at)), 4)
    return f"{value:.{digits}f}"
