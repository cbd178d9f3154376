"""Pairing names that differ by a constant suffix, as `a.gold` and `a_gpt_predicted` do."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ..base.errors import InputError
from ..base.wording import show

_SEPARATOR = re.compile(r"(?<=.)[._\- ]")
_LETTER = re.compile(r"[^\W\d_]")
_LONGEST_NAME = 255  # No file's is longer.


@dataclass(frozen=True)
class Pairing:
    names: dict[str, str]  # For each id that has one.
    suffix: str = ""  # Of those names.


def cuts(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read a name as a stem and a suffix. A number is no suffix: `inv_2` is another invoice."""
    yield name, ""
    for found in _SEPARATOR.finditer(name if len(name) <= _LONGEST_NAME else ""):
        if _LETTER.search(name, found.start()):
            yield name[: found.start()], name[found.start() :]


def pair_names(ids: Collection[str], names: Collection[str], place: str) -> Pairing:
    """Pair ids with file names. A name can hold no slash, so it may lack the `family/` that every id starts with."""
    family = next(iter(ids), "").partition("/")[0] + "/"
    if any("/" in name for name in names) or not all(each.startswith(family) for each in ids):
        return _by_suffixes(ids, names, place)
    bare = [each.removeprefix(family) for each in ids]
    found = _by_suffixes(bare, names, place)
    return Pairing({family + each: found.names.get(each, each) for each in bare}, found.suffix)


def _by_suffixes(ids: Collection[str], names: Collection[str], place: str) -> Pairing:
    """Pair ids with names by the suffixes that pair the most. The ids' suffix must be on all of them."""
    shared = [end for _, end in cuts(next(iter(ids), "")) if all(each.endswith(end) for each in ids)]
    found: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    known = set(ids)
    for name in names:
        for stem, suffix in cuts(name):
            for own in shared:
                if stem + own in known:
                    found[own, suffix][stem + own] = name
    ways = [Pairing(pairs, suffix) for (own, suffix), pairs in found.items() if _is_evident(own, suffix, len(pairs))]
    if not ways or ("", "") in found:
        return Pairing({})
    best = max(ways, key=lambda way: (len(way.names), len(way.suffix)))
    taken = set(best.names.values())
    for way in ways:
        for case_id, name in way.names.items():
            if name not in taken and case_id in best.names and 2 * len(way.names) > len(best.names):
                raise InputError(
                    f"both {show(best.names[case_id])} and {show(name)} are named for case {show(case_id)}. "
                    "Give each set of files its own folder.",
                    at=place,
                )
    return best


def _is_evident(own: str, other: str, pairs: int) -> bool:
    """Whether two suffixes are credible. One pair is too few: `scan_a` and `scan_b` may be different documents."""
    return pairs > 1 or not (own and other) or "." in (own[0], other[0])
