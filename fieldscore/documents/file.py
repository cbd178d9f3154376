"""One document's file, in any format. Nothing is opened until it is needed."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fieldscore.core.base.errors import InputError, warn
from fieldscore.core.base.limits import MAX_DOCUMENT_BYTES, MAX_DOCUMENT_CHARACTERS
from fieldscore.core.base.wording import clip, show
from fieldscore.core.grounding.pages import AHEAD, Page, Paged, UnreadableError
from fieldscore.documents import excel, html, images, pdf, texts, threads, word
from fieldscore.documents.ocr import Ocr
from fieldscore.documents.reading import Encoding, PoorlyReadError, Reading
from fieldscore.readers.source import Encodings


@dataclass(frozen=True)
class Format:
    name: str
    pages: Callable[[Reading], list[Page]]
    count: Callable[[Path], int] | None = None  # These two if its pages can be shown as images.
    draw: Callable[[Path, range, images.Size], list[bytes]] | None = None


FORMATS = {
    ".pdf": Format("a PDF", pdf.pages, pdf.count, pdf.draw),
    **dict.fromkeys(
        images.SUFFIXES + images.NEWER_SUFFIXES, Format("an image", images.pages, images.count, images.draw)
    ),
    ".docx": Format("a DOCX file", word.pages),
    **dict.fromkeys((".xlsx", ".xlsm"), Format("an xlsx workbook", excel.pages)),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format("HTML", html.pages)),
    ".xml": Format("XML", texts.xml_pages),
    **dict.fromkeys((".txt", ".text", ".md", ".csv", ".tsv"), Format("text", texts.pages)),
}
_KEPT = 2 * AHEAD  # Files whose pages stay in memory: those that are read ahead, and the last few.


@dataclass
class Library:
    """What the files of one job share: how they are read, what the user was told, and which are in memory."""

    encodings: Encodings
    ocr: Ocr
    told: set[str] = field(default_factory=set)
    in_memory: dict["DocumentFile", Future[tuple[list[Page], Reading] | UnreadableError]] = field(default_factory=dict)
    process: int = field(default_factory=os.getpid)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"in_memory": {}}

    def find(self, name: str) -> Path:
        """The file for a case. Raises `UnreadableError` if there is not exactly one."""
        return Path(name)

    def is_news(self, problem: str) -> bool:
        """Whether the user has not been told this yet."""
        with threads.bookkeeping:
            is_new = problem not in self.told
            self.told.add(problem)
        return is_new


class DocumentFile(Paged):
    """One case's file. Its errors leave out the file's name, so that a run can count cases with the same error."""

    def __init__(self, library: Library, name: str) -> None:
        self.library, self.name = library, name
        self._has_text: bool | None = None
        self._digest: str | None = None

    def read_ahead(self) -> Future[Any]:
        """Start reading, in the background. Once the future is done, `pages` does not wait."""
        with threads.bookkeeping:
            if self.library.process != os.getpid():  # What the parent was reading will never finish here.
                self.library.in_memory, self.library.process = {}, os.getpid()
            recent = self.library.in_memory
            read = recent.pop(self, None)
            for done in [file for file in list(recent)[:-_KEPT] if recent[file].done()]:
                del recent[done]
            recent[self] = threads.start("files", self._read) if read is None or read.cancelled() else read
            return recent[self]

    def pages(self) -> list[Page]:
        if isinstance(read := self.read_ahead().result(), UnreadableError):
            raise type(read)(*read.args)
        pages, reading = read
        for note in filter(self.library.is_news, reading.notes):
            warn(f"In case {show(self.name)} and perhaps others, {note}.")
        if reading.smudged:
            where = clip(", ".join(sorted(set(reading.smudged), key=lambda each: (len(each), each))))
            if self.library.is_news(note := f"In case {show(self.name)}, OCR could not read a few words of {where}."):
                warn(note)
        return pages

    def _read(self) -> tuple[list[Page], Reading] | UnreadableError:
        try:
            with self._reading() as (path, kind):
                reading = Reading(path, self._encoding(path), self.library.ocr, self.digest or "")
                pages = kind.pages(reading)
            if sum(len(page.text) for page in pages) > MAX_DOCUMENT_CHARACTERS:
                raise UnreadableError(f"its file has more than {MAX_DOCUMENT_CHARACTERS:,} characters", "Split it")
            if not any(page.text.strip() for page in pages):
                remedy = ["Use --send images"] if kind.draw else []
                raise UnreadableError(", and ".join(["its file has no text", *reading.notes[:1]]), *remedy)
        except UnreadableError as error:
            return type(error)(*error.args)  # Without its traceback, which holds on to images.
        return pages, reading

    @property
    def has_text(self) -> bool:
        if self._has_text is None:
            try:
                self._has_text = bool(self.pages())
            except UnreadableError as error:
                self._has_text = False
                if isinstance(error, PoorlyReadError) or self.library.is_news(re.sub(r"\d+", "", error.args[0])):
                    warn(f"Answers are not looked for where text is lacking, as in case {show(self.name)}: {error}.")
        return self._has_text

    def count_images(self) -> int:
        with self._reading() as (path, kind):
            return kind.count(path) if kind.count else 0

    def images(self, pages: range, *, sharp: bool = False) -> list[bytes]:
        with self._reading() as (path, kind):
            return kind.draw(path, pages, images.SHARP if sharp else images.SENT) if kind.draw else []

    @property
    def digest(self) -> str | None:
        """A digest of the file's bytes and encoding. The extracted text could change with a library's version."""
        if self._digest is None:
            try:
                with self._reading() as (path, _), path.open("rb") as file:
                    encoding = self._encoding(path) if path.suffix.lower() in texts.SUFFIXES else ""
                    self._digest = (
                        f"{hashlib.file_digest(file, 'sha256').hexdigest()} {' '.join(filter(None, encoding))}"
                    )
            except UnreadableError:
                self._digest = ""
        return self._digest or None

    def _encoding(self, path: Path) -> Encoding:
        given = self.library.encodings.by_file
        own = (encoding for name, encoding in given.items() if name == path.name or Path(name).absolute() == path)
        return Encoding(next(own, None), given.get("", "utf-8"))

    @contextmanager
    def _reading(self) -> Iterator[tuple[Path, Format]]:
        path = self.library.find(self.name)
        if (kind := FORMATS.get(path.suffix.lower())) is None:
            raise UnreadableError(f"its file is {show(path.suffix.lower())}, which is not read", "Save it as PDF")
        try:
            if path.stat().st_size > MAX_DOCUMENT_BYTES:
                raise UnreadableError(f"its file is larger than {MAX_DOCUMENT_BYTES >> 20} MiB", "Split it")
            yield path, kind
        except (InputError, UnreadableError):
            raise
        except (PermissionError, FileNotFoundError) as error:
            raise UnreadableError(f"its file cannot be opened ({error.strerror})") from None
        except Exception as error:  # A damaged file can fail in any part of a library.
            raise UnreadableError(f"its file is damaged, or is not {kind.name}") from error
