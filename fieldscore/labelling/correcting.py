"""Suspect gold as questions, and the gold that the answers make."""

import hashlib
import json
import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fieldscore.core.answers.reader import AnswerReader
from fieldscore.core.answers.table import Answers
from fieldscore.core.base.errors import InputError
from fieldscore.core.base.failures import Failure
from fieldscore.core.base.gc_tuning import collecting_rarely
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import counted
from fieldscore.core.fields.containers import RecordField
from fieldscore.core.inputs.runs import open_run
from fieldscore.core.judging.building import TableBuilder
from fieldscore.core.judging.judge import judge_leaf
from fieldscore.core.labels.gold import GoldLeaves
from fieldscore.core.matching.rules import named_rules
from fieldscore.core.matching.verdicts import EXACT_OUTCOMES
from fieldscore.core.measures.accuracy import HEADLINE
from fieldscore.core.results.result import Result
from fieldscore.core.results.standings import Standings, rank
from fieldscore.core.results.suspects import Suspect
from fieldscore.documents import open_documents
from fieldscore.labelling.corrected_gold import GoldRecords
from fieldscore.labelling.job import Job
from fieldscore.labelling.question import Kind, Topic
from fieldscore.labelling.values import gold_as_answers, is_same, plain_row
from fieldscore.outputs import CORRECTED_GOLD, write_output
from fieldscore.production.batch import File, repeatable
from fieldscore.readers import open_files
from fieldscore.readers.labels.store import CORRECTIONS, Action, Store
from fieldscore.readers.matching import with_matching_read
from fieldscore.report.plain import json_native

_GOLD = "\0"  # Its name among the runs, none of which can have it.


class Correcting(Job):
    """Asks about suspect gold, likeliest first. The gold is one more candidate, and is never changed itself."""

    @collecting_rarely()
    def __init__(
        self,
        path: File,
        gold: Any,
        runs: Mapping[str, Any],
        schema: Any,
        options: Options,
        *,
        budget: int | None = None,
        who: str | None = None,
        seed: int | None = None,
        folder: File | None = None,
        states: Mapping[str, Any] | None = None,
    ) -> None:
        """Open the file of answers, or start it. The documents are in a `folder`, in `states` by id, or in the gold."""
        if len(runs) < 2:
            raise InputError("Suspect gold is found by comparing runs. Give two or more.")
        if budget is not None and budget < 1:
            raise InputError(f"The budget must be a whole number of 1 or more, but is {budget}.")
        self.options = options = with_matching_read(options)
        gold, with_file = repeatable(gold), open_documents(folder, options)
        self.cases = {}
        self._answers: dict[str, dict[str, Answers | Failure]] = {}
        for name, run in runs.items():
            reader, own = AnswerReader(options), self._answers.setdefault(name, {})
            for case, prediction in open_run(*open_files(run, gold, options.encoding), schema, options):
                case.state = (states or {}).get(case.id) or case.state
                self.cases.setdefault(case.id, with_file(case) if with_file else case)
                own[case.id] = reader.read(case.schema, prediction)
            reader.warn()
        with warnings.catch_warnings(action="ignore"):  # The gold has been read once, with its warnings.
            self._records = GoldRecords(gold, schema, options)
        self._before = self._standings([])
        self._suspects = {(each.case.id, each.address.text): each for each in self._before._suspects}
        asked = [[*key, each.gold, each.votes[0].value] for key, each in sorted(self._suspects.items())]
        digest = hashlib.sha256(json.dumps(json_native(asked)).encode()).hexdigest()
        super().__init__(store := Store(path, CORRECTIONS, create=True), options, who, seed)
        with store.transaction():
            if store.entries() and store.get("suspects") != digest:
                problem = "these answers are about other gold, runs or options. Give those again, or a new file."
                raise InputError(problem, at=store.name)
            store.set("suspects", digest)
        self.topics = {key: self._topic(each) for key, each in list(self._suspects.items())[:budget]}
        self.notice_changed_documents()

    def _topic(self, suspect: Suspect) -> Topic:
        votes, row = [*suspect.votes, *suspect.others], {}
        answers = {_GOLD: suspect.gold} | {vote.run: json_native(vote.value) for vote in votes}
        within = {vote.run: address for vote in votes if (address := vote.address)}
        if suspect.gold is not None:
            within[_GOLD] = suspect.address
        if suspect.way and not suspect.field.record:  # The row's other values, but for those in doubt.
            record, item = _holder(suspect)
            cells = plain_row(record, gold_as_answers(record, item), self.rules_of(suspect.case))
            own = suspect.address.text.removesuffix(record.suffix_of(suspect.field))
            for name, each in record.fields.items():
                is_suspect = (suspect.case.id, own + record.suffix_of(each)) in self._suspects
                if each.scalar and cells[name] is not None and not is_suspect:
                    row[name] = cells[name]
        kind = Kind.ROW if suspect.field.record else Kind.VALUE
        return Topic(suspect.case, suspect.address.text, kind, suspect.field, answers, within, row)

    def answers_of(self, id: str) -> dict[str, Answers]:
        runs = {name: own for name, run in self._answers.items() if isinstance(own := run[id], Answers)}
        return {_GOLD: gold_as_answers(self.cases[id].schema.root, self.cases[id].gold), **runs}

    def _corrections(self) -> list[tuple[Suspect, Any]]:
        entries = self.store.entries().items()
        settled = ((self._suspects[key], each.value) for key, each in entries if each.action is Action.SETTLED)
        return [(suspect, value) for suspect, value in settled if not self._confirms(suspect, value)]

    def _confirms(self, suspect: Suspect, value: Any) -> bool:
        field, rules = suspect.field, self.rules_of(suspect.case)
        if field.record:
            return is_same(field.record, suspect.gold, value[0] if value and len(value) == 1 else value, rules)
        record, item = _holder(suspect)
        return judge_leaf(field, item.values[record.position[field.path]], value, rules).outcome in EXACT_OUTCOMES

    def _standings(self, corrections: list[tuple[Suspect, Any]]) -> Standings:
        results, options = {}, self.options
        corrected = {each.id: each for each in self._records.read(self._records.corrected(corrections))}
        for name, run in self._answers.items():
            builder = TableBuilder(named_rules(options.rules))
            for id, answers in run.items():
                case = self.cases[id]
                builder.add(replace(case, gold=corrected[id].gold) if id in corrected else case, answers)
            results[name] = Result(builder.table(options.cluster))
        return rank(results)

    @collecting_rarely()
    def standing(self) -> dict[str, Any]:
        """Each run's headline on the corrected gold, and whether the ranking changes."""
        before, corrections = self._before, self._corrections()
        after = self._standings(corrections) if corrections else before
        old, new = (", ".join(each.results) for each in (before, after))
        ranking = f"The ranking stays: {new}." if old == new else f"The ranking changes from {old} to {new}."
        for one, other, verb in ((after, before, "now"), (before, after, "no longer")):
            for name in one.results:
                if rivals := [each for each in one.beats(name) if each not in other.beats(name)]:
                    ranking += f" {name} {verb} beats {', '.join(rivals)} beyond noise."
        return {
            "sentence": f"{counted(len(corrections), 'correction')} to the gold. {ranking}",
            "estimates": [
                {"name": name, "value": result[HEADLINE], "low": None, "high": None}
                for name, result in after.results.items()
            ],
            "more_questions": None,
            "is_settled": False,
        }

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the whole gold, with the corrections so far."""
        changed = self._records.corrected(self._corrections())
        self._records.read(changed)  # Nothing is written that could not be read.
        write_output(path, CORRECTED_GOLD, self._records.lines(changed).removeprefix("{"))


def _holder(suspect: Suspect) -> tuple[RecordField, GoldLeaves]:
    """The case or the line item that holds a suspect value, with its gold."""
    record, gold = suspect.case.schema.root, suspect.case.gold
    for path, position in suspect.way:
        inner = record.leaves[at := record.position[path]].record
        assert inner
        record, gold = inner, next(item for item in gold.values[at] if item.position == position)
    return record, gold
