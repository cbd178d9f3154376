"""Files from folders, slips in typed JSON, and results that arrive late. One visitor serves every test."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.views.browsing import open_more_options, switch_tab, visit, watched_page
from tests.views.test_space import download, headline, press, type_in, upload


@pytest.fixture(scope="module")
def visitor(browser, space):
    with watched_page(browser) as page:
        visit(page, space)
        yield page


@pytest.fixture
def case(visitor):
    switch_tab(visitor, "Try a case")
    for editor, text in {"schema": "a: text\nb: number", "gold": '{"a": "x", "b": 1}'}.items():
        type_in(visitor, editor, text)
    return visitor


@pytest.fixture
def run(visitor):
    switch_tab(visitor, "Score a run")
    for name in ("cases", "schema-file", "predictions", "baseline"):
        if (clear := visitor.locator(f"#{name}").get_by_label("Clear")).count():
            clear.click()
            expect(clear).to_have_count(0)
    if not visitor.get_by_label("Error allowed without review").is_visible():
        open_more_options(visitor)
    yield visitor
    for box in visitor.get_by_role("tabpanel").locator("input[type=text]:visible").all():
        if box.input_value() not in ("", "0.05"):
            box.fill("")


def option(page, flag):
    return page.get_by_role("textbox", name=flag)


def files(folder):
    return sorted(folder.iterdir())


def marked(page, name):
    return page.evaluate("(name) => [...(CSS.highlights.get(name) ?? [])].join()", name)


def test_docubench_scores_with_its_fifty_schemas_as_in_the_command(run, cli, root, skip_without, save):
    if not (bench := root.parent / "shared/theirs/docubench").is_dir():
        skip_without("needs DocuBench in ../shared")
    gold, schemas, answers = (bench / name for name in ("labels", "schemas", "results/gpt"))
    summary = cli("score", gold, answers, "--schema", schemas, "--at", "data", "--json").json
    readme = save("README.md", "# The gold")
    upload(run, cases=[*files(gold), readme], schema_file=files(schemas), predictions=[readme, *files(answers)])
    option(run, re.compile(r"--at\b")).fill("data")
    run.get_by_label("Name of the system").fill("GPT")
    press(run, "Score the run")
    expect(run.locator("#run-result .fs-scope").first).to_contain_text("GPT, on 50 files")
    assert json.loads(download(run, "Download the summary").read_text()) == summary


def test_one_file_from_a_folder_is_one_case(run, examples):
    runs = examples / "other-runs"
    upload(run, cases=files(runs / "tables/gold"), predictions=files(runs / "tables/run"))
    press(run, "Score the run")
    expect(headline(run)).to_have_text("75.0%")
    expect(run.locator("#run-result")).to_contain_text("Read trips.json as one case")


def test_systems_of_many_files_are_named_by_their_suffix(run, save):
    folders = {"cases": ".gold", "predictions": "", "baseline": "_large"}
    upload(run, **{box: [save(f"{box}/{case}{end}.json", '{"n": 1}') for case in "ab"] for box, end in folders.items()})
    press(run, "Score the run")
    expect(run.locator("#run-result .fs-scope").first).to_contain_text("Predictions against large, on 2 files")


def test_a_result_that_is_overtaken_never_shows_as_current(run, jsonl):
    gold = jsonl("gold.jsonl", [{"id": at, "a": 1} for at in range(4)])
    upload(run, cases=gold, predictions=jsonl("mine.jsonl", [{"id": at, "a": "1"} for at in range(4)]))
    coerce, stale = run.get_by_role("checkbox", name="Coerce"), run.locator("#run-answer .when-stale")
    held = []
    for presses_again in (True, False):  # Coerce is turned on during the first run, and off during the second.
        run.route("**/queue/join*", lambda route: held.append(route), times=1)
        with run.expect_request("**/queue/join*"):
            press(run, "Score the run")
        coerce.click()
        if presses_again:
            press(run, "Score the run")
        with run.expect_response("**/queue/join*"):
            held.pop().continue_()
        expect(headline(run)).to_have_text("100.0%")
        expect(stale).to_be_visible(visible=not presses_again)


def test_predictions_as_gold_and_an_unknown_id_column_are_refused(run, examples):
    upload(run, cases=examples / "system_a.jsonl", predictions=examples / "system_b.jsonl")
    press(run, "Score the run")
    expect(run.get_by_role("alert")).to_contain_text('Cases or gold: system_a.jsonl:1: this has "prediction"')
    upload(run, cases=examples / "cases.jsonl")
    expect(run.locator("#cases")).not_to_contain_text("system_a")
    option(run, "--id-column").fill("nope")
    press(run, "Score the run")
    expect(run.get_by_role("alert")).to_contain_text('have a column or key "nope"')


@pytest.mark.parametrize(
    ("editor", "text", "told", "line"),
    [
        ("gold", '{\n  "a": "x,\n  "b": 1\n}', "a quote is missing). Correct line 2, column 10", '  "a": "x,'),
        ("prediction", '<think>{"a"}</think>\n{"a": ["x", "b": 1}', "line 2, column 11", '{"a": ["x", "b": 1}'),
    ],
)
def test_a_slip_is_marked_in_its_editor_until_it_is_mended(case, editor, text, told, line):
    type_in(case, editor, text)
    press(case, "Score this case")
    expect(case.locator("#case-result .fs-notices")).to_contain_text(told)
    case.wait_for_function("() => CSS.highlights.has('slip')")
    assert (marked(case, "slip-line"), marked(case, "slip")[-1]) == (line, ",")
    case.get_by_role("button", name="Go to line 2").click()
    case.keyboard.type('"' if editor == "gold" else "]")
    expect(case.get_by_text("broken JSON")).to_have_count(0)
    assert marked(case, "slip") == ""


def test_a_reply_after_reasoning_is_not_called_broken(case):
    type_in(case, "prediction", '<think>{a: maybe}</think>\n{"a": "x", "b": null}')
    press(case, "Score this case")
    expect(case.locator("#case-result .fs-badge")).to_have_text(["correct", "missed"])
    expect(case.get_by_text("broken JSON")).to_have_count(0)


def test_tab_leaves_the_editor(case):
    editor = case.locator("#gold .cm-content")
    for key in ("Tab", "Shift+Tab"):
        editor.press(key)
        expect(editor).not_to_be_focused()
    assert editor.text_content() == '{"a": "x", "b": 1}'
