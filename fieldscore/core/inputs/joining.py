"""Joining predictions to their cases."""

import itertools
import marshal
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..answers.predictions import Prediction, PredictionRecord, as_record, id_of, read_prediction
from ..base.errors import SWAPPED, Advice, Code, InputError, warn
from ..base.failures import NO_PREDICTION
from ..base.located import Located, peek
from ..base.values import fold, spelling
from ..base.wording import counted, listed, show
from ..labels.case import Case
from ..replies.annotations.mentions import Annotations
from ..replies.vendors import NAMES_FOR_A_REPLY
from .file_names import pair_names
from .order_check import OrderWatch, check_for_id_column, check_numbering
from .sources import Keys

_POSITION_ID = re.compile(r"#\d+")


@dataclass(frozen=True)
class Joining:
    """What a join must know beside the cases and the predictions."""

    missing: str = "error"
    sampled_from: Sequence[Case] = ()  # Predictions for these are allowed, and passed over if outside the sample.
    declared: Collection[str] | None = None  # The fields of all cases, if their schemas differ.
    gold_is_folder: bool = False
    run_is_folder: bool = False
    may_be_a_part: bool = False  # Whether the cases may be only some of those that the run answers.
    left_out: Sequence[str] = ()  # Predictions with these ids are passed over, since nobody labelled their documents.


def with_ids_from_answers(records: Located, column: str, declared: Collection[str], seen: Keys) -> Located:
    """The predictions, each with an id. The key that `id_column` names may be among its answers, as in a raw reply."""

    def identified(place: str, given: Any) -> Any:
        record = as_record(given, place, declared)
        read = read_prediction(record, declared, place)
        seen.update(dict.fromkeys([*record, *read.answers]))
        if read.id is not None:
            return record
        own = next((each for key, each in read.answers.items() if spelling(str(key)) == spelling(column)), None)
        if (own := own.get("value") if isinstance(own, dict) else own) is None:
            problem = Advice("this prediction has no {} for {id_column}. ", show(column))
            raise InputError(problem, "Give it one, or an id. To join by position, leave the option out.", at=place)
        return PredictionRecord(read.details or {}, id=own, prediction=read.answers)

    return Located(records.name, ((place, identified(place, given)) for place, given in records))


def join(cases: Iterable[Case], predictions: Located, how: Joining) -> Iterator[tuple[Case, Prediction]]:
    """Each case with its prediction: by id where both sides have ids, otherwise by position."""
    sampled_from = how.sampled_from
    first_case, cases = peek(cases)
    declared = how.declared or ({} if first_case is None else first_case.schema.answer_keys)
    first, records = peek((place, as_record(given, place, declared)) for place, given in predictions)
    if first_case is None and first is not None:
        raise InputError("there are no cases for these predictions. Check that the gold has some.", at=predictions.name)
    by_id = first_case is not None and first_case.has_id
    if first_case is not None and first is not None:
        _check_not_a_case(first[0], first[1], declared)
        first_id = read_prediction(first[1], first_case.schema.answer_keys, first[0]).id
        by_id = first_id is not None and (first_case.has_id or bool(_POSITION_ID.fullmatch(first_id)))
        if first_id is not None and not by_id:
            cases = list(cases)
            check_for_id_column(sampled_from or cases, first_id)
    if by_id:
        return _join_by_id(iter(cases), _ById(records, predictions.are_parsed), predictions.name, how, declared)
    if sampled_from:
        cases, every = list(cases), list(records)
        chosen = {case.id for case in cases}
        records = iter(every)
        if len(every) == len(sampled_from):  # Only all of them can show their order.
            joined = _join_by_position(iter(sampled_from), records, predictions.name)
            return (pair for pair in joined if pair[0].id in chosen)
    return _join_by_position(iter(cases), records, predictions.name)


def _check_not_a_case(place: str, record: dict[Any, Any], declared: Collection[str]) -> None:
    """Refuse a case that was given as a prediction, since it would be read as answering null to everything."""
    if "gold" not in record or not ("fields" in record or "id" in record):
        return
    if not any(key in declared or key in ("prediction", "error", *NAMES_FOR_A_REPLY) for key in record):
        raise InputError(
            f'this has "gold" and no "prediction", so it is a case. {SWAPPED}', at=place, code=Code.OTHER_CASES
        )


def _key(case_id: str) -> str:
    """The id in composed form, since macOS decomposes the accents in a file's name."""
    return case_id if case_id.isascii() else unicodedata.normalize("NFC", case_id)


def _join_by_position(cases: Iterator[Case], records: Iterator[Any], name: str) -> Iterator[tuple[Case, Prediction]]:
    order, head = OrderWatch(), list(itertools.islice(cases, 2))
    has_an_order, cases = len(head) > 1, itertools.chain(head, cases)
    ids = []
    for joined, (case, located) in enumerate(itertools.zip_longest(cases, records)):
        if case is None or located is None:
            case_count = joined + (case is not None) + sum(1 for _ in cases)
            prediction_count = joined + (located is not None) + sum(1 for _ in records)
            raise InputError(
                f"{counted(prediction_count, 'prediction')} for {counted(case_count, 'case')}. "
                "Without ids on both sides they are joined by position, so give one for each case, or add ids.",
                at=name,
            )
        place, record = located
        prediction = read_prediction(record, case.schema.answer_keys, place)
        if case.has_id and prediction.id not in (None, case.id):
            raise InputError(
                f"this prediction has the id {show(prediction.id)} but stands beside case {show(case.id)}. "
                "Give every case and prediction an id, to join them in any order.",
                at=place,
            )
        if has_an_order:
            if type(prediction.answers) is Annotations:
                _check_same_text(case, prediction.answers.text, place)
            order.see(case, record, prediction.answers)
            ids.append(prediction.id)
        yield case, prediction
    order.check(name)
    if any(ids) and not head[0].has_id:
        check_numbering(ids, name)
        warn("The predictions have ids but the cases have none, so they are joined by position.")


def _check_same_text(case: Case, text: str | None, place: str) -> None:
    if text and isinstance(case.state, str) and case.state and fold(text) != fold(case.state):
        raise InputError(
            f"this prediction is joined by position to {case.place}, which has another text. Give both sides ids.",
            at=place,
        )


class _ById:
    """Reads predictions ahead only as far as it must, so two files in the same order take no memory."""

    def __init__(self, records: Iterator[tuple[str, dict[Any, Any]]], are_parsed: bool) -> None:
        self.places: dict[str, str] = {}  # Of every id so far.
        self.waiting: dict[str, Any] = {}
        self._records, self._are_parsed = records, are_parsed

    def has(self, key: str) -> bool:
        """Whether a prediction has this id. If none has, all of them have been read into `waiting`."""
        if found := self.take(key):
            self.waiting[key] = found[1]
        return found is not None

    def take(self, key: str | None) -> tuple[str, dict[Any, Any]] | None:
        """The prediction with this id, and its place. If there is none, all that remain are left waiting."""
        if key in self.waiting:
            record = self.waiting.pop(key)
            return self.places[key], marshal.loads(record) if type(record) is bytes else record
        for place, record in self._records:
            if (found := id_of(record, place)) is None:
                raise InputError(
                    "this prediction has no id, though the first has. Give every prediction one.", at=place
                )
            if (found := _key(found)) in self.places:
                raise InputError(
                    f"the id {show(found)} is also at {self.places[found]}. Keep one prediction a case.", at=place
                )
            self.places[found] = place
            if found == key:
                return place, record
            # Packed, it takes a quarter of the memory.
            self.waiting[found] = marshal.dumps(record) if self._are_parsed and type(record) is dict else record
        return None


def _join_by_id(
    cases: Iterator[Case], predictions: _ById, name: str, how: Joining, declared: Collection[str]
) -> Iterator[tuple[Case, Prediction]]:
    names: dict[str, str] = {}
    suffix = ""
    if how.gold_is_folder or how.run_is_folder:
        first, cases = peek(cases)
        if not predictions.has(_key(first.id)):
            every = list(cases)
            pairing = pair_names([_key(case.id) for case in how.sampled_from or every], predictions.waiting, name)
            cases, names, suffix = iter(every), pairing.names, pairing.suffix
    missing, joined = [], 0
    for case in cases:
        key = _key(case.id)
        if found := predictions.take(names.get(key, key) if names else key):
            joined += 1
            yield case, read_prediction(found[1], case.schema.answer_keys, found[0])
        else:
            missing.append(case)
            if how.missing != "skip":
                yield case, Prediction(case.id, {}, NO_PREDICTION)

    predictions.take(None)
    passed_over = {names.get(key, key) for key in (_key(case.id) for case in how.sampled_from)}
    passed_over.update(_key(each) + suffix for each in how.left_out)
    unknown = {key: predictions.places[key] for key in predictions.waiting if key not in passed_over}
    if how.run_is_folder and joined:
        others = [key for key in unknown if _is_other_file(key, predictions.waiting[key], suffix, declared)]
        if others:
            warn(f"passed over {counted(len(others), 'file')} that no case is named for: {listed(others)}.", at=name)
        for key in others:
            del unknown[key]
    if unknown and joined and not missing and (how.may_be_a_part or case.watched):
        warn(f"passed over {counted(len(unknown), 'prediction')} for other documents: {listed(unknown)}.", at=name)
    elif unknown:
        lacking = f" No prediction has the id {listed(case.id for case in missing)}." if missing else ""
        raise InputError(
            f"no case has the id {listed(unknown)}.{lacking} "
            "Correct the ids, or check that these predictions are for these cases.",
            at=next(iter(unknown.values())),
            code=Code.OTHER_CASES,
        )
    if not missing or how.missing == "fail":
        return
    lacking = f"{counted(len(missing), 'case')}: {listed(case.id for case in missing)}"
    if how.missing == "error":
        raise InputError(
            f"no prediction for {lacking} (from {missing[0].place}). ",
            Advice("Add them, give the {limit} that the model was run with, score them as failed with {missing:fail}"),
            Advice(' (missing="fail")', code=Code.IN_PYTHON),
            Advice(", or leave them out with {missing:skip}."),
            at=name,
        )
    if not joined:
        problem = Advice("no case has a prediction, so {missing:skip} leaves nothing. ")
        raise InputError(problem, Advice("Check the path.", code=Code.CHECK_PATH), at=name)
    warn(f"scored {joined:,} of {joined + len(missing):,} cases. There is no prediction for {lacking}.", at=name)


def _is_other_file(key: str, record: dict[Any, Any], suffix: str, declared: Collection[str]) -> bool:
    """Whether a file is a run's report or settings. One that is mostly answers is a misnamed prediction."""
    if suffix and key.endswith(suffix):
        return False
    answers = read_prediction(record, declared, key).answers
    return not answers or 2 * sum(name in declared for name in answers) < len(answers)
