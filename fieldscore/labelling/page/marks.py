"""One document as the page shows it: its pictures or text, and where to look for a question's answer."""

import re
import threading
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from fieldscore.core.answers.table import answer_rows
from fieldscore.core.base.errors import InputError
from fieldscore.core.fields.field import Field
from fieldscore.core.fields.mentions.searchable import Span
from fieldscore.core.grounding.document import Document
from fieldscore.core.grounding.labels import words_of
from fieldscore.core.grounding.pages import Paged, UnreadableError
from fieldscore.core.grounding.places import Places, Sought, locate
from fieldscore.labelling.job import Job
from fieldscore.labelling.question import Kind, Question
from fieldscore.labelling.values import is_same
from fieldscore.report.row_places import certain, row_places

Data = dict[str, Any]
Found = tuple[str, Span, int | None]  # A kind of mark, its span, and the candidate that it is about.

# Only the first two are evidence. The others say that the same words, or the field's name, are printed there.
VALUE, ROW, OCCURS, NAME = "value", "row", "occurs", "name"
_MOST_OCCURRENCES, _MOST_HITS = 20, 200
_REST_OF_ROW = 30  # Characters.
_ITEM = re.compile(r".*\[[0-9]+\]")


class Shown:
    """Nothing is read until it is needed, so that pictures never wait for OCR."""

    def __init__(self, job: Job, id: str) -> None:
        self.job, self.case, self._lock = job, job.cases[id], threading.RLock()
        self._problem = ""

    @cached_property
    def _images(self) -> int:
        try:
            return self.case.state.count_images() if isinstance(self.case.state, Paged) else 0
        except (UnreadableError, InputError):
            return 0

    @cached_property
    def _document(self) -> Document:
        try:
            return Document(self.case.state)
        except (UnreadableError, InputError) as error:
            self._problem = f"The text of this document was not read: {error.args[0]}."
            return Document(None)

    @cached_property
    def _places(self) -> dict[str, dict[str, Places | None]]:
        """By run and by its own address."""
        places = {}
        for name, answers in self.job.answers_of(self.case.id).items():
            rows = answer_rows(self.case.schema.root, answers)
            sought = [Sought(row.address, row.field, row.answer.value, row.answer.details) for row in rows]
            places[name] = dict(
                zip((each.address.text for each in sought), locate(self._document, sought), strict=True)
            )
        return places

    @cached_property
    def _rows(self) -> dict[str, dict[str, Span]]:
        rows = {}
        for name, places in self._places.items():
            cells = ((item[0], own) for address, own in places.items() if (item := _ITEM.match(address)))
            rows[name] = {item: place.span for item, place in row_places(self._document, cells).items()}
        return rows

    def outline(self) -> Data:
        """How many pictures it has, or else its text."""
        if self._images:
            return {"images": self._images}
        with self._lock:
            text = self._document.text
        return {"images": 0, "text": text or self._problem or "This case has no document. Give --documents FOLDER."}

    def image(self, page: int) -> bytes | None:
        return self.case.state.images(range(page - 1, page), sharp=True)[0] if 1 <= page <= self._images else None

    def marks(self, question: Question) -> Data:
        """Where to look, best first, and the candidates that were looked for in vain."""
        with self._lock:
            if not self._document.text:
                return {"marks": [], "absent": [], "problem": self._problem}
            absent: list[int] = []
            found = list(self._of_values(question, absent) if question.kind is Kind.VALUE else self._of_rows(question))
            if not any(kind in (VALUE, ROW) for kind, _, _ in found):
                found += [(NAME, span, None) for span in self._named(question._topic.field)]
            found.sort(key=partial(self._rank, [span for kind, span, _ in found if kind == ROW]))
            return {"marks": [self._mark(*each) for each in dict.fromkeys(found)], "absent": absent, "problem": ""}

    def _rank(self, rows: list[Span], found: Found) -> int:
        """A value outside its row comes after the row. Shown first, it would pass for the row's own."""
        kind, (start, end), _ = found
        is_apart = kind == VALUE and rows and not any(first < end and start < last for first, last in rows)
        return 2 if is_apart else {VALUE: 0, ROW: 1, OCCURS: 3, NAME: 4}[kind]

    def _of_values(self, question: Question, absent: list[int]) -> Iterator[Found]:
        topic = question._topic
        for at, candidate in enumerate(question.candidates):
            own = [self._places[name].get(address) for name, address in self._holders(question, topic.field, candidate)]
            sure = sorted({place.span for places in own for place in certain(places)})
            yield from ((VALUE, span, at) for span in sure)
            guesses = sorted({place.span for places in own for place in places or () if place})
            others = [span for span in [*guesses, *self._occurrences(topic.field, candidate)] if span not in sure]
            yield from ((OCCURS, span, at) for span in others[:_MOST_OCCURRENCES])
            if not (sure or others) and any(own):
                absent.append(at)
        items = ((name, _ITEM.match(address.text)) for name, address in topic.within.items())
        rows = [span for name, item in items if item and (span := self._rows.get(name, {}).get(item[0]))]
        yield from ((ROW, self._to_end_of_line(span), None) for span in self._by_line(rows))

    def _of_rows(self, question: Question) -> Iterator[Found]:
        topic = question._topic
        if topic.kind is not Kind.ROW:
            rows = (
                span
                for name, address in topic.within.items()
                for item, span in self._rows.get(name, {}).items()
                if item.rpartition("[")[0] == address.text
            )
            yield from ((ROW, span, None) for span in self._by_line(list(rows)))
            return
        for at, candidate in enumerate(question.candidates):
            for name, address in self._holders(question, topic.field.record or topic.field, candidate)[:1]:
                if row := self._rows[name].get(address):
                    yield ROW, row, at
                for cell, places in self._places[name].items():
                    for place in filter(None, places or ()) if cell.startswith(address) else ():
                        yield OCCURS if place.is_guess else VALUE, place.span, at

    def _holders(self, question: Question, field: Field, candidate: Any) -> list[tuple[str, str]]:
        """The runs that gave a candidate, each with its own address."""
        topic, rules = question._topic, self.job.rules_of(self.case)
        return [
            (name, address.text)
            for name, address in topic.within.items()
            if name in self._places and is_same(field, candidate, topic.answers.get(name), rules)
        ]

    def _by_line(self, spans: list[Span]) -> list[Span]:
        """One span for each line, in order."""
        lines: dict[int, Span] = {}
        for start, end in sorted(spans):
            first, last = lines.get(line := self._document.text.rfind("\n", 0, start), (start, end))
            lines[line] = first, max(last, end)
        return list(lines.values())

    def _to_end_of_line(self, row: Span) -> Span:
        """A row with the rest of its line, if that is short. A cell that was misread may be there."""
        end = self._document.text.find("\n", row[1], row[1] + _REST_OF_ROW)
        return row[0], max(end, row[1])

    def _occurrences(self, field: Field, value: Any) -> list[Span]:
        if field.scalar is not field or not field.scalar.has_place:
            return []
        return list(field.scalar.spans(value, self._document) or ())

    def _named(self, field: Field) -> list[Span]:
        """Where the field's name is printed, or else its rarest word."""
        words = words_of(field.path.rpartition(".")[2])
        each = filter(None, map(self._document.spelt, words))
        spans = (self._document.spelt(" ".join(words)) if words else []) or min(each, key=len, default=[])
        return spans[:_MOST_OCCURRENCES]

    def search(self, text: str) -> list[Data]:
        with self._lock:
            pattern = r"\s*".join(map(re.escape, text.split()))
            hits = re.finditer(pattern, self._document.plain, re.IGNORECASE) if pattern else iter(())
            spans = [hit.span() for hit in islice(hits, _MOST_HITS)] or (pattern and self._document.spelt(text)) or []
            return [self._mark("hit", span, None) for span in spans[:_MOST_HITS]]

    def words(self, page: int, box: list[float]) -> Data:
        """The words at a point of a page, or those that a box reaches well into."""
        with self._lock:
            pages = self._document.pages
        if not 1 <= page <= len(pages) or (own := pages[page - 1]).boxes is None or own.words is None:
            raise InputError(self._problem or "No words were read on this page. Type the value.")
        low, high = own.boxes[:, :2], own.boxes[:, 2:]
        slack = (high - low) * (0 if box[:2] == box[2:] else 0.3)  # So that a drag may graze the next line.
        chosen = np.flatnonzero(((low + slack <= box[2:]) & (high - slack >= box[:2])).all(axis=1))
        text, last = "", None
        for start, end in own.words[chosen].tolist():
            text, last = text + ("" if last in (None, start) else " ") + own.text[start:end], end
        return {"text": text, "boxes": own.boxes[chosen].tolist()}

    def _mark(self, kind: str, span: Span, candidate: int | None) -> Data:
        _, page, box, _ = self._document.place(span)
        mark: Data = {"kind": kind, "candidate": candidate, "span": [int(each) for each in span]}
        if page and box and (boxes := (own := self._document.pages[page - 1]).boxes) is not None:
            across = own.turns % 2
            line = float(np.median(boxes[:, 3 - across] - boxes[:, 1 - across]))
            mark |= {"page": page, "box": list(map(float, box)), "line": line, "turns": own.turns}
        return mark
