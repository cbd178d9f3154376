"""`typed-extraction calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from fieldscore.cli.decision_options import MAX_ERROR, LevelOption, UnitOption, rate
from fieldscore.cli.inputs import JsonFlag, PredictionsArgument, ScoringInputs, takes_inputs
from fieldscore.cli.output import print_json
from fieldscore.outputs import POLICY, check_outputs
from fieldscore.production import calibrating


@takes_inputs
def calibrate(
    inputs: ScoringInputs,
    predictions: PredictionsArgument,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Write the policy here, as JSON.", show_default=False)],
    max_error: Annotated[float | None, MAX_ERROR] = None,
    review_share: Annotated[
        float | None,
        typer.Option(
            metavar="S", parser=rate, help="In place of --max-error, the share to review. It promises nothing."
        ),
    ] = None,
    unit: UnitOption = "field",
    also: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Another system's run, whose agreement is a signal. Repeatable."),
    ] = None,
    level: LevelOption = 0.95,
    seed: Annotated[int, typer.Option(metavar="N", help="For dealing the documents into folds.")] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Learn which answers can skip review, and save that as a policy for `route`."""
    check_outputs([(out, POLICY)], [*inputs.files, predictions, *(also or ()), inputs.options.matching])
    policy = calibrating.calibrate(
        predictions,
        inputs.references,
        inputs.schema,
        max_error=max_error,
        review_share=review_share,
        unit=unit,
        level=level,
        also=also or (),
        out=out,
        seed=seed,
        documents=inputs.documents,
        **{each.name: getattr(inputs.options, each.name) for each in inputs.offered},
    )
    if as_json:
        print_json(policy.summary())
    else:
        from fieldscore.report.terminal.calibration import print_calibration

        print_calibration(policy.summary())
