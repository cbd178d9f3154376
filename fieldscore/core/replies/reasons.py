"""Why a reply gives no answer."""

from typing import Any

from ..base.failures import Failure, FailureCode
from ..base.options import BLANKS
from ..base.values import to_json_type
from ..base.wording import show

NO_OBJECT = Failure(FailureCode.NO_OBJECT, "the reply holds no readable JSON object")
_NO_ERROR = BLANKS | {"false", "0"}


def no_object(detail: str) -> Failure:
    return Failure(FailureCode.NO_OBJECT, f"{NO_OBJECT}{detail}")


def cut_short(detail: str) -> Failure:
    return Failure(FailureCode.CUT_SHORT, f"the reply was cut short{detail}")


def other_fields(detail: str) -> Failure:
    return Failure(FailureCode.OTHER_FIELDS, f"the reply's object has none of the schema's fields{detail}")


def reported(error: Any) -> Failure:
    """The failure for the value of a prediction's or a response's `error`."""
    return error if isinstance(error, Failure) else Failure(FailureCode.ERROR, describe_error(error))


def is_error(given: Any) -> bool:
    """Whether the value of `error` reports one. Tables and scripts have many ways to say that there was none."""
    if isinstance(given, str):
        return given.strip().casefold() not in _NO_ERROR
    given = to_json_type(given)
    return not (
        given is None
        or (type(given) is list and not given)
        or (isinstance(given, int | float) and (not given or given != given))
    )


def describe_error(error: Any) -> str:
    """An error, as text or as a server's object, in one short phrase."""
    if isinstance(error, dict):
        error = error["error"] if isinstance(error.get("error"), dict) else error
        error = error.get("message") or error.get("errorMessage") or error
    return error[:200] if isinstance(error, str) else show(error)
