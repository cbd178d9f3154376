"""One JSON or YAML document, such as a schema or a file of gates, within limits and with no key lost."""

import json
import os
import unicodedata
from collections import Counter
from typing import Any

from fieldscore.core.base.errors import Code, InputError
from fieldscore.core.base.json_slips import slip_of
from fieldscore.core.base.json_text import cut_below, nests_too_deep
from fieldscore.core.base.keyed import JsonFile, LongNumber
from fieldscore.core.base.limits import MAX_CELLS, MAX_FILE_RECORDS, MAX_NESTING, MAX_SCHEMA_BYTES
from fieldscore.core.base.wording import show
from fieldscore.readers.source import Source, Upload


def load_document(file: str | os.PathLike[str] | Upload | Source) -> Any:
    """A small file's value. Every fault in it is an `InputError` that names the file."""
    source = file if isinstance(file, Source) else Source.of(file)
    text = source.text(MAX_SCHEMA_BYTES, "Check that it is the right one.")
    return parse_document(unicodedata.normalize("NFC", text), source.name)


def parse_document(text: str, name: str) -> Any:
    """Parse JSON or YAML. A .json file is never read as YAML, which would accept some broken JSON."""
    if len(text) > MAX_SCHEMA_BYTES:
        raise InputError(f"this is longer than {MAX_SCHEMA_BYTES >> 20} MiB. Check that it is the right text.", at=name)
    if name.lower().endswith(".json") or (text.lstrip().startswith("{") and not name.lower().endswith(("yaml", "yml"))):
        return parse_json_document(text, name)
    from fieldscore.readers.yaml_documents import parse_yaml

    return parse_yaml(text, name)


def read_document(source: Source, text: str) -> JsonFile:
    """Parse a file of cases or predictions. A key may repeat inside a model's answer, as in a raw reply."""
    try:
        value = parse_json_document(text, source.name, only_outer_keys=source.holds_replies)
    except InputError as error:
        if error.code is not Code.PAST_LIMIT or not source.holds_replies:  # Otherwise one answer may be at fault.
            raise
    else:
        if isinstance(value, list | dict) and len(value) > MAX_FILE_RECORDS:
            raise InputError(
                f"this holds more than {MAX_FILE_RECORDS:,} records. Put one on each line.", at=source.name
            )
        return JsonFile(source.name, value)
    # Enough levels are kept to show which answers are too deep, inside whatever wraps them.
    value = parse_json_document(cut_below(text, MAX_NESTING + 3), source.name, only_outer_keys=True, is_lenient=True)
    return JsonFile(source.name, value, is_past_limit=True)


def _whole_number(digits: str) -> int | LongNumber:
    try:
        return int(digits)
    except ValueError:
        return LongNumber()


def parse_json_document(text: str, name: str, *, only_outer_keys: bool = False, is_lenient: bool = False) -> Any:
    """Parse JSON within limits. A repeated key is refused, since it would silently replace a case, field or gate."""
    repeated: list[str] = []

    def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if only_outer_keys:
            repeated.clear()  # The outermost object is the last to be finished.
        if len(members) < len(pairs):
            repeated.append(Counter(key for key, _ in pairs).most_common(1)[0][0])
        return members

    if not text.strip():
        raise InputError("this is empty. Check that it was saved.", at=name)
    if text.count("{") + text.count("[") > MAX_CELLS:
        raise InputError(f"this holds more than {MAX_CELLS:,} arrays and objects. Save it as JSON Lines.", at=name)
    too_deep = InputError(f"this nests more than {MAX_NESTING} deep. Flatten it.", at=name, code=Code.PAST_LIMIT)
    try:
        value = json.loads(text, object_pairs_hook=as_object, parse_int=_whole_number if is_lenient else None)
    except json.JSONDecodeError as error:
        raise slip_of(error).error(name) from None
    except ValueError:
        problem = "this holds a number with thousands of digits. Put it in quotes."
        raise InputError(problem, at=name, code=Code.PAST_LIMIT) from None
    except RecursionError:
        raise too_deep from None
    if not is_lenient and nests_too_deep(value):
        raise too_deep
    if repeated and (isinstance(value, dict) or not only_outer_keys):
        raise InputError(f"the key {show(repeated[0])} stands twice in one object. Keep one.", at=name)
    return value
