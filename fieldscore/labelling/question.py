"""One thing to ask a person."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from fieldscore.core.base.address import Address
from fieldscore.core.base.errors import InputError
from fieldscore.core.base.limits import MAX_LINE_ITEMS
from fieldscore.core.base.wording import show
from fieldscore.core.fields.field import Field
from fieldscore.core.labels.case import Case
from fieldscore.labelling.values import as_label, distinct
from fieldscore.readers.labels.store import Action, Key

if TYPE_CHECKING:
    from fieldscore.labelling.job import Job


class Kind(StrEnum):
    VALUE = "value"  # What is this field's value?
    ROW = "row"  # Is this line item real, and what are its values?
    COUNT = "count"  # How many items has this list?
    MISSING = "missing"  # Which of its items has no run?


class Topic(NamedTuple):
    """What a question is about."""

    case: Case
    address: str
    kind: Kind
    field: Field  # The list, unless it is about a value.
    answers: dict[str, Any]  # By run, as plain values. None if the run has no such value or row, or failed.
    within: dict[str, Address]  # By run, the address in its own answer, if it has the value, row or list.
    row: dict[str, Any]  # The values of the line item that it is in, if any. Empty if it is a whole row itself.

    @property
    def key(self) -> Key:
        return self.case.id, self.address


@dataclass(frozen=True, eq=False, repr=False)
class Question:
    """A question, and the ways to answer it. Each answer is saved at once, and a later one takes its place."""

    _job: "Job"
    _topic: Topic
    _who: str

    @property
    def id(self) -> str:
        """The case's."""
        return self._topic.case.id

    @property
    def field(self) -> str:
        return self._topic.field.path

    @property
    def address(self) -> str:
        return self._topic.address

    @property
    def kind(self) -> Kind:
        return self._topic.kind

    @property
    def description(self) -> str:
        return self._topic.field.description

    @property
    def answers(self) -> dict[str, Any]:
        """By run's name: its value, its row, or the length of its list."""
        return dict(self._topic.answers)

    @property
    def candidates(self) -> list[Any]:
        """The distinct answers that are not null, in an order that says nothing of who gave them."""
        topic, answers = self._topic, [each for each in self._topic.answers.values() if each is not None]
        # A dispute that repeats down a column keeps its order, and so its keys.
        answers.sort(key=lambda each: self._job.draw(self.id, self.field, repr(each)))
        if topic.kind is Kind.COUNT:
            return list(dict.fromkeys(answers))
        field = topic.field.item if topic.kind is Kind.ROW and topic.field.item else topic.field
        return distinct(field, answers, self._job.rules_of(topic.case))

    @property
    def row(self) -> dict[str, Any]:
        """The values of the line item that the field is in."""
        return dict(self._topic.row)

    def settle(self, value: Any) -> None:
        """Give the right value, as gold has it, or None if the document has none.

        For a row, that is the row, or a list if the candidates are different rows. For a count, it is a number.
        """
        self._save(Action.SETTLED, self._label(value))

    def unclear(self) -> None:
        """Say that the document does not tell. It counts as skipped."""
        self._save(Action.UNCLEAR)

    def skip(self) -> None:
        """Leave it open. Intervals and verdicts then allow for any answer."""
        self._save(Action.SKIPPED)

    def undo(self) -> None:
        """Take the answer back, so that it is asked again."""
        self._save(Action.UNDONE)

    def _save(self, action: Action, value: Any = None) -> None:
        self._job.save(self._topic, action, value, self._who)

    def _label(self, value: Any) -> Any:
        kind = self._topic.kind
        if kind is Kind.COUNT:
            count = int(value) if isinstance(value, str) and value.strip().isdecimal() else value or 0
            if type(count) is not int or not 0 <= count <= MAX_LINE_ITEMS:
                raise InputError(f"Give the number of rows, up to {MAX_LINE_ITEMS:,}, and not {show(value)}.")
            return count
        rows = [value] if kind is not Kind.VALUE and isinstance(value, dict) else value
        return as_label(self._topic.field, rows, self._job.options)

    def __repr__(self) -> str:
        return f"Question({self.id!r}, {self.address!r}, {self.answers!r})"
