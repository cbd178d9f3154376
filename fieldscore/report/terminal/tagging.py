"""A tagger's result in 80 columns."""

from typing import Any

from rich.table import Table as Grid

from fieldscore.core.base.wording import percent
from fieldscore.core.tagging.intervals import RATES, type_measure
from fieldscore.core.tagging.result import TaggingResult
from fieldscore.report.tagging_text import describe_batches, describe_scheme, largest_types, size_of
from fieldscore.report.terminal.layout import INTERVAL_HEADING, figures, print_view, table, text


def print_tagging(result: TaggingResult, *, batch_size: int) -> None:
    summary = result.summary(intervals=True)
    batches = [accuracy for accuracy in result.batch_accuracy(batch_size) if accuracy is not None]
    parts = [text(", ".join(size_of(summary)), "bold"), _measures(summary), _types(summary)]
    notes = describe_batches(batches, batch_size), describe_scheme(summary["scheme"])
    print_view(parts, *(text(note, "dim") for note in notes))


def _share(rate: float | None) -> str:
    return percent(rate, digits=2)  # As papers quote F1.


def _interval(summary: dict[str, Any], name: str) -> str:
    return " to ".join(percent(end) for end in summary["intervals"][name] or ())


def _measures(summary: dict[str, Any]) -> Grid:
    correct = summary["correct_entities"]
    rows = {
        "entity_f1": ("Entity F1", "exact span and type"),
        "entity_precision": ("Entity precision", f"{correct:,} of {summary['predicted_entities']:,} predicted"),
        "entity_recall": ("Entity recall", f"{correct:,} of {summary['entities']:,} in the gold"),
        "token_accuracy": ("Token accuracy", f"tagging everything O scores {_share(summary['all_o_accuracy'])}"),
    }
    cells = ((title, _share(summary[name]), _interval(summary, name), note) for name, (title, note) in rows.items())
    return figures([INTERVAL_HEADING, *cells], "Entity F1")


def _types(summary: dict[str, Any]) -> Grid | None:
    rows = []
    for kind in largest_types(summary):
        own = summary["by_type"][kind]
        rates = [*(_share(own[name]) for name in RATES), _interval(summary, type_measure("f1", kind))]
        rows.append([kind, f"{own['n']:,}", f"{own['predicted']:,}", *rates])
    headings = ["Type", "Gold", "Tagged", "Precision", "Recall", "F1", "95% interval"]
    return table(headings, rows, "~>>>>>>") if rows else None
