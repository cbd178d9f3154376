"""One case's answers, each of which says whether it is accepted."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import Any

from fieldscore.core.answers.table import Answer, AnswerRow, Answers, Items, NotARecord, answer_rows
from fieldscore.core.answers.writing import in_schema_shape
from fieldscore.core.base.address import Address
from fieldscore.core.base.failures import Failure
from fieldscore.core.fields.containers import RecordField
from fieldscore.core.fields.number import NumberField
from fieldscore.core.labels.case import Case
from fieldscore.core.labels.sampled import COUNT, name_in_version_1
from fieldscore.production.signals import Assessed
from fieldscore.report.plain import json_native

# Version 1 drew its sample from values and nulls together, did not order it by document, and named a map's entries
# by position.
VERSION = 2
PROMISE = ("unit", "max_error", "level")
KEY_PREFIX = "v1-"  # The review sheet's version. It stands in every row, so that it outlasts sorting and saving as CSV.
COUNT_FIELD = NumberField("count", "How many items the document has in this list")
_UNANSWERED = Answer(details={"accept": False})


def is_accepted(row: AnswerRow) -> bool:
    return bool((row.answer.details or {}).get("accept"))


def as_entry(answer: Answer) -> dict[str, Any]:
    """An answer as the file holds it."""
    details = dict(answer.details or {})
    said = {} if answer.confidence is None else {"confidence": answer.confidence}
    return {"value": answer.value, **said, "accept": details.pop("accept", False), **details}


@dataclass(frozen=True)
class RoutedCase:
    """A case's answers, each with its calibrated confidence, and with `accept` among its details."""

    case: Case
    shape: Answers  # Which line items there are.
    rows: dict[Address, AnswerRow]
    error: str | None
    stamp: dict[str, Any]

    @classmethod
    def of(
        cls, case: Case, answers: Answers | Failure, assessed: list[Assessed], stamp: dict[str, Any]
    ) -> "RoutedCase":
        if isinstance(answers, Failure):
            return cls.failed(case, str(answers), stamp)
        rows = {}
        for each in assessed:
            value, _, _, details = each.answer
            value = {"not_a_record": value.given} if isinstance(value, NotARecord) else value
            details = json_native(details) if details else {}
            details.pop("grounded", None)
            if grounded := each.signals["grounded"]:
                details["grounded"] = grounded == "yes"
            answer = Answer(json_native(value), float(each.chance), None, details | {"accept": each.accept})
            rows[each.address] = AnswerRow(each.address, each.field, answer)
        return cls(case, answers, rows, None, stamp)

    @classmethod
    def failed(cls, case: Case, error: str, stamp: dict[str, Any]) -> "RoutedCase":
        nulls = Answers.nulls(case.schema.root)
        rows = {row.address: row._replace(answer=_UNANSWERED) for row in answer_rows(case.schema.root, nulls)}
        return cls(case, nulls, rows, error, stamp)

    @property
    def has_failed(self) -> bool:
        return self.error is not None

    @cached_property
    def scored(self) -> list[AnswerRow]:
        return [row for row in self.rows.values() if row.is_scored]

    @cached_property
    def counts(self) -> list[AnswerRow]:
        """For each list that has items, their number, as if it were an accepted answer.

        Its details say how many `values` an item has on average, and their `weight`.
        """
        root, counts = self.case.schema.root, []
        for address, field, answer in answer_rows(root, self.shape, with_lists=True) if root.has_line_items else ():
            if field.record and isinstance(answer.value, Items):
                inner = (row for item in answer.value.records for row in answer_rows(field.record, item))
                if weights := [row.field.weight for row in inner if row.is_scored and row.answer.value is not None]:
                    items = len(answer.value.records)
                    details = {
                        "accept": True,
                        "list": field,
                        "values": len(weights) / items,
                        "weight": sum(weights) / items,
                    }
                    counts.append(AnswerRow(address.member(COUNT), COUNT_FIELD, Answer(items, details=details)))
        return counts

    @cached_property
    def items(self) -> dict[Address, str]:
        """The address of the line item that each answer is in, if it is in one."""
        return dict(_items_of(self.case.schema.root, self.shape))

    @cached_property
    def _members(self) -> dict[str, list[AnswerRow]]:
        members = defaultdict(list)
        for address, item in self.items.items():
            members[item].append(self.rows[address])
        return members

    def beside(self, row: AnswerRow) -> dict[str, AnswerRow]:
        """The other answers of the same line item that are not null, by their names within it."""
        item = self.items.get(row.address, "")
        if row.field is COUNT_FIELD and row.address.positions:  # A list within an item.
            item = max(filter(row.address.text.startswith, self._members), key=len, default="")
        return {
            str(each.address).removeprefix(item).strip(" ."): each
            for each in self._members.get(item, ())
            if each.address != row.address and each.answer.value is not None
        }

    def in_shape(self, write: Any) -> dict[str, Any]:
        """The schema's shape, with what `write` makes of each routed answer."""
        return in_schema_shape(self.case.schema.root, self.shape, lambda row: write(self.rows[row.address]))

    def as_record(self) -> dict[str, Any]:
        outcome = (
            {"error": self.error}
            if self.has_failed
            else {"prediction": self.in_shape(lambda row: as_entry(row.answer))}
        )
        return {"id": self.case.id, "routed": self.stamp, **outcome}

    def name(self, row: AnswerRow) -> str:
        """What the sample's draw and the sheet's key know an answer by."""
        if self.stamp["version"] > 1:
            return str(row.address)
        if row.field is COUNT_FIELD:
            return name_in_version_1((row.answer.details or {})["list"], row.address) + COUNT
        return name_in_version_1(row.field, row.address)

    def key(self, row: AnswerRow) -> str:
        """Ties a row of the sheet to its answer, whatever a spreadsheet makes of ids such as 007."""
        return KEY_PREFIX + digest(self.case.id, self.name(row), row.answer.value, is_accepted(row)).hex()


def _items_of(root: RecordField, answers: Answers) -> Iterator[tuple[Address, str]]:
    """Each answer that is in a line item, with the innermost one's address."""
    items: dict[tuple[int, ...], str] = {}  # Those of the latest list at each depth, by their positions.
    for address, _, answer in answer_rows(root, answers, with_lists=True):
        if isinstance(answer.value, Items):
            inner = (address.item(item.position, item.suffix) for item in answer.value.records)
            items |= {each.positions: str(each) for each in inner}
        elif address.positions:
            yield address, items[address.positions]


def digest(*parts: Any) -> bytes:
    return blake2b(json.dumps(parts).encode(), digest_size=8).digest()
