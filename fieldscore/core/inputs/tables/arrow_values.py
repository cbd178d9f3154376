"""Arrow's values as they were meant, at any depth."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from ...base.json_text import parse_json

Decoder = Callable[[Any], Any]
_FLOATS: dict[str, Callable[[Any], Any]] = {"halffloat": np.float16, "float": np.float32}


def stored_features(schema: Any) -> dict[str, Any]:
    """What `datasets` wrote of each column into an Arrow schema, as it does in the Parquet files that it saves."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
    except (LookupError, TypeError, ValueError, RecursionError):
        return {}
    return features if isinstance(features, dict) else {}


def decoder(kind: Any, feature: Any = None) -> Decoder | None:
    """The function that corrects the Python values of an Arrow type, or None if they need no correction."""
    if (decode := _decoder(kind, feature)) is None:
        return None
    return lambda value: None if value is None else decode(value)


def record_decoder(fields: Any, features: Any) -> Decoder | None:
    """`decoder` for a struct, or for a row of a schema."""
    features = features if isinstance(features, dict) else {}
    if features.get("_type") == "Sequence":  # Older files store a sequence of records as a record of lists.
        features = {name: [each] for name, each in features["feature"].items()}
    members = {field.name: decode for field in fields if (decode := decoder(field.type, features.get(field.name)))}
    if not members:
        return None
    return lambda record: record | {name: decode(record[name]) for name, decode in members.items() if name in record}


def _decoder(kind: Any, feature: Any) -> Decoder | None:
    name, about = str(kind), feature if isinstance(feature, dict) else {}
    if about.get("_type") == "ClassLabel" and isinstance(labels := about.get("names"), list) and "int" in name:
        # It stores positions in its list of names, with -1 for none.
        return lambda at: None if at < 0 else labels[at] if at < len(labels) else at
    if narrow := _FLOATS.get(name):
        return lambda number: None if number != number else float(str(narrow(number)))  # The digits that were written.
    if name == "double":
        return lambda number: None if number != number else number
    if name == "extension<arrow.json>":
        return lambda text: (
            parsed if isinstance(text, str) and isinstance(parsed := parse_json(text), dict | list) else text
        )
    if hasattr(kind, "storage_type"):
        return _decoder(kind.storage_type, feature)
    if name.startswith("struct<"):
        return record_decoder(kind, feature)
    if name.startswith("map<"):
        item = decoder(kind.item_type) or (lambda value: value)
        # With a key twice it is no object, and stays a list of pairs, which no field accepts.
        return lambda pairs: (
            found if len(found := {str(key): item(each) for key, each in pairs}) == len(pairs) else pairs
        )
    if name.startswith(("dictionary<", "run_end_encoded<")):
        return _decoder(kind.value_type, feature)
    if hasattr(kind, "value_type"):
        inner = feature[0] if isinstance(feature, list) and feature else about.get("feature")
        if decode := decoder(kind.value_type, inner):
            return lambda items: list(map(decode, items))
    return None
