"""Each measure over time, and its changes beyond noise."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from fieldscore.core.base.wording import counted, percent
from fieldscore.core.stats.two_sample import TwoSampleTest
from fieldscore.trends.period import RESULTS, Fields, Followed, Period, Reading

_FIELDS_NAMED = 5
_Dated = tuple[str, int | None, Reading]  # With its number of documents.


@dataclass(frozen=True)
class Point:
    date: str
    value: float
    low: float | None
    high: float | None
    documents: int | None


@dataclass(frozen=True)
class Series:
    """One measure over time."""

    source: str  # "results", "routed" or "audits".
    measure: str
    title: str
    meaning: str
    points: list[Point]


@dataclass(frozen=True)
class Change:
    """A change beyond noise, from the period `since` to that of `date`. Its interval and p allow for every test."""

    source: str
    measure: str
    date: str
    since: str
    baseline: float
    value: float
    difference: float
    low: float
    high: float
    p_value: float
    verdict: str  # "better", "worse", or "changed" for a measure that has no better side.
    fields: list[dict[str, Any]]  # Those that moved the same way beyond noise. The first moved the measure most.
    sentence: str


@dataclass(frozen=True, repr=False)
class Trend:
    """What `trend` returns."""

    series: list[Series]
    changes: list[Change]  # In order of time.
    level: float
    notes: list[str]

    @property
    def sentence(self) -> str:
        """The conclusion in plain words."""
        if not any(sum(point.low is not None for point in each.points) > 1 for each in self.series):
            return "Nothing to compare yet: no measure has two dates."
        dates = sorted({point.date for each in self.series for point in each.points})
        found = counted(len(self.changes), "change") if self.changes else "No change"
        return f"{found} beyond noise from {dates[0]} to {dates[-1]}."

    def summary(self) -> dict[str, Any]:
        """Every attribute, JSON-native."""
        return {"sentence": self.sentence, **asdict(self)}

    def __repr__(self) -> str:
        return f"Trend({self.sentence!r})"


def follow(periods: list[tuple[str, Period]], level: float) -> Trend:
    """The trend of periods that are in order of time. Alpha is shared among all its tests (Bonferroni)."""
    readings: dict[tuple[str, Followed], list[_Dated]] = defaultdict(list)
    for date, period in sorted(periods, key=lambda each: each[1].source):
        for followed, reading in period.readings.items():
            readings[period.source, followed].append((date, period.documents, reading))
    tested = {key: [each for each in own if each[2].estimate] for key, own in readings.items()}
    tests = sum(max(2 * len(own) - 3, 0) for own in tested.values())
    changes = [change for key, own in tested.items() for change in _changes(*key, own, 1 - level, tests)]
    series = [
        Series(source, followed.name, followed.title, followed.meaning, [_point(*each, level) for each in own])
        for (source, followed), own in readings.items()
    ]
    return Trend(series, sorted(changes, key=lambda each: each.date), level, list(_notes(series)))


def _point(date: str, documents: int | None, reading: Reading, level: float) -> Point:
    low, high = reading.estimate.interval(level) if reading.estimate else (None, None)
    return Point(date, reading.value, low, high, documents)


def _changes(source: str, followed: Followed, readings: list[_Dated], alpha: float, tests: int) -> Iterator[Change]:
    """Test each period against the one before, for a step, and against the first since the last change, for a drift."""
    start = 0
    for at, (date, _, new) in enumerate(readings[1:], 1):
        for since, _, old in (readings[each] for each in dict.fromkeys((at - 1, start))):
            assert new.estimate and old.estimate
            if (test := TwoSampleTest(new.estimate, old.estimate)).rejects(alpha / tests):
                way = "higher" if test.difference > 0 else "lower"
                verdict = "changed" if not followed.better else "better" if way == followed.better else "worse"
                fields = _carriers(new.fields, old.fields, test.difference, alpha)
                sentence = (
                    f"{followed.title} {'rose' if way == 'higher' else 'fell'} from {percent(old.value)} on {since} "
                    f"to {percent(new.value)} on {date}{_in_words(fields)}."
                )
                low, high = test.interval(alpha / tests)
                figures = old.value, new.value, test.difference, low, high, min(test.p_value * tests, 1.0)
                yield Change(source, followed.name, date, since, *figures, verdict, fields, sentence)
                start = at
                break


def _carriers(new: Fields, old: Fields, difference: float, alpha: float) -> list[dict[str, Any]]:
    """The fields that moved the way of `difference` beyond noise, allowing for their number."""
    tests = {name: TwoSampleTest(new[name][1], old[name][1]) for name in sorted(new.keys() & old.keys())}
    moved = [name for name, test in tests.items() if test.difference * difference > 0]
    moved = [name for name in moved if tests[name].rejects(alpha / len(tests))]
    moved.sort(key=lambda name: -abs(tests[name].difference) * (new[name][0] + old[name][0]))
    return [{"field": name, "baseline": old[name][1].value, "value": new[name][1].value} for name in moved]


def _in_words(fields: list[dict[str, Any]]) -> str:
    named = [f"{each['field']} ({percent(each['baseline'])} to {percent(each['value'])})" for each in fields]
    more = f" and {len(named) - _FIELDS_NAMED} more" if len(named) > _FIELDS_NAMED else ""
    return f", in {', '.join(named[:_FIELDS_NAMED])}{more}" if named else ""


def _notes(series: list[Series]) -> Iterator[str]:
    if any(point.low is None for each in series for point in each.points):
        yield "A figure with no interval is from an older result, and is not tested. Write that again with submit."
    failed = (each for each in series if (each.source, each.measure) == (RESULTS, "failed"))
    if any(point.value for each in failed for point in each.points):
        yield "In results, failed cases count at their worst, as they do in gates."
