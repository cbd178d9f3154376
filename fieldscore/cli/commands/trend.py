"""`typed-extraction trend`."""

from pathlib import Path
from typing import Annotated

import typer

from fieldscore.cli.decision_options import LevelOption
from fieldscore.cli.inputs import JsonFlag
from fieldscore.cli.output import print_json
from fieldscore.trends import api

_INPUTS = (
    "Files from submit, route or audit --json, each as 2026-03-02=FILE. "
    "The date may be left out if submit --date gave one, or the file's name holds it."
)


def trend(
    inputs: Annotated[list[str], typer.Argument(metavar="DATE=FILE...", help=_INPUTS, show_default=False)],
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a page of charts.")] = None,
    level: LevelOption = 0.95,
    as_json: JsonFlag = False,
) -> None:
    """Follow results, routed batches or audits over time, and mark changes beyond noise."""
    found = api.trend(inputs, report=report, level=level)
    if as_json:
        print_json(found.summary())
    else:
        from fieldscore.trends.terminal import print_trend

        print_trend(found)
