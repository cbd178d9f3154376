"""The likely cause of each mistake. Each is one rule, and the first that fits is taken."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from ..base.options import DEFAULTS, NULL_WORDS
from ..base.values import fold, to_json_type
from ..base.wording import show
from ..fields.field import SCALARS, Field
from ..labels.gold import accepted
from ..matching.rewriting import IGNORABLE
from ..matching.rules import MIXED, Rules
from ..matching.verdicts import CORRECT, EXACT_OUTCOMES, FAILED, INVALID, UNSCORED, Reason
from .judge import judge_leaf
from .rows import Item

if TYPE_CHECKING:
    from .evidence import Evidence

_ROWS_AROUND = 2  # Further away, an equal value in a long column is chance.
_LETTERS_A_SLIP, _SHORTEST_MISREAD = 4, 3
_DIGITS, _NUMBERS = frozenset("123456789"), (int, float)
_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"[-−(]?[0-9]+(?:[.,][0-9]+)?")
_DATE = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})")


class Cause(StrEnum):
    FAILED = "failed"
    LOST_ROW = "lost row"
    REPEATED_ROW = "repeated row"
    EXTRA_ROW = "extra row"
    BLANK = "blank"
    LEFT_OUT = "left out"
    SPACING = "spacing"
    FORMAT = "format"
    SIGN = "sign"
    SCALE = "scale"
    DATE_ORDER = "date order"
    OTHER_ROW = "other row"
    OTHER_FIELD = "other field"
    CUT_SHORT = "cut short"
    EXTRA_TEXT = "extra text"
    MISREAD = "misread"
    MADE_UP = "made up"
    OTHER = "other"


def is_blank(value: Any) -> bool:
    """Whether a value is what people write for nothing: 0, false, a dash, or a word such as N/A."""
    if isinstance(value, str):
        return fold(value) in NULL_WORDS or all(not word.strip("0") for word in _WORD.findall(value))
    return all(map(is_blank, value)) if isinstance(value, list) else value in (0, None)


def _only_spacing(gold: Any, answer: Any) -> bool:
    return _are(str, gold, answer) and IGNORABLE["spaces"](gold.casefold()) == IGNORABLE["spaces"](answer.casefold())


def _only_format(gold: Any, answer: Any) -> bool:
    """They differ in case, accents or punctuation that is not a number's, or are one date or number."""
    if not _are(str, gold, answer):
        return False
    if _letters(gold) == _letters(answer) and _NUMBER.findall(gold) == _NUMBER.findall(answer):
        return True
    return same_when_read_as(gold, answer) is not None


def same_when_read_as(gold: str, answer: str) -> str | None:
    """The type, if any, as which two texts are one value."""
    fewer, more = sorted((set(text) & _DIGITS for text in (gold, answer)), key=len)
    if not fewer or not fewer <= more:  # Most pairs end here, and parsing is slow.
        return None
    kinds = ("number", "date", "time")
    return next((kind for kind in kinds if (one := _read_as(kind, gold)) and one & _read_as(kind, answer)), None)


def _wrong_sign(gold: Any, answer: Any) -> bool:
    return _are(_NUMBERS, gold, answer) and gold == -answer


def _wrong_scale(gold: Any, answer: Any) -> bool:
    """One is the other times a power of ten, to three figures."""
    if not (_are(_NUMBERS, gold, answer) and gold and answer):
        return False
    power = math.log10(abs(answer)) - math.log10(abs(gold))
    return math.isfinite(power) and round(power) != 0 and abs(power - round(power)) < 5e-4


def _day_for_month(gold: Any, answer: Any) -> bool:
    dates = [_DATE.match(each) if isinstance(each, str) else None for each in (gold, answer)]
    return bool(dates[0] and dates[1] and dates[0].group(1, 3, 2) == dates[1].groups() != dates[0].groups())


def _cut_short(gold: Any, answer: Any) -> bool:
    """The answer is the start or end of the gold, some of its words in order, or some of its items."""
    if _are(list, gold, answer):
        return len(answer) < len(gold) and not Counter(map(_key, answer)) - Counter(map(_key, gold))
    if not _are(str, gold, answer) or not 0 < len(part := _letters(answer)) < len(whole := _letters(gold)):
        return False
    words = iter(_WORD.findall(gold.casefold()))
    is_end = len(part) >= _SHORTEST_MISREAD and (whole.startswith(part) or whole.endswith(part))
    return is_end or all(word in words for word in _WORD.findall(answer.casefold()))


def _misread(gold: Any, answer: Any) -> bool:
    """At most one character in four differs, and in a number or a date only one."""
    from rapidfuzz.distance import OSA

    if _are(list, gold, answer):
        left = [
            sorted((Counter(map(_key, a)) - Counter(map(_key, b))).elements(), key=show)
            for a, b in ((gold, answer), (answer, gold))
        ]
        return 0 < len(left[0]) == len(left[1]) and all(map(_misread, *left))
    if is_number := _are(_NUMBERS, gold, answer):
        gold, answer = (f"{each:.12g}" if abs(each) < 1e300 else "" for each in (gold, answer))
    elif not _are(str, gold, answer):
        return False
    one, other = _letters(gold), _letters(answer)
    slips = 1 if is_number or _DATE.match(gold) else max(len(one) // _LETTERS_A_SLIP, 1)
    return len(one) >= _SHORTEST_MISREAD and OSA.distance(one, other, score_cutoff=slips) <= slips


Rule = tuple[Cause, Callable[[Any, Any], bool]]
_SAME_VALUE: list[Rule] = [
    (Cause.SPACING, _only_spacing),
    (Cause.FORMAT, _only_format),
    (Cause.SIGN, _wrong_sign),
    (Cause.SCALE, _wrong_scale),
    (Cause.DATE_ORDER, _day_for_month),
]
_NEARLY: list[Rule] = [
    (Cause.CUT_SHORT, _cut_short),
    (Cause.EXTRA_TEXT, lambda gold, answer: _cut_short(answer, gold)),
    (Cause.MISREAD, _misread),
]


@dataclass
class Causes:
    """Works out the causes of a run's rows, as they are asked for."""

    evidence: "Evidence"

    def __post_init__(self) -> None:
        self._known: dict[int, Cause] = {}
        self._latest: tuple[int, dict[Hashable, list[int]]] = -1, {}

    def __getitem__(self, row: int) -> Cause | None:
        if self.evidence.verdicts[row].outcome in (*EXACT_OUTCOMES, UNSCORED):
            return None
        if row not in self._known:
            self._known[row] = self._of_its_row(row) or self._of_value(row)
        return self._known[row]

    def _of_its_row(self, row: int) -> Cause | None:
        verdict, item = self.evidence.verdicts[row], self.evidence.row_item(row) and self.evidence.item_of(row)
        if verdict.outcome == FAILED:
            return Cause.FAILED
        while item and item.is_entry and item.parent:
            item = item.parent
        if not item or (item.gold is not None and item.answer_position is not None):
            return None
        if item.gold is not None:
            return Cause.FORMAT if verdict.code is Reason.MALFORMED else Cause.LOST_ROW
        while item.parent and item.parent.gold is None:
            item = item.parent
        return Cause.REPEATED_ROW if item in self._repeated else Cause.EXTRA_ROW

    def _of_value(self, row: int) -> Cause:
        evidence = self.evidence
        field, golds, answer = evidence.fields[row], accepted(evidence.golds[row]), to_json_type(evidence.answers[row])
        if answer is None:
            return Cause.BLANK if golds and is_blank(golds[0]) else Cause.LEFT_OUT
        if not golds and is_blank(answer):
            return Cause.BLANK
        if is_invalid := evidence.verdicts[row].outcome == INVALID:
            answer = None if field.record else field.read(field.coerce(answer, DEFAULTS))
            if answer is None or judge_leaf(field, evidence.golds[row], answer, self.rules(row)).outcome == CORRECT:
                return Cause.FORMAT
        elif not field.record and (read := field.read(answer)) is not None:
            answer = read
        if (
            cause := _first(_SAME_VALUE, golds, answer)
            or self._taken_from(row, answer)
            or _first(_NEARLY, golds, answer)
        ):
            return cause
        places = evidence.places and evidence.places[row]
        return Cause.MADE_UP if places and not all(places) else Cause.FORMAT if is_invalid else Cause.OTHER

    def rules(self, row: int) -> Rules:
        evidence = self.evidence
        return evidence.cases[evidence.case_of_row[row]].rules if evidence.rules is MIXED else evidence.rules

    def _taken_from(self, row: int, answer: Any) -> Cause | None:
        """Whether the answer is the gold of the same column in a nearby row, or of another field beside it."""
        evidence, field, item = self.evidence, self.evidence.fields[row], self.evidence.item_of(row)
        if not (field.scalar and field.scalar.has_place) or is_blank(answer):
            return None
        key = _loose_key(answer)

        def holds(other: int) -> bool:
            return other != row and key in map(_loose_key, accepted(evidence.golds[other]))

        if item and not item.is_entry:
            rows = (at for each in self._rows_around(item) for at in range(each.start, each.end))
            if any(evidence.field_of_row[at] is field and holds(at) for at in rows):
                return Cause.OTHER_ROW
            return Cause.OTHER_FIELD if any(map(holds, range(item.start, item.end))) else None
        holders = self._golds_of(int(evidence.case_of_row[row])).get(key, ())
        return Cause.OTHER_FIELD if any(other != row for other in holders) else None

    def _golds_of(self, case: int) -> dict[Hashable, list[int]]:
        """A case's rows by their gold. A table's numbers are left out, since some would match by chance."""
        if self._latest[0] != case:
            evidence, rows = self.evidence, defaultdict(list)
            for row in evidence.rows_of(case):
                for gold in accepted(evidence.golds[row]):
                    if isinstance(gold, str) or not evidence.field_of_row[row].in_line_item:
                        rows[_loose_key(gold)].append(row)
            self._latest = case, rows
        return self._latest[1]

    def _rows_around(self, item: Item) -> Iterator[Item]:
        rows = self._lists[self._list_of(item)]
        at = item.gold_position or 0
        return (rows[each] for each in range(at - _ROWS_AROUND, at + _ROWS_AROUND + 1) if each != at and each in rows)

    def _list_of(self, item: Item) -> Hashable:
        return item.parent or int(self.evidence.case_of_row[item.start]), item.field

    @cached_property
    def _lists(self) -> dict[Hashable, dict[int, Item]]:
        """Each list's gold items, by position."""
        lists: dict[Hashable, dict[int, Item]] = defaultdict(dict)
        for item in self.evidence.items:
            if item.gold is not None and item.start < item.end:
                lists[self._list_of(item)][item.gold.position] = item
        return lists

    @cached_property
    def _repeated(self) -> set[Item]:
        """The invented items that equal another item of their answer."""
        evidence, seen, repeated = self.evidence, set(), set()
        answered = [item for item in evidence.items if item.answer_position is not None and item.start < item.end]
        lists = {self._list_of(item) for item in answered if item.gold is None}
        for item in sorted((each for each in answered if self._list_of(each) in lists), key=lambda each: not each.gold):
            cells = ((evidence.field_of_row[row], evidence.answers[row]) for row in range(item.start, item.end))
            content = self._list_of(item), frozenset((field, _key(each)) for field, each in cells if each is not None)
            if item.gold is None and content in seen:
                repeated.add(item)
            seen.add(content)
        return repeated


def _first(rules: list[Rule], golds: tuple[Any, ...], answer: Any) -> Cause | None:
    return next((cause for cause, fits in rules for gold in golds if fits(gold, answer)), None)


def _are(kind: Any, one: Any, other: Any) -> bool:
    return isinstance(one, kind) and isinstance(other, kind) and bool not in (type(one), type(other))


def _key(value: Any) -> Hashable:
    """Equal for two values that a person would call the same."""
    if isinstance(value, str):
        return " ".join(value.casefold().split())
    if isinstance(value, list):  # Python refuses to spell a huge integer, in a list too.
        return tuple(map(_key, value))
    return value if type(value) in (int, float) else repr(value)


def _loose_key(value: Any) -> Hashable:
    return _letters(value) if isinstance(value, str) else _key(value)


@lru_cache(maxsize=4096)
def _letters(text: str) -> str:
    return "".join(_WORD.findall((text if text.isascii() else IGNORABLE["accents"](text)).casefold()))


@lru_cache(maxsize=3)
def _field(kind: str) -> Field:
    return SCALARS[kind]("")


def _read_as(kind: str, text: str) -> set[Any]:
    scalar = _field(kind).scalar
    return set(scalar.parse(text, DEFAULTS).values()) if scalar else set()
