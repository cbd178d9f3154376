"""The public functions that take files as well as values in memory."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fieldscore.core import scoring
from fieldscore.core.base.declarations import takes_options
from fieldscore.core.base.errors import GOLD, InputError, errors_at, noting_warnings, reading
from fieldscore.core.base.options import DEFAULTS, Options
from fieldscore.core.base.rates import read_rate
from fieldscore.core.base.wording import show
from fieldscore.core.fields.schema import Schema
from fieldscore.core.inputs.open_gold import documents_in, open_gold
from fieldscore.core.inputs.sheets.workbook import Workbook
from fieldscore.core.labels.case import Case, limit_cases, read_cases
from fieldscore.core.results.comparison import failure_note
from fieldscore.core.results.gate_checks import check_gates, validate
from fieldscore.core.results.gates import Gate, read_gates
from fieldscore.core.results.result import Result
from fieldscore.core.stats.intervals import check_level_and_seed
from fieldscore.core.tagging.entities import read_scheme
from fieldscore.core.tagging.result import TaggingResult, score_tags
from fieldscore.readers import is_file, open_files
from fieldscore.readers.conll import File, read_aligned
from fieldscore.readers.documents import load_document
from fieldscore.readers.matching import with_matching_read
from fieldscore.readers.origin import warn_if_own_gold, with_origin
from fieldscore.readers.originals import open_documents
from fieldscore.readers.schemas import load_schemas
from fieldscore.report.checks import Checks


@takes_options(Options)
def score(
    predictions: Any,
    references: Any,
    schema: Any = None,
    rules: str | None = None,
    coerce: bool = False,
    *,
    documents: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Result:
    """Judge every field of every case.

    Predictions and references are each a list, a dict keyed by id, a DataFrame or a `Dataset`, or the path of a JSONL,
    JSON, CSV, TSV, xlsx or Parquet file or of a folder of JSON files.

    Args:
        predictions: For each case, `{field: answer}`, a pydantic object, a model's raw reply or a server's response.
        references: Cases, or with a `schema` simply `{field: gold}`.
        schema: The fields of every case: our own form, a JSON Schema, a pydantic model, a file of one of the first
            two, `"module:Class"`, or a folder with a file for each case, named by its id. If the cases carry none
            either, one is inferred for each kind of document, with a warning.
        documents: A folder with each case's document, named by its id, for `ground` and the report.
        {options}

    Raises:
        InputError: A schema, gold value, option or file needs fixing. A bad answer is scored, never raised.

    >>> result = score([{"total": 12.5, "due": "2024-03-05"}], [{"total": 12.5}], {"total": "number", "due": "date"})
    >>> result["exact"], result["hallucination"]
    (0.5, 1.0)
    """
    with noting_warnings({}) as heard:
        is_default = rules is None and coerce is False and not options  # Checking options is a tenth of a small call.
        chosen = DEFAULTS if is_default else with_matching_read(Options(rules=rules, coerce=coerce, **options))
        compiled = schema if isinstance(schema, Schema) else load_schemas(schema, encoding=chosen.encoding)
        folder = open_documents(documents, chosen.encoding)
        result = scoring.score(*open_files(predictions, references, chosen.encoding), compiled, chosen, folder)
        warn_if_own_gold(result, predictions, references)
    if heard or is_file(predictions):
        result = with_origin(result, heard, predictions, references, schema, documents)
    files = tuple(os.path.abspath(each) for each in (predictions, references) if isinstance(each, str | os.PathLike))
    return replace(result, _files=files) if files else result


def infer_schema(references: Any, **options: Any) -> Schema:
    """The schema that `score` uses for this gold when given none. `options` are those of `score` that read gold.

    >>> infer_schema([{"total": 12.5, "due": "2024-03-05"}]).to_dict()
    {'total': {'type': 'number'}, 'due': {'type': 'date'}}
    """
    chosen = Options(**options)
    gold = open_gold(open_files(None, references, chosen.encoding)[1], None, chosen)
    if gold.own_schemas:
        raise InputError("these cases do not share one schema. Give one kind of document.", at=gold.records.name)
    if gold.schema is None:
        raise InputError('there is nothing to infer. Give gold whose cases have no "fields".', at=gold.records.name)
    gold.warn_of_keys_left_out()
    return gold.schema


@reading(GOLD)
def read_references(
    references: Any, schema: Any, options: Options, *, documents: Any = None, to_show_schema: bool = False
) -> list[Case]:
    """The validated cases of anything that `score` takes as references, as far as `options.limit` selects them."""
    folder = open_documents(documents, options.encoding)
    compiled = load_schemas(schema, encoding=options.encoding)
    opened, needs_gold = open_files(None, references, options.encoding)[1], True
    if isinstance(opened, Workbook) and isinstance(compiled, Schema) and not to_show_schema:
        opened = documents_in(opened, compiled, options)
        needs_gold = isinstance(opened, Workbook)
    gold = open_gold(opened, compiled, options)
    if to_show_schema:
        gold.warn_of_keys_left_out()
    else:
        gold.warn_if_inferred()
    read = read_cases(gold.records, gold.schema, options, needs_gold=needs_gold, to_ask=True)
    cases = limit_cases(read, options.limit)
    return list(map(folder, cases)) if folder else cases


def score_conll(
    gold: File,
    predicted: File,
    *,
    scheme: str | None = None,
    encoding: str | Iterable[str] | None = None,
    gold_column: int | None = None,
    predicted_column: int | None = None,
) -> TaggingResult:
    """Score one CoNLL file's tags against another's.

    Where several columns of a file hold tags, name the one to read. The first is 1 and the last is -1.
    """
    gold_tags, predicted_tags = read_aligned(
        gold, predicted, read_scheme(scheme), encoding, (gold_column, predicted_column)
    )
    return score_tags(predicted_tags, gold_tags, scheme=scheme)


@dataclass(frozen=True)
class GateSet:
    """Gates, and where they were written. Reading them apart from checking reports a bad file before the scoring."""

    gates: list[Gate]
    place: str

    @classmethod
    @reading("gates")
    def read(cls, source: Mapping[str, Any] | str | os.PathLike[str]) -> "GateSet":
        place, given = "gates", source
        if isinstance(source, str | os.PathLike):
            place, given = str(source), load_document(Path(source))
        with errors_at(place):
            return cls(read_gates(given), place)

    def check(self, result: Result, baseline: Result | None, level: float = 0.95, seed: int = 0) -> Checks:
        with errors_at(self.place, about="gates"):
            validate(self.gates, result, has_baseline=baseline is not None)
        notes = list(filter(None, [failure_note("the system", result)]))
        return Checks(check_gates(self.gates, result, baseline, level, seed), result.signature, notes)


def check(
    result: Result,
    gates: Mapping[str, Any] | str | os.PathLike[str],
    *,
    baseline: Result | None = None,
    level: float = 0.95,
    seed: int = 0,
) -> Checks:
    """Hold a result to gates.

    Args:
        result: What `score` returned.
        gates: For each measure or slice, any of `min`, `max`, `max_drop`, `min_n` and `bound`; or a YAML file of that.
        baseline: Another system's result on the same cases, for `max_drop`.
        level: The confidence of intervals, and of a drop's being beyond noise.
        seed: For the permutation test.

    Raises:
        InputError: A name or key does not exist, or a limit makes no sense. A gate that fails is reported, not raised.
    """
    level = read_rate(level)
    check_level_and_seed(level, seed)
    if not isinstance(result, Result):
        raise InputError(f"Only a result can be checked, not {show(result)}. Call fieldscore.score first.")
    return GateSet.read(gates).check(result, baseline, level, seed)
