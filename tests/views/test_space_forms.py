"""The Space's forms: what they keep, and what they say about input that is wrong."""

import json
import re

import pytest
from playwright.sync_api import expect

from fieldscore.space.advice.slips import reply_slip
from tests.views.test_space import choose, download, headline, press, tab, type_in, upload

__all__ = ["tab"]


def test_a_run_survives_a_reload_an_example_and_a_dropped_connection(tab, examples):
    page = tab("Score a run")
    upload(page, cases=examples / "cases.jsonl", predictions=examples / "system_a.jsonl")
    choose(page, "Rules", "strict")
    page.reload()
    expect(page.locator("#predictions")).to_contain_text("system_a")
    press(page, "See an example")
    shown, stale = page.locator("#run-result"), page.locator("#run-answer .when-stale")
    expect(shown).to_contain_text("Winner: made-up-system.jsonl")
    press(page, "Score the run")
    expect(shown).to_contain_text(re.compile(r"system_a.jsonl, on cases.jsonl .* strict rules"))
    expect(page.locator("h1")).not_to_be_in_viewport()
    expect(headline(page)).to_be_in_viewport()
    expect(stale).to_be_hidden()
    page.get_by_role("checkbox", name="Coerce").check()
    expect(stale).to_be_visible()
    page.context.set_offline(True)
    press(page, "Score the run")
    expect(page.get_by_text("Connection to the server was lost")).to_be_visible()
    with page.expect_event("load"):  # Gradio reloads the page once it is connected again.
        page.context.set_offline(False)
    expect(page.locator("#predictions")).to_contain_text("system_a")
    press(page, "Score the run")
    expect(shown).to_contain_text(re.compile(r"strict rules[\s\S]*coerce:on"))


def test_a_typed_case_survives_a_reload_and_its_error_clears_when_mended(tab):
    page = tab("Try a case")
    type_in(page, "gold", '```json\n{\n"notice_days": 7\n"renewal": null}\n```')
    press(page, "Score this case")
    expect(page.get_by_role("alert")).to_contain_text("Gold:3: broken JSON (a comma is missing)")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Gold:3:")
    type_in(page, "gold", '{"notice_days": 7}')
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator("#case-answer .when-stale")).to_be_hidden()


def test_a_wrong_file_is_named_and_a_single_reply_replaces_it(tab, tmp_path):
    (gold := tmp_path / "gold.json").write_text('{"total": 1, "tax": 2}')
    (picture := tmp_path / "scan.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    (reply := tmp_path / "reply.txt").write_text('Sure:\n```json\n{"total": 1, "tax": 3}\n```')
    page = tab("Score a run")
    upload(page, cases=gold, predictions=picture)
    press(page, "Score the run")
    expect(page.get_by_role("alert")).to_contain_text("Predictions: scan.png: this is a picture.")
    upload(page, predictions=reply)
    expect(page.locator("#predictions")).not_to_contain_text("scan")
    expect(page.get_by_role("alert")).to_have_count(0)
    press(page, "Score the run")
    expect(headline(page)).to_have_text("50.0%")
    expect(page.get_by_text("No schema was given")).to_have_count(1)
    expect(page.get_by_text("No schema was given")).to_contain_text("Press “Download the schema”")


def test_files_in_the_wrong_boxes_are_told_so_before_what_that_leads_to(tab, examples):
    tutorial, page = examples / "tutorial", tab("Score a run")
    upload(page, cases=tutorial / "small.jsonl", predictions=tutorial / "gold.xlsx")
    press(page, "Score the run")
    expect(page.get_by_role("alert")).to_have_text(re.compile("^Cases or gold: small.jsonl looks like predictions"))
    expect(page.locator("#run-result")).not_to_contain_text("Download the schema")
    upload(page, cases=tutorial / "invoice.schema.json")
    expect(page.locator("#cases")).to_contain_text("invoice.schema")
    press(page, "Score the run")
    expect(page.get_by_role("alert")).to_contain_text("Cases or gold: invoice.schema.json: this is a JSON Schema.")


def test_a_baseline_can_win_and_its_warnings_are_its_own(tab, jsonl):
    gold = jsonl("gold.jsonl", [{"id": at, "a": at} for at in range(100)])
    weak = jsonl("weak.jsonl", [{"id": at, "a": -1} for at in range(100)])
    answers = [{"id": at, "prediction": {"a": {"value": at, "confidence": 0.9}, "extra": 1}} for at in range(100)]
    page = tab("Score a run")
    upload(page, cases=gold, predictions=weak, baseline=(strong := jsonl("strong.jsonl", answers)))
    press(page, "Score the run")
    expect(page.locator(".winner")).to_contain_text(re.compile(r"Winner: strong.jsonl[\s\S]*confidence is 0.9 or more"))
    expect(page.get_by_text("that the schema lacks: ")).to_have_text(re.compile("Baseline: Did not score"))
    summary = json.loads(download(page, "Download the summary").read_text())
    assert (summary["exact"], summary["baseline"]["exact"]) == (0, 1)
    assert summary["comparison"]["thresholds"][summary["comparison"]["winner"]]["threshold"] == 0.9
    upload(page, cases=strong, predictions=gold)
    expect(page.locator("#cases")).not_to_contain_text("gold.jsonl")
    expect(page.locator("#predictions")).not_to_contain_text("weak")
    press(page, "Score the run")
    expect(page.locator("#run-result")).to_contain_text("Cases or gold: strong.jsonl looks like predictions")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('So:\n```json\n{\n"a": 1\n"b": 2\n}\n```', "4: broken JSON (a comma is missing)"),
        ('{\n"a": {"value": 1}},\n"b": 2\n}', "2: broken JSON (a stray }"),
        ('{\n"a": 1,\n"b": oops\n}', "3: broken JSON (expecting value)"),
    ],
)
def test_a_slip_is_on_its_own_line(text, told):
    assert str(reply_slip(text).error("Gold")).startswith(f"Gold:{told}")
