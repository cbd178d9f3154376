"""Which servers get which key. Other hosts are only named here: every connection is to a mock on loopback."""

import pytest

import fieldscore
from fieldscore.runner.connection import keys
from fieldscore.runner.connection.transport import Transport
from tests.runner.helpers import invoices, right_answer
from tests.runner.mock_server import MODEL, MockServer, Response, error

FOR_OPENAI = {
    "OPENAI_API_KEY": "private-key",
    "OPENAI_ADMIN_KEY": "private-admin",
    "OPENAI_ORG_ID": "private-org",
    "OPENAI_PROJECT_ID": "private-project",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway: private-header",
}


@pytest.fixture(autouse=True)
def _environment(_no_key_and_short_pauses, monkeypatch):
    for name, value in (FOR_OPENAI | {"THEIR_KEY": "their-own-key"}).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def mocks_are_remote(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(keys, "is_loopback", lambda url: False)


@pytest.mark.parametrize(
    ("url", "is_sent"),
    [
        ("https://api.openai.com/v1", True),
        ("https://EU.api.openai.com:443/v1", True),
        ("http://localhost:8080/v1", True),
        ("http://127.0.0.2/v1", True),
        ("http://[::1]:8080/v1", True),
        ("https://gateway.example:8443/other", True),
        ("http://gateway.example/v1", False),
        ("https://a.gateway.example/v1", False),
        ("https://gateway.example.test/v1", False),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://myapi.openai.com/v1", False),
        ("https://api.opеnai.com/v1", False),
        ("https://other.example/api.openai.com", False),
        ("https://other.example#.api.openai.com", False),
        ("http://localhost.example/v1", False),
        ("http://127.0.0.1.example/v1", False),
        ("http://192.0.2.1/v1", False),
    ],
)
def test_who_gets_openai_s_key_unasked(url, is_sent, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/v1")
    assert keys.key_for(url, None).secret == ("private-key" if is_sent else "")
    assert keys.key_for(url, "THEIR_KEY").secret == "their-own-key"


@pytest.mark.parametrize("host", ["api.openai.com@a.example", "a.example\\.api.openai.com", "[::1].example", "a[::1]"])
def test_an_address_that_can_be_read_in_two_ways_is_refused(host):
    with pytest.raises(fieldscore.InputError, match="base URL"):
        Transport(f"https://{host}/v1", 1, None)


@pytest.mark.parametrize("custom", ["X-Gateway: private-header", "authorization: Bearer private-token"])
def test_another_host_gets_nothing_that_is_meant_for_openai(custom, run, server, out, mocks_are_remote, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", custom)
    assert run().status == 0
    fieldscore.run(invoices(2), base_url=server.url, model=MODEL, out=out, api_key_env="THEIR_KEY")
    assert server.authorizations == ["Bearer none", "Bearer their-own-key"]
    assert "private" not in str(server.headers) and "their-own" not in out.read_text()


def test_the_host_of_openai_base_url_gets_the_key_and_the_settings(run, server, mocks_are_remote, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    run()
    assert server.authorizations == ["Bearer private-key"] and "private-org" in server.headers[-1]


def test_a_refusal_says_how_to_give_the_key(run, server, mocks_are_remote):
    server.answer = lambda request: error(401, "No such key: their-own-key")
    assert "not sent to this host" in run().err and "--api-key-env NAME" in run().err
    refused = run("--api-key-env", "THEIR_KEY")
    assert refused.status == 2 and "Check THEIR_KEY" in refused.err and "their-own" not in refused.err


@pytest.mark.parametrize("name", ["sk-given-by-mistake", ""])
def test_a_variable_that_is_not_set_is_refused_and_not_shown(name, run, server):
    refused = run("--api-key-env", name)
    assert (refused.status, server.headers) == (2, []) and "not set" in refused.err and "mistake" not in refused.err


@pytest.mark.parametrize("flags", [(), ("--api-key-env", "THEIR_KEY")])
def test_nothing_follows_a_redirect_to_another_host(flags, run, server, mocks_are_remote, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with MockServer(right_answer) as other:
        elsewhere = other.url.replace("127.0.0.1", "localhost") + "/chat/completions"
        server.answer = lambda request: Response(307, {}, {"Location": elsewhere})
        assert run(*flags).status == 0
    assert other.authorizations == [None] and "private" not in str(other.headers)


def test_loopback_is_not_reached_through_a_proxy(run, server, monkeypatch):
    with MockServer(right_answer) as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert run().status == 0
    assert (proxy.headers, server.authorizations) == ([], ["Bearer private-key"])
