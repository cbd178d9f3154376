"""A routed batch's audit sample, and the answers that were not accepted, as questions."""

import heapq
import itertools
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from fieldscore.core.answers.table import AnswerRow, Answers
from fieldscore.core.base.address import Address
from fieldscore.core.base.errors import InputError
from fieldscore.core.base.gc_tuning import collecting_rarely
from fieldscore.core.labels.sampled import COUNT
from fieldscore.labelling.job import Job
from fieldscore.labelling.question import Kind, Topic
from fieldscore.labelling.values import plain_value
from fieldscore.production.audit_files import Finding
from fieldscore.production.auditing import conclusion
from fieldscore.production.batch import CORRECTION_OPTIONS, FILE_OPTIONS, File, as_policy, options_of_batch
from fieldscore.production.policy import Policy
from fieldscore.production.promise import ALL, Drawn, estimate
from fieldscore.production.review.findings import is_right
from fieldscore.production.review.saved import Origin
from fieldscore.production.routed import open_routed
from fieldscore.production.routed_case import COUNT_FIELD, RoutedCase, is_accepted
from fieldscore.production.routing import SAMPLE, check_sample
from fieldscore.production.sampling import Sample
from fieldscore.readers.labels.store import REVIEW, Action, Key, Store

RUN = "model"
_EARLY_SHARE = 1 / 50  # Of the chance of a wrong verdict, for a look before the end: 0.1% where the last look has 5%.
_ANSWERS_FOR_A_LOOK = 10  # Figures that moved with each answer would tell which ones were accepted.
Asked = tuple[RoutedCase, AnswerRow]


class Reviewing(Job):
    """Asks what the review sheet asks, and keeps the answers in a file that `audit` reads."""

    @collecting_rarely()
    def __init__(
        self,
        path: File,
        cases: Any,
        predictions: File,
        policy: Policy | File,
        *,
        sample: int | None = None,
        who: str | None = None,
        documents: File | None = None,
        **given: Any,
    ) -> None:
        """Open the file of answers, or start it. The other arguments are those of `audit`, and `route`'s `sample`."""
        if sample is not None:
            check_sample(sample)
        self._policy = as_policy(policy)
        options = options_of_batch(self._policy, FILE_OPTIONS, given)
        besides = [policy, path, f"{os.fspath(path)}-journal"]
        batch = list(open_routed(predictions, cases, self._policy, options, documents, besides)())
        if not batch:
            raise InputError("There is nothing to review. Give the file that route wrote.")
        origin, stamp = Origin(self._policy), batch[0].stamp
        for routed in batch:
            origin.add(routed)
        _sample_size(sample, stamp["sample"] or None)  # First, so that bad input leaves no file.
        of_typing = options_of_batch(self._policy, CORRECTION_OPTIONS, given)
        super().__init__(store := Store(path, REVIEW, create=True), of_typing, who)
        with store.transaction():
            if store.get("batch") is None:
                origin.record(store)
            origin.check(store)
            before = max(stamp["sample"], store.get("sample", 0))
            store.set("sample", size := _sample_size(sample, before or store.get("sample")))
        self._routed = {routed.case.id: routed for routed in batch}
        self.cases = {routed.case.id: routed.case for routed in batch}
        self._plan(Sample(stamp | {"sample": size}))
        self.notice_changed_documents()

    def _plan(self, sample: Sample[Drawn]) -> None:
        for routed in self._routed.values():
            sample.add(routed, partial(Drawn.of, routed))
        self._strata = sample.strata()
        drawn = [(self._routed[each.case.id], row) for each in sample.in_order() for row in each.answers.values()]
        self._sampled = {(routed.case.id, str(row.address)): row for routed, row in drawn}
        unsure = ((routed, row) for routed in self._routed.values() for row in routed.scored if not is_accepted(row))
        self.topics = {topic.key: topic for topic in itertools.starmap(self._topic, _in_turns(drawn, unsure))}

    def _topic(self, routed: RoutedCase, row: AnswerRow) -> Topic:
        case, (address, field, answer), rules = routed.case, row, self.rules_of(routed.case)
        others = {name: each.answer.value for name, each in routed.beside(row).items()}
        if field is COUNT_FIELD:
            within = {RUN: Address(address.text.removesuffix(COUNT), address.positions)}
            return Topic(
                case, str(address), Kind.COUNT, (answer.details or {})["list"], {RUN: answer.value}, within, others
            )
        # A list is asked about as a whole only where the model gave no rows.
        kind = Kind.MISSING if field.record and not field.record.is_keyed else Kind.VALUE
        value = None if kind is Kind.MISSING else plain_value(field, answer.value, rules)
        return Topic(case, str(address), kind, field, {RUN: value}, {} if routed.has_failed else {RUN: address}, others)

    def answers_of(self, id: str) -> dict[str, Answers]:
        return {} if self._routed[id].has_failed else {RUN: self._routed[id].shape}

    def standing(self) -> dict[str, Any]:
        """What `audit` would say so far.

        People stop when they see a verdict, so one that comes before the sample's end must pass Haybittle and Peto's
        much stricter level.
        """
        entries, policy = list(self.store.entries().items()), self._policy
        is_last = self._sampled.keys() <= {key for key, each in entries if each.action is not Action.PASSED}
        if not is_last:
            del entries[len(entries) - len(entries) % _ANSWERS_FOR_A_LOOK :]
            policy = replace(policy, level=1 - (1 - policy.level) * _EARLY_SHARE)
        settled = ((key, each.value) for key, each in entries if key in self._sampled and each.action is Action.SETTLED)
        found = estimate(self._strata, dict(itertools.starmap(self._finding, settled)), policy)
        is_settled = found.status(policy.max_error) in ("held", "broken")
        return {
            "sentence": conclusion(found, policy)
            if is_settled or is_last or not policy.max_error
            else "Too few to tell so far.",
            "estimates": [
                {"name": f"Error of accepted {kind}s", "value": error, "low": low, "high": high}
                for kind, (error, (low, high), _) in found.rates.items()
                if kind != ALL and error is not None
            ],
            "more_questions": None,
            "is_settled": is_settled,
        }

    def _finding(self, key: Key, value: Any) -> tuple[str, Finding]:
        routed, row = self._routed[key[0]], self._sampled[key]
        return routed.key(row), Finding(value, is_right(routed, row, value, self.options), chance=1.0)


def _sample_size(asked: int | None, drawn: int | None) -> int:
    if asked is None:
        return SAMPLE if drawn is None else drawn
    if drawn and asked < drawn:
        raise InputError(f"This batch has a sample of {drawn:,} already. Leave out --sample, or give a larger one.")
    return asked


def _in_turns(*parts: Iterable[Asked]) -> Iterator[Asked]:
    """The parts take turns, a document at a time, so that a question's place does not tell if it was accepted.

    Each keeps its own order, so whoever stops has done the top of each part of the sheet.
    """

    def turns(part: Iterable[Asked]) -> Iterator[tuple[int, Asked]]:
        for _, group in itertools.groupby(enumerate(part), lambda each: each[1][0].case.id):
            own = list(group)
            yield from ((own[0][0], asked) for _, asked in own)

    return (asked for _, asked in heapq.merge(*map(turns, parts), key=lambda each: each[0]))
