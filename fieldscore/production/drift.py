"""Whether a batch's answers still look like those that a policy learnt from."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from fieldscore.core.base.errors import warn
from fieldscore.production.familiarity import ListLengths
from fieldscore.production.signals import Assessed

if TYPE_CHECKING:
    from fieldscore.production.policy import Policy

_NUMBERS = ("chance", "confidence", "p_null", "length", "agreement")
_CATEGORIES = ("form", "type", "grounded", "false_citation")
_LARGE_SHIFT = 0.25  # The usual reading of the index.
_FALSE_ALARMS = 0.001  # For each signal.


@dataclass(frozen=True)
class Spread:
    """How a signal fell into bins. The last bin is for what is unknown, or none of the `levels`."""

    edges: list[float]
    levels: list[str]
    shares: list[float]

    def bin(self, value: Any) -> int:
        if self.edges and value is not None:
            return bisect_right(self.edges, value)
        return self.levels.index(value) if value in self.levels else len(self.shares) - 1


def _value(each: Assessed, name: str) -> Any:
    return each.chance if name == "chance" else each.signals[name]


def spreads_of(answers: Sequence[Assessed], weights: Sequence[float]) -> dict[str, Spread]:
    spreads = {}
    for name in (*_NUMBERS, *_CATEGORIES):
        values = [_value(each, name) for each in answers]
        if not (known := [value for value in values if value is not None]):
            continue
        edges = np.unique(np.quantile(known, (0.2, 0.4, 0.6, 0.8))).tolist() if name in _NUMBERS else []
        levels = [] if edges else sorted(set(known))
        empty = Spread(edges, levels, [0.0] * (len(edges) + bool(edges) + len(levels) + 1))
        counts = np.bincount(list(map(empty.bin, values)), weights, len(empty.shares))
        spreads[name] = Spread(edges, levels, (counts / counts.sum()).tolist())
    return spreads


class Drift:
    """The population stability index of each signal, in constant memory."""

    def __init__(self, policy: "Policy") -> None:
        self._spreads, self._labelled, self._documents = policy.spreads, policy.documents, 0
        self._counts = {name: [0] * len(spread.shares) for name, spread in policy.spreads.items()}

        self.lists = ListLengths(policy.familiar)

    def see(self, assessed: Sequence[Assessed]) -> None:
        """One case's answers."""
        self._documents += bool(assessed)
        if assessed:
            self.lists.see(assessed[0].signals)
        for name, spread in self._spreads.items():
            counts = self._counts[name]
            for each in assessed:
                counts[spread.bin(_value(each, name))] += 1

    def shifts(self, least: float = _LARGE_SHIFT) -> dict[str, float]:
        """The indexes that are above `least`, and more than chance would give with so few documents.

        By chance the index is (1/n + 1/m) times a chi-square (Yurdakul and Naranjo, Journal of Risk Model
        Validation 14, 2020). Here n and m count documents, since a document's answers move together.
        """
        shifts: dict[str, float] = {}
        for name, counts in self._counts.items() if self._documents else ():
            before = _smoothed(self._spreads[name].shares, self._labelled)
            now = _smoothed(counts, self._documents)
            index = float(((now - before) * np.log(now / before)).sum())
            noise = (1 / self._labelled + 1 / self._documents) * _chi_square_quantile(len(counts) - 1)
            if index > max(least, noise):
                shifts[name] = index
        return dict(sorted(shifts.items(), key=lambda pair: -pair[1]))

    def warn(self) -> None:
        if shifts := self.shifts():
            named = ", ".join(f"{index:.2f} for {name}" for name, index in shifts.items())
            warn(
                "These answers no longer look like those that the policy learnt from, so its bound may not hold: the "
                f"population stability index is {named}, where {_LARGE_SHIFT} is a large shift. "
                "Audit this batch, and calibrate again."
            )


def _smoothed(counts: Sequence[float], documents: int) -> Any:
    """Shares, with half a document more in each bin, since an empty one would make the index infinite."""
    return (np.divide(counts, sum(counts)) * documents + 0.5) / (documents + len(counts) / 2)


def _chi_square_quantile(freedom: int) -> float:
    """By Wilson and Hilferty's cube."""
    spread = 2 / (9 * freedom)
    return freedom * (1 - spread + NormalDist().inv_cdf(1 - _FALSE_ALARMS) * math.sqrt(spread)) ** 3
