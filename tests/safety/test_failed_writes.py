"""A full disk and a killed command. A limit on the size of the command's files stands in for the disk."""

import errno
import os
import resource
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from fieldscore.files import replacing, write_text
from tests.runner.helpers import invoices, records, right_answer
from tests.runner.mock_server import MODEL, MockServer

GOLD, A = "cases.jsonl", "system_a.jsonl"
SLOW_WRITER = """
import sys
from fieldscore.cli.process import clean_up_when_terminated
from fieldscore.files import replacing
clean_up_when_terminated()
with replacing("slow.txt") as scratch:
    scratch.write_text("whole")
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def here(root, tmp_path, monkeypatch):
    shutil.copytree(root / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(root))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


def hidden():
    return sorted(name for name in os.listdir() if name.startswith("."))


def with_room_for(size, *arguments, stdout=subprocess.PIPE):
    """The command's one line of error."""
    done = subprocess.run(
        [sys.executable, "-m", "fieldscore.cli", *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert done.returncode == 2 and "Traceback" not in done.stderr and hidden() == [], done.stderr
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    "command",
    [
        ("score", GOLD, A, "--fields", "out.csv"),
        ("score", GOLD, A, "--fields", "out.parquet"),
        ("check", GOLD, A, "--gates", "thresholds.yaml", "--junit", "out.xml"),
        ("submit", GOLD, A, "--model", "m", "--out", "out.json"),
    ],
    ids=lambda command: command[-1],
)
def test_the_error_names_the_output(command):
    assert with_room_for(100, *command).startswith(f"error: {command[-1]}: cannot write this")
    assert not os.path.exists(command[-1])


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_the_error_names_standard_output(flags):
    with open("printed.txt", "w") as file:
        assert "standard output" in with_room_for(10, "score", GOLD, A, *flags, stdout=file)


def test_route_names_its_output_and_leaves_neither(cli):
    labelled = "routing/labelled.jsonl", "routing/labelled_answers.jsonl", "--schema", "routing/schema.json"
    cli("calibrate", *labelled, "--max-error", "5%", "--out", "policy.json")
    route = "route", "routing/batch.jsonl", "routing/batch_answers.jsonl", "--policy", "policy.json"
    cli(*route, "--out", "alone.jsonl")
    for size, name in ((1000, "routed.jsonl"), (2 * os.path.getsize("alone.jsonl"), "review.xlsx")):
        said = with_room_for(size, *route, "--out", "routed.jsonl", "--review", "review.xlsx")
        assert said.startswith(f"error: {name}: cannot write this")
        assert not os.path.exists("routed.jsonl") and not os.path.exists("review.xlsx")


def test_a_run_names_its_output_and_goes_on_once_there_is_room(cli, jsonl, tmp_path):
    with MockServer(right_answer) as server:
        run = "run", jsonl("asked.jsonl", invoices(9)), "--base-url", server.url, "--model", MODEL, "--out", "out.jsonl"
        assert with_room_for(2000, *run).startswith("error: out.jsonl: cannot write this")
        assert cli(*run, "--json").json["resumed"] > 0 and len(records(tmp_path / "out.jsonl")) == 9


def test_python_gets_the_output_s_name_but_another_file_keeps_its_own():
    with pytest.raises(OSError) as raised, replacing("out.txt"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert (raised.value.errno, raised.value.filename) == (errno.ENOSPC, "out.txt")
    with pytest.raises(FileNotFoundError, match="absent"), replacing("out.txt"):
        os.stat("absent")


@pytest.fixture
def writer():
    with subprocess.Popen(
        [sys.executable, "-c", SLOW_WRITER], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        yield process


def test_a_killed_command_s_files_are_cleared_and_nobody_else_s(writer):
    writer.kill()
    writer.wait()
    partial, _ = hidden()
    kept = [f"{partial}.bak", f"{partial}.bak.lock", ".0123abcd.slow.txt", ".typed-extraction-partial-0123abcd.lock"]
    for name in kept:
        shutil.copy(partial, name)
    write_text("other.txt", "")
    assert hidden() == sorted(kept)


def test_a_live_command_s_files_are_kept(writer, tmp_path):
    write_text("slow.txt", "mine")
    writer.stdin.close()
    assert (writer.wait(), (tmp_path / "slow.txt").read_text(), hidden()) == (0, "whole", [])


def test_a_terminated_command_clears_its_own(writer):
    writer.terminate()
    writer.stdin.close()  # Python holds a signal that comes just before a read until the read returns.
    assert (writer.wait(), hidden(), os.path.exists("slow.txt")) == (128 + signal.SIGTERM, [], False)


def test_writers_in_one_folder_leave_each_other_alone(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda at: write_text(f"{at}.txt", str(at)), range(400)))
    assert all((tmp_path / f"{at}.txt").read_text() == str(at) for at in range(400)) and hidden() == []
