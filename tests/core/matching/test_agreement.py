"""Agreement with code that is not ours: the published scorer, scikit-learn, SciPy and brute force."""

import itertools
import json
import random
import re
import string
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import brier_score_loss, roc_auc_score

import fieldscore
from benchmarks import workloads
from fieldscore import families
from fieldscore.core.matching.assignment import maximise
from fieldscore.core.matching.normalising import squad_tokens
from fieldscore.core.matching.overlap import OverlappingWords
from fieldscore.core.matching.rules import BENCHMARK
from fieldscore.core.measures.measure import MEASURES
from tests.core.helpers import TIED, WORDS, runs, shuffled, verdict


@pytest.fixture(scope="module")
def published(shared):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(shared / "reference")
        patch.setattr(sys, "dont_write_bytecode", True)
        import run_published
    return run_published.summary


def assert_agrees(ours, theirs):
    for key, expected in theirs.items():
        if isinstance(expected, dict):
            assert_agrees(ours[key], expected)
        elif expected is None:
            assert ours[key] is None, key
        else:
            assert ours[key] == pytest.approx(expected, abs=1e-9, rel=0), key
    for key in {"ece", "brier", "aurc", "p_null_auroc"} & ours.keys() - theirs.keys():
        assert ours[key] is None


@pytest.mark.parametrize(("workload", "count"), [("mixed", 1500), ("clauses", 40), ("longlist", 8)])
def test_published_rules_on_the_workloads(published, workload, count):
    cases, predictions = zip(*workloads.generate(workload, count), strict=True)
    assert_agrees(fieldscore.score(predictions, cases, rules="published").summary(), published(cases, predictions))


def test_published_rules_on_cuad(published, data_dir):
    with pytest.warns(fieldscore.InputWarning):
        cases = families.load_cases("cuad", data_dir=data_dir)
    draw = random.Random(0)

    def answer(case, gold):
        clauses = [text[draw.randrange(len(text) // 2 + 1) :] for text in gold["value"] or [] if draw.random() < 0.9]
        clauses += [case["state"][500:800]] * (draw.random() < 0.1)
        return {
            "value": shuffled(clauses, draw),
            "confidence": round(draw.random(), 1),
            "p_null": round(draw.random(), 1),
        }

    predictions = [
        {"id": case["id"], "prediction": {name: answer(case, gold) for name, gold in case["gold"].items()}}
        for case in cases
    ]
    ours = fieldscore.score(predictions, cases, rules="published").summary()
    assert (ours["cases"], ours["fields"], round(ours["null_share"], 3)) == (102, 4182, 0.703)
    assert_agrees(ours, published(cases, predictions))


@pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
@pytest.mark.parametrize("name", ["citations", "cuad_terms", "sgd", "squad2", "tatqa", "wnut17"])
def test_published_rules_ignore_the_matching_options_of_exported_cases(published, data_dir, name):
    cases = json.loads(json.dumps(families.load_cases(name, data_dir=data_dir)[:300]))
    draw = random.Random(0)

    def spoilt(value):
        if isinstance(value, str):
            return draw.choice([value, re.sub(r"[.(-]", "", value), value.rpartition(" ")[0] or value])
        return list(map(spoilt, value)) if isinstance(value, list) else value

    def answers(case):
        # An answer that is not among a field's choices is invalid here, where that scorer gives it partial credit.
        kept = {key for key, field in case["fields"].items() if "choices" in field.get("options", {})}
        return {
            key: {"value": gold["value"] if key in kept else spoilt(gold["value"]), "confidence": 0.5, "p_null": 0.5}
            for key, gold in case["gold"].items()
        }

    predictions = [{"id": case["id"], "prediction": answers(case)} for case in cases]
    assert_agrees(fieldscore.score(predictions, cases, rules="published").summary(), published(cases, predictions))


@settings(max_examples=250)
@given(runs() | runs(TIED | st.sampled_from([None, -0.5, 1.5])))
def test_published_rules_on_random_cases_with_tied_confidences(published, run):
    cases, predictions = run
    assert_agrees(fieldscore.score(predictions, cases, rules="published").summary(), published(cases, predictions))


@given(runs(), st.randoms(), st.sampled_from(["benchmark", "strict"]))
def test_no_order_changes_anything(run, random, rules):
    cases, predictions = run
    before = fieldscore.score(predictions, cases, rules=rules).summary()
    assert fieldscore.score(shuffled(predictions, random), shuffled(cases, random), rules=rules).summary() == before
    assert json.loads(json.dumps(before, allow_nan=False)) == before


@given(runs(), st.sampled_from(["benchmark", "strict", "published"]))
def test_gold_scores_perfectly_against_itself(run, rules):
    cases, _ = run
    assert fieldscore.score([case["gold"] for case in cases], cases, rules=rules)["exact"] == 1


@given(runs(), st.data())
def test_a_weight_equals_repeating_a_case(run, data):
    cases, predictions = run
    times = data.draw(st.lists(st.integers(0, 3), min_size=len(cases), max_size=len(cases)).filter(any))
    chosen = [at for at, count in enumerate(times) for _ in range(count)]
    repeated = fieldscore.score(
        [predictions[at]["prediction"] for at in chosen], [cases[at] | {"id": None} for at in chosen]
    )
    table = fieldscore.score(predictions, cases)._table
    for name, measure in MEASURES.items():
        assert measure(table, np.array(times, dtype=float)[table.case]) == pytest.approx(repeated[name]), name


@given(st.text(st.characters(max_codepoint=0x2100), max_size=6), st.lists(st.sampled_from(WORDS), max_size=4))
def test_the_fast_normaliser_is_the_plain_definition(glue, words):
    text = glue.join(words)
    bare = text.lower().translate(dict.fromkeys(map(ord, string.punctuation)))
    assert squad_tokens(text, compose=False) == re.sub(r"\b(the|an|a)\b", " ", bare).split()


def score_rows(rows):
    """Each row is (gold is null, answer is right, score)."""
    golds = [{"f": None if null else 1} for null, _, _ in rows]
    answers = [
        {"f": {"value": gold["f"] if right else 2, "confidence": score, "p_null": score}}
        for gold, (_, right, score) in zip(golds, rows, strict=True)
    ]
    return fieldscore.score(answers, golds, {"f": "number"})


rows = st.tuples(st.booleans(), st.booleans(), TIED | st.floats(0, 1))


@given(st.lists(rows, min_size=2, max_size=30).filter(lambda rows: len({row[0] for row in rows}) == 2))
def test_brier_and_auroc_agree_with_scikit_learn(rows):
    null, right, scores = zip(*rows, strict=True)
    result = score_rows(rows)
    assert result["p_null_auroc"] == pytest.approx(roc_auc_score(null, scores))
    assert result["brier"] == pytest.approx(brier_score_loss(right, scores, pos_label=True))


@given(st.lists(st.tuples(st.just(False), st.booleans(), st.sampled_from([0.2, 0.5, 0.9])), min_size=1, max_size=6))
def test_ties_are_the_mean_over_all_orders(rows):
    orders = [sorted(order, key=lambda row: -row[2]) for order in itertools.permutations(rows)]
    accuracy = np.cumsum([[right for _, right, _ in order] for order in orders], axis=1) / np.arange(1, len(rows) + 1)
    result = score_rows(rows)
    assert result["aurc"] == pytest.approx(1 - accuracy.mean())
    assert result["exact_at_90_coverage"] == pytest.approx(accuracy[:, max(1, round(0.9 * len(rows))) - 1].mean())


def most_pairs(edges):
    return int(edges[linear_sum_assignment(edges, maximize=True)].sum())


@pytest.mark.parametrize("density", [0.03, 0.08, 0.2, 0.6])
def test_the_matching_is_as_large_as_scipys(density):
    draw = np.random.default_rng(0)
    for _ in range(200):
        edges = draw.random(draw.integers(1, 30, 2)) < density
        partner = {}
        maximise(
            partner,
            set(range(edges.shape[1])),
            range(len(edges)),
            lambda item, among, edges=edges: (other for other in among if edges[item, other]),
        )
        assert len(set(partner.values())) == len(partner) == most_pairs(edges)
        assert all(edges[item, other] for other, item in partner.items())


@pytest.mark.parametrize(("length", "vocabulary"), [(5, 5), (40, 14), (300, 40)])
def test_overlapping_texts_match_as_scipy_matches_them(length, vocabulary):
    draw = random.Random(length)
    for _ in range(1500 // length):
        gold, answer = (
            [frozenset(draw.sample(range(vocabulary), draw.randint(0, 5))) for _ in range(length)] for _ in "ga"
        )
        edges = np.array([[x == y or len(x & y) / len(x | y) >= 0.5 for y in answer] for x in gold])
        texts = ([" ".join("w" + "x" * word for word in sorted(words)) for words in side] for side in (gold, answer))
        assert OverlappingWords(BENCHMARK).pair_off(*texts)[0] == most_pairs(edges)


@given(*[st.lists(st.integers(2000, 2012), min_size=1, max_size=7)] * 2)
def test_numbers_match_as_scipy_matches_them(gold, answer):
    edges = np.abs(np.subtract.outer(gold, answer)) <= 2
    assert verdict("list[number]", gold, answer)["partial"] == pytest.approx(2 * most_pairs(edges) / sum(edges.shape))
