"""Schemas that allow several types, and schemas or answers with a confidence beside each value."""

import pytest

import fieldscore

NUMBER, STRING = {"type": "number"}, {"type": "string"}


def of(**properties):
    return {"type": "object", "properties": properties}


def column(name, answer, gold, schema):
    return list(fieldscore.score([answer], [gold], schema).to_pandas()[name])


@pytest.mark.parametrize(
    ("gold", "answer", "outcome"),
    [(42, "42", "correct"), ("0042", 42, "wrong"), (1, True, "wrong"), ("a", "A", "correct"), (1, [1], "invalid")],
)
def test_a_union_keeps_each_value_s_type(gold, answer, outcome):
    either = {"type": ["string", "number", "boolean"]}
    assert column("outcome", {"x": answer}, {"x": gold}, of(x=either)) == [outcome]
    listed = fieldscore.score([{"x": [answer, "z"]}], [{"x": [gold, "z"]}], of(x={"type": "array", "items": either}))
    assert listed.summary()["exact"] == (outcome == "correct")


def test_a_union_survives_saving():
    schema = fieldscore.Schema(
        of(x={"enum": [1, "ground"]}, y={"anyOf": [{"type": "boolean"}, STRING | {"format": "date"}]})
    )
    for saved in (schema.to_json_schema(), schema.to_dict()):
        assert fieldscore.Schema(saved).to_dict() == schema.to_dict()


def test_all_of_allows_only_what_every_part_does():
    parts = [{"type": "string", "enum": ["a", "b"]}, {"type": ["string", "number"], "enum": ["b", "c", 1]}]
    assert fieldscore.Schema(of(x={"allOf": parts})).to_dict() == {"x": {"type": "text", "options": {"choices": ["b"]}}}
    for parts in ([STRING, NUMBER], [STRING | {"enum": ["a"]}, {"enum": ["b"]}]):
        with pytest.raises(fieldscore.InputError, match="no type that any value could have"):
            fieldscore.Schema(of(x={"allOf": parts}))


@pytest.mark.parametrize(
    ("answer", "schema"),
    [
        ({"a": 1, "b": 2, "a_confidence": 0.9, "bConfidence": 0.8}, of(a=NUMBER, b=NUMBER)),
        ({"a": 1, "b": 2, "confidence": {"a": 0.9, "b": 0.8}}, of(a=NUMBER, b=NUMBER)),
        (
            {"a": 1, "b": 2, "a_confidence": 0.9, "b_confidence": 0.8},
            of(a=NUMBER, b=NUMBER, a_confidence=NUMBER, b_confidence=NUMBER),
        ),
        (
            {"a": {"value": 1, "confidence": 0.9, "quote": "one"}, "b": 2, "confidence": 0.8},
            of(a=of(value=NUMBER, confidence=NUMBER, quote=STRING), b=NUMBER),
        ),
    ],
)
def test_a_confidence_is_read_wherever_it_stands(answer, schema):
    assert column("confidence", answer, {"a": 1, "b": 2}, schema) == [0.9, 0.8]


def test_a_confidence_beside_other_fields_is_scored_only_where_it_has_gold():
    record, answer = of(value=NUMBER, unit=STRING, confidence=NUMBER), {"value": 5, "unit": "kg", "confidence": 0.7}
    gold = {"value": 5, "unit": "kg"}
    assert column("confidence", {"sum": answer}, {"sum": gold}, of(sum=record)) == [0.7, 0.7]
    assert column("outcome", {"sum": answer}, {"sum": gold | {"confidence": 0.9}}, of(sum=record)) == [
        "correct",
        "correct",
        "wrong",
    ]
    assert column("outcome", {"sum": None}, {"sum": None}, of(sum=record)) == ["correct_null"] * 2
    rows = of(x={"type": "array", "items": record})
    invented = {"value": 1, "unit": "m", "confidence": 0.2}
    assert (
        column("outcome", {"x": [invented, answer]}, {"x": [gold, {}]}, rows) == ["correct"] * 2 + ["hallucinated"] * 2
    )


def test_gold_for_what_the_schema_asks_of_the_model_is_never_passed_over():
    schema, gold = {"consumer": "number", "consumer_confidence": "number"}, {"consumer": 1, "consumer_confidence": 95}
    with pytest.raises(fieldscore.InputError, match="weight: 1"):
        fieldscore.score([gold], [gold], schema)
    schema["consumer_confidence"] = {"type": "number", "options": {"weight": 1}}
    assert fieldscore.score([gold | {"consumer_confidence": 90}], [gold], schema)["exact"] == 0.5


def test_a_list_is_as_sure_as_its_least_sure_item():
    answer = {"x": [{"value": "a", "confidence": 0.9}, {"value": "b", "confidence": 0.6}]}
    schema = of(x={"type": "array", "items": of(value=STRING, confidence=NUMBER)})
    assert column("confidence", answer, answer, schema) == [0.6]


def test_one_field_that_ends_in_confidence_is_a_field():
    assert len(fieldscore.Schema({"year": "number", "consumer": "text", "consumer_confidence": "number"}).fields) == 3
