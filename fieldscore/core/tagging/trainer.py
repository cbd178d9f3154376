"""The tagging measures as `compute_metrics` for a transformers Trainer."""

from typing import Any

import numpy as np

from ..base.errors import InputError
from .accuracy import PAD, LabelNames, Tokens, read_label_names, read_tokens
from .arrays import as_numpy
from .entities import read_scheme, read_tag_set
from .result import name_of_pad, score_tokens


class TrainerMetrics:
    """A ready `compute_metrics`: `Trainer(..., compute_metrics=TrainerMetrics(model.config.id2label))`.

    It returns the flat summary, and works with `batch_eval_metrics` and `eval_do_concat_batches` either way.
    """

    def __init__(self, label_names: LabelNames, *, pad: int = PAD, scheme: str | None = None) -> None:
        self._names = read_label_names(label_names)
        if self._names is None:
            raise InputError("label_names is missing. Give the model's id2label.")
        self._pad, self._scheme = pad, read_scheme(scheme)
        self._pad_tag = name_of_pad(pad, self._names)
        # Names such as LABEL_0 are refused now, and not after an epoch of training.
        read_tag_set([name for name in self._names if name != self._pad_tag], self._scheme)
        self._batches: list[Tokens] = []

    def __call__(self, evaluation: Any, compute_result: bool = True) -> dict[str, float]:
        """Add an `EvalPrediction`. With `compute_result`, score everything added since the last result."""
        predictions, labels, *_ = evaluation
        batches, self._batches = self._batches, []  # An error must not leave batches for the next evaluation.
        in_batches = isinstance(labels, list) and labels and getattr(labels[0], "ndim", 0) == 2
        pairs = zip(predictions, labels, strict=True) if in_batches else [(predictions, labels)]
        batches += [self._read(*pair) for pair in pairs]
        if not compute_result:
            self._batches = batches
            return {}
        tokens = Tokens(
            gold=np.concatenate([batch.gold for batch in batches]),
            predicted=np.concatenate([batch.predicted for batch in batches]),
            lengths=np.concatenate([batch.lengths for batch in batches]),
            names=tuple(dict.fromkeys(self._names or ())),
        )
        return score_tokens(tokens, scheme=self._scheme, pad_tag=self._pad_tag).summary(flat=True)

    def _read(self, predictions: Any, labels: Any) -> Tokens:
        if isinstance(predictions, tuple):  # Hidden states and attentions follow the logits.
            predictions = predictions[0]
        if self._pad != PAD:  # Trainer evens out batches with -100, whatever the dataset pads with.
            labels = as_numpy(labels)
            labels = np.where(labels == PAD, self._pad, labels)
        return read_tokens(predictions, labels, pad=self._pad, label_names=self._names)
