"""A routed batch as a period. It needs no labels, documents or policy, and is read a line at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.wording import show
from fieldscore.core.stats.sums import Sums
from fieldscore.core.stats.two_sample import Estimate
from fieldscore.production.routed import VERSION
from fieldscore.trends.period import ROUTED, Followed, Period, Reading

ACCEPTED = Followed("accepted", "Accepted", "Answers that skipped review, in documents that did not fail.", None)
NULL = Followed("null", "Null", "Answers that are null, in documents that did not fail.", None)
FAILED = Followed("failed", "Failed", "Documents that got no usable answer.", "lower")
UNGROUNDED = Followed(
    "ungrounded", "Ungrounded", "Answers that were looked for in the document and not found.", "lower"
)
_Tally = Counter[tuple[int, int]]  # How many documents have each numerator and denominator.


def batch_period(records: Iterable[tuple[str, Any]]) -> Period:
    """`records` are the lines of a routed file, each with its place."""
    overall: dict[Followed, _Tally] = {each: Counter() for each in (ACCEPTED, NULL, FAILED, UNGROUNDED)}
    by_field: dict[Followed, dict[str, _Tally]] = {each: defaultdict(Counter) for each in overall}
    for place, record in records:
        _check(record, place)
        overall[FAILED]["error" in record, 1] += 1
        fields = defaultdict(list)
        for name, answer in _answers(record.get("prediction"), ""):
            fields[name].append(answer)
        for share, marks in _marks(fields):
            parts = wholes = 0
            for name, own in marks.items():
                if own:
                    by_field[share][name][sum(own), len(own)] += 1
                    parts, wholes = parts + sum(own), wholes + len(own)
            if wholes:
                overall[share][parts, wholes] += 1
    readings = {share: _reading(tally, by_field[share]) for share, tally in overall.items() if tally}
    return Period(ROUTED, overall[FAILED].total(), readings)


def _check(record: Any, place: str) -> None:
    stamp = record.get("routed") if isinstance(record, dict) else None
    if not isinstance(stamp, dict) or not ("error" in record or isinstance(record.get("prediction"), dict)):
        raise InputError("this is no routed prediction. Give the file as route wrote it.", at=place)
    if (version := stamp.get("version")) not in range(1, VERSION + 1):
        raise InputError(f"this routed file has version {show(version)}. Upgrade typed-extraction.", at=place)


def _answers(node: Any, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each answer with its field's name. A field that is itself called `accept` holds an object, never a boolean."""
    if isinstance(node, list):
        for item in node:
            yield from _answers(item, f"{name}[]")
    elif isinstance(node, dict) and isinstance(node.get("accept"), bool):
        yield name, node
    elif isinstance(node, dict):
        for key, member in node.items():
            yield from _answers(member, f"{name}.{key}" if name else key)


def _marks(fields: dict[str, list[dict[str, Any]]]) -> Iterator[tuple[Followed, dict[str, list[bool]]]]:
    """For each share and field, whether each answer that counts is in the numerator."""
    yield ACCEPTED, {name: [each["accept"] for each in own] for name, own in fields.items()}
    yield NULL, {name: [each.get("value") is None for each in own] for name, own in fields.items()}
    sought = {name: [each.get("grounded") for each in own] for name, own in fields.items()}
    yield UNGROUNDED, {name: [not each for each in own if isinstance(each, bool)] for name, own in sought.items()}


def _reading(overall: _Tally, by_field: dict[str, _Tally]) -> Reading:
    answers, estimate = _estimate(overall)
    fields = {name: _estimate(tally) for name, tally in by_field.items()}
    return Reading(estimate.value, estimate, {name: (count / answers, own) for name, (count, own) in fields.items()})


def _estimate(tally: _Tally) -> tuple[float, Estimate]:
    """The size of the denominator, and the rate."""
    pairs, documents = zip(*sorted(tally.items()), strict=True)
    parts, wholes = np.repeat(np.array(pairs, float), documents, axis=0).T
    return float(wholes.sum()), Estimate.of_rate(Sums.of(np.arange(len(parts)), parts, wholes))
