"""Where each answer occurs in its case's document."""

from collections.abc import Iterator
from typing import Any

from ..base.errors import GOLD, Advice, InputError, warn
from ..base.wording import counted
from ..grounding.document import Document
from .evidence import Evidence, Places


def quote_in(details: dict[Any, Any] | None) -> Any:
    """The passage that a model cited beside its answer."""
    return details and (details.get("quote") or details.get("evidence") or details.get("citation"))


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
    state, document = None, None
    for row, at in enumerate(evidence.case_of_row.tolist()):
        given, answer = evidence.cases[at].state, evidence.answers[row]
        if answer is None or not Document.is_in(given):
            yield None
            continue
        # Questions about one text usually follow each other, and share its index.
        if document is None or not (given is state or (isinstance(given, str) and document.text == given)):
            state, document = given, Document(given)
        yield document.places(evidence.field_of_row[row], answer, quote_in(evidence.details.get(row))) or None
