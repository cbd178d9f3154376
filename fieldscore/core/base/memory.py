"""Keeping what has been worked out from an object that never changes."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Remembers:
    def remembered(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """As `cached_property`, for what a later layer derives."""
        known = vars(self).setdefault("_remembered", {})
        if key not in known:
            known[key] = compute()
        return known[key]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_remembered": {}}
