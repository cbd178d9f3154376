"""The public functions that take files as well as values in memory."""

import filecmp
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from fieldscore.core import scoring
from fieldscore.core.base.declarations import options_of, takes_options
from fieldscore.core.base.errors import GOLD, PREDICTIONS, InputError, noting_warnings, reading, warn
from fieldscore.core.base.located import Located
from fieldscore.core.base.options import DEFAULTS, Options
from fieldscore.core.fields.schema import Schema
from fieldscore.core.inputs.open_gold import documents_in, open_gold
from fieldscore.core.inputs.sheets.workbook import Workbook
from fieldscore.core.labels.case import Case, limit_cases, read_cases
from fieldscore.core.matching.verdicts import HALLUCINATED, MISSED, WRONG
from fieldscore.core.results.result import Origin, Result, table_of
from fieldscore.readers import is_file, open_files
from fieldscore.readers.matching import with_matching_read
from fieldscore.readers.schemas import load_schemas
from fieldscore.readers.source import Source, Upload


@takes_options(options_of(Options))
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
    is_default = rules is None and coerce is False and not options  # Checking options is a tenth of a small call.
    chosen = DEFAULTS if is_default else with_matching_read(Options(rules=rules, coerce=coerce, **options))
    return score_sources(predictions, references, schema, chosen, documents)


def score_sources(
    predictions: Any,
    references: Any,
    schema: Any,
    options: Options,
    documents: Any,
    watch: Callable[[Located], Iterable[Any]] | None = None,
) -> Result:
    """`score`, once the options are read. `watch` passes the references through, as to show progress."""
    with noting_warnings({}) as heard:
        compiled = schema if isinstance(schema, Schema) else load_schemas(schema, encoding=options.encoding)
        folder = _open_documents(documents, options)
        answers, gold = open_files(predictions, references, options.encoding)
        if watch and isinstance(gold, Located):
            gold = replace(gold, rows=watch(gold))
        result = scoring.score(answers, gold, compiled, options, folder)
        _warn_if_own_gold(result, predictions, references)
    files = [each for each in (predictions, references, schema, documents) if isinstance(each, str | os.PathLike)]
    if not (heard or files or is_file(predictions)):
        return result
    name = Source.of(predictions).name if is_file(predictions) else None
    return replace(result, _origin=Origin(options, tuple(heard), name, spellings(files)))


def _open_documents(documents: Any, options: Options) -> Callable[[Case], Case] | None:
    if documents is None:
        return None
    from fieldscore.documents import open_documents  # A run without documents starts sooner.

    return open_documents(documents, options)


def spellings(paths: Iterable[Any]) -> tuple[str, ...]:
    """Each path as it was given, tidied and made absolute. A message may have any of these."""
    given = map(os.fspath, filter(None, paths))
    return tuple(each for path in given for each in (path, str(Path(path)), os.path.abspath(os.path.expanduser(path))))


def _warn_if_own_gold(result: Result, predictions: Any, references: Any) -> None:
    """Warn if one file is both sides. It may hold gold beside answers, but then some answers differ from the gold."""
    if not (is_file(predictions) and is_file(references)):
        return
    ours, theirs = Source.of(predictions), Source.of(references)
    # One file that is uploaded twice arrives as two.
    are_copies = isinstance(predictions, Upload) and filecmp.cmp(ours.path, theirs.path, shallow=False)
    if (are_copies or ours.path.samefile(theirs.path)) and not table_of(result).has(WRONG, MISSED, HALLUCINATED).any():
        problem = "this is both the gold and the predictions, so it was probably scored against itself."
        warn(problem, at=ours.name, about=PREDICTIONS)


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
    folder = _open_documents(documents, options)
    compiled = load_schemas(schema, encoding=options.encoding)
    opened, needs_gold = open_files(None, references, options.encoding)[1], True
    if isinstance(opened, Workbook) and isinstance(compiled, Schema) and not (to_show_schema or options.gold_at):
        opened = documents_in(opened, compiled, options)
        needs_gold = isinstance(opened, Workbook)
    gold = open_gold(opened, compiled, options, needs_gold=False)
    if to_show_schema:
        gold.warn_of_keys_left_out()
    else:
        gold.warn_if_inferred()
    read = read_cases(gold.records, gold.schema, options, needs_gold=needs_gold, to_ask=True)
    cases = limit_cases(read, options.limit)
    return list(map(folder, cases)) if folder else cases
