"""What the fitted floors share: the gold that they may learn from, which is never that of the case in hand."""

import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from baselines import BASELINE
from fieldscore import families
from fieldscore.cli.inputs import CaseInputs
from fieldscore.core.fields.field import UNLABELLED, Field
from fieldscore.core.labels.case import Case, read_cases
from fieldscore.files import write_text
from fieldscore.outputs import check_outputs

FOLDS = 5


@dataclass(frozen=True)
class Example:
    state: str
    accepted: tuple[Any, ...]  # The gold and its alternatives, or `(None,)`.


# From a field's examples, the function that answers it for a document.
Learner = Callable[[list[Example]], Callable[[str], Any]]


def write_floor(inputs: CaseInputs, out: Path, learn: Learner) -> None:
    check_outputs([(out, BASELINE)], inputs.files)
    asked = inputs.read()
    every = replace(inputs, options=replace(inputs.options, limit=None)).read() if inputs.options.limit else asked
    answers: dict[str, dict[str, Any]] = {}
    for family in dict.fromkeys(case.family for case in asked):
        own, pool = ([case for case in cases if case.family == family] for cases in (asked, every))
        for fitted_on, answered in _parts(family, own, pool, inputs):
            answers |= _answers(fitted_on, answered, learn)
    write_text(out, "".join(json.dumps({"id": case.id, "prediction": answers[case.id]}) + "\n" for case in asked))


def _parts(family: str, asked: list[Case], pool: list[Case], inputs: CaseInputs) -> Iterator[tuple[list[Case], ...]]:
    """Cases to learn from, with those that they answer."""
    others = [each for each in families.splits(family) if each != inputs.split] if family in families.NAMES else []
    reason = "it has no second split"
    for split in (each for each in others if each != "test"):
        try:
            second = list(read_cases(families.load_cases(family, split=split, data_dir=inputs.data_dir)))
        except families.AbsentError:
            reason = f"its {split} split is not at hand"
            continue
        ids = {case.id for case in asked}
        if second := [case for case in second if case.id not in ids]:
            print(f"{family}: fitted on {split}.", file=sys.stderr)
            yield second, asked
            return
    print(f"{family}: {FOLDS}-fold cross-fitted on the gold that is scored, as {reason}.", file=sys.stderr)
    for fold in range(FOLDS):
        yield [case for case in pool if _fold(case) != fold], [case for case in asked if _fold(case) == fold]


def _fold(case: Case) -> int:
    # The last byte, since `--limit` chooses by the first ones.
    return sha256(case.id.encode()).digest()[-1] % FOLDS


def _groups(field: Field) -> tuple[tuple[str, ...], ...]:
    """A question that is asked only once learns from the fields of its type."""
    return (field.type, field.path, field.description), (field.type,)


def _text(case: Case) -> str:
    return case.state if isinstance(case.state, str) else ""


def _answers(fitted_on: list[Case], asked: list[Case], learn: Learner) -> dict[str, dict[str, Any]]:
    examples = defaultdict(list)
    for case in fitted_on:
        for field, gold in zip(case.schema.root.leaves, case.gold.values, strict=True):
            for group in _groups(field) if gold is not UNLABELLED else ():
                examples[group].append(Example(_text(case), gold if type(gold) is tuple else (gold,)))
    learnt: dict[tuple[str, ...], Callable[[str], Any]] = {}
    answers: dict[str, dict[str, Any]] = {}
    for case in asked:
        answers[case.id] = {}
        for name, field in case.schema.fields.items():
            if not field.own_record and (known := next(filter(examples.__contains__, _groups(field)), None)):
                if known not in learnt:
                    learnt[known] = learn(examples[known])
                answers[case.id][name] = learnt[known](_text(case))
    return answers
