"""The one reader of predictions. It needs no gold, and never raises: a bad answer is a finding."""

from itertools import repeat
from operator import is_not
from typing import Any

from ..base.errors import warn
from ..base.failures import Failure, FailureCode, mended
from ..base.json_text import parse_structure
from ..base.limits import MAX_LINE_ITEMS
from ..base.options import Options
from ..base.values import JSON_ATOMS
from ..base.wording import counted, listed
from ..fields.containers import RecordField
from ..fields.envelopes import scores_beside, unwrap
from ..fields.field import Field
from ..fields.schema import Schema
from ..grounding.citations import of_items
from ..matching.rules import RULES
from ..replies.annotations.fitting import Fitting
from ..replies.annotations.mentions import Annotations
from ..replies.reasons import other_fields
from ..replies.services.found import ServiceFields
from ..replies.services.mapping import ServiceMapping
from .coercion import Coercion
from .predictions import Prediction
from .table import NO_ANSWER_GIVEN, Answer, Answers, Items, NotARecord
from .unknown_responses import UnknownResponses

_SCORED_KEYS = frozenset({"value", "confidence", "p_null"})
Taken = dict[str, Any]  # For each field with `from`, the key that answered it.


class AnswerReader:
    """Reads one prediction after another, and afterwards warns of what they had in common."""

    def __init__(self, options: Options, *, follows_from: bool = True) -> None:
        self._options, self._follows_from = options, follows_from
        self._coercion = Coercion(options) if options.coerce else None
        self._reads_any_object = options.rules is not None and RULES[options.rules].reads_any_object
        self._services = ServiceMapping(options)
        self._unknown = UnknownResponses(expects_other_tables=options.extra_gold == "ignore")
        self._off_schema: list[Failure] = []
        self._undeclared: dict[str, int] = {}

    def read(self, schema: Schema, prediction: Prediction) -> Answers | Failure:
        """An answer for each of the schema's leaves, or why the case failed."""
        root, given = schema.root, prediction.failure or prediction.answers
        if type(given) is dict and root.is_plain and root.names.issuperset(given):  # Most need nothing else.
            self._unknown.has_seen_an_answer = True
            return self._finished(root, _flat_members(root, given, Answers([], [], [], [])))
        if self._coercion:
            given = mended(given)
        if isinstance(given, Annotations):
            given, taken = Fitting(self._options).record(root, given.mentions), Taken()
        elif isinstance(given, ServiceFields):
            given, taken = self._services.answers(root, given), Taken()
        elif isinstance(given, dict):
            given, taken = self._named(root, given)
        if isinstance(given, dict) and not self._reads_any_object:
            given = _lacks_every_field(root, given) or self._unknown.failure(root, given) or given
        if isinstance(given, Failure):
            if given.code is FailureCode.OTHER_FIELDS:
                self._off_schema.append(given)
            return given
        return self._finished(root, self._members(root, given, taken, Answers([], [], [], []), NO_ANSWER_GIVEN))

    def warn(self) -> None:
        """Warn of what the predictions had in common. Raises `InputError` if it shows that they are not answers."""
        self._unknown.check_run()
        self._services.warn()
        if self._undeclared:
            count = counted(sum(self._undeclared.values()), "predicted field")
            warn(f"Did not score {count} that the schema lacks: {listed(sorted(self._undeclared))}.")
        if self._off_schema:
            warn(f"Scored {counted(len(self._off_schema), 'case')} as failed because {self._off_schema[0]}.")

    def _named(self, record: RecordField, given: dict[Any, Any]) -> tuple[dict[Any, Any], Taken]:
        """A record's members under their fields' names."""
        taken: Taken = {}
        if record.aliases.sources and self._follows_from:
            given = record.aliases.with_paths(given)
            taken = record.aliases.taken_from(given)
        if taken or not record.names.issuperset(given):
            given = record.aliases.named(given, taken, loosely=not self._reads_any_object)
            if record.aliases.sources and not record.others:  # These are no fields, but nor does the schema lack them.
                for key in record.aliases.path_starts - record.names:
                    given.pop(key, None)
        return record.with_others(given) if record.others and given else given, taken

    def _members(
        self, record: RecordField, given: dict[Any, Any], taken: Taken, into: Answers, around: Answer
    ) -> Answers:
        """Add an answer for each leaf. `around` is what was said of the record as a whole."""
        scores: dict[str, dict[str, Any]] = {}
        if not record.names.issuperset(given):
            scores, used = scores_beside(given, record.fields, taken)
            for name in given.keys() - record.names - record.about - used:
                path = f"{record.path}.{name}" if record.path else str(name)
                self._undeclared[path] = self._undeclared.get(path, 0) + 1
        if record.remarks and isinstance(stated := given.get("confidence"), int | float) and 0 <= stated <= 1:
            around = around._replace(confidence=stated)
        if record.is_flat and around is NO_ANSWER_GIVEN and not scores:
            return _flat_members(record, given, into)
        for name, field in record.fields.items():
            entry, said = given.get(name), around._replace(**scores[name]) if name in scores else around
            if field.record is None:
                into.add(*_leaf(field, entry, said))
            elif field.item is None:
                self._record(field.record, entry, into, said)
            else:
                into.add(*self._line_items(field, field.record, entry, said))
        return into

    def _record(self, record: RecordField, entry: Any, into: Answers, around: Answer) -> Answers:
        if type(entry) is not dict or "value" in entry:
            around = _opened(record, entry, around)
            entry = record.reshape(self._parsed(around.value))
            around = around._replace(value=None) if any(said is not None for said in around[1:]) else NO_ANSWER_GIVEN
        if isinstance(entry, dict):
            given, taken = self._named(record, entry)
            # An object with keys, but none of the record's, is null only where such gold is passed over too.
            if not given or not record.names.isdisjoint(given) or self._options.extra_gold == "ignore":
                return self._members(record, given, taken, into, around)
        for _ in record.leaves:
            into.add(None if entry is None else NotARecord(entry), *around[1:])
        return into

    def _line_items(self, field: Field, item: RecordField, entry: Any, around: Answer) -> Answer:
        answer = _opened(field, entry, around)
        given = field.reshape(self._parsed(answer.value))
        if self._coercion and isinstance(given, dict) and any(map(item.aliases.__contains__, given)):
            given = [given]
        elif self._coercion and self._options.means_null(given):
            given = None
        if not isinstance(given, list) or len(given) > MAX_LINE_ITEMS:
            return answer._replace(value=given)
        around = NO_ANSWER_GIVEN if all(said is None for said in answer[1:]) else answer
        columns = item.plain_columns(given) if around is NO_ANSWER_GIVEN else None
        records = (columns and self._table(item, columns)) or [
            self._finished(item, self._record(item, each, Answers([], [], [], [], at), around))
            for at, each in enumerate(given)
        ]
        kept = [each for each in records if each.values[-1] is not None or _has_value(each.values[item.is_keyed :])]
        if not kept:
            return answer._replace(value=None)
        if all(isinstance(value, NotARecord) for record in kept for value in record.values):
            return answer._replace(value=given)
        if item.is_keyed:
            for record, suffix in zip(kept, field.suffixes([record.values[0] for record in kept]), strict=True):
                record.suffix = suffix
        return answer._replace(value=Items(kept))

    def _table(self, item: RecordField, columns: list[list[Any]]) -> list[Answers]:
        """The rows of a table of bare values. Reading it by column takes half the time."""
        columns = self._coercion.of_columns(item, columns) if self._coercion else columns
        unsaid = [None] * len(columns)  # Shared by all the rows, since nothing changes it.
        return [Answers(list(row), unsaid, unsaid, unsaid, at) for at, row in enumerate(zip(*columns, strict=True))]

    def _parsed(self, value: Any) -> Any:
        """The value, parsed if `coerce` is on and it is a string that holds a JSON object or array."""
        parsed = parse_structure(value.strip()) if self._coercion and isinstance(value, str) else None
        return value if parsed is None else parsed

    def _finished(self, record: RecordField, answers: Answers) -> Answers:
        """Coerce a case's or an item's answers. An item loses those of weight 0, which could make it seem invented."""
        if self._coercion:
            self._coercion.apply(record, answers)
        for at in record.with_null_values:
            answers.values[at] = record.leaves[at].without_null_values(answers.values[at])
        for at in record.weightless if record.path else ():
            answers.values[at] = None
        return answers


def _has_value(values: list[Any]) -> bool:
    return any(map(is_not, values, repeat(None)))


def _lacks_every_field(root: RecordField, given: dict[Any, Any]) -> Failure | None:
    """The failure of an object that has keys, but none of the schema's. An empty object answers null to all."""
    if not root.names.isdisjoint(given) or not given or not root.names:
        return None
    if holders := [key for key, held in given.items() if isinstance(held, dict) and not root.names.isdisjoint(held)]:
        return other_fields(f': they are under {listed(holders)}, not directly under "prediction"')
    return other_fields(f", only {listed(given)}")


def _opened(field: Field, entry: Any, around: Answer) -> Answer:
    """An entry's value, scores and details. Those that its envelope lacks are taken from `around`."""
    value, envelope = field.unwrap(entry)
    _, confidence, p_null, details = around
    if envelope:
        if (own := envelope.get("confidence")) is not None:
            confidence = own
        if (own := envelope.get("p_null")) is not None:
            p_null = own
        if not _SCORED_KEYS.issuperset(envelope):
            details = (details or {}) | {key: each for key, each in envelope.items() if key not in _SCORED_KEYS}
    # A list is copied, since it is judged later, and the caller may by then have used it again.
    return Answer((value.copy() or None) if type(value) is list else value, confidence, p_null, details)


def _leaf(field: Field, entry: Any, around: Answer) -> Answer:
    """A leaf's answer. If a list's items have envelopes, its confidence is the lowest of theirs."""
    answer = _opened(field, entry, around)
    if type(answer.value) is not list or not any(envelope for _, envelope in map(unwrap, answer.value)):
        return answer
    items = [_opened(field, item, NO_ANSWER_GIVEN) for item in answer.value]
    stated = [item.confidence for item in items if type(item.confidence) in (int, float)]
    confidence = min(stated) if stated and answer.confidence is None else answer.confidence
    items = [item for item in items if item.value is not None]
    details = (answer.details or {}) | of_items([item.details for item in items])
    return Answer([item.value for item in items] or None, confidence, answer.p_null, details or None)


def _flat_members(record: RecordField, given: dict[Any, Any], into: Answers) -> Answers:
    """Add each field's answer as `_leaf` would. Reading the usual ones in this loop takes half the time."""
    values, confidences, p_nulls = into.values, into.confidences, into.p_nulls
    nothing, entries = [None] * len(record.fields), list(map(given.get, record.fields))
    into.details += nothing
    if JSON_ATOMS.issuperset(map(type, entries)):
        values += entries
        confidences += nothing
        p_nulls += nothing
        return into
    entry: Any
    for field, entry in zip(record.leaves, entries):  # noqa: B905
        value, confidence, p_null = entry, None, None
        if type(entry) is dict:
            confidence, p_null = entry.get("confidence"), entry.get("p_null")
            if len(entry) == (1 if confidence is None else 2 if p_null is None else 3):  # Nothing else came with it.
                value = entry.get("value", entry)
        if type(value) not in JSON_ATOMS:
            if type(value) is list and not (value and (type(value[0]) is dict or type(value[-1]) is dict)):
                value = value.copy() or None
            else:
                value, confidence, p_null, into.details[len(values)] = _leaf(field, entry, NO_ANSWER_GIVEN)
        values.append(value)
        confidences.append(confidence)
        p_nulls.append(p_null)
    return into
