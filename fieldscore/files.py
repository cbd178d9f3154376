"""Writing files whole or not at all. Which files may be replaced is for `outputs` to say."""

import errno
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir

from fieldscore.core.base.errors import InputError
from fieldscore.partial_files import is_partial, partial_file

_OPEN_STREAM = re.compile(r"/dev/std(?:out|err)|/(?:dev|proc/\w+)/fd/\d+")


def _is_step_summary(path: Path) -> bool:
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    return bool(summary) and os.path.realpath(path) == os.path.realpath(summary or "")


def is_stream(path: Path) -> bool:
    """Whether others write there too, so that we add to it: a pipe, a device, or a GitHub step's summary."""
    is_special = path.exists() and not (path.is_file() or path.is_dir())
    return is_special or bool(_OPEN_STREAM.fullmatch(os.path.abspath(path))) or _is_step_summary(path)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block ends without an error."""
    target = Path(path)
    if target.is_dir():
        raise InputError("this is a folder. Give the name of a file to write.", at=path)
    writing = _appending(target) if is_stream(target) else _renaming(Path(os.path.realpath(target)))
    with naming_errors(path), writing as scratch:
        yield scratch


@contextmanager
def naming_errors(path: str | os.PathLike[str]) -> Iterator[None]:
    """Name this output in the system's error, which names no file when a write fails, or only a partial one."""
    try:
        yield
    except OSError as error:
        if error.errno is None or (error.filename is not None and not is_partial(Path(str(error.filename)).name)):
            raise
        raise OSError(error.errno, os.strerror(error.errno), os.fspath(path)) from error
    except Exception as error:
        # With lxml installed, openpyxl writes through it, and it gives only the error's name, as in IO_ENOSPC.
        if type(error).__name__ != "SerialisationError" or not str(error).startswith("IO_"):
            raise
        code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
        raise OSError(code, os.strerror(code), os.fspath(path)) from error


@contextmanager
def _appending(target: Path) -> Iterator[Path]:
    with partial_file(Path(gettempdir(), "output"), 0o600) as scratch:
        yield scratch
        with scratch.open("rb") as written, target.open("ab") as stream:
            if _is_step_summary(target) and target.stat().st_size:
                stream.write(b"\n\n")  # Or Markdown would run our table into the paragraph before it.
            shutil.copyfileobj(written, stream)


@contextmanager
def _renaming(target: Path) -> Iterator[Path]:
    target.parent.mkdir(parents=True, exist_ok=True)
    earlier = target.stat() if target.exists() else None
    # What replaces a private file is never open to others.
    with partial_file(target, 0o600 if earlier else 0o666) as scratch:
        yield scratch
        if earlier:
            with suppress(OSError, AttributeError):  # Not everyone may give a file away, and Windows has no chown.
                os.chown(scratch, -1, earlier.st_gid)
                os.chown(scratch, earlier.st_uid, -1)
            scratch.chmod(earlier.st_mode)
        scratch.replace(target)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8, whole or not at all. Half of a surrogate pair, which JSON can carry, is written as its escape."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
