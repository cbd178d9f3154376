"""Whether a review threshold keeps its promise on documents of unequal size and accuracy.

    python -m benchmarks.threshold_simulation [TRIALS]

Each document has its own chance of a wrong field. A few are mostly wrong, yet confident. A confidence is Beta(9, 1.5)
on right fields and in those documents, and Beta(4, 3) otherwise. The true error at any threshold comes from a formula,
averaged over a large population of documents. Trials are seeded by their number.
"""

import sys
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats

from benchmarks.measuring import report
from fieldscore.core.judging.evidence import Codes, Floats, Mask
from fieldscore.core.stats.acceptance import UNITS
from fieldscore.core.stats.threshold_search import Cuts, search_cuts

SURE, UNSURE = (9, 1.5), (4, 3)
TARGETS = (0.02, 0.05, 0.08, 0.1, 0.15, 0.2, 0.3, 0.5)
_CUTS = np.linspace(0, 0.99, 199)
_POPULATION = 40_000


@dataclass(frozen=True)
class World:
    """Sizes follow Pareto's law from 3 to 3,000 fields. With a `tail` of 0, every power of ten is as common."""

    tail: float = 0.0
    error: float = 0.12  # The mean over ordinary documents.
    bad_share: float = 0.03
    left_out: float = 0.0  # The share of fields that pass at any threshold, and are wrong.
    error_growth: float = 0.0  # A document's error goes with this power of its size.

    def documents(self, random: np.random.Generator, count: int) -> tuple[Codes, Floats, Mask]:
        """Each one's size, its chance of a wrong field, and whether it is confident even then."""
        even = random.random(count)
        spread = (1 - even * (1 - 1000**-self.tail)) ** (-1 / self.tail) if self.tail else 1000**even
        size, bad = np.rint(3 * spread).astype(np.intp), random.random(count) < self.bad_share
        error = random.beta(5 * self.error, 5 * (1 - self.error), count) * (size / 100) ** self.error_growth
        return size, np.where(bad, 0.9, error.clip(0, 1)), bad

    def run(self, random: np.random.Generator, count: int) -> tuple[Floats, Mask, Codes]:
        """Each field's confidence, whether it is wrong, and its document."""
        size, error, bad = self.documents(random, count)
        document = np.arange(count).repeat(size)
        wrong = random.random(len(document)) < error[document]
        confidence, doubted = random.beta(*SURE, len(wrong)), wrong & ~bad[document]
        confidence[doubted] = random.beta(*UNSURE, doubted.sum())
        lost = random.random(len(wrong)) < self.left_out
        return np.where(lost, np.inf, confidence), wrong | lost, document

    @cached_property
    def truth(self) -> dict[str, Floats]:
        """For each unit, the share accepted and the error among those, at each of `_CUTS`."""
        size, error, bad = self.documents(np.random.default_rng(0), _POPULATION)
        fields, documents = [], []
        for sure, unsure in zip(stats.beta.sf(_CUTS, *SURE), stats.beta.sf(_CUTS, *UNSURE), strict=True):
            right = (1 - self.left_out) * (1 - error) * sure
            passes = right + (1 - self.left_out) * error * np.where(bad, sure, unsure) + self.left_out
            fields.append((size @ passes / size.sum(), 1 - size @ right / (size @ passes)))
            documents.append(((passes**size).mean(), 1 - (right**size).sum() / (passes**size).sum()))
        return {"field": np.transpose(fields), "document": np.transpose(documents)}


WORLDS = {
    "sizes even in scale": World(),
    "mostly small": World(tail=1.0),
    "mostly small, accurate": World(tail=1.0, error=0.03, bad_share=0.01),
    "3% left out": World(tail=0.5, left_out=0.03),
    "large ones worse": World(tail=1.0, error_growth=0.3),
}


def outcomes(world: World, count: int, trials: int) -> dict[str, Floats]:
    """For each unit and target: how often the true error exceeds it, and the mean true share accepted."""
    totals = {unit: np.zeros((len(TARGETS), 2)) for unit in UNITS}
    for trial in range(trials):
        confidence, wrong, document = world.run(np.random.default_rng([5, count, trial]), count)
        first = np.flatnonzero(np.diff(document, prepend=-1))
        whole = np.minimum.reduceat(confidence, first), np.logical_or.reduceat(wrong, first), document[first]
        for unit, (sure, *rest) in zip(UNITS, ((confidence, wrong, document), whole), strict=True):
            cuts = Cuts.of(np.floor(sure * 1000) / 1000, *rest)  # Three digits, for fewer cuts to test.
            for at, target in enumerate(TARGETS):
                if (cut := search_cuts(cuts, target).threshold) is not None:
                    share, error = (np.interp(cut, _CUTS, each) for each in world.truth[unit])
                    totals[unit][at] += error > target, share
    return {unit: total / trials for unit, total in totals.items()}


def run(trials: int) -> None:
    for name, world in WORLDS.items():
        for count in (20, 50, 300):
            for unit, found in outcomes(world, count, trials).items():
                worst, accepted = found[:, 0].argmax(), found[TARGETS.index(0.2), 1]
                figure = f"exceeds in {found[worst, 0]:.1%} at {TARGETS[worst]:.0%}; 20% accepts {accepted:.0%}"
                report(f"{name}, {count}, by {unit}", figure, "at most 6%, at the worst target")


if __name__ == "__main__":
    run(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
