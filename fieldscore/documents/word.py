"""DOCX: headers, the body with its tables and text boxes, notes and footers. Tracked changes count as accepted."""

import zipfile
from typing import Any

from fieldscore.core.base.errors import require
from fieldscore.core.base.limits import MAX_DOCUMENT_BYTES, MAX_FILE_BYTES
from fieldscore.core.grounding.pages import Page, UnreadableError
from fieldscore.documents.layout import Layout
from fieldscore.documents.reading import Reading

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # What Word wraps an encrypted document in, and its old format.
_SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr"}  # A fallback repeats its text box.
_OFF = ("0", "false", "off")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}


def pages(reading: Reading) -> list[Page]:
    """The document's text as one page, since only a word processor knows where its pages break."""
    docx = require("docx", "Reading DOCX")
    with reading.path.open("rb") as file:
        if file.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE:
            raise UnreadableError("its file is encrypted, or in Word's old format", "Save it as DOCX with no password")
        _check_size(zipfile.ZipFile(file))
        document = docx.Document(file)

    def parts(*kinds: str) -> list[str]:
        related = (each for each in document.part.rels.values() if each.reltype.rpartition("/")[2] in kinds)
        return list(dict.fromkeys(_text(docx.oxml.parse_xml(each.target_part.blob)) for each in related))

    if not (body := _text(document.element)):
        raise UnreadableError("its file has no text", "If it holds a scan, save it as PDF and use --send images")
    return [
        Page("\n\n".join(filter(None, [*parts("header"), body, *parts("footnotes", "endnotes"), *parts("footer")])))
    ]


def _check_size(archive: zipfile.ZipFile) -> None:
    """Refuse an archive that is too large once unpacked. zipfile never unpacks more than a member declares."""
    members = archive.infolist()
    markup = [each for each in members if "/media/" not in each.filename or each.filename.endswith(".xml")]
    for counted, limit in ((markup, MAX_FILE_BYTES), (members, MAX_DOCUMENT_BYTES)):
        if sum(each.file_size for each in counted) > limit:
            raise UnreadableError(f"its file is larger than {limit >> 20} MiB once unpacked", "Split it")


def _text(root: Any) -> str:
    layout = Layout()
    _walk(root, layout)
    return layout.text()


def _walk(element: Any, layout: Layout) -> None:
    """Write an element's text to the layout. python-docx's `text` omits content controls, insertions and boxes."""
    tag = element.tag.rpartition("}")[2] if isinstance(element.tag, str) else None
    if tag is None or tag in _SKIPPED or (tag == "r" and _setting(element, "rPr/vanish", "0") not in _OFF):
        return
    if tag == "t":
        layout.write(element.text or "", is_raised=_setting(element.getparent(), "rPr/vertAlign", "") == "superscript")
    elif tag == "checkBox":
        layout.write(" [ ] " if _setting(element, "checked", _setting(element, "default", "0")) in _OFF else " [x] ")
    elif tag == "ddList":
        at = int(_setting(element, "result", _setting(element, "default", "0")))
        layout.write("".join(f" {_value(each)} " for each in element.findall("{*}listEntry")[at : at + 1]))
    elif tag == "tbl":
        layout.start_table()
    elif tag in _CHARACTERS:
        layout.write(_CHARACTERS[tag])
    elif tag == "tr":
        layout.start_row()
    elif tag == "tc":
        layout.start_cell(_setting(element, "tcPr/gridSpan", ""))
    elif tag in ("p", "br", "cr"):
        layout.end_line()
    for child in element:
        _walk(child, layout)
    if tag == "tr":
        layout.end_row()
    elif tag == "tbl":
        layout.end_table()
    elif tag == "p":
        layout.end_line()


def _setting(element: Any, path: str, otherwise: str) -> str:
    found = element.find("/".join(f"{{*}}{step}" for step in path.split("/")))
    return otherwise if found is None else _value(found)


def _value(element: Any) -> str:
    """An element's `val`. A switch with no `val` is on."""
    return next((value for name, value in element.items() if name.endswith("}val")), "1")
