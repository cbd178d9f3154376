"""Which part of a reply is the answer, in each vendor's wrapping, and what `coerce` mends."""

import json
import random
import warnings

import pytest

import fieldscore
from fieldscore import InputError

SCHEMA = {"name": "text", "fee": "number", "due": "date"}
GOLD = {"name": "Ibis", "fee": 7}
A = json.dumps(GOLD)
DRAFT = '{"name": "Crane", "fee": 1, "due": "2020-01-01"}'


def score(prediction, gold=GOLD, schema=SCHEMA, rules="strict", **options):
    with warnings.catch_warnings(action="ignore"):
        return fieldscore.score([prediction], [gold], schema, rules, **options)


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("[THINK]", "[/THINK]"),
        ("Hm.\n<thought>", "</thought>"),
        ("<scratchpad>", "</scratchpad>"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        ("<|channel>thought\n", "<channel|>"),
        ("<思考>", "</思考>"),
        ("<|inner_prefix|>", "<|inner_suffix|>"),
        ("Thinking...\n", "\n...done thinking.\n"),
        ("analysisWe need ", "assistantfinal"),
    ],
)
def test_reasoning_is_never_the_answer(start, end):
    assert score(f"{start}{DRAFT}{end}{A}")["exact"] == 1
    assert score(f'{start}{{"fee": {end}{A}')["exact"] == 1
    assert score(f"{start}{A}")["failed"] == score(f"{start}{A}{end}I cannot tell.")["failed"] == 1


@pytest.mark.parametrize(
    "reply",
    [
        f"{A}\nFor reference, last year's fixed fee was {DRAFT}.",
        f"{A}\nKui see oleks teine leping, siis {DRAFT}",
        f"```json\n{A}\n```\nFinal note: a common mistake is to give {DRAFT}",
        f"{DRAFT}\nFinal answer: {A}",
        f"Reasoning:\n```json\n{DRAFT}\n```\nAnswer: {A}",
        f'{{"name": <text>, "fee": <number>}}\nFilled in:\n{A}',
        f'{A}\nThe fee again:\n{{"fee": 7}}',
        f"{A}\nAs Python:\n{GOLD!r}",
        f"{A}<reflection>{DRAFT}</reflection>",
        f"```thinking\n{DRAFT}\n```\n{A}",
        f"Thought: {DRAFT}\nFinal Answer: {A}",
        f"<answer>{A}</answer> and not {DRAFT}",
        f"```json\n{A}\n```\nFor example, another could be {DRAFT}",
        f"{A}\n```js\nconst x = {DRAFT};\n```",
        f"{A}\nThat is my final answer. For example, another would be {DRAFT}",
        f"Answer:\n{A}\nI wrote that instead of {DRAFT}",
        f"Maybe {DRAFT} fits.\nThe output for this example:\n```json\n{A}\n```",
        f"Reasoning: it is on page two.\n{A}\nFor instance, page one gives {DRAFT}",
        f"It could be {DRAFT}, but that is the agent. So:\n{A}",
        f"Call `load({DRAFT})` on this: {A}",
        '{"name": "Ibis"}\n{"fee": 7}',
        f'[TOOL_CALLS][{{"name": "page", "arguments": {{"n": 1}}}}, {{"name": "save", "arguments": {A}}}]',
        f'{{"name": "save", "parameters": {A}}}',
        f'<|python_tag|>{{"type": "function", "name": "save", "parameters": {A}}}',
        f'<tool_call>{{"name": "save", "arguments": {json.dumps(A)}}}</tool_call>',
    ],
)
def test_the_answer_is_told_from_drafts_samples_and_tools(reply):
    assert score(reply)["exact"] == score({"prediction": reply})["exact"] == 1


WORDS = ["Sorry, corrected:", "For example:", "On second thought:", "Zum Beispiel:", "最终答案：", "Kokku:", "Answer:"]


@pytest.mark.parametrize(
    ("layout", "outcome"),
    [
        ("{first}\n{words}\n{second}", "failed"),
        ("{first}\n{words} {second}", "failed"),
        ("Here: {first}\n{words}\n```json\n{second}\n```", "failed"),
        ("```json\n{first}\n```\n{words}\n```json\n{second}\n```", "failed"),
        ("It is {first}. {words} {second}", "failed"),
        ("Final answer: {first}\n{words}\n{second}", "failed"),
        ("```json\n{first}\n```\n{words} it may be {second} too.", "first"),
        ("It may be {first} here. {words}\n{second}", "second"),
    ],
)
def test_layout_decides_between_objects_and_no_word_does(layout, outcome):
    for words in WORDS:
        reply = layout.format(first=A, words=words, second=DRAFT)
        results = {"first": score(reply), "second": score(reply, json.loads(DRAFT))}
        assert results["first"]["failed"] == 1 if outcome == "failed" else results[outcome]["exact"] == 1, reply


@pytest.mark.parametrize("coerce", [False, True])
@pytest.mark.parametrize(
    "reply",
    [
        '{"fee": null}\nLast year:\n{"fee": 7}',
        '{"fee": 7}\n{"fee": null}',
        '{"name": "Ibis"}\nAnother lease:\n{"fee": 7}',
        "{'fee': 1}\nLast year:\n" + '{"fee": 7}',
    ],
)
def test_a_null_a_gap_or_broken_json_does_not_yield_to_another_object(reply, coerce):
    [reason] = {row["reason"] for row in score(reply, coerce=coerce).mistakes()}
    assert "unclear" in reason


def test_marks_inside_an_answer_are_text():
    gold = {"name": "<think> ``` </think>"}
    assert score(f"So: {json.dumps(gold)}", gold)["exact"] == 1


def call(arguments):
    return {"type": "tool_use", "id": "toolu_1", "name": "save", "input": arguments}


def claude(*blocks, stop="end_turn"):
    return {"id": "msg_01", "type": "message", "role": "assistant", "content": list(blocks), "stop_reason": stop}


def gemini(*parts, stop="STOP"):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, "finishReason": stop}]}


def converse(*blocks, stop="end_turn"):
    return {"output": {"message": {"role": "assistant", "content": list(blocks)}}, "stopReason": stop}


def mistral(content, stop="stop"):
    return {"id": "ab" * 16, "choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": stop}]}


TEXT = {"type": "text", "text": A}


@pytest.mark.parametrize(
    "response",
    [
        claude({"type": "thinking", "thinking": DRAFT}, TEXT),
        claude(call({"name": "Ibis"}), call({"fee": 7})),
        claude(TEXT, call({"page": 1})),
        gemini({"text": DRAFT, "thought": True}, {"text": A[:9]}, {"text": A[9:]}),
        gemini({"function_call": {"name": "save", "args": GOLD}, "text": None}),
        converse({"reasoningContent": {"reasoningText": {"text": DRAFT}}}, {"text": A}),
        converse({"toolUse": {"toolUseId": "t", "name": "save", "input": GOLD}}, stop="tool_use"),
        {"generation": A, "stop_reason": "stop"},
        {"role": "assistant", "tool_calls": [{"type": "custom", "custom": {"name": "save", "input": A}}]},
        {"object": "response", "output": [{"type": "custom_tool_call", "name": "save", "input": A}]},
        {
            "object": "response",
            "output": [
                {"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": DRAFT}]},
                {"type": "message", "phase": "final_answer", "content": [TEXT]},
            ],
        },
        mistral([{"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]}, TEXT]),
        {"message": {"role": "assistant", "thinking": DRAFT, "content": A}, "done": True},
        {"type": "ai", "id": "lc_run--1", "content": "", "tool_calls": [{"name": "save", "args": GOLD}]},
        {"raw": {"type": "ai", "content": ""}, "parsed": GOLD, "parsing_error": None},
        [{"type": "function", "id": "call_1", "function": {"name": "save", "arguments": A}}],
    ],
)
def test_each_vendors_response_is_unwrapped(response):
    gold = GOLD | {"id": "a"}
    for line in (response, {"id": "a", "prediction": response}, {"id": "a", "response": response}):
        assert score(line, gold)["exact"] == 1
    if isinstance(response, dict):
        assert score({"prediction": json.dumps(response)})["exact"] == 1


@pytest.mark.parametrize(
    "line",
    [
        lambda key, text: {"custom_id": key, "result": {"type": "succeeded", "message": claude({"text": text})}},
        lambda key, text: {"key": key, "response": gemini({"text": text})},
        lambda key, text: {"metadata": {"key": key}, "response": gemini({"text": text}), "error": None},
        lambda key, text: {"id": key, "metadata": {"key": "scans/1.pdf"}, "response": gemini({"text": text})},
        lambda key, text: {"recordId": key, "modelInput": {}, "modelOutput": claude({"text": text})},
        lambda key, text: {"id": "x", "custom_id": key, "response": {"status_code": 200, "body": mistral(text)}},
    ],
)
def test_batch_output_is_joined_by_the_users_id(line):
    gold = [{"id": "a", "fee": 1}, {"id": "b", "fee": 2}]
    assert fieldscore.score([line("b", '{"fee": 2}'), line("a", '{"fee": 1}')], gold, SCHEMA)["exact"] == 1


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (claude(TEXT, stop="refusal"), "refused"),
        (claude(call(GOLD), call({"fee": 8})), 'different values for "fee"'),
        (gemini({"text": A}, stop="RECITATION"), "recitation"),
        (converse({"text": A}, stop="max_tokens"), "cut short"),
        (mistral(A, "model_length"), "cut short"),
        ({"response": A, "done": False}, "cut short"),
        ({"response": A, "finish_reason": "length"}, "cut short"),
        ({"type": "ai", "content": A, "response_metadata": {"finish_reason": "length"}}, "cut short"),
        ({"custom_id": "a", "result": {"type": "expired"}}, "expired"),
        ({"key": "a", "error": {"message": "Quota"}}, "Quota"),
        ({"recordId": "a", "error": {"errorCode": 400, "errorMessage": "Too long"}}, "Too long"),
        ('Here:\n```json\n{"name": "Ibis",\n "fee": seven}\n```', "line 4, column 9"),
        ('{"name": "Ibis"}}, "site": {"fee": 7}}', "stray"),
        ('"name": "Ibis", "site": {"fee": 7}}', "stray"),
        (f'{DRAFT} Correction: {{"fee": 7}}', "unclear"),
        (f"{DRAFT}\n{A}", "unclear"),
        (f"Either {DRAFT} or {A}", "unclear"),
        (f"Lease 1:\n```json\n{DRAFT}\n```\nLease 2:\n```json\n{A}\n```", "unclear"),
        (f"{A}\n\nDocument: Crane pays 1\nJSON: {DRAFT}", "unclear"),
        (f"<function=save>{DRAFT}</function><function=save>{A}</function>", "unclear"),
        (f"Thought: it may be {A} but let me check", "no readable"),
        (f"Thinking Process:\n1. Try {A}\n2. Check the", "no readable"),
        ({"choices": [{"message": {"content": A}, "error": {"message": "Lost"}}]}, "Lost"),
        ({"key": "a", "status": {"code": 3, "message": "Bad request"}}, "Bad request"),
        (f"```python\nload({A})\n```", "no readable"),
        ('{"name": "Ibis", "fee": 7', "cut short"),
        ("{'name': 'Ibis', 'fee': 1,200}", "breaks"),
        ('{"name": "Ib" + "is"}', "breaks"),
        ('{"name": "Ibis" or "Crane"}', "breaks"),
        ('{"name": "Ibis, "fee": 7}', "breaks"),
        ('{"name": "Ibis", ...}', "breaks"),
        (r'{"name": "C:\Users\new"}', "breaks"),
    ],
)
@pytest.mark.parametrize("coerce", [False, True])
def test_what_has_no_one_reading_fails_with_the_reason(line, reason, coerce):
    result = score(line, GOLD | {"id": "a"}, coerce=coerce)
    assert result["failed"] == 1
    assert reason in result.mistakes()[0]["reason"]


@pytest.mark.parametrize(
    ("reply", "name"),
    [
        ('{name: "Ibis", fee: 7}', "Ibis"),
        ('{"name": "Ibis", "fee": 7, "due": NULL, "note": undefined}', "Ibis"),
        ('{"name": "http://a", // the site\n"fee": 7 /* net */}', "http://a"),
        ('{"name": "Ibis"\n"fee": 7}', "Ibis"),
        ("{“name”: “Ibis”, “fee”: 7}", "Ibis"),
        ('{"name": "5" pipe", "fee": 7}', '5" pipe'),
        ('{"name": "The "Ibis"", "fee": 7}', 'The "Ibis"'),
        ("{'name': 'O'Dea', 'fee': 7}", "O'Dea"),
        (f"Maybe {DRAFT} fits.\n{{'name': 'Ibis', 'fee': 7}}", "Ibis"),
        ("<tool_call>{'name': 'save', 'arguments': {'name': 'Ibis', 'fee': 7}}</tool_call>", "Ibis"),
    ],
)
def test_coerce_mends_what_has_one_reading(reply, name):
    assert score(reply, GOLD | {"name": name})["failed"] == 1
    assert score(reply, GOLD | {"name": name}, coerce=True)["exact"] == 1


def test_mending_never_completes_a_cut_reply():
    text = repr({"name": "Ibis", "fee": 712, "due": None})
    assert all(score(text[:end], coerce=True)["failed"] == 1 for end in range(len(text)))


def test_a_field_may_be_named_like_the_key_that_holds_the_reply():
    for name, wrap in (("output", converse), ("candidates", lambda part: gemini(part) | {"usageMetadata": {}})):
        assert score(wrap({"text": json.dumps({name: "x"})}), {name: "x"}, {name: "text"})["exact"] == 1


@pytest.mark.parametrize("nothing", [float("nan"), 0, False, [], "none", "False", ""], ids=repr)
def test_an_error_that_says_there_was_none(nothing):
    for record in (GOLD, {"response": A}):
        assert score(record | {"error": nothing})["exact"] == 1
    assert score({"prediction": {}, "error": nothing})["failed"] == 0


def test_an_error_with_no_words_is_still_one():
    assert score({"error": {}})["failed"] == 1


def test_a_file_with_a_conversation_on_each_line(jsonl):
    chats = [[{"role": "user", "content": "Read."}, {"role": "assistant", "content": each}] for each in (A, DRAFT)]
    assert fieldscore.score(jsonl("chats.jsonl", chats), [GOLD, json.loads(DRAFT)], SCHEMA)["exact"] == 1


def test_no_reply_raises():
    pieces = [*"{}[]\"',:\\\n “”", "name", '"fee"', "7", "<think>", "</think>", "```", A, "None", "//", '"arguments":']
    rng = random.Random(0)
    replies = [{"prediction": "".join(rng.choices(pieces, k=rng.randrange(16)))} for _ in range(3000)]
    with warnings.catch_warnings(action="ignore"):
        assert 0 < fieldscore.score(replies, [GOLD] * len(replies), SCHEMA, coerce=True)["exact"] < 1


def test_one_key_in_another_case_earns_no_null():
    answer = {"name": {"value": "Ibis"}, "Fee": {"value": 3}}
    assert score(answer, {"name": "Ibis"})["exact"] == pytest.approx(2 / 3)
    assert score(answer, {"name": "Ibis", "fee": 3})["exact"] == 1
    assert score(answer | {"FEE": 4}, {"name": "Ibis", "fee": 3})["invalid"] > 0
    assert score('Here: {"Name": "Ibis", "FEE": 3}', {"name": "Ibis", "fee": 3})["exact"] == 1
    assert score(answer, {"name": "Ibis"}, rules="published")["exact"] == 1


@pytest.mark.parametrize("misread", ["B9", None, "A3"])
@pytest.mark.parametrize("at", [0, 4])
def test_one_misread_id_does_not_hide_another_order(misread, at):
    gold = [{"name": f"A{n}"} for n in range(6)]
    answers = gold[::-1]
    answers[at] = {"name": misread}
    with pytest.raises(InputError, match="another order"):
        fieldscore.score(answers, gold, SCHEMA)
