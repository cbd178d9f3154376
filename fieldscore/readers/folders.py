"""A folder with a file for each case, named by its id. Its subfolders are read too."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from fieldscore.core.answers.predictions import PredictionRecord
from fieldscore.core.base.errors import InputError, warn
from fieldscore.core.base.json_text import TOO_MANY_PARTS, has_too_many_parts
from fieldscore.core.base.keyed import ROWS, FolderRecords, Keyed
from fieldscore.core.base.limits import MAX_LINE_BYTES
from fieldscore.core.base.wording import counted, listed
from fieldscore.readers import SUFFIXES
from fieldscore.readers.documents import parse_json_document
from fieldscore.readers.source import Source

_CASE_SUFFIXES = (".json", ".txt", ".md")  # In order of preference. Gold is only ever in the first.
NAMED_AS_GOLD = re.compile(r"[._-](?:gold|gt|truth|labels?|expected|reference)\Z", re.IGNORECASE)


def read(source: Source) -> FolderRecords:
    """A folder's records. Gold is in .json files. Replies may be in .txt or .md files, if there is no .json file."""
    files = files_in(source.path)
    paths = _preferred(files, _CASE_SUFFIXES if source.holds_replies else _CASE_SUFFIXES[:1])
    if not paths:
        raise InputError("this folder holds no .json file. Give one for each case, named by its id.", at=source.name)
    if unread := [path.name for path in files if path.suffix.lower() in set(SUFFIXES) - {".json"}]:
        warn(f"did not read {listed(unread)}. In a folder, each case has a file of its own.", at=source.name)
    return FolderRecords(source.name, _records(source, _own_side(source, paths)))


def _own_side(source: Source, paths: list[Path]) -> list[Path]:
    """The files of this side, where gold such as `a.gold.json` shares a folder with other files."""
    gold = [path for path in paths if NAMED_AS_GOLD.search(path.stem)]
    others = sorted(set(paths) - set(gold))
    stems = tuple(NAMED_AS_GOLD.sub("", path.stem) for path in gold)
    beside = [path for path in others if path.stem.startswith(stems)]
    is_shared = 2 * len(beside) > len(gold) and 2 * len(beside) >= len(others)
    if source.holds_replies:
        return others if is_shared else paths
    if not others or not (is_shared or len(gold) > len(others)):
        return paths
    if not is_shared:
        left = listed(path.name for path in others)
        warn(f"passed over {counted(len(others), 'file')} not named like {gold[0].name}: {left}.", at=source.name)
    return gold


def files_by_id(folder: Path, suffixes: tuple[str, ...]) -> dict[str, Path]:
    """The files with these suffixes, under the ids that cases in their place would have."""
    paths = [path for path in files_in(folder) if path.suffix.lower() in suffixes]
    found: dict[str, Path] = {}
    for own_id, path in zip(ids_of(folder, paths), paths, strict=True):
        if found.setdefault(own_id, path) != path:
            raise InputError(f"{found[own_id].name} is named for the same case. Keep one.", at=path)
    return found


def is_read_from(folder: Path, path: Path) -> bool:
    """Whether a file, which need not exist yet, is or would be taken for one of the folder's cases."""
    if path.suffix.lower() not in _CASE_SUFFIXES:
        return False
    files, target = [Path(os.path.realpath(file)) for file in files_in(folder)], Path(os.path.realpath(path))
    is_inside = target.is_relative_to(folder.resolve())
    return target in _preferred([*files, target] if is_inside else files, _CASE_SUFFIXES)


def _preferred(files: list[Path], suffixes: tuple[str, ...]) -> list[Path]:
    return next(filter(None, ([path for path in files if path.suffix.lower() == each] for each in suffixes)), [])


def files_in(folder: Path) -> list[Path]:
    """The files in a folder at any depth, except hidden ones. A linked folder is followed once."""

    def refuse(error: OSError) -> NoReturn:
        raise InputError(f"cannot list this folder ({error.strerror}). Check its permissions.", at=error.filename)

    files: list[Path] = []
    seen = set()
    for parent, subfolders, names in os.walk(folder, onerror=refuse, followlinks=True):
        is_new = (real := os.path.realpath(parent)) not in seen
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if is_new and not name.startswith("."))
        files += [Path(parent, name) for name in names if is_new and not name.startswith(".")]
    return sorted(files)


def ids_of(folder: Path, paths: list[Path]) -> list[str]:
    """Each file's id: its name or, if names repeat, its path from the folder, as in `2024/a`."""
    names_differ = len({path.stem for path in paths}) == len(paths)
    return [path.stem if names_differ else path.relative_to(folder).with_suffix("").as_posix() for path in paths]


def _records(folder: Source, paths: list[Path]) -> Iterator[tuple[str, Any]]:
    for own_id, path in zip(ids_of(folder.path, paths), paths, strict=True):
        file = replace(folder, path=path, name=str(path))
        record: Any
        if not file.holds_replies:
            if has_too_many_parts(text := file.text(MAX_LINE_BYTES, "Split it.")):
                raise InputError(f"this {TOO_MANY_PARTS}. Split it.", at=file.name)
            record = parse_json_document(text, file.name)
            record = {ROWS: record} if isinstance(record, list) else record
        elif path.is_file() and path.stat().st_size > MAX_LINE_BYTES:
            record = PredictionRecord(prediction=None, error=f"its file is larger than {MAX_LINE_BYTES >> 20} MiB")
        elif has_too_many_parts(record := file.text(), in_strings_too=True):
            record = PredictionRecord(prediction=None, error=f"its file {TOO_MANY_PARTS}")
        yield file.name, Keyed(own_id, record)
