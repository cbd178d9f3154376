"""Paragraphs and tables as plain lines."""


class Layout:
    """Builds plain text, in which a table's row is one line with a bar between cells, empty ones included."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._cells = 0  # So far in this row.
        self._covered = 0  # Further columns that the last cell spans.
        self._outer: list[tuple[int, int]] = []  # Those two, for each row that holds this table.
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
        self._outer.append((self._cells, self._covered))
        self.end_row()

    def end_table(self) -> None:
        self.end_row()
        self._cells, self._covered = self._outer.pop() if self._outer else (0, 0)

    def end_row(self) -> None:
        self._parts.append("\n")
        self._cells, self._covered, self._owes_break = 0, 0, False

    start_row = end_row

    def start_cell(self, span: str | None = None) -> None:
        self._parts += [" | " * (1 + self._covered)] if self._cells else []
        self._cells, self._owes_break = self._cells + 1, False
        self._covered = max(int(span) - 1, 0) if span and span.isdecimal() and len(span) < 3 else 0

    def text(self) -> str:
        lines = (" ".join(filter(None, line.strip().split(" "))) for line in "".join(self._parts).split("\n"))
        return "\n".join(line for line in lines if line.strip("| "))
