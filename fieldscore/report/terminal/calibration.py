"""What calibrating found, in the terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from fieldscore.core.base.wording import percent
from fieldscore.report.terminal.layout import Cells, figures, print_view, table, text


def print_calibration(found: Mapping[str, Any]) -> None:
    """Print a policy's summary."""
    sizes = [(name, f"{size:.2f}") for name, size in found["signals"].items()]
    signals = table(["Signal", "Moves the log odds by"], sizes, "~>") if sizes else None
    message = text(found["message"], "bold yellow" if found["threshold"] is None else "bold")
    print_view(
        [figures(list(_rows(found) if found["review_share"] is None else _rows_for_a_share(found))), signals], message
    )


def _rows(found: Mapping[str, Any]) -> Iterator[Cells]:
    yield f"{found['unit'].capitalize()}s accepted", percent(found["coverage"]), "on held-out documents"
    if found["threshold"] is not None:
        bound = f"at most {percent(found['error_bound'])}, with {found['level'] * 100:g}% confidence"
        yield "Wrong among those", percent(found["error"]), bound
        for kind in ("value", "null"):
            if found[f"{kind}_coverage"] is not None:
                wrong = "" if found[f"{kind}_error"] is None else f"{percent(found[f'{kind}_error'])} of them wrong"
                yield f"{kind.capitalize()}s accepted", percent(found[f"{kind}_coverage"]), wrong
    raw = found["raw_coverage"]
    yield "By raw confidence", percent(raw), "the model gives none" if raw is None else "would be accepted"


def _rows_for_a_share(found: Mapping[str, Any]) -> Iterator[Cells]:
    def between(name: str) -> str:
        return f"{found['level'] * 100:g}% interval " + " to ".join(map(percent, found[f"{name}_interval"]))

    yield f"{found['unit'].capitalize()}s reviewed", percent(1 - (found["coverage"] or 0)), "on held-out documents"
    yield "Mistakes caught", percent(found["caught"]), between("caught")
    yield "Wrong with no review", percent(found["error_without_review"]), ""
    yield "Wrong among the accepted", percent(found["error"]), between("error")
    raw = found["raw_caught"]
    yield "By raw confidence", percent(raw), "the model gives none" if raw is None else "of mistakes would be caught"
