"""Converting Python's, numpy's and pydantic's values to JSON's types, and tidying names and labels."""

import dataclasses
import datetime as dt
import enum
import marshal
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np

from .limits import MAX_NESTING

JSON_ATOMS: frozenset[type] = frozenset({str, int, float, bool, type(None)})
JSON_TYPES = JSON_ATOMS | {list, dict}
# Where the values come from that pydantic makes of a JSON string, beside its URLs. Importing them would slow start-up.
_WRITTEN_AS_TEXT = ("uuid", "pathlib", "ipaddress")
_UNDERSTOOD = (*JSON_TYPES, bytes, Decimal, dt.date, dt.time, dt.timedelta)
_SPACING = re.compile(r"[\s_\-./:*\[\]'\"\u0300-\u036f\u200b\ufeff]+")


def to_json_type(value: Any) -> Any:
    """The outermost layer of `value` as a JSON type, where it plainly is one. Dates and decimals stay as they are."""
    if type(value) in JSON_TYPES:
        return value
    if isinstance(value, enum.Enum):
        return to_json_type(value.value)
    if isinstance(value, np.datetime64):
        return value.item() if value.dtype == "datetime64[D]" else value.astype("datetime64[us]").item()
    if isinstance(value, np.timedelta64):
        return value.astype("timedelta64[us]").item()
    if isinstance(value, np.floating):
        return float(str(value))  # A float32 0.1 means 0.1, not 0.10000000149.
    if isinstance(value, np.ndarray):
        return list(value) if value.ndim else to_json_type(value[()])
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, list | tuple | set | frozenset):
        return list(value)
    for kind in (str, int, float):
        if isinstance(value, kind):
            return kind(value)
    if isinstance(value, type):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' nulls.
        return None
    if type(value).__module__.partition(".")[0] in _WRITTEN_AS_TEXT or hasattr(value, "unicode_string"):
        return str(value)
    if hasattr(value, "model_dump"):
        return model_values(value, {})
    if hasattr(type(value), "pb") and hasattr(type(value), "to_dict"):  # Google's proto-plus messages.
        return type(value).to_dict(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value


@dataclasses.dataclass(frozen=True)
class ModelValues:
    """A pydantic object's values, each with the names that it goes by. The first is that of the model's schema."""

    members: list[tuple[list[str], Any]]

    def model_dump(self) -> dict[str, Any]:
        return model_values(self, {})


def field_names(model: Any) -> dict[str, list[str]]:
    """Every name of each field of a pydantic model. The first is that in its schema, the last that in its dump."""
    found = {}
    for name, field in model.model_fields.items():
        choices = getattr(field.validation_alias, "choices", None)
        paths = [getattr(each, "path", [each]) for each in choices or ()] if choices else [[field.validation_alias]]
        aliases = [path[0] for path in paths if len(path) == 1 and isinstance(path[0], str)]
        first = aliases[:1] if model.model_config.get("validate_by_alias", True) else []
        found[name] = [*first, name, *aliases, field.serialization_alias or name]
    return found


def open_model(model: Any) -> Any:
    """A pydantic object's values as `ModelValues`. Its serializers and `exclude` are ignored."""
    if isinstance(model, ModelValues):
        return model
    if not hasattr(type(model), "model_fields"):
        return model.model_dump(by_alias=True, round_trip=True)
    if getattr(model, "__pydantic_root_model__", False):
        return model.root
    held, members = vars(model), []
    for name, names in field_names(type(model)).items():
        if name in held:
            value = held[name]
            if hasattr(value, "get_secret_value"):
                value = value.get_secret_value()
            elif _needs_serializer(value, type(model).model_fields[name]):
                value = model.model_dump(include={name}, by_alias=False, round_trip=True).get(name, value)
            members.append((names, value))
    return ModelValues(members + [([name], value) for name, value in (model.model_extra or {}).items()])


def _needs_serializer(value: Any, field: Any) -> bool:
    """Whether a value is of the user's own class, or of a field that the schema asks for as JSON text."""
    if any(type(each).__name__ == "Json" for each in field.metadata):
        return True
    item = value[0] if type(value) is list and value else value
    return not hasattr(item, "model_dump") and not isinstance(to_json_type(item), _UNDERSTOOD)


def model_values(value: Any, declared: Mapping[str, Any], depth: int = 0) -> Any:
    """The value with each pydantic object in it as a dict, under those of its names that `declared` uses."""
    if type(value) in JSON_ATOMS or isinstance(value, type) or depth > MAX_NESTING:
        return value
    if hasattr(value, "model_dump"):
        value = open_model(value)
        if not isinstance(value, ModelValues):
            return model_values(value, declared, depth + 1)
        own = {names[0] for names, _ in value.members}
        # One field's alias may be another's name, so the same kind of name is tried for all of them first.
        saved = {names[-1] for names, _ in value.members}
        at = -1 if len(saved & declared.keys()) > len(own & declared.keys()) else 0
        taken = saved if at else own
        value = {
            next(
                (name for name in (names[at], *(each for each in names if each not in taken)) if name in declared),
                names[at],
            ): member
            for names, member in value.members
        }
    if type(value) is dict:
        return {key: model_values(member, _fields_under(key, declared), depth + 1) for key, member in value.items()}
    return [model_values(item, declared, depth + 1) for item in value] if type(value) in (list, tuple) else value


def _fields_under(key: Any, declared: Mapping[str, Any]) -> Mapping[str, Any]:
    """The fields under a key. One that is no field may be a wrapper, such as `prediction`, so it keeps them all."""
    if (field := declared.get(key)) is None:
        return declared
    record = (field.line_item or field).record
    return record.fields if record else {}


def to_json_types(items: list[Any]) -> list[Any]:
    """Each item as a JSON type."""
    return items if JSON_TYPES.issuperset(map(type, items)) else list(map(to_json_type, items))


def fold(text: str) -> str:
    return text.strip().casefold()


@lru_cache(maxsize=1024)
def tidy_label(text: str) -> str:
    """A family's name or a tag's value without stray spaces, and with its accents composed."""
    return " ".join((text if text.isascii() else unicodedata.normalize("NFC", text).strip("\ufeff\u200b")).split())


def spelling(name: str) -> str:
    """A name without case, spacing or accents, so that `Due Date`, `due_date` and `dueDate` are equal."""
    return _SPACING.sub("", unicodedata.normalize("NFKD", name).casefold()) or name


def cell_text(value: Any) -> Any:
    """A number or date as the text that it was typed as. Anything else is left as it is."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, dt.datetime) and value.timetz() == dt.time():
        return value.date().isoformat()
    if isinstance(value, int) and value.bit_length() > 1024:
        return value  # Python refuses to spell out the very largest.
    return str(value) if isinstance(value, int | float | Decimal | dt.date | dt.time) else value


def canonical_bytes(value: Any) -> bytes:
    """Bytes that are equal for equal plain values. Those of later marshal formats depend on shared objects."""
    return marshal.dumps(value, 2)
