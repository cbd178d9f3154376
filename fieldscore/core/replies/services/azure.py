"""Azure Document Intelligence: version 2.1's `documentResults`, and the `documents` of later versions."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from ...base.failures import FailureCode
from ...base.limits import MAX_SCHEMA_DEPTH
from ..messages import Body, Unwrapped, as_object, as_objects, failed, word
from .found import answered_by, blank, cited, corners, grouped, member, mention, several_documents

MARKS = {"analyzeResult", "analyze_result", "documentResults", "modelId", "model_id", "lastUpdatedDateTime"}
Sizes = dict[str, tuple[Any, Any]]  # Each page's width and height, by its number.
_PLAIN = ("String", "Date", "Time", "PhoneNumber", "Number", "Integer", "CountryRegion", "Boolean")
_REGION = re.compile(r"D\((\d{1,9})((?:, ?-?\d+(?:\.\d+)?)*)\)")
_TICKED = {"selected": True, "unselected": False, "signed": True, "unsigned": False}


def is_azure(body: Body) -> bool:
    return bool(
        as_object(member(body, "analyzeResult"))
        or {"status", "createdDateTime", "lastUpdatedDateTime"} <= body.keys()
        or {"documentResults", "version"} <= body.keys()
        or (member(body, "modelId") and member(body, "apiVersion") and ("documents" in body or "pages" in body))
    )


def azure(body: Body) -> Unwrapped:
    result = as_object(member(body, "analyzeResult")) or body
    if word(body.get("status")) not in ("", "succeeded"):
        error = body.get("error") or next(iter(as_objects(result.get("errors"))), None)
        return failed(error or f"the analysis has the status {word(body['status'])}")
    documents = as_objects(result.get("documents") or result.get("documentResults"))
    if len(documents := [each for each in documents if each.get("fields")]) > 1:
        return several_documents(documents)
    if documents:
        return answered_by("Azure", fields_of(documents[0]["fields"], page_sizes(result)))
    if pairs := _pairs(result):
        return answered_by("Azure", grouped(pairs))
    return failed(
        "the Azure response holds no fields, as when a model only reads, lays out or classifies",
        FailureCode.OTHER_FIELDS,
    )


def page_sizes(result: Body) -> Sizes:
    pages = as_objects(result.get("pages") or result.get("readResults"))
    return {
        str(member(each, "pageNumber") or each.get("page")): (each.get("width"), each.get("height")) for each in pages
    }


def _cited(field: Body, sizes: Sizes) -> Body:
    """Version 2.1 has a field's page and box on the field, and later ones in its regions."""
    regions = as_objects(member(field, "boundingRegions")) or _regions_in(field.get("source")) or [field]
    pages = (member(each, "pageNumber") or each.get("page") for each in regions)
    return cited(
        (page, corners(each.get("polygon") or member(each, "boundingBox")), sizes.get(str(page), (None, None)))
        for page, each in zip(pages, regions, strict=True)
    )


def _regions_in(source: Any) -> list[Body]:
    """Content Understanding's regions: `D(page,x1,y1,…)`, `D(page,left,top,width,height)` or `D(page)`."""
    regions = []
    for page, numbers in _REGION.findall(source) if isinstance(source, str) else ():
        points = [float(each) for each in numbers.split(",")[1:]]
        if len(points) == 4:
            points[2:] = points[0] + points[2], points[1] + points[3]
        regions.append({"pageNumber": int(page), "polygon": points})
    return regions


def _pairs(result: Body) -> list[tuple[Any, Any]]:
    pages, sizes = (result, *as_objects(result.get("pageResults"))), page_sizes(result)
    return [
        (
            str(_text(as_object(pair.get("key")))).rstrip(": "),
            mention(_text(value), pair.get("confidence"), at=_cited({"page": page.get("page")} | value, sizes)),
        )
        for page in pages
        for pair in as_objects(member(page, "keyValuePairs"))
        for value in [as_object(pair.get("value"))]
    ]


def _text(field: Body) -> Any:
    return field.get("content") or field.get("text")


def fields_of(given: Any, sizes: Sizes, depth: int = 0) -> Body:
    fields = ((name, as_object(field)) for name, field in as_object(given).items())
    return grouped((name, _field(field, sizes, depth + 1) or blank(field.get("confidence"))) for name, field in fields)


def _field(field: Body, sizes: Sizes, depth: int) -> Any:
    kind = word(field.get("type") or field.get("value_type"))
    text, confidence = _text(field), field.get("confidence")
    value = field.get("value")  # Where the older Python client puts a value of any type.
    found = partial(mention, at=_cited(field, sizes))
    if depth > MAX_SCHEMA_DEPTH:
        return found(text, confidence)
    if kind in ("array", "list"):
        return list(
            filter(None, (_field(each, sizes, depth + 1) for each in as_objects(member(field, "valueArray") or value)))
        )
    if kind in ("object", "dictionary"):
        return fields_of(member(field, "valueObject") or value, sizes, depth)
    if kind == "json":
        return _in_json(member(field, "valueJson"), partial(found, None, confidence), depth)
    if kind == "string" and not text:  # Content Understanding gives the printed text only as the value.
        return found(member(field, "valueString") or value, confidence)
    if kind == "currency":
        money = as_object(member(field, "valueCurrency") or value)
        return found(text, confidence, money.get("amount"), money)
    if kind == "address":
        return found(text, confidence, None, as_object(member(field, "valueAddress") or value))
    if kind == "selectiongroup" and isinstance(chosen := member(field, "valueSelectionGroup"), list):
        return list(filter(None, (found(each, confidence) for each in chosen)))
    if kind in ("selectionmark", "signature"):
        state = word(member(field, "valueSelectionMark") or member(field, "valueSignature") or value or text).strip(":")
        return found(state, confidence, _TICKED.get(state))
    values = (member(field, f"value{name}") for name in _PLAIN)
    return found(text, confidence, next((each for each in values if each is not None), value))


def _in_json(value: Any, found: Callable[[Any], Any], depth: int) -> Any:
    """Free JSON, with a mention for each single value."""
    if isinstance(value, dict) and depth <= MAX_SCHEMA_DEPTH:
        return grouped((name, _in_json(each, found, depth + 1)) for name, each in value.items())
    if isinstance(value, list) and depth <= MAX_SCHEMA_DEPTH:
        return list(filter(None, (_in_json(each, found, depth + 1) for each in value)))
    return found(value)
