"""A tagger's measures: token accuracy, and precision, recall and F1 over entities on exact spans."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from ..base.errors import PREDICTIONS, InputError, noting_warnings, warn
from ..base.wording import counted, listed, show, suggest
from ..stats.intervals import Interval
from .accuracy import PAD, LabelNames, Pad, Tokens, rate, read_label_names, read_tokens, sum_per_sentence
from .entities import OUTSIDE, Entities, is_tag, read_scheme, read_tag_set
from .intervals import RATES, sentence_intervals, type_measure

BATCH_SIZE = 64
MEASURES = ("token_accuracy", "all_o_accuracy", *(f"entity_{name}" for name in RATES), "macro_entity_f1")


@dataclass(frozen=True, repr=False, eq=False)
class TaggingResult:
    """A tagger's scores, from `score_tags`. Every measure is a ratio of sums over sentences."""

    _lengths: np.ndarray
    _correct_tokens: np.ndarray
    _outside_tokens: np.ndarray
    _types: tuple[str, ...]
    _gold: Entities
    _predicted: Entities
    _gold_on_same_span: np.ndarray  # For each predicted entity, the gold entity's number, or -1.
    _scheme: str | None
    _warnings: tuple[str, ...] = ()
    _paths: tuple[str, ...] = ()  # Of the files that were read.

    def __repr__(self) -> str:
        return f"<TaggingResult of {counted(len(self._lengths), 'sentence')}>"

    def __getitem__(self, name: str) -> Any:
        """A key of the summary, or one type's measure such as `entity_f1_type_PER`."""
        summary = self.summary()
        return _look_up(summary | _measures(summary), name)

    def summary(self, *, flat: bool = False, intervals: bool = False) -> dict[str, Any]:
        """Every measure, as JSON-native values. `flat` keeps only numbers, for experiment trackers."""
        tokens = int(self._lengths.sum())
        found = (self._gold.type, self._predicted.type, self._predicted.type[self._is_correct()])
        counts = np.array([np.bincount(types, minlength=len(self._types)) for types in found])
        overall = _entity_measures(*counts.sum(axis=1).tolist())
        by_type = {
            name: _entity_measures(*column)
            for name, column in zip(self._types, counts.T.tolist(), strict=True)
            if any(column)
        }
        summary = {
            "sentences": len(self._lengths),
            "tokens": tokens,
            "token_accuracy": rate(self._correct_tokens.sum(), tokens),
            "all_o_accuracy": rate(self._outside_tokens.sum(), tokens),
            "entities": overall["n"],
            "predicted_entities": overall["predicted"],
            "correct_entities": overall["correct"],
            **{f"entity_{name}": overall[name] for name in RATES},
            "macro_entity_f1": rate(sum(measures["f1"] for measures in by_type.values()), len(by_type)),
            "by_type": by_type,
            "scheme": self._scheme,
        }
        if intervals:
            summary["intervals"] = {name: ends and list(ends) for name, ends in self.intervals().items()}
        return _flatten(summary) if flat else summary

    def interval(self, name: str, *, level: float = 0.95, seed: int = 0) -> Interval | None:
        """`(low, high)` for a measure, with a sentence as the unit. None if it is undefined."""
        return self.intervals([name], level=level, seed=seed)[name]

    def intervals(
        self, names: Iterable[str] | None = None, *, level: float = 0.95, seed: int = 0
    ) -> dict[str, Interval | None]:
        """The intervals of several measures at once. By default, of every measure, overall and by type."""
        estimates = _measures(self.summary())
        if names is not None:
            estimates = {name: _look_up(estimates, name) for name in ([names] if isinstance(names, str) else names)}
        right_tokens = {"token_accuracy": self._correct_tokens, "all_o_accuracy": self._outside_tokens}
        entities = self._gold, self._predicted, self._predicted.where(self._is_correct())
        return sentence_intervals(estimates, self._lengths, right_tokens, entities, self._types, level, seed)

    def confusion(self) -> list[dict[str, Any]]:
        """How often a span had each gold and predicted type, commonest first. None is no entity on that exact span."""
        paired = self._gold_on_same_span
        missed = np.setdiff1d(np.arange(len(self._gold)), paired)
        pairs = Counter(
            zip(np.append(self._gold.type, -1)[paired].tolist(), self._predicted.type.tolist(), strict=True)
        )
        pairs.update((gold, -1) for gold in self._gold.type[missed].tolist())
        names = (*self._types, None)
        return [
            {"gold": names[gold], "predicted": names[predicted], "n": count}
            for (gold, predicted), count in sorted(pairs.items(), key=lambda item: (-item[1], item[0]))
        ]

    def batch_accuracy(self, batch_size: int = BATCH_SIZE) -> list[float | None]:
        """Token accuracy in each run of `batch_size` sentences. A size of 1 gives each sentence's."""
        if isinstance(batch_size, bool) or not isinstance(batch_size, Integral) or batch_size < 1:
            raise InputError(
                f"The batch size must be a whole number of 1 or more, but is {show(batch_size)}.", about="batch_size"
            )
        starts = np.array(range(0, len(self._lengths), batch_size), np.intp)
        correct, tokens = (np.add.reduceat(counts, starts) for counts in (self._correct_tokens, self._lengths))
        return [rate(*counts) for counts in zip(correct, tokens, strict=True)]

    def _is_correct(self) -> np.ndarray:
        return np.append(self._gold.type, -1)[self._gold_on_same_span] == self._predicted.type


def score_tags(
    predictions: Any,
    references: Any,
    *,
    label_names: LabelNames | None = None,
    pad: Pad = PAD,
    scheme: str | None = None,
) -> TaggingResult:
    """Score a tagger. Either side holds tags or tag ids, a list for each sentence; predictions may be scores.

    Ids and scores need `label_names`. Positions whose reference is `pad` are removed before entities are read, so an
    entity runs on across masked sub-word pieces. Spans that break a `scheme`, if one is named, count for nothing.

    >>> score_tags([["B-PER", "O", "B-LOC"]], [["B-PER", "I-PER", "B-LOC"]])["entity_f1"]
    0.5
    """
    names = read_label_names(label_names)
    tokens = read_tokens(predictions, references, pad=pad, label_names=names)
    return score_tokens(tokens, scheme=scheme, pad_tag=name_of_pad(pad, names))


def tagging_summary(
    predictions: Any,
    references: Any,
    *,
    label_names: LabelNames | None = None,
    pad: Pad = PAD,
    scheme: str | None = None,
    flat: bool = False,
    intervals: bool = False,
) -> dict[str, Any]:
    """`score_tags` and `summary` in one call, for the metric's "tagging" configuration."""
    result = score_tags(predictions, references, label_names=label_names, pad=pad, scheme=scheme)
    return result.summary(flat=flat, intervals=intervals)


def name_of_pad(pad: Pad, names: tuple[str, ...] | None) -> str | None:
    """The name of the padding's tag, or None if it has none. Raises if that is an entity's tag or `O`."""
    name = pad if pad is None or isinstance(pad, str) else dict(enumerate(names or ())).get(pad)
    if name is not None and is_tag(name):
        raise InputError(
            f"pad stands for the tag {show(name)}, so mistakes on words with that tag would go unseen. "
            f"Label padding {PAD}, or with a tag of its own."
        )
    return name


def score_tokens(tokens: Tokens, *, scheme: str | None, pad_tag: str | None) -> TaggingResult:
    """Read the entities on both sides and pair them by span."""
    scheme = read_scheme(scheme)
    if tokens.names is None:
        raise InputError("Entities cannot be read from tag ids alone. Give label_names, such as the model's id2label.")
    used = np.zeros(len(tokens.names), bool)
    used[tokens.gold] = used[tokens.predicted] = True
    # A tag set may name special tokens too. Predicting the padding's tag for a word is a mistake, and no entity.
    tags = [name if seen and name != pad_tag else OUTSIDE for name, seen in zip(tokens.names, used, strict=True)]
    tag_set = read_tag_set(tags, scheme)
    gold, predicted = (tag_set.entities(ids, tokens.lengths, scheme) for ids in (tokens.gold, tokens.predicted))
    with noting_warnings({}) as heard:
        if scheme and (broken := len(tag_set.entities(tokens.gold, tokens.lengths)) - len(gold)):
            warn(
                f"{counted(broken, 'gold span')} broke {scheme} and went unscored. Name no scheme to count every span.",
                about="scheme",
            )
        _warn_of_unrelated_types(tag_set.types, gold, predicted)
    return TaggingResult(
        tokens.lengths,
        tokens.correct_per_sentence(),
        sum_per_sentence(tag_set.type[tokens.gold] < 0, tokens.lengths),
        tag_set.types,
        gold,
        predicted,
        _pair_by_span(gold, predicted),
        scheme,
        tuple(heard),
    )


def _pair_by_span(gold: Entities, predicted: Entities) -> np.ndarray:
    nearest = np.searchsorted(gold.first, predicted.first)
    first, last = (np.append(ends, -1)[nearest] for ends in (gold.first, gold.last))
    return np.where((first == predicted.first) & (last == predicted.last), nearest, -1)


def _warn_of_unrelated_types(types: tuple[str, ...], gold: Entities, predicted: Entities) -> None:
    ours, theirs = ([types[at] for at in np.flatnonzero(np.bincount(side.type))] for side in (gold, predicted))
    if ours and theirs and set(ours).isdisjoint(theirs):
        warn(
            f"No predicted type ({listed(theirs)}) is a gold type ({listed(ours)}). Check that both use one naming.",
            about=PREDICTIONS,
        )


def _entity_measures(gold: int, predicted: int, correct: int) -> dict[str, Any]:
    return {
        "n": gold,
        "predicted": predicted,
        "correct": correct,
        "precision": rate(correct, predicted),
        "recall": rate(correct, gold),
        "f1": rate(2 * correct, gold + predicted),
    }


def _measures(summary: dict[str, Any]) -> dict[str, float | None]:
    by_type = {type_measure(name, kind): own[name] for kind, own in summary["by_type"].items() for name in RATES}
    return {name: summary[name] for name in MEASURES} | by_type


def _look_up(values: dict[str, Any], name: str) -> Any:
    if name not in values:
        raise InputError(f"There is no measure {show(name)}. {suggest(name, values)}")
    return values[name]


def _flatten(summary: dict[str, Any]) -> dict[str, Any]:
    flat = summary | _measures(summary)
    for name, ends in summary.get("intervals", {}).items():
        flat |= dict(zip((f"low_{name}", f"high_{name}"), ends or (), strict=False))
    return {name: value for name, value in flat.items() if isinstance(value, int | float)}
