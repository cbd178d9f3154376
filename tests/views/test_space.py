"""The Space as a visitor uses it."""

import csv
import json
import re

import pytest
from playwright.sync_api import expect

import fieldscore
from fieldscore.space import samples
from tests.views.browsing import MARKUP, assert_stayed_text, open_more_options, switch_tab, visit, watched_page

pytestmark = pytest.mark.filterwarnings("ignore::fieldscore.InputWarning")


@pytest.fixture
def tab(page, space):
    def open_tab(name):
        visit(page, space)
        switch_tab(page, name)
        return page

    return open_tab


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, label, choice):
    page.get_by_role("tabpanel").get_by_label(label, exact=True).click()
    page.get_by_role("option", name=choice, exact=True).click()


def type_in(page, editor, text):
    page.locator(f"#{editor} .cm-content").fill(text)


def upload(page, **inputs):
    for name, files in inputs.items():
        box = page.locator(f"#{name.replace('_', '-')}")
        box.locator("input[type=file]").set_input_files(files)
        expect(box.locator(".file-preview")).to_be_visible()


def download(page, name):
    with page.expect_download() as started:
        press(page, name)
    return started.value.path()


def headline(page):
    return page.locator("#run-result .fs-figure").first


def test_it_opens_on_a_scored_example_that_can_be_edited(page, space):
    visit(page, space)
    badges = page.locator("#case-result .fs-badge")
    expect(badges).to_have_text(["correct", "hallucinated", "correct", "wrong", "correct", "missed"])
    expect(page.locator('[data-field="renewal"]')).to_contain_text("The answer does not occur in the document.")
    type_in(page, "prediction", "Here it is:\n```json\n" + samples.GOLD.replace("12500", '"$12,500"') + "\n```")
    press(page, "Score this case")
    expect(badges).to_have_text(["correct", "correct null", "correct", "invalid", "correct", "correct"])
    page.get_by_role("checkbox", name="Coerce").check()
    expect(page.locator("#case-result")).to_contain_text("6 of 6 fields exact")


def test_bad_typed_input_gets_the_commands_message_and_is_kept(tab, cli, tmp_path, monkeypatch):
    page, schema = tab("Try a case"), "total: numbr"
    type_in(page, "schema", schema)
    press(page, "Score this case")
    monkeypatch.chdir(tmp_path)
    for name, text in {"schema": schema, "gold": "{}"}.items():
        (tmp_path / name).write_text(text)
    told = cli("score", "gold", "gold", "--schema", "schema").err.removeprefix("error: ")
    assert told.startswith('schema: field "total"')
    expect(page.get_by_role("alert")).to_have_text(told.replace("schema", "Schema", 1))
    expect(page.locator("#schema .cm-content")).to_have_text(schema)
    expect(page.locator("#case-result .fs-verdict")).to_have_count(0)

    type_in(page, "schema", "total: number")
    type_in(page, "gold", '{\n"total": }')
    press(page, "Score this case")
    expect(page.get_by_role("alert")).to_contain_text("Gold:2: broken JSON")
    type_in(page, "gold", '{"total": 1}')
    type_in(page, "prediction", '{\n\n"total" 1}')
    press(page, "Score this case")
    expect(page.locator("#case-result .fs-badge")).to_have_text("failed")
    expect(page.locator("#case-result")).to_contain_text("Prediction:3: broken JSON")


def test_a_bad_file_gets_the_commands_message_and_the_form_is_kept(tab, cli, examples, tmp_path, monkeypatch):
    lines = (examples / "system_a.jsonl").read_text().splitlines()
    (tmp_path / "mine.jsonl").write_text("\n".join([*lines[:2], "{oops", *lines[3:]]))
    monkeypatch.chdir(tmp_path)
    told = cli("score", examples / "cases.jsonl", "mine.jsonl").err.removeprefix("error: ")
    assert told.startswith("mine.jsonl:3: ")

    page = tab("Score a run")
    upload(page, cases=examples / "cases.jsonl", predictions=examples / "system_a.jsonl")
    choose(page, "Rules", "strict")
    press(page, "Score the run")
    expect(page.locator("#run-result")).to_contain_text("strict rules")
    page.locator("#predictions").get_by_label("Clear").click()
    upload(page, predictions=tmp_path / "mine.jsonl")
    press(page, "Score the run")
    expect(page.get_by_role("alert")).to_have_text(f"Predictions: {told}")
    expect(page.get_by_role("tabpanel").get_by_label("Rules")).to_have_value("strict")
    expect(page.locator("#cases")).to_contain_text("cases")
    # The earlier file's numbers must not pass for this one's.
    expect(headline(page)).to_have_count(0)
    expect(page.get_by_role("button", name="Download the report")).to_be_hidden()


def sentences_with_the_fields_name(case):
    """A keyword extractor."""
    sentences = re.split(r"(?<=\.)\s+", case["state"])
    folded = [sentence.lower() for sentence in sentences]
    for name in case["fields"]:
        found = [sentence for sentence, text in zip(sentences, folded, strict=True) if name.lower() in text]
        yield name, {"value": found[:1], "confidence": 1 / (1 + len(found))}


def test_predictions_for_the_cuad_contracts_score_as_in_the_command(tab, cli, jsonl, data_dir, tmp_path):
    cases = fieldscore.load_cases("cuad", data_dir=data_dir)
    records = [{"id": case["id"], "prediction": dict(sentences_with_the_fields_name(case))} for case in cases]
    predictions = jsonl("keywords.jsonl", records)
    summary = cli("score", "cuad", predictions, "--data-dir", data_dir, "--json").json

    page = tab("Score a run")
    choose(page, "Cases", "cuad")
    upload(page, predictions=predictions)
    press(page, "Score the run")
    expect(headline(page)).to_have_text(f"{summary['macro_family_exact']:.1%}")
    expect(page.get_by_role("img", name="Reliability")).to_be_visible()
    page.get_by_label("Outcome", exact=True).select_option("hallucinated")
    expect(page.locator("#run-result .fs-verdict[data-outcome=hallucinated]:visible")).to_have_count(20)
    assert str(data_dir) not in page.content()

    assert json.loads(download(page, "Download the summary").read_text()) == summary
    with download(page, "Download the verdicts").open(encoding="utf-8-sig", newline="") as file:
        exact = [int(row["exact"]) for row in csv.DictReader(file)]
    assert len(exact) == 4182 and sum(exact) / len(exact) == pytest.approx(summary["exact"])
    assert summary["signature"] in download(page, "Download the report").read_text()


def test_the_template_of_a_family_scores_the_always_null_baseline(tab):
    page = tab("Score a run")
    choose(page, "Cases", "synthetic")
    lines = download(page, "Download a predictions template").read_text().splitlines()
    cases, records = fieldscore.load_cases("synthetic"), list(map(json.loads, lines))
    assert [(each["id"], *each["prediction"]) for each in records] == [(case["id"], *case["fields"]) for case in cases]
    result = fieldscore.score(records, cases)
    assert result["macro_family_exact"] == result["null_baseline"]
    assert (result["hallucination"], result["miss"]) == (0, 1)


def test_the_example_run_shows_intervals_a_comparison_and_a_threshold(tab, tmp_path):
    page = tab("Score a run")
    press(page, "See an example")
    shown = page.locator("#run-result")
    expect(shown).to_contain_text("Winner: made-up-system.jsonl")
    expect(shown).to_contain_text(re.compile(r"95%: [\d.]+% to [\d.]+%"))
    expect(shown).to_contain_text("for an error of at most 5% with")

    page.get_by_label("Outcome", exact=True).select_option("missed")
    page.get_by_label("Search the mistakes").fill("invoice")
    expect(shown.locator(".fs-verdict:visible").first).to_contain_text("invoice")
    choose(page, "Cases", "synthetic")
    samples.write_system(mine := tmp_path / "mine.jsonl", fieldscore.load_cases("synthetic"), 0.2)
    upload(page, predictions=mine)
    open_more_options(page)
    page.get_by_label("Error allowed without review").fill("0.1")
    press(page, "Score the run")
    expect(shown).to_contain_text("for an error of at most 10% with")
    # A new list is not filtered, so its filters must not say that it is.
    expect(page.get_by_label("Outcome", exact=True)).to_have_value("")
    expect(page.get_by_label("Search the mistakes")).to_have_value("")


def test_it_takes_a_spreadsheet_a_json_schema_and_raw_replies(tab, cli, examples):
    gold, replies, schema = (
        examples / "tutorial" / name for name in ("gold.xlsx", "small.jsonl", "invoice.schema.json")
    )
    summary = cli("score", gold, replies, "--schema", schema, "--coerce", "--not-labelled", "?", "--json").json
    page = tab("Score a run")
    upload(page, cases=gold, predictions=replies, schema_file=schema)
    page.get_by_role("checkbox", name="Coerce").check()
    open_more_options(page)
    page.get_by_label("not labelled").fill("?")
    press(page, "Score the run")
    assert json.loads(download(page, "Download the summary").read_text()) == summary


def test_several_files_are_a_folder_and_an_inferred_schema_can_be_saved(tab, tmp_path):
    files = {"a.json": '{"total": 1}', "b.json": '{"total": 2}', "a.txt": 'So: {"total": 1}', "b.txt": '{"total": "2"}'}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    page = tab("Score a run")
    upload(page, cases=list(tmp_path.glob("*.json")), predictions=list(tmp_path.glob("*.txt")))
    press(page, "Score the run")
    expect(headline(page)).to_have_text("50.0%")
    expect(page.locator("#run-result .fs-notices p")).to_contain_text(["inferred", "1 mistake with the cause “format”"])
    assert json.loads(download(page, "Download the schema").read_text()) == {"total": {"type": "number"}}


def test_browsing_highlights_the_gold_beside_the_schema(tab, data_dir):
    cases = fieldscore.load_cases("cuad", data_dir=data_dir)
    page = tab("Browse")
    title = page.locator("#case-shown h2")
    expect(title).to_have_text("synthetic/invoice-000")
    choose(page, "Family", "cuad")
    expect(title).to_have_text(cases[0]["id"])
    expect(page.locator(".fs-field")).to_have_count(41)
    law = page.locator('mark[title*="Governing Law"]')
    expect(law).to_have_text(cases[0]["gold"]["Governing Law"]["value"][0])
    expect(law).not_to_be_in_viewport()
    page.locator(".fs-field", has_text="Governing Law").get_by_role("button").click()
    expect(law).to_be_in_viewport()
    press(page, "Previous")
    expect(title).to_have_text(cases[-1]["id"])
    expect(page.locator(".fs-document")).to_have_js_property("scrollTop", 0)
    page.get_by_label("Find").fill(cases[40]["id"].upper())
    page.get_by_label("Find").press("Enter")
    expect(title).to_have_text(cases[40]["id"])


def test_tags_score_as_in_the_command(tab, cli, examples, tmp_path):
    gold, predicted = (examples / "tagging" / name for name in ("gold.conll", "predicted.conll"))
    summary = cli("tags", gold, predicted, "--json").json
    page = tab("Tagging")
    upload(page, gold_tags=gold, predicted_tags=predicted)
    press(page, "Score the tags")
    shown = page.locator("#tagging-result")
    expect(shown.locator(".fs-cards")).to_contain_text(f"{summary['entity_f1']:.2%}")
    expect(shown.locator("svg.fs-chart")).to_be_visible()
    expect(shown).to_contain_text("Confusion")
    assert json.loads(download(page, "Download the tagging summary").read_text()) == summary

    (tmp_path / "bad.conll").write_text("one\tO\ntwo\tnonsense\n")
    page.locator("#predicted-tags").get_by_label("Clear").click()
    upload(page, predicted_tags=tmp_path / "bad.conll")
    press(page, "Score the tags")
    expect(page.get_by_role("alert")).to_have_text(re.compile(r"^Predicted tags: bad\.conll:2: "))
    press(page, "See a tagging example")
    expect(shown).to_contain_text("1,500 sentences")


def test_markup_stays_text(tab, marked_up):
    page = tab("Try a case")
    page.get_by_label("Document").fill(f"see {MARKUP}")
    for editor, value in {"schema": "text", "gold": "x", "prediction": MARKUP}.items():
        type_in(page, editor, json.dumps({MARKUP: value}))
    press(page, "Score this case")
    expect(page.locator("#case-result h3")).to_have_text([MARKUP])
    expect(page.locator("#case-result .fs-passage dd")).to_have_text(f"see {MARKUP}")
    type_in(page, "gold", json.dumps({"<i class=injected>": 1}))
    press(page, "Score this case")
    expect(page.get_by_role("alert")).to_contain_text("<i class=injected>")

    switch_tab(page, "Score a run")
    upload(page, **dict(zip(("cases", "predictions", "baseline"), marked_up, strict=True)))
    press(page, "Score the run")
    expect(page.locator('#run-result [data-outcome="wrong"] .fs-pair')).to_contain_text(f"answer {MARKUP}")

    switch_tab(page, "Browse")
    page.get_by_label("Find").fill("<i class=injected>")
    page.get_by_label("Find").press("Enter")
    expect(page.locator("#case-shown")).to_contain_text("<i class=injected>")
    assert_stayed_text(page)


def test_an_upload_past_50_mb_is_refused(tab, tmp_path, examples):
    with (large := tmp_path / "<img class=injected src=data:,>.jsonl").open("wb") as file:
        file.truncate(50 * 2**20 + 1)
    page = tab("Score a run")
    page.locator("#predictions input[type=file]").set_input_files(large)
    expect(page.get_by_role("alert")).to_contain_text(f"{large.name} is more than 50 MB.")
    assert_stayed_text(page)
    upload(page, predictions=examples / "system_a.jsonl")
    expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_tab_fits_a_phone_and_follows_its_colours(browser, space, scheme):
    with watched_page(browser, color_scheme=scheme, viewport={"width": 375, "height": 700}) as page:
        visit(page, space)
        for name in ("Try a case", "Score a run", "Browse"):
            switch_tab(page, name)
            assert page.evaluate("document.documentElement.scrollWidth") == 375
        for name in ("Tagging", "Leaderboard"):  # Gradio puts the tabs that do not fit in a menu.
            page.locator(".overflow-menu > button").click()
            page.locator(".overflow-dropdown").get_by_text(name).click()
            assert page.evaluate("document.documentElement.scrollWidth") == 375
        expect(page.get_by_role("link", name="ELECTRA")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        red = int(re.findall(r"\d+", page.locator("h1").evaluate("title => getComputedStyle(title).color"))[0])
        assert (red < 128) == (scheme == "light")
