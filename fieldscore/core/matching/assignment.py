"""One-to-one matching of list items."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Neighbours = Callable[[int, set[int]], Iterator[int]]


def first_fit(gold: Sequence[Any], answer: Sequence[Any], same: Callable[[Any, Any], bool]) -> int:
    """How many pairs are made when each answer item takes the first free gold item that it matches."""
    free = list(gold)
    for item in answer:
        for position, candidate in enumerate(free):
            if same(candidate, item):
                del free[position]
                break
    return len(gold) - len(free)


def match_sorted(gold: Sequence[Any], answer: Sequence[Any], same: Callable[[Any, Any], bool]) -> int:
    """The maximum matching of two sorted lists, where a value matches a range of its neighbours in that order."""
    matched = at_gold = at_answer = 0
    while at_gold < len(gold) and at_answer < len(answer):
        if same(gold[at_gold], answer[at_answer]):
            matched, at_gold, at_answer = matched + 1, at_gold + 1, at_answer + 1
        elif gold[at_gold] < answer[at_answer]:
            at_gold += 1
        else:
            at_answer += 1
    return matched


def maximise(partner: dict[int, int], free: set[int], unmatched: Iterable[int], neighbours: Neighbours) -> None:
    """Grow `partner`, from gold item to answer item, into a maximum matching.

    `neighbours(answer item, among)` yields the gold items in `among` that it matches.
    """
    blocked: set[int] = set()  # Answer items with no free neighbour. `free` only shrinks, so they never gain one.

    def take_free(item: int) -> bool:
        if item not in blocked:
            for found in neighbours(item, free):
                free.remove(found)
                partner[found] = item
                movable.add(found)
                return True
            blocked.add(item)
        return False

    def augment(start: int) -> None:
        """Search breadth first for a chain of partners that can each move on, the last to a free gold item."""
        wanted_by: dict[int, int] = {}
        holds: dict[int, int] = {}
        queue = [start]
        for item in queue:
            reached = []
            for wanted in neighbours(item, movable):
                holder = partner[wanted]
                wanted_by[wanted], holds[holder] = item, wanted
                if take_free(holder):
                    while holder != start:
                        vacated = holds[holder]
                        holder = partner[vacated] = wanted_by[vacated]
                    movable.update(wanted_by)
                    return
                reached.append(wanted)
                queue.append(holder)
            # What a failed search reaches can lie on no later chain, so it stays out.
            movable.difference_update(reached)

    movable = set(partner)
    for start in [item for item in unmatched if not take_free(item)]:
        if free and movable:
            augment(start)


def match_in_order(matches: NDArray[np.bool_]) -> int:
    """The longest common subsequence of two lists, given which items of the one match which of the other."""
    longest = np.zeros(matches.shape[1] + 1, np.int32)
    for row in matches:
        longest[1:] = np.maximum.accumulate(np.maximum(longest[1:], longest[:-1] + row))
    return int(longest[-1])
