"""Checking a case's gold against its schema, and flattening it to one entry a leaf."""

from dataclasses import dataclass
from sys import intern
from typing import Any

from ..base.errors import SWAPPED, InputError, warn
from ..base.limits import MAX_LINE_ITEMS, MAX_NESTING
from ..base.values import JSON_ATOMS, JSON_TYPES, to_json_type
from ..base.wording import show, suggest
from ..fields.containers import RecordField
from ..fields.envelopes import ABOUT_AN_ANSWER
from ..fields.field import UNLABELLED, Field
from .keyed import ROWS

UNSPECIFIED = "unspecified"
_OF_ONE_ROW = 'If the schema describes one row of an array, put it under "items" beside "type": "array".'
NO_SOURCE = ""  # Of a gold that is null or unlabelled.
NOT_CHECKED = {"labelled": False}  # How an audit writes the gold of an answer that nobody checked.
_READ_IN_PLACE = JSON_ATOMS | {list}
GOLD_ENVELOPE_KEYS = frozenset({"value", "alternatives", "source"})
_ALLOWED_BESIDE_GOLD = GOLD_ENVELOPE_KEYS | ABOUT_AN_ANSWER  # Gold is often a model's answer, corrected.


@dataclass(slots=True)
class GoldLeaves:
    """Parallel lists, in the order of a record's leaves.

    A gold is None, UNLABELLED, a value, or a tuple of a value and its alternatives. A list of records' value is a
    list of `GoldLeaves`.
    """

    values: list[Any]
    sources: list[str]
    position: int | None = None  # For a line item, where it stood in its list.
    is_pinned: bool = False  # Too little of its list is labelled to pair by, so it pairs by position.

    def add(self, gold: Any, source: str, times: int = 1) -> None:
        self.values += [gold] * times
        self.sources += [NO_SOURCE if gold is None or gold is UNLABELLED else source] * times


class UnreadableCell:
    """In place of a sheet's gold that could not be read, so that it is reported with the other faults."""

    def __init__(self, message: str) -> None:
        self.message = message

    def __repr__(self) -> str:
        return "an unreadable cell"


def accepted(gold: Any) -> tuple[Any, ...]:
    """A gold's value and then its alternatives. Empty if it is null or unlabelled."""
    return gold if type(gold) is tuple else () if gold is None or gold is UNLABELLED else (gold,)


def read_gold(record: RecordField, given: dict[Any, Any], into: GoldLeaves, source: str = UNSPECIFIED) -> GoldLeaves:
    """Add a gold for each of the record's leaves."""
    if not record.names.issuperset(given) and (extra := extra_keys(record, given)):
        raise undeclared(record, extra[0])
    if record.remarks:
        given = dict.fromkeys(record.remarks, UNLABELLED) | given
    values, sources = into.values, into.sources
    for name, plain_type, read in record.members:
        value = entry = given.get(name)
        if read is None:
            _read_records(record.fields[name], entry, into, source)
            continue
        # The usual golds are read in place, which halves the time that a case takes.
        own_source = source
        if type(entry) is dict:
            if len(entry) == 2 and type(named := entry.get("source")) is str:
                value, own_source = entry.get("value", entry), intern(named) or source
            elif len(entry) == 1:
                value = entry.get("value", entry)
        if type(value) is not plain_type:
            if value is None:
                own_source = NO_SOURCE
            elif type(value) not in _READ_IN_PLACE or not value or (value := read(value)) is None:
                value, own_source = read_leaf(record.fields[name], entry, source)
        values.append(value)
        sources.append(own_source)
    return into


def with_unchecked(given: Any, depth: int = 0) -> Any:
    """An audit's gold, with UNLABELLED for each answer that nobody checked."""
    if type(given) is dict and depth < MAX_NESTING:
        if given == NOT_CHECKED:
            return UNLABELLED
        return {name: with_unchecked(each, depth + 1) for name, each in given.items()}
    return [with_unchecked(each, depth + 1) for each in given] if type(given) is list and depth < MAX_NESTING else given


def pin_partly_checked(record: RecordField, golds: GoldLeaves) -> bool:
    """Pin the items of each list that has an unlabelled leaf. Says whether the record has one."""
    is_partial = UNLABELLED in golds.values
    for leaf, items in zip(record.leaves, golds.values, strict=True):
        if leaf.record and type(items) is list and sum(pin_partly_checked(leaf.record, item) for item in items):
            is_partial = True
            for item in items:
                item.is_pinned = True
    return is_partial


def extra_keys(record: RecordField, given: dict[Any, Any]) -> list[Any]:
    """The keys of a record's gold that would go unscored."""
    return [name for name in given if name not in record.names and not (name in record.about and given[name] is None)]


def undeclared(record: RecordField, name: Any) -> InputError:
    path = f"{record.path}.{name}" if record.path else name
    if name in record.about:
        return InputError(
            f"there is gold for {show(path)}, which the schema seems to ask of the model about its own answer. "
            "To score it as a field, give it the option weight: 1 in the schema."
        )
    remedy = suggest(name, record.fields) if record.fields else "Declare it, or remove its gold."
    remedy = {"prediction": SWAPPED, ROWS: _OF_ONE_ROW}.get(path, remedy)
    return InputError(f"there is gold for field {show(path)}, which the schema does not declare. {remedy}")


def read_leaf(field: Field, entry: Any, source: str) -> tuple[Any, str]:
    alternatives: Any = ()
    if type(entry) not in JSON_TYPES:
        entry = to_json_type(entry)
    if type(entry) is dict:
        entry, alternatives, source = _open_envelope(field, entry, source)
    if entry is None or (type(entry) is list and not entry):
        if alternatives:
            warn(f"Field {show(field.path)} has alternatives to a null gold. They are ignored: only null is right.")
        return None, NO_SOURCE
    value = field.read(entry)
    if value is not None:
        others = alternatives and _read_alternatives(field, alternatives)
        return (value, *others) if others else value, source
    if entry is UNLABELLED:
        return UNLABELLED, NO_SOURCE
    raise field.unreadable(entry)


def _open_envelope(field: Field, entry: dict[Any, Any], source: str) -> tuple[Any, Any, str]:
    if "value" not in entry or not _ALLOWED_BESIDE_GOLD.issuperset(entry):
        if "value" not in entry:
            raise field.error(f'has the gold {show(entry)}, with no "value". Give {{"value": …}} or the bare value.')
        key = next(key for key in entry if key not in _ALLOWED_BESIDE_GOLD)
        raise field.error(f"has the unknown key {show(key)} in its gold. {suggest(key, sorted(GOLD_ENVELOPE_KEYS))}")
    value, alternatives, own_source = entry["value"], entry.get("alternatives"), entry.get("source") or source
    if type(own_source) is not str and type(own_source := to_json_type(own_source)) is not str:
        raise field.error(f'has the source {show(own_source)}. Write it as a string, such as "span".')
    if alternatives is not None and type(alternatives := to_json_type(alternatives)) is not list:
        raise field.error(f"has the alternatives {show(alternatives)}. Write them as a list.")
    return value if type(value) in JSON_TYPES else to_json_type(value), alternatives, own_source


def _read_alternatives(field: Field, alternatives: list[Any]) -> list[Any]:
    values = []
    for alternative in map(to_json_type, alternatives):
        if alternative is None or alternative == []:
            warn(f"Field {show(field.path)} has null as an alternative to a value. It is ignored: null is a miss.")
        elif (value := field.read(alternative)) is None:
            raise field.unreadable(alternative)
        else:
            values.append(value)
    return field.in_order(values)


def open_container(field: Field, entry: Any, source: str, may_be_envelope: bool) -> tuple[Any, str]:
    entry = to_json_type(entry)
    if may_be_envelope and isinstance(entry, dict) and "value" in entry:
        entry, alternatives, source = _open_envelope(field, entry, source)
        if alternatives:
            raise field.error("holds records, so it cannot have alternatives. Give them on its leaves.")
    return None if isinstance(entry, list) and not entry else entry, source


def _read_records(field: Field, entry: Any, into: GoldLeaves, source: str) -> None:
    assert field.record
    if field.item:
        into.add(*_read_line_items(field, field.record, entry, source))
    else:
        _read_record(field.record, entry, into, source)


def _read_record(record: RecordField, entry: Any, into: GoldLeaves, source: str) -> GoldLeaves:
    if type(entry) is not dict or "value" in entry:
        entry, source = open_container(record, entry, source, "value" not in record.fields)
    if entry is None or entry is UNLABELLED:
        for leaf in record.leaves:
            into.add(UNLABELLED if leaf.is_remark else entry, source)
        return into
    if not isinstance(entry, dict):
        raise record.unreadable(entry)
    return read_gold(record, entry, into, source)


def _read_line_items(field: Field, item: RecordField, entry: Any, source: str) -> tuple[Any, str]:
    entry, source = open_container(field, entry, source, True)
    if entry is None or entry is UNLABELLED:
        return entry, source
    if not isinstance(entry, list) or len(entry) > MAX_LINE_ITEMS:
        raise field.unreadable(entry)
    items = (_read_record(item, given, GoldLeaves([], [], at), source) for at, given in enumerate(entry))
    # An item whose leaves are all null is null, and so is a list of nothing else.
    return [each for each in items if not _is_null(item, each)] or None, source


def _is_null(item: RecordField, golds: GoldLeaves) -> bool:
    unscored = sum(
        golds.values[item.position[item.fields[name].path]] is UNLABELLED
        for name in item.remarks
        if item.fields[name].scalar
    )
    return golds.values.count(None) + unscored == len(golds.values)
