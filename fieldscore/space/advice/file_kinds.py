"""What an upload seems to be, so that a file in the wrong box is told so."""

import codecs
import json
import re
from pathlib import Path

from fieldscore.core.base.errors import GOLD, Code, InputError, warn
from fieldscore.core.base.json_text import parse_json
from fieldscore.readers import Upload
from fieldscore.space.advice.wording import BASELINE, CASES, GOLD_TAGS, PREDICTED_TAGS, PREDICTIONS, SCHEMA

_HEAD_BYTES = 2**16
_WORKBOOK, _PARQUET = "a workbook", "a Parquet file"
_SIGNATURES = {
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(?:heic|avif)",
    "a PDF": rb"%PDF-",
    _PARQUET: rb"PAR1",
    "an archive or an Office document": rb"PK\x03\x04|\x1f\x8b|\xd0\xcf\x11\xe0",
}
_TABLES = {".xlsx": _WORKBOOK, ".xlsm": _WORKBOOK, ".parquet": _PARQUET}
_NO_SCHEMAS = {".csv": "a table", ".tsv": "a table", ".jsonl": "a file of records", ".py": "Python code"}
_RECORDS = "JSON Lines, JSON, CSV, xlsx or Parquet"
_TAKES = {
    CASES: f"the right answers as {_RECORDS}",
    **dict.fromkeys((PREDICTIONS, BASELINE), f"a system's answers as {_RECORDS}, or its raw reply as .txt"),
    SCHEMA: "a schema as JSON or YAML, or clear this box to have one inferred",
    **dict.fromkeys((GOLD_TAGS, PREDICTED_TAGS), "a CoNLL text file, with a token and its tag on each line"),
}
_ANSWER_KEY = re.compile(rb'"(?:prediction|confidence)"\s*:')
_GOLD_KEY = re.compile(rb'"gold"\s*:')
_GOLD_NAME = re.compile(r"gold|truth|expected", re.IGNORECASE)
_ANSWER_NAME = re.compile(r"(?<![a-z])pred|output|repl(?:y|ies)", re.IGNORECASE)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _is_binary(head: bytes) -> bool:
    """Whether these bytes are not text. UTF-16 has zero bytes too, but has a byte-order mark or few controls."""
    has_mark = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    controls = len(re.findall(rb"[\x01-\x08\x0e-\x1f]", head))
    return not has_mark and b"\0" in head and controls > len(head) / 20


def _is_json_schema(head: bytes) -> bool:
    document = parse_json(head.decode("utf-8-sig", "replace"))
    if not isinstance(document, dict) or not isinstance(document.get("properties"), dict):
        return False
    return "$schema" in document or document.get("type") == "object"


def check_kind(path: Path, box: str) -> None:
    head, suffix = _head(path), path.suffix.lower()
    kind = next((kind for kind, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL)), None)
    if suffix in _TABLES and head.startswith((b"PK", b"PAR1", b"\xd0\xcf")):
        if box in (CASES, PREDICTIONS, BASELINE):
            return
        kind = _TABLES[suffix]
    kind = kind or (_NO_SCHEMAS.get(suffix) if box == SCHEMA else None) or ("not text" if _is_binary(head) else None)
    if box != SCHEMA and _is_json_schema(head):
        kind = "a JSON Schema"
    if kind:
        raise InputError(f"this is {kind}. Upload {_TAKES[box]}.", at=f"{box}: {path.name}")


def notice_swap(gold: Path, predicted: Path, box: str) -> None:
    """Warn if the files seem swapped, by what they hold or else by their names. `box` holds the predictions."""
    heads = _head(gold), _head(predicted)
    holds_answers = [bool(_ANSWER_KEY.search(head)) and not _GOLD_KEY.search(head) for head in heads]
    named_gold, named_answers = (
        [bool(words.search(path.name)) for path in (gold, predicted)] for words in (_GOLD_NAME, _ANSWER_NAME)
    )
    signs = holds_answers[0] - holds_answers[1], named_gold[1] - named_gold[0], named_answers[0] - named_answers[1]
    if signs[0] > 0 or (signs[0] == 0 and sum(signs) > 0):
        problem = f"{gold.name} looks like predictions, and {predicted.name} like the gold. "
        remedy = f"If they are swapped, upload {predicted.name} here and {gold.name} as {box}."
        warn(problem, remedy, about=GOLD, code=Code.LOOKS_SWAPPED)


def is_raw_reply(upload: Upload) -> bool:
    """Whether the file is a model's reply for one case, rather than a file of records."""
    path = Path(upload.path)
    if path.suffix.lower() not in (".txt", ".md", ".json"):
        return False
    head = _head(path).removeprefix(codecs.BOM_UTF8).strip()
    if b"\0" in head or not head or head.startswith(b"["):
        return False
    if path.suffix.lower() == ".json":
        return not head.startswith(b"{") and b"{" in head
    if not head.startswith(b"{"):
        return True
    try:
        json.loads(head.partition(b"\n")[0])
    except (ValueError, RecursionError):
        # An object over several lines: one reply, unless it holds a record for each case.
        return len(head) < _HEAD_BYTES // 2 and not re.search(rb'"prediction"\s*:', head)
    return False
