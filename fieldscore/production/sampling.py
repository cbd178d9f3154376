"""The audit's sample. It follows from the seed and from each answer's place, so an audit can draw it again."""

import heapq
import itertools
import math
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from fieldscore.core.answers.table import AnswerRow
from fieldscore.core.stats.checked import KINDS, NULL, VALUE
from fieldscore.production.routed_case import COUNT_FIELD, RoutedCase, digest, is_accepted

Kept = TypeVar("Kept")
COUNTS = "count"  # The stratum of lists' lengths, which alone show the line items that a model left out.
_ANSWERS_FOR_A_COUNT = 5  # Counting a list takes a person longer than checking an answer.
# Entries that are put in order of document together. Ordering the whole sample would show someone who stops early
# only a few documents, and intervals go by documents.
_ROUND = 100


class Stratum(NamedTuple, Generic[Kept]):
    population: int
    drawn: list[Kept]  # In the sheet's order, in which whoever stops halfway has still checked a random sample.


class _Entry(NamedTuple, Generic[Kept]):
    number: int  # Random.
    position: int  # In the batch.
    document: str
    stratum: str
    kept: Kept


class _Reservoir(Generic[Kept]):
    """Keeps the `size` entries with the lowest random numbers, and nothing of the others."""

    def __init__(self, size: int) -> None:
        self.size, self.population = size, 0
        self._heap: list[tuple[int, _Entry[Kept]]] = []

    def takes(self, number: int) -> bool:
        """Count one more of the population, and say whether to `add` it."""
        self.population += 1
        return len(self._heap) < self.size or bool(self._heap and number < -self._heap[0][0])

    def add(self, entry: _Entry[Kept]) -> None:
        push = heapq.heappush if len(self._heap) < self.size else heapq.heapreplace
        push(self._heap, (-entry.number, entry))

    def lowest(self) -> list[_Entry[Kept]]:
        return [entry for _, entry in sorted(self._heap, reverse=True)]


class Sample(Generic[Kept]):
    """A stratified sample: as many accepted values as nulls, where there are enough, and some lists to count."""

    def __init__(self, stamp: dict[str, Any]) -> None:
        """`stamp` is that of the routed file."""
        self._unit, self._size, self._seed = stamp["unit"], stamp["sample"], stamp["seed"]
        self._version, self._positions = stamp["version"], itertools.count()
        self._reservoirs: dict[str, _Reservoir[Kept]] = {kind: _Reservoir(self._size) for kind in KINDS}
        self._reservoirs[COUNTS] = _Reservoir(math.ceil(self._size / _ANSWERS_FOR_A_COUNT))

    def add(self, routed: RoutedCase, keep: Callable[[list[AnswerRow]], Kept]) -> None:
        """`keep` says what to keep of the answers that are drawn together. A document is drawn with its counts."""

        def offer(stratum: str, name: str, rows: list[AnswerRow]) -> None:
            number, reservoir = int.from_bytes(digest(self._seed, routed.case.id, name)), self._reservoirs[stratum]
            if reservoir.takes(number):
                reservoir.add(_Entry(number, next(self._positions), routed.case.id, stratum, keep(rows)))

        accepted = list(filter(is_accepted, routed.scored))
        if self._unit == "field":
            for row in (*accepted, *routed.counts):
                offer(COUNTS if row.field is COUNT_FIELD else kind_of([row]), routed.name(row), [row])
        elif accepted:
            offer(kind_of(accepted), "", [*accepted, *routed.counts])

    def strata(self) -> dict[str, Stratum[Kept]]:
        entries = self._entries()
        return {
            name: Stratum(each.population, [entry.kept for entry in entries if entry.stratum == name])
            for name, each in self._reservoirs.items()
        }

    def in_order(self) -> list[Kept]:
        return [entry.kept for entry in self._entries()]

    def _entries(self) -> list[_Entry[Kept]]:
        """The sample in the sheet's order: all strata evenly mixed, and then each round by document."""
        lowest = {name: each.lowest() for name, each in self._reservoirs.items()}
        turns = sorted(
            (at if self._version > 1 else 0, entry.number, kind)
            for kind in KINDS
            for at, entry in enumerate(lowest[kind])
        )
        for kind in KINDS:
            del lowest[kind][sum(turn[2] == kind for turn in turns[: self._size]) :]
        places = [((at + 1) / len(drawn), entry) for drawn in lowest.values() for at, entry in enumerate(drawn)]
        mixed = [entry for _, entry in sorted(places, key=lambda place: place[0])]
        if self._version == 1:
            return mixed
        return [entry for at in range(0, len(mixed), _ROUND) for entry in _by_document(mixed[at : at + _ROUND])]


def _by_document(entries: list[_Entry[Kept]]) -> list[_Entry[Kept]]:
    """The entries with each document's together, as a circle that is opened at a random entry.

    Every entry is then as likely to be at any position, as in Lahiri's circular systematic sampling. Starting at a
    document's first entry would favour the documents that have few, for someone who stops early.
    """
    turn = {document: at for at, document in enumerate(dict.fromkeys(entry.document for entry in entries))}
    circle = sorted(entries, key=lambda entry: (turn[entry.document], entry.position))
    start = int.from_bytes(digest([entry.number for entry in entries])) % len(circle)
    return circle[start:] + circle[:start]


def kind_of(rows: list[AnswerRow]) -> str:
    return NULL if all(row.answer.value is None for row in rows) else VALUE
