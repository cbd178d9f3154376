"""DOCX, as Word shows it with its tracked changes accepted, and without hidden or struck text."""

import io
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element

from fieldscore.core.grounding.pages import Page, UnreadableError
from fieldscore.documents import html
from fieldscore.documents.layout import Layout
from fieldscore.documents.numbering import WordNumbering, setting
from fieldscore.documents.office import Part, drawn_text, main_part
from fieldscore.documents.reading import Reading
from fieldscore.documents.symbols import TICKED, UNTICKED, symbol
from fieldscore.documents.texts import decoded

_SKIPPED = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"}  # A fallback repeats its text box.
_OFF = ("", "0", "false", "off")
# The last four start parts of an equation, which would otherwise make 12 of one half.
_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-", "f": " ", "den": "/", "sup": "^", "sub": "_"}
_DEEPEST = 3  # Documents inside documents.


def pages(reading: Reading) -> list[Page]:
    """The document's text as one page, since only a word processor knows where its pages break."""
    with reading.path.open("rb") as file:
        return [Page(_Document(reading, file).text())]


class _Document:
    def __init__(self, reading: Reading, file: IO[bytes], depth: int = 0) -> None:
        self.reading, self.depth, self.main = reading, depth, main_part(file, "DOCX")
        self.styles = {each.get("styleId", ""): each for each in self._root("styles").iter("style")}
        self.numbering = WordNumbering(self._root("numbering"))

    def _root(self, kind: str) -> Element:
        return next((part.root for part in self.main.related(kind)), Element(""))

    def text(self) -> str:
        if self.main.root.tag != "document":
            raise UnreadableError("its file is not a DOCX file")
        notes = self.main.related("footnotes") + self.main.related("endnotes")
        texts = []
        for part in [*self._margins("header"), self.main, *notes, *self._margins("footer")]:
            self._walk(part.root, part, layout := Layout(), "")
            texts.append(layout.text())
        return "\n\n".join(filter(None, dict.fromkeys(texts)))

    def _margins(self, kind: str) -> Iterator[Part]:
        """The headers or footers that some page shows. A section keeps those of the last that it does not replace."""
        links: dict[str | None, str | None] = {}
        used: dict[str | None, None] = {}
        for section in self.main.root.iter("sectPr"):
            links |= {each.get("type"): each.get("id") for each in section.iterfind(f"{kind}Reference")}
            switches = {
                "first": setting(section, "titlePg"),
                "even": setting(self._root("settings"), "evenAndOddHeaders"),
            }
            used |= {link: None for pages, link in links.items() if switches.get(pages or "", "1") not in _OFF}
        return filter(None, map(self.main.linked, used))

    def _styled(self, element: Element, path: str, *styles: str) -> str:
        """A property of a paragraph or run: its own, or else that of these styles or of those they are based on."""
        if value := setting(element, path):
            return value
        for name in styles:
            seen = set()
            while name in self.styles and name not in seen:
                if value := setting(self.styles[name], path):
                    return value
                seen.add(name)
                name = setting(self.styles[name], "basedOn")
        return ""

    def _is_shown(self, element: Element, style: str) -> bool:
        if element.tag in ("r", "p"):
            own = element if element.tag == "r" else next(element.iterfind("pPr"), Element(""))
            marks = (
                self._styled(own, f"rPr/{mark}", setting(own, "rPr/rStyle"), style)
                for mark in ("vanish", "strike", "dstrike")
            )
            return all(mark in _OFF for mark in marks) and own.find("rPr/del") is None
        is_prompt = element.tag == "sdt" and setting(element, "sdtPr/showingPlcHdr") not in _OFF
        is_deleted = element.tag == "tr" and element.find("trPr/del") is not None
        return not (element.tag in _SKIPPED or (is_prompt and element.find("sdtContent/tc") is None) or is_deleted)

    def _is_raised(self, run: Element) -> bool:
        own = setting(run, "rPr/rStyle")
        is_lifted = self._styled(run, "rPr/position", own)[:1] not in ("", "-", "0")
        return is_lifted or self._styled(run, "rPr/vertAlign", own) == "superscript"

    def _walk(self, element: Element, part: Part, layout: Layout, style: str) -> None:
        """Write an element's text to the layout. `style` is its paragraph's."""
        tag = element.tag
        if tag == "p":
            layout.end_line()
            style = setting(element, "pPr/pStyle")
            if self._is_shown(element, style) and (list_id := self._styled(element, "pPr/numPr/numId", style)):
                layout.write(f"{self.numbering.next(list_id, self._styled(element, 'pPr/numPr/ilvl', style), style)} ")
        elif not self._is_shown(element, style):
            return
        elif tag == "tbl":
            layout.start_table()
        elif tag == "tr":
            layout.start_row()
            if (skipped := setting(element, "trPr/gridBefore", "0")) != "0":
                layout.start_cell(skipped)
        elif tag == "tc":
            layout.start_cell(setting(element, "tcPr/gridSpan"))
        elif tag in ("br", "cr"):
            layout.end_line()
        elif tag in ("drawing", "pict", "object"):
            for text in drawn_text(self.reading, part, element):
                layout.write_lines(text)
        elif tag == "altChunk":
            layout.write_lines(self._embedded(part.linked(element.get("id"))))
        else:
            layout.write(_characters(element))
        for child in element:
            if child.tag == "t":
                font = next(element.iterfind("rPr/rFonts"), Element("")).get("ascii", "")
                text = "".join(symbol(font, each) or each for each in child.text or "") if font else child.text or ""
                layout.write(text, is_raised=self._is_raised(element))
            else:
                self._walk(child, part, layout, style)
        if tag == "tr":
            layout.end_row()
        elif tag == "tbl":
            layout.end_table()
        elif tag == "p":
            layout.end_line()

    def _embedded(self, part: Part | None) -> str:
        """The text of a file that stands for part of the body."""
        suffix = part.name.rpartition(".")[2].lower() if part else ""
        if part and suffix in ("htm", "html", "xhtml"):
            return html.text_of(decoded(part.read(), self.reading.encoding, may_declare=True), self.reading)
        if part and suffix == "txt":
            return decoded(part.read(), self.reading.encoding)
        if part and self.depth < _DEEPEST and (data := part.read()).startswith(b"PK"):
            return _Document(self.reading, io.BytesIO(data), self.depth + 1).text()
        raise UnreadableError("part of its text is embedded in a format that is not read", "Save it again from Word")


def _characters(element: Element) -> str:
    """What an element that is not text shows in the line."""
    if element.tag == "sym":
        return symbol(element.get("font", ""), chr(int(element.get("char", "0"), 16))) or "\ufffd"
    if element.tag == "checkBox":
        return f" {UNTICKED if setting(element, 'checked', setting(element, 'default')) in _OFF else TICKED} "
    if element.tag == "ddList":
        at = int(setting(element, "result", setting(element, "default", "0")))
        return "".join(f" {each.get('val')} " for each in element.findall("listEntry")[at : at + 1])
    if element.tag in ("sup", "sub") and element.find(".//t") is None:
        return ""
    if element.tag == "textpath":  # A watermark.
        return f" {element.get('string', '')} "
    return _CHARACTERS.get(element.tag, "")
