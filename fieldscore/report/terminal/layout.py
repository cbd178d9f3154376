"""What the terminal's views share. Users' text is always printed as text, never as markup."""

from collections.abc import Iterable, Sequence

from rich.console import Console, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from fieldscore.report.plain import plain

_WIDTH = 80
INTERVAL_HEADING = ("", "", Text("95% interval", "dim"), "")  # A first row for `figures`.
Cells = Sequence[str | Text]


def text(words: str, style: str = "") -> Text:
    return Text(plain(words), style)


def print_view(parts: Iterable[RenderableType | None], *last_lines: Text) -> None:
    """Print each part with a blank line after it. The last lines are not wrapped, so that each can be copied whole."""
    console = Console(highlight=False, markup=False, emoji=False)
    console.width = min(console.width, _WIDTH)
    for part in filter(None, parts):
        console.print(part)
        console.print()
    for line in last_lines:
        console.print(line, soft_wrap=True)


def table(headings: Sequence[str], rows: Iterable[Cells], align: str, title: str | None = None) -> Grid:
    """A table with headings. `align` has for each column `<` or `>`, or `~` for text that may wrap."""
    grid = Grid(box=None, pad_edge=False, title=title, title_justify="left")
    for heading, side in zip(headings, align, strict=True):
        grid.add_column(text(heading), justify="right" if side == ">" else "left", no_wrap=side != "~", overflow="fold")
    for row in rows:
        grid.add_row(*(text(cell) if isinstance(cell, str) else cell for cell in row))
    return grid


def figures(rows: Sequence[Cells], highlighted: str | None = None) -> Grid:
    """Rows of a name, a figure, perhaps an interval, and a remark. The row named `highlighted` is in colour."""
    grid = Grid.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(justify="right", style="bold", no_wrap=True)
    if rows[0] is INTERVAL_HEADING:
        grid.add_column(no_wrap=True)
    grid.add_column(style="dim")
    for row in rows:
        grid.add_row(*row, style="cyan" if row[0] == highlighted else None)
    return grid
