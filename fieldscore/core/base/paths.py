"""Paths into a JSON value, such as `results.0.fields` or `results[0].fields`."""

from typing import Any

from .json_text import parse_json
from .values import to_json_type

ABSENT = object()


def steps_of(path: str) -> list[str]:
    return path.replace("[", ".").replace("]", "").strip(".").split(".")


def opened(value: Any) -> Any:
    """The value, parsed if it is a string that holds a JSON object or array."""
    value = to_json_type(value)
    return parsed if isinstance(value, str) and isinstance(parsed := parse_json(value), dict | list) else value


def follow(value: Any, steps: list[str]) -> Any:
    """What the steps lead to, or `ABSENT`."""
    for step in steps:
        value = opened(value)
        if isinstance(value, list):
            value = {str(at): item for at, item in enumerate(value)}
        value = value.get(step, ABSENT) if isinstance(value, dict) else ABSENT
        if value is ABSENT:
            break
    return value
