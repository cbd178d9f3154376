"""Reading a column's cells by their field's type. The whole column settles how dates and numbers are written."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ...base.errors import Advice, InputError, Part, warn
from ...base.json_text import parse_structure
from ...base.limits import MAX_LIST_ITEMS
from ...base.options import BLANKS, Options
from ...base.values import cell_text, fold
from ...base.wording import show
from ...fields.envelopes import unwrap
from ...fields.field import UNLABELLED, Field, Scalar
from ...labels.gold import UnreadableCell
from ..conventions import GoldConventions, slot_for
from .excel_values import EPOCH, is_error_value, serial_as_iso
from .workbook import BrokenCell, Formatted, is_empty

_SEPARATORS = ("\n", ";", "|")
_KEPT_AS_TEXT = re.compile(r'="(.*)"', re.DOTALL)  # How exports stop Excel from dropping leading zeros.


def clean(cell: Any) -> Any:
    """A cell without what saving it added: outer spaces, a system's line ends, decomposed accents."""
    if not isinstance(cell, str):
        return cell
    text = unicodedata.normalize("NFC", cell).replace("\r\n", "\n").replace("\r", "\n").strip("\0\ufeff\u200b").strip()
    return kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(text)) else text


@dataclass(frozen=True)
class _Ambiguous:
    """Text that means different things under different options."""

    place: str
    text: str
    readings: dict[str, Any]


class ColumnReader:
    """Reads one column. Unreadable gold is an error, and an unreadable answer is kept as it is, to be judged."""

    def __init__(
        self,
        field: Field,
        options: Options,
        *,
        is_gold: bool,
        gold: GoldConventions | None = None,
        is_typed: bool = False,
    ) -> None:
        self.gold = gold or GoldConventions(options)  # A column of gold adds to it, and one of answers is held to it.
        self.keeps_text = is_typed and field.scalar is field and field.scalar.is_free_text
        self.field = field
        self.options = options
        self.is_gold = is_gold
        self.followed: Counter[frozenset[str]] = Counter()  # How many cells could follow each set of conventions.
        self.doubts: set[str] = set()
        self.settled: dict[frozenset[str], tuple[list[str], str | None]] = {}
        self.epoch = EPOCH
        self.known: dict[str, dict[str, Any]] = {}
        self.notes: dict[Part, str] = {}  # Each with the first place that it is about.
        self.has_lists = False  # Whether the column shows how its lists are written.
        self.with_comma: tuple[str, str] | None = None  # The first place and text in which a comma may part items.
        self.place = ""

    def read(self, cells: Iterable[tuple[str, Any]]) -> list[Any]:
        values = []
        for self.place, cell in cells:
            try:
                values.append(cell if self._is_literal(cell) else self._cell(clean(cell)))
            except InputError as error:
                if not self.is_gold:
                    raise
                values.append(UnreadableCell(error))
        values = list(map(self._settle, values))
        if self.is_gold:
            self.gold.see_column(self.field, self.known)
        if self.field.scalar and (doubt := self.item.doubt_about(self.known, self.options)):
            raise self._error(self.place, doubt)
        if self.with_comma and not self.has_lists:
            place, text = self.with_comma
            remedy = Advice('{Add list_separator:","} if the comma parts items, or else {list_separator:";"}.')
            raise self._error(place, f"has {show(text)}, which is one item or several. ", remedy)
        for note, place in self.notes.items():
            warn(self._error(place, note))
        return values

    def _is_literal(self, cell: Any) -> bool:
        """Whether a cell is plain text from a typed table, and so is taken as it is, as in JSON."""
        if not (self.keeps_text and isinstance(cell, str)):
            return False
        is_marker = self.options.marks_unlabelled(cell) or fold(cell) in self.options.own_nulls
        return not is_marker and not (isinstance(held := parse_structure(cell), dict) and "value" in held)

    @property
    def item(self) -> Scalar:
        """The type of each value, in a column of single values or of lists."""
        assert self.field.scalar
        return self.field.scalar

    def _error(self, place: str, *problem: Part) -> InputError:
        return InputError(f"field {show(self.field.path)} ", *problem, at=place)

    def _note(self, note: Part) -> None:
        self.notes.setdefault(note, self.place)

    def _cell(self, cell: Any) -> Any:
        if is_empty(cell):
            return None
        if isinstance(cell, BrokenCell):
            raise self._error(self.place, cell.problem)
        if isinstance(cell, Formatted):
            return self._formatted(cell)
        if not isinstance(cell, str):
            return self._value(cell)
        if self.is_gold and self.options.marks_unlabelled(cell):
            return UNLABELLED
        if self.is_gold and fold(cell) in self.options.own_nulls:
            return None
        structure = parse_structure(cell)
        if unwrap(structure)[1]:
            return structure
        return self._value(cell) if structure is None or self.field.scalar is self.field else self._value(structure)

    def _formatted(self, cell: Formatted) -> Any:
        self.epoch = cell.epoch or EPOCH
        if not (self.field.scalar and self.item.takes_cells_as_shown):
            return self._cell(cell.value)
        if (text := cell.show()) is None:
            raise self._error(self.place, "has a number format that cannot be shown here. Type the cell as text.")
        if self.field.item and text:  # The comma in 1,200 parts no items.
            return [self._scalar(text)]
        return self._cell(text)

    def _value(self, cell: Any) -> Any:
        if self.field.scalar and self.field.item and not isinstance(cell, dict):
            return self._list(cell)
        if self.field.scalar and not isinstance(cell, dict | list):
            return self._scalar(cell)
        if isinstance(cell, str):
            return self._unreadable(cell, f"JSON: {self.field.expected}")
        return native(self.field, cell)

    def _list(self, cell: Any) -> Any:
        self.has_lists |= isinstance(cell, list)
        if isinstance(cell, list):  # Its items were typed by whoever wrote it.
            items = native(self.field, cell)
            return [self._scalar(item) if self.is_gold and item is not None else item for item in items]
        if not isinstance(cell, str):
            return [self._scalar(cell)]
        if cell.startswith(('["', "['", "[{")) or (cell[0] + cell[-1] == "[]" and not self.item.is_free_text):
            return self._unreadable(cell, 'a JSON array, or as items with ";" between them')
        parts = self._split(cell)
        if len(parts) > MAX_LIST_ITEMS:
            return self._unreadable(cell, self.field.expected)
        nulls = self.options.own_nulls if self.is_gold else ()
        items = (self._scalar(part.strip()) for part in parts if part.strip() and fold(part) not in nulls)
        return [item for item in items if item is not None]

    def _split(self, text: str) -> list[str]:
        separator = self.options.list_separator or next((each for each in _SEPARATORS if each in text), None)
        if separator is None and "," in text:
            if not self._readings(text):
                separator = ", " if ", " in text else ","
            elif self.item.may_hold_commas and not (self.item.convention and self.options.decimal == ","):
                self.with_comma = self.with_comma or (self.place, text)
        self.has_lists |= separator in _SEPARATORS or self.options.list_separator is not None
        return text.split(separator) if separator else [text]

    def _readings(self, text: str) -> dict[str, Any]:
        if text not in self.known:
            self.known[text] = self.item.parse(text, self.options)
        return self.known[text]

    def _scalar(self, cell: Any) -> Any:
        if not (is_text := isinstance(cell, str)):
            cell = native(self.item, cell)
            if (value := self.item.from_cell(cell)) is not None:
                return value
            if not isinstance(text := cell_text(cell), str):
                return self._unreadable(cell, self.item.expected)
            cell = text
        if self.is_gold and is_error_value(cell):
            remedy = Advice("Correct the cell, empty it, or give it to {null_words}.")
            raise self._error(self.place, f"has the error {cell}. ", remedy)
        found = self._readings(cell)
        if not found and (iso := serial_as_iso(cell, self.epoch)) and (found := self._readings(iso)) and is_text:
            self._note("has numbers such as 45356, which were read as Excel's count of days: that one is 2024-03-05.")
        if not found:
            return self._unreadable(cell, self.item.expected_as_text)
        if remark := self.item.remark(cell, is_gold=self.is_gold):
            self._note(remark)
        self.followed[frozenset(found)] += 1
        values = set(found.values())
        if len(values) > 1:
            self.doubts.add(cell)
            return _Ambiguous(self.place, cell, found)
        return values.pop()

    def _unreadable(self, cell: Any, expected: str) -> Any:
        if not self.is_gold:
            return cell
        if isinstance(cell, str) and fold(cell) in BLANKS:
            note = "has {}, which was read as null. Say so with {null_words}, or give it to {not_labelled}."
            self._note(Advice(note, show(cell)))
            return None
        if self.field.scalar and isinstance(cell, str) and (why := self.item.why_unreadable(cell)):
            raise self._error(self.place, why)
        is_mark = isinstance(cell, str) and len(cell) <= 12 and not any(map(str.isdigit, cell))
        problem = f"has type {self.field.type}, but got {show(cell)}. Write it as {expected}"
        ending = Advice(", or give it to {null_words} or {not_labelled}.") if is_mark else "."
        raise self._error(self.place, problem, ending)

    def _settle(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._settle(item) if isinstance(item, _Ambiguous) else item for item in value]
        if not isinstance(value, _Ambiguous):
            return value
        convention = str(self.item.convention)
        said = getattr(self.options, convention)
        if (key := frozenset(value.readings)) not in self.settled:
            self.settled[key] = self._evidence(key)
        possible, why = self.settled[key]
        is_settled = len({value.readings[each] for each in possible}) == 1
        if said in value.readings:
            if is_settled and said not in possible:
                note = f"was read as {slot_for(convention, said)} says, though its column is also written otherwise."
                self.notes.setdefault(Advice(note), value.place)
            return value.readings[said]
        if is_settled and not why:
            if not self.is_gold:
                self.gold.check_cell(self.field, value.place, value.text, value.readings, value.readings[possible[0]])
            return value.readings[possible[0]]
        if not is_settled:
            why = "no other cell in its column settles which" if possible else "its column is written both ways"
        meanings = " or ".join(map(str, value.readings.values()))
        first, *others = value.readings
        ways = " or ".join([slot_for(f"Add {convention}", first), *(slot_for(convention, each) for each in others)])
        raise self._error(value.place, f"has {show(value.text)}, which is {meanings}, and {why}. ", Advice(f"{ways}."))

    def _evidence(self, conventions: frozenset[str]) -> tuple[list[str], str | None]:
        """The conventions that fit every cell, and the reason if too few cells support them."""
        possible = sorted(conventions.intersection(*self.followed))
        witnesses = sum(count for followed, count in self.followed.items() if not conventions <= followed)
        usual = self.item.assumed_convention(self.options)
        if usual in possible:  # Round thousands look like decimals with zeros to spare: 1.200 and 3.400 beside 12.50.
            padded = sum(f"{usual}" in text and text.endswith("0") for text in self.doubts)
            is_enough = witnesses > 1 or padded < 2
        else:  # A few odd cells do not speak for many, and one alone never overturns the usual reading.
            is_enough = len(self.doubts) < 3 * witnesses**2 and (witnesses > 1 or usual is None)
        return possible, None if is_enough else "too few other cells in its column show which"


def native(field: Field, value: Any) -> Any:
    """A typed value without what its table forced on it: NaN for null, a midnight for a date, every row's keys."""
    value, envelope = field.unwrap(value)
    if envelope:
        return envelope | {"value": value if unwrap(value)[1] else native(field, value)}
    if isinstance(value, dict) and field.own_record:
        members = field.own_record.fields
        return {
            name: native(members[name], member) if name in members else member
            for name, member in value.items()
            if member is not None or name in members
        }
    if isinstance(value, list) and field.item:
        return [native(field.item, item) for item in value]
    return None if isinstance(value, float) and value != value else field.from_table(value)
