"""Columns whose many rows hold few distinct values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Coded(Generic[Value]):
    """Each row's value, as a position in `values`."""

    codes: NDArray[Any]
    values: Sequence[Value]

    def __getitem__(self, row: int) -> Value:
        return self.values[self.codes[row]]

    def column(self, of_each_value: Sequence[Any], dtype: DTypeLike) -> NDArray[Any]:
        """Something that is known for each distinct value, for every row."""
        return np.array(of_each_value, dtype).take(self.codes)


class Coder(dict[Value, bytes]):
    """Builds a `Coded` from blocks of rows. Codes are kept as bytes, which join sooner than numbers convert."""

    def __init__(self) -> None:
        self._values: list[Value] = []
        self._codes = bytearray()

    def __missing__(self, value: Value) -> bytes:
        code = self[value] = len(self._values).to_bytes(4, "little")
        self._values.append(value)
        return code

    def add(self, values: Iterable[Value]) -> None:
        self._codes += b"".join(map(self.__getitem__, values))

    def coded(self) -> Coded[Value]:
        return Coded(np.frombuffer(self._codes, "<i4"), self._values)
