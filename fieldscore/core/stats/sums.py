"""A rate's numerator and denominator, summed by document. Intervals and tests need nothing else of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..judging.evidence import Codes, Floats
from ..judging.table import Table
from ..measures.measure import Measure

_DENSE_CELLS = 4  # For each row. Up to that, counting into every cell is quicker than sorting.


@dataclass(frozen=True)
class Sums:
    """One cell for each pair of a group and a document that counts in it. The rate is the mean of its groups' rates.

    Groups are the families or types of a macro mean. Any other rate has one.
    """

    labels: Sequence[str]
    group: Codes
    document: Codes
    part: Floats
    whole: Floats
    is_count: bool  # Whether each row adds 0 or 1.

    @classmethod
    def of(
        cls,
        document: Codes,
        part: ArrayLike,
        whole: ArrayLike,
        group: Codes | None = None,
        labels: Sequence[str] = ("",),
        is_count: bool = True,
    ) -> "Sums":
        """From rows, of which any number may share a cell."""
        documents = int(document.max(initial=0)) + 1
        cell = document if group is None else group * documents + document
        if len(labels) * documents <= _DENSE_CELLS * len(cell):
            cells = np.arange(len(labels) * documents)
        else:
            cells, cell = np.unique(cell, return_inverse=True)
        parts, wholes = (np.bincount(cell, np.asarray(each, float), len(cells)).astype(float) for each in (part, whole))
        code, kept = np.divmod(cells[wholes > 0], documents)
        present, code = distinct(code)
        return cls([labels[at] for at in present], code, kept, parts[wholes > 0], wholes[wholes > 0], is_count)

    def totals(self) -> tuple[Floats, Floats]:
        """Each group's numerator and denominator."""
        return np.bincount(self.group, self.part).astype(float), np.bincount(self.group, self.whole).astype(float)

    @property
    def rate(self) -> float:
        return float(np.divide(*self.totals()).mean())


def distinct(codes: Codes) -> tuple[Codes, Codes]:
    """The codes that occur, and each one's position among those. It is `np.unique` with no sorting."""
    occurs = np.bincount(codes) > 0
    return np.flatnonzero(occurs), (occurs.cumsum() - 1)[codes]


def share_above(values: Floats, limit: float, table: Table) -> Sums:
    """The rate of values above a limit. Two systems' quantiles are compared by this rate."""
    return Sums.of(table.document, values > limit, ~np.isnan(values))


def sums_of(measure: Measure, table: Table) -> Sums:
    def add_up() -> Sums:
        assert measure.terms
        part, whole = measure.terms(table)
        group, labels = table.column(measure.averaged_over) if measure.averaged_over else (None, [""])
        return Sums.of(table.document, part, whole, group, labels, part.dtype == bool)

    return table.remembered(("sums", measure), add_up)
