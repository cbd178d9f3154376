"""Gold as it was given, with corrections made in place, so that what is not scored is kept too."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.keyed import ROWS
from fieldscore.core.base.located import about_the_case, as_object
from fieldscore.core.base.options import Options
from fieldscore.core.base.values import to_json_type
from fieldscore.core.fields.containers import RecordField
from fieldscore.core.fields.field import UNLABELLED, Field
from fieldscore.core.inputs.open_gold import open_gold
from fieldscore.core.labels.case import Case, WithSchema, read_cases
from fieldscore.core.labels.fingerprint import case_digest
from fieldscore.core.labels.gold import UnreadableCell
from fieldscore.core.results.suspects import Suspect, Way
from fieldscore.labelling.schemas import stored_schema
from fieldscore.readers import open_files

Change = Callable[[Field, Any], Any]  # Gives a leaf's new gold from its old one.


class GoldRecords:
    """Every case of some gold, as JSON with its values under `gold`."""

    def __init__(self, references: Any, schema: Any, options: Options) -> None:
        self._options = replace(options, limit=None)
        opened = open_gold(open_files(None, references, options.encoding)[1], schema, options)
        given = list(opened.records)
        self.cases = list(read_cases(replace(opened.records, rows=given), opened.schema, self._options))
        if any(case.sampling or case.watched for case in self.cases):
            raise InputError("this gold is from label or audit. Change its answers there.", at=opened.records.name)
        self._is_inferred = opened.is_inferred
        self._records = [self._record(each, case) for (_, each), case in zip(given, self.cases, strict=True)]
        self._positions = {case.id: at for at, case in enumerate(self.cases)}
        for old, new in zip(self.cases, self.read(dict(enumerate(self._records))), strict=True):
            if case_digest(old) != case_digest(new):
                raise InputError("this gold would change if it were written as JSON. Give it as JSONL.", at=old.place)

    def _record(self, reference: Any, case: Case) -> dict[str, Any]:
        reference, names = reference.reference if type(reference) is WithSchema else reference, case.schema.fields
        if "gold" in names:
            raise InputError('a field is called "gold", so corrected gold cannot be written. Rename it.', at=case.place)
        is_rows = isinstance(to_json_type(reference), list)
        record = {ROWS: reference} if is_rows else dict(as_object(reference, "a case"))
        if "gold" not in record:
            about = about_the_case(record, names)
            record = about | {"gold": {name: each for name, each in record.items() if name not in about}}
        record["gold"] = as_object(record["gold"], '"gold"')
        if self._is_inferred:  # Inferred again, from other values in another format, it could differ.
            record["fields"] = stored_schema(case)
        record.pop("corrected_gold", None)
        own_id = dict.fromkeys(filter(None, ["id", self._options.id_column]), case.id) if case.has_id else {}
        return dict(json.loads(json.dumps(own_id | record | own_id, default=self._as_json)))

    def _as_json(self, value: Any) -> Any:
        if value is UNLABELLED:
            return self._options.not_labelled
        plain = value if isinstance(value, UnreadableCell) else to_json_type(value)
        return str(value) if plain is value else plain

    def corrected(self, corrections: Iterable[tuple[Suspect, Any]]) -> dict[int, dict[str, Any]]:
        """The records that change, by position. A value replaces a value, and a list of rows replaces a row."""
        records: dict[int, dict[str, Any]] = {}
        # Values first and then rows from the last, so that no change moves the place of a later one.
        for suspect, value in sorted(corrections, key=lambda each: _turn(each[0])):
            at = self._positions[suspect.case.id]
            record = records.setdefault(at, self._records[at].copy())
            way, change = suspect.way, _replacing(value)
            if suspect.field.record:
                way, position = (way, None) if suspect.gold is None else (way[:-1], way[-1][1])
                change = _splicing(position, value or [], suspect.gold)
            record["gold"] = _changed(self.cases[at].schema.root, record["gold"], way, suspect.field.path, change)
        return records

    def read(self, records: dict[int, dict[str, Any]]) -> list[Case]:
        """The records as cases, under their own ids."""
        given = (WithSchema(each, self.cases[at].schema) for at, each in records.items())
        cases = read_cases(list(given), options=replace(self._options, matching=None))
        return [replace(self.cases[at], gold=case.gold) for at, case in zip(records, cases, strict=True)]

    def lines(self, changed: dict[int, dict[str, Any]]) -> str:
        records = (changed.get(at, each) for at, each in enumerate(self._records))
        return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records)


def _turn(suspect: Suspect) -> tuple[Any, ...]:
    is_removal = bool(suspect.field.record) and suspect.gold is not None
    sign = -1 if is_removal else 1
    return is_removal, -len(suspect.way), [sign * position for position in suspect.address.positions]


def _replacing(value: Any) -> Change:
    def change(field: Field, old: Any) -> Any:
        source = (field.unwrap(old)[1] or {}).get("source")  # Alternatives and pages were those of the old value.
        return (value if isinstance(value, dict) else {"value": value}) | {"source": source} if source else value

    return change


def _splicing(position: int | None, rows: list[Any], shown: Any) -> Change:
    """Add rows, or put them in the place of the one that was `shown`. An edited row keeps its other cells."""

    def splice(field: Field, old: list[Any]) -> list[Any]:
        if position is None:
            return [*old, *rows]
        new, record = rows, field.record
        if record and len(rows) == 1:
            edits = {name: each for name, each in rows[0].items() if each != shown.get(name)}
            new = [_inside(record, old[position], lambda members: _named(record, members) | edits)]
        return [*old[:position], *new, *old[position + 1 :]]

    return lambda field, old: _inside(field, old, partial(splice, field))


def _named(record: RecordField, given: dict[str, Any]) -> dict[str, Any]:
    return given if record.names.issuperset(given) else record.with_others(record.aliases.named(given, {}))


def _inside(field: Field, entry: Any, change: Callable[[Any], Any]) -> Any:
    """A list or record with its content changed, and any envelope kept."""
    value, envelope = field.unwrap(entry)
    new = change(field.reshape(value) if value else [] if field.item else {})
    if field.type == "map" and len({each["key"] for each in new} - {"value"}) == len(new):
        new = {each["key"]: each["value"] for each in new}
    return envelope | {"value": new} if envelope else new


def _changed(record: RecordField, given: dict[str, Any], way: Way, path: str, change: Change) -> dict[str, Any]:
    """A copy of a record's gold, with a change to the leaf at `path` in the line item that `way` leads to."""
    given, sought = _named(record, given), way[0][0] if way else path
    name, field = next(
        (name, each)
        for name, each in record.fields.items()
        if (sought in each.own_record.position if each.own_record else each.path == sought)
    )
    if not (inner := field.record) or not (way or field.own_record):
        return given | {name: change(field, given.get(name))}

    def in_record(holder: Field, entry: Any, rest: Way) -> Any:
        return _inside(holder, entry, lambda members: _changed(inner, members, rest, path, change))

    def in_list(rows: list[Any]) -> list[Any]:
        return [in_record(inner, row, way[1:]) if at == way[0][1] else row for at, row in enumerate(rows)]

    old = given.get(name)
    return given | {name: _inside(field, old, in_list) if field.item else in_record(field, old, way)}
