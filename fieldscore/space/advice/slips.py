"""Slips in the JSON of a reply or of a box, which may be amid prose or in a code fence."""

import json
import re
from typing import Any

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.json_slips import Slip, find_slip
from fieldscore.core.replies import reasoning
from fieldscore.core.replies.reply_json import find_object
from fieldscore.core.replies.scanning import OPENING
from fieldscore.readers.documents import parse_document

_FENCED = re.compile(r"^[ \t]*+(```|~~~)[\w-]*+(.*?)(?:\1|\Z)", re.DOTALL | re.MULTILINE)
_MOST_OBJECTS = 20


def _unfenced(text: str) -> str:
    """The contents of the first code fence, padded so that its lines and columns stay the same."""
    fenced = None if text.lstrip().startswith("{") else _FENCED.search(text)
    if not fenced:
        return text
    *lines, last = text[: fenced.start(2)].split("\n")
    return "\n" * len(lines) + " " * len(last) * bool(fenced[2].partition("\n")[0].strip()) + fenced[2]


def reply_slip(text: str) -> Slip | None:
    """The slip that keeps a reply from being read: that of the first broken object after its reasoning."""
    if isinstance(find_object(text), dict):
        return None
    end = max((found.end() for found in reasoning.ANY_END.finditer(text)), default=0)
    if re.compile(reasoning.START, reasoning.FLAGS).search(text, end):
        return None  # It was cut short while it reasoned.
    for _ in range(_MOST_OBJECTS):
        if not (opening := re.compile(OPENING).search(text, end)):
            break
        if slip := find_slip(text, opening.start(), strict=False):
            return slip
        try:
            end = json.JSONDecoder(strict=False).raw_decode(text, opening.start())[1]
        except (ValueError, RecursionError):
            break  # It is past a limit, which its reader reports.
    return None


def typed_slip(text: str) -> Slip | None:
    """The slip in a box that holds JSON."""
    inner = _unfenced(text).rstrip()
    return find_slip(inner, inner.index("{")) if inner.lstrip().startswith("{") else None


def typed_document(text: str, name: str) -> Any:
    """Parse typed JSON or YAML, which may have been pasted with its code fence."""
    if not (inner := _unfenced(text)).strip():
        raise InputError("this is empty. Fill it in.", at=name)
    return parse_document(inner, name)
