"""A question as the page shows it, and what the page sends back as a value.

A candidate travels as JSON in a string, so that a browser cannot round its numbers.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from fieldscore.core.base.errors import InputError
from fieldscore.core.fields.field import Field
from fieldscore.labelling.question import Kind, Question
from fieldscore.labelling.values import as_label, is_readable, is_same
from fieldscore.readers.labels.frame import MISSING
from fieldscore.readers.labels.store import Action

Data = dict[str, Any]
Names = tuple[str, ...]


def text_of(value: Any) -> str | None:
    """A value as a person would type it. A list of single values has a line for each."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list) and value and not any(isinstance(each, dict | list | None) for each in value):
        return "\n".join(text_of(each) or "" for each in value)
    return json.dumps(value, ensure_ascii=False).removesuffix(".0")


def question_view(question: Question) -> Data:
    topic, job, candidates = question._topic, question._job, question.candidates
    rules, (first, *others) = job.rules_of(topic.case), list(topic.answers.values()) or [None]
    columns = list(_columns(topic.field.record)) if topic.kind in (Kind.ROW, Kind.MISSING) else []
    own_name = question.address.rpartition("].")[2]
    is_together = job.is_whole and topic.kind is Kind.VALUE and (first is None or is_readable(topic.field, first))
    return _input(topic.field) | {
        "key": topic.key,
        "kind": topic.kind,
        "field": question.field,
        "row": [[name, text_of(value)] for name, value in question.row.items() if name != own_name],
        "columns": [{"name": ".".join(names), **_input(field)} for names, field in columns],
        "candidates": [
            {"json": json.dumps(each), "text": text_of(each), "cells": _cells(each, columns)} for each in candidates
        ],
        "together": is_together and all(is_same(topic.field, first, each, rules) for each in others),
    }


def _input(field: Field) -> Data:
    """What a person needs to know to type a field's value."""
    choices = ["true", "false"] if field.type == "boolean" else (field.scalar or field).options.get("choices", ())
    is_list = bool(field.item and field.scalar)
    expected = {"text": "text", "number": "a number"}.get(field.type, field.expected)  # Its own wording is about JSON.
    return {
        "description": field.description,
        "expected": "JSON" if field.record else "one item on each line" if is_list else expected,
        "isList": is_list,
        "choices": [] if is_list else [text_of(each) for each in choices if each is not None],
    }


def _columns(record: Field | None, within: Names = ()) -> Iterator[tuple[Names, Field]]:
    for name, field in record.record.fields.items() if record and record.record else ():
        if field.own_record:
            yield from _columns(field, (*within, name))
        elif field.weight:
            yield (*within, name), field


def _cells(row: Any, columns: list[tuple[Names, Field]]) -> list[str | None]:
    cells = []
    for names, _ in columns:
        value = row
        for name in names:
            value = value.get(name) if isinstance(value, dict) else None
        cells.append(text_of(value))
    return cells


def known_rows(question: Question) -> list[str]:
    """A line for each row that the list has so far."""
    job, entries, rows = question._job, question._job.store.entries(), dict[str, list[Any]]()
    in_list = re.compile(rf"{re.escape(question.address.removesuffix(MISSING))}\[[0-9]+\]")
    for key, topic in job.topics.items():
        if key[0] != question.id or not (row := in_list.match(topic.address)):
            continue
        entry = entries.get(key)
        given = [entry.value] if entry and entry.action is Action.SETTLED else None
        if topic.kind is Kind.ROW and row[0] == topic.address:
            rows[row[0]] = (given[0] or []) if given else job.question(key).candidates[:1]
        elif topic.kind is Kind.VALUE:
            rows.setdefault(row[0], [{}])[0][key] = next(iter(given or job.question(key).candidates), None)
    return [" · ".join(filter(None, map(text_of, each.values()))) for own in rows.values() for each in own]


def given_value(question: Question, values: list[Data]) -> Any:
    """What to settle a question with. Each value is a candidate's `json`, typed `text`, or a row with typed `cells`."""
    field, read = question._topic.field, []
    for each in values:
        value = json.loads(each["json"]) if "json" in each else _typed(question, field, each.get("text", ""))
        for at, (names, column) in enumerate(_columns(field) if "cells" in each else ()):
            holder = value = value or {}
            for name in names[:-1]:
                holder = holder.setdefault(name, {})
            if (text := each["cells"][at]) is not None or names[-1] not in holder:
                holder[names[-1]] = _typed(question, column, text or "")
        read.append(value)
    if question.kind in (Kind.ROW, Kind.MISSING):
        return read[0] if len(read) == 1 else read or None
    if len(read) < 2:
        return read[0] if read else None
    if field.record:
        raise InputError("This field cannot have several right answers. Choose one.")
    first, *others = (as_label(field, each, question._job.options) for each in read)
    return {"value": first, "alternatives": others}


def _typed(question: Question, field: Field, text: str) -> Any:
    if field.item and field.scalar:
        lines = filter(None, map(str.strip, text.splitlines()))
        return [as_label(field.scalar, line, question._job.options) for line in lines] or None
    return text.strip() or None
