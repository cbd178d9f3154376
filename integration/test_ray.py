"""`decide` with OCR in Ray Data, on one machine."""

import json

import fieldscore
from tests.production.pilot import LABELLED, files_and_routed, guide_s_function


def test_ray_data_equals_route(tmp_path):
    import ray

    policy = fieldscore.calibrate(*LABELLED, max_error="5%")
    rows, routed = files_and_routed(policy, tmp_path)
    ray.init(address="local", num_cpus=2, num_gpus=0, include_dashboard=False, _node_ip_address="127.0.0.1")
    try:
        done = ray.data.from_items(rows).map(guide_s_function(policy)).take_all()
    finally:
        ray.shutdown()
    assert {(line := json.loads(row["routed"]))["id"]: line for row in done} == routed
