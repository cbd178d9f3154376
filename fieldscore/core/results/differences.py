"""One measure's difference between two systems, with failed cases allowed for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..judging.evidence import Evidence, Mask
from ..judging.table import Table
from ..measures.measure import Measure
from ..measures.unknown_rows import worst_and_best
from ..measures.worst_case import at_worst, without_invented_items
from ..stats.intervals import DIGITS
from ..stats.permutation import PairedTest, paired_test, value_of
from ..stats.sequential import allowing_for_looks
from ..stats.two_sample import Estimate, TwoSampleTest
from .unasked import unseen_spread

BETTER, WORSE, TOO_CLOSE, UNCHANGED, UNDEFINED = "better", "worse", "too close to call", "unchanged", "undefined"


@dataclass(frozen=True)
class Difference:
    """`value - baseline` for one measure. The difference, interval and p-value are None if either is undefined."""

    value: float | None
    baseline: float | None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    verdict: str = UNDEFINED  # Or "better", "worse", "too close to call", or "unchanged" if no document differs.


@dataclass(frozen=True)
class Tested:
    """A difference's uncorrected tests: the plain one, and then those with one side's failed cases at their worst."""

    measure: Measure
    value: float | None
    baseline: float | None
    tests: Sequence[PairedTest | TwoSampleTest]
    alpha: float

    @property
    def tests_agree(self) -> bool:
        first = round(self.tests[0].difference, DIGITS)
        return all(first * round(test.difference, DIGITS) > 0 for test in self.tests)

    @property
    def p_value(self) -> float:
        """The largest of the tests' p-values, or 1 if they disagree in sign: an intersection-union test."""
        return max(test.p_value for test in self.tests) if self.tests and self.tests_agree else 1.0

    def corrected(self, factor: float = 1.0) -> Difference:
        """With the p-value multiplied by `factor`, and the interval widened to agree."""
        if not self.tests:
            return Difference(self.value, self.baseline)
        change, widest = self.tests[0].difference, self.measure.range[1] - self.measure.range[0]
        ends = [end for test in self.tests for end in test.interval(self.alpha / factor)]
        low, high = (None if np.isinf(end) else end for end in (max(min(ends), -widest), min(max(ends), widest)))
        p_value = min(1.0, self.p_value * factor)
        if round(p_value - self.alpha, DIGITS) < 0:
            verdict = BETTER if change * self.measure.sign > 0 else WORSE
        else:
            verdict = UNCHANGED if all(test.is_unchanged for test in self.tests) else TOO_CLOSE
        return Difference(self.value, self.baseline, change, low, high, p_value, verdict)


@dataclass(frozen=True)
class Tester:
    """Tests slices of two runs on the same cases."""

    ours: Evidence
    theirs: Evidence
    level: float
    seed: int

    def test(self, measure: Measure, ours: Table, theirs: Table) -> Tested:
        """Test a difference. A gain must hold with the cases that only the gaining system failed at their worst."""
        readings = [(ours, theirs)]
        (our_own, their_own), (ours_there, theirs_here) = (self.ours.failed, self.theirs.failed), self._failed_across
        if (alone := our_own & ~theirs_here).any():
            readings.append((at_worst(measure, ours, alone), without_invented_items(theirs, ours_there & ~their_own)))
        if (alone := their_own & ~ours_there).any():
            readings.append((without_invented_items(ours, theirs_here & ~our_own), at_worst(measure, theirs, alone)))
        return self._tested(measure, list(dict.fromkeys([*readings, *self._extremes(measure, ours, theirs)])))

    def test_at_worst(self, measure: Measure, ours: Table, theirs: Table) -> Tested:
        """Test a difference with every failed case of either system at its worst, as gates do."""
        theirs = at_worst(measure, without_invented_items(theirs, self._failed_across[0]), self.theirs.failed)
        return self._tested(measure, [self._extremes(measure, at_worst(measure, ours, self.ours.failed), theirs)[0]])

    def _extremes(self, measure: Measure, ours: Table, theirs: Table) -> list[tuple[Table, Table]]:
        return _either_way(measure, ours, theirs)

    def _tested(self, measure: Measure, readings: list[tuple[Table, Table]]) -> Tested:
        alpha = round(1 - self.level, DIGITS)
        tests = [paired_test(measure, *tables, alpha, self.seed) for tables in readings]
        if (watched := self.ours.watched) and measure.needs_labels and tests[0]:
            unseen = unseen_spread(measure, *readings[0], watched, tests[0])
            tests = [test and allowing_for_looks(test, watched, unseen) for test in tests]
        value, baseline = (value_of(measure, table) for table in readings[0])
        return Tested(measure, value, baseline, list(filter(None, tests)) if tests[0] else [], alpha)

    @cached_property
    def _failed_across(self) -> tuple[Mask, Mask]:
        """The cases that each failed, in the other's order."""

        def across(source: Evidence, target: Evidence) -> Mask:
            failed = {source.cases[at].id for at in np.flatnonzero(source.failed)}
            return np.array([case.id in failed for case in target.cases], bool) if failed else source.failed

        return across(self.ours, self.theirs), across(self.theirs, self.ours)


@dataclass(frozen=True)
class UnpairedTester(Tester):
    """Tests slices of two runs on different cases. No failure or unlabelled answer of one is also the other's."""

    def _tested(self, measure: Measure, readings: list[tuple[Table, Table]]) -> Tested:
        estimates = {table: Estimate.of(measure, table) for table in {each for pair in readings for each in pair}}
        pairs = [(estimates[ours], estimates[theirs]) for ours, theirs in readings]
        tests = [TwoSampleTest(ours, theirs) for ours, theirs in pairs if ours and theirs] if all(pairs[0]) else []
        value, baseline = (value_of(measure, table) for table in readings[0])
        return Tested(measure, value, baseline, tests, round(1 - self.level, DIGITS))

    def _extremes(self, measure: Measure, ours: Table, theirs: Table) -> list[tuple[Table, Table]]:
        (our_worst, our_best), (their_worst, their_best) = (worst_and_best(measure, each) for each in (ours, theirs))
        return [(our_worst, their_best), (our_best, their_worst)]

    @cached_property
    def _failed_across(self) -> tuple[Mask, Mask]:
        return np.zeros_like(self.theirs.failed), np.zeros_like(self.ours.failed)


def _answers(table: Table, rows: Mask) -> dict[int, tuple[str, str, str]]:
    """The case, address and answer of these rows, by position."""
    evidence = table.evidence
    return {
        at: (evidence.cases[table.case[at]].id, str(evidence.address(row)), repr(evidence.answers[row]))
        for at, row in zip(np.flatnonzero(rows).tolist(), table.row[rows].tolist(), strict=True)
    }


def _either_way(measure: Measure, ours: Table, theirs: Table) -> list[tuple[Table, Table]]:
    """Both extremes for the unlabelled rows on which the runs differ: all against us, and then all for us."""
    if ours.evidence.sample is None:
        return [(ours, theirs)]
    answers = [_answers(each, each.unknown) for each in (ours, theirs)]
    shared = set(answers[0].values()) & set(answers[1].values())
    (our_worst, our_best), (their_worst, their_best) = (
        worst_and_best(measure, table, np.isin(np.arange(len(table)), [at for at in own if own[at] not in shared]))
        for table, own in zip((ours, theirs), answers, strict=True)
    )
    return [(our_worst, their_best), (our_best, their_worst)]
