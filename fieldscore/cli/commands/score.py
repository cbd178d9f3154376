"""`typed-extraction score`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fieldscore.cli.decision_options import rate
from fieldscore.cli.inputs import (
    JsonFlag,
    NoPassagesFlag,
    PredictionsArgument,
    ScoringInputs,
    check_no_passages,
    takes_inputs,
)
from fieldscore.cli.output import print_json
from fieldscore.core.base.errors import InputError
from fieldscore.core.results.result import Result
from fieldscore.outputs import REPORT, VERDICTS, check_outputs
from fieldscore.report.files.verdicts import verdict_writer


@takes_inputs
def score(
    inputs: ScoringInputs,
    predictions: PredictionsArgument,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Slice by family, type, field, source or a tag. Repeatable."),
    ] = None,
    intervals: Annotated[bool, typer.Option("--intervals", help="Add 95% intervals.")] = False,
    fields: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every verdict and its reason: .csv, .jsonl or .parquet.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a self-contained page.", rich_help_panel="Report")
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="PREDICTIONS", help="Compare with another system in the page.", rich_help_panel="Report"),
    ] = None,
    max_error: Annotated[
        float | None,
        typer.Option(
            metavar="E",
            parser=rate,
            help="The error that the page's review threshold allows: 0.05.",
            rich_help_panel="Report",
        ),
    ] = None,
    no_passages: NoPassagesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Score predictions against cases."""
    if report is None and (baseline is not None or max_error is not None):
        raise InputError("--baseline and --max-error shape the report. Add --report, or use compare or threshold.")
    check_no_passages(no_passages, report)
    check_outputs([(fields, VERDICTS), (report, REPORT)], [*inputs.files, predictions, baseline])
    write_verdicts = verdict_writer(fields) if fields else None
    result = inputs.score(predictions)
    slices = {column: result.by(column) for column in by or ()}
    if report:
        from fieldscore.report.html.result import DEFAULT_MAX_ERROR, write_report

        allowed = DEFAULT_MAX_ERROR if max_error is None else max_error
        other = inputs.score(baseline) if baseline else None
        write_report(result, report, baseline=other, max_error=allowed, passages=not no_passages)
    if write_verdicts:
        write_verdicts(result)
    if as_json:
        summary = _summary(result, intervals)
        if slices:
            summary["slices"] = {
                column: {value: _summary(part, intervals) for value, part in parts.items()}
                for column, parts in slices.items()
            }
        print_json(summary)
    else:
        from fieldscore.report.terminal.result import print_result

        print_result(result, by=slices, intervals=intervals)


def _summary(result: Result, with_intervals: bool) -> dict[str, Any]:
    if not with_intervals:
        return result.summary()
    from fieldscore.core.stats.intervals import json_ends

    return result.summary() | {"intervals": {name: json_ends(ends) for name, ends in result.intervals().items()}}
