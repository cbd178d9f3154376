"""Several predictions for one case made one: samples by vote, windows by the field's type."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from fieldscore.core.fields.containers import RecordField
from fieldscore.core.fields.field import Field
from fieldscore.runner.answers import Answer, answer, is_record, leaf_answers

Prediction = dict[str, Any]


def merge_windows(root: RecordField, windows: list[Prediction]) -> Prediction:
    """Merge the windows' predictions. A field is null only if it is null in all of them."""
    return windows[0] if len(windows) == 1 else _leaf_by_leaf(root, windows, _across_windows)


def vote(root: RecordField, samples: list[Prediction], drawn: int) -> Prediction:
    """The commonest answers. Of the `drawn` replies, one that could not be read agrees with nothing."""
    return _leaf_by_leaf(root, samples, partial(_commonest, drawn=drawn))


def _leaf_by_leaf(record: RecordField, entries: list[Any], merge: Callable[[Field, list[Answer]], Answer]) -> Any:
    records = [entry for entry in entries if is_record(record, entry)]
    if not records:
        return entries[0]
    merged = {name: entry for given in records for name, entry in given.items()}
    for name, field in record.fields.items():
        column = [given[name] for given in records]
        merged[name] = _leaf_by_leaf(field.own_record, column, merge) if field.own_record else merge(field, column)
    if len(records) < len(entries) and all(leaf["value"] is None for leaf in leaf_answers(record, merged)):
        # Text where a record belongs is weighed against null as any malformed value is, or it would pass for null.
        malformed = merge(record, [answer(None if is_record(record, entry) else entry) for entry in entries])["value"]
        return merged if malformed is None else malformed
    return merged


def _identity(field: Field, value: Any) -> str:
    """A key that is equal for two values if the strict rules match them."""
    if (record := field.own_record) and is_record(record, value):
        return repr([_member_identity(member, value[name]) for name, member in record.fields.items()])
    if field.item and isinstance(value, list):
        return repr(sorted(_identity(field.item, item) for item in value))
    if field.scalar and not field.item and (identity := field.scalar.identity(value)) is not None:
        return repr(identity)
    return f"as written: {json.dumps(value, sort_keys=True)}"


def _member_identity(field: Field, entry: Any) -> str:
    return _identity(field, entry if field.own_record else entry["value"])


def _groups(field: Field, answers: list[Answer]) -> list[list[Answer]]:
    groups = defaultdict(list)
    for given in answers:
        groups[_identity(field, given["value"])].append(given)
    return list(groups.values())


def _commonest(field: Field, answers: list[Answer], drawn: int) -> Answer:
    winners = max(_groups(field, answers), key=len)
    value = winners[0]["value"]
    if field.line_item and isinstance(value, list):
        lists = [given["value"] for given in answers if isinstance(given["value"], list)]
        value = [_item_agreement(field.line_item, item, lists, drawn) for item in value]
    return answer(value, len(winners) / drawn, sum(given["value"] is None for given in answers) / len(answers))


def _item_agreement(record: RecordField, item: Any, lists: list[list[Any]], drawn: int) -> Any:
    """A line item with each leaf's confidence, from its agreement with the most similar item of every sample."""
    if not is_record(record, item):
        return item

    def shared(other: Prediction) -> int:
        fields = record.fields.items()
        return sum(
            _member_identity(field, item[name]) == _member_identity(field, other[name]) for name, field in fields
        )

    def agreement(field: Field, answers: list[Answer]) -> Answer:
        own, *others = answers
        nulls = sum(other["value"] is None for other in others)
        return answer(own["value"], (len(_groups(field, answers)[0]) - 1) / drawn, nulls / len(others))

    candidates = ([other for other in items if is_record(record, other)] for items in lists)
    return _leaf_by_leaf(record, [item, *(max(items, key=shared) for items in candidates if items)], agreement)


def _across_windows(field: Field, answers: list[Answer]) -> Answer:
    p_null = _least(answers, "p_null")
    found = [given for given in answers if given["value"] is not None]
    well_formed = [given for given in found if _is_well_formed(field, given["value"])]
    if not found:
        return answer(None, _least(answers, "confidence"), p_null)
    if not well_formed:
        return answer(found[0]["value"], found[0].get("confidence"), p_null)
    if field.item:
        return answer(_union(field.item, well_formed), _least(well_formed, "confidence"), p_null)
    # A window that lacks the fact does not contradict the one that has it.
    telling = [given for given in well_formed if not (field.scalar and field.scalar.says_nothing(given["value"]))]
    if not telling:
        return answer(well_formed[0]["value"], _least(well_formed, "confidence"), p_null)
    return answer(*_best_supported(field, telling), p_null)


def _is_well_formed(field: Field, value: Any) -> bool:
    return isinstance(value, list) if field.item else bool(field.scalar) and field.read(value) is not None


def _least(answers: list[Answer], key: str) -> float | None:
    return min(given[key] for given in answers) if all(key in given for given in answers) else None


def _best_supported(field: Field, answers: list[Answer]) -> tuple[Any, float | None]:
    """The value with the most confidence behind it, discounted by the share that went to other values."""
    groups = _groups(field, answers)
    if _least(answers, "confidence") is None:
        return max(groups, key=len)[0]["value"], None

    def support(group: list[Answer]) -> float:
        return sum(given["confidence"] for given in group)

    winners = max(groups, key=support)
    best = max(winners, key=lambda given: given["confidence"])
    return best["value"], best["confidence"] and best["confidence"] * support(winners) / support(answers)


def _union(field: Field, answers: list[Answer]) -> list[Any]:
    """The items of all windows. Windows overlap, so an item is kept as often as any one window has it."""
    items = []
    kept: Counter[str] = Counter()
    for given in answers:
        here: Counter[str] = Counter()
        for item in given["value"]:
            identity = _identity(field, item)
            here[identity] += 1
            if here[identity] > kept[identity]:
                items.append(item)
        kept |= here
    return items
