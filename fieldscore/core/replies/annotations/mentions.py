"""The one form into which each tool's annotations are put."""

import re
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from ..messages import Body
from ..services.found import ServiceFields


class Mention(NamedTuple):
    """One labelled value."""

    label: str
    value: Any  # None if only its place was marked.
    about: Body  # Its `confidence`, `quote`, `page` and `box`, as far as they are known.
    attributes: tuple["Mention", ...] = ()
    row: Hashable = None  # Shared by the mentions of one line item.

    @property
    def content(self) -> str:
        """What it says, without where."""
        return repr((self.label, self.value, sorted(each.content for each in self.attributes)))


class Labelled(NamedTuple):
    """A document's gold."""

    id: Any
    text: str | None
    versions: list[list[Mention]]  # One for each annotator, so none if it is not labelled.
    has_random_id: bool = False


class Annotations(ServiceFields):
    """A prediction's mentions, by label. `text` is the document that they were found in."""

    def __init__(self, tool: str, mentions: list[Mention], text: str | None = None) -> None:
        super().__init__(tool, by_label(mentions))
        self.mentions, self.text = mentions, text


def by_label(mentions: Iterable[Mention]) -> dict[str, list[Mention]]:
    found: dict[str, list[Mention]] = {}
    for each in mentions:
        found.setdefault(each.label, []).append(each)
    return found


def rows_of(mentions: Iterable[Mention]) -> list[list[Mention]]:
    rows: dict[Hashable, list[Mention]] = {}
    for each in mentions:
        if each.row is not None:
            rows.setdefault(each.row, []).append(each)
    return list(rows.values())


def contents(mentions: list[Mention]) -> list[Any]:
    """Equal for two lists that say the same, in whatever order and at whatever places."""
    groups = [[each for each in mentions if each.row is None], *rows_of(mentions)]
    single, *rows = (sorted(each.content for each in group) for group in groups)
    return [single, sorted(rows)]


def are_numbers(*given: Any) -> bool:
    return all(type(each) in (int, float) and abs(each) < 1e9 for each in given)


def whole(given: Any) -> int | None:
    """A page, offset or row's number, also as the float or the text that a table may make of it."""
    found = re.fullmatch(r"([0-9]{1,9})(?:\.0)?", str(given)) if isinstance(given, int | float | str) else None
    return int(found[1]) if found else None


def passage(text: str | None, start: Any, end: Any) -> str | None:
    start, end = whole(start), whole(end)
    return text[start:end] if text and start is not None and end is not None else None


def placed(page: Any, sides: Any, scale: int = 1) -> Body:
    """A `page` and a `box` in our form, from a page counted from 0 and a box's sides out of `scale`."""
    found: Body = {} if (number := whole(page)) is None else {"page": number + 1}
    if isinstance(sides, list | tuple) and len(sides) == 4 and are_numbers(*sides):
        left, top, right, bottom = box = [round(min(max(side / scale, 0), 1), 6) for side in sides]
        sides = box if left < right and top < bottom else sides
    return found if sides is None else found | {"box": sides}  # A malformed box is reported as any other is.
