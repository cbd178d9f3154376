"""`typed-extraction score`, as a person sees it."""

import csv
import json
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

import fieldscore
from fieldscore.files import replacing


@pytest.fixture
def example(root):
    return root / "examples/cases.jsonl", root / "examples/system_a.jsonl"


def test_json_is_the_summary(cli, example):
    cases, predictions = example
    assert cli("score", *example, "--json").json == fieldscore.score(predictions, cases).summary()
    assert cli("score", *example, "--json", "--by", "channel").json["slices"]["channel"]["chat"]["cases"] == 3


def test_the_terminal_view_fits_and_leads_with_what_matters(cli, example):
    text = cli("score", *example, "--by", "channel", "--intervals").out
    assert max(map(len, text.splitlines())) <= 80
    order = [
        "benchmark rules",
        "90.8%",
        "16.9%",
        "Hallucination",
        "Miss",
        "Calibration",
        "Family",
        "Channel",
        "Weakest",
    ]
    assert sorted(order, key=text.index) == order
    assert "tolerance: 1 field. Right only by list items that overlap: 1 field. Use --rules strict" in " ".join(
        text.split()
    )


def test_users_text_stays_text_on_the_terminal(cli, jsonl):
    name = "[bold]x[/]\x1b[2J:smile:"
    cases = jsonl("c.jsonl", [{"family": name, "fields": {name: "text"}, "gold": {name: "y"}}] * 2)
    run = cli("score", cases, jsonl("p.jsonl", [{"\x1b[2J": 1}] * 2))
    assert run.out.count("[bold]x[/]\\x1b[2J:smile:") == 3
    assert "\x1b" not in run.out + run.err


def test_verdicts_in_three_formats(cli, example, tmp_path):
    readers = {"csv": pd.read_csv, "jsonl": lambda path: pd.read_json(path, lines=True), "parquet": pd.read_parquet}
    expected = fieldscore.score(*example[::-1]).to_pandas()
    for suffix, read in readers.items():
        assert cli("score", *example, "--fields", tmp_path / f"v.{suffix}").status == 0
        written = read(tmp_path / f"v.{suffix}")
        assert list(written.columns) == list(expected.columns)
        assert list(written["reason"]) == list(expected["reason"])
    assert cli("score", *example, "--fields", tmp_path / "v.txt").status == 2


def test_odd_answers_survive_every_format(cli, jsonl, tmp_path):
    answers = ["=1+1", "+1", "-x", "@x", " =1", -5, float("nan"), "\ud83d", 2**70]
    cases = jsonl("c.jsonl", [{"fields": {"f": "text"}, "gold": {}, "tags": {"=t": "=v"}}] * len(answers))
    predictions = jsonl("p.jsonl", [{"f": answer} for answer in answers])
    for suffix in ("csv", "jsonl", "parquet"):
        assert cli("score", cases, predictions, "--fields", tmp_path / f"v.{suffix}").status == 0
    with open(tmp_path / "v.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["answer"] for row in rows[:6]] == ["'=1+1", "'+1", "'-x", "'@x", "' =1", "-5"]
    assert rows[0]["'=t"] == "'=v"
    written = [json.loads(line)["answer"] for line in (tmp_path / "v.jsonl").read_text().splitlines()]
    assert written == [*answers[:6], "NaN", *answers[7:]]


def test_an_output_never_replaces_an_input(cli, jsonl):
    cases, predictions = jsonl("c.jsonl", [{"fields": {"f": "text"}, "gold": {}}]), jsonl("p.jsonl", [{}])
    for path in (cases, predictions):
        before = path.read_text()
        assert cli("score", cases, predictions, "--fields", path).status == 2
        assert path.read_text() == before


def test_a_file_is_written_whole_or_not_at_all(tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def start(*arguments):
    command = [sys.executable, "-m", "fieldscore.cli", *map(str, arguments)]
    # A background job inherits SIGINT ignored.
    heed_ctrl_c = None if sys.platform == "win32" else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c)


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_ends_quietly(example, flags):
    with start("score", *example, *flags) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe and SIGINT")
def test_ctrl_c_ends_quietly(example, tmp_path):
    pipe = tmp_path / "slow.jsonl"
    subprocess.run(["mkfifo", pipe], check=True)
    with start("score", example[0], pipe) as process, open(pipe, "w"):
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)


def test_a_name_that_the_output_cannot_encode_is_escaped(jsonl, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    cases = jsonl("c.jsonl", [{"family": "請求書", "fields": {"f": "text"}, "gold": {}}])
    with start("score", cases, jsonl("p.jsonl", [{}])) as process:
        assert rb"\u8acb" in process.stdout.read() and process.wait() == 0


def test_a_printed_board_is_utf_8_whatever_the_pipes_encoding(cli, monkeypatch):
    board = cli("leaderboard").out
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    with start("leaderboard") as process:
        assert not board.isascii() and process.stdout.read() == board.encode()


def test_the_view_says_what_coerce_would_mend(cli, jsonl):
    cases = jsonl("c.jsonl", [{"fields": {"n": "number"}, "gold": {"n": 1200}}] * 3)
    predictions = jsonl("p.jsonl", [{"n": "$1,200.00"}, {"n": "12"}, {"n": "many"}])
    assert "--coerce would make 1 right" in cli("score", cases, predictions).out
    assert "--coerce" not in cli("score", cases, predictions, "--coerce").out


def test_json_holds_intervals_on_request(cli, example):
    summary = cli("score", *example, "--json", "--intervals", "--by", "family").json
    result = fieldscore.score(*example[::-1])
    assert tuple(summary["intervals"]["exact"]) == result.interval("exact")
    assert tuple(summary["slices"]["family"]["invoices"]["intervals"]["miss"]) == result.interval(
        "miss_family_invoices"
    )


def test_the_reports_options_are_not_ignored_without_it(cli, example):
    assert cli("score", *example, "--baseline", example[1]).status == 2
