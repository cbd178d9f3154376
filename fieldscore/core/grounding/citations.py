"""The `quote`, `page` and `box` beside a value, and whether its document bears them out."""

import bisect
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from ..base.boxes import Box
from ..base.limits import MAX_LIST_ITEMS
from ..base.values import to_json_type
from ..fields.field import Field
from ..fields.mentions.searchable import Span

if TYPE_CHECKING:
    from .document import Document

CITING = ("quote", "page", "box")
BOX_FORM = 'Write "page" as a number from 1, and "box" as [left, top, right, bottom], each from 0 to 1.'
_ELLIPSIS = re.compile(r"\[?(?:…|\.\.\.)\]?")


class Region(NamedTuple):
    """A page, a box on it, or a box whose page was not said."""

    page: int | None
    box: Box | None


class Citation(NamedTuple):
    quotes: tuple[str, ...] = ()
    regions: tuple[Region, ...] = ()
    is_malformed: bool = False  # It has a page or a box that is not in our form.


def citation(details: dict[Any, Any] | None, item: int | None = None, items: int | None = None) -> Citation | None:
    """What was cited for a value, or for one `item` of a list of so many `items`. None if nothing was.

    Each key may hold a list. That is an entry for each item if it is as long as the value, and else several for all.
    """
    if not details or details.keys().isdisjoint(CITING):
        return None
    quotes, pages, boxes = (_entries(key, details.get(key), item, items) for key in CITING)
    pairs = zip(pages, boxes, strict=True) if len(pages) == len(boxes) else ((p, b) for p in pages for b in boxes)
    given = [pair for pair in pairs if pair != (None, None)]
    regions = [Region(_page(page), _box(box)) for page, box in given]
    sound = [own for own, pair in zip(regions, given, strict=True) if own.count(None) == pair.count(None)]
    texts = tuple(quote for quote in quotes if isinstance(quote, str) and quote.strip())
    return Citation(texts, tuple(sound), len(sound) < len(given)) if texts or given else None


def of_items(envelopes: Sequence[dict[Any, Any] | None]) -> dict[str, list[Any]]:
    """What the items of a list cite, as a list under each key."""
    entries = {key: [envelope.get(key) if envelope else None for envelope in envelopes] for key in CITING}
    return {key: own for key, own in entries.items() if any(each is not None for each in own)}


def _entries(key: str, given: Any, item: int | None, items: int | None) -> list[Any]:
    def listed(entry: Any) -> list[Any] | None:
        entry = to_json_type(entry)
        is_one_box = key == "box" and isinstance(entry, list) and any(_is_number(side) for side in entry)
        return list(map(to_json_type, entry[:MAX_LIST_ITEMS])) if isinstance(entry, list) and not is_one_box else None

    if (entries := listed(given)) is None:
        return [to_json_type(given)]
    if item is not None and item < len(entries) and items in (None, len(entries)):
        entries = [entries[item]]
    return [each for entry in entries for each in (listed(entry) or [None if entry == [] else entry])] or [None]


def _is_number(given: Any) -> bool:
    return type(to_json_type(given)) in (int, float, Decimal)


def _page(given: Any) -> int | None:
    if isinstance(given, str) and re.fullmatch(r"\s*\d{1,9}\s*", given):
        given = int(given)
    return int(given) if _is_number(given) and 1 <= float(Decimal(given)) < 1e9 and given == int(given) else None


def _box(given: Any) -> Box | None:
    if not (isinstance(given, list) and len(given) == 4 and all(map(_is_number, given))):
        return None
    box = Box(*(float(Decimal(to_json_type(side))) for side in given))
    return box if 0 <= box.left < box.right <= 1 and 0 <= box.top < box.bottom <= 1 else None


def spans_within(document: "Document", spans: list[Span], region: Region) -> list[Span]:
    """Those of the spans, which are in order, that start or end on the region's page and lie in its box."""
    numbers = range(1, len(document.page_starts) + 1)
    found = []
    for number in numbers if region.page is None else numbers[region.page - 1 : region.page]:
        page, start = document.pages[number - 1], document.page_starts[number - 1]
        first = bisect.bisect_right(spans, start, key=lambda span: span[1])
        # Of a scan that lies turned, some tools give boxes on the page as it lies, and others set it upright first.
        boxes = {region.box, region.box.turned(page.turns)} if region.box else ()
        for span in spans[first : bisect.bisect_left(spans, (start + len(page.text),))]:
            own = Box.around(page.boxes_of(span[0] - start, span[1] - start)) if region.box else None
            if not own or any(box.holds_centre_of(own) or own.holds_centre_of(box) for box in boxes):
                found.append(span)
    return found


def is_false(document: "Document", field: Field, value: Any, details: dict[Any, Any] | None) -> bool | None:
    """Whether any part of an answer's citation is not borne out. None if it has none that can be checked."""
    if not details or details.keys().isdisjoint(CITING):
        return None
    values = value[:MAX_LIST_ITEMS] if field.item and isinstance(value, list) else [value]
    printed = field.scalar if field.scalar and field.scalar.has_place else None
    found = {
        _is_false(document, cited, printed.spans(to_json_type(each), document) if printed else None)
        for at, each in enumerate(values)
        if (cited := citation(details, at if field.item else None, len(values)))
    }
    return True if True in found else False if False in found else None


def _is_false(document: "Document", cited: Citation, spans: list[Span] | None) -> bool | None:
    """`spans` are where the value occurs, or None if it is of a type that is not printed, such as a boolean."""
    pieces = [piece for quote in cited.quotes for piece in _ELLIPSIS.split(quote) if any(map(str.isalnum, piece))]
    quoted = [document.spelt(piece.strip(" \n\"'“”«»")) for piece in pieces]
    if not all(quoted):
        return True
    if not document.has_pages or not (cited.regions or cited.is_malformed):
        return False if quoted else None
    if cited.is_malformed or any((region.page or 1) > len(document.pages) for region in cited.regions):
        return True
    evidence = quoted or ([] if spans is None else [spans])
    return bool(evidence) and not any(
        spans_within(document, own, region) for region in cited.regions for own in evidence
    )
