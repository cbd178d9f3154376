"""Mistakes on crops of their pages, and guesses that are shown nowhere."""

import io

import openpyxl
import pytest
from PIL import Image
from playwright.sync_api import expect

import fieldscore
from fieldscore.core.labels.case import read_cases
from fieldscore.documents import DocumentFile
from fieldscore.report.html import mistakes
from fieldscore.report.html.case_view import case_view
from tests.production.test_routing_and_audit import Trusting
from tests.views.printed import GOLD, HEIGHT, LINES, SCHEMA, WIDTH, line_y, with_line, write_order


@pytest.fixture
def scored(tmp_path):
    def score(*answers):
        names = [f"d{at}" for at in range(len(answers))]
        for name in names:
            write_order(tmp_path / "files" / f"{name}.pdf", pages=3)
        cases = [{"id": name, "gold": GOLD} for name in names]
        return fieldscore.score(list(answers), cases, SCHEMA, documents=tmp_path / "files")

    return score


def holds(mark, x, y):
    """Whether a mark is drawn around this point of the PDF's page, and no higher than two lines."""
    scale = float(mark.locator("../*").first.get_attribute("width")) / WIDTH
    left, top, width, height = (float(mark.get_attribute(name)) / scale for name in ("x", "y", "width", "height"))
    return left < x < left + width and top < y < top + height and height < 0.03 * HEIGHT


def ink(mark):
    """The share of dark grey pixels inside a mark, as the browser shows it."""
    image = Image.open(io.BytesIO(mark.screenshot())).convert("RGB")
    return sum(count for count, colour in image.getcolors(2**24) if max(colour) < 110) / (image.width * image.height)


def test_gold_and_answer_that_are_close_share_a_crop(opened, scored):
    crop = opened(scored(GOLD | {"total": 700})).locator(".fs-crop")
    expect(crop.locator("figcaption")).to_have_text("Page 2Gold (solid box)Answer (dashed box)")
    gold, answer = crop.locator(".fs-mark-gold"), crop.locator(".fs-mark-answer")
    assert holds(gold, 465, 636) and holds(answer, 465, 656)
    assert ink(gold) > 0.03 and ink(answer) > 0.03
    expect(gold).to_have_css("stroke-dasharray", "none")
    expect(answer).not_to_have_css("stroke-dasharray", "none")
    expect(crop.get_by_role("img")).to_have_accessible_name("Page 2. Marked as gold: 615.5. Marked as answer: 700.")


def test_those_that_are_far_apart_have_a_crop_each(opened, scored):
    crops = opened(scored(GOLD | {"number": "REF-9920"})).locator(".fs-crop")
    expect(crops.locator("figcaption")).to_have_text(["Page 1Gold (solid box)", "Page 1Answer (dashed box)"])


@pytest.mark.parametrize("answer", [None, "mauve"])
def test_a_value_is_shown_in_its_own_row_though_every_row_has_it(opened, scored, answer):
    page = opened(scored(with_line(3, colour=answer)))
    page.locator(".fs-why > summary", has_text="page 2").click()
    assert holds(page.locator(".fs-mark-gold"), 200, line_y(3) - 4)
    assert holds(page.locator(".fs-mark-row").first, 300, line_y(3) - 4)
    assert "The row reads: Drill" in page.locator(".fs-crop svg").get_attribute("aria-label")


def test_a_guess_is_said_to_be_one_and_its_row_is_shown(opened, scored):
    page = opened(scored(with_line(1, qty=555)))
    page.locator(".fs-why > summary").click()
    answer = page.locator(".fs-pair .fs-answer")
    expect(answer).to_contain_text("would be a guess")
    assert answer.locator(".fs-passage").count() == page.locator(".fs-mark-answer").count() == 0
    assert holds(page.locator(".fs-mark-row").first, 300, line_y(1) - 4)


def test_browse_marks_no_guess():
    (case,) = read_cases([{"state": "Gate 555\nBox 555", "fields": {"qty": "number"}, "gold": {"qty": 555}}])
    html = case_view(case, {}, place="", credit="")
    assert "<mark" not in html and "1 value whose place would be a guess" in html


def test_the_review_sheet_names_the_page_and_the_row_and_quotes_no_guess(tmp_path):
    write_order(tmp_path / "files" / "d.pdf")
    lines = [LINES[0], LINES[1] | {"qty": 555}, LINES[2] | {"price": None}, *LINES[3:]]
    policy = Trusting(max_error=0.05, thresholds={"value": 0.9, "null": 0.9}, schema=fieldscore.Schema(SCHEMA))
    files = {"out": tmp_path / "routed.jsonl", "review": tmp_path / "review.xlsx", "documents": tmp_path / "files"}
    fieldscore.route([{"id": "d", "prediction": GOLD | {"lines": lines}}], [{"id": "d"}], policy, **files)
    header, *rows = openpyxl.load_workbook(files["review"]).active.values
    assert " ".join(header) == "document field answer verdict correction passage description why key check page row"
    found = {row[1]: (row[5], *row[10:]) for row in rows}
    assert found["number"][0].startswith("(Page 1:) Order number «ORD-7741»") and found["number"][1:] == ("1", None)
    assert "Drill «grey» 34" in found["lines[3].colour"][0]
    assert found["lines[3].colour"][1:] == ("2", "part: Drill; qty: 34; price: 103.25")
    assert found["lines[1].qty"][0].endswith("a guess. Its row, on page 2:) Bolt grey 32 101.25")
    assert found["lines[2].price"][:2] == ("(Its row, on page 2:) Clamp grey 33 102.25", "2")


def test_each_page_that_is_shown_is_drawn_once_and_no_passages_draws_none(scored, tmp_path, monkeypatch):
    drawn, images = [], DocumentFile.images
    monkeypatch.setattr(
        DocumentFile, "images", lambda file, pages, **size: drawn.append((file.name, *pages)) or images(file, pages)
    )
    result = scored(GOLD | {"lines": []}, GOLD, GOLD | {"number": None, "total": None})
    fieldscore.write_report(result, report := tmp_path / "report.html", passages=False)
    assert not drawn and not any(text in report.read_text() for text in ('"crops"', '"passage"', "UklGR"))
    fieldscore.write_report(result, report)
    assert sorted(drawn) == [("d0", 1), ("d2", 0), ("d2", 1)] and "UklGR" in report.read_text()  # WebP's start.


def test_crops_that_do_not_fit_leave_their_passages(opened, scored, monkeypatch):
    monkeypatch.setattr(mistakes, "_MOST_BYTES", 30_000)
    page = opened(scored(*[GOLD | {"total": 700}] * 12))
    pictured = page.locator(".fs-crop").count()
    assert 0 < pictured < 12 and len(page.locator("[data-draw] + script").text_content().encode()) < 30_100
    expect(page.get_by_text("leaves out the picture")).to_have_count(12 - pictured)
    expect(page.locator(".fs-verdict").last.get_by_text("In the document, page 2").first).to_be_visible()


def test_a_file_that_is_gone_costs_only_its_pictures(opened, scored, tmp_path):
    result = scored(GOLD | {"total": 700})
    fieldscore.write_report(result, tmp_path / "first.html")
    (tmp_path / "files" / "d0.pdf").unlink()
    expect(opened(result).get_by_text("leaves out the picture")).to_be_visible()


def test_on_a_phone_a_crop_keeps_its_size_and_opens_at_its_mark(opened, scored, page):
    page.set_viewport_size({"width": 360, "height": 700})
    opened(scored(GOLD | {"total": 700})).locator(".fs-crop").scroll_into_view_if_needed()
    expect(page.locator(".fs-mark-gold")).to_be_in_viewport(ratio=0.99)
    assert page.locator(".fs-mark-gold").bounding_box()["height"] >= 11
    assert page.evaluate("document.documentElement.scrollWidth") == 360
