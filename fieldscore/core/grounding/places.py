"""Where each of a case's values is in its document."""

import json
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..base.address import Address
from ..base.limits import MAX_LIST_ITEMS
from ..base.values import to_json_type
from ..fields.field import Field, Scalar
from ..fields.mentions.searchable import Span
from .citations import citation, spans_within
from .document import Document, Place
from .labels import Words, by_label, head_of, words_of
from .layout import Layout, Occurrences
from .row_cells import place_list
from .row_lines import Cell, Column, Row

Places = list[Place | None]  # For a value, or for each item of a list. None for one that the document lacks.

# An address names a row at each position, and at each key of a map that holds more than a single value.
_KEY = r'\[("(?:[^"\\]|\\.)*")\]'
_ROW = re.compile(rf'\[[0-9]+\]|{_KEY}(?=[.[])|(?P<single>\["(?:[^"\\]|\\.)*"\])')


class Sought(NamedTuple):
    """A value to look for. Its address tells which line item it belongs to."""

    address: Address
    field: Field
    value: Any
    details: dict[Any, Any] | None = None  # What came with it, such as a quotation.


@dataclass(eq=False, slots=True)
class _Value:
    """A single value, or an item of a list."""

    sought: Sought
    value: Any
    item: int
    cell: Cell | None  # None if the document lacks it.
    is_cited: bool


def quote_in(details: dict[Any, Any] | None) -> Any:
    """The passage that a model cited beside its answer."""
    return details and (details.get("quote") or details.get("evidence") or details.get("citation"))


def locate(document: Document, values: Sequence[Sought]) -> list[Places | None]:
    """The places of all of one side's values in a case. None for a value whose type has no place."""
    found = [_values(document, sought) for sought in values]
    rows: dict[str, list[_Value]] = defaultdict(list)
    records: dict[str, list[_Value]] = defaultdict(list)
    for sought, own in zip(values, found, strict=True):
        if own:
            text = sought.address.text
            ends = [] if sought.field.is_key else [step.end() for step in _ROW.finditer(text) if not step["single"]]
            if ends:
                rows[text[: ends[-1]]] += own
            else:
                records[text.rpartition(".")[0] or text] += own
    in_rows = _place_rows(document, rows) if rows else set()
    for record in records.values():
        _place_record(document, [value for value in record if value.cell], in_rows)
    return [None if own is None else [_place(document, value) for value in own] for own in found]


def occurs(document: Document, field: Field, value: Any) -> bool | None:
    """Whether a value, or every item of a list, is in the document. None for a null, or a type that has no place."""
    if field.scalar is None or not field.scalar.has_place or (value := to_json_type(value)) is None:
        return None
    items = map(to_json_type, value[:MAX_LIST_ITEMS]) if field.item and isinstance(value, list) else [value]
    found = [bool(spans) for item in items if (spans := field.scalar.spans(item, document)) is not None]
    return all(found) if found else None


def _place(document: Document, value: _Value) -> Place | None:
    if not (cell := value.cell) or not cell.span:
        return None
    return document.place(cell.span, is_guess=cell.is_guess and not value.is_cited)


def _values(document: Document, sought: Sought) -> list[_Value] | None:
    """Each item with where it occurs. A null has none, and nor has a union's boolean or choice in a list."""
    field = sought.field
    if field.scalar is None or not field.scalar.has_place:
        return None
    if (value := to_json_type(sought.value)) is None:
        return []
    items = list(map(to_json_type, value[:MAX_LIST_ITEMS])) if field.item and isinstance(value, list) else [value]
    details = sought.details and sought.details | {"quote": quote_in(sought.details)}
    values = []
    for at, item in enumerate(items):
        if (found := _occurrences(document, field.scalar, item)) is not None:
            is_cited = False
            if details and found.spans:
                found, is_cited = _as_cited(document, found, details, at if field.item else None, len(items))
            values.append(_Value(sought, item, at, Cell(found) if found.spans else None, is_cited))
    return values if values or not items else None


def _occurrences(document: Document, field: Scalar, value: Any) -> Occurrences | None:
    known = document.scanned(_known)
    key = field, type(value), value if isinstance(value, str | int | float) else field.spelling(value)
    if key not in known:
        spans = field.spans(value, document)
        known[key] = None if spans is None else document.scanned(Layout).occurrences(spans)
    return known[key]


def _known(document: Document) -> dict[Any, Occurrences | None]:
    return {}


def _as_cited(
    document: Document, found: Occurrences, details: dict[Any, Any], item: int | None, items: int
) -> tuple[Occurrences, bool]:
    """The occurrences inside what a value cites, if any are, and whether that settles its place."""
    if not (cited := citation(details, item, items)):
        return found, False
    spans, is_exact = found.spans, False
    if inside := [
        pair for quote in cited.quotes for passage in document.spelt(quote) for pair in _within(spans, passage)
    ]:
        spans = sorted({span for span, _ in inside})
        is_exact = any(span != passage for span, passage in inside)  # To quote the value alone says nothing more.
    regions = cited.regions if document.has_pages else ()
    if boxed := {span: region.box for region in regions for span in spans_within(document, spans, region)}:
        spans, is_exact = sorted(boxed), is_exact or all(boxed.values())
    narrowed = found if len(spans) == len(found.spans) else document.scanned(Layout).occurrences(spans)
    return narrowed, is_exact and narrowed.lines[0] == narrowed.lines[-1]


def _within(spans: list[Span], passage: Span) -> list[tuple[Span, Span]]:
    first, last = (bisect_left(spans, (edge,)) for edge in passage)
    return [(span, passage) for span in spans[first:last] if span[1] <= passage[1]]


def _name(address: str) -> Words:
    """The words of the last part of an address, which may be a map's key."""
    key = re.search(rf"{_KEY}$", address)
    return words_of(json.loads(key[1]) if key else address.rpartition(".")[2])


def _place_rows(document: Document, by_row: dict[str, list[_Value]]) -> set[int]:
    """Place each list of line items, with all the items of a nested list as one. Returns their lines."""
    layout = document.scanned(Layout)
    lists: dict[str, list[Row]] = defaultdict(list)
    names: dict[str, set[Column]] = defaultdict(set)
    rows: dict[str, Row] = {}
    for address, values in sorted(by_row.items(), key=lambda each: each[1][0].sought.address.positions):
        rows[address] = row = Row(size=len(values))
        lists[path := _ROW.sub("[]", address)].append(row)
        for value in values:
            if value.cell:
                row.cells[column := (value.sought.address.text[len(address) :], value.item)] = value.cell
                if isinstance(value.value, str):
                    names[path].add(column)
    for address, row in rows.items():
        for depth, step in enumerate(_ROW.finditer(address)):
            if step[1] and (spans := document.spelt(json.loads(step[1]).replace("_", " "))):
                row.context[f"{depth}", -1] = layout.occurrences(spans)
            if (parent := rows.get(address[: step.end()], row)) is not row:
                row.context |= {(f"{depth}{name}", at): cell.found for (name, at), cell in parent.cells.items()}
    lines: dict[str, set[int]] = {}
    for path, own in lists.items():
        others = {
            line
            for other, taken in lines.items()
            if not (path.startswith(other) or other.startswith(path))
            for line in taken
        }
        lines[path] = place_list(
            layout, own, others, names[path], lambda column, at: head_of(document, _name(column[0]), at)
        )
    return set().union(*lines.values())


def _place_record(document: Document, values: list[_Value], in_rows: set[int]) -> None:
    """Place values that are in no line item: each by its label, or else beside the others of its list or record."""
    layout, repeats = document.scanned(Layout), Counter[Any]()
    copies = Counter((value.sought.address, value.cell and value.cell.found) for value in values)
    ranked: dict[Any, tuple[list[Span], int]] = {}
    for value in values:
        cell, field = value.cell, value.sought.field
        assert cell and field.scalar
        if (key := (value.sought.address, cell.found)) not in ranked:
            spans = cell.found.spans
            name, spelling = _name(value.sought.address.text), field.scalar.spelling(value.value)
            ranked[key] = by_label(document, field, name, spelling, spans) if len(spans) > 1 else (spans, 1)
        spans, settled = ranked[key]
        cell.span = spans[repeats[key] % len(spans)]
        cell.is_guess = repeats[key] >= settled and copies[key] < len(spans)
        repeats[key] += 1
    sure = {
        layout.line_of(cell.span[0]) for value in values if (cell := value.cell) and cell.span and not cell.is_guess
    }
    for value in values:
        if (cell := value.cell) and cell.is_guess and copies[value.sought.address, cell.found] == 1:
            spans = ranked[value.sought.address, cell.found][0]
            beside = [span for span in spans if layout.line_of(span[0]) in sure]
            outside = [span for span in spans if layout.line_of(span[0]) not in in_rows]
            cell.span, cell.is_guess = (beside or outside or spans)[0], not beside
