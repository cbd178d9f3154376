import io

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from fieldscore.core.base.options import Options
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.documents import open_document
from tests.documents.made_up import text_of


@pytest.fixture
def document():
    return docx.Document()


@pytest.fixture
def read(tmp_path, document):
    """The document's text, after these elements are added to its body."""

    def read(*elements):
        for element in parse_xml(f"<w:body {nsdecls('w', 'm', 'r')}>{''.join(elements)}</w:body>"):
            document.element.body.sectPr.addprevious(element)
        document.save(tmp_path / "a.docx")
        return text_of(tmp_path / "a.docx")

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("numbered", "1. Term\n2. Governing law\n3. See clause 2"),
        ("symbol_boxes", "☑ Yes ☐ No"),
        ("alt_chunk", "Invoice\nTotal 1250"),
        ("placeholder", "PO number:"),
        ("hidden_style", "Fee: 450"),
        ("unused_header", "New Client Ltd\n\nBody"),
        ("strike", "Fee: 450"),
        ("grid_before", "Item | Net | Tax\n| | 20.00"),
        ("strict", "Fee 450"),
        ("docx_scan_with_title", "Invoice\nTOTAL 4711.25"),
    ],
)
def test_only_and_all_that_word_shows_is_read(shared, name, text):
    assert text_of(shared / f"documents/{name}.docx") == text


def item(text, level=0, list_id=90):
    numbering = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return f"<w:p><w:pPr>{numbering}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"


def define_lists(document, *levels):
    """List 90, and list 91, which starts it again at 7."""
    written = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/>'
        '<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr></w:lvl>'
        for at, (style, text) in enumerate(levels)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    lists = f"""<w:numbering {nsdecls("w")}><w:abstractNum w:abstractNumId="90">{written}</w:abstractNum>
        <w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>
        <w:num w:numId="91"><w:abstractNumId w:val="90"/>{restart}</w:num></w:numbering>"""
    document.part.numbering_part.element.extend(parse_xml(lists))


def test_clauses_are_numbered_by_level_and_start_again(document, read):
    define_lists(document, ("upperRoman", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"))
    levels = [(0, 90), (1, 90), (2, 90), (2, 90), (1, 90), (2, 90), (0, 90), (1, 90), (0, 91), (0, 91), (0, 0)]
    labels = ["I. ", "I.1 ", "(a) ", "(b) ", "I.2 ", "(a) ", "II. ", "II.1 ", "VII. ", "VIII. ", ""]
    assert read(*(item("x", *level) for level in levels)).split("\n") == [f"{label}x" for label in labels]


def test_a_bullet_is_kept_only_if_it_is_a_box_or_a_tick(document, read):
    define_lists(document, ("bullet", "\uf0fe"), ("bullet", "\uf0a8"), ("bullet", "\uf0a7"))
    assert read(item("Signed"), item("Paid", 1), item("Note", 2)) == "☑ Signed\n☐ Paid\nNote"


def test_an_equation_does_not_join_its_numbers(read):
    one, two, three = (f"<m:r><m:t>{digit}</m:t></m:r>" for digit in "123")
    half = f"{three}<m:f><m:num>{one}</m:num><m:den>{two}</m:den></m:f>"
    cube = f"<m:sSup><m:e>{two}</m:e><m:sup>{three}</m:sup></m:sSup>"
    assert read(*(f"<w:p><m:oMath>{each}</m:oMath></w:p>" for each in (half, cube))) == "3 1/2\n2^3"


def test_a_digit_that_is_raised_by_a_style_or_by_its_position_stays_apart(document, read):
    document.styles.add_style("Mark", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.superscript = True
    line = "<w:p><w:r><w:t>450</w:t></w:r><w:r><w:rPr>{}</w:rPr><w:t>1</w:t></w:r></w:p>"
    ways = ('<w:rStyle w:val="Mark"/>', '<w:position w:val="8"/>', '<w:position w:val="0"/>')
    assert read(*map(line.format, ways)) == "450^1\n450^1\n4501"


def test_a_text_box_is_read_once_and_a_field_gives_its_result(read):
    box = "<w:txbxContent><w:p><w:r><w:t>Paid</w:t></w:r></w:p></w:txbxContent>"
    either = f"""<c:AlternateContent xmlns:c="urn:c"><c:Choice><w:drawing>{box}</w:drawing></c:Choice>
        <c:Fallback><w:pict>{box}</w:pict></c:Fallback></c:AlternateContent>"""
    field = "<w:p><w:r><w:instrText>=SUM(ABOVE)</w:instrText></w:r><w:r><w:t>450</w:t></w:r></w:p>"
    assert read(f"<w:p><w:r>{either}</w:r></w:p>", field) == "Paid\n450"


def test_a_first_page_header_is_read_once_it_is_switched_on(document, read):
    (section,) = document.sections
    section.first_page_header.paragraphs[0].text, section.header.paragraphs[0].text = "First", "Later"
    assert read() == "Later"
    section.different_first_page_header_footer = True
    assert read() == "First\n\nLater"


def embed(document, name, content):
    part = Part(PackURI(f"/word/{name}"), "application/octet-stream", content, document.part.package)
    return f'<w:altChunk r:id="{document.part.relate_to(part, "urn:relationships/aFChunk")}"/>'


def test_an_embedded_document_is_read_or_fails_the_case(document, read):
    (inner := docx.Document()).add_paragraph("Fee 450")
    inner.save(saved := io.BytesIO())
    assert read(embed(document, "inner.docx", saved.getvalue())) == "Fee 450"
    with pytest.raises(UnreadableError, match="embedded in a format that is not read"):
        read(embed(document, "inner.rtf", rb"{\rtf1 Tax 20}"))


def test_a_large_picture_that_cannot_be_read_fails_the_case(tmp_path, document, read):
    Image.new("L", (600, 600), "white").save(picture := io.BytesIO(), "PNG")
    document.add_paragraph("Invoice")
    document.add_picture(picture)
    assert read() == "Invoice"
    with pytest.warns(UserWarning, match="a picture was not read"):
        open_document(tmp_path / "a.docx", Options(ocr="off")).pages()
    next(iter(document.part.package.image_parts))._blob = b"\x01\0\0\0 a drawing of Windows"
    with pytest.raises(UnreadableError, match="such as EMF"):
        read()
