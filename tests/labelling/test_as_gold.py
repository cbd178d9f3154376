"""Every command takes a file of labels as gold, and weights it."""

import json

import pytest

import fieldscore
from tests.labelling.runs import SCHEMA, gold_of, run_of

GOLD = gold_of(300)
RUNS = {"old": run_of(GOLD, 0.8, 1), "new": run_of(GOLD, 0.95, 2), "later": run_of(GOLD, 0.6, 3)}
FULL = {name: fieldscore.score(run, GOLD, SCHEMA) for name, run in RUNS.items()}
NOTE = "estimates for all the documents, from 400 labels"


@pytest.fixture
def paths(label, jsonl):
    label(GOLD, {name: RUNS[name] for name in ("old", "new")}, SCHEMA, budget=400)
    return {
        name: jsonl(f"{name}.jsonl", [{"id": id, "prediction": each} for id, each in run.items()])
        for name, run in RUNS.items()
    }


def test_score_and_the_report(cli, file, paths, tmp_path):
    for name, path in paths.items():
        result = fieldscore.score(RUNS[name], file)
        low, high = result.interval("exact")
        assert low < FULL[name]["exact"] < high < low + 0.2
        assert cli("score", file, path, "--json").json["exact"] == result["exact"]
    assert NOTE in cli("score", file, paths["old"], "--report", report := tmp_path / "report.html").out
    assert NOTE in report.read_text("utf-8")


def test_compare_and_its_report(cli, file, paths, tmp_path):
    out = cli("compare", file, paths["old"], paths["new"], "--report", report := tmp_path / "report.html").out
    assert NOTE in out
    assert "points better than old" in out
    assert "points better than old" in report.read_text("utf-8")
    found = fieldscore.compare(*(fieldscore.score(RUNS[name], file) for name in ("later", "new")))["exact"]
    assert found.low < FULL["later"]["exact"] - FULL["new"]["exact"] < found.high < 0
    assert NOTE in cli("compare", file, *paths.values()).out


def test_check(cli, file, paths, save):
    gates = save("gates.json", json.dumps({"exact": {"min": 0.75, "max_drop": 0.02}}))
    passed = cli("check", file, paths["old"], "--gates", gates, "--baseline", paths["later"])
    assert (passed.status, NOTE in passed.out) == (0, True)  # Unweighted, its labels are under half right.
    failed = cli("check", file, paths["old"], "--gates", gates, "--baseline", paths["new"], "--json")
    assert "beyond noise" in failed.json["gates"][0]["reason"]


def test_threshold(cli, file, paths):
    found, full = fieldscore.score(RUNS["old"], file).threshold(0.1), FULL["old"].threshold(0.1)
    assert 0.6 < found.coverage < full.coverage + 0.05
    assert NOTE in cli("threshold", file, paths["old"], "--max-error", "0.1").out


def test_calibrate(cli, file, paths, tmp_path):
    found = fieldscore.calibrate(RUNS["old"], file, max_error=0.1).summary()
    assert 0.6 < found["coverage"] < 0.9
    done = cli("calibrate", file, paths["old"], "--max-error", "0.1", "--out", tmp_path / "policy.json")
    assert done.status == 0
    assert NOTE in " ".join(done.out.split())


def test_unfinished_documents_are_left_out_of_whole_gold(cli, file, label, jsonl):
    asked = label(GOLD, {name: RUNS[name] for name in ("old", "new")}, SCHEMA, stop=6 * 30 + 2, whole=True)
    finished = {each.id: GOLD[each.id] for each in asked[:-2]}
    for run in RUNS.values():
        result, full = fieldscore.score(run, file), fieldscore.score({id: run[id] for id in finished}, finished, SCHEMA)
        assert (result["cases"], result["exact"], result["case_exact"]) == (30, full["exact"], full["case_exact"])
    paths = [jsonl(f"{name}.jsonl", [{"id": id, "prediction": RUNS[name][id]} for id in GOLD]) for name in RUNS]
    assert "from 182 labels" in cli("compare", file, *paths[:2]).out
    assert cli("threshold", file, paths[0], "--max-error", "0.3").status == 0
    assert fieldscore.calibrate(RUNS["old"], file, max_error=0.3).summary()["documents"] == 30
