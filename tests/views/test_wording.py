"""The Space words a message from its parts, so a user's own words never choose its box."""

import pytest

from fieldscore.space import case_tab, tagging_tab
from fieldscore.space.catalog import Catalog
from fieldscore.space.runs import Run, score_run

GOLD, ANSWERS = '{"id": "a", "n": 1}\n', '{"id": "a", "n": 1}\n'


@pytest.fixture(autouse=True)
def uploads(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))


@pytest.fixture
def told(save):
    """Score uploads, each a text or {name: text}, and give the notices."""

    def score(cases=GOLD, predictions=ANSWERS, schema=None, baseline=None, max_error=0.05, **boxes):
        given = {"cases": cases, "predictions": predictions, "schema": schema, "baseline": baseline}
        named = {box: {"data.jsonl": each} if isinstance(each, str) else each or {} for box, each in given.items()}
        files = {box: [str(save(f"{box}/{name}", text)) for name, text in each.items()] for box, each in named.items()}
        return score_run(Run(**files, max_error=max_error, boxes=boxes), Catalog({}, None))[1]

    return score


NUMBER = {"s.yaml": "n: number"}


@pytest.mark.parametrize(
    ("given", "start"),
    [
        ({"cases": GOLD + "{oops\n"}, "Cases or gold: data.jsonl:2: broken JSON"),
        ({"predictions": ANSWERS + "{oops\n"}, "Predictions: data.jsonl:2: broken JSON"),
        ({"baseline": ANSWERS + "{oops\n"}, "Baseline: data.jsonl:2: broken JSON"),
        (
            {"schema": {"s.json": '{\n"n": "number"\n"m": "text"}'}},
            "Schema: s.json:2: broken JSON (a comma is missing)",
        ),
        ({"schema": {"s.yaml": "n: numbr"}}, 'Schema: s.yaml: field "n"'),
        ({"cases": {"a.json": '{"n": 1}', "b.json": '{"n": 1,\n}'}}, "Cases or gold: b.json:1: broken JSON (the last"),
        ({"predictions": {"x.json": "{}", "y.json": "{}"}}, "Predictions: x.json: no case has the id"),
        ({"predictions": {"a.txt": "So: {}"}, "cases": "{oops\n"}, "Cases or gold: data.jsonl:1: broken JSON"),
        ({"matching": "m: {weight: 2}"}, 'Matching options: the key "m" matches no field'),
        ({"matching": "n: {wieght: 2}"}, 'Matching options: "n" has the unknown option'),
        ({"matching": "n: {ignore: [spaces]}"}, 'Matching options: field "n" has type number'),
        ({"matching": "[1]"}, "Matching options: matching is [1]"),
        ({"encoding": "none"}, "Text encoding: there is no encoding"),
        ({"cluster": "reply"}, 'Tag that groups cases: No case has the tag "reply" for “Tag that groups cases”.'),
        ({"limit": 1.5}, "Cases of each family: The limit must"),
        ({"max_error": 5}, "Error allowed without review: The error to allow"),
        ({"ground": True}, "Cases or gold: “Find answers in the documents” looks for"),
    ],
)
def test_an_error_starts_with_its_box(told, given, start, tmp_path):
    error = told(**given).error
    assert error.startswith(start) and "--" not in error and "/tmp" not in error


def test_advice_names_boxes_and_their_choices_in_place_of_flags(told):
    error = told('{"id": "a", "n": "--bad-gold skip"}\n', schema=NUMBER).error
    assert 'its gold is "--bad-gold skip"' in error
    assert error.endswith("set “Gold that cannot be read” to “is not scored”.")
    error = told({"g.csv": "id;n\na;1.250\n"}, schema=NUMBER).error
    assert "Set “Decimal mark” to “point: 1,234.5” or “Decimal mark” set to “comma: 1.234,5”." in error
    error = told(GOLD + '{"id": "b", "n": 2}\n').error
    assert "failed with “A case with no prediction” set to “is scored as failed”, or leave" in error


def test_a_warning_about_the_gold_is_not_blamed_on_the_predictions(told):
    gold = '{"id": "a", "n": 1, "predicted_answer": 2}\n'
    (warning,) = told(gold, schema=NUMBER, extra_gold="ignore").warnings
    assert warning == 'Cases or gold: Did not score 1 gold key that the schema lacks: "predicted_answer".'


def test_the_schema_is_offered_only_beside_a_result(told):
    assert "Press “Download the schema”" in told().warnings[0]
    assert told(predictions='{"id": "z", "n": 1}\n').warnings[0].endswith('from the gold: "n" number.')


def test_a_form_gives_no_advice_about_a_box_that_it_lacks():
    shown = case_tab.judge("", None, "n: number", "n: x", '{"n": 1}', "", False, {}).striptags()
    assert shown.startswith('Gold: field "n" has type number') and shown.endswith("without quotes.")
    shown = case_tab.judge("", None, "n: number", "n: 1", '{"n": 1, "m": 2}', "", False, {}).striptags()
    assert shown.startswith("Prediction: Did not score 1 predicted field")


def test_taggers_errors_name_their_boxes(save):
    one, two = (str(save(f"{side}/t.conll", text)) for side, text in (("a", "x\tO\n"), ("b", "x\tB-X\tB-Y\n")))
    assert tagging_tab.score(one, two, "", 8, "")[0].striptags() == (
        "Predicted tags: t.conll: columns 2 and 3 hold tags. Name the one to read, as in “Predicted column” set to 2."
    )
    assert tagging_tab.score(one, one, "", 0, "")[0].striptags().startswith("Batch size: ")
