"""Estimates, verdicts and the standing, however far the labelling has come."""

import json
import warnings

import pytest

import fieldscore
from benchmarks.labelling import Pair, Trials
from benchmarks.stand_in import StandIn
from fieldscore import Labelling
from fieldscore.api import read_references
from fieldscore.core.base.options import Options
from tests.labelling.runs import SCHEMA, WITH_ROWS, documents_of, gold_of, run_of

GOLD = gold_of(80)
RUNS = {"old": run_of(GOLD, 0.7, 1), "new": run_of(GOLD, 0.9, 2)}
pytestmark = pytest.mark.filterwarnings("ignore:No label was given")


def compared(file, runs=RUNS):
    return fieldscore.rank({name: fieldscore.score(run, file) for name, run in runs.items()}).comparisons[0]


def standing(file, runs=RUNS, gold=GOLD, schema=SCHEMA, **options):
    with Labelling(file, documents_of(gold), runs, schema, **options) as job, warnings.catch_warnings():
        warnings.simplefilter("error")
        return json.loads(json.dumps(job.standing(), allow_nan=False))


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_standing_with_no_labels_has_no_estimate(file, count, whole):
    found = standing(file, {str(at): run_of(GOLD, 0.8, at) for at in range(count)}, whole=whole)
    assert [each["value"] for each in found["estimates"]] == [None] * count
    assert (found["is_settled"], found["more_questions"]) == (False, None)


@pytest.mark.parametrize("stop", [5, 30, None])
def test_the_standing_is_what_compare_gives(file, label, stop):
    label(GOLD, RUNS, SCHEMA, stop)
    found, pair = standing(file), compared(file)
    assert (found["sentence"], found["is_settled"]) == (pair.sentence, stop is None)
    for each in found["estimates"]:
        result = fieldscore.score(RUNS[each["name"]], file)
        assert [each["value"], each["low"], each["high"]] == pytest.approx([result["exact"], *result.interval("exact")])


def test_the_questions_that_are_said_to_be_needed_about_suffice(file, label):
    label(GOLD, RUNS, SCHEMA, 40)
    found = standing(file)
    assert f"about {found['more_questions']} more questions" in found["sentence"]
    assert compared(file).more_cases is None
    label(GOLD, RUNS, SCHEMA, 2 * found["more_questions"])
    assert standing(file)["is_settled"]


def test_the_interval_agrees_with_the_verdict_at_every_look(file, label):
    verdicts = set()
    while label(GOLD, RUNS, SCHEMA, 15):
        found = compared(file)["exact"]
        assert (found.verdict == "better") == (found.low > 0) == (found.p_value < 0.05)
        verdicts.add(found.verdict)
    assert verdicts == {"too close to call", "better"}


def test_ties_so_far_are_not_unchanged_until_every_dispute_is_settled(file, label):
    runs = {name: {id: each | {"a": name} for id, each in GOLD.items()} for name in ("old", "new")}
    label(GOLD, runs, SCHEMA, 20)
    found = compared(file, runs)["exact"]
    assert (found.verdict, found.difference) == ("too close to call", 0)
    assert found.low < 0 < found.high
    assert "more documents are needed" in standing(file, runs)["sentence"]
    label(GOLD, runs, SCHEMA)
    assert compared(file, runs).verdict == "unchanged"


def test_ties_at_the_end_of_a_budget_are_not_unchanged(file, label):
    runs = {name: {id: each | {"a": name} for id, each in GOLD.items()} for name in ("old", "new")}
    label(GOLD, runs, SCHEMA, budget=20)
    found = compared(file, runs)["exact"]
    assert found.verdict == "too close to call"
    assert found.low < 0 < found.high


def test_a_later_run_that_differs_only_where_nobody_looked_is_not_unchanged(file, label):
    asked = {(each.id, each.field) for each in label(GOLD, RUNS, SCHEMA)}
    later = {
        id: {name: answer if (id, name) in asked else "other" for name, answer in each.items()}
        for id, each in RUNS["new"].items()
    }
    assert compared(file, {"new": RUNS["new"], "later": later}).verdict == "too close to call"


def rows_of(id, *more):
    return {"a": id, "rows": [{"name": f"{id} {name}", "code": f"{name}{id}"} for name in ("nut", *more)]}


@pytest.mark.parametrize("budget", [None, 60])
@pytest.mark.parametrize("mistake", ["value", "invented row", "lost row"])
@pytest.mark.parametrize("favoured", ["old", "new"])
def test_skipping_one_runs_mistakes_does_not_flatter_it(file, mistake, favoured, budget):
    gold = {id: rows_of(id, "bolt") for id in GOLD}
    spoil = {
        "value": lambda id: gold[id] | {"a": "wrong"},
        "invented row": lambda id: rows_of(id, "bolt", "ghost"),
        "lost row": rows_of,
    }[mistake]
    spoilt = {"old": list(gold)[::2], "new": list(gold)[1::2]}
    runs = {name: gold | {id: spoil(id) for id in ids} for name, ids in spoilt.items()}
    with Labelling(file, documents_of(gold), runs, WITH_ROWS, budget, seed=1) as job:
        person = StandIn(
            job, read_references([{"id": id, "gold": each} for id, each in gold.items()], WITH_ROWS, Options())
        )
        for question in job:
            is_disputed = question.kind != "count" and question.answers["old"] != question.answers["new"]
            question.skip() if is_disputed and question.id in spoilt[favoured] else person.answer(question)
    found = (pair := compared(file, runs))["exact"]
    assert found.verdict == "too close to call"
    assert found.low < 0 < found.high
    assert "skipped questions" in pair.sentence
    low, high = fieldscore.score(runs[favoured], file).interval("exact")
    assert low < fieldscore.score(runs[favoured], gold, WITH_ROWS)["exact"] < high


def test_intervals_cover_and_equal_runs_are_seldom_called_different(tmp_path):
    trials = Trials(Pair(RUNS, [{"id": id, "gold": each} for id, each in GOLD.items()], SCHEMA, 120), tmp_path)
    found = [trials.accuracy(seed) for seed in range(12)]
    for key in ("difference covered", "difference covered halfway", "scores covered"):
        assert sum(each[key] for each in found) >= 11
    assert abs(sum(each["error of difference"] for each in found)) / 12 < 2
    assert 0 < sum(trials.false_verdicts(0, 150, 20)) <= 9


@pytest.mark.parametrize("seed", range(6))
def test_a_row_that_one_run_repeats_is_not_mistaken_for_its_twin(file, label, seed):
    gold = {id: rows_of(id, "nut") for id in GOLD}
    runs = {"old": {id: rows_of(id) if at < 9 else gold[id] for at, id in enumerate(gold)}, "new": gold}
    label(gold, runs, WITH_ROWS, seed=seed)
    assert sum(each["field"].startswith("rows") for each in compared(file, runs).fixed) == 9 * 2


def test_a_later_runs_interval_allows_for_mistakes_that_the_sample_missed(file, label):
    gold = gold_of(300)
    runs = {"old": run_of(gold, 0.96, 1), "new": run_of(gold, 0.98, 2)}
    asked = {each.id for each in label(gold, runs, SCHEMA)}
    spoilt = [id for id in gold if id not in asked][:60]
    runs = {"old": runs["old"], "later": runs["new"] | {id: runs["new"][id] | {"a": "other"} for id in spoilt}}
    old, later = (fieldscore.score(run, gold, SCHEMA)["exact"] for run in runs.values())
    found = compared(file, runs)["exact"]
    assert found.low < later - old < 0 < found.difference
