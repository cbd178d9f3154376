"""What a field may ask of a document, to find a value of its type there."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

Span = tuple[int, int]
Index = dict[Any, list[Span]]  # Each value with the places that could mean it, in order.
Found = TypeVar("Found")

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff"  # Scripts with no space between words.
LETTER = f"[^\\W\\d_{UNSPACED}\uac00-\ud7af]"  # One that makes a single word with a digit beside it.


class Searchable(Protocol):
    @property
    def plain(self) -> str:
        """The text with plain digits, quotes and dashes. Every character keeps its position."""

    def spelt(self, text: str) -> list[Span]:
        """Where these words occur as whole words, whatever their case and spacing."""

    def scanned(self, scan: Callable[..., Found], *arguments: Any) -> Found:
        """`scan(self, *arguments)`, worked out once."""
