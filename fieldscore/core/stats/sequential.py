"""Paired tests for gold whose maker watched the verdict, and may have stopped because of it.

Alpha is split by Bonferroni's inequality. A fifth goes to a test that holds at every look: Robbins's normal mixture
(1970), as an always-valid p-value (Johari and others, 2022). The rest goes to the ordinary test, at ends that were
fixed beforehand.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

from ..labels.sampled import Watched
from .intervals import DIGITS, Interval
from .permutation import PairedTest

_ALONG_THE_WAY = 0.2
_MIXTURE = 20  # In answers. The sequence is narrowest at about twelve times as many.
_STEPS = 200


@dataclass(frozen=True)
class _WatchedTest(PairedTest):
    _plain: PairedTest
    _watched: Watched
    _unseen: float

    def interval(self, alpha: float) -> Interval:
        watched, change = self._watched, self.difference
        own = alpha * _final_share(watched, watched.answers, watched.disputes_left)
        if watched.is_final and not self._unseen:
            return self._plain.interval(own)
        errors = -NormalDist().inv_cdf(own / 2) if watched.is_final else _boundary(watched.answers, alpha)
        return round(change - errors * self.spread, DIGITS), round(change + errors * self.spread, DIGITS)


def allowing_for_looks(test: PairedTest, watched: Watched, unseen: float) -> PairedTest:
    """The test with a p-value and intervals that hold wherever the labelling stopped.

    `unseen` is the spread that the labels cannot show. Without it, a few ties would look like certainty.
    """
    spread, is_unchanged = math.hypot(test.spread, unseen), test.is_unchanged and not unseen
    z = test.difference / spread if spread else 0
    if watched.is_final:
        p_value = math.erfc(abs(z) / math.sqrt(2)) if unseen else test.p_value
        p_value /= _final_share(watched, watched.answers, watched.disputes_left)
    else:
        prior = _MIXTURE / (watched.answers + _MIXTURE)
        p_value = math.exp(-(z**2) * (1 - prior) / 2) / math.sqrt(prior) / _ALONG_THE_WAY
    found = test.difference, min(p_value, 1.0), is_unchanged, spread, test.carriers, test._lowest, test._highest
    return _WatchedTest(*found, test, watched, unseen)


def questions_needed(test: PairedTest, watched: Watched, alpha: float, of_sampling: float) -> int | None:
    """Roughly how many more questions would tell, should the difference hold. None if all the disputes would not.

    `of_sampling` is the part of the variance that asking them all would remove. The rest lies between documents.
    """
    left, asked = watched.disputes_left, max(watched.disputes - watched.disputes_left, 1)
    for more in sorted({math.ceil(left * step / _STEPS) for step in range(1, _STEPS + 1)} - {0}):
        variance = test.spread**2 - of_sampling * (1 - (left - more) / left * asked / (asked + more))
        answers = watched.answers + math.ceil(more * watched.answers / asked)
        at_the_end = -NormalDist().inv_cdf(alpha * _final_share(watched, answers, 0) / 2)
        if test.difference**2 > (_boundary(answers, alpha) if more < left else at_the_end) ** 2 * variance:
            return answers - watched.answers
    return None


def _final_share(watched: Watched, answers: int, disputes_left: int) -> float:
    """A budget that ends before the last dispute makes two ends, since the person may go on."""
    return (1 - _ALONG_THE_WAY) / (2 if disputes_left or answers > watched.planned else 1)


def _boundary(answers: int, alpha: float) -> float:
    """How many standard errors the confidence sequence reaches."""
    prior = _MIXTURE / (max(answers, 1) + _MIXTURE)
    return math.sqrt(-math.log((alpha * _ALONG_THE_WAY) ** 2 * prior) / (1 - prior))
