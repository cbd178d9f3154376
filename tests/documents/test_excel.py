import datetime as dt
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference

from fieldscore.core.grounding.pages import UnreadableError
from tests.documents.made_up import text_of


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def rewrite(path, *changes):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            for old, new in changes:
                text = text.replace(old, new)
            archive.writestr(name, text)
    return path


def test_each_sheet_that_is_shown_is_a_page(save):
    book = workbook(["Item", "Cost", "Net", "Tax"], ["Old", 1, 2, 3], [], ["Blue\npens", 9, None, 20])
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["B"].hidden = True
    for title in ("Secret", "Terms & more"):
        book.create_sheet(title).append(["30 days"])
    book["Secret"].sheet_state = "hidden"
    assert text_of(save("a.xlsx", book)) == "Sheet\nItem | Net | Tax\nBlue pens | | 20\fTerms & more\n30 days"


@pytest.mark.parametrize(
    ("value", "pattern", "text"),
    [
        (1250.5, '"$"#,##0.00', "$1,250.50"),
        (-1250.5, "#,##0.00;(#,##0.00)", "(1,250.50)"),
        (1250.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$1,250.50"),
        (1250.5, "#,##0.00\\ [$€-407]", "1,250.50 €"),
        (0.075, "0.0%", "7.5%"),
        (42, "00000", "00042"),
        (0.1 + 0.2, "General", "0.3"),
        (True, "General", "TRUE"),
        ("#N/A", "General", "#N/A"),
        (dt.date(2024, 3, 8), "mm-dd-yy", "2024-03-08"),
        (dt.date(2024, 3, 8), "d mmmm yyyy", "8 March 2024"),
        (dt.datetime(2024, 3, 8, 14, 5), "dd/mm/yyyy hh:mm", "08/03/2024 14:05"),
        (dt.time(14, 5), "h:mm AM/PM", "2:05 PM"),
        (dt.timedelta(hours=37.5), "[h]:mm", "37:30"),
    ],
)
def test_a_cell_reads_as_its_format_shows_it(save, value, pattern, text):
    book = workbook([value])
    book.active["A1"].number_format = pattern
    assert text_of(save("a.xlsx", book)) == f"Sheet\n{text}"


def test_merged_cells_are_read_once_and_keep_their_columns(save):
    book = workbook(["Invoice", None, "No. 7"], ["Pens", "Red", 1], [None, "Blue", 2])
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("A2:A3")
    assert text_of(save("a.xlsx", book)) == "Sheet\nInvoice | | No. 7\nPens | Red | 1\n| Blue | 2"


def test_a_formula_gives_its_result_and_fails_the_case_if_it_has_none(save):
    path = save("a.xlsx", workbook([2, "=A1*3"]))
    with pytest.raises(UnreadableError, match="formula that was never calculated"):
        text_of(path)
    assert text_of(rewrite(path, ("<f>A1*3</f>", "<f>A1*3</f><v>6</v>"))) == "Sheet\n2 | 6"


def test_the_printed_header_and_footer_and_a_sheet_that_is_a_chart_are_read(save):
    book = workbook([12])
    header = book.active.oddHeader
    header.left.text, header.right.text, header.right.size, header.right.font = "A && B", "INV-7", 14, "Arial,Bold"
    book.active.oddFooter.center.text = "VAT 99"
    (chart := BarChart()).add_data(Reference(book.active, 1, 1))
    chart.title = "Sales in 2024"
    book.create_chartsheet("Chart").add_chart(chart)
    assert text_of(save("a.xlsx", book)) == "Sheet\nA & B INV-7\n12\nVAT 99\fChart\nSales in 2024"


def test_strict_open_xml_fails_with_its_own_reason(save):
    path = rewrite(
        save("a.xlsx", workbook(["Fee", 450])),
        ("schemas.openxmlformats.org/spreadsheetml/2006/main", "purl.oclc.org/ooxml/spreadsheetml/main"),
    )
    with pytest.raises(UnreadableError, match="Strict Open XML"):
        text_of(path)


def test_a_damaged_workbook_says_so(save):
    with pytest.raises(UnreadableError, match="damaged, or is not an xlsx workbook"):
        text_of(save("a.xlsx", "torn"))
