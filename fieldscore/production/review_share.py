"""A policy that sends a fixed share of answers to review, the likeliest mistakes first, and promises nothing."""

from dataclasses import replace
from typing import Any

import numpy as np

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.wording import counted, percent
from fieldscore.core.judging.evidence import Floats, Mask
from fieldscore.core.stats.checked import KINDS, Checked
from fieldscore.production.learning import FOLDS, Learner
from fieldscore.production.policy import Policy
from fieldscore.production.promise import estimate_error


class ShareLearner(Learner):
    def _check_enough(self) -> None:
        if self.documents < FOLDS:
            have = counted(self.documents, "labelled document")
            raise InputError(f"{have} with answers are too few to hold any out. Label at least {FOLDS}.")

    def _with_thresholds(self, policy: Policy, held_out: Floats, final: Floats, stated: Floats | None) -> Policy:
        found = self._figures(held_out)
        raw = None if stated is None else self._figures(stated)["caught"]
        thresholds: dict[str, float | None] = dict.fromkeys(KINDS, self._threshold(self._units(final)))
        findings = found | {"raw_caught": raw, "message": self._in_words(found)}
        return replace(policy, thresholds=thresholds, findings=findings)

    def _units(self, chances: Floats) -> Checked:
        checked = self._with(chances)
        return checked.by_case()[0] if self.policy.unit == "document" else checked

    def _threshold(self, units: Checked) -> float | None:
        """The highest chance below which lies no more than the share. Equal chances cannot be told apart."""
        answers = units.take(_are_answers(units))
        chances, position = np.unique(np.nan_to_num(answers.confidence, nan=-1, neginf=-1), return_inverse=True)
        weights = np.bincount(position, answers.weight)
        below = (weights.cumsum() - weights) / (weights.sum() or 1)
        possible = chances[chances >= 0]
        within = possible[below[chances >= 0] <= (self.policy.review_share or 0) + 1e-12]
        return float(within[-1]) if len(within) else float(possible[0]) if len(possible) else None

    def _figures(self, chances: Floats) -> dict[str, Any]:
        units = self._units(chances)
        units = units.take(units.weight > 0)
        threshold = self._threshold(units)
        accepted = units.confidence >= (np.inf if threshold is None else threshold)

        def share(marked: Mask, among: Mask) -> tuple[float | None, list[float]]:
            rate, interval = estimate_error(
                marked[among], units.weight[among], units.document[among], self.policy.level
            )
            return rate, list(interval)

        (caught, caught_interval), (error, error_interval) = share(~accepted, units.wrong), share(units.wrong, accepted)
        return {
            "coverage": units.share(accepted, _are_answers(units)),
            "caught": caught,
            "caught_interval": caught_interval,
            "error": error,
            "error_interval": error_interval,
            "error_without_review": units.share(units.wrong, np.ones_like(accepted)),
            "left_out": int((units.is_lost & accepted).sum()) if self.policy.unit == "field" else 0,
        }

    def _in_words(self, found: dict[str, Any]) -> str:
        reviewed, unit = 1 - (found["coverage"] or 0), self.policy.unit
        if found["caught"] is None:
            return "The labelled run has no mistake, so nothing shows which answers to review. Label more documents."
        low, high = map(percent, found["caught_interval"])
        wrong = "mistakes" if unit == "field" else "wrong ones"
        notes = [
            f"On held-out documents, reviewing {percent(reviewed)} of {unit}s catches {percent(found['caught'])} of "
            f"the {wrong} ({self.policy.level * 100:g}% interval {low} to {high})."
        ]
        if found["left_out"]:
            notes += [f"No review catches the {counted(found['left_out'], 'value')} in rows that were left out."]
        if reviewed < (self.policy.review_share or 0) / 2:
            notes += ["The signals do not tell enough answers apart to fill the share. Add another run with --also."]
        return " ".join([*notes, "This policy makes no promise. Use audit to measure its error."])


def _are_answers(units: Checked) -> Mask:
    """False for what gives a reviewer nothing to see, such as a row that was left out."""
    return units.confidence != np.inf
