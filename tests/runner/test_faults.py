"""What servers get wrong, and what users get wrong about servers."""

import socket
import threading
import time
from email.utils import formatdate

import pytest

from tests.runner.helpers import in_turn, invoices, records, right_answer, total_of
from tests.runner.mock_server import HANG_UP, Response, completion, error

KEY = "sk-made-up-0123456789"


@pytest.mark.parametrize("fault", [error(429, "slow down"), error(500, "oops"), Response(502, b"<html>"), HANG_UP])
def test_a_passing_fault_is_retried(run, server, scores, fault):
    server.answer = in_turn(fault, fault)
    assert run().status == 0
    assert (len(server.requests), scores()["exact"]) == (3, 1)


@pytest.mark.parametrize("header", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)], ids=["s", "date"])
def test_retry_after_holds_back_even_the_next_case(run, server, header):
    times = []

    def limited(request):
        times.append(time.monotonic())
        return error(429, "slow down", {"Retry-After": header()}) if len(times) == 1 else right_answer(request)

    server.answer = limited
    run("--concurrency", 1, "--retries", 0, cases=invoices(2))
    assert times[1] - times[0] >= 1


def test_a_time_out_is_retried_and_then_recorded(run, server, out):
    server.answer = lambda request: server.released.wait() and HANG_UP
    run("--timeout", 0.7, "--retries", 1)
    assert (len(server.requests), records(out)[0]["error"]) == (2, "timed out after 0.7 s")


def test_a_case_that_keeps_failing_is_recorded_and_earns_nothing(run, server, out, scores):
    server.answer = lambda request: error(500, "oops") if total_of(request) == 1 else right_answer(request)
    ran = run("--retries", 2, cases=invoices(4))
    (failed,) = (record for record in records(out) if "error" in record)
    assert (failed["id"], failed["prediction"], failed["error"]) == (
        "invoices-1",
        None,
        "the server answered 500: oops",
    )
    assert (ran.status, len(server.requests), scores()["exact"], scores()["failed"]) == (0, 6, 0.75, 0.25)
    assert "1 of 4 cases failed" in ran.err


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (completion('{"total": 0, "due": nu', finish_reason="length", usage=(9, 2048)), "cut short"),
        (completion('{"total": 0}', finish_reason="content_filter"), "content filter"),
        (completion("I cannot tell."), "no readable JSON object"),
        (Response(200, {"choices": [{"message": {"content": None, "refusal": "No."}}]}), "refused"),
        (Response(200, {"choices": [{"message": {"content": None}}]}), "no readable JSON object"),
        (Response(200, b'{"choi', {"Content-Type": "application/json"}), "broken JSON"),
    ],
)
def test_a_reply_that_is_no_answer_fails_its_case(run, server, out, scores, response, reason):
    server.answer = in_turn(response)
    assert run().status == 1
    assert reason in records(out)[0]["error"]
    assert (len(server.requests), scores()["failed"]) == (1, 1)


def test_a_cut_short_reply_is_kept_and_retried_with_more_room(run, server, out, scores):
    server.answer = in_turn(completion('{"total', finish_reason="length", usage=(9, 3)))
    assert "Raise --max-tokens" in run("--max-tokens", 3, "--concurrency", 1, cases=invoices(2)).err
    assert records(out)[0]["replies"][0]["text"] == '{"total'
    run(cases=invoices(2))
    assert (len(server.requests), scores()["exact"]) == (3, 1)


@pytest.mark.parametrize("refuses", [False, True])
def test_without_log_probabilities_it_says_so_and_gives_no_confidence(run, server, out, scores, refuses):
    server.answer = lambda request: (
        error(403, "You are not allowed to request logprobs from this model")
        if refuses and "logprobs" in request
        else right_answer(request, tokens=None)
    )
    assert "no usable log-probabilities" in run().err
    assert records(out)[0]["prediction"] == {"total": {"value": 0}, "due": {"value": None}}
    assert (scores()["exact"], scores()["confidence_coverage"]) == (1, 0)


def test_a_server_that_refuses_the_schema_is_asked_without(run, server, out):
    refusal = error(400, "response_format json_schema is not supported")
    server.answer = lambda request: refusal if "response_format" in request else right_answer(request)
    assert "refuses a JSON Schema" in run("--concurrency", 1, cases=invoices(2)).err
    assert ["response_format" in request for request in server.requests] == [True, True, False, False]
    assert [record["replies"][0]["constrained"] for record in records(out)] == [False, False]


def test_the_newer_name_of_max_tokens_is_used_when_asked_for(run, server):
    server.answer = in_turn(error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."))
    run()
    assert (server.requests[1]["max_completion_tokens"], "max_tokens" in server.requests[1]) == (2048, False)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(401, f"Incorrect API key: {KEY[:12]}***"), "Check OPENAI_API_KEY"),
        (error(404, "The model `mock` does not exist."), 'no model "mock"'),
        (error(404, "model 'mock' not found"), 'no model "mock"'),
        (Response(200, b"<html>Welcome</html>"), "no chat API here"),
        (error(429, "You exceeded your quota", code="insufficient_quota"), "no credit"),
        (error(429, "tomorrow", {"Retry-After": 86400}), "pause of 86,400 s"),
        (error(400, "At most 1024.", param="max_tokens"), 'refuses "max_tokens"'),
    ],
)
def test_what_no_case_can_get_past_stops_the_run(run, server, out, monkeypatch, response, cause):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.answer = lambda request: response
    ran = run("--concurrency", 2, cases=invoices(9))
    assert (ran.status, out.exists()) == (2, False)
    assert cause in ran.err
    assert KEY[:12] not in ran.err
    assert len(server.requests) <= 2


def test_a_server_that_would_answer_for_any_name_is_not_asked(run, server):
    ran = run("--model", "other")
    assert (ran.status, server.requests) == (2, [])
    assert 'Its only model is "mock"' in ran.err


@pytest.mark.parametrize(
    "models",
    [
        Response(200, {"data": [{"id": "mock:latest"}]}),
        Response(200, {"data": [{"id": "x", "aliases": ["mock"]}]}),
        Response(200, {"data": None}),
        error(403, "no listing for this key"),
    ],
)
def test_the_listing_does_not_stop_a_name_that_may_be_right(run, server, models):
    server.models = models
    assert run().status == 0


def test_a_wrong_address_stops_the_run(run, server):
    assert "most end in /v1" in run("--base-url", server.url.removesuffix("/v1")).err
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        ran = run("--base-url", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
    assert ran.status == 2
    assert "cannot reach the server" in ran.err


def test_a_server_that_dies_stops_the_run_and_fails_no_case(run, server, out):
    def dying(request):
        if total_of(request) < 2:
            return right_answer(request)
        server.models = HANG_UP
        return HANG_UP

    server.answer = dying
    assert run("--concurrency", 1, cases=invoices(5)).status == 2
    assert [record["id"] for record in records(out)] == ["invoices-0", "invoices-1"]


def test_failures_in_a_row_stop_the_run_and_the_next_one_gets_past_them(run, server, out, scores):
    server.answer = lambda request: error(500, "oops") if total_of(request) < 20 else right_answer(request)
    options = "--concurrency", 1, "--retries", 0
    assert "20 cases in a row failed" in run(*options, cases=invoices(25)).err
    assert run(*options, cases=invoices(25)).status == 0
    assert (len(records(out)), scores()["exact"]) == (25, 0.2)


def test_the_key_is_sent_but_never_written_or_printed(run, server, out, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    server.answer = in_turn(error(500, f"{'x' * 180} Bearer {KEY}"))
    ran = run("--retries", 0, cases=invoices(2))
    assert set(server.authorizations) == {f"Bearer {KEY}"}
    assert "[key]" in ran.err
    assert KEY[:7] not in ran.out + ran.err + out.read_text()
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nmore")
    ran = run()
    assert (ran.status, KEY in ran.err) == (2, False)


@pytest.mark.parametrize(("options", "most"), [((), 8), (("--concurrency", 3, "--confidence", "samples"), 3)])
def test_requests_run_side_by_side_up_to_the_bound(run, server, options, most):
    open_now, counts, full = [], [], threading.Event()

    def held(request):
        open_now.append(None)
        counts.append(len(open_now))
        if len(open_now) >= most and not full.is_set():
            time.sleep(0.2)  # Room for one too many to arrive.
            full.set()
        full.wait(20)
        open_now.pop()
        return right_answer(request)

    server.answer = held
    run(*options, cases=invoices(10))
    assert max(counts) == most
