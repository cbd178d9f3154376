"""The confidence above which fields, or whole documents, can skip review."""

import math
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from ..base.rates import read_rate
from ..base.wording import counted
from ..judging.table import Table
from ..measures.unknown_rows import supposing
from .acceptance import (
    Acceptance,
    Promise,
    Units,
    check_max_error,
    check_unit,
    find_acceptance,
    on_left_out,
    on_weak_fields,
)
from .checked import NULL, VALUE, Checked
from .intervals import check_level_and_seed
from .weak_fields import WeakField

_TRADE_OFF_SHARES = (0.1, 0.25, 0.5, 0.75, 0.9, 1.0)


@dataclass(frozen=True)
class TradeOff:
    """What one threshold did in this data. It is no promise."""

    threshold: float
    coverage: float
    error: float


@dataclass(frozen=True, kw_only=True)
class Threshold:
    """Accept values with a confidence of `value_threshold` or more, and nulls with one of `null_threshold` or more.

    Where one is None, accept none of that kind: `message` says why.
    """

    max_error: float
    level: float
    unit: str = "field"
    threshold: float | None = None  # One that holds for both kinds, if there is one.
    value_threshold: float | None = None
    null_threshold: float | None = None
    coverage: float = 0.0  # The share of fields, or of documents, that are accepted.
    error: float | None = None  # Among those, in this data.
    error_bound: float | None = None  # What each kind's true error stays under, with confidence `level`.
    value_coverage: float | None = None
    value_error: float | None = None
    null_coverage: float | None = None
    null_error: float | None = None
    fields_to_review: float = 1.0
    cases_to_review: float = 1.0  # The share of cases with a field that is not accepted.
    left_out: int = 0  # Accepted fields of line items that the model left out.
    fields_over_target: list[WeakField] = field(default_factory=list, hash=False)
    trade_off: list[TradeOff] = field(default_factory=list, hash=False)
    message: str = ""

    def summary(self) -> dict[str, Any]:
        """Every attribute, JSON-native."""
        return asdict(self)


def find_threshold(table: Table, max_error: float, level: float, unit: str = "field") -> Threshold:
    """The thresholds for a table's fields or cases, with what they would let through."""
    max_error, level = read_rate(max_error), read_rate(level)
    check_max_error(max_error)
    check_level_and_seed(level)
    check_unit(unit)
    promise = Promise(float(max_error), float(level), unit)
    refusal = Threshold(**asdict(promise), message=f"No threshold gives {promise}.")
    if np.isnan(table.confidence).all():
        reason = 'No field has a confidence. Give answers as {"value": …, "confidence": 0.9}.'
        return replace(refusal, message=f"{refusal.message} {reason}")
    table = supposing(table)  # A skipped answer may be wrong.
    checked = Checked.of(table, table.confidence)
    found = find_acceptance(checked, promise)
    refusal = replace(refusal, trade_off=_trade_off(Units(checked, unit)))
    reasons = [_why_none(found, kind) for kind in found.unaccepted_kinds()]
    if not found.accepted.any():
        reasons = reasons or [
            "No document has a confidence for each of its answers, and one that lacks any is reviewed."
        ]
        return replace(refusal, message=" ".join([refusal.message, *reasons]) + on_left_out(checked.is_lost))
    fields = 1 - float(np.average(found.accepted, weights=None if table.sample_weight is None else checked.weight))
    cases = len(np.unique(checked.case[~found.accepted])) / len(np.unique(checked.case))
    work = (
        f"{fields:.1%} of fields to review, in {cases:.1%} of documents"
        if unit == "field"
        else f"{cases:.1%} of documents to review"
    )
    advice = " ".join([f"Accept {_rule(found)}, for {promise}. That leaves {work}.", *reasons])
    return replace(
        refusal,
        **found.figures(),  # type: ignore[arg-type]
        threshold=_for_both_kinds(found),
        value_threshold=found.thresholds[VALUE],
        null_threshold=found.thresholds[NULL],
        fields_to_review=fields,
        cases_to_review=cases,
        left_out=int(found.left_out.sum()),
        fields_over_target=found.weak,
        message=advice + on_left_out(found.left_out) + on_weak_fields(found.weak),
    )


def _for_both_kinds(found: Acceptance) -> float | None:
    """The highest of the thresholds, unless that would accept answers of a kind that has none."""
    searches = (*found.searches.values(), *found.before_holding_back.values())
    highest = max(search.threshold for search in searches if search.threshold is not None)
    tops = (search.cuts.confidence[:1] for search in found.searches.values() if search.chosen is None)
    return None if any((top >= highest).any() for top in tops) else highest


def _rule(found: Acceptance) -> str:
    whose = "whose confidence" if found.promise.unit == "field" else "whose lowest confidence"
    thresholds = ((found.promise.noun(kind), each) for kind, each in found.thresholds.items() if each is not None)
    return ", and ".join(f"{noun} {whose} is {threshold} or more" for noun, threshold in thresholds)


def _trade_off(units: Units) -> list[TradeOff]:
    cuts = units.cuts()
    if not len(cuts.confidence):
        return []
    shown = np.unique(np.searchsorted(cuts.accepted, np.multiply(_TRADE_OFF_SHARES, cuts.accepted[-1])))
    return [TradeOff(float(cuts.confidence[at]), float(cuts.coverage[at]), float(cuts.error[at])) for at in shown]


def _why_none(found: Acceptance, kind: str) -> str:
    search, units, promise = found.searches[kind], found.of.units, found.promise
    cuts, start, review = search.cuts, search.start, f"Review all {promise.noun(kind)}"
    if start is None:
        have = len(np.unique(units.document[units.is_of(kind) & ~np.isnan(units.confidence)]))
        flawless = math.log(1 - search.level) / math.log1p(-promise.max_error)
        need = math.ceil(min(flawless * have / cuts.documents[-1], 1e18))
        worth = (
            f", so unequal that they count as {cuts.documents[-1]:,.0f}," if cuts.documents[-1] < 0.75 * have else ""
        )
        return (
            f"{review}: even with no mistake, those of {counted(have, 'document')}{worth} can show no less than "
            f"{cuts.flawless_bound(search.level)[-1]:.2%}. It takes at least {need:,}."
        )
    error = cuts.error[start]
    remedy = "More cases may settle it." if error < promise.max_error else "Allow more error, or improve the model."
    return (
        f"{review}: among the most confident {cuts.coverage[start]:.0%}, where the search starts, "
        f"the error is {error:.2%} and could be {search.bound[start]:.2%}. {remedy}"
    )
