"""Users' files, one format a module. A file's name says which."""

import importlib
import os
from collections.abc import Iterable
from typing import Any

from fieldscore.core.base.errors import GOLD, PREDICTIONS, InputError, reading
from fieldscore.readers.source import Encodings, Source, Upload

# Each module has `read(source)`. Any other name, a pipe's included, is read as JSON Lines.
_MODULES = {
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".json": "json_files",
    **dict.fromkeys((".csv", ".tsv", ".tab"), "delimited"),
    **dict.fromkeys((".xlsx", ".xlsm"), "workbooks"),
    ".parquet": "parquet",
}
_UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".gz", ".pdf", ".docx", ".yaml", ".yml")
SUFFIXES = tuple(_MODULES)
_SQLITE = b"SQLite format 3\0"


def is_file(given: Any) -> bool:
    """Whether an argument names a file or folder, as against holding the values themselves."""
    return isinstance(given, str | os.PathLike | Upload)


def reads_json_lines(path: os.PathLike[str]) -> bool:
    """Whether JSON Lines can be read from a file of this name."""
    suffix = os.path.splitext(path)[1].lower()
    return suffix not in _UNREAD and _MODULES.get(suffix, "jsonl") in ("jsonl", "json_files")


def open_files(predictions: Any, references: Any, encoding: str | Iterable[str] | None = None) -> tuple[Any, Any]:
    """Open whichever of the two are files, in the form that the core takes. Others are returned unchanged."""
    if not (is_file(predictions) or is_file(references)):
        return predictions, references
    given, sources = {PREDICTIONS: predictions, GOLD: references}, {}
    for side in filter(lambda side: is_file(given[side]), given):
        with reading(side):
            sources[side] = Source.of(given[side], holds_replies=side == PREDICTIONS)
    # Excel saves CSV in a local encoding. Read in that, the UTF-8 JSON beside it would be garbled without an error.
    has_csv, encodings = "delimited" in map(_module, sources.values()), Encodings(encoding)
    for side, source in sources.items():
        with reading(side):
            given[side] = _read(encodings.apply(source, not has_csv or _module(source) == "delimited"))
    return given[PREDICTIONS], given[GOLD]


def _module(source: Source) -> str:
    if source.path.is_dir():
        return "folders"
    return "labels" if is_database(source) else _MODULES.get(source.suffix, "jsonl")


def is_database(source: Source) -> bool:
    """Whether it is SQLite, as a file of labels is under any name."""
    if not source.path.is_file():  # A pipe can be read only once.
        return False
    with source.open() as file:
        return file.read(len(_SQLITE)) == _SQLITE


def _read(source: Source) -> Any:
    if source.suffix in _UNREAD and not source.path.is_dir():
        raise InputError(f"cannot read cases from {source.suffix}. Save it as xlsx, CSV or JSON Lines.", at=source.name)
    return importlib.import_module(f"{__name__}.{_module(source)}").read(source)
