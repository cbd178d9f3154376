"""Reading entities from a sequence of tags."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.errors import InputError
from ..base.wording import show, suggest

OUTSIDE = "O"
TAG_FORM = 'Write tags as "O", or as B-, I-, E- or S- and a type, such as "B-PER".'
_UNTYPED = "entity"
_TAG = re.compile(r"([BIESLUM])(?:[-_](\S(?:.*\S)?))?")
_SYNONYMS = {"L": "E", "U": "S", "M": "I"}  # BILOU and BMES are BIOES in other letters.
_PREFIXES = {"IOB1": "BI", "IOB2": "BI", "BIOES": "BIES"}


@dataclass(frozen=True)
class Entities:
    """Spans in order: each one's first and last position, and its type's number."""

    first: np.ndarray
    last: np.ndarray
    type: np.ndarray

    def __len__(self) -> int:
        return len(self.first)

    def where(self, kept: np.ndarray) -> "Entities":
        return Entities(self.first[kept], self.last[kept], self.type[kept])


@dataclass(frozen=True)
class TagSet:
    """What each tag id means: its type's number (-1 outside), and whether it opens or closes an entity."""

    types: tuple[str, ...]
    type: np.ndarray
    opens: np.ndarray
    closes: np.ndarray

    def entities(self, ids: np.ndarray, lengths: np.ndarray, scheme: str | None = None) -> Entities:
        """The entities in the concatenated tag ids of sentences with these lengths.

        With no scheme, any tag that cannot continue an entity starts one, as in the CoNLL shared tasks. That reads
        IOB1, IOB2 and BIOES alike. Under a scheme, a span that breaks it is no entity.
        """
        inside = np.flatnonzero(self.type[ids] >= 0)
        tags = ids[inside]
        types, opens, closes = self.type[tags], self.opens[tags], self.closes[tags]
        starts_sentence = np.zeros(len(ids) + 1, bool)
        starts_sentence[np.cumsum(lengths)] = True
        apart = starts_sentence[inside]  # True unless the previous token has the same type.
        apart[:1] = True
        apart[1:] |= (np.diff(inside) > 1) | (types[1:] != types[:-1])
        starts = apart | opens | np.roll(closes, 1)
        first, last = np.flatnonzero(starts), np.flatnonzero(np.roll(starts, -1))
        found = Entities(inside[first], inside[last], types[first])
        if scheme == "IOB1":  # It uses B- only between two adjacent entities of one type.
            return found.where(~(opens[first] & apart[first]))
        return found.where(opens[first] & (closes[last] | (scheme == "IOB2"))) if scheme else found


def is_tag(name: str) -> bool:
    """Whether text is a tag of any scheme."""
    return name == OUTSIDE or _TAG.fullmatch(name) is not None


def read_scheme(scheme: str | None) -> str | None:
    """A scheme's standard name, so `IOB2` for `bio`. Raises for an unknown one."""
    if scheme is None:
        return None
    name = str(scheme).upper()
    name = {"BIO": "IOB2", "IOBES": "BIOES", "BILOU": "BIOES"}.get(name, name)
    if name not in _PREFIXES:
        raise InputError(f"There is no scheme {show(scheme)}. {suggest(scheme, _PREFIXES)}")
    return name


def read_tag_set(names: Sequence[str], scheme: str | None = None) -> TagSet:
    """Parse tags, which are given in the order of their ids."""
    parts = [_split(name, scheme) for name in names]
    types = sorted({kind for _, kind in parts if kind})
    numbers = {kind: number for number, kind in enumerate(types)}
    return TagSet(
        types=tuple(types),
        type=np.array([numbers.get(kind, -1) for _, kind in parts], np.intp),
        opens=np.array([prefix in "BS" for prefix, _ in parts], bool),
        closes=np.array([prefix in "ES" for prefix, _ in parts], bool),
    )


def _split(name: str, scheme: str | None) -> tuple[str, str]:
    if name == OUTSIDE:
        return OUTSIDE, ""
    found = _TAG.fullmatch(name)
    if not found:
        raise InputError(f"{show(name)} is not an entity tag. {TAG_FORM}")
    prefix = _SYNONYMS.get(found[1], found[1])
    if scheme and prefix not in _PREFIXES[scheme]:
        raise InputError(f"{show(name)} is not a tag of {scheme}. Name the scheme that the tags follow, or none.")
    return prefix, found[2] or _UNTYPED
