"""Reading one prediction, in any form, into its id and its answers, or the reason why it has none."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ..base.errors import InputError
from ..base.failures import Failure, FailureCode, Reading
from ..base.json_text import parse_json
from ..base.keyed import ROWS, Keyed
from ..base.located import as_id
from ..base.values import to_json_type
from ..base.wording import listed, show
from ..replies.calls import ToolCalls
from ..replies.messages import stopped
from ..replies.reasons import NO_OBJECT, describe_error, is_error, other_fields, reported
from ..replies.reply_json import find_object, read_calls
from ..replies.services.found import ServiceFields
from ..replies.vendors import NAMES_FOR_A_REPLY, RESPONSE_KEYS, model_of, unwrap_list, unwrap_parts, unwrap_response

_WRAPPER_KEYS = frozenset({"id", "prediction", "error"})
_OWN_KEYS = _WRAPPER_KEYS | {"custom_id", "response"}
_LONGEST_DETAIL = 200


@dataclass(slots=True)
class Prediction:
    id: str | None
    answers: dict[Any, Any]
    failure: Failure | None = None
    details: dict[Any, Any] | None = None  # What its wrapper says beside the answers, such as tokens or time.


class PredictionRecord(dict[Any, Any]):
    """A wrapper that this package made. Its `id` and `error` are never fields, even if the schema has those."""


def as_record(given: Any, place: str, declared: Collection[str]) -> dict[Any, Any]:
    """A prediction in any form as a dict: either its answers, or a wrapper around them."""
    if type(given) is not dict:
        if isinstance(given, PredictionRecord):
            return given
        if isinstance(given, Keyed):
            return _with_id(given.id, as_record(given.record, place, declared), declared)
        given = to_json_type(given)
        if isinstance(given, str):
            whole = parse_json(given) if "{" in given or "[" in given else None
            if isinstance(whole, list) and _are_rows(whole, declared):
                return PredictionRecord(prediction=whole)
            if not isinstance(whole, dict) or not (
                any(key in declared or key in _OWN_KEYS for key in whole) or unwrap_response(whole, declared)
            ):
                return PredictionRecord(prediction=given)
            given = whole
        if (
            given is None
            or (isinstance(given, float) and given != given)  # How pandas keeps a reply that is missing.
            or isinstance(given, bytes)
            or (isinstance(given, list) and (ROWS in declared or unwrap_list(given)))
        ):
            return PredictionRecord(prediction=given)
        if not isinstance(given, dict):
            raise InputError(f"a prediction must be an object or a model's reply, but is {show(given)}.", at=place)
    return given if RESPONSE_KEYS.isdisjoint(given) else _from_server(given, declared)


def _are_rows(given: list[Any], declared: Collection[str]) -> bool:
    """Whether a list is the answer's rows, and not a server's messages or an array around the object of rows."""
    if ROWS not in declared or unwrap_list(given):
        return False
    return not (len(given) == 1 and isinstance(given[0], dict) and isinstance(given[0].get(ROWS), list))


def _from_server(record: dict[Any, Any], declared: Collection[str]) -> dict[Any, Any]:
    """A server's response as a wrapper, or else the record. A key that the schema declares never marks one."""
    if "prediction" not in record or "prediction" in declared:
        if response := unwrap_response(record, declared):
            return PredictionRecord(response)
        for name in filter(record.__contains__, ("response", "message")):
            inner = None if name in declared else to_json_type(record[name])
            if isinstance(inner, dict) and (response := unwrap_response(inner, declared)):
                return PredictionRecord(response, id=record.get("custom_id", record.get("id")))
    if "custom_id" in record and "custom_id" not in declared and "id" not in declared:
        return {key: value for key, value in record.items() if key != "custom_id"} | {"id": record["custom_id"]}
    return record


def _with_id(key: Any, record: dict[Any, Any], declared: Collection[str]) -> dict[Any, Any]:
    if "id" in declared and not isinstance(record, PredictionRecord) and "prediction" not in record:
        failed = is_error(record.get("error")) and "error" not in declared
        return PredictionRecord(
            id=key, prediction=None if failed else record, error=record["error"] if failed else None
        )
    return record if record.get("id") is not None else type(record)(record, id=key)


def read_prediction(record: dict[Any, Any], declared: Collection[str], place: str) -> Prediction:
    """Split a record into id, answers and failure. A key that the schema declares is always taken as a field."""
    if "prediction" in record and ("prediction" not in declared or isinstance(record, PredictionRecord)):
        answers, error = record["prediction"], record.get("error")
        if error is not None and not is_error(error):
            error = None
        if type(answers) is not dict or not all(map(declared.__contains__, RESPONSE_KEYS.intersection(answers))):
            if type(answers) is dict and "model" not in declared:
                record = model_of(answers) | record
            answers = _answers(answers, declared)
        # Beside an error, an empty object is what the caller's code left behind, and no answer.
        if isinstance(answers, dict) and (answers or not error):
            return Prediction(id_of(record, place), answers, None, _details(record))
        return Prediction(id_of(record, place), {}, reported(error or answers), _details(record))
    if (error := record.get("error")) is not None and "error" not in declared and is_error(error):
        return Prediction(id_of(record, place), {}, reported(error), _details(record))
    if (
        not any(map(declared.__contains__, record))
        and (answers := _reply_beside_no_fields(record, declared)) is not None
    ):
        own_id = None if "id" in declared else id_of(record, place)
        return Prediction(own_id, answers) if isinstance(answers, dict) else Prediction(own_id, {}, answers)
    if "id" not in record and "error" not in record:
        return Prediction(None, record)
    own_keys = [key for key in ("id", "error") if key in record and key not in declared]
    answers = {name: answer for name, answer in record.items() if name not in own_keys}
    return Prediction(id_of(record, place) if "id" in own_keys else None, answers)


def _details(wrapper: dict[Any, Any]) -> dict[Any, Any] | None:
    """A wrapper's other keys. Lists and long texts are left out: they are replies, and would fill the memory."""
    if _WRAPPER_KEYS.issuperset(wrapper):
        return None
    others = ((key, value) for key, value in wrapper.items() if key not in _WRAPPER_KEYS)
    return {key: value for key, value in others if _is_brief(value)} or None


def _is_brief(value: Any) -> bool:
    return len(value) <= _LONGEST_DETAIL if isinstance(value, str) else not isinstance(value, list)


def _reply_beside_no_fields(record: dict[Any, Any], declared: Collection[str]) -> Reading | None:
    """The answers of a record that has no field, but a reply under a name such as `output`. None if it has none."""
    if record.get("refusal"):
        return Failure(FailureCode.REFUSED, f"the model refused: {describe_error(record['refusal'])}")
    for name in filter(record.__contains__, NAMES_FOR_A_REPLY):
        if failure := stopped(record):
            return failure["error"]
        answers = _answers(record[name], declared)
        if isinstance(answers, dict) and answers and not any(map(declared.__contains__, answers)):
            return other_fields(f", only {listed(answers)}")
        return answers
    return None


def _answers(given: Any, declared: Collection[str]) -> Reading:
    """What a wrapper holds as answers, or why it holds none."""
    if isinstance(given, ServiceFields):
        return given
    given = to_json_type(given)
    if ROWS in declared:
        rows = parse_json(given) if isinstance(given, str) and given.lstrip().startswith("[") else given
        if isinstance(rows, list) and _are_rows(rows, declared):
            return {ROWS: rows}
    whole = parse_json(given) if isinstance(given, str) else None
    if isinstance(whole, list):
        response = unwrap_parts(whole)
    elif isinstance(whole, dict):
        if not (response := unwrap_response(whole, declared)):
            return whole if any(map(declared.__contains__, whole)) else find_object(given, declared)
    elif isinstance(given, dict):
        response = unwrap_response(given, declared)
    else:
        response = unwrap_list(given) if isinstance(given, list) else None
    if response:
        if response.get("error"):
            return response["error"]
        if isinstance(response["prediction"], ServiceFields):
            return response["prediction"]
        given = to_json_type(response["prediction"])
    if isinstance(given, ToolCalls):
        return read_calls(given, declared)
    if isinstance(given, bytes):
        given = given.decode("utf-8", "replace")
    if isinstance(given, str):
        return find_object(given, declared)
    return given if isinstance(given, dict) else NO_OBJECT


def id_of(record: dict[Any, Any], place: str) -> str | None:
    given = record.get("id")
    try:
        return given if given is None or type(given) is str else as_id(given)
    except InputError as error:
        raise InputError(error, at=place) from None
