"""Fields in our long form, as a JSON Schema's lists, unions and options make them."""

from typing import Any

from ...base.errors import InputError
from ...base.wording import show
from ..field import KEYWORD
from .nodes import refuse

ANY = {"type": "any"}


def list_of(item: dict[str, Any]) -> dict[str, Any]:
    if item["type"] in ("list", "map", "tuple"):
        return {"type": "list", "items": item}
    return item if item["type"] == "any" else item | {"type": "list", "item_type": item["type"]}


def one_type(specs: list[dict[str, Any]], path: str) -> dict[str, Any]:
    """The one field that a union's branches amount to."""
    if not specs:
        raise refuse(path, "has no type that any value could have", 'Give it one, as in {"type": "string"}.')
    if all(spec | {"description": ""} == specs[0] | {"description": ""} for spec in specs[1:]):
        return specs[0]
    specs = [each for spec in specs for each in _branches(spec)]
    kinds = sorted({spec["type"] for spec in specs})
    if kinds == ["record"]:  # It has the fields of every branch, and those of the others are null.
        names = dict.fromkeys(name for spec in specs for name in spec["fields"])
        branches = {name: [spec["fields"][name] for spec in specs if name in spec["fields"]] for name in names}
        return {"type": "record", "fields": {name: one_type(branches[name], f"{path}.{name}") for name in names}}
    if kinds == ["list"]:
        items = [
            spec.get("items")
            or {key: value for key, value in spec.items() if key != "item_type"} | {"type": spec["item_type"]}
            for spec in specs
        ]
        return list_of(one_type(items, f"{path}[]"))
    if kinds == ["map"]:
        return {"type": "map", "items": one_type([spec["items"] for spec in specs], path)}
    if {"record", "list", "map", "tuple", "any"}.intersection(kinds):
        return dict(ANY)
    options = {name: value for spec in specs for name, value in spec["options"].items() if name != "choices"}
    choices = [spec["options"].get("choices") for spec in specs if spec["type"] == "text"]
    if choices and all(choices):
        options["choices"] = [choice for each in choices for choice in each]
    return (
        {"type": kinds[0], "options": options}
        if len(kinds) == 1
        else {"type": "union", "options": options | {"types": kinds}}
    )


def _branches(spec: dict[str, Any]) -> list[dict[str, Any]]:
    if spec["type"] != "union":
        return [spec]
    options = {name: value for name, value in spec["options"].items() if name != "types"}
    return [{"type": kind, "options": options} for kind in spec["options"]["types"]]


def with_options(spec: dict[str, Any], options: Any, path: str) -> dict[str, Any]:
    """The field with its options. A `type` among them says what JSON Schema cannot, such as "duration"."""
    if not isinstance(options, dict):
        raise InputError(f'field {show(path)} has {KEYWORD} {show(options)}. Write it as in {{"decimals": 2}}.')
    if not options:
        return spec
    if not path:
        raise InputError(f"the schema has {KEYWORD} at its top. Put options on the fields that they are for.")
    options = dict(options)
    if kind := options.pop("type", None):
        if not isinstance(kind, str):
            raise InputError(f'field {show(path)} has the {KEYWORD} type {show(kind)}. Name one, such as "duration".')
        spec = spec | {"item_type" if spec["type"] == "list" else "type": kind}
    return spec | {"options": spec.get("options", {}) | options}
