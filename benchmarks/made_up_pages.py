"""PDFs and pictures whose writing is at known positions."""

import random
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
from fpdf import FPDF
from PIL import Image, ImageDraw, ImageFont

import fieldscore
from fieldscore.core.base.boxes import Box

_SIDE, _CROP = 700, (10, 20, 30, 5)  # Points: a square page, and what is cropped from its left, top, right and bottom.


class Known(NamedTuple):
    type: str
    value: Any
    box: Box  # Around its capitals, on the page as it is shown.


def picture(text: str, size: tuple[int, int] = (320, 80), font: Any = None) -> Image.Image:
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).multiline_text((20, 20), text, "black", font or ImageFont.load_default(28), spacing=20)
    return image


def write_values(path: Path, *, seed: int, ink: int = 0, rotate: int = 0) -> list[Known]:
    """A page of labelled values. In clockwise quarters, `ink` turns its writing and `rotate` is its /Rotate."""
    chance, pdf, known = random.Random(seed), FPDF(unit="pt", format=(_SIDE, _SIDE)), []
    pdf.add_page()
    for at, number in enumerate(chance.sample(range(100_000, 1_000_000), 48)):
        day = f"{1980 + at}-{1 + number % 12:02}-{1 + number % 28:02}"
        kind, value, printed = chance.choice(
            [("number", number / 100, f"{number / 100:,.2f}"), ("date", day, day), ("text", *[f"Acme K{number}"] * 2)]
        )
        pdf.set_font(chance.choice(["Helvetica", "Times", "Courier"]), size=(size := chance.randint(8, 13)))
        x, y = 45 + 205 * (at % 3) + chance.uniform(0, 20), 60 + 38 * (at // 3) + chance.uniform(0, 8)
        with pdf.rotation(-90 * ink, _SIDE / 2, _SIDE / 2):
            pdf.text(x, y, f"Entry: {printed} net")
        x += pdf.get_string_width("Entry: ")
        box = Box(*(side / _SIDE for side in (x, y - 0.7 * size, x + pdf.get_string_width(printed), y)))
        known.append(Known(kind, value, _turned(_cropped(_turned(box, ink)), rotate)))
    with pypdfium2.PdfDocument(bytes(pdf.output())) as document:
        page = document[0]
        page.set_cropbox(_CROP[0], _CROP[3], _SIDE - _CROP[2], _SIDE - _CROP[1])
        page.set_rotation(90 * rotate)
        document.save(path)
    return known


def _turned(box: Box, quarters: int) -> Box:
    return _turned(Box(1 - box.bottom, box.left, 1 - box.top, box.right), quarters - 1) if quarters else box


def _cropped(box: Box) -> Box:
    return Box(*((side * _SIDE - _CROP[at % 2]) / (_SIDE - sum(_CROP[at % 2 :: 2])) for at, side in enumerate(box)))


def scan(path: Path) -> None:
    """Replace a PDF of one page with a picture of that page, at 150 dots an inch."""
    with pypdfium2.PdfDocument(path.read_bytes()) as document:
        document[0].render(scale=150 / 72).to_pil().convert("L").save(path, resolution=150)


def count_held(path: Path, known: list[Known]) -> int:
    """How many verdicts have a box that holds nine tenths of the value and is at most three times its area."""
    gold = {path.stem: {f"v{at}": each.value for at, each in enumerate(known)}}
    schema = {f"v{at}": each.type for at, each in enumerate(known)}
    verdicts = fieldscore.score(gold, gold, schema, documents=path.parent, ground=True).to_pandas()
    held = 0
    for each, (sides,) in zip(known, verdicts["box"], strict=True):
        if sides:
            shared = Box(*map(max, sides[:2], each.box[:2]), *map(min, sides[2:], each.box[2:]))
            held += shared.area >= 0.9 * each.box.area and Box(*sides).area <= 3 * each.box.area
    return held


def write_long(path: Path, *, pages: int) -> None:
    """A table with 50 rows of 8 words on each page. The last page has the number 4711.25."""
    pdf = FPDF(unit="pt")
    pdf.set_font("Helvetica", size=9)
    for page in range(pages):
        pdf.add_page()
        for row in range(50):
            pdf.text(50, 50 + 14 * row, f"Unit {page}-{row} drove through Ohio on 2024-03-{1 + row % 28:02}")
            pdf.text(450, 50 + 14 * row, f"{page * 50 + row:,}.50")
    pdf.text(50, 800, "TOTAL 4711.25")
    pdf.output(str(path))
