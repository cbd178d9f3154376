"""An xlsx workbook as a document: a page for each sheet, with its cells as Excel shows them."""

import datetime as dt
import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.limits import MAX_COLUMNS
from fieldscore.core.grounding.pages import Page, UnreadableError
from fieldscore.core.inputs.sheets.workbook import BrokenCell, Formatted, Sheet, layout_of
from fieldscore.documents.layout import Layout
from fieldscore.documents.office import Part, drawn_text, main_part
from fieldscore.documents.reading import Reading
from fieldscore.documents.symbols import TICKED, UNTICKED
from fieldscore.readers.source import Source

# Tick boxes are stored as VML, which is often not well-formed XML.
_TICK_BOX = re.compile(
    r'<v:textbox((?:(?!<v:textbox).)*?)<x:ClientData ObjectType="(?:Checkbox|Radio)"(.*?)</x:Cl', re.S
)
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|\d{1,3}|K[\w+-]{6}|.)')


def pages(reading: Reading) -> list[Page]:
    from fieldscore.readers import workbooks  # openpyxl is slow to import.

    with reading.path.open("rb") as file:
        book = main_part(file, "xlsx")
        if b"purl.oclc.org/ooxml/spreadsheetml" in book.read():  # openpyxl finds no sheet in it.
            raise UnreadableError("its workbook is Strict Open XML, which is not read", "Save it as plain xlsx")
        shown = (each for each in book.root.iter("sheet") if each.get("state", "visible") == "visible")
        parts = {each.attrib["name"]: part for each in shown if (part := book.linked(each.get("id")))}
        try:
            grids = {sheet.title: sheet for sheet in workbooks.read(Source(reading.path, "")).sheets}
            return [Page(_text(reading, title, grids.get(title), part)) for title, part in parts.items()]
        except InputError as error:
            raise UnreadableError("".join(map(str, error.parts)).rstrip(".")) from None


def _text(reading: Reading, title: str, grid: Sheet | None, part: Part) -> str:
    """A sheet's text. One that is only a chart has no grid."""
    layout, markup = Layout(), part.read()
    hidden = _hidden_columns(markup)
    layout.write_lines(_margin(markup, b"Header"))
    for _, row in grid.rows() if grid else ():
        if not (about := layout_of(row)).is_hidden:
            cells = ["" if at in about.from_above else _shown(cell) for at, cell in enumerate(row) if at not in hidden]
            layout.write_lines(" | ".join(cells).rstrip("| "))
    for text in _drawn(reading, part):
        layout.write_lines(text)
    layout.write_lines(_margin(markup, b"Footer"))
    return (text := layout.text()) and f"{title}\n{text}"


def _margin(markup: bytes, kind: bytes) -> str:
    """The printed header or footer, without its codes for fonts, page numbers and the like."""
    texts = re.findall(rb"<(?:\w+:)?(?:odd|even|first)%b\b[^<>]*>([^<]+)" % kind, markup)
    text = unescape(b"\n".join(dict.fromkeys(texts)).decode())
    return _MARGIN_CODE.sub(lambda code: "&" if code[0] == "&&" else " " if code[0][1] in "LCR" else "", text)


def _hidden_columns(markup: bytes) -> set[int]:
    found = re.findall(rb"<(?:\w+:)?col\s([^<>]*)>", markup)
    columns = (dict(re.findall(rb"""(\w+)=["'](\w+)""", attributes)) for attributes in found)
    spans = ((int(own[b"min"]), int(own[b"max"])) for own in columns if own.get(b"hidden") in (b"1", b"true"))
    return {at for first, last in spans for at in range(max(first, 1) - 1, min(last, MAX_COLUMNS))}


def _shown(cell: Any) -> str:
    if isinstance(cell, BrokenCell):
        if (error := re.search(r"#\S+(?=\.)", cell.problem)) is None:
            raise UnreadableError(f"its workbook {cell.problem.rstrip('.')}")
        return error[0]
    if isinstance(cell, Formatted):
        cell = cell.show() or cell.value
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, dt.datetime) and cell.time() == dt.time():
        cell = cell.date()
    return "" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else " ".join(str(cell).split())


def _drawn(reading: Reading, sheet: Part) -> Iterator[str]:
    for drawings in sheet.related("drawing"):
        for drawing in drawings.root:
            yield from drawn_text(reading, drawings, drawing)
            yield from ("".join(text.text or "" for text in each.iter("t")) for each in drawing.iter("p"))
    for shapes in sheet.related("vmlDrawing"):
        for label, state in _TICK_BOX.findall(shapes.read().decode(errors="replace")):
            words = unescape(re.sub(r"^[^>]*>|<[^>]*>", " ", label)).split()
            yield " ".join([TICKED if "<x:Checked>1" in state else UNTICKED, *words])
