"""Where a line item is, going by its values that were placed for certain."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

from fieldscore.core.grounding.document import Document, Place
from fieldscore.core.grounding.places import Places

Key = TypeVar("Key", bound=Hashable)


def certain(places: Places | None) -> list[Place]:
    """The places that may be shown as evidence."""
    return [place for place in places or () if place and not place.is_guess]


def row_places(document: Document, values: Iterable[tuple[Key, Places | None]]) -> dict[Key, Place]:
    """For each line item, the stretch of the line that has most of its values. `values` has each value's item.

    A value that several items share, as in a heading, does not count.
    """
    spans = {(item, place.span) for item, places in values for place in certain(places)}
    sharers = Counter(span for _, span in spans)
    lines: dict[Key, dict[int, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
    for item, span in sorted(spans, key=lambda each: each[1]):
        if sharers[span] == 1:
            lines[item][document.text.rfind("\n", 0, span[0])].append(span)
    fullest = {item: max(own.values(), key=len) for item, own in lines.items()}
    return {item: document.place((line[0][0], max(end for _, end in line))) for item, line in fullest.items()}


def row_text(document: Document, row: Place) -> str:
    """A line item's line, or as much of it as a passage shows."""
    (before, _), (own, _), (after, _) = document.passage(row.span)
    return (before.rpartition("\n")[2] + own + after.partition("\n")[0]).strip()
