"""Scans and photographs, and the form in which any page is shown to a model."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fieldscore.core.base.errors import require
from fieldscore.core.base.limits import MAX_IMAGE_PIXELS, MAX_PAGES, SENT_PIXELS, SENT_SIDE
from fieldscore.core.grounding.pages import UnreadableError

SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif")
_DECODERS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF")  # Some of Pillow's others start programs.
_TOO_LARGE = f"its image has more than {MAX_IMAGE_PIXELS:,} pixels", "Scale it down"


def pages(_path: Path, _encoding: object) -> list[str]:
    raise UnreadableError("its file is an image, which has no text", "Use --send images and a vision model")


def count(path: Path) -> int:
    """The number of pages. Only a TIFF's frames count: a photograph's second frame is a preview or depth map."""
    with _opened(path) as image:
        return checked_count(image.n_frames if image.format == "TIFF" else 1)


def draw(path: Path, wanted: range) -> list[bytes]:
    drawn = []
    with _opened(path) as image:
        for number in wanted:
            image.seek(number)
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise UnreadableError(*_TOO_LARGE)
            drawn.append(as_jpeg(_on_white(_pillow("ImageOps").exif_transpose(image))))
    return drawn


def checked_count(pages: int) -> int:
    if pages > MAX_PAGES:
        raise UnreadableError(f"its file has more than {MAX_PAGES:,} pages", "Split it")
    return pages


def largest_scale(width: float, height: float) -> float:
    return min(SENT_SIDE / max(width, height), math.sqrt(SENT_PIXELS / (width * height)))


def as_jpeg(image: Any) -> bytes:
    """The image as JPEG, scaled to fit and without metadata, which may say where a photograph was taken."""
    if (scale := largest_scale(*image.size)) < 1:
        image = image.resize([max(1, int(side * scale)) for side in image.size], _pillow("Image").Resampling.LANCZOS)
    image.info.clear()
    image.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def _on_white(image: Any) -> Any:
    """The image as RGB on white. Plain conversion turns transparency black, and most of a 16-bit scan white."""
    if image.mode.startswith(("I", "F")):
        image = image.convert("F")
        brightest = image.getextrema()[1] or 1
        image = image.point(lambda level: level * (255 / brightest))
    if not image.has_transparency_data:
        return image.convert("RGB")
    page, clear = _pillow("Image").new("RGB", image.size, "white"), image.convert("RGBA")
    page.paste(clear, mask=clear)
    return page


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    library = _pillow("Image")
    try:
        with (
            warnings.catch_warnings(action="ignore", category=library.DecompressionBombWarning),
            library.open(path, formats=_DECODERS) as image,
        ):
            yield image
    except library.DecompressionBombError:
        raise UnreadableError(*_TOO_LARGE) from None


def _pillow(module: str) -> Any:
    return require(f"PIL.{module}", "Sending images")
