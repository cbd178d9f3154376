"""The page's server, asked as a browser would ask it."""

import http.client
import json
import threading
from contextlib import contextmanager

import pytest
from PIL import Image

from fieldscore import InputError, Labelling
from fieldscore.labelling.page.server import MAX_BODY_BYTES, Server

RUNS = ("secret-one", "secret-two")


class Client:
    def __init__(self, server):
        self.server, self.job = server, server.actions.job

    def request(self, name, body=None, *, token=None, **headers):
        connection = http.client.HTTPConnection(*self.server.server_address, timeout=60)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", f"/{token or self.server.token}/{name}", body, headers)
        with connection.getresponse() as reply:
            reply.body = reply.read()
        connection.close()
        return reply

    def __call__(self, name, **arguments):
        reply = self.request(name, json.dumps(arguments))
        if reply.status != 200:
            raise InputError(reply.body.decode())
        return json.loads(reply.body)

    def settle(self, address, *values):
        self("answer", who="Ann", action="settled", answers=[{"key": ["a", address], "values": values}])
        return self.job.store.entries()["a", address].value


@contextmanager
def served(file, documents, schema, *answers, **options):
    runs = {name: {"a": answer} for name, answer in zip(RUNS, answers, strict=False)}
    documents = [{"id": "a", "state": documents}] if isinstance(documents, str) else documents
    with Labelling(file, documents, runs, schema, whole=True, **options) as job, Server(job) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield Client(server)
        finally:
            server.shutdown()


@pytest.fixture
def client(file):
    schema = {"total": "number", "due": "date", "code": "text", "sizes": "list[number]"}
    one = {"total": 2**60 + 1, "due": "2024-05-01", "code": "X1", "sizes": [1]}
    text = "Total 7\nDue 1 May 2024\nShip X1 today\nX1 was lost\nSizes: large"
    with served(file, text, schema, one, one | {"total": 7, "due": None}) as client:
        yield client


@pytest.mark.parametrize("name, body", [("", None), ("main.js", None), ("image/0/1", None), ("start", "{}")])
@pytest.mark.parametrize(
    "wrong",
    [{"token": "guess"}, {"Host": "other.example"}, {"Origin": "http://other.example"}, {"Origin": "null"}],
    ids=str,
)
def test_another_token_host_or_origin_is_refused(client, name, body, wrong):
    reply = client.request(name, body, **wrong)
    assert reply.status == 403 and client.server.token.encode() not in reply.body


def test_another_port_of_this_machine_is_another_origin(client):
    assert client.request("start", "{}", Host="localhost:1", Origin="http://localhost:1").status == 200
    assert client.request("start", "{}", Host="localhost:1", Origin="http://localhost:2").status == 403


def test_only_the_page_and_its_actions_are_served(client):
    page = client.request("")
    assert page.status == 200 and "default-src 'none'" in page.headers["Content-Security-Policy"]
    for name in ("../server.py", "%2e%2e/server.py", "labels.db", "image/1/1", "image/0/1", "start"):
        assert client.request(name).status == 404, name
    for name in ("release", "image", "__init__"):
        assert client.request(name, "{}").status == 404
    with pytest.raises(InputError, match="no such document"):
        client("document", number=-1)


def test_a_large_or_malformed_request_saves_nothing(client):
    assert client.request("answer", "", Content_Length=str(MAX_BODY_BYTES + 1)).status == 413
    for body in ("{", "[]", "[" * 100_000, '{"who": 1, "action": "skipped", "answers": [{"key": ["a", "code"]}]}'):
        assert client.request("answer", body).status == 400
    assert client.job.progress["done"] == 0


def test_a_port_that_is_taken_is_named(client):
    with pytest.raises(InputError, match="another --host or --port"):
        Server(client.job, port=client.server.server_address[1])


def test_no_system_is_named_beside_a_question(client):
    reply = client("next", holder="h", who="Ann")
    marks = client("marks", keys=[each["key"] for each in reply["questions"]])
    assert len(marks) == 4 and "secret" not in json.dumps([reply, marks])


def test_a_guess_is_never_marked_as_evidence_and_a_null_leads_to_its_name(file):
    text, schema = "Total 7\nShip X1 today\nX1 was lost\nDue soon", {"total": "number", "code": "text", "due": "date"}
    with served(file, text, schema, {"total": 7, "code": "X1"}) as client:
        found = client("marks", keys=[["a", name] for name in schema])
    kinds = [[(mark["kind"], text[slice(*mark["span"])]) for mark in each["marks"]] for each in found]
    assert kinds == [[("value", "7")], [("occurs", "X1")] * 2, [("name", "Due")]]


def test_values_are_read_as_their_type(client):
    candidates = client("question", key=["a", "total"])["candidates"]
    assert {client.settle("total", {"json": each["json"]}) for each in candidates} == {7, 2**60 + 1}
    assert client.settle("total", {"text": " $1,234.50 "}) == 1234.5
    assert client.settle("total", {"json": "7"}, {"json": "8"}) == {"value": 7, "alternatives": [8]}
    assert client.settle("due", {"text": "1 May 2024"}) == "2024-05-01"
    assert client.settle("sizes", {"text": "1,200.5\n\n3"}) == [1200.5, 3]
    assert client.settle("code") is None
    with pytest.raises(InputError, match="soon"):
        client.settle("due", {"text": "soon"})


def test_a_row_is_corrected_cell_by_cell_and_keeps_its_other_cells(file):
    price = {"type": "record", "fields": {"amount": "number", "unit": "text"}}
    schema = {"rows": {"type": "list[record]", "fields": {"name": "text", "price": price}}}
    row = {"name": "Bolt", "price": {"amount": 1, "unit": "EUR"}}
    with served(file, "Bolt 2 EUR", schema, {"rows": [row]}, {"rows": []}) as client:
        (candidate,) = client("question", key=["a", "rows[0]"])["candidates"]
        assert candidate["cells"] == ["Bolt", "1", "EUR"]
        given = client.settle("rows[0]", {"json": candidate["json"], "cells": [None, "2", ""]})
        assert given == [{"name": "Bolt", "price": {"amount": 2, "unit": None}}]
        client.settle("rows[0]")
        assert client("question", key=["a", "rows (missing)"])["known"] == []
        added = client.settle("rows (missing)", {"cells": ["Nut", None, None]})
        assert added == [{"name": "Nut", "price": {"amount": None, "unit": None}}]


def test_a_malformed_value_is_not_confirmed_with_the_others(file):
    with served(file, "Text", {"n": "number", "m": "number"}, {"n": "many", "m": 1}) as client:
        assert [each["together"] for each in client("next", holder="h", who="Ann")["questions"]] == [False, True]


def test_a_picture_is_shown_though_its_text_cannot_be_read(file, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    Image.new("RGB", (200, 300), "white").save(folder / "a.png")
    with served(file, folder, {"code": "text"}, {"code": "X"}, {"code": "Y"}) as client:
        assert client("document", number=0) == {"images": 1}
        assert client.request("image/0/1").body.startswith(b"\xff\xd8")
        assert client.request("image/0/2").status == 404
        (found,) = client("marks", keys=[["a", "code"]])
        assert found["problem"] and not found["marks"]


def test_a_value_from_another_row_is_not_shown_before_the_row_s_own(file):
    text = "Oak 11 sil\nElm 22 sicl"
    schema = {"rows": {"type": "list[record]", "fields": {"tree": "text", "depth": "number", "soil": "text"}}}
    answers = ({"rows": [{"tree": "Elm", "depth": 22, "soil": soil}]} for soil in ("sil", "sicl"))
    with served(file, text, schema, *answers) as client:
        (found,) = client("marks", keys=[["a", "rows[0].soil"]])
    assert [text[slice(*mark["span"])] for mark in found["marks"]] == ["sicl", "Elm 22 sicl", "sil"]
