"""Choosing the answer among the objects in a model's raw reply, or among its tool calls."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from ..base.failures import Failure, FailureCode, Reading, mended
from ..base.json_text import TOO_MANY_PARTS, has_too_many_parts, parse_json
from ..base.limits import MAX_LINE_PARTS
from ..base.values import spelling, to_json_type
from ..base.wording import listed, show
from ..fields.containers import OTHER_KEYS
from .calls import ToolCalls, arguments_of
from .reasons import NO_OBJECT, no_object, other_fields
from .scanning import Found, Layout, scan

_EMPTY_OBJECT = re.compile(r"(?:json)?\s*+\{\s*+\}\s*+", re.IGNORECASE)
_NO_WORDS = re.compile(r"(?:[\s,`]++|json)*+")
_UNCLEAR = Failure(FailureCode.UNCLEAR, "the reply holds several objects, and it is unclear which is the whole answer")


def find_object(text: str, declared: Collection[str] | None = None) -> Reading:
    """The reply's object, or why there is none.

    >>> find_object('<think>Is it {"total": 1}?</think> Sure: ```json {"total": 12.5,} ```')
    {'total': 12.5}
    >>> find_object('{"vendor": {"name": "Acme"}, "total": 1').code.name
    'CUT_SHORT'
    """
    if len(text) > MAX_LINE_PARTS and has_too_many_parts(text):
        return Failure(FailureCode.TOO_LARGE, f"the reply {TOO_MANY_PARTS}")
    whole = parse_json(text)
    if isinstance(whole, dict):
        return _answer(whole, declared)
    found = scan(text)
    if isinstance(found, Failure):
        return _answer(found, declared)
    if declared and (calls := [call for each in found for call in _calls_in(each, declared)]):
        read = read_calls(ToolCalls(calls, ""), declared)
        if not _is_about_something_else(read):
            return read
        if not (found := [each for each in found if not _calls_in(each, declared)]):
            return read
    for each in found:
        if isinstance(each.value, list):
            each.keys = [key for item in each.value if isinstance(item, dict) for key in item]
            each.value = each.value[0] if len(each.value) == 1 else no_object(f", but a list of {len(each.value)}")
        if isinstance(each.value, dict):
            each.keys = list(each.value)
    if relevant := [each for each in found if _fields_among(each.keys, declared)]:
        return _answer(_chosen(text, relevant, declared), declared)
    if other := next((each.value for each in found if each.value), None):
        return _answer(other, declared)
    # Braces in the middle of a sentence are not a way of answering null to everything.
    return {} if found and _is_empty_object(text) else NO_OBJECT


def read_calls(calls: ToolCalls, declared: Collection[str]) -> Reading:
    """All the calls that hold fields, as one answer. If none does, the answer may be in the text beside them."""
    readings = [_arguments(each, declared) for each in calls.arguments]
    if relevant := [each for each in readings if each and not _is_about_something_else(each)]:
        return _merged(relevant)
    beside = find_object(calls.text, declared)
    return readings[-1] if beside == NO_OBJECT else beside


def _is_about_something_else(reading: Reading) -> bool:
    return isinstance(reading, Failure) and reading.code is FailureCode.OTHER_FIELDS


def _arguments(given: Any, declared: Collection[str]) -> Reading:
    given = to_json_type(given)
    if isinstance(given, str):
        return find_object(given, declared) if given.strip() else NO_OBJECT
    return _on_schema(given, declared) if isinstance(given, dict) else NO_OBJECT


def _calls_in(found: Found, declared: Collection[str]) -> list[Any]:
    value = found.value
    if isinstance(value, dict) and "tool_calls" not in declared:
        value = value.get("tool_calls", value)
    calls = (arguments_of(item, declared) for item in (value if isinstance(value, list) else [value]))
    return [call for call in calls if call is not None]


def _answer(reading: Reading, declared: Collection[str] | None) -> Reading:
    if isinstance(reading, Failure):
        mend = reading.mend
        return replace(reading, mend=lambda: _answer(mend(), declared)) if mend else reading
    if not declared:
        return reading
    call = arguments_of(reading, declared)
    return _on_schema(reading, declared) if call is None else _arguments(call, declared)


def _on_schema(found: dict[Any, Any], declared: Collection[str]) -> Reading:
    return found if not found or _fields_among(found, declared) else other_fields(f", only {listed(found)}")


def _is_empty_object(text: str) -> bool:
    text = re.split(r"</\w++>", text)[-1]
    return any(_EMPTY_OBJECT.fullmatch(part) for part in [text, *text.split("```")[1::2]])


def _fields_among(keys: Iterable[Any], declared: Collection[str] | None) -> set[str]:
    """The keys that are fields, however they are spelt."""
    if not declared or OTHER_KEYS in declared:
        return set(keys)
    fields = {key for key in keys if key in declared}
    if others := set(keys) - fields:
        names = {spelling(name): name for name in declared}
        fields.update(names[spelt] for key in others if (spelt := spelling(str(key))) in names)
    return fields


def _chosen(text: str, found: list[Found], declared: Collection[str] | None) -> Reading:
    """The answer that the objects agree on, after their layout has ruled some out. The prose is never read."""
    found = [each for each in found if not each.is_aside] or found
    if any(each.layout is Layout.SET_APART for each in found):
        # What follows a colon may be a correction or an example, so it neither wins nor yields.
        found = [each for each in found if each.layout is not Layout.INLINE]
    *earlier, last = found
    if isinstance(last.value, dict):
        fields = _fields_among(last.keys, declared)
        # A template, or broken JSON, that is then written out in full.
        earlier = [
            each
            for each in earlier
            if isinstance(mended(each.value), dict) or not _fields_among(each.keys, declared) <= fields
        ]
    found = [*earlier, last]
    are_parts = all(_NO_WORDS.fullmatch(text, one.end, other.start) for one, other in pairwise(found))
    return _agreed([each.value for each in found], are_parts) if earlier else last.value


def _agreed(readings: list[Any], are_parts: bool) -> Reading:
    """The object that holds all the others. With no words between them, they may each give other fields."""
    if not all(isinstance(each, dict) for each in readings):
        whole = list(map(mended, readings))
        if (reason := next((each for each in whole if isinstance(each, Failure)), None)) is not None:
            return reason
        agreed = _agreed(whole, are_parts)
        if isinstance(agreed, Failure) or agreed in readings:
            return agreed
        return replace(next(each for each in readings if isinstance(each, Failure)), mend=lambda: agreed)
    together = {key: value for each in readings for key, value in each.items()}
    agree = all(each.items() <= together.items() for each in readings)
    return together if agree and (are_parts or together in readings) else _UNCLEAR


def _merged(readings: list[Reading]) -> Reading:
    """Tool calls as parts of one answer, unless they disagree."""
    merged: dict[Any, Any] = {}
    for reading in readings:
        if isinstance(reading, Failure):
            return replace(reading, mend=partial(_merged_once_mended, readings)) if reading.mend else reading
        for key, value in reading.items():
            if merged.get(key) is None:
                merged[key] = value
            elif value is not None and value != merged[key]:
                return Failure(FailureCode.UNCLEAR, f"the reply's tool calls give different values for {show(key)}")
    return merged


def _merged_once_mended(readings: list[Reading]) -> Reading:
    whole = list(map(mended, readings))
    return _merged([each for each in whole if not _is_about_something_else(each)] or whole)
