"""The cause of each mistake, and the findings that a result leads with."""

import json

import pytest

from fieldscore import check, compare, score
from fieldscore.report.findings import findings

ROWS = {"rows": {"type": "list[record]", "fields": {"name": "text", "qty": "number", "price": "number"}}}


def causes(gold, answer, schema, **options):
    result = score([answer], [{"state": "Oak and elm", "gold": gold}], schema, **options)
    return {row["address"]: row["cause"] for row in result.mistakes()}


def rows(*values):
    return {"rows": [dict(zip(("name", "qty", "price"), each, strict=True)) for each in values]}


@pytest.mark.parametrize(
    ("kind", "gold", "answer", "cause"),
    [
        ("number", None, 0, "blank"),
        ("number", 0, None, "blank"),
        ("text", None, "", "blank"),
        ("text", None, "N/A", "blank"),
        ("text", "Oak", None, "left out"),
        ("text", "DE89 3704", "DE893704", "spacing"),
        ("text", "Elm Lane, Leeds", "Elm Lane Leeds", "format"),
        ("text", "5 March 2024", "2024-03-05", "format"),
        ("number", 1200, "$1,200.00", "format"),
        ("number", 1200, "many", "format"),
        ("date", "2024-03-05", "5 March 2024", "format"),
        ("number", 12.5, -12.5, "sign"),
        ("number", 12.5, 1250, "scale"),
        ("number", 1_234_567, 1234.6, "scale"),
        ("number", 12.5, "12,500.00", "scale"),
        ("date", "2024-03-05", "2024-05-03", "date order"),
        ("text", "Acme Trading Ltd", "Acme Ltd", "cut short"),
        ("text", "東京都港区芝公園", "東京都港区", "cut short"),
        ("list[text]", ["oak", "elm"], ["Elm"], "cut short"),
        ("text", "944", "Unit 944", "extra text"),
        ("list[text]", ["oak"], ["oak", "elm"], "extra text"),
        ("text", "AAAP2F9W", "AAAPZF9W", "misread"),
        ("number", 366.76, 306.76, "misread"),
        ("date", "2017-05-25", "2017-05-26", "misread"),
        ("list[text]", ["oak", "willow"], ["oak", "wil1ow"], "misread"),
        ("text", {"value": "Oak", "alternatives": ["Quercus"]}, "Ouercus", "misread"),
        ("text", "1.5", "15", "other"),
        ("number", 5, 6, "other"),
        ("number", 10**400, 7, "other"),
        ("date", "2018-09-21", "2019-09-26", "other"),
        ("boolean", True, False, "other"),
        ("text", None, "Birch", "other"),
    ],
)
def test_a_value_s_cause(kind, gold, answer, cause):
    assert causes({"f": gold}, {"f": answer}, {"f": kind}) == {"f": cause}


def test_a_value_of_another_field_or_row():
    assert causes({"net": 80, "total": 96}, {"net": 80, "total": 80}, {"net": "number", "total": "number"}) == {
        "total": "other field"
    }
    gold, answer = rows(("Oak", 2, 31), ("Elm", 4, 57)), rows(("Oak", 31, 31), ("Elm", 4, 31))
    assert causes(gold, answer, ROWS) == {"rows[0].qty": "other field", "rows[1].price": "other row"}


def test_rows_that_are_lost_extra_or_repeated():
    oak, elm, ash = ("Oak", 2, 31), ("Elm", 4, 57), ("Ash", 9, 99)
    result = score([rows(oak, ash, oak)], [rows(oak, elm)], ROWS)
    names = {row["gold"] or row["answer"]: row["cause"] for row in result.where(field="rows[].name").mistakes()}
    assert names == {"Elm": "lost row", "Ash": "extra row", "Oak": "repeated row"}
    assert set(causes(rows(oak), {"rows": "sorry"}, ROWS).values()) == {"format"}


def test_a_map_s_entry_is_no_row():
    found = causes({"fees": {"late": 3}}, {"fees": {"rush": 0}}, {"fees": "map[number]"})
    assert found == {'fees["late"]': "left out", 'fees["rush"]': "blank"}


def test_made_up_needs_grounding_and_a_failure_is_its_own_cause():
    schema = {"a": "text", "b": "text"}
    assert causes({}, {"a": "Birch", "b": "elm"}, schema, ground=True) == {"a": "made up", "b": "other"}
    assert causes({}, "I cannot help.", schema) == {"a": "failed", "b": "failed"}


def test_cause_slices_and_gates_like_any_column_and_is_null_when_right():
    cases = [{"gold": {"n": 5}, "tags": {"cause": "flood"}}] * 3
    result = score([{"n": 5}, {"n": 500}, {"n": None}], cases, {"n": "number"})
    assert [row["cause"] for row in result._table.records()] == [None, "scale", "left out"]
    assert {name: part["fields"] for name, part in result.by("cause").items()} == {"left out": 1, "scale": 1}
    assert (result["fields_cause_sign"], result["fields_tag_cause_flood"]) == (0, 3)
    assert not check(result, {"fields_cause_scale": {"max": 0}})


def test_findings_add_up_to_what_the_headline_lacks_and_a_repeated_slip_is_one():
    table = [(f"Item {at}", at, 100.25 + at) for at in range(10)]
    cases = [{"family": "long", "fields": ROWS, "gold": rows(*table)}, {"fields": {"n": "number"}, "gold": {"n": 1}}]
    result = score([rows(*((name, qty, 100 * price) for name, qty, price in table)), {}], cases)
    missed, scaled = findings(result)
    assert (missed.cause, missed.points, scaled.points) == ("left out", 50, pytest.approx(50 / 3))
    assert (scaled.where, scaled.count) == ("rows[].price", 10) and "9 more down that column" in scaled.shown
    assert missed.points + scaled.points == pytest.approx(100 * (1 - result["macro_family_exact"]))


@pytest.mark.parametrize(
    ("kind", "gold", "answer"),
    [
        ("text", "{}", "Unit {}"),
        ("text", "DE {}", "DE{}"),
        ("text", "Lane, x{}", "Lane x{}"),
        ("text", "2024-03-0{}", "{} March 2024"),
        ("number", None, 0),
    ],
)
def test_the_option_that_is_advised_forgives_the_mistakes(kind, gold, answer):
    golds, answers = ([{"f": each and each.format(n)} for n in range(1, 5)] for each in (gold, answer))
    (found,) = findings(score(answers, golds, {"f": kind}))
    matching = json.loads(str(found.advice).partition("--matching: ")[2])
    assert score(answers, golds, {"f": kind}, matching=matching)["exact"] == 1


def test_compare_says_which_causes_moved(cli, jsonl):
    gold, before, after = [{"n": 5}] * 4, [{"n": 50}] * 4, [{"n": 5}] * 3 + [{"n": None}]
    moved = compare(*(score(run, gold, {"n": "number"}) for run in (after, before))).causes
    assert moved == {"scale": {"baseline": 1, "value": 0}, "left out": {"baseline": 0, "value": 0.25}}
    files = (jsonl(f"{at}.jsonl", each) for at, each in enumerate((gold, before, after)))
    assert "scale 100.0 0.0 −100.0" in " ".join(cli("compare", *files).out.split())


def test_nine_in_ten_of_docubench_s_mistakes_have_a_cause(shared):
    bench, options = shared / "theirs/docubench", {"at": "data", "extra_gold": "ignore", "bad_gold": "skip"}
    results = [
        score(run, bench / "labels", bench / "schemas", **options)
        for run in (bench / "results").iterdir()
        if run.is_dir()
    ]
    found = [row["cause"] for result in results for row in result.mistakes()]
    assert len(results) == 4 and found.count("other") < len(found) / 10


def test_very_many_mistakes_are_sampled_and_said_to_be(monkeypatch):
    monkeypatch.setattr("fieldscore.core.results.cause_costs._MOST_MISTAKES", 300)
    result = score([{"n": "5"}, {"n": "5"}, {"n": None}] * 500, [{"n": 5}] * 1500, {"n": "number"})
    first, second = findings(result)
    assert first.is_estimated and "about" in str(first.advice) and first.count == pytest.approx(1000, abs=120)
    assert first.points + second.points == pytest.approx(100)
