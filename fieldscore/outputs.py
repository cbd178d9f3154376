"""The one rule for what an output may replace: an empty file, or an earlier output of its own kind. Never an input."""

import os
import re
import zipfile
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from fieldscore.core.base.errors import InputError, require
from fieldscore.core.judging.evidence import ROW_KEYS
from fieldscore.files import is_stream, write_text
from fieldscore.readers.folders import is_read_from
from fieldscore.readers.schemas import load_schema

_VERDICT_KEYS = ROW_KEYS[: ROW_KEYS.index("reason") + 1]  # Every version of the format starts with these.
_LOOKED_AT = 2**20  # Bytes at either end of a file.
_STRING = r'"(?:[^"\\]|\\.)*+"'


@dataclass(frozen=True)
class Kind:
    """A kind of output, and how to recognise a file of that kind."""

    name: str
    recognises: Callable[[Path], bool]  # A file that has no marker.
    layout: str = "{text}"  # Where the format has room for a comment, this also has the `{marker}`.
    is_edited_by_hand: bool = False


def write_output(path: str | os.PathLike[str], kind: Kind, text: str) -> None:
    """Write text with its kind's marker, which has a checksum so that an edited file no longer counts as ours."""
    if not is_stream(Path(path)):
        marker = f"typed-extraction wrote {kind.name}: "
        unsealed = kind.layout.format(text=text, marker=marker).encode(errors="backslashreplace")
        text = kind.layout.format(text=text, marker=marker + _checksum(unsealed))
    write_text(path, text)


def _checksum(content: bytes) -> str:
    """A checksum that ignores what git and editors change unasked: white space and a byte-order mark."""
    return sha256(b"".join(content.removeprefix(BOM_UTF8).split())).hexdigest()[:16]


def _has_marker(path: Path, kind: Kind) -> bool:
    stated = re.findall(rf"typed-extraction wrote {kind.name}: ([0-9a-f]{{16}})", "".join(_ends(path)))
    return any(_checksum(path.read_bytes().replace(each.encode(), b"")) == each for each in {*stated[:1], *stated[-1:]})


def check_outputs(
    outputs: Iterable[tuple[str | os.PathLike[str] | None, Kind]], inputs: Iterable[Any] = (), overwrite: bool = False
) -> None:
    """Refuse outputs that would destroy an input or another file. Call it before the work, so that no time is lost.

    Outputs that are None, and inputs that name no file or folder, are ignored.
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
    if not (_has_marker(path, kind) or kind.recognises(path)):
        return f"this file exists and does not hold {kind.name}, so it is kept. Choose another name, or delete it."
    if kind.is_edited_by_hand and not overwrite:
        return f"this holds {kind.name}, which may have been edited. Choose another name, or add --overwrite."
    return None if os.access(path, os.W_OK) else "this file is read-only. Choose another name."


def _ends(path: Path) -> list[str]:
    with path.open("rb") as file:
        head = file.read(_LOOKED_AT)
        file.seek(max(0, path.stat().st_size - _LOOKED_AT))
        return [part.decode("utf-8-sig", "replace").replace("\r\n", "\n") for part in (head, file.read())]


def _text_like(start: str, end: str = "") -> Callable[[Path], bool]:
    """A test for text that starts and ends with these patterns."""

    def recognises(path: Path) -> bool:
        first, last = _ends(path)
        return bool(re.match(start, first) and re.search(rf"{end}\s*\Z" if end else "", last))

    return recognises


def _first_keys(*keys: str) -> Callable[[Path], bool]:
    """A test for JSON Lines whose first record starts with these keys. All but the last must hold a string."""
    return _text_like(r"\{" + f": {_STRING}, ".join(f'"{key}"' for key in keys) + ": ")


def _holds_verdicts(path: Path) -> bool:
    if path.suffix.lower() != ".parquet":
        return _text_like(",".join(f'"{key}"' for key in _VERDICT_KEYS))(path) or _first_keys(*_VERDICT_KEYS[:4])(path)
    try:
        names = require("pyarrow.parquet", "Writing Parquet").read_schema(path).names
    except (OSError, ValueError):
        return False
    return tuple(names[: len(_VERDICT_KEYS)]) == _VERDICT_KEYS


def _holds_schema(path: Path) -> bool:
    try:
        load_schema(path)
    except InputError:
        return False
    return True


def seal_of(archive: zipfile.ZipFile) -> bytes:
    """A checksum of a workbook's parts, stored as its zip comment. It no longer matches once a change is saved."""
    parts = sorted((part.filename, part.CRC, part.file_size) for part in archive.infolist())
    return b"typed-extraction review " + sha256(ascii(parts).encode()).hexdigest().encode()


def _is_sealed(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == seal_of(archive)
    except zipfile.BadZipFile:
        return False


# The marker of these formats is their header or their first keys.
VERDICTS = Kind("verdicts", _holds_verdicts)
CHANGES = Kind("changed fields", _first_keys("system", "baseline", "change"))
GATES_JUNIT = Kind("our JUnit results", _text_like(r'<\?xml [^>]*>\n<testsuites name="typed-extraction"'))
POLICY = Kind("a policy", _text_like(r'\{\s*"format": "typed-extraction policy"'))
RESULT = Kind("a result", _text_like(r'\{\s*"format": "typed-extraction result"'))
ROUTED = Kind("routed predictions", _text_like(rf'\{{"id": {_STRING}, "routed": \{{"version": '))
CORRECTED = Kind("corrected predictions", _text_like(rf'\{{"id": {_STRING}, "corrected": \{{"version": '))
CHECKED_GOLD = Kind("an audit's gold", _text_like(rf'\{{"id": {_STRING}, "audited": \{{"version": '))
BLANK_REVIEW = Kind("a review sheet that nobody has worked on", _is_sealed)
SCHEMA = Kind("a schema", _holds_schema, is_edited_by_hand=True)
# A run only adds to its file, and reads every line first, so it can say best what is wrong with one.
RUN = Kind("a run", lambda path: True)

# Its first case holds the marker, so that a file which was corrected further by hand is kept.
CORRECTED_GOLD = Kind(
    "corrected gold", lambda path: False, '{{"corrected_gold": {{"version": 1, "marker": "{marker}"}}, {text}'
)

# These have a comment as their marker. The patterns are for the files of releases up to 0.2, and never change.
_MARKDOWN, _HTML, _YAML = "<!-- {marker} -->\n\n{text}", "{text}\n<!-- {marker} -->\n", "# {marker}\n{text}"
_PAGE, _SIGNATURE = r"(?s)<!doctype html>\n.*?", r"\n\nrules:[^\n]*gold:[^\n]*\n"
_HUB_ENTRY = r"- dataset:\n(?:  .*\n)+?  notes: .?macro_family_exact(?:.*\n)(?:(?:    .*)?\n)*\Z"
REPORT = Kind("a report", _text_like(f'{_PAGE}<p class="fs-brand">typed-extraction</p>', "</html>"), _HTML)
COMPARISON = Kind("a comparison", _text_like(r"\| System +\| +Cases \| +Fields \|", rf"{_SIGNATURE}\n.+"), _MARKDOWN)
GATES_MARKDOWN = Kind("a table of gates", _text_like("### Extraction gates: ", _SIGNATURE), _MARKDOWN)
TREND = Kind("a trend", lambda path: False, _HTML)
HUB_ENTRY = Kind("our entry for the Hub", _text_like(_HUB_ENTRY), _YAML)
BOARD_PAGE = Kind("a leaderboard", _text_like(f'{_PAGE}<div class="fs-board">', "</html>"), _HTML)
BOARD_MARKDOWN = Kind(
    "a leaderboard", _text_like(r"# Leaderboard\n\nThe headline ", r"submitters scored them\."), _MARKDOWN
)
