"""Visitors' files on their way in and out."""

import json
import secrets
import shutil
from pathlib import Path
from typing import Any

from gradio.utils import get_upload_folder

from fieldscore.core.base.errors import InputError
from fieldscore.files import write_text
from fieldscore.readers import Upload
from fieldscore.space.advice.file_kinds import check_kind
from fieldscore.space.advice.wording import DOCUMENT
from fieldscore.space.guard import MAX_UPLOAD_BYTES, TOO_LARGE

KEPT_SECONDS = 3600
Given = str | list[str] | None  # What Gradio passes for a file input.


def paths(given: Given) -> list[Path]:
    return [Path(name) for name in ([given] if isinstance(given, str) else given or []) if name]


def uploaded(given: Given, role: str) -> Upload:
    """A box's one file, checked. Gradio would also accept the folder of all uploads, which must never be read."""
    if not (found := paths(given)):
        raise InputError("there is no file. Upload one.", at=role)
    if len(found) > 1:
        raise InputError(f"this box takes one file, but has {len(found)}. Upload the right one alone.", at=role)
    path = found[0]
    if not (path.is_file() and path.resolve().is_relative_to(Path(get_upload_folder()).resolve())):
        raise InputError("this is not an uploaded file, or it has expired. Upload it again.", at=role)
    if role != DOCUMENT:
        check_kind(path, role)
    return Upload(path, path.name)


def source(given: Given, role: str, scratch: Path) -> Upload | Path:
    """What to read: the one file or, of several, a folder made in `scratch`."""
    uploads = [uploaded(str(path), role) for path in paths(given)] or [uploaded(None, role)]
    if len(uploads) == 1:
        return uploads[0]
    files = [Path(upload.path) for upload in uploads]
    if sum(file.stat().st_size for file in files) > MAX_UPLOAD_BYTES:
        raise InputError(f"together these files are {TOO_LARGE}", at=role)
    suffixes = {file.suffix.lower() for file in files}
    if suffixes not in ({".json"}, {".txt"}, {".md"}) or len({file.name for file in files}) < len(files):
        raise InputError(
            "several files are read as a folder, with a .json file (or a reply in .txt) for each case. "
            "Upload only those, each with its own name, or one file that holds every case.",
            at=role,
        )
    folder = scratch / role
    folder.mkdir(exist_ok=True)
    for file in files:
        shutil.copyfile(file, folder / file.name)
    return folder


def json_download(name: str, document: Any) -> Path:
    path = outbox() / name
    write_text(path, json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n")
    return path


def outbox() -> Path:
    """A new folder with a name that cannot be guessed. Gradio serves, and later deletes, the files that it is given."""
    folder = Path(get_upload_folder()) / secrets.token_hex(32)
    folder.mkdir(parents=True)
    return folder
