"""The measures of what a run cost in money and in time, from what came with each prediction."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from ..base.values import spelling, to_json_type
from ..judging.evidence import Floats
from ..judging.score_order import opens_run
from ..judging.table import Table
from .measure import Format, Terms, quantile, rate

# The keys that runs use, ours first, each with what turns it into our unit.
_COST = dict.fromkeys(("cost", "costusd", "totalcost", "totalcostusd"), 1.0)
_SECONDS = {"seconds": 1.0, "latency": 1.0, "elapsed": 1.0} | {
    name + unit: factor
    for name in ("time", "latency", "elapsed", "duration")
    for unit, factor in (("s", 1.0), ("sec", 1.0), ("seconds", 1.0), ("ms", 0.001))
}
_LATENCY: dict[str, Any] = {
    "better": "lower",
    "unit": "case",
    "needs_labels": False,
    "denominator": "cases with a latency",
    "range": (0.0, math.inf),
    "format": Format.SECONDS,
}


def _stated(keys: Mapping[str, float], details: dict[Any, Any] | None) -> float:
    for holder in (details, details and details.get("usage")):
        for key, given in holder.items() if isinstance(holder, dict) else ():
            if (factor := keys.get(spelling(str(key)))) and (amount := _amount(given)) is not None:
                return amount * factor
    return math.nan


def _amount(given: Any) -> float | None:
    """A finite amount of 0 or more, also from a cell's text, or else None."""
    try:
        amount = math.nan if isinstance(given := to_json_type(given), bool) else float(given)
    except (TypeError, ValueError, OverflowError):
        return None
    return amount if 0 <= amount < math.inf else None


def _by_row(table: Table, name: str, keys: Mapping[str, float]) -> Floats:
    """Each case's amount on one of its rows, and NaN on the others."""
    evidence = table.evidence
    if not evidence.remembered("has details", lambda: any(evidence.case_details)):
        return np.empty(0)
    of_case = evidence.remembered(name, lambda: np.array(list(map(partial(_stated, keys), evidence.case_details))))
    first = opens_run(table.case) if evidence.sample else table.first_of_case  # A sample favours doubtful cases.
    return np.where(first, of_case[table.case], np.nan)


@rate(
    title="Cost per 1,000",
    better="lower",
    unit="case",
    needs_labels=False,
    denominator="cases with a cost",
    range=(0.0, math.inf),
    format=Format.AMOUNT,
    line=20,
    gloss="documents, in the prices' currency",
)
def cost_per_1000(table: Table) -> Terms:
    """What a thousand documents cost."""
    if not len(costs := _by_row(table, "cost", _COST)):
        return (nothing := np.zeros(len(table), bool)), nothing
    return 1000 * np.nan_to_num(costs), ~np.isnan(costs)


@quantile(0.5, title="Median latency", line=21, gloss="for one document", **_LATENCY)
def latency_median(table: Table) -> Floats:
    """The seconds within which half of the documents were done."""
    return _by_row(table, "seconds", _SECONDS)


@quantile(0.95, title="Latency, 95th percentile", line=22, gloss="one document in twenty takes longer", **_LATENCY)
def latency_p95(table: Table) -> Floats:
    """The seconds within which 95% of the documents were done."""
    return _by_row(table, "seconds", _SECONDS)
