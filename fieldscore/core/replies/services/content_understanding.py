"""Azure Content Understanding. Its fields have Document Intelligence's form, but for how they give their place."""

from ...base.failures import FailureCode
from ..messages import Body, Unwrapped, as_object, as_objects, failed, word
from .azure import fields_of, page_sizes
from .found import answered_by, member, several_documents

MARKS = {"result", "contents", "analyzerId", "analyzer_id"}


def _result(body: Body) -> Body:
    """The analysis, which may be inside the operation that made it."""
    return as_object(body.get("result")) if "status" in body else body


def is_content_understanding(body: Body) -> bool:
    result = _result(body)
    return "contents" in result and bool(member(result, "analyzerId") or member(result, "apiVersion"))


def content_understanding(body: Body) -> Unwrapped:
    if word(body.get("status")) not in ("", "succeeded"):
        return failed(body.get("error") or f"the analysis has the status {word(body['status'])}")
    contents = [each for each in as_objects(_result(body)["contents"]) if each.get("fields")]
    if len(contents) > 1:
        return several_documents(contents)
    if not contents:
        return failed("the Azure response holds no fields, as when an analyzer only reads", FailureCode.OTHER_FIELDS)
    return answered_by("Azure", fields_of(contents[0]["fields"], page_sizes(contents[0])))
