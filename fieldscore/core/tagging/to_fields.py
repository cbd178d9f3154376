"""A tagged sentence as a prediction, so that a tagger can be scored like any extractor."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..base.errors import InputError, warn
from ..base.wording import counted, show, suggest
from .accuracy import LabelNames, check_width, read_ids, read_label_names
from .arrays import Concatenated, flatten, sentences_of
from .entities import Entities, TagSet, read_tag_set

_ROUNDING = 0.02  # How far from 1 a token's probabilities may sum after a trip through bfloat16 or two decimals.


def tags_to_fields(
    tokens: Iterable[str],
    tags: Any,
    *,
    label_names: LabelNames | None = None,
    fields: Mapping[str, str] | None = None,
) -> dict[str, dict[str, Any]]:
    """One sentence's entities as a prediction: for each type a list of mentions, or null.

    `tags` has a tag, a tag id or a row of scores for each token. Scores are logits, log-probabilities or
    probabilities, and add `confidence` and `p_null`, which treat tokens as independent. `fields` names the field of
    each type to keep; by default every type is a field of its own name.

    >>> tags_to_fields(["Ada", "Byron", "wrote"], ["B-PER", "I-PER", "O"], fields={"PER": "person"})
    {'person': {'value': ['Ada Byron']}}
    """
    words = list(sentences_of(tokens, "tokens"))
    if not all(isinstance(word, str) for word in words):
        raise InputError(f"The tokens are {show(words)}. Give the words of one sentence, as text.")
    flat = flatten([sentences_of(tags, "tags")], "tags")
    if len(flat.values) != len(words):
        raise InputError(
            f"There are {counted(len(flat.values), 'tag')} for {counted(len(words), 'token')}. "
            "Leave out padding, and keep only the first piece of each word."
        )
    names = read_label_names(label_names)
    ids, tag_set = _read_tags(flat, names)
    entities = tag_set.entities(ids, flat.lengths)
    probabilities = _probabilities(flat) if flat.values.ndim == 2 else None

    prediction: dict[str, dict[str, Any]] = {}
    for field, types in _types_by_field(fields, tag_set.types, complete=names is not None).items():
        mentions = entities.where(np.isin(entities.type, types))
        values = [" ".join(words[first : last + 1]) for first, last in zip(mentions.first, mentions.last, strict=True)]
        prediction[field] = {"value": values or None}
        if probabilities is not None:
            prediction[field] |= _confidence_and_p_null(probabilities, ids, tag_set, types, mentions)
    return prediction


def _read_tags(flat: Concatenated, names: tuple[str, ...] | None) -> tuple[np.ndarray, TagSet]:
    positions = np.arange(len(flat.values))
    if flat.vocabulary is not None or not len(positions):
        codes = {name: code for code, name in enumerate(dict.fromkeys(names or ()))}
        ids = read_ids(flat, positions, "tags", codes, None) if len(positions) else positions
        return ids, read_tag_set(list(codes))
    if names is None:
        raise InputError("Entities cannot be read from numbers alone. Give label_names, such as the model's id2label.")
    check_width(flat, names)
    return read_ids(flat, positions, "tags", {}, len(names), "Leave out padding."), read_tag_set(names)


def _types_by_field(
    fields: Mapping[str, str] | None, types: tuple[str, ...], *, complete: bool
) -> dict[str, list[int]]:
    if not isinstance(fields, Mapping | None):
        raise InputError(f'fields is {show(fields)}. Give each type\'s field, as in {{"PER": "person"}}.')
    grouped: dict[str, list[int]] = {}
    for kind, field in ({kind: kind for kind in types} if fields is None else fields).items():
        if complete and kind not in types:
            raise InputError(f"fields names the type {show(kind)}, which no tag has. {suggest(kind, types)}")
        grouped.setdefault(field, []).extend([types.index(kind)] if kind in types else [])
    return grouped


def _probabilities(flat: Concatenated) -> np.ndarray:
    scores = flat.values.astype(float)
    best = scores.max(axis=1, keepdims=True)
    for at in np.flatnonzero(np.isinf(best))[:1]:
        raise InputError(f"token {at + 1}: the best score is infinite. Check the model for overflow.")
    if not ((scores >= 0).all() and (abs(scores.sum(axis=1) - 1) <= _ROUNDING).all()):
        if ((scores >= 0) & (scores <= 1)).all():
            warn("The scores lie from 0 to 1 but do not sum to 1 for each token, so they were read as logits.")
        scores = np.exp(scores - best)
    return scores / scores.sum(axis=1, keepdims=True)


def _confidence_and_p_null(
    probabilities: np.ndarray, ids: np.ndarray, tag_set: TagSet, types: list[int], mentions: Entities
) -> dict[str, float]:
    """The probabilities that a field gets exactly these spans, and that it gets none."""
    elsewhere = ~np.isin(tag_set.type, types)
    allowed = np.tile(elsewhere, (len(ids), 1))
    for first, last, kind in zip(mentions.first, mentions.last, mentions.type, strict=True):
        allowed[first : last + 1] = tag_set.type == kind
        allowed[first + 1 : last + 1] &= ~tag_set.opens
        allowed[first:last] &= ~tag_set.closes
    # Where two mentions of a type touch, only tags that keep them separate are allowed.
    touching = (mentions.first[1:] == mentions.last[:-1] + 1) & (mentions.type[1:] == mentions.type[:-1])
    for first in mentions.first[1:][touching]:
        if tag_set.opens[ids[first]]:
            allowed[first] &= tag_set.opens
        else:
            allowed[first - 1] &= tag_set.closes

    def chance(tags: np.ndarray) -> float:
        return min(1.0, float((probabilities * tags).sum(axis=1).prod()))

    return {"confidence": chance(allowed), "p_null": chance(elsewhere)}
