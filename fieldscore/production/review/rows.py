"""The rows of a batch's review sheet: its sample, and every answer that was not accepted."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import IO, Any

from fieldscore.core.answers.table import AnswerRow
from fieldscore.core.base.address import Address
from fieldscore.core.base.wording import clip
from fieldscore.core.grounding.document import Document, Place
from fieldscore.core.grounding.places import Places, Sought, locate
from fieldscore.production.review.sheet import FAILED, ReviewRow, cell_safe, shown
from fieldscore.production.routed_case import RoutedCase, is_accepted
from fieldscore.production.sampling import Sample
from fieldscore.production.signals import Assessed
from fieldscore.report.row_places import certain, row_places, row_text

_PASSAGES = 3  # Of a list's items.
_OPENING = 1_000  # Characters of a document in which the answer has no place.
_LONGEST_OTHER = 60  # Characters of each of a line item's other values.
_GUESSED = "The answer occurs in several places, and which one is meant would be a guess. "


class ReviewRows:
    """Only the sample is kept in memory. The other rows wait in `spool`."""

    def __init__(self, spool: IO[str], stamp: dict[str, Any]) -> None:
        self._spool = spool
        self._sample: Sample[list[ReviewRow]] = Sample(stamp)

    def add(self, routed: RoutedCase, assessed: list[Assessed]) -> None:
        context = _Context(routed, assessed)

        def in_sheet(row: AnswerRow) -> ReviewRow:
            why = "sample" if is_accepted(row) else f"failed: {routed.error}" if routed.has_failed else "unsure"
            passage, pages = context.passage(row)
            return ReviewRow(
                document=cell_safe(routed.case.id),
                field=cell_safe(str(row.address)),
                answer=FAILED if routed.has_failed else shown(row.answer.value),
                verdict="",
                correction="",
                passage=cell_safe(passage),
                description=cell_safe(row.field.description),
                why=cell_safe(why),
                key=routed.key(row),
                page=", ".join(map(str, sorted(set(filter(None, pages))))),
                row=cell_safe(context.other_values(row)),
            )

        self._spool.writelines(f"{json.dumps(in_sheet(row))}\n" for row in routed.scored if not is_accepted(row))
        self._sample.add(routed, lambda rows: list(map(in_sheet, rows)))

    def sample(self) -> list[ReviewRow]:
        return [row for rows in self._sample.in_order() for row in rows]

    def rows(self) -> Iterator[ReviewRow]:
        self._spool.seek(0)
        return (ReviewRow(*json.loads(line)) for line in self._spool)


class _Context:
    """What helps a person to check one document's answers. Nothing is worked out until a row needs it."""

    def __init__(self, routed: RoutedCase, assessed: list[Assessed]) -> None:
        self._routed, self._assessed = routed, assessed

    @cached_property
    def _places(self) -> dict[Address, Places | None]:
        assert self._document
        sought = [
            Sought(
                each.address, each.field, each.answer.value if each.signals["grounded"] else None, each.answer.details
            )
            for each in self._assessed
        ]
        return dict(zip((each.address for each in sought), locate(self._document, sought), strict=True))

    @cached_property
    def _document(self) -> Document | None:
        return Document(state) if Document.is_in(state := self._routed.case.state) else None

    @cached_property
    def _item_places(self) -> dict[str, Place]:
        assert self._document
        return row_places(
            self._document, ((item, self._places[address]) for address, item in self._routed.items.items())
        )

    def other_values(self, row: AnswerRow) -> str:
        """The other answers of the same line item."""
        others = self._routed.beside(row).items()
        return "; ".join(f"{name}: {clip(shown(each.answer.value), _LONGEST_OTHER)}" for name, each in others)

    def passage(self, row: AnswerRow) -> tuple[str, list[int | None]]:
        """Where the answer is, or else its line item, or else the document's start, with the pages of that."""
        if (document := self._document) is None:
            return "", []
        places = self._places.get(row.address) or []
        if sure := certain(places):
            return "\n".join(_quoted(document, place) for place in sure[:_PASSAGES]), [place.page for place in sure]
        why = _GUESSED if any(places) else "The answer was not found. " if places else ""
        if item := self._item_places.get(self._routed.items.get(row.address, "")):
            where = f", on page {item.page}" if item.page else ""
            return f"({why}Its row{where}:) {' '.join(row_text(document, item).split())}", [item.page]
        return f"({why}The document starts:) {' '.join(clip(document.text, _OPENING).split())}", []


def _quoted(document: Document, place: Place) -> str:
    passage = "".join(f"«{text}»" if is_marked else text for text, is_marked in document.passage(place.span))
    return (f"(Page {place.page}:) " if place.page else "") + " ".join(passage.split())
