"""A document's frame: every value and line item that any run has given, each in a place that never moves.

It is stored as JSON, and needs no schema to be read.
"""

from collections.abc import Iterator
from typing import Any, TypedDict

from fieldscore.core.labels.sampled import COUNT

MISSING = " (missing)"  # After a list's address, for the rows that no run has.
NO_STRATUM = "-"


class Node(TypedDict, total=False):
    """A value, a list of line items, or one line item."""

    names: list[str]  # The keys that lead to it, if it is not simply a member of its record.
    strata: str  # If it is a question, a letter for its stratum in each plan so far.
    seen: list[Any]  # For a value in a line item, what the runs answered. Later runs' items are paired by it.
    is_map: bool  # Such a value cannot have alternatives.
    rows: list["Node"]
    members: dict[str, "Node"]  # A line item's, by what each adds to its address.


Members = dict[str, Node]


def questions(members: Members, within: str = "", *, whole: bool = False) -> Iterator[tuple[str, Node]]:
    """Each question's address and node. A list's is about its length or, for `whole` documents, its missing rows."""
    for suffix, node in members.items():
        address = within + suffix
        for position, row in enumerate(node.get("rows", ())):
            if "strata" in row:
                yield f"{address}[{position}]", row
            else:
                yield from questions(row["members"], f"{address}[{position}]", whole=whole)
        if "strata" in node:
            yield address + (MISSING if whole else COUNT) if "rows" in node else address, node


def names_of(suffix: str, node: Node) -> list[str]:
    return node.get("names") or [suffix.removeprefix(".")]


def class_of(node: Node) -> str:
    """Questions of one class were in the same strata of every plan, and so had the same chance of being asked."""
    return node["strata"].rstrip(NO_STRATUM)
