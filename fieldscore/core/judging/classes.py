"""Line items as classes, which are equal exactly where the values match, so that no pair needs comparing."""

from collections.abc import Hashable
from itertools import chain
from typing import Any

from ..answers.table import Items
from ..base.limits import MAX_LIST_ITEMS
from ..base.values import to_json_types
from ..fields.containers import RecordField
from ..fields.field import UNLABELLED, Field, Scalar
from ..matching.matcher import Matcher
from ..matching.rules import Rules

Classes = tuple[list[Hashable], list[Hashable]]  # The golds', and the answers'.

NULL = None
# No two of these are equal, so neither a gold with alternatives nor a malformed answer is in any class.
ODD_GOLD, ODD_ANSWER = object(), object()


def columns_of(items: list[Any], record: RecordField) -> list[list[Any]]:
    """The values of gold items or predicted ones, by leaf."""
    return list(map(list, zip(*(item.values for item in items), strict=True))) or [[] for _ in record.leaves]


def item_classes(record: RecordField, golds: list[Any], answers: list[Any], rules: Rules) -> Classes | None:
    """Each item's class, or None if matching is no equivalence on some leaf, as with a tolerance."""
    sides: tuple[list[Any], list[Any]] = ([], [])
    for leaf, *column in zip(record.leaves, columns_of(golds, record), columns_of(answers, record), strict=True):
        if golds and all(gold is UNLABELLED for gold in column[0]):
            continue
        if (classes := leaf_classes(leaf, column[0], column[1], rules)) is None:
            return None
        sides[0].append(classes[0])
        sides[1].append(classes[1])
    return (list(zip(*sides[0], strict=True)), list(zip(*sides[1], strict=True))) if sides[0] else None


def leaf_classes(field: Field, golds: list[Any], answers: list[Any], rules: Rules) -> Classes | None:
    if field.scalar and not field.item:
        return _scalar_classes(field.scalar, field.scalar.matcher(rules), golds, read_all(field.scalar, answers, rules))
    gold_lists = [gold if type(gold) is list else [] for gold in golds]
    if field.record:
        lists = [answer.records if isinstance(answer, Items) else [] for answer in answers]
        inner = item_classes(field.record, list(chain(*gold_lists)), list(chain(*lists)), rules)
    else:
        assert field.scalar
        lists = list(map(items_of, answers))
        items = read_all(field.scalar, list(chain(*lists)), rules, takes_null=False)
        inner = _scalar_classes(field.scalar, field.scalar.item_matcher(rules), list(chain(*gold_lists)), items)
    if inner is None:
        return None
    codes: dict[Hashable, int] = {}

    def regrouped(given: list[Any], own: list[list[Any]], classes: list[Hashable], odd: Hashable) -> list[Hashable]:
        each = iter([codes.setdefault(found, len(codes)) for found in classes])
        groups = ([next(each) for _ in items] for items in own)
        keys = (tuple(group if field.is_ordered else sorted(group)) or odd for group in groups)
        return [NULL if value is None else key for value, key in zip(given, keys, strict=True)]

    return regrouped(golds, gold_lists, inner[0], ODD_GOLD), regrouped(answers, lists, inner[1], ODD_ANSWER)


def items_of(answer: Any) -> list[Any]:
    return to_json_types(answer) if isinstance(answer, list) and len(answer) <= MAX_LIST_ITEMS else []


class Malformed:
    """The marker of an answer that its field cannot read."""


def read_all(field: Scalar, answers: list[Any], rules: Rules, *, takes_null: bool = True) -> list[Any]:
    """Each answer as its field reads it, or `Malformed`."""
    plain, absent = field.plain_type, None if takes_null else Malformed
    read = field.read_answer
    return [
        answer
        if type(answer) is plain
        else absent
        if answer is None
        else Malformed
        if (value := read(answer, rules)) is None
        else value
        for answer in answers
    ]


def _scalar_classes(field: Scalar, matcher: Matcher, golds: list[Any], values: list[Any]) -> Classes | None:
    if not field.is_of_one_type:
        return None
    if matcher.is_equality:
        return golds, values
    accepted = set(golds) - {None, UNLABELLED}
    alternatives = {gold for gold in accepted if type(gold) is tuple}
    distinct = list((accepted - alternatives).union(values, *alternatives) - {None, Malformed})
    if (keys := matcher.classes(distinct)) is None:
        return None
    known: dict[Any, Hashable] = dict(zip(distinct, keys, strict=True))
    known |= dict.fromkeys([UNLABELLED, *alternatives], ODD_GOLD) | {None: NULL, Malformed: ODD_ANSWER}
    return list(map(known.__getitem__, golds)), list(map(known.__getitem__, values))
