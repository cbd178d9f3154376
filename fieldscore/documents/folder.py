"""Which file is a case's document. Nothing is listed until a state is needed."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fieldscore.core.base.errors import Advice, InputError, warn
from fieldscore.core.base.keyed import FolderRecords, Keyed
from fieldscore.core.base.options import DEFAULTS, Options
from fieldscore.core.base.wording import listed, show
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.core.labels.case import Case
from fieldscore.documents.file import FORMATS, DocumentFile, Library
from fieldscore.documents.images import NEWER_SUFFIXES
from fieldscore.documents.ocr import Ocr
from fieldscore.readers.folders import NAMED_AS_GOLD, files_in, ids_of
from fieldscore.readers.source import Encodings

_LOCK = "~$"  # Office keeps such a file beside one that is open.
# Documents that we cannot read. Their cases fail with that reason.
_UNREAD = (".doc", ".rtf", ".odt", ".pages", ".xls", ".xlsb", ".ods", ".ppt", ".pptx", ".odp", ".eml", ".msg", ".epub")
# Of files with one name in one folder, the lowest is read. A PDF's namesakes are its pictures or its text.
_RANKS = (
    dict.fromkeys(FORMATS, 1)
    | {".pdf": 0}
    | dict.fromkeys((".xlsx", ".xlsm", *NEWER_SUFFIXES), 2)
    | dict.fromkeys(_UNREAD, 3)
)


def open_document(path: str | os.PathLike[str], options: Options = DEFAULTS, *, cache: bool = True) -> DocumentFile:
    """One file, whose suffix says its format. Without `cache`, nothing that OCR reads in it is written to disk."""
    return DocumentFile(Library(Encodings(options.encoding), Ocr(options.ocr, cache)), os.path.abspath(path))


def open_documents(folder: object, options: Options = DEFAULTS) -> "DocumentFolder | None":
    if folder is None or isinstance(folder, DocumentFolder):
        return folder
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"documents must be the path of a folder, but is {show(folder)}.")
    if not os.path.isdir(folder):
        raise InputError(Advice("there is no such folder. Give {documents} one with a file for each case."), at=folder)
    return DocumentFolder(Encodings(options.encoding), Ocr(options.ocr), path=Path(folder).absolute())


def open_batch(
    cases: Any, documents: object, options: Options, besides: Iterable[object] = ()
) -> tuple[Any, "DocumentFolder | None"]:
    """Cases that need no gold, and their documents. `cases` may itself be a folder of documents.

    A folder's cases are its JSON files, unless there are none or, without `documents`, they are fewer than its other
    documents. `besides` are the job's other files, which are no cases.
    """
    folder = open_documents(documents, options)
    if isinstance(cases, str | os.PathLike) and os.path.isdir(cases) and (own := open_documents(cases, options)):
        files = own.files(besides)
        as_json = {NAMED_AS_GOLD.sub("", path.stem) for path in filter(_is_json, files)}
        if len({path.stem for path in filter(_is_document, files)} - as_json) > len(as_json) and not (
            as_json and folder
        ):
            return own.cases(besides), folder or own
    return cases, folder


@dataclass(kw_only=True)
class DocumentFolder(Library):
    path: Path
    _by_name: dict[str, list[Path]] | None = None

    def __call__(self, case: Case) -> Case:
        """The case, with its file in place of any state that it had."""
        case.state = DocumentFile(self, case.id)
        return case

    def files(self, besides: Iterable[object] = ()) -> list[Path]:
        """Its files at any depth, but for `besides` and what those hold."""
        others = {Path(each).resolve() for each in besides if isinstance(each, str | os.PathLike)}
        others -= {own := self.path.resolve()}
        files = (path for path in files_in(self.path) if not path.name.startswith(_LOCK))
        inside = [self.path / each.relative_to(own) for each in others if each.is_relative_to(own)]
        return [path for path in files if not any(map(path.is_relative_to, inside))]

    def cases(self, besides: Iterable[object] = ()) -> FolderRecords:
        """A case without gold for each document. Its id is the file's name or, if names repeat, its path."""
        files, namesakes = self.files(besides), defaultdict(list)
        for path in filter(_is_document, files):
            namesakes[path.with_suffix("")].append(path)
        read = [_preferred(paths) for paths in namesakes.values()]
        stems = {path.name for path in namesakes}
        gold = [path for path in files if _is_json(path) and NAMED_AS_GOLD.sub("", path.stem) in stems]
        if unread := sorted(set(files).difference(gold, *read)):
            names = listed(path.name for path in unread)
            warn(
                f"made no case of {names}: a case is one file of a kind that is read, under its own name.", at=self.path
            )
        paths = [first for first, *_ in read]
        records = [(str(path), Keyed(name, {})) for name, path in zip(ids_of(self.path, paths), paths, strict=True)]
        return FolderRecords(str(self.path), records)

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
        for path in filter(_is_document, self.files()):
            inner = path.relative_to(self.path)
            for name in (inner.as_posix(), inner.with_suffix("").as_posix()):
                by_path[_composed(name)].append(path)
            for name in (path.name, path.stem):
                by_name[_composed(name)].append(path)
        return {**by_name, **by_path}


def _is_document(path: Path) -> bool:
    return path.suffix.lower() in _RANKS and path.is_file()


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _preferred(paths: list[Path]) -> list[Path]:
    """The files, without those that have a better namesake in their own folder."""
    best: dict[Path, int] = {}
    for path in paths:
        best[path.parent] = min(best.get(path.parent, 9), _RANKS[path.suffix.lower()])
    return [path for path in paths if _RANKS[path.suffix.lower()] == best[path.parent]]


def _composed(name: str) -> str:
    """The name in composed form, since macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", name)
