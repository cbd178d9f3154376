"""The table of documents, with those that have the most mistakes first."""

from typing import Any

import numpy as np
from markupsafe import Markup

from fieldscore.core.judging.table import Table
from fieldscore.core.measures.accuracy import exact
from fieldscore.core.measures.whole_rows import row_invented, row_lost, rows_of
from fieldscore.report.html.exhibits import mistakes_address
from fieldscore.report.html.outcomes import count_outcomes, worst_first
from fieldscore.report.html.page import fitting, render

_MOST_BYTES = 300_000


def _row_counts(table: Table) -> dict[str, int]:
    """How many line items are wrong, lost and invented, under the names that their filter has."""
    assert row_lost.terms and row_invented.terms
    rows = rows_of(table)
    masks = {
        "wrong": rows.paired & ~rows.whole_in_gold,
        "lost": row_lost.terms(table)[0],
        "invented": row_invented.terms(table)[0],
    }
    return {kind: int(np.count_nonzero(mask)) for kind, mask in masks.items()}


def _document(table: Table, name: str) -> dict[str, Any]:
    counts = _row_counts(table) if table.evidence.has_rows else {}
    return {
        "name": name,
        "address": mistakes_address(id=name),
        "outcomes": count_outcomes(table),
        "fields": int(table.scored.sum()),
        "mistakes": int((table.scored & ~table.exact).sum()),
        "exact": exact(table),
        "rows": [(count, mistakes_address(id=name, rows=kind)) for kind, count in counts.items()],
    }


def documents_view(table: Table) -> Markup:
    names = worst_first(table, "id")
    documents = ([_document(table.slice("id", name), name)] for name in names)
    if not (rows := fitting("documents.html", "document_row", documents, _MOST_BYTES)):
        return Markup()
    return render("documents.html", rows=rows, left_out=len(names) - len(rows), has_rows=table.evidence.has_rows)
