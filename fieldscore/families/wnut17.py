"""WNUT-17: rare and new names in social media posts."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from fieldscore.families._family import (
    CC_BY,
    Family,
    Json,
    Offsets,
    Pin,
    case,
    field,
    github,
    gold,
    starts_of,
    tagged_spans,
)
from fieldscore.families._matching import NAMES

_PREFIX = github("leondz/emerging_entities_17", "e52a2d2a71ac1a051ca2d532eef28653c5c02603")
_TEST = Pin(
    "wnut17",
    _PREFIX,
    "emerging.test.annotated",
    192_425,
    "2aa79b764e56ec9264a1b30fdd9b70195bd00ff400b62edd8f399d5f13c178f0",
)
_DEV = Pin(
    "wnut17", _PREFIX, "emerging.dev.conll", 114_749, "e053b752b8155113ca66e7db08af5f2f5f43ab993694e4774f1ec5bad42312d8"
)
_KINDS = {
    "person": "Names of people, real or fictional",
    "location": "Names of places, buildings and other facilities",
    "group": "Names of bands, teams, parties and other groups that are not companies",
    "creative-work": "Titles of songs, films, books, shows and other creative works",
    "corporation": "Names of companies",
    "product": "Names of products and services",
}


def _mentions(rows: list[list[str]]) -> Offsets:
    mentions: Offsets = {kind: [] for kind in _KINDS}
    starts = starts_of((token for token, _ in rows), " ")
    for kind, first, last in tagged_spans(tag for _, tag in rows):
        mentions[kind].append((starts[first], starts[last + 1] - 1))
    return mentions


def _convert(paths: list[Path], split: str, dropped: Counter[str]) -> Iterator[Json]:
    lines = paths[0].read_text(encoding="utf-8-sig").split("\n")
    posts = (post for filled, post in groupby(lines, key=lambda line: bool(line.strip())) if filled)
    for position, post in enumerate(posts):
        rows = [line.rstrip().split("\t") for line in post]
        state, mentions = " ".join(token for token, _ in rows), _mentions(rows)
        entries = {
            kind: (
                field(
                    "list[text]",
                    f"{_KINDS[kind]}, spaced as in the post, without a leading @ or #. One item a mention.",
                    **NAMES,
                ),
                gold([state[start:end] for start, end in spans], state),
            )
            for kind, spans in mentions.items()
        }
        yield case(f"{split}-{position}", state, entries, mentions)


FAMILY = Family(
    name="wnut17",
    title="Names in social media posts",
    homepage="https://github.com/leondz/emerging_entities_17",
    licence=CC_BY,
    credit="The organisers of the WNUT 2017 shared task. Crowd workers labelled the posts and researchers adjudicated.",
    citation=(
        "Derczynski, Nichols, van Erp and Limsopatham. Results of the WNUT2017 Shared Task on Novel and Emerging "
        "Entity Recognition. W-NUT 2017."
    ),
    changes=(
        "Tokens are joined by spaces, and each kind of name is a list of mentions without positions. The posts are "
        "unfiltered and some are offensive. The labels are noisy: a user's handle is a name in some posts only."
    ),
    splits={"test": (_TEST,), "validation": (_DEV,)},
    convert=_convert,
)
