import multiprocessing
import shutil
import stat

import numpy as np
import pytest
from fpdf import FPDF
from PIL import Image, ImageFont

import fieldscore
from benchmarks.made_up_pages import picture
from fieldscore.core.base.options import Options
from fieldscore.core.grounding.document import Document
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.documents import ocr, open_document
from fieldscore.documents.ocr import progress, rapid

pytestmark = pytest.mark.filterwarnings("ignore:No schema was given")
TOTAL = "TOTAL 4711.25"
HEBREW = ["חשבונית מס מספר 2041", "לכבוד חברת אלון", "סך הכל לתשלום 1,250.00", "תודה רבה על הקנייה"]


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("TYPED_EXTRACTION_CACHE", str(folder))
    return folder / "ocr"


@pytest.fixture
def hebrew(tmp_path, skip_without):
    try:
        font = ImageFont.truetype("DejaVuSans.ttf", 28, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        skip_without("needs the font DejaVu Sans")
    as_printed = [" ".join(w if w[0].isdigit() else w[::-1] for w in reversed(line.split())) for line in HEBREW]
    picture("\n".join(as_printed), size=(420, 240), font=font).save(tmp_path / "a.png")
    return tmp_path / "a.png"


def text_of(path, **options):
    return Document(open_document(path, Options(**options))).text


def with_picture(path, image, *, width=300, text="Order 77"):
    pdf = FPDF(unit="pt")
    pdf.add_page()
    pdf.set_font("Helvetica")
    pdf.text(50, 50, text)
    pdf.image(image, 50, 100, width)
    pdf.output(path)
    return path


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("no_unicode_map", "Invoice total 1,250.00"),
        ("landscape_scan_pageno", f"{TOTAL}\n1"),
        ("receipt_on_page", f"Expense receipt, page 1\n{TOTAL}"),
    ],
)
def test_what_the_text_layer_lacks_is_read_from_the_page(shared, name, text):
    assert text_of(shared / f"documents/{name}.pdf") == text


def test_a_table_that_is_a_screenshot_is_grounded(tmp_path):
    rows = [{"item": "Blue pens", "price": 4.5}, {"item": "Black ink", "price": 19.25}]
    table = picture("\n".join(f"{row['item']}            {row['price']:.2f}" for row in rows), size=(400, 130))
    assert text_of(with_picture(tmp_path / "a.pdf", table)) == "Order 77\nBlue pens\t4.50\nBlack ink\t19.25"
    gold = {"a": {"order": 77, "rows": rows}}
    assert fieldscore.score(gold, gold, documents=tmp_path, ground=True)["ungrounded"] == 0
    invented = {"a": {"order": 78, "rows": rows}}
    assert fieldscore.score(invented, gold, documents=tmp_path, ground=True)["ungrounded"] == 1 / 5


@pytest.mark.parametrize("name", ["no_unicode_map", "landscape_scan_pageno", "receipt_on_page"])
def test_without_the_extra_a_case_fails_and_is_not_read_in_part(shared, monkeypatch, name):
    monkeypatch.setattr(ocr, "find_spec", lambda _: None)
    with pytest.raises(UnreadableError, match=r'on page 1 needs OCR\. Install the extra "ocr"'):
        text_of(shared / f"documents/{name}.pdf")


@pytest.mark.parametrize("name", ["no_unicode_map.pdf", "landscape_scan_pageno.pdf", "receipt_on_page.pdf", "fax.tif"])
def test_with_ocr_off_a_scan_fails_even_with_a_page_number(shared, name):
    with pytest.raises(UnreadableError, match=r"needs OCR\. Leave out --ocr off"):
        text_of(shared / "documents" / name, ocr="off")


def test_with_ocr_off_a_page_of_text_is_read_without_its_picture_and_says_so(tmp_path):
    text = " ".join(["fill it"] * 14)
    with pytest.warns(fieldscore.InputWarning, match="a picture was not read. Leave out --ocr off"):
        assert text_of(with_picture(tmp_path / "a.pdf", picture(TOTAL), text=text), ocr="off") == text


def test_without_the_extra_a_logo_costs_only_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(ocr, "find_spec", lambda _: None)
    with pytest.warns(fieldscore.InputWarning, match="a picture was not read"):
        assert text_of(with_picture(tmp_path / "a.pdf", picture("Acme"), width=60)) == "Order 77"


def test_a_page_that_was_read_poorly_makes_no_answer_ungrounded(tmp_path, hebrew):
    (tmp_path / "b.txt").write_text("Total 12")
    gold = {"a": {"name": "חברת אלון"}, "b": {"name": "Total"}}
    with pytest.warns(fieldscore.InputWarning) as warned:
        result = fieldscore.score(gold, gold, {"name": "text"}, documents=tmp_path, ground=True)
    assert result["ungrounded"] == 0
    assert "could not read page 1 well enough to trust" in str(warned[0].message)
    assert "--ocr tesseract:heb+eng" in str(warned[0].message)


def test_tesseract_reads_hebrew_in_its_order(hebrew, skip_without):
    if not shutil.which("tesseract"):
        skip_without("needs Tesseract, with Hebrew")
    assert text_of(hebrew, ocr="tesseract:heb").splitlines() == HEBREW
    with pytest.raises(fieldscore.InputError, match=r"no language .?xyz"):
        text_of(hebrew, ocr="tesseract:heb+xyz")


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_scan_that_lies_turned_is_read_and_its_boxes_are_on_the_page_as_it_lies(tmp_path, turns):
    page = picture(TOTAL, size=(400, 200)).rotate(90 * turns, expand=True)
    page.save(tmp_path / "a.png")
    ys, xs = (np.array(page.convert("L")) < 128).nonzero()
    inked = [xs.min() / page.width, ys.min() / page.height, xs.max() / page.width, ys.max() / page.height]
    document = Document(open_document(tmp_path / "a.png"))
    assert document.text == TOTAL
    assert document.place((0, len(TOTAL))).box == pytest.approx(inked, abs=0.05)

    def is_false(left, top, right, bottom):
        box = {"Left": left, "Top": top, "Width": right - left, "Height": bottom - top}
        value = {"Text": TOTAL, "Confidence": 99, "Geometry": {"BoundingBox": {k: float(v) for k, v in box.items()}}}
        field = {"Type": {"Text": "TERMS"}, "ValueDetection": value, "PageNumber": 1}
        textract = {"a": {"ExpenseDocuments": [{"SummaryFields": [field]}]}}
        return fieldscore.score(textract, {"a": {"TERMS": TOTAL}}, documents=tmp_path, ground=True)["false_citation"]

    ys, xs = (np.array(picture(TOTAL, size=(400, 200)).convert("L")) < 128).nonzero()
    upright = [xs.min() / 400, ys.min() / 200, xs.max() / 400, ys.max() / 200]
    assert (is_false(*inked), is_false(*upright), is_false(0.45, 0.45, 0.55, 0.55)) == (0, 0, 1)


def test_the_cache_is_private_and_goes_by_content(tmp_path, cache, monkeypatch):
    cache.mkdir(0o755)
    picture(TOTAL).save(tmp_path / "a.png")
    assert text_of(tmp_path / "a.png") == TOTAL
    assert stat.S_IMODE(cache.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in cache.iterdir()} == {0o600}
    (tmp_path / "a.png").rename(tmp_path / "b.png")
    picture("TOTAL 9.99").save(tmp_path / "a.png")
    assert text_of(tmp_path / "a.png") == "TOTAL 9.99"
    monkeypatch.setattr(rapid, "read", lambda _: pytest.fail("read again"))
    assert text_of(tmp_path / "b.png") == TOTAL


def test_the_cache_can_be_left_out_and_a_damaged_one_is_not_believed(tmp_path, cache):
    picture(TOTAL).save(path := tmp_path / "a.png")
    assert Document(open_document(path, cache=False)).text == TOTAL
    assert not cache.exists()
    text_of(path)
    for entry in cache.iterdir():
        entry.write_bytes(entry.read_bytes()[:20])
    assert text_of(path) == TOTAL


def test_progress_goes_to_standard_error(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(progress, "_last_line", float("-inf"))
    picture(TOTAL).save(tmp_path / "a.png")
    text_of(tmp_path / "a.png")
    out, err = capsys.readouterr()
    assert (out, err.startswith("Reading by OCR: ")) == ("", True)


def test_a_blank_scan_has_no_text(tmp_path):
    Image.new("RGB", (200, 200), "white").save(tmp_path / "a.png")
    with pytest.raises(UnreadableError, match="has no text"):
        text_of(tmp_path / "a.png")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers_read_by_ocr_after_their_parent_has(tmp_path):
    texts = ["Parent 10", "Child 20", "Child 30"]
    for text in texts:
        picture(text).save(tmp_path / f"{text}.png")
    parent, *children = (tmp_path / f"{text}.png" for text in texts)
    assert text_of(parent) == texts[0]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        read = pool.map_async(Document.to_store, map(open_document, children)).get(60)
    assert read == texts[1:]
