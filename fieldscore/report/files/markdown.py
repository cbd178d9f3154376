"""Results, comparisons and gates as GitHub's Markdown, aligned so that it also reads as plain text."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from fieldscore.core.base.wording import counted
from fieldscore.core.matching.verdicts import FAILED
from fieldscore.core.measures.measure import MEASURES
from fieldscore.core.results.comparison import Comparison, count_changes
from fieldscore.core.results.gate_checks import PASSED, GateResults
from fieldscore.core.results.names import title_of
from fieldscore.core.results.result import Result, table_of
from fieldscore.core.results.standings import Standings
from fieldscore.report import decision_rows
from fieldscore.report.plain import plain

# An underscore inside a word is no markup, and the names of measures are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|&~$]|<(?![ \d])|(?<![^\W_])_|_(?![^\W_])")
_OPENS_BLOCK = re.compile(r"^(\d+(?=[.)] )|(?=[-+#>]))")
# GitHub finds mentions, issue numbers, emoji and addresses even in escaped text. A word joiner hides them.
_LINKED = re.compile(r"@|#(?=\d)|:(?=//|[\w+-]+:)|(?i:www)(?=\.)")


def escaped(text: str) -> str:
    """Text escaped for a line or a table's cell of Markdown."""
    return _LINKED.sub(r"\g<0>&NoBreak;", _MARKUP.sub(r"\\\g<0>", plain(text)))


def _paragraph(text: str) -> str:
    return _OPENS_BLOCK.sub(r"\1\\", escaped(text.strip()))


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> str:
    """An aligned Markdown table. `align` has `<` or `>` for each column."""
    cells = [list(map(escaped, row)) for row in (headings, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(
        1, ["-" * (width - 1) + ("-" if side == "<" else ":") for side, width in zip(align, widths, strict=True)]
    )
    lines = ([f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True)] for row in cells)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _document(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _cases_covered(result: Result) -> str:
    failed = len(np.unique(table_of(result).case[table_of(result).has(FAILED)]))
    return f"{result['cases']:,}" + (f" ({failed:,} failed)" if failed else "")


def results_table(
    results: Mapping[str, Result],
    measures: Sequence[str] = decision_rows.TABLE_MEASURES,
    *,
    level: float = 0.95,
    seed: int = 0,
) -> str:
    """A row for each system: the cases it covers, and each measure with its interval. The cases may differ."""
    rows = []
    for name, result in results.items():
        cells = [name, _cases_covered(result), f"{result['fields']:,}"]
        for measure, interval in result.intervals(measures, level=level, seed=seed).items():
            kind = decision_rows.measure_of(measure)
            ends = "–".join(kind.written(end).removesuffix("%") for end in interval or ())
            cells.append(kind.written(result[measure]) + (f" ({ends})" if ends else ""))
        rows.append(cells)
    headings = ["System", "Cases", "Fields", *map(title_of, dict.fromkeys(measures))]
    return _table(headings, rows, "<" + ">" * (len(headings) - 1))


def standings_markdown(standings: Standings) -> str:
    """The results table, how the systems differ, and last the conclusion."""
    measures, level = [*dict.fromkeys((standings.measure, *decision_rows.TABLE_MEASURES))], standings.level
    pairs = standings.comparisons
    return _document(
        results_table(standings.results, measures, level=level, seed=standings._seed),
        f"In brackets: the {decision_rows.interval_heading(level)}. Changes in rates are percentage points.",
        _expenses(standings),
        *(_one_pair(pairs[0]) if len(pairs) == 1 else _every_pair(standings)),
        *_suspects(standings),
        *map(_paragraph, standings.notes),
        *map(
            _paragraph,
            dict.fromkeys(
                each.signature for each in list(standings.results.values())[: None if pairs[0].unpaired else 1]
            ),
        ),
        _paragraph(standings.sentence),
    )


def _suspects(standings: Standings) -> list[str]:
    line, rows = decision_rows.suspect_rows(standings)
    first = (f"{place} is {gold} in the gold, against {answer}. {why}" for place, gold, answer, why in rows)
    return list(map(_paragraph, (line, *first))) if rows else []


def _expenses(standings: Standings) -> str:
    results = standings.results
    known = [name for name in decision_rows.EXPENSES if any(each[name] is not None for each in results.values())]
    headings, align = ["System", *map(title_of, known)], "<" + ">" * len(known)
    rows = [[name, *(MEASURES[each].written(result[each]) for each in known)] for name, result in results.items()]
    if standings.frontier:
        headings, align = [*headings, "Unbeaten on score and cost"], f"{align}<"
        rows = [[*row, "yes" if row[0] in standings.frontier else ""] for row in rows]
    return _table(headings, rows, align) if known else ""


def _one_pair(pair: Comparison) -> list[str]:
    headings = [*pair.names[::-1], "Change", decision_rows.interval_heading(pair.level), "p", "Verdict"]
    moved = [decision_rows.difference_row(name, found) for name, found in pair.moved.items()]
    fixed, broken = (0, 0) if pair.unpaired else count_changes(pair)
    return [
        _table(["Measure", *headings], decision_rows.measure_rows(pair), "<>>>>><"),
        _table(["Slice that moved most", *headings], moved, "<>>>>><") if moved else "",
        _paragraph(decision_rows.SLICES_NOTE) if moved else "",
        "" if pair.unpaired else _paragraph(f"{pair.names[0]} fixed {counted(fixed, 'field')} and broke {broken:,}."),
    ]


def _every_pair(standings: Standings) -> list[str]:
    rows = [
        [*pair.names, *decision_rows.change_cells(pair.measure, pair[pair.measure])]
        + [f"{count:,}" for count in (() if pair.unpaired else count_changes(pair))]
        for pair in standings.comparisons
    ]
    interval = decision_rows.interval_heading(standings.level)
    headings = ["System", "Against", "Change", interval, "p", "Verdict", "Fixed", "Broken"][: len(rows[0])]
    return [
        _table(headings, rows, "<<>>><>>"[: len(headings)]),
        _paragraph(f"Changes are in {title_of(standings.measure)}. Both p and intervals allow for {len(rows)} pairs."),
    ]


def checks_markdown(checks: GateResults) -> str:
    """The gates as a Markdown table, with those that did not pass first."""
    gates = sorted(checks.gates, key=lambda gate: gate.status == PASSED)
    rows = [
        [
            f"{'✅' if gate.status == PASSED else '❌'} {gate.status}",
            *(gate.name, gate.rule, decision_rows.gate_value(gate), f"{gate.n:,}", gate.reason),
        ]
        for gate in gates
    ]
    return _document(
        f"### Extraction gates: {checks.sentence}",
        _table(["Status", "Gate", "Rule", "Value", "n", "Why"], rows, "<<<>><"),
        *map(_paragraph, checks.notes),
        _paragraph(checks.signature),
    )
