"""A JSON file: an array of records, an object of them keyed by id, or one record."""

import json
from typing import Any

from fieldscore.core.base.json_text import cut_below, has_too_many_parts
from fieldscore.readers import jsonl
from fieldscore.readers.documents import read_document
from fieldscore.readers.source import Source


def read(source: Source) -> Any:
    text = source.text()
    return jsonl.read(source) if _is_json_lines(text) else read_document(source, text)


def _is_json_lines(text: str) -> bool:
    """Whether a .json file holds JSON Lines, as `Dataset.to_json` and pandas write them."""
    first, _, rest = text.lstrip().partition("\n")
    if not first or not rest.strip():
        return not first
    if not (first.startswith("{") and first.rstrip().endswith("}")):
        return False
    if has_too_many_parts(first):
        return rest.lstrip().startswith("{")
    try:
        # A line that is past a limit is still a line.
        return isinstance(json.loads(cut_below(first, 1), parse_int=str), dict)
    except ValueError:
        return False
