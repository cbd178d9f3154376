"""The rows of a batch's review sheet: its sample, and every answer that was not accepted."""

import json
from collections.abc import Iterator
from functools import cache
from typing import IO, Any

from fieldscore.core.answers.table import AnswerRow
from fieldscore.core.base.wording import clip
from fieldscore.core.grounding.document import Document
from fieldscore.production.review.sheet import FAILED, ReviewRow, cell_safe, shown
from fieldscore.production.routed import RoutedCase, is_accepted
from fieldscore.production.sampling import Sample
from fieldscore.production.signals import Assessed

_PASSAGES = 3  # Of a list's items.
_OPENING = 1_000  # Characters of a document in which the answer has no place.


class ReviewRows:
    """Only the sample is kept in memory. The other rows wait in `spool`."""

    def __init__(self, spool: IO[str], stamp: dict[str, Any]) -> None:
        self._spool = spool
        self._sample: Sample[list[ReviewRow]] = Sample(stamp)

    def add(self, routed: RoutedCase, assessed: list[Assessed]) -> None:
        places, state = {each.address: each.places for each in assessed}, routed.case.state
        document = cache(lambda: Document(state) if Document.is_in(state) else None)

        def in_sheet(row: AnswerRow) -> ReviewRow:
            why = "sample" if is_accepted(row) else f"failed: {routed.error}" if routed.has_failed else "unsure"
            return ReviewRow(
                document=cell_safe(routed.case.id),
                field=cell_safe(str(row.address)),
                answer=FAILED if routed.has_failed else shown(row.answer.value),
                verdict="",
                correction="",
                passage=cell_safe(_passage(document(), places.get(row.address))),
                description=cell_safe(row.field.description),
                why=cell_safe(why),
                key=routed.key(row),
            )

        self._spool.writelines(f"{json.dumps(in_sheet(row))}\n" for row in routed.scored if not is_accepted(row))
        self._sample.add(routed, lambda rows: list(map(in_sheet, rows)))

    def sample(self) -> list[ReviewRow]:
        return [row for rows in self._sample.in_order() for row in rows]

    def rows(self) -> Iterator[ReviewRow]:
        self._spool.seek(0)
        return (ReviewRow(*json.loads(line)) for line in self._spool)


def _passage(document: Document | None, places: list[Any] | None) -> str:
    if document is None:
        return ""
    if not (spans := [place.span for place in places or () if place][:_PASSAGES]):
        found = "The answer was not found. " if places else ""
        return f"({found}The document starts:) {' '.join(clip(document.text, _OPENING).split())}"
    parts = (document.passage(span) for span in spans)
    passages = ("".join(f"«{text}»" if is_marked else text for text, is_marked in each) for each in parts)
    return "\n".join(" ".join(each.split()) for each in passages)
