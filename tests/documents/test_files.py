import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import docx
import pytest
from PIL import Image

import fieldscore
from fieldscore.core.base.options import Options
from fieldscore.core.grounding.document import Document
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.documents import DocumentFile, open_documents
from tests.documents.made_up import write_pdf, write_tiff


def texts(file):
    return [page.text for page in file.pages()]


@pytest.fixture
def file(tmp_path):
    return lambda name="a", encoding=None: DocumentFile(open_documents(tmp_path, Options(encoding=encoding)), name)


def drawn(file):
    return [Image.open(io.BytesIO(page)) for page in file.images(range(file.count_images()))]


def test_a_pdf_gives_its_pages_and_a_blank_one_is_no_scan(tmp_path, file):
    write_pdf(tmp_path / "a.PDF", ["One", "", "Three"])
    document = Document(file())
    assert (document.text, document.page_starts) == ("One\n\n\n\nThree", [0, 5, 7])


def test_what_was_typed_into_a_form_is_read(tmp_path, file):
    write_pdf(tmp_path / "a.pdf", ["Name:"], typed="Acme Ltd")
    assert "Acme Ltd" in Document(file()).text


def test_threads_take_turns_in_pdfium(tmp_path, file):
    for n in range(24):
        write_pdf(tmp_path / f"{n}.pdf", [f"Page {n}"] * 5)
    with ThreadPoolExecutor(8) as pool:
        read = list(pool.map(lambda n: (texts(file(str(n))), len(drawn(file(str(n))))), range(24)))
    assert read == [([f"Page {n}"] * 5, 5) for n in range(24)]


def _bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(65 * 2**20))


_LOCK = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>"


@pytest.mark.parametrize(
    ("name", "write", "reason"),
    [
        ("b.txt", lambda path: path.write_text("x"), "has no PDF"),
        ("a.txt", lambda path: path.write_text(" \n"), "has no text"),
        ("a.txt", lambda path: path.write_bytes(b"caf\xe9"), "not UTF-8 text"),
        ("a.txt", lambda path: [each.write_text("x") for each in (path, path.with_suffix(".md"))], "several files"),
        ("a.html", lambda path: path.write_text("<script>draw()</script>"), "has no text"),
        ("a.pdf", lambda path: path.write_text("%PDF-1.4 torn"), "damaged, or is not a PDF"),
        ("a.pdf", lambda path: write_pdf(path, ["x"], trailer=_LOCK), "encrypted"),
        ("a.pdf", lambda path: write_pdf(path, ["x"] * 2001), "more than 2,000 pages"),
        ("a.tif", lambda path: write_tiff(path, 1), "has no text.*--send images"),
        ("a.docx", lambda path: path.write_text("torn"), "damaged, or is not a DOCX"),
        ("a.docx", lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0"), "encrypted"),
        ("a.docx", _bomb, "64 MiB once unpacked"),
    ],
)
def test_a_file_without_its_whole_text_says_why(tmp_path, file, name, write, reason):
    write(tmp_path / name)
    with pytest.raises(UnreadableError, match=reason):
        file().pages()


def test_docx_keeps_its_order_and_accepts_tracked_changes(tmp_path, file):
    made = docx.Document()
    made.sections[0].header.paragraphs[0].text, made.sections[0].footer.paragraphs[0].text = "Acme", "VAT 12"
    paragraph = made.add_paragraph("Pay ")
    for change in (
        "<w:del {}><w:r><w:delText>5</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>7</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(docx.oxml.parse_xml(change.format(docx.oxml.ns.nsdecls("w"))))
    cells = made.add_table(1, 3).rows[0].cells
    cells[0].text, cells[2].text = "Blue\npens", "3"
    made.add_paragraph("Thanks")
    made.save(tmp_path / "a.docx")
    assert texts(file()) == ["Acme\n\nPay 7\nBlue pens | | 3\nThanks\n\nVAT 12"]


@pytest.mark.parametrize(
    ("name", "content", "encoding", "text"),
    [
        (
            "a.html",
            b"<style>p{}</style><p>A &amp;\n <b>B</b>s<script>'<p>x'</script><table><tr><td>1<td><p>2</table>"
            b"Name <input value=Jo><input type=hidden value=no>",
            None,
            "A & Bs\n1 | 2\nName Jo",
        ),
        ("a.html", b"<meta charset=iso-8859-1>\x80 5", None, "€ 5"),
        ("a.xml", b"<a b='1'>A &amp; &#233; &own;</a>", None, "<a b='1'>A & é &own;</a>"),
        ("a.csv", b"caf\xe9,1\r\n", "cp1252", "café,1\n"),
        ("a.txt", b"caf\xe9", ["a.txt=cp1252", "utf-8"], "café"),
        ("a.txt", "café".encode("utf-16"), "cp1252", "café"),
    ],
)
def test_markup_and_encodings(tmp_path, file, name, content, encoding, text):
    (tmp_path / name).write_bytes(content)
    assert texts(file(encoding=encoding)) == [text]


def test_an_id_is_a_name_or_a_path_inside_the_folder(tmp_path):
    (tmp_path / "in/2024").mkdir(parents=True)
    for name in ("in/2024/a.1.txt", "out.txt"):
        (tmp_path / name).write_text("x")
    folder = open_documents(tmp_path / "in")
    assert all(folder.named(name) for name in ("a.1", "a.1.txt", "2024/a.1", "a.1.gold"))
    assert not any(folder.named(name) for name in ("a", "../out", str(tmp_path / "out.txt")))


def test_a_photograph_is_upright_small_enough_and_without_metadata(tmp_path, file):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "A camera"
    Image.new("RGB", (4000, 1600)).save(tmp_path / "a.jpg", exif=exif)
    (page,) = drawn(file())
    assert (page.size, dict(page.getexif())) == ((1264, 3162), {})


def test_clear_is_white_and_sixteen_bits_keep_their_greys(tmp_path, file):
    Image.new("RGBA", (8, 8)).save(tmp_path / "a.png")
    deep = Image.new("I;16", (32, 32), 16384)
    deep.putpixel((31, 31), 65535)
    deep.save(tmp_path / "b.png")
    assert drawn(file())[0].getpixel((0, 0)) == (255, 255, 255)
    assert drawn(file("b"))[0].getpixel((0, 0))[0] == pytest.approx(64, abs=2)


def test_too_many_pixels_are_refused(tmp_path, file):
    Image.new("1", (11_000, 11_000)).save(tmp_path / "a.png")
    with pytest.raises(UnreadableError, match="120,000,000 pixels"):
        drawn(file())


def test_grounding_reads_files_and_leaves_unreadable_ones_out(tmp_path):
    write_pdf(tmp_path / "a.pdf", ["Pay 12"])
    write_pdf(tmp_path / "b.pdf", ["Pay 99"])
    write_pdf(tmp_path / "c.pdf", ["Pay"], trailer=_LOCK)
    gold = {name: {"total": 12} for name in "abc"}
    with pytest.warns(fieldscore.InputWarning) as warned:
        result = fieldscore.score(gold, gold, {"total": "number"}, documents=tmp_path, ground=True)
    assert result["ungrounded"] == 0.5
    assert "encrypted" in str(warned[0].message)


def test_plain_scoring_opens_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(DocumentFile, "pages", lambda _: pytest.fail("read"))
    gold = {"a": {"total": 12}}
    assert fieldscore.score(gold, gold, {"total": "number"}, documents=tmp_path).summary()["exact"] == 1


def test_the_report_quotes_the_file(tmp_path, cli, jsonl):
    (tmp_path / "files").mkdir()
    write_pdf(tmp_path / "files/a.pdf", ["Kindly remit 12 or 13"])
    cases = jsonl("cases.jsonl", [{"id": "a", "fields": {"total": "number"}, "gold": {"total": 12}}])
    answers = jsonl("run.jsonl", [{"id": "a", "prediction": {"total": 13}}])
    cli("score", cases, answers, "--documents", tmp_path / "files", "--report", tmp_path / "page.html")
    assert "Kindly remit" in (tmp_path / "page.html").read_text()


def test_the_app_has_no_such_option():
    from fieldscore.space.controls import OPTIONS

    assert "documents" not in OPTIONS


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (b"1,250<sup>1</sup> on the 3<sup>rd</sup>", "1,250^1 on the 3rd"),
        (b"<table><tr><td>a<td><table><tr><td>x</table>1<td>7</table>", "a |\nx\n1 | 7"),
        (b"<table><tr><td colspan=2>Sum<td>9<tr><td>a<td>b<td>c</table>", "Sum | | 9\na | b | c"),
        ('<meta charset="Shift_JIS">①髙橋'.encode("cp932"), "①髙橋"),
        ('<meta charset="gb2312">镕'.encode("gbk"), "镕"),
        ('<meta charset="windows-874">รวม'.encode("cp874"), "รวม"),
    ],
)
def test_html_reads_as_a_browser_shows_it(tmp_path, content, text):
    (tmp_path / "Mu\u0308ller.html").write_bytes(content)
    assert texts(DocumentFile(open_documents(tmp_path), "M\u00fcller")) == [text]


def test_docx_reads_as_word_shows_it(tmp_path):
    document = docx.Document()
    line = document.add_paragraph("Fee 1,250")
    line.add_run("1").font.superscript = True
    line.add_run(" a private note").font.hidden = True
    boxes = {
        "Smoker": '<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>',
        "Diabetic": '<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>',
        "eyes": '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Green"/><w:listEntry w:val="Blue"/></w:ddList>',
    }
    names = docx.oxml.ns.nsdecls("w")
    for label, box in boxes.items():
        run = f"<w:r {names}><w:fldChar><w:ffData>{box}</w:ffData></w:fldChar><w:t>{label}</w:t></w:r>"
        line._p.append(docx.oxml.parse_xml(run))
    document.save(tmp_path / "a.docx")
    assert texts(DocumentFile(open_documents(tmp_path), "a")) == ["Fee 1,250^1 [x] Smoker [ ] Diabetic Blue eyes"]
