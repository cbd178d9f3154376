"""The benchmark's families. Each public module here declares one as `FAMILY`, and is imported when it is asked for."""

import hashlib
import importlib
import json
import os
import pkgutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.wording import show, suggest
from fieldscore.families._family import Family, Offsets, Pin
from fieldscore.families._upstream import AbsentError, blaming_changed_files, find, is_available, local_digest

# Raise this with any change to the cases that a converter writes: caches of converted cases are keyed by it.
VERSION = "2.0.0"
ALL = "all"
FULL = "full"
# The names that stand for several families, with their titles.
GROUPS = {ALL: "The nine core families", FULL: "Every family of real data"}
FAMILY_NAMES = tuple(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))
NAMES = (*FAMILY_NAMES, *GROUPS)
# People quote scores on `all`, so a new family joins `full` only.
_IN_ALL = ("citations", "cuad", "cuad_terms", "sgd", "squad2", "sroie", "tatqa", "timex", "wnut17")
COLUMNS = ("id", "family", "state", "fields", "gold", "tags")

Folder = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Conversion:
    """One converted split. `dropped` counts what was left out by reason, and `unpinned` has changed files' digests."""

    family: Family
    split: str
    cases: list[dict[str, Any]]
    dropped: dict[str, int]
    unpinned: dict[Pin, str]
    offsets: dict[str, Offsets]  # By case's id. They are kept out of the cases, since no score depends on them.


def family(name: str) -> Family:
    """A family's declaration: title, licence, credit and splits. `all` and `full` have none; see `members`."""
    if name not in FAMILY_NAMES:
        remedy = suggest(name, FAMILY_NAMES if name in GROUPS else NAMES)
        raise InputError(f"there is no family called {show(name)}. {remedy}")
    return importlib.import_module(f"{__name__}.{name}").FAMILY


def splits(name: str) -> list[str]:
    """The splits that a name offers, `test` first."""
    return list(dict.fromkeys(split for member in _families_in(name) for split in member.splits))


def members(name: str, split: str = "test") -> list[Family]:
    """The families of a name that have this split. Only `all` and `full` have more than one."""
    found = [member for member in _families_in(name) if split in member.splits]
    if not found:
        raise InputError(f"{name} has no split called {show(split)}. {suggest(split, splits(name))}")
    return found


def available(*, split: str = "test", data_dir: Folder = None) -> list[str]:
    """The names that load with no download, because their files are in `data_dir` or, without one, in the cache."""
    return [
        name
        for name in NAMES
        if split in splits(name)
        and all(is_available(pin, data_dir) for member in members(name, split) for pin in member.splits[split])
    ]


def load_cases(name: str, *, split: str = "test", data_dir: Folder = None) -> list[dict[str, Any]]:
    """A family's cases, or those of `all` or `full`, as plain dicts in the long form.

    Upstream files are read from `data_dir/<family>/`. Without `data_dir` they are downloaded once, into the folder
    that TYPED_EXTRACTION_CACHE names or else the user's cache folder.
    """
    return [case for member in members(name, split) for case in convert(member, split, data_dir).cases]


def convert(member: Family, split: str, data_dir: Folder) -> Conversion:
    """Find the upstream files of one split and turn them into cases."""
    files = [find(pin, data_dir) for pin in member.splits[split]]
    dropped: Counter[str] = Counter()
    with blaming_changed_files(member.name, files):
        cases = list(_with_family(member.name, member.convert([file.path for file in files], split, dropped)))
    if not cases:
        raise AbsentError(f"there are no {member.name} cases in it. Use the upstream file.", at=files[0].path)
    unpinned = {file.pin: file.sha256 for file in files if file.sha256 != file.pin.sha256}
    offsets = {case["id"]: own for case in cases if (own := case.pop("offsets", None))}
    return Conversion(member, split, cases, dict(sorted((+dropped).items())), unpinned, offsets)


def as_row(case: dict[str, Any]) -> dict[str, str]:
    """A case as a dataset's row, with its objects as JSON text."""
    return {
        key: case[key] if isinstance(case[key], str) else json.dumps(case[key], ensure_ascii=False) for key in COLUMNS
    }


def fingerprint(name: str, data_dir: Folder) -> str:
    """A digest that changes whenever one of a name's files in `data_dir` changes, appears or goes."""
    pins = dict.fromkeys(pin for member in _families_in(name) for pins in member.splits.values() for pin in pins)
    return hashlib.sha256(repr([local_digest(pin, data_dir) for pin in pins]).encode()).hexdigest()[:16]


def _families_in(name: str) -> list[Family]:
    if name == FULL:
        return [member for member in map(family, FAMILY_NAMES) if not member.generated]
    return [family(member) for member in (_IN_ALL if name == ALL else [name])]


def _with_family(name: str, cases: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Give each case its family, and put that in front of its id so that ids are unique across families."""
    seen = set()
    for case in cases:
        key = case.pop("id")
        if key in seen:
            raise ValueError(f"the id {show(key)} occurs twice")
        seen.add(key)
        yield {"id": f"{name}/{key}", "family": name, **case}
