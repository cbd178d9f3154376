"""Scans and photographs, and the form in which any page is shown."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, NamedTuple

from fieldscore.core.base.errors import require
from fieldscore.core.base.limits import MAX_IMAGE_PIXELS, MAX_PAGES, MAX_WEBP_PIXELS
from fieldscore.core.grounding.pages import Page, UnreadableError
from fieldscore.documents import threads
from fieldscore.documents.reading import LOGO, Reading
from fieldscore.documents.reading_order import page_of

SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif")
NEWER_SUFFIXES = (".avif", ".heic", ".heif")
_DECODERS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "AVIF", "HEIF")  # Some of Pillow's others start programs.
_TOO_LARGE = f"its image has more than {MAX_IMAGE_PIXELS:,} pixels", "Scale it down"
_ORIENTATION = 0x0112
_PAGE_AREA, _POINTS_A_PIXEL = 595 * 842, 0.75  # A4, and a pixel of CSS.
_SMALLEST_LETTER = 6  # Pixels.
_STRIP_PIXELS, _LANCZOS_REACH = 1_000_000, 3


class Size(NamedTuple):
    """How a page is drawn: at this resolution if it has a size on paper, and within these limits."""

    dots_an_inch: int
    pixels: int
    side: int

    def largest_scale(self, width: float, height: float) -> float:
        return min(self.side / max(width, height), math.sqrt(self.pixels / (width * height)))


SENT, SHARP, FOR_OCR = Size(150, 4_000_000, 4_096), Size(250, 9_000_000, 16_000), Size(200, 16_000_000, 30_000)


def pages(reading: Reading) -> list[Page]:
    numbers = range(count(reading.path))
    reading.can_see("its image", is_all=True)

    def read(number: int) -> Page:
        image = _drawn(reading.path, number, FOR_OCR)
        runs = reading.seen(number, lambda: reading.ocr.read(image))
        return page_of([], reading.trusted(runs, f"page {number + 1}"), *image.size)

    return list(reading.pages(read, numbers))


def text_in(reading: Reading, data: bytes, area: float | None = None, margins: Sequence[float] = (0, 0, 0, 0)) -> str:
    """The writing in a picture. `area` is its size in square points, and `margins` are the shares cropped off."""
    try:
        image = _drawn(io.BytesIO(data), 0, FOR_OCR)
    except OSError:
        if area is None or area <= LOGO * _PAGE_AREA or reading.ocr.is_off:
            reading.notes.append("a picture that is damaged, or in a format such as EMF or SVG, was not read")
            return ""
        raise UnreadableError("it has a picture in a format, such as EMF, that is not read", "Save it as PDF") from None
    left, top, right, bottom = (max(share, 0) * side for share, side in zip(margins, image.size * 2, strict=True))
    image = image.crop((left, top, max(image.width - right, left), max(image.height - bottom, top)))
    is_minor = (area or image.width * image.height * _POINTS_A_PIXEL**2) <= LOGO * _PAGE_AREA
    if min(image.size) < _SMALLEST_LETTER or not reading.can_see("a picture", is_minor=is_minor):
        return ""

    def read(_: int) -> Page:
        return page_of([], reading.trusted(reading.ocr.read(image), "a picture", is_minor=is_minor), *image.size)

    (page,) = reading.pages(read, [0])
    return page.text


def count(path: Path) -> int:
    """The number of pages. Only a TIFF's frames count: a photograph's second frame is a preview or depth map."""
    with _opened(path) as image:
        return checked_count(image.n_frames if image.format == "TIFF" else 1)


def draw(path: Path, wanted: range, size: Size) -> list[bytes]:
    return [as_jpeg(_drawn(path, number, size)) for number in wanted]


def checked_count(pages: int) -> int:
    if pages > MAX_PAGES:
        raise UnreadableError(f"its file has more than {MAX_PAGES:,} pages", "Split it")
    return pages


def as_jpeg(image: Any) -> bytes:
    """The image as JPEG without metadata, which may say where a photograph was taken."""
    image.info.clear()
    image.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def _drawn(path: Path | IO[bytes], number: int, size: Size) -> Any:
    """One page as RGB: upright, in its true proportions, and within the size."""
    library = _pillow("Image")
    with _opened(path) as image:
        if number:
            image.seek(number)
        if image.width * image.height > MAX_IMAGE_PIXELS:
            raise UnreadableError(*_TOO_LARGE)
        if image.format == "WEBP" and image.width * image.height > MAX_WEBP_PIXELS:
            raise UnreadableError(f"its image is WebP, with more than {MAX_WEBP_PIXELS:,} pixels", "Save it as JPEG")
        stretch = _stretch(image)
        scale = min(size.largest_scale(image.width, image.height * stretch), 1)
        image.draft(None, (math.ceil(image.width * scale), math.ceil(image.height * scale * stretch)))
        image.load()  # Pillow turns a TIFF as it loads it, and then drops its orientation.
        scale = min(size.largest_scale(image.width, image.height * stretch), 1)
        page = _on_white(image, max(1, int(image.width * scale)), max(1, int(image.height * stretch * scale)))
        exif = library.Exif()
        exif[_ORIENTATION] = image.getexif().get(_ORIENTATION, 1)
        page.info["exif"] = exif.tobytes()
        image.close()
    return _pillow("ImageOps").exif_transpose(page)


def _stretch(image: Any) -> float:
    """A pixel's height over its width, which is about 2 in a fax."""
    across, down = map(float, image.info.get("dpi") or image.info.get("resolution") or (1, 1))
    if not (across > 0 and down > 0 and 1 / 5 < across / down < 5):
        return 1
    is_turned = image.format == "TIFF" and image.getexif().get(_ORIENTATION, 1) > 4
    return down / across if is_turned else across / down


def _on_white(image: Any, width: int, height: int) -> Any:
    """The image at this size, as RGB on white. It goes strip by strip, since one more whole copy may take 480 MB."""
    library, ratio = _pillow("Image"), image.height / height
    step, reach = max(1, int(_STRIP_PIXELS / image.width / ratio)), _LANCZOS_REACH * max(ratio, 1)
    strips = []  # The rows that each gives, and the area that they depend on.
    for top in range(0, height, step):
        rows = range(top, min(top + step, height))
        first, last = max(int(top * ratio - reach), 0), min(math.ceil(rows.stop * ratio + reach), image.height)
        strips.append((rows, (0, first, image.width, last)))
    is_deep = image.mode.startswith(("I", "F"))  # Plain conversion turns most of a 16-bit scan white.
    brightest = is_deep and (max(image.crop(area).convert("F").getextrema()[1] for _, area in strips) or 1)
    page = library.new("RGB", (width, height), "white")
    for rows, area in strips:
        strip = image.crop(area)
        if is_deep:
            strip = strip.convert("F").point(lambda level: level * (255 / brightest))
        strip = strip.convert("RGBA" if strip.has_transparency_data else "RGB")
        own = (0, rows.start * ratio - area[1], strip.width, min(rows.stop * ratio - area[1], strip.height))
        strip = strip.resize((width, len(rows)), library.Resampling.LANCZOS, own)
        page.paste(strip, (0, rows.start), strip if strip.mode == "RGBA" else None)
    return page


@contextmanager
def _opened(path: Path | IO[bytes]) -> Iterator[Any]:
    """The image, opened from a file object: by its path, Pillow scrambles a grey TIFF that is turned."""
    library = _pillow("Image")
    with threads.decoding, path.open("rb") if isinstance(path, Path) else nullcontext(path) as file:
        file.seek(0)
        if file.read(12)[4:] in (b"ftypheic", b"ftypheix", b"ftypmif1") and not _can_read_heic():
            raise UnreadableError("its image is HEIC, which needs pillow-heif", "Install that, or save it as JPEG")
        library.init()
        try:
            with (
                warnings.catch_warnings(action="ignore", category=library.DecompressionBombWarning),
                library.open(file, formats=[each for each in _DECODERS if each in library.OPEN]) as image,
            ):
                yield image
        except library.DecompressionBombError:
            raise UnreadableError(*_TOO_LARGE) from None


def _can_read_heic() -> bool:
    """pillow-heif is in none of our extras, since its wheels are under the GPL."""
    if is_there := find_spec("pillow_heif") is not None:
        require("pillow_heif", "Reading HEIC").register_heif_opener()
    return is_there


def _pillow(module: str) -> Any:
    return require(f"PIL.{module}", "Reading images")
