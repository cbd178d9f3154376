"""Runs of words, which a text layer and OCR both give, and how glyphs make them. Positions count from the top left."""

import math
import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# In heights of a line. A space is about 0.25, or 0.55 on a typewriter, and the narrowest gutter in use is 0.9.
_WORD_GAP, CELL_GAP = 0.12, 0.8
_RAISED = 0.8  # A footnote's mark is smaller than this share of its line.
RIGHT_TO_LEFT = re.compile("[\u05d0-\u05f4\u0620-\u064a\u066e-\u06d3\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Over one letter for each glyph's class in Unicode's bidirectional algorithm.
_CLASSES = {"R": "R", "AL": "R", "L": "L", "EN": "1", "AN": "1", "CS": ".", "ES": ".", "ET": "$"}
_LEFT_TO_RIGHT_PART = re.compile(r"(?:1[1.]*)?L(?:[^R]*[L1])?|\$*1(?:\.?1)*\$*")
_RIGHT_TO_LEFT_PART = re.compile(r"R(?:[^L]*R)?")
_JOINED = re.compile("[\u0620-\u065f\u066e-\u109f](?=[\u0620-\u065f\u066e-\u109f])")  # Arabic, Indic and Thai.
_BRACKETS = {each: pair for pair in ("()", "[]", "{}") for each in pair}


class Word(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float


class Run(NamedTuple):
    """Words that follow closely on one line, in the order in which they are read."""

    words: list[Word]
    x: float  # Of its centre.
    y: float
    length: float
    size: float  # The height of its line.
    angle: float = 0.0  # Clockwise, in radians.
    doubt: float = 0.0  # The share of it that OCR could not read.

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def is_figure(self) -> bool:
        text = self.text
        return sum(map(str.isdigit, text)) > sum(map(str.isalpha, text))

    def moved(self, scale: float, down: float) -> "Run":
        """The run scaled, and then moved down."""
        words = [
            Word(text, a * scale, b * scale + down, c * scale, d * scale + down) for text, a, b, c, d in self.words
        ]
        return Run(words, self.x * scale, self.y * scale + down, self.length * scale, self.size * scale, *self[5:])


def runs_of(texts: list[str], boxes: NDArray, angles: NDArray, may_break: NDArray[np.bool_]) -> list[Run]:
    """Glyphs, in the order in which they were drawn, as runs. A gap starts a word only where `may_break` allows."""
    if not texts:
        return []
    centres, sides = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    cos, sin = np.cos(angles), np.sin(angles)
    along, across = centres[:, 0] * cos + centres[:, 1] * sin, centres[:, 1] * cos - centres[:, 0] * sin
    width, size = np.where(abs(sin) > abs(cos), sides.T[::-1], sides.T)
    starts_line = (abs(np.diff(across)) > np.maximum(size[1:], size[:-1]) / 2) | (abs(np.diff(angles)) > 0.05)
    line = np.cumsum(np.r_[0, starts_line])

    # PDFium's order of glyphs is unreliable where they are turned or read from the right, so there position decides.
    is_reordered = abs(angles) > math.pi / 4
    if has_right_to_left := bool(RIGHT_TO_LEFT.search("".join(texts))):
        is_reordered |= np.isin(line, line[[bool(RIGHT_TO_LEFT.match(text)) for text in texts]])
    order = np.lexsort((np.where(is_reordered, along, 0), line))
    is_space = np.array([text.isspace() for text in texts])[order]
    follows_space = np.r_[False, is_space[:-1]][~is_space]
    if not len(order := order[~is_space]):
        return []
    texts, boxes, along, across, size = (
        [texts[at] for at in order],
        boxes[order],
        along[order],
        across[order],
        size[order],
    )
    begins, ends = along - width[order] / 2, along + width[order] / 2

    taller = np.maximum(size[1:], size[:-1])
    gap = (begins[1:] - ends[:-1]) / np.maximum(taller, 1e-6)
    starts_run = np.r_[True, (np.diff(line[order]) > 0) | (gap > CELL_GAP) | (gap < -1.5)]
    least = np.where(is_reordered, 2 * _WORD_GAP if is_space.any() else _WORD_GAP, np.inf)
    least[may_break & (least == np.inf)] = _WORD_GAP
    starts_word = starts_run | follows_space | (np.r_[0, gap] > least[order])
    if is_space.any():  # The gaps inside a word of such a script are no spaces, where the page has real ones.
        for found in _JOINED.finditer("".join(text[0] for text in texts)):
            starts_word[found.end()] = starts_run[found.end()] | follows_space[found.end()]
    for at in np.flatnonzero(np.minimum(size[1:], size[:-1]) < _RAISED * taller):
        starts_word[at + 1] |= texts[at].isdigit() and texts[at + 1].isdigit()

    firsts, breaks = np.flatnonzero(starts_run), np.flatnonzero(starts_word)
    corners = np.hstack([np.minimum.reduceat(boxes[:, :2], breaks), np.maximum.reduceat(boxes[:, 2:], breaks)])
    spans = pairwise([*breaks.tolist(), len(texts)])
    words = [Word("".join(texts[a:b]), *box) for (a, b), box in zip(spans, corners.tolist(), strict=True)]
    is_mostly_right_to_left = has_right_to_left and reads_from_the_right("".join(texts))
    runs = []
    first_words = pairwise([*np.searchsorted(breaks, firsts).tolist(), len(words)])
    for (a, b), (first, last) in zip(pairwise([*firsts.tolist(), len(texts)]), first_words, strict=True):
        own = words[first:last]
        if has_right_to_left and RIGHT_TO_LEFT.search("".join(texts[a:b])):
            glyphs = [Word(text, *box) for text, box in zip(texts[a:b], boxes[a:b].tolist(), strict=True)]
            own = _in_logical_order(glyphs, starts_word[a:b].tolist(), is_mostly_right_to_left)
        begin, end, middle = float(begins[a]), float(ends[b - 1]), (a + b) // 2
        x, y, angle = (begin + end) / 2, float(across[middle]), float(angles[order[a]])
        centre = x * math.cos(angle) - y * math.sin(angle), x * math.sin(angle) + y * math.cos(angle)
        runs.append(Run(own, *centre, abs(end - begin), max(float(size[middle]), 1e-3), angle))
    return runs


def reads_from_the_right(text: str) -> bool:
    """Whether most of the letters are of a script such as Arabic or Hebrew."""
    return bool(count := len(RIGHT_TO_LEFT.findall(text))) and 2 * count > sum(map(str.isalpha, text))


def _in_logical_order(glyphs: list[Word], starts_word: list[bool], is_page_right_to_left: bool) -> list[Word]:
    """Glyphs from left to right as words in the order of reading, which undoes the bidirectional algorithm."""
    line: list[Word | None] = []
    for glyph, starts in zip(glyphs, starts_word, strict=True):
        line += [None, glyph] if starts and line else [glyph]
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(each.text[0]), "-") if each else "-" for each in line)
    strong = re.sub("[^LR]", "", classes)
    is_whole = strong[:1] == "R" if strong[:1] == strong[-1:] else is_page_right_to_left
    for start, end in [(0, len(line))] if is_whole else [each.span() for each in _RIGHT_TO_LEFT_PART.finditer(classes)]:
        for part in _LEFT_TO_RIGHT_PART.finditer(classes, start, end):
            line[slice(*part.span())] = line[slice(*part.span())][::-1]
        line[start:end] = line[start:end][::-1]
    words, breaks = [], [-1, *(at for at, each in enumerate(line) if each is None), len(line)]
    for before, end in pairwise(breaks):
        if own := list(filter(None, line[before + 1 : end])):
            texts, lefts, tops, rights, bottoms = zip(*own, strict=True)
            words.append(Word(_bracketed("".join(texts)), min(lefts), min(tops), max(rights), max(bottoms)))
    return words


def _bracketed(word: str) -> str:
    """The word with its brackets facing it. Some PDFs store a bracket as it looks, and some as it is meant."""
    word = re.sub(r"^[][(){}](?=\w)", lambda found: _BRACKETS[found[0]][0], word)
    return re.sub(r"(?<=[^][(){}])[][(){}](?=[.,:;]*$)", lambda found: _BRACKETS[found[0]][1], word)
