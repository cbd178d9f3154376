"""Matching options, in a schema and through `matching`."""

import json
from pathlib import Path

import pytest

from fieldscore import InputError, Schema, infer_schema, score

EXAMPLES = Path(__file__).resolve().parents[3] / "examples/matching"
ROWS = {"rows": {"type": "list[record]", "fields": {"a": "text", "b": "number"}}}


def scored(gold, answer, kind="text", options=None, **more):
    return score([{"f": answer}], [{"f": gold}], {"f": kind}, matching=options and {"f": options}, **more)


TEXTS = [
    ({"ignore": ["spaces"]}, "AB 12", "ab12", "AB 13", "ignore: spaces"),
    ({"ignore": ["spaces", "punctuation"]}, "A-1", "A 1", "A2", "ignore: punctuation"),
    ({"ignore": ["accents"]}, "Łódź", "Lodz", "Lods", "ignore: accents"),
    ({"similarity": "exact", "ignore": ["case"]}, "Ltd", "LTD", "Ltd.", "ignore: case"),
    ({"strip": "^unit "}, "944", "Unit 944", "Unit 945", "strip"),
    ({"replace": {r"(\d)-(\d)": r"\2/\1"}}, "2/1", "1-2", "2-1", "replace"),
    ({"aliases": {"NY": ["New York"]}}, "ny", "NEW YORK", "York", "aliases"),
    ({"read_as": ["number"], "ignore": ["punctuation"]}, "$1,200.50", "1200.5", "12005", "read_as"),
    ({"read_as": ["date"]}, "2024-03-25", "25 March 2024", "26 March 2024", "read_as"),
    ({"similarity": "anls"}, "abcd", "abcx", "abxx", "anls"),
    ({"similarity": "levenshtein", "threshold": 0.8}, "abcde", "abcdx", "abcxx", "levenshtein"),
    ({"similarity": "jaro_winkler", "threshold": 0.9}, "martha", "marhta", "arthur", "jaro_winkler"),
    ({"similarity": "jaccard", "threshold": 0.5}, "x y", "x", "x z", "jaccard"),
    ({"similarity": "token_f1", "threshold": 0.5}, "x y", "x z", "x z w", "token_f1"),
    ({"compare": lambda gold, answer: gold[0] == answer[0]}, "ab", "ac", "bb", "compare"),
]


@pytest.mark.parametrize(("options", "gold", "right", "wrong", "name"), TEXTS)
def test_an_option_works_alone_in_lists_and_in_rows(options, gold, right, wrong, name):
    for kind, wrap in (("text", str), ("list[text]", lambda value: [value])):
        [row] = scored(wrap(gold), wrap(right), kind, options).to_pandas().to_dict("records")
        assert row["outcome"] == "correct" and name in row["reason"]
        assert scored(wrap(gold), wrap(wrong), kind, options)["exact"] == 0
    golds, answers = ([{"rows": [{"a": "qqq"}, {"a": each}]}] for each in (gold, right))
    assert score(answers, golds, ROWS, matching={"rows[].a": options})["exact"] == 1


def test_the_more_specific_key_wins_option_by_option():
    matching = {"rows[].a": {"strip": "#"}, "rows[].*": {"strip": "x", "abs_tol": 1}, "*": {"ignore": ["spaces"]}}
    gold = [{"rows": [{"a": "x1", "b": 1}]}]
    assert score([{"rows": [{"a": "#x 1", "b": 2}]}], gold, ROWS, matching=matching)["exact"] == 1
    assert score([{"rows": [{"a": "1", "b": 2}]}], gold, ROWS, matching=matching)["exact"] == 0.5


def test_options_survive_both_forms_of_a_schema():
    text = {"type": "list[text]", "options": {"ordered": True, "replace": {"b": "a"}, "aliases": {"x": ["y"]}}}
    either = {"type": "union", "options": {"types": ["number", "text"], "ignore": ["spaces"], "weight": 3}}
    rows = ROWS["rows"] | {"options": {"weight": 2, "ordered": True, "from": "lines"}}
    schema = Schema({"t": text, "u": either, "rows": rows})
    for form in (schema.to_dict(), schema.to_json_schema()):
        again = Schema(json.loads(json.dumps(form)))
        assert again.digest == schema.digest
        assert again.to_dict()["rows"]["options"] == rows["options"]
    assert schema.fields["rows"].record.fields["a"].weight == 2


def test_published_rules_ignore_options_and_benchmark_rules_drop_the_overlap():
    schema = {"f": {"type": "list[text]", "options": {"similarity": "equal", "weight": 2}}}
    run = [{"f": ["Acme Holdings Inc"]}], [{"f": ["Beta Holdings Inc"]}]
    assert score(*run, schema, rules="benchmark")["exact"] == 0
    published = score(*run, schema, rules="published", matching={"f": {"weight": 0}})
    assert published["exact"] == 1
    assert published.signature == score(*run, {"f": "list[text]"}, rules="published").signature


def test_the_signature_follows_the_options():
    given = [None, {"ignore": ["spaces"]}, {"ignore": ["accents"]}, {"weight": 2}, {"from": "g"}]
    assert len({scored("a", "a", "text", options).signature for options in given}) == len(given)


def test_ordered_lists_get_credit_for_the_longest_run_in_order():
    result = scored([1, 2, 3, 4], [2, 3, 4, 1], "list[number]", {"ordered": True})
    assert (result["exact"], result["partial"]) == (0, 0.75)


def test_a_weight_of_nothing_is_not_scored_even_in_an_invented_row():
    answers = [{"rows": [{"a": "x", "b": 9}, {"a": "z", "b": 7}]}]
    result = score(answers, [{"rows": [{"a": "x", "b": 1}]}], ROWS, matching={"rows[].b": {"weight": 0}})
    assert [(row["field"], row["outcome"]) for row in result.to_pandas().to_dict("records")] == [
        ("rows[].a", "correct"),
        ("rows[].a", "hallucinated"),
    ]


def test_from_names_the_key_that_answers():
    matching = {"rows": {"from": "lines"}, "rows[].a": {"from": "Item Code"}}
    answers = [{"lines": [{"item_code": "x", "b": 1}]}]
    assert score(answers, [{"rows": [{"a": "x", "b": 1}]}], ROWS, matching=matching)["exact"] == 1


def test_from_names_a_column_of_predictions(tmp_path):
    (path := tmp_path / "answers.csv").write_text("id,amount,name\n1,12.5,x\n")
    gold, schema = [{"id": "1", "total": 12.5, "name": "x"}], {"total": "number", "name": "text"}
    assert score(path, gold, schema, matching={"total": {"from": "amount"}})["exact"] == 1


def test_aliases_find_a_choice_but_ignoring_never_joins_two():
    kind = {"type": "text", "options": {"choices": ["A+", "A-", "none given"]}}
    options = {"ignore": ["punctuation"], "aliases": {"none given": ["unknown"]}}
    assert scored("none given", "Unknown", kind, options)["exact"] == 1
    assert scored("A+", "A-", kind, options)["exact"] == scored("A+", "A", kind, options)["exact"] == 0


def test_a_field_has_its_own_null_words():
    assert scored("None", None, "text", {"null_words": []}, coerce=True)["miss"] == 1
    assert scored("nil", "", "text", {"null_words": ["nil"]}, coerce=True)["exact"] == 1


@pytest.mark.parametrize(
    ("matching", "message"),
    [
        ({"nmae": {"weight": 2}}, 'Did you mean "name"'),
        ({"*": {"ignor": ["case"]}}, 'Did you mean "ignore"'),
        ({"*": {"ignore": ["space"]}}, 'Did you mean "spaces"'),
        ({"name": {"abs_tol": 1}}, "takes no abs_tol"),
        ({"name": {"similarity": "jaccard"}}, "Add a threshold"),
        ({"name": {"strip": "("}}, "no regular expression"),
        ({"name": {"strip": "((a{999}){999}){999}"}}, "too large"),
        ({"name": {"strip": "(a|aa)+(a|aa)+\\1\\2$"}}, '"name".*takes too long'),
        ({"name": {"compare": lambda gold, answer: 1 / 0}}, '"name".*ZeroDivisionError'),
        ({"name": {"compare": lambda gold, answer: None}}, '"name".*returned null'),
        ({"name": {"aliases": {"a": ["c"], "b": ["c"]}}}, "alias of both"),
        (["name"], "Map fields to options"),
    ],
)
def test_faulty_options_are_explained(matching, message):
    with pytest.raises(InputError, match=message):
        score([{"name": "a" * 60 + "!"}], [{"name": "b"}], {"name": "text"}, matching=matching)


@pytest.mark.parametrize(
    ("kind", "gold", "answer", "outcome"),
    [
        ("number", None, 0.0, "correct_null"),
        ("number", 0, None, "correct_null"),
        ("number", 5, 0, "missed"),
        ("number", 0, 5, "hallucinated"),
        ("number", {"value": 5, "alternatives": [0]}, 5, "correct"),
        ("boolean", False, None, "missed"),
        ("date", None, " Unknown", "correct_null"),
        ("list[number]", [1], [0, 1], "correct"),
        ({"type": "union", "options": {"types": ["number", "text"]}}, None, 0, "correct_null"),
    ],
)
def test_null_values_mean_absent_on_both_sides(kind, gold, answer, outcome):
    result = score([{"f": answer}], [{"f": gold}], {"f": kind}, matching={"*": {"null_values": [0, "unknown"]}})
    assert list(result.to_pandas()["outcome"]) == [outcome]


def test_null_values_reach_line_items_and_the_signature():
    schema = {"rows": {"type": "list[record]", "fields": {"name": "text", "fee": "number"}}}
    run = [{"rows": [{"name": "a", "fee": 0}, {"fee": 0}]}], [{"rows": [{"name": "a"}, {"fee": 0}]}], schema
    plain, forgiving = score(*run), score(*run, matching={"rows[].fee": {"null_values": [0]}})
    assert (plain["exact"], forgiving["exact"], forgiving["fields"]) == (0.75, 1, 2)
    assert plain.signature != forgiving.signature


def test_the_app_takes_the_text_of_a_file_and_never_a_path():
    from fieldscore.space.controls import option_values

    assert option_values({"matching": "a:\n  weight: 2"}) == {"matching": {"a": {"weight": 2}}}
    with pytest.raises(InputError, match="Map fields to options"):
        option_values({"matching": str(EXAMPLES / "docubench.yaml")})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("run", ["bonsai", "claude", "codex"])
def test_longlist_row_recall_is_the_published_one_on_every_document(shared, run):
    [report] = shared.glob(f"data/predictions/longlist/benchmarks/results/{run}*/evaluation_report.json")
    published = {each["sample"]: each["metrics"] for each in json.loads(report.read_text())["detailed_results"]}
    cases, answers = [], []
    for name in published:
        gold = {"rows": json.loads((shared / f"data/longlist/data/ground_truth/{name}.json").read_text())}
        cases.append({"id": name, "family": name, "fields": infer_schema([gold]).to_dict(), "gold": gold})
        [path] = report.parent.glob(f"{name}_ocr*predicted.json")
        answers.append({"id": name, "prediction": {"rows": json.loads(path.read_text())}})
    result = score(answers, cases, rules="strict", coerce=True, date_order="mdy", matching=EXAMPLES / "longlist.yaml")
    ours = {name: part["row_recall"] for name, part in result.by("family").items()}
    assert ours == pytest.approx({name: each["exact_record_recall"] for name, each in published.items()}, abs=5e-5)


def test_the_order_of_ordered_rows_is_part_of_the_signature():
    runs = [{"rows": [{"a": "x"}, {"a": "y"}]}], [{"rows": [{"a": "y"}, {"a": "x"}]}]
    assert len({score(gold, gold, ROWS, matching={"rows": {"ordered": True}}).signature for gold in runs}) == 2


def test_a_pattern_weighs_a_record_that_it_names():
    schema = {"scan_meta": {"type": "record", "fields": {"dpi": "number"}}, "total": "number"}
    gold = {"scan_meta": {"dpi": 300}, "total": 1}
    result = score([{"total": 1}], [gold], schema, matching={"*_meta": {"weight": 0}})
    assert (result["fields"], result["exact"]) == (1, 1)


def test_from_finds_its_key_in_a_reply_and_takes_its_confidence():
    reply = 'Here it is: {"sum": 5, "sum_confidence": 0.5}'
    result = score([reply], [{"total": 5}], {"total": "number"}, matching={"total": {"from": "sum"}})
    assert (result["exact"], result["brier"], result.warnings) == (1, 0.25, ())


@pytest.mark.parametrize(("name", "near"), [("jaccard", "b a"), ("token_f1", "a a c")])
def test_words_that_repeat_count_alike_alone_and_in_lists(name, near):
    def scored(kind, gold, answer):
        matching = {"a": {"similarity": name, "threshold": 0.6}}
        return score([{"a": answer}], [{"a": gold}], {"a": kind}, matching=matching, rules="strict")

    assert (scored("text", "a a b", near)["exact"], scored("text", "a a b", "a")["partial"]) == (1, 0.5)
    assert scored("list[text]", ["a a b", "z"], ["z", near])["exact"] == 1
    assert scored("list[text]", ["a a b", "z"], ["z", "a"])["exact"] == 0
