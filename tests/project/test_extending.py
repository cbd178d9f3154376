"""The examples of docs/extending.md, applied to a copy of the package and then used through its command."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

EXAMPLE = re.compile(r"^```(python|diff)\n# (\S+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def apply(kind, path, example):
    """Python is added at the end of its file. A diff's context must occur there exactly once."""
    source = path.read_text("utf-8") if path.exists() else ""
    if kind == "python":
        path.write_text(f"{source}\n\n{example}", "utf-8")
        return
    lines = example.splitlines(keepends=True)
    before, after = ("".join(line[1:] for line in lines if line[0] in marks) for marks in (" -", " +"))
    assert source.count(before) == 1, f"{path.name} has changed. Update this example:\n{example}"
    path.write_text(source.replace(before, after), "utf-8")


@pytest.fixture(scope="module")
def extended(root, tmp_path_factory):
    """Run the extended package's command, and return what it prints."""
    folder, page = tmp_path_factory.mktemp("extended"), (root / "docs/extending.md").read_text("utf-8")
    shutil.copytree(root / "fieldscore", folder / "fieldscore")
    examples = EXAMPLE.findall(page)
    assert len(examples) == page.count("```") // 2
    for kind, name, example in examples:
        apply(kind, folder / "fieldscore" / name, example)

    def run(*arguments):
        command = [sys.executable, "-m", "fieldscore.cli", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=folder, env=os.environ | {"PYTHONPATH": str(folder)}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_type_matcher_measure_vendor_option_and_format_score_a_run(extended, save, jsonl, tmp_path):
    schema = save("schema.yaml", "same: country\nother: country\nword: country\nnear: loose_country\n")
    gold = 'same = "FR"\nother = "FR"\nword = "FR"\nnear = "FR"\n'
    text = 'Here: {"same": "fr", "other": "FI", "word": "France", "near": "FI"}'
    replies = [{"id": key, "acme_job": {"text": text, "finished": key == "a"}} for key in "ab"]
    files = save("gold.toml", f"[a]\n{gold}[b]\n{gold}"), jsonl("replies.jsonl", replies)
    verdicts = tmp_path / "verdicts.jsonl"
    summary = extended("score", *files, "--schema", schema, "--currency", "EUR", "--fields", verdicts, "--json")
    outcomes = [json.loads(line)["outcome"] for line in verdicts.read_text().splitlines()]
    assert outcomes == ["correct", "wrong", "invalid", "correct", *["failed"] * 4]
    assert json.loads(summary)["wrong"] == 1 / 8


def test_the_signal_is_learnt_and_routed_by(extended, jsonl, save, tmp_path):
    """Only the signal tells the wrong answers, which have no digits, from the right ones."""
    cases = jsonl("cases.jsonl", [{"id": at, "state": f"No. {at}", "code": "x12"} for at in range(300)])
    run = jsonl("run.jsonl", [{"id": at, "code": "x12" if at % 3 else "xyz"} for at in range(300)])
    policy, schema = tmp_path / "policy.json", save("schema.yaml", "code: text\n")
    assert "digits" in extended("calibrate", cases, run, "--schema", schema, "--max-error", "5%", "--out", policy)
    routing = extended("route", cases, run, "--policy", policy, "--out", tmp_path / "routed.jsonl", "--json")
    assert json.loads(routing)["accepted"] == 200


def test_the_family_is_found(extended, save, tmp_path):
    rows = [{"id": "1", "text": "Oak Cafe, 3.50", "shop": "Oak Cafe"}, {"id": "2", "text": "3.50", "shop": "Elm"}]
    save("receipts/test.json", json.dumps(rows))
    case = json.loads(extended("cases", "receipts", "--data-dir", tmp_path))
    assert (case["id"], case["gold"]["shop"]["value"]) == ("receipts/1", "Oak Cafe")
