"""A case: its document with the gold highlighted, beside its schema."""

import dataclasses
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from fieldscore.core.base.address import ROOT, Address
from fieldscore.core.fields.containers import RecordField
from fieldscore.core.fields.field import Field
from fieldscore.core.fields.mentions.searchable import Span
from fieldscore.core.grounding.document import Document
from fieldscore.core.grounding.places import Sought, locate
from fieldscore.core.labels.case import Case
from fieldscore.core.labels.gold import GoldLeaves, accepted
from fieldscore.report.html.page import render
from fieldscore.report.html.passages import as_text
from fieldscore.report.row_places import certain

_LONGEST_SEARCH = 200
_MOST_VALUES, _MOST_ROWS = 50, 200  # Of one list, which may have thousands.


@dataclass
class Entry:
    """A field with its gold, and where the document holds that."""

    field: Field
    values: list[str]
    alternatives: list[str]
    spans: list[Span]
    guesses: int = 0  # How many of the values have no span because it could only be guessed.
    # In a line item: each value's row, its text and its span, if it has one.
    cells: list[tuple[int, str, Span | None]] = dataclasses.field(default_factory=list)

    @property
    def type(self) -> str:
        return f"list[{self.field.item.type}]" if self.field.item else self.field.type


@dataclass
class Rows:
    """A list of line items, with the text of each row's cells."""

    field: Field
    columns: dict[int, str]  # Each one's position among the entries, and its name.
    cells: dict[int, dict[int, list[str]]]  # By the row's position and the column. A nested list gives several texts.
    passages: dict[tuple[int, int], int]  # For a row and a column, which of the entry's spans holds the cell.


def _golds(record: RecordField, golds: GoldLeaves, within: Address = ROOT) -> Iterator[tuple[Sought, list[Any]]]:
    """Each gold value that is not null, with its alternatives."""
    for leaf, gold in zip(record.leaves, golds.values, strict=True):
        if not (values := accepted(gold)):
            continue
        address = within.member(record.suffix_of(leaf))
        if leaf.record:
            for item in values[0]:
                yield from _golds(leaf.record, item, address.item(item.position, item.suffix))
        else:
            yield Sought(address, leaf, values[0]), list(values[1:])


def _leaves(record: RecordField) -> Iterator[Field]:
    for leaf in record.leaves:
        yield from _leaves(leaf.record) if leaf.record else [leaf]


def _entries(case: Case, document: Document, offsets: Mapping[str, list[Span]]) -> list[Entry]:
    """An entry for each leaf. Values are searched for only where the source gives no offsets."""
    entries = {leaf.path: Entry(leaf, [], [], list(offsets.get(leaf.path, ()))) for leaf in _leaves(case.schema.root)}
    golds = list(_golds(case.schema.root, case.gold))
    for each, alternatives in golds:
        entry, text = entries[each.field.path], as_text(each.value)
        entry.values += map(as_text, each.value) if isinstance(each.value, list) else [text]
        # One that differs only in its spacing would look like the value again.
        entry.alternatives += [other for other in map(as_text, alternatives) if other.split() != text.split()]
    located = iter(locate(document, [each for each, _ in golds if each.field.path not in offsets]))
    for each, _ in golds:
        entry, places = entries[each.field.path], None if each.field.path in offsets else next(located)
        entry.spans += (spans := [place.span for place in certain(places)])
        entry.guesses += sum(place.is_guess for place in places or () if place)
        if each.address.positions:
            entry.cells.append((each.address.positions[0], as_text(each.value), spans[0] if spans else None))
    for entry in entries.values():
        entry.spans = sorted({(start, end) for start, end in entry.spans})
    return sorted(entries.values(), key=lambda entry: not entry.values)


def _tables(root: RecordField, entries: list[Entry]) -> Iterator[Rows]:
    """Each list of line items that has any. The keys of a map are a column too."""
    positions = {entry.field.path: at for at, entry in enumerate(entries) if entry.values}
    for field in root.leaves:
        rows = Rows(field, {}, defaultdict(lambda: defaultdict(list)), {})
        for leaf in _leaves(field.record) if field.record else ():
            if (at := positions.get(leaf.path)) is None:
                continue
            rows.columns[at] = leaf.path.removeprefix(f"{field.path}[].")
            passages = {span: passage for passage, span in enumerate(entries[at].spans)}
            for row, text, span in entries[at].cells:
                rows.cells[row][at].append(text)
                if span:
                    rows.passages.setdefault((row, at), passages[span])
        if rows.columns:
            yield rows


def _pieces(text: str, entries: list[Entry], hits: list[Span]) -> Iterator[tuple[str, list[tuple[int, int]], bool]]:
    """The text cut at every span's ends, since spans may overlap.

    Each piece has the entry and the passage of each span that covers it, and whether it is a hit.
    """
    opening, closing = defaultdict(list), defaultdict(list)
    for at, entry in enumerate(entries):
        for passage, (start, end) in enumerate(entry.spans):
            opening[start].append((at, passage))
            closing[end].append((at, passage))
    covering: set[tuple[int, int]] = set()
    for start, end in itertools.pairwise(sorted({0, len(text), *opening, *closing, *itertools.chain(*hits)})):
        covering = covering.union(opening[start]).difference(closing[start])
        yield text[start:end], sorted(covering), any(first <= start < last for first, last in hits)


def _hits(text: str, sought: str) -> list[Span]:
    """The first occurrence of the words together, or else of each word, ignoring spacing."""

    def find(letters: str) -> re.Match[str] | None:
        return re.search(r"\s*".join(map(re.escape, letters)), text, re.IGNORECASE)

    words = sought[:_LONGEST_SEARCH].split()
    together = words and find("".join(words))
    return [together.span()] if together else [found.span() for found in map(find, words) if found]


def case_view(case: Case, offsets: Mapping[str, list[Span]], *, place: str, credit: str, sought: str = "") -> Markup:
    """A case as HTML, listing the fields that have a value first. `offsets` has the annotated spans by field."""
    document = Document(case.state)
    entries = _entries(case, document, offsets)
    pieces = _pieces(document.text, entries, _hits(document.text, sought))
    tables = list(_tables(case.schema.root, entries))
    limits = {"most": _MOST_VALUES, "most_rows": _MOST_ROWS}
    return render(
        "case.html", case=case, entries=entries, tables=tables, pieces=pieces, place=place, credit=credit, **limits
    )
