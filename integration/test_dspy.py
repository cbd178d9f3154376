import dspy
import pydantic
import pytest
from dspy.utils import DummyLM

import fieldscore

SCHEMA = {"vendor": "text", "total": "number"}
SIGNATURE = "document -> vendor: str | None, total: float | None"
EXAMPLES = [
    dspy.Example(document="first bill", vendor="Acme", total=12).with_inputs("document"),
    dspy.Example(document="second bill", vendor="Birch", total=7).with_inputs("document"),
]
REPLIES = {
    "first bill": {"reasoning": "Plain.", "vendor": "ACME", "total": 12},
    "second bill": {"reasoning": "Plain.", "vendor": "Birch", "total": 9},
}


@pytest.fixture(autouse=True)
def model():
    with dspy.context(lm=DummyLM(REPLIES), adapter=dspy.ChatAdapter()):
        yield


@pytest.mark.parametrize("signature", [SIGNATURE, SIGNATURE.replace("->", "-> reasoning,")])
def test_evaluate(signature):
    outcome = dspy.Evaluate(devset=EXAMPLES, metric=fieldscore.dspy_metric(SCHEMA))(dspy.Predict(signature))
    assert [score for *_, score in outcome.results] == [1, 0.5] and outcome.score == 75


def test_an_example_on_which_the_program_raises_earns_0():
    def program(document):
        return {"first bill": dspy.Prediction(vendor="Acme", total=12)}[document]

    assert dspy.Evaluate(devset=EXAMPLES, metric=fieldscore.dspy_metric(SCHEMA))(program).score == 50


def test_gepa_reflects_on_our_words():
    reflection = DummyLM([{"new_instruction": "Read the total with care."}] * 20)
    gepa = dspy.GEPA(
        fieldscore.dspy_metric(SCHEMA),
        max_metric_calls=6,
        reflection_lm=reflection,
        reflection_minibatch_size=2,
        track_stats=True,
    )
    program = gepa.compile(dspy.Predict(SIGNATURE), trainset=EXAMPLES, valset=EXAMPLES)
    assert program.detailed_results.val_aggregate_scores[0] == 0.75
    assert "total: answered 9.0, expected 7" in str(reflection.history[0])


def test_only_a_right_answer_becomes_a_demonstration():
    optimiser = dspy.BootstrapFewShot(fieldscore.dspy_metric(SCHEMA), max_labeled_demos=0)
    program = optimiser.compile(dspy.Predict(SIGNATURE), trainset=EXAMPLES)
    assert [demo.document for demo in program.demos] == ["first bill"]


def test_one_output_may_hold_all_the_fields():
    class Bill(pydantic.BaseModel):
        vendor: str | None
        total: float | None

    metric, example = fieldscore.dspy_metric(Bill, output="bill"), dspy.Example(bill=Bill(vendor="Acme", total=12))
    assert metric(example, dspy.Prediction(bill=Bill(vendor="Acme", total=1))) == 0.5
    assert metric(example, dspy.Prediction()) == 0
    with pytest.raises(fieldscore.InputError, match="bill"):
        metric(EXAMPLES[0], dspy.Prediction())


def test_a_prediction_without_the_fields_is_no_null_answer():
    example = dspy.Example(document="blank", vendor=None, total=None).with_inputs("document")
    metric = fieldscore.dspy_metric(SCHEMA)
    assert metric(example, dspy.Prediction(vendor=None, total=None)) == 1
    assert metric(example, dspy.Prediction(answer="Acme")) == 0
