"""Results of version 1, whose measures leave failed cases out, with those cases counted at their worst."""

from typing import Any

from fieldscore.core.measures.measure import MEASURES

# A failed case earns nothing in these, or they are about the requests and not the answers.
_KEPT = (
    *("exact", "partial", "macro_exact", "macro_family_exact", "macro_family_exact_present", "macro_case_exact"),
    *("exact_present", "recall", "case_exact", "failed", "row_recall"),
    *("cost_per_1000", "latency_median", "latency_p95"),
)


def measures_at_worst(stored: dict[str, Any]) -> dict[str, Any]:
    """The measures as version 2 has them. One that the stored measures do not determine is None."""
    if not stored["failed"]:
        return stored
    unknown = {name: None for name, measure in MEASURES.items() if measure.better and name not in _KEPT}
    has_line_items = stored["row_recall"] is not None or stored["row_precision"] is not None
    if has_line_items or stored["null_share"] is None or stored["exact"] is None:
        return stored | unknown
    return stored | unknown | {name: min(max(share, 0.0), 1.0) for name, share in _worked_out(stored).items()}


def _worked_out(stored: dict[str, Any]) -> dict[str, float]:
    """The worst-case measures that follow from the stored ones. Each quantity is a share of all fields."""
    failed, nulls, invented = stored["failed"], stored["null_share"], stored["hallucination"] or 0
    values = 1 - nulls
    right = (stored["recall"] or 0) * values
    right_nulls = stored["exact"] - right
    found = {"precision": 0.0, "f1": 0.0}
    if right and stored["precision"] and stored["f1"]:
        found["precision"] = right / (right / stored["precision"] + failed)
        found["f1"] = right / (right / stored["f1"] + failed / 2)
    if nulls:
        found["hallucination"] = 1 - right_nulls / nulls
    if values:
        # If every null that was answered was invented, the number of those is lost, so all failures may be values.
        failed_nulls = nulls - right_nulls / (1 - invented) if invented < 1 else 0
        failed_values = min(failed - failed_nulls, values)
        found["miss"] = ((stored["miss"] or 0) * (values - failed_values) + failed_values) / values
    return found
