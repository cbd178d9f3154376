"""The causes that cost most points, and those that moved since the baseline."""

from collections.abc import Callable

from markupsafe import Markup

from fieldscore.core.base.errors import Notice
from fieldscore.core.results.comparison import Comparison
from fieldscore.core.results.result import Result, table_of
from fieldscore.report.findings import findings, moved_causes
from fieldscore.report.html.descriptions import telling_description
from fieldscore.report.html.exhibits import mistakes_address
from fieldscore.report.html.page import render


def causes_view(
    result: Result, comparison: Comparison | None, names: tuple[str, str], worded: Callable[[Notice], str]
) -> Markup:
    """The section on causes, which is empty if neither system makes a mistake. `worded` words the advice."""
    found, moved = findings(result), moved_causes(comparison) if comparison else {}
    if not (found or moved):
        return Markup()
    return render(
        "causes.html",
        findings=[(each, telling_description(table_of(result), each.fields[0]), worded(each.advice)) for each in found],
        moved=moved,
        names=names if comparison else None,
        address=mistakes_address,
    )
