"""Weights for the rows of sampled gold: one over each label's chance of being checked (Horvitz and Thompson, 1952)."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..answers.table import NO_ANSWER_GIVEN, Answers, Items
from ..base.errors import InputError
from ..base.failures import Failure
from ..fields.containers import RecordField
from ..fields.field import UNLABELLED, Field
from ..labels.case import Case
from ..labels.gold import UNSPECIFIED, GoldLeaves
from ..labels.sampled import Count, Sampling
from ..matching.verdicts import CORRECT_NULL, ITEM_UNCOUNTED, NOT_LABELLED, UNSCORED, Verdict, failed
from .agreement import agreement
from .best_pairs import best_pairs
from .rows import Item, Rows, address_of


@dataclass(frozen=True)
class Sample:
    """For each row of a run. An unknown row is not scored, though its outcome would count if it were known."""

    weight: NDArray[np.float64]  # How many of the documents' fields it stands for.
    is_unknown: NDArray[np.bool_]
    is_unseen: NDArray[np.bool_]  # It is unknown, and no labelled row stands in for it.
    is_answered: NDArray[np.bool_]
    confidence: NDArray[np.float64]  # Of unknown rows too.
    unstated: float  # The share of the fields that version 1 gold neither labels nor stands for.
    as_asked: NDArray[np.float64] | None  # Its weight if it need not stand for skipped rows, where the gold says.


class _End(NamedTuple):
    """A list, and the position after its last gold item."""

    field: Field
    parent: Item | None
    position: int


class Weights:
    """Collects the weights of a run's sampled cases."""

    def __init__(self) -> None:
        self._weights: dict[int, float] = {}
        self._as_asked: dict[int, float] = {}
        self._unknown: dict[int, bool] = {}  # Whether each is unseen too.
        self._uncounted: list[int] = []  # Rows of predicted items that the gold lacks, in lists that nobody counted.
        self._has_counts = False
        self._stood_for = self._labelled = self._unstated = 0.0
        self._in_place = self._anywhere = 0.0  # How well items agree, where they must pair by position.

    def add(self, rows: Rows, case: Case, answers: Answers | Failure, first_row: int, first_item: int) -> None:
        """Weigh the last case of `rows`."""
        sampling = case.sampling
        assert sampling
        item_of: dict[int, Item] = {}
        for item in rows.items[first_item:]:
            item_of |= dict.fromkeys(range(item.start, item.end), item)
        extra: dict[str, list[Item]] = defaultdict(list)  # By list, the predicted items that the gold lacks.
        for item in rows.items[first_item:]:
            if item.gold is None and not (item.parent and item.parent.gold is None):
                extra[str(address_of(item.field, item.parent))].append(item)
        for row in range(first_row, len(rows.fields)):
            self._weigh_row(rows, row, item_of.get(row), sampling)
        for address, items in extra.items():
            if not _chance_of(items[0].field, items[0].parent, sampling.chances):
                self._weigh_extra_items(rows, items, sampling.counts.get(address))
        if sampling.counts:
            lost = failed(answers) if isinstance(answers, Failure) else ITEM_UNCOUNTED
            for address, end in self._ends_of_lists(rows, first_row, first_item, item_of, sampling).items():
                count = sampling.counts[address]
                if (left_out := count.items_left_out - len(extra.get(address, ()))) > 0:
                    self._add_left_out(rows, end, left_out, count, lost)
        self._has_counts |= bool(sampling.counts)
        if sampling.unstated:
            self._unstated += sampling.unstated
            self._stood_for += sum(1 / chance - 1 for chance in sampling.chances.values())
            if isinstance(answers, Answers):
                self._compare_orders(rows, case.schema.root, case.gold, answers)
        self._labelled += len(sampling.chances)

    def _weigh_row(self, rows: Rows, row: int, item: Item | None, sampling: Sampling) -> None:
        field, verdict = rows.fields[row], rows.verdicts[row]
        if verdict is NOT_LABELLED:
            if (chance := sampling.skipped.get(str(address_of(field, item)))) is not None:
                self._weights[row], self._unknown[row] = 1 / (chance or 1), not chance
        elif item and item.gold and verdict.outcome in (CORRECT_NULL, UNSCORED) and _is_made_up(item.gold):
            rows.verdicts[row] = NOT_LABELLED  # Whole gold would have no such item, and so none of its nulls.
        else:  # An invented item is under its list's label, whatever address it happens to have.
            while item and item.gold is None:
                field, item = item.field, item.parent
            self._weights[row] = 1 / (_chance_of(field, item, sampling.chances) or 1)
            if sampling.asked and (chance := _chance_of(field, item, sampling.asked)):
                self._as_asked[row] = 1 / chance

    def _weigh_extra_items(self, rows: Rows, items: list[Item], count: Count | None) -> None:
        """They are invented, unless they are among those that the count found missing, which nobody has labelled."""
        for at, item in enumerate(items):
            for row in range(item.start, item.end):
                self._weights[row] = 1 / count.chance if count else 1.0
                if count is None or at < count.items_left_out:
                    rows.verdicts[row] = NOT_LABELLED
                    self._unknown[row] = True
                    self._uncounted += [] if count else [row]

    def _ends_of_lists(
        self, rows: Rows, first_row: int, first_item: int, item_of: dict[int, Item], sampling: Sampling
    ) -> dict[str, _End]:
        """Where each counted list's gold ends. One that has items, of which none is known, is not null."""
        ends = {
            str(address_of(item.field, item.parent)): _End(item.field, item.parent, item.gold.position + 1)
            for item in rows.items[first_item:]
            if item.gold
        }
        for row in range(first_row, len(rows.fields)):
            field, within = rows.fields[row], item_of.get(row)
            if field.record and (address := str(address_of(field, within))) in sampling.counts:
                ends[address] = _End(field, within, 0)
                if address not in sampling.chances:
                    rows.verdicts[row] = NOT_LABELLED
        return {address: ends[address] for address in sampling.counts if address in ends}

    def _add_left_out(self, rows: Rows, end: _End, items: int, count: Count, verdict: Verdict) -> None:
        """A missed row for each value of the items that a count shows to be missing."""
        assert end.field.record
        leaves = [leaf for leaf in end.field.record.leaves if leaf.weight and not leaf.is_key]
        values = round(count.values_left_out * items / count.items_left_out)
        for at in range(items):
            start = len(rows.fields)
            for leaf in islice(cycle(leaves), (values + at) // items):
                self._weights[len(rows.fields)] = 1 / count.chance
                rows.add_leaf(leaf, None, UNSPECIFIED, NO_ANSWER_GIVEN, verdict)
                rows.golds.sources[-1] = UNSPECIFIED  # It has a value, though nobody wrote it down.
            rows.items.append(
                Item(end.field, GoldLeaves([], [], end.position + at), None, end.parent, start, len(rows.fields))
            )

    def _compare_orders(self, rows: Rows, record: RecordField, golds: GoldLeaves, answers: Answers) -> None:
        for leaf, gold, answer in zip(record.leaves, golds.values, answers.values, strict=True):
            if leaf.record and not leaf.record.is_keyed and isinstance(gold, list) and isinstance(answer, Items):
                worth = agreement(leaf.record, gold, answer.records, rows.rules).worth
                is_in_place = np.equal.outer(*([item.position for item in side] for side in (gold, answer.records)))
                self._in_place += float(worth[is_in_place].sum())
                self._anywhere += sum(float(worth[pair]) for pair in best_pairs(worth).items())

    def sample(self, answers: list[object], confidence: NDArray[np.float64]) -> Sample:
        if self._anywhere > 1.5 * self._in_place:  # In the audited run, only a wrong answer fits another row better.
            raise InputError(
                "This gold is of an earlier release's audit, and knows line items only by their positions in the "
                "audited run. These are in another order. Run audit again, to write gold that serves any run."
            )
        weight, is_unknown, is_unseen = np.ones(len(answers)), *np.zeros((2, len(answers)), bool)
        weight[list(self._weights)] = list(self._weights.values())
        is_unknown[list(self._unknown)], is_unseen[list(self._unknown)] = True, list(self._unknown.values())
        if self._has_counts:  # The lists that were counted stand for those that were not.
            is_unknown[self._uncounted] = is_unseen[self._uncounted] = False
        unstated = max(self._unstated - self._stood_for, 0) / max(self._unstated + self._labelled, 1)
        is_answered = np.array([each is not None for each in answers], bool)
        as_asked = weight.copy()
        as_asked[list(self._as_asked)] = list(self._as_asked.values())
        return Sample(
            weight, is_unknown, is_unseen, is_answered, confidence, unstated, as_asked if self._as_asked else None
        )


def _is_made_up(item: GoldLeaves) -> bool:
    """Whether a person found every value of a predicted item to be absent."""
    return UNLABELLED not in item.values and item.values.count(None) == len(item.values)


def _chance_of(field: Field, within: Item | None, chances: dict[str, float]) -> float | None:
    """That of the field's own label, or of the label of a whole list around it."""
    return next(filter(None, (chances.get(address) for address in _outward(field, within))), None)


def _outward(field: Field, within: Item | None) -> Iterator[str]:
    yield str(address_of(field, within))
    if within:
        yield from _outward(within.field, within.parent)
