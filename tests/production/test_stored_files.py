"""What release 0.2.0 wrote for a made-up batch still opens. The figures are those that it gave."""

import json
import re
from pathlib import Path

import pytest

import fieldscore

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
OLD = Path(__file__).with_name("version_1")
ANSWERS, CASES, POLICY = OLD / "answers.jsonl", OLD / "cases.jsonl", OLD / "policy.json"


def predictions(path):
    return [json.loads(line)["prediction"] for line in path.read_text(encoding="utf-8").splitlines()]


def test_a_policy_routes_as_it_did_and_says_what_it_does_not_promise(tmp_path):
    with pytest.warns(fieldscore.InputWarning, match="values and nulls together"):
        policy = fieldscore.Policy.load(POLICY)
    policy.save(tmp_path / "again.json")
    fieldscore.route(ANSWERS, CASES, tmp_path / "again.json", out=tmp_path / "routed.jsonl")
    written = (tmp_path / "routed.jsonl").read_text(encoding="utf-8")
    (tmp_path / "as_before.jsonl").write_text(re.sub(', "grounded": (true|false)', "", written), encoding="utf-8")
    assert predictions(tmp_path / "as_before.jsonl") == predictions(OLD / "routed.jsonl")


def test_a_routed_file_and_its_sheet_are_audited(tmp_path):
    found = fieldscore.audit(OLD / "routed.jsonl", CASES, POLICY, OLD / "review.xlsx", out=tmp_path / "fixed.jsonl")
    assert (found.accepted, found.sampled, found.checked, found.skipped, found.wrong) == (194, 90, 90, 0, 0)
    assert (found.reviewed, found.corrected, found.counted) == (22, 22, 18)
    assert predictions(tmp_path / "fixed.jsonl") == predictions(OLD / "corrected.jsonl")


def test_routed_and_corrected_predictions_score():
    schema = fieldscore.Policy.load(POLICY).schema
    scores = [fieldscore.score(OLD / name, CASES, schema)["exact"] for name in ("routed.jsonl", "corrected.jsonl")]
    assert scores == [194 / 216, 1]


def test_audited_gold_calibrates():
    found = fieldscore.calibrate(ANSWERS, OLD / "checked.jsonl", max_error=0.3).summary()
    assert (found["documents"], found["fields"]) == (24, 112)
    assert found["value_coverage"] > 0.7
