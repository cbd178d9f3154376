"""Sheets as their owners lay them out: formats, merges, stacked headers and odd cells."""

import datetime as dt

import pandas as pd
import pytest
import xlsxwriter
from openpyxl.utils.datetime import MAC_EPOCH

import fieldscore
from fieldscore import InputError, InputWarning
from tests.readers.samples import quiet_score, workbook

LINES = {"lines": {"type": "list[record]", "fields": {"name": "text", "qty": "number", "amount": "number"}}}
HEAD = "id,lines[].name,lines[].qty,lines[].amount\n"
VENDOR = {"vendor": {"type": "record", "fields": {"name": "text", "city": "text"}}, "total": "number"}
ACME = {"a": {"vendor": {"name": "Acme", "city": "Oslo"}, "total": 5}}


def items(*rows):
    return {"lines": [dict(zip(("name", "qty", "amount"), row, strict=True)) for row in rows]}


def assert_reads_as(path, truth, schema, score=quiet_score, **options):
    """As gold and as predictions."""
    clean = fieldscore.score(truth, truth, schema, **options).summary()
    assert score(truth, path, schema, **options).summary() == clean
    assert score(path, truth, schema, **options).summary() == clean


def merged(rows, *ranges):
    book = workbook(Gold=rows)
    for each in ranges:
        book["Gold"].merge_cells(each)
    return book


def test_text_is_as_it_shows_and_other_types_as_they_are_stored(save):
    day = dt.date(2024, 3, 5)
    book = workbook(Gold=[["id", "code", "version", "n", "month", "day", "note"], [7, 417, 3.1, 3.14159, day, day]])
    for cell, pattern in zip(
        book["Gold"][2], ['"D"00', '"INV-"00000', "0.00", "0.00", "mmm-yy", "mmm-yy"], strict=False
    ):
        cell.number_format = pattern
    book["Gold"]["G2"] = "a_x000D_\nb"
    case = {
        "code": "INV-00417",
        "version": "3.10",
        "n": 3.14159,
        "month": "Mar-24",
        "day": "2024-03-05",
        "note": "a\nb",
    }
    path, schema = save("gold.xlsx", book), dict.fromkeys(case, "text") | {"n": "number", "day": "date"}
    assert_reads_as(path, {"D07": case}, schema)
    inferred = fieldscore.infer_schema(path).fields
    assert (inferred["code"].type, inferred["n"].type, inferred["day"].type) == ("text", "number", "date")


def test_a_serial_is_a_date_in_either_date_system(save):
    schema, truth = {"day": "date", "at": "datetime"}, [{"day": "2024-03-05", "at": "2024-03-05T18:00:00"}]
    assert_reads_as(save("a.xlsx", workbook(Gold=[["day", "at"], [45356, 45356.75]])), truth, schema)
    book = workbook(Gold=[["day", "at"], [43894, 43894.75]])
    book.epoch = MAC_EPOCH
    assert_reads_as(save("b.xlsx", book), truth, schema)
    with pytest.warns(InputWarning, match="count of days"):
        assert_reads_as(save("c.csv", "day,at\n45356,45356.75\n"), truth, schema, fieldscore.score)


def test_a_merged_cell_fills_all_that_it_covers(save):
    book = merged([["id", "x", "y"], ["a", "same"], ["b"], ["c", "1", "2"], [None]], "B2:C3", "A4:A5", "B4:B5")
    truth = {"a": {"x": "same", "y": "same"}, "b": {"x": "same", "y": "same"}, "c": {"x": "1", "y": "2"}}
    assert_reads_as(save("gold.xlsx", book), truth, {"x": "text", "y": "text"})


def test_an_item_merged_over_two_rows_is_one(save):
    rows = [HEAD.strip().split(","), ["a", "Bolt", 1, 10], ["a"], ["a", "Nut", 2, 20], ["a", None, 5, 7]]
    path = save("gold.xlsx", merged(rows, "B2:B3", "C2:C3", "D2:D3", "B4:B5"))
    assert_reads_as(path, {"a": items(("Bolt", 1, 10), ("Nut", 2, 20), ("Nut", 5, 7))}, LINES)


@pytest.mark.parametrize(
    "header",
    [
        "id,Vendor,,Total\n,Name,City,",
        "Report\n,Vendor,Vendor,Amounts\nid,name,city,total",
        "id,vendor,vendor,total\nid,name,city,total",
    ],
)
def test_two_rows_of_header_in_a_csv_file(save, header):
    assert_reads_as(save("gold.csv", f"{header}\na,Acme,Oslo,5\n"), ACME, VENDOR)


def test_two_rows_of_header_in_a_workbook(save, tmp_path):
    rows = [["id", "vendor", None, "total"], [None, "name", "city", None], ["a", "Acme", "Oslo", 5]]
    path = save("gold.xlsx", merged(rows, "A1:A2", "B1:C1", "D1:D2"))
    assert_reads_as(path, ACME, VENDOR)
    assert fieldscore.infer_schema(path).to_dict() == fieldscore.Schema(VENDOR).to_dict()
    columns = pd.MultiIndex.from_tuples([("vendor", "name"), ("vendor", "city"), ("total", "")])
    frame = pd.DataFrame([["Acme", "Oslo", 5]], pd.Index(["a"], name="id"), columns)
    frame.to_csv(tmp_path / "frame.csv")
    assert_reads_as(tmp_path / "frame.csv", ACME, VENDOR)
    for engine in ("openpyxl", "xlsxwriter"):
        frame.to_excel(tmp_path / "frame.xlsx", engine=engine)
        assert_reads_as(tmp_path / "frame.xlsx", ACME, VENDOR)


def test_a_first_case_that_holds_a_fields_name_is_no_header(save):
    path = save("gold.csv", "id,kind,notes\na,total,gold\n")
    assert quiet_score({"a": {"kind": "total"}}, path, {"kind": "text"})["exact"] == 1


def test_what_pandas_makes_of_codes_levels_and_gaps(tmp_path):
    truth = {"a": {"zip": "10115", "version": "2.0"}, "b": {}}
    frame = pd.DataFrame({"id": ["a", "b"], "zip": [10115, None], "version": ["2.0", None]})
    frame.to_csv(tmp_path / "gold.csv", index=False)
    with pytest.warns(InputWarning, match="read as 417"):
        assert_reads_as(tmp_path / "gold.csv", truth, {"zip": "text", "version": "text"}, fieldscore.score)
    columns = pd.MultiIndex.from_tuples([("vendor", "name"), ("vendor", "city"), ("total", "")])
    index = pd.MultiIndex.from_tuples([("a", 1)], names=["id", "page"])
    assert quiet_score(ACME, pd.DataFrame([["Acme", "Oslo", 5]], index, columns), VENDOR)["exact"] == 1
    assert quiet_score([{"n": pd.NA}], [{"n": pd.NaT}], {"n": "number"})["exact"] == 1
    assert quiet_score(pd.Series(['{"n": 1}', float("nan")]), [{"n": 1}] * 2, {"n": "number"})["failed"] == 0.5


def test_a_column_of_replies_beside_errors_that_are_none(save):
    path = save("run.csv", 'id,response,error\na,"{""n"": 1}",False\nb,"{""n"": 1}",timeout\n')
    assert quiet_score(path, {"a": {"n": 1}, "b": {"n": 1}}, {"n": "number"})["exact"] == 0.5


def test_hidden_rows_are_read_and_named(save):
    book = workbook(Gold=[["n"], [1], [5]])
    book["Gold"].row_dimensions[3].hidden = True
    with pytest.warns(InputWarning, match=r"gold\.xlsx:3: this row is hidden"):
        assert_reads_as(save("gold.xlsx", book), [{"n": 1}, {"n": 5}], {"n": "number"}, fieldscore.score)


@pytest.mark.parametrize(
    ("kind", "cells", "option", "values"),
    [
        ("number", "12,50 1,200 3,400", {"decimal": "."}, [12.5, 1200, 3400]),
        ("number", "12.50 1.200 3.400", {"decimal": ","}, [12.5, 1200, 3400]),
        ("number", "0,5 2.125", {"decimal": "."}, [0.5, 2.125]),
        (
            "date",
            "13/01/2024 01/02/2024 01/03/2024 01/04/2024",
            {"date_order": "mdy"},
            ["2024-01-13", "2024-01-02", "2024-01-03", "2024-01-04"],
        ),
    ],
)
def test_one_odd_cell_settles_nothing_and_a_flag_wins(save, kind, cells, option, values):
    path = save("sheet.tsv", "id\tv\n" + "".join(f"d{at}\t{cell}\n" for at, cell in enumerate(cells.split())))
    truth, schema = {f"d{at}": {"v": value} for at, value in enumerate(values)}, {"v": kind}
    for sides in ((truth, path), (path, truth)):
        with pytest.raises(InputError, match=r"too few other cells.*Add --d"):
            fieldscore.score(*sides, schema)
    with pytest.warns(InputWarning, match="written otherwise"):
        assert_reads_as(path, truth, schema, fieldscore.score, **option)


@pytest.mark.parametrize(
    "error", ["#REF!", "#N/A", "#BEZUG!", "#¡VALOR!", "#ДЕЛ/0!", "#ARVO!", "#NÁZEV?", "#I/T", "Err:502", "########"]
)
def test_an_error_value_is_no_gold(save, error):
    path = save("gold.csv", f"id,name\na,#1 Foods\nb,{error}\n")
    truth = {"a": {"name": "#1 Foods"}, "b": {}}
    with pytest.raises(InputError, match=r"gold\.csv:3: .*has the error"):
        fieldscore.score(truth, path, {"name": "text"})
    assert quiet_score(truth, path, {"name": "text"}, null_words=[error])["exact"] == 1


def test_the_zero_of_a_formula_that_was_never_calculated(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "gold.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["typed", "given", "left"])
        sheet.write_row(1, 0, [0, None, "=1+1"])
        sheet.write_formula(1, 1, "=1+1", None, 2)
    schema = {"typed": "number", "given": "number"}
    assert quiet_score([{"typed": 0, "given": 2}], tmp_path / "gold.xlsx", schema)["exact"] == 1
    with pytest.raises(InputError, match="never calculated"):
        fieldscore.score([{}], tmp_path / "gold.xlsx", {"left": "number"})
