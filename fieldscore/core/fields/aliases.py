"""The one table of the keys that name a record's fields, for answers and gold alike."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any

from ..base.paths import ABSENT, follow, steps_of
from ..base.values import spelling

PREDICTION_KEYS = frozenset({"id", "custom_id", "prediction", "error"})  # A field named `ID` does not take `id`.
_OPAQUE = re.compile(r"f-[0-9a-f]{20}")
cached_spelling = lru_cache(maxsize=4096)(spelling)


@lru_cache(maxsize=1 << 15)
def opaque_name(key: str) -> str:
    """A hashed name, for a field whose key would give its answer away. A prediction may still use the key.

    The form is fixed, since stored predictions rest on it.

    >>> opaque_name("abc")
    'f-ba7816bf8f01cfea4141'
    """
    return f"f-{sha256(key.encode('utf-8', 'surrogatepass')).hexdigest()[:20]}"


class Aliases(Collection[str]):
    """Iterates over the fields' names, and contains every key that answers one.

    That is the name, the key of its `from` option or the first of its path, a pydantic alias, the key behind an opaque
    name, and the name in another case or spacing.
    """

    def __init__(
        self, names: Collection[str], others: Mapping[str, str] | None = None, sources: Mapping[str, str] | None = None
    ) -> None:
        self._names, self._others, self.sources = names, others or {}, sources or {}

    @cached_property
    def _exact(self) -> dict[str, str]:
        forms = {unicodedata.normalize(form, name): name for name in self._names for form in ("NFC", "NFD")}
        return forms | {key: name for key, name in self._others.items() if name in self._names}

    @cached_property
    def _by_spelling(self) -> dict[str, str | None]:
        """The field that each normalised spelling names, or None where it could be two."""
        names: dict[str, str | None] = {}
        for name in self._names:
            spelt = cached_spelling(name)
            names[spelt] = None if spelt in names else name
        return names

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        return {path: steps for path in self.sources.values() if len(steps := steps_of(path)) > 1}

    @cached_property
    def path_starts(self) -> set[str]:
        """The keys at which the paths in `from` options start."""
        return {steps[0] for steps in self._paths.values()}

    @cached_property
    def _are_opaque(self) -> bool:
        return all(map(_OPAQUE.fullmatch, self._names))

    def field_for(self, key: Any, *, loosely: bool = True) -> str | None:
        """The name of the field that a key answers, ignoring `from`. With `loosely`, case and spacing may differ."""
        if not isinstance(key, str):
            return None
        if key in self._names:
            return key
        if self._are_opaque:
            return name if (name := opaque_name(key)) in self._names else None
        return self._exact.get(key) or (self._by_spelling.get(cached_spelling(key)) if loosely else None)

    def __contains__(self, key: object) -> bool:
        if key in self._names or key in self.sources.values():
            return True
        return key not in PREDICTION_KEYS and (key in self.path_starts or self.field_for(key) is not None)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def with_paths(self, given: dict[Any, Any]) -> dict[Any, Any]:
        """The values, and under each path of a `from` what it leads to. A key that is spelt like the path wins."""
        if self.path_starts.isdisjoint(given):
            return given
        keys = {self.sources[name] for name in self.taken_from(given)}
        found = {path: follow(given, steps) for path, steps in self._paths.items() if path not in keys}
        return given | {path: value for path, value in found.items() if value is not ABSENT}

    def taken_from(self, given: Mapping[Any, Any]) -> dict[str, Any]:
        """For each field with `from`, the key that it names, if that is among those given."""
        spelt = {cached_spelling(key): key for key in given if isinstance(key, str)} if self.sources else {}
        keys = {name: key if key in given else spelt.get(cached_spelling(key)) for name, key in self.sources.items()}
        return {name: key for name, key in keys.items() if key is not None}

    def named(self, given: dict[Any, Any], taken: Mapping[str, Any], *, loosely: bool = True) -> dict[Any, Any]:
        """The values under their fields' names. `taken` is what `taken_from` found. Other keys stay as they are."""
        named = {
            key: value
            for key, value in given.items()
            if key not in taken.values() or (key in self._names and key not in self.sources)
        } | {name: given[key] for name, key in taken.items()}
        found: dict[str, dict[Any, Any]] = {}
        for key in [key for key in named if key not in self._names]:
            value = named[key]
            members = {key: value}
            if loosely and isinstance(value, dict) and self.field_for(key) is None:
                # `{"vendor": {"name": …}}` answers the column `Vendor Name`.
                inner = {f"{key}.{name}": member for name, member in value.items()}
                if any(map(self.field_for, inner)):
                    del named[key]
                    named |= (members := inner)
            for each in members:
                if (name := self.field_for(each, loosely=loosely)) and (name == each or named.get(name) is None):
                    found.setdefault(name, {})[each] = named.pop(each)
        # Two keys for one field stay together, which makes it invalid. Left out, they would pass for a null.
        return named | {name: next(iter(keys.values())) if len(keys) == 1 else keys for name, keys in found.items()}
