"""Comparing and gating runs on different documents."""

import pickle

import numpy as np
import pytest

import fieldscore
from benchmarks import unpaired
from fieldscore.core.labels.sampled import NOT_CHECKED
from fieldscore.core.measures.measure import system_measures
from fieldscore.core.stats.sums import Sums
from fieldscore.core.stats.two_sample import Estimate, TwoSampleTest
from tests.core.runs import records, scored

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")


def letters(seed, count, wrong=0.1):
    draws = np.random.default_rng(seed).random((count, 4)) < [0.1, wrong, 0.1, 0.1]
    return [
        "".join(pair[each] for pair, each in zip(("rw", "rw", "rm", "nh"), row, strict=True)) for row in draws.tolist()
    ]


def week(seed, count, wrong=0.1):
    confidences = np.random.default_rng(seed + 100).random((count, 4)).tolist()
    cases, predictions = records(letters(seed, count, wrong), confidences=confidences)
    for at, (case, prediction) in enumerate(zip(cases, predictions, strict=True)):
        case["id"] = prediction["id"] = f"{seed}-{at}"
    return cases, predictions


def result(*arguments):
    return fieldscore.score(*week(*arguments)[::-1])


def test_the_interval_is_close_to_welchs_on_large_samples():
    stats = pytest.importorskip("scipy.stats")
    random = np.random.default_rng(0)
    rights = [random.binomial(10, random.beta(mean, 2, 400)) for mean in (8, 6)]
    test = TwoSampleTest(*(Estimate.of_rate(Sums.of(np.arange(400), each, np.full(400, 10))) for each in rights))
    welch = stats.ttest_ind(*(each / 10 for each in rights), equal_var=False)
    assert test.interval(0.05) == pytest.approx(tuple(welch.confidence_interval()), abs=0.001)


@pytest.mark.parametrize("wrong", [0.1, 0.3, 0.7])
def test_every_interval_agrees_with_its_p_value_and_turns_round_with_the_runs(wrong):
    new, old = result(1, 60, wrong), result(2, 90)
    forward, backward = (fieldscore.compare(*pair, unpaired=True) for pair in ((new, old), (old, new)))
    for name, found in forward.differences([*system_measures(), "exact_field_f1"]).items():
        if found.difference is not None:
            assert (found.p_value < 0.05) == (not found.low <= 0 <= found.high), name
            assert (backward[name].p_value, -backward[name].high) == (found.p_value, found.low)


def test_a_drop_is_found_with_its_slice_and_nothing_is_fixed_or_suspect():
    results = {"old": result(2, 150), "same": result(3, 120), "new": result(1, 100, 0.7)}
    standings = fieldscore.rank(results, unpaired=True)
    assert standings.beats("old") == standings.beats("same") == ["new"] and standings.suspect_gold == []
    pair = pickle.loads(pickle.dumps(standings)).comparisons[1]
    assert [name for name, each in pair.moved.items() if each.verdict == "worse" and "field" in name] == [
        "exact_field_f1"
    ]
    assert (pair.fixed, pair.broken, pair.summary()["fixed"]) == ([], [], None)


def test_failing_the_hard_documents_is_no_gain():
    rows = ["nn"] * 60 + ["hh"] * 40
    cases, predictions = records(rows)
    predictions[60:] = [{"id": each["id"], "error": "timed out"} for each in predictions[60:]]
    new, old = fieldscore.score(predictions, cases), scored(rows + rows)
    found = fieldscore.compare(new, old, unpaired=True)["hallucination"]
    assert (found.value, found.baseline, found.verdict) == (0, 0.4, "too close to call")
    assert not fieldscore.check(new, {"hallucination": {"max_drop": 0.1}}, baseline=scored(["nn"] * 50), unpaired=True)


def test_weights_count():
    def weighted(rows):
        cases, predictions = records(rows)
        for case in cases:
            case["fields"]["f1"] = {"type": "number", "options": {"weight": 9}}
        return fieldscore.score(predictions, cases)

    found = fieldscore.compare(weighted(["rw"] * 40), weighted(["wr"] * 50), unpaired=True)["exact"]
    assert (found.difference, found.verdict) == (pytest.approx(-0.8), "worse")


def test_skipped_answers_of_sampled_gold_could_explain_a_gain():
    def sampled(skipped):
        cases, predictions = records(["rr"] * 100)
        for at, case in enumerate(cases):
            case |= {"audited": {"version": 2}, "checked": {"f0": 0.5, "f1": 0.5}}
            if at < skipped:
                case["gold"]["f1"] = NOT_CHECKED
                case["skipped"] = {"f1": case["checked"].pop("f1")}
        return fieldscore.score(predictions, cases)

    old = scored(["rr"] * 120 + ["rw"] * 80)
    verdicts = [fieldscore.compare(sampled(skipped), old, unpaired=True).verdict for skipped in (0, 50)]
    assert verdicts == ["better", "too close to call"]


def test_the_commands_name_the_flag_and_then_take_each_runs_own_gold(cli, jsonl, save):
    names = ("march-gold.jsonl", "march.jsonl", "april-gold.jsonl", "april.jsonl")
    old_gold, old, new_gold, new = map(jsonl, names, (*week(2, 90), *week(1, 60, 0.7)))
    check = ("check", new_gold, new, "--gates", save("gates.yaml", "exact: {max_drop: 0.02}"), "--baseline", old)
    for refused in (check, ("compare", old_gold, old, new), ("compare", old_gold, old, new_gold, new)):
        assert "--unpaired" in cli(*refused).err
    with pytest.raises(fieldscore.InputError, match="unpaired"):
        fieldscore.compare(result(1, 5), result(2, 5))
    assert "--baseline-cases" in cli(*check, "--unpaired").err
    assert "CASES_A A" in cli("compare", old_gold, old, new, "--unpaired").err
    (gate,) = cli(*check, "--unpaired", "--baseline-cases", old_gold, "--json").json["gates"]
    assert gate["status"] == "failed" and "beyond noise" in gate["reason"]
    for more in ((), ("--markdown", "-"), (old_gold, old)):
        printed = cli("compare", old_gold, old, new_gold, new, "--unpaired", *more).out
        assert "worse" in printed and "april" in printed and "fixed" not in printed.lower()


@pytest.mark.parametrize("tail", unpaired.TAILS)
def test_false_alarms_are_rare_with_unequal_documents(tail):
    assert max(unpaired.called_different(tail, counts, 0, 300) for counts in ((8, 8), (20, 300))) <= 0.06
    assert unpaired.called_different(tail, (300, 300), 2 * unpaired.DROP, 30) > 0.7
    assert unpaired.alarms(tail, (20, 100, 8, 50), 0, 50) <= 0.06
