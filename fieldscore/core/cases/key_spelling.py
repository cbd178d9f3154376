"""Keys that are fields but for their case or spacing, as `Due Date` is `due_date`."""

from typing import Any

from ..base.values import to_json_type
from ..fields.containers import RecordField
from ..fields.names import cached_spelling


def _holds_value(given: Any) -> bool:
    return isinstance(given, dict) and "value" in given


def with_fields_named(record: RecordField, given: Any) -> Any:
    """The answers, with each such key under its field's name, or the very same object if there is none.

    Two keys for one field stay together, which makes it invalid. Left out, they would pass for a null.
    """
    plain = to_json_type(given)
    if isinstance(plain, list):
        items = [with_fields_named(record, item) if type(item) is not list else item for item in plain]
        return given if all(new is old for new, old in zip(items, plain, strict=True)) else items
    if not isinstance(plain, dict) or (record.is_flat and record.names.issuperset(plain)):
        return given
    if record.path and "value" in plain and "value" not in record.fields:
        inner = with_fields_named(record, plain["value"]) if not _holds_value(plain["value"]) else None
        return given if inner is None or inner is plain["value"] else plain | {"value": inner}
    named, unanswered = dict(plain), [name for name in record.fields if name not in plain]
    wanted = set(map(cached_spelling, unanswered))
    for key, held in plain.items():  # `{"vendor": {"name": …}}` answers the column `Vendor Name`.
        if isinstance(held, dict) and key not in record.fields and cached_spelling(str(key)) not in wanted:
            members = {f"{key}.{name}": member for name, member in held.items()}
            if not wanted.isdisjoint(map(cached_spelling, members)):
                del named[key]
                named |= members
    for name in unanswered:
        keys = [key for key in named if key not in record.fields and cached_spelling(str(key)) == cached_spelling(name)]
        if keys:
            values = {key: named.pop(key) for key in keys}
            named[name] = values[keys[0]] if len(keys) == 1 else values
    for name, field in record.fields.items():
        if field.record and name in named:
            named[name] = with_fields_named(field.record, named[name])
    return given if all(key in plain and plain[key] is each for key, each in named.items()) else named
