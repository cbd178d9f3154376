import json
import pickle
import subprocess
import sys
import warnings

import pytest

import fieldscore

LINES = {"type": "list", "item_type": "record", "fields": {"sku": "text", "qty": "number"}}
SCHEMA = {"vendor": "text", "total": "number", "due": "date", "paid": "boolean", "lines": LINES}
ROW = {"sku": "A1", "qty": 2}
GOLD = {"vendor": "Acme", "total": 12, "lines": [ROW]}
NULLS = ["{}", json.dumps(dict.fromkeys(SCHEMA)), '{"lines": []}', '{"lines": [{"sku": null, "qty": null}]}']
UNREADABLE = ["", "I cannot say.", '{"vendor": "Ac', '{"other": 1}', '{"id": [], "error": 1}', "[1]", "null", None, []]


def earned(reply, gold=GOLD, schema=SCHEMA, **options):
    reply = json.dumps(reply) if isinstance(reply, dict) else reply
    (value,) = fieldscore.reward(schema, **options)(["prompt"], [reply], [gold], trainer_state=None)
    assert type(value) is float
    return value


def test_a_right_answer_earns_1_as_text_or_messages():
    text = f"Sure! {json.dumps(GOLD)}"
    assert earned(text) == earned([{"role": "assistant", "content": text}]) == earned(text, json.dumps(GOLD)) == 1


@pytest.mark.parametrize("reply", NULLS)
@pytest.mark.parametrize("gold", [GOLD, {"paid": False}, {"total": 0}, {"lines": [{"sku": "A1"}]}])
def test_null_throughout_earns_nothing_where_the_gold_has_a_value(reply, gold):
    assert earned(reply, gold) == 0


@pytest.mark.parametrize("reply", NULLS[:3])
@pytest.mark.parametrize("gold", [{}, dict.fromkeys(SCHEMA), {"lines": []}])
def test_null_throughout_earns_1_where_it_is_right(reply, gold):
    assert earned(reply, gold) == 1


@pytest.mark.parametrize("reply", UNREADABLE)
def test_an_unreadable_reply_earns_nothing_even_where_the_gold_is_null(reply):
    assert earned(reply) == earned(reply, {}) == 0


def test_inventing_hedging_and_repeating_cost():
    assert earned(GOLD | {"due": "2024-03-05"}) == earned(GOLD | {"due": "soon"}) == pytest.approx(8 / 9)
    assert earned({"vendor": "Acme"}, {}) == 0
    assert earned(GOLD | {"lines": [ROW, ROW]}) == pytest.approx(0.8)
    assert earned(GOLD | {"total": [12, 13]}) == earned(GOLD | {"total": 13}) < earned(GOLD | {"total": None}) < 1


def test_only_the_model_s_own_message_counts():
    messages = [{"role": "tool", "content": json.dumps(GOLD)}, {"role": "assistant", "content": "Done."}]
    assert earned(messages) == 0


MUSING, FINISHED = 'Maybe {"total": 12}? But wait', 'Maybe 13? No.</think>{"total": 12}'


@pytest.mark.parametrize(
    ("prompt", "rewards"),
    [
        ("Read this.<｜Assistant｜><think>\n", [0, 1]),
        ([{"role": "user", "content": "Read this."}, {"role": "assistant", "content": "[THINK]"}], [0, 1]),
        ("Read this.<think>\n\n</think>\n\n", [1, 1]),
        ("You may use <think> tags. Read this.", [1, 1]),
    ],
)
def test_reasoning_that_the_prompt_opened_must_be_closed(prompt, rewards):
    assert fieldscore.reward(SCHEMA)([prompt] * 2, [MUSING, FINISHED], [{"total": 12}] * 2) == rewards


def test_the_trainer_s_template_and_tokens_show_reasoning_that_the_messages_hide():
    class Trainer:
        def __init__(self):
            self.processing_class = self

        def apply_chat_template(self, messages, **_):
            return messages[0]["content"] + "<think>\n"

        def decode(self, ids, **_):
            return [MUSING, FINISHED][ids[0]]

    prompts, golds = [[{"role": "user", "content": "Read this."}]] * 2, [{"total": 12}] * 2
    parsed = [[{"role": "assistant", "content": text}] for text in (MUSING, '{"total": 12}')]
    passed = {"completion_ids": [[0], [1]], "log_metric": Trainer().decode}
    assert fieldscore.reward(SCHEMA)(prompts, parsed, golds, **passed) == [0, 1]


def test_options_and_cases_with_their_own_fields():
    assert earned({"total": "$12"}, {"total": 12}) == 0
    assert earned({"total": "$12"}, {"total": 12}, coerce=True) == 1
    case = {"id": "a", "fields": {"total": "number"}, "gold": {"total": 10000}}
    assert [earned({"total": total}, case, None) for total in (10000, 10001)] == [1, 0]


def test_odd_replies_bring_no_warnings():
    with warnings.catch_warnings(action="error"):
        assert earned({"vendor": "Acme", "totl": 1}, {"vendor": "Acme"}) == 1


def test_it_can_be_pickled():
    again = pickle.loads(pickle.dumps(fieldscore.reward(SCHEMA)))
    assert again(completions=[json.dumps(GOLD), "{}"], gold=[GOLD] * 2) == [1, 0]


@pytest.mark.parametrize(
    ("schema", "gold", "message"),
    [
        (SCHEMA, None, 'column called "gold"'),
        (SCHEMA, [GOLD, GOLD], "one gold for each"),
        (SCHEMA, [{"total": "much"}], r"gold\[0\].*total"),
        (None, [GOLD], "no schema"),
    ],
)
def test_faults_in_the_gold_are_raised(schema, gold, message):
    with pytest.raises(fieldscore.InputError, match=message):
        fieldscore.reward(schema)(completions=["{}"], gold=gold)


def test_no_tool_is_imported_until_it_is_used():
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['trl', 'dspy', 'mlflow', 'inspect_ai']));"
        "from fieldscore import dspy_metric, mlflow_scorer, reward; reward({'a': 'text'}); dspy_metric({'a': 'text'})"
    )
    assert "pip install dspy" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
