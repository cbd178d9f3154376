"""A file of labels as cases of sampled gold.

A label's chance is the share of its class that was labelled: post-stratification (Holt and Smith, 1979).
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from fieldscore.core.base.errors import InputError, warn
from fieldscore.core.labels import sampled
from fieldscore.core.labels.sampled import COUNT, NOT_CHECKED
from fieldscore.readers.labels.frame import MISSING, Members, Node, class_of, names_of, questions
from fieldscore.readers.labels.store import Action, Entry, Key, Store

DISPUTED = "d"
Pair = tuple[Any, Any]  # Gold, and the runs' answers to pair line items by.


def gold_cases(store: Store, *, only_labelled: bool = False) -> Iterator[dict[str, Any]]:
    """A case for each document. With `only_labelled`, those that bear on no estimate are left out."""
    with store.transaction(writes=False):
        plans, entries, documents = store.get("plans", []), store.entries(), list(store.documents())
        schemas, options = store.get("schemas"), store.get("options", {})
    if not plans:
        raise InputError("nothing has been labelled yet. Run label.", at=store.name)
    sample = _Sample(entries, plans[-1]["whole"], len(plans))
    for id, _, frame in documents:
        sample.count(id, frame)
    if sample.has_lists and not (sample.is_whole or sample.has_counts or only_labelled):
        warn("no list has been counted, so rows that every run lost are not in the estimates.", at=store.name)
    (disputes, left), planned = sample.disputes, plans[-1]["ends_at"]
    is_final = len(entries) == planned or (disputes > 0 and not left)
    stamp = {"answers": len(entries), "final": is_final, "coerce": options.get("coerce", False)}
    stamp |= {"planned": planned, "disputes": disputes, "disputes_left": left}
    as_asked = replace(sample, settled=Counter({kind: sample.asked[kind] for kind in +sample.settled}))
    for id, about, frame in documents:
        if only_labelled and id not in sample.touched and sample.represents(frame):
            continue
        labels = _Document(sample, id).case(frame)
        if labels and labels.get("checked") and as_asked.settled != sample.settled and not sample.is_whole:
            labels["asked"] = (_Document(as_asked, id).case(frame) or {})["checked"]
        fields = schemas[about.pop("schema")]
        left_out = {} if labels else {"left_out": True}
        yield {"id": id, **(labels or {"gold": {}}), "labelling": stamp | left_out, "fields": fields, **about}


@dataclass
class _Sample:
    """How far each class of questions has been answered."""

    entries: dict[Key, Entry]
    is_whole: bool
    plans: int
    size: Counter[str] = field(default_factory=Counter)
    asked: Counter[str] = field(default_factory=Counter)
    settled: Counter[str] = field(default_factory=Counter)
    rows_settled: int = 0
    rows_found: int = 0
    touched: set[str] = field(default_factory=set)
    has_lists: bool = False
    has_counts: bool = False

    def count(self, id: str, frame: Members) -> None:
        for address, node in questions(frame, whole=self.is_whole):
            self.size[kind := class_of(node)] += 1
            self.has_lists |= "rows" in node
            if entry := self.entries.get((id, address)):
                self.touched.add(id)
                self.asked[kind] += 1
                if entry.action is Action.SETTLED:
                    self.settled[kind] += 1
                    self.has_counts |= "rows" in node
                    self.rows_settled += "members" in node
                    self.rows_found += len(entry.value or ()) if "members" in node else 0

    def represents(self, frame: Members) -> bool:
        """Whether each of a document's questions has a label in its class."""
        return self.is_whole or all(self.settled[class_of(node)] for _, node in questions(frame))

    @property
    def disputes(self) -> tuple[int, int]:
        """How many questions bear on the difference between the runs, and how many of those are not yet asked."""
        wanted = [kind for kind in self.size if self.is_whole or kind[self.plans - 1 :] == DISPUTED]
        return sum(self.size[kind] for kind in wanted), sum(self.size[kind] - self.asked[kind] for kind in wanted)


@dataclass
class _Document:
    """Writes one document's gold."""

    sample: _Sample
    id: str
    checked: dict[str, Any] = field(default_factory=dict)
    skipped: dict[str, float] = field(default_factory=dict)

    def case(self, frame: Members) -> dict[str, Any] | None:
        """None if documents are labelled whole, and this one is not finished."""
        is_whole = self.sample.is_whole
        if is_whole and not all(self._entry(address) for address, _ in questions(frame, whole=True)):
            return None
        gold, answered = self._record(frame, "")
        if is_whole and not self.skipped:
            return {"gold": gold}
        stamp = {"version": sampled.VERSION}
        return {"audited": stamp, "gold": gold, "checked": self.checked, "skipped": self.skipped, "answered": answered}

    def _entry(self, address: str) -> Entry | None:
        return self.sample.entries.get((self.id, address))

    def _label(self, address: str, node: Node) -> tuple[Any, float]:
        """A question's label and its chance. With no label, `NOT_CHECKED` and the chance for `skipped`, or -1."""
        sample, entry, kind = self.sample, self._entry(address), class_of(node)
        if entry and entry.action is Action.SETTLED:
            return entry.value, 1.0 if sample.is_whole else sample.settled[kind] / sample.size[kind]
        if sample.is_whole:
            return NOT_CHECKED, 1.0
        if not sample.settled[kind]:
            return NOT_CHECKED, 0.0
        return NOT_CHECKED, sample.asked[kind] / sample.size[kind] if entry else -1

    def _note(self, address: str, label: Any, chance: float) -> None:
        if chance >= 0:
            (self.skipped if label is NOT_CHECKED else self.checked)[address] = chance

    def _record(self, members: Members, within: str, same: tuple[Any, float] | None = None) -> Pair:
        """`same` is the label and chance of every value, in a row that is one question and is unchecked or invented."""
        gold: dict[str, Any] = {}
        answered: dict[str, Any] = {}
        for suffix, node in members.items():
            address = within + suffix
            if "rows" in node:
                label, seen = self._list(node, address, same)
            else:
                (label, chance), seen = same or self._label(address, node), _seen(node)
                if seen or not same or label is None:
                    self._note(address, label, chance)
            _put(gold, names_of(suffix, node), label)
            if seen:
                _put(answered, names_of(suffix, node), seen)
        return gold, answered

    def _list(self, node: Node, address: str, same: tuple[Any, float] | None) -> Pair:
        rows: list[Pair] = []
        more: list[tuple[Members, Any, float]] = []  # Second rows that one question turned out to be about.
        real, invented = 0.0, list[float]()  # The chances of the rows that are not real.
        for position, row in enumerate(node["rows"]):
            within, members = f"{address}[{position}]", row["members"]
            if same or "strata" not in row:
                rows.append(self._record(members, within, same))
                real += 1
                continue
            found, chance = self._label(within, row)
            if found is NOT_CHECKED or not found:
                rows.append(self._record(members, within, (found or None, chance)))
                real += self.sample.rows_found / max(self.sample.rows_settled, 1) if found else 0
                invented += [] if found else [chance]
                continue
            self.checked |= dict.fromkeys((within + suffix for suffix in members), chance)
            # With two rows, what the runs answered would make each run's item fit both.
            rows.append((found[0], _values_seen(members) if len(found) == 1 else {}))
            more += ((members, each, chance) for each in found[1:])
            real += len(found)
        for members, each, chance in more:
            self.checked |= dict.fromkeys((f"{address}[{len(rows)}]{suffix}" for suffix in members), chance)
            rows.append((each, {}))
        gold, answered = [each for each, _ in rows], [each for _, each in rows]
        if same:
            return gold or same[0], answered
        rest = self._label(address + (MISSING if self.sample.is_whole else COUNT), node)
        if gold and len(invented) == len(gold) and (not rest[0] or rest[1] < 0):  # A run that answered null is right.
            self.checked = {key: each for key, each in self.checked.items() if not key.startswith(f"{address}[")}
            self.checked[address] = min(invented)
            return None, None
        return self._with_the_rest(node, address, gold, real, *rest), answered

    def _with_the_rest(self, node: Node, address: str, gold: list[Any], real: float, found: Any, chance: float) -> Any:
        """A list's gold, with what its own question found. `real` is how many of the frame's rows are real."""
        if found is NOT_CHECKED:
            if not gold or self.sample.is_whole:
                self._note(address, found, chance)
            return gold or NOT_CHECKED
        if self.sample.is_whole or not (gold or found):
            self.checked[address] = chance
            return [*gold, *(found or ())] or None
        left_out = max(round(found - real), 0)
        values = [sum(map(_has_value, row["members"].values())) for row in node["rows"]]
        said = {"chance": chance, "items_left_out": left_out}
        self.checked[address + COUNT] = said | (
            {"values_left_out": max(round(left_out * sum(values) / len(values)), left_out)} if values else {}
        )
        return gold or None


def _has_value(node: Node) -> bool:
    return bool(node.get("seen") or node.get("rows"))


def _seen(node: Node) -> dict[str, Any] | None:
    if not (seen := node.get("seen")):
        return None
    return {"value": seen[0]} | ({"alternatives": seen[1:]} if seen[1:] and not node.get("is_map") else {})


def _values_seen(members: Members) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for suffix, node in members.items():
        _put(values, names_of(suffix, node), _seen(node))
    return values


def _put(record: dict[str, Any], names: list[str], value: Any) -> None:
    for name in names[:-1]:
        record = record.setdefault(name, {})
    record[names[-1]] = value
