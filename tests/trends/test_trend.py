"""Trends of routed batches, results and audits."""

import datetime
import json
import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import fieldscore
from tests.core.runs import records, scored

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")
OLD = Path(__file__).parents[1] / "production" / "version_1"
DATES = [f"2026-03-{day:02}" for day in (2, 9, 16, 23, 30)]


def line(at, **outcome):
    return {"id": str(at), "routed": {"version": 2}, **outcome}


def answer(value=1, accept=True, **details):
    return {"value": value, "accept": accept, **details}


def batch(seed, nulls=0.1, count=300, name="due"):
    for at, (first, second) in enumerate(np.random.default_rng(seed).random((count, 2)).tolist()):
        own = {name: answer(None if first < nulls else 1), "total": answer(None if second < 0.1 else 1)}
        yield line(at, prediction=own)


def letters(seed, wrong, count=200):
    draws = np.random.default_rng(seed).random((count, 3))
    return ["".join("w" if each else "r" for each in row) for row in draws < [0.1, wrong, 0.1]]


def values(found):
    return {each.measure: [point.value for point in each.points] for each in found.series}


def test_the_shares_of_a_batch_worked_by_hand(jsonl):
    rows = [{"qty": answer(grounded=True)}, {"qty": answer(accept=False, grounded=False)}, {"qty": None}]
    own = {"accept": answer(None), "value": {"value": answer(grounded=True)}, "lines": rows}
    path = jsonl("a.jsonl", [line(0, prediction=own), line(1, error="timed out")])
    found = values(fieldscore.trend({DATES[0]: path}))
    assert found == {"accepted": [3 / 4], "null": [1 / 4], "failed": [1 / 2], "ungrounded": [1 / 3]}


def test_a_batch_of_release_0_2_has_the_share_that_its_audit_counted():
    found = values(fieldscore.trend({datetime.date(2026, 3, 2): OLD / "routed.jsonl"}))
    assert found["accepted"] == [194 / 216] and "ungrounded" not in found


def test_a_step_is_marked_once_with_its_field(cli, jsonl):
    files = [jsonl(f"routed-{date}.jsonl", batch(at, 0.1 if at < 3 else 0.5)) for at, date in enumerate(DATES)]
    (change,) = cli("trend", *files[::-1], "--json").json["changes"]
    assert [change[key] for key in ("measure", "since", "date", "verdict")] == ["null", *DATES[2:4], "changed"]
    assert [each["field"] for each in change["fields"]] == ["due"]
    assert 0 < change["low"] < 0.2 < change["high"] and change["p_value"] < 0.05
    assert change["sentence"] in cli("trend", *files).out


def test_a_slow_drift_is_found_against_the_first_period():
    weeks = {date: scored(["rw"] * (20 + 14 * at) + ["rr"] * (180 - 14 * at)) for at, date in enumerate(DATES)}
    change = fieldscore.trend(weeks).changes[0]
    assert (change.since, change.verdict) == (DATES[0], "worse") and change.date > DATES[1]


def submitted(cli, jsonl, date, rows):
    cases, predictions = records(rows)
    gold = jsonl("cases.jsonl", cases)
    out = gold.with_name(f"result{date[-2:]}.json")
    cli("submit", gold, jsonl("run.jsonl", predictions), "--model", "m", "--date", date, "--out", out)
    return out


def test_submitted_results_give_what_results_in_python_do(cli, jsonl):
    weeks = {DATES[0]: letters(0, 0.1), DATES[1]: letters(1, 0.6)}
    files = [submitted(cli, jsonl, *week) for week in weeks.items()]
    found = fieldscore.trend({date: scored(rows) for date, rows in weeks.items()})
    assert cli("trend", *files, "--json").json == found.summary()
    assert [(each.verdict, [own["field"] for own in each.fields]) for each in found.changes] == [("worse", ["f1"])]
    point = found.series[0].points[0]
    assert (point.low, point.high) == scored(weeks[DATES[0]]).interval("macro_family_exact")

    for path in files:  # As release 0.2 wrote them.
        path.write_text(json.dumps({key: own for key, own in json.loads(path.read_text()).items() if key != "trend"}))
    older = fieldscore.trend(files)
    assert values(older) == values(found) and older.changes[0].p_value < 0.05 and "older" in older.notes[0]


def test_an_audit_keeps_its_interval_as_json_and_as_an_object(cli, save):
    files = [OLD / name for name in ("routed.jsonl", "cases.jsonl", "policy.json", "review.xlsx")]
    audit = fieldscore.audit(*files)
    printed = cli("audit", files[1], files[0], files[3], "--policy", files[2], "--json")
    assert (printed.json["format"], printed.json["version"]) == ("typed-extraction audit", 1)
    assert printed.json["documents"] == audit.documents == 24
    worse = audit.summary() | {"error": 0.5, "interval": [0.4, 0.65]}
    inputs = [audit, save("a.json", printed.out, "utf-16"), save("b.json", json.dumps(worse))]
    found = fieldscore.trend([*zip(DATES, inputs, strict=False), (DATES[0], files[0])])
    ends = [end for point in found.series[0].points for end in (point.low, point.high)]
    assert ends == pytest.approx([*audit.interval, *audit.interval, 0.4, 0.65], abs=1e-6)
    assert [(each.measure, each.date, each.verdict) for each in found.changes] == [("error", DATES[2], "worse")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["routed.jsonl"], "as in 2026-03-02=routed.jsonl"),
        (["2026-02-30=routed.jsonl"], "is no date"),
        (["2026-03-02=routed.jsonl"] * 2, "dated 2026-03-02 too"),
        (["2026-03-02=lost.jsonl"], "no such file"),
        *(([f"2026-03-02={name}"], "this is not a result") for name in ("checked.jsonl", "policy.json", "review.xlsx")),
        (["2026-03-02=routed.jsonl", "--report", "routed.jsonl"], "one of the inputs"),
    ],
)
def test_bad_inputs_are_refused(cli, save, tmp_path, monkeypatch, arguments, message):
    for path in OLD.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    monkeypatch.chdir(tmp_path)
    assert message in cli("trend", *arguments).err


def test_results_that_were_scored_differently_are_refused():
    cases, predictions = records(["rw"] * 3)
    results = [fieldscore.score(predictions, cases, coerce=coerce) for coerce in (False, True)]
    with pytest.raises(fieldscore.InputError, match="coerce"):
        fieldscore.trend(dict(zip(DATES, results, strict=False)))


def test_the_page_has_a_chart_for_each_measure_and_names_stay_text(jsonl, tmp_path):
    weeks = {DATES[at]: jsonl(f"{at}.jsonl", batch(at, 0.1 + at / 2, name="<img src=x>")) for at in (0, 1)}
    for _ in range(2):  # It may replace its own page.
        fieldscore.trend(weeks, report=tmp_path / "trend.html")
    page = (tmp_path / "trend.html").read_text(encoding="utf-8")
    assert re.findall(r"<h3>(.*?)</h3>", page) == ["Accepted", "Null", "Failed"]
    assert "&lt;img src=x&gt;" in page and "<img src=x>" not in page


def test_a_batch_is_not_held_in_memory(jsonl):
    path = jsonl("long.jsonl", (line(at, prediction={"text": answer("x" * 5000 + str(at))}) for at in range(2000)))
    fieldscore.trend({DATES[0]: OLD / "routed.jsonl"})  # Imports are not counted.
    tracemalloc.start()
    fieldscore.trend({DATES[0]: path})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 4
