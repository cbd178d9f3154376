"""A result in 80 columns, with what matters first."""

from collections.abc import Iterable, Mapping, Sequence

from rich.console import Group, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from fieldscore.core.base.wording import counted, percent
from fieldscore.core.matching.verdicts import INVALID, Reason
from fieldscore.core.measures.accuracy import HEADLINE
from fieldscore.core.measures.measure import MEASURES, Measure
from fieldscore.core.measures.whole_rows import within_paired_rows
from fieldscore.core.results.result import Result, table_of
from fieldscore.core.stats.intervals import interval_of
from fieldscore.report.hints import concentration_note, expense_notes, grounding_note, matching_note
from fieldscore.report.plain import plain
from fieldscore.report.rows import rows_note
from fieldscore.report.terminal.layout import open_console

_WEAKEST_FIELDS = 5
_FEWEST_TO_RANK = 2  # A field that was asked once is a single verdict, and ranking those says nothing.

Intervals = Mapping[str, Sequence[float] | None]

_SLICE_MEASURES = {"null_share": "Null", "exact": "Exact", "hallucination": "Invented", "miss": "Missed"}
_OF_VALUES = ("hallucination", "miss")


def print_result(
    result: Result, *, by: Iterable[str] = (), intervals: bool = False, coercible: int | None = None
) -> None:
    """`coercible` is how many invalid answers `--coerce` would make right, if that is worth saying."""
    console = open_console()
    slices = [_slice_grid(column, result.by(column), intervals) for column in dict.fromkeys(("family", *by))]
    size = f"{counted(result['cases'], 'case')}, {counted(result['fields'], 'field')}"
    parts = [
        Text.assemble((size, "bold"), f", {percent(result['null_share'])} null, {table_of(result).rules.name} rules"),
        _measures(result, result.intervals(each.name for each in _summary_lines()) if intervals else {}),
        *slices,
        _weakest(result),
        *_notes(result, coercible),
    ]
    for part in filter(None, parts):
        console.print(part)
        console.print()
    console.print(Text(plain(result.signature), "dim"), soft_wrap=True)


def _summary_lines() -> list[Measure]:
    return sorted((measure for measure in MEASURES.values() if measure.line), key=lambda measure: measure.line or 0)


def _measures(result: Result, intervals: Intervals) -> RenderableType:
    grid = Grid.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(justify="right", style="bold", no_wrap=True)
    if intervals:
        grid.add_column(no_wrap=True)
    grid.add_column(style="dim")
    if intervals:
        grid.add_row("", "", Text("95% interval", "dim"), "")
    baseline = percent(result["null_baseline"])
    for measure in _summary_lines():
        value = result[measure.name]
        if value in measure.hidden_at:
            continue
        bounds = " to ".join(map(measure.written, intervals.get(measure.name) or ()))
        cells = [measure.title, measure.written(value), *[bounds] * bool(intervals)]
        gloss = measure.gloss.replace("{null_baseline}", baseline)
        grid.add_row(*cells, gloss, style="cyan" if measure.name == HEADLINE else None)
    coverage = result["confidence_coverage"]
    if coverage == 1:
        return grid
    if not coverage:
        return Group(grid, Text("No answer has a confidence, so calibration is not measured.", "dim"))
    measured = "is measured on those alone" if result["ece"] is not None else "is not measured under these rules"
    return Group(grid, Text(f"{percent(coverage)} of fields have a confidence, so calibration {measured}.", "yellow"))


def _slice_grid(title: str, slices: Mapping[str, Result], intervals: bool = False) -> Grid:
    grid = Grid(box=None, pad_edge=False, header_style="bold")
    grid.add_column(Text(plain(title[:1].upper() + title[1:])), overflow="fold")
    for heading in ("Fields", *_SLICE_MEASURES.values()):
        grid.add_column(heading, justify="right", no_wrap=True)
    for value, part in slices.items():
        table = table_of(part)
        paired = within_paired_rows(table)
        cells = [(MEASURES[name], paired if name in _OF_VALUES else table) for name in _SLICE_MEASURES]
        grid.add_row(Text(plain(value)), f"{part['fields']:,}", *(percent(measure(rows)) for measure, rows in cells))
        if intervals:
            ends = (interval_of(measure, rows, 0.95) for measure, rows in cells)
            grid.add_row("", "", *("–".join(map(percent, pair or ())).replace("%", "") for pair in ends), style="dim")
    return grid


def _weakest(result: Result) -> Grid | None:
    """Two families may use one name for different things, so fields are ranked within their family."""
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


def _notes(result: Result, coercible: int | None) -> list[Text]:
    notes = []
    table = table_of(result)
    if note := rows_note(result):
        notes.append(f"{note} The columns Invented and Missed leave them out.")
    notes += expense_notes(result)
    if note := concentration_note(result):
        notes.append(note)
    if note := grounding_note(result):
        notes.append(note)
    if hint := matching_note(result):
        notes += str(hint).split("\n")
    if coercible is not None:
        invalid = counted(int((table.outcome == INVALID).sum()), "invalid answer")
        notes.append(
            f"Of {invalid}, --coerce would make {coercible:,} right: a fault of format, not of reading."
            if coercible
            else f"Of {invalid}, --coerce would make none right."
        )
    if table.rules.overlap_tokens:
        codes = [table.evidence.verdicts[row].code for row in table.row[table.exact].tolist()]
        tolerated, overlapping = codes.count(Reason.WITHIN_TOLERANCE), codes.count(Reason.ITEMS_OVERLAP)
        remedy = " Use --rules strict to count them wrong." if tolerated or overlapping else ""
        notes.append(
            f"Right only by the 0.1% number tolerance: {counted(tolerated, 'field')}. "
            f"Right only by list items that overlap: {counted(overlapping, 'field')}.{remedy}"
        )
    return [Text(plain(note)) for note in notes]
