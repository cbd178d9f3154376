"""A result in 80 columns, with what matters first."""

from collections.abc import Iterable, Mapping, Sequence

from rich.console import Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from fieldscore.core.base.wording import counted, percent
from fieldscore.core.matching.verdicts import Reason
from fieldscore.core.measures.accuracy import HEADLINE
from fieldscore.core.measures.measure import MEASURES, Measure
from fieldscore.core.measures.whole_rows import within_paired_rows
from fieldscore.core.results.comparison import sample_note
from fieldscore.core.results.result import Result, table_of
from fieldscore.core.stats.intervals import interval_of
from fieldscore.report.findings import findings
from fieldscore.report.hints import concentration_note, expense_notes, grounding_note, rows_note
from fieldscore.report.terminal import layout

_WEAKEST_FIELDS = 5
_FEWEST_TO_RANK = 2  # A field that was asked once is a single verdict, and ranking those says nothing.

Intervals = Mapping[str, Sequence[float] | None]

_SLICE_MEASURES = {"null_share": "Null", "exact": "Exact", "hallucination": "Invented", "miss": "Missed"}
_OF_VALUES = ("hallucination", "miss")


def print_result(result: Result, *, by: Iterable[str] = (), intervals: bool = False) -> None:
    """Print a result. `by` names more columns to slice by."""
    slices = [_slice_grid(column, result.by(column), intervals) for column in dict.fromkeys(("family", *by))]
    size = f"{counted(result['cases'], 'case')}, {counted(result['fields'], 'field')}"
    parts = [
        Text.assemble((size, "bold"), f", {percent(result['null_share'])} null, {table_of(result).rules.name} rules"),
        _measures(result, result.intervals(each.name for each in _summary_lines()) if intervals else {}),
        _causes(result),
        *slices,
        _weakest(result),
        *_notes(result),
    ]
    layout.print_view(parts, layout.text(result.signature, "dim"))


def _summary_lines() -> list[Measure]:
    return sorted((measure for measure in MEASURES.values() if measure.line), key=lambda measure: measure.line or 0)


def _measures(result: Result, intervals: Intervals) -> RenderableType:
    rows: list[layout.Cells] = [layout.INTERVAL_HEADING] if intervals else []
    for measure in _summary_lines():
        if (value := result[measure.name]) not in measure.hidden_at:
            bounds = [" to ".join(map(measure.written, intervals.get(measure.name) or ()))] if intervals else []
            gloss = measure.gloss.replace("{null_baseline}", percent(result["null_baseline"]))
            rows.append([measure.title, measure.written(value), *bounds, gloss])
    grid = layout.figures(rows, MEASURES[HEADLINE].title)
    coverage = result["confidence_coverage"]
    if coverage == 1:
        return grid
    if not coverage:
        return Group(grid, Text("No answer has a confidence, so calibration is not measured.", "dim"))
    measured = "is measured on those alone" if result["ece"] is not None else "is not measured under these rules"
    return Group(grid, Text(f"{percent(coverage)} of fields have a confidence, so calibration {measured}.", "yellow"))


def _causes(result: Result) -> Grid | None:
    rows: list[layout.Cells] = []
    for each in findings(result):
        title = Text.assemble(
            (each.cause.capitalize(), "bold"),
            layout.text(f": {'about ' * each.is_estimated}{counted(each.count, 'mistake')} in {each.where}"),
        )
        rows += [[f"{each.points:.1f}", title], ["", layout.text(each.shown, "dim")], ["", str(each.advice)]]
    return layout.table(["Points", "What costs most"], rows, ">~") if rows else None


def _slice_grid(title: str, slices: Mapping[str, Result], intervals: bool = False) -> Grid:
    grid = layout.table([title[:1].upper() + title[1:], "Fields", *_SLICE_MEASURES.values()], [], "~>>>>>")
    for value, part in slices.items():
        table = table_of(part)
        paired = within_paired_rows(table)
        cells = [(MEASURES[name], paired if name in _OF_VALUES else table) for name in _SLICE_MEASURES]
        grid.add_row(layout.text(value), f"{part['fields']:,}", *(percent(measure(rows)) for measure, rows in cells))
        if intervals:
            ends = (interval_of(measure, rows, 0.95) for measure, rows in cells)
            grid.add_row("", "", *("–".join(map(percent, pair or ())).replace("%", "") for pair in ends), style="dim")
    return grid


def _weakest(result: Result) -> Grid | None:
    """A table of the least accurate fields. Each is ranked within its family, since families may share a name."""
    families, candidates = result.by("family"), []
    for family, part in families.items():
        for name, (count, share) in table_of(part).tally("field").items():
            if count >= _FEWEST_TO_RANK and share < 1:
                candidates.append((share, -count, family, name))
    weakest = {
        name if len(families) == 1 else f"{family}: {name}": families[family].where(field=name)
        for _, _, family, name in sorted(candidates)[:_WEAKEST_FIELDS]
    }
    return _slice_grid("weakest fields", weakest) if weakest else None


def _notes(result: Result) -> list[Text]:
    table, rows = table_of(result), rows_note(result)
    notes = [
        sample_note(result),
        rows and f"{rows} The columns Invented and Missed leave them out.",
        *expense_notes(result),
    ]
    notes += [concentration_note(result), grounding_note(result)]
    if table.rules.overlap_tokens:
        codes = [table.evidence.verdicts[row].code for row in table.row[table.exact].tolist()]
        tolerated, overlapping = codes.count(Reason.WITHIN_TOLERANCE), codes.count(Reason.ITEMS_OVERLAP)
        remedy = " Use --rules strict to count them wrong." if tolerated or overlapping else ""
        notes.append(
            f"Right only by the 0.1% number tolerance: {counted(tolerated, 'field')}. "
            f"Right only by list items that overlap: {counted(overlapping, 'field')}.{remedy}"
        )
    return [layout.text(note) for note in notes if note]
