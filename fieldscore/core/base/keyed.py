"""Records whose ids stand outside them: an object keyed by id, or a folder of files named by id."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from .errors import InputError
from .located import Located, about_the_case
from .values import to_json_type
from .wording import show

ROWS = "rows"  # The one field of a case whose file holds an array.
RECORD_KEYS = ("id", "custom_id", "fields", "gold", "prediction")


@dataclass(frozen=True, slots=True)
class Keyed:
    """A record with the id that it takes unless it has its own."""

    id: Any
    record: Any


class KeyedRecords(Located):
    """Records that are each a `Keyed`."""


class FolderRecords(KeyedRecords):
    """A folder's files. Their names may carry a suffix, and files that are no cases may lie among them."""


@dataclass(frozen=True)
class JsonFile:
    """The whole of a JSON file. Only the schema can tell one case from an object of cases keyed by id."""

    name: str
    value: Any
    is_past_limit: bool = False  # Some answer in it nests too deep, or holds a `LongNumber`.


class LongNumber:
    """In place of a number with more digits than Python reads."""


def document_records(document: JsonFile, declared: Container[str]) -> Located:
    """An array's items, those of the one array in a wrapper such as `{"data": [...]}`, or else the object's own."""
    name, value = document.name, document.value
    if isinstance(value, dict):
        if keyed := keyed_records(name, value, declared):
            return keyed
        arrays = [item for item in value.values() if isinstance(item, list) and item and isinstance(item[0], dict)]
        if len(arrays) != 1 or _is_one_record(value, declared):
            return Located(name, [(name, value)])
        value = arrays[0]
    if not isinstance(value, list):
        raise InputError(f"this holds {show(value)}. Give an array of objects, or an object keyed by id.", at=name)
    return Located(name, ((f"{name}[{at}]", record) for at, record in enumerate(value)))


def keyed_records(name: str, members: dict[Any, Any], declared: Container[str]) -> KeyedRecords | None:
    """None if the object is one record, or anything else that is not keyed by id."""
    members = {key: to_json_type(member) for key, member in members.items() if key != "$schema"}
    if _is_one_record(members, declared) or not all(isinstance(each, dict | str | None) for each in members.values()):
        return None
    return KeyedRecords(name, [(f"{name}[{show(key)}]", Keyed(key, member)) for key, member in members.items()])


def _is_one_record(members: dict[Any, Any], declared: Container[str]) -> bool:
    return any(key in declared or key in RECORD_KEYS for key in members)


def keyed_reference(keyed: Keyed, declared: Container[str]) -> Any:
    """The reference with its id inside it."""
    record = to_json_type(keyed.record)
    if not isinstance(record, dict):
        return record
    if not record and "gold" not in declared:
        return {"id": keyed.id, "gold": {}}
    if "id" in declared and "gold" not in record:
        about = about_the_case(record, declared)
        return about | {"id": keyed.id, "gold": {key: each for key, each in record.items() if key not in about}}
    return record if record.get("id") is not None else record | {"id": keyed.id}
