import mlflow
import pytest

import fieldscore

SCHEMA = {"vendor": "text", "total": "number"}
GOLD = {"vendor": "Acme", "total": 12}


def test_evaluate_with_a_local_store(tmp_path):
    mlflow.set_tracking_uri(f"sqlite:///{tmp_path / 'mlflow.db'}")
    replies = [GOLD, '{"vendor": "Acme", "total": 9}', "I cannot say.", {"vendor": None, "total": None}, None]
    golds = [GOLD, GOLD, GOLD, {"vendor": None, "total": None}, GOLD]

    def predict(at):
        return replies[at]  # None stands for a request that failed.

    rows = [{"inputs": {"at": at}, "expectations": {"expected_response": gold}} for at, gold in enumerate(golds)]
    scorers = [fieldscore.mlflow_scorer(SCHEMA)]
    asked = mlflow.genai.evaluate(data=rows, predict_fn=predict, scorers=scorers)
    assert mlflow.get_run(asked.run_id).data.metrics["fieldscore/mean"] == pytest.approx(0.5)
    stored = [row | {"outputs": reply} for row, reply in zip(rows[:4], replies, strict=False)]
    assert mlflow.genai.evaluate(data=stored, scorers=scorers).metrics["fieldscore/mean"] == pytest.approx(0.625)


def raises_after_the_first(at):
    return [GOLD][at]


def raises_outside_its_trace(at):
    return [mlflow.trace(lambda: GOLD)()][at]


@pytest.mark.parametrize("predict", [raises_after_the_first, raises_outside_its_trace])
def test_a_row_that_raised_earns_0_in_the_mean(predict, tmp_path):
    mlflow.set_tracking_uri(f"sqlite:///{tmp_path / 'mlflow.db'}")
    rows = [{"inputs": {"at": at}, "expectations": {"expected_response": GOLD}} for at in range(4)]
    scorers = [fieldscore.mlflow_scorer(SCHEMA)]
    with mlflow.start_run():  # One run may hold several evaluations.
        found = [mlflow.genai.evaluate(data=rows[:count], predict_fn=predict, scorers=scorers) for count in (4, 2, 1)]
    assert [each.metrics["fieldscore/mean"] for each in found] == [0.25, 0.5, 1]


def test_a_quality_criterion_is_held_against_the_same_mean(tmp_path):
    mlflow.set_tracking_uri(f"sqlite:///{tmp_path / 'mlflow.db'}")
    rows = [{"inputs": {"at": at}, "expectations": {"expected_response": GOLD}} for at in range(2)]
    rows.append({"inputs": {"at": 0}, "expectations": {"for_another_scorer": 1}})
    found = mlflow.genai.evaluate(
        data=rows,
        predict_fn=raises_after_the_first,
        scorers=[fieldscore.mlflow_scorer(SCHEMA)],
        quality_criteria="fieldscore >= 0.9",
    )
    assert mlflow.get_run(found.run_id).data.metrics["fieldscore/mean"] == 0.5


def test_the_rationale_names_the_mistake_and_gold_is_required():
    scorer = fieldscore.mlflow_scorer(SCHEMA, name="bill")
    feedback = scorer(outputs={"vendor": "Acme", "total": 9}, expectations={"expected_response": GOLD})
    assert (feedback.name, feedback.value) == ("bill", 0.5) and "total: answered 9, expected 12" in feedback.rationale
    with pytest.raises(fieldscore.InputError, match="expected_response"):
        scorer(outputs=GOLD, expectations={})
