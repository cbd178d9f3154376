"""Runs in which each case has a schema of its own, from outside the gold."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..base.errors import SCHEMA, InputError, reading
from ..base.wording import counted, listed
from ..fields.schema import Schema
from .file_names import pair_names


@dataclass(frozen=True)
class SchemasById:
    """Schemas named by their cases' ids. One that no case needs is never loaded."""

    name: str
    loaders: Mapping[str, Callable[[], Schema]]

    @reading(SCHEMA)
    def of(self, ids: list[str]) -> list[Schema]:
        ids = [unicodedata.normalize("NFC", each) for each in ids]
        loaders = {unicodedata.normalize("NFC", name): load for name, load in self.loaders.items()}
        names = pair_names(ids, loaders, self.name).names
        if lacking := [each for each in ids if names.get(each, each) not in loaders]:
            raise InputError(
                f"no schema for {counted(len(lacking), 'case')}: {listed(lacking)}. "
                "Give each case a file that is named by its id, or give one file as the schema of all.",
                at=self.name,
            )
        return [loaders[names.get(each, each)]() for each in ids]
