"""The measures of what a model's confidence is worth."""

from typing import Any

import numpy as np

from ..judging.evidence import Codes, Floats
from ..judging.table import Table
from .measure import Format, Terms, Weights, measure, rate

ECE_BINS = 10
_COVERAGE = 0.9


def _with_confidence(table: Table) -> list[Codes]:
    return [table.by_confidence.rows]


def _null_and_present(table: Table) -> list[Codes]:
    rows = table.by_p_null.rows
    return [rows[table.gold_null[rows]], rows[~table.gold_null[rows]]]


_OF_CONFIDENCE: dict[str, Any] = {"denominator": "fields with a confidence", "rests_on": _with_confidence}


def _dot(first: Floats, second: Floats) -> Any:
    return np.einsum("i,i", first, second)  # `@` would start BLAS's threads, and its last bit depends on their number.


def confidence_groups(table: Table, weights: Weights = None) -> tuple[Floats, Floats, Floats]:
    """Each distinct confidence, highest first, with its number of fields and of errors."""
    return table.by_confidence.scores, *table.by_confidence.counts(weights)


def confidence_bins(table: Table, weights: Weights = None) -> tuple[Floats, Floats, Floats]:
    """For each tenth of confidence: its number of fields, their summed confidence and how many are right."""
    confidence, size, errors = confidence_groups(table, weights)
    # linspace's edges lie a hair above 0.3, 0.6 and 0.7, which moves those confidences down a bin.
    edges = np.linspace(0, 1, ECE_BINS + 1) if table.rules.has_inexact_bins else np.arange(ECE_BINS + 1) / ECE_BINS
    if len(confidence) and confidence[0] > 1:  # Failed fields at their worst, which no other error may cancel.
        edges = np.append(edges[:-1], [confidence[0], np.inf])
    # The groups are in order, so each bin is a run of them. The top bin comes first.
    starts = len(size) - np.searchsorted(confidence[::-1], [np.inf, *edges[-2:0:-1], -np.inf])
    filled = starts[:-1] < starts[1:]
    sums = np.zeros((3, len(filled)))
    sums[:, filled] = [np.add.reduceat(each, starts[:-1][filled]) for each in (size, size * confidence, errors)]
    count, claimed, wrong = sums[:, ::-1]
    return count, claimed, count - wrong


def _calibration_gaps(table: Table, weights: Weights) -> Floats:
    count, claimed, right = confidence_bins(table, weights)
    return (claimed - right) / count.sum() if count.any() or weights is None else _calibration_gaps(table, None)


@measure(
    title="Calibration error",
    better="lower",
    format=Format.DECIMAL,
    signed_parts=_calibration_gaps,
    line=11,
    gloss="gap between confidence and accuracy",
    **_OF_CONFIDENCE,
)
def ece(table: Table, weights: Weights) -> float | None:
    """The gap between confidence and accuracy, in each tenth of confidence."""
    count, claimed, right = confidence_bins(table, weights)
    return float(np.abs(claimed - right).sum() / count.sum()) if count.any() else None


@rate(
    title="Brier score",
    better="lower",
    format=Format.DECIMAL,
    line=12,
    gloss="lower is better",
    is_weighted=False,
    **_OF_CONFIDENCE,
)
def brier(table: Table) -> Terms:
    """The mean squared error of the confidence."""
    has_confidence = ~np.isnan(table.usable_confidence)
    return np.where(has_confidence, (table.usable_confidence - table.exact) ** 2, 0.0), has_confidence


@measure(
    title="Exact at 90% coverage",
    better="higher",
    line=13,
    gloss="the least confident tenth set aside",
    **_OF_CONFIDENCE,
)
def exact_at_90_coverage(table: Table, weights: Weights) -> float | None:
    """Exact, with the least confident tenth set aside.

    A tie at the cut counts in proportion.
    """
    _, size, errors = confidence_groups(table, weights)
    if not size.any():
        return None
    kept = max(1, round(_COVERAGE * float(size.sum())))
    through = size.cumsum()
    cut = min(int(np.searchsorted(through, kept)), len(size) - 1)
    left_out = (through[cut] - kept) / size[cut]
    return float(1 - (errors[: cut + 1].sum() - left_out * errors[cut]) / kept)


@measure(title="Area under risk-coverage", better="lower", format=Format.DECIMAL, **_OF_CONFIDENCE)
def aurc(table: Table, weights: Weights) -> float | None:
    """The error rate of the k most confident fields, averaged over every k.

    Ties are averaged over every order of theirs.
    """
    _, size, errors = confidence_groups(table, weights)
    if not size.any():
        return None
    if not size.all():
        filled = np.flatnonzero(size)
        size, errors = size.take(filled), errors.take(filled)
    if table.sample_weight is not None:  # Ranks are whole numbers.
        whole = np.diff(np.floor(size.cumsum() + 0.5), prepend=0).clip(1)
        size, errors = whole, errors * whole / size
    fields, before, errors_before = size.sum(), size.cumsum() - size, errors.cumsum() - errors
    harmonic = 1 / np.arange(1, fields + 1)
    if len(size) < fields:
        harmonic = np.add.reduceat(harmonic, before.astype(np.intp))  # Each group's sum of 1/k.
    return float((errors.sum() + _dot(errors_before - before * errors / size, harmonic)) / fields)


@measure(
    title="p_null AUROC",
    better="higher",
    format=Format.DECIMAL,
    denominator="fields with a p_null",
    rests_on=_null_and_present,
    line=14,
    gloss="0.5 is chance at telling nulls",
)
def p_null_auroc(table: Table, weights: Weights) -> float | None:
    """The chance that a null gold has a higher p_null than one with a value.

    Ties count half. It needs one of each.
    """
    size, nulls = table.by_p_null.counts(weights)
    present = size - nulls
    pairs = nulls.sum() * present.sum()
    return float((_dot(present, nulls.cumsum()) - _dot(present, nulls) / 2) / pairs) if pairs else None


@rate(title="Confidence given", better="higher", is_weighted=False)
def confidence_coverage(table: Table) -> Terms:
    """Fields with a usable confidence."""
    return ~np.isnan(table.confidence), table.scored
