"""The forms that cases and predictions take, and what bad ones are told."""

import json

import pytest

import fieldscore

SCHEMA = {"total": "number"}


def case(id="a", fields=SCHEMA, **gold):
    return {"id": id, "fields": fields, "gold": gold}


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (case("b", totl=1), ['"totl"', 'Did you mean "total"']),
        (case("b", {"total": "numbr"}), ['"total"', 'unknown type "numbr"', 'Did you mean "number"']),
        (case("b", {"total": "list[list]"}), ['"total"', "unknown item type", "Use one of"]),
        (case("b", {"total": "list"}), ['"total"', "item_type"]),
        (case("b", {"total": {"type": "number", "options": {"decimal": 2}}}), ['"total"', 'Did you mean "decimals"']),
        (case("b", {"total": {"type": "number", "decimals": 2}}), ['"total"', 'under "options"']),
        (case("b", {"total": {"type": "number", "options": {"rel_tol": -1}}}), ['"total"', "from 0 to below 1"]),
        (case("b", {"total": {"type": "duration", "options": {"unit": "dais"}}}), ['"total"', 'Did you mean "days"']),
        (case("b", {"total": {"type": "record"}}), ['"total"', "Declare"]),
        (case("a"), ['"a"', "cases.jsonl:1", "its own id"]),
        (case("b", {"due": "date"}, due="2024-13-01"), ['"due"', "2024-13-01", "YYYY-MM-DD"]),
        (case("b", total="5"), ['"total"', '"5"', "without quotes"]),
        (case("b", total=float("nan")), ['"total"', "NaN", "finite"]),
        (case("b", total=True), ['"total"', "true"]),
        (case("b", total={"value": 1, "alternatives": ["2"]}), ['"total"', '"2"']),
        (case("b", total={"value": 1, "alternative": [2]}), ['"total"', 'Did you mean "alternatives"']),
        (case("b", total={"amount": 1}), ['"total"', 'no "value"']),
        (case("b", {"l": "list[number]"}, l=[1, None]), ['"l"', "null", "each item"]),
        (case("b", {"s": {"type": "text", "options": {"choices": ["x"]}}}, s="y"), ['"s"', 'one of "x"']),
        (case("b", {"v": {"type": "list[record]", "fields": SCHEMA}}, v=[{"total": "x"}]), ['"v[].total"']),
        ({"id": "b", "fields": SCHEMA, "golds": {}}, ['no "gold"']),
        ({"id": "b", "gold": {}}, ['no "fields"', "--schema"]),
        ({"id": ["b"], "fields": SCHEMA, "gold": {}}, ["neither a string nor a whole number"]),
        ([1], ["must be an object"]),
    ],
)
def test_a_bad_case_is_located_and_has_a_remedy(cli, jsonl, bad, words):
    run = cli("score", jsonl("cases.jsonl", [case(), bad]), jsonl("p.jsonl", [{"id": "a"}, {"id": "b"}]))
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert [word for word in ["cases.jsonl:2: ", *words] if word not in run.err] == []


@pytest.mark.parametrize(
    ("predictions", "words"),
    [
        ([{"id": "a"}, {"id": "b"}, {"id": "z"}], ["p.jsonl:3", 'no case has the id "z"']),
        ([{"id": "a"}, {"id": "B"}], ["p.jsonl:2", '"B"', '"b"']),
        ([{"id": "a"}, {"id": "b"}, {"id": "a"}], ["p.jsonl:3", '"a"', "p.jsonl:1"]),
        ([{"id": "a"}], ["p.jsonl", '"b"', "cases.jsonl:2", "--missing fail"]),
        ([{"id": "a"}, {"total": 1}], ["p.jsonl:2", "no id"]),
        ([{"total": 1}, {"id": "a"}], ["p.jsonl:2", '"a"', '"b"']),
        ([{"total": 1}], ["p.jsonl", "1 prediction for 2 cases"]),
        ([{"total": 1}] * 3, ["3 predictions for 2 cases"]),
        ([{"id": "a"}, 5], ["p.jsonl:2", "must be an object"]),
        ([], ["p.jsonl"]),
    ],
)
def test_predictions_that_do_not_line_up_are_refused(cli, jsonl, predictions, words):
    run = cli("score", jsonl("cases.jsonl", [case("a"), case("b")]), jsonl("p.jsonl", predictions))
    assert (run.status, run.out) == (2, "")
    assert [word for word in words if word not in run.err] == []


def test_a_missing_file_and_broken_json(cli, jsonl, tmp_path):
    cases = jsonl("cases.jsonl", [case()])
    for arguments in ((cases, tmp_path / "gone.jsonl"), (tmp_path / "gone.jsonl", cases)):
        run = cli("score", *arguments)
        assert (run.status, "gone.jsonl" in run.err) == (2, True)
    (tmp_path / "p.jsonl").write_text('{"id": "a"}\n\n{"id": "b", "total": \n')
    run = cli("score", cases, tmp_path / "p.jsonl")
    assert (run.status, "p.jsonl:3" in run.err, "JSON" in run.err) == (2, True, True)


def test_ids_join_in_any_order_and_across_types():
    cases = [case(7, total=7), case("8", total=8), case(9.0, total=9)]
    assert (
        fieldscore.score([{"id": "9", "total": 9}, {"id": 8, "total": 8}, {"id": "7", "total": 7}], cases)["exact"] == 1
    )


def test_predictions_in_a_file_wait_for_their_cases_unchanged(jsonl):
    answers = [10**30, float("nan"), "\ud83d", True, 2.5, [1, {"a": None}]]
    cases = [case(at, total=1) for at in range(len(answers))]
    predictions = [{"id": at, "total": {"value": answer, "confidence": at / 7}} for at, answer in enumerate(answers)]
    from_file = fieldscore.score(jsonl("p.jsonl", predictions[::-1]), cases)
    assert repr(from_file.mistakes()) == repr(fieldscore.score(predictions, cases).mistakes())
    assert len(from_file.mistakes()) == len(answers)


def test_a_key_that_the_schema_declares_is_a_field():
    schema = {"id": "text", "error": "text", "gold": "text", "state": "text", "prediction": "text"}
    record = {name: name for name in schema}
    summary = fieldscore.score([record, record], [record, record | {"id": "other"}], schema).summary()
    assert (summary["fields"], summary["exact"], summary["failed"]) == (10, 0.9, 0)


@pytest.mark.parametrize(
    "failure", [{"error": "timeout"}, {"prediction": None}, {"prediction": "Sorry."}, {"prediction": [1]}]
)
def test_a_failed_case_earns_nothing_for_its_nulls(failure):
    result = fieldscore.score([{"id": "a", **failure}], [case()])
    assert (result["exact"], result["failed"], result["hallucination"]) == (0, 1, None)


def test_missing_predictions_can_count_as_failed():
    result = fieldscore.score([{"id": "b"}], [case("a"), case("b")], missing="fail")
    assert (result["failed"], "missing:fail" in result.signature) == (0.5, True)


def test_undeclared_predicted_fields_get_one_warning():
    with pytest.warns(fieldscore.InputWarning) as caught:
        fieldscore.score([{"total": 1, "Total": 1, "tax": 2}, {"total": 1, "tax": 2}], [case("a"), case("b")])
    assert [str(warning.message) for warning in caught] == [
        'Did not score 3 predicted fields that the schema lacks: "Total", "tax".'
    ]


def test_ids_on_one_side_only_get_a_warning():
    with pytest.warns(fieldscore.InputWarning, match="joined by position"):
        assert fieldscore.score([{"id": each, "total": 1} for each in "zy"], [{"total": 1}] * 2, SCHEMA)["exact"] == 1


def test_json_strings_stand_for_objects_everywhere():
    row = {"id": "a", "fields": json.dumps(SCHEMA), "gold": '{"total": 1}', "tags": '{"lang": "en"}'}
    for reference in (row, json.dumps(row)):
        assert fieldscore.score(['{"id": "a", "prediction": {"total": 1}}'], [reference])["exact_lang_en"] == 1


def test_a_schema_changed_in_place_between_cases_is_compiled_again():
    def cases():
        fields = {"total": {"type": "number"}}
        yield case("a", fields, total=2024)
        fields["total"]["options"] = {"rel_tol": 0}
        yield case("b", fields, total=2024)

    assert fieldscore.score([{"total": 2025}] * 2, cases())["exact"] == 0.5


def test_a_list_that_is_filled_again_for_each_prediction_is_judged_as_it_was():
    def predictions():
        names = []
        for name in "xyz":
            names[:] = [name]
            yield {"names": names}

    result = fieldscore.score(predictions(), [{"names": [name]} for name in "xyz"], {"names": "list[text]"})
    assert result["exact"] == 1


def test_a_limit_selects_the_same_cases_however_they_come():
    cases = [case(str(number), total=number) | {"family": "xy"[number % 2]} for number in range(40)]
    answers = [{"id": row["id"], **row["gold"]} for row in cases]
    result = fieldscore.score(answers, cases, limit=3)
    chosen = set(result.to_pandas()["id"])
    assert (result["by_family"]["x"]["n"], len(chosen), "limit:3" in result.signature) == (3, 6, True)
    for predictions in (
        [answer for answer in answers if answer["id"] in chosen],
        [row["gold"] for row in cases[::-1]],
        [row["gold"] for row in cases[::-1] if row["id"] in chosen],
    ):
        assert fieldscore.score(predictions, cases[::-1], limit=3).summary() == result.summary()
