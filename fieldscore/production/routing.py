"""Applying a policy to a batch of answers that have no gold."""

import itertools
import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from fieldscore.core.base.errors import InputError, errors_at, warn
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import clip, show
from fieldscore.core.cases.answering import RunReader
from fieldscore.core.cases.answers import Answers
from fieldscore.core.cases.case import Case
from fieldscore.core.fields.field import Field
from fieldscore.core.grounding.document import Document
from fieldscore.core.loading.runs import open_run
from fieldscore.core.stats.checked import KINDS
from fieldscore.core.stats.intervals import check_level_and_seed
from fieldscore.files import replacing
from fieldscore.outputs import BLANK_REVIEW, ROUTED, check_outputs
from fieldscore.production import routed
from fieldscore.production.batch import (
    File,
    as_list,
    as_policy,
    check_is_as_answered,
    check_runs_differ,
    model_named,
    options_of_batch,
    repeatable,
    without_gold,
)
from fieldscore.production.drift import Drift
from fieldscore.production.policy import Policy
from fieldscore.production.review_sheet import FAILED, ReviewRow, cell_safe, in_parts, part_name, shown, write_sheet
from fieldscore.production.routed import Slot
from fieldscore.production.sampling import Sample
from fieldscore.production.signals import Assessed, Positions
from fieldscore.readers import open_files
from fieldscore.readers.originals import open_documents

SAMPLE = 500
_PASSAGES = 3  # Of a list's items.
_OPENING = 1_000  # Characters of a document in which the answer has no place.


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

    def summary(self) -> dict[str, Any]:
        """Every attribute, JSON-native."""
        return asdict(self)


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
    id_column: str | None = None,
    encoding: str | Iterable[str] | None = None,
    documents: File | None = None,
) -> Routing:
    """Accept the answers that a policy trusts, and put the rest in a sheet for a person.

    Args:
        predictions: As for `score`.
        cases: They need no gold. The text is each one's `state`, or its file in `documents`.
        policy: What `calibrate` returned, or its file.
        out: The predictions to write, in which each answer has its calibrated `confidence`, and `accept`.
        review: The xlsx workbook to write. A long review goes on in `review-2.xlsx` and so on.
        also: The other systems' predictions, if the policy learnt from any.
        sample: How many accepted answers, or documents if those are the policy's unit, to add to the sheet for `audit`.
        seed: Chooses the sample.
        id_column: As for `score`.
        encoding: As for `score`.
        documents: As for `score`.

    Raises:
        InputError: An input needs fixing, or an output would replace a filled-in sheet or another kind of file.
    """
    others = as_list(also)
    inputs = [predictions, cases, policy, *others]
    chosen = as_policy(policy)
    _check_arguments(chosen, review, len(others), sample, seed)
    check_runs_differ([predictions, *others])
    check_outputs([(out, ROUTED), (review, BLANK_REVIEW)], inputs)
    options = options_of_batch(chosen, id_column=id_column, encoding=encoding)
    stamp = {"version": routed.VERSION, "sample": sample if review else 0, "seed": int(seed)}
    stamp |= {name: getattr(chosen, name) for name in routed.PROMISE}
    folder = open_documents(documents, options.encoding)
    runs = [predictions, *others]
    if chosen.familiar.mean_items:  # The batch may have to be read again.
        cases, runs = repeatable(cases), list(map(repeatable, runs))
    with ExitStack() as stack:
        scratch = stack.enter_context(replacing(out))

        def write(by: Policy) -> tuple[Routing, _Review, Drift]:
            done, drift = Routing(by.unit), Drift(by)
            waiting = _Review(stack.enter_context(TemporaryFile("w+")), by.unit, sample, int(seed))
            with scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                for case, answers, theirs in _read(runs, cases, by, options):
                    case = folder(case) if folder else case
                    assessed = [] if isinstance(answers, str) else by.assess(case, answers, theirs)
                    drift.see(assessed)
                    judged = _Judged(case, answers, assessed)
                    file.write(routed.as_line({"id": case.id, "routed": stamp, **judged.outcome}))
                    judged.count(done)
                    if review:
                        waiting.add(judged)
            return done, waiting, drift

        done, waiting, drift = write(chosen)
        if done.accepted and (shortfall := drift.lists.shortfall(chosen.max_error)):
            done, waiting, _ = write(replace(chosen, thresholds=dict.fromkeys(KINDS)))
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
    if chosen.threshold is None:
        warn("This policy accepts nothing, so every answer goes to review. Calibrate on more cases.")
    return done


def _check_arguments(policy: Policy, review: File | None, others: int, sample: Any, seed: Any) -> None:
    check_level_and_seed(policy.level, seed)
    if type(sample) is not int or sample < 0:
        raise InputError(f"The sample must be a whole number, 0 or more, but is {show(sample)}.")
    if review is not None and Path(review).suffix.lower() != ".xlsx":
        raise InputError(f"{review}: the review sheet is a workbook. End its name in .xlsx.")
    policy.check_other_runs(others)


def _read(
    runs: list[Any], cases: Any, policy: Policy, options: Options
) -> Iterator[tuple[Case, Answers | str, list[Answers | str]]]:
    cases = repeatable(cases) if len(runs) > 1 else cases
    readers = [RunReader(options) for _ in runs]
    opened = (open_files(run, cases, options.encoding) for run in runs)
    streams = [
        open_run(run, without_gold(documents, policy, options), policy.schema, options, needs_gold=False)
        for run, documents in opened
    ]
    for pairs in zip(*streams, strict=True):
        check_is_as_answered(pairs[0][1])
        for at, pair in enumerate(pairs):
            with errors_at(f"case {show(pair[0].id)}"):
                policy.check_model(model_named(*pair), is_other_run=at > 0)
        own, *theirs = (reader.answers(*pair) for reader, pair in zip(readers, pairs, strict=True))
        yield pairs[0][0], own, theirs
    for reader in readers:
        reader.warn()


class _Judged:
    """One case, once the policy has seen it."""

    def __init__(self, case: Case, answers: Answers | str, assessed: list[Assessed]) -> None:
        self.case, self.failure = case, answers if isinstance(answers, str) else None
        self._assessed = {(each.field, each.item): each for each in assessed}
        self._document: Document | None = None
        root = case.schema.root
        self.prediction = prediction = (
            routed.unanswered(root) if isinstance(answers, str) else routed.as_prediction(root, answers, self._said)
        )
        self.outcome = {"prediction": prediction} if self.failure is None else {"error": self.failure}
        self.slots = [slot for slot in routed.slots(root, prediction) if slot.field.weight]
        self.is_accepted = self.failure is None and all(slot.entry["accept"] for slot in self.slots)

    def _said(self, field: Field, item: Positions) -> dict[str, Any]:
        each = self._assessed[field, item]
        return {"confidence": float(each.chance), "accept": bool(each.accept)}

    def count(self, done: Routing) -> None:
        accepted = sum(slot.entry["accept"] for slot in self.slots)
        done.documents += 1
        done.failed += self.failure is not None
        done.accepted_documents += self.is_accepted
        done.answers += len(self.slots)
        done.accepted += accepted
        done.to_review += len(self.slots) - accepted

    def row(self, slot: Slot) -> ReviewRow:
        why = "sample" if slot.entry["accept"] else "unsure" if self.failure is None else f"failed: {self.failure}"
        return ReviewRow(
            document=cell_safe(self.case.id),
            field=cell_safe(slot.path),
            answer=shown(slot.entry["value"]) if self.failure is None else FAILED,
            verdict="",
            correction="",
            passage=cell_safe(self._passage(slot)),
            description=cell_safe(" ".join([*map(str, slot.keys), slot.field.description]).strip()),
            why=cell_safe(why),
            key=routed.row_key(self.case.id, slot),
        )

    def _passage(self, slot: Slot) -> str:
        if not Document.is_in(self.case.state):
            return ""
        document = self._document = self._document or Document(self.case.state)
        assessed = self._assessed.get((slot.field, slot.item))
        places = assessed.places if assessed else None
        if not (spans := [span for span in places or () if span][:_PASSAGES]):
            found = "The answer was not found. " if places else ""
            return f"({found}The document starts:) {' '.join(clip(document.text, _OPENING).split())}"
        parts = (document.passage(span) for span in spans)
        passages = ("".join(f"«{text}»" if is_marked else text for text, is_marked in each) for each in parts)
        return "\n".join(" ".join(each.split()) for each in passages)


class _Review:
    """The rows of the sheet. Only the sample is kept in memory."""

    def __init__(self, spool: IO[str], unit: str, size: int, seed: int) -> None:
        self._spool = spool
        self._sample: Sample[list[ReviewRow]] = Sample(unit, size, seed)

    def add(self, judged: _Judged) -> None:
        self._spool.writelines(f"{json.dumps(judged.row(slot))}\n" for slot in judged.slots if not slot.entry["accept"])
        self._sample.add(judged.case, judged.prediction, judged.slots, lambda slots: list(map(judged.row, slots)))

    def sample(self) -> list[ReviewRow]:
        return [row for rows in self._sample.in_order() for row in rows]

    def rows(self) -> Iterator[ReviewRow]:
        self._spool.seek(0)
        return (ReviewRow(*json.loads(line)) for line in self._spool)
