"""Verdicts as files, and a result in a notebook."""

import csv
import json
import re

import pyarrow.parquet
import pytest

import fieldscore
from fieldscore.report.files.verdicts import verdict_writer
from tests.views.browsing import MARKUP

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)", " =1+1", "\t=1+1", "\r=1+1"]


def written(result, path):
    verdict_writer(path)(result)
    return path


@pytest.mark.parametrize("formula", FORMULAS)
def test_no_cell_of_the_csv_starts_a_formula(tmp_path, formula):
    case = {"id": formula, "family": formula, "tags": {formula: formula}, "gold": {formula: formula}}
    result = fieldscore.score([{formula: formula}], [case], {formula: "text"})
    with written(result, tmp_path / "verdicts.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    kept = f"'{formula}"
    assert [row[column] for column in ("id", "field", "gold", "answer", kept)] == [kept] * 5
    assert row["family"] == f"'{formula.strip()}"


def test_a_negative_number_stays_a_number_in_the_csv(tmp_path):
    result = fieldscore.score([{"n": "-5"}], [{"n": -5}], {"n": "number"})
    assert ',-5,"","\'-5",' in written(result, tmp_path / "verdicts.csv").read_text()


def test_every_format_holds_every_verdict(tmp_path, examples):
    result = fieldscore.score(examples / "system_b.jsonl", examples / "cases.jsonl")
    expected = result.to_pandas()[["id", "field", "outcome", "reason"]].to_dict("records")
    with written(result, tmp_path / "v.csv").open(encoding="utf-8-sig", newline="") as file:
        tables = [list(csv.DictReader(file))]
    tables.append(list(map(json.loads, written(result, tmp_path / "v.jsonl").read_text().splitlines())))
    tables.append(pyarrow.parquet.read_table(written(result, tmp_path / "v.parquet")).to_pylist())
    for rows in tables:
        assert [{key: row[key] for key in expected[0]} for row in rows] == expected


def test_an_unknown_format_is_refused():
    with pytest.raises(fieldscore.InputError, match=r"\.csv, \.jsonl, \.parquet"):
        verdict_writer("verdicts.txt")


def test_a_notebook_shows_the_headline_and_each_family():
    cases = [{"family": family, "gold": {"a": "x"}} for family in ("one", "one", MARKUP)]
    html = fieldscore.score([{"a": "x"}, {"a": "x"}, {"b": "y"}], cases, {"a": "text", "b": "text"})._repr_html_()
    rows = [re.findall(r"<td>(.*?)</td>", row) for row in html.split("<tr>")[2:]]
    assert rows == [
        ["6", "50.0%", "50.0%", "33.3%", "33.3%"],
        ["2", "0.0%", "50.0%", "100.0%", "100.0%"],
        ["4", "100.0%", "50.0%", "0.0%", "0.0%"],
    ]
    assert "<img" not in html and "&lt;img" in html
