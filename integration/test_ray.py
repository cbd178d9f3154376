"""`decide` with OCR in Ray Data, on one machine."""

import json
import socket

import pytest

import fieldscore
from tests.production.pilot import LABELLED, files_and_routed, guide_s_function


@pytest.fixture
def ray(monkeypatch):
    """Ray, kept to loopback. Its dashboard asks cloud hosts where it runs, even with usage reports off."""
    import ray

    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    with socket.socket() as closed:  # Any other request of its processes goes to a proxy that refuses it.
        closed.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1,localhost,::1")
        ray.init(address="local", num_cpus=2, num_gpus=0, include_dashboard=False, _node_ip_address="127.0.0.1")
        yield ray
        ray.shutdown()


def test_ray_data_equals_route(ray, tmp_path):
    policy = fieldscore.calibrate(*LABELLED, max_error="5%")
    rows, routed = files_and_routed(policy, tmp_path)
    done = ray.data.from_items(rows).map(guide_s_function(policy)).take_all()
    assert {(line := json.loads(row["routed"]))["id"]: line for row in done} == routed
