"""Google Document AI: a Document's entities and form fields. Its JSON leaves out every member that is zero."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

from ...base.failures import FailureCode
from ...base.limits import MAX_SCHEMA_DEPTH
from ..messages import Body, Unwrapped, as_object, as_objects, failed
from ..reasons import cut_short
from .found import answered_by, cited, corners, grouped, member, mention

MARKS = {"entities", "document", "shardInfo", "shard_info", "mimeType", "mime_type", "uri"}
_OF_AN_ENTITY = ("mentionText", "normalizedValue", "textAnchor", "pageAnchor")


def _document(body: Body) -> Body:
    return as_object(body.get("document")) or body


def is_document_ai(body: Body) -> bool:
    document = _document(body)
    return any(member(entity, key) for entity in as_objects(document.get("entities")) for key in _OF_AN_ENTITY) or (
        "text" in document
        and any("layout" in page and member(page, "pageNumber") for page in as_objects(document.get("pages")))
    )


def is_shard(body: Body) -> bool:
    return _shard(_document(body), "shardCount") != "0"


def _shard(document: Body, key: str) -> str:
    """A number from the shard's information, as text, which is how the REST interface writes it."""
    return str(member(as_object(member(document, "shardInfo")), key) or 0)


def document_ai(*shards: Body) -> Unwrapped:
    """The fields of a whole Document, or of all the shards of one."""
    documents = sorted(map(_document, shards), key=lambda document: _shard(document, "shardIndex").zfill(9))
    entities: list[tuple[Any, Any]] = []
    form_fields: list[tuple[Any, Any]] = []
    for at, document in enumerate(documents):
        if (error := as_object(document.get("error"))).get("code") or error.get("message"):
            return failed(error)
        count, index = _shard(document, "shardCount"), _shard(document, "shardIndex")
        if count not in ("0", str(len(documents))) or index != str(at):
            return failed(cut_short(" (it needs each of its shards once, in one list)"))
        text = document["text"] if isinstance(document.get("text"), str) else ""
        entities += _entities(as_objects(document.get("entities")), text, as_objects(document.get("pages")), 0)
        form_fields += _form_fields(document, text)
    if not (form_fields or grouped(entities)):
        return failed(
            "the Document AI response holds no fields, as when a processor only reads, splits or classifies",
            FailureCode.OTHER_FIELDS,
        )
    return answered_by("Document AI", grouped(form_fields) | grouped(entities))


def _entities(entities: list[Body], text: str, pages: list[Body], depth: int) -> Iterator[tuple[Any, Any]]:
    for entity in entities:
        name = entity.get("type") or entity.get("type_")
        name = name.rpartition("/")[2] if depth and isinstance(name, str) else name  # As in `line_item/amount`.
        if depth < MAX_SCHEMA_DEPTH and (properties := as_objects(entity.get("properties"))):
            yield name, grouped(_entities(properties, text, pages, depth + 1))
        else:
            typed, parts = _normalised(as_object(member(entity, "normalizedValue")))
            printed = member(entity, "mentionText") or _anchored(entity, text)
            references = as_objects(member(as_object(member(entity, "pageAnchor")), "pageRefs"))
            at = cited(_region(each, _page_at(each.get("page"), pages)) for each in references)
            yield name, mention(printed, entity.get("confidence"), typed, parts, at=at)


def _page_at(index: Any, pages: list[Body]) -> Body:
    """The page that an index from 0 means. A response may be saved without its pages."""
    if not re.fullmatch(r"\d{1,9}", index := str(index or 0)):
        return {}
    return pages[int(index)] if int(index) < len(pages) else {"pageNumber": int(index) + 1}


def _region(holder: Body, page: Body) -> tuple[Any, list[Any], Any]:
    polygon, size = as_object(member(holder, "boundingPoly")), as_object(page.get("dimension"))
    if shares := corners(member(polygon, "normalizedVertices")):
        return member(page, "pageNumber"), shares, (1, 1)
    return member(page, "pageNumber"), corners(polygon.get("vertices")), (size.get("width"), size.get("height"))


def _form_fields(document: Body, text: str) -> Iterator[tuple[Any, Any]]:
    for page in as_objects(document.get("pages")):
        for field in as_objects(member(page, "formFields")):
            name, value = as_object(member(field, "fieldName")), as_object(member(field, "fieldValue"))
            ticked = {"filled_checkbox": True, "unfilled_checkbox": False}.get(str(member(field, "valueType")))
            found = mention(_anchored(value, text), value.get("confidence"), ticked, at=cited([_region(value, page)]))
            yield _anchored(name, text).rstrip(": "), found


def _anchored(holder: Body, text: str) -> str:
    anchor = as_object(member(holder, "textAnchor"))
    try:
        spans = [
            [int(member(segment, end) or 0) for end in ("startIndex", "endIndex")]
            for segment in as_objects(member(anchor, "textSegments"))
        ]
    except (TypeError, ValueError, OverflowError):
        spans = []
    return str(anchor.get("content") or "".join(text[start:end] for start, end in spans)).strip()


def _normalised(given: Body) -> tuple[Any, Body | None]:
    """The value and its parts. A date that lacks its year or day has only its text."""
    try:
        if isinstance(money := member(given, "moneyValue"), dict):
            amount = float(int(money.get("units") or 0) + Decimal(int(money.get("nanos") or 0)).scaleb(-9))
            return amount, {"amount": amount, "currencyCode": member(money, "currencyCode") or None}
        if day := as_object(member(given, "dateValue")):
            return date(day["year"], day["month"], day["day"]).isoformat(), None
        if moment := as_object(member(given, "datetimeValue")):
            return _moment(moment).isoformat(), None
    except (KeyError, TypeError, ValueError, ArithmeticError):
        return given.get("text"), None
    values = (member(given, key) for key in ("booleanValue", "signatureValue", "integerValue", "floatValue", "text"))
    return next((each for each in values if each is not None), None), as_object(member(given, "addressValue"))


def _moment(given: Body) -> datetime:
    offset = member(given, "utcOffset")
    zone = timezone(timedelta(seconds=float(offset.removesuffix("s")))) if isinstance(offset, str) else None
    hours, minutes, seconds = (given.get(part, 0) for part in ("hours", "minutes", "seconds"))
    return datetime(given["year"], given["month"], given["day"], hours, minutes, seconds, tzinfo=zone)
