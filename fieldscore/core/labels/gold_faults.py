"""Every fault in a run's gold, to report together or to leave out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..base.errors import InputError, warn
from ..base.located import Item
from ..base.options import Options
from ..base.wording import counted, listed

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
        self._counts: dict[Fault, Counter[str]] = {}
        self._first: dict[tuple[Fault, str], str] = {}
        self.are_fatal = False

    def add(self, kind: Fault, path: str, message: str) -> None:
        self._counts.setdefault(kind, Counter())[path] += 1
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

    @property
    def first(self) -> str:
        return next(iter(self._first.values()))

    def has(self, kind: Fault, path: str) -> bool:
        return (kind, path) in self._first

    def report(self) -> None:
        """Raise for the faults that no option allows, or else say what was left out."""
        found = {kind: self._counts[kind] for kind in self._allowed if kind in self._counts}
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
