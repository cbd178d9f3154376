"""False alarms and power of the two-sample test and of `trend`, on documents as unequal as real ones.

    python -m benchmarks.unpaired [TRIALS]

Documents are those of `unequal_simulation`. Trials work on their counts, which is all that `score` hands on.
"""

import sys
from collections.abc import Sequence

import numpy as np
from scipy import special

from benchmarks.measuring import report
from benchmarks.unequal_simulation import ALPHA, World
from fieldscore.core.stats.sums import Sums
from fieldscore.core.stats.two_sample import Estimate, TwoSampleTest
from fieldscore.trends.audits import audit_period
from fieldscore.trends.following import follow
from fieldscore.trends.period import RESULTS, Followed, Period, Reading

TAILS = ("equal", "log-uniform", "Pareto", "large are worse")
COUNTS = ((5, 5), (8, 300), (20, 20), (20, 300), (50, 50), (50, 1000), (300, 300))
WEEKS = {
    "2 weeks of 20 and 300": (20, 300),
    "12 weeks of 8 to 300": (300, 8, 50, 20, 150, 300) * 2,
    "12 weeks of 300": (300,) * 12,
}
DROP = -0.8  # In log odds: from about 88% right to 79%.
_MEASURES = [Followed(name, name, "", "higher") for name in "abcd"]


def sample(random: np.random.Generator, tail: str, documents: int, gain: float = 0) -> Estimate:
    """With "large are worse", a document of 3,000 fields has about four times the odds of error of one of 3."""
    if tail in ("log-uniform", "Pareto"):
        sizes, right = World(documents, tail).draw(random, (gain,))
    else:
        sizes = np.full(documents, 10) if tail == "equal" else World(documents, "Pareto").draw(random, ())[0]
        ease = 2.4 + gain - 0.2 * np.log(sizes / 10)
        right = random.binomial(sizes, special.expit(random.normal(ease, 1)))
    return Estimate.of_rate(Sums.of(np.arange(documents), right, sizes))


def called_different(tail: str, counts: tuple[int, int], gain: float, trials: int) -> float:
    random = np.random.default_rng([7, *counts])
    pairs = ((sample(random, tail, counts[1], gain), sample(random, tail, counts[0])) for _ in range(trials))
    return float(np.mean([TwoSampleTest(*pair).rejects(ALPHA) for pair in pairs]))


def _week(random: np.random.Generator, tail: str, documents: int, gain: float) -> Period:
    """The measures are independent, which is hardest on the correction. Only the first can change."""
    estimates = [sample(random, tail, documents, gain if at == 0 else 0) for at in range(len(_MEASURES))]
    readings = {measure: Reading(each.value, each) for measure, each in zip(_MEASURES, estimates, strict=True)}
    return Period(RESULTS, documents, readings)


def _audit(random: np.random.Generator, tail: str, documents: int, gain: float) -> Period:
    own = sample(random, tail, documents, gain)
    low, high = own.interval(1 - ALPHA)
    errors = {"error": 1 - own.value, "interval": [1 - high, 1 - low], "value_error": None, "null_error": None}
    return audit_period({"level": 1 - ALPHA, "unit": "field", "documents": documents, "checked": documents, **errors})


def alarms(tail: str, weeks: Sequence[int], gain: float, trials: int, *, of_audits: bool = False) -> float:
    """The share of trends with any change marked or, with a `gain` from halfway on, with that change marked."""
    random, found, half = np.random.default_rng([8, *weeks]), [], len(weeks) // 2
    for _ in range(trials):
        draw = _audit if of_audits else _week
        periods = [(f"{at:02}", draw(random, tail, count, gain if at >= half else 0)) for at, count in enumerate(weeks)]
        changes = follow(periods, 1 - ALPHA).changes
        real = [each for each in changes if each.verdict == "worse" and int(each.since) < half <= int(each.date)]
        found.append(bool(real if gain else changes))
    return float(np.mean(found))


def main() -> None:
    trials = int(sys.argv[1]) if sys.argv[1:] else 2000
    target = "at most 6% false"
    for tail in TAILS:
        for counts in COUNTS:
            false, power = (called_different(tail, counts, gain, trials) for gain in (0, DROP))
            report(f"{tail}, {counts[0]} and {counts[1]}", f"{false:.1%} false, {power:.1%} found", target)
        for name, weeks in WEEKS.items():
            false, power = alarms(tail, weeks, 0, trials // 4), alarms(tail, weeks, DROP, trials // 10)
            report(f"{tail}, {name}", f"{false:.1%} false, {power:.1%} found", target)
        false, power = (alarms(tail, (20, 300, 50, 300), gain, trials // 10, of_audits=True) for gain in (0, DROP))
        report(f"{tail}, 4 audits of 20 to 300", f"{false:.1%} false, {power:.1%} found", target)


if __name__ == "__main__":
    main()
