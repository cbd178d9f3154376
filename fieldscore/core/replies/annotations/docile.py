"""DocILE's annotations, and its file of predictions, as `docile.dataset.Field` writes each value."""

from collections.abc import Mapping
from typing import Any

from ...base.errors import InputError
from ...base.wording import show
from ..messages import Body, Unwrapped, failed
from .mentions import Annotations, Labelled, Mention, placed, whole

_LISTS = ("field_extractions", "line_item_extractions")  # `line_item_headers` are a table's headings, not its values.
MARKS = set(_LISTS)


def recognises(body: Body) -> bool:
    lists = [body[key] for key in _LISTS if key in body]
    return all(isinstance(each, list) for each in lists) and (_has_field(lists) or not any(lists))


def _has_field(lists: list[list[Any]]) -> bool:
    return any(isinstance(each[0], dict) and {"fieldtype", "bbox"} <= each[0].keys() for each in lists if each)


def documents(given: Mapping[Any, Any]) -> dict[Any, Body] | None:
    """The documents in a file of predictions, which has a list of fields under each id. None for any other object."""
    lists = list(given.values())
    if MARKS.isdisjoint(given) and all(isinstance(each, list) for each in lists) and _has_field(lists):
        return {name: {_LISTS[0]: fields} for name, fields in given.items()}
    return None


def prediction(body: Body) -> Unwrapped:
    try:
        return {"id": body.get("id"), "prediction": Annotations("DocILE", _mentions(body))}
    except InputError as error:  # A bad answer is a finding.
        return {"id": body.get("id")} | failed(str(error))


def gold(body: Body) -> Labelled:
    return Labelled(body.get("id"), None, [_mentions(body)])


def _mentions(body: Body) -> list[Mention]:
    mentions = []
    for each in (each for key in _LISTS for each in body.get(key, ())):
        if not isinstance(each, dict) or not isinstance(each.get("fieldtype"), str):
            raise InputError(f'a field of DocILE has no "fieldtype": {show(each)}. Give it one.')
        if not each.get("use_only_for_ap"):  # DocILE leaves these out of precision and recall too.
            about = {"confidence": each.get("score")} | placed(each.get("page"), each.get("bbox"))
            row = whole(each.get("line_item_id"))
            mentions.append(Mention(each["fieldtype"], each.get("text"), about, row=row))
    return mentions
