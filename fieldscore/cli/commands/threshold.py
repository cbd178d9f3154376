"""`typed-extraction threshold`."""

from fieldscore.cli.decision_options import LevelOption, MaxErrorOption, UnitOption
from fieldscore.cli.inputs import JsonFlag, PredictionsArgument, ScoringInputs, takes_inputs
from fieldscore.cli.output import print_json
from fieldscore.core.stats.acceptance import check_max_error, check_unit
from fieldscore.core.stats.intervals import check_level_and_seed


@takes_inputs
def threshold(
    inputs: ScoringInputs,
    predictions: PredictionsArgument,
    max_error: MaxErrorOption,
    unit: UnitOption = "field",
    level: LevelOption = 0.95,
    as_json: JsonFlag = False,
) -> None:
    """Find the confidence above which fields, or documents, can skip review."""
    check_max_error(max_error)
    check_level_and_seed(level)
    check_unit(unit)
    result = inputs.score(predictions)
    found = result.threshold(max_error, level=level, unit=unit)
    if as_json:
        print_json(found.summary() | {"signature": result.signature})
    else:
        from fieldscore.core.results.comparison import sample_note
        from fieldscore.report.terminal.threshold import print_threshold

        print_threshold(found, result.signature, sample_note(result))
