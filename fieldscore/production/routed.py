"""The routed file: ordinary predictions, in which each answer says whether it is accepted."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from itertools import zip_longest
from typing import Any

from fieldscore.core.base.errors import InputError, errors_at
from fieldscore.core.base.wording import show
from fieldscore.core.cases.answers import Answer, Answers, Items, NotARecord
from fieldscore.core.cases.case import Case
from fieldscore.core.fields.containers import RecordField
from fieldscore.core.fields.field import Field
from fieldscore.core.fields.number import NumberField
from fieldscore.production.batch import File
from fieldscore.production.policy import Policy
from fieldscore.production.signals import Positions
from fieldscore.readers import is_file, jsonl
from fieldscore.readers.source import Source
from fieldscore.report.plain import json_native

VERSION = 2  # Version 1 drew its sample from values and nulls together.
PROMISE = ("unit", "max_error", "level")
KEY_PREFIX = "v1-"  # The review sheet's version. It stands in every row, so that it outlasts sorting and saving as CSV.

_COUNT = NumberField("count", "How many items the document has in this list")


@dataclass(slots=True)
class Slot:
    """Where one answer stands in a routed prediction."""

    field: Field
    path: str  # With positions, as in `lines[2].qty`.
    item: Positions
    keys: tuple[Any, ...]  # Those that it stands under, in maps.
    holder: dict[str, Any]
    name: str
    values_in_an_item: float = 0  # On average, if this is no answer but the count of a list's items.
    weight_of_an_item: float = 0  # What those values weigh together.

    @property
    def entry(self) -> dict[str, Any]:
        return self.holder[self.name]


def as_prediction(
    record: RecordField, answers: Answers, said: Callable[[Field, Positions], dict[str, Any]], item: Positions = ()
) -> dict[str, Any]:
    """Answers in their schema's shape, each with what is `said` of it. Line items keep their positions."""
    return _members(record, iter(answers), said, item)


def _members(
    record: RecordField, answers: Iterator[Answer], said: Callable[[Field, Positions], dict[str, Any]], item: Positions
) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, field in record.fields.items():
        if field.own_record:
            members[name] = _members(field.own_record, answers, said, item)
            continue
        value, _, _, details = next(answers)
        if field.record and isinstance(value, Items):
            items = members[name] = []
            for each in value.records:
                items += [dict.fromkeys(field.record.fields) for _ in range(len(items), each.position or 0)]
                items.append(as_prediction(field.record, each, said, (*item, each.position)))
        elif record.is_keyed and name == "key":
            members[name] = json_native(value)
        else:
            value = {"not_a_record": value.given} if isinstance(value, NotARecord) else value
            kept = {key: each for key, each in json_native(details).items() if key != "accept"} if details else {}
            members[name] = {"value": json_native(value), **said(field, item), **kept}
    return members


def slots(
    record: RecordField, members: dict[str, Any], prefix: str = "", item: Positions = (), keys: tuple[Any, ...] = ()
) -> Iterator[Slot]:
    """Each answer of a routed prediction."""
    keys = (*keys, members["key"]) if record.is_keyed else keys
    for name, field in record.fields.items():
        if (entry := members[name]) is None or (record.is_keyed and name == "key"):
            continue
        if field.own_record:
            yield from slots(field.own_record, entry, f"{prefix}{name}.", item, keys)
        elif field.record and isinstance(entry, list):
            for at, each in enumerate(entry):
                yield from slots(field.record, each, f"{prefix}{name}[{at}].", (*item, at), keys)
        else:
            yield Slot(field, prefix + name, item, keys, members, name)


def item_counts(
    record: RecordField, members: dict[str, Any], prefix: str = "", keys: tuple[Any, ...] = ()
) -> Iterator[Slot]:
    """For each list that has items, their number, as if it were an accepted answer."""
    keys = (*keys, members["key"]) if record.is_keyed else keys
    for name, field in record.fields.items() if record.has_line_items else ():
        if (entry := members[name]) is None:
            continue
        if field.own_record:
            yield from item_counts(field.own_record, entry, f"{prefix}{name}.", keys)
        elif field.record and isinstance(entry, list):
            items = [own for each in entry if (own := list(slots(field.record, each)))]
            scored = (slot for own in items for slot in own if slot.field.weight)
            if weights := [slot.field.weight for slot in scored if slot.entry["value"] is not None]:
                holder = {name: {"value": len(items), "accept": True}}
                yield Slot(
                    _COUNT,
                    f"{prefix}{name} (count)",
                    (),
                    keys,
                    holder,
                    name,
                    len(weights) / len(items),
                    sum(weights) / len(items),
                )
            for at, each in enumerate(entry):
                yield from item_counts(field.record, each, f"{prefix}{name}[{at}].", keys)


def unanswered(record: RecordField) -> dict[str, Any]:
    """What there is to review of a failed case."""
    nulls = [None] * len(record.leaves)
    nothing = Answers(nulls, nulls, nulls, nulls)
    return as_prediction(record, nothing, lambda field, _: {"accept": False} if field.weight else {})


def row_key(case_id: str, slot: Slot) -> str:
    """Ties a row to its answer, whatever a spreadsheet makes of ids such as 007."""
    return KEY_PREFIX + digest(case_id, slot.path, slot.entry["value"], slot.entry["accept"]).hex()


def digest(*parts: Any) -> bytes:
    return blake2b(json.dumps(parts).encode(), digest_size=8).digest()


def as_line(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"


@dataclass(frozen=True)
class RoutedCase:
    case: Case
    prediction: dict[str, Any]
    slots: list[Slot]  # Of the fields that are scored.
    error: str | None
    sample: int
    seed: int
    version: int

    @property
    def has_failed(self) -> bool:
        return self.error is not None


def read_routed(path: File, cases: Iterable[Case], policy: Policy) -> Iterator[RoutedCase]:
    if not is_file(path):
        raise InputError(f"The routed predictions must be the file that route wrote, but are {show(path)}.")
    for case, line in zip_longest(cases, jsonl.read(Source.of(path))):
        place, record = line or (str(path), None)
        with errors_at(place):
            if line:
                _check_stamp(record, policy)
            if not (case and record and record.get("id") == case.id):
                raise InputError("the documents are not those that were routed. Give the same, in the same order.")
            try:
                root, stamp = case.schema.root, record["routed"]
                prediction = unanswered(root) if "error" in record else record["prediction"]
                scored = [slot for slot in slots(root, prediction) if slot.field.weight]
                if not all({"value", "accept"} <= slot.entry.keys() for slot in scored):
                    raise KeyError
                sample, seed = int(stamp["sample"]), stamp["seed"]
                found = RoutedCase(case, prediction, scored, record.get("error"), sample, seed, stamp["version"])
            except (LookupError, TypeError, ValueError, AttributeError):
                raise InputError("this does not fit the document's fields. Give the file as route wrote it.") from None
        yield found


def _check_stamp(record: Any, policy: Policy) -> None:
    if not isinstance(record, dict) or not isinstance(stamp := record.get("routed"), dict):
        raise InputError("these predictions were not routed. Give the file that route wrote with --out.")
    if stamp.get("version") not in (1, VERSION):
        raise InputError(f"this routed file has version {show(stamp.get('version'))}. Upgrade typed-extraction.")
    if any(stamp.get(name) != getattr(policy, name) for name in PROMISE):
        raise InputError(
            "this was routed with another promise than the policy's. Give the policy that it was routed by."
        )
