"""PDF, through PDFium. The caller must let only one thread in at a time."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from fieldscore.core.base.errors import require
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.readers.originals.images import as_jpeg, checked_count, largest_scale

_SCALE = 150 / 72  # 150 dots an inch.
_STAMP = 100  # Characters. A scanner's name or a page number, printed over a scan, has fewer.
_MOST_OF_A_PAGE, _MORE_THAN_A_LOGO = 0.5, 0.05
_OUTLINES = 100  # So many shapes and no text are letters that were turned into curves.
_HYPHENS = str.maketrans("\x02\ufffe", "--")  # PDFium's marks for one at a line's end.


def pages(path: Path, _encoding: object) -> list[str]:
    """The text layer. One scanned page fails the file, since a null for an unread page would pass for an answer."""
    texts, scanned = [], []
    with _opened(path) as document:
        for number in range(len(document)):
            with closing(_flattened(document, number)) as page, closing(page.get_textpage()) as layer:
                texts.append(layer.get_text_bounded().replace("\r\n", "\n").translate(_HYPHENS))
                if _is_scanned(page, len("".join(texts[-1].split()))):
                    scanned.append(number + 1)
    if not scanned:
        return texts
    problem = "its PDF is a scan, with no text layer"
    if len(scanned) < len(texts):
        problem = f"its PDF has no text layer on {len(scanned)} of {len(texts)} pages, first on page {scanned[0]}"
    raise UnreadableError(problem, "Use --send images and a vision model")


def count(path: Path) -> int:
    with _opened(path) as document:
        return len(document)


def draw(path: Path, wanted: range) -> list[bytes]:
    require("PIL.Image", "Sending images")
    drawn = []
    with _opened(path) as document:
        for number in wanted:
            with closing(document[number]) as page:
                scale = min(_SCALE, largest_scale(*page.get_size()))
                with closing(page.render(scale=scale)) as bitmap:
                    drawn.append(as_jpeg(bitmap.to_pil().convert("RGB")))
    return drawn


def _flattened(document: Any, number: int) -> Any:
    """The page, flattened in memory so that what was typed into its form becomes part of its text."""
    raw, page = _pdfium().raw, document[number]
    if raw.FPDFPage_GetAnnotCount(page) and raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS:
        page.close()
        return document[number]
    return page


def _is_scanned(page: Any, characters: int) -> bool:
    if characters >= _STAMP:
        return False
    raw, shapes, pictured, area = _pdfium().raw, 0, 0.0, 0.0
    for each in page.get_objects():
        if each.level == 0:  # Only these have their bounds in the page's own units.
            left, bottom, right, top = each.get_bounds()
            area = (right - left) * (top - bottom)
        shapes += each.type == raw.FPDF_PAGEOBJ_PATH
        if each.type == raw.FPDF_PAGEOBJ_IMAGE:
            pictured, area = pictured + area, 0.0
    share = pictured / (page.get_width() * page.get_height())
    return share >= _MOST_OF_A_PAGE if characters else share >= _MORE_THAN_A_LOGO or shapes >= _OUTLINES


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """Open a PDF and close it afterwards, or the garbage collector would close it on another thread."""
    pdfium = _pdfium()
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise UnreadableError("its PDF is encrypted", "Save it with no password") from None
        raise
    with closing(document):
        document.init_forms()
        checked_count(len(document))
        yield document


def _pdfium() -> Any:
    return require("pypdfium2", "Reading PDF")
