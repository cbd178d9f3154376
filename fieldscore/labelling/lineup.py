"""Lining a document's answers up with one another, and with its frame."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from fieldscore.core.answers.table import Answers, Items
from fieldscore.core.base.address import ROOT, Address
from fieldscore.core.fields.containers import OTHER_KEYS, RecordField
from fieldscore.core.fields.field import Field
from fieldscore.core.judging.line_items import paired_items
from fieldscore.core.labels.case import Case
from fieldscore.core.labels.gold import GoldLeaves
from fieldscore.core.labels.gold_reader import read_label
from fieldscore.core.labels.sampled import COUNT
from fieldscore.core.matching.rules import Rules
from fieldscore.labelling.question import Kind, Topic
from fieldscore.labelling.values import is_readable, is_same, plain_row, plain_value
from fieldscore.readers.labels.frame import MISSING, Members, Node
from fieldscore.readers.labels.gold import DISPUTED

AGREED, NULL, COUNTED = "a", "n", "c"  # The strata, beside DISPUTED.
Held = dict[str, tuple[Answers, Address]]  # For each run that has a case or line item, its answers and own address.


@dataclass(slots=True, eq=False)
class Unit:
    """Something that could be asked."""

    topic: Topic
    node: Node
    stratum: str
    confidence: Any = None  # The first run's.


class _Leaf(NamedTuple):
    at: int
    suffix: str
    names: list[str]
    field: Field
    is_list: bool  # Whether its items are asked about one by one. A map is one value.


@dataclass
class Lineup:
    """Adds what the runs answered to a document's frame, and lists what could be asked."""

    case: Case
    runs: list[str]
    answers: dict[str, Answers]  # A run that failed has none.
    rules: Rules
    is_whole: bool
    units: list[Unit] = field(default_factory=list)
    _plain: dict[int, dict[int, Any]] = field(default_factory=dict)

    def extend(self, frame: Members) -> list[Unit]:
        self._record(self.case.schema.root, frame, ROOT, {name: (own, ROOT) for name, own in self.answers.items()})
        return self.units

    def _values(self, record: RecordField, own: Answers) -> dict[int, Any]:
        """A case's or an item's plain values, by their leaves' positions."""
        if id(own) not in self._plain:
            leaves = (leaf for leaf in _leaves(record) if not leaf.is_list)
            self._plain[id(own)] = {
                leaf.at: plain_value(leaf.field, own.values[leaf.at], self.rules) for leaf in leaves
            }
        return self._plain[id(own)]

    def _record(self, record: RecordField, members: Members, address: Address, held: Held) -> None:
        plain = {name: self._values(record, own) for name, (own, _) in held.items()}
        row: dict[str, Any] = {}  # The values on which the runs agree. Any other would show whose a candidate is.
        for leaf in _leaves(record):
            if leaf.names[-1] == OTHER_KEYS and not (
                leaf.suffix in members or any(each[leaf.at] for each in plain.values())
            ):
                continue  # That nobody has other keys is no answer.
            node, own = _node(members, leaf), address.member(leaf.suffix)
            node.setdefault("strata", "")
            within = {
                name: own if theirs == address else theirs.member(leaf.suffix) for name, (_, theirs) in held.items()
            }
            if leaf.is_list:
                given = {name: each.values[leaf.at] for name, (each, _) in held.items()}
                self._list(leaf.field, node, own, given, within, row)
                continue
            values = {name: plain[name][leaf.at] if name in plain else None for name in self.runs}
            stratum, confidences = (
                self._stratum(leaf.field, values),
                [each.confidences[leaf.at] for each, _ in held.values()],
            )
            if address.text and plain:
                first, *others = (each[leaf.at] for each in plain.values())
                if stratum == AGREED or (first is not None and others.count(first) == len(others)):
                    row[".".join(leaf.names)] = first
            topic = Topic(self.case, own.text, Kind.VALUE, leaf.field, values, within, row)
            self.units.append(Unit(topic, node, stratum, *confidences[:1]))

    def _list(
        self,
        field: Field,
        node: Node,
        address: Address,
        given: dict[str, Any],
        within: dict[str, Address],
        row: dict[str, Any],
    ) -> None:
        assert field.record
        known = len(node["rows"])
        holders = self._paired(field, node["rows"], given)
        for position, (each, items) in enumerate(zip(node["rows"], holders, strict=True)):
            held = {name: (item, within[name].item(item.position)) for name, item in items.items()}
            # Whether a row is one question is settled once, so that its labels keep their meaning.
            if position >= known and self._is_in_doubt(field.record, items):
                each["strata"] = ""
            if "strata" not in each:
                self._record(field.record, each["members"], address.item(position), held)
                continue
            rows = {
                name: plain_row(field.record, items[name], self.rules) if name in items else None for name in self.runs
            }
            places = {name: own for name, (_, own) in held.items()}
            topic = Topic(self.case, address.item(position).text, Kind.ROW, field, rows, places, row)
            self.units.append(Unit(topic, each, self._stratum(field.record, rows)))
        if self.is_whole:
            topic = Topic(self.case, address.text + MISSING, Kind.MISSING, field, dict.fromkeys(self.runs), within, row)
        else:
            sizes = {name: len(_items(given[name])) if name in given else None for name in self.runs}
            topic = Topic(self.case, address.text + COUNT, Kind.COUNT, field, sizes, within, row)
        has_failed = not node["rows"] and 0 < len(self.answers) < len(self.runs)
        self.units.append(Unit(topic, node, DISPUTED if has_failed else COUNTED if node["rows"] else NULL))

    def _paired(self, field: Field, rows: list[Node], given: dict[str, Any]) -> list[dict[str, Answers]]:
        """For each row of the frame, the runs' items. Those that pair with none become new rows."""
        assert field.record
        holders: list[dict[str, Answers]] = [{} for _ in rows]
        for name, answer in given.items():
            partner = self._partners(field, rows, _items(answer)) if rows else {}
            for item in _items(answer):
                members = rows[partner[item.position]]["members"] if item.position in partner else {}
                if not self._note(field.record, members, item):
                    continue  # It has no value that could be right.
                if item.position not in partner:
                    partner[item.position] = len(rows)
                    rows.append({"members": members})
                    holders.append({})
                holders[partner[item.position]][name] = item
        return holders

    def _partners(self, field: Field, rows: list[Node], items: list[Answers]) -> dict[int, int]:
        """The row of each item that has one, by their positions."""
        assert field.record
        leaves, plain = _leaves(field.record), (self._values(field.record, item) for item in items)
        if len(items) == len(rows) and not field.record.has_line_items:  # Usually each has its row's values, in order.
            seen = ([row["members"][leaf.suffix].get("seen", [None])[0] for leaf in leaves] for row in rows)
            if all(own == list(values.values()) for own, values in zip(seen, plain, strict=True)):
                return {item.position: at for at, item in enumerate(items)}
        stand_ins = [_stand_in(field.record, row["members"], at) for at, row in enumerate(rows)]
        pairs = paired_items(field, stand_ins, items, self.rules)
        return {pair.answer.position: pair.gold.position for pair in pairs if pair.gold and pair.answer}

    def _note(self, record: RecordField, members: Members, item: Answers) -> bool:
        """Add an item's values to its row. Says whether the row has any."""
        for leaf in _leaves(record):
            node, answer = _node(members, leaf), item.values[leaf.at]
            if leaf.is_list:
                self._paired(leaf.field, node["rows"], {"": answer})
                continue
            value = self._values(record, item)[leaf.at]
            if value not in (None, *node.get("seen", ())) and is_readable(leaf.field, value):
                node.setdefault("seen", []).append(value)
        return any(node.get("seen") or node.get("rows") for node in members.values())

    def _is_in_doubt(self, record: RecordField, items: dict[str, Answers]) -> bool:
        """Whether a run lacks the row, or the runs differ on so much of it that they may mean different rows."""
        if len(items) < len(self.runs):
            return True
        plain = {name: self._values(record, own) for name, own in items.items()}
        leaves = (leaf for leaf in _leaves(record) if not leaf.is_list)
        strata = [self._stratum(leaf.field, {name: plain[name][leaf.at] for name in plain}) for leaf in leaves]
        return strata.count(DISPUTED) > strata.count(AGREED)

    def _stratum(self, field: Field, values: dict[str, Any]) -> str:
        first, *others = values.values()
        if 0 < len(self.answers) < len(self.runs) or not all(
            is_same(field, first, each, self.rules) for each in others
        ):
            return DISPUTED
        return NULL if first is None else AGREED


def _items(answer: Any) -> list[Answers]:
    return answer.records if isinstance(answer, Items) else []


@lru_cache(maxsize=1024)
def _leaves(record: RecordField) -> list[_Leaf]:
    """The leaves that are scored."""

    def names(own: RecordField) -> Iterator[list[str]]:
        for name, member in own.fields.items():
            yield from ([name, *rest] for rest in (names(member.own_record) if member.own_record else [[]]))

    every = enumerate(zip(names(record), record.leaves, strict=True))
    return [
        _Leaf(at, record.suffix_of(leaf), way, leaf, bool(leaf.record and not leaf.record.is_keyed))
        for at, (way, leaf) in every
        if leaf.weight
    ]


def _node(members: Members, leaf: _Leaf) -> Node:
    if leaf.suffix not in members:
        node = members[leaf.suffix] = Node()
        if leaf.names != [leaf.suffix.removeprefix(".")]:
            node["names"] = leaf.names
        if leaf.is_list:
            node["rows"] = []
        elif leaf.field.record:
            node["is_map"] = True
    return members[leaf.suffix]


def _stand_in(record: RecordField, members: Members, position: int) -> GoldLeaves:
    """A row as gold that accepts all that the runs have answered."""
    values: list[Any] = [None] * len(record.leaves)
    for leaf in _leaves(record):
        node, inner = _node(members, leaf), leaf.field.record
        if inner and leaf.is_list:
            values[leaf.at] = [_stand_in(inner, row["members"], at) for at, row in enumerate(node["rows"])] or None
        elif inner and "seen" in node:
            values[leaf.at] = read_label(leaf.field, {"value": node["seen"][0]})
        elif seen := tuple(map(leaf.field.read, node.get("seen", ()))):
            values[leaf.at] = seen if len(seen) > 1 else seen[0]
    return GoldLeaves(values, [""] * len(values), position)
