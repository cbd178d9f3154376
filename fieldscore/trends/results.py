"""A result as a period, and the part of `submit`'s file that keeps it."""

import math
from dataclasses import astuple
from typing import Any

import numpy as np

from fieldscore.core.base.errors import InputError
from fieldscore.core.judging.table import Table
from fieldscore.core.measures.accuracy import HEADLINE
from fieldscore.core.measures.measure import MEASURES, Measure
from fieldscore.core.results.comparison import settings_of
from fieldscore.core.results.result import Result, table_of
from fieldscore.core.stats.intervals import Margin
from fieldscore.core.stats.jackknife import Spread
from fieldscore.core.stats.two_sample import Estimate
from fieldscore.leaderboard.submission import Submission, at_its_worst
from fieldscore.trends.period import RESULTS, Fields, Followed, Period, Reading

_BY_FIELD = (HEADLINE, "hallucination", "miss", "ungrounded")
_FOLLOWED = {
    name: Followed(name, MEASURES[name].title, MEASURES[name].meaning, MEASURES[name].better)
    for name in (HEADLINE, "hallucination", "miss", "row_f1", "failed", "ungrounded")
}
_MOST_FIELDS = 100  # The commonest. SQuAD has 12,000, each in one case.
_FEWEST_DOCUMENTS = 5  # With fewer, a field could hardly be named, and would only lengthen the file.
_VERSION = 1


def result_period(result: Result) -> Period:
    """Failed cases count at their worst, as they do in gates and in `submit`'s file."""
    readings = {}
    for name, followed in _FOLLOWED.items():
        table = at_its_worst(MEASURES[name], table_of(result))
        if estimate := Estimate.of(MEASURES[name], table):
            fields = _fields(MEASURES["exact" if name == HEADLINE else name], table) if name in _BY_FIELD else {}
            readings[followed] = Reading(estimate.value, estimate, fields)
    return Period(RESULTS, result["cases"], readings, settings_of(result.signature))


def _fields(measure: Measure, table: Table) -> Fields:
    assert measure.terms
    codes, names = table.column("field")
    sizes = np.bincount(codes, measure.terms(table)[1], len(names))
    fields = {}
    for at in sorted(np.flatnonzero(sizes), key=lambda at: (-sizes[at], names[at]))[:_MOST_FIELDS]:
        own = table.slice("field", names[at])
        if len(np.unique(own.document)) >= _FEWEST_DOCUMENTS and (estimate := Estimate.of(measure, own)):
            fields[names[at]] = float(sizes[at] / sizes.sum()), estimate
    return fields


def to_store(result: Result) -> dict[str, Any]:
    """JSON-native: what `stored_period` needs beside the rest of `submit`'s file."""

    def numbers(estimate: Estimate | None) -> list[Any]:
        assert estimate
        margins = [each for each in dict.fromkeys((estimate.lowest, estimate.highest)) if isinstance(each, Margin)]
        return [estimate.value, *([each.value, *map(float, astuple(each.spread))] for each in margins)]

    measures = {
        followed.name: {
            "all": numbers(reading.estimate),
            "fields": {name: [share, *numbers(own)] for name, (share, own) in reading.fields.items()},
        }
        for followed, reading in result_period(result).readings.items()
    }
    return {"version": _VERSION, "measures": measures}


def stored_period(run: Submission, stored: Any) -> Period:
    """`stored` is what `to_store` gave, or None for a file of release 0.2."""
    values = ((followed, run.measures[name]) for name, followed in _FOLLOWED.items())
    readings = {followed: Reading(value, None) for followed, value in values if value is not None}
    readings[_FOLLOWED[HEADLINE]] = Reading(run.headline, Estimate.of_rate(run.sums))
    try:
        if stored is not None and stored["version"] != _VERSION:
            raise InputError("its trend is of a later version. Upgrade typed-extraction.")
        for name, own in stored["measures"].items() if stored else ():
            estimate = _estimate(*own["all"])
            fields = {field: (float(share), _estimate(*rest)) for field, (share, *rest) in own["fields"].items()}
            readings[_FOLLOWED[name]] = Reading(estimate.value, estimate, fields)
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError('"trend" is not as submit writes it. Write it again with submit.') from None
    return Period(RESULTS, run.measures["cases"], readings, settings_of(run.signature), run.facts.date)


def _estimate(value: float, *margins: list[float]) -> Estimate:
    read = [
        Margin(at, Spread(variance, freedom, documents, rows, bool(is_count)))
        for at, variance, freedom, documents, rows, is_count in margins
    ]
    is_sound = all(0 <= number < math.inf for each in margins for number in each)
    if not (
        is_sound
        and 0 <= value <= 1
        and all(each.value <= 1 and each.spread.documents and each.spread.rows for each in read)
    ):
        raise ValueError
    return Estimate(value, read[0], read[-1])
