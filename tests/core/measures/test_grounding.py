"""The option `ground`: its measure, and the place in the verdicts."""

import json

import pyarrow.parquet
import pytest

import fieldscore
from fieldscore.core.base.errors import InputError, InputWarning
from fieldscore.report.files.verdicts import verdict_writer
from fieldscore.report.hints import grounding_note

SCHEMA = {"total": "number", "items": "list[text]", "paid": "boolean", "note": "text"}
GOLD = {"total": 7, "items": ["tea"], "paid": True, "note": None}
CASE = {"state": "Tea 7.00\nCash 10.00", "gold": GOLD}
ANSWER = {"total": 10, "items": ["tea", "cake"], "paid": True, "note": None}


def test_each_answered_value_counts_and_has_its_place():
    result = fieldscore.score([ANSWER], [CASE], SCHEMA, ground=True)
    assert result["ungrounded"] == 1 / 3
    assert result.where(field="items")["ungrounded"] == 1 / 2
    assert list(result.to_pandas()["place"]) == [[[14, 19]], [[0, 3], None], None, None]
    assert grounding_note(result) == "Wrong answers that stand in the document: 1. Wholly or partly not in it: 1."


def test_without_the_option_nothing_is_added():
    result = fieldscore.score([ANSWER], [CASE], SCHEMA)
    assert (result["ungrounded"], grounding_note(result)) == (None, None)
    assert "place" not in result.to_pandas()
    assert result.signature == fieldscore.score([ANSWER], [CASE], SCHEMA, ground=True).signature


def test_the_models_quote_chooses_the_place():
    answer, case = {"total": {"value": 7, "quote": "cash 7"}}, {"state": "total 7 cash 7", "gold": {"total": 7}}
    result = fieldscore.score([answer], [case], {"total": "number"}, ground=True)
    assert list(result.to_pandas()["place"]) == [[[13, 14]]]


def test_a_case_without_a_document_is_not_called_ungrounded():
    with pytest.warns(InputWarning, match="Left 1 case"):
        assert fieldscore.score([ANSWER] * 2, [CASE, {"gold": GOLD}], SCHEMA, ground=True)["ungrounded"] == 1 / 3
    with pytest.raises(InputError, match="no case has one"):
        fieldscore.score([ANSWER], [{"gold": GOLD}], SCHEMA, ground=True)


def test_failing_a_case_does_not_get_a_run_past_a_gate():
    result = fieldscore.score([GOLD] * 9 + ["no reply"], [CASE] * 10, SCHEMA, ground=True)
    assert result["ungrounded"] == 0
    assert [gate.status for gate in fieldscore.check(result, {"ungrounded": {"max": 0.05}}).gates] == ["failed"]


def test_files_hold_the_place_beside_a_tag_of_that_name(tmp_path):
    result = fieldscore.score([ANSWER], [CASE | {"tags": {"place": "Oslo"}}], SCHEMA, ground=True)
    for name in ("v.jsonl", "v.csv", "v.parquet"):
        verdict_writer(tmp_path / name)(result)
    row = json.loads((tmp_path / "v.jsonl").read_text().splitlines()[0])
    assert (row["place"], row["tag_place"], list(result.by("place"))) == ([[14, 19]], "Oslo", ["Oslo"])
    assert '"[[14, 19]]","[null]","[null]","[false]","Oslo"' in (tmp_path / "v.csv").read_text()
    assert pyarrow.parquet.read_table(tmp_path / "v.parquet")["place"][1].as_py() == "[[0, 3], null]"


def test_text_in_place_of_a_list_is_not_looked_for_once_for_each_gold_cell():
    schema = {"name": "text", "rows": {"type": "list[record]", "fields": {"a": "text", "b": "text"}}}
    case = {"state": "Oak: x y", "gold": {"name": "Oak", "rows": [{"a": "x", "b": "y"}]}}
    assert fieldscore.score([{"name": "Oak", "rows": "sorry"}], [case], schema, ground=True)["ungrounded"] == 0
