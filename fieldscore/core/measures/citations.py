"""Whether answers cite the page and the box that the gold has. These follow ExtractBench's definitions."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..grounding.citations import Region, citation
from ..judging.evidence import Evidence
from ..judging.table import Table
from ..labels.fingerprint import gold_content
from ..matching.verdicts import CORRECT
from .measure import Terms, rate

_LEAST_IOU = 0.5


class _Level(NamedTuple):
    """A page or a box: its name in a `Region`, and when a cited one is the gold's."""

    key: str
    agree: Callable[[Region, Region], bool]


def _same_page(gold: Region, cited: Region) -> bool:
    return gold.page == cited.page


def _same_box(gold: Region, cited: Region) -> bool:
    """A box with no page is on the first, as it is for a photograph."""
    is_on_page = (gold.page or 1) == (cited.page or 1)
    return is_on_page and bool(gold.box and cited.box and gold.box.iou(cited.box) >= _LEAST_IOU)


@rate(
    title="Page F1",
    better="higher",
    unit="case",
    denominator="cases whose gold has pages",
    line=17,
    gloss="right values that cite the right page",
)
def page_f1(table: Table) -> Terms:
    """The mean over cases of the F1 of right values that cite the gold's page."""
    return _mean_f1(table, _Level("page", _same_page))


@rate(
    title="Box F1",
    better="higher",
    unit="case",
    denominator="cases whose gold has boxes",
    line=18,
    gloss="right values that cite the right box",
)
def box_f1(table: Table) -> Terms:
    """The mean over cases of the F1 of right values whose box overlaps the gold's, at an IoU of 0.5 or more."""
    return _mean_f1(table, _Level("box", _same_box))


def _mean_f1(table: Table, level: _Level) -> Terms:
    evidence = table.evidence
    if not evidence.gold_regions:
        return np.zeros(len(table), bool), np.zeros(len(table), bool)
    by_row = evidence.remembered(("cited", level.key), lambda: _count(evidence, level))[:, table.row] * table.scored
    expected, claimed, right = (np.bincount(table.case, each).take(table.case) for each in by_row)
    counts = table.first_of_case & (expected > 0)
    return counts * 2 * right / np.maximum(expected + claimed, 1), counts


def _count(evidence: Evidence, level: _Level) -> NDArray[np.bool_]:
    """For each row, whether its gold has a page or box, whether its answer then cites one, and whether rightly."""
    expected, claimed, right = counted = np.zeros((3, len(evidence.case_of_row)), bool)
    alike: dict[Hashable, dict[int, list[Region]]] = defaultdict(dict)
    for row, regions in evidence.gold_regions.items():
        if own := [region for region in regions if getattr(region, level.key)]:
            alike[_twins(evidence, row)][row] = own
    for golds in alike.values():
        unclaimed = list(golds.values())
        for row in golds:
            details = evidence.details.get(row) if evidence.answers[row] is not None else None
            expected[row], claimed[row] = True, bool(details and details.get(level.key) is not None)
            if claimed[row] and evidence.verdicts[row].outcome == CORRECT and (cited := citation(details)):
                met = (own for own in unclaimed if any(level.agree(a, b) for a in own for b in cited.regions))
                if gold := next(met, None):
                    unclaimed.remove(gold)
                    right[row] = True
    return counted


def _twins(evidence: Evidence, row: int) -> Hashable:
    """Equal for one field of equal line items. Those pair either way, so each answer may cite any one of them."""
    if (item := evidence.item_of(row)) is None or item.gold is None or item.field.record is None:
        return row
    return evidence.case_of_row[row], evidence.field_of_row[row], gold_content(item.field.record, item.gold)
