"""Inputs that are easily misread: repeated keys, deep answers, tag columns, Arrow's types, aliases and rates."""

import json
from decimal import Decimal

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pydantic import AliasChoices, BaseModel, Field, SecretStr, field_serializer, model_serializer

import fieldscore
from fieldscore import InputError
from fieldscore.readers.conll import score_conll

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")

TOTAL = {"total": "number"}
CASE = '{"id": "%s", "fields": {"total": "number"}, "gold": %s}\n'


@pytest.mark.parametrize(
    "line",
    [
        CASE % ("b", '{"total": 1, "total": 2}'),
        CASE % ("b", '{"total": 1, "tot\\u0061l": 2}'),
        CASE % ("b", '{"total": {"value": 1, "value": 2}}'),
        CASE % ("b", json.dumps('{"total": 1, "total": 2}')),
        CASE % ("b", '{}, "fields": {"total": "text"}'),
        '{"id": "b", "fields": {"total": "number", "total": "text"}, "gold": {}}',
        "\ufeff" + CASE % ("b", '{}, "gold": {}'),
    ],
)
def test_a_key_twice_in_gold_is_refused(save, line):
    with pytest.raises(InputError, match=r"gold.jsonl:2: .*stands twice"):
        fieldscore.score([{}, {}], save("gold.jsonl", CASE % ("a", "{}") + line))


def test_an_inner_fields_key_is_not_the_cases_schema(save):
    case = {"state": {"fields": {"total": "text"}, "gold": 1}, "fields": TOTAL, "gold": {"total": 1}}
    assert fieldscore.score([{"total": 1.0}] * 2, save("gold.jsonl", (json.dumps(case) + "\n") * 2))["exact"] == 1


@pytest.mark.parametrize("bad", ["[" * 250 + "]" * 250, '{"a":[' * 50_000 + '"]"' + "]}" * 50_000, "9" * 5000], ids=len)
@pytest.mark.parametrize(
    "layout",
    [
        '[{"id": "a", "total": %s}, {"id": "b", "total": 2}]',
        '{"data": [{"id": "b", "total": 2}, {"prediction": {"total": %s}, "id": "a"}]}',
        '{"a": {"total": %s},\n"b": {"total": 2}}',
        '{"id": "a", "total": %s}\n{"id": "b", "total": 2}',
    ],
)
def test_one_answer_past_a_limit_fails_only_its_case(save, layout, bad):
    result = fieldscore.score(save("answers.json", layout % bad), {"a": {"total": 1}, "b": {"total": 2}}, TOTAL)
    assert (result["exact"], result["failed"]) == (0.5, 0.5)


def test_millions_of_arrays_in_a_line(save):
    path = save("line.jsonl", '{"total": [%s[]]}' % ("[]," * 2_000_000))
    assert fieldscore.score(path, [{"total": 1}], TOTAL)["failed"] == 1
    with pytest.raises(InputError, match="2,000,000 arrays"):
        fieldscore.score([{}], path, TOTAL)
    text = save("text.jsonl", json.dumps({"state": "[]" * 2_100_000, "gold": {"total": 1}}))
    assert fieldscore.score([{"total": 1}], text, TOTAL)["exact"] == 1


def test_a_tag_may_hold_a_space_between_tabs(save):
    gold, other = save("a", "Up\tB-Type I\nit\tO\n"), save("b", "Up\tB-Kind I\nit\tO\n")
    assert score_conll(gold, other)["entity_f1"] == 0
    spaced = save("c", "Up B-Type I\nit O\nis O\n")
    with pytest.raises(InputError, match="with tabs"):
        score_conll(spaced, spaced)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("Ann B-LOC B-PER\nran O O\n", 2),
        ("B-LOC B-PER\nO O\n", 1),
        ("Ann\tB-LOC B-PER\nran\tO O\n", 2),
        ("#\thttp://example.com\t[2009-10-17]\n1\tAnn\tB-PER\tO\n2\tran\tO\tO\n", 3),
        ("Ann B-VP B-NP\nran O O\n", 2),
    ],
)
def test_two_columns_of_tags_must_be_named(cli, save, text, column):
    path = save("both.conll", text)
    with pytest.raises(InputError, match=f"--gold-column {column}"):
        score_conll(path, path)
    assert score_conll(path, path, gold_column=column, predicted_column=column)["entity_f1"] == 1
    flags = ("--gold-column", str(column), "--predicted-column", "-1", "--json")
    assert cli("tags", path, path, *flags).json["entity_f1"] == 0


def test_phrases_are_no_rival_to_entities(save):
    gold = save("gold.conll", "Ann NNP B-NP B-PER\nran VBD B-VP O\n")
    assert score_conll(gold, save("ours.conll", "Ann B-PER\nran O\n"))["entity_f1"] == 1


def test_arrow_is_decoded_at_any_depth(tmp_path):
    line = {"price": datasets.Value("float32"), "kind": datasets.ClassLabel(names=["part", "labour"])}
    features = datasets.Features({"lines": [line]})
    data = datasets.Dataset.from_list([{"lines": [{"price": 19.99, "kind": 1}]}], features=features)
    whole = datasets.Dataset.from_list([{"gold": data[0]}], features=datasets.Features({"gold": dict(features)}))
    data.to_parquet(tmp_path / "gold.parquet")
    schema = {"lines": {"type": "list[record]", "fields": {"price": "number", "kind": "text"}}}
    for gold in (data, whole, data.to_iterable_dataset(), whole["gold"], tmp_path / "gold.parquet"):
        assert fieldscore.score([{"lines": [{"price": 19.99, "kind": "labour"}]}], gold, schema)["exact"] == 1


def test_an_arrow_map_is_a_record(tmp_path):
    table = pa.table({"tax": pa.array([[("rate", 19.99)]], pa.map_(pa.string(), pa.float32()))})
    pq.write_table(table, tmp_path / "gold.parquet")
    schema = {"tax": {"type": "record", "fields": {"rate": "number"}}}
    assert fieldscore.score([{"tax": {"rate": 19.99}}], tmp_path / "gold.parquet", schema)["exact"] == 1


class Line(BaseModel):
    unit_price: Decimal = Field(validation_alias=AliasChoices("unitPrice", "price"), serialization_alias="Price")

    @field_serializer("unit_price")
    def _as_money(self, price):
        return f"${price}"


class Bill(BaseModel):
    vendor: str = Field(serialization_alias="Vendor")
    account: SecretStr = Field(exclude=True)
    lines: list[Line]

    @model_serializer(mode="wrap")
    def _wrapped(self, handler):
        return {"bill": handler(self)}


BILL = Bill(vendor="Acme", account="12", lines=[{"price": "2.5"}])
SPELLINGS = [
    {"vendor": "Acme", "account": "12", "lines": [{"unitPrice": 2.5}]},
    {"vendor": "Acme", "account": "12", "lines": [{"unit_price": 2.5}]},
    {"Vendor": "Acme", "account": "12", "lines": [{"Price": 2.5}]},
]


@pytest.mark.parametrize("plain", SPELLINGS)
def test_a_pydantic_object_is_what_it_holds_under_any_of_its_names(plain):
    for schema in (Bill, fieldscore.infer_schema([plain])):
        for answer, gold in ((BILL, plain), (plain, BILL), ({"prediction": BILL}, plain)):
            result = fieldscore.score([answer], [gold], schema)
            assert (result["exact"], result["fields"], result["null_baseline"]) == (1, 3, 0)


def test_a_rate_may_be_a_percentage(cli, jsonl):
    answers = [{"total": {"value": at % 9, "confidence": 0.9}} for at in range(40)]
    gold = [{"total": at % 10} for at in range(40)]
    result = fieldscore.score(answers, gold, TOTAL)
    assert result.threshold("2%", level="90 %") == result.threshold(0.02, level=0.9)
    assert result.interval("exact", level="90%") == result.interval("exact", level=0.9)
    assert fieldscore.compare(result, result, level="90%").level == 0.9
    assert fieldscore.rank({"a": result, "b": result}, level="90%").level == 0.9
    files = jsonl("gold.jsonl", gold), jsonl("answers.jsonl", answers)
    found = cli("threshold", *files, "--max-error", "2%", "--level", "90%", "--json").json
    assert (found["max_error"], found["level"]) == (0.02, 0.9)
    with pytest.raises(InputError, match="between 0 and 1"):
        result.threshold("2")


@pytest.mark.parametrize("cell", ['[{""sku"": ""a"", ""sku"": ""b""}]', "[{'sku': 'a', 'sku': 'b'}]"])
def test_a_key_twice_in_a_cell_is_refused(save, cell):
    schema = {"lines": {"type": "list[record]", "fields": {"sku": "text"}}}
    with pytest.raises(InputError, match="lines"):
        fieldscore.score([{}], save("gold.csv", f'lines\n"{cell}"\n'), schema)
