"""Which questions to ask, and in what order.

Each stratum is asked in the order of its units' permanent random numbers, so what has been asked of it is always a
simple random sample. The strata take turns by their shares.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby

from fieldscore.core.answers.table import answer_rows
from fieldscore.core.grounding.document import Document
from fieldscore.core.grounding.places import occurs
from fieldscore.labelling.job import Job
from fieldscore.labelling.lineup import AGREED, COUNTED, NULL, Unit
from fieldscore.labelling.values import is_readable
from fieldscore.readers.labels.frame import class_of
from fieldscore.readers.labels.gold import DISPUTED

Draw = Callable[..., bytes]

DOUBTFUL = "u"  # The stratum of a lone run's answers that are unsure, malformed or not in the document.
_SHARE = {DISPUTED: 0.7, DOUBTFUL: 0.4}  # Of the questions.
_RATE = {AGREED: 1.0, NULL: 0.7, COUNTED: 2.0}  # How often the others are asked, relative to each other.
_FEWEST_OTHERS, _FOR_ONE_RUN, _FIRST_ROUND = 50, 300, 40  # Questions.
_UNSURE = 0.2  # The share of a lone run's answers with the lowest confidence.
_GROUNDING_SECONDS = 3


def sampled(units: list[Unit], budget: int | None, runs: int, draw: Draw) -> list[Unit]:
    """The units to ask. With no budget, that is every dispute and three others for every seven."""
    strata: dict[str, list[Unit]] = defaultdict(list)
    for unit in sorted(units, key=lambda unit: draw(*unit.topic.key)):
        strata[unit.stratum].append(unit)
    others = sum(len(strata[name]) * rate for name, rate in _RATE.items())
    rates = {name: rate / (others or 1) for name, rate in _RATE.items()}
    for name, share in _SHARE.items():
        rates[name] = max(share / (1 - share) / (len(strata[name]) or 1), 2 * rates[AGREED])
    turns = {
        unit: (rank + 0.5) / len(own) / rates[name] for name, own in strata.items() for rank, unit in enumerate(own)
    }
    by_turn = sorted(turns, key=turns.__getitem__)
    # One of each class comes first, since nothing can be estimated without it.
    first = list({class_of(unit.node): unit for unit in reversed(by_turn)}.values())
    first.sort(key=turns.__getitem__)
    order = list(dict.fromkeys([*first, *by_turn]))
    if budget is None:
        disputes = [at for at, unit in enumerate(order, 1) if unit.stratum == DISPUTED]
        budget = max([len(disputes) + _FEWEST_OTHERS, *disputes[-1:]]) if runs > 1 else _FOR_ONE_RUN
    return list(_in_rounds(order[:budget], len(first), units, draw))


def _in_rounds(chosen: list[Unit], first: int, units: list[Unit], draw: Draw) -> Iterator[Unit]:
    """Rounds that double in size. Each goes through the documents once, in a random order."""
    position = {unit: at for at, unit in enumerate(units)}
    start, end = 0, first
    while batch := chosen[start:end]:
        yield from sorted(batch, key=lambda unit: (draw(unit.topic.case.id), position[unit]))
        start, end = end, max(2 * end, _FIRST_ROUND)


def whole_documents(units: list[Unit], budget: int | None, draw: Draw) -> list[Unit]:
    """Every unit of documents in a random order, up to the document that uses up the budget."""
    documents = [list(own) for _, own in groupby(units, lambda unit: unit.topic.case.id)]
    chosen: list[Unit] = []
    for own in sorted(documents, key=lambda own: draw(own[0].topic.case.id)):
        if budget is None or len(chosen) < budget:
            chosen += own
    return chosen


def mark_doubtful(units: list[Unit], job: Job) -> None:
    """Move a lone run's likeliest mistakes to their own stratum. Any choice that no label has a say in is valid."""
    stated = sorted(unit.confidence for unit in units if _is_chance(unit.confidence))
    unsure = stated[int(len(stated) * _UNSURE)] if stated else 0
    by_case: dict[str, list[Unit]] = defaultdict(list)
    for unit in units:
        (value,) = unit.topic.answers.values()
        is_malformed = (
            unit.stratum == AGREED and not unit.topic.field.record and not is_readable(unit.topic.field, value)
        )
        if is_malformed or (_is_chance(unit.confidence) and unit.confidence < unsure):
            unit.stratum = DOUBTFUL
        elif unit.stratum == AGREED:
            by_case[unit.topic.case.id].append(unit)
    deadline = time.monotonic() + _GROUNDING_SECONDS  # A folder of scans would keep the person waiting.
    for id in sorted(by_case, key=job.draw):
        if time.monotonic() > deadline:
            break
        absent = _not_in_document(job, id)
        for unit in by_case[id]:
            unit.stratum = DOUBTFUL if absent.intersection(unit.topic.within.values()) else AGREED


def _is_chance(confidence: object) -> bool:
    return isinstance(confidence, int | float) and 0 <= confidence <= 1


def _not_in_document(job: Job, id: str) -> set[object]:
    case, (answers,) = job.cases[id], job.answers_of(id).values()
    if not Document.is_in(case.state):
        return set()
    document, rows = Document(case.state), answer_rows(case.schema.root, answers)
    return {row.address for row in rows if occurs(document, row.field, row.answer.value) is False}
