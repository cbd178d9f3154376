"""The audit's sample. It follows from the seed and from each answer's place, so an audit can draw it again."""

import heapq
import math
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from fieldscore.core.answers.table import AnswerRow
from fieldscore.core.labels.case import Case
from fieldscore.core.stats.checked import KINDS, NULL, VALUE
from fieldscore.production.routed import COUNT_FIELD, RoutedCase, digest, is_accepted

Kept = TypeVar("Kept")
COUNTS = "count"  # The stratum of lists' lengths, which alone show the line items that a model left out.
_ANSWERS_FOR_A_COUNT = 5  # Counting a list takes a person longer than checking an answer.


class Stratum(NamedTuple, Generic[Kept]):
    population: int
    drawn: list[Kept]  # In random order, so that whoever stops halfway has still checked a random sample.


class _Reservoir(Generic[Kept]):
    """Keeps the `size` entries with the lowest random numbers, and nothing of the others."""

    def __init__(self, size: int) -> None:
        self.size, self.population = size, 0
        self._heap: list[tuple[int, int, Kept]] = []

    def add(self, number: int, rows: list[AnswerRow], keep: Callable[[list[AnswerRow]], Kept]) -> None:
        self.population += 1
        if len(self._heap) < self.size:
            heapq.heappush(self._heap, (-number, self.population, keep(rows)))
        elif self._heap and number < -self._heap[0][0]:
            heapq.heapreplace(self._heap, (-number, self.population, keep(rows)))

    def lowest(self) -> list[tuple[int, Kept]]:
        return [(-number, kept) for number, _, kept in sorted(self._heap, reverse=True)]


class Sample(Generic[Kept]):
    """A stratified sample: as many accepted values as nulls, where there are enough, and some lists to count."""

    def __init__(self, stamp: dict[str, Any]) -> None:
        """`stamp` is that of the routed file."""
        self._unit, self._size, self._seed = stamp["unit"], stamp["sample"], stamp["seed"]
        self._is_stratified, size = stamp["version"] > 1, self._size
        self._reservoirs: dict[str, _Reservoir[Kept]] = {kind: _Reservoir(size) for kind in KINDS}
        self._reservoirs[COUNTS] = _Reservoir(math.ceil(size / _ANSWERS_FOR_A_COUNT))

    def add(self, routed: RoutedCase, keep: Callable[[list[AnswerRow]], Kept]) -> None:
        """`keep` says what to keep of the answers that are drawn together. A document is drawn with its counts."""
        accepted = list(filter(is_accepted, routed.scored))
        if self._unit == "field":
            for row in (*accepted, *routed.counts):
                stratum = COUNTS if row.field is COUNT_FIELD else kind_of([row])
                self._reservoirs[stratum].add(self._number(routed.case, routed.name(row)), [row], keep)
        elif accepted:
            self._reservoirs[kind_of(accepted)].add(self._number(routed.case, ""), [*accepted, *routed.counts], keep)

    def _number(self, case: Case, path: str) -> int:
        return int.from_bytes(digest(self._seed, case.id, path))

    def strata(self) -> dict[str, Stratum[Kept]]:
        lowest = {name: each.lowest() for name, each in self._reservoirs.items()}
        turns = sorted(
            (at if self._is_stratified else 0, number, kind)
            for kind in KINDS
            for at, (number, _) in enumerate(lowest[kind])
        )
        sizes = {kind: sum(turn[2] == kind for turn in turns[: self._size]) for kind in KINDS}
        return {
            name: Stratum(each.population, [kept for _, kept in lowest[name][: sizes.get(name)]])
            for name, each in self._reservoirs.items()
        }

    def in_order(self) -> list[Kept]:
        """All strata, evenly mixed."""
        strata = [each.drawn for each in self.strata().values()]
        places = [((at + 1) / len(drawn), kept) for drawn in strata for at, kept in enumerate(drawn)]
        return [kept for _, kept in sorted(places, key=lambda place: place[0])]


def kind_of(rows: list[AnswerRow]) -> str:
    return NULL if all(row.answer.value is None for row in rows) else VALUE
