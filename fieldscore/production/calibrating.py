"""From a labelled run to a policy."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from fieldscore.core.answers.reader import AnswerReader
from fieldscore.core.answers.table import Answers
from fieldscore.core.base.declarations import options_of, takes_options
from fieldscore.core.base.errors import require
from fieldscore.core.base.failures import NO_PREDICTION, Failure
from fieldscore.core.base.gc_tuning import collecting_rarely
from fieldscore.core.base.located import Located
from fieldscore.core.base.options import Options
from fieldscore.core.base.rates import read_rate
from fieldscore.core.fields.schema import Schema
from fieldscore.core.grounding.pages import reading_ahead
from fieldscore.core.inputs.runs import open_run
from fieldscore.core.judging.building import TableBuilder
from fieldscore.core.judging.table import Table
from fieldscore.core.labels.case import Case
from fieldscore.core.matching.rules import STRICT, named_rules
from fieldscore.core.stats.acceptance import (
    check_unit,
)
from fieldscore.core.stats.intervals import check_level_and_seed
from fieldscore.documents import DocumentFolder, open_documents
from fieldscore.outputs import POLICY, check_outputs
from fieldscore.production.batch import check_runs_differ, repeatable
from fieldscore.production.deciding import check_is_as_answered, model_named
from fieldscore.production.learning import Learner
from fieldscore.production.policy import CARRIED, Policy, check_aim
from fieldscore.production.review_share import ShareLearner
from fieldscore.production.signals import Assessed, with_signals
from fieldscore.readers import is_file, open_files
from fieldscore.readers.matching import with_matching_read
from fieldscore.readers.schemas import load_schemas


@takes_options(options_of(Options))
def calibrate(
    predictions: Any,
    references: Any,
    schema: Any = None,
    *,
    max_error: float | str | None = None,
    review_share: float | str | None = None,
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
        review_share: In place of `max_error`, the share to review. It needs fewer labels, and promises nothing.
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
    allowed, share, certainty = (None if each is None else read_rate(each) for each in (max_error, review_share, level))
    check_aim(allowed, share)
    check_level_and_seed(certainty, seed)
    check_unit(unit)
    runs = [predictions, *([also] if is_file(also) else also)]
    check_runs_differ(runs)
    check_outputs([(out, POLICY)], [*runs, references, schema, options.get("matching")])
    require("sklearn", "Calibrating")
    compiled = load_schemas(schema, encoding=chosen.encoding)
    table, assessed, models = _read(runs, references, compiled, chosen, open_documents(documents, chosen))
    cases = table.evidence.cases
    policy = Policy(
        max_error=allowed and float(allowed),
        review_share=share and float(share),
        level=float(certainty or 0),
        unit=unit,
        schema=compiled if isinstance(compiled, Schema) else None if compiled else _inferred(cases),
        options=Options(**{name: getattr(chosen, name) for name in CARRIED}),
        other_runs=len(runs) - 1,
        models=frozenset(models[0]),
        other_models=frozenset(models[1]),
    )
    if len(used := {case.rules.name for case in cases}) == 1:
        policy = replace(policy, options=replace(policy.options, rules=chosen.rules or used.pop()))
    policy = (Learner if share is None else ShareLearner)(policy, table, assessed).fitted(seed)
    if out is not None:
        policy.save(out)
    return policy


@collecting_rarely()
def _read(
    runs: list[Any], references: Any, schema: Any, options: Options, folder: DocumentFolder | None
) -> tuple[Table, list[list[Assessed]], list[set[str]]]:
    """The first run's verdicts and each case's answers, and the models that it and the other runs name."""
    if len(runs) > 1 and isinstance(references, Located):  # Each run reads them again.
        references = replace(references, rows=list(references))
    elif len(runs) > 1:
        references = repeatable(references)

    def answered(run: Any, named: set[str]) -> Iterable[tuple[Case, Answers | Failure]]:
        reader = AnswerReader(options)
        for case, prediction in open_run(*open_files(run, references, options.encoding), schema, options):
            check_is_as_answered(prediction)
            named.update(filter(None, [model_named(case, prediction)]))
            yield folder(case) if folder else case, reader.read(case.schema, prediction)
        reader.warn()

    models: list[set[str]] = [set(), set()]
    others = [{case.id: answers for case, answers in answered(run, models[1])} for run in runs[1:]]
    builder, assessed = TableBuilder(named_rules(options.rules)), []
    for case, answers in reading_ahead(answered(runs[0], models[0]), lambda each: each[0].state):
        builder.add(case, answers)
        theirs = [run.get(case.id, NO_PREDICTION) for run in others]
        assessed.append([] if isinstance(answers, Failure) else with_signals(case, answers, theirs))
    return builder.table(options.cluster), assessed, models


def _inferred(cases: list[Case]) -> Schema | None:
    """Documents without gold give nothing to infer a schema from, so the policy must bring it."""
    is_shared = all(case.rules is STRICT and case.schema is cases[0].schema for case in cases)
    return cases[0].schema if cases and is_shared else None
