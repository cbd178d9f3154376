"""Files that are text already: plain, CSV and XML. Reading them fetches and expands nothing."""

import codecs
import html
import re
from contextlib import suppress

from fieldscore.core.base.limits import MAX_FILE_BYTES
from fieldscore.core.grounding.pages import Page, UnreadableError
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


def pages(reading: Reading) -> list[Page]:
    """A text file's pages, which form feeds separate, as in the output of `pdftotext`."""
    return list(map(Page, read_text(reading).split("\f")))


def xml_pages(reading: Reading) -> list[Page]:
    """An XML file as one page. Tags and attributes stay, since they say what each value is."""
    text = read_text(reading, may_declare=True)
    return [Page(_REFERENCE.sub(lambda found: html.unescape(found[0]), text))]


def read_text(reading: Reading, *, may_declare: bool = False) -> str:
    if reading.path.stat().st_size > MAX_FILE_BYTES:
        raise UnreadableError(f"its file is larger than {MAX_FILE_BYTES >> 20} MiB", "Split it")
    return decoded(reading.path.read_bytes(), reading.encoding, may_declare=may_declare)


def decoded(data: bytes, encoding: Encoding, *, may_declare: bool = False) -> str:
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
