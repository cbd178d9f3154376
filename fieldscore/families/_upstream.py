"""Finding pinned upstream files: in the user's folder, in the cache, or by a verified download."""

import csv
import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fieldscore.core.base.errors import InputError, warn
from fieldscore.families._family import Pin

_TIMEOUT_SECONDS = 30


class AbsentError(InputError):
    """A file that a split needs is missing from the data folder, or holds no cases."""


@dataclass(frozen=True)
class LocalFile:
    pin: Pin
    path: Path
    sha256: str


def find(pin: Pin, data_dir: str | os.PathLike[str] | None) -> LocalFile:
    """Find or download a pinned file. One that differs is used if it is in `data_dir`, and replaced if cached."""
    path = _path(pin, data_dir)
    if data_dir is None:
        if not is_available(pin, None):
            _download(pin, path)
        return LocalFile(pin, path, pin.sha256)
    if not Path(data_dir).expanduser().is_dir():
        raise InputError(f"there is no such folder. Give the one that holds {pin.place}.", at=data_dir)
    if not path.is_file():
        raise AbsentError(f"there is no such file. Save {pin.url} there, or give no data folder.", at=path)
    digest = _sha256(path)
    if digest != pin.sha256:
        warn(f"{path} differs from the pinned upstream file, so scores on it may differ from other people's.")
    return LocalFile(pin, path, digest)


def is_available(pin: Pin, data_dir: str | os.PathLike[str] | None) -> bool:
    """Whether `find` would succeed without a download."""
    return local_digest(pin, None) == pin.sha256 if data_dir is None else _path(pin, data_dir).is_file()


def local_digest(pin: Pin, data_dir: str | os.PathLike[str] | None) -> str | None:
    """The SHA-256 of the local copy of a pinned file, or None if there is no copy."""
    path = _path(pin, data_dir)
    return _sha256(path) if path.is_file() else None


@contextmanager
def blaming_changed_files(name: str, files: list[LocalFile]) -> Iterator[None]:
    """Turn a converter's failure into an `InputError` if a file differs from its pin. Otherwise it is our bug."""
    from zipfile import BadZipFile
    from zlib import error as ZlibError

    malformed = (ValueError, LookupError, TypeError, AttributeError, SyntaxError, ArithmeticError, EOFError)
    try:
        yield
    except InputError:
        raise
    except (*malformed, RecursionError, BadZipFile, ZlibError, csv.Error) as error:
        suspects = [file for file in files if file.sha256 != file.pin.sha256]
        if not suspects:
            raise
        raise InputError(
            f"this cannot be read as {name} data ({type(error).__name__}: {str(error)[:120]}). Replace it with "
            f"{' and '.join(file.pin.url for file in suspects)}.",
            at=" or ".join(str(file.path) for file in suspects),
        ) from error


def _path(pin: Pin, data_dir: str | os.PathLike[str] | None) -> Path:
    if data_dir is not None:
        return Path(data_dir).expanduser() / pin.place
    from platformdirs import user_cache_dir

    return Path(os.environ.get("TYPED_EXTRACTION_CACHE") or user_cache_dir("typed-extraction")).expanduser() / pin.place


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(pin: Pin, path: Path) -> None:
    """Download a file. pooch checks its hash before moving it to `path`, so a bad download leaves nothing."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=_TIMEOUT_SECONDS, chunk_size=1 << 18)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        pooch.retrieve(pin.url, f"sha256:{pin.sha256}", path.name, path.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        problem = str(error) if isinstance(error, OSError) else "what arrived does not have the pinned SHA-256"
        raise InputError(
            f"the download failed ({problem}) and nothing was kept. "
            f"Try again, or save the file as DIR/{pin.place} and pass --data-dir DIR.",
            at=pin.url,
        ) from error
