"""The cells of comparisons and gates, which the terminal and Markdown lay out each in its own way."""

import json

from fieldscore.core.base.wording import clip, counted
from fieldscore.core.measures.accuracy import HEADLINE
from fieldscore.core.measures.measure import COUNTS, MEASURES, Measure
from fieldscore.core.results.comparison import Comparison
from fieldscore.core.results.differences import Difference
from fieldscore.core.results.gate_checks import GateCheck
from fieldscore.core.results.names import title_of
from fieldscore.core.results.standings import Standings
from fieldscore.report.findings import moved_causes

TABLE_MEASURES = (HEADLINE, "exact_present", "hallucination", "miss")
_SUSPECTS_SHOWN, _VALUE_LENGTH = 3, 40
EXPENSES = ("cost_per_1000", "latency_median", "latency_p95")
SLICES_NOTE = "Every slice that fell beyond noise is listed. Verdicts, p-values and intervals allow for their number."
_COMPARED = (*TABLE_MEASURES, "macro_case_exact", "row_f1", "case_exact", "invalid", "failed", "brier", *EXPENSES)


def suspect_rows(standings: Standings) -> tuple[str, list[list[str]]]:
    """A line about the suspect gold, and the place, gold, answer and reason of the first few."""
    first = [each.record() for each in standings._suspects[:_SUSPECTS_SHOWN]]
    rows = [
        [
            clip(f"{each['id']}: {each['address']}"),
            *(clip(json.dumps(each[side], ensure_ascii=False), _VALUE_LENGTH) for side in ("gold", "answer")),
            each["why"],
        ]
        for each in first
    ]
    places = counted(len(standings._suspects), "place")
    return f"The gold may be wrong in {places}. --json lists them, and label --gold asks about them.", rows


def measure_of(name: str) -> Measure:
    """The measure behind a measure's or slice's name, which is known to exist."""
    return MEASURES[max((measure for measure in MEASURES if name.startswith(measure)), key=len)]


def unit_of(name: str) -> str:
    """What the n of a measure, count or slice counts."""
    return next((count.unit for key, count in COUNTS.items() if name.startswith(key)), None) or measure_of(name).unit


def interval_heading(level: float) -> str:
    return f"{level * 100:g}% interval"


def change_cells(name: str, found: Difference) -> list[str]:
    """The change, its interval, the p-value and the verdict."""
    change, low, high = (
        measure_of(name).written_change(each).replace("−", "-")  # Not every console has a minus sign.
        for each in (found.difference, found.low, found.high)
    )
    if found.p_value is None:
        return [change, "", "", found.verdict]
    low, high = "-∞" if found.low is None else low, "∞" if found.high is None else high
    return [change, f"{low} to {high}", "<0.001" if found.p_value < 0.001 else f"{found.p_value:.3f}", found.verdict]


def difference_row(name: str, found: Difference) -> list[str]:
    values = (measure_of(name).written(value) for value in (found.baseline, found.value))
    return [title_of(name), *values, *change_cells(name, found)]


def measure_rows(comparison: Comparison) -> list[list[str]]:
    """The measure that decides, then the main ones that are defined."""
    differences = comparison.differences(dict.fromkeys((comparison.measure, *_COMPARED)))
    return [
        difference_row(name, found)
        for name, found in differences.items()
        if name == comparison.measure
        or (found.difference is not None and (0 not in MEASURES[name].hidden_at or found.value or found.baseline))
    ]


def gate_value(gate: GateCheck) -> str:
    """A gate's value, written from 0 to 1 as its limits are."""
    if gate.value is None:
        return "-"
    return f"{gate.value:,}" if isinstance(gate.value, int) else f"{gate.value:.4f}"


def cause_rows(pair: Comparison) -> list[list[str]]:
    """The causes that moved most, with the points that each cost before and after."""
    moved = moved_causes(pair).items()
    return [[cause, f"{old:.1f}", f"{new:.1f}", f"{new - old:+.1f}".replace("-", "−")] for cause, (old, new) in moved]
