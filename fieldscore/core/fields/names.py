"""The keys that answer a schema's fields, however they are spelt."""

from collections.abc import Collection, Iterator
from functools import lru_cache

from ..base.values import spelling

_OUR_KEYS = frozenset({"id", "custom_id", "prediction", "error"})  # A field named `ID` leaves the case its `id`.
cached_spelling = lru_cache(maxsize=4096)(spelling)


class AnswerKeys(Collection[str]):
    """Holds `due_date` if it holds `Due Date`."""

    def __init__(self, names: Collection[str]) -> None:
        self._names, self._spellings = names, frozenset(map(cached_spelling, names))

    def __contains__(self, key: object) -> bool:
        return key in self._names or (key not in _OUR_KEYS and cached_spelling(str(key)) in self._spellings)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
