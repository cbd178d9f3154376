"""Two systems on the same cases, or unpaired, each on its own."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np

from ..base.errors import Advice, InputError
from ..base.rates import read_rate
from ..base.wording import counted, listed, show
from ..judging.table import Table
from ..measures.accuracy import HEADLINE
from ..measures.measure import Measure, system_measures
from ..stats.intervals import check_level_and_seed
from ..stats.multiple_tests import holm_factors
from ..stats.permutation import PairedTest
from ..stats.sequential import questions_needed
from .cause_costs import costs_of_causes
from .changes import fixed_fields, fixed_rows
from .differences import TOO_CLOSE, UNCHANGED, Difference, Tested, Tester, UnpairedTester
from .names import meaning_of, sliced, title_of
from .result import Result
from .slice_changes import moved_slices

_POWER = 0.8  # The customary chance of finding a real difference that a sample is sized for.
_AT_WORST = "Hallucination and miss leave those out, but verdicts count them at their worst."
_OF_THE_CASES = ("missing:", "limit:", "gold:")  # These parts of a signature say which cases, and not how to score.
OTHER_DOCUMENTS = Advice("To compare different documents, {add unpaired}.")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` returns. Index it with a measure or slice for a `Difference`; only that one is computed."""

    _result: Result
    _baseline: Result
    names: tuple[str, str]  # Of the system, and of its baseline.
    measure: str
    level: float
    _seed: int
    unpaired: bool = False
    _every_pair: list["Comparison"] = field(default_factory=list)  # Where several systems are ranked.
    _known: dict[str, Tested] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Difference:
        return self._tested(name).corrected(self._factor(name))

    __iter__ = None  # Without this, Python would iterate by indexing with 0, 1, 2.

    def differences(self, names: Iterable[str] | None = None) -> dict[str, Difference]:
        """The differences for several measures or slices. By default, for every measure that depends on the system."""
        names = system_measures() if names is None else [names] if isinstance(names, str) else names
        return {name: self[name] for name in names}

    @cached_property
    def _tester(self) -> Tester:
        kind = UnpairedTester if self.unpaired else Tester
        return kind(self._result._table.evidence, self._baseline._table.evidence, self.level, self._seed)

    def _tested(self, name: str) -> Tested:
        if name not in self._known:
            self._known[name] = self._tester.test(*self._resolve(name))
        return self._known[name]

    def _factor(self, name: str) -> float:
        """Holm's factor for this pair's p-value, which allows for the same test on every other pair."""
        tested = {pair: each.p_value for pair in self._every_pair if (each := pair._tested(name)).tests}
        return dict(zip(tested, holm_factors(list(tested.values())), strict=True)).get(self, 1.0)

    @property
    def _pairs(self) -> int:
        return len(self._every_pair) or 1

    def _resolve(self, name: str) -> tuple[Measure, Table, Table]:
        """A name's measure and each system's rows. A slice that only one system has is empty for the other."""
        try:
            measure, conditions = meaning_of(name, self._result._table)
        except KeyError:
            measure, conditions = meaning_of(name, self._baseline._table)
        if measure.better is None:
            raise InputError(f"{show(name)} is no measure of a system, so it cannot be compared. Try {HEADLINE}.")
        if column := next(filter(self._is_tagged_otherwise, conditions), None):
            raise InputError(
                f"{show(name)} cannot be compared: the two results' cases differ in their tag {show(column)}. "
                + ("Give both that tag." if self.unpaired else "Score both on the same cases.")
            )
        return measure, sliced(self._result._table, conditions), sliced(self._baseline._table, conditions)

    def _is_tagged_otherwise(self, column: str) -> bool:
        """Whether the two results' cases differ in this tag. The fingerprint does not cover tags."""
        if self.unpaired:
            return column not in self._result.columns or column not in self._baseline.columns
        ours, theirs = (each._table.evidence.tagged(column) for each in (self._result, self._baseline))
        return ours != theirs

    def _at_worst(self, name: str) -> Difference:
        return self._tester.test_at_worst(*self._resolve(name)).corrected()

    @cached_property
    def verdict(self) -> str:
        """By `measure`: "better", "worse", "too close to call", "unchanged", or "undefined" if the measure is."""
        return self[self.measure].verdict

    @property
    def _failures_decide(self) -> bool:
        """Whether failed cases, at their worst, would turn the difference round. More cases would not help."""
        tested = self._tested(self.measure)
        return len(tested.tests) > 1 and not tested.tests_agree

    @property
    def _paired_tests(self) -> list[PairedTest]:
        return [test for test in self._tested(self.measure).tests if isinstance(test, PairedTest)]

    @property
    def more_cases(self) -> int | None:
        """If too close to call: roughly how many more cases would tell, should the difference hold."""
        found = self[self.measure]
        if found.verdict != TOO_CLOSE or not found.difference or abs(found.difference) < 1e-9 or self._failures_decide:
            return None
        if self.unpaired:
            return None  # The baseline's noise would remain.
        if self._result._table.evidence.watched:
            return None  # Its noise is also the sample's. See `more_questions`.
        needed = sum(map(NormalDist().inv_cdf, (1 - (1 - self.level) / 2 / self._pairs, _POWER)))
        cases = int(np.count_nonzero(self._resolve(self.measure)[1].first_of_case))
        times = (needed * self._paired_tests[0].spread / found.difference) ** 2
        more = math.ceil(cases * max(times - 1, 0.25))
        return round(more, 2 - len(str(more)))

    @property
    def carried_by(self) -> dict[str, float]:
        """If up to three documents account for half of the movement in the difference's direction, each one's share."""
        names, tests = self._result._table.evidence.documents.values, self._paired_tests
        return {names[at]: share for at, share in tests[0].carriers} if tests and tests[0].difference else {}

    @property
    def sentence(self) -> str:
        """The conclusion in plain words."""
        (name, baseline), found, title = self.names, self[self.measure], title_of(self.measure)
        if found.difference is None:
            return f"No verdict: {title} is undefined for {name if found.value is None else baseline}."
        if found.verdict == UNCHANGED:
            return f"Unchanged: {name} and {baseline} have the same {title} on every document."
        measure = self._tested(self.measure).measure
        if found.verdict != TOO_CLOSE:
            # "Better" or "worse" gives the direction, so the amount and its interval are told along it.
            sign = 1 if found.difference > 0 else -1
            amount, least, most = (
                measure.written_change(each and each * sign).replace("−", "-").removeprefix("+")
                for each in (found.difference, *(found.low, found.high)[::sign])
            )
            return (
                f"{name} is {amount}{measure.change_unit} {found.verdict} than {baseline} on {title}: "
                f"{self.level * 100:g}% interval {least} to {most}, {spell_p(found.p_value)}."
            )
        change, low, high = (
            measure.written_change(each).replace("−", "-") for each in (found.difference, found.low, found.high)
        )
        interval = f"{self.level * 100:g}% interval {low} to {high}, {spell_p(found.p_value)}"
        figures = f"{title} differs by {change}{measure.change_unit} ({interval})"
        close = f"Too close to call between {name} and {baseline}: {figures}"
        if self._failures_decide:
            is_unknown = self._result._table.unknown.any() or (self.unpaired and self._baseline._table.unknown.any())
            cause = "skipped questions" if is_unknown else "failed cases"
            return f"{close}, but {cause} could explain that."
        if self._result._table.evidence.watched and measure.needs_labels and not self.unpaired:
            if questions := more_questions(self):
                return f"{close}. If that holds, about {counted(questions, 'more question')} would tell."
            if len(self._tested(self.measure).tests) > 1 and self._result._table.unknown.any():
                return f"{close}. To tell, settle the skipped questions, or label more documents."
            if self._result._table.evidence.watched.disputes_left:
                return f"{close}. If that holds, even every dispute may not tell, and more documents are needed."
            return f"{close}. To tell, more documents are needed."
        more = self.more_cases
        return (
            f"{close}." if more is None else f"{close}. If that holds, about {counted(more, 'more case')} would tell."
        )

    @cached_property
    def moved(self) -> dict[str, Difference]:
        """The slices whose `exact` fell beyond noise, then the largest other drops and gains, by name."""
        columns = [
            column for column in self._result.columns if column != "cause" and not self._is_tagged_otherwise(column)
        ]
        return moved_slices(self._tester, self._result._table, self._baseline._table, columns, self._pairs)

    @cached_property
    def causes(self) -> dict[str, dict[str, float]]:
        """The share of the headline that each cause costs the `baseline`, and its `value` for the system."""
        new, old = (
            {cause.value: float(own.costs.sum()) for cause, own in costs_of_causes(each._table).items()}
            for each in (self._result, self._baseline)
        )
        changes = {cause: abs(new.get(cause, 0) - old.get(cause, 0)) for cause in old | new}
        ranked = sorted(changes, key=changes.__getitem__, reverse=True)
        return {cause: {"baseline": old.get(cause, 0.0), "value": new.get(cause, 0.0)} for cause in ranked}

    @cached_property
    def fixed(self) -> list[dict[str, Any]]:
        """The baseline's mistakes that the system does not make. Empty if unpaired."""
        if self.unpaired:
            return []
        return [_change(old, old, new) for old, new in fixed_fields(self._baseline._table, self._result._table)]

    @cached_property
    def broken(self) -> list[dict[str, Any]]:
        """The system's mistakes that the baseline does not make. Empty if unpaired."""
        if self.unpaired:
            return []
        return [_change(new, old, new) for new, old in fixed_fields(self._result._table, self._baseline._table)]

    def summary(self) -> dict[str, Any]:
        """JSON-native: the verdict, every measure's difference, the slices that moved and the counts of changes."""
        measures = self.differences(dict.fromkeys((*system_measures(), self.measure)))
        return {
            "system": self.names[0],
            "baseline": self.names[1],
            "measure": self.measure,
            "unpaired": self.unpaired,
            "verdict": self.verdict,
            "more_cases": self.more_cases,
            "sentence": self.sentence,
            "differences": {name: asdict(found) for name, found in measures.items()},
            "moved": {name: asdict(found) for name, found in self.moved.items()},
            "causes": self.causes,
            "carried_by": self.carried_by,
            **dict(zip(("fixed", "broken"), (None, None) if self.unpaired else count_changes(self), strict=True)),
        }

    def __repr__(self) -> str:
        return f"Comparison({self.sentence!r})"


def count_changes(comparison: Comparison) -> tuple[int, int]:
    """How many fields were fixed and how many broken, without listing them."""
    new, old = comparison._result._table, comparison._baseline._table
    return len(fixed_rows(old, new)[0]), len(fixed_rows(new, old)[0])


def more_questions(comparison: Comparison) -> int | None:
    """If too close to call on gold from `label`: roughly how many more questions would tell, if any number would."""
    table, tested = comparison._result._table, comparison._tested(comparison.measure)
    watched = table.evidence.watched
    if not (watched and watched.disputes_left and comparison.verdict == TOO_CLOSE and tested.tests_agree):
        return None
    test = min(comparison._paired_tests, key=lambda each: abs(each.difference))
    unasked = watched.disputes_left / watched.disputes
    variance = test.spread**2
    if table.sample_weight is not None:  # What the fields of a document share does not shrink.
        label = 1 / max(1 - unasked, 1 / watched.disputes) / table.sample_weight[table.scored].sum()
        variance = min(variance, (sum(count_changes(comparison)) + 1) * label**2)
    more = questions_needed(test, watched, tested.alpha / comparison._pairs, variance * unasked)
    return more and round(more, 2 - len(str(more)))


def carriers_note(comparison: Comparison) -> str | None:
    if not (shares := comparison.carried_by):
        return None
    is_gain = (comparison[comparison.measure].difference or 0) * comparison._tested(comparison.measure).measure.sign > 0
    return (
        f"Of all that {comparison.names[0]} {'gained' if is_gain else 'lost'} against {comparison.names[1]} in "
        f"{title_of(comparison.measure)}, {sum(shares.values()):.0%} is in {counted(len(shares), 'document')}: "
        f"{listed(shares)}."
    )


def compare(
    result: Result,
    baseline: Result,
    *,
    names: tuple[str, str] = ("the system", "the baseline"),
    measure: str = HEADLINE,
    level: float = 0.95,
    seed: int = 0,
    unpaired: bool = False,
) -> Comparison:
    """Compare a system with a baseline, case by case. `measure` decides the verdict.

    With `unpaired`, each has its own documents, such as two weeks', and the test is a two-sample one.

    Raises:
        InputError: The two were not scored under the same rules or, unless `unpaired`, on the same cases and gold.
    """
    level = read_rate(level)
    check_level_and_seed(level, seed)
    check_comparable(result, baseline, names, unpaired)
    comparison = Comparison(result, baseline, names, measure, float(level), seed, unpaired)
    comparison._resolve(measure)
    return comparison


def settings_of(signature: str) -> str:
    """The part of a signature that says how cases were scored, whichever they were."""
    rules, *options = (part for part in signature.split("|") if not part.startswith(_OF_THE_CASES))
    return "|".join((rules, *sorted(options)))


def check_comparable(result: Result, baseline: Result, names: tuple[str, str], unpaired: bool) -> None:
    for each in (result, baseline):
        if not isinstance(each, Result):
            raise InputError(f"Only results can be compared, not {show(each)}. Call fieldscore.score first.")
    cannot = f"Cannot compare {names[0]} with {names[1]}"
    settings = [
        settings_of("|".join((f"rules:{each._table.rules.name}", *each._options))) for each in (result, baseline)
    ]
    if settings[0] != settings[1]:
        raise InputError(f"{cannot}: one has {settings[0]}, the other {settings[1]}. Score alike.")
    if unpaired:
        return
    ours, theirs = (each._table.evidence.digest_by_id() for each in (result, baseline))
    if lone := sorted(ours.keys() ^ theirs.keys()):
        raise InputError(
            f"{cannot}: only one of them covers {listed(lone)}. Score both on the same cases. ", OTHER_DOCUMENTS
        )
    if changed := sorted(id for id, digest in ours.items() if digest != theirs[id]):
        raise InputError(
            f"{cannot}: the family, schema or gold differs in {listed(changed)}. Score both on the same cases. ",
            OTHER_DOCUMENTS,
        )
    if not _group_alike(result, baseline):
        raise InputError(f"{cannot}: they differ in which cases are one document. Score both on the same cases.")


def _group_alike(*results: Result) -> bool:
    evidences = [each._table.evidence for each in results]
    ours, theirs = (
        (each.documents.values, dict(zip((case.id for case in each.cases), each.documents.codes.tolist(), strict=True)))
        for each in evidences
    )
    return ours == theirs


def failure_note(name: str, result: Result) -> str | None:
    """A note that verdicts count failed cases at their worst, if there are any."""
    if not (share := result["failed"]):
        return None
    return f"Failed cases hold {share * 100:.3g}% of the fields of {name}. {_AT_WORST}"


def unpaired_note(comparison: Comparison) -> str | None:
    """A note that the documents differ, and that their families do, if so."""
    if not comparison.unpaired:
        return None
    ours, theirs = (each._table.tally("family").keys() for each in (comparison._result, comparison._baseline))
    note = "Unpaired: each has its own documents, so a change may come from the documents as well as from the system."
    return f"{note} Only one has cases of {listed(sorted(ours ^ theirs))}." if ours != theirs else note


def sample_note(result: Result) -> str | None:
    """A note that the figures are estimates, if the gold is from `label` and is not complete."""
    evidence = result._table.evidence
    if not (watched := evidence.watched) or not (evidence.sample or watched.disputes_left):
        return None
    return f"These are estimates for all the documents, from {counted(watched.answers, 'label')}."


def spell_p(p_value: float | None) -> str:
    return "no p-value" if p_value is None else "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def _change(mistake: dict[str, Any], before: dict[str, Any] | None, after: dict[str, Any] | None) -> dict[str, Any]:
    """One fixed or broken field. For an invented line item, the other system's answer and outcome are None."""
    return {
        **{key: mistake[key] for key in ("id", "family", "field", "address", "gold")},
        **{f"baseline_{key}": before and before[key] for key in ("answer", "outcome")},
        **{key: after and after[key] for key in ("answer", "outcome")},
    }
