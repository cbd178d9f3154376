"""The `label` command, with a stand-in for the time that its page is open."""

import shlex

import pytest

from fieldscore.cli import serving

TEXTS = [{"id": f"d{number}", "state": f"Code A {number}"} for number in range(12)]


@pytest.fixture
def given(jsonl, save, file, monkeypatch):
    def answer_all(job, host, port, open_browser):
        assert (host, port, open_browser) == ("127.0.0.1", 0, False)
        for question in job:
            question.settle(f"A {question.id[1:]}")

    def run(name, code):
        return jsonl(name, [{"id": f"d{at}", "prediction": {"data": {"code": code(at)}}} for at in range(12)])

    monkeypatch.setattr(serving, "serve", answer_all)
    runs = [run("old one.jsonl", lambda at: f"A {at}!" if at < 3 else "B"), run("new.jsonl", lambda at: f"A {at}")]
    schema = save("schema.json", '{"code": "text"}')
    return jsonl("texts.jsonl", TEXTS), runs, ["--schema", schema, "--labels", file, "--at", "data", "--no-browser"]


def next_command(run):
    assert run.status == 0, run.err
    return shlex.split(run.out.partition("Next: typed-extraction ")[2])


def test_the_command_that_it_prints_compares_the_runs(cli, given):
    texts, runs, flags = given
    run = cli("label", texts, *runs, *flags, "--name", "was", "--name", "is now")
    assert "12 of 12 questions done." in run.out and "is now: 100.0%" in run.out
    compared = cli(*next_command(run))
    assert compared.status == 0 and "is now" in compared.out


def test_one_run_is_scored_next_under_the_matching_that_the_file_holds(cli, given, save):
    texts, runs, flags = given
    matching = save("matching.json", '{"code": {"ignore": ["punctuation"]}}')
    words = next_command(run := cli("label", texts, runs[0], *flags, "--matching", matching))
    assert words[0] == "score" and "--matching" not in words and "old one: 25.0%" in run.out
    assert "25.0" in cli(*words).out


def test_bad_input_leaves_no_file(cli, given, file):
    texts, runs, flags = given
    assert "--name as often" in cli("label", texts, *runs, *flags, "--name", "one").err
    assert "no such file or family" in cli("label", "nowhere", *runs, *flags).err
    assert not file.exists()
