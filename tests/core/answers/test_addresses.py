"""Every verdict has an address, and changes between systems go by it."""

import json

import pytest

import fieldscore

LINES = {"type": "list[record]", "fields": {"sku": "text", "qty": "number"}}


def addresses(field, gold, answer=None):
    result = fieldscore.score([{"x": gold if answer is None else answer}], [{"x": gold}], {"x": field})
    return sorted(result.to_pandas()["address"])


@pytest.mark.parametrize(
    ("field", "gold", "expected"),
    [
        ("number", 1, ["x"]),
        ("list[text]", ["a", "b"], ["x"]),
        ({"type": "record", "fields": {"a": "number", "rows": LINES}}, {"a": 1}, ["x.a", "x.rows"]),
        (LINES, [{}, {"sku": "a", "qty": 1}], ["x[1].qty", "x[1].sku"]),
        ("map[number]", {"late": 1, 'a "b"': 2}, ['x["a \\"b\\""]', 'x["late"]']),
        ({"type": "map", "items": LINES}, {"é": [{"qty": 1}]}, ['x["é"][0].qty', 'x["é"][0].sku']),
        ("list[list[number]]", [[1], [2]], ["x[0]", "x[1]"]),
        ({"type": "tuple", "items": ["number", "text"]}, [1, "a"], ["x.0", "x.1"]),
        ("any", {"rooms": [{"area": 5}], "tags": ["a", "b"]}, ["x.rooms[0].area", "x.tags[0]", "x.tags[1]"]),
    ],
)
def test_each_shape_has_addresses(field, gold, expected):
    assert addresses(field, gold) == expected


def test_a_key_that_the_schema_does_not_name_is_its_own_address():
    schema = {"properties": {"a": {"type": "number"}}, "additionalProperties": {"type": "number"}}
    result = fieldscore.score([{"a": 1, "b": 3}], [{"a": 1, "b": 2}], schema)
    assert [row["address"] for row in result.mistakes()] == ["b"]


def test_it_is_the_golds_position_or_the_answers_where_the_gold_has_none():
    gold = [{"sku": "a", "qty": 1}, {"sku": "b", "qty": 2}]
    answer = [{"sku": "b", "qty": 5}, {"sku": "a", "qty": 1}, {"sku": "z"}]
    result = fieldscore.score([{"lines": answer}], [{"lines": gold}], {"lines": LINES})
    assert [row["address"] for row in result.mistakes()] == ["lines[1].qty", "lines[2].sku"]


def test_a_tag_called_address_gives_way_in_the_verdicts_only():
    result = fieldscore.score([{}], [{"x": 1, "tags": {"address": "Oslo"}}], {"x": "number"})
    [row] = result.mistakes()
    assert (row["address"], row["tag_address"], list(result.by("address"))) == ("x", "Oslo", ["Oslo"])


@pytest.mark.parametrize("step", [1, -1])
def test_equal_values_in_other_rows_are_other_fields(step):
    gold = [{"sku": sku, "qty": 1} for sku in "abcd"]

    def wrong_in(at, step=1):
        rows = [row | {"qty": 7} if row is gold[at] else row for row in gold]
        return fieldscore.score([{"lines": rows[::-1]}], [{"lines": gold[::step]}], {"lines": LINES})

    changes = fieldscore.compare(wrong_in(3), wrong_in(0, step))
    assert [row["address"] for row in changes.broken] == ["lines[3].qty"]
    assert [row["address"] for row in changes.fixed] == [f"lines[{0 if step == 1 else 3}].qty"]
    same = fieldscore.compare(wrong_in(3), wrong_in(3, step))
    assert same.fixed == same.broken == []


@pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
def test_docubench_changes_are_those_of_the_verdicts_joined_by_address(shared):
    folder = shared / "theirs/docubench"
    old, new = (
        fieldscore.score(
            folder / "results" / name,
            folder / "labels",
            folder / "schemas",
            at="data",
            extra_gold="ignore",
            bad_gold="skip",
        )
        for name in ("claude", "gpt")
    )
    before, after = (
        {
            row["address"]: row["exact"]
            for row in each.to_pandas().query("id == '5ukZftw0' and gold_row.notna()").to_dict("records")
        }
        for each in (old, new)
    )
    expected = {address for address in before.keys() & after.keys() if before[address] > after[address]}
    broken = {
        row["address"]
        for row in fieldscore.compare(new, old).broken
        if row["id"] == "5ukZftw0" and row["baseline_outcome"] and "[" in row["address"]
    }
    assert before and broken == expected, json.dumps(sorted(broken ^ expected))
