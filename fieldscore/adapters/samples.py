"""Cases as prompts and targets, and replies scored against those targets, for a tool that asks the model itself."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from fieldscore import families
from fieldscore.api import score
from fieldscore.core.answers.predictions import PredictionRecord, read_prediction
from fieldscore.core.base.errors import InputError
from fieldscore.core.base.located import Located, as_object
from fieldscore.core.base.options import Options
from fieldscore.core.fields.schema import Schema
from fieldscore.core.grounding.document import Document
from fieldscore.core.inputs.open_gold import open_gold
from fieldscore.core.labels.case import Case, limit_cases, read_cases
from fieldscore.core.results.result import Result
from fieldscore.readers import open_files
from fieldscore.readers.schemas import load_schemas
from fieldscore.runner.material import is_blank
from fieldscore.runner.prompts import DEFAULT_TEMPLATE, as_asked, write_prompt


def samples(cases: Any, schema: Any, split: str, data_dir: str | None, limit: int | None) -> Iterator[dict[str, Any]]:
    """Each case's `id`, `input`, `target` and `metadata`. The prompt is the one that `run` sends."""
    if isinstance(cases, str) and cases in families.NAMES:
        cases = families.load_cases(cases, split=split, data_dir=data_dir)
    options = Options(limit=limit)
    gold = open_gold(open_files(None, cases, None)[1], load_schemas(schema, encoding=None), options)
    if gold.is_inferred or gold.own_schemas:
        raise InputError('give one schema for these cases, or give each its own "fields".', at=gold.records.name)
    rows = list(gold.records)
    read = list(read_cases(Located(gold.records.name, rows), gold.schema, options, to_ask=True))
    records = {case.id: record for case, (_, record) in zip(read, rows, strict=True)}
    for case in limit_cases(read, limit):
        if is_blank(case.state):
            raise InputError(
                'its "state" is missing or blank, so there is nothing to read. Add its text.', at=case.place
            )
        root = as_asked(case.schema.root)
        renamed = {} if root is case.schema.root else dict(zip(root.fields, case.schema.fields, strict=True))
        yield {
            "id": case.id,
            "input": write_prompt(DEFAULT_TEMPLATE, root, Document(case.state).text, stated=False),
            "target": _target(as_object(records[case.id], "a case"), case, gold.schema),
            "metadata": {"family": case.family, "asked_as": renamed},
        }


def _target(record: dict[str, Any], case: Case, schema: Schema | None) -> str:
    """The case without its text, and without its id so that it can be scored once for each epoch."""
    is_bare = schema is not None and ("gold" not in record or "gold" in schema.fields)
    dropped = {key for key in ("id", "state", "tags") if not (is_bare and key in case.schema.fields)}
    try:
        return json.dumps({key: value for key, value in record.items() if key not in dropped})
    except TypeError as error:
        raise InputError(f"this case cannot be kept in a log ({error}). Give it as JSON.", at=case.place) from None


def prediction(reply: Any, asked_as: dict[str, str]) -> dict[str, Any]:
    """A reply's answers under the fields' own names, where the prompt gave them others."""
    if not asked_as:
        return {"prediction": reply}
    read = read_prediction(PredictionRecord(prediction=reply), asked_as, "the reply")
    if read.failure is not None:
        return {"prediction": None, "error": str(read.failure)}
    return {"prediction": {asked_as.get(name, name): answer for name, answer in read.answers.items()}}


def score_samples(scored: Iterable[dict[str, Any]], schema: Any, options: dict[str, Any]) -> Result:
    """Score samples, each of which has its `reply`, its `target` and `asked_as`."""
    scored = list(scored)
    if schema is None and any("fields" not in as_object(each["target"], "a target") for each in scored):
        raise InputError('a target has no "fields". Give the scorer a schema.')
    predictions = [PredictionRecord(prediction(each["reply"], each["asked_as"])) for each in scored]
    return score(predictions, [each["target"] for each in scored], schema, **options)
