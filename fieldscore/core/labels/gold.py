"""A case's gold, with one entry for each leaf of its schema."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..base.errors import InputError
from ..fields.field import UNLABELLED, Field
from ..grounding.citations import Citation

UNSPECIFIED = "unspecified"
NO_SOURCE = ""  # Of a gold that is null or unlabelled.
GOLD_ENVELOPE_KEYS = frozenset({"value", "alternatives", "source"})


@dataclass(slots=True)
class GoldLeaves:
    """The gold of a case or line item, as parallel lists in the order of its record's leaves.

    A gold is None, UNLABELLED, a value, or a tuple of a value and its alternatives. A list of records' value is a
    list of `GoldLeaves`.
    """

    values: list[Any]
    sources: list[str]
    position: int = 0  # For a line item, its position in its list,
    suffix: str | None = None  # and for an entry of a map, what it adds to the map's address.
    # In sampled gold, too little of an item is labelled to pair it by. This is the item to pair by in its place.
    stand_in: "GoldLeaves | None" = None
    pairs_by_position: bool = False  # Version 1 of audited gold has no stand-ins.
    cited: "list[CitedGold] | None" = field(default=None, repr=False, compare=False)  # A case's, with its items'.

    def add(self, gold: Any, source: str) -> None:
        self.values.append(gold)
        self.sources.append(NO_SOURCE if gold is None or gold is UNLABELLED else source)


class CitedGold(NamedTuple):
    """The page or box that the gold gives for one leaf of a case or of a line item."""

    holder: GoldLeaves
    leaf: Field
    citation: Citation


class UnreadableCell:
    """Replaces a cell of gold that could not be read, so that it is reported with the other faults."""

    def __init__(self, error: InputError) -> None:
        self.error = error.with_traceback(None)

    def __repr__(self) -> str:
        return "an unreadable cell"


def accepted(gold: Any) -> tuple[Any, ...]:
    """A gold's value and then its alternatives. Empty if it is null or unlabelled."""
    return gold if type(gold) is tuple else () if gold is None or gold is UNLABELLED else (gold,)
