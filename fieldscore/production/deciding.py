"""Applying a policy to one document, in memory."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fieldscore.core.answers.predictions import Prediction, as_record, read_prediction
from fieldscore.core.answers.reader import AnswerReader
from fieldscore.core.base.errors import InputError
from fieldscore.core.base.failures import Failure
from fieldscore.core.base.located import Located, as_id
from fieldscore.core.base.wording import listed, show
from fieldscore.core.inputs.answer_path import taken_at
from fieldscore.core.labels.case import DEFAULT_FAMILY, Case, read_cases
from fieldscore.core.labels.gold import GoldLeaves
from fieldscore.core.matching.rules import STRICT
from fieldscore.core.replies.vendors import model_of
from fieldscore.documents import open_document
from fieldscore.documents.file import FORMATS
from fieldscore.production.routed_case import PROMISE, VERSION, RoutedCase, is_accepted
from fieldscore.production.signals import Why

if TYPE_CHECKING:
    from fieldscore.production.policy import Policy

_LONGEST_PATH = 1024


@dataclass(frozen=True, slots=True)
class DecidedAnswer:
    value: Any
    confidence: float | None  # The chance that it is right. None if the case failed.
    accept: bool
    why: str


@dataclass(frozen=True)
class Decision:
    """What to do with one document's answers."""

    accept: bool  # Whether nothing in it needs review.
    answers: dict[str, DecidedAnswer]  # By address.
    error: str | None  # Why the prediction has no answers, if it has none.
    _routed: RoutedCase = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The line that `route` would write. A file of these is a routed batch."""
        return self._routed.as_record() | {"routed": dict(self._routed.stamp)}


def stamp_of(policy: "Policy", sample: int = 0, seed: int = 0) -> dict[str, Any]:
    return {"version": VERSION, "sample": sample, "seed": seed, **{name: getattr(policy, name) for name in PROMISE}}


def decide(policy: "Policy", prediction: Any, document: Any, also: Iterable[Any], id: Any) -> Decision:
    others = [also] if isinstance(also, str | bytes | Mapping) else list(also)
    policy.check_other_runs(len(others))
    case, reader = _case(policy, document), AnswerReader(policy.options)
    given = [_prediction(policy, case, each) for each in (prediction, *others)]
    ids = sorted({each.id for each in given if each.id is not None} | ({case.id} if case.has_id else set()))
    if len(ids) > 1 and id is None:
        raise InputError(f"The document and its predictions have the ids {listed(ids)}. Say which it is with id.")
    case.id = as_id(id) or next(iter(ids), case.id)
    check_is_as_answered(given[0])
    for at, each in enumerate(given):
        policy.check_model(model_named(case, each), is_other_run=at > 0)
    own, *theirs = (reader.read(case.schema, each) for each in given)
    reader.warn()
    assessed = [] if isinstance(own, Failure) else policy.assess(case, own, theirs)
    routed, why = RoutedCase.of(case, own, assessed, stamp_of(policy)), {each.address: each.why for each in assessed}
    answers = {
        row.address.text: DecidedAnswer(*row.answer[:2], is_accepted(row), why.get(row.address, Why.FAILED).value)
        for row in routed.scored
    }
    accept = not routed.has_failed and all(each.accept for each in answers.values())
    return Decision(accept, answers, routed.error, routed)


def _case(policy: "Policy", document: Any) -> Case:
    """The document as a case with no gold. A string is always its text, since it may come from anyone."""
    is_case = isinstance(document, Mapping) and ("state" in document or "fields" in document)
    record = dict(document) if is_case else {"state": document}
    if isinstance(state := record.get("state"), bytes | bytearray):
        raise InputError("The document is bytes. Give its text, or its file as a pathlib.Path.")
    if (
        isinstance(state, str)
        and len(state) < _LONGEST_PATH
        and os.path.splitext(state)[1].lower() in FORMATS
        and os.path.isfile(state)
    ):
        raise InputError(f"The document is the text {show(state)}. To read that file, give it as a pathlib.Path.")
    if isinstance(state, os.PathLike):
        if not os.path.isfile(state):
            raise InputError("there is no such file. Check the path.", at=os.fspath(state))
        record["state"] = open_document(state, policy.options, cache=False)
    if schema := policy.scored_schema:
        id = as_id(record.get("id"))
        case = Case(
            id or "#1", id is not None, DEFAULT_FAMILY, record.get("state"), {}, schema, GoldLeaves([], []), "", STRICT
        )
    elif record.get("fields") is None:
        raise InputError('The policy has no one schema. Give the document as {"state": …, "fields": …}.')
    else:
        (case,) = read_cases(Located("document", [("document", record)]), None, policy.options, needs_gold=False)
    if isinstance(state, os.PathLike) and not case.has_id:
        case.id = Path(state).stem
    return case


def _prediction(policy: "Policy", case: Case, given: Any) -> Prediction:
    place, declared = "prediction", case.schema.answer_keys
    if policy.options.at is not None:
        _, given = next(iter(taken_at(policy.options.at, Located(place, [(place, given)]))))
    return read_prediction(as_record(given, place, declared), declared, place)


def check_is_as_answered(prediction: Prediction) -> None:
    """Refuse routed or corrected predictions. Their confidences and mistakes are no longer the model's own."""
    for stamp in ("routed", "corrected") if prediction.details else ():
        if isinstance(said := (prediction.details or {}).get(stamp), dict) and "version" in said:
            raise InputError(f"These predictions are {stamp} already. Give the model's own, as they were before route.")


def model_named(case: Case, prediction: Prediction) -> str | None:
    """The model that a prediction says it came from, in its wrapper or in a key that is no field."""
    spare = {key: each for key, each in prediction.answers.items() if key not in case.schema.answer_keys}
    return (model_of(prediction.details or {}) or model_of(spare)).get("model")
