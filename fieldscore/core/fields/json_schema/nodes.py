"""What one node of a JSON Schema says, and what two say together."""

from collections import defaultdict
from typing import Any

from ...base.errors import InputError
from ...base.wording import show
from ..field import KEYWORD

MAYBE = "$maybe"  # In an expanded node, the properties that each of its conditions names.


def refuse(path: str, problem: str, remedy: str) -> InputError:
    subject = f"field {show(path)}" if path else "the schema"
    return InputError(f"{subject} {problem}, which cannot be scored. {remedy}")


def type_names(given: Any) -> list[Any]:
    """Gemini's schemas write them in capitals."""
    return [
        each.strip().lower() if isinstance(each, str) else each
        for each in (given if isinstance(given, list) else [given])
    ]


def array_under(node: dict[str, Any], keyword: str, path: str) -> list[Any]:
    if not isinstance(members := node.get(keyword, []), list):
        raise refuse(path, f"has the {keyword} {show(members)}", "Write it as an array.")
    return members


def merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """What both allow."""
    merged = base | over
    for key in base.keys() & over.keys():
        ours, theirs = base[key], over[key]
        if key == "type":
            merged[key] = _shared_types(type_names(ours), type_names(theirs))
        elif key == "enum" and isinstance(ours, list) and isinstance(theirs, list):
            merged[key] = [value for value in ours if value in theirs]
        elif key == MAYBE:
            merged[key] = [*ours, *theirs]
        elif key == "items":
            merged[key] = {"allOf": [ours, theirs]}
        elif key in ("properties", KEYWORD) and isinstance(ours, dict) and isinstance(theirs, dict):
            both = ours.keys() & theirs.keys() if key == "properties" else ()
            merged[key] = ours | theirs | {name: {"allOf": [ours[name], theirs[name]]} for name in both}
    return merged | {"type": ["null"]} if merged.get("enum") == [] and "enum" in base and "enum" in over else merged


def _shared_types(ours: list[Any], theirs: list[Any]) -> list[Any]:
    numbers = ("number", "integer")
    shared = [kind for kind in ours if kind in theirs or (kind in numbers and any(each in numbers for each in theirs))]
    return shared or ["null"]


def conditional(node: dict[str, Any]) -> list[dict[str, Any]]:
    """The schemas that hold only under some condition."""
    dependent = (node.get(key) for key in ("dependentSchemas", "dependencies"))
    branches = [each for held in dependent if isinstance(held, dict) for each in held.values()]
    return [each for each in (node.get("then"), node.get("else"), *branches) if isinstance(each, dict)]


def properties_of(node: dict[str, Any], path: str) -> dict[str, Any]:
    """An object's own properties, and then those that only its conditions name."""
    if not isinstance(own := node.get("properties") or {}, dict):
        raise refuse(path, f"has the properties {show(own)}", "Write them as an object.")
    maybe = defaultdict(list)
    for named in node.get(MAYBE, ()):
        for name, member in named.items() if isinstance(named, dict) else ():
            if name not in own and member is not False:
                maybe[name].append(member)
    allowed = {name: member for name, member in own.items() if member is not False}
    return allowed | {name: {"anyOf": members} for name, members in maybe.items()}


def adds_no_fields(branch: Any) -> bool:
    return isinstance(branch, dict) and branch.keys() <= {"required", "description", "title"}


def is_null(node: dict[str, Any]) -> bool:
    return (
        type_names(node.get("type", "")) in (["null"], [None])
        or node.get("enum") == [None]
        or node.get("const", 0) is None
        or node.get("not") == {}  # How zod writes that a key may be absent.
    )
