"""A review threshold in the terminal."""

from collections.abc import Iterator

from fieldscore.core.base.wording import percent
from fieldscore.core.stats.threshold import Threshold
from fieldscore.report.terminal.layout import Cells, figures, print_view, table, text


def print_threshold(found: Threshold, signature: str, note: str | None = None) -> None:
    headings = ["Threshold", f"{found.unit.capitalize()}s accepted", "Wrong among those"]
    points = [(str(point.threshold), percent(point.coverage), percent(point.error)) for point in found.trade_off]
    trade_off = table(headings, points, ">>>", "Seen in this data, and no promise") if points else None
    message = text(found.message, "bold" if found.coverage and not found.fields_over_target else "bold yellow")
    shown = figures(list(_rows(found))) if points and found.coverage else trade_off
    print_view([shown, text(note) if note else None], text(signature, "dim"), message)


def _rows(found: Threshold) -> Iterator[Cells]:
    for kind, threshold in (("values", found.value_threshold), ("nulls", found.null_threshold)):
        rule = ("none", "review them all") if threshold is None else (str(threshold), "accept this confidence or more")
        yield f"Threshold for {kind}", *rule
    yield f"{found.unit.capitalize()}s accepted", percent(found.coverage), ""
    bound = f"at most {percent(found.error_bound)}, with {found.level * 100:g}% confidence"
    yield "Wrong among those", percent(found.error), bound
    for kind, error in (("values", found.value_error), ("nulls", found.null_error)):
        if error is not None:
            yield f"Wrong among {kind}", percent(error), f"accepted {kind} alone"
    if found.unit == "field":
        yield "Fields to review", percent(found.fields_to_review), "a lower confidence, or none"
    yield "Documents to review", percent(found.cases_to_review), "any field to review"
