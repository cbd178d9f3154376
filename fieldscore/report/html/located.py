"""Where one case's gold, answers and line items are in its document."""

from functools import cached_property
from typing import Any

from fieldscore.core.base.limits import MAX_LIST_ITEMS
from fieldscore.core.grounding.document import Document, Place
from fieldscore.core.grounding.places import Places, Sought, locate
from fieldscore.core.judging.evidence import Evidence
from fieldscore.core.judging.places import answer_places, gold_places
from fieldscore.core.judging.rows import Item
from fieldscore.report.row_places import row_places

GOLD, ANSWER = 0, 1


class LocatedCase:
    """A case that has a document. Each side's values are placed together, so that line items are placed as rows."""

    def __init__(self, evidence: Evidence, case: int) -> None:
        self._evidence, self.case = evidence, case
        self.document = Document(evidence.cases[case].state)
        self.sides = gold_places(evidence, case, self.document), answer_places(evidence, case, self.document)

    def places(self, row: int, side: int, items: list[Any], *, is_alternative: bool = False) -> list[Places]:
        """For each of a value's items, a list with its place, which is empty if its type has none."""
        own = self.sides[side].get(row, [])
        if not is_alternative and len(own) in (0, len(items)):
            return [own[at : at + 1] for at in range(len(items))]
        # An alternative was not looked for, and a union's list has no entries for its booleans.
        address, field = self._evidence.address(row), self._evidence.fields[row]
        alone = (locate(self.document, [Sought(address, field, item)])[0] for item in items[:MAX_LIST_ITEMS])
        return [places or [] for places in alone] + [[]] * (len(items) - MAX_LIST_ITEMS)

    def line_of(self, item: Item | None) -> Place | None:
        """Where a line item is, by its gold or else by its answers."""
        return self._items.get(item) if item else None

    @cached_property
    def _items(self) -> dict[Item, Place]:
        item_of = self._evidence.item_of
        gold, answer = (
            row_places(self.document, ((item, places) for row, places in side.items() if (item := item_of(row))))
            for side in self.sides
        )
        return answer | gold
