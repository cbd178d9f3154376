"""JSON Schemas as people and their tools write them."""

from itertools import product

import pytest

import fieldscore
from fieldscore.api import read_references
from fieldscore.core.base.options import Options

TEXT, NUMBER, DATE = {"type": "string"}, {"type": "number"}, {"type": "string", "format": "date"}


def obj(**properties):
    return {"type": "object", "properties": properties}


def array(items):
    return {"type": "array", "items": items}


def outcomes(schema, gold, answer, **options):
    return sorted(fieldscore.score([answer], [gold], schema, **options).to_pandas()["outcome"])


def nested(depth, day, wrap):
    value = {"day": day}
    for _ in range(depth):
        value = {"day": day, "inner": wrap(value)}
    return value


@pytest.mark.parametrize(
    ("inner", "wrap"),
    [
        (array({"$ref": "#"}), lambda value: [value]),
        ({"anyOf": [{"$ref": "#"}, {"type": "null"}]}, lambda value: value),
        ({"additionalProperties": {"$ref": "#"}}, lambda value: {"key": value}),
    ],
)
def test_a_recursion_is_scored_at_any_depth_by_fields_that_no_gold_changes(inner, wrap):
    schema = fieldscore.Schema(obj(day=DATE, inner=inner))
    declared = schema.to_dict()
    for depth in (1, 12, 14):
        gold, answer = nested(depth, "2024-01-02", wrap), nested(depth, "2024-01-03", wrap)
        right, wrong = (fieldscore.score([each], [gold], schema) for each in (gold, answer))
        assert right["exact"] == 1 and len(wrong.mistakes()) >= depth + 1
    assert schema.to_dict() == declared


def test_a_recursion_past_the_limit_is_still_scored():
    gold = nested(40, "2024-01-02", lambda value: value)
    result = fieldscore.score([gold], [gold], obj(day=DATE, inner={"$ref": "#"}))
    assert (result["exact"], result["fields"]) == (1, 41)


def test_a_deep_case_does_not_add_fields_to_the_others():
    schema = fieldscore.Schema(array(obj(day=DATE, inner={"$ref": "#/items"})))
    golds = [{"rows": [nested(depth, "2024-01-02", lambda value: value)]} for depth in (3, 1)]
    together, alone = (fieldscore.score(each, each, schema) for each in (golds, golds[1:]))
    assert together.where(id="#2")["fields"] == alone["fields"]


def test_number_or_string_takes_any_text_unless_it_has_a_pattern():
    schema = obj(a=array(obj(b={"anyOf": [NUMBER, TEXT]})))
    gold, answer = ({"a": [{"b": "see note"}, {"b": price}]} for price in ("12.50", 12.5))
    assert outcomes(schema, gold, answer) == ["correct"] * 2
    with pytest.raises(fieldscore.InputError, match="has type number"):
        outcomes(obj(a={"anyOf": [NUMBER, TEXT | {"pattern": r"^\d+$"}]}), {"a": "see note"}, {})


def test_number_or_string_reads_an_amount_with_coerce_only_beside_a_number():
    schema = obj(a={"anyOf": [NUMBER, TEXT]})
    for gold, answer, coerce, exact in (
        (1200, "$1,200", True, 1),
        (1200, "$1,200", False, 0),
        ("$5", "€5", True, 0),
        ("$5", "$5", True, 1),
    ):
        assert fieldscore.score([{"a": answer}], [{"a": gold}], schema, coerce=coerce)["exact"] == exact
        rows = [[{"a": each}, {"a": "x"}] for each in (answer, gold)]
        assert fieldscore.score(rows[:1], rows[1:], array(schema), coerce=coerce)["row_recall"] == (1 + exact) / 2


CONDITION = {"if": obj(a={"const": "x"}), "then": obj(a={"const": "x"}, b=NUMBER), "else": {"required": ["a"]}}


@pytest.mark.parametrize(
    "schema",
    [
        obj(a=TEXT) | CONDITION,
        obj(a=TEXT) | {"allOf": [CONDITION, CONDITION]},
        obj(a=TEXT) | {"dependentSchemas": {"a": obj(b=NUMBER)}},
        obj(a=TEXT) | {"dependencies": {"a": obj(b=NUMBER), "b": ["a"]}},
        obj(a=TEXT, b=NUMBER, c=False),
        obj(a={"anyOf": [{"not": {}}, TEXT]}, b=NUMBER),
        obj(a=TEXT, b={"$ref": "urn:invoice#/$defs/b"}) | {"$id": "urn:invoice", "$defs": {"b": NUMBER}},
    ],
)
def test_the_same_two_fields(schema):
    assert fieldscore.Schema(schema).to_dict() == {"a": {"type": "text"}, "b": {"type": "number"}}


def test_a_property_that_was_only_ever_null():
    assert outcomes(obj(a={"type": "null"}), {"a": None}, {"a": "x"}) == ["hallucinated"]


def test_objects_with_no_named_properties_are_paired_as_rows():
    gold = {"a": [{"items": "a"}, {"k": "b", "n": 1}, {"k": "c"}]}
    result = fieldscore.score([{"a": gold["a"][:0:-1]}], [gold], obj(a=array({"type": "object"})))
    assert (result["exact"], result["row_recall"], result["row_precision"]) == (3 / 4, 2 / 3, 1)


def test_a_table_may_have_empty_cells():
    table = {"a": [["x", None], ["y", "z"]]}
    assert outcomes(obj(a=array(array({"type": ["string", "null"]}))), table, table) == ["correct"] * 2


def test_entries_of_a_map_are_no_rows():
    schema = obj(fees={"additionalProperties": NUMBER}, note={}, lines=array(obj(sku=TEXT)))
    result = fieldscore.score(
        [{"lines": [{"sku": "A"}]}], [{"fees": {"a": 1}, "note": 1, "lines": [{"sku": "A"}]}], schema
    )
    assert (result["row_recall"], result["row_lost"], result["miss"]) == (1, 0, 2 / 3)
    assert [row["gold_row"] for row in result.mistakes()] == [None, None]


def test_a_shared_key_does_not_pair_two_rows():
    schema = obj(rows=array(obj(sku=TEXT, fees={"additionalProperties": NUMBER})))
    gold = {"rows": [{"sku": "A", "fees": {"x": 1, "y": 2}}]}
    answer = {"rows": [{"sku": "B", "fees": {"x": 8, "y": 9}}, {"sku": "A"}]}
    assert outcomes(schema, gold, answer).count("correct") == 1


def test_rows_whose_maps_are_all_null_in_the_gold():
    schema = obj(rows=array(obj(sku=TEXT, fees={"additionalProperties": NUMBER})))
    answer = {"rows": [{"sku": "A", "fees": {"x": 1}}]}
    assert outcomes(schema, {"rows": [{"sku": "A"}]}, answer) == ["correct", "hallucinated"]


def test_ordered_holds_inside_a_free_form_value():
    assert outcomes(obj(a={}), {"a": [1, 2]}, {"a": [2, 1]}, matching={"a": {"ordered": True}}) == ["wrong"] * 2


def test_rows_that_hold_maps_are_paired_key_by_key_however_many_entries_they_have():
    rows = [{"fees": {f"fee {key}": row * 100 + key for key in range(60)}} for row in range(90)]
    answer = [{"fees": row["fees"] | {"fee 0": -1}} for row in rows[::-1]]
    result = fieldscore.score([{"rows": answer}], [{"rows": rows}], array(obj(fees={"additionalProperties": NUMBER})))
    assert (result["exact"], result.warnings) == (59 / 60, ())


def test_a_union_pairs_its_items_as_it_judges_them_alone():
    item, values = {"type": ["string", "number", "boolean"]}, [1, "1", True, "true", "A b", "a B", 1.5, "1.50"]
    for gold, answer in product(values, repeat=2):
        alone = outcomes(obj(a=item), {"a": gold}, {"a": answer})
        assert outcomes(obj(a=array(item)), {"a": [gold, "x"]}, {"a": ["x", answer]}) == alone


def test_the_schema_of_one_row_is_told_from_that_of_the_array():
    with pytest.raises(fieldscore.InputError, match="describes one row"):
        outcomes(obj(a=TEXT), {"rows": [{"a": "x"}]}, {})


def test_what_a_model_is_asked_says_nothing_of_the_gold():
    schema = obj(day=DATE, inner={"$ref": "#"}, price={"anyOf": [NUMBER, TEXT]})
    golds = [nested(3, "2024-01-02", lambda value: value) | {"price": "see note"}, {}]
    deep, empty = read_references(golds, schema, Options())
    assert deep.schema.to_dict() == empty.schema.to_dict()
