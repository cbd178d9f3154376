"""Predictions in the gold's place, an id column that does not exist, and slips in JSON, as the command meets them."""

import json

import pytest

from fieldscore.core.base.json_slips import find_slip
from fieldscore.core.replies.reply_json import find_object

GOLD = {"g.jsonl": '{"id": "a", "n": 1}', "g.csv": "id,n\na,1", "g/a.json": '{"n": 1}'}
ANSWERS = {"p.jsonl": '{"id": "a", "prediction": {"n": 1}}', "p.csv": "id,n\na,1", "p/a.json": '{"n": 1}'}


@pytest.fixture
def saved(save, tmp_path):
    return lambda name, text: save(name, text) and tmp_path / name.partition("/")[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.jsonl", '{"id": "a", "prediction": {"n": 1}}'),
        ("g.json", '{"a": {"prediction": "{}"}}'),
        ("g/a.json", '{"prediction": {"n": 1}}'),
        ("g.csv", "id,prediction\na,{}"),
        ("g.jsonl", '{"id": "a", "error": "timeout"}\n{"id": "b", "prediction": "Sure: {\\"n\\": 1}"}'),
    ],
)
def test_predictions_are_refused_as_gold(cli, saved, name, text):
    told = cli("score", saved(name, text), saved("p.jsonl", ANSWERS["p.jsonl"]))
    assert "so it holds predictions" in told.err and not told.out


def test_a_schema_can_make_prediction_a_field(cli, save):
    gold, schema = save("g.jsonl", '{"id": "a", "prediction": "{rain}"}'), save("s.yaml", "prediction: text")
    assert cli("score", gold, gold, "--schema", schema, "--json").json["exact"] == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [("g.jsonl", '{"id": "a", "n": {"value": 1, "confidence": 0.9}}'), ("g.csv", "id,n,n.confidence\na,1,0.9")],
)
def test_gold_with_confidences_is_questioned(cli, save, name, text):
    told = cli("score", save(name, text), save("p.jsonl", ANSWERS["p.jsonl"]), "--schema", save("s.yaml", "n: number"))
    assert told.err.count("The gold has confidences") == 1


@pytest.mark.parametrize("gold", GOLD)
@pytest.mark.parametrize("answers", ANSWERS)
def test_an_id_column_that_neither_side_has_is_refused(cli, saved, gold, answers):
    told = cli("score", saved(gold, GOLD[gold]), saved(answers, ANSWERS[answers]), "--id-column", "nope")
    assert '"nope" for --id-column' in told.err and not told.out


@pytest.mark.parametrize(("name", "text"), [("p.jsonl", '{"File": "a", "n": 1}'), ("p.csv", "File,n\na,1")])
@pytest.mark.parametrize("gold", GOLD)
def test_an_id_column_may_be_the_predictions_alone(cli, saved, gold, name, text):
    assert cli("score", saved(gold, GOLD[gold]), saved(name, text), "--id-column", "file", "--json").json["exact"] == 1


@pytest.mark.parametrize("strict", [True, False])
def test_any_one_missing_mark_is_found_on_its_line(strict):
    text = json.dumps({"a": {"b": "x y", "c": [1, 2]}, "rows": [{"d": "z"}, {"d": None}], "e": 1}, indent=2)
    for at in (at for at, mark in enumerate(text) if at and mark in '"{}[],:'):
        lines = [text.count("\n", 0, end) + 1 for end in (len(text[:at].rstrip()), at)]
        assert find_slip(text[:at] + text[at + 1 :], strict=strict).line in lines, text[:at]


def test_a_slip_in_one_line_has_its_column_in_files_and_replies(cli, save):
    text = '{"a": "x, "b": 1}'
    for name in ("g.json", "g.jsonl"):
        told = cli("score", save(name, text), save("p.jsonl", "{}")).err
        assert "a quote is missing" in told and "column 9" in told
    assert "line 1, column 9 (a quote is missing)" in str(find_object(text))
