"""Amazon Textract: expenses, queries, forms, IDs and lending. Its confidences run from 0 to 100."""

import re
from collections.abc import Iterator
from typing import Any

from ...base.failures import FailureCode
from ...base.values import spelling
from ...fields.field import settled
from ...fields.parse_numbers import number_readings
from ..messages import Body, Unwrapped, as_object, as_objects, failed, word
from ..reasons import cut_short
from .found import answered_by, blank, cited, grouped, mention, several_documents

MARKS = {"ExpenseDocuments", "IdentityDocuments", "Blocks", "JobStatus"}
_TICKED = {"selected": True, "not_selected": False}
# A till prints a letter for the tax class after a price. K and M are left alone, since they may be multiples.
_WITH_TAX_CLASS = re.compile(r"(.{0,30}\d[.,]\d\d) [A-JLN-Z]")


def is_textract(body: Body) -> bool:
    return (
        isinstance(body.get("ExpenseDocuments"), list)
        or isinstance(body.get("IdentityDocuments"), list)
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
    documents, sides, blocks, pages = (
        [each for part in parts for each in as_objects(part.get(key))]
        for key in ("ExpenseDocuments", "IdentityDocuments", "Blocks", "Results")
    )
    last = parts[-1]
    if last.get("NextToken") or ("JobStatus" in last and _lacks_a_part(last, documents, blocks, pages)):
        return failed(cut_short(" (it needs every part of the job's result, in one list)"))
    if any(isinstance(part.get("ExpenseDocuments"), list) for part in parts):
        if not _are_one_expense(documents):
            return several_documents(documents)
        return answered_by("Textract", _expenses(documents))
    if not _are_one_identity(sides):
        return several_documents(sides)
    by_id = {str(block.get("Id")): block for block in blocks}
    fields = (
        grouped(_identity(sides))
        or _lending(pages)
        or _with_spare(grouped(_queries(blocks, by_id)), grouped(_form(blocks, by_id)))
    )
    if not fields:
        return failed(
            "the Textract response holds no fields, as when it only reads text or tables", FailureCode.OTHER_FIELDS
        )
    return answered_by("Textract", fields)


def _with_spare(fields: Body, spare: Body) -> Body:
    """The fields, and those of `spare` whose names they lack in any spelling."""
    names = set(map(spelling, fields))
    return fields | {name: each for name, each in spare.items() if spelling(name) not in names}


def _lacks_a_part(last: Body, documents: list[Body], blocks: list[Body], pages: list[Body]) -> bool:
    """Whether a part of the result is missing, judging by its expenses, its pages and the links between blocks."""
    numbers = {each["ExpenseIndex"] for each in documents if type(each.get("ExpenseIndex")) is int}
    if not (blocks or pages):
        return numbers != set(range(1, len(numbers) + 1))
    pages = pages or [block for block in blocks if block.get("BlockType") == "PAGE"]
    present = {str(block.get("Id")) for block in blocks}
    linked = (each for block in blocks for kind in ("CHILD", "ANSWER", "VALUE") for each in _linked(block, kind))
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


def _confidence(detection: Body) -> Any:
    percent: Any = detection.get("Confidence")
    return percent / 100 if type(percent) in (int, float) else percent


def _detected(detection: Body, page: Any, *, is_price: bool = False) -> Body | None:
    tick = word(detection.get("SelectionStatus"))
    text = detection.get("Text")
    marked = _WITH_TAX_CLASS.fullmatch(text) if is_price and isinstance(text, str) else None
    typed = settled(number_readings(marked[1]), None) if marked else _TICKED.get(tick)
    box = as_object(as_object(detection.get("Geometry")).get("BoundingBox"))
    left, top, width, height = sides = [box.get(side, "") for side in ("Left", "Top", "Width", "Height")]
    outline = [left, top, left + width, top + height] if all(type(side) in (int, float) for side in sides) else []
    at = cited([(page or 1, outline, (1, 1))])  # Some responses of one page do not number it.
    return mention(text or tick, _confidence(detection), typed, at=at)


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
    fields = in_groups | grouped(_named(summary)) | ({"LineItems": rows} if rows else {})
    return _with_spare(fields, _currency(summary))


def _currency(summary: list[Body]) -> Body:
    """The document's `CURRENCY`: that of its total, or else those of its other amounts."""
    codes = [(name, found["parts"]["currencyCode"]) for name, found in _named(summary) if found and "parts" in found]
    chosen = [code for name, code in codes if name == "TOTAL"] or [code for _, code in codes]
    return grouped(("CURRENCY", code) for code in {code["value"]: code for code in chosen}.values())


def _named(fields: list[Body]) -> Iterator[tuple[Any, Any]]:
    """Each field with its name: its type or, if it has no standard type, its printed label."""
    for field in fields:
        name = as_object(field.get("Type")).get("Text")
        if name in (None, "OTHER") and isinstance(label := as_object(field.get("LabelDetection")).get("Text"), str):
            name = " ".join(label.split()).strip(" :-")
        detection = as_object(field.get("ValueDetection"))
        found = _detected(detection, field.get("PageNumber"), is_price=name in ("PRICE", "UNIT_PRICE"))
        currency = as_object(field.get("Currency"))
        # Real responses give a code no confidence of its own, so it has the amount's.
        if found and (
            code := _detected(detection | currency | {"Text": currency.get("Code")}, field.get("PageNumber"))
        ):
            found = found | {"parts": {"amount": found, "currencyCode": code}}
        yield name, found


def _queries(blocks: list[Body], by_id: dict[str, Body]) -> Iterator[tuple[Any, Any]]:
    for block in blocks:
        if query := as_object(block.get("Query")):
            linked = (by_id.get(each, {}) for each in _linked(block, "ANSWER"))
            answers = [_detected(each, each.get("Page") or block.get("Page")) for each in linked]
            for answer in list(filter(None, answers)) or [{"value": None}]:
                yield query.get("Alias") or query.get("Text"), answer


def _form(blocks: list[Body], by_id: dict[str, Body]) -> Iterator[tuple[Any, Any]]:
    """Each value of a form, with its printed label."""

    def held(block: Body, key: str) -> str:
        children = (by_id.get(each, {}) for each in _linked(block, "CHILD"))
        return " ".join(child[key] for child in children if isinstance(child.get(key), str))

    for key in blocks:
        if key.get("BlockType") == "KEY_VALUE_SET" and (label := held(key, "Text").rstrip(": ")):
            for value in (by_id.get(each, {}) for each in _linked(key, "VALUE")):
                detection = value | {part: held(value, part) for part in ("Text", "SelectionStatus")}
                yield label, _detected(detection, value.get("Page")) or blank(_confidence(value))


def _identity(sides: list[Body]) -> Iterator[tuple[Any, Any]]:
    """The fields of an ID, which have no page or box. A date comes with a time of midnight."""
    for field in (each for side in sides for each in as_objects(side.get("IdentityDocumentFields"))):
        detection = as_object(field.get("ValueDetection"))
        day = str(as_object(detection.get("NormalizedValue")).get("Value") or "").partition("T")[0]
        found = mention(detection.get("Text"), _confidence(detection), day)
        yield as_object(field.get("Type")).get("Text"), found or blank(_confidence(detection))


def _are_one_identity(sides: list[Body]) -> bool:
    """Whether these are the sides of one ID: none has another number or another date of birth."""
    stated = [(name, str(found["value"])) for name, found in _identity(sides) if found and found["value"]]
    kinds = ("DOCUMENT_NUMBER", "DATE_OF_BIRTH")
    return all(len({spelling(value) for name, value in stated if name == kind}) < 2 for kind in kinds)


def _lending(pages: list[Body]) -> Body:
    """The documents of a loan's file by type, such as `PAYSLIPS`. If there is only one, its own fields too."""
    documents: list[tuple[str, list[tuple[Any, Any]]]] = []
    for page in pages:
        kind, number = (
            _likeliest(as_object(page.get("PageClassification")).get(key)) for key in ("PageType", "PageNumber")
        )
        if not (documents and documents[-1][0] == kind and number.isdigit() and number != "1"):
            documents.append((kind, []))
        for extraction in as_objects(page.get("Extractions")):
            documents[-1][1].extend(_extracted(extraction, page.get("Page")))
    found = [(kind, fields) for kind, named in documents if (fields := grouped(named))]
    return _with_spare(found[0][1], grouped(found)) if len(found) == 1 else grouped(found)


def _likeliest(guesses: Any) -> str:
    ranked = [each for each in as_objects(guesses) if type(each.get("Confidence")) in (int, float)]
    return str(max(ranked, key=lambda each: each["Confidence"]).get("Value")) if ranked else "UNCLASSIFIED"


def _extracted(extraction: Body, page: Any) -> Iterator[tuple[Any, Any]]:
    for field in as_objects(as_object(extraction.get("LendingDocument")).get("LendingFields")):
        for detection in as_objects(field.get("ValueDetections")) or [{}]:
            yield field.get("Type"), _detected(detection, page) or {"value": None, "confidence": _confidence(detection)}
    yield from _identity([as_object(extraction.get("IdentityDocument"))])
    yield from _expenses([as_object(extraction.get("ExpenseDocument"))]).items()
