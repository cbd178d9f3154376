"""Responses of services that we do not know, and paths in `from`."""

import json

import pytest

import fieldscore

from ..replies.test_document_services import MONEY, azure, correct, lines, rows, sample, verdict
from ..replies.test_more_services import PAY, loan

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
SCHEMA = {"status": "text", "model": "text", "total": "number", "due": "date"}
GOLD = {"status": "paid", "model": "T-1000", "total": 5}


@pytest.mark.parametrize("wrap", [dict, json.dumps, lambda response: {"prediction": response}])
@pytest.mark.parametrize(
    ("response", "path"),
    [
        ({"status": "ok", "data": GOLD}, "data"),
        ({"status": "ok", "model": "v2", "job": {"runs": [{"fields": GOLD}, {"seconds": 1}]}}, "job.runs.0.fields"),
        ({"model": "v2", "annotation": json.dumps(GOLD)}, "annotation"),
        ({"model": "v2", "said": f"Here:\n```json\n{json.dumps(GOLD)}\n```"}, "said"),
    ],
)
def test_an_unknown_response_fails_and_names_the_option_that_reads_it(response, path, wrap):
    outcome, reason = verdict(wrap(response), GOLD, SCHEMA)
    assert outcome == "failed" and reason.endswith(f"--at {path}")
    assert fieldscore.score([wrap(response)], [GOLD], SCHEMA, at=path)["exact"] == 1


@pytest.mark.parametrize("inner", [{"Total": 5}, {"total": None}])
def test_one_other_field_inside_is_enough(inner):
    assert verdict({"status": "ok", "data": inner}, GOLD, SCHEMA)[0] == "failed"


@pytest.mark.parametrize(
    "extra",
    [
        {"notes": "late {sic}", "usage": {"tokens": 9}, "steps": [{"type": "thought"}]},
        {"items": [{"total": 2, "due": "2024-01-01"}, {"total": 3}]},
        {"evidence": {"status": "PAID in full", "total": None}},
        {"confidence": {"status": 0.9, "total": 0.2, "due": 0.1}},
        {"raw": json.dumps(GOLD)},
        {"model": "T-1000", "meta": {"total": 120}},
        {"model": None, "total": None, "due": None, "draft": {"status": "x", "model": "y", "total": 1}},
    ],
)
def test_an_answer_with_extra_keys_is_scored(extra):
    assert verdict({"status": "paid"} | extra, GOLD, SCHEMA)[0] == "correct"


def test_a_run_that_differs_only_outside_the_schema_is_refused():
    run = [{"status": "ok", "found": [{"label": "Sum", "text": str(at)}]} for at in range(3)]
    with pytest.raises(fieldscore.InputError, match=r'same "status".*"found".*--at'):
        fieldscore.score(run, [GOLD] * 3, SCHEMA)
    for last in (GOLD, run[0] | {"status": "paid"}):
        assert fieldscore.score([*run, last], [GOLD] * 4, SCHEMA)["failed"] == 0


@pytest.mark.filterwarnings("error::fieldscore.InputWarning")
@pytest.mark.parametrize("wrap", [dict, json.dumps, lambda answer: f"Here: {json.dumps(answer)}"])
@pytest.mark.parametrize("path", ["sums.0.gross", "sums[0].gross"])
def test_from_takes_a_path(path, wrap):
    schema = {"total": {"type": "number", "options": {"from": path}}}
    answer = {"sums": [{"gross": {"value": 5, "confidence": 0.9}}]}
    assert rows(wrap(answer), {"total": 5}, schema)[0] == {"total": correct(0.9)}
    assert verdict(wrap({"sums": [], "total": 5}), {"total": 5}, schema)[0] == "correct"


@pytest.mark.parametrize("key", ["sum.gross", "Sum Gross"])
def test_a_key_that_is_spelt_like_the_path_wins(key):
    schema = {"total": {"type": "number", "options": {"from": "sum.gross"}}}
    assert verdict({key: 5, "sum": {"gross": 6}}, {"total": 5}, schema)[0] == "correct"


def test_a_path_starts_at_its_own_record_and_leaves_other_fields_their_answers():
    schema = {"Vendor City": "text", "seller": {"type": "text", "options": {"from": "vendor.name"}}}
    schema["items"] = lines(sum={"type": "number", "options": {"from": "price.net"}})
    answer = {"vendor": {"name": "Acme", "city": "Lyon"}, "items": [{"price": {"net": 2}}]}
    assert rows(answer, {"Vendor City": "Lyon", "seller": "Acme", "items": [{"sum": 2}]}, schema)[1] == {"correct"}


def test_a_path_leads_into_a_service_s_fields(shared):
    def outcome(response, path, gold, kind="text"):
        return verdict(response, {"it": gold}, {"it": {"type": kind, "options": {"from": path}}})[0]

    receipt = sample(shared, "textract/**/*.json")
    assert outcome(receipt, "TAX.currencyCode", "USD") == "correct"
    assert outcome(receipt, "LineItems.1.PRICE", 689.99, "number") == "correct"
    assert outcome(azure({"Total": MONEY}), "Total.amount", 1200, "number") == "correct"
    assert outcome(azure({"No.": MONEY, "No. 2": MONEY}), "No. 2", 1200, "number") == "correct"
    assert outcome(loan(PAY), "PAYSLIPS.0.NET_PAY", 1200, "number") == "correct"
    assert outcome(loan(PAY), "PAYSLIPS.1.NET_PAY", 1200, "number") == "failed"
