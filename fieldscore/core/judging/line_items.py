"""Pairing the items of two lists of records, so that their leaves can be judged."""

from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

from ..answers.table import Answers, Items
from ..base.values import canonical_bytes, to_json_type
from ..fields.containers import RecordField
from ..fields.field import Field
from ..labels.fingerprint import gold_content
from ..labels.gold import GoldLeaves, accepted
from ..matching.rules import Rules
from .agreement import agreement
from .best_pairs import best_pairs
from .classes import item_classes


class Pair(NamedTuple):
    """A gold item and its partner, or either alone."""

    gold: GoldLeaves | None
    answer: Answers | None
    # Whether each is in the pairing that has the most wholly right items. With a tolerance, that may be another.
    is_gold_whole: bool = False
    is_answer_whole: bool = False


def paired_items(field: Field, golds: list[GoldLeaves], items: list[Answers], rules: Rules) -> list[Pair]:
    """The gold's items in order, and then the predicted ones that are left over.

    The pairing has the most `correct` leaves in all. Two items with none between them are not paired.
    """
    record = field.record
    assert record
    if record.is_keyed:
        return _paired_by_key(record, golds, items, rules)
    if golds and golds[0].pairs_by_position:
        left = {item.position: item for item in items}
        return [Pair(gold, left.pop(gold.position, None)) for gold in golds] + [
            Pair(None, each) for each in left.values()
        ]
    if golds and golds[0].stand_in:
        own = {gold.position: gold for gold in golds}
        pairs = _paired(record, [gold.stand_in or gold for gold in golds], items, rules, field.is_ordered)
        return [Pair(pair.gold and own[pair.gold.position], pair.answer) for pair in pairs]
    return _paired(record, golds, items, rules, field.is_ordered)


def _paired_by_key(record: RecordField, golds: list[GoldLeaves], items: list[Answers], rules: Rules) -> list[Pair]:
    """Pair a map's entries. Those under the same key pair even if their values differ, and no others do."""
    under: dict[str, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for gold in golds:
        under[repr(gold.values[0])][0].append(gold)
    for item in items:
        under[repr(item.values[0])][1].append(item)
    pairs = []
    for ours, theirs in under.values():
        pairs += (
            [Pair(ours[0], theirs[0])] if len(ours) == len(theirs) == 1 else _paired(record, ours, theirs, rules, False)
        )
    return pairs


def _paired(
    record: RecordField, golds: list[GoldLeaves], items: list[Answers], rules: Rules, is_ordered: bool
) -> list[Pair]:
    pairs: list[Pair] = []
    if not is_ordered:
        if len(golds) > 1 < len(items) and not rules.keeps_pairing_order:
            pairs, golds, items = _set_aside_equal(record, golds, items, rules)
        # Sorted by content, so that whichever way a tie in the pairing falls, position has no part in it.
        golds, items = _by_content(record, golds, items)
    partner: dict[int, int] = {}
    whole: dict[int, int] = {}
    if golds and items:
        agreed = agreement(record, golds, items, rules)
        partner, whole = (best_pairs(each, is_ordered) for each in (agreed.worth, agreed.is_whole))
        if len(kept := {row: column for row, column in partner.items() if agreed.is_whole[row, column]}) == len(whole):
            whole = kept
    whole_answers = set(whole.values())
    for row, gold in enumerate(golds):
        column = partner.get(row)
        pairs.append(Pair(gold, None if column is None else items[column], row in whole, column in whole_answers))
    if not rules.keeps_pairing_order:
        pairs.sort(key=lambda pair: (pair.gold and pair.gold.position) or 0)
    # A gold item with no labelled value pairs with nothing, yet one predicted item may well be that item.
    unlabelled = sum(not any(map(accepted, gold.values)) for gold in golds)
    spare = sorted(set(range(len(items))).difference(partner.values()))[unlabelled:]
    return pairs + [Pair(None, items[column], False, column in whole_answers) for column in spare]


def _set_aside_equal(
    record: RecordField, golds: list[GoldLeaves], items: list[Answers], rules: Rules
) -> tuple[list[Pair], list[GoldLeaves], list[Answers]]:
    """Pair equal items at once and return the rest. If matching is an equivalence, some best pairing does so."""
    if (classes := item_classes(record, golds, items, rules)) is None:
        return [], golds, items
    members: dict[Any, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for key, gold in zip(classes[0], golds, strict=True):
        members[key][0].append(gold)
    for key, item in zip(classes[1], items, strict=True):
        members[key][1].append(item)
    pairs, golds, items = [], [], []
    for key, (own_golds, own_items) in members.items():
        if key[0] is None and key.count(None) == len(key):
            equal = 0
        elif len(own_golds) == len(own_items) == 1:
            pairs.append(Pair(own_golds[0], own_items[0], True, True))
            continue
        elif equal := min(len(own_golds), len(own_items)):
            own_golds, own_items = _by_content(record, own_golds, own_items)
            pairs += [Pair(gold, item, True, True) for gold, item in zip(own_golds, own_items, strict=False)]
        golds += own_golds[equal:]
        items += own_items[equal:]
    return pairs, golds, items


def _by_content(
    record: RecordField, golds: list[GoldLeaves], items: list[Answers]
) -> tuple[list[GoldLeaves], list[Answers]]:
    return (
        sorted(golds, key=partial(gold_content, record)) if len(golds) > 1 else golds,
        sorted(items, key=partial(_content, record)) if len(items) > 1 else items,
    )


def _content(record: RecordField, item: Answers) -> bytes:
    """A key that is equal for two predicted items only if they would score alike, in any order of their lists."""
    values = [_seen(record.leaves[at], item.values[at]) for at in record.by_path]
    certainty = [(None, None)] * len(values)
    if set(map(type, item.confidences + item.p_nulls)) != {type(None)}:
        certainty = [(_number(item.confidences[at]), _number(item.p_nulls[at])) for at in record.by_path]
    return canonical_bytes((values, certainty))


def _seen(field: Field, value: Any) -> Any:
    """An answer as its field sees it, in plain values."""
    if value is None or isinstance(value, str):
        return value
    if field.record:
        return isinstance(value, Items) and sorted(_content(field.record, item) for item in value.records)
    if field.item:
        return isinstance(value, list) and sorted(canonical_bytes(_seen(field.item, to_json_type(v))) for v in value)
    return [field.read(value)]


def _number(value: Any) -> Any:
    value = to_json_type(value)
    return value if isinstance(value, int | float) else None
