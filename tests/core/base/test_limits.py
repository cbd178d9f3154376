"""Answers at and past the limits, each in a process that may use 2 GiB."""

import json
import os
import subprocess
import sys

import pytest

LETTERS = str.maketrans("0123456789", "abcdefghij")
ITEMS = {"type": "list", "item_type": "record", "fields": {"sku": "text", "qty": "number"}}
CAPPED = (
    "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31));"
    "from fieldscore.cli.main import main; main()"
)


@pytest.fixture
def capped(jsonl):
    pytest.importorskip("resource")

    def score(field, gold, answer, *flags):
        files = jsonl("c.jsonl", [{"fields": {"f": field}, "gold": {"f": gold}}]), jsonl("p.jsonl", [{"f": answer}])
        command = [sys.executable, "-c", CAPPED, "score", *files, "--json", *flags]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})

    return score


@pytest.mark.parametrize("flags", [[], ["--coerce"]])
@pytest.mark.parametrize(("field", "item"), [("list[text]", "again"), (ITEMS, {"qty": 1})])
def test_a_model_stuck_in_a_loop_is_invalid(capped, tmp_path, field, item, flags):
    outputs = ["--fields", tmp_path / "verdicts.csv", "--report", tmp_path / "report.html"]
    assert json.loads(capped(field, [item], [item] * 900_000, *flags, *outputs).stdout)["invalid"] == 1
    assert "and 899,980 more" in (tmp_path / "verdicts.csv").read_text(encoding="utf-8")
    assert (tmp_path / "report.html").stat().st_size < 1_000_000


def test_gold_past_the_limit_is_refused(capped):
    run = capped("list[text]", ["again"] * 1_000_000, [])
    assert run.returncode == 2 and "c.jsonl:1" in run.stderr and "at most 10,000 items" in run.stderr


@pytest.mark.parametrize(
    ("field", "gold", "answer"),
    [
        ("list[text]", lambda n: "same words", lambda n: "same words"),
        (
            "list[text]",
            lambda n: f"one two three four g{n}".translate(LETTERS),
            lambda n: f"one two three four z{n}".translate(LETTERS),
        ),
        ("list[number]", lambda n: 1e9 + n, lambda n: 1e9 - n),
        (ITEMS, lambda n: {"sku": "K7", "qty": 1e9 + n}, lambda n: {"sku": "k7", "qty": 1e9 - n}),
    ],
)
def test_three_thousand_items_that_all_match_one_another_are_scored(capped, field, gold, answer):
    run = capped(field, list(map(gold, range(3000))), list(map(answer, range(3000, 0, -1))))
    assert json.loads(run.stdout)["exact"] == 1


def test_three_thousand_items_that_differ_only_in_their_figures_are_scored(capped):
    gold, answer = ([f"one two three four {n}" for n in range(start, start + 3000)] for start in (0, 1500))
    assert json.loads(capped("list[text]", gold, answer).stdout)["partial"] == 0.5
