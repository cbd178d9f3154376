"""Confidences from log-probabilities, worked by hand."""

import itertools
import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import fieldscore
from fieldscore.core.replies.reply_json import find_object
from fieldscore.runner.answers import leaf_answers, weighed_answers
from tests.runner.mock_server import token


def weigh(fields, *pieces, text=None):
    tokens = [piece if isinstance(piece, dict) else token(piece) for piece in pieces]
    text = text or b"".join(bytes(piece["bytes"]) for piece in tokens).decode()
    root = fieldscore.Schema(fields).root
    return weighed_answers(root, find_object(text, root.fields), text, tokens)


def answer(value, confidence, p_null):
    return {"value": value, "confidence": approx(confidence), "p_null": approx(p_null)}


def test_a_value_takes_its_own_tokens_and_not_the_keys():
    opening = token(' "', 0.6, {" null": 0.2, " undefined": 0.1})
    pieces = token('{"', 0.1), token("a", 0.1), '":', opening, token("Ac", 0.5), token("me", 0.9), '"', token("}", 0.1)
    assert weigh({"a": "text"}, *pieces) == {"a": answer("Acme", 0.6 * 0.5 * 0.9, 0.2 / 0.8)}


def test_a_null_is_as_sure_as_its_p_null():
    choice = token(" null", 0.5, {"null": 0.1, ' "': 0.2})
    assert weigh({"a": "text"}, '{"a":', choice, "}") == {"a": answer(None, 0.75, 0.75)}


def test_layout_after_a_value_costs_nothing_but_going_on_does():
    closing = token('",', 0.5, {'"': 0.2, '"}': 0.1, " Ltd": 0.2})
    found = weigh({"a": "text", "b": "text"}, '{"a":', ' "', "Acme", closing, ' "b":', " null", "}")
    assert found["a"]["confidence"] == approx(0.8)


def test_a_number_is_chosen_at_its_space_and_could_have_gone_on():
    pieces = (
        '{"a":',
        token(" ", 0.7, {" null": 0.3}),
        token("12", 0.5, {"13": 0.5}),
        token("}", 0.6, {"5": 0.1, ",": 0.3}),
    )
    assert weigh({"a": "number"}, *pieces) == {"a": answer(12, 0.7 * 0.5 * 0.9, 0.3)}
    assert weigh({"a": "number"}, '{"a":', token(" null", 0.6, {" ": 0.4}), "}") == {"a": answer(None, 0.6, 0.6)}


def test_the_choice_may_lie_in_the_token_of_the_colon():
    pieces = '{"a', token('":"', 0.6, {'":null': 0.3, "_id": 0.1}), "x", '"}'
    assert weigh({"a": "text"}, *pieces) == {"a": answer("x", 0.6, 1 / 3)}


def test_an_empty_list_is_null_however_it_is_split():
    opening = token(" [", 0.5, {" null": 0.1, " []": 0.2, ' ["': 0.2})
    p_null = 0.3 + 0.5 * 0.4
    filled = weigh({"a": "list[text]"}, '{"a":', opening, token('"', 0.6, {"]": 0.4}), "x", '"]}')
    assert filled == {"a": answer(["x"], 0.3, p_null)}
    empty = weigh({"a": "list[text]"}, '{"a":', opening, token("]", 0.4, {'"': 0.6}), "}")
    assert empty == {"a": answer(None, p_null, p_null)}


def test_a_token_forced_from_outside_the_likeliest_counts_against_the_value():
    forced = token(" true", 0.001) | {"top_logprobs": token(" null", 0.009)["top_logprobs"]}
    assert weigh({"a": "boolean"}, '{"a":', forced, "}") == {"a": answer(True, 0.001, 0.9)}


@pytest.mark.parametrize(
    "spellings",
    [
        [{"token": "\\xf0\\x9f", "bytes": [240, 159]}, {"token": "\\x98\\x8a", "bytes": [152, 138]}],
        [{"token": "\ufffd", "bytes": [239, 191, 189]}] * 2,
        [{"token": "", "bytes": []}, {"token": "😊", "bytes": None}],
    ],
    ids=["true bytes", "replacement characters", "empty then whole"],
)
def test_a_character_split_across_tokens_shifts_nothing(spellings):
    halves = [token("?", 0.5) | spelling for spelling in spellings]
    pieces = '{"é":', ' "', *halves, '",', ' "b":', token(" true", 0.7, {" null": 0.3}), "}"
    found = weigh({"é": "text", "b": "boolean"}, *pieces, text='{"é": "😊", "b": true}')
    assert found == {"é": answer("😊", 0.25, 0), "b": answer(True, 0.7, 0.3)}


@pytest.mark.parametrize("text", [None, '{"a": true}'], ids=["in the reply", "only in the tokens"])
def test_a_draft_in_the_reasoning_is_passed_over(text):
    pieces = "<think>", '{"a":', token(" true", 0.1), "}", "</think>", '{"a":', token(" true", 0.9), "}", "<|end|>"
    assert weigh({"a": "boolean"}, *pieces, text=text)["a"]["confidence"] == approx(0.9)


def test_fences_trailing_commas_and_repeated_keys():
    pieces = '```json\n{"a":', token(" true", 0.2), ', "a":', token(" false", 0.8), ",}\n```"
    assert weigh({"a": "boolean", "b": "text"}, *pieces) == {"a": answer(False, 0.8, 0), "b": {"value": None}}


def test_a_leaf_is_null_if_its_record_is():
    fields = {"r": {"type": "record", "fields": {"value": "boolean"}}}
    pieces = '{"r":', token(" {", 0.8, {" null": 0.2}), '"value":', token(" true", 0.5, {" null": 0.5}), "}}"
    assert weigh(fields, *pieces) == {"r": {"value": answer(True, 0.4, 0.6)}}
    assert weigh(fields, '{"r":', token(" null", 0.7, {" {": 0.3}), "}") == {"r": {"value": answer(None, 0.7, 0.7)}}


def test_each_leaf_of_a_line_item_has_its_own():
    fields = {"lines": {"type": "list", "item_type": "record", "fields": {"ok": "boolean"}}}
    pieces = '{"lines":', ' [{"ok":', token(" true", 0.9), '}, {"ok":', token(" false", 0.6), "}]}"
    items = weigh(fields, *pieces)["lines"]["value"]
    assert [item["ok"]["confidence"] for item in items] == approx([0.9, 0.6])


def test_without_rivals_there_is_no_p_null():
    alone = token(" null", 0.7) | {"top_logprobs": []}
    assert weigh({"a": "text"}, '{"a":', alone, "}") == {"a": {"value": None, "confidence": approx(0.7)}}


@pytest.mark.parametrize(
    "middle", [token(" false"), token(" true") | {"logprob": 14.2}, token(" true") | {"logprob": math.nan}, {"x": 1}]
)
def test_tokens_that_are_not_the_replys_give_nothing(middle):
    assert weigh({"a": "boolean"}, '{"a":', middle, "}", text='{"a": true}') is None


RECORD = {"t": "text", "n": "number"}
FIELDS = {
    **RECORD,
    "l": "list[text]",
    "r": {"type": "record", "fields": RECORD},
    "i": {"type": "list", "item_type": "record", "fields": RECORD},
}
GOLD = {"t": "é", "l": ["é"], "r": {"n": 1}, "i": [{"t": "é", "n": 1}]}
LEAVES = st.none() | st.booleans() | st.sampled_from([1, -2.5e-9, "é", '"{[:\\', "", "null"])
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=2) | st.fixed_dictionaries({"t": inner, "n": inner}), max_leaves=6
)


@settings(max_examples=150)
@given(
    st.fixed_dictionaries(dict.fromkeys(FIELDS, VALUES)), st.sampled_from([None, 2]), st.randoms(use_true_random=True)
)
def test_however_a_reply_is_split_it_gets_probabilities_and_the_raw_replys_verdicts(reply, indent, random):
    raw = json.dumps(reply, indent=indent, ensure_ascii=False).encode()
    cuts = sorted({0, len(raw), *random.sample(range(len(raw)), len(raw) // 3)})
    found = weigh(FIELDS, *(token(raw[start:end], 0.9) for start, end in itertools.pairwise(cuts)))
    for leaf in leaf_answers(fieldscore.Schema(FIELDS).root, found):
        assert 0 < leaf["confidence"] <= 1
        assert leaf["p_null"] == approx(float(leaf["value"] is None))
    ours, direct = (fieldscore.score([prediction], [GOLD], FIELDS) for prediction in (found, reply))
    for measure in ("fields", "exact", "partial", "invalid", "hallucination", "miss"):
        assert ours[measure] == direct[measure]
