"""Which file is a case's document. Nothing is listed until a state is needed."""

import os
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from fieldscore.core.base.errors import Advice, InputError
from fieldscore.core.base.options import DEFAULTS, Options
from fieldscore.core.base.wording import listed, show
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.core.labels.case import Case
from fieldscore.documents.file import FORMATS, DocumentFile, Library
from fieldscore.documents.images import NEWER_SUFFIXES
from fieldscore.documents.ocr import Ocr
from fieldscore.readers.folders import NAMED_AS_GOLD, files_in
from fieldscore.readers.source import Encodings

# Documents that we cannot read. Their cases fail with that reason.
_UNREAD = (".doc", ".rtf", ".odt", ".pages", ".xls", ".xlsb", ".ods", ".ppt", ".pptx", ".odp", ".eml", ".msg", ".epub")
# Of files with one name in one folder, the lowest is read. A PDF's namesakes are its pictures or its text.
_RANKS = dict.fromkeys(FORMATS, 1) | {".pdf": 0} | dict.fromkeys(NEWER_SUFFIXES, 2) | dict.fromkeys(_UNREAD, 3)


def open_document(path: str | os.PathLike[str], options: Options = DEFAULTS, *, cache: bool = True) -> DocumentFile:
    """One file, whose suffix says its format. Without `cache`, nothing that OCR reads in it is written to disk."""
    return DocumentFile(Library(Encodings(options.encoding), Ocr(options.ocr, cache)), os.path.abspath(path))


def open_documents(folder: object, options: Options = DEFAULTS) -> "DocumentFolder | None":
    if folder is None:
        return None
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"documents must be the path of a folder, but is {show(folder)}.")
    if not os.path.isdir(folder):
        raise InputError(Advice("there is no such folder. Give {documents} one with a file for each case."), at=folder)
    return DocumentFolder(Encodings(options.encoding), Ocr(options.ocr), path=Path(folder).absolute())


@dataclass(kw_only=True)
class DocumentFolder(Library):
    path: Path
    _by_name: dict[str, list[Path]] | None = None

    def __call__(self, case: Case) -> Case:
        """The case, with its file in place of any state that it had."""
        case.state = DocumentFile(self, case.id)
        return case

    def find(self, name: str) -> Path:
        if not (paths := self.named(name)):
            raise UnreadableError("the folder of documents has no PDF, image or other document of its name")
        if len(paths) > 1:
            names = listed(path.relative_to(self.path).as_posix() for path in paths)
            raise UnreadableError(f"several files have its name: {names}", "Keep one")
        return paths[0]

    def named(self, case_id: str) -> list[Path]:
        """The files named for a case. The id is looked up and never made into a path, so it cannot leave the folder."""
        if self._by_name is None:
            self._by_name = self._listed()
        name = _composed(case_id)
        return _preferred(self._by_name.get(name) or self._by_name.get(NAMED_AS_GOLD.sub("", name), []))

    def _listed(self) -> dict[str, list[Path]]:
        by_name, by_path = defaultdict(list), defaultdict(list)
        for path in files_in(self.path):
            if path.suffix.lower() in _RANKS and path.is_file():
                inner = path.relative_to(self.path)
                for name in (inner.as_posix(), inner.with_suffix("").as_posix()):
                    by_path[_composed(name)].append(path)
                for name in (path.name, path.stem):
                    by_name[_composed(name)].append(path)
        return {**by_name, **by_path}


def _preferred(paths: list[Path]) -> list[Path]:
    """The files, without those that have a better namesake in their own folder."""
    best: dict[Path, int] = {}
    for path in paths:
        best[path.parent] = min(best.get(path.parent, 9), _RANKS[path.suffix.lower()])
    return [path for path in paths if _RANKS[path.suffix.lower()] == best[path.parent]]


def _composed(name: str) -> str:
    """The name in composed form, since macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", name)
