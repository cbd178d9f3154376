"""Compiling a schema, in the long or the short form, into fields."""

import copy
import hashlib
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ..base.errors import InputError
from ..base.limits import MAX_SCHEMA_DEPTH, MAX_SCHEMA_FIELDS
from ..base.located import as_object
from ..base.values import canonical_bytes, to_json_type
from ..base.wording import show, suggest
from ..matching.options import MATCHING_OPTIONS, OF_ANY_FIELD
from .aliases import Aliases
from .containers import LineItemsField, ListField, RecordField
from .envelopes import keys_about_answers
from .field import SCALARS, Field, Scalar, Use
from .json_schema.finding import find_json_schema
from .json_schema.importing import from_json_schema
from .pydantic_models import other_names, pydantic_schema
from .shapes import AnyField, MapField, NestedListField, TupleField

_KEYS = ("type", "description", "options", "item_type", "fields", "items")
_SHORT_LIST = re.compile(r"list\[\s*(.*?)\s*\]")
_SHORT_MAP = re.compile(r"map\[\s*(.*?)\s*\]")
_CACHED_SCHEMAS = 256


class Schema:
    """Compiled fields, to be made once and used for any number of cases.

    `fields` is our own form, a JSON Schema (bare, or inside OpenAI's `response_format`), either as JSON text, or a
    pydantic model.

    >>> Schema({"total": "number", "parties": "list[text]"}).to_dict()
    {'total': {'type': 'number'}, 'parties': {'type': 'list', 'item_type': 'text'}}
    """

    def __init__(self, fields: Mapping[str, Any] | str | type) -> None:
        declared = as_object(pydantic_schema(fields) if hasattr(fields, "model_json_schema") else fields, '"fields"')
        if foreign := find_json_schema(declared):
            declared = from_json_schema(foreign)
        self.other_names = other_names(fields) if isinstance(fields, type) else {}
        compiler = _Compiler()
        self._set_root(compiler.record("", "", declared, 0), compiler.has_matching_options)
        self.is_in_our_form = not foreign
        # Arrow gives every row the keys of all rows, with null for those that it lacks.
        self.padding = declared.keys() - self.fields.keys() - self.root.about

    def _set_root(self, root: RecordField, has_matching_options: bool) -> None:
        self.root, self.fields, self.has_matching_options = root, root.fields, has_matching_options
        if has_matching_options:
            self.root.settle_options(1.0)
        self.take_other_names(self.other_names)

    def take_other_names(self, names: dict[str, str]) -> None:
        """Accept a pydantic model's aliases for its fields, at any depth. Call it before the schema is used."""
        self.other_names = self.root.other_names = names
        for _, field in self.root.every_field() if names else ():
            if field.record:
                field.record.other_names = names

    @property
    def answer_keys(self) -> Aliases:
        """The keys that a prediction may have at its top."""
        return self.root.aliases

    def with_fields(self, fields: dict[str, Field]) -> "Schema":
        """A copy that has these fields in place of its own. They differ only in their matching options."""
        other = copy.copy(self)
        vars(other).pop("digest", None)
        other._set_root(self.root.with_members(fields), True)
        return other

    def to_dict(self) -> dict[str, Any]:
        """The long form."""
        return copy.deepcopy(self.root.to_dict()["fields"])

    def json_schema(self) -> dict[str, Any]:
        """The JSON Schema of a reply: every field present, any of them null."""
        return self.root.schema_for(Use.DESCRIBING)

    def to_json_schema(self) -> dict[str, Any]:
        """As `json_schema`, with each field's options under `x-fieldscore`, so that it compiles to the same fields."""
        return self.root.schema_for(Use.SAVING)

    @cached_property
    def digest(self) -> bytes:
        return hashlib.blake2b(canonical_bytes(self.root.definition()), digest_size=16).digest()


class SharedFields(dict[str, Any]):
    """Fields that a reader gives to many cases and never changes, so they need no comparing."""

    compiled: Schema | None = None


class SchemaCache:
    """Compiles each distinct schema once. Cases repeat theirs, and comparing one costs far less than compiling."""

    def __init__(self) -> None:
        self._known: dict[Any, tuple[Any, Schema]] = {}

    def compile(self, fields: Any) -> Schema:
        if type(fields) is SharedFields:
            if fields.compiled is None:
                fields.compiled = self.compile(dict(fields))
            return fields.compiled
        key = tuple(fields) if isinstance(fields, dict) else fields if isinstance(fields, str) else None
        if key is None:
            return Schema(fields)
        known = self._known.get(key)
        try:
            if known is not None and known[0] == fields:
                return known[1]
        except (ValueError, RecursionError):
            pass  # An array among the options, or endless nesting: compiling deals with both.
        schema = Schema(fields)
        if len(self._known) >= _CACHED_SCHEMAS:
            self._known.clear()
        self._known[key] = (copy.deepcopy(fields), schema)
        return schema


class _Compiler:
    def __init__(self) -> None:
        self.compiled = 0
        self.has_matching_options = False

    def record(self, path: str, description: str, declared: dict[Any, Any], depth: int) -> RecordField:
        fields = self.members(declared, f"{path}." if depth else "", depth)
        about = keys_about_answers(fields)
        scored = {name: field for name, field in fields.items() if name not in about}
        return RecordField(path, description, scored).with_keys_about_answers(about)

    def members(self, declared: dict[Any, Any], prefix: str, depth: int) -> dict[str, Field]:
        self.compiled += len(declared)
        if depth > MAX_SCHEMA_DEPTH:
            raise InputError(f"records nest more than {MAX_SCHEMA_DEPTH} deep at field {show(prefix)}. Flatten them.")
        if self.compiled > MAX_SCHEMA_FIELDS:
            raise InputError(f"the schema has more than {MAX_SCHEMA_FIELDS:,} fields. Split it.")
        for name in declared:
            if not isinstance(name, str):
                raise InputError(f"the field name {show(name)} is not a string. Put it in quotes.")
        return {name: self.field(spec, prefix + name, depth) for name, spec in declared.items() if spec is not None}

    def field(self, spec: Any, path: str, depth: int) -> Field:
        spec = _long_form(spec, path)
        kind, description = spec["type"], spec.get("description", "")
        is_list = kind == "list"
        if spec["options"] and (
            not MATCHING_OPTIONS.isdisjoint(spec["options"]) or {"types", "format"} <= spec["options"].keys()
        ):
            self.has_matching_options = True
        if kind in ("any", "map", "tuple") or "items" in spec:
            return self.shape(spec, path, depth + 1)
        if is_list and "item_type" not in spec:
            raise InputError(f'field {show(path)} is a list of nothing. Add "item_type", or write "list[text]".')
        if not is_list and "item_type" in spec:
            raise InputError(f'field {show(path)} has an "item_type" but is no list. Make its type "list".')
        if is_list:
            kind = spec["item_type"]
        if kind != "record":
            scalar = _scalar(kind, spec, path, is_list)
            return ListField(path, description, scalar) if is_list else scalar
        if spec["options"].keys() - OF_ANY_FIELD:
            raise InputError(
                f"field {show(path)} holds records, which have no options but weight, from and ordered. "
                "Put them on its fields."
            )
        item_path = f"{path}[]" if is_list else path
        declared = as_object(spec.get("fields", {}), f'"fields" of field {show(path)}')
        record = self.record(item_path, description, declared, depth + 1)
        if record.about and record.names == {"value"}:  # It is no record, but the envelope of an answer.
            inner = _long_form(declared["value"], path)
            inner |= {"description": description or inner.get("description", "")}
            if is_list and ("items" in inner or inner["type"] == "any"):
                return self.field({"type": "list", "items": inner}, path, depth)
            if not (is_list and inner["type"] == "list"):
                return self.field(
                    inner | {"type": "list", "item_type": inner["type"]} if is_list else inner, path, depth
                )
        if not record.fields:
            raise InputError(f'field {show(path)} is a record with no fields. Declare them under "fields".')
        holder = LineItemsField(path, description, record) if is_list else record
        holder.set_options(spec["options"])
        return holder

    def shape(self, spec: dict[str, Any], path: str, depth: int) -> Field:
        kind, description, items = spec["type"], spec.get("description", ""), spec.get("items")
        if depth > MAX_SCHEMA_DEPTH:
            raise InputError(f"field {show(path)} nests more than {MAX_SCHEMA_DEPTH} deep. Flatten it.")
        unwanted = ("fields", "item_type") if kind in ("list", "map", "tuple") else ("fields", "item_type", "items")
        if stray := next(filter(spec.__contains__, unwanted), None):
            raise InputError(f"field {show(path)} has the type {show(kind)}, so it takes no {show(stray)}. Remove it.")
        if kind == "any":
            return AnyField(path, description, spec["options"])
        own = {name: each for name, each in spec["options"].items() if name in OF_ANY_FIELD}
        passed_on = {name: each for name, each in spec["options"].items() if name not in own}
        holder: Field
        if kind == "tuple":
            if not items or not isinstance(items, list) or passed_on:
                raise InputError(f'field {show(path)} is a tuple. List its types, with any options, under "items".')
            members = {str(at): each for at, each in enumerate(items)}
            holder = TupleField(path, description, self.members(members, f"{path}.", depth))
        else:
            inner = _long_form("any" if items is None else items, path)
            inner["options"] = passed_on | inner["options"]
            if kind == "map":
                holder = MapField(path, description, self.field(inner, f"{path}[].value", depth))
            elif inner["type"] in ("list", "map", "tuple"):
                holder = NestedListField(path, description, self.field(inner, f"{path}[].items", depth))
            else:
                inner |= {} if inner["type"] == "any" else {"type": "list", "item_type": inner["type"]}
                return self.field(inner | {"description": description, "options": inner["options"] | own}, path, depth)
        holder.set_options(own)
        return holder


def _plain(word: Any) -> Any:
    """A keyword of the schema's form, in lower case and without spaces around it."""
    return word.strip().lower() if isinstance(word, str) else word


def _long_form(spec: Any, path: str) -> dict[str, Any]:
    spec = to_json_type(spec)
    if isinstance(spec, str):
        spec = {"type": spec}
    if isinstance(spec, dict):
        spec = {
            _plain(key): _plain(value) if _plain(key) in ("type", "item_type") else value for key, value in spec.items()
        }
    if not isinstance(spec, dict) or not isinstance(spec.get("type"), str):
        raise InputError(f'field {show(path)} has no type. Write it as "text", "list[number]" or {{"type": "date"}}.')
    spec = {key: value for key, value in spec.items() if value is not None}
    for key in spec:
        if key not in _KEYS:
            is_option = key in MATCHING_OPTIONS or any(key in kind.option_names for kind in SCALARS.values())
            remedy = 'Put it under "options".' if is_option else suggest(key, _KEYS)
            raise InputError(f"field {show(path)} has the unknown key {show(key)}. {remedy}")
    if not isinstance(spec.get("description", ""), str):
        raise InputError(f"field {show(path)} has the description {show(spec['description'])}. Write it as a string.")
    if short := _SHORT_LIST.fullmatch(spec["type"]):
        spec |= {"type": "list", "item_type": short[1]}
    elif short := _SHORT_MAP.fullmatch(spec["type"]):
        spec |= {"type": "map", "items": short[1]}
    item_type = spec.get("item_type")
    if isinstance(item_type, str) and (item_type in ("any", "map") or item_type.startswith(("list[", "map["))):
        spec["items"] = spec.pop("item_type")
    given = as_object(spec.get("options", {}), f'"options" of field {show(path)}')
    return spec | {"options": {_plain(name): value for name, value in given.items() if value is not None}}


def _scalar(kind: Any, spec: dict[str, Any], path: str, is_item: bool) -> Scalar:
    if not isinstance(kind, str) or kind not in SCALARS:
        known = [*SCALARS, "record"] if is_item else [*SCALARS, "list", "record"]
        meant = next((name for name, each in SCALARS.items() if str(kind) in each.other_names), kind)
        remedy = suggest(meant, known)
        raise InputError(
            f"field {show(path)} has the unknown {'item type' if is_item else 'type'} {show(kind)}. {remedy}"
        )
    if spec.get("fields"):
        raise InputError(f'field {show(path)} has "fields" but holds no records. Use the type "record".')
    return SCALARS[kind].declared(path, spec.get("description", ""), spec["options"])
