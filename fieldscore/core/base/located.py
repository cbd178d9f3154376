"""Raw records on their way in, each with the place that a message about it should name."""

import json
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeVar

from .errors import InputError, reading
from .json_text import TOO_MANY_PARTS, RepeatedKeyError, has_too_many_parts, with_unique_keys
from .values import to_json_type
from .wording import show

Item = TypeVar("Item")

_AHEAD = 32
ABOUT_THE_CASE = ("family", "state", "tags")  # A reference's keys, beside its id, that are not gold.
# Given the gold's keys, the paths that some prediction answers, whatever their spelling.
Answered = Callable[[list[str]], Container[str]]
_DECODER = json.JSONDecoder(object_pairs_hook=with_unique_keys)


@dataclass(frozen=True)
class Located:
    """Where records come from, and each with its place: `gold.jsonl` and `("gold.jsonl:14", {...})`."""

    name: str
    rows: Iterable[tuple[str, Any]]
    are_parsed: bool = False  # From JSON, one at a time, so they are plain values that nothing else holds.

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return iter(self.rows)


def located(source: Any, name: str) -> Located:
    """Any iterable as `Located`. An item's place is its index, as in `references[3]`."""
    if isinstance(source, Located):
        return source
    if isinstance(source, str | bytes | Mapping) or not (hasattr(source, "__iter__") or hasattr(source, "__getitem__")):
        raise InputError(f"{name} must be a list with one entry for each case, but got {show(source)}.")
    return Located(name, ((f"{name}[{index}]", record) for index, record in enumerate(source)))


def as_object(value: Any, what: str) -> dict[Any, Any]:
    """A mapping, or one written as a JSON string as in dataset rows."""
    if type(value) is dict:
        return value
    value = to_json_type(value)
    if isinstance(value, str):
        if has_too_many_parts(value):
            raise InputError(f"{what} {TOO_MANY_PARTS}. Split it.")
        try:
            value = _DECODER.decode(value)
        except RepeatedKeyError as error:
            raise InputError(f"in {what}, {error}. Keep one.") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{what} is not valid JSON ({error}). Give an object, or one as a JSON string.") from None
    if not isinstance(value, dict):
        raise InputError(f"{what} must be an object, but is {show(value)}.")
    return value


def about_the_case(reference: Mapping[Any, Any], declared: Container[str]) -> dict[str, Any]:
    """What a bare reference holds beside its gold. A key that the schema declares is a field."""
    return {key: reference[key] for key in ("id", *ABOUT_THE_CASE) if key in reference and key not in declared}


def as_id(value: Any) -> str | None:
    """An id as text, so that 7 in one file joins "7" in another."""
    if type(value) is str:
        return value
    value = to_json_type(value)
    if value is None or isinstance(value, str):
        return value
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    raise InputError(f"the id {show(value)} is neither a string nor a whole number. Use one of those.")


def peek(items: Iterable[Item]) -> tuple[Any, Iterator[Item]]:
    """The first item or None, and all the items."""
    rest = iter(items)
    head = list(islice(rest, 1))
    return head[0] if head else None, chain(head, rest)


def read_ahead(items: Iterable[Item], about: str) -> Iterator[Item]:
    """The same items, read in batches so that each stage stays in the CPU's cache. Errors are `about` that input."""
    source = iter(items)

    def some() -> list[Item]:
        with reading(about):
            return list(islice(source, _AHEAD))

    return chain.from_iterable(iter(some, []))
