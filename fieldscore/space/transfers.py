"""Visitors' files on their way in and out."""

import json
import secrets
from pathlib import Path
from typing import Any

from gradio.utils import get_upload_folder

from fieldscore.core.base.errors import InputError
from fieldscore.files import write_text
from fieldscore.readers import Upload
from fieldscore.space.advice.file_kinds import check_kind
from fieldscore.space.advice.wording import DOCUMENT

KEPT_SECONDS = 3600
Given = str | list[str] | None  # What Gradio passes for a file input.


def paths(given: Given) -> list[Path]:
    return [Path(name) for name in ([given] if isinstance(given, str) else given or []) if name]


def uploaded(given: Given, role: str) -> Upload:
    """A box's one file, checked."""
    if not (found := paths(given)):
        raise InputError("there is no file. Upload one.", at=role)
    if len(found) > 1:
        raise InputError(f"this box takes one file, but has {len(found)}. Upload the right one alone.", at=role)
    check_uploaded(path := found[0], role)
    if role != DOCUMENT:
        check_kind(path, role)
    return Upload(path, path.name)


def check_uploaded(path: Path, role: str) -> None:
    """Gradio would also accept the folder of all uploads, which must never be read."""
    if not (path.is_file() and path.resolve().is_relative_to(Path(get_upload_folder()).resolve())):
        raise InputError("this is not an uploaded file, or it has expired. Upload it again.", at=role)


def json_download(name: str, document: Any) -> Path:
    path = outbox() / name
    write_text(path, json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n")
    return path


def outbox() -> Path:
    """A new folder with a name that cannot be guessed. Gradio serves, and later deletes, the files that it is given."""
    folder = Path(get_upload_folder()) / secrets.token_hex(32)
    folder.mkdir(parents=True)
    return folder
