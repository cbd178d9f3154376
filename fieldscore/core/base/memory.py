"""Caching what is computed from an object that never changes."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Remembers:
    def remembered(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """The result of `compute`, cached under `key`. Later layers use it in place of a `cached_property`."""
        known = vars(self).setdefault("_remembered", {})
        if key not in known:
            known[key] = compute()
        return known[key]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_remembered": {}}
