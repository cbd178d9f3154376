"""A case's state as text that can be searched, with its pages."""

import bisect
import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from ..base.boxes import Box
from ..base.values import to_json_type
from ..fields.mentions.searchable import Found, Span
from ..matching.normalising import PLAIN_MARKS
from .pages import Page, Paged

if TYPE_CHECKING:
    from .downward import Downward
    from .folding import Folded

_CONTEXT = 140
_LONGEST_MARK = 400
_ESCAPE = re.compile(r'\\[nrtf"\\]')
_BETWEEN_PAGES, _FORM_FEED = "\n\n", "\f"
_CSV_HEADER = re.compile(r"^(?=[^\n,]*+,)(?!.*(?:[0-9],[0-9]|, )).*\n", re.MULTILINE)
_LINE = re.compile(r'(?:[^"\n]++|"[^"]*+"|")*+\n?')
_QUOTED = re.compile(r'"[^"]*"')
_COMMA_AFTER_A_DIGIT = re.compile(rf"({_QUOTED.pattern})|(?<=[0-9]),(?! )")


class Place(NamedTuple):
    """Where a value is in its document."""

    span: Span  # In the document's text.
    page: int | None = None  # From 1, if the document has pages.
    box: Box | None = None
    is_guess: bool = False  # The value occurs elsewhere too, and nothing says which is meant.


class Document:
    """A document's text, to search for values. Each index is built once, when a value first needs it."""

    def __init__(self, state: Any) -> None:
        self.pages: Sequence[Page] = ()
        if isinstance(state, Paged):
            self.pages = state.pages()
            state = _BETWEEN_PAGES.join(page.text for page in self.pages)
        self.has_pages = any(page.boxes is not None for page in self.pages)  # Whether a page's number means anything.
        between = _BETWEEN_PAGES
        if not self.has_pages and isinstance(state, str) and _FORM_FEED in state:
            self.has_pages, between = True, _FORM_FEED
            self.pages = list(map(Page, state.removesuffix(between).split(between)))
        lengths = (len(page.text) + len(between) for page in self.pages[:-1])
        self.page_starts = list(accumulate(lengths, initial=0))  # In `text`.
        self._is_json = not isinstance(state, str | None)
        self.text: str = json.dumps(state, ensure_ascii=False, default=str) if self._is_json else state or ""
        self._known: dict[Any, Any] = {}

    @staticmethod
    def is_in(state: Any) -> bool:
        """Whether a case's state holds a document at all."""
        if isinstance(state, str):
            return bool(state) and not state.isspace()
        return state.has_text if isinstance(state, Paged) else to_json_type(state) is not None

    @staticmethod
    def to_store(state: Any) -> Any:
        """A state as a file of cases can hold it."""
        if isinstance(state, Paged):
            return Document(state).text if state.has_text else None
        return state

    def place(self, span: Span, *, is_guess: bool = False) -> Place:
        """A span with the page on which it starts, and the box around its words there."""
        if not self.has_pages:
            return Place(span, is_guess=is_guess)
        at = bisect.bisect_right(self.page_starts, span[0]) - 1
        start = self.page_starts[at]
        lines = [span, *getattr(span, "rest", ())]
        boxes = (box for begins, ends in lines for box in self.pages[at].boxes_of(begins - start, ends - start))
        return Place(span, at + 1, Box.around(boxes), is_guess)

    def passage(self, span: Span) -> list[tuple[str, bool]]:
        """The span with a line or so on either side, as runs of text that each say whether they are the span."""
        start, end = span
        before, after = self.text[max(0, start - _CONTEXT) : start], self.text[end : end + _CONTEXT]
        if start > _CONTEXT:
            before = "… " + re.sub(r"^\S{0,20}\s", "", before)
        if end + _CONTEXT < len(self.text):
            after = re.sub(r"\s\S{0,20}$", "", after) + " …"
        found = self.text[start:end]
        if len(found) > _LONGEST_MARK:
            found = f"{found[: _LONGEST_MARK // 2]} … {found[-_LONGEST_MARK // 2 :]}"
        return [(before, False), (found, True), (after, False)]

    # What follows is `Searchable`, for the fields.

    @cached_property
    def _as_meant(self) -> str:
        """The text without JSON's escapes or the commas between CSV cells. Every character keeps its position."""
        return _ESCAPE.sub(_unescaped, self.text) if self._is_json else _with_cells_apart(self.text)

    @cached_property
    def plain(self) -> str:
        if (text := self._as_meant).isascii():
            return text
        digits = {ord(each): str(unicodedata.decimal(each)) for each in set(text) if each.isdecimal()}
        return text.translate(PLAIN_MARKS | digits | str.maketrans("，．：／－\xad", ",.:/--"))

    @cached_property
    def _downward(self) -> "Downward | None":
        if not any(page.stacks for page in self.pages):
            return None
        from .downward import Downward

        return Downward(self.text, self.pages, self.page_starts)

    def spelt(self, text: str) -> list[Span]:
        if text not in self._known:
            spans = _as_spelt(self, text) or list(self.scanned(_folded, True).spans(text))
            if self._downward and (wrapped := {span[0]: span for span in self._downward.spans(text)}):
                spans = sorted((wrapped | {span[0]: span for span in spans}).values())
            self._known[text] = spans
        return self._known[text]

    def scanned(self, scan: Callable[..., Found], *arguments: Any) -> Found:
        if (key := (scan, *arguments)) not in self._known:
            self._known[key] = scan(self, *arguments)
        return self._known[key]


def _folded(document: Document, without_marks: bool) -> "Folded":
    from .folding import Folded  # Its patterns are slow to compile, and most runs never search.

    # A soft hyphen counts as nothing at first, and then as the printed hyphen that some PDFs store it for.
    text = document._as_meant.replace("\xad", "-") if without_marks else document._as_meant
    return Folded(text, without_marks=without_marks)


def _as_spelt(document: Document, text: str) -> list[Span]:
    return list(document.scanned(_folded, False).spans(text))


def _with_cells_apart(text: str) -> str:
    """The text with bars between numeric CSV cells, as in 2,100.00. CSV is a header and then rows as wide as it.

    A table of two columns must be the whole text, since two lines with one comma each are too often chance.
    """
    pieces, done = [], 0
    for header in _CSV_HEADER.finditer(text):
        if (end := header.start()) < done:
            continue
        commas = _QUOTED.sub("", header[0]).count(",")
        for line in _LINE.finditer(text, end):
            if line[0].strip() and _QUOTED.sub("", line[0]).count(",") != commas:
                break
            end = line.end()
        table = text[header.start() : end]
        if commas > 1 or (commas and len(table) == len(text)):
            table = _COMMA_AFTER_A_DIGIT.sub(lambda found: found[1] or "|", table)
        pieces += [text[done : header.start()], table]
        done = end
    return "".join(pieces) + text[done:]


def _unescaped(escape: re.Match[str]) -> str:
    """The character that a JSON escape means, padded to the same length."""
    return "  " if escape[0][1].isalpha() else f"\u200b{escape[0][1]}"
