import json
import random
from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import fieldscore
from fieldscore import compare, rank
from fieldscore.core.stats.multiple_tests import holm_factors
from tests.core.runs import records, scored


def discordant(gains, losses, ties=100):
    """A system and its baseline, on cases of one field."""
    return scored(["r"] * gains + ["w"] * losses + ["r"] * ties), scored(["w"] * gains + ["r"] * (losses + ties))


@pytest.mark.parametrize(("gains", "losses"), [(12, 4), (5, 0), (8, 7), (3, 15), (30, 18)])
def test_cases_of_one_field_agree_with_mcnemars_exact_test(gains, losses):
    found = compare(*discordant(gains, losses))["exact"]
    assert found.difference == pytest.approx((gains - losses) / (gains + losses + 100))
    assert found.p_value == pytest.approx(
        stats.binomtest(gains, gains + losses).pvalue, abs=0.01 if gains + losses > 13 else 1e-12
    )


def test_the_sentence_says_better_or_worse():
    new, old = discordant(25, 0)
    assert compare(new, old).sentence.startswith(
        "the system is 20.0 points better than the baseline on Exact (headline)"
    )
    assert compare(old, new, names=("old", "new")).sentence.startswith("old is 20.0 points worse than new")


def test_swapping_the_systems_mirrors_the_result():
    new, old = discordant(12, 4)
    forward, backward = compare(new, old)["exact"], compare(old, new)["exact"]
    assert (forward.low, forward.high) == pytest.approx((-backward.high, -backward.low))
    assert forward.p_value == backward.p_value


def test_more_hallucination_is_worse():
    found = compare(scored(["h"] * 20 + ["n"] * 20), scored(["n"] * 40), measure="hallucination")
    assert (found["hallucination"].difference, found.verdict) == (0.5, "worse")


def test_a_gain_in_two_documents_is_no_finding_however_many_fields_they_have():
    same = ["r" * 50] * 20
    assert compare(scored(["r" * 50] * 2 + same), scored(["w" * 50] * 2 + same)).verdict == "too close to call"


def test_the_cases_that_it_asks_for_do_tell():
    close = compare(*discordant(8, 5, 87))
    assert close.verdict == "too close to call" and f"about {close.more_cases:,} more cases" in close.sentence
    times = round(1 + close.more_cases / 100)
    assert compare(*discordant(8 * times, 5 * times, 87 * times)).verdict == "better"
    assert compare(*discordant(8 * times // 4, 5 * times // 4, 87 * times // 4)).verdict == "too close to call"


def test_a_system_against_itself_shows_no_difference():
    result = scored(["rwn", "rrh", "mrn"] * 5, confidences=[[0.9, 0.4, 0.7]] * 15)
    found = compare(result, result)
    defined = [each for each in found.differences().values() if each.verdict != "undefined"]
    assert len(defined) == 20
    assert all((each.low, each.high, each.p_value, each.verdict) == (0, 0, 1, "unchanged") for each in defined)
    assert (found.fixed, found.broken, found.moved, found.more_cases) == ([], [], {}, None)
    assert found.sentence.startswith("Unchanged")
    assert fieldscore.check(result, {"exact": {"max_drop": 0, "bound": "interval"}}, baseline=result)


def test_cases_are_paired_by_id():
    cases, predictions = records(["r", "w", "r", "w", "w"] * 4)
    forward, backward = fieldscore.score(predictions, cases), fieldscore.score(predictions, cases[::-1])
    baseline = scored(["w", "w", "r", "r", "w"] * 4)
    assert compare(backward, baseline).summary() == compare(forward, baseline).summary()


def test_fields_fixed_and_broken():
    found = compare(scored(["rhw", "mnr"]), scored(["wnm", "rhr"]))
    fixed, broken = (
        [(row["id"], row["field"], row["baseline_outcome"], row["outcome"]) for row in rows]
        for rows in (found.fixed, found.broken)
    )
    assert fixed == [("c0", "f0", "wrong", "correct"), ("c1", "f1", "hallucinated", "correct_null")]
    assert broken == [("c0", "f1", "correct_null", "hallucinated"), ("c1", "f0", "correct", "missed")]


def test_line_items_are_followed_by_their_gold_and_not_their_position():
    schema = {"lines": {"type": "list", "item_type": "record", "fields": {"sku": "text", "qty": "number"}}}
    gold = [{"sku": "K", "qty": 1}, {"sku": "L", "qty": 2}]
    old = [{"sku": "K", "qty": 9}, {"sku": "L", "qty": 2}, {"sku": "Z"}]
    new = [{"sku": "L", "qty": 8}, {"sku": "K", "qty": 1}]
    found = compare(*(fieldscore.score([{"lines": each}], [{"lines": gold}], schema) for each in (new, old)))
    assert [(row["gold"], row["baseline_answer"], row["answer"]) for row in found.fixed] == [
        (1, 9, 1),
        (None, "Z", None),
    ]
    assert [(row["gold"], row["baseline_answer"], row["answer"]) for row in found.broken] == [(2, 2, 8)]


def test_the_slice_that_moved_most_comes_first():
    tags = [{"language": "fr"}] * 20 + [{"language": "en"}] * 60
    found = compare(scored(["ww"] * 20 + ["rr"] * 60, tags=tags), scored(["rr"] * 80, tags=tags))
    name, moved = next(iter(found.moved.items()))
    assert (name, moved.difference, moved.verdict) == ("exact_language_fr", -1, "worse")
    assert "exact_language_en" not in found.moved
    assert moved.p_value == pytest.approx(
        4 * found[name].p_value, rel=0.3
    )  # Two languages and two fields were looked at.


def test_a_measure_that_one_system_lacks_has_no_verdict():
    found = compare(scored(["r"], confidences=[[0.5]]), scored(["r"]), measure="brier")
    assert (found["brier"].value, found["brier"].difference, found.verdict) == (0.25, None, "undefined")
    assert found.sentence == "No verdict: Brier score is undefined for the baseline."


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (["r"], {}, 'only one of them covers "c1"'),
        (["r", "n"], {}, 'gold differs in "c1"'),
        (["r", "r"], {"rules": "strict"}, "strict"),
    ],
)
def test_systems_must_be_scored_alike(rows, options, message):
    cases, predictions = records(rows)
    with pytest.raises(fieldscore.InputError, match=message):
        compare(scored(["r", "r"]), fieldscore.score(predictions, cases, **options))


def test_holms_correction_agrees_with_statsmodels():
    p_values = [0.01, 0.04, 0.03, 0.005, 0.04]
    assert np.multiply(p_values, holm_factors(p_values)) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_gains_hide_no_slice_that_fell():
    old, new = (scored([one] * 30 + ["r" * 14] * 70) for one in ("w" * 6 + "r" * 8, "r" * 6 + "w" * 8))
    worse = [name for name, found in compare(new, old).moved.items() if found.verdict == "worse"]
    assert sorted(worse) == sorted(f"exact_field_f{at}" for at in range(6, 14))


def test_documents_that_carry_a_result_are_named():
    standings = rank({"old": scored(["w" * 90] + ["wr"] * 20), "new": scored(["r" * 90] + ["rr"] * 20)})
    assert standings.comparisons[0].carried_by == {"c0": pytest.approx(90 / 110)}
    assert standings.notes == ['Of all that new gained against old in Exact (headline), 82% is in 1 document: "c0".']
    assert compare(*discordant(25, 0)).carried_by == {}


@pytest.mark.parametrize("seed", range(6))
def test_interval_p_value_verdict_and_gate_agree(seed):
    chance = random.Random(seed)
    golds = [chance.choices("vn", k=int(2 * 30 ** chance.random())) for _ in range([4, 9, 30, 90][seed % 4])]

    def system(right):
        rows = [
            [{"v": "rwm", "n": "nhh"}[gold][0 if chance.random() < right else chance.randint(1, 2)] for gold in row]
            for row in golds
        ]
        return scored(rows, confidences=[[chance.random() for _ in row] for row in rows], families="ab" * 50)

    results = {str(right): system(right) for right in (0.9, 0.86, 0.8, 0.6)}
    for pair in rank(results).comparisons:
        for found in (*pair.differences().values(), *pair.moved.values()):
            if found.p_value is not None:
                assert (found.p_value < 0.05) == (found.verdict in ("better", "worse")) == (found.low * found.high > 0)
    gate = fieldscore.check(results["0.6"], {"exact": {"max_drop": 0}}, baseline=results["0.9"]).gates[0]
    assert (
        f"{compare(results['0.6'], results['0.9'])['exact'].p_value:.3f}" in gate.reason or "p < 0.001" in gate.reason
    )


@pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
@pytest.mark.parametrize("measure", ["exact", "precision", "macro_case_exact"])
def test_docubench_agrees_with_scipys_permutation_test(shared, measure):
    folder = shared / "theirs/docubench"
    names = sorted(path.name for path in (folder / "labels").glob("*.json"))

    def read(part):
        return [json.loads((folder / part / name).read_bytes()) for name in names]

    cases = [
        {"id": id, "fields": fields, "gold": gold}
        for id, fields, gold in zip(names, read("schemas"), read("labels"), strict=True)
    ]
    results = [
        fieldscore.score([{"prediction": each.get("data")} for each in read(f"results/{system}")], cases)
        for system in ("claude", "gpt", "gemini", "docupipe_high")
    ]
    for new, old in combinations(results, 2):
        frames = [each.to_pandas() for each in (new, old)]
        if measure == "precision":
            frames = [frame[frame["outcome"].isin(["correct", "wrong", "invalid", "hallucinated"])] for frame in frames]
        counts = [frame.groupby("id")["exact"].agg(["sum", "size"]).reindex(names, fill_value=0) for frame in frames]
        part, whole = np.concatenate(counts).T
        part, whole = (part / whole, whole / whole) if measure == "macro_case_exact" else (part, whole)

        def difference(ours, theirs, axis, part=part, whole=whole):
            return np.subtract(
                *(part[at.astype(int)].sum(axis) / whole[at.astype(int)].sum(axis) for at in (ours, theirs))
            )

        expected = stats.permutation_test(
            np.arange(100).reshape(2, 50), difference, permutation_type="samples", n_resamples=20_000, random_state=0
        )
        found = compare(new, old)._tested(measure).tests[0]
        assert found.difference == pytest.approx(expected.statistic)
        assert found.p_value == pytest.approx(expected.pvalue, rel=0.12, abs=0.006)


def test_a_cluster_and_a_shared_text_are_one_document():
    def run(letter, **options):
        cases, predictions = records([letter] * 12, families="ab" * 6, tags=[{"shop": at // 4} for at in range(12)])
        texts = options.pop("texts", [None] * 12)
        return fieldscore.score(
            predictions, [case | {"state": text} for case, text in zip(cases, texts, strict=True)], **options
        )

    texts = [str(at // 2) * 300 for at in range(12)]
    for options, documents in (
        ({}, 12),
        ({"cluster": "shop"}, 3),
        ({"texts": texts}, 6),
        ({"texts": [f"Invoice  {at % 4}{' ' * at}" for at in range(12)]}, 4),
        ({"texts": [str(at // 6) * 300 if at % 6 in (3, 4) else None for at in range(12)], "cluster": "shop"}, 2),
    ):
        assert compare(run("r", **options), run("w", **options))["exact"].p_value == 2 / 2**documents
        assert run("r", **options).interval("exact")[0] == pytest.approx(0.05 ** (1 / documents))
    with pytest.raises(fieldscore.InputError, match='Did you mean "shop"'):
        run("r", cluster="shops")


def test_more_systems_raise_the_bar():
    new, old = discordant(14, 4)
    alone, among = rank({"old": old, "new": new}), rank({"old": old, "new": new, "copy": old, "another": old})
    assert alone.beats("new") == ["old"] and among.beats("new") == []
    assert among.comparisons[0]["exact"].p_value == pytest.approx(6 * alone.comparisons[0]["exact"].p_value)
    assert among.sentence.startswith("Too close to call")


def test_ranking_follows_the_direction_of_the_measure():
    results = {str(count): scored(["h"] * count + ["n"] * (60 - count)) for count in (20, 0, 40)}
    standings = rank(results, measure="hallucination")
    assert list(standings.results) == ["0", "20", "40"]
    assert standings.sentence == "0 is better than each of the other 2 systems on Hallucination."
    assert json.loads(json.dumps(standings.summary(), allow_nan=False)) == standings.summary()


def test_failed_cases_are_pointed_out():
    cases, predictions = records(["n", "h"])
    gave_up = fieldscore.score([predictions[0], {"id": "c1", "error": "timeout"}], cases)
    (note,) = rank({"old": scored(["n", "h"]), "new": gave_up}).notes
    assert note.startswith("Failed cases hold 50% of the fields of new.")


def test_a_tag_that_marks_other_cases_in_the_baseline_is_not_compared():
    rows, tags = ["rr"] * 10 + ["ww"] * 10, [{"scan": "yes"}] * 10 + [{"scan": "no"}] * 10
    comparison = compare(scored(rows, tags=tags), scored(rows, tags=tags[::-1]))
    assert (comparison["exact"].difference, comparison.moved) == (0, {})
    with pytest.raises(fieldscore.InputError, match='differ in their tag "scan"'):
        comparison["exact_scan_yes"]


def test_the_same_run_in_another_order_is_unchanged_whatever_its_weights_and_costs():
    chance = random.Random(0)
    cases = [{"id": str(at), "tags": {"shop": at % 7}, "gold": {"a": "x", "b": 1}} for at in range(60)]
    run = [
        {"id": case["id"], "cost": chance.random() * 9, "prediction": {"a": chance.choice("xy"), "b": at % 3}}
        for at, case in enumerate(cases)
    ]
    options = {"cluster": "shop", "matching": {"a": {"weight": 0.1}, "b": {"weight": 0.7}}}
    first, second = (
        fieldscore.score(run, each, {"a": "text", "b": "number"}, **options) for each in (cases, cases[::-1])
    )
    comparison = fieldscore.compare(first, second)
    assert {each.verdict for each in comparison.differences().values()} == {"unchanged", "undefined"}
    assert not comparison.moved


def test_latencies_that_moved_without_crossing_the_quantile_are_not_unchanged():
    cases = [{"id": str(at), "gold": {"a": "x"}} for at in range(9)]
    runs = ([{"id": str(at), "latency": max(at, least), "prediction": {}} for at in range(9)] for least in (1, 2))
    found = fieldscore.compare(*(fieldscore.score(run, cases, {"a": "text"}) for run in runs))["latency_median"]
    assert (found.difference, found.verdict) == (0, "too close to call") and found.low < 0 < found.high
