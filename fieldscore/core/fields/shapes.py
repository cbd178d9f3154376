"""Maps, tuples, lists of lists and free-form values. Each is reshaped into records, and is scored and asked for so."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from ..base.limits import MAX_LINE_ITEMS, MAX_NESTING
from ..base.options import Options
from ..base.values import to_json_type
from ..matching.matcher import KeyMatcher, Matcher
from ..matching.options import OF_ANY_FIELD
from ..matching.rules import Rules
from .containers import OTHER_KEYS, LineItemsField, RecordField, unwrap_members, with_own_options
from .envelopes import unwrap
from .field import KEYWORD, Field, Use
from .text import TextField
from .union import UnionField


def _bare(given: Any) -> Any:
    return unwrap(given, among_users_keys=True)[0]


def _entries(given: Any) -> list[tuple[str, Any]] | None:
    """An object's members, also if they come as a list of `key` and `value`."""
    if isinstance(given, dict):
        return [(str(key), value) for key, value in given.items()]
    if isinstance(given, list) and all(isinstance(each, dict) and each.keys() == {"key", "value"} for each in given):
        pairs = [(_bare(each["key"]), each["value"]) for each in given]
        return pairs if all(isinstance(key, str | None) for key, _ in pairs) else None
    return None


def _is_empty(given: Any) -> bool:
    given = _bare(given)
    return given is None or (isinstance(given, list | dict) and not given)


class _Key(TextField):
    """The key of a map's entry. It is taken as written, even if it is `none` or empty."""

    is_free_text = False
    is_key = True

    def new_matcher(self, rules: Rules) -> Matcher:
        return KeyMatcher()

    def means_null(self, answer: Any, options: Options) -> bool:
        return False

    def takes(self, option: str) -> bool:
        return False


class _Keyed(LineItemsField):
    """A list of entries that are paired by key. Only the value under a key is scored."""

    def __init__(self, path: str, description: str, values: Field) -> None:
        entry = RecordField(f"{path}[]", "", {"key": _Key(f"{path}[].key"), "value": values})
        entry.is_keyed, entry.without_key = True, RecordField(entry.path, "", {"value": values})
        entry.prefix = entry.without_key.prefix = values.path
        super().__init__(path, description, entry)
        self.values = values

    def reshape_with_nulls(self, given: Any) -> Any:
        if not isinstance(given, list) or _entries(given) is None:
            return self.reshape(given)
        return [entry for each in given for entry in self.reshape([each]) or [each | {"value": None}]]

    def suffixes(self, keys: list[Any]) -> list[str | None]:
        """What each entry adds to this field's address."""
        seen: Counter[str] = Counter()
        suffixes: list[str | None] = []
        for key in map(str, keys):
            suffixes.append(self._suffix(key, seen[key]))
            seen[key] += 1
        return suffixes

    def _suffix(self, key: str, repeat: int) -> str:
        name = key if self.path.rpartition(".")[2] == OTHER_KEYS else f"[{json.dumps(key, ensure_ascii=False)}]"
        return f"{name}[{repeat}]" if repeat else name

    def settle_options(self, inherited: float) -> None:
        super().settle_options(inherited)
        self.is_ordered = False  # Entries have no order. That of the arrays in a free-form value is in its keys.


class MapField(_Keyed):
    """An object whose keys are not known beforehand, and whose values are of one type."""

    type = "map"
    expected = f"an object of at most {MAX_LINE_ITEMS:,} entries"

    def unwrap(self, entry: Any) -> tuple[Any, dict[Any, Any] | None]:
        return unwrap_members(entry)

    def reshape(self, given: Any) -> Any:
        if (entries := _entries(given)) is None:
            return given
        return [{"key": key or "", "value": value} for key, value in entries if not _is_empty(value)]

    def schema_for(self, use: Use) -> dict[str, Any]:
        if use is Use.DECODING:
            return super().schema_for(use)
        return with_own_options(self, use, {"type": "object", "additionalProperties": self.values.json_schema(use)})

    def with_members(self, members: dict[str, Field]) -> Field:
        return MapField(self.path, self.description, members["value"])

    def to_dict(self) -> dict[str, Any]:
        return Field.to_dict(self) | {"items": self.values.to_dict()}


class AnyField(_Keyed):
    """Any JSON value. Each single value inside it is an entry, whose key is the way to it, as in `rooms[0].area`."""

    type = "any"
    expected = f"JSON with at most {MAX_LINE_ITEMS:,} values"

    def __init__(self, path: str, description: str, options: Mapping[str, Any]) -> None:
        types = {"types": ["boolean", "number", "text"]}
        self.value_options = {name: each for name, each in options.items() if name not in OF_ANY_FIELD}
        super().__init__(path, description, UnionField(f"{path}[].value", "", self.value_options | types))
        self.set_options({name: each for name, each in options.items() if name in OF_ANY_FIELD})

    @property
    def asked_as(self) -> str:
        return 'list, each item: one value, under a key such as "a", "a.b", "a[]" or "a[0].b", or "" if it is alone'

    def _suffix(self, key: str, repeat: int) -> str:
        way = f"{key[:-2]}[{repeat}]" if key.endswith("[]") else f"{key}[{repeat}]" if repeat else key
        return f".{way}" if way and not way.startswith("[") else way

    def unwrap(self, entry: Any) -> tuple[Any, dict[Any, Any] | None]:
        value, envelope = unwrap(entry, among_users_keys=True)
        return (envelope, None) if envelope and envelope.get("alternatives") else (value, envelope)

    def reshape(self, given: Any) -> Any:
        return given if given is None or given is ... else list(self._flatten(given, "", {}, 0))

    def _flatten(self, given: Any, key: str, said: dict[str, Any], depth: int) -> Iterator[dict[str, Any]]:
        value, envelope = unwrap(given := to_json_type(given), among_users_keys=True)
        if depth > MAX_NESTING or not isinstance(given, dict | list):
            if given is not None:
                yield {"key": key, "value": said | {"value": given} if said else given}
        elif envelope:
            yield from self._flatten(value, key, said | envelope, depth + 1)
        elif (entries := _entries(given)) is not None:
            for name, value in entries:
                yield from self._flatten(value, f"{key}.{name}" if key else name or "", said, depth + 1)
        else:
            for at, item in enumerate(given):
                # Single values may come in any order. The members of an object are held together by its position.
                has_place = self.options.get("ordered") or isinstance(_bare(item), dict | list)
                place = at if has_place else ""
                yield from self._flatten(item, f"{key}[{place}]", said, depth + 1)

    def schema_for(self, use: Use) -> dict[str, Any]:
        if use is Use.DECODING:
            return super().schema_for(use)
        options = self.value_options | self.options
        return {KEYWORD: options} if options and use is Use.SAVING else {}

    def to_dict(self) -> dict[str, Any]:
        return Field.to_dict(self) | ({"options": self.value_options | self.options} if self.value_options else {})

    def with_options(self, options: Mapping[str, Any], members: dict[str, Field]) -> Field:
        of_values = {name: each for name, each in members["value"].options.items() if name != "types"}
        return AnyField(self.path, self.description, of_values | dict(options))


class NestedListField(LineItemsField):
    """A list of lists, maps or tuples. Each is a line item with one field, `items`."""

    expected = f"a list of at most {MAX_LINE_ITEMS:,} items"

    def __init__(self, path: str, description: str, inner: Field) -> None:
        super().__init__(path, description, item := RecordField(f"{path}[]", "", {"items": inner}))
        item.prefix = inner.path
        self.inner = inner

    def reshape(self, given: Any) -> Any:
        if not isinstance(given, list):
            return given
        if self.inner.scalar:  # An empty cell of a table is no item of its row.
            given = [[cell for cell in row if cell is not None] if isinstance(row, list) else row for row in given]
        return [each if self._is_reshaped(each) else {"items": each} for each in given]

    def _is_reshaped(self, given: Any) -> bool:
        """Whether an item is already `{"items": …}`, and not a map whose only key happens to be `items`."""
        if not isinstance(given, dict) or given.keys() != {"items"}:
            return False
        held = _bare(given["items"])
        return not isinstance(self.inner, MapField) or (isinstance(held, list) and _entries(held) is not None)

    def schema_for(self, use: Use) -> dict[str, Any]:
        if use is Use.DECODING:
            return super().schema_for(use)
        return with_own_options(self, use, {"type": "array", "items": self.inner.schema_for(use)})

    def with_members(self, members: dict[str, Field]) -> Field:
        return NestedListField(self.path, self.description, members["items"])

    def to_dict(self) -> dict[str, Any]:
        return Field.to_dict(self) | {"items": self.inner.to_dict()}


class TupleField(RecordField):
    """An array in which each position has its own meaning. Its fields are named `0`, `1` and so on."""

    type = "tuple"

    def __init__(self, path: str, description: str, fields: Mapping[str, Field]) -> None:
        super().__init__(path, description, fields)
        self.expected = f"a list of at most {len(fields)} items"

    def reshape(self, given: Any) -> Any:
        fits = isinstance(given, list) and 0 < len(given) <= len(self.fields)
        return dict(zip(self.fields, given, strict=False)) if fits else given

    def schema_for(self, use: Use) -> dict[str, Any]:
        if use is Use.DECODING:
            return super().schema_for(use)
        places = [field.json_schema(use) for field in self.fields.values()]
        return with_own_options(self, use, {"type": "array", "prefixItems": places})

    def to_dict(self) -> dict[str, Any]:
        return Field.to_dict(self) | {"items": [field.to_dict() for field in self.fields.values()]}


RESHAPED = (MapField, AnyField, NestedListField, TupleField)
