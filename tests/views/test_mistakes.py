"""The report's list of mistakes, and the tables that lead to it."""

from collections import Counter

from playwright.sync_api import expect

import fieldscore
from fieldscore.core.results.result import table_of
from fieldscore.report.html import mistakes
from tests.views import test_space as space_page
from tests.views.browsing import MARKUP, assert_stayed_text, switch_tab, visit

LINES = {"lines": {"type": "list[record]", "fields": {"name": "text", "unit": "text", "qty": "number"}}}


def two_fields(cases):
    """`a` is always wrong. `b` is invented in every fourth case."""
    answers = [{"a": f"INV {at}", "b": None if at % 4 else "x"} for at in range(cases)]
    return fieldscore.score(answers, [{"a": "y", "b": None}] * cases, {"a": "text", "b": "text"})


def choose(page, **filters):
    for name, value in filters.items():
        page.locator(f"select[name={name}]").select_option(value)


def test_every_count_says_how_many_are_left_out(opened, monkeypatch):
    monkeypatch.setattr(mistakes, "_MOST_BYTES", 2_000)
    page = opened(two_fields(100))
    choose(page, field="b", outcome="hallucinated")
    shown = page.locator(".fs-verdict").count()
    assert 0 < shown < 20
    expect(page.locator("output")).to_have_text(f"Showing {shown} of 25. This file leaves out {25 - shown} of them.")
    page.get_by_label("Search the mistakes").fill("nowhere")
    expect(page.locator("output")).to_contain_text(f"leaves out {25 - shown} more that may match.")


def test_a_cuad_run_fits_whole(opened, shared):
    cases = fieldscore.load_cases("cuad", data_dir=shared / "data")
    answers = [
        {name: [case["state"][at * 90 :][:400]] for at, name in enumerate(case["fields"])} for case in cases[:30]
    ]
    result = fieldscore.score(answers + [{}] * (len(cases) - 30), cases)
    page, wrong = opened(result), result.mistakes()
    expect(page.locator("output")).to_have_text(f"Showing 20 of {len(wrong):,}.")
    (field, outcome), count = Counter((row["field"], row["outcome"]) for row in wrong).most_common(1)[0]
    choose(page, field=field, outcome=outcome)
    expect(page.locator("output")).to_have_text(f"Showing 20 of {count}.")


def test_each_item_has_its_state_and_its_passage(opened):
    case = {"state": f"Ann signed. {'x ' * 200} Bob left. {'x ' * 200} Cy came.", "gold": {"who": ["Ann", "Bob"]}}
    page = opened(fieldscore.score([{"who": ["ANN", "Cy", "Dee"]}], [case], {"who": "list[text]"}))
    gold, answer = (page.locator(f".fs-pair .fs-{side}") for side in ("gold", "answer"))
    expect(gold.locator(".fs-badge")).to_have_text(["missed", "matched"])
    expect(gold.locator(".fs-passage mark")).to_have_text(["Bob", "Ann"])
    expect(answer.locator(".fs-badge")).to_have_text(["invented", "invented", "matched"])
    expect(answer.locator(".fs-passage mark")).to_have_text(["Cy", "Ann"])
    expect(answer.locator(".fs-item", has_text="Dee")).to_contain_text("Not found in the document.")


def test_a_long_value_keeps_its_difference_in_sight_and_opens_in_full(opened):
    start = " ".join(f"word{at}" for at in range(300))
    page = opened(fieldscore.score([{"a": f"{start} no"}], [{"a": f"{start} yes"}], {"a": "text"}))
    answer = page.locator(".fs-pair .fs-answer")
    expect(answer.locator("mark")).to_have_text("no")
    expect(answer).not_to_contain_text("word150")
    answer.get_by_role("button", name="Show in full").click()
    expect(answer.locator("dd")).to_have_text(f"{start} no")


def test_line_items_are_a_table_with_lost_and_invented_rows(opened):
    gold = [{"name": "bolt", "unit": "box", "qty": 1}, {"name": "nut", "unit": "bag", "qty": 2}]
    answer = [{"name": MARKUP, "unit": "tin", "qty": 7}, gold[0] | {"qty": 3}]
    page = opened(fieldscore.score([{"lines": answer}], [{"lines": gold}], LINES))
    table = page.locator(".fs-lines")
    expect(table.locator("thead th")).to_have_text(["Row", "name", "qty", "unit"])
    expect(table.locator("summary")).to_have_text(["wrong qty cause: other", "lost row", "invented row"])
    rows = [row.locator("th, td").all_text_contents() for row in table.locator("tr.fs-gold, tr.fs-answer").all()]
    assert rows == [
        ["Gold 1", "bolt", "1", "box"],
        ["Answer 2", "bolt", "3", "box"],
        ["Gold 2", "nut", "2", "bag"],
        ["Answer 1", MARKUP, "7", "tin"],
    ]
    assert_stayed_text(page)
    choose(page, rows="lost")
    expect(page.locator("output")).to_have_text("Showing 3 of 3.")
    table.locator("summary").click()
    expect(table.locator(".fs-verdict").first).to_contain_text("No predicted item pairs with this gold item.")


def test_a_map_entry_has_its_key_and_a_field_its_options(opened):
    properties = {
        "fees": {"type": "object", "additionalProperties": {"type": "number"}},
        "firm": {"type": "string", "x-fieldscore": {"ignore": ["punctuation"]}},
    }
    gold, answer = {"fees": {"late": 1, "setup": 2}, "firm": "A"}, {"fees": {"late": 5, "exit": 2}, "firm": "B"}
    page = opened(fieldscore.score([answer], [gold], {"type": "object", "properties": properties}))
    expect(page.locator(".fs-lines summary")).to_contain_text(["late wrong", "setup lost entry", "exit invented entry"])
    expect(page.locator('[data-field="firm"]')).to_contain_text('ignore: ["punctuation"]')


def test_the_table_of_fields_sorts_and_links_and_the_address_keeps_the_filters(opened):
    page = opened(two_fields(8))
    table, count = page.locator("details", has_text="By field"), page.locator("output")
    table.get_by_role("button", name="Exact").click()
    expect(table.locator("tbody th")).to_have_text(["b", "a"])
    table.get_by_role("button", name="Exact").click()
    expect(table.locator("tbody th")).to_have_text(["a", "b"])
    table.locator(".fs-count", has_text="2 of 8").get_by_role("link").click()
    expect(count).to_have_text("Showing 2 of 2.")
    expect(count).to_be_in_viewport()
    choose(page, outcome="wrong")
    page.reload()
    expect(count).to_have_text("No mistake matches.")
    page.go_back()
    expect(count).to_have_text("Showing 2 of 2.")
    page.go_back()
    expect(count).to_have_text("Showing 10 of 10.")


def test_search_ignores_spacing_and_labels(opened):
    page = opened(two_fields(8))
    for words, count in {"inv3": 1, "I NV  3": 1, "gold": 0, "wrong": 0, "null": 0}.items():
        page.get_by_label("Search the mistakes").fill(words)
        expect(page.locator(".fs-verdict")).to_have_count(count)


def test_mistakes_can_be_filtered_to_the_new_ones(opened):
    golds, schema = [{"a": 1, "b": 1, "c": 1}], dict.fromkeys("abc", "number")
    result, baseline = (
        fieldscore.score([dict(zip("abc", each, strict=True))], golds, schema) for each in ([1, 2, 2], [2, 3, 1])
    )
    page = opened(result, baseline=baseline)
    for change, field in {"new": "c", "old": "b"}.items():
        choose(page, change=change)
        expect(page.locator(".fs-verdict h3")).to_have_text([field])


def test_without_passages_no_text_of_the_document_is_given_out():
    result = fieldscore.score([{"a": "Bob"}], [{"state": "Ann secretly met Bob", "gold": {"a": "Ann"}}], {"a": "text"})
    assert "secretly" in mistakes.mistakes_view(table_of(result))
    assert "secretly" not in mistakes.mistakes_view(table_of(result), passages=False)


def test_in_the_space_a_count_leads_to_its_mistakes_and_a_new_result_is_drawn_afresh(page, space, jsonl):
    visit(page, space)
    switch_tab(page, "Score a run")
    page.get_by_role("button", name="See an example").filter(visible=True).click()
    shown = page.locator("#run-result")
    link = shown.locator("details:has(.fs-outcomes)", has_text="By field").get_by_role("link").first
    link.click()
    expect(shown.locator("output")).to_contain_text(f" of {link.text_content()}.")
    assert "#mistakes" not in page.url
    cases = fieldscore.load_cases("synthetic")
    nulls = [{"id": case["id"], "prediction": {}} for case in cases]
    space_page.choose(page, "Cases", "synthetic")
    space_page.upload(page, predictions=jsonl("nulls.jsonl", nulls))
    space_page.press(page, "Score the run")
    expect(shown.locator("output")).to_contain_text(f" of {len(fieldscore.score(nulls, cases).mistakes()):,}.")
