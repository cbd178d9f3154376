"""Every fault in a run's gold, to report together or to leave out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..base.errors import Advice, InputError, Part, warn
from ..base.located import Item
from ..base.options import Options
from ..base.wording import counted, listed

_SHOWN_OF_A_KIND = 100


class Fault(NamedTuple):
    """A kind of fault."""

    noun: str
    what: str
    way_round: Part = ""


EXTRA = Fault("gold key", "that the schema lacks", Advice(" To pass over such keys, {add extra_gold:ignore}."))
UNREADABLE = Fault("gold value", "that cannot be read", Advice(" To leave such values unscored, {add bad_gold:skip}."))
BROKEN = Fault("case", "that cannot be read")


class GoldFaults:
    def __init__(self, options: Options) -> None:
        self._allowed = {EXTRA: options.extra_gold == "ignore", UNREADABLE: options.bad_gold == "skip", BROKEN: False}
        self._counts: dict[Fault, Counter[str]] = {}
        self._first: dict[tuple[Fault, str], InputError] = {}
        self.are_fatal = False

    def add(self, kind: Fault, path: str, *message: Part, at: str = "") -> None:
        self._counts.setdefault(kind, Counter())[path] += 1
        if not self.has(kind, path):
            self._first[kind, path] = InputError(*message, at=at)
        self.are_fatal |= not self._allowed[kind]

    def until_unreadable(self, references: Iterable[Item]) -> Iterator[Item]:
        """Pass the references through. If the file breaks off, keep the faults that were found before."""
        try:
            yield from references
        except InputError as error:
            if not self.are_fatal:
                raise
            self.add(BROKEN, str(error), error, " Nothing after it was checked.")

    @property
    def first(self) -> InputError:
        return next(iter(self._first.values()))

    def has(self, kind: Fault, path: str) -> bool:
        return (kind, path) in self._first

    def report(self) -> None:
        """Raise for the faults that no option allows, or else say what was left out."""
        if not self._counts:
            return
        found = {kind: self._counts[kind] for kind in self._allowed if kind in self._counts}
        if fatal := [kind for kind in found if not self._allowed[kind]]:
            raise InputError(*self._described(fatal)) from None
        for kind, counts in found.items():
            warn(f"Did not score {counted(counts.total(), kind.noun)} {kind.what}: {listed(counts)}.")

    def _described(self, kinds: list[Fault]) -> list[Part]:
        total = sum(self._counts[kind].total() for kind in kinds)
        if total == 1:
            (kind,), (path,) = kinds, self._counts[kinds[0]]
            return [self._first[kind, path], kind.way_round]
        first = next(message for (kind, _), message in self._first.items() if kind in kinds)
        parts: list[Part] = [first, f"\nThat is the first of {total:,} faults in the gold:"]
        for kind in kinds:
            counts = self._counts[kind]
            parts += [f"\n{counted(counts.total(), kind.noun)} {kind.what}.", kind.way_round]
            shown = list(counts.items())[:_SHOWN_OF_A_KIND]
            for path, count in shown:
                parts += ["\n  ", self._first[kind, path], f" ({count:,} times)" if count > 1 else ""]
            if rest := counts.total() - sum(count for _, count in shown):
                parts.append(f"\n  and {rest:,} more")
        return parts
