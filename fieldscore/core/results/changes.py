"""The fields that one system gets right and another gets wrong."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..judging.evidence import Codes, Mask
from ..judging.rows import Item
from ..judging.table import Table
from ..labels.fingerprint import gold_content

Keys = NDArray[np.int64]
_MIXER = 0x1E3779B97F4A7C15  # Odd, and with its bits well mixed.


@dataclass(frozen=True)
class _Keyed:
    """Rows in the order of a hash of their case and address."""

    rows: Codes
    keys: Keys

    def start(self, keys: Keys) -> Codes:
        return np.searchsorted(self.keys, keys)

    def count(self, keys: Keys) -> Codes:
        return np.searchsorted(self.keys, keys, side="right") - self.start(keys)


def _keyed(table: Table) -> tuple[_Keyed, ...]:
    """The mistakes, the right answers, and the rows that were not judged."""
    evidence, fields = table.evidence, table.evidence.fields
    keys = np.array([hash(case.id) for case in evidence.cases], np.int64)[table.case] * _MIXER
    keys += fields.column([hash(field.path) for field in fields.values], np.int64)[table.row]
    if evidence.items:
        identities: dict[Item | None, int] = {None: 0}
        for item in evidence.items:
            identities[item] = hash((identities[item.parent], _identity(item)))
        keys = (
            keys * _MIXER
            + np.array([*map(identities.get, evidence.items), 0], np.int64)[evidence.item_of_row[table.row]]
        )

    def chosen(mask: Mask) -> _Keyed:
        rows = np.flatnonzero(mask)[np.argsort(keys[mask], kind="stable")]
        return _Keyed(rows, keys[rows])

    return chosen(table.scored & ~table.exact), chosen(table.exact), chosen(~table.scored)


def _identity(item: Item) -> Hashable:
    """What tells a line item from the others of its list, in any run and whatever the order of the gold's rows.

    Invented items are all alike, and so are equal rows of the gold. Only how many of those are wrong can change.
    """
    assert item.field.record
    if item.gold is None or item.suffix is not None:
        return item.suffix
    if item.field.is_ordered or item.gold.stand_in or item.gold.pairs_by_position or not item.gold.values:
        return item.gold.position
    return gold_content(item.field.record, item.gold)


def fixed_rows(before: Table, after: Table) -> tuple[Codes, Codes]:
    """Each mistake of `before` that `after` does not make, and the row that `after` has in its place, or -1.

    An invented item that is gone is fixed. A null that is no longer judged, because its whole item was missed, is not.
    """
    mistakes, _, unjudged = before.remembered("keyed", lambda: _keyed(before))
    wrong, right, lost = after.remembered("keyed", lambda: _keyed(after))
    keys = mistakes.keys
    remaining = wrong.count(keys) + np.maximum(lost.count(keys) - unjudged.count(keys), 0)
    turn = np.arange(len(keys)) - mistakes.start(keys) - remaining
    keys, rows, turn = keys[turn >= 0], mistakes.rows[turn >= 0], turn[turn >= 0]
    replacements = np.full(len(rows), -1)
    has_one = turn < right.count(keys)
    replacements[has_one] = right.rows[(right.start(keys) + turn)[has_one]]
    order = np.argsort(rows)
    return rows[order], replacements[order]


def fixed_fields(before: Table, after: Table) -> list[tuple[dict[str, Any], dict[str, Any] | None]]:
    """`fixed_rows` as records, by case and field."""
    old, new = fixed_rows(before, after)
    records = after.take(new[new >= 0]).records()
    pairs = zip(before.take(old).records(), new.tolist(), strict=True)
    found = [(mistake, None if at < 0 else next(records)) for mistake, at in pairs]
    return sorted(found, key=lambda pair: (pair[0]["id"], pair[0]["field"]))
