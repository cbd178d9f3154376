"""Columns whose many rows hold few distinct values."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Categorical(Generic[Value]):
    """Each row's value, as a position in `values`."""

    codes: NDArray[Any]
    values: Sequence[Value]

    @classmethod
    def of(cls, rows: list[Value]) -> "Categorical[Value]":
        """Encode a list. Values are numbered in the order in which they first appear."""
        code_of: dict[Value, int] = defaultdict(itertools.count().__next__)
        return cls(np.fromiter(map(code_of.__getitem__, rows), np.int32, len(rows)), list(code_of))

    def __getitem__(self, row: int) -> Value:
        return self.values[self.codes[row]]

    def column(self, of_each_value: Sequence[Any], dtype: DTypeLike) -> NDArray[Any]:
        """A column for all rows, from an entry for each distinct value."""
        return np.array(of_each_value, dtype).take(self.codes)
