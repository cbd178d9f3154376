"""Amazon Textract: AnalyzeExpense, and the queries of AnalyzeDocument. Its confidences run from 0 to 100."""

import re
from collections.abc import Iterator
from typing import Any

from ...base.failures import FailureCode
from ...fields.field import settled
from ...fields.parse_numbers import number_readings
from ..messages import Body, Unwrapped, as_object, as_objects, failed, word
from ..reasons import cut_short
from .found import answered_by, cited, grouped, mention

MARKS = {"ExpenseDocuments", "Blocks", "JobStatus"}
# A till prints a letter for the tax class after a price. K and M are left alone, since they may be multiples.
_WITH_TAX_CLASS = re.compile(r"(.{0,30}\d[.,]\d\d) [A-JLN-Z]")


def is_textract(body: Body) -> bool:
    return (
        isinstance(body.get("ExpenseDocuments"), list)
        or any("BlockType" in block for block in as_objects(body.get("Blocks")))
        or ("JobStatus" in body and ("DocumentMetadata" in body or "ResponseMetadata" in body))
    )


def textract(*parts: Body) -> Unwrapped:
    """The fields of one response, or of all the parts of a job's result in their order."""
    for part in parts:
        if word(part.get("JobStatus")) not in ("", "succeeded"):
            return failed(part.get("StatusMessage") or f"the job's status is {word(part['JobStatus'])}")
    if not all(part.get("NextToken") for part in parts[:-1]):
        return failed("the list holds several Textract results, or the parts of one out of order", FailureCode.UNCLEAR)
    documents, blocks = (
        [each for part in parts for each in as_objects(part.get(key))] for key in ("ExpenseDocuments", "Blocks")
    )
    if parts[-1].get("NextToken") or ("JobStatus" in parts[-1] and _lacks_a_part(parts[-1], documents, blocks)):
        return failed(cut_short(" (it needs every part of the job's result, in one list)"))
    if any(isinstance(part.get("ExpenseDocuments"), list) for part in parts):
        if not _are_one_expense(documents):
            return failed(f"the response holds {len(documents)} documents, and a case is one", FailureCode.UNCLEAR)
        return answered_by("Textract", _expenses(documents))
    if not any(block.get("BlockType") == "QUERY" for block in blocks):
        return failed("the Textract response holds neither expenses nor queries", FailureCode.OTHER_FIELDS)
    return answered_by("Textract", grouped(_queries(blocks)))


def _lacks_a_part(last: Body, documents: list[Body], blocks: list[Body]) -> bool:
    """Whether a part of the result is missing, judging by the numbers of expenses and the links between blocks."""
    numbers = {each["ExpenseIndex"] for each in documents if type(each.get("ExpenseIndex")) is int}
    if not blocks:
        return numbers != set(range(1, len(numbers) + 1))
    pages = [block for block in blocks if block.get("BlockType") == "PAGE"]
    present = {str(block.get("Id")) for block in blocks}
    linked = (each for block in blocks for kind in ("CHILD", "ANSWER") for each in _linked(block, kind))
    stated = as_object(last.get("DocumentMetadata")).get("Pages", len(pages))
    return stated != len(pages) or not present.issuperset(linked)


def _linked(block: Body, kind: str) -> list[str]:
    links = [link.get("Ids") for link in as_objects(block.get("Relationships")) if link.get("Type") == kind]
    return [str(each) for ids in links if isinstance(ids, list) for each in ids]


def _are_one_expense(documents: list[Body]) -> bool:
    """Whether these are the pages of one invoice: all have the same id, or none has another id or another total."""
    ids, totals = (_stated(documents, kind) for kind in ("INVOICE_RECEIPT_ID", "TOTAL"))
    if ids and not set.intersection(*ids):
        return False
    return len(ids) == len(documents) or not totals or bool(set.intersection(*totals))


def _stated(documents: list[Body], kind: str) -> list[set[str]]:
    """The letters and digits of each field of this type, for each document that has any."""
    named = (_named(as_objects(document.get("SummaryFields"))) for document in documents)
    texts = ({found["value"] for name, found in fields if name == kind and found} for fields in named)
    return [{"".join(filter(str.isalnum, text.casefold())) for text in some} for some in texts if some]


def _detected(detection: Body, page: Any, *, is_price: bool = False) -> Body | None:
    percent: Any = detection.get("Confidence")
    text = detection.get("Text")
    marked = _WITH_TAX_CLASS.fullmatch(text) if is_price and isinstance(text, str) else None
    amount = settled(number_readings(marked[1]), None) if marked else None
    box = as_object(as_object(detection.get("Geometry")).get("BoundingBox"))
    left, top, width, height = sides = [box.get(side, "") for side in ("Left", "Top", "Width", "Height")]
    outline = [left, top, left + width, top + height] if all(type(side) in (int, float) for side in sides) else []
    at = cited([(page or 1, outline, (1, 1))])  # Some responses of one page do not number it.
    return mention(text, percent / 100 if type(percent) in (int, float) else percent, amount, at=at)


def _expenses(documents: list[Body]) -> Body:
    """The fields of one invoice, whose pages may come as several documents."""
    summary = [field for document in documents for field in as_objects(document.get("SummaryFields"))]
    rows = [
        grouped(_named(as_objects(row.get("LineItemExpenseFields"))))
        for document in documents
        for group in as_objects(document.get("LineItemGroups"))
        for row in as_objects(group.get("LineItems"))
    ]
    # A CITY in the group VENDOR is also VENDOR_CITY, unless Textract has that type itself.
    in_groups = grouped(
        (f"{kind}_{name}", found)
        for field in summary
        for name, found in _named([field])
        for group in as_objects(field.get("GroupProperties"))
        if isinstance(kinds := group.get("Types"), list)
        for kind in kinds
    )
    return in_groups | grouped(_named(summary)) | ({"LineItems": rows} if rows else {})


def _named(fields: list[Body]) -> Iterator[tuple[Any, Any]]:
    """Each field with its name: its type or, if it has no standard type, its printed label."""
    for field in fields:
        name = as_object(field.get("Type")).get("Text")
        if name in (None, "OTHER") and isinstance(label := as_object(field.get("LabelDetection")).get("Text"), str):
            name = " ".join(label.split()).strip(" :-")
        detection = as_object(field.get("ValueDetection"))
        yield name, _detected(detection, field.get("PageNumber"), is_price=name in ("PRICE", "UNIT_PRICE"))


def _queries(blocks: list[Body]) -> Iterator[tuple[Any, Any]]:
    results = {str(block.get("Id")): block for block in blocks if block.get("BlockType") == "QUERY_RESULT"}
    for block in blocks:
        if query := as_object(block.get("Query")):
            linked = (results.get(each, {}) for each in _linked(block, "ANSWER"))
            answers = [_detected(each, each.get("Page") or block.get("Page")) for each in linked]
            for answer in list(filter(None, answers)) or [{"value": None}]:
                yield query.get("Alias") or query.get("Text"), answer
