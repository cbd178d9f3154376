"""A file to read: where it is, what its owner calls it, and its encoding."""

import codecs
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any, BinaryIO

from fieldscore.core.base.errors import Advice, InputError
from fieldscore.core.base.limits import MAX_FILE_BYTES
from fieldscore.core.base.wording import show

_BUFFER_BYTES = 2**18  # With Python's 8 KiB, calls to the system take a twentieth of a run.


@dataclass(frozen=True)
class Upload:
    """A file kept at `path` that someone sent as `name`. It is only ever read as one file of data."""

    path: str | os.PathLike[str]
    name: str


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    encoding: str = "utf-8"
    holds_replies: bool = False  # A model wrote what is in it, so a record past a limit fails and the rest are read.

    @classmethod
    def of(cls, given: Any, *, holds_replies: bool = False) -> "Source":
        path, name = (Path(given.path), given.name) if isinstance(given, Upload) else (Path(given), os.fspath(given))
        if not name or not os.path.exists(path):
            shown = name if len(name) < 200 and name.isprintable() and name else show(name)
            raise InputError("there is no such file. Check the path.", at=shown)
        if isinstance(given, Upload) and not path.is_file():
            raise InputError("this is not a file. Send one file.", at=name)
        return cls(path, name, holds_replies=holds_replies)

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def open(self) -> BinaryIO:
        try:
            return self.path.open("rb", buffering=_BUFFER_BYTES)
        except OSError as error:
            raise InputError(f"cannot open this ({error.strerror}). Check its permissions.", at=self.name) from None

    def text(self, limit: int = MAX_FILE_BYTES, remedy: str = "Save it as JSON Lines, which may be any size.") -> str:
        """The whole file, without a byte-order mark."""
        with self.open() as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise InputError(f"the file is larger than {limit >> 20} MiB. {remedy}", at=self.name)
        try:
            text = data.decode(self.encoding)
        except UnicodeError as error:
            raise self.undecodable(data.count(b"\n", 0, getattr(error, "start", 0)) + 1) from None
        if "\0" in text[:2]:  # UTF-16 with no byte-order mark is valid UTF-8, and nonsense.
            raise self.undecodable(1)
        return text.lstrip("\ufeff")

    def undecodable(self, line: int) -> InputError:
        file = PurePath(self.name).name
        remedy = Advice("Save it as UTF-8, or name its encoding, as in {encoding:{}=cp1252} (or utf-16).", file)
        return InputError(f"this is not {self.encoding.upper()} text. ", remedy, at=f"{self.name}:{line}")


class Encodings:
    """What `--encoding` says. Each entry is `NAME`, or `FILE=NAME` for one file."""

    def __init__(self, given: str | Iterable[str] | None) -> None:
        self.by_file: dict[str, str] = {}
        for entry in given or () if isinstance(given, list | tuple | None) else [given]:
            file, _, encoding = str(entry).rpartition("=")
            try:
                "".encode(encoding)
            except (LookupError, ValueError):
                problem = f"there is no encoding {show(encoding)}. Name one such as cp1252 or utf-16."
                raise InputError(problem, at=Advice("{encoding}"), about="encoding") from None
            self.by_file[file] = codecs.lookup(encoding).name

    def apply(self, source: Source, takes_default: bool) -> Source:
        names = (source.name, PurePath(source.name).name, "" if takes_default else source.name)
        return replace(source, encoding=next((self.by_file[name] for name in names if name in self.by_file), "utf-8"))
