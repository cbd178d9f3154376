"""Every fault in a run's gold, to report together or to leave out. Only a case with a fault comes here."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..base.errors import InputError, warn
from ..base.limits import MAX_LINE_ITEMS
from ..base.located import Item
from ..base.options import Options
from ..base.wording import counted, listed
from ..fields.containers import RecordField
from ..fields.field import UNLABELLED, Field
from .gold import UNSPECIFIED, GoldLeaves, UnreadableCell, extra_keys, open_container, read_gold, read_leaf, undeclared

_SHOWN_OF_A_KIND = 100


@dataclass(frozen=True)
class Fault:
    """A kind of fault."""

    noun: str
    what: str
    way_round: str = ""


EXTRA = Fault("gold key", "that the schema lacks", "To pass over such keys, add --extra-gold ignore.")
UNREADABLE = Fault("gold value", "that cannot be read", "To leave such values unscored, add --bad-gold skip.")
BROKEN = Fault("case", "that cannot be read")


class GoldFaults:
    def __init__(self, options: Options) -> None:
        self._allowed = {EXTRA: options.extra_gold == "ignore", UNREADABLE: options.bad_gold == "skip", BROKEN: False}
        self._counts: dict[Fault, Counter[str]] = {kind: Counter() for kind in self._allowed}
        self._first: dict[tuple[Fault, str], str] = {}
        self.are_fatal = False

    def add(self, kind: Fault, path: str, message: str) -> None:
        self._counts[kind][path] += 1
        self._first.setdefault((kind, path), message)
        self.are_fatal |= not self._allowed[kind]

    def until_unreadable(self, references: Iterable[Item]) -> Iterator[Item]:
        """A file that breaks off must not hide the faults that came before."""
        try:
            yield from references
        except InputError as error:
            if not self.are_fatal:
                raise
            self.add(BROKEN, str(error), f"{error} Nothing after it was checked.")

    def read_around(self, record: RecordField, gold: dict[Any, Any], place: str) -> GoldLeaves:
        """Gold that `read_gold` refused, without its extra keys and with each unreadable value unlabelled."""
        if self._allowed[EXTRA] and gold and record.names.isdisjoint(gold):
            raise InputError(f"this has none of the schema's fields, only {listed(gold)}. Check that it is its schema.")
        return read_gold(record, self._members(record, gold, place), GoldLeaves([], []))

    def _members(self, record: RecordField, given: dict[Any, Any], place: str) -> dict[Any, Any]:
        kept, extra = {}, extra_keys(record, given)
        for name, entry in given.items():
            if name in record.fields:
                kept[name] = self._entry(record.fields[name], entry, place)
            elif name in extra:
                path = f"{record.path}.{name}" if record.path else str(name)
                if (EXTRA, path) in self._first:  # Finding the nearest name is slow.
                    self._counts[EXTRA][path] += 1
                else:
                    self.add(EXTRA, path, f"{place}: {undeclared(record, name)}")
        return kept

    def _entry(self, field: Field, entry: Any, place: str) -> Any:
        if isinstance(entry, UnreadableCell):
            self.add(UNREADABLE, field.path, entry.message)
            return UNLABELLED
        try:
            if field.record:
                return self._container(field, field.record, entry, place)
            read_leaf(field, entry, UNSPECIFIED)
        except InputError as error:
            self.add(UNREADABLE, field.path, f"{place}: {error}")
            return UNLABELLED
        return entry

    def _container(self, field: Field, record: RecordField, entry: Any, place: str) -> Any:
        held, source = open_container(field, entry, UNSPECIFIED, bool(field.item) or "value" not in record.fields)
        if held is None or held is UNLABELLED:
            return held
        if field.item and isinstance(held, list) and len(held) <= MAX_LINE_ITEMS:
            held = [self._entry(record, item, place) for item in held]
        elif not field.item and isinstance(held, dict):
            held = self._members(record, held, place)
        else:
            raise field.unreadable(held)
        return held if source == UNSPECIFIED else {"value": held, "source": source}

    def report(self) -> None:
        """Raise for the faults that no option allows, or else say what was left out."""
        found = {kind: counts for kind, counts in self._counts.items() if counts}
        if fatal := [kind for kind in found if not self._allowed[kind]]:
            raise InputError(self._described(fatal)) from None
        for kind, counts in found.items():
            warn(f"Did not score {counted(counts.total(), kind.noun)} {kind.what}: {listed(counts)}.")

    def _described(self, kinds: list[Fault]) -> str:
        total = sum(self._counts[kind].total() for kind in kinds)
        if total == 1:
            (kind,), (path,) = kinds, self._counts[kinds[0]]
            return f"{self._first[kind, path]} {kind.way_round}".rstrip()
        first = next(message for (kind, _), message in self._first.items() if kind in kinds)
        lines = [first, f"That is the first of {total:,} faults in the gold:"]
        for kind in kinds:
            counts = self._counts[kind]
            lines.append(f"{counted(counts.total(), kind.noun)} {kind.what}. {kind.way_round}".rstrip())
            shown = list(counts.items())[:_SHOWN_OF_A_KIND]
            lines += [f"  {self._first[kind, path]}" + f" ({n:,} times)" * (n > 1) for path, n in shown]
            if rest := counts.total() - sum(n for _, n in shown):
                lines.append(f"  and {rest:,} more")
        return "\n".join(lines)
