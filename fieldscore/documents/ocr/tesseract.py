"""Tesseract, which the user installs, for the scripts that the default engine cannot read."""

import io
import math
import os
import subprocess
from collections.abc import Iterator
from functools import cache
from typing import Any
from xml.etree import ElementTree

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.wording import listed
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.documents.runs import CELL_GAP, Run, Word

_SURE = 60  # Of 100.
_SECONDS_A_PAGE = 600


@cache
def version(languages: str) -> str:
    """Its version and these languages. Raises `InputError` unless they are all installed."""
    try:
        known = _run("--list-langs").splitlines()[1:]
    except (OSError, subprocess.SubprocessError):
        raise InputError("There is no program tesseract on the PATH. Install Tesseract.", about="ocr") from None
    if lacking := [each for each in languages.split("+") if each not in known]:
        raise InputError(f"Tesseract has no language {listed(lacking)}. It has {listed(known)}.", about="ocr")
    return f"{_run('--version').splitlines()[0]} {languages}"


def _run(*arguments: str, given: bytes = b"") -> str:
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}  # Pages are read side by side, which is faster.
    command = ["tesseract", *arguments]
    done = subprocess.run(
        command, input=given, capture_output=True, check=True, env=environment, timeout=_SECONDS_A_PAGE
    )
    return done.stdout.decode()


def read(image: Any, languages: str) -> list[Run]:
    """The runs of the image, as it lies or, if that reads poorly, turned the way that reads best."""
    best: list[Run] = []
    for turns in range(4):
        runs = list(_read_turned(image, languages, turns))
        if not turns or _sure_length(runs) > 2 * _sure_length(best):
            best = runs
        if _sure_length(best) >= 0.7 * sum(run.length for run in best):
            break
    return best


def _sure_length(runs: list[Run]) -> float:
    return sum(run.length * (1 - run.doubt) for run in runs)


def _read_turned(image: Any, languages: str, turns: int) -> Iterator[Run]:
    image.rotate(90 * turns, expand=True).save(file := io.BytesIO(), "PPM")
    try:
        found = _run(
            "stdin", "stdout", "-l", languages, "--psm", "6", "-c", "tessedit_create_hocr=1", given=file.getvalue()
        )
    except subprocess.SubprocessError:
        raise UnreadableError("Tesseract failed on its file") from None

    def back(x: float, y: float) -> tuple[float, float]:
        return [(x, y), (image.width - y, x), (image.width - x, image.height - y), (y, image.height - x)][turns]

    for line in ElementTree.fromstring(found).iterfind(".//{*}p/{*}span"):
        about = _properties(line)
        (left, _, _, bottom), (slope, offset), size = about["bbox"], about.get("baseline", (0, 0)), about["x_size"][0]
        cells: list[list[tuple[str, float, float, float]]] = []
        for word in line:
            if text := "".join(word.itertext()).strip().strip("\u200e\u200f"):
                begin, _, end, _ = (own := _properties(word))["bbox"]
                if not cells or max(begin - cells[-1][-1][2], cells[-1][-1][1] - end) > CELL_GAP * 1.3 * size:
                    cells.append([])
                cells[-1].append((text, begin, end, own["x_wconf"][0]))
        for cell in cells:
            words = []
            for text, begin, end, _ in cell:
                baseline = bottom + offset + slope * ((begin + end) / 2 - left)
                xs, ys = zip(back(begin, baseline - 0.85 * size), back(end, baseline + 0.25 * size), strict=True)
                words.append(Word(text, min(xs), min(ys), max(xs), max(ys)))
            start, stop = min(each[1] for each in cell), max(each[2] for each in cell)
            doubt = sum(end - begin for _, begin, end, sure in cell if sure < _SURE) / max(stop - start, 1)
            centre = back((start + stop) / 2, bottom + offset + slope * ((start + stop) / 2 - left) - 0.3 * size)
            yield Run(words, *centre, stop - start, 1.1 * size, math.atan(slope) + turns * math.pi / 2, min(doubt, 1))


def _properties(element: ElementTree.Element) -> dict[str, list[float]]:
    """The numbers in an hOCR element's title."""
    named = (each.split() for each in element.get("title", "").split(";"))
    return {name: list(map(float, values)) for name, *values in named}
