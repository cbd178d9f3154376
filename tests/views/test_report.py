"""The report as a person opens it."""

import random
import re
import warnings

import pytest
from playwright.sync_api import expect

import fieldscore
from fieldscore.core.base.wording import percent
from fieldscore.core.measures.measure import MEASURES
from fieldscore.core.measures.whole_rows import within_paired_rows
from fieldscore.core.results.result import table_of
from tests.views.browsing import MARKUP, assert_stayed_text, watched_page


@pytest.fixture(scope="module")
def careful(examples):
    return fieldscore.score(examples / "system_a.jsonl", examples / "cases.jsonl")


@pytest.fixture(scope="module")
def eager(examples):
    return fieldscore.score(examples / "system_b.jsonl", examples / "cases.jsonl")


def card(page, label):
    return page.locator(".fs-card").filter(has=page.get_by_text(label, exact=True))


def counting(wrong, cases=400):
    """One number a case. The `wrong` least confident answers are wrong."""
    answers = [{"n": {"value": 2 if at < wrong else 1, "confidence": (at + 1) / cases}} for at in range(cases)]
    return fieldscore.score(answers, [{"n": 1}] * cases, {"n": "number"})


def test_the_command_writes_one_file_that_asks_for_nothing_else(cli, page, examples, tmp_path, eager):
    report, requests = tmp_path / "report.html", []
    assert cli("score", examples / "cases.jsonl", examples / "system_b.jsonl", "--report", report).status == 0
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri(), wait_until="networkidle")
    assert requests == [report.as_uri()]
    expect(page.locator(".fs-signature")).to_have_text(eager.signature)


def test_the_headline_stands_beside_the_baseline_with_intervals(opened, eager):
    page = opened(eager)
    labels = {
        "macro_family_exact": "Exact (headline)",
        "null_baseline": "Always-null baseline",
        "hallucination": "Hallucination",
        "miss": "Miss",
    }
    for measure, label in labels.items():
        low, high = eager.interval(measure)
        expect(card(page, label).locator(".fs-figure")).to_have_text(f"{eager[measure]:.1%}")
        expect(card(page, label).locator(".fs-detail")).to_have_text(f"95%: {low:.1%} to {high:.1%}")
        expect(card(page, label).locator(".fs-note")).not_to_be_empty()


@pytest.mark.parametrize("column", ["family", "type", "field"])
def test_each_row_of_outcomes_is_that_slice_of_the_result(opened, eager, column):
    rows = opened(eager).locator("details", has_text=f"By {column}").locator("tbody tr").all()
    figures = "td.fs-number:not(:has(.fs-rate)), .fs-rate"
    shown = {row.locator("th").text_content().strip(): row.locator(figures).all_text_contents() for row in rows}
    assert shown == {
        name: [str(part["fields"]), str(len(part.mistakes())), percent(part["exact"])]
        + [percent(MEASURES[rate](within_paired_rows(table_of(part)))) for rate in ("hallucination", "miss")]
        for name, part in eager.by(column).items()
    }


def test_the_charts_give_counts_and_mark_90_percent(opened):
    page = opened(counting(wrong=76))
    counts = page.get_by_role("img", name="Reliability").locator("text").all_text_contents()
    assert [text for text in counts if text.isdigit()] == ["39", *["40"] * 8, "41"]
    expect(page.get_by_role("img", name="Risk-coverage")).to_contain_text("10.0% wrong at 90% coverage")


def test_mistakes_come_most_confident_first_and_can_be_filtered(opened, eager):
    page, mistakes = opened(eager), eager.mistakes()
    expect(page.locator("output")).to_contain_text(f" of {len(mistakes)}.")
    mistakes = [row for row in mistakes if "[]" not in row["field"]]  # Line items are in tables.
    listed = page.locator(".fs-verdict[data-field] h3")
    first = listed.count()
    page.get_by_role("button", name="Show more").click()
    assert 10 < first < listed.count()
    expect(listed).to_have_text([row["field"] for row in mistakes[: listed.count()]])
    page.get_by_label("Outcome", exact=True).select_option("hallucinated")
    invented = [row for row in mistakes if row["outcome"] == "hallucinated"]
    assert listed.count() > 5
    expect(listed).to_have_text([row["field"] for row in invented[: listed.count()]])
    page.get_by_label("Search the mistakes").fill(invented[0]["id"].upper())
    expect(listed).to_have_text([row["field"] for row in invented if row["id"] == invented[0]["id"]])
    page.get_by_label("Search the mistakes").fill("no such words")
    expect(page.locator("output")).to_have_text("No mistake matches.")


def test_a_mistake_shows_the_difference_and_whether_the_document_holds_the_answer(opened):
    case = {"state": "The Buyer shall not assign this. Fee: $1,200.00.", "gold": {"rule": "shall not assign", "fee": 9}}
    answer = {"rule": "shall freely assign", "fee": 1200}
    page = opened(fieldscore.score([answer], [case], {"rule": "text", "fee": "number"}))
    rule, fee = (page.locator(f'[data-field="{name}"]') for name in answer)
    expect(rule.locator(".fs-value mark")).to_have_text(["not", "freely"])
    expect(rule.locator(".fs-passage")).to_contain_text("The Buyer shall not assign this.")
    expect(rule).to_contain_text("The answer does not occur in the document.")
    expect(fee).to_contain_text("The answer occurs in the document.")
    expect(fee.locator(".fs-passage mark")).to_have_text("1,200.00")
    page.get_by_label("In the document").select_option("no")
    expect(page.locator(".fs-verdict:visible h3")).to_have_text(["rule"])


def test_with_no_document_nothing_is_said_about_one(opened):
    page = opened(fieldscore.score([{"a": "x"}], [{"a": "y"}], {"a": "text"}))
    expect(page.locator(".fs-verdict")).not_to_contain_text("document")
    expect(page.get_by_text("No answer has a confidence.")).to_be_visible()
    expect(card(page, "Hallucination")).to_contain_text("No field to measure it on")


def test_the_comparison_is_the_one_that_compare_gives(opened, careful, eager):
    page, comparison = opened(eager, baseline=careful), fieldscore.compare(eager, careful)
    sentence = fieldscore.compare(eager, careful, names=("system_b", "system_a")).sentence
    expect(page.get_by_text(sentence)).to_be_visible()
    expect(card(page, "Fields fixed").locator(".fs-figure")).to_have_text(str(len(comparison.fixed)))
    expect(card(page, "Fields broken").locator(".fs-figure")).to_have_text(str(len(comparison.broken)))
    found = comparison["hallucination"]
    cells = page.locator("details", has_text="Every measure").locator("tr", has_text="Hallucination").locator("td")
    expect(cells).to_contain_text([f"{found.baseline:.1%}", f"{found.value:.1%}", f"{found.difference * 100:+.1f}"])


def test_the_threshold_is_the_one_that_the_result_gives(opened, eager):
    result = counting(wrong=100)
    page, found = opened(result, max_error=0.1), result.threshold(0.1)
    expect(card(page, "Accepted")).to_contain_text(f"{found.coverage:.1%}")
    expect(card(page, "Wrong among values")).to_contain_text(f"confidence of {found.value_threshold} or more")
    expect(opened(eager).get_by_text(eager.threshold(0.05).message)).to_be_visible()
    expect(card(page, "Accepted")).to_have_count(0)


def test_markup_stays_text(opened, marked_up):
    cases, *systems = marked_up
    result, baseline = (fieldscore.score(system, cases) for system in systems)
    page = opened(result, baseline=baseline, title=MARKUP)
    assert_stayed_text(page)
    assert page.title() == MARKUP
    verdict = page.locator('[data-outcome="wrong"]')
    expect(verdict.locator("h3")).to_have_text(MARKUP)
    expect(verdict.locator(".fs-pair")).to_contain_text(f"answer {MARKUP}")
    expect(verdict.locator(".fs-passage").first).to_contain_text(f"document {MARKUP}")
    page.get_by_label("Field", exact=True).select_option(MARKUP)
    expect(page.locator(".fs-verdict:visible")).to_have_count(2)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_follows_its_colours(browser, tmp_path, careful, eager, scheme):
    fieldscore.write_report(eager, tmp_path / "report.html", baseline=careful)
    with watched_page(browser, color_scheme=scheme, viewport={"width": 360, "height": 700}) as page:
        page.goto((tmp_path / "report.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        red = int(re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
        assert (red > 128) == (scheme == "light")


def test_any_answer_can_be_reported(tmp_path):
    nested = []
    for _ in range(2000):
        nested = [nested]
    odd = [float("nan"), 10**5000, "\ud83d\x00", "", {"a": {1: object()}}, nested, b"bytes", [None, [1]], True, 1e308]
    schema = {"text": "text", "list": "list[number]", "lines": {"type": "list[record]", "fields": {"n": "number"}}}
    cases = [{"state": {"page": "1 a"}, "gold": {"text": "a", "list": [1], "lines": [{"n": 1}]}}] * len(odd)
    with warnings.catch_warnings(action="ignore"):
        result = fieldscore.score([dict.fromkeys(schema, value) for value in odd], cases, schema)
    baseline = fieldscore.score([case["gold"] for case in cases], cases, schema)
    fieldscore.write_report(result, tmp_path / "report.html", baseline=baseline)
    assert (tmp_path / "report.html").read_text().count('"reason":') == len(result.mistakes())


def test_an_empty_slice_can_be_reported(tmp_path, eager):
    fieldscore.write_report(eager.where(family="none"), tmp_path / "report.html")
    assert "0 cases · 0 fields" in (tmp_path / "report.html").read_text()


def test_a_refused_report_leaves_the_old_one(tmp_path, eager):
    fieldscore.write_report(eager, report := tmp_path / "report.html")
    old = report.read_text()
    with pytest.raises(fieldscore.InputError, match="Cannot compare"):
        fieldscore.write_report(eager, report, baseline=counting(wrong=1))
    assert report.read_text() == old


def test_a_million_fields_stay_under_10_mb_and_it_says_what_is_left_out(tmp_path):
    """Long values that escaping makes five times longer, and more fields, tags and mistakes than are listed."""
    chance = random.Random(0)
    gold, answer = ('"&' * 300 + word for word in ("gold", "answer"))
    schema = {f"{at}{'&' * 150}": "number" if at else "text" for at in range(500)}
    first = next(iter(schema))
    tags = [{f"tag{tag}": f"{at}{'&' * 150}" for tag in range(10)} for at in range(2000)]
    cases = [{"state": f"{gold} {answer}", "tags": each, "gold": {first: gold}} for each in tags]
    answers = [{first: {"value": answer, "confidence": chance.random()}} for _ in cases]
    result = fieldscore.score(answers, cases, schema)
    fieldscore.write_report(result, report := tmp_path / "report.html")
    assert result["fields"] == 1_000_000
    assert report.stat().st_size < 10_000_000
    text = report.read_text()
    listed = text.count('"reason":')
    assert f"leaves out {2000 - listed:,}." in text
    tag = text[text.index("By tag tag0") : text.index("By tag tag1")]
    assert f"Left out: {2000 - tag.count('<th scope='):,} more," in tag and "Left out: 2 more tags." in text
