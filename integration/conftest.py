"""Tests against the real libraries. Their telemetry is off, and only loopback can be reached."""

import os
import sys
from pathlib import Path

import pytest

os.environ.update(
    DO_NOT_TRACK="true",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_HUB_OFFLINE="1",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    MLFLOW_DISABLE_TELEMETRY="true",
    MLFLOW_MODEL_CATALOG_URI="",
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # On any system, this keeps Ray to loopback.
    RAY_USAGE_STATS_ENABLED="0",
)
LOOPBACK = {None, "", "localhost", "127.0.0.1", "::1"}
refused = []


def refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in LOOPBACK:
        refused.append(host)
        raise OSError(f"These tests may not reach {host}.")


sys.addaudithook(refuse_other_hosts)
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME", "DSPY_CACHEDIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    yield
    assert refused == []


@pytest.fixture
def examples():
    return Path(__file__).resolve().parents[1] / "examples"
