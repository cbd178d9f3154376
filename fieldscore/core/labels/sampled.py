"""Gold of which only a sample is labelled, each label with its chance of being checked."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..base.address import ROOT, Address
from ..base.errors import Advice, InputError, warn
from ..base.limits import MAX_CELLS, MAX_NESTING
from ..base.options import Options
from ..base.wording import show
from ..fields.containers import RecordField
from ..fields.field import UNLABELLED, Field
from .gold import NO_SOURCE, UNSPECIFIED, GoldLeaves, accepted
from .gold_faults import GoldFaults
from .gold_reader import GoldReader

VERSION = 2
NOT_CHECKED = {"labelled": False}  # The gold of an answer that nobody checked.
COUNT = " (count)"  # After a list's address, for the number of its items.


@dataclass(frozen=True)
class Count:
    """What counting a list's items found."""

    chance: float
    items_left_out: int  # By the run whose items the gold has.
    values_left_out: int


@dataclass(frozen=True)
class Sampling:
    """How one case's labels were chosen. Each mapping is keyed by address."""

    chances: dict[str, float]  # Of each label, allowing for those that were skipped.
    counts: dict[str, Count]
    skipped: dict[str, float]  # Asked with this chance, and not answered. At 0, nothing like it was answered either.
    asked: dict[str, float]  # The labels' chances without allowing for skips, if the gold gives them.
    unstated: int = 0  # In version 1, which does not say what was skipped: the leaves with no label.

    def definition(self) -> Any:
        counts = {address: (each.chance, each.values_left_out) for address, each in self.counts.items()}
        return [sorted(each.items()) for each in (self.chances, counts, self.skipped)]


@dataclass(frozen=True)
class Watched:
    """Gold from `label`, whose maker saw the comparison while labelling and may have stopped because of it."""

    answers: int
    is_final: bool  # It ends where the plan ended, or has every dispute.
    is_left_out: bool  # This document is not finished, where documents are labelled whole.
    planned: int  # The answers at which the plan ends.
    disputes: int  # Where documents are labelled whole, every question counts as one.
    disputes_left: int


def read_watched(stamp: Any, options: Options) -> Watched:
    """Read a case's key `labelling`."""
    keys = "answers", "planned", "disputes", "disputes_left"
    if not isinstance(stamp, Mapping) or not all(type(stamp.get(key)) is int and stamp[key] >= 0 for key in keys):
        raise InputError(f'"labelling" is {show(stamp)}. Leave it as label wrote it.')
    if stamp.get("coerce") and not options.coerce:
        warn(
            Advice("These labels were chosen with {coerce}. Add it, for the figures that label showed."), about="coerce"
        )
    counts = {key: stamp[key] for key in keys}
    return Watched(is_final=bool(stamp.get("final")), is_left_out=bool(stamp.get("left_out")), **counts)


def read_sampled(
    record: dict[Any, Any], root: RecordField, given: dict[Any, Any], reader: GoldReader, place: str
) -> tuple[GoldLeaves, Sampling]:
    """The gold of a case that has the key `audited` or `checked`, and how it was sampled."""
    version = stamp.get("version", 1) if isinstance(stamp := record.get("audited"), dict) else 1
    if version not in (1, VERSION):
        raise InputError(f"this sampled gold has version {show(version)}. Upgrade typed-extraction.")
    golds = reader.read(
        root, {name: _with_unchecked(each) for name, each in given.items()}, place, keeps_null_items=True
    )
    leaves = list(_leaves(root, golds, ROOT))
    checked, skipped = (_mapping(record, key) for key in ("checked", "skipped"))
    if version == 1:
        _pin_partly_checked(root, golds)
        names = {name_in_version_1(leaf, address): str(address) for address, leaf, _ in leaves}
        checked = {
            names.get(name := key.removesuffix(COUNT), name) + key[len(name) :]: said for key, said in checked.items()
        }
    else:
        lenient = Options(bad_gold="skip", extra_gold="ignore")
        _give_stand_ins(
            root, golds, GoldReader(lenient, GoldFaults(lenient)).read(root, _mapping(record, "answered"), place)
        )
    fields = {str(address): leaf for address, leaf, _ in leaves}
    if unknown := [key for key in (*checked, *skipped) if key.removesuffix(COUNT) not in fields]:
        raise InputError(f"{show(unknown[0])} is said to be checked or skipped, but is not in the gold.")
    counts = {
        name: _count(key, said, fields[name])
        for key, said in checked.items()
        if (name := key.removesuffix(COUNT)) != key
    }
    return golds, Sampling(
        chances={key: _chance(key, said) for key, said in checked.items() if not key.endswith(COUNT)},
        counts=counts,
        skipped={key: said and _chance(key, said) for key, said in skipped.items()},
        asked={key: _chance(key, said) for key, said in _mapping(record, "asked").items() if not key.endswith(COUNT)},
        unstated=sum(gold is UNLABELLED and bool(leaf.weight) for _, leaf, gold in leaves) if version == 1 else 0,
    )


def name_in_version_1(field: Field, address: Address) -> str:
    """Version 1 of audited gold and routed files names a map's entry by its position, as in `fees[0].value`."""
    first, *rest = field.path.split("[]", len(address.positions))
    return first + "".join(f"[{position}]{part}" for position, part in zip(address.positions, rest, strict=False))


def _with_unchecked(given: Any, depth: int = 0) -> Any:
    if type(given) is dict and depth < MAX_NESTING:
        if given == NOT_CHECKED:
            return UNLABELLED
        return {name: _with_unchecked(each, depth + 1) for name, each in given.items()}
    return (
        [_with_unchecked(each, depth + 1) for each in given] if type(given) is list and depth < MAX_NESTING else given
    )


def _leaves(record: RecordField, golds: GoldLeaves, within: Address) -> Iterator[tuple[Address, Field, Any]]:
    for leaf, gold in zip(record.leaves, golds.values, strict=True):
        if not leaf.is_key:
            yield (address := within.member(record.suffix_of(leaf))), leaf, gold
            if leaf.record and isinstance(gold, list):
                for item in gold:
                    yield from _leaves(leaf.record, item, address.item(item.position, item.suffix))


def _mapping(record: dict[Any, Any], key: str) -> dict[Any, Any]:
    """Without its nulls, which Arrow adds for the keys of other rows."""
    if not isinstance(given := record.get(key) or {}, Mapping):
        raise InputError(f'"{key}" is {show(given)}. Write it as an object.')
    return {str(name): each for name, each in given.items() if each is not None}


def _chance(key: str, said: Any) -> float:
    if type(said) not in (int, float) or not 0 < said <= 1:
        raise InputError(f"{show(key)} has the chance {show(said)}. Give one above 0, up to 1.")
    return float(said)


def _count(key: str, said: Any, field: Field) -> Count:
    values = said.get("values_left_out") if isinstance(said, Mapping) else None
    if values is None and field.record and isinstance(said, Mapping) and type(said.get("items_left_out")) is int:
        values = said["items_left_out"] * len(field.record.leaves)  # No run has a row to go by.
    if type(values) is not int or not 0 <= values <= MAX_CELLS or not field.record:
        raise InputError(f'{show(key)} is {show(said)}. Write it as {{"chance": 0.25, "values_left_out": 2}}.')
    items = said.get("items_left_out")
    items = items if type(items) is int and 0 <= items <= values else math.ceil(values / len(field.record.leaves))
    return Count(_chance(key, said.get("chance")), items, values)


def _pin_partly_checked(record: RecordField, golds: GoldLeaves) -> bool:
    """Pin the items of each list that has an unlabelled leaf. Says whether the record has one."""
    is_partial = UNLABELLED in golds.values
    for leaf, items in zip(record.leaves, golds.values, strict=True):
        if leaf.record and type(items) is list and sum(_pin_partly_checked(leaf.record, item) for item in items):
            is_partial = True
            for item in items:
                item.pairs_by_position = True
    return is_partial


def _give_stand_ins(record: RecordField, golds: GoldLeaves, answered: GoldLeaves | None) -> GoldLeaves:
    """Give each line item a stand-in, and return the record's own: its labels, and what was answered when asked."""
    values: list[Any] = []
    for at, (leaf, gold) in enumerate(zip(record.leaves, golds.values, strict=True)):
        theirs = answered.values[at] if answered else gold
        if leaf.record and isinstance(gold, list):
            items = {item.position: item for item in theirs} if answered and isinstance(theirs, list) else {}
            for item in gold:
                item.stand_in = _give_stand_ins(leaf.record, item, items.get(item.position))
            gold[:] = [item for item in gold if item.stand_in and item.stand_in.values.count(None) < len(item.values)]
            golds.values[at] = gold or None
            values.append([item.stand_in for item in gold] or None)
        elif leaf.record or not (both := (*accepted(gold), *accepted(theirs))):
            values.append(theirs if gold is UNLABELLED else gold)
        else:
            distinct = tuple(each for at, each in enumerate(both) if each not in both[:at])
            values.append(distinct if len(distinct) > 1 else both[0])
    # Sources say what was checked, which must not break a tie between equal rows.
    sources = [NO_SOURCE if each is None or each is UNLABELLED else UNSPECIFIED for each in values]
    return replace(golds, values=values, sources=sources)
