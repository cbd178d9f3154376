"""Whether answers occur in their documents. It is measured only with the option `ground`."""

import numpy as np
from numpy.typing import NDArray

from ..judging.table import Table
from ..matching.verdicts import HALLUCINATED, INVALID
from .measure import Terms, rate


@rate(
    title="Ungrounded",
    better="lower",
    unit="value",
    denominator="answered values",
    line=15,
    gloss="of answered values do not occur in the document",
)
def ungrounded(table: Table) -> Terms:
    """Answered values that do not occur in the document. Each item of a list is one value."""
    evidence = table.evidence
    if (places := evidence.places) is None:
        return np.zeros(len(table), bool), np.zeros(len(table), bool)

    def count() -> NDArray[np.intp]:
        return np.array([(each.count(None), len(each)) if each else (0, 0) for each in places], np.intp).reshape(-1, 2)

    lost, sought = evidence.remembered("values sought", count)[table.row].T * table.scored
    # A failed case has these outcomes only when it is taken at its worst, and then its values are made up.
    has_place = evidence.fields.column([bool(f.scalar and f.scalar.has_place) for f in evidence.fields.values], bool)
    imputed = evidence.failed[table.case] & table.has(HALLUCINATED, INVALID) & has_place[table.row]
    return lost + imputed, sought + imputed
