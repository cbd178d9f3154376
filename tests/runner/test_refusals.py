"""Schemas, images and lengths that a server refuses, and contexts that it fills without a word."""

import json

import pytest

from tests.runner.helpers import invoices, is_probe, records, right_answer
from tests.runner.mock_server import Response, completion, error, prompt_of

IN_TURN = ("--concurrency", 1)
KIND = {"type": "text", "options": {"choices": ["bill", "credit"]}}
INVALID = Response(400, [{"error": {"code": 400, "message": "Request contains an invalid argument."}}])


def cases_with(fields, count=3):
    return [case | {"fields": case["fields"] | fields} for case in invoices(count)]


def schema_of(request):
    return request.get("response_format", {}).get("json_schema", {}).get("schema", {})


def nodes(schema):
    yield schema
    for inner in (
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", ()),
        *filter(None, [schema.get("items")]),
    ):
        yield from nodes(inner)


def like_anthropic(request):
    unions = [node for node in nodes(schema_of(request)) if isinstance(node.get("type"), list)]
    if any("enum" in node for node in unions):
        return error(400, "Invalid schema: Enum value 'bill' does not match declared type '['string', 'null']'")
    if len(unions) > 16:
        return error(400, "Schemas contains too many parameters with union types (limit: 16).")
    return right_answer(request)


def constrained(out):
    return {reply["constrained"] for record in records(out) for reply in record["replies"]}


def said(ran):
    return " ".join(ran.err.split())


@pytest.mark.parametrize("confidence", ["none", "stated"])
def test_anthropic_gets_choices_in_a_form_that_constrains_as_much(run, server, out, confidence):
    server.answer = like_anthropic
    ran = run(
        "--confidence",
        confidence,
        cases=cases_with({"type": KIND, "rows": {"type": "list[record]", "fields": {"enum": KIND}}}),
    )
    assert (ran.status, "chema" in ran.err, constrained(out)) == (0, False, {True})
    assert [node for node in nodes(schema_of(server.requests[-1])) if "enum" in node] == 2 * [
        {"enum": ["bill", "credit", None]}
    ]


def test_too_many_fields_for_anthropic_drop_the_schema_with_the_reason(run, server, out):
    server.answer = like_anthropic
    ran = run(cases=cases_with({"kind": KIND} | {f"f{n}": "number" for n in range(16)}))
    assert (ran.status, constrained(out)) == (0, {False})
    assert said(ran).count("asked without: Schemas contains too many parameters") == 1


@pytest.mark.parametrize("concurrency", [1, 8])
def test_geminis_wordless_refusal_gets_a_looser_schema_that_still_allows_null(run, server, out, concurrency):
    server.answer = lambda request: INVALID if '"bill"' in json.dumps(schema_of(request)) else right_answer(request)
    ran = run("--concurrency", concurrency, cases=cases_with({"format": KIND}, 9))
    assert (ran.status, constrained(out), said(ran).count("without its choices")) == (0, {True}, 1)
    assert not any("error" in record for record in records(out))
    last = next(request for request in reversed(server.requests) if not is_probe(request))
    assert schema_of(last)["properties"]["format"] == {"type": ["string", "null"]}


@pytest.mark.parametrize(
    ("parameter", "warning"), [("response_format", "asked without"), ("logprobs", "to give log-probabilities")]
)
def test_what_is_refused_without_a_word_is_dropped_with_the_reason(run, server, scores, parameter, warning):
    server.answer = lambda request: INVALID if parameter in request else right_answer(request)
    assert said(run(cases=invoices(9))).count(f"{warning}: Request contains an invalid argument.") == 1
    assert scores()["exact"] == 1


def test_a_refused_document_costs_the_run_nothing(run, server, out):
    server.answer = lambda request: INVALID if "Pay 0" in prompt_of(request) else right_answer(request)
    run(*IN_TURN, cases=invoices(3))
    assert (["error" in record for record in records(out)], constrained(out)) == ([True, False, False], {True})
    assert len(server.requests) == 4


@pytest.fixture
def scans(tmp_path):
    from PIL import Image

    (folder := tmp_path / "scans").mkdir()
    for n in range(3):
        Image.new("RGB", (300, 400), "grey").save(folder / f"invoices-{n}.png")
    return "--documents", folder, "--send", "images", "--retries", 0, *IN_TURN


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "mock is not a multimodal model"),
        error(400, "Multimodal data provided, but model does not support multimodal requests."),
        error(400, "At most 0 image(s) may be provided in one prompt."),
        error(500, "Failed to parse messages: Unsupported content part type"),
    ],
    ids=["vLLM", "Ollama", "vLLM with images off", "llama.cpp"],
)
def test_a_model_that_takes_no_images_stops_the_run(run, server, out, scans, refusal):
    server.answer = lambda request: right_answer(request) if isinstance(prompt_of(request), str) else refusal
    ran = run(*scans, cases=invoices(3))
    assert (ran.status, out.exists(), "--send text" in said(ran)) == (2, False, True)
    assert sum(not is_probe(request) for request in server.requests) == 1


@pytest.mark.parametrize("status", [400, 500])
def test_one_refused_image_fails_only_its_case(run, server, out, scans, status):
    answer = completion({"total": 0, "due": None})
    server.answer = lambda request: error(status, "bad picture") if len(server.requests) == 1 else answer
    assert run(*scans, cases=invoices(3)).status == 0
    assert ["error" in record for record in records(out)] == [True, False, False]


@pytest.mark.parametrize(
    "words",
    [
        "max_tokens=8192 cannot be greater than max_model_len=4096. Please request fewer output tokens.",
        "the maximum value for `max_tokens` is less than the `context_window` for this model",
        "Request contains an invalid argument.",
    ],
    ids=["vLLM", "Groq", "Gemini"],
)
def test_a_longest_reply_above_the_models_length_stops_the_run(run, server, out, words):
    server.answer = lambda request: error(400, words) if request["max_tokens"] > 4096 else right_answer(request)
    ran = run("--max-tokens", 8192, *IN_TURN, cases=[case | {"state": "Pay 0 euros. " * 300} for case in invoices(3)])
    assert (ran.status, out.exists(), "Lower --max-tokens" in said(ran)) == (2, False, True)
    assert sum(not is_probe(request) for request in server.requests) == 1


def test_an_extra_parameter_that_is_refused_without_a_word_stops_the_run(run, server):
    server.answer = lambda request: INVALID if "top_k" in request else right_answer(request)
    ran = run("--extra-body", '{"top_k": 20}')
    assert (ran.status, "Change --extra-body" in said(ran)) == (2, True)


LONG = invoices(1)[0] | {"state": "Pay 0 euros. " * 600}  # About 2,000 tokens.


@pytest.mark.parametrize("kept", [0.5, 1], ids=["halving", "capping"])
@pytest.mark.parametrize(("context", "windowed"), [(2300, 1), (2600, 0)])
@pytest.mark.parametrize("thinking", [0, 400])
def test_no_answer_is_kept_during_which_ollama_shifted_its_context(
    run, server, scores, kept, context, windowed, thinking
):
    def shifting(request):
        tokens = len(prompt_of(request)) // 4
        read = tokens if tokens < context else int(context * kept)
        usage = (read, 1) if request["max_tokens"] == 1 else (read + thinking, 500 - thinking)
        total = 0 if tokens + 500 < context else 99
        return completion({"total": total, "due": None}, usage=usage, system_fingerprint="fp_ollama")

    server.answer = shifting
    assert (run("--json", cases=[LONG]).json["windowed"], scores()["exact"]) == (windowed, 1)


@pytest.mark.parametrize(("context", "exact", "failed"), [(2100, 1, 0), (300, 0, 1)])
def test_a_reply_that_vllm_shortened_is_never_an_answer(run, server, scores, context, exact, failed):
    def shortening(request):
        tokens = len(prompt_of(request)) // 4
        if tokens >= context:
            return error(400, f"This model's maximum context length is {context} tokens.")
        if context - tokens < 280:  # What it wrote so far happens to be whole JSON.
            return completion({"total": 99}, finish_reason="length", usage=(tokens, context - tokens))
        return right_answer(request)

    server.answer = shortening
    run(cases=[LONG])
    assert (scores()["exact"], scores()["failed"]) == (exact, failed)
