"""What is known of an answer without gold. Fitting and routing both get it from here."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Any

from fieldscore.core.answers.table import Answer, AnswerRow, Answers, answer_rows
from fieldscore.core.base.address import Address
from fieldscore.core.base.failures import Failure
from fieldscore.core.base.values import to_json_type
from fieldscore.core.fields.containers import RecordField
from fieldscore.core.fields.field import Field
from fieldscore.core.grounding import citations
from fieldscore.core.grounding.document import Document
from fieldscore.core.grounding.pages import Paged
from fieldscore.core.grounding.places import occurs
from fieldscore.core.labels.case import Case
from fieldscore.core.stats.checked import NULL, VALUE

MALFORMED = "malformed"  # The signal `form` is this, or the kind of answer.
NUMBERS = ("confidence", "p_null", "length", "agreement", "document_confidence", "document_nulls")
CATEGORIES = ("type", "field", "grounded", "false_citation", "repeated", "document")
_WORD = re.compile(r"\w+")
BLANK = "blank"  # The signal `document`, where nothing could be read.
_NEAREST = 1e-9  # To 0 or 1, for log odds.


class Why(StrEnum):
    """Why an answer is accepted, or goes to review."""

    LIKELY = "likely enough"
    UNLIKELY = "not likely enough"
    MALFORMED = "malformed"
    UNFAMILIAR = "unlike the labelled answers"
    WEAK = "its field is too often wrong"
    NO_THRESHOLD = "no answer of its kind is accepted"
    DOCUMENT = "another answer of its document needs review"
    FAILED = "the case failed"


@dataclass(slots=True)
class Assessed:
    """An answer, what is known of it and, once a policy has seen it, what to do with it."""

    address: Address
    field: Field
    answer: Answer
    signals: dict[str, Any]  # None for one that is not known. Probabilities are in log odds.
    chance: float = 0.0  # That it is right.
    why: Why = Why.UNLIKELY
    is_scored: bool = True  # A field of no weight is not, nor is the key of a map's entry.

    @property
    def accept(self) -> bool:
        return self.why is Why.LIKELY


def with_signals(case: Case, answers: Answers, others: Sequence[Answers | Failure] = ()) -> list[Assessed]:
    """Each of a case's answers. `others` are other runs' answers to it, or why those failed."""
    root = case.schema.root
    document = Document(case.state) if Document.is_in(case.state) else None
    leaves = list(answer_rows(root, answers))
    keys = [_identity(field, answer.value) for _, field, answer in leaves]
    theirs = [
        {(field.path, _identity(field, answer.value)) for _, field, answer in answer_rows(root, other)}
        for other in others
        if not isinstance(other, Failure)
    ]
    confidences = [_log_odds(stated_confidence(answer)) for _, _, answer in leaves]
    stated = [each for each in confidences if each is not None]
    typical = sum(stated) / len(stated) if stated else None
    nulls, copies = keys.count(NULL) / max(len(keys), 1), Counter(keys)
    of_document = {
        "document": _state_of(case, document),
        "document_confidence": typical,
        "document_nulls": nulls,
        **_completeness(root, leaves, document),
    }
    found = []
    for row, key, confidence in zip(leaves, keys, confidences, strict=True):
        address, field, answer = row
        form = VALUE if type(key) is tuple else key
        is_found, length, repeated, is_false = None, None, None, None
        if form == VALUE:
            length, repeated = math.log1p(len(str(answer.value))), "yes" if copies[key] > 1 else "no"
            if document:
                is_found = occurs(document, field, answer.value)
                is_false = citations.is_false(document, field, answer.value, answer.details)
        signals = {
            "form": form,
            "confidence": confidence,
            "p_null": _log_odds(_number(answer.p_null)),
            "length": length,
            "agreement": sum((field.path, key) in run for run in theirs) / len(others) if others else None,
            **of_document,
            "type": field.type,
            "field": field.path,
            "grounded": None if is_found is None else "yes" if is_found else "no",
            "false_citation": None if is_false is None else "yes" if is_false else "no",
            "repeated": repeated,
        }
        found.append(Assessed(address, field, answer, signals, is_scored=row.is_scored))
    return found


def _state_of(case: Case, document: Document | None) -> str:
    """Whether there is a text to look in. A blank one and a missing file mean that the model was shown nothing."""
    if document is not None:
        return "text"
    return BLANK if isinstance(case.state, str) or (isinstance(case.state, Paged) and not case.state.digest) else "none"


def _completeness(root: RecordField, leaves: list[AnswerRow], document: Document | None) -> dict[str, float | None]:
    """The signs that a list has lost items: how many there are, and how many of the document's words no answer has."""
    found: dict[str, float | None] = dict.fromkeys(("items", "unread", "unread_share"))
    if not root.list_positions:
        return found
    values = [answer.value if isinstance(answer.value, list) else [answer.value] for _, _, answer in leaves]
    rows = {(field.path.rpartition("[]")[0], address.positions) for address, field, _ in leaves if address.positions}
    found["items"] = len(rows) + sum(len(answer.value) for _, _, answer in leaves if isinstance(answer.value, list))
    if document is not None:
        words = Counter(_WORD.findall(document.text.casefold()))
        answered = " ".join(str(each) for own in values for each in own if each is not None)
        found["unread"] = unread = (words - Counter(_WORD.findall(answered.casefold()))).total()
        found["unread_share"] = unread / max(words.total(), 1)
    return found


def stated_confidence(answer: Answer) -> float | None:
    number = _number(answer.confidence)
    return number if number is not None and 0 <= number <= 1 else None


def _identity(field: Field, value: Any) -> Hashable:
    """NULL, MALFORMED, or a tuple that is equal for two values that say the same."""
    if value is None:
        return NULL
    if field.scalar is None or (field.item and not isinstance(value, list)):
        return MALFORMED
    if not field.item:
        return MALFORMED if (key := field.scalar.identity(value)) is None else (key,)
    if (items := field.read(value)) is None:
        return MALFORMED
    return (frozenset(Counter(map(field.scalar.identity, items)).items()),)


def _number(given: Any) -> float | None:
    if given is None:
        return None
    if type(given) is not float:
        given = to_json_type(given)
        if isinstance(given, bool) or not isinstance(given, int | float | Decimal):
            return None
        given = float(Decimal(given))
    return given if math.isfinite(given) else None


def _log_odds(score: float | None) -> float | None:
    """A `p_null` may be any score, so past 0 and 1 this goes on rising."""
    if score is None:
        return None
    chance = _NEAREST if score < _NEAREST else 1 - _NEAREST if score > 1 - _NEAREST else score
    return math.log(chance / (1 - chance)) + math.asinh(score - chance)
