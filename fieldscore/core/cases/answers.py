"""A prediction, flattened to one answer a leaf. It needs no gold, and never raises: a bad answer is a finding."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..base.json_text import parse_structure
from ..base.limits import MAX_LINE_ITEMS
from ..base.values import JSON_ATOMS, JSON_TYPES, to_json_type
from ..fields.containers import RecordField
from ..fields.envelopes import is_envelope, scores_beside
from ..fields.field import Field

_ENVELOPE_KEYS = frozenset({"value", "confidence", "p_null"})


class Answer(NamedTuple):
    """A value, None for null, and what came with it."""

    value: Any = None
    confidence: Any = None
    p_null: Any = None
    details: dict[Any, Any] | None = None  # The other keys beside the value, such as a page or a quotation.


NO_ANSWER_GIVEN = Answer()


@dataclass(slots=True)
class Answers:
    """An `Answer` for each of a record's leaves, in order, as parallel lists."""

    values: list[Any] = field(default_factory=list)
    confidences: list[Any] = field(default_factory=list)
    p_nulls: list[Any] = field(default_factory=list)
    details: list[Any] = field(default_factory=list)
    position: int | None = None  # For a line item, where it stood in its list.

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

    @property
    def is_null(self) -> bool:
        return all(value is None for value in self.values)


@dataclass(frozen=True, slots=True)
class Items:
    """The answer to a list of records: those that are not null."""

    records: list[Answers]


@dataclass(frozen=True, slots=True)
class NotARecord:
    """What stood where a record belonged. It is each leaf's answer, and no leaf can read it."""

    given: Any


def leaf_answers(
    record: RecordField, answers: Answers, item: tuple[int | None, ...] = ()
) -> Iterator[tuple[Field, tuple[int | None, ...], Answer]]:
    """Each answer with its field and, inside line items, the position of its item in each list."""
    for leaf, answer in zip(record.leaves, answers, strict=True):
        if leaf.record and isinstance(answer.value, Items):
            for each in answer.value.records:
                yield from leaf_answers(leaf.record, each, (*item, each.position))
        else:
            yield leaf, item, answer


def open_envelope(entry: Any, around: Answer = NO_ANSWER_GIVEN) -> Answer:
    """A bare value, or `{"value": …}` with what is said of it. Where it says nothing, what is `around` it holds."""
    _, confidence, p_null, details = around
    if type(entry) not in JSON_TYPES:
        entry = to_json_type(entry)
    if type(entry) is dict and "value" in entry:
        if (own := entry.get("confidence")) is not None:
            confidence = own
        if (own := entry.get("p_null")) is not None:
            p_null = own
        if not _ENVELOPE_KEYS.issuperset(entry):
            details = (details or {}) | {key: each for key, each in entry.items() if key not in _ENVELOPE_KEYS}
        entry = to_json_type(entry["value"])
    # A list is copied, since it is judged later, and the caller may by then have used it again.
    return Answer((entry.copy() or None) if type(entry) is list else entry, confidence, p_null, details)


def _open_leaf(entry: Any, around: Answer) -> Answer:
    """Where a list's items have envelopes, the list is as sure as its least sure item."""
    answer = open_envelope(entry, around)
    if type(answer.value) is not list or not any(map(is_envelope, answer.value)):
        return answer
    items = [open_envelope(item) for item in answer.value]
    stated = [item.confidence for item in items if type(item.confidence) in (int, float)]
    confidence = min(stated) if stated and answer.confidence is None else answer.confidence
    return answer._replace(
        value=[item.value for item in items if item.value is not None] or None, confidence=confidence
    )


class AnswerReader:
    """Reads predictions, and counts the fields in them that their schemas lack."""

    def __init__(self, *, parses_text: bool = False, ignores_extra: bool = False) -> None:
        self.parses_text = parses_text  # Whether a record or its list may come as JSON in a string.
        self.ignores_extra = ignores_extra  # Whether a record with only undeclared keys is null, as it then is in gold.
        self.undeclared: Counter[str] = Counter()

    def read(
        self, record: RecordField, given: dict[Any, Any], into: Answers, around: Answer = NO_ANSWER_GIVEN
    ) -> Answers:
        """Add an answer for each leaf."""
        scores: dict[str, dict[str, Any]] = {}
        if not record.names.issuperset(given):
            scores, used = scores_beside(given, record.fields)
            prefix, known = f"{record.path}." if record.path else "", record.names | record.about | used
            self.undeclared.update(f"{prefix}{name}" for name in given if name not in known)
        if record.remarks and isinstance(stated := given.get("confidence"), int | float) and 0 <= stated <= 1:
            around = around._replace(confidence=stated)
        if record.is_flat and around is NO_ANSWER_GIVEN and not scores:
            return _read_flat(record, given, into)
        for name, member in record.fields.items():
            entry, said = given.get(name), around._replace(**scores[name]) if name in scores else around
            if member.record is None:
                into.add(*_open_leaf(entry, said))
            elif member.item is None:
                self._record(member.record, entry, into, said)
            else:
                into.add(*self._line_items(member.record, entry, said))
        return into

    def _record(self, record: RecordField, entry: Any, into: Answers, around: Answer) -> Answers:
        entry = to_json_type(entry)
        if not isinstance(entry, dict) or ("value" in entry and "value" not in record.fields):
            around = open_envelope(entry, around)
            entry = self._parsed(around.value)
        # An object with keys, but none of the record's, is not a way of saying null.
        if isinstance(entry, dict) and (self.ignores_extra or not entry or not record.names.isdisjoint(entry)):
            return self.read(record, entry, into, around)
        for _ in record.leaves:
            into.add(None if entry is None else NotARecord(entry), *around[1:])
        return into

    def _parsed(self, value: Any) -> Any:
        parsed = parse_structure(value.strip()) if self.parses_text and isinstance(value, str) else None
        return value if parsed is None else parsed

    def _line_items(self, item: RecordField, entry: Any, around: Answer) -> Answer:
        answer = open_envelope(entry, around)
        if isinstance(answer.value, str):
            answer = answer._replace(value=self._parsed(answer.value))
        if not isinstance(answer.value, list) or len(answer.value) > MAX_LINE_ITEMS:
            return answer
        around = NO_ANSWER_GIVEN if all(said is None for said in answer[1:]) else answer
        records = (self._record(item, each, Answers(position=at), around) for at, each in enumerate(answer.value))
        if not (kept := [record for record in records if not record.is_null]):
            return answer._replace(value=None)
        if all(isinstance(value, NotARecord) for record in kept for value in record.values):
            return answer
        return answer._replace(value=Items(kept))


def _read_flat(record: RecordField, given: dict[Any, Any], into: Answers) -> Answers:
    """`open_envelope` for each field, but with the usual answers read in place, which takes half the time."""
    values, confidences, p_nulls = into.values, into.confidences, into.p_nulls
    into.details += [None] * len(record.fields)
    entry: Any
    for entry in map(given.get, record.fields):
        value, confidence, p_null = entry, None, None
        if type(entry) is dict:
            confidence, p_null = entry.get("confidence"), entry.get("p_null")
            if len(entry) == (1 if confidence is None else 2 if p_null is None else 3):  # Nothing else came with it.
                value = entry.get("value", entry)
        if type(value) not in JSON_ATOMS:
            if type(value) is list and not (value and (type(value[0]) is dict or type(value[-1]) is dict)):
                value = value.copy() or None
            else:
                value, confidence, p_null, into.details[len(values)] = _open_leaf(entry, NO_ANSWER_GIVEN)
        values.append(value)
        confidences.append(confidence)
        p_nulls.append(p_null)
    return into
