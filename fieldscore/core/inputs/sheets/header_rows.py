"""A header of two rows, in which the upper names groups of columns."""

from collections.abc import Sequence
from typing import Any

from ...base.limits import MAX_COLUMNS
from ...base.values import spelling
from .workbook import Row, is_empty, layout_of

_WITHIN = 20  # Rows from the top, besides those next to the likeliest single row.
_PARTS = {spelling(part) for part in ("confidence", "p_null")}


def stacked_header(head: list[Row], best: int, names: set[str] | None) -> tuple[int, list[str]] | None:
    """The position of its last row and its names, if two rows make a better header than the row at `best`."""
    near = {at for at in (best - 1, best, *(range(_WITHIN) if names else ())) if 0 <= at < len(head) - 1}
    known = names or set()
    merit, found = len(known.intersection(map(spelling, _texts(head[best][1])))), None
    for at in sorted(near):
        upper, lower = head[at][1], head[at + 1][1]
        if max(len(upper), len(lower)) > MAX_COLUMNS or not all(isinstance(cell, str | None) for cell in lower):
            continue
        header = _by_merges(upper, lower) if names is None else _by_names(upper, lower, names)
        if header is None:
            continue
        count = len(known.intersection(map(spelling, header)))
        is_joined = any(spelling(name) in known for name in set(header) - {*_texts(upper), *_texts(lower)})
        is_merged = at == best and bool(layout_of(lower).from_above)
        if names is None or count > merit or (count == merit and not found and (is_joined or is_merged)):
            merit, found = count, (at + 1, header)
    return found and _with_index_name(head, *found, known or {"id"})


def _texts(cells: Sequence[Any], width: int = 0) -> list[str]:
    return [cell.strip() if isinstance(cell, str) else "" for cell in cells] + [""] * (width - len(cells))


def _by_names(upper: Sequence[Any], lower: Sequence[Any], names: set[str]) -> list[str] | None:
    """Join two header rows using the schema's names. CSV has no merges, so a group extends to the next one."""
    tops, subs = _texts(upper, len(lower)), _texts(lower, len(upper))
    spread, is_merged = layout_of(upper).from_left, bool(layout_of(lower).from_above)
    header: list[str] = []
    group = ""
    for at, (top, sub) in enumerate(zip(tops, subs, strict=True)):
        group = top or group
        joined = [f"{group}.{sub}", f"{group}[].{sub}"] if group and sub and sub != top else []
        name = next((each for each in joined if spelling(each) in names and each not in header), None)
        if name is None and spelling(group) in names and spelling(sub) in {"value", *_PARTS} - names:
            name = joined[0] if joined and spelling(sub) in _PARTS else group
        if name is None and sub and spelling(top) in names and spelling(sub) not in names:
            if not is_merged:
                return None  # A value under its field's name: the lower row is a case.
            name = joined[0] if at + 1 in spread else top  # A unit or a note.
        header.append(name or sub or top)
    return header


def _by_merges(upper: Sequence[Any], lower: Sequence[Any]) -> list[str] | None:
    """Join two header rows using their merged cells, which is the only evidence when there is no schema."""
    tops, subs = _texts(upper, len(lower)), _texts(lower, len(upper))
    spread = {at: first for at, first in layout_of(upper).from_left.items() if at < len(subs)}
    has_groups = spread and all(subs[at] and subs[first] for at, first in spread.items())
    is_title = sum(map(bool, tops)) < 2 and 0 in spread.values()
    if is_title or not (has_groups or layout_of(lower).from_above):
        return None
    if any(sub and not any(map(str.isalpha, sub)) for sub in subs):
        return None
    groups = [tops[spread.get(at, at)] for at in range(len(tops))]
    return [".".join(dict.fromkeys(filter(None, pair))) for pair in zip(groups, subs, strict=True)]


def _with_index_name(head: list[Row], last: int, header: list[str], names: set[str]) -> tuple[int, list[str]]:
    """Extend a two-row header with the third row that pandas writes for the index's name."""
    cells = head[last + 1][1] if last + 1 < len(head) else [None]
    name = _texts(cells)[0]
    if spelling(name) in names - set(map(spelling, header)) and all(map(is_empty, cells[1:])):
        return last + 1, [name, *header[1:]]
    return last, header
