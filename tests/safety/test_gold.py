"""Gold that is not there, or is spelt carelessly, must not give a number that looks sound."""

import json

import pytest

import fieldscore

SCHEMA = {"total": "number"}


@pytest.mark.parametrize(
    "cases",
    [
        [{"id": "a", "state": "Total 12"}, {"id": "b", "state": "Total 5"}],
        [{"id": "a", "state": "Total 12", "total": 12}, {"id": "b", "state": "Total 5", "tags": {"shop": "x"}}],
        [{"id": "a"}, {"id": "b", "family": "bills"}],
    ],
)
def test_documents_with_no_gold_are_refused(cases):
    with pytest.raises(fieldscore.InputError, match="has no gold"):
        fieldscore.score([{}, {}], cases, SCHEMA)


def test_gold_may_leave_its_nulls_out(tmp_path):
    assert fieldscore.score([{}] * 2, [{"id": "a"}, {"id": "b", "total": 5}], SCHEMA)["exact"] == 0.5
    assert fieldscore.score([{}], [{"id": "a", "state": "Hello", "gold": {}}], SCHEMA)["exact"] == 1
    for name in "ab":
        (tmp_path / f"{name}.json").write_text("{}")
    assert fieldscore.score({"a": {}, "b": {}}, tmp_path, SCHEMA)["exact"] == 1


def test_a_stray_space_makes_no_new_family_or_slice():
    names = ["café bills", "café bills ", " café\u00a0 bills", "cafe\u0301 bills"]
    cases = [{"family": name, "tags": {"shop": name}, "total": 1} for name in names]
    result = fieldscore.score([{"total": 1}] * 3 + [{}], cases, SCHEMA)
    assert list(result.by("family")) == list(result.by("shop")) == ["café bills"]
    assert result["macro_family_exact"] == 0.75


@pytest.mark.parametrize("answer", [{"due_date": "2024-03-05", "total": 5}, '{"dueDate": "2024-03-05", "TOTAL": 5}'])
def test_a_key_answers_its_field_whatever_file_holds_the_gold(answer, tmp_path):
    (tmp_path / "gold.csv").write_text("Due Date,total\n2024-03-05,5\n")
    (tmp_path / "gold.jsonl").write_text(json.dumps({"Due Date": "2024-03-05", "total": 5}))
    for name in ("gold.csv", "gold.jsonl"):
        assert fieldscore.score([answer], tmp_path / name, {"Due Date": "date"} | SCHEMA)["exact"] == 1
