"""JSON Schema, pydantic models, our own form in YAML, and schemas inferred from the gold."""

import datetime as dt
import enum
import json
import sys
from decimal import Decimal
from typing import Literal

import pytest
from pydantic import BaseModel, Field, HttpUrl, computed_field

import fieldscore
from fieldscore import InputError, InputWarning, Schema
from fieldscore.api import infer_schema
from fieldscore.readers.documents import parse_document
from fieldscore.readers.schemas import load_schema
from tests.readers.samples import CSV, RECORDS, SCHEMA, quiet_score


def of(**properties):
    return {"type": "object", "properties": properties}


STRING = {"type": "string"}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"type": ["integer", "null"]}, "number"),
        ({"type": "STRING", "nullable": True}, "text"),
        ({"anyOf": [{"type": "null"}, {"type": "string", "format": "date"}]}, "date"),
        ({"oneOf": [{"$ref": "#/$defs/Flag"}, {"type": "null"}]}, "boolean"),
        ({"allOf": [{"$ref": "#/$defs/Flag"}], "description": "Paid?"}, {"type": "boolean", "description": "Paid?"}),
        ({"type": "string", "format": "time"}, "time"),
        ({"type": "string", "format": "date-time"}, "datetime"),
        ({"type": "string", "format": "duration"}, {"type": "duration", "options": {"format": "iso8601"}}),
        ({"type": "string", "format": "email"}, "text"),
        ({"enum": ["a", "b", None]}, {"type": "text", "options": {"choices": ["a", "b"]}}),
        ({"type": "array", "items": STRING}, "list[text]"),
        ({"type": "array", "items": of(sku=STRING)}, {"type": "list[record]", "fields": {"sku": "text"}}),
        (of(name=STRING), {"type": "record", "fields": {"name": "text"}}),
        ({"type": "number", "x-fieldscore": {"decimals": 2}}, {"type": "number", "options": {"decimals": 2}}),
        (
            {"type": "number", "x-fieldscore": {"type": "duration", "unit": "days"}},
            {"type": "duration", "options": {"unit": "days"}},
        ),
    ],
)
def test_json_schema_compiles_and_converts_back(given, expected):
    schema = Schema(of(f=given) | {"$defs": {"Flag": {"type": "boolean"}}})
    assert schema.to_dict() == Schema({"f": expected}).to_dict()
    assert Schema(json.dumps(Schema({"f": expected}).to_json_schema())).to_dict() == schema.to_dict()


@pytest.mark.parametrize(
    "wrap",
    [
        lambda schema: {"type": "json_schema", "json_schema": {"name": "x", "strict": True, "schema": schema}},
        lambda schema: {"response_format": {"type": "json_schema", "json_schema": {"name": "x", "schema": schema}}},
        lambda schema: {"name": "x", "schema": schema},
        lambda schema: {"type": "function", "function": {"name": "x", "parameters": schema}},
    ],
)
def test_openai_wrappers(wrap):
    assert Schema(wrap(of(name=STRING))).to_dict() == {"name": {"type": "text"}}


def test_our_own_fields_may_be_named_like_keywords():
    fields = {"type": "text", "properties": "list[text]", "schema": {"type": "record", "fields": {"items": "text"}}}
    assert list(Schema(fields).fields) == list(fields)


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"$ref": "other.json#/x"}, "outside the schema"),
        ({"$ref": "#/$defs/Gone"}, "refers to nothing"),
        ({"type": "number", "x-decimals": 2}, "x-fieldscore"),
        ({"type": "number", "decimals": 2}, "x-fieldscore"),
        ({"type": "number", "x_fieldscore": {"decimals": 2}}, "x-fieldscore"),
        ({"type": "number", "x-fieldscore": {"decimal": 2}}, 'Did you mean "decimals"'),
    ],
)
def test_what_cannot_be_scored_is_refused_by_name(given, problem):
    with pytest.raises(InputError, match=rf'field "outer\.odd.*{problem}'):
        Schema(of(outer=of(odd=given)))


class Currency(enum.Enum):
    EUR = "EUR"
    USD = "USD"


class Line(BaseModel):
    sku: str
    price: Decimal


class Invoice(BaseModel):
    vendor: str = Field(alias="vendorName")
    site: HttpUrl
    issued: dt.date
    sent: dt.datetime
    terms: dt.timedelta
    currency: Currency
    kind: Literal["bill", "credit"] = "bill"
    total: float = Field(json_schema_extra={"x-fieldscore": {"decimals": 2}})
    note: str | None = None
    lines: list[Line]


INVOICE = Invoice(
    vendorName="Acme",
    site="https://example.com",
    issued="2024-03-05",
    sent="2024-03-05T09:30:00Z",
    terms=dt.timedelta(days=30),
    currency="EUR",
    total=2024,
    lines=[{"sku": "K7", "price": "12.50"}],
)


@pytest.mark.parametrize("schema", [Invoice, None, Invoice.model_json_schema()])
@pytest.mark.parametrize("answer", [INVOICE, INVOICE.model_dump(by_alias=True), INVOICE.model_dump_json(by_alias=True)])
def test_perfect_pydantic_predictions_are_perfect(answer, schema):
    result = quiet_score([answer], [INVOICE], schema)
    assert (result["exact"], result["fields"], result.signature[:12]) == (1, 11, "rules:strict")


def test_a_model_converts_back_and_still_tells_wrong_from_right():
    assert Schema(Schema(Invoice).to_json_schema()).digest == Schema(Invoice).digest
    wrong = INVOICE.model_dump(by_alias=True) | {"total": 2025, "lines": [{"sku": "K7", "price": "$12.50"}]}
    mistakes = quiet_score([wrong], [INVOICE]).mistakes()
    assert [(row["field"], row["outcome"]) for row in mistakes] == [("lines[].price", "invalid"), ("total", "wrong")]


def test_a_model_by_module_and_class(cli, jsonl, save, tmp_path, monkeypatch):
    save("my_bills.py", "from pydantic import BaseModel\n\nclass Bill(BaseModel):\n    total: float\n")
    path = jsonl("a.jsonl", [{"total": 1}])
    monkeypatch.chdir(tmp_path)
    for name in ("my_bills:Bill", "my_bills.py:Bill"):
        assert cli("score", path, path, "--schema", name, "--json").json["signature"].startswith("rules:strict")
    for name, words in {
        "my_bills:Bills": '"Bill"',
        "no_bills:Bill": "cannot import",
        "my_bills.py": "my_bills.py:",
    }.items():
        run = cli("score", path, path, "--schema", name)
        assert (run.status, words in run.err) == (2, True)
    del sys.modules["my_bills"]


def test_yaml_leaves_text_as_text():
    text = "no: [NO, on, 12:30, 010, 2024-03-05, 1e-3, -2, true, ~]"
    assert parse_document(text, "s.yaml") == {"no": ["NO", "on", "12:30", "010", "2024-03-05", 0.001, -2, True, None]}
    assert parse_document("a: &a {x: 1}\nb: {<<: *a, y: 2}", "s.yaml")["b"] == {"x": 1, "y": 2}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("s.yaml", "a: text\na: date", r's\.yaml:2: the key "a" stands twice'),
        ("s.json", '{"a": "text", "a": "date"}', '"a" stands twice'),
        ("s.yaml", "a: text\nb:\n", '"b" has no type'),
        ("s.yaml", "a:\n\ttype: text", r"s\.yaml:2.*Indent with spaces"),
        ("s.yaml", "a:\xa0text\nb: text", "no-break"),
        ("s.yaml", "a: !!python/name:os.getcwd", "broken YAML"),
        ("s.yaml", "a: !!bool maybe", "broken YAML"),
        ("s.json", '{"a": "text",\n}', r"s\.json:1.*the last comma must go"),
        ("s.yaml", "- a", "JSON Schema"),
        ("s.yaml", "a: txt", r's\.yaml: field "a".*"text"'),
    ],
)
def test_a_bad_schema_file_is_named(save, name, text, message):
    with pytest.raises(InputError, match=message):
        load_schema(save(name, text))


def test_a_schema_is_inferred_announced_and_saved(cli, jsonl, save, tmp_path):
    gold, answers = save("gold.csv", CSV), jsonl("p.jsonl", RECORDS)
    options = ["--list-separator", ";"]
    run = cli("score", gold, answers, "--json", *options)
    assert (run.json["exact"], "inferred" in run.err, "typed-extraction schema" in run.err) == (1, True, True)
    for name in ("s.yaml", "s.json"):
        assert cli("schema", gold, "--out", tmp_path / name, *options).status == 0
        assert load_schema(tmp_path / name).to_dict() == Schema(SCHEMA | {"currency": "text"}).to_dict()
        again = cli("score", gold, answers, "--schema", tmp_path / name, "--json", *options)
        assert (again.json, again.err) == (run.json, "")
    assert cli("schema", gold, "--json-schema").json["properties"]["échéance"]["format"] == "date"
    assert cli("schema", gold, "--out", gold).status == 2


def test_types_inferred_from_json():
    gold = [
        {"id": 1, "year": "2024", "day": "2024-03-05", "n": {"value": 1}, "lines": [{"sku": "K"}], "v": {"ok": True}},
        {"id": 2, "day": None, "n": 2.5, "lines": [], "names": ["a"], "never": None},
    ]
    expected = {"year": "text", "day": "date", "n": "number", "names": "list[text]", "never": "text"}
    expected |= {"lines": {"type": "list[record]", "fields": {"sku": "text"}}}
    expected |= {"v": {"type": "record", "fields": {"ok": "boolean"}}}
    assert infer_schema(gold).to_dict() == Schema(expected).to_dict()
    with pytest.raises(InputError, match='"n" mixes number and text'):
        infer_schema([{"n": 1}, {"n": "2"}])


def test_headers_written_for_people_meet_keys_written_for_programs(save):
    path = save("gold.csv", "Bills;;\nID;Vendor Name;Due Date\na;Acme, Inc;13.01.2024\n")
    reply = '```json\n{"vendor": {"name": "Acme, Inc"}, "due_date": "2024-01-13"}\n```'
    with pytest.warns(InputWarning, match='"Vendor Name" text, "Due Date" date'):
        assert fieldscore.score([{"id": "a", "prediction": reply}], path)["exact"] == 1


def test_headers_of_records_and_line_items_meet_such_keys_too(save):
    path = save("gold.csv", "ID,Vendor.Name,Lines[].SKU\na,Acme,K7x\n")
    answer = {"id": "a", "vendor": {"name": "Acme"}, "lines": {"value": [{"sku": "K7x"}], "confidence": 0.9}}
    with pytest.warns(InputWarning, match="inferred"):
        result = fieldscore.score([answer], path)
    assert (result["fields"], result["exact"]) == (2, 1)


def test_a_computed_field_is_no_gold():
    class Line(BaseModel):
        net: int

        @computed_field
        def gross(self) -> int:
            return 2 * self.net

    assert quiet_score([Line(net=1)], [Line(net=1)])["fields"] == 1
