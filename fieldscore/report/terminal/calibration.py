"""What calibrating found, in the terminal."""

from collections.abc import Mapping
from typing import Any

from rich.table import Table as Grid
from rich.text import Text

from fieldscore.core.base.wording import percent
from fieldscore.report.plain import plain
from fieldscore.report.terminal.layout import figures_grid, open_console


def print_calibration(found: Mapping[str, Any]) -> None:
    """`found` is a policy's summary."""
    console, accepts = open_console(), found["threshold"] is not None
    for grid in (_figures(found), *[_signals(found["signals"])] * bool(found["signals"])):
        console.print(grid)
        console.print()
    console.print(Text(plain(found["message"]), "bold" if accepts else "bold yellow"), soft_wrap=True)


def _figures(found: Mapping[str, Any]) -> Grid:
    grid = figures_grid()
    grid.add_row(f"{found['unit'].capitalize()}s accepted", percent(found["coverage"]), "on held-out documents")
    if found["threshold"] is not None:
        bound = f"at most {percent(found['error_bound'])}, with {found['level'] * 100:g}% confidence"
        grid.add_row("Wrong among those", percent(found["error"]), bound)
        for kind in ("value", "null"):
            if found[f"{kind}_coverage"] is not None:
                wrong = "" if found[f"{kind}_error"] is None else f"{percent(found[f'{kind}_error'])} of them wrong"
                grid.add_row(f"{kind.capitalize()}s accepted", percent(found[f"{kind}_coverage"]), wrong)
    raw = found["raw_coverage"]
    grid.add_row("By raw confidence", percent(raw), "the model gives none" if raw is None else "would be accepted")
    return grid


def _signals(sizes: Mapping[str, float]) -> Grid:
    grid = Grid(box=None, pad_edge=False)
    grid.add_column("Signal")
    grid.add_column("Moves the log odds by", justify="right")
    for name, size in sizes.items():
        grid.add_row(name, f"{size:.2f}")
    return grid
