"""No wrong value counts as right, and no case is left out, under the default settings."""

import json

import openpyxl
import pandas
import pytest

import fieldscore
from fieldscore import InputError, InputWarning

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")

NEAR_MISSES = [
    ("number", 10000, 10009),
    ("number", 2024, 2025),
    ("text", "1.5%", "15%"),
    ("text", "A", ""),
    ("text", "C++", "C"),
    ("list[text]", ["Birch Holdings LLC"], ["Alder Holdings LLC"]),
]


@pytest.mark.parametrize(("kind", "gold", "answer"), NEAR_MISSES)
def test_only_the_benchmarks_format_forgives_a_near_miss(kind, gold, answer):
    ours, predictions = {"f": kind}, [{"f": answer}]
    theirs = fieldscore.Schema(ours).to_json_schema()
    for schema in (None, ours, fieldscore.Schema(ours), theirs):
        assert fieldscore.score(predictions, [{"f": gold}], schema)["exact"] == 0
    assert fieldscore.score(predictions, [{"fields": theirs, "gold": {"f": gold}}])["exact"] == 0
    benchmark = [{"fields": ours, "gold": {"f": gold}}]
    assert fieldscore.score(predictions, benchmark)["exact"] == 1
    assert fieldscore.score(predictions, benchmark, ours)["exact"] == 0
    assert fieldscore.score(predictions, [{"f": gold}], ours, "benchmark")["exact"] == 1


@pytest.mark.parametrize("order", [1, -1])
def test_each_case_of_a_mixed_file_has_its_own_rules(order):
    ours = {"f": "number"}
    forms = {"ours": ours, "theirs": fieldscore.Schema(ours).to_json_schema()}
    cases = [{"id": name, "fields": fields, "gold": {"f": 2024}} for name, fields in forms.items()][::order]
    result = fieldscore.score([{"f": 2025}] * 2, cases)
    assert [row["id"] for row in result.mistakes()] == ["theirs"]
    assert result.signature.startswith("rules:benchmark+strict|")


RESERVED = [
    ("state", "NY", "TX"),
    ("family", "Rosaceae", "Pinaceae"),
    ("tags", "red", "blue"),
    ("fields", "physics", "law"),
    ("gold", "9 carat", "18 carat"),
    ("error", "E1", "E2"),
    ("prediction", "rain", "sun"),
]


@pytest.mark.parametrize(("name", "right", "wrong"), RESERVED)
@pytest.mark.parametrize("gold_form", [list, pandas.DataFrame])
@pytest.mark.parametrize("form", [list, pandas.DataFrame, iter, lambda rows: [f"Here: {json.dumps(rows[0])}"]])
def test_a_reserved_name_is_a_field_when_it_is_answered(name, right, wrong, gold_form, form):
    result = fieldscore.score(form([{"city": "Troy", name: wrong}]), gold_form([{"city": "Troy", name: right}]))
    assert (result["fields"], [row["field"] for row in result.mistakes()]) == (2, [name])


def test_a_header_is_answered_whatever_its_spelling(tmp_path, cli, jsonl):
    (tmp_path / "g.csv").write_text("id,City,State\na,Troy,NY\nb,Waco,TX\n")
    answers = [{"id": "a", "prediction": {"city": "Troy"}}, {"id": "b", "prediction": {"city": "Waco", "state": "NY"}}]
    assert cli("score", tmp_path / "g.csv", jsonl("p.jsonl", answers), "--json").json["exact"] == 0.5
    assert 'leaves out "State"' in cli("schema", tmp_path / "g.csv").err


def test_a_reserved_name_that_nobody_answers_is_about_the_case():
    gold = [{"id": "a", "state": "Troy is a city.", "family": "towns", "city": "Troy"}]
    with pytest.warns(InputWarning, match='leaves out "family", "state"'):
        result = fieldscore.score([{"id": "a", "family": "towns", "prediction": {"city": "Troy"}}], gold)
    assert (result["fields"], list(result.by("family"))) == (1, ["towns"])


def test_a_source_that_is_answered_is_a_field():
    gold = [{"income": {"value": 12, "source": "rent"}}]
    assert fieldscore.score([{"income": {"value": 12, "source": "wages"}}], gold)["exact"] == 0.5
    assert fieldscore.score([{"income": 12}], gold)["exact"] == 1


@pytest.mark.parametrize("answers", [{"statusCode": 429}, {"Sum": 12}, {"Sum": None}, {"data": {"total": 12}}])
@pytest.mark.parametrize("wrap", [dict, json.dumps, lambda answers: {"prediction": answers}])
@pytest.mark.parametrize("coerce", [False, True])
def test_a_prediction_with_none_of_the_fields_fails(answers, wrap, coerce):
    result = fieldscore.score([wrap(answers)], [{}], {"total": "number"}, coerce=coerce)
    assert (result["failed"], result["exact"]) == (1, 0)


@pytest.mark.parametrize(
    "predictions",
    [[{}], ["{}"], [{"id": "a"}], [{"prediction": {}}], pandas.DataFrame({"total": [None], "model": ["m"]})],
)
def test_an_empty_answer_is_an_answer(predictions):
    assert fieldscore.score(predictions, [{"id": "a"}], {"total": "number"})["exact"] == 1


def folder(path, totals):
    for name, total in totals.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(json.dumps({"total": total}))
    return path


@pytest.mark.parametrize("names", [("a.json", "2024/may/b.json"), ("2023/a.json", "2024/a.json")])
def test_subfolders_are_read(names, tmp_path):
    gold = folder(tmp_path / "g", dict.fromkeys((*names, ".checkpoints/c.json"), 1))
    (gold / "again").symlink_to(gold)
    result = fieldscore.score(folder(tmp_path / "p", dict(zip(names, (1, 2), strict=True))), gold)
    assert (result["cases"], result["exact"]) == (2, 0.5)


def test_a_broken_link_among_the_cases_is_an_error(tmp_path):
    gold = folder(tmp_path / "g", {"a.json": 1})
    (gold / "b.json").symlink_to("gone.json")
    with pytest.raises(InputError, match=r"b\.json"):
        fieldscore.score([{"id": "a", "total": 1}], gold)


SCHEMA = {"vendor": "text", "total": "number"}
FIRST = [["id", "vendor", "total"], ["a", "Acme", 1]]
ANSWERS = [{"id": "a", "vendor": "Acme", "total": 1}]


def workbook(path, *sheets, hide_last=False):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    sheet.sheet_state = "hidden" if hide_last else "visible"
    book.save(path / "g.xlsx")
    return path / "g.xlsx"


@pytest.mark.parametrize("header", [["id", "vendor", "totl"], ["id", "vendr", "totl"], ["id", "vendor", "amount"]])
@pytest.mark.parametrize("order", [1, -1])
def test_a_second_sheet_of_cases_is_not_passed_over(header, order, tmp_path):
    gold = workbook(tmp_path, *[FIRST, [["March"], header, ["b", "Birch", 2]]][::order])
    with pytest.raises(InputError, match="could each be meant"):
        fieldscore.score(ANSWERS, gold, SCHEMA)


def test_a_sheet_of_notes_is_passed_over(tmp_path):
    notes = [["Field", "Meaning"], ["vendor", "Who sold it"], ["total", "What it cost"]]
    assert fieldscore.score(ANSWERS, workbook(tmp_path, notes, FIRST), SCHEMA)["exact"] == 1


def test_a_hidden_sheet_of_cases_is_named(tmp_path):
    with pytest.warns(InputWarning, match="hidden sheet"):
        fieldscore.score(ANSWERS, workbook(tmp_path, FIRST, FIRST, hide_last=True), SCHEMA)


def test_cases_above_a_better_header_are_not_passed_over(tmp_path):
    (tmp_path / "g.csv").write_text("id,vendor,totl\nb,Birch,2\nid,vendor,total\na,Acme,1\n")
    with pytest.raises(InputError, match=r"g\.csv:1: this looks like a header"):
        fieldscore.score(ANSWERS, tmp_path / "g.csv", SCHEMA)
