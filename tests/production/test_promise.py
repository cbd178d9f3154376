"""Ways in which a promise could be broken with nobody noticing."""

import csv
import json
import random

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import fieldscore
from fieldscore import InputError
from tests.production.test_routing_and_audit import GOOD, LINES, RIGHT, Batch, lines, sure

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
FORM = dict.fromkeys("abcdefghij", "number")


def routed(folder, policy, predictions, cases, **arguments):
    documents = [{"id": str(at), **case} for at, case in enumerate(cases)]
    answers = [{"id": str(at), "prediction": each} for at, each in enumerate(predictions)]
    done = fieldscore.route(answers, documents, policy, out=folder / "routed.jsonl", **arguments)
    return done, [line["prediction"] for line in lines(folder / "routed.jsonl")]


def sparse_forms(count, value_error, null_error):
    """One field in ten has a value, and the model is equally sure of everything."""
    rng, predictions, cases = random.Random(0), [], []
    for at in range(count):
        answers = {name: 1 if name == "abcdefghij"[at % 10] else None for name in FORM}
        gold = {
            name: 2 if rng.random() < (value_error if each else null_error) else each for name, each in answers.items()
        }
        predictions.append({name: sure(each) for name, each in answers.items()})
        cases.append({"gold": gold})
    return predictions, cases


def test_easy_nulls_do_not_pay_for_wrong_values():
    run = sparse_forms(600, 0.23, 0)
    result = fieldscore.score(*run, FORM)
    assert result["exact"] > 0.97
    found = result.threshold(0.05)
    assert (found.threshold, found.value_threshold, found.null_threshold, found.coverage) == (None, None, 0.99, 0.9)
    assert "Review all values" in found.message
    summary = fieldscore.calibrate(*run, FORM, max_error=0.05).summary()
    assert summary["value_coverage"] == 0 and summary["null_coverage"] > 0.8


def test_easy_values_do_not_pay_for_wrong_nulls():
    predictions = [{name: sure(None if name == "a" else 1) for name in FORM}] * 600
    cases = [dict.fromkeys(FORM, 1) | {"a": 1 if at % 8 == 0 else None} for at in range(600)]
    found = fieldscore.score(predictions, cases, FORM).threshold(0.05)
    assert (found.threshold, found.value_threshold, found.null_threshold) == (None, 0.99, None)
    assert fieldscore.calibrate(predictions, cases, FORM, max_error=0.05).summary()["null_coverage"] == 0


def test_blank_documents_do_not_pay_for_wrong_ones():
    predictions = [{"a": sure(None if at % 10 else 1)} for at in range(1000)]
    cases = [{"a": None if at % 10 else 1 + (at % 40 == 0)} for at in range(1000)]
    found = fieldscore.score(predictions, cases, {"a": "number"}).threshold(0.05, unit="document")
    assert (found.value_threshold, found.coverage, found.error) == (None, 0.9, 0)


def test_a_field_far_over_the_target_goes_to_review(tmp_path):
    schema = {f"f{at}": "number" for at in range(20)} | {"iban": "number"}
    predictions = [dict.fromkeys(schema, sure(1))] * 400
    cases = [dict.fromkeys(schema, 1) | {"iban": 1 + (at % 5 < 2)} for at in range(400)]
    found = fieldscore.score(predictions, cases, schema).threshold(0.05)
    assert [(each.field, each.review) for each in found.fields_over_target] == [("iban", ["value"])]
    assert (found.coverage, found.error) == (20 / 21, 0)
    fieldscore.calibrate(predictions, cases, schema, max_error=0.05, out=tmp_path / "policy.json")
    _, [answers] = routed(tmp_path, tmp_path / "policy.json", predictions[:1], [{}])
    assert not answers["iban"]["accept"] and answers["f0"]["accept"]


def test_weights_count():
    predictions = [dict.fromkeys(FORM, sure(1))] * 600
    cases = [dict.fromkeys(FORM, 1) | {"a": 1 + (at % 12 == 0)} for at in range(600)]
    heavy = {"matching": {"a": {"weight": 100}}}
    assert fieldscore.score(predictions, cases, FORM).threshold(0.05).coverage == 1
    assert fieldscore.score(predictions, cases, FORM, **heavy).threshold(0.05).coverage == 0
    assert fieldscore.calibrate(predictions, cases, FORM, max_error=0.05, **heavy).summary()["coverage"] < 0.1


INVOICE = {"number": "text", "total": "number", "po": "text"}


def invoice(at):
    gold = {"number": f"INV-{at:04}", "total": 100 + at, "po": f"PO-{at:04}" if at % 2 else None}
    return {name: sure(each) for name, each in gold.items()}, {"state": " ".join(map(str, gold.values())), "gold": gold}


@pytest.fixture(scope="module")
def policy():
    return fieldscore.calibrate(*zip(*map(invoice, range(300)), strict=True), INVOICE, max_error=0.05)


def test_what_the_labels_never_showed_goes_to_review(policy, tmp_path):
    answers, case = invoice(2)
    batch = [
        (answers, case),
        (answers | {"total": sure(None), "po": sure("PO-0002")}, case),
        (dict.fromkeys(INVOICE, sure(None)), case),
        ({}, case),
        (answers, {"state": " \n"}),
        (answers, {}),
    ]
    _, found = routed(tmp_path, policy, *zip(*batch, strict=True))
    accepted = [[name for name in INVOICE if each[name]["accept"]] for each in found]
    assert accepted == [list(INVOICE), ["number"], [], [], [], []]
    (tmp_path / "documents").mkdir()
    assert routed(tmp_path, policy, [answers], [{}], documents=tmp_path / "documents")[0].accepted == 0


def test_copies_of_a_document_are_one_document(tmp_path):
    predictions, cases = zip(*[invoice(at % 12) for at in range(300)], strict=True)
    with pytest.raises(InputError, match="12 labelled documents"):
        fieldscore.calibrate(predictions, cases, INVOICE, max_error=0.02)
    for at, case in enumerate(cases):
        (tmp_path / f"{at}.txt").write_text(case["state"])
    from_files = [{"id": at, "gold": case["gold"]} for at, case in enumerate(cases)]
    for result in (
        fieldscore.score(predictions, cases, INVOICE),
        fieldscore.score(predictions, from_files, INVOICE, documents=tmp_path),
    ):
        assert result.interval("exact")[0] == pytest.approx(0.05 ** (1 / 12))
        assert result.threshold(0.02).coverage == 0


def chat(model, answers):
    return {"model": model, "choices": [{"message": {"role": "assistant", "content": json.dumps(answers)}}]}


@pytest.mark.parametrize(
    "record",
    [
        lambda model, answers: {"prediction": answers, "run": {"model": model}},
        lambda model, answers: {"prediction": answers, "model": model},
        lambda model, answers: answers | {"model": model},
        lambda model, answers: {"prediction": chat(model, answers)},
        chat,
    ],
)
def test_another_models_answers_are_refused(record, tmp_path):
    predictions, cases = zip(*map(invoice, range(80)), strict=True)
    path, out = tmp_path / "policy.json", tmp_path / "routed.jsonl"
    fieldscore.calibrate([record("large", each) for each in predictions], cases, INVOICE, max_error=0.1, out=path)
    assert fieldscore.route([record("large", predictions[1])], cases[1:2], path, out=out).accepted
    with pytest.raises(InputError, match=r'"small".*"large"'):
        fieldscore.route([record("small", predictions[1])], cases[1:2], path, out=out)


def orders(seed, count, kept=1.0, sizes=(2, 12), has_text=True):
    rng, predictions, cases = random.Random(seed), [], []
    for _ in range(count):
        rows = [
            {"sku": f"K{rng.randrange(1000, 9999)}", "qty": rng.randrange(1, 9)} for _ in range(rng.randint(*sizes))
        ]
        text = "Order\n" + "\n".join(f"{row['sku']} x {row['qty']}" for row in rows)
        predictions.append({"lines": [row | {"confidence": 0.9} for row in rows[: round(len(rows) * kept)]]})
        cases.append({"state": text if has_text else None, "gold": {"lines": rows}})
    return predictions, cases


@pytest.mark.parametrize("unit", ["field", "document"])
@pytest.mark.parametrize("has_text", [True, False])
def test_lists_that_lost_half_their_rows_go_to_review(unit, has_text, tmp_path):
    policy = fieldscore.calibrate(*orders(0, 200, has_text=has_text), {"lines": LINES}, max_error=0.05, unit=unit)
    assert routed(tmp_path, policy, *orders(1, 100, has_text=has_text))[0].accepted_documents > 80
    assert routed(tmp_path, policy, *orders(1, 100, 0.5, has_text=has_text))[0].accepted == 0
    if has_text:
        assert routed(tmp_path, policy, *orders(1, 1, 0.5, (8, 8)))[0].accepted == 0
        assert routed(tmp_path, policy, *orders(1, 100, sizes=(2, 4)))[0].accepted_documents > 80


SHAPES = {
    "type": "object",
    "properties": {
        "amount": {"anyOf": [{"type": "number"}, {"type": "string"}]},
        "Due Date": {"type": "string", "format": "date"},
        "parent": {"$ref": "#"},
    },
}
_AMOUNTS = st.sampled_from([None, 12.5, "12.50", "see note", "$1,200"])
_RECORDS = st.recursive(
    st.none(),
    lambda inner: st.fixed_dictionaries(
        {"amount": _AMOUNTS, "Due Date": st.sampled_from([None, "2024-03-05"]), "parent": inner}
    ),
    max_leaves=3,
).filter(bool)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(answer=_RECORDS, golds=st.tuples(_RECORDS, _RECORDS), coerce=st.booleans())
def test_gold_never_changes_how_an_answer_is_read_or_what_its_signals_are(answer, golds, coerce):
    from fieldscore.core.answers.reader import AnswerReader
    from fieldscore.core.base.options import Options
    from fieldscore.core.inputs.runs import open_run
    from fieldscore.production.signals import with_signals

    def read(gold, needs_gold=True):
        options, cases = Options(coerce=coerce), [{"state": "12.50, see note", "gold": gold}]
        [(case, prediction)] = open_run([answer], cases, fieldscore.Schema(SHAPES), options, needs_gold=needs_gold)
        found = with_signals(case, AnswerReader(options).read(case.schema, prediction))
        return [(each.field.definition(), each.answer, each.signals) for each in found]

    assert read(golds[0]) == read(golds[1]) == read({}, needs_gold=False)


def test_a_union_does_not_show_calibrate_where_the_gold_is_text():
    cases = [{"amount": "see note" if at % 7 == 0 else 5} for at in range(400)]
    assert (
        fieldscore.calibrate([{"amount": sure(5)}] * 400, cases, SHAPES, max_error=0.02).summary()["value_coverage"]
        == 0
    )


def test_an_audit_weighs_values_and_nulls_apart(tmp_path):
    batch = Batch(tmp_path, sparse_forms(1000, 0, 0)[0], FORM, sample=400)
    assert sum(row["answer"] == "1" for row in batch.rows()) == 200
    found = batch.audit(
        lambda row: {"correction": "2"} if row["answer"] == "1" and int(row["document"]) % 4 == 0 else RIGHT
    )
    assert found.status == "broken" and found.error < 0.04
    assert found.value_interval[0] < 0.25 < found.value_interval[1] and found.null_error == 0
    assert batch.audit(lambda row: RIGHT).status == "held"


def test_a_field_far_over_the_target_breaks_the_promise(tmp_path):
    schema = {f"f{at}": "number" for at in range(30)}
    batch = Batch(tmp_path, [dict.fromkeys(schema, sure(1))] * 200, schema, sample=1500)
    found = batch.audit(lambda row: {"correction": "2"} if row["field"] == "f0" and int(row["document"]) % 2 else RIGHT)
    assert found.interval[1] < 0.05 and found.status == "broken"
    assert [each.field for each in found.fields_over_target] == ["f0"] and "f0" in found.message


@pytest.mark.parametrize("unit", ["field", "document"])
@pytest.mark.parametrize("skipped", [{}, None], ids=["blank", "deleted"])
def test_skipped_rows_never_make_a_promise_hold(unit, skipped, tmp_path):
    batch = Batch(tmp_path, [GOOD] * 400, unit=unit, sample=300)
    found = batch.audit(lambda row: RIGHT if int(row["document"]) % 4 else skipped)
    assert found.status == "too few to tell" and found.interval[1] > 0.2 and found.skipped > 50
    first = {row["key"] for row in batch.rows()[: 200 if unit == "field" else 600]}
    assert batch.audit(lambda row: RIGHT if row["key"] in first else skipped).status == "held"


def reopened(batch, corrections, thousands):
    """The sheet after a spreadsheet has read its CSV file, making a number of whatever looks like one."""

    def guessed(cell):
        digits = (cell or "").replace(thousands, "")
        return f"{float(digits):g}" if digits.replace(".", "", 1).isdecimal() else cell

    rows = [row | {"correction": corrections.get(row["field"])} for row in batch.rows()]
    with batch.csv.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([rows[0], *(map(guessed, row.values()) for row in rows)])
    fieldscore.audit(batch.out, batch.documents, batch.policy, batch.csv, out=batch.corrected)
    return {name: each["value"] for name, each in lines(batch.corrected)[0]["prediction"].items()}


def test_a_correction_that_a_spreadsheet_may_have_changed_is_asked_about(tmp_path):
    batch = Batch(tmp_path, [GOOD])
    for corrections, thousands in (({"name": "008799"}, ","), ({"total": "2.081"}, ".")):
        with pytest.raises(InputError, match="may have changed it"):
            reopened(batch, corrections, thousands)
    found = reopened(batch, {"name": '{"value": "008799"}', "total": "2081"}, ",")
    assert (found["name"], found["total"]) == ("008799", 2081)
    batch.documents[0]["state"] = "Account 8799"
    assert reopened(batch, {"name": "8799"}, ",")["name"] == "8799"


def test_a_workbook_that_holds_a_code_as_a_number_is_asked_about(tmp_path):
    batch = Batch(tmp_path, [{"name": "x"}], {"name": "text"})
    book = openpyxl.load_workbook(batch.sheet)
    book.active["E2"] = 8799
    book.save(batch.sheet)
    with pytest.raises(InputError, match="may have changed it"):
        fieldscore.audit(batch.out, batch.documents, batch.policy, batch.sheet)


def test_right_is_right_for_a_choice_that_the_matching_accepts(tmp_path):
    options = {"choices": ["NY", "CA"], "aliases": {"NY": ["New York"]}}
    fields = {"one": {"type": "text", "options": options}, "many": {"type": "list[text]", "options": options}}
    batch = Batch(tmp_path, [{"one": "New York", "many": ["CA", "New York"]}], fields)
    assert (batch.audit(lambda row: RIGHT).reviewed, lines(batch.gold)[0]["gold"]["one"]["value"]) == (2, "NY")


def test_text_like_an_escape_of_the_workbook_format_survives(tmp_path):
    batch = Batch(tmp_path, [{"name": "line_x000D_end _x005F_"}], {"name": "text"})
    assert fieldscore.audit(batch.out, batch.documents, batch.policy, batch.sheet).to_review == 1
    with xlsxwriter.Workbook(tmp_path / "saved.xlsx") as book:  # With shared strings, as Excel saves it.
        sheet, [row] = book.add_worksheet(), batch.rows()
        sheet.write_row(0, 0, ["answer", "verdict", "correction", "key"])
        sheet.write_row(1, 0, ["line_x000D_end _x005F_", "right", "", row["key"]])
    assert fieldscore.audit(batch.out, batch.documents, batch.policy, tmp_path / "saved.xlsx").reviewed == 1
