"""`typed-extraction route`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fieldscore.cli.flags import takes_flags
from fieldscore.cli.inputs import BatchArgument, CaseInputs, JsonFlag, PolicyOption, PredictionsArgument
from fieldscore.cli.output import print_json
from fieldscore.core.base.declarations import options_of
from fieldscore.production import routing
from fieldscore.production.batch import FILE_OPTIONS


@takes_flags(options_of(CaseInputs, "documents") + FILE_OPTIONS)
def route(
    cases: BatchArgument,
    predictions: PredictionsArgument,
    policy: PolicyOption,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Write the predictions, each accepted or not, as JSONL.")],
    review: Annotated[Path | None, typer.Option(metavar="FILE.xlsx", help="Write the sheet for a person.")] = None,
    also: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Another system's run, as in calibrate. Repeatable.")
    ] = None,
    sample: Annotated[
        int, typer.Option(metavar="N", help="How many accepted answers, or documents, to add to the sheet for audit.")
    ] = routing.SAMPLE,
    seed: Annotated[int, typer.Option(metavar="N", help="Chooses the sample.")] = 0,
    gates: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="YAML, with lines like `drift: {max: 0.25}`. Exits with 1 if one fails."),
    ] = None,
    as_json: JsonFlag = False,
    **given: Any,
) -> None:
    """Accept the answers that a policy trusts, and leave the rest for review."""
    done = routing.route(
        predictions,
        cases,
        policy,
        out=out,
        review=review,
        also=also or (),
        sample=sample,
        seed=seed,
        gates=gates,
        **given,
    )
    if as_json:
        print_json(done.summary())
    else:
        from fieldscore.cli.batch_views import print_routing

        print_routing(done)
    if done.checks is not None and not done.checks.passed:
        raise typer.Exit(1)
