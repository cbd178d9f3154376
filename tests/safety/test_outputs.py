"""No output costs anybody a file."""

import json
import shutil
import stat
from pathlib import Path

import pytest

import fieldscore
from fieldscore import outputs
from fieldscore.report.files import markdown

GOLD, A, B = "cases.jsonl", "system_a.jsonl", "system_b.jsonl"
CHECK = ("check", GOLD, A, "--gates", "thresholds.yaml")
WRITERS = [
    ("score", GOLD, A, "--fields", "out.jsonl"),
    ("score", GOLD, A, "--fields", "out.csv"),
    ("score", GOLD, A, "--fields", "out.parquet"),
    ("score", GOLD, A, "--report", "out.html"),
    ("compare", GOLD, A, B, "--fields", "out.jsonl"),
    ("compare", GOLD, A, B, "--markdown", "out.md"),
    ("compare", GOLD, A, B, A, "--markdown", "out.md"),
    ("compare", GOLD, A, B, "--report", "out.html"),
    (*CHECK, "--markdown", "out.md"),
    (*CHECK, "--junit", "out.xml"),
    ("tags", "tagging/gold.conll", "tagging/predicted.conll", "--report", "out.html"),
]


@pytest.fixture(autouse=True)
def here(root, tmp_path, monkeypatch):
    shutil.copytree(root / "examples", tmp_path, dirs_exist_ok=True)
    (tmp_path / "g").mkdir()
    (tmp_path / "g/a.json").write_text('{"total": 1}')
    (tmp_path / "p.jsonl").write_text('{"id": "a", "total": 1}\n')
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def refused(cli, here):
    """Run a command that must stop with every file as it was, and give its message."""

    def contents():
        return {path: path.read_bytes() for path in here.rglob("*") if path.is_file() and path.suffix != ".pyc"}

    def run(*arguments):
        before, ran = contents(), cli(*arguments)
        assert (ran.status, contents()) == (2, before)
        return ran.err

    return run


@pytest.mark.parametrize("command", WRITERS, ids=lambda command: f"{command[0]}{command[-2]}-{command[-1]}")
def test_an_output_replaces_only_an_empty_file_or_its_own_kind(command, cli, refused, here):
    out = here / command[-1]
    shutil.copy(B, out)
    assert "so it is kept" in refused(*command)
    out.write_bytes(b"")
    out.chmod(0o600)
    assert cli(*command).status == 0
    first = out.read_bytes()
    assert cli(*command).status == 0
    assert first and out.read_bytes() == first and stat.S_IMODE(out.stat().st_mode) == 0o600


@pytest.mark.parametrize("flag", ["--fields", "--report", "--markdown"])
@pytest.mark.parametrize("runs", [[A, B], [A, B, "p.jsonl"]])
def test_a_forgotten_name_does_not_cost_the_first_run(flag, runs, refused):
    assert A in refused("compare", GOLD, flag, *runs)


def test_one_kind_does_not_replace_another(cli, refused):
    cli("score", GOLD, A, "--fields", "out.jsonl")
    cli(*CHECK, "--markdown", "out.md")
    refused("compare", GOLD, A, B, "--fields", "out.jsonl")
    refused("compare", GOLD, A, B, "--markdown", "out.md")


@pytest.mark.parametrize("command", [(*CHECK, "--markdown", "out.md"), ("compare", GOLD, A, B, "--markdown", "out.md")])
def test_a_table_with_notes_added_is_kept(command, cli, refused, here):
    cli(*command)
    (here / "out.md").write_text((here / "out.md").read_text() + "\nWe decided to ship.\n")
    refused(*command)


MARKED = [*(each for each in WRITERS if each[-1] in ("out.md", "out.html")), ("leaderboard", "--markdown", "out.md")]


@pytest.mark.parametrize("command", MARKED, ids=lambda command: f"{command[0]}{command[-2]}")
def test_a_marker_survives_other_line_ends_but_not_an_edit(command, cli, refused, here):
    out = here / command[-1]
    cli(*command)
    written = out.read_bytes()
    out.write_bytes(b"\xef\xbb\xbf" + written.replace(b"\n", b"\r\n").rstrip())
    assert cli(*command).status == 0 and out.read_bytes() == written
    for at in (0, len(written) // 2, len(written)):
        out.write_bytes(written[:at] + b"Ours." + written[at:])
        assert "so it is kept" in refused(*command)


def test_an_output_is_recognised_whatever_its_wording(cli, here, monkeypatch):
    monkeypatch.setattr(markdown, "checks_markdown", lambda checks: "Some {other} wording.\n")
    assert [cli(*CHECK, "--markdown", "out.md").status for _ in range(2)] == [0, 0]
    assert (here / "out.md").read_text().endswith("-->\n\nSome {other} wording.\n")


def test_a_report_does_not_replace_a_leaderboard(cli, refused):
    assert [cli("leaderboard", "--html", "out.html").status for _ in range(2)] == [0, 0]
    refused("score", GOLD, A, "--report", "out.html")


EARLIER = sorted(Path(__file__).with_name("earlier_outputs").glob("*/*"))


@pytest.mark.parametrize("path", EARLIER, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_an_earlier_releases_output_is_of_its_own_kind_alone(path, here):
    """Each file is named for its kind. The pages lack their middles, and the tables most of their rows."""
    kind = getattr(outputs, path.stem.upper())
    outputs.check_outputs([(shutil.copy(path, here), kind)])
    for other in (outputs.VERDICTS, outputs.CHANGES, outputs.COMPARISON, outputs.GATES_MARKDOWN, outputs.HUB_ENTRY):
        assert other is kind or not other.recognises(path)


def test_no_input_is_taken_for_an_output(root):
    kinds = [each for each in vars(outputs).values() if isinstance(each, outputs.Kind)]
    for path in filter(Path.is_file, (root / "examples").rglob("*")):
        assert {kind for kind in kinds if kind.recognises(path)} <= {outputs.RUN, outputs.SCHEMA}, path


@pytest.mark.parametrize("name", ["g/a.json", "g/schema.json", "g/more/schema.json", "link.json"])
def test_nothing_is_written_where_a_folder_keeps_its_cases(name, refused, here):
    (here / "link.json").symlink_to("g/a.json")
    assert "input folder" in refused("schema", "g", "--out", name, "--overwrite")


def test_an_empty_reply_in_an_input_folder_is_kept(refused, here):
    (here / "replies").mkdir()
    (here / "replies/a.md").touch()
    refused("check", "g", "replies", "--gates", "thresholds.yaml", "--markdown", "replies/a.md")


def test_a_report_may_lie_beside_the_cases(cli):
    assert [cli("score", "g", "p.jsonl", "--report", "g/report.html").status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("schema", ["m.py:M", "m:M"])
def test_a_models_source_is_kept(schema, refused, here):
    (here / "m.py").write_text("import pydantic\nclass M(pydantic.BaseModel):\n    total: int\n")
    refused("schema", "g", "--schema", schema, "--out", "m.py", "--overwrite")


def test_a_schema_is_replaced_only_when_asked(cli, refused, here):
    (here / "schema.yaml").write_text("total: text  # Edited.\n")
    assert "--overwrite" in refused("schema", "g", "--out", "schema.yaml")
    refused("schema", "g", "--out", "thresholds.yaml", "--overwrite")
    refused("schema", "g", "--schema", "schema.yaml", "--out", "schema.yaml", "--overwrite")
    assert cli("schema", "g", "--out", "schema.yaml", "--overwrite").status == 0
    assert (here / "schema.yaml").read_text() == "total: number\n"


def test_two_outputs_cannot_share_a_name(refused):
    assert "two outputs" in refused("score", GOLD, A, "--fields", "out.csv", "--report", "g/../out.csv")
    assert "two outputs" in refused(*CHECK, "--markdown", "out", "--junit", "out")


def test_the_library_keeps_the_same_rule(here):
    result = fieldscore.score("p.jsonl", "g", {"total": "number"})
    for name in (GOLD, "p.jsonl", "g/a.json", "g/b.json"):
        with pytest.raises(fieldscore.InputError, match=name):
            fieldscore.write_report(result, name)
    with pytest.raises(fieldscore.InputError, match="kept"):
        fieldscore.write_tagging_report(fieldscore.score_tags([["O"]], [["O"]]), GOLD)
    assert json.loads((here / "g/a.json").read_text()) == {"total": 1}


def test_githubs_summary_is_added_to(cli, here, monkeypatch):
    summary = here / "step_summary_1"
    summary.write_text("Built the model.")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    assert cli(*CHECK, "--markdown", summary).status == cli("compare", GOLD, A, B, "--markdown", summary).status == 0
    text = summary.read_text()
    assert text.startswith("Built the model.\n\n### Extraction gates") and "\n\n| System " in text


def test_a_log_behind_a_descriptor_is_added_to(cli, here):
    with (here / "log").open("a") as log:
        print("Earlier.", file=log, flush=True)
        assert cli(*CHECK, "--markdown", f"/dev/fd/{log.fileno()}").status == 0
    assert (here / "log").read_text().startswith("Earlier.\n### Extraction gates")


def test_a_long_name_and_a_link_to_itself_can_be_written(cli, tmp_path):
    (tmp_path / "loop.html").symlink_to("loop.html")
    for name in ("loop.html", f"{'a' * 245}.html"):
        cli("score", GOLD, A, "--report", name)
        assert (tmp_path / name).read_text(encoding="utf-8").startswith("<!doctype html>")
