"""The lists of verdicts. Each is data in the page, which `mistakes.js` filters and draws."""

import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from markupsafe import Markup

from fieldscore.core.judging.evidence import Codes
from fieldscore.core.judging.table import Table
from fieldscore.core.matching.verdicts import FAILED, OUTCOMES
from fieldscore.core.results.changes import fixed_rows
from fieldscore.core.results.result import Result, table_of
from fieldscore.report.html.crops import Data, pictures
from fieldscore.report.html.exhibits import Exhibitor, filter_value
from fieldscore.report.html.outcomes import count_outcomes
from fieldscore.report.html.page import render

_MOST_BYTES = 5_000_000
_SHARE_FOR_CROPS = 0.6  # Of those, at least, if there are any crops.
_FIRST_SCREEN = 20  # Entries, whose crops come before all others.
_MOST_BYTES_OF_COUNTS = 300_000
_MOST_MISFITS = 20  # So that one huge mistake does not end the list.
_MOST_VERDICTS = 300

Entry = tuple[list[int], Data]
Facets = dict[str, tuple[Codes, list[str]]]  # For each filter, a code for each mistake and the values that they index.


def _json(data: Any) -> str:
    """JSON that is safe inside a script element, since every `<` is escaped."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _in_turns(groups: Codes) -> Codes:
    """Positions that take the first of every group, then the second of every group, and so on."""
    order = np.argsort(groups, kind="stable")
    turn = np.empty_like(order)
    turn[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return np.argsort(turn, kind="stable")


def _whole_rows(table: Table) -> tuple[Codes, list[str]]:
    """Whether each mistake is in a line item that was lost or invented as a whole, or in one that has a partner."""
    rows = table.evidence.whole_rows
    kinds = [1 if each.answer_position is None else 2 if each.gold_position is None else 3 for each in rows.values]
    codes = np.array([*kinds, 0], np.intp)[rows.codes[table.row]]
    return np.where(table.outcome == FAILED, 0, codes), ["other", "lost", "invented", "wrong"]


def _entries(table: Table, order: Codes, facets: Facets, exhibitor: Exhibitor) -> Iterator[Entry]:
    """The list's entries, each one verdict or one line item's verdicts, with their positions in the table."""
    evidence = table.evidence
    position = np.full(len(evidence.case_of_row), -1)
    position[table.row] = np.arange(len(table))
    seen: set[int] = set()
    for first in map(int, order):
        if first in seen:
            continue
        rows, line = [int(table.row[first])], {}
        if (code := evidence.item_of_row[rows[0]]) >= 0:
            rows = [row for row in exhibitor.own_rows(evidence.items[code]) if position[row] >= 0]
            line = {"line": exhibitor.line(evidence.items[code], set(rows))}
        seen.update(positions := position[rows].tolist())
        verdicts = [
            exhibitor.verdict(row, record) | {name: values[codes[at]] for name, (codes, values) in facets.items()}
            for row, at, record in zip(rows, positions, table.take(position[rows]).records(), strict=True)
        ]
        yield positions, {"verdicts": verdicts, **line}


def _crops_of(entries: Iterable[Entry]) -> list[Data]:
    return [crop for _, entry in entries for verdict in entry["verdicts"] for crop in verdict.get("crops", ())]


def _fitting(table: Table, entries: Iterator[Entry], pages: list[Data]) -> tuple[list[int], Markup]:
    """The positions of the verdicts that fit, and as members of a JSON object their entries and the crops' pictures.

    The entries are in the table's order. `pages` are crops that belong to none of them.
    """
    kept: list[Entry] = []
    room, set_aside, misfits = _MOST_BYTES - len(_json(pages).encode()), 0.0, 0
    descriptions: dict[str, int] = {}  # Many verdicts share one, so each has only its position here.
    for entry in entries:
        for verdict in entry[1]["verdicts"]:
            if text := verdict.get("description"):
                room -= 0 if text in descriptions else len(_json(text).encode()) + 1
                verdict["description"] = descriptions.setdefault(text, len(descriptions))
        if pages or _crops_of([entry]):
            set_aside = _SHARE_FOR_CROPS * _MOST_BYTES
        if (size := len(_json(entry[1]).encode()) + 1) <= room - set_aside:
            kept.append(entry)
            room -= size
        elif (misfits := misfits + 1) == _MOST_MISFITS:
            break
    shown = sorted(kept, key=lambda entry: min(entry[0]))
    drawn = pictures(table.evidence.cases, pages + _crops_of(shown[:_FIRST_SCREEN] + kept), room)
    listed = [entry for _, entry in shown]
    data = _json({"entries": listed, "descriptions": list(descriptions), "pages": pages, "pictures": drawn})
    return [at for positions, _ in shown for at in positions], Markup(data[1:-1])


def _counts(facets: Facets, left_out: Codes) -> list[Data]:
    """How many were left out under each setting of the filters. Past a limit, the rarest are one count."""
    if not len(left_out):
        return []
    group = np.zeros(len(left_out), np.intp)
    for codes, values in facets.values():
        _, first, group, sizes = np.unique(
            group * len(values) + codes[left_out], return_index=True, return_inverse=True, return_counts=True
        )
    counts: list[Data] = []
    room = _MOST_BYTES_OF_COUNTS
    for at in np.argsort(-sizes, kind="stable"):
        named = {name: filter_value(values[codes[left_out[first[at]]]]) for name, (codes, values) in facets.items()}
        count = named | {"count": int(sizes[at])}
        if (room := room - len(_json(count).encode())) < 0:
            return [*counts, {"count": len(left_out) - sum(each["count"] for each in counts)}]
        counts.append(count)
    return counts


def mistakes_view(table: Table, *, baseline: Table | None = None, passages: bool = True) -> Markup:
    """The mistakes as HTML, most confident first. If not all fit, each document, field and cause gets a share."""
    wrong = table.take(table.scored & ~table.exact)
    doubt = np.nan_to_num(-wrong.confidence, nan=np.inf)
    wrong = wrong.take(np.lexsort((wrong.column("field")[0], wrong.column("id")[0], doubt)))
    extra = {"rows": _whole_rows(wrong)} if table.evidence.items else {}
    causes, known = wrong.column("cause")
    kind = (wrong.column("family")[0] * len(OUTCOMES) + wrong.outcome) * len(known) + causes
    if baseline is not None:
        is_new = np.isin(wrong.row, table.row[fixed_rows(table, baseline)[0]])
        extra["change"] = is_new.astype(np.intp), ["old", "new"]
        kind = kind * 2 + is_new
    fields, names = wrong.column("field")
    by_field = _in_turns(kind * len(names) + fields)
    by_kind = by_field[_in_turns(kind[by_field])]
    entries = _entries(wrong, by_kind[_in_turns(wrong.case[by_kind])], extra, Exhibitor(wrong, passages=passages))
    listed, data = _fitting(wrong, entries, [])
    facets = {name: wrong.column(name) for name in ("cause", "outcome", "family", "type", "field")} | extra
    # Documents are counted apart, since their number would crowd out the other filters' counts.
    by_document = {"id": wrong.column("id")} | ({"rows": extra["rows"]} if "rows" in extra else {})
    left_out = np.delete(np.arange(len(wrong)), listed)
    counts = {"byField": _counts(facets, left_out), "byDocument": _counts(by_document, left_out)}
    return render(
        "mistakes.html",
        data=data,
        left_out=Markup(_json(counts)),
        listed=len(listed),
        total=len(wrong),
        has_confidence=np.isfinite(doubt).any(),
    )


def verdicts_view(result: Result) -> Markup:
    """One case's fields, right or not, in the schema's order, and any pages with their values marked."""
    table = table_of(result)
    scored = table.take(table.scored)
    exhibitor = Exhibitor(scored)
    entries = itertools.islice(_entries(scored, np.arange(len(scored)), {}, exhibitor), _MOST_VERDICTS)
    listed, data = _fitting(scored, entries, exhibitor.whole_pages(scored.row.tolist()))
    return render(
        "verdicts.html",
        data=data,
        listed=len(listed),
        total=result["fields"],
        exact=int(table.exact.sum()),
        outcomes=count_outcomes(table),
        rules=table.rules.name,
    )
