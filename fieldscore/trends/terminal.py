"""A trend in the terminal: a table for each measure, and last the conclusion."""

from rich.table import Table as Grid
from rich.text import Text

from fieldscore.core.base.wording import percent
from fieldscore.report.decision_rows import interval_heading
from fieldscore.report.terminal.layout import print_view, table, text
from fieldscore.trends.following import Point, Series, Trend
from fieldscore.trends.period import AUDITS, RESULTS, ROUTED

SOURCES = {RESULTS: "Results", ROUTED: "Routed batches", AUDITS: "Audits"}
_STYLES = {"better": "green", "worse": "red", "changed": "yellow", "": ""}


def verdicts_of(found: Trend, series: Series) -> dict[str, str]:
    """The verdict on each date that has a change."""
    own = (each for each in found.changes if (each.source, each.measure) == (series.source, series.measure))
    return {each.date: each.verdict for each in own}


def cells(point: Point) -> list[str]:
    """The date, the value, its interval and the number of documents."""
    interval = "" if point.low is None else f"{percent(point.low)} to {percent(point.high)}"
    return [point.date, percent(point.value), interval, "" if point.documents is None else f"{point.documents:,}"]


def _table(found: Trend, series: Series) -> Grid:
    verdicts = verdicts_of(found, series)
    marks = (verdicts.get(point.date, "") for point in series.points)
    rows: list[list[str | Text]] = [
        [*cells(point), Text(mark, _STYLES[mark])] for point, mark in zip(series.points, marks, strict=True)
    ]
    headings = ["Date", "Value", interval_heading(found.level), "Documents", ""]
    return table(headings, rows, "<>>><", f"{SOURCES[series.source]}: {series.title}")


def print_trend(found: Trend) -> None:
    tables, notes = (_table(found, each) for each in found.series), (text(note, "yellow") for note in found.notes)
    changes = (text(each.sentence, _STYLES[each.verdict]) for each in found.changes)
    print_view((*tables, *notes), *changes, text(found.sentence, "bold"))
