"""What changed from the baseline: every field before and after, and each answer that was broken or fixed."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from fieldscore.core.judging.evidence import Codes
from fieldscore.core.judging.table import Table
from fieldscore.core.measures.measure import MEASURES
from fieldscore.core.results.changes import fixed_rows
from fieldscore.report.html.descriptions import telling_description
from fieldscore.report.html.page import fitting, render
from fieldscore.report.html.passages import Pieces, difference, items_of, most_alike, spelt, vocabulary
from fieldscore.report.plain import json_native

_MOST_BYTES = {"fields": 400_000, "Broken": 1_400_000, "Fixed": 400_000}
_MOST_ITEMS, _MOST_PIECES = 40, 120
_CONTEXT, _LONGEST_MARK = 70, 400  # Characters kept at each end of a run that is the same, and of one that differs.
_LEAST_LIKENESS = 0.4  # The share of words in common at which an item is a variant of another.

Key = tuple[str, str]  # A family and a field. Two families may use one name for different things.


@dataclass(frozen=True)
class Shown:
    """A value, as far as it differs from another."""

    items: list[Pieces]
    shared: int = 0
    left_out: int = 0
    is_list: bool = False
    is_gold: bool = False  # It is spelt as the gold is.


def _texts(value: Any, *, quoted: bool = False) -> list[str]:
    return [spelt(item, quoted=quoted) for item in items_of(value)]


def _shortened(pieces: Pieces) -> Pieces:
    """The pieces with the middle of each long run cut out, so that every difference stays visible."""
    short = []
    for is_marked, run in itertools.groupby(pieces, key=lambda piece: piece[1]):
        text, kept = "".join(piece[0] for piece in run), _LONGEST_MARK if is_marked else _CONTEXT
        short.append((text if len(text) <= 2 * kept + 20 else f"{text[:kept]} […] {text[-kept:]}", is_marked))
    return short if len(short) <= _MOST_PIECES else [*short[:_MOST_PIECES], (" […]", False)]


def _shown(value: Any, texts: list[str], others: list[str]) -> Shown:
    """A value with its differences marked. Of a list, only the items that `others` lacks are shown."""
    is_list, unused, own = isinstance(json_native(value), list), list(others), []
    for text in texts:
        if is_list and text in unused:
            unused.remove(text)
        else:
            own.append(text)
    candidates = vocabulary(unused[:_MOST_ITEMS])
    items = []
    for text in own[:_MOST_ITEMS]:
        nearest, likeness = most_alike(text, candidates)
        is_variant = nearest is not None and (not is_list or likeness >= _LEAST_LIKENESS)
        pieces = difference(text, nearest or "")[0] if is_variant else []
        if not pieces or (nearest is not None and text != nearest and text.lower().split() == nearest.lower().split()):
            pieces = [(text, True)]
        items.append(_shortened(pieces))
    return Shown(items, len(texts) - len(own), len(own) - len(items), is_list)


def _sides(mistake: dict[str, Any], right: dict[str, Any] | None) -> tuple[Shown, Shown, Shown | None]:
    """The gold, the wrong answer and the right one. An invented line item has no right one."""
    # Only JSON's spelling tells "48" from 48.
    gold, wrong = _texts(mistake["gold"]), _texts(mistake["answer"], quoted=mistake["outcome"] == "invalid")
    texts = _texts(right["answer"]) if right else []
    is_gold = bool(gold) and sorted(texts) == sorted(gold)
    accepted = gold + [text for text in texts if text not in gold]
    return (
        _shown(mistake["gold"], gold, wrong),
        _shown(mistake["answer"], wrong, accepted),
        None if right is None else Shown([], is_gold=True) if is_gold else _shown(right["answer"], texts, wrong),
    )


def _keys(table: Table, rows: Codes) -> list[Key]:
    (families, family_names), (fields, field_names) = table.column("family"), table.column("field")
    pairs = zip(families[rows].tolist(), fields[rows].tolist(), strict=True)
    return [(family_names[family], field_names[field]) for family, field in pairs]


def _tallies(table: Table) -> dict[Key, tuple[int, float]]:
    families = table.split("family").items()
    return {(family, field): tally for family, part in families for field, tally in part.tally("field").items()}


def _by_field(wrong: Table, right: Table) -> dict[Key, list[tuple[int, int]]]:
    """By field, the mistakes of `wrong` that `right` fixes, each with its row in `right` or -1."""
    mistakes, mended = fixed_rows(wrong, right)
    groups: dict[Key, list[tuple[int, int]]] = {}
    for key, mistake, row in zip(_keys(wrong, mistakes), mistakes.tolist(), mended.tolist(), strict=True):
        groups.setdefault(key, []).append((mistake, row))
    return groups


def _record(table: Table, row: int) -> dict[str, Any] | None:
    return None if row < 0 else next(table.take(np.array([row])).records())


def _listing(
    kind: str, wrong: Table, right: Table, groups: dict[Key, list[tuple[int, int]]], names: tuple[str, str]
) -> dict[Key, list[Markup]]:
    """The changes as HTML, as many as fit. Fields take turns, so that none is crowded out."""
    taken: list[Key] = []

    def changes() -> Iterator[tuple[Any, ...]]:
        for turn in itertools.zip_longest(*groups.values()):
            for key, rows in zip(groups, turn, strict=True):
                if rows and (mistake := _record(wrong, rows[0])):
                    taken.append(key)
                    gold, bad, good = _sides(mistake, _record(right, rows[1]))
                    yield mistake, telling_description(wrong, key[1]), gold, bad, good, names, kind == "Broken"

    listed: dict[Key, list[Markup]] = {}
    # Half is held back where the fields' own headings could be as large as the changes under them.
    budget = _MOST_BYTES[kind] // (2 if len(groups) > 200 else 1)
    for at, change in enumerate(fitting("changes.html", "change", changes(), budget)):
        listed.setdefault(taken[at], []).append(change)
    return listed


def changes_view(table: Table, baseline: Table, names: tuple[str, str]) -> Markup:
    new, old, exact = _tallies(table), _tallies(baseline), MEASURES["exact"]
    broken, fixed = _by_field(table, baseline), _by_field(baseline, table)
    moves = {key: new[key][1] - old[key][1] for key in new.keys() & old.keys()}

    def worst_first(key: Key) -> tuple[Any, ...]:
        """Sort the largest drops first. A field with one verdict moves by 100 points, so it follows the others."""
        move = round(moves.get(key, 0), 10)
        return move >= 0, move < 0 and new[key][0] == 1, move, -len(broken.get(key, ())), key

    keys = sorted(new.keys() | old.keys(), key=worst_first)
    has_families = len({family for family, _ in keys}) > 1
    rows = (
        (
            key[0] if has_families else "",
            key[1],
            telling_description(table, key[1]),
            *(exact.written(side[key][1] if key in side else None) for side in (old, new)),
            exact.written_change(moves.get(key)),
            round(moves.get(key, 0), 10),
            len(broken.get(key, ())),
            len(fixed.get(key, ())),
        )
        for key in keys
    )
    broken = {key: broken[key] for key in keys if key in broken}
    fixed = {key: fixed[key] for key in reversed(keys) if key in fixed}
    return render(
        "changes.html",
        names=names,
        has_families=has_families,
        fields=fitting("changes.html", "field_row", rows, _MOST_BYTES["fields"]),
        field_count=len(keys),
        kinds={
            kind: ({key: len(rows) for key, rows in groups.items()}, _listing(kind, wrong, right, groups, names))
            for kind, wrong, right, groups in (("Broken", table, baseline, broken), ("Fixed", baseline, table, fixed))
        },
    )
