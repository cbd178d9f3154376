"""The command and the Python call, from cases to a score."""

import asyncio
import json
import re
import shlex
import sys

import pytest

import fieldscore
from fieldscore.runner import progress
from tests.runner.helpers import in_turn, invoices, records
from tests.runner.mock_server import MODEL, completion, prompt_of, token


def test_a_record_holds_the_answers_the_raw_reply_and_the_settings(run, server, out):
    pieces = [b'{"total":', b' "\xe2\x82', b'\xac"', b', "due":']
    tokens = [*(token(piece, 0.5) for piece in pieces), token(" null", 0.75, {' "': 0.25}), token("}")]
    server.answer = in_turn(completion('{"total": "€", "due": null}', tokens))
    summary = run("--json").json
    assert summary == {
        "cases": 1,
        "resumed": 0,
        "failed": 0,
        "windowed": 0,
        "prompt_tokens": 100,
        "completion_tokens": 10,
    }
    (record,) = records(out)
    assert record["prediction"] == {
        "total": {"value": "€", "confidence": pytest.approx(0.25), "p_null": 0},
        "due": {"value": None, "confidence": pytest.approx(0.75), "p_null": pytest.approx(0.75)},
    }
    assert record["replies"][0]["text"] == '{"total": "€", "due": null}'
    assert (record["run"]["format"], record["run"]["model"]) == (2, MODEL)


def test_the_request_has_the_state_and_descriptions_and_never_the_gold(run, server):
    fields = {
        "stay": {"type": "duration", "description": "How long", "options": {"unit": "days"}},
        "room": {"type": "text", "options": {"choices": ["single", "double"]}},
        "format": {"type": "list", "item_type": "record", "fields": {"description": "text"}},
    }
    gold = {"stay": {"value": 4711, "alternatives": [4712]}}
    run(
        cases=[{"id": "id-4713", "state": "Pay 1 euros. \ud83d", "fields": fields, "gold": gold, "tags": {"t": "4714"}}]
    )
    (request,) = server.requests
    assert "471" not in json.dumps(request)
    for part in ("Pay 1 euros.", '"stay" (number of days): How long', '["single", "double"]', '  - "description"'):
        assert part in prompt_of(request)
    schema = request["response_format"]["json_schema"]["schema"]
    assert (schema["required"], schema["properties"]["stay"]) == (list(fields), {"type": ["number", "null"]})
    assert list(schema["properties"]["format"]["items"]["properties"]) == ["description"]


def test_times_are_not_forced_to_carry_an_offset(run, server):
    run(cases=[invoices(1)[0] | {"fields": {"at": "time", "on": "list[datetime]"}, "gold": {}}])
    at, on = server.requests[0]["response_format"]["json_schema"]["schema"]["properties"].values()
    assert "format" not in at | on["items"]
    assert all(re.search(at["pattern"], time) for time in ("09:30", "23:59:59", "09:30:00+01:00"))
    assert not re.search(at["pattern"], "9:30 pm")
    assert re.search(on["items"]["pattern"], "2024-03-05T09:30:00")


def test_a_field_named_by_a_hash_is_asked_by_position(run, server, scores):
    name = "56ddde6b9a695914005b9628"
    fields = {"total": "number", name: {"type": "text", "description": "Where?"}}
    server.answer = in_turn(completion({"answer_2": "France", "total": 1}))
    run(cases=[{"state": "In France.", "fields": fields, "gold": {"total": 1, name: "France"}}])
    assert name not in json.dumps(server.requests)
    assert scores()["exact"] == 1


def test_a_template_keeps_its_own_braces_and_the_documents(run, server, tmp_path):
    (tmp_path / "prompt.txt").write_text('\ufeffLike {"a": 1}: {state}\n{fields}', encoding="utf-8")
    run("--template", tmp_path / "prompt.txt", cases=[invoices(1)[0] | {"state": "Pay 0 euros {fields} \\1"}])
    assert prompt_of(server.requests[0]).startswith('Like {"a": 1}: Pay 0 euros {fields} \\1\n- "total" (number)')


def test_stated_confidence_is_kept_only_if_it_is_a_probability(run, server, out):
    reply = {"total": {"value": 0, "confidence": 0.8, "p_null": 0.1}, "due": {"value": None, "confidence": 95}}
    server.answer = in_turn(completion(reply))
    assert "stated none from 0 to 1" in run("--confidence", "stated").err
    assert records(out)[0]["prediction"] == reply | {"due": {"value": None}}
    asked = server.requests[0]["response_format"]["json_schema"]["schema"]["properties"]["due"]
    assert (asked["required"], "logprobs" in server.requests[0]) == (["value", "confidence", "p_null"], False)


def test_samples_vote(run, server, out):
    def lines(*prices):
        return [{"sku": sku, "price": price} for sku, price in zip("ab", prices, strict=False)]

    replies = {
        1: {"total": 5, "lines": lines(1, 2)},
        2: {"total": 7, "lines": lines(1, 2)[::-1]},
        3: {"total": 7.0, "lines": lines(1, 3)},
        4: {"total": None, "lines": []},
        5: "Sorry.",
    }
    server.answer = lambda request: completion(replies[request["seed"]])
    fields = {
        "total": "number",
        "lines": {"type": "list", "item_type": "record", "fields": {"sku": "text", "price": "number"}},
    }
    run("--confidence", "samples", cases=[invoices(1)[0] | {"fields": fields}])
    prediction = records(out)[0]["prediction"]
    assert prediction["total"] == {"value": 7, "confidence": 0.4, "p_null": 0.25}
    assert [[leaf["confidence"] for leaf in item.values()] for item in prediction["lines"]["value"]] == [
        [0.6, 0.6],
        [0.6, 0.4],
    ]
    assert {request["temperature"] for request in server.requests} == {1}


def test_the_printed_command_scores_a_limited_run_and_a_larger_limit_extends_it(run, cli, server, out, scores):
    cases = invoices(9, "a") + invoices(9, "b")
    command = shlex.split(run("--limit", 2, cases=cases).out.split("Score them with: ")[1])
    summary = cli(*command[1:], "--json").json
    assert (summary["cases"], summary["exact"], len(server.requests)) == (4, 1, 4)
    assert "limit:2" in summary["signature"]
    run("--limit", 3, cases=cases)
    run("--limit", 1, cases=cases)
    assert (len(server.requests), len(records(out)), scores("--limit", 2)) == (6, 6, summary)


def test_the_python_call_works_inside_an_event_loop_as_in_a_notebook(server, out):
    cases = [{"state": {"body": f"Pay {n} euros."}, "total": n} for n in range(3)]
    schema = {"total": "number", "due": "date"}

    async def cell():
        return fieldscore.run(
            cases, schema=schema, base_url=server.url, model=MODEL, out=str(out), extra_body={"top_k": 1}
        )

    assert asyncio.run(cell()).cases == 3
    assert fieldscore.score(out, cases, schema)["exact"] == 1
    assert server.requests[0]["top_k"] == 1


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_counts_cases_and_tokens(run, monkeypatch, is_terminal):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    monkeypatch.setattr(type(sys.stderr), "isatty", lambda _: is_terminal)
    shown = run(cases=invoices(3)).err
    assert "3/3" in shown
    assert "300 tokens in, 30 out" in shown


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--confidence", "logprob"), 'Did you mean "logprobs"'),
        (("--confidence", "samples", "--temperature", 0), "always agree"),
        (("--confidence", "samples", "--samples", 1), "2 or more"),
        (("--samples", 3), "Add --confidence samples"),
        (("--concurrency", 0), "1 or more"),
        (("--timeout", "nan"), "seconds above 0"),
        (("--window", 10), "400 or more"),
        (("--extra-body", "{top_k: 1}"), "not JSON"),
        (("--extra-body", '{"model": "x"}'), "sets itself"),
        (("--template", "cases.jsonl"), "no {state}"),
        (("--template", "absent.txt"), "No such file"),
        (("--out", "cases.jsonl"), "one of the inputs"),
        (("--out", "."), "a folder"),
    ],
)
def test_a_bad_option_is_refused_before_any_request(run, server, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    ran = run(*options)
    assert (ran.status, server.requests) == (2, [])
    assert cause in ran.err


@pytest.mark.parametrize("url", ["", " ", "HOST/v1", "ftp://HOST", "http://HOSTx/v1", "http://me:secret@HOST/v1"])
def test_a_malformed_address_never_reaches_the_client(run, server, monkeypatch, url):
    monkeypatch.setattr("openai.AsyncOpenAI", None)
    ran = run("--base-url", url.replace("HOST", f"127.0.0.1:{server.server_port}"))
    assert (ran.status, "base URL" in ran.err, "secret" in ran.err) == (2, True, False)


def test_cases_without_any_document_are_refused_before_any_request(run, server):
    ran = run(cases=[case | {"state": None} for case in invoices(2)])
    assert (ran.status, server.requests) == (2, [])
    assert 'cases.jsonl:1: no case has a "state"' in ran.err


def test_fields_may_be_named_as_a_records_own_keys(run, server, scores):
    fields = dict.fromkeys(["id", "error", "run", "value"], "text")
    gold = dict.fromkeys(fields, "x")
    server.answer = lambda request: completion(gold if "first" in prompt_of(request) else "Sorry.")
    cases = [{"id": state, "state": state, "fields": fields, "gold": gold} for state in ("first", "second")]
    run(cases=cases)
    assert (scores()["exact"], scores()["failed"]) == (0.5, 0.5)
    assert "Rename it" in run(cases=[cases[0] | {"fields": {"prediction": "text"}, "gold": {}}]).err


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_the_status_is_1_only_if_every_case_failed(flags, run, server):
    server.answer = lambda request: completion("I cannot say.")
    failed = run(*flags, cases=invoices(2))
    assert failed.status == 1 and "2 of 2 cases failed" in failed.err and "Score them" not in failed.out
    server.answer = in_turn(completion("I cannot say."))
    assert run(*flags, cases=invoices(2)).status == 0
    server.answer = lambda request: completion("I cannot say.")
    assert run(*flags, cases=invoices(2)).status == 0  # The case that was answered before is part of the run.


@pytest.mark.parametrize("state", [None, "", " \n\t", "\ufeff\u200b\0", {}, [], {"pages": ["", None]}], ids=ascii)
def test_a_blank_document_fails_its_case_and_is_never_sent(state, run, server, out):
    whole, blank = invoices(2)
    assert run(cases=[whole, blank | {"state": state}]).status == 0
    errors = {record["id"]: record.get("error") for record in records(out)}
    assert len(server.requests) == 1 and errors[whole["id"]] is None and "blank" in errors[blank["id"]]
    assert run("--json", cases=[whole, blank]).json["failed"] == 0


def test_a_blank_stretch_of_a_long_document_is_not_sent(run, server, scores):
    (case,) = invoices(1)
    run("--window", 400, cases=[case | {"state": case["state"] + "\n" * 2000}])
    assert (len(server.requests), scores()["exact"]) == (1, 1)
