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


@rate(
    title="False citations",
    better="lower",
    unit="answer",
    denominator="answers with a citation",
    line=16,
    gloss="of cited answers are not borne out by the document",
)
def false_citation(table: Table) -> Terms:
    """Cited answers whose quote, page or box the document does not bear out."""
    evidence = table.evidence
    if not (checked := evidence.false_citations):
        return np.zeros(len(table), bool), np.zeros(len(table), bool)

    def by_row() -> NDArray[np.bool_]:
        found = np.zeros((2, len(evidence.case_of_row)), bool)
        found[0, list(checked)], found[1, list(checked)] = list(checked.values()), True
        return found

    false, cited = evidence.remembered("false citations", by_row)[:, table.row] & table.scored
    return false, cited
