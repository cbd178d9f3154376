"""Gold and schemas as people save them. Each gives the clean file's result, signature included, or names its cause."""

import csv
import io
import json
import re
import unicodedata
import warnings
import zipfile

import pytest
import yaml

import fieldscore
from fieldscore import InputError, InputWarning
from tests.readers.samples import CLEAN, CSV, RECORDS, SCHEMA, excel_rows, quiet_score, workbook

HEAD, BODY = CSV.split("\n", 1)


def resaved(text=CSV, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


def column(name, *cells):
    rows = list(csv.reader(io.StringIO(CSV)))
    for row, cell in zip(rows[1:], cells, strict=False):
        row[rows[0].index(name)] = cell
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


WAYS = {
    "clean": CSV,
    "byte-order mark": "\ufeff" + CSV,
    "CRLF": CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "no last line end": CSV.rstrip(),
    "semicolons": resaved(delimiter=";"),
    "tabs": resaved(delimiter="\t"),
    "Excel's sep line": "sep=;\n" + resaved(delimiter=";"),
    "all quoted": resaved(quoting=csv.QUOTE_ALL),
    "spaces after commas": CSV.replace(",", ", ").replace(",  Inc", ", Inc"),
    "trailing commas": CSV.replace("\n", ",\n"),
    "title rows": "Invoices, with their total\nExported:,2024-12-01\n\n" + CSV,
    "title that is a field's name": "Total\n" + CSV,
    "empty rows": f"\n{HEAD}\n,,,,,,,,\n{BODY}\n \n,,,,,,,,\n",
    "header repeated": CSV.replace("1003,", f"{HEAD}\n1003,"),
    "header in capitals": f"{HEAD.upper()}\n{BODY}",
    "header as words": f" ID ,Vendor  Name,ZIP:,Echeance,Total*,Paid,At,Currency,Orders\n{BODY}",
    "decomposed accents": unicodedata.normalize("NFD", CSV),
    "pandas' index": "".join(f"{at - 1 if at else ''},{line}\n" for at, line in enumerate(CSV.splitlines())),
    "ids as floats": column("id", "1001.0", "1002.0", "1003.0", "1004.0"),
    "zeros guarded": column("zip", '="01234"'),
    "decimal commas": resaved(column("total", "1200,50", "-48,25", "15.300"), delimiter=";"),
    "thousands": column("total", "1,200.50", "-48.25", "15,300"),
    "spaced thousands": column("total", "1\u202f200,50", "−48,25", "15\xa0300"),
    "Swiss thousands": column("total", "CHF 1’200.50", "-48.25", "15'300.-"),
    "currency signs": column("total", "$1,200.50", "($48.25)", "USD 15,300"),
    "euros": column("total", "1.200,50 €", "48,25- €", "15.300 €"),
    "day first": column("échéance", "05/03/2024", "23/11/2024", "02/01/2024"),
    "month first": column("échéance", "3/5/24", "11/23/24", "1/2/24"),
    "short years": column("échéance", "05/03/24", "23/11/24", "02/01/24"),
    "dotted dates": column("échéance", "5.3.2024", "23.11.2024", "2.1.2024"),
    "month names": column("échéance", "March 5th, 2024", "23-Nov-24", "2. Januar 2024"),
    "midnights": column("échéance", "2024-03-05 00:00:00", "2024/11/23", "2024-01-02T00:00:00"),
    "twelve-hour times": column("at", "9:30 AM", "9:05 pm", "", "noon"),
    "booleans as words": column("paid", "Yes", "FALSE", "1", "n"),
    "choices in lower case": column("currency", "eur", " Usd "),
    "list as JSON": column("orders", '["PO-2", "PO-1"]', "[]"),
    "list as Python": column("orders", "['PO-1', 'PO-2']"),
    "list as lines": column("orders", "PO-1\r\nPO-2\r\n"),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_csv_file_gives_the_clean_result(save, way):
    path = save("gold.csv", WAYS[way])
    assert (CLEAN["exact"], CLEAN["fields"]) == (1, 32)
    assert quiet_score(RECORDS, path, SCHEMA).summary() == CLEAN
    assert quiet_score(path, RECORDS, SCHEMA).summary() == CLEAN


@pytest.mark.parametrize(
    ("text", "words", "option"),
    [
        (column("échéance", "05/03/2024", "2024-11-23"), ["gold.csv:2", "--date-order dmy"], {"date_order": "dmy"}),
        (column("total", "1200.5", "-48,25", "15.300"), ["gold.csv:4", "both ways", "--decimal"], {"decimal": ","}),
        (
            column("zip", "01234", "90210", "k.A.").replace("10115,,", "10115,k.A.,"),
            ["gold.csv:5", "--null-word"],
            {"null_words": "K.a."},
        ),
        (column("échéance", "24-03-05", "24-11-23", "24-01-02"), ["--date-order ymd"], {"date_order": "ymd"}),
        (column("échéance", "24-Mar-05", "24-Nov-23", "24-Jan-02"), ["--date-order ymd"], {"date_order": "ymd"}),
        (CSV.replace("id,", "file,", 1), ['--id-column "file"'], {"id_column": "File"}),
    ],
)
def test_what_is_ambiguous_names_the_flag_that_settles_it(save, text, words, option):
    path = save("gold.csv", text)
    with pytest.raises(InputError) as error:
        fieldscore.score(RECORDS[::-1], path, SCHEMA)
    assert [word for word in words if word not in str(error.value)] == []
    signed = {name: value for name, value in option.items() if name != "id_column"}
    with warnings.catch_warnings(action="ignore"):
        clean = fieldscore.score(RECORDS, RECORDS, SCHEMA, **signed).summary()
    assert quiet_score(RECORDS[::-1], path, SCHEMA, **option).summary() == clean


def test_each_column_settles_its_own_way(save):
    path = save("gold.csv", "a;b;c;d\n1.250;1.250;03/04/2024;03/04/2024\n0,5;0.5;13/04/2024;04/13/2024\n1,5;;;\n")
    schema = {"a": "number", "b": "number", "c": "date", "d": "date"}
    gold = quiet_score([{}] * 3, path, schema).to_pandas()["gold"]
    assert list(gold[:4]) == [1250, 1.25, "2024-04-03", "2024-03-04"]
    with pytest.warns(InputWarning, match='"d" was read as --date-order dmy says'):
        assert fieldscore.score([{}] * 3, path, schema, date_order="dmy").to_pandas()["gold"][3] == "2024-04-03"
    with pytest.raises(InputError, match=r"1\.25 or 1250.*--decimal"):
        fieldscore.score([{}], save("one.csv", "a\n1.250\n"), {"a": "number"})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (column("échéance", "31/02/24"), ["gold.csv:2", '"échéance"', '"31/02/24"', "YYYY-MM-DD"]),
        (column("échéance", "March 2024"), ["gold.csv:2", '"March 2024"']),
        (column("échéance", "2024"), ["gold.csv:2", '"2024"']),
        (column("total", "1", "about 12"), ["gold.csv:3", '"about 12"']),
        (column("total", "1,20,0"), ["gold.csv:2"]),
        (column("total", "-"), ["gold.csv:2", "--null-word"]),
        (column("currency", "GBP"), ["gold.csv:2", '"EUR", "USD"']),
        (column("orders", '["PO-1", "PO-2'), ["gold.csv:2", "JSON array"]),
        (column("orders", "['PO-1' 'PO-2']"), ["gold.csv:2", "JSON array"]),
        (column("id", "1001", ""), ["gold.csv:3", "no id"]),
        (column("id", "1001", "1001"), ["gold.csv:3", "gold.csv:2"]),
        (CSV.replace("total", "totl"), ["gold.csv:1", 'no column for field "total"', '"totl"']),
        (CSV.replace("paid", "Total"), ["two columns", '"total"']),
        (CSV.replace("Acme Ltd", "Acme, Ltd"), ["gold.csv:5", "quotes"]),
        (CSV.replace("Birch", '"Birch'), ["gold.csv:4", "Close the quote"]),
        (HEAD, ["no cases"]),
        ("", ["gold.csv", "empty"]),
    ],
)
def test_what_cannot_be_read_is_located(cli, jsonl, save, text, words):
    run = cli(
        "score", save("gold.csv", text), jsonl("p.jsonl", RECORDS), "--schema", save("s.json", json.dumps(SCHEMA))
    )
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert [word for word in words if word not in run.err] == []


@pytest.mark.parametrize(
    ("text", "warning", "exact"),
    [
        (CSV + "Total,,,,16452.25,,,,\n", "row of totals", 1),
        (column("total", "1200.5", "-48.25", "15300", "N/A"), "read as null", 1),
        (column("zip", "01234", "90210", "N/A"), "read as text", 31 / 32),
        (column("total", "1200.5%"), "15% is 15", 1),
        (CSV.replace("USD,\n", "USD\n"), "8 cells", 1),
    ],
)
def test_a_doubtful_reading_is_never_silent(save, text, warning, exact):
    with pytest.warns(InputWarning, match=warning):
        assert fieldscore.score(RECORDS, save("gold.csv", text), SCHEMA)["exact"] == exact


def test_a_comma_in_a_list_is_asked_about_unless_the_column_shows_its_separator(save):
    schema, path = {"names": "list[text]"}, save("a.csv", 'id,names\na,"Oak, Elm"\n')
    for sides in (({"a": {}}, path), (path, {"a": {}})):
        with pytest.raises(InputError, match=r"a\.csv:2: .*one item or several.*--list-separator"):
            fieldscore.score(*sides, schema)
    for separator, names in ((",", ["Oak", "Elm"]), (";", ["Oak, Elm"])):
        assert quiet_score([{"names": names}], path, schema, list_separator=separator)["exact"] == 1
    numbers = save("c.csv", "id;n\na;1,5\n")
    assert quiet_score([{"n": [1.5]}], numbers, {"n": "list[number]"}, decimal=",")["exact"] == 1
    shown = save("b.csv", 'id,names\na,"Oak, Elm"\nb,Ash; Yew\n')
    assert quiet_score([{"names": ["Oak, Elm"]}, {"names": ["Ash", "Yew"]}], shown, schema)["exact"] == 1


def test_a_code_that_a_spreadsheet_shortened_is_refused(save):
    path = save("a.csv", column("zip", "1.23457E+11"))
    for sides in ((RECORDS, path), (path, RECORDS)):
        with pytest.raises(InputError, match="last digits"):
            fieldscore.score(*sides, SCHEMA)
    assert quiet_score([{"n": "4.5E+09"}], save("b.csv", "n\n4.5E+09\n"), {"n": "text"})["exact"] == 1


def test_one_column_of_decimal_commas(save):
    assert quiet_score([{"n": 1.5}, {"n": 2}], save("gold.csv", "n\n1,5\n2\n"), {"n": "number"})["exact"] == 1


def test_a_list_separator_of_the_users_own(save):
    path = save("gold.csv", column("orders", "PO-1, PO-2"))
    clean = quiet_score(RECORDS, RECORDS, SCHEMA, list_separator=",").summary()
    assert quiet_score(RECORDS, path, SCHEMA, list_separator=",").summary() == clean


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_an_encoding_is_named_never_guessed(cli, save, encoding):
    gold, schema = save("gold.csv", CSV, encoding), save("s.json", json.dumps(SCHEMA, ensure_ascii=False))
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
    replies, other = save("p.jsonl", lines), save("other.jsonl", lines, encoding)
    run = cli("score", gold, replies, "--schema", schema)
    assert (run.status, "gold.csv:1" in run.err, "--encoding" in run.err) == (2, True, True)
    # The JSON beside the CSV file stays UTF-8, or its accents would be garbled.
    assert cli("score", gold, replies, "--schema", schema, "--encoding", encoding, "--json").json == CLEAN
    with pytest.raises(InputError, match=r"other\.jsonl:1.*--encoding other\.jsonl="):
        fieldscore.score(other, gold, SCHEMA, encoding=encoding)
    assert quiet_score(other, gold, SCHEMA, encoding=[encoding, f"other.jsonl={encoding}"]).summary() == CLEAN
    assert quiet_score(other, other, SCHEMA, encoding=encoding).summary() == CLEAN
    assert cli("score", gold, replies, "--encoding", "base64").status == 2


SAVING = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "capitals": lambda text: text.replace("text", "Text").replace("number", "NUMBER").replace("type", "Type"),
}


@pytest.mark.parametrize("way", SAVING)
@pytest.mark.parametrize("name", ["schema.json", "schema.YAML"])
def test_a_schema_file_gives_the_clean_result(save, name, way):
    as_json = json.dumps(SCHEMA, indent=2, ensure_ascii=False)
    path = save(name, SAVING[way](as_json if "json" in name else yaml.safe_dump(SCHEMA, allow_unicode=True)))
    assert quiet_score(RECORDS, save("gold.csv", CSV), path).summary() == CLEAN


@pytest.mark.parametrize("way", ["byte-order mark", "CRLF", "CR"])
def test_json_lines_give_the_clean_result(save, way):
    path = save("gold.jsonl", SAVING[way]("".join(json.dumps(record) + "\n\n" for record in RECORDS)))
    assert quiet_score(path, path, SCHEMA).summary() == CLEAN


def test_accents_in_keys_and_ids_may_be_decomposed():
    composed, decomposed = ({"id": word, word: "x"} for word in ("é", "e\u0301"))
    assert quiet_score([decomposed], [composed], {"é": "text"})["exact"] == 1
    assert quiet_score([composed], [decomposed], {"é": "text"})["exact"] == 1


def test_a_workbook_gives_the_clean_result(save):
    notes = [["Labelled in March"], ["total", "means with tax"]]
    book = workbook(Notes=notes, Gold=[["Invoices"], [], *([None, *row] for row in excel_rows()), []])
    sheet = book["Gold"]
    sheet.merge_cells("A1:E1")
    sheet["D4"], sheet["D4"].number_format = 1234, "00000"
    sheet["F4"].number_format = '#,##0.00 "%"'
    path = save("gold.xlsx", book)
    assert quiet_score(RECORDS, path, SCHEMA).summary() == CLEAN
    assert quiet_score(path, RECORDS, SCHEMA).summary() == CLEAN


def test_two_sheets_that_fit_need_a_choice(save):
    path = save("gold.xlsx", workbook(Old=excel_rows()[:3], New=excel_rows()))
    with pytest.raises(InputError, match=r'"Old", "New".*--sheet'):
        fieldscore.score(RECORDS, path, SCHEMA)
    assert quiet_score(RECORDS, path, SCHEMA, sheet="new").summary() == CLEAN
    with pytest.raises(InputError, match='no sheet "Gold"'):
        fieldscore.score(RECORDS, path, SCHEMA, sheet="Gold")


@pytest.mark.parametrize(("cell", "words"), [("=1+1", "never calculated"), ("#REF!", "#REF!")])
def test_a_cell_with_no_value_is_not_null(save, cell, words):
    book = workbook(Gold=excel_rows())
    book["Gold"]["J1"], book["Gold"]["J2"] = "notes", cell
    assert quiet_score(RECORDS, save("gold.xlsx", book), SCHEMA).summary() == CLEAN
    book["Gold"]["E3"] = cell
    with pytest.raises(InputError, match=rf'gold\.xlsx:3: field "total" .*{words}'):
        fieldscore.score(RECORDS, save("gold.xlsx", book), SCHEMA)


def test_a_formula_is_read_as_it_was_calculated(save, tmp_path):
    path = save("plain.xlsx", workbook(Gold=[["id", "n"], ["a", "=1+1"], ["b", "=T(0)"]]))
    with zipfile.ZipFile(path) as plain, zipfile.ZipFile(tmp_path / "gold.xlsx", "w") as calculated:
        for name in plain.namelist():
            markup = re.sub(rb"1\+1</f><v ?(/>|></v>)", b"1+1</f><v>2</v>", plain.read(name))
            calculated.writestr(name, markup.replace(b'r="B3"', b'r="B3" t="str"'))
    assert quiet_score({"a": {"n": 2}, "b": {}}, tmp_path / "gold.xlsx", {"n": "number"})["exact"] == 1


def test_merged_cells_and_percentages_read_as_they_show(save):
    book = workbook(Gold=[["vendor", "tax"], ["Acme", 0.07125], [None, 0.19]])
    book["Gold"].merge_cells("A2:A3")
    book["Gold"]["B2"].number_format = book["Gold"]["B3"].number_format = "0.0%"
    with pytest.warns(InputWarning, match="percentages"):
        result = fieldscore.score([{}, {}], save("gold.xlsx", book), {"vendor": "text", "tax": "number"})
    assert list(result.to_pandas()["gold"]) == ["Acme", 7.125, "Acme", 19]


@pytest.mark.parametrize("name", ["gold.xlsx", "gold.parquet", "gold.xls", "gold.json", "gold.txt"])
def test_a_file_that_is_not_what_its_name_says(save, name):
    with pytest.raises(InputError, match=name):
        fieldscore.score(RECORDS, save(name, CSV), SCHEMA)
