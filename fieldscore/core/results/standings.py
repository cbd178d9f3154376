"""Any number of systems on the same cases."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any

from ..base.errors import InputError
from ..base.rates import read_rate
from ..matching.rules import MIXED
from ..measures.accuracy import HEADLINE
from ..measures.worst_case import at_worst
from ..stats.intervals import check_level_and_seed, json_ends
from .comparison import Comparison, carriers_note, check_comparable, failure_note, sample_note, unpaired_note
from .differences import BETTER, WORSE
from .names import resolve, title_of
from .result import Result

if TYPE_CHECKING:
    from .suspects import Suspect


@dataclass(frozen=True, eq=False, repr=False)
class Standings:
    """What `rank` returns."""

    results: dict[str, Result]  # Best first.
    comparisons: list[Comparison]  # Every pair, with the one that was given earlier as the baseline.
    measure: str
    level: float
    _seed: int

    def beats(self, name: str) -> list[str]:
        """The systems that this one is better than, beyond noise."""
        verdict = {pair.names: pair.verdict for pair in self.comparisons if name in pair.names}.get
        return [other for other in self.results if verdict((name, other)) == BETTER or verdict((other, name)) == WORSE]

    @cached_property
    def frontier(self) -> list[str]:
        """The systems that no other beats on both `measure` and cost, best first. Empty unless two have a cost."""
        sign = self.comparisons[0]._resolve(self.measure)[0].sign
        known = (
            (name, _at_worst(result, self.measure), result["cost_per_1000"]) for name, result in self.results.items()
        )
        merits = {name: (sign * score, -cost) for name, score, cost in known if score is not None and cost is not None}
        return [
            name
            for name, own in merits.items()
            if len(merits) > 1
            and not any(rival != own and all(map(operator.ge, rival, own)) for rival in merits.values())
        ]

    @cached_property
    def _suspects(self) -> "list[Suspect]":
        from .suspects import find_suspects

        if self.comparisons[0].unpaired:
            return []
        tables = {name: self.results[name]._table for name in sorted(self.results)}
        rules = next(iter(tables.values())).rules
        return find_suspects(tables, None if rules is MIXED else rules)

    @property
    def suspect_gold(self) -> list[dict[str, Any]]:
        """Gold that most systems contradict with one answer, or that the document lacks while it has an answer.

        Each has `id`, `address`, `field`, `gold`, `answer`, the `runs` that give it, and `why`. The likeliest is first.
        """
        return [each.record() for each in self._suspects]

    @property
    def sentence(self) -> str:
        """The conclusion in plain words."""
        if len(self.comparisons) == 1:
            return self.comparisons[0].sentence
        best, *others = self.results
        rivals = [name for name in others if name not in self.beats(best)]
        if not rivals:
            return f"{best} is better than each of the other {len(others)} systems on {title_of(self.measure)}."
        return next(pair.sentence for pair in self.comparisons if set(pair.names) == {best, rivals[0]})

    @property
    def notes(self) -> list[str]:
        """What a reader of the figures should know."""
        failures = (failure_note(name, result) for name, result in self.results.items())
        leaders = next(pair for pair in self.comparisons if set(pair.names) == set(list(self.results)[:2]))
        about_gold = unpaired_note(leaders), sample_note(leaders._result)
        return list(filter(None, (*about_gold, *failures, carriers_note(leaders), self._frontier_note)))

    @property
    def _frontier_note(self) -> str | None:
        if not (names := self.frontier):
            return None
        unpriced = [name for name, result in self.results.items() if result["cost_per_1000"] is None]
        note = f"No other system beats these on both {title_of(self.measure)} and cost: {', '.join(names)}."
        return f"{note} There is no cost for {', '.join(unpriced)}." if unpriced else note

    def summary(self) -> dict[str, Any]:
        """JSON-native: the systems, best first, with their measures and intervals, and every pair's comparison."""
        return {
            "measure": self.measure,
            "level": self.level,
            "sentence": self.sentence,
            "notes": self.notes,
            "systems": [self._system(name, result) for name, result in self.results.items()],
            "comparisons": [pair.summary() for pair in self.comparisons],
            "suspect_gold": self.suspect_gold,
        }

    def _system(self, name: str, result: Result) -> dict[str, Any]:
        intervals = result.intervals(level=self.level, seed=self._seed)
        return {
            "name": name,
            "beats": self.beats(name),
            "on_frontier": name in self.frontier,
            "summary": result.summary(),
            "intervals": {measure: json_ends(interval) for measure, interval in intervals.items()},
        }

    def __repr__(self) -> str:
        return f"Standings({self.sentence!r})"


def _at_worst(result: Result, name: str) -> float | None:
    """A measure with failed cases at their worst, so that failing the hard cases cannot raise a system's rank."""
    measure, table = resolve(result._table, name)
    return measure(at_worst(measure, table, table.evidence.failed))


def rank(
    results: Mapping[str, Result],
    *,
    measure: str = HEADLINE,
    level: float = 0.95,
    seed: int = 0,
    unpaired: bool = False,
) -> Standings:
    """Order named results by a measure and compare every pair, with p-values corrected for their number (Holm).

    With `unpaired`, each has its own documents, as for `compare`.

    Raises:
        InputError: They were not all scored under the same rules or, unless `unpaired`, on the same cases and gold.
    """
    level = read_rate(level)
    check_level_and_seed(level, seed)
    if not isinstance(results, Mapping) or len(results) < 2:
        raise InputError('Ranking needs two or more named results, as in {"old": old, "new": new}.')
    first, *others = results
    for name in others:
        check_comparable(results[name], results[first], (name, first), unpaired)
    pairs: list[Comparison] = []
    for baseline, name in combinations(results, 2):
        pairs.append(
            Comparison(results[name], results[baseline], (name, baseline), measure, float(level), seed, unpaired, pairs)
        )
    sign = -pairs[0]._resolve(measure)[0].sign
    values = {name: _at_worst(result, measure) for name, result in results.items()}
    order = sorted(results, key=lambda name: (values[name] is None, sign * (values[name] or 0)))
    return Standings({name: results[name] for name in order}, pairs, measure, float(level), seed)
