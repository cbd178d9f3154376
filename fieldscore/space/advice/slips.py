"""Slips in JSON, each located on the line that has to change."""

import json
import re
from pathlib import Path, PurePath
from typing import Any

from fieldscore.core.base.errors import Code, InputError
from fieldscore.core.base.limits import MAX_SCHEMA_BYTES
from fieldscore.core.base.wording import clip
from fieldscore.readers.documents import parse_document

_FENCED = re.compile(r"^[ \t]*+(```|~~~)[\w-]*+(.*?)(?:\1|\Z)", re.DOTALL | re.MULTILINE)


def _unfenced(text: str) -> str:
    """The contents of the first code fence, padded so that its line numbers stay the same."""
    fenced = None if text.lstrip().startswith("{") else _FENCED.search(text)
    return "\n" * text.count("\n", 0, fenced.start(2)) + fenced[2] if fenced else text


def _slip(text: str, start: int) -> tuple[int, str] | None:
    """The offset and description of the first syntax error. The parser's own offset is often a line too late."""
    try:
        end = json.JSONDecoder(strict=False).raw_decode(text, start)[1]
    except json.JSONDecodeError as error:
        before, after = text[: error.pos].rstrip(), text[error.pos :].lstrip()
        if not after:
            return len(before) - 1, "a bracket is never closed"
        if "trailing comma" in error.msg:
            return error.pos, "the last comma must go"
        if before.endswith(",") and after[0] in "}]":
            is_last = not after[1:].lstrip().startswith('"')
            return (len(before) - 1, "the last comma must go") if is_last else (error.pos, "a stray bracket")
        if "','" in error.msg and after[0] in '"{[':
            return len(before) - 1, "a comma is missing"
        return error.pos, error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
    except (ValueError, RecursionError):
        return None  # Past a limit, which its reader reports.
    is_split = text[end:].lstrip().startswith((",", "}", "]", '"'))
    return (end - 1, "a stray } closes the object early") if is_split else None


def json_slip(text: str, name: str) -> InputError | None:
    """The error for the first syntax error in the text's JSON object, which may be amid prose or in a fence."""
    inner = _unfenced(text)
    if (start := inner.find("{")) < 0 or not (found := _slip(inner, start)):
        return None
    line = inner.count("\n", 0, found[0])
    quoted = clip(inner.split("\n")[line].strip(), 100)
    return InputError(f"broken JSON ({found[1]}). Correct line {line + 1}: {quoted}", at=f"{name}:{line + 1}")


def relocated(error: InputError, uploads: list[Path]) -> InputError:
    """A reader's error about broken syntax in one of these files, moved to the line that has to change."""
    name = PurePath(error.place.rpartition(":")[0]).name
    path = next((path for path in uploads if path.name == name), None)
    if error.code is not Code.BROKEN_SYNTAX or path is None or path.stat().st_size > MAX_SCHEMA_BYTES:
        return error
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if path.suffix.lower() not in (".json", ".txt", ".md") or not _unfenced(text).lstrip().startswith("{"):
        return error
    fence = InputError("the JSON is in a fence. Remove the fence and any words around it.", at=name)
    return InputError(json_slip(text, name) or (error if text.lstrip().startswith("{") else fence), about=error.about)


def typed_document(text: str, name: str) -> Any:
    """Parse typed JSON or YAML, which may have been pasted with its code fence."""
    inner = _unfenced(text)
    if not inner.strip():
        raise InputError("this is empty. Fill it in.", at=name)
    if inner.lstrip().startswith("{") and (slip := json_slip(inner, name)):
        raise slip
    return parse_document(inner, name)
