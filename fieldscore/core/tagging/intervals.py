"""Intervals for a tagger's measures. The tags of a sentence fail together, so each counts as a document."""

from collections.abc import Mapping

import numpy as np

from ..base.rates import read_rate
from ..judging.evidence import slice_name
from ..stats.intervals import Interval, check_level_and_seed, interval_around
from ..stats.jackknife import spread_of_rate
from ..stats.sums import Sums
from .entities import Entities

# What a gold and a predicted entity each add to the denominator.
RATES = {"precision": (0.0, 1.0), "recall": (1.0, 0.0), "f1": (0.5, 0.5)}


def type_measure(rate: str, kind: str) -> str:
    """The name of one type's rate, such as `entity_f1_type_PER`."""
    return slice_name(f"entity_{rate}", "type", kind)


def sentence_intervals(
    estimates: Mapping[str, float | None],
    lengths: np.ndarray,
    right_tokens: Mapping[str, np.ndarray],
    entities: tuple[Entities, Entities, Entities],
    types: tuple[str, ...],
    level: float,
    seed: int,
) -> dict[str, Interval | None]:
    """The interval of each estimate.

    `right_tokens` has each accuracy's count by sentence. `entities` are the gold, the predicted and the correct ones.
    """
    level = read_rate(level)
    check_level_and_seed(level, seed)
    found: dict[str, Interval | None] = dict.fromkeys(estimates)
    if not lengths.any():
        return found
    sizes = [len(side) for side in entities]
    sentence = np.searchsorted(lengths.cumsum(), np.concatenate([side.first for side in entities]), side="right")
    kind = np.concatenate([side.type for side in entities])

    sums = {name: Sums.of(np.arange(len(lengths)), right, lengths) for name, right in right_tokens.items()}
    correct = np.repeat([0.0, 0.0, 1.0], sizes)
    by_type = np.split(np.argsort(kind, kind="stable"), np.bincount(kind, minlength=len(types)).cumsum()[:-1])
    for rate, weights in RATES.items():
        whole = np.repeat([*weights, 0.0], sizes)
        sums[f"entity_{rate}"] = Sums.of(sentence, correct, whole)
        for name, rows in zip(types, by_type, strict=False):
            sums[type_measure(rate, name)] = Sums.of(sentence[rows], correct[rows], whole[rows])
    sums["macro_entity_f1"] = Sums.of(sentence, correct, np.repeat([*RATES["f1"], 0.0], sizes), kind, types)
    for name, estimate in estimates.items():
        if estimate is not None:
            found[name] = interval_around(estimate, spread_of_rate(sums[name]), level)
    return found
