"""The chance that an answer is right: an additive logistic model, with one part for nulls and one for values."""

import math
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

OTHER = ""  # The level of a signal that is not known, and of a field that is too rare to be named.


@dataclass(frozen=True)
class Curve:
    """What a number adds to the log odds: straight between the knots, and flat beyond them."""

    knots: list[float]
    effects: list[float]
    unknown: float | None  # For an answer that lacks the number. None if every labelled one had it.

    def at(self, number: float | None) -> float | None:
        if number is None:
            return self.unknown
        knots, effects = self.knots, self.effects
        above = bisect_right(knots, number)
        if above == 0 or above == len(knots):
            return effects[above and -1]
        share = (number - knots[above - 1]) / (knots[above] - knots[above - 1])
        return effects[above - 1] + share * (effects[above] - effects[above - 1])


@dataclass(frozen=True)
class Part:
    base: float
    curves: dict[str, Curve]
    levels: dict[str, dict[str, float]]

    def chance(self, signals: dict[str, Any], named_fields: Collection[str]) -> tuple[float, bool]:
        """The chance that an answer is right, and whether any labelled answer was like it."""
        total, is_familiar = self.base, True
        for name, curve in self.curves.items():
            if (effect := curve.at(signals[name])) is None:
                is_familiar = False
            else:
                total += effect
        for name, effects in self.levels.items():
            effect = effects.get(signals[name] or OTHER)
            if effect is None and name == "field" and signals[name] not in named_fields:
                effect = effects.get(OTHER)
            if effect is None:
                is_familiar = False
            else:
                total += effect
        return 0.5 + math.tanh(total / 2) / 2, is_familiar

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Part":
        curves = {}
        for name, each in stored["curves"].items():
            knots, effects = zip(*zip(map(float, each["knots"]), map(float, each["effects"]), strict=True), strict=True)
            unknown = None if each["unknown"] is None else float(each["unknown"])
            curves[name] = Curve(list(knots), list(effects), unknown)
        levels = {name: {key: float(each[key]) for key in each} for name, each in stored["levels"].items()}
        return cls(float(stored["base"]), curves, levels)
