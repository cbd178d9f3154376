"""`Labelling`: from documents and runs to labels."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fieldscore.core.answers.reader import AnswerReader
from fieldscore.core.answers.table import Answers
from fieldscore.core.base.declarations import options_of, takes_options
from fieldscore.core.base.errors import Advice, Code, InputError, warn
from fieldscore.core.base.failures import Failure
from fieldscore.core.base.gc_tuning import collecting_rarely
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import show
from fieldscore.core.fields.schema import Schema
from fieldscore.core.grounding.pages import Paged
from fieldscore.core.inputs.runs import open_run
from fieldscore.core.judging.building import TableBuilder
from fieldscore.core.labels.case import Case, WithSchema, read_cases
from fieldscore.core.matching.matching_file import matching_digest
from fieldscore.core.matching.rules import named_rules
from fieldscore.core.results.result import Result
from fieldscore.documents import open_batch
from fieldscore.labelling import plan
from fieldscore.labelling.forgiving import Offer, offers, with_accepted
from fieldscore.labelling.job import Job
from fieldscore.labelling.lineup import Lineup, Unit
from fieldscore.labelling.schemas import check_schema, stored_schema
from fieldscore.labelling.standing import standing_of
from fieldscore.production.batch import repeatable, without_gold
from fieldscore.readers import open_files
from fieldscore.readers.labels.frame import NO_STRATUM, Members
from fieldscore.readers.labels.gold import gold_cases
from fieldscore.readers.labels.store import LABELS, Store
from fieldscore.readers.matching import with_matching_read
from fieldscore.readers.schemas import load_schemas
from fieldscore.report.plain import json_native

File = str | os.PathLike[str]
_OF_GOLD = ("not_labelled", "sheet", "extra_gold", "bad_gold", "total_rows", "ground", "limit")
OPTIONS = [each for each in options_of(Options) if each.name not in _OF_GOLD]


class Labelling(Job):
    """Asks a person mostly where some runs differ, and keeps the answers in a file that serves as gold."""

    @takes_options(OPTIONS)
    def __init__(
        self,
        path: File,
        documents: Any,
        runs: Mapping[str, Any],
        schema: Any = None,
        budget: int | None = None,
        *,
        whole: bool = False,
        who: str | None = None,
        seed: int | None = None,
        folder: File | None = None,
        **options: Any,
    ) -> None:
        """Open the file of labels, or start it.

        Args:
            path: The file of labels.
            documents: A folder of documents, or cases that need no gold.
            runs: Each system's predictions, by its name.
            schema: As for `score`. It is needed unless the cases carry their own.
            budget: How many questions to plan for, counting those that the file already answers.
            whole: Ask for every value, document by document, to make complete gold.
            who: The name to save with each answer. By default it is the user's login.
            seed: Chooses the sample of a new file. By default it is random.
            folder: Each case's document, as `documents` is for `score`.
            {options}

        Raises:
            InputError: An input needs fixing, or the file holds labels for another schema.
        """
        if not isinstance(runs, Mapping) or not runs:
            raise InputError(f"runs must map each system's name to its predictions, but is {show(runs)}.")
        if budget is not None and (type(budget) is not int or budget < 1):
            raise InputError(f"The budget must be a whole number of 1 or more, but is {show(budget)}.")
        self.options = self._given_options = with_matching_read(Options(**options))
        self._runs = {str(name): repeatable(run) for name, run in runs.items()}
        self._schema = schema if isinstance(schema, Schema) else load_schemas(schema, encoding=self.options.encoding)
        besides = [path, f"{os.fspath(path)}-journal", schema, options.get("matching"), *runs.values()]
        self._references, self._folder = open_batch(repeatable(documents), folder, self.options, besides)
        self._budget, self.is_whole = budget, whole
        store = Store(path, LABELS) if os.path.exists(path) and os.path.getsize(path) else None
        self._read_runs(store.get("forgiven", {}) if store else {})  # First, so that bad input leaves no file.
        super().__init__(store or Store(path, LABELS, create=True), self.options, who, seed)
        self._plan()
        self.notice_changed_documents()
        for offer in self.offers:
            warn(f"{offer.disputes:,} disputes are only in {offer.differ_in}. To forgive that, use {offer.option}.")

    @collecting_rarely()
    def _read_runs(self, forgiven: dict[str, bool]) -> None:
        options = self.options = with_accepted(self._given_options, forgiven)
        cases: dict[str, Case] = {}
        self._answers: dict[str, dict[str, Answers | Failure]] = {}
        for name, run in self._runs.items():
            predictions, references = open_files(run, self._references, options.encoding)
            references, reader = without_gold(references, self._schema, options, _NO_SCHEMA), AnswerReader(options)
            pairs = open_run(predictions, references, self._schema, options, needs_gold=False, may_be_a_part=True)
            self._answers[name] = {
                case.id: reader.read(cases.setdefault(case.id, case).schema, prediction) for case, prediction in pairs
            }
            reader.warn()
        shared = (case for id, case in cases.items() if all(id in each for each in self._answers.values()))
        self.cases = {case.id: self._folder(case) if self._folder else case for case in shared}
        if not self.cases:
            raise InputError("There is nothing to label. Give at least one document that the runs answer.")

    def answers_of(self, id: str) -> dict[str, Answers]:
        return {name: own for name, run in self._answers.items() if isinstance(own := run[id], Answers)}

    @collecting_rarely()
    def _plan(self) -> None:
        """Add the runs to the file's frames, and choose the questions. Other disputes than before make a new plan."""
        store, runs = self.store, list(self._runs)
        with store.transaction():
            stored = {id: (about, frame) for id, about, frame in store.documents()}
            abouts = self._abouts({id: about for id, (about, _) in stored.items()})
            frames: dict[str, Members] = {id: stored[id][1] if id in stored else {} for id in self.cases}
            units: list[Unit] = []
            for id, case in self.cases.items():
                units += Lineup(case, runs, self.answers_of(id), self.rules_of(case), self.is_whole).extend(frames[id])
            plans = store.get("plans", [])
            strata = sorted((unit.topic.key, unit.stratum) for unit in units)
            digest = hashlib.sha256(json.dumps([self.is_whole, len(runs) > 1, strata]).encode()).hexdigest()
            if is_new := not plans or plans[-1]["digest"] != digest:
                if len(runs) == 1 and not self.is_whole:
                    plan.mark_doubtful(units, self)
                for unit in units:
                    unit.node["strata"] = unit.node["strata"].ljust(len(plans), NO_STRATUM) + unit.stratum
            for unit in units:
                unit.stratum = unit.node["strata"][-1]
            if self.is_whole:
                chosen = plan.whole_documents(units, self._budget, self.draw)
            else:
                chosen = plan.sampled(units, self._budget, len(runs), self.draw)
            self.topics = {unit.topic.key: unit.topic for unit in chosen}
            if is_new:
                ends_at = len(self.topics.keys() | store.entries().keys())
                store.set("plans", [*plans, {"digest": digest, "whole": self.is_whole, "ends_at": ends_at}])
            store.set("options", {"coerce": self.options.coerce})
            store.put_documents((id, abouts[id], frames[id]) for id in self.cases)
        self._units = units
        decided = store.get("forgiven", {})
        self.offers: list[Offer] = [
            each for each in offers(units, self.options, self.rules_of) if each.name not in decided
        ]

    def _abouts(self, before: dict[str, Any]) -> dict[str, Any]:
        """What each case's gold needs beside its labels. Schemas are stored once, and checked against the earlier."""
        schemas = self.store.get("schemas", [])
        number_of_text = {json.dumps(each): at for at, each in enumerate(schemas)}
        numbers: dict[Schema, int] = {}
        abouts = {}
        for id, case in self.cases.items():
            if case.schema not in numbers:
                numbers[case.schema] = number_of_text.setdefault(json.dumps(own := stored_schema(case)), len(schemas))
                schemas += [own] if numbers[case.schema] == len(schemas) else []
            state = None if isinstance(case.state, Paged) else case.state
            about = {"schema": numbers[case.schema], "family": case.family, "tags": case.tags, "state": state}
            abouts[id] = json_native(about)
        for old, new in {(before[id]["schema"], about["schema"]) for id, about in abouts.items() if id in before}:
            check_schema(schemas[old], schemas[new], self.store.name)
        self.store.set("schemas", schemas)
        return abouts

    def decide(self, offer: str, *, accept: bool) -> None:
        """Accept or decline one of `offers`, by its name. The file remembers, and scores by what was accepted."""
        with self._lock:
            if offer not in (each.name for each in self.offers):
                raise InputError(f"There is no offer {show(offer)}. It may have been decided already.")
            self.store.set("forgiven", forgiven := self.store.get("forgiven", {}) | {offer: accept})
            if accept:
                self._read_runs(forgiven)
            self._plan()

    def results(self) -> dict[str, Result]:
        """Each run's result on the labels so far. Documents that bear on no estimate are left out."""
        with self._lock:
            cases, answers, options = self.cases, self._answers, self.options
        records = [each for each in gold_cases(self.store, only_labelled=True) if each["id"] in cases]
        given = [WithSchema(each, cases[each["id"]].schema) for each in records]
        labelled = [
            replace(cases[each.id], gold=each.gold, sampling=each.sampling, watched=each.watched)
            for each in read_cases(given, options=Options(coerce=options.coerce))
            if not (each.watched and each.watched.is_left_out)
        ]
        results = {}
        for name, run in answers.items():
            builder = TableBuilder(named_rules(options.rules))
            for case in labelled:
                builder.add(case, run[case.id])
            results[name] = Result(builder.table(options.cluster), options.signature(matching_digest))
        return results

    def standing(self) -> dict[str, Any]:
        """What the labels say so far, as JSON: `sentence`, `estimates`, `more_questions` and `is_settled`."""
        return standing_of(self.results())


_NO_SCHEMA = ('this document has no "fields". ', Advice("Give a schema ({schema}).", code=Code.GIVE_SCHEMA))
