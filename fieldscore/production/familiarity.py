"""What the labelled documents were like. A policy promises nothing about others, so those go to review."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist, fmean, pvariance
from typing import Any

from fieldscore.production.signals import BLANK

Signals = Mapping[str, Any]
# For each signal of a whole document, the direction in which it points to answers that were lost.
_WORSE = {"document_nulls": 1, "items": -1, "unread": 1, "unread_share": 1}
_FALSE_ALARMS = 0.001


@dataclass(frozen=True)
class Familiar:
    extremes: dict[str, float] = field(default_factory=dict)  # The worst that each signal of a document was.
    documents: int = 0  # Those that could have lists. The rest describe them.
    mean_items: float = 0.0
    variance_of_items: float = 0.0
    mean_unread: float | None = None

    @classmethod
    def of(cls, documents: Sequence[Signals]) -> "Familiar":
        known = {name: [each[name] for each in documents if each[name] is not None] for name in _WORSE}
        extremes = {name: (max if _WORSE[name] > 0 else min)(values) for name, values in known.items() if values}
        if not (items := known["items"]):
            return cls(extremes)
        return cls(
            extremes, len(items), fmean(items), pvariance(items), fmean(known["unread"]) if known["unread"] else None
        )

    def has_seen(self, document: Signals) -> bool:
        """Whether some labelled document was as empty or as incomplete as this one."""
        return document["document"] != BLANK and all(
            document[name] is None or (document[name] - extreme) * _WORSE[name] <= 0
            for name, extreme in self.extremes.items()
        )


class ListLengths:
    """Notices a batch whose lists have lost items. No one document may show it, and no review of answers would."""

    def __init__(self, familiar: Familiar) -> None:
        self._familiar = familiar
        self._documents = self._items = self._texts = self._unread = 0

    def see(self, document: Signals) -> None:
        if document["items"] is not None:
            self._documents += 1
            self._items += document["items"]
        if document["unread"] is not None:
            self._texts += 1
            self._unread += document["unread"]

    def shortfall(self, max_error: float) -> float | None:
        """The share of items that the lists lack, if a one-sided z-test puts it above `max_error`.

        Shorter lists are no fault where the documents are shorter too, and so leave no more words unread.
        """
        before = self._familiar
        if not (self._documents and before.mean_items):
            return None
        if self._texts and before.mean_unread is not None and self._unread / self._texts <= before.mean_unread:
            return None
        lacking = before.mean_items - self._items / self._documents
        noise = math.sqrt(before.variance_of_items * (1 / before.documents + 1 / self._documents))
        is_shown = lacking - NormalDist().inv_cdf(1 - _FALSE_ALARMS) * noise > max_error * before.mean_items
        return lacking / before.mean_items if is_shown else None
