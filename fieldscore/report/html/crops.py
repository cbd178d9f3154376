"""Parts of pages with values marked, as data for `crops.js`.

A page is cut into strips across its width, and a crop is a run of them. Neighbouring mistakes share their strips, and
the rest of the page stays out of the file.
"""

import base64
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from fieldscore.core.grounding.document import Document, Place
from fieldscore.core.grounding.pages import UnreadableError
from fieldscore.core.labels.case import Case

Data = dict[str, Any]

STRIPS = 40  # Of a page. On a letter, each is a line or two.
_LINES_AROUND = 2  # Above and below a mark.
_OVERLAP = 2  # Pixels. Strips that only touched would show seams when scaled.
_QUALITY = 70


class Mark(NamedTuple):
    kind: str  # "gold", "answer" or "row".
    place: Place
    label: str = ""


def crops(document: Document, case: int, marks: Iterable[Mark], *, whole_pages: bool = False) -> list[Data]:
    """The crops that show these marks, in the order of each one's first mark. Marks that are close share a crop."""
    by_page = defaultdict(list)
    for at, (kind, (_, page, box, _), label) in enumerate(marks):
        if page and box:
            by_page[page].append((box, at, [kind, *(round(side, 4) for side in box), label]))
    found = []
    for page, own in by_page.items():
        boxes = document.pages[page - 1].boxes
        assert boxes is not None
        line = float(np.median(boxes[:, 3] - boxes[:, 1]))
        margin = 1 if whole_pages else _LINES_AROUND * line
        across = [0, 1] if whole_pages else [round(float(side), 4) for side in (boxes[:, 0].min(), boxes[:, 2].max())]
        groups: list[tuple[list[int], list[tuple[int, Any]]]] = []  # Each one's first and last strip, and its marks.
        for box, at, mark in sorted(own, key=lambda each: each[0].top):
            first, last = (min(max(int(y * STRIPS), 0), STRIPS - 1) for y in (box.top - margin, box.bottom + margin))
            if not groups or first > groups[-1][0][1] + 1:
                groups.append(([first, last], []))
            groups[-1][0][1] = max(groups[-1][0][1], last)
            groups[-1][1].append((at, mark))
        shape = {"case": case, "page": page, "across": across, "line": round(line, 4)}
        for strips, members in groups:
            found.append((min(members)[0], shape | {"strips": strips, "marks": [mark for _, mark in sorted(members)]}))
    return [crop for _, crop in sorted(found, key=lambda each: each[0])]


def pictures(cases: Sequence[Case], wanted: list[Data], room: int) -> Data:
    """The strips of the `wanted` crops, up to the first crop that does not fit in `room` bytes of JSON.

    Each page is drawn once, when a crop first needs it.
    """
    needed: dict[str, set[int]] = defaultdict(set)
    for crop in wanted:
        needed[_key(crop)].update(_strips(crop))
    drawn: Data = {}
    kept: Data = {}
    for crop in wanted:
        if (key := _key(crop)) not in drawn:
            drawn[key] = _drawn(cases[crop["case"]], crop["page"], needed[key])
        if drawn[key] is None:
            continue
        size, strips = drawn[key]
        new = {at: strips.pop(at) for at in _strips(crop) if at in strips}
        if (room := room - len(str(new)) - (0 if key in kept else len(str({key: {"size": size, "strips": {}}})))) < 0:
            break
        kept.setdefault(key, {"size": size, "strips": {}})["strips"] |= new
    return {"strips": STRIPS, "overlap": _OVERLAP, "pages": kept}


def _key(crop: Data) -> str:
    return f"{crop['case']}/{crop['page']}"


def _strips(crop: Data) -> range:
    return range(crop["strips"][0], crop["strips"][1] + 1)


def _drawn(case: Case, page: int, wanted: set[int]) -> tuple[tuple[int, int], dict[int, str]] | None:
    """A page's size in pixels, and these strips of it as WebP in base 64. None if its file can no longer be drawn."""
    from PIL import Image

    try:
        (jpeg,) = case.state.images(range(page - 1, page))
    except UnreadableError:
        return None
    strips = {}
    with Image.open(io.BytesIO(jpeg)) as image:
        width, height = image.size
        for at in wanted:
            top, bottom = at * height // STRIPS, min((at + 1) * height // STRIPS + _OVERLAP, height)
            image.crop((0, top, width, bottom)).save(file := io.BytesIO(), "WEBP", quality=_QUALITY)
            strips[at] = base64.b64encode(file.getvalue()).decode()
    return (width, height), strips
