"""/score through gradio_client, and what the server refuses. Every address here is a loopback server of the test's."""

import json
import threading
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

import fieldscore
from fieldscore.cli.inputs import ScoringInputs
from fieldscore.core.base.declarations import options_of
from fieldscore.core.base.errors import warn
from fieldscore.space import notices, server
from fieldscore.space.catalog import open_catalog

LIMIT = 50 * 2**20


@pytest.fixture(scope="module")
def client(space, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with closing(Client(space, verbose=False, analytics_enabled=False, download_files=downloads)) as client:
        yield client


@pytest.fixture
def score(client, examples):
    def call(**arguments):
        arguments = {"predictions": examples / "system_b.jsonl", "cases": examples / "cases.jsonl"} | arguments
        files = {name: handle_file(value) for name, value in arguments.items() if isinstance(value, Path)}
        return client.predict(**arguments | files, api_name="/score")

    return call


def call_with_path(space, path):
    """/score with the predictions named by `path` and not uploaded. Returns all that the server says."""
    file = {"path": str(path), "meta": {"_type": "gradio.FileData"}}
    joined = httpx.post(f"{space}/gradio_api/call/v2/score", json={"predictions": file, "family": "synthetic"})
    if joined.is_error:
        return joined.text
    return httpx.get(f"{space}/gradio_api/call/score/{joined.json()['event_id']}", timeout=60).text


def test_score_gives_the_commands_summary_and_the_files(score, cli, examples):
    summary, warnings, verdicts, report = score()
    assert summary == cli("score", examples / "cases.jsonl", examples / "system_b.jsonl", "--json").json
    assert all("with the cause" in warning for warning in warnings)
    assert Path(verdicts).read_text().count("\n") == summary["fields"] + 1
    assert summary["signature"] in Path(report).read_text()


def test_it_is_the_only_endpoint_and_has_every_option_of_the_command(client):
    ((name, endpoint),) = client.view_api(return_format="dict")["named_endpoints"].items()
    arguments = {parameter["parameter_name"] for parameter in endpoint["parameters"]}
    assert name == "/score"
    assert {each.name for each in (*options_of(ScoringInputs), *ScoringInputs.offered)} - arguments == {
        "data_dir",
        "documents",
    }  # Both name a folder on the server.


def test_options_reach_the_scorer(score, tmp_path, jsonl):
    gold = tmp_path / "gold.csv"
    gold.write_bytes("no;due;sum;who;tags\n1;03/04/2024;1.250;José;a/b\n2;néant;?;X;c\n".encode("cp1252"))
    (schema := tmp_path / "schema.yaml").write_text("{due: date, sum: number, who: text, tags: 'list[text]'}")
    answer = {"due": "3 April 2024", "sum": 1250, "who": "José", "tags": ["a", "b"]}
    predictions = jsonl("mine.jsonl", [{"id": "1", "prediction": answer}])
    options = {"rules": "strict", "coerce": True, "missing": "fail", "date_order": "dmy", "decimal": ","}
    options |= {"id_column": "no", "not_labelled": "?", "list_separator": "/", "encoding": "cp1252"}
    summary, *_ = score(predictions=predictions, cases=gold, schema=schema, null_words="rien\nnéant", **options)
    assert (summary["fields"], summary["exact"], summary["failed"]) == (7, 4 / 7, 3 / 7)
    assert summary == fieldscore.score(predictions, gold, schema, null_words=["rien", "néant"], **options).summary()


def test_a_family_can_be_sampled_and_warnings_come_back(score, jsonl):
    cases = fieldscore.load_cases("synthetic")
    records = [{"id": case["id"], "extra": 1, **dict.fromkeys(case["fields"])} for case in cases]
    summary, warnings, *_ = score(predictions=jsonl("mine.jsonl", records), cases=None, family="synthetic", limit=5)
    assert summary["cases"] == 5
    assert warnings == ['Predictions: Did not score 5 predicted fields that the schema lacks: "extra".']


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cases": None}, "Choose a family or upload cases."),
        ({"family": "synthetic"}, "but not both"),
        ({"cases": None, "family": "syntetic"}, 'Did you mean "synthetic"'),
        ({"cases": None, "family": "synthetic", "split": "dev"}, "no split called"),
        ({"predictions": None}, "Predictions: there is no file"),
        ({"limit": -1}, "whole number"),
        ({"limit": 1.5}, "whole number"),
        ({"max_error": 5}, "between 0 and 1"),
        ({"encoding": "none"}, "there is no encoding"),
    ],
)
def test_bad_arguments_get_a_message(score, arguments, message):
    with pytest.raises(AppError, match=message):
        score(**arguments)


def test_formulas_stay_text_in_the_downloaded_verdicts(score, jsonl):
    cases = jsonl("cases.jsonl", [{"fields": {"a": "text"}, "gold": {"a": "=1+1"}}])
    _, _, verdicts, _ = score(cases=cases, predictions=jsonl("mine.jsonl", [{"a": "@SUM(1)"}]))
    assert '"\'=1+1","","\'@SUM(1)"' in Path(verdicts).read_text()


def test_a_file_past_50_mb_is_refused_by_the_client_and_by_the_server(score, space, tmp_path):
    with (large := tmp_path / "large.jsonl").open("wb") as file:
        file.truncate(LIMIT + 1)
    with pytest.raises(ValueError, match=f"exceeds the maximum file size of {LIMIT}"):
        score(predictions=large)
    with large.open("rb") as file:
        response = httpx.post(f"{space}/gradio_api/upload", files={"files": file}, timeout=60)
    assert response.status_code == 413 and "maximum allowed size" in response.text


def test_a_far_larger_upload_is_refused_before_it_is_sent(space):
    with closing(HTTPConnection(space.removeprefix("http://"), timeout=60)) as connection:
        connection.request("POST", "/gradio_api/upload", headers={"Content-Length": str(2 * LIMIT)})
        response = connection.getresponse()
        assert response.status == 413 and "more than 50 MB" in json.load(response)["error"]


def test_text_past_2_mb_is_refused(space):
    response = httpx.post(f"{space}/gradio_api/call/v2/score", json={"null_words": "x" * 2**21}, timeout=60)
    assert response.status_code == 413 and "longer than 2 MB" in response.text


def test_no_file_is_fetched_from_an_address(space):
    """Gradio would download it, whatever its size."""
    assert "Upload the file itself" in call_with_path(space, f"{space}/robots.txt")
    assert "Upload the file itself" in httpx.get(f"{space}/gradio_api/file={space}/robots.txt").text


def test_a_file_on_the_server_is_neither_served_nor_scored(space, jsonl, examples):
    for path in (jsonl("private.jsonl", [{"id": "private-id"}]), examples / "system_a.jsonl"):
        assert httpx.get(f"{space}/gradio_api/file={path}").status_code == 403
        said = call_with_path(space, path)
        assert "event: error" in said and "no case has the id" not in said


def test_a_visitor_cannot_find_anothers_upload(space):
    files = {"files": ("private.json", b'{"private-id": {}}')}
    (uploaded,) = map(Path, httpx.post(f"{space}/gradio_api/upload", files=files).json())
    assert "private-id" in call_with_path(space, uploaded)  # Its owner, who knows the path, can use it.
    for folder in uploaded.parents[:2]:
        assert httpx.get(f"{space}/gradio_api/file={folder}").status_code == 403
        assert "this is not an uploaded file" in call_with_path(space, folder)
    assert uploaded.parent.name not in httpx.get(f"{space}/config").text


def test_a_visitor_hears_only_their_own_warnings():
    heard, both_listening = {}, threading.Barrier(2)

    def visit(name):
        with notices.noticing({}) as heard[name]:
            both_listening.wait()
            warn(name)
            both_listening.wait()

    visits = [threading.Thread(target=visit, args=(name,)) for name in "ab"]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, visits))
    assert {name: each.warnings for name, each in heard.items()} == {"a": ["a"], "b": ["b"]}


def test_analytics_are_off_and_the_queue_is_bounded_with_no_way_round(space):
    config = httpx.get(f"{space}/config").json()
    assert (config["analytics_enabled"], config["run_history"]) == (False, False)
    assert "join the queue" in httpx.post(f"{space}/gradio_api/run/score", json={"data": []}).text
    assert server.build(open_catalog())._queue.max_size == 32
