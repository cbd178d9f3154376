"""A comparison and gates in the terminal. Each ends in its conclusion."""

import json
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from fieldscore.core.base.wording import clip, counted
from fieldscore.core.results.differences import BETTER, TOO_CLOSE, UNCHANGED, WORSE
from fieldscore.core.results.gate_checks import FAILED, NO_DATA, PASSED, GateResults
from fieldscore.core.results.standings import Standings
from fieldscore.report import decision_rows
from fieldscore.report.plain import json_native
from fieldscore.report.terminal.layout import print_view, table, text

_STYLES = {BETTER: "green", WORSE: "red", PASSED: "green", FAILED: "red", NO_DATA: "yellow"}
_CHANGES_SHOWN = 5
_VALUE_LENGTH = 40


def _differences(title: str, rows: list[list[str]], level: float) -> Grid | None:
    headings = [title, "Before", "After", "Change", decision_rows.interval_heading(level), "p", ""]
    cells: list[list[str | Text]] = [
        [*row, Text("" if verdict in (TOO_CLOSE, UNCHANGED) else verdict, _STYLES.get(verdict, ""))]
        for *row, verdict in rows
    ]
    return table(headings, cells, "~>>>>><") if rows else None


def _changes(title: str, changes: list[dict[str, Any]]) -> RenderableType:
    def written(value: Any) -> str:
        return clip(json.dumps(json_native(value), ensure_ascii=False), _VALUE_LENGTH)

    if not changes:
        return Text(f"{title}: no fields.")
    rows = [
        [
            clip(f"{change['id']}: {change['field']}"),
            *(written(change[key]) for key in ("gold", "baseline_answer", "answer")),
        ]
        for change in changes[:_CHANGES_SHOWN]
    ]
    if len(changes) > len(rows):
        rows.append([f"and {len(changes) - len(rows):,} more", "", "", ""])
    return table([f"{title}: {counted(len(changes), 'field')}", "Gold", "Before", "After"], rows, "~~~~")


def _suspects(standings: Standings) -> list[RenderableType]:
    line, rows = decision_rows.suspect_rows(standings)
    return [table(["Suspect gold", "Gold", "Answer", "Why"], rows, "~~~~"), text(line, "dim")] if rows else []


def print_comparison(standings: Standings) -> None:
    """Print the standings of two systems."""
    (pair,) = standings.comparisons
    name, baseline = pair.names
    result = standings.results[name]
    moved = [decision_rows.difference_row(part, found) for part, found in pair.moved.items()]
    causes = decision_rows.cause_rows(pair)
    before = f"{standings.results[baseline]['cases']:,} and " if pair.unpaired else ""
    parts = [
        Group(
            text(f"Before: {baseline}. After: {name}. {before}{counted(result['cases'], 'case')}.", "bold"),
            text("Changes in rates are percentage points. One with no verdict could be noise.", "dim"),
        ),
        _differences("Measure", decision_rows.measure_rows(pair), pair.level),
        table(["Points lost to", "Before", "After", "Change"], causes, "~>>>") if causes else None,
        _differences("Slices that moved most", moved, pair.level),
        text(decision_rows.SLICES_NOTE, "dim") if moved else None,
        *(() if pair.unpaired else (_changes("Fixed", pair.fixed), _changes("Broken", pair.broken))),
        *_suspects(standings),
        *(text(note, "yellow") for note in standings.notes),
    ]
    print_view(parts, text(result.signature, "dim"), text(pair.sentence, f"bold {_STYLES.get(pair.verdict, '')}"))


def print_checks(checks: GateResults) -> None:
    rows: list[list[str | Text]] = [
        [
            Text(gate.status, _STYLES[gate.status]),
            gate.name,
            decision_rows.gate_value(gate),
            counted(gate.n, decision_rows.unit_of(gate.name)),
            gate.reason,
        ]
        for gate in checks.gates
    ]
    grid = table(["Status", "Gate", "Value", "n", "Why"], rows, "<~>>~")
    notes = [text(note, "yellow") for note in checks.notes]
    conclusion = text(checks.sentence, "bold green" if checks.passed else "bold red")
    print_view([grid, *notes], text(checks.signature, "dim"), conclusion)
