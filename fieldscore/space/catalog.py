"""The benchmark's cases: from the published dataset on the Hub, and elsewhere from what is on the disk."""

import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from fieldscore import families
from fieldscore.core.base.errors import GOLD, InputError, reading, warn
from fieldscore.core.base.wording import show, suggest
from fieldscore.families._family import Offsets
from fieldscore.hub.dataset import OFFSETS_FILE, read_offsets
from fieldscore.space.notices import noticing

GENERATED = "synthetic"
Cases = list[dict[str, Any]]
Read = tuple[Cases, dict[str, Offsets]]  # A split's cases, and their offsets by id.


class Catalog:
    """The families that the app offers. `offered` has each one's splits, and `read` loads the cases of a split."""

    def __init__(self, offered: dict[str, list[str]], read: Callable[[str, str], Read], *folders: Path) -> None:
        self.splits = {GENERATED: families.splits(GENERATED), **offered}
        for group in families.GROUPS:
            whole = [
                split
                for split in families.splits(group)
                if all(split in offered.get(member.name, ()) for member in families.members(group, split))
            ]
            if whole:
                self.splits[group] = whole

        @cache
        def load(name: str, split: str) -> tuple[Read, list[str]]:
            with noticing({}, *folders) as notices:
                found = _converted(None, name, split) if name == GENERATED else read(name, split)
            if notices.error:
                raise InputError(notices.error)
            return found, notices.warnings

        self._load = load

    @reading(GOLD)
    def cases(self, name: str, split: str) -> Cases:
        """A split's cases, which are shared and must not be changed. Their warnings are repeated on each call."""
        if name not in self.splits:
            raise InputError(f"There is no family called {show(name)} here. {suggest(name, self.splits)}")
        if split not in self.splits[name]:
            raise InputError(f"{name} has no split called {show(split)} here. {suggest(split, self.splits[name])}")
        every: Cases = []
        for member in families.members(name, split):
            (cases, _), warnings = self._load(member.name, split)
            every += cases
            for warning in warnings:
                warn(warning)
        return every

    def offsets(self, case: dict[str, Any], split: str) -> Offsets:
        """Where the source of one of a split's `cases` puts its gold."""
        (_, offsets), _ = self._load(case["family"], split)
        return offsets.get(case["id"], {})


def open_catalog() -> Catalog:
    """The catalog of the Hub's dataset that has this Space's id, or else of the local data."""
    if dataset := os.environ.get("SPACE_ID"):
        return _published(dataset)
    folder = os.environ.get("TYPED_EXTRACTION_DATA")
    return _local(Path(folder).expanduser() if folder else None)


def _offered(has: Callable[[str, str], bool]) -> dict[str, list[str]]:
    names = (name for name in families.FAMILY_NAMES if name != GENERATED)
    found = {name: [split for split in families.splits(name) if has(name, split)] for name in names}
    return {name: splits for name, splits in found.items() if splits}


def _converted(folder: Path | None, name: str, split: str) -> Read:
    conversion = families.convert(families.family(name), split, folder)
    return conversion.cases, conversion.offsets


def _local(folder: Path | None) -> Catalog:
    if folder is not None and not folder.is_dir():
        raise InputError("there is no such folder. Correct TYPED_EXTRACTION_DATA, or unset it.", at=folder)
    at_hand = cache(lambda split: families.available(split=split, data_dir=folder))
    return Catalog(
        _offered(lambda name, split: name in at_hand(split)),
        partial(_converted, folder),
        *filter(None, [folder]),
    )


def _published(dataset: str) -> Catalog:
    import pyarrow.parquet
    from huggingface_hub import HfApi

    hub = HfApi()

    def read(name: str, split: str) -> Read:
        fetch = partial(hub.hf_hub_download, dataset, repo_type="dataset")
        beside = OFFSETS_FILE.format(family=name, split=split)
        try:
            path = fetch(f"{name}/{split}.parquet")
            offsets = read_offsets(Path(fetch(beside)).read_bytes()) if beside in files else {}
        except OSError as error:
            raise InputError(f"{name} could not be fetched from the Hub. Try again later.", at=dataset) from error
        return pyarrow.parquet.read_table(path).to_pylist(), offsets

    try:
        files = set(hub.list_repo_files(dataset, repo_type="dataset"))
    # A copy of the Space has no dataset of its own, and the Hub may be down. Uploads must work all the same.
    except Exception as error:
        warn(f"Only {GENERATED} is offered, because the dataset {dataset} could not be listed: {error}")
        files = set()
    return Catalog(_offered(lambda name, split: f"{name}/{split}.parquet" in files), read)
