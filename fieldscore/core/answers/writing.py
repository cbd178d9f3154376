"""Writing a table of answers back in its schema's shape, as a prediction or gold has it."""

from collections.abc import Callable, Iterator
from typing import Any

from ..base.address import ROOT, Address
from ..fields.containers import RecordField
from .table import Answer, AnswerRow, Answers, Items

Write = Callable[[AnswerRow], Any]


def in_schema_shape(record: RecordField, answers: Answers, write: Write, within: Address = ROOT) -> dict[str, Any]:
    """Each answer as `write` gives it. Line items keep their positions, and a map is a list of `key` and `value`."""

    def members(own: RecordField, remaining: Iterator[Answer]) -> dict[str, Any]:
        written: dict[str, Any] = {}
        for name, field in own.fields.items():
            if field.own_record:
                written[name] = members(field.own_record, remaining)
                continue
            answer, address = next(remaining), within.member(record.suffix_of(field))
            if field.record and isinstance(answer.value, Items):
                items = written[name] = []
                for item in answer.value.records:
                    items += [dict.fromkeys(field.record.fields) for _ in range(len(items), item.position)]
                    items.append(in_schema_shape(field.record, item, write, address.item(item.position, item.suffix)))
            else:
                written[name] = answer.value if field.is_key else write(AnswerRow(address, field, answer))
        return written

    return members(record, iter(answers))
