"""Paragraphs and tables as plain lines."""

_WIDEST = 256  # Columns within which spans count, so that a small file cannot make a huge text.


class Layout:
    """Builds plain text, in which a table's row is one line with a bar between cells, empty ones included."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._cells = 0  # So far in this row, with the columns that spans cover before the last.
        self._covered = 0  # Further columns that the last cell spans.
        self._rows_left: dict[int, int] = {}  # For each column, how many rows its last cell still covers.
        self._outer: list[tuple[int, int, dict[int, int]]] = []  # Those three, for each row that holds this table.
        self._owes_break = False

    def write(self, text: str, *, is_raised: bool = False) -> None:
        if self._owes_break and text.strip():
            self._parts.append(" " if self._cells else "\n")
            self._owes_break = False
        if is_raised and text[:1].isdigit() and self._parts and self._parts[-1][-1].isdigit():
            self._parts.append("^")  # Or a footnote's mark would make 1,2501 of 1,250.
        self._parts += [text] if text else []

    def write_lines(self, text: str) -> None:
        """Write text that stands apart from what is around it."""
        for line in text.splitlines():
            self.end_line()
            self.write(line)
            self.end_line()

    def end_line(self) -> None:
        self._owes_break = True

    def start_table(self) -> None:
        self._outer.append((self._cells, self._covered, self._rows_left))
        self._rows_left = {}
        self.end_row()

    def end_table(self) -> None:
        self.end_row()
        self._cells, self._covered, self._rows_left = self._outer.pop() if self._outer else (0, 0, {})

    def end_row(self) -> None:
        self._parts.append("\n")
        self._cells, self._covered, self._owes_break = 0, 0, False

    def start_row(self) -> None:
        self.end_row()
        self._rows_left = {column: rows - 1 for column, rows in self._rows_left.items() if rows > 1}

    def start_cell(self, columns: str | None = None, rows: str | None = None) -> None:
        column = self._cells + self._covered
        while column in self._rows_left:
            column += 1
        self._parts += [" | " * bars] if (bars := column - max(self._cells - 1, 0)) else []
        self._cells, self._covered, self._owes_break = column + 1, _span(columns, 100) - 1, False
        if (height := _span(rows, 65_535)) > 1 and column < _WIDEST:
            self._rows_left |= dict.fromkeys(range(column, self._cells + self._covered), height)

    def text(self) -> str:
        lines = (" ".join(filter(None, line.strip().split(" "))) for line in "".join(self._parts).split("\n"))
        return "\n".join(line for line in lines if line.strip("| "))


def _span(text: str | None, limit: int) -> int:
    """How many columns or rows a cell covers. A span past the limit only means "all the rest"."""
    return int(text) if text and text.isdecimal() and len(text) < 6 and 0 < int(text) < limit else 1
