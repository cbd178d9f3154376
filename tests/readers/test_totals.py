"""Rows of totals: left out of gold if they are labelled, asked about if in doubt, and never left out of predictions."""

import json

import pandas as pd
import pytest

import fieldscore
from fieldscore import InputError, InputWarning
from tests.readers.samples import quiet_score, workbook
from tests.readers.test_sheet_layouts import HEAD, LINES, items

BOLT, NUT = ("Bolt", 1, 10), ("Nut", 2, 20)
FIRST = f"{HEAD}a,Bolt,1,10\na,Nut,2,20\n"
TWO = {"a": items(BOLT, NUT), "b": items(("Pin", 1, 12.35), ("Cap", 4, 7.2))}
VENDORS = {"vendor": "text", "total": "number"}


def assert_gold_is(path, truth, schema=LINES, score=quiet_score, **options):
    assert score(truth, path, schema, **options).summary() == fieldscore.score(truth, truth, schema).summary()


def two_cases(row, label):
    first, second, last = (
        row.format(id=case, label=label, qty=qty, sum=amount)
        for case, qty, amount in (("a", 3, 30), ("b", 5, 19.55), ("", 8, 49.55))
    )
    return f"{FIRST}{first}\nb,Pin,1,12.35\nb,Cap,4,7.2\n{second}\n{last}\n"


ROWS = ["{id},{label},,{sum}", ",{label},{qty},{sum}", "{label},,,{sum}"]


@pytest.mark.parametrize("label", ["Total", "Total amount", "Gesamtsumme", "小計", "Итого:"])
@pytest.mark.parametrize("row", ROWS)
def test_labelled_totals_are_left_out_of_gold(save, label, row):
    with pytest.warns(InputWarning, match=r"gold\.csv:4: this row of totals.* 2 more.*--total-rows keep"):
        assert_gold_is(save("gold.csv", two_cases(row, label)), TWO, score=fieldscore.score)


@pytest.mark.parametrize("label", ["Kokku", ""])
@pytest.mark.parametrize("row", ROWS)
def test_sums_with_no_label_are_asked_about(save, label, row):
    path = save("gold.csv", two_cases(row, label))
    with pytest.raises(InputError, match=r"gold\.csv:4: this row holds the sum.*--total-rows skip\."):
        fieldscore.score(TWO, path, LINES)
    assert_gold_is(path, TWO, total_rows="skip")


def test_freight_that_equals_a_sum_is_asked_about_and_can_be_kept_beside_a_total(save):
    path = save("gold.csv", f"{FIRST}a,Freight,,30\na,Total,,60\n")
    truth = {"a": items(BOLT, NUT, ("Freight", None, 30))}
    with pytest.raises(InputError, match=r"gold\.csv:4: .*To score it, add --total-rows skip-labelled"):
        fieldscore.score(truth, path, LINES)
    assert_gold_is(path, truth, total_rows="skip-labelled")


@pytest.mark.parametrize("item", [("Total", 1, 45), ("Total", None, 45), ("Total", 3, 30)])
@pytest.mark.parametrize("at", [0, 2])
def test_an_item_that_may_really_be_called_total_is_asked_about(save, item, at):
    rows = [BOLT, NUT]
    rows.insert(at, item)
    path = save("gold.xlsx", workbook(Gold=[HEAD.strip().split(","), *(["a", *row] for row in rows)]))
    with pytest.raises(InputError, match=rf'gold\.xlsx:{at + 2}: this row is labelled "Total".*--total-rows keep'):
        fieldscore.score({"a": {}}, path, LINES)
    assert_gold_is(path, {"a": items(*rows)}, total_rows="keep")
    assert_gold_is(path, {"a": items(BOLT, NUT)}, total_rows="skip-labelled")


@pytest.mark.parametrize(
    "last", [("Cap", 1, 30), ("Cap", 3, 30), ("Total Care soap", 1, 30), ("Freight", None, 31), (None, 3, 7)]
)
@pytest.mark.parametrize("own_id", ["a", ""])
def test_an_ordinary_item_is_scored(save, last, own_id):
    rows = "".join(f"{own_id},{name or ''},{qty or ''},{amount}\n" for name, qty, amount in (NUT, last))
    assert_gold_is(save("gold.csv", f"{HEAD}a,Bolt,1,10\n{rows}"), {"a": items(BOLT, NUT, last)})


@pytest.mark.parametrize("vendors", [("Shell", "BP", "Esso"), ("Shell", "Total", "Esso"), ("Shell", "BP", "Total SE")])
def test_ordinary_cases_are_scored(save, vendors):
    cases = [{"vendor": vendor, "total": 10 * at} for at, vendor in enumerate(vendors, 1)]
    frame = pd.DataFrame(cases, pd.Index(list("xyz"), name="id"))
    assert_gold_is(save("ids.csv", frame.to_csv()), dict(zip("xyz", cases, strict=True)), VENDORS)
    assert_gold_is(save("bare.csv", frame.to_csv(index=False)), cases, VENDORS)


def test_a_total_below_cases(save):
    cases = "id;vendor;total\nd1;Total;1.200,50\nd2;Acme;30,25\n"
    truth = {"d1": {"vendor": "Total", "total": 1200.5}, "d2": {"vendor": "Acme", "total": 30.25}}
    for row in ("Summe;;1.230,75", ";Summe;1.230,75", "Summe;;1.231"):
        with pytest.warns(InputWarning, match="row of totals"):
            assert_gold_is(save("gold.csv", cases + row), truth, VENDORS, fieldscore.score)
    for row in ("Kokku;;1.230,75", ";;1.230,75", "Total;Total SE;5"):
        with pytest.raises(InputError, match=r"gold\.csv:4: .*--total-rows"):
            fieldscore.score(truth, path := save("gold.csv", cases + row), VENDORS)
        assert_gold_is(path, truth, VENDORS, total_rows="skip")


def test_a_spreadsheets_own_subtotals(save):
    rows = "R1,Bolt,1,10\nR1,Nut,2,20\nR1 Total,,,30\nR2,Pin,1,4\nR2 Total,,,4\nGrand Total,,,34\n"
    with pytest.warns(InputWarning, match="row of totals"):
        truth = {"R1": TWO["a"], "R2": items(("Pin", 1, 4))}
        assert_gold_is(save("gold.csv", HEAD + rows), truth, score=fieldscore.score)


def test_a_case_keeps_its_own_number_from_its_total_but_not_from_the_sheets(save):
    rows = "a,Bolt,1,10,\na,Nut,2,20,\na,Total,,30,30\nb,Pin,1,12.35,\nb,Cap,4,7.2,\n,Total,,49.55,30\n"
    truth, schema = TWO | {"a": TWO["a"] | {"total": 30}}, LINES | {"total": "number"}
    assert_gold_is(save("gold.csv", f"{HEAD.strip()},total\n{rows}"), truth, schema, total_rows="skip-labelled")


@pytest.mark.parametrize("total_rows", [None, "skip"])
@pytest.mark.parametrize("row", ["a,Total,,30", ",Total,,30", "a,Freight,,30"])
def test_a_total_that_a_model_invents_counts_against_it(save, row, total_rows):
    gold, answer = {"a": TWO["a"]}, {"a": items(BOLT, NUT, (row.split(",")[1], None, 30))}
    result = quiet_score(save("run.csv", FIRST + row), gold, LINES, total_rows=total_rows)
    assert result["exact"] < 1 and result.summary() == quiet_score(answer, gold, LINES).summary()


def test_a_total_below_predictions_is_refused_and_not_dropped(save):
    path = save("run.csv", "id,vendor,total\nx,Shell,10\ny,BP,20\nTotal,,30\n")
    with pytest.raises(InputError, match=r'run\.csv:4: no case has the id "Total"'):
        fieldscore.score(path, {"x": {}, "y": {}}, VENDORS)


def docubench_tables(shared):
    """Each list of flat line items in the labels."""
    for path in sorted((shared / "theirs/docubench/labels").glob("*.json")):
        for rows in json.loads(path.read_text(encoding="utf-8")).values():
            if isinstance(rows, list) and rows and all(isinstance(row, dict) for row in rows):
                yield [{key: each for key, each in row.items() if not isinstance(each, list | dict)} for row in rows]


@pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
def test_docubenchs_line_items_score_in_a_sheet_as_they_do_in_json(shared, save):
    tables = list(docubench_tables(shared))
    for rows in tables:
        truth, names = {"a": {"lines": rows}}, list({key: None for row in rows for key in row})
        sheet = [["id", *(f"lines[].{name}" for name in names)], *(["a", *map(row.get, names)] for row in rows)]
        schema = fieldscore.infer_schema([{"lines": rows}])
        result = fieldscore.score(truth, save("gold.xlsx", workbook(Gold=sheet)), schema, coerce=True)
        assert (result["exact"], result["row_invented"]) == (1, 0)
    assert len(tables) > 50
