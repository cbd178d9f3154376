"""A review threshold in the terminal."""

from rich.table import Table as Grid
from rich.text import Text

from fieldscore.core.base.wording import percent
from fieldscore.core.stats.threshold import Threshold
from fieldscore.report.plain import plain
from fieldscore.report.terminal.layout import figures_grid, open_console


def print_threshold(found: Threshold, signature: str) -> None:
    console = open_console()
    if found.trade_off:
        console.print(_trade_off(found) if not found.coverage else _figures(found))
        console.print()
    is_clean = found.coverage and not found.fields_over_target
    # Left unwrapped, so that each can be copied or searched for whole.
    console.print(Text(plain(signature), "dim"), soft_wrap=True)
    console.print(Text(plain(found.message), "bold" if is_clean else "bold yellow"), soft_wrap=True)


def _figures(found: Threshold) -> Grid:
    bound = f"at most {percent(found.error_bound)}, with {found.level * 100:g}% confidence"
    grid = figures_grid()
    for kind, threshold in (("values", found.value_threshold), ("nulls", found.null_threshold)):
        rule = ("none", "review them all") if threshold is None else (str(threshold), "accept this confidence or more")
        grid.add_row(f"Threshold for {kind}", *rule)
    grid.add_row(f"{found.unit.capitalize()}s accepted", percent(found.coverage), "")
    grid.add_row("Wrong among those", percent(found.error), bound)
    for kind, error in (("values", found.value_error), ("nulls", found.null_error)):
        if error is not None:
            grid.add_row(f"Wrong among {kind}", percent(error), f"accepted {kind} alone")
    if found.unit == "field":
        grid.add_row("Fields to review", percent(found.fields_to_review), "a lower confidence, or none")
    grid.add_row("Documents to review", percent(found.cases_to_review), "any field to review")
    return grid


def _trade_off(found: Threshold) -> Grid:
    grid = Grid(box=None, pad_edge=False, title="Seen in this data, and no promise", title_justify="left")
    for heading in ("Threshold", f"{found.unit.capitalize()}s accepted", "Wrong among those"):
        grid.add_column(heading, justify="right")
    for point in found.trade_off:
        grid.add_row(str(point.threshold), percent(point.coverage), percent(point.error))
    return grid
