"""Label Studio's JSON export. A task's annotations are gold, and its predictions are predictions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from ...base.errors import Advice, InputError
from ...base.wording import counted, show
from ..messages import Body, Unwrapped, as_object, as_objects, failed
from .mentions import Annotations, Labelled, Mention, are_numbers, contents, passage, placed, whole

MARKS = {"annotations", "predictions", "result"}
_SIDES = ("annotations", "predictions")
_LINK = re.compile(r"(?:/data/|[\w-]+://)[^\n]*")
_SHAPES = ("rectangle", "polygon", "ellipse", "keypoint")


def recognises(body: Body) -> bool:
    """Whether it is a task, or one annotation or prediction of a task."""
    if isinstance(result := body.get("result"), list):
        has_region = any({"from_name", "to_name", "value"} <= each.keys() for each in as_objects(result))
        return has_region or (not result and not body.keys().isdisjoint(("was_cancelled", "model_version")))
    if not isinstance(body.get("data"), dict):
        return False
    sides = [body[key] for key in _SIDES if isinstance(body.get(key), list)]
    if entries := [each for side in sides for each in as_objects(side)]:
        return all("result" in each for each in entries)
    return bool(sides) and (len(sides) == 2 or "project" in body or body.keys() <= {"id", "data", *_SIDES})


def check_not_minimal(record: Any, has_schema: bool) -> None:
    """Refuse JSON-MIN, unless it has only plain values and a schema says which of them are labels."""
    is_minimal = isinstance(record, dict) and {"annotation_id", "annotator", "lead_time"} <= record.keys()
    if is_minimal and (not has_schema or any(map(as_objects, record.values()))):
        raise InputError(
            "this is Label Studio's JSON-MIN or CSV, which mixes a task's data with its labels and does not say "
            "which regions belong together. Export the project as JSON."
        )


def with_data_keys(body: Body) -> Body:
    """The task with the keys of its data beside its own, for `id_column`. A link to a file gives the file's name."""
    task = _task(body)
    keys = {key: _file_name(each) for key, each in as_object(task.get("data")).items()}
    return task | {key: each for key, each in keys.items() if key not in ("data", *MARKS)}


def _file_name(given: Any) -> Any:
    if not (isinstance(given, str) and _LINK.fullmatch(given)):
        return given
    path = given.partition("?d=")[2] or given.partition("?")[0]  # Local storage has the path in its query.
    name = PurePosixPath(unquote(path)).stem
    return re.sub("^[0-9a-f]{8}-", "", name) if "/upload/" in path else name


def _task(body: Body) -> Body:
    """A task. Cloud storage holds each annotation apart, with its task inside it."""
    return as_object(body.get("task")) | {"annotations": [body]} if "result" in body else body


def gold(body: Body) -> Labelled:
    task = _task(body)
    kept = [each for each in as_objects(task.get("annotations")) if not _is_withdrawn(each)]
    kept = [each for each in kept if each.get("ground_truth")] or kept
    text = _text(task)
    return Labelled(task.get("id"), text, [_mentions(each, text) for each in kept])


def prediction(body: Body) -> Unwrapped:
    """Never falls back on the annotations, since a task with no prediction would then be scored against itself."""
    task = _task(body)
    own, text = {"id": task.get("id")}, _text(task)
    given = [body] if "result" in body else as_objects(body.get("predictions"))
    if not (versions := [_mentions(each, text) for each in given if not _is_withdrawn(each)]):
        return own | failed("it was cancelled or rejected" if given else 'the task has nothing under "predictions"')
    if any(contents(each) != contents(versions[0]) for each in versions[1:]):
        problem = f"task {show(own['id'])} has {counted(len(versions), 'prediction')} that differ. "
        raise InputError(problem, Advice("Export one model's, or choose one as with {at:predictions.0}."))
    return own | {"prediction": Annotations("Label Studio", versions[0], text)}


def _is_withdrawn(annotation: Body) -> bool:
    """Whether it was skipped, or rejected by its latest review."""
    reviews = sorted(as_objects(annotation.get("reviews")), key=lambda each: str(each.get("created_at")))
    return bool(annotation.get("was_cancelled") or (reviews and reviews[-1].get("accepted") is False))


def _text(task: Body) -> str | None:
    """The document: the one string in the task's data that holds its spans, or else `text` or its only entry."""
    data = as_object(task.get("data"))
    texts = {key: each for key, each in data.items() if isinstance(each, str) and not _LINK.fullmatch(each)}
    results = (each for side in _SIDES for one in as_objects(task.get(side)) for each in as_objects(one.get("result")))
    values = [as_object(each.get("value")) for each in results]
    spans = [each for each in values if each.get("text")]
    holders = [text for text in texts.values() if any(_span(each, text) == each["text"] for each in spans)]
    if len(holders) == 1:
        return holders[0]
    only = next(iter(texts.values()), None) if len(data) == 1 else None
    return texts.get("text") or (None if str(only).startswith("data:") else only)


def _span(value: Body, text: str | None) -> str | None:
    return passage(text, value.get("start"), value.get("end"))


def _mentions(annotation: Body, text: str | None) -> list[Mention]:
    results = as_objects(annotation.get("result"))
    rows, regions = _rows(results), defaultdict(list)
    for at, each in enumerate(results):
        if each.get("type") != "relation":
            regions[str(each["id"]) if each.get("id") else at].append(each)
    return [
        each._replace(row=rows.get(key))
        for key, region in regions.items()
        for each in _region(region, text, annotation.get("score"))
    ]


def _rows(results: list[Body]) -> dict[Any, str]:
    """For each region that has a relation, one of the regions that it is connected to, the same for them all."""
    groups: dict[str, set[str]] = {}
    for each in results:
        if each.get("type") == "relation":
            ends = (groups.setdefault(end, {end}) for end in (str(each.get("from_id")), str(each.get("to_id"))))
            small, large = sorted(ends, key=len)
            if small is not large:
                large |= small
                groups |= dict.fromkeys(small, large)
    return {key: next(iter(group)) for key, group in groups.items()}


def _region(results: list[Body], text: str | None, score: Any) -> Iterator[Mention]:
    """The mentions of results that share an id. Without labels, each control's value is one, under its name."""
    labels = [each for each in results if str(each.get("type")).endswith("labels")]
    controls = [each for each in results if each not in labels and each.get("type") not in _SHAPES]
    said = [
        (each.get("type"), Mention(str(each.get("from_name")), value, _about(each, score)))
        for each in controls
        for value in _values(each)
    ]
    if not (labels := [each for each in labels if _values(each)]):
        yield from (mention for _, mention in said)
    typed = [mention for kind, mention in said if kind == "textarea"]
    for result in labels:
        value, about = as_object(result.get("value")), _about(result, score)
        own = about.get("quote") or value.get("ocrtext") or _span(value, text)
        others = [mention for _, mention in said]
        if not own and len({each.label for each in typed}) == 1:  # A box's transcription, perhaps of several lines.
            own, others = "\n".join(str(each.value) for each in typed), [each for each in others if each not in typed]
        yield from (Mention(str(label), own or None, about, tuple(others)) for label in _values(result))


def _values(result: Body) -> list[Any]:
    kind = str(result.get("type"))
    given = as_object(result.get("value")).get("text" if kind == "textarea" else kind)
    values = given if isinstance(given, list) else [given]
    # A taxonomy's choice is a path.
    return [" > ".join(map(str, each)) if isinstance(each, list) else each for each in values if each != ""]


def _about(result: Body, overall: Any) -> Body:
    value = as_object(result.get("value"))
    scores = (each for each in (result.get("score"), value.get("score"), overall) if are_numbers(each))
    about = {"confidence": next(scores, None)}
    if isinstance(value.get("text"), str) and "start" in value:
        about["quote"] = value["text"]
    if page := whole(value.get("pageIndex")):  # On a PDF, pages count from 1 and sides run from 0 to 1.
        return about | placed(page - 1, _sides(value))
    return about | placed(result.get("item_index"), _sides(value), 100)


def _sides(value: Body) -> list[float] | None:
    """The box of an upright rectangle or around a polygon."""
    x, y, width, height = given = [value.get(key, "") for key in ("x", "y", "width", "height")]
    if are_numbers(*given) and not value.get("rotation"):
        return [x, y, x + width, y + height]
    points = value.get("points")
    if isinstance(points, list) and points and all(type(p) is list and len(p) == 2 and are_numbers(*p) for p in points):
        return [pick(point[axis] for point in points) for pick in (min, max) for axis in (0, 1)]
    return None
