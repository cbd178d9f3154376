"""A PDF or an image in "Try a case"."""

import json

import pytest
from playwright.sync_api import expect

from fieldscore.documents import DocumentFile, open_document
from fieldscore.space import case_tab
from fieldscore.space.case_document import MOST_PAGES
from tests.views.browsing import MARKUP, assert_stayed_text, running_space, visit, watched_page
from tests.views.printed import GOLD, SCHEMA, line_y, write_order
from tests.views.test_crops import holds
from tests.views.test_space import press, type_in, upload


def try_case(page, address, file, schema, gold, prediction):
    visit(page, address)
    upload(page, case_file=file)
    for editor, value in {"schema": schema, "gold": gold, "prediction": prediction}.items():
        type_in(page, editor, json.dumps(value))
    press(page, "Score this case")


def photograph(path):
    """The order's first page as a JPEG."""
    path.write_bytes(open_document(write_order(path.with_suffix(".pdf"))).images(range(1))[0])
    return path


def test_a_pdfs_values_are_marked_on_its_pages_until_it_is_cleared(page, space, tmp_path):
    try_case(page, space, write_order(tmp_path / "order.pdf"), SCHEMA, GOLD, GOLD | {"total": 700})
    pages = page.locator("#case-result .fs-pages")
    expect(pages.locator("figcaption b")).to_have_text(["Page 1", "Page 2"])
    expect(pages.locator(".fs-mark-gold")).to_have_count(26)
    assert holds(pages.locator(".fs-mark-gold", has_text="lines[].colour").nth(4), 200, line_y(4) - 4)
    assert holds(pages.locator(".fs-mark-answer", has_text="total"), 465, 656)
    expect(page.locator('[data-field="total"] .fs-crop')).to_have_count(1)

    page.locator("#case-file").get_by_label("Clear").click()
    press(page, "Score this case")
    expect(page.locator('[data-field="total"]')).to_contain_text("was not found in the document")
    expect(page.locator(".fs-crop")).to_have_count(0)


def test_a_photograph_is_read_for_its_visitor_alone_and_leaves_no_cache(browser, page, tmp_path):
    cache, gold = tmp_path / "cache", {MARKUP: "ORD-7741"}
    with running_space(tmp_path, TYPED_EXTRACTION_CACHE=cache) as address:
        try_case(page, address, photograph(tmp_path / "order.jpg"), {MARKUP: "text"}, gold, gold)
        assert holds(page.locator(".fs-pages .fs-mark-gold"), 165, 76)
        assert_stayed_text(page)
        with watched_page(browser) as other:
            visit(other, address)
            type_in(other, "prediction", '{"renewal": "ORD-7741"}')
            press(other, "Score this case")
            expect(other.locator('[data-field="renewal"]')).to_contain_text("ORD-7741")
            expect(other.locator('[data-field="renewal"]')).to_contain_text("does not occur in the document")
            assert other.locator(".fs-crop").count() == other.locator("#case-file .file-preview").count() == 0
    assert not [path for path in cache.rglob("*") if path.is_file()]


@pytest.fixture
def judged(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))

    def judge(path, last):
        shown = case_tab.judge("", [str(path)], "number: text", "number: ORD-7741", "{}", "", False, last)
        assert tmp_path.name not in shown
        return shown.striptags()

    return judge


def test_too_many_pages_are_refused_before_any_is_read(judged, tmp_path, monkeypatch):
    assert "0 of 1 field exact" in judged(write_order(tmp_path / "most.pdf", pages=MOST_PAGES), {})
    monkeypatch.delattr(DocumentFile, "read_ahead")
    shown = judged(write_order(tmp_path / "long.pdf", pages=MOST_PAGES + 1), {})
    assert "Document: long.pdf: this has 6 pages, and the most is 5." in shown


@pytest.mark.parametrize(("name", "problem"), [("a.pdf", "damaged"), ("a.html", "not a PDF or an image")])
def test_a_file_that_cannot_be_shown_says_why(judged, tmp_path, name, problem):
    (tmp_path / name).write_text("Order number ORD-7741")
    assert problem in judged(tmp_path / name, {})


def test_scoring_again_does_not_read_again(judged, tmp_path, monkeypatch):
    path, last = write_order(tmp_path / "order.pdf"), {}
    first = judged(path, last)
    monkeypatch.delattr(DocumentFile, "_read")
    assert judged(path, last) == first
