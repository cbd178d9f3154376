"""The one form into which each service's fields are put. It is plain JSON, so its keys can be renamed.

Each name holds a mention, a group of named things, or a list of either. A mention has a `value` and perhaps a
`confidence`. If the service made the value, it also has the `text` that was printed, and perhaps the value's `parts`.
"""

from collections.abc import Iterable
from typing import Any

from ..messages import Body, Unwrapped


class ServiceFields(dict[Any, Any]):
    """What a document service found. It is a type, so that nothing in a model's reply can pass for it."""

    def __init__(self, service: str, fields: Body) -> None:
        super().__init__(fields)
        self.service = service


def mention(text: Any, confidence: Any, typed: Any = None, parts: Body | None = None) -> Body | None:
    text = text if isinstance(text, str) and text.strip() else None
    if typed is None or typed == "" or isinstance(typed, dict | list):
        typed = None
        if text is None and not parts:
            return None
    found = {"value": text} if typed is None else {"value": typed, "text": text}
    return found | {"confidence": confidence} | ({"parts": parts} if parts else {})


def is_mention(given: Any) -> bool:
    return isinstance(given, dict) and not isinstance(given.get("value", {}), dict | list)


def grouped(named: Iterable[tuple[Any, Any]]) -> Body:
    """The values by name. A name that occurs more than once holds a list."""
    found: dict[str, list[Any]] = {}
    for name, each in named:
        if each and isinstance(name, str):
            found.setdefault(name, []).append(each)
    return {name: each[0] if len(each) == 1 else each for name, each in found.items()}


def answered_by(service: str, fields: Body) -> Unwrapped:
    return {"prediction": ServiceFields(service, fields)}


def member(body: Body, camel_case: str) -> Any:
    """A member by its camelCase name, as REST writes it, or by the snake_case name of the Python clients."""
    if camel_case in body:
        return body[camel_case]
    return body.get("".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in camel_case))
