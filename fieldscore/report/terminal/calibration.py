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
    print_view([figures(list(_rows(found))), signals], message)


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
