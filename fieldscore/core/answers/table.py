"""The table of a case's answers: a column each for the values, their scores and their details."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..base.address import ROOT, Address
from ..fields.containers import RecordField
from ..fields.field import Field


class Answer(NamedTuple):
    """A value, None for null, and what came with it."""

    value: Any = None
    confidence: Any = None
    p_null: Any = None
    details: dict[Any, Any] | None = None  # The other keys beside the value, such as a page or a quotation.


NO_ANSWER_GIVEN = Answer()


@dataclass(slots=True)
class Answers:
    """An `Answer` for each of a record's leaves, in order. The value of a list of records is its `Items`."""

    values: list[Any] = field(default_factory=list)
    confidences: list[Any] = field(default_factory=list)
    p_nulls: list[Any] = field(default_factory=list)
    details: list[Any] = field(default_factory=list)
    position: int = 0  # For a line item, its position in its list,
    suffix: str | None = None  # and for an entry of a map, what it adds to the map's address.

    @classmethod
    def nulls(cls, record: RecordField) -> "Answers":
        return cls(*([None] * len(record.leaves) for _ in Answer._fields))  # type: ignore[arg-type]

    def __iter__(self) -> Iterator[Answer]:
        return map(Answer, self.values, self.confidences, self.p_nulls, self.details)

    def add(self, value: Any, confidence: Any, p_null: Any, details: Any) -> None:
        self.values.append(value)
        self.confidences.append(confidence)
        self.p_nulls.append(p_null)
        self.details.append(details)

    def extend(self, other: "Answers") -> None:
        self.values += other.values
        self.confidences += other.confidences
        self.p_nulls += other.p_nulls
        self.details += other.details


@dataclass(frozen=True, slots=True)
class Items:
    """The answer to a list of records: those that are not null."""

    records: list[Answers]


@dataclass(frozen=True, slots=True)
class NotARecord:
    """A value that was given in place of a record. It is the answer to each leaf, and is invalid for each."""

    given: Any


class AnswerRow(NamedTuple):
    """One answer, with its address."""

    address: Address
    field: Field
    answer: Answer

    @property
    def is_scored(self) -> bool:
        return bool(self.field.weight) and not self.field.is_key


def answer_rows(
    record: RecordField, answers: Answers, within: Address = ROOT, *, with_lists: bool = False
) -> Iterator[AnswerRow]:
    """Every answer, in the schema's order. A list of records gives its items', after itself if `with_lists`."""
    for leaf, answer in zip(record.leaves, answers, strict=True):
        address = within.member(" (key)" if leaf.is_key else record.suffix_of(leaf))
        has_items = isinstance(answer.value, Items)
        if with_lists or not has_items:
            yield AnswerRow(address, leaf, answer)
        if leaf.record and has_items:
            for item in answer.value.records:
                yield from answer_rows(
                    leaf.record, item, address.item(item.position, item.suffix), with_lists=with_lists
                )
