"""A repository's files, and what putting them among files that are already there would change.

Each repository carries a manifest of the files that we wrote. A file is ours to replace or delete only while its
content is still what the manifest says.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

MANIFEST = "export.json"
STATIC = "static"  # The Hub's name for a Space that only serves files.
_AUTHOR = "typed-extraction"

Files = dict[str, bytes]


@dataclass(frozen=True)
class Repository:
    """A repository's files. `kind` is "dataset" or "space", and `record` is the rest of its manifest."""

    kind: str
    files: Files
    record: dict[str, Any]


@dataclass(frozen=True)
class Changes:
    """Paths by what happens to them. `updated` and `deleted` are ours; `overwritten` and `kept` are somebody else's."""

    added: list[str]
    updated: list[str]
    overwritten: list[str]
    deleted: list[str]
    unchanged: list[str]
    kept: list[str]

    @property
    def written(self) -> list[str]:
        """The paths to write. The manifest is last, so that it never lists a file that is not there yet."""
        return sorted((*self.added, *self.updated, *self.overwritten), key=lambda path: (path == MANIFEST, path))


def digests(content: bytes) -> dict[str, str]:
    """Both digests that the Hub uses: SHA-256 for a large file, and the git blob id for any other."""
    blob = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False)
    return {"sha256": hashlib.sha256(content).hexdigest(), "git_blob": blob.hexdigest()}


def with_manifest(kind: str, files: Files, **record: Any) -> Repository:
    listing = {path: digests(files[path]) for path in sorted(files)}
    manifest = json.dumps({"written_by": _AUTHOR, **record, "files": listing}, indent=1) + "\n"
    return Repository(kind, files | {MANIFEST: manifest.encode()}, record)


def recorded_digests(manifest: bytes | None) -> dict[str, set[str]]:
    """The digests of each file that an earlier export wrote. A manifest that is not ours records none."""
    if manifest is None:
        return {}
    try:
        record = json.loads(manifest)
        if record["written_by"] != _AUTHOR:
            return {}
        listing = {path: set(known.values()) for path, known in record["files"].items() if _is_inside(path)}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}
    return listing | {MANIFEST: set(digests(manifest).values())}


def compare(files: Files, present: Mapping[str, str], recorded: Mapping[str, set[str]]) -> Changes:
    """What writing `files` would change. `present` has either digest of each existing file."""
    changes = Changes([], [], [], [], [], [])
    for path in sorted({*files, *present}):
        is_ours = present.get(path) in recorded.get(path, ())
        if path not in present:
            changes.added.append(path)
        elif path not in files:
            (changes.deleted if is_ours else changes.kept).append(path)
        elif present[path] in digests(files[path]).values():
            changes.unchanged.append(path)
        else:
            (changes.updated if is_ours else changes.overwritten).append(path)
    return changes


def _is_inside(path: str) -> bool:
    return not (PurePosixPath(path).is_absolute() or ".." in path or "\\" in path or ":" in path)
