"""Single fields, worked by hand."""

import datetime as dt
import enum
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import fieldscore
from fieldscore.core.base.limits import MAX_LIST_ITEMS
from fieldscore.core.fields.field import SCALARS
from tests.core.helpers import outcome, verdict


def with_options(kind, **options):
    return {"type": kind, "options": options}


def test_verdicts_that_other_scorers_got_wrong(shared):
    rows = [json.loads(line) for line in (shared / "verdicts.jsonl").read_text().splitlines()]
    found = [verdict(row["field"], row["gold"], row["answer"], **row["options"]) for row in rows]
    assert len(rows) >= 27
    assert [(row["why"], got["exact"], got["outcome"]) for row, got in zip(rows, found, strict=True)] == [
        (row["why"], row["exact"], row["outcome"]) for row in rows
    ]


@pytest.mark.parametrize(
    ("gold", "answer", "benchmark", "strict"),
    [
        ("Acme Ltd", " ACME\tltd. ", "correct", "correct"),
        ("2.5 kg", "25 kg", "correct", "wrong"),
        ("+3", "-3", "correct", "wrong"),
        ("Plan A", "Plan", "correct", "wrong"),
        ("“the” end", "“ ” end", "correct", "wrong"),
        ("x\x1cy", "x y", "correct", "correct"),
        ("naïve", "nai\u0308ve", "correct", "correct"),
        ("pp. 1-9", "pp. 1–9", "wrong", "correct"),
        ('"ok"', "“ok”", "wrong", "correct"),
        ("Straße", "STRASSE", "wrong", "correct"),
        ("ﬁle", "file", "wrong", "correct"),
        ("theme", "me", "wrong", "wrong"),
        ("5", 5, "invalid", "invalid"),
        ("x", ["x"], "invalid", "invalid"),
        ("x", {}, "invalid", "invalid"),
        ("x", "", "wrong", "wrong"),
        ("x", "\ud83d", "wrong", "wrong"),
    ],
)
def test_text(gold, answer, benchmark, strict):
    assert (outcome("text", gold, answer), outcome("text", gold, answer, rules="strict")) == (benchmark, strict)


def test_only_the_published_rules_see_unicode_forms():
    assert outcome("text", "é", "e\u0301", rules="published") == "wrong"


def test_text_partial_is_f1_over_multisets_and_the_best_alternative_counts():
    assert verdict("text", "red red bolt", "red red red nut")["partial"] == pytest.approx(4 / 7)
    assert verdict("text", {"value": "nut", "alternatives": ["red bolt"]}, "bolt")["partial"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(("kind", "one", "other"), [("text", "Acme", "ACME"), ("list[text]", ["Acme"], ["ACME"])])
def test_an_answer_that_is_the_gold_or_an_alternative_is_called_equal(kind, one, other):
    gold = {"value": one, "alternatives": [other]}
    assert [verdict(kind, gold, answer)["reason"] for answer in (one, other)] == ["equal", "equal"]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("A+", "correct"), ("a+", "correct"), ("A-", "wrong"), ("A", "invalid"), ("fail.", "wrong"), ("C", "invalid")],
)
def test_choices_stay_apart_even_when_they_normalise_alike(answer, expected):
    assert outcome(with_options("text", choices=["A+", "A-", "fail"]), "A+", answer) == expected


def test_listed_choices_do_not_match_by_overlap():
    field = with_options("list[text]", choices=["high risk", "very high risk"])
    assert outcome(field, ["high risk"], ["very high risk"]) == "wrong"
    assert outcome(field, ["high risk"], ["High risk!"]) == "correct"


@pytest.mark.parametrize(
    ("options", "gold", "answer", "benchmark", "strict"),
    [
        ({}, 1000, 1001, "correct", "wrong"),
        ({}, 1000, 1002, "wrong", "wrong"),
        ({}, 0, 1e-10, "correct", "wrong"),
        ({}, 0.3, 0.1 + 0.2, "correct", "correct"),
        ({}, 2**63, 2**63 + 1, "correct", "wrong"),
        ({}, 10**400, 10**400, "correct", "correct"),
        ({}, 1.5, 10**5000, "wrong", "wrong"),
        ({}, 0.1, np.float32(0.1), "correct", "correct"),
        ({}, 7, np.int64(7), "correct", "correct"),
        ({}, 12.1, Decimal("12.10"), "correct", "correct"),
        ({}, 1, Decimal("NaN"), "invalid", "invalid"),
        ({}, 1, float("inf"), "invalid", "invalid"),
        ({}, 0, False, "invalid", "invalid"),
        ({}, 1, np.True_, "invalid", "invalid"),
        ({"decimals": 2}, 10000, 10000.004, "correct", "correct"),
        ({"decimals": 2}, 10000, 10000.01, "wrong", "wrong"),
        ({"rel_tol": 0.1}, 100, 110, "correct", "correct"),
        ({"rel_tol": 0}, 2024, 2025, "wrong", "wrong"),
        ({"abs_tol": 0.01}, 1, 1.01, "correct", "correct"),
        ({"abs_tol": 0.01}, 10000, 10009, "wrong", "wrong"),
        ({"abs_tol": 1}, 7, 8, "correct", "correct"),
        ({"abs_tol": 10**7}, 0, 10**7 + 1, "wrong", "wrong"),
    ],
    ids=lambda value: "huge" if isinstance(value, int) and value > 10**99 else None,
)
def test_numbers(options, gold, answer, benchmark, strict):
    field = with_options("number", **options)
    assert (outcome(field, gold, answer), outcome(field, gold, answer, rules="strict")) == (benchmark, strict)


def test_a_timedelta_is_read_in_the_fields_unit():
    assert outcome(with_options("duration", unit="minutes"), 90, dt.timedelta(hours=1.5)) == "correct"
    assert outcome("duration", 90, dt.timedelta(hours=1.5)) == "wrong"


@pytest.mark.parametrize(
    ("kind", "gold", "answer", "expected"),
    [
        ("date", "2024-01-05", "20240105", "correct"),
        ("date", "2024-01-05", dt.date(2024, 1, 5), "correct"),
        ("date", "2024-01-05", np.datetime64("2024-01-05"), "correct"),
        ("date", "2024-01-05", "2024W015zz", "invalid"),
        ("date", "2024-01-05", "2024-01-05\n", "invalid"),
        ("date", "2024-01-05", "2024-01-05T00:00", "invalid"),
        ("date", "2024-01-05", dt.datetime(2024, 1, 5), "invalid"),
        ("date", "2024-02-29", "2023-02-29", "invalid"),
        ("time", "09:30", "09:30:00.000", "correct"),
        ("time", "09:30", dt.time(9, 30), "correct"),
        ("time", "09:30Z", "10:30+01:00", "correct"),
        ("time", "09:30Z", "09:30", "wrong"),
        ("time", "09:30Z", "09:30:00.000000junkZ", "invalid"),
        ("time", "09:30", "9:30", "invalid"),
        ("time", "00:00", "24:00", "invalid"),
        ("datetime", "2024-01-05T00:00", "2024-01-05", "correct"),
        ("datetime", "2024-01-05T00:00", dt.date(2024, 1, 5), "correct"),
        ("datetime", "2024-01-05T09:30", pd.Timestamp("2024-01-05 09:30"), "correct"),
        ("datetime", "2024-01-05T09:30", pd.NaT, "missed"),
        ("datetime", "2024-01-05T00:30+01:00", "2024-01-04 23:30Z", "correct"),
        ("datetime", "2024-01-05T09:30", "2024-01-05T09:30Z", "wrong"),
        ("datetime", "2024-01-05T09:30Z", "0001-01-01T00:00+14:00", "wrong"),
        ("boolean", True, np.True_, "correct"),
        ("boolean", True, False, "wrong"),
        ("boolean", True, 1, "invalid"),
        ("boolean", False, "false", "invalid"),
    ],
)
def test_dates_times_and_booleans(kind, gold, answer, expected):
    assert outcome(kind, gold, answer) == expected


@pytest.mark.parametrize(
    ("kind", "gold", "answer", "expected", "partial"),
    [
        ("text", ["b c", "b c d e"], ["b c", "b"], "correct", 1),
        ("text", ["x", "x"], ["x"], "wrong", 2 / 3),
        ("text", ["the"], ["."], "correct", 1),
        ("text", ["the"], ["x"], "wrong", 0),
        ("text", ["x"], "x", "invalid", 0),
        ("text", ["x"], ["x", None], "invalid", 2 / 3),
        ("text", ["x", "y"], np.array(["y", "x"]), "correct", 1),
        ("text", ["x"], (), "missed", 0),
        ("number", [1], [True], "invalid", 0),
        ("number", [1, 2], (2.0, 1), "correct", 1),
        ("number", [1, 2], [1, "2"], "invalid", 0.5),
        ("time", ["09:30Z", "09:30"], ["09:30:00", "10:30+01:00"], "correct", 1),
    ],
)
def test_lists(kind, gold, answer, expected, partial):
    row = verdict(f"list[{kind}]", gold, answer)
    assert (row["outcome"], row["partial"]) == (expected, pytest.approx(partial))


def test_a_list_past_the_limit_is_invalid():
    assert outcome("list[text]", ["x"], ["x"] * MAX_LIST_ITEMS) == "wrong"
    assert outcome("list[text]", ["x"], ["x"] * (MAX_LIST_ITEMS + 1)) == "invalid"


@pytest.mark.parametrize(
    ("field", "gold", "answer", "lenient"),
    [
        ("number", 2024, 2025, True),
        ("number", 0.3, 0.1 + 0.2, False),
        ("number", {"value": 2024, "alternatives": [2025]}, 2025, False),
        (with_options("number", rel_tol=0.5), 2, 3, False),
        ("list[number]", [1, 2024], [2025, 1], True),
        ("list[number]", [2024, 2025], [2025, 2024], False),
        ("list[text]", ["red bolt"], ["red steel bolt"], True),
        ("list[text]", ["red bolt"], ["bolt red"], True),
        ("list[text]", ["red bolt", "x"], ["x", "The Red Bolt"], False),
    ],
)
def test_a_right_verdict_says_when_it_rests_on_leniency(field, gold, answer, lenient):
    row = verdict(field, gold, answer)
    assert row["outcome"] == "correct"
    assert ("tolerance" in row["reason"] or "only" in row["reason"]) == lenient


@pytest.mark.parametrize("null", [None, [], (), {"value": None}, {"value": []}, np.array([])])
def test_nulls(null):
    assert outcome("text", null, null) == "correct_null"
    assert outcome("text", "x", null) == "missed"


@pytest.mark.parametrize("value", ["", 0, False, "N/A", {"answer": None}, float("nan"), [None]])
def test_anything_else_where_the_gold_is_null_is_invented(value):
    assert outcome("text", None, value) == "hallucinated"


def test_enums_are_their_values():
    status = enum.Enum("Status", {"PAID": "paid"})
    assert outcome("text", status.PAID, status.PAID) == outcome("text", "paid", status.PAID) == "correct"


def test_a_compiled_schema_gives_its_long_form_back():
    long_form = {"n": {"type": "list", "item_type": "number", "description": "d", "options": {"decimals": 1}}}
    assert fieldscore.Schema(long_form).to_dict() == long_form


def test_a_narrower_type_checks_gold_that_its_parent_would_take_as_it_is(monkeypatch):
    class CountryField(SCALARS["text"]):
        type = "country"

        def read(self, value):
            return value.upper() if isinstance(value, str) and len(value) == 2 else None

    monkeypatch.setitem(SCALARS, "country", CountryField)
    assert outcome("country", "fr", "FR") == "correct"
    with pytest.raises(fieldscore.InputError, match="has type country"):
        outcome("country", "France", "France")
