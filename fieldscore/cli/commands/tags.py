"""`typed-extraction tags`."""

from pathlib import Path
from typing import Annotated

import typer

from fieldscore.cli.inputs import JsonFlag
from fieldscore.cli.output import print_json
from fieldscore.core.tagging.result import BATCH_SIZE
from fieldscore.outputs import REPORT, check_outputs
from fieldscore.readers.conll import score_conll


def tags(
    gold: Annotated[Path, typer.Argument(help="A CoNLL-style file: a token a line, its tag last.", show_default=False)],
    predicted: Annotated[Path, typer.Argument(help="The same tokens with the tagger's tags.", show_default=False)],
    scheme: Annotated[
        str | None, typer.Option(metavar="NAME", help="IOB1, IOB2 or BIOES: spans that break it count for nothing.")
    ] = None,
    batch_size: Annotated[
        int, typer.Option(metavar="N", min=1, help="Sentences in each batch, for the accuracy per batch.")
    ] = BATCH_SIZE,
    encoding: Annotated[
        list[str] | None, typer.Option(metavar="[FILE=]NAME", help="Of both files or of one, if not UTF-8. Repeatable.")
    ] = None,
    gold_column: Annotated[
        int | None, typer.Option(metavar="N", help="The gold's column, if several hold tags: 1 is first, -1 last.")
    ] = None,
    predicted_column: Annotated[
        int | None, typer.Option(metavar="N", help="The same for the predictions, which may be in the gold's file.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a self-contained report.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Score a token tagger: entity F1 on exact spans, and token accuracy."""
    check_outputs([(report, REPORT)], [gold, predicted])
    result = score_conll(
        gold, predicted, scheme=scheme, encoding=encoding, gold_column=gold_column, predicted_column=predicted_column
    )
    if report:
        from fieldscore.report.html.tagging import write_tagging_report

        write_tagging_report(result, report, batch_size=batch_size, title=f"{predicted.name} against {gold.name}")
    if as_json:
        batches = {"batch_size": batch_size, "batch_accuracy": result.batch_accuracy(batch_size)}
        print_json(result.summary(intervals=True) | {"confusion": result.confusion()} | batches)
    else:
        from fieldscore.report.terminal.tagging import print_tagging

        print_tagging(result, batch_size=batch_size)
