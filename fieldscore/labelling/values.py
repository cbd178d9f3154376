"""Answers as plain values that a person can be shown, and a person's values as gold."""

import json
from dataclasses import replace
from typing import Any

from fieldscore.core.answers.table import Answers, Items, NotARecord
from fieldscore.core.answers.writing import in_schema_shape
from fieldscore.core.base.errors import InputError
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import show
from fieldscore.core.fields.containers import RecordField
from fieldscore.core.fields.field import UNLABELLED, Field
from fieldscore.core.inputs.sheets.cells import ColumnReader
from fieldscore.core.judging.judge import answers_match
from fieldscore.core.labels.gold import GoldLeaves, UnreadableCell
from fieldscore.core.labels.gold_reader import read_label
from fieldscore.core.matching.rules import Rules
from fieldscore.report.plain import json_native


def plain_value(field: Field, answer: Any, rules: Rules) -> Any:
    """An answer as JSON, in the form that gold has."""
    if answer is None or type(answer) is field.plain_type is str:
        return answer
    if isinstance(answer, NotARecord):
        return json_native(answer.given)
    if not (field.record and isinstance(answer, Items)):
        return json_native(field.as_gold(answer, rules))
    rows = [plain_row(field.record, item, rules) for item in answer.records]
    is_object = field.record.is_keyed and len({row["key"] for row in rows}) == len(rows)
    return {row["key"]: row["value"] for row in rows} if is_object else rows


def plain_row(record: RecordField, item: Answers, rules: Rules) -> dict[str, Any]:
    return in_schema_shape(record, item, lambda row: plain_value(row.field, row.answer.value, rules))


def gold_as_answer(field: Field, gold: Any) -> Any:
    if field.record and isinstance(gold, list):
        return Items([gold_as_answers(field.record, item) for item in gold])
    return gold[0] if type(gold) is tuple else None if gold is UNLABELLED else gold


def gold_as_answers(record: RecordField, gold: GoldLeaves) -> Answers:
    """The answers of a run that gives just the gold."""
    values = list(map(gold_as_answer, record.leaves, gold.values))
    return replace(Answers.nulls(record), values=values, position=gold.position, suffix=gold.suffix)


def is_same(field: Field, one: Any, other: Any, rules: Rules) -> bool:
    """Whether two plain values match under the rules."""
    if one is None or other is None or (type(one) is type(other) and one == other):
        return (one is None) == (other is None)
    if not field.record:
        return answers_match(field, one, other, rules)
    if type(one) is not type(other) or not isinstance(one, dict | list) or len(one) != len(other):
        return False
    if isinstance(one, list):
        return all(is_same(field.record, *pair, rules) for pair in zip(one, other, strict=True))
    members = dict.fromkeys(one, field.record.fields["value"]) if field.item and field.record.is_keyed else None
    return all(
        is_same(member, one.get(name), other.get(name), rules)
        for name, member in (members or field.record.fields).items()
    )


def distinct(field: Field, values: Any, rules: Rules) -> list[Any]:
    """The values, without those that match an earlier one."""
    kept: list[Any] = []
    for value in values:
        if not any(is_same(field, each, value, rules) for each in kept):
            kept.append(value)
    return kept


def is_readable(field: Field, value: Any) -> bool:
    """Whether a plain value could be gold."""
    if not field.record:
        return field.read(value) is not None
    try:
        return read_label(field, {"value": value}) is not None
    except InputError:
        return False


def as_label(field: Field, given: Any, options: Options) -> Any:
    """A person's value as valid gold. Text that is not in its field's form is read as a sheet's cell is."""
    label = _typed(field, json_native(given), options)
    read_label(field, label)
    return label


def _typed(field: Field, given: Any, options: Options) -> Any:
    if isinstance(given, str) and field.record:
        try:
            given = json.loads(given)
        except ValueError:
            raise field.error(f"holds several values, but was given {show(given)}. Write it as JSON.") from None
    if isinstance(given, str) and field.read(given) is None:
        (value,) = ColumnReader(field, options, is_gold=True).read([("", given)])
        if isinstance(value, UnreadableCell):
            raise value.error
        return json_native(value)
    if field.line_item and not field.line_item.is_keyed and isinstance(given, list):
        return [_typed(field.line_item, row, options) for row in given] or None
    if field.own_record and isinstance(given, dict):
        members = field.own_record.fields
        return {name: _typed(members[name], each, options) if name in members else each for name, each in given.items()}
    return given
