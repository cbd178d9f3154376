"""A rectangle on a page."""

from collections.abc import Iterable
from typing import NamedTuple


class Box(NamedTuple):
    """Each side is from 0 to 1 on the upright page, counted from its top left."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box | None":
        """The smallest box that holds all of these, or None if there are none."""
        sides = list(zip(*boxes, strict=True))
        return cls(min(sides[0]), min(sides[1]), max(sides[2]), max(sides[3])) if sides else None

    @property
    def area(self) -> float:
        return max(self.right - self.left, 0) * max(self.bottom - self.top, 0)

    def turned(self, quarters: int) -> "Box":
        """The box on its page once that is turned clockwise by so many quarters."""
        return Box(1 - self.bottom, self.left, 1 - self.top, self.right).turned(quarters - 1) if quarters else self

    def holds_centre_of(self, other: "Box") -> bool:
        x, y = (other.left + other.right) / 2, (other.top + other.bottom) / 2
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def iou(self, other: "Box") -> float:
        """Their intersection over their union, by area.

        >>> Box(0, 0, 0.5, 0.5).iou(Box(0, 0, 0.5, 1))
        0.5
        """
        shared = Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:])).area
        return shared / (self.area + other.area - shared) if shared else 0.0
