"""The default engine: RapidOCR's models, which ship in its package, for Latin, Chinese and Japanese scripts.

Its two steps are called one by one, since its own pipeline drops in silence the lines that it cannot read.
"""

import math
import os
import re
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from itertools import pairwise, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldscore.core.base.errors import require
from fieldscore.documents import threads
from fieldscore.documents.runs import Run, runs_of

_PURPOSE = "OCR"
_PAGE_PIXELS = 2_200_000  # A4 at 150 dots an inch, which is enough to find lines. They are read from the sharper image.
_TILE, _OVERLAP = 1024, 64  # Lines are found tile by tile, since the network takes 250 bytes a pixel.
_SURE, _POOR, _HOPELESS = 0.8, 0.7, 0.5  # Confidences.
_LONG = 2.5  # A box with sides in this ratio runs along its longer side.
_GUTTER = 1.8  # Characters. A typewriter's space leaves less blank.
# Greek and Vietnamese. The model knows enough of their letters to seem sure, and drops the rest.
_HALF_KNOWN = re.compile("[α-ω]{3}|[ơưƠƯ\u1ea0-\u1ef9]")
_LETTERS = 0.85  # Their share of the height of a line's box.


class _Line(NamedTuple):
    corners: NDArray  # Clockwise, from the top left of the text.
    text: str
    centres: NDArray  # Of the characters, in pixels along the line,
    ink: NDArray  # and the pixels along it that have ink.
    confidence: float
    doubt: float

    @property
    def merit(self) -> float:
        return self.confidence * (1 - self.doubt)


@cache
def version() -> str:
    return f"rapidocr {metadata.version('rapidocr')}"


@cache
def _load() -> tuple[Any, Any]:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Or ONNX Runtime reports on its use to its makers.
    require("onnxruntime", _PURPOSE).disable_telemetry_events()
    require("cv2", _PURPOSE).setNumThreads(0)  # Its threads, like ONNX Runtime's, would hang a forked worker.
    library = require("rapidocr.main", _PURPOSE)
    models = Path(library.__file__).with_name("models")
    settings = {
        "Global.log_level": "critical",
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),  # With a path, nothing is ever downloaded.
        "Det.max_candidates": 100_000,
        "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
    }
    engine = library.RapidOCR(params=settings)
    return engine._load_det_model(), engine._load_rec_model()


def _models() -> tuple[Any, Any]:
    with threads.decoding:
        return _load()


@cache
def alphabet() -> frozenset[str]:
    return frozenset(_models()[1].postprocess_op.character)


def read(image: Any) -> list[Run]:
    pixels = np.ascontiguousarray(np.asarray(image)[:, :, ::-1])
    boxes = _find_lines(pixels)

    def ways(box: NDArray) -> list[int]:
        """The quarter turns by which a box's text may be turned."""
        length, height = _sides(box)
        return [0, 2] if length > _LONG * height else [1, 3] if height > _LONG * length else [0, 1, 2, 3]

    def turned(box: NDArray, turns: int) -> _Line:
        return _read_line(pixels, np.roll(box, -turns, axis=0))

    def best(box: NDArray, first: int) -> _Line:
        """The line as most of the page is turned, unless that reads poorly and another way reads well."""
        first, *others = sorted(ways(box), key=lambda turns: turns != first)
        if (line := turned(box, first)).merit >= _SURE or len(others) > 1:
            return line
        return other if (other := turned(box, others[0])).merit >= _SURE else line

    def vote(box: NDArray) -> int | None:
        line = best(box, 0)
        return round(_angle(line.corners) / (math.pi / 2)) % 4 if line.merit >= _SURE else None

    longest = sorted(boxes, key=lambda box: min(_sides(box)) / max(_sides(box)))[:5]
    votes = list(threads.in_parallel("lines", vote, longest))
    if (turns := max(range(4), key=votes.count)) % 2:  # Sideways, a lone 1 is not found.
        found = _find_lines(np.ascontiguousarray(np.rot90(pixels, turns)))
        origin = np.array([image.width, 0] if turns == 1 else [0, image.height], np.float32)
        boxes = [
            np.roll(origin + (turns - 2) * box[:, ::-1] * np.array([1, -1], np.float32), turns, axis=0) for box in found
        ]
    lines = list(threads.in_parallel("lines", lambda box: best(box, turns), boxes))
    if sum(bool(_HALF_KNOWN.search(line.text)) for line in lines) > max(1, len(lines) / 20):
        lines = [line._replace(doubt=1) for line in lines]
    return [run for line in lines for run in _runs(line)]


def _find_lines(pixels: NDArray) -> list[NDArray]:
    """The corners of each line of writing, clockwise from the top left."""
    detector, cv2 = _models()[0], require("cv2", _PURPOSE)
    height, width = pixels.shape[:2]
    scale = min(math.sqrt(_PAGE_PIXELS / (height * width)), 1500 / min(max(height, width), 1500), 2)
    scale = max(scale, 0.5)
    wide, high = (max(32, round(side * scale / 32) * 32) for side in (width, height))
    scaled = cv2.resize(pixels, (wide, high), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    chances = np.zeros((high, wide), np.float32)
    for (top, bottom), (left, right) in product(_tiles(high), _tiles(wide)):
        y, x = max(top - _OVERLAP, 0), max(left - _OVERLAP, 0)
        if np.ptp(tile := scaled[y : bottom + _OVERLAP, x : right + _OVERLAP]):
            found = detector.session(tile.transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1)[0, 0]
            chances[top:bottom, left:right] = found[top - y : bottom - y, left - x : right - x]
    return [box.astype(np.float32) for box in detector.postprocess_op(chances[None, None], (height, width))[0]]


def _tiles(side: int) -> list[tuple[int, int]]:
    step = math.ceil(side / math.ceil(side / _TILE) / 32) * 32
    return [(start, min(start + step, side)) for start in range(0, side, step)]


def _sides(corners: NDArray) -> tuple[float, float]:
    return max(math.dist(corners[0], corners[1]), 1), max(math.dist(corners[0], corners[3]), 1)


def _angle(corners: NDArray) -> float:
    across, down = corners[1] + corners[2] - corners[0] - corners[3]
    return math.atan2(down, across)


def _read_line(pixels: NDArray, corners: NDArray) -> _Line:
    recogniser, cv2 = _models()[1], require("cv2", _PURPOSE)
    length, height = map(round, _sides(corners))
    upright = np.array([[0, 0], [length, 0], [length, height], [0, height]], np.float32)
    warp = cv2.getPerspectiveTransform(corners, upright)
    crop = cv2.warpPerspective(pixels, warp, (length, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    padded = max(length / height, 2)
    chances = recogniser.session(recogniser.resize_norm_img(crop, padded)[None])[0]
    # Greedy decoding of connectionist temporal classification, which also says where each character is.
    codes = chances.argmax(axis=1)
    steps = np.flatnonzero((codes > 0) & (codes != np.r_[0, codes[:-1]]))
    characters = [recogniser.postprocess_op.character[code][0] for code in codes[steps]]
    centres = (steps + 0.5) / len(codes) * padded * height
    inked = [not each.isspace() for each in characters]
    sureness = chances[steps, codes[steps]][inked]
    confidence = float(sureness.mean()) if len(sureness) else 0.0
    grey = crop.mean(axis=2)
    contrast = abs(grey[height // 5 : height - height // 5] - np.median(grey))
    ink = (contrast >= contrast.max() / 2).sum(axis=0)
    strokes = np.flatnonzero(ink > height / 6)  # Rules and dots have none.
    text = "".join(characters) if confidence >= _HOPELESS else ""
    if len(strokes) < length / 10:
        doubt = 0.0
    elif confidence < _POOR:
        doubt = 1.0
    else:  # The model skips the letters that it does not know, with full confidence. They are far from any it read.
        doubt = float(np.mean(abs(strokes[:, None] - centres[inked][sureness > _HOPELESS]).min(axis=1) > height / 2))
    return _Line(corners, text, centres, np.flatnonzero(ink), confidence, doubt)


def _runs(line: _Line) -> Iterator[Run]:
    """The line's runs, and one with no words for what was not read."""
    (length, height), angle, corners = _sides(line.corners), _angle(line.corners), line.corners
    if doubt := 1 if line.doubt > 1 - _POOR else line.doubt:
        x, y = corners.mean(axis=0).tolist()
        yield Run([], x, y, length * doubt, height * _LETTERS, angle, 1.0)
    if not line.text:
        return
    inked = np.array([not each.isspace() for each in line.text])
    steps = np.diff(line.centres[inked])
    pitch = min(float(np.median(steps)), height) if len(steps) else height * 0.6
    reach = np.where(steps < 2.5 * pitch, steps / 2, 0.65 * pitch)  # Half way to the next character, if that is near.
    begins, ends = line.centres.copy(), line.centres.copy()
    begins[inked] -= np.r_[0.75 * pitch, reach]
    ends[inked] += np.r_[reach, 0.75 * pitch]
    start, forward = (corners[0] + corners[3]) / 2, np.array([math.cos(angle), math.sin(angle)])
    down = np.array([-forward[1], forward[0]]) * height * _LETTERS / 2
    points = [start + at.clip(0, length)[:, None] * forward + to for at in (begins, ends) for to in (down, -down)]
    boxes = np.hstack([np.min(points, axis=0), np.max(points, axis=0)])
    may_break = np.r_[False, np.diff(line.centres) > height]  # The model sometimes leaves out a space between cells.
    # A line may have been found across a gutter.
    blanks = np.flatnonzero(np.diff(line.ink) > max(_GUTTER * pitch, height / 2))
    cuts = np.searchsorted(line.centres, (line.ink[blanks] + line.ink[blanks + 1]) / 2).tolist()
    for a, b in pairwise([0, *cuts, len(line.text)]):
        yield from runs_of(list(line.text[a:b]), boxes[a:b], np.full(b - a, angle), may_break[a:b])
