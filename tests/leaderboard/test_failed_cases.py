"""Failing a case never helps on the board. The results in `version_1/` are release 0.2.0's, for the runs made here."""

import json
from pathlib import Path

import pytest

VERSION_1 = Path(__file__).with_name("version_1")
COLUMNS = ("macro_family_exact", "hallucination", "miss", "f1", "precision")
HARD = range(10)


def form_runs():
    """Of 32 forms that lack `po`, every fourth also lacks `due`. On the hard ones a system errs, or fails."""
    golds = [{"total": at, "po": None, "due": at if at % 4 else None} for at in range(32)]
    fields = {"total": "number", "po": "text", "due": "number"}
    cases = [{"id": f"c{at}", "state": f"Form {at}", "fields": fields, "gold": gold} for at, gold in enumerate(golds)]
    hard = {
        "perfect": lambda gold: {"prediction": gold},
        "tries": lambda gold: {"prediction": gold | {"po": "made up", "total": None}},
        "gives-up": lambda gold: {"error": "timed out"},
    }
    runs = {
        name: [
            {"id": f"c{at}"} | (answer(gold) if at in HARD else {"prediction": gold}) for at, gold in enumerate(golds)
        ]
        for name, answer in hard.items()
    }
    runs["gives-up"][10]["prediction"] = {"total": None, "po": "made up", "due": -1}
    return cases, runs


def table_runs():
    """On the hard ones, a system gives an item that is like none in the gold, or fails."""
    fields = {"lines": {"type": "list", "items": {"type": "record", "fields": {"name": "text", "count": "number"}}}}
    golds = [{"lines": [{"name": f"bolt {at}", "count": at}]} for at in range(20)]
    cases = [{"id": f"c{at}", "state": f"List {at}", "fields": fields, "gold": gold} for at, gold in enumerate(golds)]
    hard = {"tries": {"prediction": {"lines": [{"name": "nut", "count": 99}]}}, "gives-up": {"error": "timed out"}}
    return cases, {
        name: [{"id": f"c{at}"} | (answer if at in HARD else {"prediction": gold}) for at, gold in enumerate(golds)]
        for name, answer in hard.items()
    }


@pytest.fixture
def board(cli, jsonl, folder):
    def of(cases, runs):
        for name, run in runs.items():
            files = jsonl("cases.jsonl", cases), jsonl(f"{name}.jsonl", run)
            done = cli("submit", *files, "--model", name, "--out", folder / f"{name}.json")
            assert done.status == 0, done.err
        return systems(cli, folder)

    return of


def systems(cli, folder):
    return {each["model"]: each for each in cli("leaderboard", folder, "--json").json["tables"][0]["systems"]}


def columns(system):
    return {name: system["measures"][name] for name in COLUMNS}


def test_failed_cases_count_at_their_worst(cli, board, folder):
    found = board(*form_runs())
    # There are 40 nulls and 56 values, of which the hard forms hold 13 and 17. One more form has three mistakes.
    assert columns(found["gives-up"]) == pytest.approx(
        {"macro_family_exact": 63 / 96, "hallucination": 14 / 40, "miss": 18 / 56, "f1": 74 / 125, "precision": 37 / 69}
    )
    assert found["gives-up"]["as_scored"]["hallucination"] == pytest.approx(1 / 27)
    assert (found["tries"]["measures"]["hallucination"], found["tries"]["as_scored"]) == (0.25, {})
    assert "| 59.2% | 35.0% | 32.1% |" in cli("leaderboard", folder).out


def test_failing_every_case_is_all_hallucination_and_all_miss(board):
    cases, _ = form_runs()
    measures = board(cases, {"down": [{"id": case["id"], "error": "no"} for case in cases]})["down"]["measures"]
    assert (measures["hallucination"], measures["miss"], measures["brier"], measures["ungrounded"]) == (
        1,
        1,
        None,
        None,
    )


def test_failing_is_no_better_than_inventing_line_items(board):
    found = board(*table_runs())
    assert columns(found["gives-up"]) == pytest.approx(columns(found["tries"]))
    assert found["gives-up"]["interval"] == found["tries"]["interval"]
    assert found["gives-up"]["as_scored"]["macro_family_exact"] == 0.5 > found["gives-up"]["measures"]["exact"]


def test_results_of_version_1_give_the_same_figures_and_ranks(cli, board):
    old, new = systems(cli, VERSION_1 / "forms"), board(*form_runs())
    assert [(name, each["rank"]) for name, each in old.items()] == [("perfect", 1), ("tries", 2), ("gives-up", 3)]
    for name, system in old.items():
        assert (system["rank"], columns(system)) == (new[name]["rank"], pytest.approx(columns(new[name])))
        stored = json.loads((VERSION_1 / "forms" / f"{name}.json").read_text())["measures"]
        assert stored.items() <= (system["measures"] | system["as_scored"]).items()


def test_a_result_of_version_1_shows_no_figure_that_failing_could_have_improved(cli):
    found = systems(cli, VERSION_1 / "tables")
    assert columns(found["gives-up"]) == dict.fromkeys(COLUMNS) | {"macro_family_exact": 0.5}
    assert found["gives-up"]["as_scored"]["miss"] == 0


def test_results_under_earlier_rules_have_their_own_table_which_comes_last(cli, board, folder):
    board(*form_runs())
    for path in (VERSION_1 / "forms").iterdir():
        (folder / f"old-{path.name}").write_text(path.read_text().replace("|version:2|", "|version:1|"))
    new, old = cli("leaderboard", folder, "--json").json["tables"]
    assert "|version:1|" in old["signature"] and len(new["systems"]) == len(old["systems"]) == 3
    first, last = cli("leaderboard", folder).out.split("\n## ")[1:]
    assert "earlier version of the rules" in last and "earlier version" not in first
