"""`typed-extraction check`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from fieldscore.cli import decision_options as shared
from fieldscore.cli.inputs import JsonFlag, PredictionsArgument, ScoringInputs, takes_inputs
from fieldscore.cli.output import print_json
from fieldscore.core.base.errors import InputError
from fieldscore.core.stats.intervals import check_level_and_seed
from fieldscore.files import write_text
from fieldscore.outputs import GATES_JUNIT, GATES_MARKDOWN, check_outputs
from fieldscore.report.checks import load_gates

GATE_FAILED = 1


@takes_inputs
def check(
    inputs: ScoringInputs,
    predictions: PredictionsArgument,
    gates: Annotated[Path, typer.Option(metavar="FILE", help="YAML, with lines like `exact: {min: 0.8}`.")],
    baseline: Annotated[
        Path | None, typer.Option(metavar="PREDICTIONS", help="The system that max_drop is measured from.")
    ] = None,
    unpaired: Annotated[
        bool, typer.Option("--unpaired", help="The baseline is of other documents. It needs --baseline-cases.")
    ] = False,
    baseline_cases: Annotated[str | None, typer.Option(metavar="CASES", help="The baseline's own gold.")] = None,
    markdown: shared.MarkdownOption = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML, a test for each gate.")] = None,
    level: shared.LevelOption = 0.95,
    seed: shared.SeedOption = 0,
    as_json: JsonFlag = False,
) -> None:
    """Hold predictions to gates. Exits with 1 if a gate fails or has no data."""
    check_level_and_seed(level, seed)
    files = [(shared.markdown_file(markdown, junit, as_json=as_json), GATES_MARKDOWN), (junit, GATES_JUNIT)]
    check_outputs(files, [*inputs.files, predictions, gates, baseline, baseline_cases])
    if (unpaired or baseline_cases) and not (unpaired and baseline and baseline_cases):
        raise InputError("A baseline of other documents needs all of --unpaired, --baseline and --baseline-cases.")
    theirs = replace(inputs, cases=baseline_cases) if baseline_cases else inputs
    check_result = load_gates(gates)
    with shared.offering("add --unpaired and --baseline-cases" if baseline and not unpaired else None):
        checks = check_result(
            inputs.score(predictions), theirs.score(baseline) if baseline else None, level, seed, unpaired
        )
    if junit:
        write_text(junit, checks.to_junit())
    if markdown:
        shared.put_markdown(markdown, GATES_MARKDOWN, checks.to_markdown())
    if as_json:
        print_json(checks.summary())
    elif markdown != shared.STANDARD_OUTPUT:
        from fieldscore.report.terminal.decisions import print_checks

        print_checks(checks)
    if not checks.passed:
        raise typer.Exit(GATE_FAILED)
