"""A case: its document with the gold highlighted, beside its schema."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from fieldscore.core.fields.containers import RecordField
from fieldscore.core.fields.field import Field
from fieldscore.core.fields.mentions.searchable import Span
from fieldscore.core.grounding.document import Document
from fieldscore.core.labels.case import Case
from fieldscore.core.labels.gold import GoldLeaves, accepted
from fieldscore.report.html.page import render
from fieldscore.report.html.passages import as_text

_LONGEST_SEARCH = 200
_MOST_VALUES = 50  # Of one field. A table may have thousands.


@dataclass(frozen=True)
class Entry:
    """A field with its gold, and where the document holds that."""

    field: Field
    type: str
    values: list[str]
    alternatives: list[str]
    spans: list[Span]


def _leaves(record: RecordField, golds: list[GoldLeaves]) -> Iterator[tuple[Field, list[Any]]]:
    """Each leaf with the accepted values of the golds that are not null: one at most, or one from each line item."""
    for at, leaf in enumerate(record.leaves):
        given = [values for gold in golds if (values := accepted(gold.values[at]))]
        if leaf.record:
            yield from _leaves(leaf.record, [item for (items,) in given for item in items])
        else:
            yield leaf, given


def _entry(field: Field, golds: list[Any], document: Document) -> Entry:
    values = [item for value, *_ in golds for item in (value if isinstance(value, list) else [value])]
    alternatives = [other for _, *others in golds for other in others]
    spans = sorted({span for value, *_ in golds for span in document.places(field, value) or [] if span})
    kind = f"list[{field.item.type}]" if field.item else field.type
    texts = list(map(as_text, values))
    # One that differs only in its spacing would look like the value again.
    others = [text for text in map(as_text, alternatives) if text.split() not in map(str.split, texts)]
    return Entry(field, kind, texts, others, spans)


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


def case_view(case: Case, *, place: str, credit: str, sought: str = "") -> Markup:
    """A case as HTML, listing the fields that have a value first."""
    document = Document(case.state)
    entries = [_entry(field, golds, document) for field, golds in _leaves(case.schema.root, [case.gold])]
    entries.sort(key=lambda entry: not entry.values)
    pieces = _pieces(document.text, entries, _hits(document.text, sought))
    return render("case.html", case=case, entries=entries, pieces=pieces, place=place, credit=credit, most=_MOST_VALUES)
