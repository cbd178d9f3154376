"""A labelled run: the answers as routing would see them, and then which of them are wrong."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.limits import MAX_CELLS
from fieldscore.core.base.wording import show
from fieldscore.core.cases.answers import Answers
from fieldscore.core.cases.case import Case
from fieldscore.core.cases.gold import GoldLeaves
from fieldscore.core.fields.containers import RecordField
from fieldscore.core.fields.field import UNLABELLED, Field
from fieldscore.core.judging.judge import judge_leaf
from fieldscore.core.judging.rows import Item, Rows
from fieldscore.core.matching.rules import Rules
from fieldscore.core.matching.verdicts import EXACT_OUTCOMES, UNSCORED
from fieldscore.production.signals import Assessed, Positions, with_signals

# In place of an answer: a line item that was left out of a list that has others, and a field of a failed case.
UNSEEN, FAILED = -2, -1


@dataclass
class Labels:
    """A row is a scored field. It is accepted or reviewed with its answer."""

    answers: list[Assessed] = field(default_factory=list)
    case_of_answer: list[int] = field(default_factory=list)
    rows: list[tuple[int, int, bool, float, Field | None]] = field(
        default_factory=list
    )  # Case, answer, is wrong, 1/chance, field.
    partly_checked: list[int] = field(default_factory=list)  # Cases of which it is not known whether any is wrong.
    counted: int = 0  # Lists whose items an audit counted.
    models: list[set[str]] = field(default_factory=list)  # Those that each run names.
    cases: list[Case] = field(default_factory=list)

    def add(self, case: Case, answers: Answers | str, others: Sequence[Answers | str], rules: Rules) -> None:
        at, first = len(self.cases), len(self.answers)
        self.cases.append(case)
        (checked, counts), rows = _chances_of_checking(case), Rows(rules)
        if isinstance(answers, str):
            rows.add_failed(case.schema.root, case.gold, answers)
            self.rows += [
                (at, FAILED, True, 1.0, leaf)
                for leaf, verdict in zip(rows.fields, rows.verdicts, strict=True)
                if verdict.outcome != UNSCORED
            ]
            return
        own = with_signals(case, answers, others)
        self.answers += own
        self.case_of_answer += [at] * len(own)
        where = {(each.field.path, each.item): index for index, each in enumerate(own, first)}
        if checked is None:
            rows.add(case.schema.root, case.gold, answers)
            self._add_paired(at, rows, where)
        else:
            first_row, self.counted = len(self.rows), self.counted + len(counts)
            self.rows += [(at, UNSEEN, True, 1 / chance, None) for chance, values in counts for _ in range(values)]
            is_whole = self._add_checked(at, checked, where, rules)
            # People stop at a document's first mistake, so leaving those out would keep only the right ones.
            self.partly_checked += [at] * (not is_whole and not any(row[2] for row in self.rows[first_row:]))

    def _add_paired(self, at: int, rows: Rows, where: dict[tuple[str, Positions], int]) -> None:
        item_of_row: list[Item | None] = [None] * len(rows.fields)
        for item in rows.items:
            item_of_row[item.start : item.end] = [item] * (item.end - item.start)
        for leaf, verdict, within in zip(rows.fields, rows.verdicts, item_of_row, strict=True):
            if verdict.outcome == UNSCORED:
                continue
            own = leaf
            # A reviewer comes upon an item that was left out only if its whole list is an answer to review.
            while within is not None and None in _positions(within):
                leaf, within = within.field, within.parent
            answer = where.get((leaf.path, _positions(within)), UNSEEN)
            self.rows.append((at, answer, verdict.outcome not in EXACT_OUTCOMES, 1.0, own))

    def _add_checked(
        self, at: int, checked: dict[str, float], where: dict[tuple[str, Positions], int], rules: Rules
    ) -> bool:
        """Whether all were. A person judged each where it stood: pairing by a few checked values would lose some."""
        case = self.cases[at]
        golds = {(leaf.path, item): gold for leaf, item, gold in _gold_leaves(case.schema.root, case.gold)}
        is_whole = True
        for place in {**where, **golds}:
            index, gold = where.get(place, UNSEEN), golds.get(place)
            chance = checked.pop(_with_positions(*place), None)
            if chance is None or gold is UNLABELLED:
                is_whole &= index == UNSEEN or not self.answers[index].is_scored
            elif index == UNSEEN:
                self.rows += [(at, UNSEEN, True, 1 / chance, None)] * (gold is not None)
            else:
                each = self.answers[index]
                if each.field.record:
                    is_wrong = gold is not None or each.answer.value is not None
                else:
                    is_wrong = judge_leaf(each.field, gold, each.answer.value, rules).outcome not in EXACT_OUTCOMES
                self.rows.append((at, index, is_wrong, 1 / chance, each.field))
        if checked:
            raise InputError(
                f'{case.place}: "checked" names {show(next(iter(checked)))}, which is neither answered nor in the '
                "gold. Give the predictions that were routed."
            )
        return is_whole


def _positions(item: Item | None) -> Positions:
    return () if item is None else (*_positions(item.parent), item.answer_position)


def _with_positions(path: str, item: Positions) -> str:
    """`lines[2].qty`."""
    first, *rest = path.split("[]", len(item))
    return first + "".join(f"[{position}]{part}" for position, part in zip(item, rest, strict=False))


def _gold_leaves(
    record: RecordField, golds: GoldLeaves, item: Positions = ()
) -> Iterator[tuple[Field, Positions, Any]]:
    for leaf, gold in zip(record.leaves, golds.values, strict=True):
        yield leaf, item, gold
        if leaf.record and isinstance(gold, list):
            for each in gold:
                yield from _gold_leaves(leaf.record, each, (*item, each.position))


def _chances_of_checking(case: Case) -> tuple[dict[str, float] | None, list[tuple[float, int]]]:
    """Those of answers, and those of counted lists, each with the values that the model left out."""
    if case.checked is None:
        return None, []
    if not isinstance(case.checked, Mapping):
        raise InputError(f'{case.place}: "checked" is {show(case.checked)}. Write it as {{"total": 0.1}}.')
    chances, counts = {}, []
    for path, said in case.checked.items():
        if said is None:
            continue
        values = said.get("values_left_out") if isinstance(said, Mapping) else None
        is_count = type(values) is int and 0 <= values <= MAX_CELLS
        chance = said.get("chance") if is_count else said
        if type(chance) not in (int, float) or not 0 < chance <= 1:
            raise InputError(
                f'{case.place}: "checked" gives {show(path)} the chance {show(chance)}. Give one above 0, up to 1.'
            )
        if is_count:
            counts.append((chance, values or 0))
        else:
            chances[path] = chance
    return chances, counts
