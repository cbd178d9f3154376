"""A PDF page's text layer, as runs of words on the page as it is shown."""

import ctypes
import math
import re
import unicodedata
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldscore.core.base.errors import require
from fieldscore.documents.runs import Run, runs_of
from fieldscore.documents.symbols import symbol

_UNKNOWN = "\ufffd"
_HYPHENS = str.maketrans("\x02\ufffe\xad", "---")  # PDFium's marks for one at a line's end, and a soft one.
_MEANINGLESS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff]")
_SHAPED = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]")  # Ligatures, and the forms that Arabic letters take.


class TextLayer(NamedTuple):
    shown: list[Run]
    invisible: list[Run]  # What a scanner's own OCR left.
    garbled: list[int]  # The glyphs whose font does not say which letters they are,
    garbled_boxes: NDArray  # and where they are.


def pdfium() -> Any:
    return require("pypdfium2", "Reading PDF")


@cache
def _fast(name: str, *more: type) -> Any:
    """A function of a text page and a glyph that keeps Python's lock. Giving it up takes longer than the call."""
    address = ctypes.cast(getattr(pdfium().raw, name), ctypes.c_void_p).value or 0
    return ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, *more)(address)


def as_shown(page: Any, boxes: NDArray) -> NDArray:
    """Boxes in a page's own space, as left, top, right and bottom in points on the page as it is shown."""
    left, bottom, right, top = page.get_bbox()
    xs, ys, width, height = boxes[:, 0::2] - left, top - boxes[:, 1::2], right - left, top - bottom
    for _ in range(page.get_rotation() // 90):
        xs, ys, width, height = height - ys, xs, height, width
    return np.stack([xs.min(axis=1), ys.min(axis=1), xs.max(axis=1), ys.max(axis=1)], axis=1)


def text_layer(page: Any, layer: Any) -> TextLayer:
    raw, count, handle = pdfium().raw, layer.count_chars(), ctypes.cast(layer.raw, ctypes.c_void_p).value
    rectangles = np.zeros((count, 4), np.float32)
    addresses = range(rectangles.ctypes.data, rectangles.ctypes.data + rectangles.nbytes, 16)
    list(map(_fast("FPDFText_GetLooseCharBox", ctypes.c_void_p), repeat(handle), range(count), addresses))
    boxes = as_shown(page, np.nan_to_num(rectangles.astype(float)))
    codes = map(_fast("FPDFText_GetUnicode"), repeat(handle), range(count))
    text = "".join(chr(code) if 0 <= code < 0x110000 else _UNKNOWN for code in codes).translate(_HYPHENS)
    is_unknown = np.fromiter(map(_fast("FPDFText_HasUnicodeMapError"), repeat(handle), range(count)), int, count) == 1
    glyphs, angles, is_invisible = list(text), np.zeros(count), np.zeros(count, bool)
    ems = np.zeros(count)
    matrix, turn = raw.FS_MATRIX(), math.radians(page.get_rotation())
    for found in re.finditer(r"\S+", text):
        start, end = found.span()
        raw.FPDFText_GetMatrix(layer.raw, start, matrix)
        size = raw.FPDFText_GetFontSize(layer.raw, start)
        ems[start:] = abs(size) * math.hypot(matrix.c, matrix.d)
        angles[start:] = math.remainder(turn + math.pi * (size < 0) - math.atan2(matrix.b, matrix.a), math.tau)
        mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(layer.raw, start))
        is_invisible[start:] = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        if end - start == 1 and (known := symbol(_font(layer, start), text[start])):
            glyphs[start], is_unknown[start] = known, False
    # Some fonts understate their height.
    every, side = np.arange(count), (abs(np.cos(angles)) > abs(np.sin(angles))).astype(int)
    heights = boxes[every, side + 2] - boxes[every, side]
    lacking = (ems - heights).clip(0, heights / 2) / 2
    boxes[every, side] -= lacking
    boxes[every, side + 2] += lacking
    for found in _MEANINGLESS.finditer(text):
        glyphs[found.start()] = known = symbol(_font(layer, found.start()), found[0]) or _UNKNOWN
        is_unknown[found.start()] = known == _UNKNOWN
    for found in _SHAPED.finditer(text):
        glyphs[found.start()] = unicodedata.normalize("NFKC", found[0])

    is_space, is_added = np.array([each.isspace() for each in glyphs], bool), np.zeros(count, bool)
    is_added[is_space] = [_fast("FPDFText_IsGenerated")(handle, at) == 1 for at in np.flatnonzero(is_space).tolist()]
    for found in re.finditer("[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]", text):
        glyphs[found.start()] = found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        is_added[found.start() + 1 : found.end()] = True
    is_kept = ~is_added & (boxes[:, 2:] > 0).all(axis=1) & (boxes[:, :2] < page.get_size()).all(axis=1)
    for at in np.flatnonzero(is_unknown):
        glyphs[at] = _UNKNOWN
    # One unknown glyph among known ones is a bullet or the like. Several in a row are writing.
    inked = np.flatnonzero(is_kept & (~is_space | is_unknown))
    unknown = np.r_[False, is_unknown[inked], False]
    garbled = inked[unknown[1:-1] & (unknown[:-2] | unknown[2:])]
    is_kept[garbled] = False
    may_break = np.r_[False, is_added[:-1]]

    def runs(chosen: NDArray) -> list[Run]:
        return runs_of([glyphs[at] for at in chosen.tolist()], boxes[chosen], angles[chosen], may_break[chosen])

    shown, invisible = (runs(np.flatnonzero(is_kept & each)) for each in (~is_invisible, is_invisible))
    return TextLayer(shown, invisible, garbled.tolist(), boxes[garbled])


def _font(layer: Any, glyph: int) -> str:
    name = ctypes.create_string_buffer(128)
    pdfium().raw.FPDFText_GetFontInfo(layer.raw, glyph, name, len(name), None)
    return name.value.decode("latin-1")
