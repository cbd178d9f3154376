"""Verdicts with their evidence, as data for `mistakes.js`: gold beside answer, and where the document holds them."""

import itertools
import zlib
from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Any
from urllib.parse import urlencode

import numpy as np

from fieldscore.core.base.limits import MAX_LIST_ITEMS
from fieldscore.core.base.wording import clip, percent
from fieldscore.core.fields.field import Field
from fieldscore.core.grounding.document import Document
from fieldscore.core.grounding.places import Places
from fieldscore.core.judging.rows import Item
from fieldscore.core.judging.table import Table
from fieldscore.core.labels.gold import accepted
from fieldscore.core.matching.assignment import maximise
from fieldscore.core.matching.rules import Rules
from fieldscore.report.html.crops import Data, Mark, crops
from fieldscore.report.html.descriptions import LONGEST_DESCRIPTION
from fieldscore.report.html.located import ANSWER, GOLD, LocatedCase
from fieldscore.report.html.page import showable
from fieldscore.report.html.passages import Pieces, as_text, difference, items_of, most_alike, spelt, vocabulary
from fieldscore.report.plain import json_native
from fieldscore.report.row_places import certain, row_text

_LONGEST_NAME = 200
_LONGEST_VALUE = 20_000
_LONGEST_CONTEXT = 200
_LONGEST_OPTION = 40
_MOST_ITEMS = 200
_MOST_ALTERNATIVES = 8
_LEAST_LIKENESS = 0.25
_MOST_CROPS = 4  # Of one verdict. A list may have a wrong item on every page.


def filter_value(name: str) -> str:
    """A name as used in filters and their links. A long one is cut and given a checksum, to stay unique."""
    if len(encoded := name.encode(errors="backslashreplace")) > _LONGEST_NAME:  # An address grows by the byte.
        name = f"{encoded[:_LONGEST_NAME].decode(errors='ignore')}… {zlib.crc32(encoded):08x}"
    return showable(name)


def mistakes_address(**filters: str) -> str:
    """The link to the list of mistakes under these filters."""
    return "#mistakes?" + urlencode({name: filter_value(value) for name, value in filters.items()})


def _not_empty(**parts: Any) -> Data:
    """The parts that are not empty. Empty ones would take room from other mistakes."""
    return {name: part for name, part in parts.items() if part}


def _runs(pieces: Pieces) -> list[str]:
    """Plain and marked text by turns, the plain first."""
    runs = [showable("".join(map(itemgetter(0), run))) for _, run in itertools.groupby(pieces, itemgetter(1))]
    return ["", *runs] if pieces and pieces[0][1] else runs


def _spelt(item: Any, *, quoted: bool = False, longest: int = _LONGEST_VALUE) -> str:
    return clip(spelt(item, quoted=quoted), longest)


def _options(field: Field) -> str:
    """A field's scoring options as text. An option with a long value is only named."""
    texts = {name: as_text(value) for name, value in field.scoring_options().items() if name != "choices"}
    named = (f"{name}: {text}" if len(text) <= _LONGEST_OPTION else name for name, text in texts.items())
    return showable(", ".join(named))


def _matched(field: Field, gold: list[Any], answer: list[Any], rules: Rules) -> tuple[set[int], set[int]]:
    """The positions in each list of the items that pair off, by the matcher that scored them."""
    assert field.scalar
    values = (field.scalar.read_answer(item, rules) for item in answer)
    readable = {at: value for at, value in enumerate(values) if value is not None}
    if not (gold and readable):
        return set(), set()
    by_answer = field.scalar.item_matcher(rules).table(gold, list(readable.values())).T

    def neighbours(at: int, among: set[int]) -> Iterator[int]:
        return (each for each in np.flatnonzero(by_answer[at]).tolist() if each in among)

    partner: dict[int, int] = {}
    maximise(partner, set(range(len(gold))), range(len(readable)), neighbours)
    positions = list(readable)
    return set(partner), {positions[at] for at in partner.values()}


def _marked(text: str, others: dict[str, set[str]], *, is_gold: bool, is_item: bool) -> Pieces:
    """The text, marked where it differs from the most similar of `others`. An item like none is left plain."""
    nearest, likeness = most_alike(text, others)
    if nearest is None or (is_item and likeness < _LEAST_LIKENESS):
        return [(text, not is_item)]
    return difference(text, nearest)[0] if is_gold else difference(nearest, text)[1]


def _crops(located: LocatedCase, marks: list[Mark], item: Item | None) -> list[Data]:
    """The crops of a verdict's line item, and then of its gold and answer by turns."""
    line = located.line_of(item)
    by_side = ([mark for mark in marks if mark.kind == kind] for kind in ("gold", "answer"))
    in_turns = [mark for pair in itertools.zip_longest(*by_side) for mark in pair if mark]
    found = crops(located.document, located.case, ([Mark("row", line)] if line else []) + in_turns)
    return found[:_MOST_CROPS]


class Exhibitor:
    """Makes the data that shows each verdict. With `passages=False`, it includes nothing of the documents."""

    def __init__(self, table: Table, *, passages: bool = True) -> None:
        self._evidence, self._passages = table.evidence, passages
        cases = table.evidence.cases
        self._located = lru_cache(maxsize=256)(
            lambda at: LocatedCase(table.evidence, at) if Document.is_in(cases[at].state) else None
        )

    def _located_for(self, row: int) -> LocatedCase | None:
        return self._located(int(self._evidence.case_of_row[row]))

    def verdict(self, row: int, record: Data) -> Data:
        """The data for one verdict. `row` indexes the evidence, and `record` comes from `Table.records`."""
        evidence = self._evidence
        field, reason = evidence.fields[row], showable(clip(record["reason"], 300))
        is_matched = record["outcome"] in ("correct", "wrong") and not evidence.rules.ignores_matching
        return _not_empty(
            **{name: filter_value(record[name]) for name in ("id", "family", "type", "field", "outcome")},
            cause=record["cause"],
            description=showable(clip(field.description, LONGEST_DESCRIPTION)),
            confidence=record["confidence"] is not None and percent(record["confidence"]),
            reason=f"{reason[:1].upper()}{reason[1:].rstrip('.')}.",
            options=is_matched and _options(field),
            **self._sides(row, record, field),
        )

    def _sides(self, row: int, record: Data, field: Field) -> Data:
        rules, given, is_exact = self._evidence.rules, self._evidence.answers[row], record["exact"]
        golds, answer = [record["gold"], *record["alternatives"]], json_native(record["answer"])
        is_list = bool(field.item and field.scalar)
        is_listed = is_list and isinstance(given, list) and len(given) <= MAX_LIST_ITEMS
        if is_listed and len(golds) > 1:  # Items are marked against the gold that the verdict is about.
            golds.sort(key=lambda gold: field.judge(gold, given, rules).merit(), reverse=True)
        values = items_of(golds[0]), (answer if is_list and isinstance(answer, list) else [answer])
        values = values[0], [] if answer is None else values[1]
        has_states = is_list and not is_exact and record["outcome"] != "failed" and (is_listed or answer is None)
        matched = _matched(field, *values, rules) if has_states and is_listed else (set(), set())
        # Only JSON's spelling tells "48" from 48, or "a" from ["a"].
        quoted = False, record["outcome"] == "invalid"
        texts: list[dict[int, str]] = []
        for side in range(2):
            order = sorted(range(len(values[side])), key=lambda at: not field.is_ordered and at in matched[side])
            texts.append({at: _spelt(values[side][at], quoted=quoted[side]) for at in order[:_MOST_ITEMS]})

        located = self._located_for(row)
        shown = located if self._passages else None
        marks: list[Mark] = []
        sides: Data = {}
        for side, (name, unmatched) in enumerate((("gold", "missed"), ("answer", "invented"))):
            others = vocabulary(text for at, text in texts[not side].items() if at not in matched[not side])
            places: list[Places] = [[]] * len(values[side])
            if located and (located.document.has_pages or not is_exact):
                is_alternative = side == GOLD and golds[0] is not record["gold"]
                places = located.places(row, side, values[side], is_alternative=is_alternative)
            sides[name] = []
            for at, text in texts[side].items():
                is_plain, sure = is_exact or at in matched[side], certain(places[at])
                pieces = [(text, False)] if is_plain else _marked(text, others, is_gold=not side, is_item=has_states)
                item = _not_empty(
                    text=_runs(pieces),
                    state=has_states and ("matched" if at in matched[side] else unmatched),
                    passage=shown and sure and _runs(shown.document.passage(sure[0].span)),
                    page=sure and sure[0].page,
                    guess=any(places[at]) and not sure,
                    absent=None in places[at],
                )
                sides[name].append(item)
                if at not in matched[side]:
                    marks += [Mark(name, place, showable(clip(text, _LONGEST_OPTION))) for place in sure]
            sides[f"{name}LeftOut"] = len(values[side]) - len(texts[side])
        found = [bool(place[0]) for place in places if place]  # Of the answer, which came last.
        return sides | {
            "alternatives": [showable(_spelt(each)) for each in golds[1 : _MOST_ALTERNATIVES + 1]],
            "occurs": found and ("yes" if all(found) else "partly" if any(found) else "no"),
            "found": any(found) and not all(found) and [sum(found), len(found)],
            # Only text is expected to occur in the document as it was answered.
            "isText": bool(found and field.scalar and field.scalar.is_free_text),
            "crops": shown and _crops(shown, marks, self._evidence.item_of(row)),
        }

    def whole_pages(self, rows: list[int]) -> list[Data]:
        """The pages of one case that have the gold or answer of any of these rows, with those marked."""
        if not (rows and (located := self._located_for(rows[0]))):
            return []
        marks = [
            Mark(name, place, filter_value(self._evidence.fields[row].path))
            for name, side in (("gold", GOLD), ("answer", ANSWER))
            for row in rows
            for place in certain(located.sides[side].get(row))
        ]
        return sorted(crops(located.document, located.case, marks, whole_pages=True), key=itemgetter("page"))

    def key(self, item: Item) -> str | None:
        return showable(_spelt(item.key, longest=_LONGEST_NAME)) if item.is_entry else None

    def own_rows(self, item: Item) -> list[int]:
        """A line item's rows, without those of the line items inside it."""
        codes = self._evidence.item_of_row[item.start : item.end].tolist()
        return [row for row, code in enumerate(codes, item.start) if self._evidence.items[code] is item]

    def line(self, item: Item, listed: set[int]) -> Data:
        """A line item. Its cells are a field's name, and then gold and answer unless the row is `listed` in full."""
        evidence, cells = self._evidence, []
        for row in self.own_rows(item):
            values = () if row in listed else (next(iter(accepted(evidence.golds[row])), None), evidence.answers[row])
            texts = [None if each is None else showable(_spelt(each, longest=_LONGEST_CONTEXT)) for each in values]
            cells.append([filter_value(evidence.fields[row].path), *texts])
        nesting = [item]
        while nesting[0].parent:
            nesting.insert(0, nesting[0].parent)

        def number(positions: list[int | None]) -> str | None:
            return None if None in positions else ".".join(str(at + 1) for at in positions if at is not None)

        located = self._located_for(item.start) if self._passages else None
        place = located and located.line_of(item)
        return _not_empty(
            passage=located and place and showable(row_text(located.document, place)),
            page=place and place.page,
            list=filter_value(item.field.path),
            gold=number([each.gold_position for each in nesting]),
            answer=number([each.answer_position for each in nesting]),
            key=" › ".join(filter(None, map(self.key, nesting))),
            cells=cells,
        )
