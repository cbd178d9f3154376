"""Checking a case's gold against its schema, and flattening it to one entry a leaf."""

from sys import intern
from typing import Any

from .containers import LineItemsField, RecordField
from .errors import InputError, show, suggest, warn
from .fields import UNLABELLED, Field, Gold
from .limits import MAX_LINE_ITEMS
from .schema import canonical_bytes
from .values import JSON_ATOMS, JSON_TYPES, simplify

UNSPECIFIED = "unspecified"
_ENVELOPE_KEYS = frozenset({"value", "alternatives", "source"})


def read_gold(record: RecordField, given: dict[Any, Any], source: str = UNSPECIFIED) -> list[Any]:
    """A `Gold`, None or UNLABELLED for each of the record's leaves. A list of records' value holds such lists."""
    if not record.names.issuperset(given):
        name = next(name for name in given if name not in record.fields)
        path = f"{record.path}.{name}" if record.path else name
        remedy = suggest(name, record.fields) if record.fields else "Declare it, or remove its gold."
        raise InputError(f"there is gold for field {show(path)}, which the schema does not declare. {remedy}")
    leaves: list[Any] = []
    for name, ready, read in record.members:
        value = entry = given.get(name)
        if read is None:
            leaves += _read_records(record.fields[name], entry, source)
            continue
        # The usual golds are read in place, which halves the time that a case takes.
        own_source: Any = source
        if type(entry) is dict and (
            len(entry) == 1 or (len(entry) == 2 and type(own_source := entry.get("source")) is str)
        ):
            value = entry.get("value", entry)
        if value is None:
            leaves.append(None)
        elif type(value) is ready or (type(value) in JSON_ATOMS and (value := read(value)) is not None):
            leaves.append((value, (), intern(own_source or source)))
        else:
            leaves.append(_read_leaf(record.fields[name], entry, source))
    return leaves


def _read_records(field: Any, entry: Any, source: str) -> list[Any]:
    is_one = isinstance(field, RecordField)
    return _read_record(field, entry, source) if is_one else [_read_line_items(field, entry, source)]


def _read_leaf(field: Field, entry: Any, source: str) -> Any:
    alternatives: Any = ()
    if type(entry) not in JSON_TYPES:
        entry = simplify(entry)
    if type(entry) is dict:
        entry, alternatives, source = _open_envelope(field, entry, source)
    if entry is None or (type(entry) is list and not entry):
        if alternatives:
            warn(f"Field {show(field.path)} has alternatives to a null gold. They are ignored: only null is right.")
        return None
    value = field.read(entry)
    if value is not None:
        return value, _read_alternatives(field, alternatives) if alternatives else (), source
    if entry is UNLABELLED:
        return UNLABELLED
    raise field.unreadable(entry)


def _open_envelope(field: Field, entry: dict[Any, Any], source: str) -> tuple[Any, Any, str]:
    if "value" not in entry or not _ENVELOPE_KEYS.issuperset(entry):
        if "value" not in entry:
            raise field.error(f'has the gold {show(entry)}, with no "value". Give {{"value": …}} or the bare value.')
        key = next(key for key in entry if key not in _ENVELOPE_KEYS)
        raise field.error(f"has the unknown key {show(key)} in its gold. {suggest(key, sorted(_ENVELOPE_KEYS))}")
    value, alternatives, own_source = entry["value"], entry.get("alternatives"), entry.get("source") or source
    if type(own_source) is not str and type(own_source := simplify(own_source)) is not str:
        raise field.error(f'has the source {show(own_source)}. Write it as a string, such as "span".')
    if alternatives is not None and type(alternatives := simplify(alternatives)) is not list:
        raise field.error(f"has the alternatives {show(alternatives)}. Write them as a list.")
    return value if type(value) in JSON_TYPES else simplify(value), alternatives, own_source


def _read_alternatives(field: Field, alternatives: list[Any]) -> tuple[Any, ...]:
    values = []
    for alternative in map(simplify, alternatives):
        if alternative is None or alternative == []:
            warn(f"Field {show(field.path)} has null as an alternative to a value. It is ignored: null is a miss.")
        elif (value := field.read(alternative)) is None:
            raise field.unreadable(alternative)
        else:
            values.append(value)
    return tuple(sorted(values))


def _open_container(field: Field, entry: Any, source: str, may_be_envelope: bool) -> tuple[Any, str]:
    entry = simplify(entry)
    if may_be_envelope and isinstance(entry, dict) and "value" in entry:
        entry, alternatives, source = _open_envelope(field, entry, source)
        if alternatives:
            raise field.error("holds records, so it cannot have alternatives. Give them on its leaves.")
    return None if isinstance(entry, list) and not entry else entry, source


def _read_record(record: RecordField, entry: Any, source: str) -> list[Any]:
    entry, source = _open_container(record, entry, source, "value" not in record.fields)
    if entry is None or entry is UNLABELLED:
        return [entry] * len(record.leaves)
    if not isinstance(entry, dict):
        raise record.unreadable(entry)
    return read_gold(record, entry, source)


def _read_line_items(field: LineItemsField, entry: Any, source: str) -> Any:
    entry, source = _open_container(field, entry, source, True)
    if entry is None or entry is UNLABELLED:
        return entry
    if not isinstance(entry, list) or len(entry) > MAX_LINE_ITEMS:
        raise field.unreadable(entry)
    # An item whose leaves are all null is null, and so is a list of nothing else.
    items = [item for given in entry if any(item := _read_record(field.item, given, source))]
    return (items, (), source) if items else None


def gold_content(record: RecordField, leaves: list[Any]) -> bytes:
    """Equal for equal gold, whatever the order of fields and list items."""
    return canonical_bytes(in_canonical_order(record, leaves))


def in_canonical_order(record: RecordField, leaves: list[Any]) -> Any:
    """The gold with its fields in order of path, and its lists sorted."""
    if record.list_positions:
        leaves = leaves.copy()
        for at in record.list_positions:
            if type(leaves[at]) is tuple:
                leaves[at] = _sorted_gold(record.leaves[at], leaves[at])
    return record.in_path_order(leaves)


def _sorted_gold(field: Field, gold: Gold) -> Any:
    value, alternatives, source = gold
    if isinstance(field, LineItemsField):
        return sorted(gold_content(field.item, item) for item in value)
    return sorted(value), alternatives and sorted(map(sorted, alternatives)), source
