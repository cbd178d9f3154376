"""What particular servers send, replayed by a mock."""

import asyncio
import json
import threading
import time

import pytest

from fieldscore.runner.connection import pacing
from fieldscore.runner.connection.meanings import diagnose
from fieldscore.runner.connection.transport import Response as Received
from tests.runner.helpers import in_turn, invoices, is_probe, records, right_answer, total_of
from tests.runner.mock_server import Response, completion, error, prompt_of

LONG = invoices(1)[0] | {"state": "Pay 0 euros. " * 300}
IN_TURN = ("--concurrency", 1)


def gemini_error(status, message, *details):
    return Response(status, [{"error": {"code": status, "message": message, "details": list(details)}}])


def with_usage(response, **usage):
    response.body["usage"] = usage
    return response


FILTERS = {
    "OpenRouter": error(403, "Not allowed", metadata={"reasons": ["harassment"], "flagged_input": "credit balance"}),
    "Gemini, LiteLLM": Response(200, {"object": "chat.completion", "choices": []}),
    "Azure": error(400, "The response was filtered.", code="content_filter", param="prompt"),
    "Gemini": completion("", finish_reason="content_filter: PROHIBITED_CONTENT"),
}


@pytest.mark.parametrize("name", FILTERS)
def test_filtered_documents_fail_alone_however_many_and_however_often(run, server, out, scores, name):
    server.answer = lambda request: FILTERS[name] if total_of(request) < 21 else right_answer(request)
    for asked in (24, 45):
        assert (run(cases=invoices(24)).status, len(server.requests), len(records(out))) == (0, asked, 24)
    assert sum("content filter" in record.get("error", "") for record in records(out)) == 21
    assert scores()["exact"] == 3 / 24


def test_groqs_rejected_reply_does_not_cost_the_run_its_schema(run, server, out):
    server.answer = in_turn(error(400, "Generated JSON does not match the schema.", code="json_validate_failed"))
    run(*IN_TURN, cases=invoices(2))
    assert ["response_format" in request for request in server.requests] == [True, True]
    assert ["error" in record for record in records(out)] == [True, False]


@pytest.mark.parametrize(
    "fault",
    [
        Response(200, {"error": {"code": 502, "message": "upstream down"}}),
        Response(200, {"error": {"message": "upstream down"}}),
        Response(200, {"choices": [{"message": {"content": '{"total": 7}'}, "error": {"code": 502}}]}),
        completion({"total": 7, "due": None}, finish_reason="error"),
    ],
)
def test_an_error_inside_a_200_is_retried(run, server, scores, fault):
    server.answer = in_turn(fault)
    run()
    assert (len(server.requests), scores()["exact"]) == (2, 1)


THROTTLES = {
    "Retry-After": error(429, "slow down", {"Retry-After": 0.15}),
    "OpenAI": error(429, "slow down", {"retry-after-ms": 150, "Retry-After": 9999}),
    "Gemini": gemini_error(429, "You exceeded your current quota.", {"retryDelay": "0.15s"}),
    "in words": error(429, "Rate limit reached. Please try again in 150ms."),
}


@pytest.mark.parametrize("name", THROTTLES)
def test_a_wait_is_honoured_however_it_is_given(run, server, scores, name):
    times, answer = [], in_turn(THROTTLES[name])
    server.answer = lambda request: times.append(time.monotonic()) or answer(request)
    assert run("--retries", 0).status == 0
    assert (times[1] - times[0] >= 0.15, scores()["exact"]) == (True, 1)


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ("try again in 2m3.5s.", 123.5),
        ("try again in 1h2m", 3720),
        ("retry after 2 minutes", 120),
        ("wait 30 seconds", 30),
    ],
)
def test_a_wait_may_be_in_any_unit(words, seconds):
    assert diagnose(Received(429, {"error": {"message": f"Please {words}"}})).wait == seconds


@pytest.mark.parametrize(
    "refusal",
    [error(403, "Content violates usage guidelines."), Response(403, b"<h1>Blocked</h1>"), error(400, "Risk")],
)
def test_a_refusal_in_unknown_words_is_of_the_document_if_a_request_without_it_is_answered(run, server, out, refusal):
    def answer(request):
        return (
            completion("OK")
            if "Pay" not in prompt_of(request)
            else right_answer(request)
            if total_of(request)
            else refusal
        )

    server.answer = answer
    assert [run(*IN_TURN, cases=invoices(3)).status for _ in range(2)] == [0, 0]
    assert ["error" in record for record in records(out)] == [True, False, False]


@pytest.mark.parametrize("status", [400, 403])
def test_a_refusal_in_unknown_words_is_of_the_run_if_every_request_gets_it(run, server, status):
    server.answer = lambda request: error(status, "User location is not supported.")
    ran = run(*IN_TURN, cases=invoices(3))
    assert (ran.status, len(server.requests), "User location" in ran.err) == (2, 5, True)


@pytest.mark.parametrize("name", ["flagged", "temperature", "context_length"])
def test_a_fields_name_does_not_change_what_a_refusal_means(run, server, scores, name):
    refusal = error(400, f"Invalid schema for response_format 'fields': In context=('properties', '{name}')")
    server.answer = lambda request: refusal if "response_format" in request else right_answer(request)
    run()
    assert (len(server.requests), scores()["exact"]) == (3, 1)


def test_throttling_spends_no_retries_while_the_run_advances(run, server, scores):
    server.answer = lambda request: error(429, "slow down") if len(server.requests) % 3 else right_answer(request)
    run("--retries", 0, cases=invoices(16))
    assert scores()["exact"] == 1


def test_throttling_that_never_ends_fails_the_case(run, server, out, monkeypatch):
    monkeypatch.setattr(pacing, "PATIENCE", 0)
    server.answer = lambda request: error(429, "slow down")
    run("--retries", 2)
    assert (len(server.requests), records(out)[0]["error"]) == (3, "the server answered 429: slow down")


def test_the_pace_is_halved_once_for_requests_refused_together_and_then_recovers():
    async def most_open(pacer):
        open_now, counts = [], []

        async def request():
            async with pacer.turn() as turn:
                open_now.append(turn)
                counts.append(len(open_now))
                for _ in range(50):
                    await asyncio.sleep(0)
                open_now.pop()
            return turn

        turns = await asyncio.gather(*(request() for _ in range(12)))
        return max(counts), turns

    async def course():
        pacer = pacing.Pacer(8)
        before, turns = await most_open(pacer)
        for turn in turns:
            pacer.slow_down(turn, None)
        slowed, _ = await most_open(pacer)
        for _ in range(99):
            pacer.speed_up()
        return before, slowed, (await most_open(pacer))[0]

    assert asyncio.run(course()) == (8, 4, 8)


def test_llama_cpps_shared_cache_slows_the_run_and_splits_nothing(run, server, out, scores):
    open_now, lock = [], threading.Lock()

    def sharing(request):
        with lock:
            open_now.append(mine := {"is_lost": False})
            for each in open_now:
                each["is_lost"] |= len(open_now) > 1
        time.sleep(0.01)
        with lock:
            open_now[:] = [each for each in open_now if each is not mine]
        return error(500, "Context size has been exceeded.") if mine["is_lost"] else right_answer(request)

    server.answer = sharing
    run("--retries", 0, cases=invoices(16))
    assert (len(server.requests) > 16, scores()["exact"]) == (True, 1)


OVERFLOWS = {
    "OpenAI": error(429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 40000."),
    "TGI": Response(422, {"error": "Input validation error: `inputs` must have less than 4096 tokens. Given: 5000"}),
    "Together": error(400, "`inputs` tokens + `max_new_tokens` must be <= 4097.", param="max_tokens"),
    "Gemini": gemini_error(400, "The input token count (9000) exceeds the maximum number of tokens allowed (8192)."),
    "xAI": Response(400, {"error": "This model's maximum prompt length is 8192 but the request contains 9000 tokens"}),
    "Groq": error(400, "Please reduce the length of the messages or completion.", param="messages"),
    "Qwen": error(400, "Range of input length should be [1, 30720]"),
    "behind a gateway": error(500, "This model's maximum context length is 4096 tokens"),
    "too many images": error(400, "At most 1 image(s) may be provided in one request."),
    "Mistral": completion('{"tot', finish_reason="model_length"),
    "llama.cpp, with no other request": error(500, "Context size has been exceeded."),
}


@pytest.mark.parametrize("name", OVERFLOWS)
def test_what_is_too_long_is_sent_once_and_split(run, server, scores, name):
    server.answer = lambda request: OVERFLOWS[name] if len(prompt_of(request)) > 3500 else right_answer(request)
    assert run("--json", cases=[LONG]).json["windowed"] == 1
    assert (sum(not is_probe(request) for request in server.requests), scores()["exact"]) == (3, 1)


def test_ollamas_thinking_is_not_taken_for_truncation(run, server, scores):
    def thinking(request):
        tokens = len(prompt_of(request)) // 4 + 500 * ("response_format" in request)
        return right_answer(request, usage=(tokens, 10), system_fingerprint="fp_ollama")

    server.answer = thinking
    assert run("--json", cases=[LONG]).json["windowed"] == 0
    assert (len(server.requests), scores()["exact"]) == (4, 1)


def test_geminis_hidden_thinking_is_counted_and_is_not_a_full_context(run, server, out):
    cut = completion('{"tot', finish_reason="length")
    server.answer = lambda request: with_usage(cut, prompt_tokens=1000, completion_tokens=9, total_tokens=3045)
    assert "Raise --max-tokens" in run(cases=[LONG]).err
    assert (len(server.requests), records(out)[0]["usage"]["completion_tokens"]) == (1, 2045)


@pytest.mark.parametrize(
    ("parameter", "refusal"),
    [
        ("seed", gemini_error(400, 'Invalid JSON payload received. Unknown name "seed": Cannot find field.')),
        ("seed", Response(422, {"message": {"detail": [{"type": "extra_forbidden", "loc": ["body", "seed"]}]}})),
        ("temperature", error(400, "`temperature` is deprecated for this model.")),
    ],
    ids=["Gemini", "Mistral", "Anthropic"],
)
def test_an_optional_parameter_is_dropped_with_one_warning(run, server, out, scores, parameter, refusal):
    server.answer = lambda request: refusal if parameter in request else right_answer(request)
    ran = run("--confidence", "samples", cases=invoices(3))
    assert (ran.err.count(f"refuses a {parameter}"), scores()["exact"]) == (1, 1)
    assert {"server_temperature" in record for record in records(out)} == {parameter == "temperature"}


def test_a_temperature_that_the_user_chose_is_not_dropped(run, server):
    server.answer = lambda request: error(400, "`temperature` is deprecated for this model.")
    ran = run("--temperature", 0.5)
    assert (ran.status, 'refuses "temperature"' in ran.err, len(server.requests)) == (2, True, 1)


def test_azures_five_rivals_keep_the_confidence(run, server, scores):
    refusal = error(400, "Invalid value for 'top_logprobs': must be less than or equal to 5.", param="top_logprobs")
    server.answer = lambda request: refusal if request["top_logprobs"] > 5 else right_answer(request)
    assert run(cases=invoices(3)).err.count("asked for 5") == 1
    assert scores()["confidence_coverage"] == 1


def test_a_refusal_that_outlasts_every_concession_stops_the_run(run, server):
    server.answer = lambda request: error(400, "logprobs must be at most 0, and no schema or temperature")
    assert (run().status, len(server.requests)) == (2, 8)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(400, "Your credit balance is too low."), "no credit (400: Your credit balance is too low.)"),
        (error(429, "Budget has been exceeded!"), "no credit (429: Budget has been exceeded!)"),
        (error(500, "image input is not supported"), "takes no images (image input is not supported)"),
        (gemini_error(400, "API key not valid."), "key (400: API key not valid.)"),
        (error(401, "Incorrect API key provided: sk-a***wxyz"), "(401: Incorrect API key provided: [key])"),
        (
            error(
                400, "Provider returned error", metadata={"raw": json.dumps({"error": {"message": "API key expired"}})}
            ),
            "(400: API key expired)",
        ),
    ],
    ids=["Anthropic", "LiteLLM", "llama.cpp", "Gemini", "OpenAI", "OpenRouter"],
)
def test_a_fault_of_the_whole_run_stops_it_with_the_servers_own_cause(run, server, response, cause):
    server.answer = lambda request: response
    ran = run(*IN_TURN, cases=invoices(3))
    assert (ran.status, len(server.requests)) == (2, 1)
    assert cause in " ".join(ran.err.split())


def test_litellms_wildcard_takes_any_name(run, server):
    server.models = Response(200, {"data": [{"id": "openai/*"}]})
    assert run().status == 0


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("text", ['\ufeff{"total": 0, "due": null}', '{"total": 0, "due": null, "note": "\ud83d"}'])
def test_a_byte_order_mark_or_half_a_pair_harms_nothing(run, server, scores, mark, text):
    tokens = [{"token": character, "logprob": 0.0, "top_logprobs": []} for character in text]
    server.answer = lambda request: Response(200, mark + json.dumps(completion(text, tokens).body).encode())
    assert (run().status, run().status, len(server.requests)) == (0, 0, 1)
    assert (scores()["exact"], scores()["confidence_coverage"]) == (1, 1)


def test_half_a_pair_in_an_error_is_printed(run, server):
    server.answer = lambda request: error(400, "odd \ud83d")
    ran = run()
    assert (ran.status, "odd" in ran.err) == (2, True)


@pytest.mark.parametrize("name", ["p.csv", "p.XLSX", "p.parquet", "p.jsonl.gz", "p.yaml"])
def test_an_output_that_could_not_be_scored_is_refused_before_any_request(run, server, tmp_path, name):
    ran = run("--out", tmp_path / name)
    assert (ran.status, server.requests, "End it in .jsonl" in ran.err) == (2, [], True)


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("name", ["p.json", "p.txt", "p"])
def test_any_other_output_can_be_scored(run, cli, tmp_path, name, count):
    run("--out", tmp_path / name, cases=invoices(count))
    assert cli("score", tmp_path / "cases.jsonl", tmp_path / name, "--json").json["exact"] == 1
