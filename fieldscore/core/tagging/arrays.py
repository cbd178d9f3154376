"""Tags, tag ids and scores in any container, concatenated into one numpy array."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import count
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.wording import show

_FORMS = "Give one list per sentence, of tags, of tag ids, or of a score for each tag."


@dataclass(frozen=True)
class Concatenated:
    """The values of all sentences in one array. If the input held text, `values` are indexes into `vocabulary`."""

    values: np.ndarray
    lengths: np.ndarray
    vocabulary: list[Any] | None = None

    def place(self, position: int) -> str:
        """A position's sentence and token in the input, for a message."""
        ends = np.cumsum(self.lengths)
        sentence = int(np.searchsorted(ends, position, side="right"))
        return f"sentence {sentence + 1}, token {position - ends[sentence] + self.lengths[sentence] + 1}"


def as_numpy(values: Any) -> np.ndarray:
    """A numpy, torch or jax array as a numpy array, without importing either library."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        if values.is_floating_point() and values.element_size() < 4:
            values = values.float()  # numpy has no bfloat16.
    array = np.asarray(values)
    return array.astype(np.float32) if array.dtype.kind == "V" and not array.dtype.names else array


def is_sequence(value: Any) -> bool:
    """Whether a value holds further values, as a sentence does and a tag does not."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def sentences_of(values: Any, name: str) -> Any:
    """The input as a numpy array if it is an array of numbers, and otherwise as a list."""
    if hasattr(values, "__array__"):
        array = as_numpy(values)
        if array.ndim:
            return array if array.dtype.kind in "biuf" else array.tolist()
    return _items(values, name)


def flatten(sentences: Any, name: str) -> Concatenated:
    """Join the sentences that `sentences_of` gave."""
    if isinstance(sentences, np.ndarray):
        if sentences.ndim not in (2, 3) and len(sentences):
            raise InputError(f"The {name} have shape {sentences.shape}. {_FORMS}")
        rows, width, *tags = sentences.shape if len(sentences) else (0, 0)
        return Concatenated(sentences.reshape(rows * width, *tags), np.full(rows, width))
    if not set(map(type, sentences)) <= {list, tuple}:
        sentences = [sentences_of(sentence, f"{name} of sentence {at}") for at, sentence in enumerate(sentences, 1)]
    lengths = np.fromiter(map(len, sentences), np.intp, len(sentences))
    filled = list(filter(len, sentences))
    if not filled:
        return Concatenated(np.empty(0, np.intp), lengths)
    try:
        if all(isinstance(sentence, np.ndarray) for sentence in filled):
            flat = Concatenated(np.concatenate(filled), lengths)
        else:
            flat = _from_items(reduce(list.__iadd__, filled, []), lengths)
    except (ValueError, TypeError):
        raise InputError(f"The {name} do not have the same form at every token. {_FORMS}") from None
    if flat.values.dtype.kind not in "biuf" or flat.values.ndim > 2:
        raise InputError(f"The {name} hold something other than tags, tag ids or scores. {_FORMS}")
    return flat


def _items(values: Any, name: str) -> list[Any]:
    if not is_sequence(values) or isinstance(values, Mapping | set | frozenset):
        raise InputError(f"The {name} must be a list or an array, but got {show(values)}. {_FORMS}")
    return values if isinstance(values, list) else list(values)


def _from_items(items: list[Any], lengths: np.ndarray) -> Concatenated:
    if hasattr(items[0], "detach"):
        items = [as_numpy(item) for item in items]
    if not isinstance(items[0], str):
        numbers = as_numpy(items)
        if numbers.dtype.kind not in "OU" or numbers.ndim > 1:
            return Concatenated(numbers, lengths)
    codes: dict[Any, int] = defaultdict(count().__next__)
    try:
        values = np.frombuffer(bytearray(map(codes.__getitem__, items)), np.uint8).astype(np.intp)
    except ValueError:  # More tags than a byte can number.
        values = np.fromiter(map(codes.__getitem__, items), np.intp, len(items))
    return Concatenated(values, lengths, list(codes))
