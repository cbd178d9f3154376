"""Long documents: cutting them, and merging what each window says."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import fieldscore
from fieldscore.runner.merging import merge_windows, vote
from fieldscore.runner.windows import halves, windows
from tests.runner.helpers import records
from tests.runner.mock_server import completion, error, prompt_of

STATE = "Alice signs. " + "Some filler here. " * 400 + "Bob signs. Pay 7 euros."
LONG = {
    "id": "long",
    "state": STATE,
    "fields": {"parties": "list[text]", "total": "number", "due": "date"},
    "gold": {"parties": ["Alice", "Bob"], "total": 7},
}


def reads(text, **options):
    parties = [name for name in ("Alice", "Bob") if name in text]
    return completion({"parties": parties, "total": 7 if "Pay 7" in text else None, "due": None}, **options)


def is_read_whole(record):
    finished = [reply["window"] for reply in record["replies"] if reply["finish_reason"] == "stop"]
    return {at for window in finished for at in range(*window)} == set(range(len(STATE)))


@given(st.text("a \n", min_size=1, max_size=60), st.integers(1, 200), st.integers(400, 2000))
def test_windows_overlap_and_leave_nothing_out(unit, repeats, size):
    text = (unit + "b" * repeats) * 30
    found = windows(text, size)
    assert (found[0][0], found[-1][1]) == (0, len(text))
    assert all(end - start <= size for start, end in found)
    assert all(left[1] - right[0] >= size // 8 for left, right in itertools.pairwise(found))
    if found[0][1] > 400:
        first, *_, last = halves(text, found[0])
        assert first[0] == 0 < last[0] < first[1] < last[1] == found[0][1]


def merged(field, *answers):
    given = [{"a": dict(zip(("value", "confidence", "p_null"), answer, strict=False))} for answer in answers]
    return tuple(merge_windows(fieldscore.Schema({"a": field}).root, given)["a"].values())


@pytest.mark.parametrize(
    ("field", "answers", "expected"),
    [
        ("text", [(None, 0.99, 0.99), ("x", 0.6, 0.2)], ("x", 0.6, 0.2)),
        ("text", [(None, 0.9, 0.9), (None, 0.7, 0.7)], (None, 0.7, 0.7)),
        ("text", [("y", 0.6, 0), ("X", 0.4, 0), ("x", 0.5, 0)], ("x", approx(0.5 * 0.9 / 1.5), 0)),
        ("text", [("y",), ("x",), ("x",)], ("x",)),
        ("text", [("", 0.9, 0), (" ", 0.9, 0), ("x", 0.5, 0)], ("x", 0.5, 0)),
        ("text", [("", 0.9, 0), (None, 0.9, 0.9)], ("", 0.9, 0)),
        ("text", [("y", 0, 0), ("x", 0, 0)], ("y", 0, 0)),
        ("time", [("09:30", 0.5, 0), ("09:30:00", 0.4, 0)], ("09:30", 0.5, 0)),
        ("number", [("seven", 0.9, 0.1), (7, 0.3, 0.2)], (7, 0.3, 0.1)),
        ("boolean", [(False, 0.9, 0), (True, 0.6, 0), (False, 0.9, 0)], (True, 0.6, 0)),
        ("boolean", [(False, 0.9, 0), (False, 0.6, 0)], (False, 0.6, 0)),
        ("list[text]", [(["a", "a", "b"], 0.9, 0.1), (["B", "c"], 0.5, 0.3)], (["a", "a", "b", "c"], 0.5, 0.1)),
    ],
)
def test_answers_merge_by_type(field, answers, expected):
    assert merged(field, *answers) == expected


def test_text_in_place_of_a_record_does_not_merge_into_null():
    root = fieldscore.Schema({"seller": {"type": "record", "fields": {"name": "text"}}}).root
    text, null, found = ({"seller": each} for each in ("Acme", {"name": {"value": None}}, {"name": {"value": "Acme"}}))
    assert merge_windows(root, [null, text, null]) == text
    assert merge_windows(root, [null, text, found]) == found
    assert vote(root, [text, null, text], 3) == text
    assert vote(root, [text, null, null], 3)["seller"]["name"]["value"] is None


def test_records_merge_leaf_by_leaf_and_line_items_once_each(run, server, scores):
    fields = {
        "seller": {"type": "record", "fields": {"name": "text", "vat": "text"}},
        "lines": {"type": "list", "item_type": "record", "fields": {"qty": "number"}},
    }
    first = {"seller": {"name": "Acme", "vat": None}, "lines": [{"qty": 1}, {"qty": 2}]}
    last = {"seller": {"name": None, "vat": "DE1"}, "lines": [{"qty": 2.0}, {"qty": 3}]}
    nothing = {"seller": None, "lines": []}
    server.answer = lambda request: completion(
        first if "Alice" in prompt_of(request) else last if "Bob" in prompt_of(request) else nothing
    )
    gold = {"seller": {"name": "Acme", "vat": "DE1"}, "lines": [{"qty": n} for n in (1, 2, 3)]}
    run("--window", 2000, cases=[LONG | {"fields": fields, "gold": gold}])
    assert [scores()[key] for key in ("fields", "exact", "confidence_coverage")] == [5, 1, 1]


def test_a_long_document_is_read_whole(run, server, out, scores):
    server.answer = lambda request: reads(prompt_of(request))
    assert "1 read in windows" in run("--window", 1000, cases=[LONG]).out
    assert is_read_whole(records(out)[0])
    assert scores()["exact"] == 1


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "request (6031 tokens) exceeds the available context size (2048 tokens), try increasing it"),
        error(400, "This model's maximum context length is 6048 tokens. However, you requested 6616 tokens"),
        error(400, "Too much.", code="context_length_exceeded", param="messages"),
        completion('{"parties": ["Al', finish_reason="length", usage=(2040, 8)),
    ],
    ids=["llama.cpp", "vLLM", "OpenAI", "filled while replying"],
)
def test_a_context_overflow_halves_the_window(run, server, out, scores, refusal):
    server.answer = lambda request: refusal if len(prompt_of(request)) > 3000 else reads(prompt_of(request))
    run(cases=[LONG])
    assert is_read_whole(records(out)[0])
    assert scores()["exact"] == 1


def test_ollamas_silent_truncation_is_found_out(run, server, scores):
    def truncating(request):
        prompt = prompt_of(request)
        kept = prompt if len(prompt) <= 4000 else prompt[-2000:]
        return reads(kept, usage=(len(kept) // 4, 10), system_fingerprint="fp_ollama")

    server.answer = truncating
    run(cases=[LONG])
    assert scores()["exact"] == 1


def test_a_prompt_that_can_never_fit_fails_after_a_few_requests(run, server, out):
    overflow = error(400, "exceeds the available context size (64 tokens)")
    server.answer = lambda request: overflow if len(prompt_of(request)) > 256 else completion("OK")
    run(cases=[LONG])
    assert "context is too small" in records(out)[0]["error"]
    assert len(server.requests) <= 10


def test_one_failed_window_fails_the_case(run, server, scores):
    server.answer = lambda request: error(500, "no") if "Bob" in prompt_of(request) else reads(prompt_of(request))
    run("--window", 2000, "--retries", 0, cases=[LONG])
    assert scores()["failed"] == 1
