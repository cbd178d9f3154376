"""Values as text and back, for the string columns in which `evaluate` keeps what was added.

An answer must get the same verdict after the round trip, so the types that JSON lacks travel with their names.
"""

import datetime as dt
import json
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ...base.errors import InputError
from ...base.values import ModelValues, open_model, to_json_type
from ...base.wording import show

_TYPE_KEY = "\0type"
_CODECS: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    # A datetime is also a date, so it comes first.
    "datetime": (dt.datetime, lambda value: value.isoformat(), dt.datetime.fromisoformat),
    "date": (dt.date, dt.date.isoformat, dt.date.fromisoformat),
    "time": (dt.time, dt.time.isoformat, dt.time.fromisoformat),
    "timedelta": (
        dt.timedelta,
        lambda span: [span.days, span.seconds, span.microseconds],
        lambda parts: dt.timedelta(*parts),
    ),
    "decimal": (Decimal, str, Decimal),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "model": (ModelValues, lambda model: model.members, ModelValues),
    "fraction": (Fraction, str, Fraction),
}


def _encode(value: Any) -> Any:
    is_model = hasattr(value, "model_dump") and not isinstance(value, type)
    simple = open_model(value) if is_model else to_json_type(value)
    if simple is not value:
        return simple
    for name, (kind, encode, _) in _CODECS.items():
        if isinstance(value, kind) and value == value:  # pandas' NaT is a datetime that equals nothing.
            return {_TYPE_KEY: name, "as": encode(value)}
    return value.tolist() if hasattr(value, "tolist") else {"object": show(value)}


def _decode(found: dict[str, Any]) -> Any:
    return _CODECS[found[_TYPE_KEY]][2](found["as"]) if _TYPE_KEY in found else found


def to_text(value: Any) -> str:
    try:
        return json.dumps(value, default=_encode)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot keep {show(value)} for later ({error}). Pass it to compute instead.") from None


def from_text(text: str) -> Any:
    return json.loads(text, object_hook=_decode if "\\u0000" in text else None)
