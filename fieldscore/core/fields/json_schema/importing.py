"""A JSON Schema's fields, found by following its references."""

from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote

from ...base.errors import InputError
from ...base.limits import MAX_NESTING, MAX_SCHEMA_DEPTH, MAX_SCHEMA_NODES
from ...base.wording import show
from ..containers import OTHER_KEYS
from ..field import KEYWORD, scalar_meant_by
from ..number import DECIMAL
from .nodes import MAYBE, adds_no_fields, array_under, conditional, is_null, merge, properties_of, refuse, type_names
from .specs import ANY, list_of, one_type, with_options

_JSON_NAMES = {str: "string", int: "number", float: "number", bool: "boolean"}
# Ignored like any unknown keyword, these would leave a field scored without the option that its author gave it.
_MISPLACED = {
    *(f"x-{name}" for name in ("options", "decimals", "rel_tol", "abs_tol", "unit", "choices")),
    *("decimals", "rel_tol", "abs_tol", "fieldscore", "x_fieldscore"),
}
_IN_A_LIST = "[]"  # In a trail of references, marks that an array or a map was entered.
# A recursive schema is spelt out to as many levels as stay small. Past those, its values are free-form.
_LEVELS = (8, 4, 2, 1)
_MOST_SPELT_OUT = 1_000
_MERGED = ("$ref", "allOf", "then", "else", "dependentSchemas", "dependencies")


def from_json_schema(document: dict[str, Any]) -> dict[str, Any]:
    """The fields of a JSON Schema in the long form. What cannot be scored is refused by name."""
    try:
        for levels in _LEVELS:
            with suppress(_TooManyLevelsError):
                root = _Importer(document, levels).field(document, _Place("", ("#",)))
                break
    except RecursionError:
        raise InputError("the schema nests too deep. Flatten it.") from None
    kinds = type_names(document.get("type"))
    if root["type"] in ("list", "tuple") or (root["type"] == "any" and "array" in kinds):
        return {"rows": root}
    if root["type"] == "map" or (root["type"] == "any" and "object" in kinds):
        return {OTHER_KEYS: root | {"type": "map"}}
    if root["type"] != "record":
        raise InputError(
            'the schema must describe an object or an array. Put what it describes under a name in "properties".'
        )
    return root["fields"]


class _TooManyLevelsError(Exception):
    pass


class _Place(NamedTuple):
    path: str
    trail: tuple[str, ...]  # The references that led here.

    def member(self, name: str | int) -> "_Place":
        return _Place(f"{self.path}.{name}" if self.path else str(name), self.trail)

    def each(self, suffix: str) -> "_Place":
        return _Place(self.path + suffix, (*self.trail, _IN_A_LIST))


class _Importer:
    def __init__(self, document: dict[str, Any], levels: int) -> None:
        self.document, self.levels = document, levels
        self.visited = self.repeated = 0

    @cached_property
    def anchors(self) -> dict[str, Any]:
        """The nodes that `$anchor` or `$id` names, by the reference to each."""
        named: dict[str, Any] = {}
        waiting: list[Any] = [self.document]
        seen = set()
        while waiting:
            if not isinstance(node := waiting.pop(), dict | list) or id(node) in seen:
                continue
            seen.add(id(node))
            if isinstance(node, dict):
                names = (("#", node.get("$anchor")), ("", node.get("$id")))
                named |= {mark + name: node for mark, name in names if isinstance(name, str)}
            waiting += node.values() if isinstance(node, dict) else node
        return named

    def field(self, node: Any, place: _Place) -> dict[str, Any]:
        node, place = self._expand(node, place)
        path, references = place.path, [step for step in place.trail if step != _IN_A_LIST]
        if self.levels > 1 and len(set(references)) < len(references):
            self.repeated += 1
            if self.repeated > _MOST_SPELT_OUT or path.count(".") > MAX_SCHEMA_DEPTH // 2:
                raise _TooManyLevelsError
        if "$dynamicRef" in node:
            raise refuse(path, "has a $dynamicRef", "Use a $ref.")
        for keyword in filter(_MISPLACED.__contains__, node):
            raise InputError(f'field {show(path)} has {keyword}. Write options as "{KEYWORD}": {{"decimals": 2}}.')
        union = next((key for key in ("anyOf", "oneOf") if key in node), None)
        if union and "properties" in node and all(adds_no_fields(branch) for branch in array_under(node, union, path)):
            union = None
        spec = self._union(node, union, place) if union else self._typed(node, place)
        if isinstance(node.get("description"), str):
            spec["description"] = node["description"]
        return with_options(spec, node.get(KEYWORD, {}), path)

    def _expand(self, node: Any, place: _Place) -> tuple[dict[str, Any], _Place]:
        """The node with its `$ref`, `allOf` and conditions merged into it."""
        node, (path, trail) = {} if node is True else node, place
        if not isinstance(node, dict):
            raise refuse(path, f"is described by {show(node)}", 'Give it a type, as in {"type": "string"}.')
        self.visited += 1 + sum(len(value) if isinstance(value, list | dict) else 1 for value in node.values())
        if self.visited > MAX_SCHEMA_NODES or len(trail) > MAX_NESTING:
            raise InputError(
                f"the schema expands to more than {MAX_SCHEMA_NODES:,} values or {MAX_NESTING} nested $refs. Split it."
            )
        parts = [self._expand(part, place) for part in array_under(node, "allOf", path)]
        if "$ref" in node:
            if (reference := node["$ref"]) in trail and not self._may_repeat(reference, place):
                return {}, place
            parts.append(self._expand(self._target(reference, path), _Place(path, (*trail, reference))))
        merged: dict[str, Any] = {}
        for part in (*(part for part, _ in parts), node):
            merged = merge(merged, {key: value for key, value in part.items() if key not in _MERGED})
        for branch, _ in (self._expand(each, place) for each in conditional(node)):
            merged = merge(merged, {MAYBE: [branch.get("properties"), *branch.get(MAYBE, ())]})
        # A base that is only inherited from does not enclose the fields beside it, which may refer to it again.
        return merged, parts[0][1] if len(parts) == 1 and "properties" not in node else place

    def _may_repeat(self, reference: str, place: _Place) -> bool:
        """Whether a recursive reference may be expanded again. Outside a list, it would only add null fields."""
        trail = place.trail
        since = trail[len(trail) - trail[::-1].index(reference) :]
        return _IN_A_LIST in since and trail.count(reference) < self.levels

    def _target(self, reference: Any, path: str) -> Any:
        if isinstance(reference, str) and isinstance(own := self.document.get("$id"), str):
            reference = reference.removeprefix(own) if reference.startswith(f"{own}#") else reference
        if isinstance(reference, str) and reference != "#" and not reference.startswith("#/"):
            if reference in self.anchors:
                return self.anchors[reference]
            if reference.startswith("#"):
                raise refuse(path, f"refers to nothing ($ref {show(reference)})", "Correct the $ref.")
        if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
            raise refuse(path, f"refers outside the schema ($ref {show(reference)})", 'Copy that into "$defs".')
        node: Any = self.document
        for step in reference.split("/")[1:]:
            step = unquote(step).replace("~1", "/").replace("~0", "~")
            try:
                node = node[int(step) if isinstance(node, list) else step]
            except (LookupError, TypeError, ValueError):
                raise refuse(path, f"refers to nothing ($ref {show(reference)})", "Correct the $ref.") from None
        return node

    def _union(self, node: dict[str, Any], keyword: str, place: _Place) -> dict[str, Any]:
        shared = {key: value for key, value in node.items() if key not in (keyword, KEYWORD, "$defs", "definitions")}
        branches = [
            each for each in array_under(node, keyword, place.path) if not is_null(self._expand(each, place)[0])
        ]
        branches = [{} if branch is True else branch for branch in branches]
        specs = [self.field(merge(shared, branch), place) for branch in branches]
        # How pydantic writes a Decimal. With no pattern, it is also how anyone writes a number or any text.
        if [branch.get("type") for branch in branches] == ["number", "string"] and specs[1].get("options") == {}:
            specs[0] |= {"options": specs[0]["options"] | {"format": DECIMAL}}
            if "pattern" in branches[1]:
                return specs[0]
        return one_type(specs, place.path)

    def _typed(self, node: dict[str, Any], place: _Place) -> dict[str, Any]:
        values = [node["const"]] if "const" in node else array_under(node, "enum", place.path)
        values = [value for value in values if value is not None]
        is_object = not node.keys().isdisjoint(("properties", "additionalProperties", "patternProperties"))
        implied = {"object": is_object, "array": "items" in node or "prefixItems" in node}
        kinds = node.get("type") or [kind for kind, is_implied in implied.items() if is_implied]
        if any(isinstance(value, dict | list) for value in values) or not (kinds or values or is_null(node)):
            return dict(ANY)
        if values:
            kinds = sorted({_JSON_NAMES.get(type(value), "string") for value in values})
        elif kinds == "null":  # What a tool infers from examples that never had a value.
            return dict(ANY)
        kinds = [kind for kind in type_names(kinds) if kind not in ("null", None)]
        return one_type([self._of_type(kind, node, values, place) for kind in kinds], place.path)

    def _of_type(self, kind: Any, node: dict[str, Any], values: list[Any], place: _Place) -> dict[str, Any]:
        if kind == "object":
            properties, others = properties_of(node, place.path), self._map(node, place)
            if not properties:
                return others or dict(ANY)
            fields = {name: self.field(member, place.member(name)) for name, member in properties.items()}
            return {"type": "record", "fields": fields | ({OTHER_KEYS: others} if others else {})}
        if kind == "array":
            return self._list(node, place)
        scalar = scalar_meant_by(kind, node.get("format")) if isinstance(kind, str) and ":" not in kind else None
        if scalar is None:
            remedy = "Use one of string, number, integer, boolean, array, object."
            raise refuse(place.path, f"has the type {show(kind)}", remedy)
        return {
            "type": scalar.type,
            "options": scalar.implied_options(node | {"enum": [each for each in values if isinstance(each, str)]}),
        }

    def _map(self, node: dict[str, Any], place: _Place) -> dict[str, Any] | None:
        """The map of an object's unnamed keys, if it says what they hold."""
        patterns, rest = node.get("patternProperties"), node.get("additionalProperties")
        given = [each for each in patterns.values() if each is not False] if isinstance(patterns, dict) else []
        given += [rest] if rest and isinstance(rest, dict) else []
        specs = [self.field(each, place.each("[].value")) for each in given]
        return {"type": "map", "items": one_type(specs, place.path)} if specs else None

    def _list(self, node: dict[str, Any], place: _Place) -> dict[str, Any]:
        items = node.get("items")
        if positions := items if isinstance(items, list) else array_under(node, "prefixItems", place.path):
            if isinstance(rest := node.get("additionalItems", items), dict) and rest:
                return dict(ANY)  # It goes on past its named positions.
            return {"type": "tuple", "items": [self.field(each, place.member(at)) for at, each in enumerate(positions)]}
        item = self.field(items or {}, place.each("[]"))
        # Objects with no named properties are still rows, to be paired in any order.
        is_row = item["type"] == "any" and self._expand(items or {}, place.each("[]"))[0].get("type") == "object"
        return list_of(item | {"type": "map", "items": dict(ANY)} if is_row else item)
