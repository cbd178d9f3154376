import csv
import json
import warnings
from dataclasses import dataclass

import numpy as np
import openpyxl
import pytest

import fieldscore
from fieldscore import InputError, Schema
from fieldscore.production.policy import Policy
from fieldscore.production.promise import estimate_error
from fieldscore.production.review import sheet as review_sheet

FIELDS = {"name": "text", "total": "number", "due": "date"}
LINES = {"type": "list", "item_type": "record", "fields": {"sku": "text", "qty": "number"}}


@dataclass(frozen=True, kw_only=True, repr=False)
class Trusting(Policy):
    """Takes the model's confidence for the chance, so that each test says what is accepted."""

    def weigh(self, each):
        return each.answer.confidence or 0.0, None


def sure(value):
    return {"value": value, "confidence": 0.99}


class Batch:
    def __init__(self, folder, answers, fields=FIELDS, unit="field", **arguments):
        self.policy = Trusting(max_error=0.05, thresholds={"value": 0.9, "null": 0.9}, schema=Schema(fields), unit=unit)
        self.documents = [
            {"id": f"{at:03}", "state": "Acme owes 12.50 by 5 Mar 2024" + "." * at} for at in range(len(answers))
        ]
        self.predictions = [{"id": f"{at:03}", "prediction": each} for at, each in enumerate(answers)]
        self.out, self.sheet, self.csv = folder / "routed.jsonl", folder / "review.xlsx", folder / "filled.csv"
        self.corrected, self.gold = folder / "corrected.jsonl", folder / "gold.jsonl"
        self.done = self.route(**arguments)

    def route(self, **arguments):
        return fieldscore.route(
            self.predictions, self.documents, self.policy, out=self.out, review=self.sheet, **arguments
        )

    def rows(self):
        header, *rows = openpyxl.load_workbook(self.sheet).active.values
        return [dict(zip(header, row, strict=True)) for row in rows]

    def audit(self, fill, delimiter=",", **arguments):
        """Saved as CSV, in the opposite order, and without the rows for which `fill` gives None."""
        rows = [(row, fill(row)) for row in self.rows()]
        with self.csv.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, review_sheet.ReviewRow._fields[::-1], delimiter=delimiter)
            writer.writeheader()
            writer.writerows(row | said for row, said in rows[::-1] if said is not None)
        files = {"out": self.corrected, "gold": self.gold}
        return fieldscore.audit(self.out, self.documents, self.policy, self.csv, **files, **arguments)


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


RIGHT = {"verdict": "right"}
GOOD = {"name": sure("Acme"), "total": sure(12.5), "due": sure("2024-03-05")}
UNSURE = {"name": "Acme", "total": 12.5, "due": "2024-03-05"}


def test_answers_are_accepted_or_put_in_the_sheet_with_their_passage(tmp_path):
    batch = Batch(tmp_path, [GOOD | {"total": 12.5}, "I cannot say."], sample=1)
    first, second = lines(batch.out)
    assert first["prediction"]["name"] == {"value": "Acme", "confidence": 0.99, "accept": True, "grounded": True}
    assert first["prediction"]["total"]["accept"] is False
    assert "error" in second
    rows = batch.rows()
    assert [row["why"].partition(":")[0] for row in rows] == ["sample", "unsure", *["failed"] * 3]
    assert rows[1]["passage"] == "Acme owes «12.50» by 5 Mar 2024"
    assert fieldscore.score(batch.out, [UNSURE | {"id": "000"}, UNSURE | {"id": "001"}], FIELDS)["exact"] == 0.5


def test_text_stays_text(tmp_path):
    batch = Batch(tmp_path, [GOOD | {"name": name} for name in ("=1+1", "#REF!", "a\x00b\ud800")], sample=0)
    cells = openpyxl.load_workbook(batch.sheet).active["C"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=1+1", "s"), ("#REF!", "s"), ("a b ", "s")]
    assert batch.audit(lambda row: RIGHT).reviewed == 3


def test_a_sheet_is_replaced_only_until_somebody_works_on_it(tmp_path):
    batch = Batch(tmp_path, [UNSURE])
    batch.route()
    book = openpyxl.load_workbook(batch.sheet)
    book.active["E3"] = 13
    book.save(batch.sheet)
    with pytest.raises(InputError, match="so it is kept"):
        batch.route()
    assert fieldscore.audit(batch.out, batch.documents, batch.policy, batch.sheet).corrected == 1


def test_a_long_review_goes_on_in_more_workbooks(tmp_path, monkeypatch):
    monkeypatch.setattr(review_sheet, "ROWS_IN_A_FILE", 4)
    batch = Batch(tmp_path, [UNSURE] * 3)
    assert [openpyxl.load_workbook(name).active.max_row - 1 for name in batch.done.sheets] == [4, 4, 1]


def test_the_sample_follows_the_seed(tmp_path):
    samples = [[row["key"] for row in Batch(tmp_path, [GOOD] * 20, sample=9, seed=seed).rows()] for seed in (1, 1, 2)]
    assert samples[0] == samples[1] != samples[2]
    assert len(set(samples[0])) == 9


@pytest.mark.parametrize(("mistakes", "status"), [(0, "held"), (10, "too few to tell"), (40, "broken")])
def test_the_three_outcomes(tmp_path, mistakes, status):
    batch = Batch(tmp_path, [{"total": sure(1)}] * 200, {"total": "number"})
    found = batch.audit(lambda row: {"correction": 2} if int(row["document"]) < mistakes else RIGHT)
    assert (found.status, found.error) == (status, pytest.approx(mistakes / 200))


def test_blank_rows_are_unchecked_and_weigh_nothing(tmp_path):
    batch = Batch(tmp_path, [GOOD] * 100)
    found = batch.audit(lambda row: RIGHT if row["field"] != "total" else {})
    assert (found.status, found.checked) == ("too few to tell", 200)
    assert found.interval[1] > 1 / 3

    def fill(row):
        return RIGHT if row["field"] != "total" else {"correction": 1} if row["document"] < "010" else None

    assert batch.audit(fill).interval[1] > 1 / 3
    assert lines(batch.gold)[0]["checked"] == {"name": 1, "total": 0.1, "due": 1}
    assert fieldscore.score(batch.predictions, batch.gold)["fields"] == 210


def test_whole_documents_are_sampled(tmp_path):
    batch = Batch(tmp_path, [GOOD] * 20 + [GOOD | {"total": 1}], unit="document", sample=5)
    assert (batch.done.sampled, batch.done.to_review) == (15, 3)
    first = batch.rows()[0]["document"]
    found = batch.audit(lambda row: {"verdict": "null"} if row["document"] == first else RIGHT)
    assert (found.checked, found.wrong, found.corrected) == (5, 1, 3)
    assert {chance for case in lines(batch.gold) for chance in case["checked"].values()} == {0.25, 1}


@pytest.mark.parametrize("delimiter", ",;\t")
def test_corrections_are_read_as_cells_are(tmp_path, delimiter):
    batch = Batch(tmp_path, [UNSURE])
    typed = {
        "name": {"verdict": "Should be null "},
        "total": {"correction": "$1,200.50"},
        "due": {"correction": "03/04/2024"},
    }
    with pytest.raises(InputError, match="--date-order"):
        batch.audit(lambda row: typed[row["field"]], delimiter)
    batch.audit(lambda row: typed[row["field"]], delimiter, date_order="dmy")
    values = [each["value"] for each in lines(batch.corrected)[0]["prediction"].values()]
    assert values == [None, 1200.5, "2024-04-03"]


@pytest.mark.parametrize(
    ("field", "said", "problem"),
    [
        ("name", {"verdict": "x"}, "is not known"),
        ("name", {"verdict": "wrong"}, "no correction"),
        ("name", {"correction": "ok"}, "may be a remark"),
        ("name", {"verdict": "right", "correction": "Other"}, "correction that differs"),
        ("total", {"verdict": "right", "answer": "13"}, "now holds"),
        ("total", {"correction": "about ten"}, "has type number"),
        ("total", {"verdict": "right", "key": "v1-00"}, "not of this batch"),
        ("total", {"verdict": "right", "key": ""}, "no key"),
    ],
)
def test_a_doubtful_row_is_refused_with_its_place(tmp_path, field, said, problem):
    with pytest.raises(InputError, match=rf"filled.csv:2: .*{problem}"):
        Batch(tmp_path, [UNSURE]).audit(lambda row: said if row["field"] == field else None)


def test_partly_checked_line_items_score_where_they_stood(tmp_path):
    items = [{"sku": "a", "qty": 2}, {}, {"sku": "b", "qty": 1}, {"sku": "c", "qty": 1}]
    batch = Batch(tmp_path, [{"lines": items}], {"lines": LINES})
    typed = {"lines[2].qty": {"correction": "2"}, "lines[3].sku": RIGHT}
    batch.audit(lambda row: typed.get(row["field"]))
    assert set(lines(batch.gold)[0]["checked"]) == set(typed)
    for run, exact in ((batch.predictions, 0.6), (batch.out, 0.6), (batch.corrected, 1)):
        result = fieldscore.score(run, batch.gold)
        assert (result["fields"], result["exact"]) == (2, exact)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("map[number]", {"a": 1, "b": 2}),
        ("map[number]", None),
        ("any", {"a": [1, {"b": "x"}]}),
        ("any", None),
        ("list[text]", ["a", "b"]),
        ("list[list[number]]", [[1], [2, 3]]),
        ({"type": "tuple", "items": ["number", "text"]}, [1, "a"]),
        ({"type": "record", "fields": {"value": "number", "unit": "text"}}, {"value": 1, "unit": "m"}),
        (LINES, None),
    ],
)
def test_every_shape_comes_through(tmp_path, field, value):
    fields, answer = {"f": field, "g": "text"}, {"f": value, "g": "x"}
    batch = Batch(tmp_path, [answer], fields)
    assert fieldscore.score(batch.out, [answer | {"id": "000"}], fields)["exact"] == 1
    batch.audit(lambda row: RIGHT)
    assert [fieldscore.score(run, batch.gold)["exact"] for run in (batch.predictions, batch.corrected)] == [
        1,
        1,
    ]
    batch.audit(lambda row: RIGHT if row["field"] == "g" else None)
    assert fieldscore.score(batch.predictions, batch.gold)["fields"] == 1


def test_the_command_exits_with_1_when_the_promise_is_broken(tmp_path, cli, jsonl):
    batch = Batch(tmp_path, [GOOD] * 30)
    batch.audit(lambda row: {"verdict": "null"})
    batch.policy.save(policy := tmp_path / "policy.json")
    run = cli("audit", jsonl("documents.jsonl", batch.documents), batch.out, batch.csv, "--policy", policy)
    assert (run.status, "The promise is broken" in run.out) == (1, True)
    run = cli("audit", jsonl("fewer.jsonl", batch.documents[1:]), batch.out, batch.csv, "--policy", policy)
    assert (run.status, "not those that were routed" in run.err) == (2, True)


def test_the_interval_covers_errors_that_cluster_by_document():
    rng, document, covered = np.random.default_rng(0), np.arange(150).repeat(6), 0
    for _ in range(300):
        wrong = rng.random(900) < np.where(rng.random(150) < 0.08, 0.5, 0.01)[document]
        chance = np.tile([1, 0.3], 450)
        seen = rng.random(900) < chance
        _, (low, high) = estimate_error(wrong[seen], 1 / chance[seen], document[seen], 0.95)
        covered += low <= 0.08 * 0.5 + 0.92 * 0.01 <= high
    assert covered >= 0.93 * 300


def test_gold_joins_a_batch_of_which_some_documents_were_never_checked(tmp_path):
    batch = Batch(tmp_path, [{"fees": {"a": 1, "b": 2, "c": 3}}] * 2, {"fees": "map[number]"})
    batch.audit(lambda row: {"correction": "5"} if (row["document"], row["field"]) == ("001", 'fees["b"]') else None)
    before, after = (fieldscore.score(run, batch.gold) for run in (batch.predictions, batch.corrected))
    assert (before["fields"], before["exact"], after["fields"], after["exact"]) == (1, 0, 1, 1)


def two_of_three(tmp_path, **arguments):
    """Every answer is right, but each document has a third item."""
    items = [{"sku": sure("a"), "qty": sure(1)}, {}, {"sku": sure("b"), "qty": sure(2)}]
    return Batch(tmp_path, [{"order": {"lines": items}}] * 100, ORDER, **arguments)


ORDER = {"order": {"type": "record", "fields": {"lines": LINES}}}
COUNT = "order.lines (count)"


@pytest.mark.parametrize(
    ("unit", "sample", "error"), [("field", 500, 1 / 3), ("field", 200, 1 / 3), ("document", 80, 1)]
)
def test_line_items_that_were_left_out_break_the_promise(tmp_path, unit, sample, error):
    batch = two_of_three(tmp_path, unit=unit, sample=sample)
    assert {row["answer"] for row in batch.rows() if row["field"] == COUNT} == {"2"}
    assert batch.audit(lambda row: RIGHT).status == "held"
    found = batch.audit(lambda row: {"correction": 3} if row["field"] == COUNT else RIGHT)
    assert (found.status, found.error, found.corrected) == ("broken", pytest.approx(error), 0)
    assert found.left_out == found.counted > 0
    assert fieldscore.score(batch.corrected, batch.gold)["miss"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("unit", ["field", "document"])
def test_no_promise_holds_for_lists_that_nobody_counted(tmp_path, unit):
    batch = two_of_three(tmp_path, unit=unit)
    found = batch.audit(lambda row: None if row["field"] == COUNT else RIGHT)
    assert (found.status, found.interval[1]) == ("too few to tell", 1)
    with pytest.raises(InputError, match="is no count"):
        batch.audit(lambda row: {"correction": 2.5} if row["field"] == COUNT else None)


def test_documents_checked_in_one_field_are_not_all_wrong(tmp_path):
    batch = Batch(tmp_path, [GOOD] * 100, unit="document")
    said = {"000": {"correction": 1}, "001": {"correction": 1}}
    found = batch.audit(lambda row: said.get(row["document"], RIGHT) if row["field"] == "total" else {})
    assert (found.status, found.error, found.interval[1]) == ("too few to tell", pytest.approx(0.02), 1)


def test_marking_only_the_mistakes_breaks_no_promise_that_holds(tmp_path):
    batch = Batch(tmp_path, [{"total": sure(1)}] * 200, {"total": "number"})
    keys = [row["key"] for row in batch.rows()]
    found = batch.audit(lambda row: {"correction": 2} if row["key"] in keys[49::50] else {})
    assert (found.status, found.error, found.checked) == ("too few to tell", pytest.approx(0.02), 4)
    assert batch.audit(lambda row: {"correction": 2} if row["key"] in keys[:10] else {}).status == "broken"


@pytest.mark.parametrize("verdict", ["right", ""])
@pytest.mark.parametrize(
    ("kind", "answer", "cell", "is_typed_over"),
    [
        ("text", "Müller GmbH", "Meier AG", True),
        ("text", "東京商事", "大阪商事", True),
        ("text", "Acme", "Oak", True),
        ("text", "INV-1001", "INV-1002", True),
        ("text", "00417", "00418", True),
        ("text", "Acme", "", True),
        ("text", None, "12", True),
        ("list[text]", ["a", "b"], '["a"]', True),
        ("number", 12.5, "null", True),
        ("number", -12.5, "12.5", True),
        ("date", "2024-03-05", "6 Mar 2024", True),
        ("boolean", True, "FALSE", True),
        ("text", "00417", "417", False),
        ("text", "1234567890123456", "1.23457E+15", False),
        ("text", "Łódź 東京", "Lódz ??", False),
        ("text", "3-4", "04-Mar", False),
        ("text", "March 5, 2024", "05-Mar-24", False),
        ("text", "+44 20 7946", "#NAME?", False),
        ("text", "two\r\nlines", "two\nlines", False),
        ("number", 12.5, "12,5", False),
        ("number", 12.5, "12. Mai", False),
        ("number", 1 / 3, "0.333333333", False),
        ("datetime", "2024-03-05T10:30:15", "3/5/2024 10:30", False),
        ("time", "21:30:00", "9:30:00 PM", False),
        ("boolean", True, "WAHR", False),
    ],
)
def test_typing_over_an_answer_is_told_from_a_spreadsheets_respelling(
    tmp_path, verdict, kind, answer, cell, is_typed_over
):
    batch = Batch(tmp_path, [{"f": answer}], {"f": kind})
    if is_typed_over:
        with pytest.raises(InputError, match="now holds"):
            batch.audit(lambda row: {"verdict": verdict, "answer": cell, "correction": ""})
    else:
        with warnings.catch_warnings(action="ignore"):
            assert batch.audit(lambda row: {"verdict": verdict, "answer": cell}).reviewed == bool(verdict)


def test_documents_may_come_in_a_sheet_that_has_no_column_for_the_fields(tmp_path):
    batch = Batch(tmp_path, [GOOD | {"total": 12.5}] * 2)
    expected = batch.rows()
    batch.documents = tmp_path / "documents.csv"
    batch.documents.write_text(
        "ID;State;Due\n" + "".join(f"00{n};Acme owes 12.50 by 5 Mar 2024{'.' * n};x\n" for n in (0, 1))
    )
    batch.route()
    assert batch.rows() == expected
    assert batch.audit(lambda row: RIGHT).checked == 4


def test_only_a_models_own_answers_are_routed_or_learnt_from(tmp_path):
    batch = Batch(tmp_path, [GOOD] * 3)
    batch.audit(lambda row: RIGHT)
    with pytest.raises(InputError, match="corrected already"):
        fieldscore.calibrate(batch.corrected, batch.gold, max_error=0.05)
    with pytest.raises(InputError, match="routed already"):
        fieldscore.route(batch.out, batch.documents, batch.policy, out=tmp_path / "again.jsonl")


def test_the_next_policy_knows_of_the_line_items_that_were_left_out(tmp_path):
    batch = two_of_three(tmp_path, sample=400)
    batch.audit(lambda row: {"correction": 3} if row["field"] == COUNT else RIGHT)
    assert fieldscore.calibrate(batch.predictions, batch.gold, max_error=0.1).threshold is None
    found = fieldscore.calibrate(batch.predictions, batch.gold, max_error=0.5).summary()
    assert found["error"] == pytest.approx(1 / 3)


def test_the_next_policy_knows_of_documents_that_were_checked_up_to_their_first_mistake(tmp_path):
    batch = Batch(tmp_path, [GOOD] * 300, unit="document")

    def fill(row):
        return RIGHT if int(row["document"]) % 3 else {"correction": "Oak"} if row["field"] == "name" else {}

    assert batch.audit(fill).status == "broken"
    assert fieldscore.calibrate(batch.predictions, batch.gold, max_error=0.05, unit="document").threshold is None


def test_no_schema_is_inferred_from_documents(tmp_path):
    policy, out = Trusting(max_error=0.05, thresholds={"value": 0.9, "null": 0.9}), tmp_path / "routed.jsonl"
    with pytest.raises(InputError, match='has no "fields"'):
        fieldscore.route([GOOD], [{"state": "Acme", "name": "scan 1"}], policy, out=out)
    assert fieldscore.route([GOOD], iter([{"state": "Acme", "fields": FIELDS}]), policy, out=out).accepted == 3
