"""Checking a run's citations against its documents."""

from ..base.errors import PREDICTIONS, warn
from ..base.wording import counted
from ..grounding.citations import BOX_FORM, citation, is_false
from ..grounding.document import Document
from .evidence import Evidence


class CitationChecker:
    """Fills in `evidence.false_citations`, case by case, and afterwards warns of what could not be checked."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._without_pages = self._malformed = 0

    def check(self, rows: range, document: Document) -> None:
        evidence = self._evidence
        for row in rows if evidence.details else ():
            details, answer = evidence.details.get(row), evidence.answers[row]
            if answer is None or not (cited := citation(details)):
                continue
            if (found := is_false(document, evidence.field_of_row[row], answer, details)) is not None:
                evidence.false_citations[row] = found
            self._without_pages += bool(cited.regions or cited.is_malformed) and not document.has_pages
            self._malformed += cited.is_malformed and document.has_pages

    def warn(self) -> None:
        if self._without_pages:
            count = counted(self._without_pages, "answer")
            warn(f"Did not check the page or box of {count}, whose documents have no pages.", about=PREDICTIONS)
        if self._malformed:
            count = counted(self._malformed, "citation")
            warn(f"Counted {count} as false for a page or box that cannot be read. {BOX_FORM}", about=PREDICTIONS)
