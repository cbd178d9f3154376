"""Whether a result passes its gates. One that has no data does not pass."""

import math
from collections import Counter
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..base.errors import Advice, InputError, Part, warn
from ..base.wording import counted, show
from ..judging.table import Table
from ..measures.measure import COUNTS, Format, Measure
from ..measures.unknown_rows import worst_and_best
from ..measures.worst_case import at_worst
from ..stats.intervals import Interval, interval_of, json_ends
from .comparison import Comparison, compare, spell_p
from .differences import WORSE, Difference
from .gates import Gate
from .names import meaning_of, resolve
from .result import Result

PASSED, FAILED, NO_DATA = "passed", "failed", "no data"

_DIGITS = 12  # So that 0.85 - 0.83, which floats put a hair above 0.02, meets a limit of 0.02.
# Past `max_drop`. A sample that is too small to prove a drop must not wave a large one through.
_NOISE_EXCUSES = 0.03
_LOW_END, _HIGH_END = "The interval's low end, {},", "The interval's high end, {},"
_AT_WORST = "That counts the failed cases at their worst."
_UNKNOWN_AT_WORST = "That counts skipped questions and failed cases at their worst."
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


@dataclass(frozen=True, repr=False)
class GateResults:
    """What each gate found. It is true only if every gate passed, so `assert checks` is a whole test."""

    gates: list[GateCheck]
    signature: str
    notes: list[str]

    @property
    def passed(self) -> bool:
        return all(gate.status == PASSED for gate in self.gates)

    def __bool__(self) -> bool:
        return self.passed

    @property
    def sentence(self) -> str:
        """`2 of 4 gates passed: 1 failed, 1 had no data.`"""
        count = Counter(gate.status for gate in self.gates)
        rest = [f"{count[each]} {verb}" for each, verb in ((FAILED, "failed"), (NO_DATA, "had no data")) if count[each]]
        passed = f"{count[PASSED]} of {counted(len(self.gates), 'gate')} passed"
        return f"{passed}: {', '.join(rest)}." if rest else f"{passed}."

    def summary(self) -> dict[str, Any]:
        """JSON-native: whether all passed, and what each gate found."""
        gates = [asdict(gate) | {"interval": json_ends(gate.interval)} for gate in self.gates]
        return {"passed": self.passed, "gates": gates, "notes": self.notes, "signature": self.signature}

    def __str__(self) -> str:
        stopped = [f"{gate.name}: {gate.reason}" for gate in self.gates if gate.status != PASSED]
        return "\n".join((self.sentence, *stopped))

    def __repr__(self) -> str:
        return f"Checks({self.sentence!r})"


def validate(gates: list[Gate], result: Result, *, has_baseline: bool) -> None:
    """Refuse gates that cannot apply to this result, before any is checked."""
    for gate in gates:
        measure = meaning_of(gate.name, result._table)[0]
        if problem := _problem(gate, measure, has_baseline):
            raise InputError(problem, at=f"gate {show(gate.name)}")
        usual, other = ("min", "max") if measure.better == "higher" else ("max", "min")
        if measure.better and gate.limits.keys() == {other}:
            warn(f"Gate {show(gate.name)} has only a {other}, though {measure.better} is better. Did you mean {usual}?")


def _problem(gate: Gate, measure: Measure, has_baseline: bool) -> Part | None:
    if measure.name in COUNTS:
        is_plain = not gate.on_interval and gate.max_drop is None
        return None if is_plain else "this is a count, which has no noise to allow for. Give only min or max."
    low, high = measure.range
    for key, limit in gate.limits.items():
        if not (0 <= limit <= high - low if key == "max_drop" else low <= limit <= high):
            as_rate = (
                f" For {limit:g}%, write {limit / 100:g}." if measure.format is Format.PERCENT and limit > 0 else ""
            )
            return f"{key} is {limit:g}, but {measure.name} runs from {low:g} to {high:g}.{as_rate}"
    if gate.max_drop is not None and measure.better is None:
        return "this describes the gold and not the system, so it cannot drop. Give min or max."
    if gate.max_drop is not None and not has_baseline:
        return Advice("max_drop needs a baseline to drop from. Give one ({baseline}), or remove it.")
    return None


def check_gates(
    gates: list[Gate], result: Result, baseline: Result | None, level: float, seed: int, unpaired: bool
) -> list[GateCheck]:
    """Check each gate. The gates must have passed `validate`."""
    comparison: Comparison | None = None
    if any(gate.max_drop is not None for gate in gates):
        assert baseline is not None
        comparison = compare(result, baseline, level=level, seed=seed, unpaired=unpaired)
    elif baseline is not None:
        warn("Did not use the baseline: no gate has a max_drop.")
    return [_checked(gate, result, comparison, float(level)) for gate in gates]


def _checked(gate: Gate, result: Result, comparison: Comparison | None, level: float) -> GateCheck:
    measure, table = resolve(result._table, gate.name)
    needs_interval = gate.on_interval and gate.limits.keys() != {"max_drop"}
    interval = interval_of(measure, table, level) if needs_interval else None
    change = comparison[gate.name] if comparison and gate.max_drop is not None else None
    found = GateCheck(gate.name, gate.rule, measure(table), measure.n(table), interval, change)
    if found.value is None:
        why = "the sampled gold cannot estimate it" if table.evidence.sample else "the fields that it needs are lacking"
        return replace(found, reason=f"It is undefined: {why}.")
    if gate.min_n is not None and found.n < gate.min_n:
        return replace(found, reason=f"Its n is {found.n:,}, below the {gate.min_n:,} that it needs.")
    findings = []
    for limit, bad_side in ((gate.min, "below"), (gate.max, "above")):
        if limit is not None:
            judged = _as_judged(measure, table, bad_side)
            value, subject = measure(judged) or 0, "{}"
            if interval:
                ends = interval_of(measure, judged, level)
                assert ends is not None
                value, subject = (ends[0], _LOW_END) if bad_side == "below" else (ends[1], _HIGH_END)
            status, sentence = against(value, limit, bad_side, subject)
            caveat = _UNKNOWN_AT_WORST if table.unknown.any() else _AT_WORST
            findings.append((status, sentence if judged is table else f"{sentence} {caveat}"))
    if comparison and gate.max_drop is not None:
        watched = table.evidence.watched
        size = f"labels ({watched.answers:,})" if watched else f"cases ({table.first_of_case.sum():,})"
        if comparison.unpaired:
            size = f"cases ({result['cases']:,} and the baseline's {comparison._baseline['cases']:,})"
        findings.append(_drop(gate, comparison, measure.better == "higher", size))
    status = next((worst for worst in (FAILED, NO_DATA) if worst in dict(findings)), PASSED)
    reason = " ".join(sentence for each, sentence in findings if each == status)
    return replace(found, status=status, reason=reason or f"Its n is {found.n:,}.")


def _as_judged(measure: Measure, table: Table, bad_side: str) -> Table:
    """The rows to test a limit on. For a limit on the bad side, failed cases and unknown rows are at their worst."""
    is_bad = measure.better == ("higher" if bad_side == "below" else "lower")
    return worst_and_best(measure, at_worst(measure, table, table.evidence.failed))[0] if is_bad else table


def against(value: float, limit: float, bad_side: str, subject: str) -> _Finding:
    if math.isinf(value):
        return NO_DATA, f"{subject.format('which needs more cases')} is unbounded."
    fails = round(value - limit if bad_side == "above" else limit - value, _DIGITS) > 0
    verb = f"is {bad_side}" if fails else "is at most" if bad_side == "above" else "is at least"
    return FAILED if fails else PASSED, f"{subject.format(_beside(value, limit))} {verb} {limit:.12g}."


def _drop(gate: Gate, comparison: Comparison, higher_is_better: bool, size: str) -> _Finding:
    assert gate.max_drop is not None
    change = comparison._at_worst(gate.name)
    if change.difference is None:
        return NO_DATA, "It is undefined for the baseline."
    end, way = (change.low, -1) if higher_is_better else (change.high, 1)
    drop, worst = way * change.difference, math.inf if end is None else way * end + 0.0
    if gate.on_interval:
        status, sentence = against(worst, gate.max_drop, "above", "The worst drop in the interval, {},")
    else:
        status, sentence = _drop_beside_noise(drop, gate.max_drop, change, size)
    reported = comparison[gate.name]
    is_as_reported = (change.value, change.baseline) == (reported.value, reported.baseline)
    return status, sentence if is_as_reported else f"{sentence} {_AT_WORST}"


def _drop_beside_noise(drop: float, limit: float, change: Difference, size: str) -> _Finding:
    if round(drop, _DIGITS) <= 0:
        return PASSED, f"It is no worse than the baseline's {change.baseline:.4f}."
    fell = f"It is {_beside(drop, limit)} worse than the baseline's {change.baseline:.4f}"
    if round(drop - limit, _DIGITS) <= 0:
        return PASSED, f"{fell}, which is within {limit:.12g}."
    fell += f": more than {limit:.12g}"
    if change.verdict == WORSE:
        return FAILED, f"{fell}, and beyond noise ({spell_p(change.p_value)})."
    too_few = f"The {size} are too few to tell ({spell_p(change.p_value)})"
    if round(drop - limit - _NOISE_EXCUSES, _DIGITS) > 0:
        return FAILED, f"{fell}. {too_few}, but noise excuses no more than {_NOISE_EXCUSES} past the limit."
    return PASSED, f"{fell}, but that could be noise. {too_few}."


def _beside(value: float, limit: float) -> str:
    """The value with enough digits to tell it from the limit, so that no message says that 0.8000 is below 0.8."""
    if isinstance(value, int):
        return str(value)
    digits = next((at for at in range(4, _DIGITS + 1) if round(value, at) != round(limit, at)), 4)
    return f"{value:.{digits}f}"
