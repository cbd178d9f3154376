import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from fpdf import FPDF

import fieldscore
from benchmarks import made_up_pages
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.documents import open_document


def text_of(file):
    return "\f".join(page.text for page in file.pages())


def one_page(path, *lines):
    """Each line is its left edge and baseline, in points, and its text."""
    pdf = FPDF(unit="pt")
    pdf.add_page()
    pdf.set_font("Helvetica", size=10)
    for line in lines:
        pdf.text(*line)
    pdf.output(path)
    return open_document(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a4_link", "Invoice INV-2041\nAcme Ltd\na@example.com"),
        ("fpdf2_link", "Invoice INV-2041\nPay online"),
        ("shared_resources_link", "Invoice total 1,250.00"),
        ("form_married", "Gross pay:\t5200\nBonus:\nTax withheld:\t830\n[x] Married\n[ ] Single"),
        ("form_single", "Gross pay:\t5200\nBonus:\nTax withheld:\t830\n[ ] Married\n[x] Single"),
        ("zapf_married", "[x]\tMarried\n[ ]\tSingle"),
    ],
)
def test_links_lose_nothing_and_a_form_has_each_value_beside_its_label(shared, name, text):
    assert text_of(open_document(shared / f"documents/{name}.pdf")) == text


def test_a_dynamic_xfa_form_fails_with_the_reason_and_prints_nothing(shared, capfd):
    with pytest.raises(UnreadableError, match=r"XFA form.*Print it to a new PDF"):
        open_document(shared / "documents/xfa.pdf").pages()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("ink", [0, 1, 2, 3])
@pytest.mark.parametrize("rotate", [0, 1, 2, 3])
def test_each_box_holds_its_value_however_the_page_is_turned_and_cropped(tmp_path, ink, rotate):
    known = made_up_pages.write_values(tmp_path / "a.pdf", seed=4 * ink + rotate, ink=ink, rotate=rotate)
    assert made_up_pages.count_held(tmp_path / "a.pdf", known) == len(known) == 48


def test_a_table_that_was_drawn_column_by_column_is_read_row_by_row(tmp_path):
    columns = [("Item", "Pens", "Ink"), ("Qty", "3", "12"), ("Price", "4.50", "9.00")]
    cells = [(50 + 120 * x, 80 + 20 * y, cell) for x, column in enumerate(columns) for y, cell in enumerate(column)]
    assert text_of(one_page(tmp_path / "a.pdf", *cells)) == "Item\tQty\tPrice\nPens\t3\t4.50\nInk\t12\t9.00"


def test_prose_that_was_drawn_across_two_columns_is_read_down_each(tmp_path):
    columns = [[f"The {party} shall keep to clause {each} of this" for each in "abcd"] for party in ("buyer", "seller")]
    lines = [(50 + 260 * x, 80 + 12 * y, columns[x][y]) for y in range(4) for x in range(2)]
    assert text_of(one_page(tmp_path / "a.pdf", *lines)).splitlines() == columns[0] + columns[1]


def test_a_value_is_placed_on_the_page_that_has_it(tmp_path):
    pdf = FPDF()
    pdf.set_font("Helvetica")
    for text in ("Cover", "", "Total 4711.25"):
        pdf.add_page()
        pdf.text(20, 20, text)
    pdf.output(tmp_path / "a.pdf")
    answers = {"a": {"total": {"value": 4711.25, "page": 3}}}
    gold = {"a": {"total": 4711.25}}
    assert fieldscore.score(answers, gold, {"total": "number"}, documents=tmp_path, ground=True)["false_citation"] == 0
    answers["a"]["total"]["page"] = 2
    assert fieldscore.score(answers, gold, {"total": "number"}, documents=tmp_path, ground=True)["false_citation"] == 1


def test_a_file_pickles_without_its_pages(tmp_path):
    file = one_page(tmp_path / "a.pdf", (50, 50, "Confidential"))
    assert text_of(file) == "Confidential"
    stored = pickle.dumps(file)
    assert b"Confidential" not in stored
    copy = pickle.loads(stored)
    assert (text_of(copy), copy.digest) == ("Confidential", file.digest)


def test_threads_share_one_reading_of_a_file(tmp_path):
    file = one_page(tmp_path / "a.pdf", (50, 50, "Shared"))
    with ThreadPoolExecutor(8) as pool:
        read = list(pool.map(lambda _: file.pages(), range(32)))
    assert read[0][0].text == "Shared"
    assert all(each is read[0] for each in read)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_is_forked_in_the_middle_of_a_reading_reads_the_file_itself(tmp_path):
    made_up_pages.write_long(tmp_path / "a.pdf", pages=20)
    file = open_document(tmp_path / "a.pdf")
    forking = multiprocessing.get_context("fork")
    ours, theirs = forking.Pipe()
    child = forking.Process(target=lambda: theirs.send(text_of(file)), daemon=True)
    file.read_ahead()
    child.start()
    assert ours.poll(60)
    assert ours.recv() == text_of(file)
    assert len(file.pages()) == 20
