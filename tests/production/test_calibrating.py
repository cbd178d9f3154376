"""Learning a policy from a labelled run."""

import json
import subprocess
import sys
import warnings

import numpy as np
import pytest

import fieldscore
from benchmarks.calibration import WORLDS, assessed, electra, squad_split
from fieldscore import InputError, InputWarning, Policy
from fieldscore.production.drift import Drift

SCHEMA = {"total": "number", "shop": "text"}
LINES = {"lines": {"type": "list", "item_type": "record", "fields": {"name": "text", "qty": "number"}}}


def receipts(count=200, seed=0, invented=0.3):
    """No confidences. A wrong total is one that the document lacks."""
    rng, predictions, cases = np.random.default_rng(seed), [], []
    for at in range(count):
        gold = {"total": int(rng.integers(100, 500)), "shop": "Zebulon"}
        cases.append({"id": f"r{at}", "state": f"Zebulon\nTotal {gold['total']}", "gold": gold})
        answers = gold | {"total": gold["total"] + 500 * (rng.random() < invented)}
        predictions.append({"id": f"r{at}", "prediction": answers})
    return predictions, cases


@pytest.fixture(scope="module")
def policy():
    return fieldscore.calibrate(*receipts(), SCHEMA, max_error="5%")


def test_grounding_serves_a_model_with_no_confidence(policy):
    found = policy.summary()
    assert found["raw_coverage"] is None and next(iter(found["signals"])) == "grounded"
    totals = [own[0] for own in assessed(policy, *receipts(seed=1))]
    assert not any(each.accept for each in totals if each.answer.value > 500)
    assert np.mean([each.accept for each in totals if each.answer.value < 500]) > 0.9


def test_answers_unlike_any_that_were_labelled_are_reviewed(policy):
    documents = [{"id": "no text"}, {"id": "odd", "state": "Zebulon Total 200"}]
    given = [{"total": 200, "shop": "Zebulon"}, {"total": "many", "shop": None}]
    assert [each.accept for own in assessed(policy, given, documents) for each in own] == [False] * 4


def test_a_saved_policy_decides_alike_and_holds_no_text(policy, tmp_path):
    policy.save(path := tmp_path / "policy.json")
    before, after = (
        [(each.chance, each.accept) for own in assessed(one, *receipts(20, 2)) for each in own]
        for one in (policy, Policy.load(path))
    )
    assert before == after and "Zebulon" not in path.read_text()
    code = "import sys, fieldscore; fieldscore.Policy.load(sys.argv[1]); assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, path], check=True)


@pytest.mark.parametrize(
    ("change", "problem"), [({"version": 9}, "version 9"), ({"model": 3}, "damaged"), ({"format": 1}, "not a policy")]
)
def test_a_bad_policy_is_refused(policy, tmp_path, change, problem):
    policy.save(path := tmp_path / "policy.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=problem):
        Policy.load(path)


def test_too_few_labels_say_how_many_more():
    with pytest.raises(InputError, match="Label at least 39 more"):  # 0.95 ** 59 < 0.05
        fieldscore.calibrate(*receipts(20), SCHEMA, max_error=0.05)


def test_an_answer_that_is_probably_wrong_is_reviewed_even_with_error_to_spare():
    policy = fieldscore.calibrate(*receipts(), SCHEMA, max_error=0.3)
    totals = [own[0] for own in assessed(policy, *receipts(seed=1))]
    assert [each.accept for each in totals] == [each.answer.value < 500 for each in totals]


def test_noise_is_not_learnt():
    rng = np.random.default_rng(0)
    given = [{"n": {"value": int(rng.random() < 0.7), "confidence": rng.random()}} for _ in range(300)]
    found = fieldscore.calibrate(given, [{"n": 1}] * 300, {"n": "number"}, max_error=0.2)
    assert found.threshold is None and "accepts nothing" in found.summary()["message"]


def test_agreement_with_another_run_is_a_signal(cli, jsonl, tmp_path):
    predictions, cases = receipts()
    cases = [case | {"state": None, "fields": SCHEMA} for case in cases]
    other = jsonl("b.jsonl", [{"id": case["id"], "prediction": case["gold"]} for case in cases])
    files = jsonl("cases.jsonl", cases), jsonl("a.jsonl", predictions)
    arguments = "calibrate", *files, "--max-error", "5%", "--also", other, "--out"
    found = cli(*arguments, tmp_path / "p.json", "--json").json
    assert next(iter(found["signals"])) == "agreement" and found["coverage"] > 0.8
    saved = Policy.load(tmp_path / "p.json")
    assert (saved.other_runs, saved.schema, saved.options.rules) == (1, None, "benchmark")
    assert "The policy accepts" in cli(*arguments, tmp_path / "p.json").out
    assert "one of the inputs" in cli(*arguments, other).err


def test_routing_accepts_what_the_other_run_agrees_with(cli, jsonl, tmp_path):
    def files(name, seed):
        predictions, cases = receipts(seed=seed)
        other = [{"id": case["id"], "prediction": case["gold"]} for case in reversed(cases)]
        cases = [case | {"state": None, "fields": SCHEMA} for case in cases]
        return [jsonl(f"{name}{at}.jsonl", each) for at, each in enumerate((cases, predictions, other))]

    policy, out = tmp_path / "p.json", tmp_path / "routed.jsonl"
    cases, run, other = files("labelled", 0)
    cli("calibrate", cases, run, "--also", other, "--max-error", "5%", "--out", policy)
    cases, run, other = files("batch", 1)
    arguments = "route", cases, run, "--policy", policy, "--out", out
    assert cli(*arguments, "--also", other).status == 0
    totals = [json.loads(line)["prediction"]["total"] for line in out.read_text().splitlines()]
    assert not any(each["accept"] for each in totals if each["value"] >= 500)
    assert np.mean([each["accept"] for each in totals if each["value"] < 500]) > 0.9
    assert "learnt from 1 other run" in cli(*arguments).err
    assert "given twice" in cli(*arguments, "--also", run).err


def test_line_items_that_were_left_out_count_as_mistakes():
    items = [{"name": name, "qty": at} for at, name in enumerate("abcde")]
    run = [{"lines": items[:4]}] * 200, [{"lines": items}] * 200, LINES
    assert fieldscore.calibrate(*run, max_error=0.1).threshold is None
    found = fieldscore.calibrate(*run, max_error=0.3).summary()
    assert (found["error"], found["left_out"]) == (pytest.approx(0.2), 400)


def test_checked_answers_are_weighted_by_their_chance():
    """Half of the checked answers are wrong, but those were fifty times as likely to be checked."""
    given = [{"lines": [{"name": "a", "qty": 1}, {"name": "b", "qty": 2}]}] * 400
    cases = [
        {
            "gold": {"lines": [{"name": ..., "qty": ...}, {"name": ..., "qty": 2 + at % 2}]},
            "checked": {"lines[1].qty": 1 if at % 2 else 0.02},
        }
        for at in range(400)
    ]
    policy = fieldscore.calibrate(given, cases, LINES, max_error=0.1)
    assert policy.summary()["error"] == pytest.approx(1 / 51, abs=0.003)
    _, _, name, qty = assessed(policy, given[:1], cases[:1])[0]
    assert (qty.chance, qty.accept, name.accept) == (pytest.approx(50 / 51, abs=0.005), True, False)
    with pytest.raises(InputError, match="chance 0"):
        fieldscore.calibrate(given[:1], [cases[0] | {"checked": {"lines[1].qty": 0}}], LINES, max_error=0.05)


def test_documents_are_accepted_whole_and_a_map_does_not_hold_them_back():
    predictions, cases = receipts()
    for prediction, case in zip(predictions, cases, strict=True):
        prediction["prediction"]["more"] = case["gold"]["more"] = {"by": "Zebulon"}
    policy = fieldscore.calibrate(predictions, cases, SCHEMA | {"more": "map[text]"}, max_error=0.05, unit="document")
    decisions = {
        (own[0].answer.value < 500, *{each.accept for each in own}) for own in assessed(policy, predictions, cases)
    }
    assert (True, True) in decisions and decisions <= {(True, True), (True, False), (False, False)}


def test_drift_is_quiet_on_the_same_source_only(policy):
    def watch(run):
        drift = Drift(policy)
        for own in assessed(policy, *run):
            drift.see(own)
        drift.warn()

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for seed, count in enumerate((0, 1, 5, 30, 500), 1):
            watch(receipts(count, seed))
    with pytest.warns(InputWarning, match="population stability index is .* for grounded"):
        watch(receipts(300, invented=1))


@pytest.mark.parametrize("world", WORLDS, ids=lambda world: world.name)
def test_the_promise_holds_with_clustered_errors(world):
    """The benchmark measures how often it breaks. Here it must hold in most of a few trials."""
    found = world.trials(3, population=1500)
    assert max(found["policy: value"], found["policy: null"]) < 0.5 and found["policy: accepted"] > 0.05


@pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
def test_squad_beats_raw_confidence_and_keeps_no_question(data_dir, tmp_path):
    predictions, cases = electra(data_dir)
    found = squad_split(predictions, cases, 1)
    assert found["accepted"] > 0.4 and max(found["value error"], found["null error"], found["ece"]) <= 0.03
    fieldscore.calibrate(predictions[:200], cases[:200], max_error=0.1, out=tmp_path / "p.json")
    text = (tmp_path / "p.json").read_text()
    assert not any(name in text for case in cases[:200] for name in case["fields"])
