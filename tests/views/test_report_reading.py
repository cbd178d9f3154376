"""Finding one's way through a long report, on the screen and on paper."""

import pypdfium2
import pytest
from playwright.sync_api import expect

import fieldscore
from fieldscore.report.html import mistakes
from tests.views.browsing import MARKUP, assert_stayed_text, watched_page
from tests.views.test_mistakes import LINES, choose

COLUMNS = ["currency", *(f"spare_column_{at}" for at in range(14)), "part", "price"]
QUESTION = f"Who signed the order? {MARKUP}"
SCHEMA = {
    "5ad39d53": {"type": "text", "description": QUESTION},
    "order_total": {"type": "number", "description": "The total to pay."},
    "names": "list[text]",
    **{f"clause_{at}": "number" for at in range(41)},
    "lines": {"type": "list[record]", "fields": dict.fromkeys(COLUMNS, "text")},
}


def line(at, **changes):
    own = {name: f"{name[-2:]}-{at // 2}" for name in COLUMNS}
    return own | {"currency": "EUR", "part": f"part{at}", "price": f"{at % 7}.50"} | changes


def orders():
    """Each has 60 lines. `worst` has 40 wrong, 3 lost and 2 invented, `fine` no mistake, and the others 6 wrong."""
    gold = {"5ad39d53": "Ann", "order_total": 5, "names": ["Ann", "Bo"], "lines": [line(at) for at in range(60)]}
    cases, answers = [], []
    for name in ("fine", *(f"order{at}" for at in range(8)), "worst"):
        wrong = {"fine": 0, "worst": 40}.get(name, 6)
        answer = gold | {"lines": [line(at, price="99") if at < wrong else line(at) for at in range(60)]}
        if wrong:
            names = ["Ann", "Bo", "Cy"] if name == "order3" else ["Ann"]
            answer |= {"5ad39d53": {"value": "Bo", "confidence": 0.9}, "order_total": 50, "names": names}
        if name == "worst":
            answer["lines"][-3:] = [dict.fromkeys(COLUMNS, f"new{at}") for at in range(2)]
        cases.append({"id": name, "state": f"Ann signed {name} for Bo.", "gold": gold})
        answers.append({"id": name, "prediction": answer})
    perfect = [{"id": case["id"], "prediction": gold} for case in cases]
    return fieldscore.score(answers, cases, SCHEMA), fieldscore.score(perfect, cases, SCHEMA)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    result, baseline = orders()
    path = tmp_path_factory.mktemp("orders") / "report.html"
    fieldscore.write_report(result, path, baseline=baseline, names=("new", "old"))
    return path.as_uri()


@pytest.fixture(scope="module")
def shared_page(browser):
    with watched_page(browser) as page:
        yield page


@pytest.fixture
def report(shared_page, written):
    shared_page.goto("about:blank")
    shared_page.goto(written)
    return shared_page


def test_it_leads_with_the_costliest_causes_and_each_opens_its_mistakes(report):
    expect(report.locator("section h2").first).to_have_text("What costs new most")
    scale = report.locator(".fs-finding", has_text="Scale")
    expect(scale).to_contain_text(
        '9 mistakes in order_total In "order0", the answer is 50 and the gold 5. Give the unit'
    )
    points = [float(each) for each in report.locator(".fs-finding .fs-figure").all_text_contents()]
    assert len(points) == 4 and points == sorted(points, reverse=True)
    for link in report.locator(".fs-finding a").all():
        link.click()
        expect(report.locator("output")).to_contain_text(f" of {link.text_content().split()[0]}.")
    choose(report, cause="scale")
    expect(report.locator("#mistakes .fs-cause")).to_have_text(["cause: scale"] * 9)
    expect(report.locator(".fs-moved tr", has_text="lost row").locator("td")).to_have_text(["0.0", "0.5", "+0.5"])


def test_documents_come_worst_first_with_their_rows_and_each_opens(report):
    rows = report.locator("#documents tbody tr")
    expect(rows.locator("th")).to_have_text(["worst", *(f"order{at}" for at in range(8)), "fine"])
    assert rows.first.locator("td").all_text_contents()[-3:] == ["40", "3", "2"]
    expect(rows.last.get_by_role("link")).to_have_count(0)
    rows.get_by_role("link", name="order2").click()
    expect(report.locator("output")).to_have_text("Showing 9 of 9.")
    rows.first.get_by_role("link", name="3", exact=True).click()
    expect(report.locator(".fs-lines summary")).to_have_text(["lost row new"] * 3)
    rows.first.get_by_role("link", name="40", exact=True).click()
    expect(report.locator("output")).to_have_text("Showing 20 of 40.")


def test_the_size_limit_is_shared_by_document(opened, monkeypatch):
    monkeypatch.setattr(mistakes, "_MOST_BYTES", 12_000)
    golds = [{"lines": [{"name": f"n{at}", "unit": "u", "qty": at} for at in range(50)]}] * 8
    page = opened(fieldscore.score([{"lines": []}] * 8, golds, LINES))
    expect(page.locator(".fs-lines")).to_have_count(8)
    page.locator("#documents tbody th a").last.click()
    shown = 3 * page.locator(".fs-lines tbody").count()
    expect(page.locator("output")).to_have_text(f"Showing {shown} of 150. This file leaves out {150 - shown} of them.")


def test_showing_more_adds_below_and_leaves_open_what_was_open(report):
    drawn = "() => [...document.querySelectorAll('#mistakes :is(.fs-verdict, tbody)')]"
    while (more := report.get_by_role("button", name="Show more")).is_visible():
        before = report.evaluate_handle(drawn)
        more.click()
        assert report.evaluate(f"(old) => old.every((each, at) => each === ({drawn})()[at])", before)
        assert report.evaluate("(old) => !old.includes(document.activeElement)", before)
        expect(report.locator("#mistakes .fs-verdict:focus")).to_have_count(1)
    table = report.locator(".fs-lines", has_text="worst")
    table.locator("summary").first.click()
    table.get_by_role("button", name="Show further rows (40 left)").click()
    expect(table.locator("tr.fs-gold th")).to_have_text([f"Gold {at + 1}" for at in range(25)])
    expect(table.locator("details.fs-why[open]")).to_have_count(1)


def test_a_wide_table_keeps_its_header_in_view_and_has_the_telling_columns_first(report):
    choose(report, id="worst", rows="wrong")
    headings = report.locator(".fs-rows thead th")
    assert [headings.all_text_contents()[at] for at in (0, 1, 2, -1)] == ["Row", "part", "price", "currency"]
    frame = report.locator(".fs-rows")
    frame.evaluate("(frame) => { frame.scrollIntoView(); frame.scrollTo(300, 600); }")
    assert frame.evaluate("(frame) => frame.scrollTop") == 600
    corner, box = headings.first.bounding_box(), frame.bounding_box()
    assert (corner["x"], corner["y"]) == pytest.approx((box["x"], box["y"]), abs=1)


def test_a_description_is_shown_with_a_mistake_and_in_tables_where_the_name_says_nothing(report):
    expect(report.locator('[data-field="5ad39d53"] .fs-description').first).to_have_text(QUESTION)
    for table in ("#outcomes", ".fs-before-after"):
        expect(report.locator(f"{table} .fs-description")).to_have_text([QUESTION])
    report.get_by_label("Search the mistakes").fill("total to pay")
    expect(report.locator("#mistakes h3")).to_have_text(["order_total"] * 9)
    assert_stayed_text(report)


def test_lists_can_be_filtered_to_those_with_invented_or_missed_items(report):
    choose(report, items="invented")
    expect(report.locator("#mistakes .fs-verdict header")).to_contain_text(["order3"])
    expect(report.locator("output")).to_have_text("Showing 1 of 1.")
    choose(report, items="missed")
    expect(report.locator("output")).to_have_text("Showing 8 of 8.")


def test_the_contents_lead_to_every_section_and_focus_follows(report):
    links = report.get_by_role("navigation", name="Contents").get_by_role("link")
    targets = [link.get_attribute("href")[1:] for link in links.all()]
    assert targets == [section.get_attribute("id") for section in report.locator("section").all()]
    for key in ["Tab"] * (targets.index("mistakes") + 1) + ["Enter", "Tab"]:
        report.keyboard.press(key)
    expect(report.get_by_label("Search the mistakes")).to_be_focused()
    report.locator("#documents").get_by_role("link", name="order2").press("Enter")
    expect(report.locator("#mistakes h2")).to_be_focused()
    links.last.click()
    expect(report.locator("#signature h2")).to_be_focused()
    report.reload()
    expect(report.locator("output")).to_have_text("Showing 9 of 9.")


def test_with_a_baseline_it_names_the_winner_and_whose_threshold_it_shows(report):
    expect(report.locator(".winner h2")).to_have_text("Winner: old")
    expect(report.locator(".winner b")).to_have_text(["Review threshold of old."])
    expect(report.locator("#threshold h2")).to_have_text("Review threshold of new")


@pytest.mark.parametrize(("paper", "pixels"), [("A4", 703), ("Letter", 725)])
def test_it_prints_whole(report, paper, pixels):
    choose(report, id="worst")
    pages = list(pypdfium2.PdfDocument(report.pdf(format=paper)))
    texts = [page.get_textpage().get_text_range() for page in pages]
    text = "".join("".join(texts).split())
    assert all(text.count(f"clause_{at}") >= 2 for at in range(41))  # By field, and against the baseline.
    assert "Document:worst." in text and text.count("currencyEUR") == 83  # The last column of each row.
    assert text.count("FieldOutcomesFieldsMistakes") > 1  # The header is on each of its table's pages.
    assert "Rowrecall" in text.partition("Everymeasure")[2].partition("Outcomes")[0]
    expect(report.locator("details", has_text="Every measure")).not_to_have_attribute("open", "")
    outcomes = next(page for page, own in zip(pages, texts, strict=True) if "What happened to each field" in own)
    colours = outcomes.render().to_pil().convert("RGB").getcolors(2**24)
    assert sum(count for count, colour in colours if colour == (0x0F, 0x85, 0x63)) > 2000  # The bars.

    size = report.viewport_size
    report.set_viewport_size({"width": pixels, "height": 1000})
    report.emulate_media(media="print")
    hidden = report.locator("main, .fs-scroll, .fs-rows").evaluate_all(
        "(all) => all.filter((e) => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1).length"
    )
    report.emulate_media(media="null")
    report.set_viewport_size(size)
    assert hidden == 0


@pytest.mark.filterwarnings("ignore")
def test_text_in_place_of_a_list_says_nothing_of_where_the_gold_is(opened):
    case = {"state": "bolt box 1", "gold": {"lines": [{"name": "bolt", "unit": "box", "qty": 1}]}}
    page = opened(fieldscore.score([{"lines": "sorry"}], [case], LINES))
    expect(page.locator(".fs-lines summary")).to_have_text(
        'invalid cause: format The whole list was answered with "sorry"'
    )
    page.locator(".fs-lines summary").click()
    expect(page.locator(".fs-why .fs-verdict")).to_have_count(3)
    expect(page.locator(".fs-lines")).not_to_contain_text("not occur")


def test_the_tagger_s_report_keeps_the_warnings_without_folders(cli, page, tmp_path):
    gold, predicted, report = (tmp_path / name for name in ("gold.conll", "tagged.conll", "report.html"))
    gold.write_text("Ann B-PER\nleft O\n")
    predicted.write_text("Bo B-person\nleft O\n")
    assert cli("tags", gold, predicted, "--report", report).status == 0
    page.goto(report.as_uri())
    expect(page.locator(".fs-warning")).to_contain_text(["tagged.conll:1: the token is", "No predicted type"])
    assert str(tmp_path) not in report.read_text()
