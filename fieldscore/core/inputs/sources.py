"""Lists, objects keyed by id and tables, brought to two shapes: records, or a workbook."""

import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..answers.predictions import PredictionRecord
from ..base.failures import Failure, FailureCode
from ..base.json_text import nests_too_deep
from ..base.keyed import JsonFile, Keyed, LongNumber, document_records, keyed_records
from ..base.limits import MAX_NESTING
from ..base.located import Located, located, peek
from ..base.values import model_values, spelling, to_json_type
from ..fields.envelopes import unwrap
from ..replies.annotations import MARKS, docile, label_studio, tool_of
from .sheets.workbook import Workbook
from .tables.frames import decoded_rows, table_workbook

Keys = dict[Any, None]  # In the order in which they were met.


def shaped(source: Any, name: str, declared: Mapping[str, Any]) -> Located | Workbook:
    if isinstance(source, Located):
        return source
    if isinstance(source, Workbook):
        return _annotated_rows(source, declared) or source
    whole = source.value if isinstance(source, JsonFile) else source
    if type(whole) is dict and (annotated := _annotated(whole, source.name if whole is not source else name, declared)):
        return annotated
    if isinstance(source, JsonFile):
        records = document_records(source, declared)
        if not source.is_past_limit:
            return records
        return replace(records, rows=[(place, _failed_if_past_limit(each, declared)) for place, each in records])
    if isinstance(source, Mapping):
        members = {key: _with_declared_names(member, declared) for key, member in source.items()}
        return keyed_records(name, members, declared) or located(source, name)
    if type(source) is not list and (table := table_workbook(source, name)):
        return _annotated_rows(table, declared) or table
    records = located(decoded_rows(source), name)
    if not declared:
        return records
    return Located(name, ((place, _with_declared_names(each, declared)) for place, each in records))


def _annotated(whole: dict[Any, Any], name: str, declared: Mapping[str, Any]) -> Located | None:
    """The records in an annotation tool's object, which would otherwise be taken for a wrapper around an array."""
    if tool_of(whole, declared):
        return Located(name, [(name, whole)])
    documents = docile.documents(whole) if declared.keys().isdisjoint(whole) else None
    return keyed_records(name, documents, ()) if documents else None


def _annotated_rows(table: Workbook, declared: Mapping[str, Any]) -> Located | None:
    """The rows of a DataFrame, a `Dataset` or Parquet as records, if they are an annotation tool's."""
    if table.is_saved_by_people:
        return None
    rows = iter(table.sheets[0].rows())
    _, header = next(rows)
    if MARKS.isdisjoint(header):
        return None
    head, records = peek((place, dict(zip(header, map(_unpadded, cells), strict=True))) for place, cells in rows)
    return Located(table.name, list(records)) if head and tool_of(head[1], declared) else None


def _unpadded(cell: Any, depth: int = 0) -> Any:
    """A cell as JSON, without the nulls that Arrow adds to give all objects the same keys."""
    cell = to_json_type(cell) if depth <= MAX_NESTING else None
    if isinstance(cell, dict):
        return {key: _unpadded(each, depth + 1) for key, each in cell.items() if each is not None}
    return [_unpadded(each, depth + 1) for each in cell] if isinstance(cell, list) else cell


def _with_declared_names(record: Any, declared: Mapping[str, Any]) -> Any:
    """A pydantic object as values, each under whichever of its field's names the schema declares."""
    held = record.get("prediction", record.get("gold")) if type(record) is dict else record
    return model_values(record, declared) if type(held) is not dict and hasattr(held, "model_dump") else record


def _failed_if_past_limit(record: Any, declared: Mapping[str, Any]) -> Any:
    if isinstance(record, Keyed):
        return Keyed(record.id, _failed_if_past_limit(record.record, declared))
    if nests_too_deep(record):
        problem = f"it nests more than {MAX_NESTING} deep"
    elif _holds_long_number(record):
        problem = "it holds a number with thousands of digits"
    else:
        return record
    keys = record if isinstance(record, dict) and ("id" not in declared or "prediction" in record) else {}
    return PredictionRecord(
        id=keys.get("custom_id", keys.get("id")), prediction=None, error=Failure(FailureCode.TOO_LARGE, problem)
    )


def _holds_long_number(value: Any) -> bool:
    members = value.values() if type(value) is dict else value if type(value) is list else ()
    return isinstance(value, LongNumber) or any(map(_holds_long_number, members))


def with_id_from(column: str, records: Located, declared: Mapping[str, Any], seen: Keys) -> Located:
    """Each record that has the key, however it is spelt, as a `Keyed`. The key stays if it is a field.

    The records' keys are added to `seen` as they are read.
    """
    is_the_column = functools.cache(lambda name: spelling(str(name)) == spelling(column))
    is_a_field = any(map(is_the_column, declared))

    def identified(record: Any) -> Any:
        if not isinstance(plain := to_json_type(record), dict):
            return record
        if "data" in plain and "data" not in declared and label_studio.recognises(plain):
            plain = label_studio.with_data_keys(plain)
        seen.update(dict.fromkeys(plain))
        if (key := column if column in plain else next(filter(is_the_column, plain), None)) is None:
            return record
        taken = ("id",) if is_a_field and key != "id" else (key, "id")
        rest = {name: each for name, each in plain.items() if name not in taken or name in declared}
        given = plain[key]
        return Keyed(unwrap(given)[0], rest)

    return Located(records.name, ((place, identified(record)) for place, record in records))
