"""A case's gold and answers, side by side: one row for each leaf, and for each leaf of each line item."""

from dataclasses import dataclass
from typing import Any

from ..answers.table import NO_ANSWER_GIVEN, Answer, Answers, Items
from ..base.address import ROOT, Address
from ..base.failures import Failure
from ..fields.containers import OTHER_KEYS, RecordField
from ..fields.field import UNLABELLED, Field
from ..labels.gold import NO_SOURCE, GoldLeaves
from ..matching.rules import Rules
from ..matching.verdicts import (
    GOLD_ONLY,
    ITEM_INVENTED,
    ITEM_MISSED,
    NOT_LABELLED,
    UNSCORED,
    Verdict,
    failed,
    malformed,
)
from .judge import judge_leaf, judge_leaves
from .line_items import Pair, paired_items


@dataclass(slots=True, eq=False)
class Item:
    """A line item, with its position in the gold's list, in the answer's, or in both."""

    field: Field  # The list.
    gold: GoldLeaves | None
    answer_position: int | None
    parent: "Item | None"  # The item that holds the list, if one does.
    start: int  # Its rows, nested items' included, are those from `start` up to `end`.
    end: int = 0
    is_gold_whole: bool = False  # As in `Pair`.
    is_answer_whole: bool = False
    key: Any = None  # These two are for an entry of a map.
    suffix: str | None = None

    @property
    def gold_position(self) -> int | None:
        return None if self.gold is None else self.gold.position

    @property
    def address(self) -> Address:
        """Its address, by the gold's position, or by the answer's where the gold has none."""
        position = self.answer_position if self.gold is None else self.gold.position
        return address_of(self.field, self.parent).item(position or 0, self.suffix)

    @property
    def answer_positions(self) -> tuple[int | None, ...]:
        """Its position in the answer's list, after those of the items around it."""
        return (*(self.parent.answer_positions if self.parent else ()), self.answer_position)

    @property
    def is_entry(self) -> bool:
        """Whether it is an entry of a map or of a free-form value, which is no row of a table."""
        return bool(self.field.record and self.field.record.is_keyed)

    @property
    def is_in_a_row(self) -> bool:
        return self.parent is not None and (not self.parent.is_entry or self.parent.is_in_a_row)


def address_of(field: Field, within: Item | None) -> Address:
    """The address of a leaf of the case itself, or of one of its line items."""
    if within is None:
        return ROOT.member(field.path)
    assert within.field.record
    return within.address.member(within.field.record.suffix_of(field))


class Rows:
    """Fields with their golds, answers and verdicts, as parallel lists."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.fields: list[Field] = []
        self.golds = GoldLeaves([], [])
        self.answers = Answers()
        self.items: list[Item] = []  # An item comes before those inside it.
        self._verdicts: list[Verdict] = []

    @property
    def verdicts(self) -> list[Verdict]:
        """Each row's verdict. Rows are judged only when this is read, because many at once take less time."""
        if (start := len(self._verdicts)) < len(self.fields):
            columns = self.fields[start:], self.golds.values[start:], self.answers.values[start:]
            self._verdicts += judge_leaves(*columns, self.rules)
        return self._verdicts

    def add(self, record: RecordField, golds: GoldLeaves, answers: Answers, within: Item | None = None) -> None:
        if not record.has_line_items:
            self.fields += record.leaves
            self.golds.values += golds.values
            self.golds.sources += golds.sources
            self.answers.extend(answers)
            return
        for field, gold, source, answer in zip(record.leaves, golds.values, golds.sources, answers, strict=True):
            if field.record:
                self._add_line_items(field, gold, answer, within)
            else:
                self.add_leaf(field, gold, source, answer)

    def add_failed(self, record: RecordField, golds: GoldLeaves, failure: Failure) -> None:
        """Add a failed case: the rows that answering null would give, with no credit for any of them."""
        start = len(self.fields)
        self.add(record, golds, Answers.nulls(record))
        verdict = failed(failure)
        self.verdicts[start:] = [kept if kept.outcome == UNSCORED else verdict for kept in self.verdicts[start:]]

    def add_leaf(self, field: Field, gold: Any, source: str, answer: Answer, verdict: Verdict | None = None) -> None:
        if verdict:
            self.verdicts.append(verdict)
        self.fields.append(field)
        self.golds.add(gold, source)
        self.answers.add(*answer)

    def _add_line_items(self, field: Field, gold: Any, answer: Answer, within: Item | None) -> None:
        assert field.record
        value = answer.value
        if gold is None and value is None and field.path.rpartition(".")[2] == OTHER_KEYS:
            gold = UNLABELLED  # That nobody has other keys is no right answer.
        if gold is UNLABELLED or (gold is None and not isinstance(value, Items)):
            self.add_leaf(field, gold, NO_SOURCE, answer, judge_leaf(field, gold, value, self.rules))
            return
        if gold is None:
            self.add_leaf(field, None, NO_SOURCE, NO_ANSWER_GIVEN, GOLD_ONLY)
        well_formed = value is None or isinstance(value, Items)
        lost, shown = (ITEM_MISSED, answer._replace(value=None)) if well_formed else (malformed(field.expected), answer)
        predicted = value.records if isinstance(value, Items) else []
        for pair in paired_items(field, gold or [], predicted, self.rules):
            self._add_item(field, pair, within, lost, shown)

    def _add_item(
        self,
        field: Field,
        pair: Pair,
        within: Item | None,
        lost: Verdict = ITEM_MISSED,
        shown: Answer = NO_ANSWER_GIVEN,
    ) -> None:
        """Add one item's rows. If a gold item has no partner, its values get the verdict `lost` and answer `shown`."""
        assert field.record
        golds, answers, is_gold_whole, is_answer_whole = pair
        position = None if answers is None else answers.position
        self.items.append(
            item := Item(field, golds, position, within, len(self.fields), 0, is_gold_whole, is_answer_whole)
        )
        if (record := field.record).is_keyed:  # A key has no row of its own.
            either = golds or answers
            assert either
            record, item.key, item.suffix = record.without_key, either.values[0], either.suffix
            golds = golds and GoldLeaves(golds.values[1:], golds.sources[1:])
            answers = answers and Answers(
                answers.values[1:], answers.confidences[1:], answers.p_nulls[1:], answers.details[1:]
            )
        if golds is not None and answers is not None:
            self.add(record, golds, answers, item)
        elif golds is not None:
            self._add_lost(record, golds, item, lost, shown)
        elif answers is not None:
            self._add_invented(record, answers, item)
        item.end = len(self.fields)

    def _add_lost(self, record: RecordField, golds: GoldLeaves, item: Item, lost: Verdict, shown: Answer) -> None:
        for field, gold, source in zip(record.leaves, golds.values, golds.sources, strict=True):
            if gold is None or gold is UNLABELLED:
                self.add_leaf(field, gold, source, NO_ANSWER_GIVEN, GOLD_ONLY if gold is None else NOT_LABELLED)
            elif field.record:
                for inner in gold:
                    self._add_item(field, Pair(inner, None), item, lost, shown)
            else:
                self.add_leaf(field, gold, source, shown, lost)

    def _add_invented(self, record: RecordField, answers: Answers, item: Item) -> None:
        for field, answer in zip(record.leaves, answers, strict=True):
            if isinstance(answer.value, Items):
                for inner in answer.value.records:
                    self._add_item(field, Pair(None, inner), item)
            elif answer.value is not None and not field.is_remark:
                self.add_leaf(field, None, NO_SOURCE, answer, ITEM_INVENTED)
