"""What `Labelling` asks, and the gold that the answers make."""

import json
import random
from collections import Counter
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldscore import InputError, InputWarning, Labelling, score

FLAT = {"name": "text", "total": "number"}
LINE = {"item": "text", "qty": "number", "price": "number"}
TABLE = {"total": "number", "lines": {"type": "list[record]", "fields": LINE}}
ALL = 100_000
MEASURES = ("exact", "hallucination", "miss")


def flat(count, wrong=()):
    return {f"d{at}": {"name": f"N{at}", "total": -1 if at in wrong else at} for at in range(count)}


def table(*rows):
    return {"d": {"total": 1, "lines": [dict(zip(LINE, row, strict=True)) for row in rows]}}


def opened(file, runs, schema=FLAT, **options):
    return Labelling(file, [{"id": id} for id in next(iter(runs.values()))], runs, schema, **options)


def assert_as_full_gold(file, gold, runs, schema):
    for run in runs.values():
        ours, full = score(run, file), score(run, gold, schema)
        assert [ours[name] for name in MEASURES] == pytest.approx([full[name] for name in MEASURES])


def test_every_dispute_is_asked_with_some_others(label, file):
    gold, runs = flat(2000), {"a": flat(2000, range(200)), "b": flat(2000, range(200, 300))}
    asked = label(gold, runs, FLAT)
    kinds = Counter(question.answers["a"] != question.answers["b"] for question in asked)
    assert kinds == {True: 300, False: pytest.approx(300 * 3 / 7, abs=1)}
    assert_as_full_gold(file, gold, runs, FLAT)


def test_answers_that_match_under_the_rules_are_no_dispute(file):
    runs = {"a": {"d": {"name": "ACME Ltd.", "total": 1}}, "b": {"d": {"name": "acme ltd", "total": 2}}}
    candidates = {question.field: question.candidates for question in opened(file, runs)}
    assert (len(candidates["name"]), sorted(candidates["total"])) == (1, [1, 2])


def test_the_order_of_candidates_says_nothing_of_their_runs(file):
    job = opened(file, {"a": flat(200), "b": flat(200, range(200))}, seed=3)
    firsts = [question.candidates[0] == -1 for question in job if question.field == "total"]
    assert 70 < sum(firsts) < 130


def test_a_budget_is_kept_and_a_larger_one_asks_only_what_is_new(label):
    gold, runs = flat(500), {"a": flat(500, range(200)), "b": flat(500)}
    first, again, more = (label(gold, runs, FLAT, budget=budget) for budget in (60, 60, 100))
    assert (len(first), len(again), len(more)) == (60, 0, 40)
    assert len({(question.id, question.address) for question in first + more}) == 100


def test_a_score_can_be_had_after_the_first_few_questions(label, file):
    gold, runs = flat(500), {"a": flat(500, range(200)), "b": flat(500)}
    label(gold, runs, FLAT, stop=2)
    assert score(runs["a"], file)["exact"] == pytest.approx(0.8)


def test_questions_come_document_by_document(label):
    schema = {f"f{at}": "number" for at in range(40)}
    gold = {f"d{at}": dict.fromkeys(schema, 1) for at in range(10)}
    asked = label(gold, {"a": gold, "b": {id: dict.fromkeys(schema, 2) for id in gold}}, schema)
    assert len(asked) == 400 and len(list(groupby(question.id for question in asked))) <= 51


def test_a_new_run_adds_its_own_disputes_and_keeps_the_labels(label, file):
    gold, a, b, c = flat(400), flat(400, range(60)), flat(400), flat(400, range(30, 120))
    first = {(question.id, question.address) for question in label(gold, {"a": a, "b": b}, FLAT)}
    second = label(gold, {"b": b, "c": c}, FLAT)
    assert first.isdisjoint((question.id, question.address) for question in second) and len(second) <= 61
    assert_as_full_gold(file, gold, {"a": a, "b": b, "c": c}, FLAT)


def test_a_lone_run_is_asked_about_what_is_unsure_or_not_in_the_document(file):
    documents = [{"id": at, "state": f"From N{at}, for {1000 + at}"} for at in range(400)]
    run = [
        {
            "name": f"N{at}" if at >= 20 else "Nobody",
            "total": {"value": 1000 + at, "confidence": 0.3 if at < 30 else 0.9},
        }
        for at in range(400)
    ]
    asked = {(int(each.id), each.field) for each in Labelling(file, documents, {"a": run}, FLAT, budget=130)}
    assert asked > {(at, "name") for at in range(20)} | {(at, "total") for at in range(30)}


def test_a_row_that_one_run_lacks_is_one_question_and_lists_are_counted(label, file):
    nut, bolt, pin, tax = ("Nut", 1, 5), ("Bolt", 2, 7), ("Pin", 3, 9), ("Tax", 8, 20)
    gold, runs = table(nut, bolt, pin), {"a": table(bolt, nut), "b": table(("Nut", 4, 5), tax)}
    asked = {question.address: question for question in label(gold, runs, TABLE)}
    assert asked["lines[0]"].answers == {"a": dict(zip(LINE, bolt, strict=True)), "b": None}
    assert (asked["lines[2]"].kind, asked["lines (count)"].answers) == ("row", {"a": 2, "b": 2})
    assert (asked["lines[1].qty"].field, asked["lines[1].qty"].row) == ("lines[].qty", {"item": "Nut", "price": 5})
    assert_as_full_gold(file, gold, runs, TABLE)
    assert score(table(nut, bolt), file)["exact"] == pytest.approx(0.7)


def test_rows_with_little_in_common_may_both_be_real(label, file):
    gold, runs = table(("Nut", 1, 5), ("Bolt", 1, 7)), {"a": table(("Nut", 1, 5)), "b": table(("Bolt", 1, 7))}
    assert [len(each.candidates) for each in label(gold, runs, TABLE) if each.kind == "row"] == [2]
    assert_as_full_gold(file, gold, runs, TABLE)


@pytest.mark.parametrize("rows", [[], [("Nut", 1, 5), ("Bolt", 2, 7)]])
def test_a_list_that_every_run_left_empty_is_counted(label, file, rows):
    runs = {"a": table(), "b": table()}
    label(table(*rows), runs, TABLE)
    assert_as_full_gold(file, table(*rows), runs, TABLE)


def test_a_list_whose_rows_are_all_invented_is_null(label, file):
    runs = {"a": table(("Nut", 1, 5)), "b": table()}
    label(table(), runs, TABLE)
    assert_as_full_gold(file, table(), runs, TABLE)


def test_a_failed_case_is_disputed_throughout(label, file):
    gold = table(("Nut", 1, 5)) | {"e": {"total": 2}}
    runs = {"a": gold, "b": {"d": "I cannot help.", "e": {"total": 2}}}
    label(gold, runs, TABLE)
    assert_as_full_gold(file, gold, runs, TABLE)


SHAPES = {
    "seller": {"type": "record", "fields": {"name": "text", "paid": "boolean"}},
    "tags": "list[text]",
    "fees": "map[number]",
    "extra": "any",
    "grid": "list[list[number]]",
    "boxes": {"type": "list[record]", "fields": {"id": "text", "size": "text", "parts": TABLE["lines"]}},
}
PART = {"item": "Nut", "qty": 1, "price": 5}
RICH = {
    "seller": {"name": "Åsa", "paid": False},
    "tags": ["a", "b"],
    "fees": {"late": 1, "value": 2},
    "extra": {"rooms": [{"area": 3}], "notes": ["x", "y"]},
    "grid": [[1, 2], [3, 4]],
    "boxes": [{"id": "A", "size": "S", "parts": [PART, {"item": "Pin", "qty": 2, "price": 3}]}],
}
POOR = {
    "seller": {"name": "Asa", "paid": True},
    "tags": ["a"],
    "fees": {"late": 3, "rush": 9},
    "extra": {"notes": ["x", "z"]},
    "grid": [[3, 4]],
    "boxes": [{"id": "A", "size": "S", "parts": [PART | {"qty": 9}]}, {"id": "B", "size": "L", "parts": [PART]}],
}


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("truth", [RICH, POOR])
def test_every_shape_of_field_comes_through(label, file, truth, whole):
    runs = {"a": {"d": RICH}, "b": {"d": POOR}}
    label({"d": truth}, runs, SHAPES, whole=whole)
    assert_as_full_gold(file, {"d": truth}, runs, SHAPES)


@settings(max_examples=25)
@given(st.integers(0, 10_000))
def test_whole_documents_give_the_scores_of_full_gold(label, file, seed):
    rng = random.Random(seed)
    file.unlink(missing_ok=True)
    rows = [(f"Item {at}", at, 100 + at) for at in range(rng.randint(0, 6))]

    def run():
        kept = [tuple(rng.choice([cell] * 5 + [None]) if at else cell for at, cell in enumerate(row)) for row in rows]
        return table(*rng.sample([*kept, ("Tax", 50, 500)], rng.randint(0, len(rows))))

    runs = {"a": run(), "b": run(), "c": run()}
    label(table(*rows), runs, TABLE, whole=True)
    assert_as_full_gold(file, table(*rows), runs, TABLE)


def test_unfinished_documents_are_left_out_of_whole_gold(label, file):
    gold, runs = flat(10), {"a": flat(10, range(10))}
    label(gold, runs, FLAT, whole=True, stop=7)
    result = score(runs["a"], file)
    assert (result["cases"], result["exact"], result["case_exact"]) == (3, 0.5, 0)


@pytest.mark.parametrize(
    ("kind", "typed", "gold"),
    [("number", "$1,250.50", 1250.5), ("date", "5 March 2024", "2024-03-05"), ("list[text]", "a; b", ["a", "b"])],
)
def test_typed_text_is_read_as_its_type(file, kind, typed, gold):
    opened(file, {"a": {"d": {"f": None}}}, {"f": kind}).next().settle(typed)
    assert score({"d": {"f": gold}}, file)["exact"] == 1


@pytest.mark.parametrize(("kind", "typed"), [("number", "many"), ("date", "03/04/2024"), ("number", {"a": 1})])
def test_a_value_that_cannot_be_read_is_refused_and_not_saved(file, kind, typed):
    job = opened(file, {"a": {"d": {"f": None}}}, {"f": kind})
    with pytest.raises(InputError):
        job.next().settle(typed)
    assert job.progress["done"] == 0


def test_two_different_answers_can_both_be_right(file):
    runs = {"a": {"d": {"f": "the Rhine"}}, "b": {"d": {"f": "Rhine river"}}}
    opened(file, runs, {"f": "text"}).next().settle({"value": "the Rhine", "alternatives": ["Rhine river"]})
    assert [score(run, file)["exact"] for run in runs.values()] == [1, 1]


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("spaces", lambda each: {"name": " ".join(each["name"])}),
        ("coerce", lambda each: {"total": f"${each['total']}"}),
    ],
)
def test_an_option_that_forgives_many_disputes_is_offered_once(file, name, spoil):
    runs = {"a": flat(200), "b": {id: each | spoil(each) for id, each in flat(200).items()}}
    with pytest.warns(InputWarning, match="200 disputes are only in"):
        job = opened(file, runs)
    assert [(offer.name, offer.disputes) for offer in job.offers] == [(name, 200)]
    job.decide(name, accept=True)
    for question in job:
        question.settle(flat(200)[question.id][question.field])
    assert (job.progress["done"], opened(file, runs).offers) == (50, [])
    assert score(runs["b"], file, coerce=name == "coerce")["exact"] == 1


def test_cases_prints_the_labels_as_gold_that_scores_alike(label, file, cli, tmp_path):
    gold, runs = flat(300), {"a": flat(300, range(40)), "b": flat(300, range(20, 90))}
    label(gold, runs, FLAT, budget=70)
    (tmp_path / "gold.jsonl").write_text(printed := cli("cases", file).out)
    assert [json.loads(line)["id"] for line in printed.splitlines()] == list(gold)
    ours, theirs = score(runs["a"], file), score(runs["a"], tmp_path / "gold.jsonl")
    assert (ours.summary(), ours.interval("exact")) == (theirs.summary(), theirs.interval("exact"))
