"""Where each of a case's values is in its document."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..base.address import Address
from ..fields.field import Field
from .document import Document, Place

Places = list[Place | None]  # For a value, or for each item of a list. None for one that the document lacks.


class Sought(NamedTuple):
    """A value to look for. Those of one line item have the same list, and the same positions in their address."""

    address: Address
    field: Field
    value: Any
    details: dict[Any, Any] | None = None  # What came with it, such as a quotation.


def quote_in(details: dict[Any, Any] | None) -> Any:
    """The passage that a model cited beside its answer."""
    return details and (details.get("quote") or details.get("evidence") or details.get("citation"))


def locate(document: Document, values: Sequence[Sought]) -> list[Places | None]:
    """The places of all of one side's values in a case. None for a value whose type has no place."""
    found = (document.places(each.field, each.value, quote_in(each.details)) for each in values)
    return [None if spans is None else [span and document.place(span) for span in spans] for spans in found]
