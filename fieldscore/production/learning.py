"""Fitting a policy to a labelled run, and finding its thresholds on documents that the fit never saw."""

import math
from collections import Counter
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from fieldscore.core.base.errors import Advice, InputError
from fieldscore.core.base.wording import counted, listed, percent
from fieldscore.core.judging.evidence import Codes, Floats, Mask
from fieldscore.core.judging.table import Table
from fieldscore.core.measures.unknown_rows import supposing
from fieldscore.core.results.comparison import sample_note
from fieldscore.core.results.result import Result
from fieldscore.core.stats.acceptance import (
    Acceptance,
    Promise,
    Units,
    find_acceptance,
    on_left_out,
    on_weak_fields,
)
from fieldscore.core.stats.checked import KINDS, Checked
from fieldscore.core.stats.threshold_search import Cuts, Search
from fieldscore.production.drift import spreads_of
from fieldscore.production.familiarity import Familiar
from fieldscore.production.policy import Policy
from fieldscore.production.regression import Fitter, influences
from fieldscore.production.signals import Assessed, stated_confidence

FOLDS = 10
_FEWEST_DOCUMENTS = 10  # That a field must be in for its name to be a signal.
_MOST_FIELDS = 500


class Learner:
    """`assessed` has the answers of each case of the table, as routing would see them."""

    def __init__(self, policy: Policy, table: Table, assessed: list[list[Assessed]]) -> None:
        self.policy = policy
        self.table = supposing(table)  # A skipped answer may be wrong.
        self.answers = [each for own in assessed for each in own]
        self.case_of_answer = np.arange(len(assessed)).repeat([len(own) for own in assessed]).astype(np.intp)
        self.is_scored = np.array([each.is_scored for each in self.answers], bool)
        self.answer_of_row = self._answers_of_rows()
        self.document = table.evidence.documents.codes
        self.documents = len(np.unique(table.document[self.answer_of_row >= 0]))

    @property
    def promise(self) -> Promise:
        assert self.policy.max_error
        return Promise(self.policy.max_error, self.policy.level, self.policy.unit)

    def _answers_of_rows(self) -> Codes:
        """The answer that each scored row is accepted or reviewed with, or -1."""
        cases, table = self.case_of_answer.tolist(), self.table
        position: dict[Any, int] = {
            (case, each.field, each.address.positions): at
            for at, (case, each) in enumerate(zip(cases, self.answers, strict=True))
        }
        found = np.full(len(table), -1, np.intp)
        for row in np.flatnonzero(table.scored).tolist():
            field, item = table.evidence.field_of_row[row], table.evidence.item_of(row)
            # A reviewer comes upon an item that was left out only if its whole list is an answer to review.
            while item is not None and None in item.answer_positions:
                field, item = item.field, item.parent
            found[row] = position.get((int(table.case[row]), field, item.answer_positions if item else ()), -1)
        return found

    def fitted(self, seed: int) -> Policy:
        self._check_enough()
        wrong, weights = self._labels_of_answers()
        named, unlabelled = self._recurring_fields(weights)
        signals = [each.signals for each in self.answers]
        fitter, plain = Fitter(signals, named), replace(self.policy, unlabelled=unlabelled)
        fold = (np.random.default_rng(seed).permutation(self.document.max() + 1) % FOLDS)[self.document]
        fold = fold[self.case_of_answer]
        held_out = np.full(len(self.answers), np.nan)
        for each in np.unique(fold):
            without = self._trained(plain, fitter, wrong, weights * (fold != each))
            held_out[fold == each] = self._weigh(without, np.flatnonzero(fold == each))
        policy = self._trained(replace(plain, documents=self.documents), fitter, wrong, weights)
        final = self._weigh(policy, np.arange(len(self.answers)))
        stated = np.array([stated_confidence(each.answer) for each in self.answers], np.float64)
        policy = self._with_thresholds(policy, held_out, final, None if np.isnan(stated).all() else stated)
        findings = policy.findings | {
            "signals": influences(policy.model, signals),
            "documents": self.documents,
            "fields": int(self.table.scored.sum()),
            "message": " ".join(filter(None, (policy.findings["message"], sample_note(Result(self.table))))),
        }
        # Checked answers are mostly doubtful ones, and stand for their batch only by their weights.
        is_sample = self.table.sample_weight is not None
        spreads = spreads_of(self.answers, weights.tolist() if is_sample else [1.0] * len(weights))
        return replace(policy, findings=findings, spreads=spreads)

    def _with_thresholds(self, policy: Policy, held_out: Floats, final: Floats, stated: Floats | None) -> Policy:
        """Given each answer's chance by a model that never saw it, by the final model, and by its own word."""
        found = self._acceptance(held_out)
        final_units = Units(self._with(final), policy.unit, found.weak)
        carried = {kind: self._carried_over(search, final_units.cuts(kind)) for kind, search in found.searches.items()}
        found = replace(
            found, searches={kind: replace(found.searches[kind], chosen=carried[kind][1]) for kind in KINDS}
        )
        findings = found.figures() | {
            "left_out": int(found.left_out.sum()),
            "fields_over_target": list(map(asdict, found.weak)),
            "raw_coverage": None if stated is None else self._acceptance(stated).figures()["coverage"],
            "message": self._message(found, policy.unlabelled),
        }
        return replace(
            policy,
            thresholds={kind: threshold for kind, (threshold, _) in carried.items()},
            weak=frozenset((each.field, kind) for each in found.weak for kind in each.review),
            findings=findings,
        )

    def _trained(self, policy: Policy, fitter: Fitter, wrong: Mask, weights: Floats) -> Policy:
        """The policy, having learnt from the answers that have a weight."""
        _, first = np.unique(self.case_of_answer[weights > 0], return_index=True)
        documents = [self.answers[at].signals for at in np.flatnonzero(weights > 0)[first].tolist()]
        return replace(policy, model=fitter.fit(wrong, weights), familiar=Familiar.of(documents))

    def _check_enough(self) -> None:
        policy = self.policy
        cuts = Units(self._with(np.ones(len(self.answers))), policy.unit).cuts()
        need = math.log(1 - policy.level) / math.log1p(-self.promise.max_error)
        have = self.documents if len(cuts.confidence) else 0
        need = max(math.ceil(min(need * have / cuts.documents[-1] if have else need, 1e18)), FOLDS)
        if have < need:
            raise InputError(
                f"{counted(have, 'labelled document')} with answers cannot show {self.promise}, even with no mistake. "
                f"Label at least {need - have:,} more, or allow more error. ",
                Advice("For a pilot with no promise, give {review_share:10%} in place of {max_error}."),
            )

    def _labels_of_answers(self) -> tuple[Mask, Floats]:
        """Whether each answer is wrong, and how many it stands for: none, if it has no label."""
        wrong, weights, table = np.zeros(len(self.answers), bool), np.zeros(len(self.answers)), self.table
        seen = self.answer_of_row >= 0
        wrong[self.answer_of_row[seen & ~table.exact]] = True
        weights[self.answer_of_row[seen]] = 1.0 if table.sample_weight is None else table.sample_weight[seen]
        return wrong, weights

    def _recurring_fields(self, weights: Floats) -> tuple[set[str], frozenset[str]]:
        """Those with labels enough to be told apart, and those with none."""
        paths = [each.field.path for each in self.answers]
        pairs = list(zip(paths, self.document[self.case_of_answer].tolist(), strict=True))
        answered = Counter(path for path, _ in {pairs[at] for at in np.flatnonzero(self.is_scored)})
        labelled = Counter(path for path, _ in {pairs[at] for at in np.flatnonzero(weights)})
        common = sorted(labelled, key=lambda path: (-labelled[path], path))[:_MOST_FIELDS]
        never = (path for path, count in answered.items() if count >= _FEWEST_DOCUMENTS and path not in labelled)
        return {path for path in common if labelled[path] >= _FEWEST_DOCUMENTS}, frozenset(never)

    def _weigh(self, policy: Policy, which: Codes) -> Floats:
        """Chances as routing works them out, with minus infinity for the answers that it never accepts."""
        chances = []
        for each in map(self.answers.__getitem__, which.tolist()):
            each.chance, obstacle = policy.weigh(each)
            chances.append(-np.inf if obstacle else each.chance)
        return np.array(chances)

    def _with(self, chances: Floats) -> Checked:
        """The scored fields, each with the chance of the answer that it is accepted or reviewed with."""
        of_rows = np.append(chances, np.nan)[self.answer_of_row]
        if self.policy.unit == "document":  # An answer with no label can hold its document back too.
            least = np.full(len(self.document), np.inf)
            np.fmin.at(least, self.case_of_answer[self.is_scored], chances[self.is_scored])
            of_rows = np.minimum(of_rows, least[self.table.case])
        return Checked.of(self.table, of_rows)

    def _acceptance(self, chances: Floats) -> Acceptance:
        return find_acceptance(self._with(chances), self.promise)

    def _carried_over(self, search: Search, final: Cuts) -> tuple[float | None, int | None]:
        """The final model's threshold that accepts no more than the held-out search allowed, and the search's cut.

        The chance itself cannot be carried over. Answers with the same signals differ a little from fold to fold, so
        the search may stop among them, where the final model would accept them all.
        """
        if search.chosen is None:
            return None, None
        allowed = search.cuts.accepted[: search.chosen + 1] * (1 + 1e-9)
        for cut in reversed(range(np.searchsorted(final.accepted, allowed[-1], "right"))):
            if search.bound[at := int(np.searchsorted(allowed, final.accepted[cut]))] <= self.promise.max_error:
                return float(final.confidence[cut]), at
        return None, None

    def _message(self, found: Acceptance, unlabelled: frozenset[str]) -> str:
        reasons = [
            f"All {self.promise.noun(kind)} go to review. {self._remedy(found.searches[kind])}"
            for kind in found.unaccepted_kinds()
        ]
        if not found.accepted.any():
            reasons = reasons or ["No answer is likely enough. Add another run with --also, or allow more error."]
            pilot = "For a pilot with no promise, use --review-share."
            return " ".join([f"The policy accepts nothing, since no threshold gives {self.promise}.", *reasons, pilot])
        coverage = (
            f"The policy accepts {percent(found.figures()['coverage'])} of {self.policy.unit}s, for {self.promise}."
        )
        message = " ".join([coverage, *reasons]) + on_left_out(found.left_out) + on_weak_fields(found.weak)
        sampled = [
            case.sampling for case in self.table.evidence.cases if case.sampling and case.schema.root.has_line_items
        ]
        if sampled and not any(each.counts for each in sampled):
            message += " The audit counted no list, so this leaves aside line items that the model left out."
        if unlabelled:
            message += f" Never labelled, and so always reviewed: {listed(sorted(unlabelled))}."
        return message

    def _remedy(self, search: Search) -> str:
        cuts, allowed = search.cuts, self.promise.max_error
        start = len(cuts.confidence) - 1 if search.start is None else search.start
        error, bound = cuts.error[start], search.bound[start]
        seen = f"Among the likeliest {cuts.coverage[start]:.0%}, the error is {error:.2%} and could be {bound:.2%}."
        if error >= allowed:
            return f"{seen} Add another run with --also, or allow more error."
        if bound <= allowed:
            return "The signals do not tell enough answers apart. Add another run with --also, or allow more error."
        more = math.ceil(self.documents * (((bound - error) / (allowed - error)) ** 2 - 1))
        return f"{seen} At that error, about {counted(max(more, 1), 'more labelled document')} would settle it."
