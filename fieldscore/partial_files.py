"""The hidden files in which outputs are written, and the clearing of those that a killed command left.

Each has a lock file beside it, which the system releases if the command is killed. The lock is not on the file itself,
since that would keep Windows from renaming it, and a Windows share from writing to it.
"""

import os
import re
import secrets
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_PREFIX, _LOCK = ".typed-extraction-partial-", ".lock"
_NAME = re.compile(rf"{re.escape(_PREFIX)}([0-9a-f]{{8}})(.+)", re.DOTALL)


def is_partial(name: str) -> bool:
    """Whether this names a partial file or its lock. Ours hold a checksum, so a copy named after one is not ours."""
    parts = _NAME.fullmatch(name)
    return parts is not None and parts[1] in (_checksum(parts[2]), _checksum(parts[2].removesuffix(_LOCK)))


def _checksum(text: str) -> str:
    return f"{zlib.crc32(os.fsencode(text)):08x}"


@contextmanager
def partial_file(target: Path, mode: int) -> Iterator[Path]:
    """A new empty file beside `target`, which is deleted after the block unless it was renamed."""
    clear_abandoned(target.parent)
    while True:
        rest = f"{secrets.token_hex(4)}.{target.name[-45:]}"
        path = target.with_name(f"{_PREFIX}{_checksum(rest)}{rest}")
        lock = path.with_name(path.name + _LOCK)
        try:
            with lock.open("xb") as held:
                if sys.platform != "win32":
                    with suppress(OSError):  # Where there are no locks, nobody can take one to clear the file either.
                        fcntl.flock(held, fcntl.LOCK_EX)
                if lock.exists():  # Or another command cleared it in the moment before it was locked.
                    path.touch(mode, exist_ok=False)
                    yield path
                    return
        finally:
            for each in (path, lock):
                with suppress(OSError):
                    each.unlink()


def clear_abandoned(folder: Path) -> None:
    """Delete the folder's partial files whose locks no command holds. One that cannot be deleted stays."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(_LOCK) and is_partial(entry.name) and entry.is_file(follow_symlinks=False):
                with suppress(OSError):
                    _delete_unless_held(entry.path)
                    os.unlink(entry.path.removesuffix(_LOCK))


def _delete_unless_held(lock: str) -> None:
    """Raises `OSError` if it is held."""
    if sys.platform == "win32":  # There an open file cannot be deleted.
        os.unlink(lock)
        return
    with open(lock, "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.unlink(lock)
