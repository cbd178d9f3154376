"""Mentions as the values of a schema's fields. Gold and answers take the same shape, and differ in what is a fault."""

from collections.abc import Sequence
from typing import Any

from ...base.options import Options
from ...base.wording import listed, show
from ...fields.aliases import cached_spelling
from ...fields.containers import RecordField
from ...fields.field import Field, Scalar
from ..messages import Body
from .mentions import Mention, are_numbers, by_label, contents, rows_of


def members_of(mention: Mention) -> list[Mention]:
    """A mention as a record: its attributes, and its own value under `text`, or under its label if that is taken."""
    name = mention.label if any(each.label == "text" for each in mention.attributes) else "text"
    own = [] if mention.value in (None, "") and mention.attributes else [Mention(name, mention.value, mention.about)]
    return [*own, *mention.attributes]


class Fitting:
    """Fits a prediction's mentions. A subclass fits gold."""

    follows_from = True

    def __init__(self, options: Options) -> None:
        self.options = options

    def record(self, record: RecordField, mentions: Sequence[Mention]) -> Body:
        """A value for each field. A label that names none keeps its key, to be reported as any such key is."""
        used: set[int] = set()
        values = self._members(record, mentions, used, "")
        return values | {
            each.label: each.value for each in mentions if id(each) not in used and each.label not in values
        }

    def _members(self, record: RecordField, mentions: Sequence[Mention], used: set[int], prefix: str) -> Body:
        labels = {each.label for each in mentions}
        named = {name: self._labels(record, name, labels, prefix) for name in record.fields}
        values: Body = {}
        in_rows: set[int] = set()
        tables = {
            name: own.record for name, own in record.fields.items() if own.item and own.record and not named[name]
        }
        if tables:
            values = self._tables(record, tables, mentions, set().union(*named.values()), in_rows)
            used |= in_rows
        for name, field in record.fields.items():
            if own := [each for each in mentions if each.label in named[name] and id(each) not in in_rows]:
                used.update(map(id, own))
                values[name] = self._field(field, own)
            elif field.own_record:  # Labels are flat, so `vendor_name` may answer `vendor.name`.
                values[name] = self._members(field.own_record, mentions, used, f"{prefix}{name} ")
        return dict.fromkeys(record.fields) | values

    def _labels(self, record: RecordField, name: str, labels: set[str], prefix: str = "") -> set[str]:
        """The labels that name a field, whatever their spelling."""
        source = record.fields[name].options.get("from") if self.follows_from else None
        for wanted in filter(None, (source, prefix + name)):
            spelt = cached_spelling(str(wanted))
            alike = {each for each in labels if cached_spelling(each) == spelt and each not in record.fields}
            if found := alike | (labels & {wanted}):
                return found
        return set()

    def _tables(
        self,
        record: RecordField,
        tables: dict[str, RecordField],
        mentions: Sequence[Mention],
        own_labels: set[str],
        used: set[int],
    ) -> Body:
        """The line items of the lists that no label names. A row goes to the list that has most of its labels."""
        labels = {each.label for each in mentions}
        columns = {
            name: set().union(*(self._labels(item, key, labels) for key in item.fields))
            for name, item in tables.items()
        }
        rows: dict[str, list[list[Mention]]] = {name: [] for name in tables}
        for row in rows_of(mentions):
            counts = {name: sum(each.label in columns[name] for each in row) for name in tables}
            if counts[best := max(counts, key=counts.__getitem__)]:
                rows[best].append([each for each in row if each.label in columns[best] or each.label not in own_labels])
        values = {}
        for name, item in tables.items():
            loose = [each for each in mentions if each.row is None and each.label in columns[name] - own_labels]
            kinds = by_label(loose)
            is_one_row = len(kinds) == len(loose) > 0 and not rows[name]
            own = rows[name] + ([loose] if is_one_row else [[each] for each in loose])
            used.update(id(each) for row in own for each in row)
            values[name] = [self.record(item, row) for row in own] or None
            if len(kinds) > 1 and not is_one_row:
                problem = f"has {listed(kinds)} in no line item. Link each item's values by relations."
                values[name] = self.fault(record.fields[name], problem, values[name])
        return values

    def _field(self, field: Field, mentions: list[Mention]) -> Any:
        if field.record:
            distinct = {repr(contents(members_of(each))): each for each in mentions}
            if field.item:
                return [self.record(field.record, members_of(each)) for each in mentions]
            records = [self.record(field.record, members_of(each)) for each in distinct.values()]
            return records[0] if len(records) == 1 else self._several(field, records)
        if any(each.value is None for each in mentions):
            return self.fault(field, "has a region with no text. Transcribe it.", {"value": {"text": None}})
        found = [{"value": self.value(field.scalar, each.value), **self.about(each)} for each in mentions]
        if not (found := [each for each in found if each["value"] is not None]) or field.item:
            return found or None
        if len({repr(each["value"]) for each in found}) > 1 and all(
            are_numbers(each.get("confidence")) for each in found
        ):
            best = max(each["confidence"] for each in found)  # As a program would choose.
            found = [each for each in found if each["confidence"] == best]
        if any(each["value"] != found[0]["value"] for each in found):
            return self._several(field, [each["value"] for each in found])
        return _at_every_place(found)

    def _several(self, field: Field, values: list[Any]) -> Any:
        problem = f"takes one value, but is labelled as {show(values) if field.scalar else 'several'}. Make it a list."
        return self.fault(field, problem, values)

    def fault(self, field: Field, problem: str, answer: Any) -> Any:
        """A bad answer is kept, to be judged."""
        return answer

    def about(self, mention: Mention) -> Body:
        return {key: each for key, each in mention.about.items() if each is not None}

    def value(self, scalar: Scalar | None, given: Any) -> Any:
        """The printed text as the field's type, as `coerce` reads it."""
        return given if scalar is None or scalar.read(given) is not None else scalar.coerce(given, self.options)


def _at_every_place(found: list[Body]) -> Body:
    """One value that was found several times, with all its places and its highest confidence."""
    if len(found) == 1:
        return found[0]
    keys = [key for key in ("quote", "page", "box") if any(key in each for each in found)]
    scores = [each["confidence"] for each in found if are_numbers(each.get("confidence"))]
    places = {key: [each.get(key) for each in found] for key in keys}
    return found[0] | places | ({"confidence": max(scores)} if scores else {})
