"""`audit` gives the same for the page's file as for a sheet that is filled in alike."""

import json
from dataclasses import replace

import pytest

import fieldscore
from fieldscore import InputError, InputWarning
from fieldscore.labelling.reviewing import Reviewing
from tests.production.test_routing_and_audit import GOOD, LINES, RIGHT, UNSURE, Batch, lines, sure
from tests.production.test_stored_files import CASES, OLD, POLICY, predictions

NESTED = {"type": "list", "item_type": "record", "fields": {"sku": "text", "parts": LINES}}
FIELDS = {"name": "text", "total": "number", "due": "date", "fees": "map[number]", "lines": NESTED}
PARTS = [{"sku": sure("p"), "qty": sure(1)}, {"sku": sure("q"), "qty": sure(None)}]
WHOLE = GOOD | {"fees": {"late": sure(5), "post": sure(2)}, "lines": [{"sku": sure("a"), "parts": PARTS}]}
ANSWERS = [WHOLE, WHOLE | UNSURE, WHOLE, "I cannot say.", WHOLE | {"lines": None, "fees": None, "total": "ten"}] * 4
ROWS = [{"sku": "z", "parts": [{"sku": "y", "qty": 3}]}]
TYPED = {"name": "Oak", "total": 7, "due": "2020-01-02", "fees": {"late": 1}, "lines": ROWS, "sku": "b", "qty": 9}


def opened(batch, name="review.labels", **arguments):
    return Reviewing(batch.out.with_name(name), batch.documents, batch.out, batch.policy, **arguments)


def audited(batch, *names, **arguments):
    files = [batch.out.with_name(name) for name in names or ["review.labels"]]
    return fieldscore.audit(batch.out, batch.documents, batch.policy, files, **arguments)


def confirm(question):
    question.settle(question.answers["model"])


def work(job, stop):
    """Answer in every way that the page allows, and return the same as cells of the sheet."""
    cells = {}
    for at, question in zip(range(stop), job, strict=False):
        answer, typed = question.answers["model"], TYPED.get(question.address.rpartition(".")[2], 4)
        if at % 11 in (1, 5, 8):
            {1: question.skip, 5: question.unclear, 8: lambda: None}[at % 11]()
        elif at % 7 == 2 or answer == "ten":
            question.settle(typed)
            cells[question.id, question.address] = {"correction": typed if type(typed) is str else json.dumps(typed)}
        elif answer is None or (at % 7 == 4 and question.kind != "count"):
            question.settle(None)
            cells[question.id, question.address] = {"verdict": "should be null"}
        else:
            confirm(question)
            cells[question.id, question.address] = RIGHT
    return cells


@pytest.mark.parametrize(("unit", "sample"), [("field", 40), ("document", 5)])
@pytest.mark.parametrize("stop", [45, 1000])
def test_the_file_gives_what_the_sheet_gives(tmp_path, unit, sample, stop):
    batch = Batch(tmp_path, ANSWERS, FIELDS, unit, sample=sample)
    with opened(batch) as job:
        cells, asked = work(job, stop), list(job.topics)
    for is_sample in (True, False):
        part = [(row["document"], row["field"]) for row in batch.rows() if (row["why"] == "sample") == is_sample]
        assert [key for key in asked if key in part] == part
    assert len(asked) == len(batch.rows())
    expected = batch.audit(lambda row: cells.get((row["document"], row["field"])))
    assert expected.checked > 0 < expected.corrected
    out, gold = tmp_path / "out.jsonl", tmp_path / "checked.jsonl"
    assert audited(batch, out=out, gold=gold) == expected == audited(batch, "filled.csv", "review.labels")
    assert (lines(out), lines(gold)) == (lines(batch.corrected), lines(batch.gold))
    assert fieldscore.score(out, gold)["fields"] > 20


def test_accepted_answers_do_not_come_first_or_move_the_figures_one_by_one(tmp_path):
    batch = Batch(tmp_path, [GOOD, UNSURE] * 20)
    with opened(batch) as job:
        before, seen = job.standing(), set()
        for _, question in zip(range(9), job, strict=False):
            confirm(question)
            seen.add(int(question.id) % 2)
        assert (seen, job.standing()) == ({0, 1}, before)
        confirm(job.next())
        assert job.standing()["estimates"][0]["value"] == 0


def test_a_question_says_which_row_or_entry_it_is_about(tmp_path):
    with opened(Batch(tmp_path, [WHOLE], FIELDS)) as job:
        rows = {address: topic.row for (_, address), topic in job.topics.items()}
    assert rows["lines[0].parts (count)"] == {"sku": "a"}
    assert rows["lines[0].parts[1].qty"] == {"sku": "q"}
    assert rows['fees["late"]'] == {"(key)": "late"}


def test_a_typed_value_that_matches_is_right(tmp_path):
    batch = Batch(tmp_path, [GOOD])
    with opened(batch, date_order="dmy") as job:
        for question in job:
            question.settle({"name": "ACME", "total": "$12.50", "due": "05/03/2024"}[question.field])
    assert (audited(batch).checked, audited(batch).wrong) == (3, 0)


def test_of_several_right_values_one_is_kept(tmp_path):
    batch = Batch(tmp_path, [UNSURE])
    with opened(batch) as job:
        job.next().settle({"value": "Oak", "alternatives": ["Acme"]})
        job.next().settle({"value": 1, "alternatives": [2]})
    assert audited(batch, out=batch.corrected).corrected == 1
    assert [each["value"] for each in lines(batch.corrected)[0]["prediction"].values()] == ["Acme", 1, "2024-03-05"]


def test_a_sheet_and_a_file_share_the_work_and_must_agree(tmp_path):
    batch = Batch(tmp_path, [UNSURE])
    with opened(batch) as job:
        job.next().settle("Oak")
    batch.audit(lambda row: None if row["field"] == "name" else RIGHT)
    assert audited(batch, "review.labels", "filled.csv").reviewed == 3
    batch.audit(lambda row: RIGHT)
    with pytest.raises(InputError, match=r"marked otherwise at .*filled.csv"):
        audited(batch, "review.labels", "filled.csv")


def test_the_file_remembers_a_sample_that_route_did_not_draw(tmp_path):
    batch = Batch(tmp_path, [GOOD] * 200, sample=12)
    expected = [(row["document"], row["field"]) for row in batch.rows()]
    batch.sheet = None
    batch.route()
    with opened(batch, "default.labels") as job:
        assert len(job.topics) == 500
    opened(batch, sample=12).close()
    with opened(batch) as job:
        assert list(job.topics) == expected
        list(map(confirm, job))
    assert (audited(batch).sampled, audited(batch).checked) == (12, 12)
    with pytest.raises(InputError, match="sample of 12 already"):
        opened(batch, sample=5)
    with opened(batch, sample=30) as job:
        assert job.progress == {"planned": 30, "done": 12, "skipped": 0}


@pytest.mark.parametrize("use", [opened, audited])
def test_another_batch_or_policy_is_refused(tmp_path, use):
    batch = Batch(tmp_path, [GOOD] * 3)
    opened(batch).close()
    policy, batch.policy = batch.policy, replace(batch.policy, thresholds={"value": 0.8, "null": 0.9})
    with pytest.raises(InputError, match="another policy"):
        use(batch)
    batch.policy, batch.predictions[2]["prediction"] = policy, GOOD | {"total": sure(1)}
    batch.route()
    with pytest.raises(InputError, match="another batch"):
        use(batch)


def test_a_changed_document_is_asked_about_again(tmp_path):
    batch = Batch(tmp_path, [GOOD] * 3)
    with opened(batch) as job:
        list(map(confirm, job))
    batch.documents[1]["state"] = "Oak owes nothing"
    with pytest.raises(InputError, match="1 document changed"):
        audited(batch)
    with pytest.warns(InputWarning, match="1 document changed"), opened(batch) as job:
        assert audited(batch).checked == 6
        assert [question.id for question in job] == ["001"] * 3


def test_no_output_replaces_the_file(tmp_path):
    batch = Batch(tmp_path, [GOOD])
    opened(batch).close()
    for output in ("out", "gold"):
        with pytest.raises(InputError, match="one of the inputs"):
            audited(batch, **{output: tmp_path / "review.labels"})
    with pytest.raises(InputError, match="so it is kept"):
        fieldscore.route(batch.predictions, batch.documents, batch.policy, out=tmp_path / "review.labels")


@pytest.mark.parametrize(("value", "status"), [(1, "held"), (2, "broken")])
def test_an_early_verdict_takes_more_than_the_audit_asks(tmp_path, value, status):
    batch = Batch(tmp_path, [{"total": sure(1)}] * 300, {"total": "number"})
    with opened(batch) as job:
        while not job.standing()["is_settled"]:
            for _ in range(10):
                job.next().settle(value)
        assert status in job.standing()["sentence"]
        assert audited(batch).status == status
        assert job.progress["done"] in (range(140, 200) if status == "held" else [10])
        for question in job:
            question.settle(1)
        assert job.standing()["sentence"] == audited(batch).message


@pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
def test_a_routed_file_of_version_1(tmp_path):
    truth = {case["id"]: case for case in lines(OLD / "corrected.jsonl")}
    with Reviewing(path := tmp_path / "review.labels", CASES, OLD / "routed.jsonl", POLICY) as job:
        for question in job:
            value = truth[question.id]["prediction"]
            if question.kind == "count":
                confirm(question)
                continue
            for step in question.address.replace('["late"]', "[0].value").replace("[", ".").replace("]", "").split("."):
                value = value[int(step) if step.isdecimal() else step]
            question.settle(value["value"])
    found = fieldscore.audit(OLD / "routed.jsonl", CASES, POLICY, path, out=tmp_path / "fixed.jsonl")
    assert found == fieldscore.audit(OLD / "routed.jsonl", CASES, POLICY, OLD / "review.xlsx")
    assert predictions(tmp_path / "fixed.jsonl") == predictions(OLD / "corrected.jsonl")


@pytest.mark.parametrize(
    ("field", "value"),
    [("map[number]", {"a": 1, "b": 2}), ("any", {"a": 1, "b": 2}), ("any", {"a": [1, 2]}), ("any", [{"x": 1}, 2])],
)
@pytest.mark.parametrize(("nulls", "exact"), [(1, 2 / 3), (2, 1 / 3)])
def test_an_entry_that_should_be_null_comes_through_as_gold(tmp_path, field, value, nulls, exact):
    batch = Batch(tmp_path, [{"f": value, "g": "x"}], {"f": field, "g": "text"})
    wrong = [row["field"] for row in batch.rows() if row["why"] == "unsure"][:nulls]
    batch.audit(lambda row: {"verdict": "should be null"} if row["field"] in wrong else RIGHT)
    assert fieldscore.score(batch.predictions, batch.gold)["exact"] == pytest.approx(exact)
    assert fieldscore.score(batch.corrected, batch.gold)["exact"] == 1
