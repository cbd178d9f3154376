"""The one form into which each service's fields are put. It is plain JSON, so its keys can be renamed.

Each name holds a mention, a group of named things, or a list of either. A mention has a `value` and perhaps a
`confidence`. If the service made the value, it also has the `text` that was printed, and perhaps the value's `parts`.
Where the service says where it read the value, it has a `page` and a `box`, in our form.
"""

from collections.abc import Iterable
from typing import Any

from ...base.boxes import Box
from ...base.failures import FailureCode
from ..messages import Body, Unwrapped, as_objects, failed


class ServiceFields(dict[Any, Any]):
    """What a document service found. It is a type, so that nothing in a model's reply can pass for it."""

    def __init__(self, service: str, fields: Body) -> None:
        super().__init__(fields)
        self.service = service


def mention(
    text: Any, confidence: Any, typed: Any = None, parts: Body | None = None, *, at: Body | None = None
) -> Body | None:
    text = text if isinstance(text, str) and text.strip() else None
    if typed is None or typed == "" or isinstance(typed, dict | list):
        typed = None
        if text is None and not parts:
            return None
    found = {"value": text} if typed is None else {"value": typed, "text": text}
    return found | {"confidence": confidence} | ({"parts": parts} if parts else {}) | (at or {})


def blank(confidence: Any) -> Body | None:
    """A null answer with its confidence, for a field that the service found to be left blank."""
    return None if confidence is None else {"value": None, "confidence": confidence}


def cited(regions: Iterable[tuple[Any, list[Any], Any]]) -> Body:
    """The `page` and `box` of a value. Each region is a page, its corners as x1, y1, x2…, and the page's size.

    A value on several pages gets a list of each. A region with no usable corners or size gives only its page.
    """
    boxes: dict[int, list[Box]] = {}
    for page, corners, size in regions:
        if type(page) is not int:
            continue
        own = boxes.setdefault(page, [])
        if len(corners) >= 4 and all(type(each) in (int, float) and abs(each) < 1e9 for each in (*corners, *size)):
            xs, ys = ([min(max(each / (size[at] or 1), 0), 1) for each in corners[at::2]] for at in (0, 1))
            own += filter(lambda box: box.area and min(size) > 0, [Box(min(xs), min(ys), max(xs), max(ys))])
    around = [box and [round(side, 6) for side in box] for box in map(Box.around, boxes.values())]
    found: Body = {"page": list(boxes)} | ({"box": around} if any(around) else {}) if boxes else {}
    return found if len(boxes) > 1 else {key: each[0] for key, each in found.items()}


def corners(points: Any) -> list[Any]:
    """Points as x1, y1, x2…, whether they come so or as objects. Google's JSON leaves out a coordinate that is 0."""
    if objects := as_objects(points):
        return [point.get(axis, 0) for point in objects for axis in "xy"]
    return points if isinstance(points, list) else []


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


def several_documents(documents: list[Body]) -> Unwrapped:
    return failed(f"the response holds {len(documents)} documents, and a case is one", FailureCode.UNCLEAR)


def member(body: Body, camel_case: str) -> Any:
    """A member by its camelCase name, as REST writes it, or by the snake_case name of the Python clients."""
    if camel_case in body:
        return body[camel_case]
    return body.get("".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in camel_case))
