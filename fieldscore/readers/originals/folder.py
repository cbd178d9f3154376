"""Which file is a case's document. Nothing is listed or opened until a state is needed."""

import hashlib
import os
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fieldscore.core.base.errors import Advice, InputError, warn
from fieldscore.core.base.limits import MAX_DOCUMENT_BYTES, MAX_DOCUMENT_CHARACTERS
from fieldscore.core.base.wording import listed, show
from fieldscore.core.grounding.pages import Page, Paged, UnreadableError
from fieldscore.core.labels.case import Case
from fieldscore.readers.folders import NAMED_AS_GOLD, files_in
from fieldscore.readers.originals import images, pdf, texts, word
from fieldscore.readers.source import Encodings

# PDFium must never be entered by two threads, even for two files. Taking turns also bounds the memory.
_READING = threading.RLock()


@dataclass(frozen=True)
class _Format:
    name: str
    pages: Callable[[Path, texts.Encoding], list[str]]
    count: Callable[[Path], int] | None = None  # These two if its pages can be shown as images.
    draw: Callable[[Path, range], list[bytes]] | None = None


_FORMATS = {
    ".pdf": _Format("a PDF", pdf.pages, pdf.count, pdf.draw),
    **dict.fromkeys(images.SUFFIXES, _Format("an image", images.pages, images.count, images.draw)),
    ".docx": _Format("a DOCX file", word.pages),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _Format("HTML", texts.html_pages)),
    ".xml": _Format("XML", texts.xml_pages),
    **dict.fromkeys((".txt", ".text", ".md", ".csv", ".tsv"), _Format("text", texts.pages)),
}


def open_documents(folder: object, encoding: str | Iterable[str] | None = None) -> "DocumentFolder | None":
    if folder is None:
        return None
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"documents must be the path of a folder, but is {show(folder)}.")
    if not os.path.isdir(folder):
        raise InputError(Advice("there is no such folder. Give {documents} one with a file for each case."), at=folder)
    return DocumentFolder(Path(folder).absolute(), Encodings(encoding))


class DocumentFolder:
    def __init__(self, path: Path, encodings: Encodings) -> None:
        self.path, self.encodings = path, encodings
        self.has_warned = False
        self.last_read: tuple[DocumentFile, list[Page]] | None = None

    def __call__(self, case: Case) -> Case:
        """The case, with its file in place of any state that it had."""
        case.state = DocumentFile(self, case.id)
        return case

    def named(self, case_id: str) -> list[Path]:
        """The files named for a case. The id is looked up and never made into a path, so it cannot leave the folder."""
        name = _composed(case_id)
        return self._by_name.get(name) or self._by_name.get(NAMED_AS_GOLD.sub("", name), [])

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        by_name, by_path = defaultdict(list), defaultdict(list)
        for path in files_in(self.path):
            if path.suffix.lower() in _FORMATS and path.is_file():
                inner = path.relative_to(self.path)
                for name in (inner.as_posix(), inner.with_suffix("").as_posix()):
                    by_path[_composed(name)].append(path)
                for name in (path.name, path.stem):
                    by_name[_composed(name)].append(path)
        return {**by_name, **by_path}


def _composed(name: str) -> str:
    """The name in composed form, since macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", name)


class DocumentFile(Paged):
    """One case's file. Its errors leave out the file's name, so that a run can count cases with the same error."""

    def __init__(self, folder: DocumentFolder, case_id: str) -> None:
        self.folder, self.case_id = folder, case_id

    @property
    def exists(self) -> bool:
        return bool(self.folder.named(self.case_id))

    def pages(self) -> list[Page]:
        with self._reading() as (path, kind):
            if self.folder.last_read is None or self.folder.last_read[0] is not self:
                pages = kind.pages(path, self._encoding(path))
                if sum(map(len, pages)) > MAX_DOCUMENT_CHARACTERS:
                    raise UnreadableError(f"its file has more than {MAX_DOCUMENT_CHARACTERS:,} characters", "Split it")
                if not any(page.strip() for page in pages):
                    raise UnreadableError("its file has no text", *(["Use --send images"] if kind.draw else []))
                self.folder.last_read = self, list(map(Page, pages))
            return self.folder.last_read[1]

    @cached_property
    def has_text(self) -> bool:
        try:
            self.pages()
        except UnreadableError as error:
            if not self.folder.has_warned:
                self.folder.has_warned = True
                problem = error.args[0]
                warn(f"Answers are not looked for where text is lacking, as in case {show(self.case_id)}: {problem}.")
            return False
        return True

    def count_images(self) -> int:
        """The number of pages that can be shown as images, which is 0 for a text format."""
        with self._reading() as (path, kind):
            return kind.count(path) if kind.count else 0

    def images(self, pages: range) -> list[bytes]:
        """These pages, from 0, as JPEG."""
        with self._reading() as (path, kind):
            return kind.draw(path, pages) if kind.draw else []

    @cached_property
    def digest(self) -> str | None:
        """A digest of the file's bytes and encoding. The extracted text could change with a library's version."""
        try:
            with self._reading() as (path, _), path.open("rb") as file:
                encoding = self._encoding(path) if path.suffix.lower() in texts.SUFFIXES else ""
                return f"{hashlib.file_digest(file, 'sha256').hexdigest()} {' '.join(filter(None, encoding))}"
        except UnreadableError:
            return None

    def _encoding(self, path: Path) -> texts.Encoding:
        given = self.folder.encodings.by_file
        own = (encoding for name, encoding in given.items() if name == path.name or Path(name).absolute() == path)
        return texts.Encoding(next(own, None), given.get("", "utf-8"))

    @contextmanager
    def _reading(self) -> Iterator[tuple[Path, _Format]]:
        paths = self.folder.named(self.case_id)
        if not paths:
            raise UnreadableError("the folder of documents has no PDF, image, DOCX, HTML, XML, CSV or text of its name")
        if len(paths) > 1:
            names = listed(path.relative_to(self.folder.path).as_posix() for path in paths)
            raise UnreadableError(f"several files have its name: {names}", "Keep one")
        kind = _FORMATS[paths[0].suffix.lower()]
        try:
            if paths[0].stat().st_size > MAX_DOCUMENT_BYTES:
                raise UnreadableError(f"its file is larger than {MAX_DOCUMENT_BYTES >> 20} MiB", "Split it")
            with _READING:
                yield paths[0], kind
        except (InputError, UnreadableError):
            raise
        except (PermissionError, FileNotFoundError) as error:
            raise UnreadableError(f"its file cannot be opened ({error.strerror})") from None
        except Exception as error:  # A damaged file can fail in any part of a library.
            raise UnreadableError(f"its file is damaged, or is not {kind.name}") from error
