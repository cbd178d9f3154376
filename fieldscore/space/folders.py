"""Uploads as the folders that they came from. A browser sends only the files."""

import shutil
from collections.abc import Collection
from pathlib import Path

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.json_text import parse_json
from fieldscore.core.base.keyed import RECORD_KEYS
from fieldscore.core.inputs.file_names import cuts, pair_names
from fieldscore.readers import Upload
from fieldscore.space.advice.file_kinds import check_kind
from fieldscore.space.guard import MAX_UPLOAD_BYTES, TOO_LARGE
from fieldscore.space.transfers import Given, check_uploaded, paths, uploaded


def data_files(given: Given) -> list[Path]:
    """A box's files, without a README that came along with them."""
    files = paths(given)
    return [file for file in files if file.stem.lower() != "readme" or file.suffix == ".json"] or files


def source(given: Given, role: str, scratch: Path, *, as_folder: bool = False) -> Upload | Path:
    """What to read: the one file or, of several, a folder made in `scratch`."""
    files = data_files(given)
    if len(files) < 2 and not (files and as_folder):
        return uploaded(list(map(str, files)), role)
    for file in files:
        check_uploaded(file, role)
    if sum(file.stat().st_size for file in files) > MAX_UPLOAD_BYTES:
        raise InputError(f"together these files are {TOO_LARGE}", at=role)
    if len({file.name for file in files}) < len(files):
        raise InputError("two of these files have the same name. Name each by its case's id.", at=role)
    _check_kinds([file for file in files if file.suffix.lower() == ".json"] or files, role)
    folder = scratch / role
    folder.mkdir(exist_ok=True)
    for file in files:
        shutil.copyfile(file, folder / file.name)
    return folder


def _check_kinds(files: list[Path], role: str) -> None:
    """Refuse the files only if all are of the wrong kind, since a folder's reader passes over strays."""
    for file in files:
        try:
            return check_kind(file, role)
        except InputError:
            if file is files[-1]:
                raise
    return None


def stems(given: Given) -> list[str]:
    return [file.stem for file in data_files(given)]


def _one_case(given: Given) -> tuple[Path, bool] | None:
    """The box's only file, if it is JSON that may be one case, and whether it holds an array."""
    files = data_files(given)
    if len(files) != 1 or files[0].suffix.lower() != ".json":
        return None
    text = files[0].read_text(encoding="utf-8-sig", errors="replace")
    rows = parse_json(text) if text.lstrip().startswith("[") else None
    has_records = any(isinstance(row, dict) and row.keys() & RECORD_KEYS for row in rows or ())
    return None if has_records else (files[0], rows is not None)


def is_named_for(given: Given, ids: Collection[str]) -> bool:
    """Whether the box has one file, named for one of these cases."""
    if not ids or not (found := _one_case(given)):
        return False
    stem = found[0].stem
    return stem in ids or stem in pair_names(ids, [stem], stem).names.values()


def are_one_table(gold: Given, system: Given) -> bool:
    """Whether two files have one name, so came from two folders, and the gold is an array whose items have no ids."""
    names = [[file.name for file in data_files(given)] for given in (gold, system)]
    return names[0] == names[1] and bool((found := _one_case(gold)) and found[1])


def system_name(given: Given, otherwise: str) -> str:
    """The file's name or, of several, the suffix that their names share, as `large` in `invoice_large.json`."""
    if len(files := data_files(given)) < 2:
        return files[0].name if files else otherwise
    shared = (end for _, end in cuts(files[0].stem) if end and all(file.stem.endswith(end) for file in files))
    return next(shared, f" {otherwise}")[1:]
