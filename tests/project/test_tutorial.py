"""The tutorial's files are what its script writes, and its commands reach the decisions that it describes."""

import re
import runpy
import shlex
import shutil

import fieldscore


def test_the_script_makes_the_tutorials_files(root, tmp_path):
    folder = root / "examples/tutorial"
    runpy.run_path(shutil.copy(folder / "make.py", tmp_path), run_name="__main__")
    for name in ("small.jsonl", "large.jsonl"):
        made, kept = (
            fieldscore.score(place / name, place / "gold.xlsx", folder / "invoice.schema.json", not_labelled="?")
            for place in (tmp_path, folder)
        )
        assert (made["cases"], made.summary()) == (150, kept.summary())


def test_the_commands_choose_a_model_a_threshold_and_a_gate(cli, root, tmp_path, monkeypatch):
    shutil.copytree(root / "examples/tutorial", tmp_path / "examples/tutorial")
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^\$ typed-extraction (.*)", (root / "docs/tutorial.md").read_text("utf-8"), re.MULTILINE)
    plain, coerced, compared, threshold, large, small = (cli(*shlex.split(each, comments=True)) for each in commands)
    assert [run.status for run in (plain, coerced, compared, threshold, large, small)] == [0, 0, 0, 0, 0, 1]
    assert "--coerce would make 148 right" in plain.out
    assert "points better than small" in compared.out
    assert "nulls whose confidence is 0.84 or more" in threshold.out
