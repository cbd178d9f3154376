"""Textract's forms, IDs and lending, Content Understanding, Mistral OCR, Interactions and Bedrock's citations.

Responses that are written out here follow their makers' clients. The gold for real samples is model-labelled.
"""

import copy
import json

import pytest

import fieldscore
from fieldscore.core.replies.vendors import unwrap_response

from .test_document_services import correct, in_parts, lines, record, rows, sample, verdict

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
WRAPS = [dict, json.dumps, lambda response: {"prediction": response}]


def test_textract_forms(shared):
    response = sample(shared, "textract-forms/**/*form.png.json")
    gold = {"e-mail address": "johndoe@gmail.com", "zip": 12345, "condo/townhome": True, "duplex": False}
    schema = {"e-mail address": "text", "zip": "number", "condo/townhome": "boolean", "duplex": "boolean"}
    found, _ = rows(response, gold, schema | {"please_identify": "text"})
    assert {found[name][0] for name in gold} == {"correct"}
    assert found["please_identify"] == ("correct_null", pytest.approx(0.88, abs=0.01))
    assert verdict(in_parts(response, "Blocks", 300), gold, schema)[0] == "correct"
    response["Blocks"].append({"BlockType": "QUERY", "Query": {"Alias": "ZIP"}})
    assert rows(response, gold, schema)[0]["zip"][0] == "missed"  # A query outranks a label.
    response["Blocks"] = [each for each in response["Blocks"] if each["BlockType"] in ("LINE", "WORD")]
    assert "holds no fields" in verdict(response, gold, schema)[1]


def test_textract_ids(shared):
    response = sample(shared, "textract-forms/**/*analyze_id*.json")
    gold = {"date_of_birth": "2001-03-18", "document_number": "736HDV7874JSB"}
    schema = {"date_of_birth": "date", "document_number": "text", "suffix": "text"}
    expected = {"date_of_birth": correct(0.9474), "document_number": correct(0.9433)}
    expected["suffix"] = ("correct_null", pytest.approx(0.9916, abs=1e-3))
    assert rows(response, gold, schema)[0] == expected
    number = {"Type": {"Text": "DOCUMENT_NUMBER"}, "ValueDetection": {"Text": "", "Confidence": 99}}
    response["IdentityDocuments"].append({"IdentityDocumentFields": [number]})
    assert rows(response, gold, schema)[0] == expected
    number["ValueDetection"]["Text"] = "another"
    assert "2 documents" in verdict(response, gold, schema)[1]


def test_textract_currency(shared):
    response = sample(shared, "textract/**/*.json")
    schema = {"currency": "text", "tax": record(amount="number", currency_code="text")}
    gold = {"currency": "USD", "tax": {"amount": 110.5, "currency_code": "USD"}}
    assert rows(response, gold, schema)[1] == {"correct"}
    for field in response["ExpenseDocuments"][0]["SummaryFields"]:
        if field["Type"]["Text"] == "TOTAL":
            field["Currency"] = {"Code": "EUR", "Confidence": 40}
    assert rows(response, gold | {"currency": "EUR"}, schema)[0]["currency"] == correct(0.4)


def loan(*pages):
    results = [
        {
            "Page": at,
            "PageClassification": {
                "PageType": [{"Value": "CHECKS", "Confidence": 1}, {"Value": kind, "Confidence": 99}],
                "PageNumber": [{"Value": number, "Confidence": 99}],
            },
            "Extractions": [{"LendingDocument": {"LendingFields": [{"Type": name, "ValueDetections": [detection]}]}}],
        }
        for at, (kind, number, name, detection) in enumerate(pages, 1)
    ]
    return {"DocumentMetadata": {"Pages": len(pages)}, "JobStatus": "SUCCEEDED", "Results": results}


PAY = ("PAYSLIPS", "1", "NET_PAY", {"Text": "$1,200.00", "Confidence": 90})


def test_textract_lending():
    response = loan(PAY, ("PAYSLIPS", "2", "MARRIED", {"SelectionStatus": "SELECTED", "Confidence": 80}))
    asked = {"net_pay": 1200, "married": True}, {"net_pay": "number", "married": "boolean"}
    first, last = in_parts(response, "Results", 1)
    assert rows([first, last], *asked)[0] == {"net_pay": correct(0.9), "married": correct(0.8)}
    assert "every part" in verdict(last, *asked)[1]
    assert 'has "PAYSLIPS"' in verdict(loan(PAY, PAY), *asked)[1]
    both = {"payslips": [{"net_pay": 1200}] * 2}, {"payslips": lines(net_pay="number")}
    assert rows(loan(PAY, PAY), *both)[1] == {"correct"}


def understood(**fields):
    content = {"kind": "document", "fields": fields, "pages": [{"pageNumber": 2, "width": 10, "height": 20}]}
    result = {"analyzerId": "invoice", "contents": [content]}
    return {"id": "3b31320d-8bab-4f88-b19c-2322a7f11034", "status": "Succeeded", "result": result}


@pytest.mark.parametrize("wrap", [*WRAPS, lambda response: response["result"]])
def test_content_understanding(wrap):
    row = {"type": "object", "valueObject": {"Sum": {"type": "number", "valueNumber": 0}}}
    response = understood(
        Status={"type": "string", "valueString": "paid", "confidence": 0.7},
        Total={"type": "string", "valueString": "1.200"},
        Items={"type": "array", "valueArray": [row]},
        Terms={"type": "json", "valueJson": {"days": [30, 60]}},
    )
    schema = {"status": "text", "total": "number", "items": lines(sum="number"), "terms": record(days="list[number]")}
    gold = {"status": "paid", "total": 1200, "items": [{"sum": 0}], "terms": {"days": [30, 60]}}
    found, outcomes = rows(wrap(response), {"id": "a"} | gold, schema, decimal=",")
    assert (outcomes, found["status"]) == ({"correct"}, correct(0.7))


@pytest.mark.parametrize(
    ("source", "box"),
    [
        ("D(2,1,2,3,2,3,4,1,4);D(2,4,2,5,2,5,4,4,4)", [0.1, 0.1, 0.5, 0.2]),
        ("D(2,1,2,4,2)", [0.1, 0.1, 0.5, 0.2]),
        ("D(2)", None),
    ],
)
def test_content_understanding_s_places(source, box):
    found = unwrap_response(understood(A={"type": "integer", "valueInteger": 1, "source": source}))["prediction"]["A"]
    assert (found["page"], found.get("box")) == (2, box)


ANSWER = {"model": "T-1000", "status": "paid"}
SCHEMA = dict.fromkeys(ANSWER, "text")
OCR = {
    "pages": [],
    "model": "mistral-ocr",
    "usage_info": {"pages_processed": 1},
    "document_annotation": json.dumps(ANSWER),
}


def said(*texts):
    return {"type": "model_output", "content": [{"type": "text", "text": text} for text in texts]}


def interaction(*steps, status="completed"):
    asked = {"type": "user_input", "content": [{"type": "text", "text": '{"model": "example"}'}]}
    return {"id": "v1_Chd", "model": "gemini", "status": status, "steps": [said('{"model": "earlier"}'), asked, *steps]}


CITED = {"content": [{"text": "T-1000"}], "citations": [{"sourceContent": [{"text": "Model T-1000"}]}]}
BLOCKS = [{"text": '{"model": "'}, {"citationsContent": CITED}, {"text": '", "status": "paid"}'}]


@pytest.mark.parametrize("wrap", WRAPS)
@pytest.mark.parametrize(
    "response",
    [
        OCR,
        {"custom_id": "a", "response": {"status_code": 200, "body": OCR}},
        interaction(
            {"type": "thought", "summary": said("{}")["content"]}, said('{"model": "T-1000",', '"status": "paid"}')
        ),
        interaction(
            {"type": "function_call", "id": "1", "name": "save", "arguments": ANSWER}, status="requires_action"
        ),
        {"output": {"message": {"role": "assistant", "content": BLOCKS}}, "stopReason": "end_turn"},
    ],
)
def test_the_answer_is_read_and_not_the_envelope(response, wrap):
    assert fieldscore.score([wrap(response)], [{"id": "a"} | ANSWER], SCHEMA)["exact"] == 1


TWO = copy.deepcopy(understood(Status={"type": "string"}))
TWO["result"]["contents"] *= 2


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (OCR | {"document_annotation": None}, "no document annotation"),
        (interaction(said(json.dumps(ANSWER)), status="incomplete"), "cut short"),
        (interaction(status="failed") | {"errors": [{"message": "quota"}]}, "quota"),
        (interaction(), "no readable JSON"),
        ({"model": "m", "status": "failed", "created": "", "updated": "", "output_text": ""}, "status failed"),
        (understood(), "holds no fields"),
        (understood() | {"status": "Running"}, "running"),
        (TWO, "2 documents"),
    ],
)
def test_a_response_without_one_answer_fails(response, reason):
    outcome, why = verdict(response, ANSWER, SCHEMA)
    assert outcome == "failed" and reason in why


def test_document_ai_s_own_objects(shared):
    class MessageMeta(type):
        """As in proto-plus, the methods are the class's, and its objects lack them."""

        def pb(cls, message): ...

        def to_dict(cls, message):
            return sample(shared, "document-ai/**/*.json")

    document = MessageMeta("Document", (), {})()
    for given in (document, {"prediction": document}):
        assert verdict(given, {"total_amount": 2140}, {"total_amount": "number"})[0] == "correct"
