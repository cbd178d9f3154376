"""Where each answer occurs in its case's document."""

from collections.abc import Iterator

from ..base.address import Address
from ..base.errors import GOLD, Advice, InputError, warn
from ..base.wording import counted
from ..grounding.document import Document
from ..grounding.pages import reading_ahead
from ..grounding.places import Places, Sought, locate
from ..labels.gold import accepted
from .citations import CitationChecker
from .evidence import Evidence


def find_places(evidence: Evidence) -> list[Places | None]:
    """The places of each row's answer. None where there is no answer, no document, or a type that has no place."""
    places = list(_places(evidence))  # First, so that each file is read only once.
    lacking = [case for case in evidence.cases if not Document.is_in(case.state)]
    if lacking and len(lacking) == len(evidence.cases):
        problem = Advice('{ground} looks for answers in each case\'s "state", but no case has one. Add the texts')
        raise InputError(problem, Advice(", or {documents}"), ".", about=GOLD)
    if lacking:
        warn(
            f'Left {counted(len(lacking), "case")} with no "state" out of ungrounded, such as {lacking[0].place}.',
            about=GOLD,
        )
    return places


def _places(evidence: Evidence) -> Iterator[Places | None]:
    state, document, citations = None, None, CitationChecker(evidence)
    for at, case in enumerate(reading_ahead(evidence.cases, lambda case: case.state)):
        rows = evidence.rows_of(at)
        if not Document.is_in(given := case.state):
            yield from [None] * len(rows)
            continue
        # Questions about one text usually follow each other, and share its index.
        if document is None or not (given is state or (isinstance(given, str) and document.text == given)):
            state, document = given, Document(given)
        citations.check(rows, document)
        yield from map(answer_places(evidence, at, document).get, rows)
    citations.warn()


def answer_places(evidence: Evidence, case: int, document: Document) -> dict[int, Places]:
    """The places of a case's answers, by row. They go by the answer's own line items, so gold has no say."""
    sought = {
        row: Sought(_in_answer(evidence, row), evidence.field_of_row[row], answer, evidence.details.get(row))
        for row in evidence.rows_of(case)
        if (answer := evidence.answers[row]) is not None and _has_own_answer(evidence, row)
    }
    return _located(document, sought)


def _has_own_answer(evidence: Evidence, row: int) -> bool:
    """False in a gold line item with no partner, whose rows repeat whatever was given in place of the list."""
    item = evidence.item_of(row)
    return item is None or item.answer_position is not None


def gold_places(evidence: Evidence, case: int, document: Document) -> dict[int, Places]:
    """The places of a case's gold, by row."""
    sought = {
        row: Sought(evidence.address(row), evidence.field_of_row[row], golds[0])
        for row in evidence.rows_of(case)
        if (golds := accepted(evidence.golds[row]))
    }
    return _located(document, sought)


def _in_answer(evidence: Evidence, row: int) -> Address:
    """A row's address, with the positions that its line items have in the answer."""
    item = evidence.item_of(row)
    positions = tuple(-1 if at is None else at for at in item.answer_positions) if item else ()
    return evidence.address(row)._replace(positions=positions)


def _located(document: Document, sought: dict[int, Sought]) -> dict[int, Places]:
    return {row: places for row, places in zip(sought, locate(document, list(sought.values())), strict=True) if places}
