"""How well each gold item would agree with each predicted one, for all pairs at once."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..answers.table import Items
from ..base.errors import warn
from ..base.limits import MAX_LINE_ITEMS
from ..base.wording import show
from ..fields.containers import RecordField
from ..fields.field import UNLABELLED, Field, Scalar
from ..labels.gold import accepted
from ..matching.rules import Rules
from ..matching.verdicts import CORRECT
from .best_pairs import best_in_blocks, count_hard_blocks
from .classes import NULL, Classes, Malformed, columns_of, items_of, leaf_classes, read_all
from .judge import judge_leaf

Matches = NDArray[np.bool_]
Best = tuple[NDArray[np.float64], NDArray[Any]]  # For each pair of lists: the most worth, and the most whole items.

_ONE_CORRECT = 2**26  # More than all the nulls that two lists can share.
_ITEMS_PROBED, _PROBED_AT_ONCE = 3, 500
_MOST_HARD_BLOCKS = 400_000  # Each takes a call of the solver.


@dataclass(frozen=True)
class Agreement:
    """How well items agree, with a row for each gold item and a column for each predicted one."""

    worth: NDArray[np.float64]  # The `correct` leaves, and then the `correct_null`. It is 0 with none `correct`.
    is_whole: Matches  # Every labelled leaf would be exact.


def agreement(record: RecordField, golds: list[Any], answers: list[Any], rules: Rules) -> Agreement:
    shape = len(golds), len(answers)
    # Adding up is most of the work, and goes fastest in the narrowest type that holds the counts.
    counts = np.int32 if record.has_line_items else np.min_scalar_type(len(record.leaves))
    correct, nulls, is_whole = np.zeros(shape, counts), np.zeros(shape, counts), np.ones(shape, bool)
    for field, gold, answer in zip(record.leaves, columns_of(golds, record), columns_of(answers, record), strict=True):
        if not (is_labelled := np.array([each is not UNLABELLED for each in gold], bool)).any():
            continue
        if field.record and (inner := _nested(field, gold, answer, rules)):
            more_correct, more_nulls = np.divmod(inner.worth.astype(np.int64), _ONE_CORRECT)
            correct += more_correct
            nulls += more_nulls
            is_exact = inner.is_whole
        else:
            correct += (is_exact := _matches(field, gold, answer, rules))
        if None in gold:
            nulls += (both := np.outer(*(np.array([each is None for each in side], bool) for side in (gold, answer))))
            is_exact |= both
        is_whole &= is_exact if is_labelled.all() else is_exact | ~is_labelled[:, None]
    worth, is_partner = correct * float(_ONE_CORRECT), correct > 0
    return Agreement(np.add(worth, nulls, out=worth, where=is_partner), is_whole & is_partner)


def _matches(field: Field, golds: list[Any], answers: list[Any], rules: Rules) -> Matches:
    """Which answers are right for which golds, or for an alternative of theirs."""
    matches = np.zeros((len(golds), len(answers)), bool)
    for values in map(list, zip_longest(*map(accepted, golds))):
        if (classes := leaf_classes(field, values, answers, rules)) is not None:
            matches |= _equal(classes)
        elif field.scalar:
            matches |= (_list_matches if field.item else _scalar_matches)(field, field.scalar, values, answers, rules)
    return matches


def _equal(classes: Classes) -> Matches:
    code = {each: at for at, each in enumerate(set(classes[0]) - {NULL})}
    narrowest = np.min_scalar_type(-len(code) - 2)
    rows, columns = (
        np.array([code.get(each, absent) for each in side], narrowest)
        for side, absent in zip(classes, (-1, -2), strict=True)
    )
    return np.equal.outer(rows, columns)


def _scalar_matches(field: Field, scalar: Scalar, golds: list[Any], answers: list[Any], rules: Rules) -> Matches:
    values = read_all(scalar, answers, rules, takes_null=False)
    rows = [at for at, gold in enumerate(golds) if gold is not None]
    columns = [at for at, value in enumerate(values) if value is not Malformed]
    matches = np.zeros((len(golds), len(answers)), bool)
    if columns:
        matches[np.ix_(rows, columns)] = scalar.matcher(rules).table(
            [golds[at] for at in rows], [values[at] for at in columns]
        )
    return matches


def _list_matches(field: Field, scalar: Scalar, golds: list[Any], answers: list[Any], rules: Rules) -> Matches:
    """Which lists match. Two are judged only if they are equally long and the gold's first items have matches."""
    lists = [read_all(scalar, items_of(answer), rules, takes_null=False) for answer in answers]
    lists = [[] if any(item is Malformed for item in items) else items for items in lists]
    sizes, items = np.array(list(map(len, lists))), list(chain(*lists))
    possible = np.equal.outer([len(gold) if gold else -1 for gold in golds], sizes)
    filled, starts = np.flatnonzero(sizes), (sizes.cumsum() - sizes)[sizes > 0]
    for turn in range(_ITEMS_PROBED):
        rows = [at for at in np.flatnonzero(possible.any(axis=1)).tolist() if len(golds[at]) > turn]
        for some in (rows[at : at + _PROBED_AT_ONCE] for at in range(0, len(rows), _PROBED_AT_ONCE)):
            table = scalar.item_matcher(rules).table([golds[at][turn] for at in some], items)
            possible[np.ix_(np.array(some), filled)] &= np.logical_or.reduceat(table, starts, axis=1)
    # Line items repeat their lists, so each distinct pair is judged once.
    gold_keys, keys = ([repr(each) for each in side] for side in (golds, lists))
    known: dict[tuple[str, str], bool] = {}
    for row, column in np.argwhere(possible).tolist():
        if (pair := (gold_keys[row], keys[column])) not in known:
            known[pair] = judge_leaf(field, golds[row], answers[column], rules).outcome == CORRECT
        possible[row, column] = known[pair]
    return possible


def _nested(field: Field, golds: list[Any], answers: list[Any], rules: Rules) -> Agreement | None:
    """The agreement of lists of records inside the items, by their best pairing. None if they are too many."""
    assert field.record
    gold_lists = [gold if type(gold) is list else [] for gold in golds]
    lists = [answer.records if isinstance(answer, Items) else [] for answer in answers]
    if not (best := (_best_by_key if field.record.is_keyed else _best)(field, gold_lists, lists, rules)):
        warn(f"Field {show(field.path)} has too many items to try in all pairs of rows, so it paired as one value.")
        return None
    (worth, whole), (heights, widths) = best, map(_sizes, (gold_lists, lists))
    return Agreement(worth, (whole == heights[:, None]) & (whole == widths) & (whole > 0))


def _sizes(lists: list[list[Any]]) -> NDArray[np.intp]:
    return np.array(list(map(len, lists)), np.intp)


def _best(field: Field, golds: list[list[Any]], answers: list[list[Any]], rules: Rules) -> Best | None:
    assert field.record
    heights, widths = _sizes(golds), _sizes(answers)
    if heights.sum() * widths.sum() > MAX_LINE_ITEMS**2 or count_hard_blocks(heights, widths) > _MOST_HARD_BLOCKS:
        return None
    inner = agreement(field.record, list(chain(*golds)), list(chain(*answers)), rules)
    if field.record.is_keyed:  # A key pairs its entries, but is no right field.
        np.subtract(inner.worth, _ONE_CORRECT, out=inner.worth, where=inner.worth > 0)
    if (heights == 1).all() and (widths == 1).all():
        return inner.worth, inner.is_whole
    worth, whole = (best_in_blocks(each, heights, widths, field.is_ordered) for each in (inner.worth, inner.is_whole))
    return worth, whole


def _best_by_key(field: Field, golds: list[list[Any]], answers: list[list[Any]], rules: Rules) -> Best | None:
    """`_best` for maps. Entries pair only under the same key, so each key is solved alone."""
    under: dict[str, list[dict[int, list[Any]]]] = defaultdict(lambda: [{}, {}])
    for side, maps in enumerate((golds, answers)):
        for at, entries in enumerate(maps):
            for entry in entries:
                under[repr(entry.values[0])][side].setdefault(at, []).append(entry)
    shape = len(golds), len(answers)
    worth, whole = np.zeros(shape), np.zeros(shape, np.float32)
    for rows, columns in filter(all, under.values()):
        if not (best := _best(field, list(rows.values()), list(columns.values()), rules)):
            return None
        cells = ... if (len(rows), len(columns)) == shape else np.ix_(list(rows), list(columns))
        worth[cells] += best[0]
        whole[cells] += best[1]
    return worth, whole
