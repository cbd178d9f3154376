"""Every container of gold and predictions, and what a sheet's columns may hold."""

import datetime as dt
import json
import warnings
from decimal import Decimal

import datasets
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fieldscore
from fieldscore import InputError, InputWarning
from fieldscore.core import scoring
from fieldscore.core.base.options import Options
from fieldscore.readers import Upload
from tests.readers.samples import CLEAN, CSV, RECORDS, SCHEMA, excel_rows, quiet_score, workbook

KEYED = {record["id"]: {key: value for key, value in record.items() if key != "id"} for record in RECORDS}
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def folder(save):
    for key, record in KEYED.items():
        save(f"cases/{key}.json", json.dumps(record, indent=2))
    return save("cases/.hidden.json", "junk").parent


def written(save, name, method, **options):
    path = save(name, "")
    getattr(pd.DataFrame(RECORDS), method)(path, **options)
    return path


def typed_frame():
    frame = pd.DataFrame(RECORDS).astype({"id": int, "total": "float32", "zip": "string", "currency": "category"})
    return frame.assign(échéance=pd.to_datetime(frame["échéance"])).set_index("id")


CONTAINERS = {
    "JSON Lines": lambda save: save("a.jsonl", LINES),
    "JSON Lines named .json": lambda save: save("a.json", LINES),
    "an array": lambda save: save("a.json", json.dumps(RECORDS, indent=2)),
    "an array named .jsonl": lambda save: save("a.jsonl", json.dumps(RECORDS, indent=2)),
    "an array in a wrapper": lambda save: save("a.json", json.dumps({"version": 2, "data": RECORDS})),
    "an object keyed by id": lambda save: save("a.json", json.dumps(KEYED)),
    "a folder": folder,
    "TSV": lambda save: written(save, "a.tsv", "to_csv", sep="\t"),
    "xlsx": lambda save: save("a.xlsx", workbook(Gold=excel_rows())),
    "Parquet": lambda save: written(save, "a.parquet", "to_parquet"),
    "a dict keyed by id": lambda save: KEYED,
    "a generator": lambda save: iter(RECORDS),
    "a DataFrame": lambda save: pd.DataFrame(RECORDS),
    "a DataFrame with dtypes": lambda save: typed_frame(),
    "a DataFrame indexed by id": lambda save: pd.DataFrame.from_dict(KEYED, orient="index"),
    "a DataFrame with a title": lambda save: pd.read_excel(save("a.xlsx", workbook(A=[["Title"], [], *excel_rows()]))),
    "a Dataset": lambda save: datasets.Dataset.from_list(RECORDS).shuffle(seed=1, keep_in_memory=True),
    "a Dataset with labels": lambda save: datasets.Dataset.from_list(RECORDS).class_encode_column("currency"),
    "an Arrow table": lambda save: pa.Table.from_pandas(typed_frame()),
    "an upload": lambda save: Upload(save("tmp123", CSV), "gold.csv"),
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_every_container_gives_one_result_and_one_signature(save, kind):
    assert quiet_score(RECORDS[::-1], CONTAINERS[kind](save), SCHEMA).summary() == CLEAN
    assert quiet_score(CONTAINERS[kind](save), RECORDS[::-1], SCHEMA).summary() == CLEAN


def test_the_core_takes_tables_but_no_paths(save):
    assert scoring.score(KEYED, pd.DataFrame(RECORDS), SCHEMA, Options()).summary() == CLEAN
    with pytest.raises(InputError, match="must be a list"):
        scoring.score(RECORDS, str(save("gold.csv", CSV)), SCHEMA, Options())
    with pytest.raises(InputError, match="must be a list"):
        scoring.score({"zip": "1"}, RECORDS[:1], SCHEMA, Options())


def test_an_upload_is_one_file_under_its_own_name(save, tmp_path):
    with pytest.raises(InputError, match=r"^mine\.csv:2: "):
        fieldscore.score(RECORDS, Upload(save("tmp1", CSV.replace("true", "maybe")), "mine.csv"), SCHEMA)
    with pytest.raises(InputError, match=r"^cases: this is not a file"):
        fieldscore.score(RECORDS, Upload(folder(save), "cases"), SCHEMA)
    ran = tmp_path / "ran"
    code = save("code.py", f"open({str(ran)!r}, 'w')")
    for schema in (Upload(code, "code.py"), Upload(code, f"{code}:Model"), tmp_path / "code.py:Model"):
        with pytest.raises(InputError):
            fieldscore.score(RECORDS, RECORDS, schema)
    assert not ran.exists()


def test_a_repeated_id_in_a_keyed_file_is_not_lost(save):
    path = save("a.json", '{"1": {"zip": "1"}, "1": {"zip": "2"}}')
    for arguments in ((path, [{"id": 1}]), ([{"id": 1}], path)):
        with pytest.raises(InputError, match='"1" stands twice'):
            fieldscore.score(*arguments, SCHEMA)


def test_keyed_records_may_have_a_field_called_id():
    keyed = {"a": {"id": "INV-1"}, "b": {"id": "INV-2"}}
    assert quiet_score(dict(reversed(keyed.items())), keyed, {"id": "text"})["exact"] == 1


def test_whole_cases_in_a_table(save):
    rows = [{"id": key, "fields": json.dumps(SCHEMA), "gold": json.dumps(gold)} for key, gold in KEYED.items()]
    pq.write_table(pa.Table.from_pylist(rows), parquet := save("a.parquet", ""))
    for references in (parquet, pd.DataFrame(rows), datasets.Dataset.from_list(rows)):
        assert quiet_score(save("p.csv", CSV), references, rules="strict").summary() == CLEAN


def test_a_string_in_a_typed_table_is_an_answer_like_any_other():
    answers = [{"n": "48"}]
    assert quiet_score(datasets.Dataset.from_list(answers), [{"n": 48}], {"n": "number"})["invalid"] == 1


def test_nested_values_in_a_typed_table():
    schema = {"lines": {"type": "list[record]", "fields": {"day": "date", "price": "number"}}}
    stored = [{"lines": [{"day": dt.datetime(2024, 3, 5), "price": Decimal("1.50")}, {"price": Decimal("2.00")}]}]
    plain = [{"lines": [{"day": "2024-03-05", "price": 1.5}, {"price": 2}]}]
    expected = quiet_score(plain, plain, schema).summary()
    assert quiet_score(pa.Table.from_pylist(stored), pa.Table.from_pylist(stored), schema).summary() == expected


def test_extra_columns_are_tags_and_a_marker_is_not_scored(save):
    path = save("gold.csv", "id,total,due,Language,family,state\na,1,TBD,en,bills,Total 1\nb,tbd,,de,bills,\n")
    answers = [{"id": "a", "total": 1, "due": "2024-01-01"}, {"id": "b", "total": 2, "due": "2024-01-01"}]
    schema = {"total": "number", "due": "date"}
    result = quiet_score(answers, path, schema, not_labelled="TBD")
    assert (result["fields"], result["exact_Language_en"], result["hallucination_Language_de"]) == (2, 1, 1)
    assert (result.columns[5:], list(result["by_family"])) == (("Language",), ["bills"])
    gold = [{"id": "a", "total": 1, "due": "TBD", "family": "bills"}, {"id": "b", "total": "TBD", "family": "bills"}]
    assert quiet_score(answers, gold, schema, not_labelled="TBD").summary() == result.summary()


NESTED = {
    "vendor": {"type": "record", "fields": {"name": "text", "city": "text"}},
    "lines": {"type": "list[record]", "fields": {"sku": "text", "qty": "number"}},
}
NESTED_GOLD = [
    {"id": "a", "vendor": {"name": "Acme", "city": "Oslo"}, "lines": [{"sku": "K7", "qty": 2}, {"sku": "K8"}]},
    {"id": "b", "vendor": {"name": "Birch"}},
]


@pytest.mark.parametrize(
    "text",
    [
        "id,vendor.name,vendor.city,lines[].sku,lines[].qty\na,Acme,Oslo,K7,2\nb,Birch,,,\na,Acme,Oslo,K8,\n",
        "ID,Vendor Name,Vendor City,Lines SKU,Lines Qty\na,Acme,Oslo,K7,2\n,,,K8,\nb,Birch,,,\n",
        pd.DataFrame(NESTED_GOLD).to_csv(),
        pd.json_normalize(NESTED_GOLD).to_csv(),
    ],
)
def test_records_and_line_items_in_columns(save, text):
    expected = quiet_score(NESTED_GOLD, NESTED_GOLD, NESTED).summary()
    path = save("a.csv", text)
    assert (
        quiet_score(NESTED_GOLD, path, NESTED).summary() == quiet_score(path, NESTED_GOLD, NESTED).summary() == expected
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,vendor.name,lines\na,Acme,\n", 'no column for field "vendor.city"'),
        ("id,vendor,vendor.name,vendor.city,lines\n", "and so have its fields"),
        ("vendor,lines.sku,lines.qty\n,K7,1\n", "names their case"),
        (
            "id,vendor.name,vendor.city,lines.sku,lines.qty\na,X,,K7,1\na,Y,,K8,1\n",
            r"a\.csv:3.*differs from .*a\.csv:2",
        ),
        ("id,vendor,lines\na,Acme,\n", r"a\.csv:2.*JSON"),
    ],
)
def test_columns_that_do_not_make_up_the_record(save, text, message):
    with pytest.raises(InputError, match=message):
        fieldscore.score(NESTED_GOLD, save("a.csv", text), NESTED)


def test_a_cell_may_hold_alternatives(save):
    path = save("a.tsv", 'name\n{"value": "Acme", "alternatives": ["Acme Ltd"]}\n')
    assert quiet_score([{"name": "Acme Ltd"}], path, {"name": "text"})["exact"] == 1


def test_a_sheet_of_predictions_with_confidences_and_errors(save):
    path = save("p.csv", "id;total;Total confidence;total.p_null;error\na;1;1.000;0,25;\nb;lots;85%;;\nc;;;;timeout\n")
    gold = [{"id": key, "total": 1} for key in "abc"]
    rows = quiet_score(path, gold, {"total": "number"}).to_pandas()
    assert list(rows["outcome"]) == ["correct", "invalid", "failed"]
    assert (list(rows["confidence"][:2]), rows["p_null"][0]) == ([1, 0.85], 0.25)


def test_a_sheet_or_folder_of_raw_replies(save):
    replies = {"a": 'Sure: {"total": 1}', "b": "I cannot."}
    sheet = pd.DataFrame({"ID": list(replies), "Prediction": list(replies.values())}).to_csv(index=False)
    files = [save(f"replies/{key}.txt", reply) for key, reply in replies.items()]
    for predictions in (save("p.csv", sheet), files[0].parent, replies):
        result = quiet_score(predictions, [{"id": "b"}, {"id": "a", "total": 1}], {"total": "number"})
        assert (result["exact"], result["failed"]) == (0.5, 0.5)


def test_an_id_column_may_also_be_a_field(save):
    schema, path = {"number": "text", "total": "number"}, save("gold.csv", "Number,Total\nA,1\nB,2\n")
    answers = [{"number": "B", "total": 2}, {"number": "A", "total": 1}]
    result = quiet_score(answers, path, schema, id_column="number")
    assert (result["fields"], result["exact"]) == (4, 1)
    with pytest.raises(InputError, match='no column "file"'):
        fieldscore.score(answers, path, schema, id_column="file")


@pytest.mark.parametrize(
    ("field", "header", "column", "answer"),
    [
        ("invoice_number", "Invoice Number", "Invoice Number", lambda name: {"invoice_number": name}),
        ("number", "number", "number", lambda name: {"number": {"value": name, "confidence": 0.9}}),
        ("id", "id", "id", lambda name: {"id": name}),
        ("id", "file", "file", lambda name: {"file": name, "id": name}),
    ],
)
def test_an_id_column_joins_however_it_is_spelt_and_whatever_the_fields_are(save, field, header, column, answer):
    schema, totals = {field: "text", "total": "number"}, {"A": 1, "B": 2}
    answers = [answer(name) | {"total": totals[name]} for name in "BA"]
    rows = [{header: name} | ({"id": name} if field == "id" else {}) | {"total": totals[name]} for name in "AB"]
    result = quiet_score(answers, save("gold.csv", pd.DataFrame(rows).to_csv(index=False)), schema, id_column=column)
    assert (result["fields"], result["exact"]) == (4, 1)
    if header != "Invoice Number":
        assert quiet_score(answers, rows, schema, id_column=column).summary() == result.summary()


def test_an_id_column_that_the_predictions_lack_is_refused():
    gold = [{"number": "A"}, {"number": "B"}]
    with pytest.raises(InputError, match='no "numbr" for --id-column'):
        fieldscore.score(gold[::-1], gold, {"number": "text"}, id_column="numbr")


@pytest.mark.parametrize(
    ("header", "answer"),
    [
        ("id", lambda name: {"doc_id": name, "prediction": {}}),
        ("file", lambda name: {"file": name, "prediction": "{}"}),
    ],
)
def test_a_join_by_position_stops_if_the_predictions_are_plainly_in_another_order(save, header, answer):
    gold, schema = save("gold.csv", f"{header},total\na,1\nb,2\n"), {"total": "number"}
    quiet_score(list(map(answer, "ab")), gold, schema)
    with pytest.raises(InputError, match="in another order"):
        fieldscore.score(list(map(answer, "ba")), gold, schema)
    quiet_score(list(map(answer, "ba")), gold, schema, id_column=next(iter(answer("a"))))


def test_a_field_called_id_shows_another_order_too():
    answers, gold = [{"id": 2}, {"id": 1}], [{"id": 1, "state": "one"}, {"id": 2, "state": "two"}]
    with pytest.raises(InputError, match='--id-column "id"'):
        fieldscore.score(answers, gold, {"id": "number"})
    assert quiet_score(answers, gold, {"id": "number"}, id_column="id")["exact"] == 1


def test_options_that_do_nothing_say_so():
    with pytest.warns(InputWarning, match="only with --coerce"):
        fieldscore.score(RECORDS, RECORDS, SCHEMA, null_words=["unknown"])


@pytest.mark.parametrize("header", ["reply", "Response", "output"])
def test_a_column_of_replies_may_have_any_name_that_a_key_may(save, header):
    path = save("p.csv", f'id,{header}\na,"{{""total"": 1}}"\nb,\n')
    result = quiet_score(path, [{"id": "a", "total": 1}, {"id": "b"}], {"total": "number"})
    assert (result["exact"], result["failed"]) == (0.5, 0.5)


def test_what_a_sheet_says_about_line_items_as_a_whole(save):
    schema = {"lines": {"type": "list[record]", "fields": {"sku": "text"}}}
    gold = [{"id": name, "lines": [{"sku": "K7"}]} for name in "abc"]
    rows = "id,lines[].sku,lines.confidence,error\na,K7,0.9,False\nb,K7,0.8,None\nc,K7,,\nc,,,timeout\n"
    verdicts = quiet_score(save("p.csv", rows), gold, schema).to_pandas()
    assert verdicts["outcome"].tolist() == ["correct", "correct", "failed"]
    assert verdicts["confidence"].tolist()[:2] == [0.9, 0.8]


def test_a_confidence_does_not_displace_a_field_called_value(save):
    schema = {"sum": {"type": "record", "fields": {"value": "number", "unit": "text"}}}
    path = save("p.csv", "sum.value,sum.unit,sum.confidence\n,EUR,0.9\n")
    result = fieldscore.score(path, [{"sum": {"unit": "EUR"}}], schema)
    assert (result["exact"], result["confidence_coverage"]) == (1, 1)


def test_a_null_word_is_no_item_of_a_list(save):
    path = save("gold.csv", "id,orders\na,PO-1; N/A\n")
    assert quiet_score([{"orders": ["PO-1"]}], path, {"orders": "list[text]"}, null_words=["n/a"])["exact"] == 1


def test_a_line_item_that_nobody_labelled_excuses_one_predicted_item():
    gold = [{"lines": [{"sku": "K7", "qty": 2}, {"sku": "?", "qty": "?"}]}]
    items = [{"sku": "K7", "qty": 2}, {"sku": "K8", "qty": 1}, {"sku": "K9", "qty": 5}]
    schema = {"lines": NESTED["lines"]}
    assert quiet_score([{"lines": items[:2]}], gold, schema, not_labelled="?").mistakes() == []
    mistakes = quiet_score([{"lines": items}], gold, schema, not_labelled="?").mistakes()
    assert [row["outcome"] for row in mistakes] == ["hallucinated"] * 2


def test_an_empty_row_among_cases_without_ids_is_asked_about(save):
    schema = {"name": "text", "total": "number"}
    answers = [{"name": "a", "total": 1}, {"name": "b", "total": 2}]
    gap = save("gap.csv", "name,total\na,1\n,\nb,2\n")
    for sides in ((answers, gap), (gap, answers)):
        with pytest.raises(InputError, match=r"gap.csv:3: this row is empty.*add a column called id"):
            fieldscore.score(*sides, schema)
    with warnings.catch_warnings(action="error"):
        assert (
            fieldscore.score(answers, save("lines.csv", "name,total\r\r\na,1\r\r\n \nb,2\r\r\n"), schema)["exact"] == 1
        )
        assert fieldscore.score(answers, save("end.csv", "name,total\na,1\nb,2\n,\n"), schema)["exact"] == 1
