"""Applying a policy to a batch of answers that have no gold."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from fieldscore.core.answers.reader import AnswerReader
from fieldscore.core.answers.table import Answers
from fieldscore.core.base.declarations import takes_options
from fieldscore.core.base.errors import InputError, errors_at, warn
from fieldscore.core.base.failures import Failure
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import show
from fieldscore.core.grounding.pages import reading_ahead
from fieldscore.core.inputs.runs import open_run
from fieldscore.core.labels.case import Case
from fieldscore.core.results.gate_checks import GateResults
from fieldscore.core.stats.checked import KINDS
from fieldscore.core.stats.intervals import check_level_and_seed
from fieldscore.documents import DocumentFolder, open_batch
from fieldscore.files import replacing
from fieldscore.outputs import BLANK_REVIEW, ROUTED, check_outputs
from fieldscore.production import routed
from fieldscore.production.batch import (
    FILE_OPTIONS,
    File,
    as_list,
    as_policy,
    check_runs_differ,
    options_of_batch,
    repeatable,
    without_gold,
)
from fieldscore.production.batch_gates import check_batch, read_batch_gates
from fieldscore.production.deciding import check_is_as_answered, model_named, stamp_of
from fieldscore.production.drift import Drift
from fieldscore.production.policy import Policy
from fieldscore.production.review.rows import ReviewRows
from fieldscore.production.review.sheet import in_parts, part_name, write_sheet
from fieldscore.production.routed_case import RoutedCase, is_accepted
from fieldscore.readers import open_files

SAMPLE = 500


@dataclass
class Routing:
    """What `route` did."""

    unit: str
    documents: int = 0
    failed: int = 0  # Documents.
    accepted_documents: int = 0  # Those with nothing to review.
    answers: int = 0
    accepted: int = 0
    to_review: int = 0
    sampled: int = 0  # Rows of the sheet that are for the audit: accepted answers, and counts of line items.
    sheets: list[str] = field(default_factory=list)
    drift: dict[str, float] = field(default_factory=dict)  # The signals that have shifted much, with their indexes.
    lists_shorter_by: float | None = None  # The share of their items that lists lack, if nothing was accepted for it.
    checks: GateResults | None = None  # What the gates found.

    def summary(self) -> dict[str, Any]:
        """Every attribute, JSON-native."""
        return vars(self) | {"checks": None if self.checks is None else self.checks.summary()}

    def _count(self, decided: RoutedCase) -> None:
        answers, accepted = len(decided.scored), sum(map(is_accepted, decided.scored))
        self.documents += 1
        self.failed += decided.has_failed
        self.accepted_documents += not decided.has_failed and accepted == answers
        self.answers += answers
        self.accepted += accepted
        self.to_review += answers - accepted


@takes_options(FILE_OPTIONS)
def route(
    predictions: Any,
    cases: Any,
    policy: Policy | File,
    *,
    out: File,
    review: File | None = None,
    also: Iterable[Any] = (),
    sample: int = SAMPLE,
    seed: int = 0,
    documents: File | None = None,
    gates: Mapping[str, Any] | File | None = None,
    **given: Any,
) -> Routing:
    """Accept the answers that a policy trusts, and put the rest in a sheet for a person.

    Args:
        predictions: As for `score`.
        cases: A folder of documents, or cases that need no gold. Their text is a `state`, or a file in `documents`.
        policy: What `calibrate` returned, or its file.
        out: The predictions to write, in which each answer has its calibrated `confidence`, and `accept`.
        review: The xlsx workbook to write. A long review goes on in `review-2.xlsx` and so on.
        also: The other systems' predictions, if the policy learnt from any.
        sample: How many accepted answers, or documents if those are the policy's unit, to add to the sheet for `audit`.
        seed: Chooses the sample.
        documents: As for `score`.
        gates: `min` or `max` for any of `drift`, `accepted` and `failed`, or a YAML file of that.
        {options}

    Raises:
        InputError: An input needs fixing, or an output would replace a filled-in sheet or another kind of file.
    """
    others = as_list(also)
    inputs = [predictions, cases, policy, gates, *others]
    chosen, limits = as_policy(policy), None if gates is None else read_batch_gates(gates)
    _check_arguments(chosen, review, len(others), sample, seed)
    check_runs_differ([predictions, *others])
    check_outputs([(out, ROUTED), (review, BLANK_REVIEW)], inputs)
    options = options_of_batch(chosen, FILE_OPTIONS, given)
    stamp = stamp_of(chosen, sample if review else 0, int(seed))
    cases, folder = open_batch(cases, documents, options, [*inputs, out, review])
    runs = [predictions, *others]
    if chosen.familiar.mean_items:  # The batch may have to be read again.
        cases, runs = repeatable(cases), list(map(repeatable, runs))
    with ExitStack() as stack:
        scratch = stack.enter_context(replacing(out))

        def write(by: Policy) -> tuple[Routing, ReviewRows, Drift]:
            done, drift = Routing(by.unit), Drift(by)
            waiting = ReviewRows(stack.enter_context(TemporaryFile("w+")), stamp)
            with scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                read = _read(runs, cases, by, options, folder)
                for case, answers, theirs in reading_ahead(read, lambda each: each[0].state):
                    assessed = [] if isinstance(answers, Failure) else by.assess(case, answers, theirs)
                    drift.see(assessed)
                    decided = RoutedCase.of(case, answers, assessed, stamp)
                    file.write(routed.as_line(decided.as_record()))
                    done._count(decided)
                    if review:
                        waiting.add(decided, assessed)
            return done, waiting, drift

        done, waiting, drift = write(chosen)
        if done.accepted and chosen.max_error and (shortfall := drift.lists.shortfall(chosen.max_error)):
            done, waiting, _ = write(replace(chosen, thresholds=dict.fromkeys(KINDS)))
            done.lists_shorter_by = shortfall
            warn(
                f"Nothing was accepted, since these lists have {shortfall:.0%} fewer items than the labelled ones. "
                "Check whether the model is losing rows. If it is not, calibrate again on documents like these."
            )
        if not done.documents:
            raise InputError("There is nothing to route. Give at least one document.")
        if review:
            done.sampled = len(drawn := waiting.sample())
            for number, rows in enumerate(in_parts(itertools.chain(drawn, waiting.rows())), 1):
                name = part_name(Path(review), number)
                check_outputs([(out, ROUTED), (name, BLANK_REVIEW)], inputs)
                write_sheet(rows, stack.enter_context(replacing(name)))
                done.sheets.append(str(name))
    drift.warn()
    done.drift = drift.shifts()
    if limits:
        shares = {"accepted": done.accepted / max(done.answers, 1), "failed": done.failed / done.documents}
        done.checks = check_batch(
            limits, shares | {"drift": max(drift.shifts(0).values(), default=0.0)}, done.documents
        )
    if chosen.threshold is None:
        warn("This policy accepts nothing, so every answer goes to review. Calibrate on more cases.")
    return done


def check_sample(sample: Any) -> None:
    if type(sample) is not int or sample < 0:
        raise InputError(f"The sample must be a whole number, 0 or more, but is {show(sample)}.")


def _check_arguments(policy: Policy, review: File | None, others: int, sample: Any, seed: Any) -> None:
    check_level_and_seed(policy.level, seed)
    check_sample(sample)
    if review is not None and Path(review).suffix.lower() != ".xlsx":
        raise InputError("the review sheet is a workbook. End its name in .xlsx.", at=review)
    policy.check_other_runs(others)


def _read(
    runs: list[Any], cases: Any, policy: Policy, options: Options, folder: DocumentFolder | None
) -> Iterator[tuple[Case, Answers | Failure, list[Answers | Failure]]]:
    cases = repeatable(cases) if len(runs) > 1 else cases
    readers = [AnswerReader(options) for _ in runs]
    opened = (open_files(run, cases, options.encoding) for run in runs)
    streams = [
        open_run(run, without_gold(documents, policy.schema, options), policy.schema, options, needs_gold=False)
        for run, documents in opened
    ]
    for pairs in zip(*streams, strict=True):
        check_is_as_answered(pairs[0][1])
        for at, pair in enumerate(pairs):
            with errors_at(f"case {show(pair[0].id)}"):
                policy.check_model(model_named(*pair), is_other_run=at > 0)
        own, *theirs = (reader.read(case.schema, each) for reader, (case, each) in zip(readers, pairs, strict=True))
        yield folder(pairs[0][0]) if folder else pairs[0][0], own, theirs
    for reader in readers:
        reader.warn()
