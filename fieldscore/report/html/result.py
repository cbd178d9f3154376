"""A result as HTML: the report, whose body the Space shows too."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass

from markupsafe import Markup

from fieldscore.core.base.errors import Notice
from fieldscore.core.base.wording import counted, percent
from fieldscore.core.measures.measure import MEASURES, Measure
from fieldscore.core.results.comparison import Comparison, compare, sample_note
from fieldscore.core.results.result import Result, table_of
from fieldscore.core.stats.threshold import Threshold
from fieldscore.outputs import REPORT, check_outputs
from fieldscore.report.hints import concentration_note, expense_notes, grounding_note
from fieldscore.report.html import plots
from fieldscore.report.html.about import UNNAMED, about_view, names_of
from fieldscore.report.html.causes import causes_view
from fieldscore.report.html.decisions import comparison_view
from fieldscore.report.html.documents import documents_view
from fieldscore.report.html.mistakes import mistakes_view
from fieldscore.report.html.outcomes import outcomes_view
from fieldscore.report.html.page import render, write_page
from fieldscore.report.winner import find_winner

DEFAULT_MAX_ERROR = 0.05
_TITLE = "Extraction report"
# Only some runs have these.
_WHERE_DEFINED = ("row_f1", "ungrounded", "false_citation", "page_f1", "box_f1", "cost_per_1000", "latency_median")


@dataclass(frozen=True)
class ShownMeasure:
    """A measure as it is shown."""

    title: str
    meaning: str
    definition: str
    value: float | None
    text: str
    interval: str


def write_report(
    result: Result,
    path: str | os.PathLike[str],
    *,
    baseline: Result | None = None,
    max_error: float = DEFAULT_MAX_ERROR,
    title: str | None = None,
    names: tuple[str, str] | None = None,
    passages: bool = True,
) -> None:
    """Write one self-contained HTML file: measures, causes, outcomes, calibration, review threshold and mistakes.

    Args:
        result: What `score` returned, or a slice of it.
        path: A new file, or an earlier report. It quotes gold, answers and parts of the documents.
        baseline: Another system's result on the same cases, to compare with.
        max_error: The error rate that the review threshold allows among accepted fields.
        title: The page's heading. By default it names the systems.
        names: What to call the system and its baseline. By default, their files' names.
        passages: False leaves out the documents' text and the crops of their pages.
    """
    check_outputs([(path, REPORT)], [*result._origin.paths, *(baseline._origin.paths if baseline else ())])
    names, threshold = names_of(result, baseline, names), result.threshold(max_error)
    comparison = None if baseline is None else compare(result, baseline, names=names)
    body = result_view(result, names, threshold, comparison, passages=passages)
    write_page(path, body, title=title_for(names, comparison) if title is None else title, subtitle=scope(result))


def title_for(names: tuple[str, str], comparison: Comparison | None) -> str:
    if names[0] == UNNAMED[0]:
        return _TITLE
    return f"{names[0]} against {names[1]}" if comparison else f"{_TITLE}: {names[0]}"


def scope(result: Result) -> str:
    """What was scored, and under which rules."""
    size = f"{counted(result['cases'], 'case')} · {counted(result['fields'], 'field')}"
    return f"{size} · {percent(result['null_share'])} null · {table_of(result).rules.name} rules"


def _shown() -> list[str]:
    """The names of all measures, with those of the terminal's summary first."""
    return sorted(MEASURES, key=lambda name: MEASURES[name].line or math.inf)


def _reading(measure: Measure, value: float | None, interval: tuple[float, float] | None) -> ShownMeasure:
    ends = " to ".join(map(measure.written, interval or ()))
    direction = f" {measure.better.capitalize()} is better." if measure.better else ""
    definition = f"{measure.meaning} Out of {measure.denominator}.{direction}"
    return ShownMeasure(measure.title, measure.meaning, definition, value, measure.written(value), ends)


def result_view(
    result: Result,
    names: tuple[str, str],
    threshold: Threshold,
    comparison: Comparison | None,
    passages: bool = True,
    worded: Callable[[Notice], str] = str,
) -> Markup:
    """The report's body. `threshold` is the result's own, by field, and `comparison` is with its baseline.

    `worded` words advice that names an option.
    """
    table, baseline = table_of(result), comparison._baseline if comparison else None
    by_document = result.threshold(threshold.max_error, unit="document") if result["confidence_coverage"] else None
    intervals, concentration = result.intervals(), concentration_note(result)
    further = ["macro_case_exact"] if concentration else []
    further += [name for name in _WHERE_DEFINED if result[name] is not None]
    readings = {measure: _reading(MEASURES[measure], result[measure], intervals.get(measure)) for measure in _shown()}
    exact_at_90 = readings["exact_at_90_coverage"].value
    whose = f" of {names[0]}" if comparison else ""
    return render(
        "result.html",
        name=names[0],
        whose=whose,
        winner=comparison and find_winner(comparison.verdict, names, threshold, comparison._baseline),
        causes=causes_view(result, comparison, names, worded),
        documents=documents_view(table),
        readings=readings,
        about=about_view(result, baseline, names),
        further=further,
        notes=list(filter(None, [sample_note(result), concentration, grounding_note(result), *expense_notes(result)])),
        by_document=by_document,
        comparison=comparison_view(comparison, _shown()) if comparison else "",
        outcomes=outcomes_view(result),
        charts=exact_at_90 is not None and (plots.reliability(table), plots.risk_coverage(table, exact_at_90)),
        threshold=render("threshold.html", found=threshold, by_document=by_document, whose=whose)
        if by_document
        else "",
        mistakes=mistakes_view(table, baseline=table_of(baseline) if baseline else None, passages=passages),
        signature=result.signature,
    )
