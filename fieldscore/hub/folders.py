"""Putting the repositories' files in a folder."""

import contextlib
from pathlib import Path

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.wording import listed
from fieldscore.files import replacing
from fieldscore.hub.repository import MANIFEST, Changes, Repository, compare, digests, recorded_digests


def write_folders(root: Path, repositories: list[Repository], *, overwrite: bool) -> None:
    """Bring `root/dataset` and `root/space` up to date. Nothing is written unless both can be."""
    plans = [(root / each.kind, each, _changes(root / each.kind, each)) for each in repositories]
    for folder, _, changes in plans:
        if changes.overwritten and not overwrite:
            raise InputError(
                f"{listed(changes.overwritten)} would be overwritten, and no export wrote what is there. "
                "Choose another folder, or pass --overwrite.",
                at=folder,
            )
    for folder, repository, changes in plans:
        for path in changes.deleted:
            (folder / path).unlink()
            with contextlib.suppress(OSError):  # The folder stays if anything else is in it.
                (folder / path).parent.rmdir()
        for path in changes.written:
            with replacing(folder / path) as scratch:
                scratch.write_bytes(repository.files[path])


def _changes(folder: Path, repository: Repository) -> Changes:
    recorded = recorded_digests((folder / MANIFEST).read_bytes() if (folder / MANIFEST).is_file() else None)
    paths = (path for path in {*repository.files, *recorded} if (folder / path).exists())
    present = {path: digests((folder / path).read_bytes())["sha256"] for path in paths}
    return compare(repository.files, present, recorded)
