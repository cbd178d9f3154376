"""Files that are text already: plain, CSV, XML and HTML. Reading them fetches and expands nothing."""

import codecs
import html
import re
from contextlib import suppress
from html.parser import HTMLParser
from pathlib import Path

from fieldscore.core.base.limits import MAX_FILE_BYTES
from fieldscore.core.grounding.pages import Page, UnreadableError
from fieldscore.documents.layout import Layout
from fieldscore.documents.reading import Encoding, Reading

SUFFIXES = (".txt", ".text", ".md", ".csv", ".tsv", ".xml", ".html", ".htm", ".xhtml")
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DECLARED = re.compile(rb"""<(?:\?xml[^>]*encoding|meta[^>]*charset)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
# As in browsers, these names mean Windows' larger sets.
_MEANT = {"iso8859-1": "cp1252", "ascii": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "euc_kr": "cp949"}
_UNSEEN = {"script", "style", "template"}
_BLOCKS = re.compile(
    r"address|article|aside|blockquote|br|caption|d[dlt]|details|div|fieldset|figcaption|figure|footer|form|h[1-6r]|"
    r"header|legend|li|main|nav|[ou]l|option|p|pre|section|summary|textarea|title"
)


def pages(reading: Reading) -> list[Page]:
    """A text file's pages, which form feeds separate, as in the output of `pdftotext`."""
    return list(map(Page, _decoded(reading.path, reading.encoding).split("\f")))


def xml_pages(reading: Reading) -> list[Page]:
    """An XML file as one page. Tags and attributes stay, since they say what each value is."""
    text = _decoded(reading.path, reading.encoding, may_declare=True)
    return [Page(_REFERENCE.sub(lambda found: html.unescape(found[0]), text))]


def html_pages(reading: Reading) -> list[Page]:
    parser = _Visible()
    parser.feed(_decoded(reading.path, reading.encoding, may_declare=True))
    parser.close()
    return [Page(parser.layout.text())]


def _decoded(path: Path, encoding: Encoding, *, may_declare: bool = False) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UnreadableError(f"its file is larger than {MAX_FILE_BYTES >> 20} MiB", "Split it")
    data = path.read_bytes()
    marked = next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)
    name = encoding.own or marked or (_declared(data) if may_declare else None) or encoding.default
    with suppress(UnicodeError):
        if "\0" not in (text := data.decode(name)):  # UTF-16 with no mark is valid UTF-8, and nonsense.
            return text.lstrip("\ufeff").replace("\r\n", "\n")
    raise UnreadableError(f"its file is not {name.upper()} text", "Name its encoding, as in --encoding FILE=cp1252")


def _declared(data: bytes) -> str | None:
    if found := _DECLARED.search(data[:2048]):
        with suppress(LookupError):
            name = codecs.lookup(found[1].decode().lower().replace("windows-", "cp")).name
            return "utf-8" if name.startswith("utf") else _MEANT.get(name, name)  # What read as ASCII is no UTF-16.
    return None


class _Visible(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.layout = Layout()
        self._unseen = self._preformatted = 0
        self._is_raised = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._unseen += tag in _UNSEEN
        self._preformatted += tag == "pre"
        if self._unseen:
            return
        self._is_raised |= tag == "sup"
        if tag == "table":
            self.layout.start_table()
        elif tag == "tr":
            self.layout.start_row()
        elif tag in ("td", "th"):
            self.layout.start_cell(dict(attrs).get("colspan"))
        elif tag == "input":
            self.layout.write(_filled_in(dict(attrs)))
        elif _BLOCKS.fullmatch(tag):
            self.layout.end_line()
        if tag == "option" and "selected" in dict(attrs):
            self.layout.write("[x] ")

    def handle_endtag(self, tag: str) -> None:
        self._unseen -= tag in _UNSEEN and self._unseen > 0
        self._preformatted -= tag == "pre" and self._preformatted > 0
        self._is_raised &= tag != "sup"
        if tag == "table":
            self.layout.end_table()
        elif tag == "tr":
            self.layout.end_row()
        elif _BLOCKS.fullmatch(tag):
            self.layout.end_line()

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.layout.write(data if self._preformatted else re.sub(r"\s+", " ", data), is_raised=self._is_raised)


def _filled_in(attributes: dict[str, str | None]) -> str:
    kind = (attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return " [x] " if "checked" in attributes else " [ ] "
    return "" if kind in ("hidden", "password") else f" {attributes.get('value') or ''} "
