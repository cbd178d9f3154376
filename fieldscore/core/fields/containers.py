"""Fields that hold other fields: lists, records and lists of records."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

from ..base.errors import InputError
from ..base.json_text import parse_structure
from ..base.limits import MAX_LINE_ITEMS, MAX_LIST_ITEMS
from ..base.options import Options
from ..base.values import JSON_ATOMS, to_json_type, to_json_types
from ..base.wording import show
from ..matching.assignment import match_in_order
from ..matching.rules import Rules
from ..matching.verdicts import EQUAL, Verdict, items_differ, malformed, out_of_order
from .aliases import Aliases
from .envelopes import possible_remarks, scores_beside, unwrap
from .field import KEYWORD, Field, Scalar, Use

OTHER_KEYS = "*"  # The name of a map that takes the keys which its record does not name.


class _Sequence(Field):
    type = "list"
    item: Field

    @property
    def asked_as(self) -> str:
        return f"list, each item: {self.item.asked_as}"

    def schema_for(self, use: Use) -> dict[str, Any]:
        return with_own_options(self, use, {"type": "array", "items": self.item.schema_for(use)})

    def definition(self) -> Any:
        own = [(self.weight, self.is_ordered)] if self.weight != 1 or self.is_ordered else []
        return self.path, self.type, self.item.definition(), *own


class ListField(_Sequence):
    """A list of single values, scored as one field, in any order unless it is `ordered`. It has its item's options."""

    expected = f"a list of at most {MAX_LIST_ITEMS:,} items"
    item: Scalar

    def __init__(self, path: str, description: str, item: Scalar) -> None:
        super().__init__(path, description)
        self.item = self.scalar = item
        self.options = item.options
        self._plain_types = {item.plain_type}  # Items of this type need no reading, and most lists have no others.

    def read(self, value: Any) -> list[Any] | None:
        if not isinstance(value, list) or len(value) > MAX_LIST_ITEMS:
            return None
        if self._plain_types.issuperset(map(type, value)):
            return value.copy()
        items = [self.item.read(unwrap(item)[0]) for item in value]
        return None if None in items else items

    def unreadable(self, value: Any) -> InputError:
        if not isinstance(value, list) or len(value) > MAX_LIST_ITEMS:
            return super().unreadable(value)
        item = next(item for item in value if self.item.read(to_json_type(item)) is None)
        return self.error(
            f"is a list of {self.item.type}, but its gold holds {show(item)}. Write each item as {self.item.expected}."
        )

    def judge(self, gold: list[Any], answer: Any, rules: Rules) -> Verdict:
        if not isinstance(answer, list) or len(answer) > MAX_LIST_ITEMS:
            return malformed(self.expected)
        items, read = answer, self.item.read_answer
        if not self._plain_types.issuperset(map(type, answer)):
            items = [value for item in to_json_types(answer) if (value := read(item, rules)) is not None]
        is_equal = items == gold and self.item.is_of_one_type
        matched, if_complete = (len(gold), EQUAL) if is_equal else self.item.item_matcher(rules).pair_off(gold, items)
        if self.is_ordered and matched and not is_equal and not rules.ignores_matching:
            in_order = match_in_order(self.item.item_matcher(rules).table(gold, items))
            if in_order < matched and len(items) == len(answer):
                return out_of_order(in_order, len(gold), len(answer))
            matched = in_order
        if matched == len(gold) == len(answer):
            return if_complete
        return items_differ(matched, len(gold), len(answer), len(answer) - len(items))

    def in_order(self, values: Iterable[Any]) -> list[Any]:
        return list(values) if self.is_ordered else super().in_order(values)

    def coerce(self, answer: Any, options: Options) -> Any:
        if isinstance(answer, str) and isinstance(parsed := parse_structure(answer.strip()), list):
            answer = parsed
        if isinstance(answer, dict) or (isinstance(answer, list) and len(answer) > MAX_LIST_ITEMS):
            return answer
        given = to_json_types(answer) if isinstance(answer, list) else [answer]
        items = (self.item.coerce(item, options) for item in given if item is not None)
        return [item for item in items if item is not None] or None

    def with_options(self, options: Mapping[str, Any], members: dict[str, Field]) -> Field:
        return ListField(self.path, self.description, self.item.with_options(options, {}))

    def to_dict(self) -> dict[str, Any]:
        return {"type": self.type, "item_type": self.item.type} | super().to_dict()


class RecordField(Field):
    """Named fields. It is never scored itself: each of its `leaves` is."""

    type = "record"
    expected = "an object"
    asked_as = "object"
    is_keyed = False  # Whether it is an entry of a map. Its first leaf is then the key, which alone pairs entries.
    without_key: "RecordField"  # What is scored of such an entry.

    def __init__(self, path: str, description: str, fields: Mapping[str, Field]) -> None:
        super().__init__(path, description)
        self.record = self
        self.fields = dict(fields)
        self.leaves = list(self._leaves())
        self.names = frozenset(self.fields)
        others = self.fields.get(OTHER_KEYS)
        self.others = others if others and others.type == "map" else None
        self.about: frozenset[str] = frozenset()  # Keys that the schema asks for, but that are about the answers.
        self.remarks: frozenset[str] = frozenset()  # Its fields that are scored only where the gold has their key.
        self.other_names: Mapping[str, str] = {}  # A pydantic model's aliases, with the names that they mean.
        self.prefix = path  # What its leaves' paths start with, and their addresses leave out.
        self.position = {leaf.path: at for at, leaf in enumerate(self.leaves)}
        self.by_path = sorted(range(len(self.leaves)), key=lambda at: self.leaves[at].path)
        self.in_path_order: Callable[[list[Any]], Any] = itemgetter(*self.by_path) if self.leaves else tuple
        self.list_positions = [at for at, leaf in enumerate(self.leaves) if leaf.item]
        self.has_line_items = any(leaf.record for leaf in self.leaves)
        self.is_flat = not any(field.record for field in self.fields.values())
        # Looked up once, for the loop that visits every gold.
        self.members = [(name, field, field.plain_type) for name, field in self.fields.items()]

    def _leaves(self) -> Iterator[Field]:
        """Nested records flattened. A list of records stays one entry, because its length varies."""
        for field in self.fields.values():
            yield from field.leaves if isinstance(field, RecordField) else [field]

    def with_members(self, members: dict[str, Field]) -> "RecordField":
        return type(self)(self.path, self.description, members).with_keys_about_answers(self.about)

    def with_keys_about_answers(self, about: Iterable[str]) -> "RecordField":
        """Record which keys describe the answers and are not scored, and find the `remarks` among the fields."""
        self.about, self.remarks = frozenset(about), possible_remarks(self.fields)
        for name in self.remarks:
            self.fields[name].is_remark = True
        return self

    @cached_property
    def aliases(self) -> Aliases:
        sources = {name: field.options["from"] for name, field in self.fields.items() if "from" in field.options}
        return Aliases(self.fields, self.other_names, sources)

    @cached_property
    def weightless(self) -> list[int]:
        """The positions of the leaves that are not scored."""
        return [at for at, leaf in enumerate(self.leaves) if not leaf.weight]

    @cached_property
    def with_null_values(self) -> list[int]:
        """The positions of the leaves that have the option `null_values`, or hold a field that has."""
        has_them = (
            leaf.record.with_null_values if leaf.record else leaf.options.get("null_values") for leaf in self.leaves
        )
        return [at for at, own in enumerate(has_them) if own]

    @cached_property
    def is_plain(self) -> bool:
        """Whether it holds only leaves, each of which is scored and is answered under its own name."""
        return self.is_flat and not (self.remarks or self.weightless or self.aliases.sources or self.with_null_values)

    def unwrap(self, entry: Any) -> tuple[Any, dict[Any, Any] | None]:
        if "value" in self.fields:
            return to_json_type(entry), None
        return unwrap_members(entry) if self.others else unwrap(entry)

    def plain_columns(self, rows: list[Any]) -> list[list[Any]] | None:
        """A column for each field, if the record `is_plain` and the rows hold only bare values under its names."""
        if not self.is_plain or set(map(type, rows)) != {dict}:
            return None
        columns = [list(map(dict.get, rows, repeat(name))) for name in self.fields]
        is_plain = self.names >= set().union(*rows) and JSON_ATOMS.issuperset(map(type, chain(*columns)))
        return columns if is_plain else None

    def with_others(self, given: dict[Any, Any]) -> dict[Any, Any]:
        """The members, with those that the record does not name moved into its map of other keys, if it has one."""
        if not self.others or OTHER_KEYS in given:
            return given
        known = self.names | self.about | scores_beside(given, self.fields, {})[1]
        others = [{"key": str(key), "value": each} for key, each in given.items() if key not in known]
        return {key: each for key, each in given.items() if key in known} | {OTHER_KEYS: others}

    def suffix_of(self, leaf: Field) -> str:
        """What a leaf adds to the address of this record, if that is a whole case or a line item."""
        return leaf.path[len(self.prefix) :]

    def every_field(self) -> Iterator[tuple[str, Field]]:
        """Each field inside it, at any depth, with its name."""
        for name, field in self.fields.items():
            yield name, field
            if field.record:
                yield from field.record.every_field()

    def schema_for(self, use: Use) -> dict[str, Any]:
        properties = {name: field.json_schema(use) for name, field in self.fields.items()}
        rest: dict[str, Any] = {}
        if self.others and use is not Use.DECODING:
            others = properties.pop(OTHER_KEYS)["additionalProperties"]
            rest = {"additionalProperties": others} if others else {"patternProperties": {"": {}}}
        return with_own_options(self, use, object_schema(properties) | rest)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"fields": {name: field.to_dict() for name, field in self.fields.items()}}

    def definition(self) -> Any:
        return [self.leaves[at].definition() for at in self.by_path]


class LineItemsField(_Sequence):
    """A list of records. Items are paired with the gold's, then scored leaf by leaf."""

    expected = f"a list of at most {MAX_LINE_ITEMS:,} objects"

    def __init__(self, path: str, description: str, item: RecordField) -> None:
        super().__init__(path, description)
        self.item = self.record = item
        for leaf in item.leaves:
            leaf.in_line_item = True

    def with_members(self, members: dict[str, Field]) -> Field:
        assert self.record
        return LineItemsField(self.path, self.description, self.record.with_members(members))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"item_type": "record", "fields": self.item.to_dict()["fields"]}


def unwrap_members(entry: Any) -> tuple[Any, dict[Any, Any] | None]:
    """`unwrap` for an object whose keys the user chooses. A single `value` is a member, unless `route` wrote it."""
    value, envelope = unwrap(entry, among_users_keys=True)
    is_object = envelope is not None and not isinstance(value, dict | list | None) and "accept" not in envelope
    return (envelope, None) if is_object else (value, envelope)


def with_own_options(field: Field, use: Use, schema: dict[str, Any]) -> dict[str, Any]:
    """The schema with the field's options, when saving. A list of single values saves them on its item instead."""
    return schema | {KEYWORD: dict(field.options)} if use is Use.SAVING and field.record and field.options else schema


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    """The JSON Schema of an object with these properties, all present, and no others."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
