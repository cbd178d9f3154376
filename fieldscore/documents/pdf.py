"""PDF, through PDFium: the text layer and the form, and OCR for whatever else a page shows."""

import ctypes
import math
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldscore.core.base.errors import require
from fieldscore.core.grounding.pages import Page, UnreadableError
from fieldscore.documents import threads
from fieldscore.documents.images import FOR_OCR, SENT, Size, as_jpeg, checked_count
from fieldscore.documents.pdf_text import TextLayer, as_shown, pdfium, text_layer
from fieldscore.documents.reading import LOGO, Reading, is_doubtful
from fieldscore.documents.reading_order import page_of
from fieldscore.documents.runs import Run, Word
from fieldscore.documents.symbols import TICKED, UNTICKED

_PLAIN_SHAPE = 20  # Segments. A box with round corners has fewer, and most letters and strokes of a pen have more.
_LOGO_SHAPES = 50
_STAMP = 100  # Characters. Fewer beside a picture may be only a page number, or a scanner's stamp.
_MARGIN = 12  # Points around what OCR is shown.
_COMB = 1 << 24  # The flag of a field that has a box for each character.


class _Contents(NamedTuple):
    """What one page shows."""

    size: tuple[float, float]
    layer: TextLayer
    areas: NDArray  # Where there may be writing that the layer lacks.
    sharpest: float  # The most pixels to a point that a picture has.
    is_minor: bool  # Whether those areas are no more than a logo.
    is_form: bool

    def page(self, invisible: list[Run], seen: list[Run]) -> Page:
        runs = self.layer.shown + invisible
        # A form's labels are drawn first and its values last, so their order says nothing.
        return page_of([], runs + seen, *self.size) if self.is_form else page_of(runs, seen, *self.size)


def pages(reading: Reading) -> list[Page]:
    found: dict[int, Page] = {}
    with _opened(reading.path) as document:
        numbers = range(len(document))
        for number in numbers:
            with _flattened(document, number) as (page, fields):
                contents = _contents(page, fields)
            layer = contents.layer
            what = f"{'text in an unknown encoding' if layer.garbled else 'a picture'} on page {number + 1}"
            is_minor = contents.is_minor or (bool(layer.invisible) and not layer.garbled)
            is_all = sum(len(run.text) for run in layer.shown) < _STAMP
            if not (len(contents.areas) and reading.can_see(what, is_minor=is_minor, is_all=is_all)):
                found[number] = contents.page(layer.invisible, [])
    left = [number for number in numbers if number not in found]
    found |= zip(left, reading.pages(lambda number: _with_ocr(reading, number), left), strict=True)
    return [found[number] for number in numbers]


def count(path: Path) -> int:
    with _opened(path) as document:
        return len(document)


def draw(path: Path, wanted: range, size: Size) -> list[bytes]:
    require("PIL.Image", "Drawing pages")
    drawn = []
    with _opened(path) as document:
        for number in wanted:
            with threads.decoding, closing(document[number]) as page:
                image = _rendered(page, min(size.dots_an_inch / 72, size.largest_scale(*page.get_size())))
            drawn.append(as_jpeg(image))
    return drawn


def _rendered(page: Any, scale: float) -> Any:
    with closing(page.render(scale=scale)) as bitmap:
        return bitmap.to_pil().convert("RGB")


def _with_ocr(reading: Reading, number: int) -> Page:
    with _opened(reading.path) as document, _flattened(document, number) as (page, fields):
        contents = _contents(page, fields)
    shown, invisible = contents.layer.shown, contents.layer.invisible

    def look() -> list[Run]:
        image = _without_text(reading.path, number, contents)
        scale, runs = image.width / contents.size[0], []
        for top, bottom in _bands(contents.areas):
            top, bottom = max(int(top * scale), 0), min(math.ceil(bottom * scale), image.height)
            band = image.crop((0, top, image.width, bottom))
            runs += [run.moved(1 / scale, top / scale) for run in reading.ocr.read(band)]
        return runs

    seen = _apart_from(shown, reading.seen(number, look))
    # A scanner's own text is often poor, so ours takes its place, unless ours is the poorer.
    if invisible and (is_doubtful(seen) or not reading.ocr.can_write("".join(run.text for run in invisible))):
        return contents.page(invisible, [])
    seen = reading.trusted(seen, f"page {number + 1}", is_minor=contents.is_minor)
    return contents.page(_apart_from(seen, invisible), seen)


def _without_text(path: Path, number: int, contents: _Contents) -> Any:
    """The page as an image, without the text that its layer gives."""
    require("PIL.Image", "OCR")
    raw = pdfium().raw
    with _opened(path) as document, _flattened(document, number) as (page, _), closing(page.get_textpage()) as layer:
        kept = {ctypes.addressof(raw.FPDFText_GetTextObject(layer, at).contents) for at in contents.layer.garbled}
        for each, kind, _ in _objects(page):
            if kind == raw.FPDF_PAGEOBJ_TEXT and ctypes.addressof(each.contents) not in kept:
                raw.FPDFTextObj_SetTextRenderMode(each, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        scale = max(contents.sharpest or FOR_OCR.dots_an_inch / 72, SENT.largest_scale(*contents.size))
        return _rendered(page, min(scale, FOR_OCR.largest_scale(*contents.size)))


def _bands(areas: NDArray) -> list[list[float]]:
    """The top and bottom of each stretch of the page that holds some of these areas."""
    bands: list[list[float]] = []
    for top, bottom in sorted((areas[:, 1::2] + (-_MARGIN, _MARGIN)).tolist()):
        if bands and top < bands[-1][1] + 2 * _MARGIN:
            bands[-1][1] = max(bands[-1][1], bottom)
        else:
            bands.append([top, bottom])
    return bands


def _apart_from(known: list[Run], runs: list[Run]) -> list[Run]:
    """The runs that do not lie on known ones of about their size, as they do where text is under a picture."""
    if not (known := [run for run in known if run.words]):
        return runs
    x, y, length, size, angle = np.array([run[1:6] for run in known]).T

    def is_known(run: Run) -> bool:
        along = (run.x - x) * np.cos(angle) + (run.y - y) * np.sin(angle)
        across = (run.y - y) * np.cos(angle) - (run.x - x) * np.sin(angle)
        shared = np.minimum(along + run.length / 2, length / 2) - np.maximum(along - run.length / 2, -length / 2)
        return shared[(abs(across) < size / 2) & (size < 2 * run.size)].clip(0).sum() >= run.length / 2

    return [run for run in runs if not is_known(run)]


def _contents(page: Any, fields: list[Run] | None) -> _Contents:
    raw, size = pdfium().raw, page.get_size()
    with closing(page.get_textpage()) as text:
        layer = text_layer(page, text)
    pictures, shapes, sharpest = [], [], 0.0
    sides, pixels = [ctypes.c_float() for _ in range(4)], [ctypes.c_uint(), ctypes.c_uint()]
    for each, kind, matrix in _objects(page):
        is_picture = kind == raw.FPDF_PAGEOBJ_IMAGE
        if is_picture or (kind == raw.FPDF_PAGEOBJ_PATH and _is_drawn_by_hand(each)):
            raw.FPDFPageObj_GetBounds(each, *sides)
            left, bottom, right, top = box = matrix.on_rect(*(side.value for side in sides))
            if not is_picture:
                shapes.append(box)
            elif raw.FPDFImageObj_GetImagePixelSize(each, *pixels) and (area := (right - left) * (top - bottom)) > 0:
                pictures.append(box)
                sharpest = max(sharpest, math.sqrt(pixels[0].value * pixels[1].value / area))
    areas = as_shown(page, np.array(pictures + shapes).reshape(-1, 4)).clip(0, size * 2)
    covered = (areas[:, 2:] - areas[:, :2]).prod(axis=1)
    is_minor = covered[: len(pictures)].sum() <= LOGO * math.prod(size) and len(shapes) < _LOGO_SHAPES
    areas = np.vstack([areas[covered > 0], layer.garbled_boxes])
    layer = layer._replace(shown=layer.shown + (fields or []))
    return _Contents(size, layer, areas, sharpest, bool(is_minor) and not layer.garbled, fields is not None)


def _is_drawn_by_hand(path: Any) -> bool:
    """Whether a path may be writing: it is no plain shape, nor a grid of level and upright lines."""
    raw = pdfium().raw
    if (segments := raw.FPDFPath_CountSegments(path)) <= _PLAIN_SHAPE:
        return False
    points, x, y = [], ctypes.c_float(), ctypes.c_float()
    for at in range(min(segments, 200)):
        segment = raw.FPDFPath_GetPathSegment(path, at)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        is_move = raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO
        points.append((x.value, y.value, is_move))
    return sum(not b[2] and a[0] != b[0] and a[1] != b[1] for a, b in pairwise(points)) > _PLAIN_SHAPE // 2


def _objects(page: Any) -> Iterator[tuple[Any, int, Any]]:
    """Each object at any depth, with its kind and the matrix from its bounds to the page's space."""
    library, raw = pdfium(), pdfium().raw
    waiting = [(raw.FPDFPage_GetObject(page, at), library.PdfMatrix()) for at in range(raw.FPDFPage_CountObjects(page))]
    while waiting:
        each, matrix = waiting.pop()
        if (kind := raw.FPDFPageObj_GetType(each)) == raw.FPDF_PAGEOBJ_FORM:
            raw.FPDFPageObj_GetMatrix(each, own := raw.FS_MATRIX())
            inner = library.PdfMatrix.from_raw(own).multiply(matrix)
            waiting += [
                (raw.FPDFFormObj_GetObject(each, at), inner) for at in range(raw.FPDFFormObj_CountObjects(each))
            ]
        yield each, kind, matrix


@contextmanager
def _flattened(document: Any, number: int) -> Iterator[tuple[Any, list[Run] | None]]:
    """The page with its annotations as part of it, and if it has a form, the fields that must be written out."""
    raw = pdfium().raw
    with threads.decoding, ExitStack() as stack:
        page = stack.enter_context(closing(document[number]))
        fields, dropped, is_form = [], [], False
        for at in range(count := raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, at)
            is_form |= raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_WIDGET
            is_hidden = raw.FPDFAnnot_GetFlags(annotation) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW)
            if is_hidden or raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_LINK:
                dropped.append(at)
            elif document.formenv and (text := _value(document.formenv, annotation)):
                raw.FPDFAnnot_GetRect(annotation, own := raw.FS_RECTF())
                fields.append(_as_run(text, page, own))
                dropped.append(at)
            raw.FPDFPage_CloseAnnot(annotation)
        if len(dropped) < count:
            # Flattening loses the size and fonts that a page inherits. A copy of the page has them as its own.
            copy = stack.enter_context(closing(pdfium().PdfDocument.new()))
            copy.import_pages(document, [number])
            with closing(copy[0]) as page:
                for at in reversed(dropped):
                    raw.FPDFPage_RemoveAnnot(page, at)
                raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
            page = stack.enter_context(closing(copy[0]))
        yield page, fields if is_form else None


def _as_run(text: str, page: Any, area: Any) -> Run:
    left, top, right, bottom = as_shown(page, np.array([[area.left, area.top, area.right, area.bottom]]))[0].tolist()
    word = Word(text, left, top, right, bottom)
    return Run([word], (left + right) / 2, (top + bottom) / 2, right - left, max(bottom - top, 1))


def _value(form: Any, annotation: Any) -> str | None:
    """What a tick box shows, or a field that sets its characters apart. None for any other annotation."""
    raw = pdfium().raw
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKED if raw.FPDFAnnot_IsChecked(form, annotation) else UNTICKED
    if kind == raw.FPDF_FORMFIELD_TEXTFIELD and raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _COMB:
        value = (raw.FPDF_WCHAR * (raw.FPDFAnnot_GetFormFieldValue(form, annotation, None, 0) // 2))()
        raw.FPDFAnnot_GetFormFieldValue(form, annotation, value, ctypes.sizeof(value))
        return bytes(value).decode("utf-16-le", "replace").rstrip("\0").strip()
    return None


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """Open a PDF and close it afterwards, or the garbage collector would close it on another thread."""
    library, raw = pdfium(), pdfium().raw
    with threads.decoding:
        try:
            document = library.PdfDocument(path)
        except library.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableError("its PDF is encrypted", "Save it with no password") from None
            raise
    try:
        with threads.decoding:
            if (form := document.get_formtype()) == raw.FORMTYPE_XFA_FULL:
                raise UnreadableError(
                    "its PDF is an XFA form, which only Adobe's readers show", "Print it to a new PDF"
                )
            if form != raw.FORMTYPE_NONE:
                # pypdfium2's `init_forms` would print advice about XFA, which a static form does not need.
                settings = raw.FPDF_FORMFILLINFO(version=2)
                document.formenv = library.PdfFormEnv(raw.FPDFDOC_InitFormFillEnvironment(document, settings), settings)
            checked_count(len(document))
        yield document
    finally:
        with threads.decoding:
            document.close()
