"""Token accuracy that leaves padding out."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.wording import counted, show
from .arrays import Concatenated, flatten, is_sequence, sentences_of

Pad = int | str | None
LabelNames = Iterable[str] | Mapping[Any, str]

PAD = -100  # The label that PyTorch's losses ignore, and that transformers gives to padding and sub-word pieces.
_PAD_TYPES = (int, np.integer, str, type(None))
_BLOCK_BYTES = 2**19  # Scores are searched a block at a time, so that the check for NaN finds them in the cache.


@dataclass(frozen=True)
class Tokens:
    """The gold and predicted tag ids of the tokens that are not padding, with each sentence's length."""

    gold: np.ndarray
    predicted: np.ndarray
    lengths: np.ndarray
    names: tuple[str, ...] | None  # The tag of each id, if known.

    def correct_per_sentence(self) -> np.ndarray:
        return sum_per_sentence(self.gold == self.predicted, self.lengths)


def rate(part: float, whole: float) -> float | None:
    """`part` over `whole`, or None if `whole` is 0."""
    return float(part / whole) if whole else None


def sum_per_sentence(flags: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The number of true flags in each sentence."""
    sums = np.zeros(len(lengths), np.intp)
    filled = lengths > 0
    sums[filled] = np.add.reduceat(flags, (np.cumsum(lengths) - lengths)[filled], dtype=np.intp)
    return sums


def token_accuracy(predictions: Any, labels: Any, pad: Pad = PAD) -> float | None:
    """The share of tokens with the right tag, among those whose label is not `pad`. None if there are none.

    Predictions are scores shaped (sentences, tokens, tags), of which the first highest counts, or tags shaped like
    the labels. Both may be numpy, torch or jax arrays, or ragged lists.

    >>> token_accuracy([[1, 0, 2], [2]], [[1, 1, -100], [-100]])
    0.5
    """
    tokens = read_tokens(predictions, labels, pad=pad)
    return rate(int(np.count_nonzero(tokens.gold == tokens.predicted)), len(tokens.gold))


class TokenAccuracy:
    """Token accuracy over many batches. The total is pooled over tokens, so the batch size does not move it.

    >>> accuracy = TokenAccuracy()
    >>> accuracy.add([[1, 1, 1]], [[1, 1, 1]]), accuracy.add([[0, 0]], [[1, -100]]), accuracy.total
    (1.0, 0.0, 0.75)
    """

    def __init__(self, *, pad: Pad = PAD) -> None:
        self._pad = pad
        self._batches: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, predictions: Any, labels: Any) -> float | None:
        """Count a batch, in any form that `token_accuracy` takes, and return its accuracy."""
        tokens = read_tokens(predictions, labels, pad=self._pad)
        correct = tokens.correct_per_sentence()
        self._batches.append((correct, tokens.lengths))
        return rate(correct.sum(), len(tokens.gold))

    @property
    def tokens(self) -> int:
        """How many tokens have been counted."""
        return sum(int(lengths.sum()) for _, lengths in self._batches)

    @property
    def total(self) -> float | None:
        """The accuracy over every token counted."""
        return rate(sum(correct.sum() for correct, _ in self._batches), self.tokens)

    @property
    def by_batch(self) -> list[float | None]:
        """Each batch's accuracy, in the order added."""
        return [rate(correct.sum(), lengths.sum()) for correct, lengths in self._batches]

    @property
    def by_sentence(self) -> list[float | None]:
        """Each sentence's accuracy, in the order added."""
        return [rate(*counts) for batch in self._batches for counts in zip(*batch, strict=True)]


def read_label_names(label_names: LabelNames | None) -> tuple[str, ...] | None:
    """The tags in the order of their ids, from a list or from a model's `id2label`."""
    if label_names is None:
        return None
    names: Any = label_names
    if isinstance(names, Mapping):
        by_id = {str(key): name for key, name in names.items()}  # A config read as JSON has text for keys.
        names = [by_id.get(str(key)) for key in range(len(names))]
    names = list(names) if is_sequence(names) and not isinstance(names, set | frozenset) else []
    if not names or not all(isinstance(name, str) for name in names):
        raise InputError(
            f"label_names is {show(label_names)}. Give the tags in the order of their ids, or a model's id2label."
        )
    return tuple(map(str, names))


def read_tokens(predictions: Any, labels: Any, *, pad: Pad, label_names: LabelNames | None = None) -> Tokens:
    """Validate predictions and labels, drop the padding and take each token's highest-scoring tag."""
    if isinstance(pad, bool) or not isinstance(pad, _PAD_TYPES):
        raise InputError(f"pad is {show(pad)}. Give the label that marks padding, or None if there is none.")
    names = read_label_names(label_names)
    predicted, gold = _same_shape(predictions, labels)
    if isinstance(pad, str) and gold.vocabulary is None and len(gold.values):
        if pad not in (names or ()):
            raise InputError(f"pad is {show(pad)}, but the labels are tag ids. Give the id that marks padding.")
        pad = (names or ()).index(pad)
    (positions,) = _not_padding(gold, pad, names or ()).nonzero()
    lengths = positions.searchsorted(gold.lengths.cumsum())
    lengths[1:] -= lengths[:-1].copy()
    if not len(positions):
        return Tokens(positions, positions, lengths, names or ())

    if names is None and (gold.vocabulary is None) != (predicted.vocabulary is None):
        text, numbers = ("labels", "predictions") if gold.vocabulary else ("predictions", "labels")
        # A stray None among ids makes them read as tags, and is the likelier fault.
        read_ids(gold if gold.vocabulary else predicted, positions, text, {}, None)
        raise InputError(f"The {text} are tags, but the {numbers} are numbers. Give both in one form, or label_names.")
    codes: dict[str, int] = {}
    known = predicted.values.shape[1] if predicted.values.ndim == 2 else None
    if names is not None:
        check_width(predicted, names)
        known = len(names)
    ids = None if names is None else np.array([codes.setdefault(name, len(codes)) for name in names])

    def tag_ids(flat: Concatenated, name: str, hint: str) -> np.ndarray:
        found = read_ids(flat, positions, name, codes, known, hint)
        return found if ids is None or flat.vocabulary is not None else ids[found]

    gold_ids = tag_ids(gold, "labels", "If it marks padding, give it as pad.")
    predicted_ids = tag_ids(predicted, "predictions", "Check that they line up with the labels.")
    return Tokens(gold_ids, predicted_ids, lengths, tuple(codes) or None)


def check_width(scores: Concatenated, names: tuple[str, ...]) -> None:
    """Raise unless each token has one score for each tag's name."""
    if scores.values.ndim == 2 and scores.values.shape[1] != len(names):
        raise InputError(
            f"The predictions score {counted(scores.values.shape[1], 'tag')}, but label_names has {len(names)}. "
            "Give the names of this model's tags."
        )


def _same_shape(predictions: Any, labels: Any) -> tuple[Concatenated, Concatenated]:
    predictions, labels = sentences_of(predictions, "predictions"), sentences_of(labels, "labels")
    if len(labels) and not is_sequence(labels[0]):  # A lone sentence.
        predictions, labels = [predictions], [labels]
    predicted, gold = flatten(predictions, "predictions"), flatten(labels, "labels")
    if gold.values.ndim > 1:
        raise InputError("The labels have several numbers for each token. Give predictions first, then labels as ids.")
    if len(predicted.lengths) != len(gold.lengths):
        raise InputError(
            f"The predictions have {counted(len(predicted.lengths), 'sentence')}, but the labels have "
            f"{len(gold.lengths):,}. Give the same sentences on both sides."
        )
    if len(uneven := (predicted.lengths != gold.lengths).nonzero()[0]):
        at = uneven[0]
        raise InputError(
            f"sentence {at + 1}: the predictions have {counted(predicted.lengths[at], 'token')}, but the labels have "
            f"{gold.lengths[at]:,}. Pad both alike, and shape scores as (sentences, tokens, tags)."
        )
    return predicted, gold


def _not_padding(gold: Concatenated, pad: Pad, names: tuple[str, ...]) -> np.ndarray:
    if gold.vocabulary is not None:
        spellings = [] if pad is None else [pad, *(name for at, name in enumerate(names) if at == pad)]
        return np.array([item not in spellings for item in gold.vocabulary])[gold.values]
    return np.ones(len(gold.values), bool) if pad is None or isinstance(pad, str) else gold.values != pad


def read_ids(
    flat: Concatenated, positions: np.ndarray, name: str, codes: dict[str, int], known: int | None, hint: str = ""
) -> np.ndarray:
    """The tag ids at some positions. Tags that `codes` lacks are added to it."""
    if flat.values.ndim == 2:
        return _best_tags(flat, positions)
    values = flat.values if len(positions) == len(flat.values) else flat.values.take(positions)

    def refuse(bad: np.ndarray, problem: str) -> None:
        for at in np.flatnonzero(bad)[:1]:
            value = values[at].item() if flat.vocabulary is None else flat.vocabulary[values[at]]
            raise InputError(f"the {name} have {show(value)}, {problem}", at=flat.place(positions[at]))

    if flat.vocabulary is not None:
        is_text = np.array([isinstance(item, str) for item in flat.vocabulary])
        refuse(~is_text[values], "which is not a tag. Give tags or tag ids throughout.")
        ids = [codes.setdefault(str(item), len(codes)) if isinstance(item, str) else -1 for item in flat.vocabulary]
        return np.array(ids)[values]
    if values.dtype.kind == "f":
        whole = (values == np.floor(values)) & (np.abs(values.astype(float)) < 2**53)
        refuse(~whole, "which is not a tag id. Give whole numbers, or predict a score for each tag.")
    if values.min() < 0:
        refuse(values < 0, f"but tag ids start at 0. {hint}")
    if known is not None and values.max() >= known:
        refuse(values >= known, f"but tag ids run from 0 to {known - 1}. {hint}")
    return values.astype(np.intp, copy=False)


def _best_tags(scores: Concatenated, positions: np.ndarray) -> np.ndarray:
    """The first highest-scoring tag at some positions."""
    width = scores.values.shape[1]
    if width < 2:
        raise InputError(f"The predictions have {counted(width, 'score')} a token. Give one for each tag, or tag ids.")
    best = np.empty(len(positions), np.intp)
    step = max(1, _BLOCK_BYTES // (width * scores.values.itemsize))
    for start in range(0, len(positions), step):
        rows = positions[start : start + step]
        unbroken = rows[-1] - rows[0] == len(rows) - 1
        block = scores.values[rows[0] : rows[-1] + 1] if unbroken else scores.values.take(rows, axis=0)
        block.argmax(axis=1, out=best[start : start + step])
        if math.isnan(block.max()):
            place = scores.place(rows[np.isnan(block).any(axis=1).argmax()])
            raise InputError("the scores hold NaN, so no tag is best. Check the model for overflow.", at=place)
    return best
