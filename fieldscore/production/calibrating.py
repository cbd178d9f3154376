"""From a labelled run to a policy."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from fieldscore.core.base.declarations import takes_options
from fieldscore.core.base.errors import InputError, require, warn
from fieldscore.core.base.gc_tuning import collecting_rarely
from fieldscore.core.base.located import Located
from fieldscore.core.base.options import Options
from fieldscore.core.base.rates import read_rate
from fieldscore.core.base.wording import counted, listed, percent, show, suggest
from fieldscore.core.cases.answering import RunReader
from fieldscore.core.cases.answers import Answers
from fieldscore.core.cases.case import Case
from fieldscore.core.fields.schema import Schema
from fieldscore.core.judging.categorical import Categorical
from fieldscore.core.judging.documents import documents_of
from fieldscore.core.judging.evidence import Codes, Floats, Mask
from fieldscore.core.loading.runs import open_run
from fieldscore.core.matching.rules import RULES, STRICT
from fieldscore.core.stats.acceptance import (
    Acceptance,
    Promise,
    Units,
    check_max_error,
    check_unit,
    find_acceptance,
    on_left_out,
    on_weak_fields,
)
from fieldscore.core.stats.checked import KINDS, NULL, Checked
from fieldscore.core.stats.intervals import check_level_and_seed
from fieldscore.core.stats.threshold_search import Cuts, Search
from fieldscore.outputs import POLICY, check_outputs
from fieldscore.production.batch import check_is_as_answered, check_runs_differ, model_named, repeatable
from fieldscore.production.drift import spreads_of
from fieldscore.production.familiarity import Familiar
from fieldscore.production.fitting import Fitter, influences
from fieldscore.production.labels import Labels
from fieldscore.production.policy import CARRIED, Policy
from fieldscore.production.signals import stated_confidence
from fieldscore.readers import is_file, open_files
from fieldscore.readers.matching import with_matching_read
from fieldscore.readers.originals import DocumentFolder, open_documents
from fieldscore.readers.schemas import load_schemas

_FOLDS = 10
_FEWEST_DOCUMENTS = 10  # That a field must be in for its name to be a signal.
_MOST_FIELDS = 500


@takes_options(Options)
def calibrate(
    predictions: Any,
    references: Any,
    schema: Any = None,
    *,
    max_error: float | str,
    unit: str = "field",
    level: float | str = 0.95,
    also: Iterable[Any] = (),
    out: str | os.PathLike[str] | None = None,
    seed: int = 0,
    documents: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Policy:
    """Learn which answers can skip review, from what is known of them without gold.

    Args:
        predictions: The system's answers to labelled cases, as for `score`.
        references: Those cases, as for `score`. Give them a `state`, so that values can be looked for there.
        schema: As for `score`.
        max_error: The share of what is accepted that may be wrong, such as 0.05 or "5%".
        unit: What is accepted or reviewed: each "field", or each "document" whole.
        level: The confidence with which the error stays within `max_error`.
        also: Other systems' runs on the same cases. Routing then needs theirs too.
        out: Where to save the policy.
        seed: For dealing the documents into folds.
        documents: As for `score`.
        {options}

    Raises:
        InputError: The input needs fixing, or has too few labelled documents for any policy to keep this promise.
    """
    chosen = with_matching_read(Options(**options))
    allowed, certainty = read_rate(max_error), read_rate(level)
    check_max_error(allowed)
    check_level_and_seed(certainty, seed)
    check_unit(unit)
    runs = [predictions, *([also] if is_file(also) else also)]
    check_runs_differ(runs)
    check_outputs([(out, POLICY)], [*runs, references, schema, options.get("matching")])
    require("sklearn", "Calibrating")
    compiled = load_schemas(schema, encoding=chosen.encoding)
    labels = _read(runs, references, compiled, chosen, open_documents(documents, chosen.encoding))
    policy = Policy(
        max_error=float(allowed),
        level=float(certainty),
        unit=unit,
        schema=compiled if isinstance(compiled, Schema) else None if compiled else _inferred(labels.cases),
        options=Options(**{name: getattr(chosen, name) for name in CARRIED}),
        other_runs=len(runs) - 1,
        models=frozenset(labels.models[0]),
        other_models=frozenset(labels.models[1]),
    )
    if len(used := {case.rules.name for case in labels.cases}) == 1:
        policy = replace(policy, options=replace(policy.options, rules=chosen.rules or used.pop()))
    policy = _Calibration(policy, labels).fitted(seed)
    if out is not None:
        policy.save(out)
    return policy


@collecting_rarely()
def _read(runs: list[Any], references: Any, schema: Any, options: Options, folder: DocumentFolder | None) -> Labels:
    if len(runs) > 1 and isinstance(references, Located):  # Each run reads them again.
        references = replace(references, rows=list(references))
    elif len(runs) > 1:
        references = repeatable(references)

    labels = Labels(models=[set(), set()])

    def answered(run: Any, chosen: Options, models: set[str]) -> Iterable[tuple[Case, Answers | str]]:
        reader = RunReader(chosen)
        for case, prediction in open_run(*open_files(run, references, chosen.encoding), schema, chosen):
            check_is_as_answered(prediction)
            models.update(filter(None, [model_named(case, prediction)]))
            yield folder(case) if folder else case, reader.answers(case, prediction)
        reader.warn()

    others = [{case.id: answers for case, answers in answered(run, options, labels.models[1])} for run in runs[1:]]
    for case, answers in answered(runs[0], options, labels.models[0]):
        theirs = [run.get(case.id, "no prediction") for run in others]
        labels.add(case, answers, theirs, RULES[options.rules] if options.rules else case.rules)
    return labels


def _inferred(cases: list[Case]) -> Schema | None:
    """Documents without gold give nothing to infer a schema from, so the policy must bring it."""
    is_shared = all(case.rules is STRICT and case.schema is cases[0].schema for case in cases)
    return cases[0].schema if cases and is_shared else None


class _Calibration:
    def __init__(self, policy: Policy, labels: Labels) -> None:
        self.policy, self.labels, self.answers = policy, labels, labels.answers
        self.case, self.answer, self.wrong, self.weight = (
            np.array([row[at] for row in labels.rows], kind) for at, kind in enumerate((np.intp, np.intp, bool, float))
        )
        self.promise = Promise(policy.max_error, policy.level, policy.unit)
        self.case_of_answer = np.array(labels.case_of_answer, np.intp)
        self.document = _documents(labels.cases, policy.options.cluster)
        self.documents = len(np.unique(self.document[self.case[self.answer >= 0]]))
        self.is_scored = np.array([each.is_scored for each in self.answers], bool)
        paths = [self.answers[row[1]].field.path if row[1] >= 0 else "" for row in labels.rows]
        fields = Categorical.of(paths)
        self.checked = Checked(
            confidence=np.ones(len(paths)),
            wrong=self.wrong,
            is_null=np.array([*(each.signals["form"] == NULL for each in self.answers), False, False])[self.answer],
            weight=self.weight * [row[4].weight if row[4] else 1.0 for row in labels.rows],
            field=fields.codes.astype(np.intp),
            case=self.case,
            document=self.document[self.case],
            field_names=fields.values,
        )
        self.case_weights = np.zeros(len(labels.cases))
        np.maximum.at(self.case_weights, self.case, self.weight)
        self.case_weights[labels.partly_checked] = 0
        if policy.unit == "document" and labels.partly_checked:
            warn(
                f"Left {counted(len(labels.partly_checked), 'case')} out of the threshold, since only some of their "
                "answers were checked, and --unit document asks whether any is wrong."
            )

    def fitted(self, seed: int) -> Policy:
        self._check_enough()
        wrong, weights = self._labels_of_answers()
        named, unlabelled = self._recurring_fields(weights)
        signals = [each.signals for each in self.answers]
        fitter, plain = Fitter(signals, named), replace(self.policy, unlabelled=unlabelled)
        fold = (np.random.default_rng(seed).permutation(self.document.max() + 1) % _FOLDS)[self.document]
        fold = fold[self.case_of_answer]
        held_out = np.full(len(self.answers), np.nan)
        for each in np.unique(fold):
            without = self._trained(plain, fitter, wrong, weights * (fold != each))
            held_out[fold == each] = self._weigh(without, np.flatnonzero(fold == each))
        policy = self._trained(replace(plain, documents=self.documents), fitter, wrong, weights)
        final = self._weigh(policy, np.arange(len(self.answers)))
        found = self._acceptance(held_out)
        final_units = Units(self._with(final), policy.unit, found.weak, self.case_weights)
        carried = {kind: self._carried_over(search, final_units.cuts(kind)) for kind, search in found.searches.items()}
        found = replace(
            found, searches={kind: replace(found.searches[kind], chosen=carried[kind][1]) for kind in KINDS}
        )
        stated = np.array([stated_confidence(each.answer) for each in self.answers], np.float64)
        findings = found.figures() | {
            "left_out": int((found.accepted & found.left_out).sum()),
            "fields_over_target": list(map(asdict, found.weak)),
            "raw_coverage": None if np.isnan(stated).all() else self._acceptance(stated).figures()["coverage"],
            "signals": influences(policy.model, signals),
            "documents": self.documents,
            "fields": len(self.answer),
            "message": self._message(found, unlabelled),
        }
        # Checked answers are mostly doubtful ones, and stand for their batch only by their weights.
        is_sample = any(case.checked is not None for case in self.labels.cases)
        spreads = spreads_of(self.answers, weights.tolist() if is_sample else [1.0] * len(weights))
        return replace(
            policy,
            thresholds={kind: threshold for kind, (threshold, _) in carried.items()},
            weak=frozenset((each.field, kind) for each in found.weak for kind in each.review),
            findings=findings,
            spreads=spreads,
        )

    def _trained(self, policy: Policy, fitter: Fitter, wrong: Mask, weights: Floats) -> Policy:
        """The policy, having learnt from the answers that have a weight."""
        _, first = np.unique(self.case_of_answer[weights > 0], return_index=True)
        documents = [self.answers[at].signals for at in np.flatnonzero(weights > 0)[first].tolist()]
        return replace(policy, model=fitter.fit(wrong, weights), familiar=Familiar.of(documents))

    def _check_enough(self) -> None:
        policy = self.policy
        cuts = Units(self._with(np.ones(len(self.answers))), policy.unit, (), self.case_weights).cuts()
        need = math.log(1 - policy.level) / math.log1p(-policy.max_error)
        have = self.documents if len(cuts.confidence) else 0
        need = max(math.ceil(min(need * have / cuts.documents[-1] if have else need, 1e18)), _FOLDS)
        if have < need:
            raise InputError(
                f"{counted(have, 'labelled document')} with answers cannot show {self.promise}, even with no mistake. "
                f"Label at least {need - have:,} more, or allow more error."
            )

    def _labels_of_answers(self) -> tuple[Mask, Floats]:
        wrong, weights, seen = np.zeros(len(self.answers), bool), np.zeros(len(self.answers)), self.answer >= 0
        wrong[self.answer[seen & self.wrong]] = True
        weights[self.answer[seen]] = self.weight[seen]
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
        """Chances as routing works them out, with NaN for the answers that it never accepts."""
        chances = []
        for each in map(self.answers.__getitem__, which.tolist()):
            each.chance, may_pass = policy.weigh(each)
            chances.append(each.chance if may_pass else np.nan)
        return np.array(chances)

    def _with(self, chances: Floats) -> Checked:
        """The scored fields, each with the chance of the answer that it is accepted or reviewed with."""
        of_rows = np.append(chances, (np.inf, np.nan))[self.answer]  # For UNSEEN and FAILED.
        if self.policy.unit == "document":  # An answer with no label can hold its document back too.
            least = np.full(len(self.labels.cases), np.nan)
            least[self.case_of_answer] = np.inf
            with np.errstate(invalid="ignore"):
                np.minimum.at(least, self.case_of_answer[self.is_scored], chances[self.is_scored])
            of_rows = np.where(np.isposinf(of_rows), np.inf, least[self.case])
        return replace(self.checked, confidence=of_rows)

    def _acceptance(self, chances: Floats) -> Acceptance:
        return find_acceptance(self._with(chances), self.promise, self.case_weights)

    def _carried_over(self, search: Search, final: Cuts) -> tuple[float | None, int | None]:
        """The final model's threshold that accepts no more than the held-out search allowed, and the search's cut.

        The chance itself cannot be carried over. Answers with the same signals differ a little from fold to fold, so
        the search may stop among them, where the final model would accept them all.
        """
        if search.chosen is None:
            return None, None
        allowed = search.cuts.accepted[: search.chosen + 1] * (1 + 1e-9)
        for cut in reversed(range(np.searchsorted(final.accepted, allowed[-1], "right"))):
            if search.bound[at := int(np.searchsorted(allowed, final.accepted[cut]))] <= self.policy.max_error:
                return float(final.confidence[cut]), at
        return None, None

    def _message(self, found: Acceptance, unlabelled: frozenset[str]) -> str:
        reasons = [
            f"All {self.promise.noun(kind)} go to review. {self._remedy(found.searches[kind])}"
            for kind in found.unaccepted_kinds()
        ]
        if not found.accepted.any():
            reasons = reasons or ["No answer is likely enough. Add another run with --also, or allow more error."]
            return " ".join([f"The policy accepts nothing, since no threshold gives {self.promise}.", *reasons])
        coverage = (
            f"The policy accepts {percent(found.figures()['coverage'])} of {self.policy.unit}s, for {self.promise}."
        )
        message = (
            " ".join([coverage, *reasons]) + on_left_out(found.left_out & found.accepted) + on_weak_fields(found.weak)
        )
        audited = (case for case in self.labels.cases if case.checked is not None)
        if not self.labels.counted and any(case.schema.root.has_line_items for case in audited):
            message += " The audit counted no list, so this leaves aside line items that the model left out."
        if unlabelled:
            message += f" Never labelled, and so always reviewed: {listed(sorted(unlabelled))}."
        return message

    def _remedy(self, search: Search) -> str:
        cuts, allowed = search.cuts, self.policy.max_error
        start = len(cuts.confidence) - 1 if search.start is None else search.start
        error, bound = cuts.error[start], search.bound[start]
        seen = f"Among the likeliest {cuts.coverage[start]:.0%}, the error is {error:.2%} and could be {bound:.2%}."
        if error >= allowed:
            return f"{seen} Add another run with --also, or allow more error."
        if bound <= allowed:
            return "The signals do not tell enough answers apart. Add another run with --also, or allow more error."
        more = math.ceil(self.documents * (((bound - error) / (allowed - error)) ** 2 - 1))
        return f"{seen} At that error, about {counted(max(more, 1), 'more labelled document')} would settle it."


def _documents(cases: Sequence[Case], cluster: str | None) -> Codes:
    tags = {str(key): key for case in cases for key in case.tags}
    if cluster is not None and cluster not in tags:
        raise InputError(f"No case has the tag {show(cluster)} for --cluster. {suggest(cluster, tags)}")
    return np.asarray(documents_of(list(cases), None if cluster is None else tags[cluster]).codes, np.intp)
