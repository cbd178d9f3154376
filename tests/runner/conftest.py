import pytest

from fieldscore.runner.connection import pacing
from tests.runner.helpers import invoices, right_answer
from tests.runner.mock_server import MODEL, MockServer


@pytest.fixture(autouse=True)
def _no_key_and_short_pauses(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pacing, "FIRST_PAUSE", 0.001)


@pytest.fixture
def server():
    with MockServer(right_answer) as server:
        yield server


@pytest.fixture
def out(tmp_path):
    return tmp_path / "predictions.jsonl"


@pytest.fixture
def run(cli, jsonl, server, out):
    """The command against the mock: run("--retries", 0, cases=invoices(3)). A later flag overrides an earlier one."""

    def run(*options, cases=None):
        path = jsonl("cases.jsonl", invoices(1) if cases is None else cases)
        return cli("run", path, "--base-url", server.url, "--model", MODEL, "--out", out, *options)

    return run


@pytest.fixture
def scores(cli, tmp_path, out):
    return lambda *options: cli("score", tmp_path / "cases.jsonl", out, "--json", *options).json
