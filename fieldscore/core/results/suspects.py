"""Gold that is likely to be wrong, because several runs or the document contradict it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..base.address import ROOT, Address
from ..base.errors import InputError
from ..base.values import to_json_type
from ..fields.containers import RecordField
from ..fields.field import Field
from ..grounding.document import Document
from ..grounding.pages import UnreadableError
from ..grounding.places import occurs
from ..judging.evidence import Evidence
from ..judging.judge import answers_match
from ..judging.rows import Item, address_of
from ..judging.table import Table
from ..labels.case import Case
from ..labels.gold import accepted
from ..matching.rules import Rules
from ..matching.verdicts import FAILED

Way = tuple[tuple[str, int], ...]  # The path of each list of the gold that is passed, and the position in it.
_COMMON = 50  # A value in more rows than this does not tell them apart, and comparing all would be quadratic.


class Vote(NamedTuple):
    """What one run has in the gold's place: a row of its verdicts, or a whole line item."""

    run: str
    evidence: Evidence
    at: int | Item

    @property
    def value(self) -> Any:
        """The answer in the form that gold has. None for a null, and for a line item that the run lacks."""
        if isinstance(self.at, Item):
            return None if self.at.gold else _row(self.evidence, self.at, self.evidence.answers)
        return _as_gold(self.evidence, self.at, self.evidence.answers[self.at])

    @property
    def address(self) -> Address | None:
        """Where it is in the run's own answer."""
        if not isinstance(self.at, Item):
            return _in_answer(self.evidence.field_of_row[self.at], self.evidence.item_of(self.at))
        position = self.at.answer_position
        return None if position is None else _in_answer(self.at.field, self.at.parent).item(position, self.at.suffix)


@dataclass(eq=False)
class Suspect:
    """A value or a line item of the gold, or a line item that the gold lacks."""

    case: Case
    field: Field  # The list, if it is about a line item.
    way: Way  # To the line item itself if the gold has it, and otherwise to the one that holds `field`.
    address: Address
    gold: Any
    votes: list[Vote]  # Those for the likeliest answer.
    runs: int  # How many did not fail the case.
    backers: int  # How many agree with the gold.
    others: Sequence[Vote] = ()  # Those for other answers.
    in_document: tuple[bool | None, bool | None] = (None, None)  # The gold and the answer. None if not known.

    @property
    def why(self) -> str:
        if self.field.record:
            says = "have this row, which the gold lacks" if self.gold is None else "lack this row"
        else:
            says = "give no value" if self.votes[0].value is None else "give this answer"
        if len(self.votes) == 1:
            says = says.replace("give", "gives", 1)
        found = {
            (False, True): " The document has it, and lacks the gold.",
            (True, False): " The document has only the gold.",
            (False, None): " The document lacks the gold.",
            (None, True): " The document has it.",
        }
        return f"{len(self.votes)} of {self.runs} runs {says}.{found.get(self.in_document, '')}"

    def record(self) -> dict[str, Any]:
        return {
            "id": self.case.id,
            "address": self.address.text,
            "field": self.field.path,
            "gold": self.gold.copy() if type(self.gold) is list else self.gold,
            "answer": self.votes[0].value,
            "runs": [vote.run for vote in self.votes],
            "why": self.why,
        }


def find_suspects(tables: Mapping[str, Table], rules: Rules | None = None) -> list[Suspect]:
    """The suspects among runs on the same gold, likeliest first. Without `rules`, each case has its own."""
    disputes: dict[str, _Disputes] = {}
    failed = Counter(
        case.id
        for table in tables.values()
        for case, has_failed in zip(table.evidence.cases, table.evidence.failed, strict=True)
        if has_failed
    )
    for run, table in tables.items():
        evidence, wrong = table.evidence, np.flatnonzero(table.scored & ~table.exact & ~table.has(FAILED))
        for row, at in zip(table.row[wrong].tolist(), table.case[wrong].tolist(), strict=True):
            if (case := evidence.cases[at]).id not in disputes:
                disputes[case.id] = _Disputes(case, rules or case.rules, len(tables) - failed[case.id])
            disputes[case.id].add(run, evidence, row)
    suspects = [suspect for each in disputes.values() for suspect in each.suspects()]
    repeats = Counter(map(_column, suspects))
    return sorted(suspects, key=lambda each: (-_weight(each, repeats[_column(each)]), each.case.id, each.address))


def _column(suspect: Suspect) -> tuple[Any, ...]:
    return suspect.case.id, suspect.field.path, suspect.gold is None


def _weight(suspect: Suspect, repeats: int) -> float:
    """The margin of votes over the gold, with the document as one more voter.

    A dispute that repeats down a column is more often a convention than a slip, so its rows share their weight.
    """
    gold, answer = ({None: 0, True: 1, False: -1}[each] for each in suspect.in_document)
    margin = len(suspect.votes) - suspect.backers + (answer - gold) / 2
    return float(margin / (suspect.runs + 1) / repeats**0.5)


class _Disputes:
    """Where the runs differ from one case's gold."""

    def __init__(self, case: Case, rules: Rules, runs: int) -> None:
        self.case, self.rules, self.runs = case, rules, runs
        self._values: dict[tuple[Way, str], list[Vote]] = defaultdict(list)
        self._lost: dict[Way, dict[str, Vote]] = defaultdict(dict)
        self._extra: dict[tuple[Way, str], dict[Item, Vote]] = defaultdict(dict)
        self._document: Document | None = None

    def add(self, run: str, evidence: Evidence, row: int) -> None:
        item = within = evidence.item_of(row)
        unpaired = None
        while item:
            unpaired, item = item if item.gold is None or item.answer_position is None else unpaired, item.parent
        if unpaired is None:
            self._values[_way(within), evidence.field_of_row[row].path].append(Vote(run, evidence, row))
        elif unpaired.gold:
            self._lost[_way(unpaired)][run] = Vote(run, evidence, unpaired)
        else:
            self._extra[_way(unpaired.parent), unpaired.field.path][unpaired] = Vote(run, evidence, unpaired)

    def suspects(self) -> Iterator[Suspect]:
        yield from filter(None, (self._value(way, votes) for (way, _), votes in self._values.items()))
        for way, lost in self._lost.items():
            if self._is_most(len(lost)):
                _, evidence, item = next(iter(lost.values()))
                assert isinstance(item, Item)
                gold, backers = _row(evidence, item, evidence.golds), self._holders(way)
                yield Suspect(self.case, item.field, way, item.address, gold, [*lost.values()], self.runs, backers)
        for (way, _), extra in self._extra.items():
            if self._is_most(len({vote.run for vote in extra.values()})):
                yield from self._missing_rows(way, extra)

    def _is_most(self, count: int) -> bool:
        return 1 < count > self.runs / 2

    def _holders(self, way: Way) -> int:
        """How many runs have the gold's line item."""
        return self.runs - sum(len(self._lost.get(way[: depth + 1], ())) for depth in range(len(way)))

    def _value(self, way: Way, votes: list[Vote]) -> Suspect | None:
        if (backers := self._holders(way) - len(votes)) > len(votes):
            return None
        _, evidence, row = votes[0]
        assert isinstance(row, int)
        leaf, golds = evidence.field_of_row[row], accepted(evidence.golds[row])
        if leaf.record:
            return None
        groups: list[tuple[Any, list[Vote]]] = []
        for vote in votes:
            assert isinstance(vote.at, int)
            if (value := vote.value) is None and vote.evidence.answers[vote.at] is not None:
                continue  # It is malformed, so it could not be gold.
            if not (group := next((own for first, own in groups if self._same(leaf, first, value)), [])):
                groups.append((value, group))
            group.append(vote)
        for value, group in sorted(groups, key=lambda each: -len(each[1])):
            is_most = self._is_most(len(group))
            if not (is_most or (golds and value is not None and len(group) >= backers)):
                continue
            has_gold = self._has(leaf, golds)
            found = has_gold, self._has(leaf, accepted(value)) if is_most or has_gold is False else None
            if is_most or found == (False, True):
                others = [vote for _, own in groups if own is not group for vote in own]
                gold, address = golds[0] if golds else None, evidence.address(row)
                return Suspect(self.case, leaf, way, address, gold, group, self.runs, backers, others, found)
        return None

    def _same(self, leaf: Field, one: Any, other: Any) -> bool:
        if one is None or other is None:
            return one is other
        return answers_match(leaf, one, other, self.rules)

    def _has(self, leaf: Field, values: tuple[Any, ...]) -> bool | None:
        """Whether the document has any of the values. None if that cannot be told."""
        if not values or self.case.state is None:
            return None
        if self._document is None:
            self._document = Document(None)
            with suppress(UnreadableError, InputError):
                self._document = Document(self.case.state)
        if not self._document.text.strip():
            return None
        if not (leaf.scalar and leaf.scalar.has_place):
            return None
        lists = (each if isinstance(each, list) else [each] for each in values)
        if any(all(_occurs_as_written(item, self._document.text) for item in each) for each in lists):
            return True
        found = {occurs(self._document, leaf, each) for each in values} - {None}
        return any(found) if found else None

    def _missing_rows(self, way: Way, extra: dict[Item, Vote]) -> Iterator[Suspect]:
        """The rows that most runs have, in that they agree on most cells. They get the places after the gold's rows."""
        cells = {item: _cells(vote.evidence, item) for item, vote in extra.items()}
        groups: list[dict[str, Item]] = []
        having: dict[tuple[str, str], list[int]] = defaultdict(list)
        whole: dict[frozenset[tuple[str, str]], list[int]] = defaultdict(list)
        for item, vote in extra.items():
            keys = {(path, repr(value).casefold()) for path, (_, value) in cells[item].items()}
            shared = Counter(at for key in keys if len(having[key]) <= _COMMON for at in having[key])
            for at in (*whole[frozenset(keys)], *(at for at, _ in shared.most_common())):
                first = next(iter(groups[at].values()))
                if vote.run not in groups[at] and self._share(cells[item], cells[first]) > 0.5:
                    groups[at][vote.run] = item
                    break
            else:
                for positions in (whole[frozenset(keys)], *(having[key] for key in keys)):
                    positions.append(len(groups))
                groups.append({vote.run: item})
        chosen = [[*group.values()] for group in groups if self._is_most(len(group))]
        for number, items in enumerate(sorted(chosen, key=lambda items: items[0].answer_position or 0)):
            items = sorted(items, key=lambda own: -sum(self._share(cells[own], cells[each]) for each in items))
            first, votes = items[0], [extra[item] for item in items]
            record, holder = (first.parent.field.record, first.parent.gold) if first.parent else (None, self.case.gold)
            assert holder
            rows = holder.values[(record or self.case.schema.root).position[first.field.path]]
            position = (rows[-1].position + 1 if rows else 0) + number
            address = address_of(first.field, first.parent).item(position, first.suffix)
            yield Suspect(self.case, first.field, way, address, None, votes, self.runs, self._holders(way) - len(votes))

    def _share(self, one: dict[str, tuple[Field, Any]], other: dict[str, tuple[Field, Any]]) -> float:
        """The share of their values on which two rows agree."""
        same = sum(self._same(*one[path], other[path][1]) for path in one if path in other)
        return same / max(len(one), len(other), 1)


def _occurs_as_written(value: Any, text: str) -> bool:
    """A quick test that most gold passes, and that saves reading every number and date of the document."""
    if isinstance(value, str):
        return value in text
    written = re.escape(str(value).removesuffix(".0"))
    zeros = "0*" if "." in written else r"(?:\.00?)?"
    return bool(re.search(rf"{written}(?<![\d.,-]{written}){zeros}(?![.,]?\d)", text))


def _way(item: Item | None) -> Way:
    return (*_way(item.parent), (item.field.path, item.gold_position or 0)) if item else ()


def _in_answer(leaf: Field, within: Item | None) -> Address:
    if within is None or within.field.record is None:
        return ROOT.member(leaf.path)
    item = _in_answer(within.field, within.parent).item(within.answer_position or 0, within.suffix)
    return item.member(within.field.record.suffix_of(leaf))


def _as_gold(evidence: Evidence, row: int, given: Any) -> Any:
    """A gold or an answer as one plain value, or None if it is malformed."""
    leaf, values = evidence.field_of_row[row], accepted(given)
    if leaf.record or not values:
        return None
    value = leaf.as_gold(to_json_type(values[0]), evidence.rules)
    return leaf.read(value)


def _cells(evidence: Evidence, item: Item) -> dict[str, tuple[Field, Any]]:
    """An invented line item's values, by their addresses within it. An entry of a map agrees only under its key."""
    start = 0 if item.is_entry else len(item.address.text)
    return {
        evidence.address(row).text[start:]: (evidence.field_of_row[row], _as_gold(evidence, row, evidence.answers[row]))
        for row in range(item.start, item.end)
    }


def _row(evidence: Evidence, item: Item, column: list[Any]) -> dict[str, Any]:
    """A line item that only one side has, in its schema's shape. `column` has that side's values."""
    values: dict[str, Any] = {}
    inner: dict[Item, None] = {}
    for row in range(item.start, item.end):
        if (own := evidence.item_of(row)) is item:
            values[evidence.field_of_row[row].path] = _as_gold(evidence, row, column[row])
        while own and own is not item:
            inner |= {own: None} if own.parent is item else {}
            own = own.parent
    for each in sorted(inner, key=lambda each: each.address.positions):
        values.setdefault(each.field.path, []).append(_row(evidence, each, column))

    def members(record: RecordField) -> dict[str, Any]:
        return {
            name: item.key if each.is_key else members(each.own_record) if each.own_record else values.get(each.path)
            for name, each in record.fields.items()
        }

    assert item.field.record
    return members(item.field.record)
