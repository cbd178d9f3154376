import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import fieldscore
from fieldscore.report.files.markdown import results_table
from tests.core.runs import records, scored


@pytest.fixture
def files(jsonl):
    """Cases, and systems called after how many of their 60 cases have a wrong field."""

    def rows(wrong):
        return records(
            ["wn"] * wrong + ["rn"] * (60 - wrong), confidences=[[0.2, 0.9]] * wrong + [[0.9, 0.9]] * (60 - wrong)
        )

    return {"cases": jsonl("cases.jsonl", rows(0)[0])} | {n: jsonl(f"wrong{n}.jsonl", rows(n)[1]) for n in (0, 15, 30)}


@pytest.fixture
def gates(tmp_path):
    def write(text):
        (tmp_path / "gates.yaml").write_text(text, encoding="utf-8")
        return tmp_path / "gates.yaml"

    return write


def tables(markdown):
    """The cells of each table, as a Markdown parser reads them. Nothing but our marker may be markup."""
    markdown = re.sub(r"\A<!-- typed-extraction wrote [a-z ]+: \w{16} -->", "", markdown)
    found, in_table = [], False
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown):
        assert not token.type.startswith(("html", "bullet", "ordered", "blockquote", "fence", "code"))
        assert all(child.type == "text" for child in token.children or ())
        if token.type in ("table_open", "table_close"):
            in_table = token.nesting > 0
            found += [[]] * in_table
        elif token.type == "tr_open":
            found[-1].append([])
        elif token.type == "inline" and in_table:
            found[-1][-1].append("".join(child.content for child in token.children).replace("\u2060", ""))
    return found


def test_compare_takes_the_first_file_as_the_baseline_and_ends_in_a_sentence(cli, files):
    run = cli("compare", files["cases"], files[15], files[0])
    *lines, sentence = run.out.splitlines()
    assert run.status == 0 and sentence.startswith("wrong0 is 12.5 points better than wrong15 on Exact (headline)")
    assert "Fixed: 15 fields" in run.out and "exact_field_f0" in run.out
    assert max(map(len, lines)) <= 80


def test_compare_prints_several_systems_as_markdown(cli, files):
    run = cli("compare", files["cases"], files[30], files[0], files[15])
    results, pairs = tables(run.out)
    low, high = fieldscore.score(files[15], files["cases"]).interval("macro_family_exact")
    assert [row[:3] for row in results[1:]] == [[f"wrong{n}", "60", "120"] for n in (0, 15, 30)]
    assert results[2][3] == f"87.5% ({low * 100:.1f}–{high * 100:.1f})"
    assert [row[5] for row in pairs[1:]] == ["better", "better", "worse"]
    assert run.out.splitlines()[-1] == "wrong0 is better than each of the other 2 systems on Exact (headline)."


def test_compare_writes_json_markdown_and_every_changed_field(cli, files, tmp_path):
    outputs = "--markdown", tmp_path / "out.md", "--fields", tmp_path / "changes.jsonl"
    run = cli("compare", files["cases"], files[15], files[30], "--name", "old", "--name", "new", "--json", *outputs)
    (pair,) = run.json["comparisons"]
    assert (pair["system"], pair["verdict"], pair["differences"]["exact"]["difference"]) == ("new", "worse", -0.125)
    assert tables((tmp_path / "out.md").read_text(encoding="utf-8"))[1][1][:3] == ["Exact (headline)", "87.5%", "75.0%"]
    changes = [json.loads(line) for line in (tmp_path / "changes.jsonl").read_text().splitlines()]
    assert [(row["change"], row["id"]) for row in changes] == [("broken", f"c{at}") for at in range(15, 30)]


def test_compare_writes_the_report(cli, files, tmp_path):
    assert cli("compare", files["cases"], files[15], files[0], "--report", tmp_path / "r.html").status == 0
    assert "points better than wrong" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_file_can_be_compared_with_itself(cli, files):
    run = cli("compare", files["cases"], files[15], files[15])
    assert "Unchanged: wrong15 (2) and wrong15 have the same" in run.out


def test_a_limit_picks_the_same_cases_for_every_system(cli, files):
    results, _ = tables(cli("compare", files["cases"], files[0], files[15], files[30], "--limit", 10).out)
    assert [row[1] for row in results[1:]] == ["10"] * 3


def test_a_results_table_says_what_each_row_covers():
    cases, predictions = records(["r"] * 5)
    results = {"sample": scored(["r"] * 2), "cut short": fieldscore.score(predictions[:3], cases, missing="fail")}
    (table,) = tables(results_table(results, ["exact", "ece"]))
    assert [(row[0], row[1], row[4]) for row in table[1:]] == [("sample", "2", "–"), ("cut short", "5 (2 failed)", "–")]


@pytest.mark.parametrize(
    "name",
    ["a|b", "a\\|b", "**x** _y_ `z` ~~s~~", "<img src=x>", "[a](b) &amp;", "- a", "1. a", "# a", "> a", "@all #1"],
)
def test_names_stay_text_in_markdown(cli, files, name):
    run = cli("compare", files["cases"], files[15], files[0], "--name=old", f"--name={name}", "--markdown", "-")
    assert tables(run.out)[0][1][0] == name
    assert "@all" not in run.out and "\n#" not in run.out


def test_threshold(cli, files):
    found = cli("threshold", files["cases"], files[15], "--max-error", 0.08, "--json").json
    assert (found["threshold"], found["fields_to_review"], found["cases_to_review"]) == (0.9, 0.125, 0.25)
    assert (
        "12.5% of fields to review, in 25.0% of documents"
        in cli("threshold", files["cases"], files[15], "--max-error", 0.08).out
    )


def test_finding_no_threshold_is_an_answer_and_no_error(cli, files):
    run = cli("threshold", files["cases"], files[0], "--max-error", 0.001)
    assert run.status == 0 and "No threshold gives an error of at most 0.1%" in run.out


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        ("exact: {min: 0.80}\nhallucination: {max: 0.06, bound: interval}", 0, "2 of 2 gates passed."),
        ("\ufeffexact:\r\n  min: 80%\r\n", 0, "1 of 1 gate passed."),
        ("exact: {min: 0.9}", 1, "0.8750 is below 0.9"),
        ("exact: {min: 0.8, min_n: 1000}", 1, "had no data"),
        ("exact_famly_main: {min: 0.8}", 2, 'Did you mean "exact_family_main"'),
        ("exact: {mni: 0.8}", 2, 'gates.yaml: gate "exact": there is no key "mni". Did you mean "min"?'),
        ("exact: {min: 0,8}", 2, "with a point"),
        ("exact: {min:0.8}", 2, "space after the colon"),
        ("exact: {min: 0.99}\nexact: {min: 0.1}", 2, "gates.yaml:2"),
        ("exact: {min: 0.8", 2, "gates.yaml:1"),
        ("# Nothing yet.", 2, "gates.yaml"),
    ],
)
def test_the_exit_status_of_check(cli, files, gates, text, status, said):
    run = cli("check", files["cases"], files[15], "--gates", gates(text))
    assert run.status == status and said in (run.err if status == 2 else run.out)


def test_check_writes_markdown_and_junit_even_when_it_fails(cli, files, gates, tmp_path):
    path = gates("miss: {max: 0}\nexact: {max_drop: 0.02}\np_null_auroc: {min: 0.5}")
    outputs = "--markdown", tmp_path / "out.md", "--junit", tmp_path / "out.xml"
    run = cli("check", files["cases"], files[15], "--gates", path, "--baseline", files[0], "--json", *outputs)
    assert (run.status, run.json["passed"]) == (1, False)
    (table,) = tables((tmp_path / "out.md").read_text(encoding="utf-8"))
    assert [row[:2] for row in table[1:]] == [
        ["❌ failed", "exact"],
        ["❌ no data", "p_null_auroc"],
        ["✅ passed", "miss"],
    ]
    suite = ElementTree.parse(tmp_path / "out.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "2")
    assert [case.get("name") for case in suite.findall("testcase[failure]")] == ["exact", "p_null_auroc"]


def test_names_stay_text_in_junit():
    family = '<a b="c">&\x1b\uffff'
    checks = fieldscore.check(scored(["r"], families=[family]), {f"exact_family_{family}": {"min": 1}})
    case = ElementTree.fromstring(checks.to_junit().encode()).find(".//testcase")
    assert case.get("name") == 'exact_family_<a b="c">&\\x1b\ufffd'


def test_the_example_gates_pass_one_system_and_stop_the_other(cli, root):
    folder = root / "examples"
    runs = [
        cli("check", folder / "cases.jsonl", folder / f"system_{name}.jsonl", "--gates", folder / "thresholds.yaml")
        for name in "ab"
    ]
    assert [run.status for run in runs] == [0, 1]


def test_bad_arguments_exit_with_2_and_lose_nothing(cli, files, gates, tmp_path):
    path, out, before = gates("exact: {min: 0.1}"), tmp_path / "out", files[0].read_bytes()
    check, compare = ("check", files["cases"], files[0], "--gates", path), ("compare", files["cases"], files[0])
    for arguments, message in (
        (compare, "two or more"),
        ((*compare, files[15], "--name", "one"), "--name"),
        ((*compare, files[15], "--measure", "exatc"), 'Did you mean "exact"'),
        ((*compare, files[15], "--fields", files[0]), "would be overwritten"),
        ((*compare, files[15], files[30], "--report", out), "two systems"),
        ((*check, "--markdown", path), "would be overwritten"),
        ((*check, "--markdown", out, "--junit", out), "two outputs"),
        ((*check, "--markdown", "-", "--json"), "--json"),
        (("threshold", files["cases"], files[0], "--max-error", 5), "0.05 or 5%"),
    ):
        run = cli(*arguments)
        assert (run.status, run.out) == (2, "") and message in run.err
    assert files[0].read_bytes() == before and path.read_text() == "exact: {min: 0.1}" and not out.exists()
