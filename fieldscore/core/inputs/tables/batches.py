"""Batches as the rows of text that `evaluate` keeps, and those rows as one input of the shape that was added.

A row's first character says what it was part of. A table is read only once it is whole and its schema is known.
"""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...base.errors import InputError
from ...base.located import located
from ...base.values import to_json_type
from ...base.wording import counted, show
from ...fields.pydantic_models import other_names, pydantic_schema
from ...fields.schema import Schema
from .evaluate_codec import from_text, to_text
from .frames import decoded_rows, table_of_columns, table_workbook

_ITEM, _MEMBER, _TYPED_ROW, _ROW, _SCHEMA = "IMTRS"
# Both columns must be as long. The second filler says that only `id_column` could join the batch's two sides.
_FILLER, _FILLER_WITHOUT_IDS = "-", "?"
_ONE_FOR_EACH = "Give one for each, and None for a request that failed."


@dataclass(frozen=True)
class _Side:
    texts: list[str]
    has_ids: bool = False
    is_table: bool = False


def keep_one(value: Any, *, is_reference: bool = False) -> str:
    """One prediction or reference as text. A pydantic reference keeps its schema, for use if none is given."""
    return _keep_items([value], is_reference)[0]


def keep_batch(predictions: Any, references: Any, *, holds_tags: bool) -> tuple[list[str], list[str]]:
    """A batch as two columns of text of equal length."""
    ours, theirs = (_keep(*side, holds_tags) for side in ((predictions, "predictions"), (references, "references")))
    has_ids = ours.has_ids and theirs.has_ids
    if len(ours.texts) != len(theirs.texts) and not (has_ids or ours.is_table or theirs.is_table):
        sizes = f"{counted(len(ours.texts), 'prediction')} for {counted(len(theirs.texts), 'reference')}"
        raise InputError(f"The batch has {sizes}. {_ONE_FOR_EACH}")
    filler, lack = [_FILLER if has_ids else _FILLER_WITHOUT_IDS], len(theirs.texts) - len(ours.texts)
    return ours.texts + filler * lack, theirs.texts + filler * -lack


def _keep(batch: Any, name: str, holds_tags: bool) -> _Side:
    if holds_tags:
        if hasattr(batch, "iterrows"):
            batch = batch.to_numpy()
        return _Side(_keep_items([item for _, item in located(batch, name)], False))
    if isinstance(batch, Mapping) and all(isinstance(to_json_type(each), dict | str | None) for each in batch.values()):
        return _Side([_MEMBER + to_text(member) for member in batch.items()], has_ids=True)
    if table := table_workbook(batch, name):
        header, *rows = (cells for _, cells in table.sheets[0].rows())
        mark = _TYPED_ROW if table.is_typed else _ROW
        return _Side([mark + to_text([header, cells]) for cells in rows], _has_id(header), is_table=True)
    items = [item for _, item in located(decoded_rows(batch), name)]
    has_ids = all(isinstance(item, Mapping) and _has_id(item) for item in items)
    return _Side(_keep_items(items, name == "references"), has_ids)


def _has_id(keys: Any) -> bool:
    return any(str(key).lower() in ("id", "custom_id") for key in keys)


def _keep_items(items: list[Any], are_references: bool) -> list[str]:
    texts = [_ITEM + to_text(item) for item in items]
    if are_references and items and hasattr(items[0], "model_json_schema") and not isinstance(items[0], type):
        with contextlib.suppress(InputError):  # A model with no schema of its own may be given one.
            texts[0] = _SCHEMA + to_text([items[0], pydantic_schema(type(items[0])), other_names(type(items[0]))])
    return texts


def kept_schema(references: list[str]) -> Schema | None:
    """The schema of the first reference's pydantic model, or None."""
    if not references or references[0][0] != _SCHEMA:
        return None
    _, fields, aliases = from_text(references[0][1:])
    schema = Schema(fields)
    schema.take_other_names(aliases)
    return schema


def restore(texts: list[str], name: str, id_column: str | None = None) -> Any:
    """All that was added for one side, as `compute` would have been given it."""
    if id_column is None and _FILLER_WITHOUT_IDS in texts:
        raise InputError(f"A batch had too few {name}, and no ids to join them by. {_ONE_FOR_EACH}")
    kept = [(text[0], from_text(text[1:])) for text in texts if len(text) > 1]
    marks = {mark for mark, _ in kept}
    if marks == {_MEMBER}:
        members: dict[Any, Any] = {}
        for _, (key, member) in kept:
            if key in members:
                raise InputError(f"the id {show(key)} was added twice. Give each case its own id.", at=name)
            members[key] = member
        return members
    if marks in ({_ROW}, {_TYPED_ROW}):
        return table_of_columns(name, _columns([row for _, row in kept]), is_typed=_TYPED_ROW in marks)
    if marks & {_MEMBER, _ROW}:
        raise InputError(f"{name} were added in several shapes, such as a DataFrame and a list. Keep to one.")
    return [
        dict(zip(*value, strict=True)) if mark == _TYPED_ROW else value[0] if mark == _SCHEMA else value
        for mark, value in kept
    ]


def _columns(rows: list[Any]) -> list[tuple[Any, list[Any]]]:
    """The rows as columns. A column that a batch lacks is empty there, and two with one name stay separate."""
    columns: dict[tuple[str, int], list[Any]] = {}
    for at, (header, cells) in enumerate(rows):
        seen: dict[str, int] = {}
        for key, cell in zip(header, cells, strict=True):
            seen[key] = seen.get(key, 0) + 1
            if (key, seen[key]) not in columns:
                columns[key, seen[key]] = [None] * len(rows)
            columns[key, seen[key]][at] = cell
    return [(key, cells) for (key, _), cells in columns.items()]
