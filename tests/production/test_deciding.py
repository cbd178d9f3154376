"""One document at a time, a share to review, and gates on a batch."""

import json
import pickle
import random
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import fieldscore
from fieldscore import InputError, Policy, calibrate, route
from tests.production.pilot import EXAMPLES, LABELLED, files_and_routed, guide_s_function, records

CASES, ANSWERS = records(EXAMPLES / "batch.jsonl"), records(EXAMPLES / "batch_answers.jsonl")


@pytest.fixture(scope="module")
def policy():
    return calibrate(*LABELLED, max_error="5%")


def routed_by(policy, tmp_path, answers=ANSWERS, cases=CASES, **options):
    route(answers, cases, policy, out=tmp_path / "routed.jsonl", **options)
    return records(tmp_path / "routed.jsonl")


@pytest.mark.parametrize(
    "aim", [{"max_error": "20%", "unit": "document"}, {"review_share": "10%"}, {"max_error": "5%"}]
)
def test_decisions_in_threads_equal_route(tmp_path, aim):
    policy = calibrate(*LABELLED, **aim, coerce=True, matching={"vendor": {"ignore": ["spaces"]}})
    answers = [*ANSWERS[:-2], {"id": CASES[-2]["id"], "prediction": "No."}, {"id": CASES[-1]["id"], "error": "timeout"}]
    with ThreadPoolExecutor(4) as pool:
        decisions = list(pool.map(policy.decide, answers, (case["state"] for case in CASES)))
    routed = routed_by(pickle.loads(pickle.dumps(policy)), tmp_path, answers)
    assert [each.to_dict() for each in decisions] == routed
    flags = [[each["accept"] for each in line["prediction"].values()] for line in routed[:-2]]
    assert [each.accept for each in decisions] == [*map(all, flags), False, False] and any(map(all, flags))
    assert {each.why for each in decisions[-1].answers.values()} == {"the case failed"}
    assert all((each.why == "likely enough") == each.accept for own in decisions for each in own.answers.values())


def test_a_raw_reply_is_decided_by_address_and_a_scan_leaves_no_file(policy, tmp_path, monkeypatch):
    rows, routed = files_and_routed(policy, tmp_path)
    monkeypatch.setenv("TYPED_EXTRACTION_CACHE", str(tmp_path / "cache"))
    before = set(tmp_path.rglob("*"))
    decision = policy.decide(f"Here it is: {rows[0]['prediction']}", Path(rows[0]["file"]))
    assert decision.to_dict() == routed[CASES[0]["id"]] and set(tmp_path.rglob("*")) == before
    total, entry = decision.answers["total"], decision.to_dict()["prediction"]["total"]
    assert (total.value, total.confidence, total.accept) == (entry["value"], entry["confidence"], entry["accept"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((ANSWERS[0], b"%PDF"), "bytes"),
        ((ANSWERS[0], str(EXAMPLES.parent / "README.md")), "pathlib.Path"),
        ((ANSWERS[0], Path("absent.pdf")), "no such file"),
        ((ANSWERS[0], CASES[1]), "have the ids"),
        ((ANSWERS[0], "text", [ANSWERS[0]]), "0 other runs"),
    ],
)
def test_what_cannot_be_meant_is_refused(policy, arguments, message):
    with pytest.raises(InputError, match=message):
        policy.decide(*arguments)


def test_datasets_map_with_ocr_equals_route(policy, tmp_path):
    from datasets import Dataset

    rows, routed = files_and_routed(policy, tmp_path)
    done = Dataset.from_list(rows).map(guide_s_function(policy), num_proc=2)
    assert {(line := json.loads(each))["id"]: line for each in done["routed"]} == routed


def test_a_share_of_docubench_catches_more_mistakes_than_chance_and_decides_as_route(shared, tmp_path):
    bench, options = shared / "theirs/docubench", {"at": "data", "extra_gold": "ignore", "bad_gold": "skip"}
    own, *also = (bench / "results" / name for name in ("gpt", "claude", "gemini", "docupipe_high"))
    policy = calibrate(own, bench / "labels", bench / "schemas", review_share=0.1, also=also, **options)
    found = policy.summary()
    assert 0.07 < 1 - found["coverage"] <= 0.1 and 0.2 < found["caught_interval"][0] < found["caught"]
    cases = [
        {"id": each.stem, "fields": json.loads(each.read_text())} for each in sorted((bench / "schemas").iterdir())
    ]
    for case, line in zip(cases, routed_by(policy, tmp_path, own, cases, also=also), strict=True):
        first, *others = (json.loads((run / f"{case['id']}.json").read_text()) for run in (own, *also))
        assert policy.decide(first, case, others).to_dict() == line


def test_the_share_caught_is_that_of_new_documents(tmp_path):
    rng, schema = random.Random(1), {f"f{at}": "number" for at in range(20)}

    def run(count):
        sure = [[rng.random() for _ in schema] for _ in range(count)]
        return [
            {
                name: {"value": int(rng.random() < 0.5 * (1 - each) ** 4), "confidence": each}
                for name, each in zip(schema, own, strict=True)
            }
            for own in sure
        ]

    calibrate(run(50), [dict.fromkeys(schema, 0)] * 50, schema, review_share="10%", out=tmp_path / "policy.json")
    policy = Policy.load(tmp_path / "policy.json")
    answers = [each for own in run(500) for each in policy.decide(own).answers.values()]
    wrong, (low, high) = [each for each in answers if each.value], policy.summary()["caught_interval"]
    assert sum(not each.accept for each in answers) / len(answers) == pytest.approx(0.1, abs=0.03)
    assert 0.2 < low < sum(not each.accept for each in wrong) / len(wrong) < high


@pytest.mark.parametrize("aim", [{}, {"max_error": 0.05, "review_share": 0.1}, {"review_share": 10}])
def test_one_aim_is_needed(aim):
    with pytest.raises(InputError, match="share to review"):
        calibrate(*LABELLED, **aim)


def test_drift_is_in_the_json_and_fails_a_gate(policy, cli, jsonl, save, tmp_path):
    policy.save(tmp_path / "policy.json")
    flags = ["--policy", tmp_path / "policy.json", "--out", tmp_path / "out.jsonl"]
    flags += ["--gates", save("gates.yaml", "drift: {max: 0.25}\nfailed: {max: 1%}")]
    unread = jsonl("unread.jsonl", [case | {"state": "Another text"} for case in CASES])
    same, other = (
        cli("route", cases, EXAMPLES / "batch_answers.jsonl", *flags, "--json")
        for cases in (EXAMPLES / "batch.jsonl", unread)
    )
    assert (same.status, same.json["drift"], other.status) == (0, {}, 1) and other.json["drift"]["grounded"] > 0.25
    assert "1 of 2 gates passed" in cli("route", unread, EXAMPLES / "batch_answers.jsonl", *flags).out
    with pytest.raises(InputError, match="no measure"):
        routed_by(policy, tmp_path, gates={"exact": {"min": 0.9}})


def test_the_service_s_weeks_go_through_review_audit_and_trend(cli, root, tmp_path, monkeypatch):
    from fastapi.testclient import TestClient

    from fieldscore.labelling.reviewing import Reviewing

    source = (root / "examples/service/service.py").read_text()
    assert source[source.index("def make_app") :] in (root / "docs/service.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    fieldscore.calibrate(*LABELLED, review_share="10%", limit=50, out="policy.json")
    make_app, truth = (
        runpy.run_path(root / "examples/service/service.py")["make_app"],
        json.loads((EXAMPLES / "batch_truth.json").read_text()),
    )
    for week, part in (("week-1", slice(40)), ("week-2", slice(40, 80))):
        service, true = TestClient(make_app("policy.json", Path(week))), {}
        for case, answer in zip(CASES[part], ANSWERS[part], strict=True):
            reply = service.post("/decide", json={"text": case["state"], "prediction": answer["prediction"]}).json()
            true[reply["id"]] = truth[case["id"]]
        batch = f"{week}/documents", f"{week}/routed.jsonl"
        with Reviewing(f"{week}.labels", *batch, "policy.json") as review:
            for question in review:
                question.settle(true[question.id][question.field])
        audited = cli("audit", *batch, f"{week}.labels", "--policy", "policy.json", "--json")
        lines = records(batch[1])
        wrong = [
            each["value"] != true[line["id"]][name]
            for line in lines
            for name, each in line["prediction"].items()
            if each["accept"]
        ]
        assert (audited.json["status"], audited.json["error"]) == ("measured", pytest.approx(sum(wrong) / len(wrong)))
        Path(f"{week}.json").write_text(audited.out)
    for suffix in (".json", "/routed.jsonl"):
        run = cli("trend", f"2026-03-02=week-1{suffix}", f"2026-03-09=week-2{suffix}")
        assert run.status == 0 and "2026-03-09" in run.out, run.err
