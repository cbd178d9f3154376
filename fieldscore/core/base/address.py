"""Where a value is within a case's answers or its gold."""

from typing import NamedTuple


class Address(NamedTuple):
    """It prints as `total`, `lines[3].qty` or `fees["late"]`.

    >>> str(ROOT.member("lines").item(3).member(".qty"))
    'lines[3].qty'
    """

    text: str
    positions: tuple[int, ...]  # Those of the items that hold the value, from the outermost list inward.

    def __str__(self) -> str:
        return self.text

    def member(self, suffix: str) -> "Address":
        """The address of a field inside this one."""
        return Address(self.text + suffix, self.positions)

    def item(self, position: int, suffix: str | None = None) -> "Address":
        """The address of an item of this list. An entry of a map has its own `suffix`, made of its key."""
        if suffix is None:
            return Address(f"{self.text}[{position}]", (*self.positions, position))
        return Address(self.text.removesuffix("*") + suffix, (*self.positions, position))


ROOT = Address("", ())
