"""The one rule for what an output may replace: an empty file, or an earlier output of its own kind. Never an input."""

import os
import re
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from fieldscore.core.base.errors import InputError, require
from fieldscore.core.judging.evidence import ROW_KEYS
from fieldscore.files import is_stream
from fieldscore.readers.folders import is_read_from
from fieldscore.readers.schemas import load_schema

_VERDICT_KEYS = ROW_KEYS[: ROW_KEYS.index("reason") + 1]  # Every version of the format starts with these.
_LOOKED_AT = 2**20  # Bytes at either end of a file.


@dataclass(frozen=True)
class Kind:
    """A kind of output, and how to know a file of that kind by what it holds."""

    name: str
    recognises: Callable[[Path], bool]
    is_edited_by_hand: bool = False


def check_outputs(
    outputs: Iterable[tuple[str | os.PathLike[str] | None, Kind]], inputs: Iterable[Any] = (), overwrite: bool = False
) -> None:
    """Refuse outputs that would cost somebody a file. Call it before the work, so that a slip costs no time either.

    Outputs that are None, and inputs that name no file or folder, are passed over.
    """
    sources = [Path(each) for each in inputs if isinstance(each, str | os.PathLike) and os.path.exists(each)]
    taken: list[Path] = []
    for path, kind in ((Path(name), kind) for name, kind in outputs if name is not None):
        if path.exists() and not (path.is_file() or path.is_dir()):
            continue  # A pipe or a device holds nothing to lose.
        if any(_is_same(path, other) for other in taken):
            raise InputError("two outputs have this name. Give each its own file.", at=path)
        if problem := _harm_to_inputs(path, sources) or _harm_to_file(path, kind, overwrite):
            raise InputError(f"{problem}", at=path)
        taken.append(path)


def _is_same(path: Path, other: Path) -> bool:
    both_exist = path.exists() and other.exists()
    return path.samefile(other) if both_exist else os.path.realpath(path) == os.path.realpath(other)


def _harm_to_inputs(path: Path, sources: list[Path]) -> str | None:
    for source in sources:
        if _is_same(path, source):
            return "this is one of the inputs, and would be overwritten. Choose another name."
        if source.is_dir() and is_read_from(source, path):
            return f"this is in the input folder {source}, where it would be read as a case. Write it elsewhere."
    return None


def _harm_to_file(path: Path, kind: Kind, overwrite: bool) -> str | None:
    if path.is_dir():
        return "this is a folder. Give the name of a file to write."
    if not path.exists() or is_stream(path) or not path.stat().st_size:
        return None
    if not kind.recognises(path):
        return f"this file exists and does not hold {kind.name}, so it is kept. Choose another name, or delete it."
    if kind.is_edited_by_hand and not overwrite:
        return f"this holds {kind.name}, which may have been edited. Choose another name, or add --overwrite."
    return None if os.access(path, os.W_OK) else "this file is read-only. Choose another name."


def _text_like(start: str, end: str = "") -> Callable[[Path], bool]:
    """Text with this start and end. Whoever adds their own words around an output has made it theirs."""

    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(_LOOKED_AT)
            file.seek(max(0, path.stat().st_size - _LOOKED_AT))
            tail = file.read()
        first, last = (part.decode("utf-8-sig", "replace").replace("\r\n", "\n") for part in (head, tail))
        return bool(re.match(start, first) and re.search(rf"{end}\s*\Z" if end else "", last))

    return recognises


def _holds_verdicts(path: Path) -> bool:
    if path.suffix.lower() != ".parquet":
        header = ",".join(f'"{key}"' for key in _VERDICT_KEYS)
        return _text_like(rf'{header}|\{{"id": {_STRING}, "family": {_STRING}, "field": {_STRING}, "type": ')(path)
    try:
        return (
            tuple(require("pyarrow.parquet", "Writing Parquet").read_schema(path).names[: len(_VERDICT_KEYS)])
            == _VERDICT_KEYS
        )
    except (OSError, ValueError):
        return False


def _holds_schema(path: Path) -> bool:
    try:
        load_schema(path)
    except InputError:
        return False
    return True


def seal_of(archive: zipfile.ZipFile) -> bytes:
    """The zip comment that vouches for a workbook's parts. It no longer fits once anybody has saved a change."""
    parts = sorted((part.filename, part.CRC, part.file_size) for part in archive.infolist())
    return b"typed-extraction review " + sha256(ascii(parts).encode()).hexdigest().encode()


def _is_sealed(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == seal_of(archive)
    except zipfile.BadZipFile:
        return False


_STRING = r'"(?:[^"\\]|\\.)*+"'
_SIGNATURE = r"\n\nrules:[^\n]*gold:[^\n]*\n"
REPORT = Kind(
    "a report", _text_like(r'(?s)<!doctype html>\n.*?<p class="fs-brand">typed-extraction</p>', end="</html>")
)
VERDICTS = Kind("verdicts", _holds_verdicts)
CHANGES = Kind("changed fields", _text_like(rf'\{{"system": {_STRING}, "baseline": {_STRING}, "change": '))
COMPARISON = Kind("a comparison", _text_like(r"\| System +\| +Cases \| +Fields \|", end=rf"{_SIGNATURE}\n[^\n]+"))
GATES_MARKDOWN = Kind("a table of gates", _text_like("### Extraction gates: ", end=_SIGNATURE))
GATES_JUNIT = Kind("our JUnit results", _text_like(r'<\?xml [^>]*>\n<testsuites name="typed-extraction"'))
SCHEMA = Kind("a schema", _holds_schema, is_edited_by_hand=True)
# A run only adds to its file, and reads every line first, so it can say best what is wrong with one.
RUN = Kind("a run", lambda path: True)
POLICY = Kind("a policy", _text_like(r'\{\s*"format": "typed-extraction policy"'))
ROUTED = Kind("routed predictions", _text_like(rf'\{{"id": {_STRING}, "routed": \{{"version": '))
BLANK_REVIEW = Kind("a review sheet that nobody has worked on", _is_sealed)
CORRECTED = Kind("corrected predictions", _text_like(rf'\{{"id": {_STRING}, "corrected": \{{"version": '))
CHECKED_GOLD = Kind("an audit's gold", _text_like(rf'\{{"id": {_STRING}, "audited": \{{"version": '))
RESULT = Kind("a result", _text_like(r'\{\s*"format": "typed-extraction result"'))
HUB_ENTRY = Kind(
    "our entry for the Hub",
    _text_like(r"- dataset:\n(?:  .*\n)+?  notes: .?macro_family_exact(?:.*\n)(?:(?:    .*)?\n)*\Z"),
)
BOARD_PAGE = Kind("a leaderboard", _text_like(r'(?s)<!doctype html>\n.*?<div class="fs-board">', end="</html>"))
BOARD_MARKDOWN = Kind("a leaderboard", _text_like(r"# Leaderboard\n\nThe headline ", end=r"submitters scored them\."))
