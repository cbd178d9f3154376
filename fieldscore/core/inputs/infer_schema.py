"""A schema for gold that came without one."""

import datetime as dt
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cache
from itertools import combinations
from typing import Any

from ..base.errors import Advice, Code, InputError, errors_at
from ..base.json_text import parse_structure
from ..base.keyed import ROWS
from ..base.limits import MAX_SCHEMA_DEPTH
from ..base.located import ABOUT_THE_CASE, Answered, Located, as_object
from ..base.options import Options
from ..base.values import cell_text, fold, spelling, to_json_type
from ..base.wording import show
from ..fields.envelopes import unwrap
from ..fields.field import SCALARS, UNLABELLED
from ..labels.gold import GOLD_ENVELOPE_KEYS
from .sheets.cells import clean
from .sheets.excel_values import is_error_value
from .sheets.headers import Body
from .sheets.records import id_position
from .sheets.workbook import BrokenCell, Formatted, is_empty

_FIELDS = {kind: field("") for kind, field in SCALARS.items() if field.is_of_one_type}
_KINDS = (
    *((bool, "boolean"), (int | float | Decimal, "number"), (dt.timedelta, "duration"), (dt.datetime, "datetime")),
    *((dt.date, "date"), (dt.time, "time"), (list, "list"), (dict, "record")),
)
_BOOLEAN_WORDS = {"true", "false", "yes", "no"}
# Leading zeros, a plus or more digits than a float keeps mark a code or a telephone number.
_CODE = re.compile(r"0\d.*|\+.*|\d{16,}|.*[A-Za-z]-?\d.*")
_WITH_UNIT = re.compile(r"\W*\d[\d.,]*\D*")
_PATH = re.compile(r"\w+(?:(?:\[\])?\.\w+)+")
_FEWEST_KEYS = 4  # Fewer say too little of a document's kind.
_MOST_SHAPES = 1_000  # More are one kind's optional fields, in their combinations.

Keys = frozenset[Any]
Inferred = tuple[dict[str, Any], tuple[str, ...]]  # The fields, and the keys that were taken for ours.


def infer_from_records(
    records: Located, options: Options, answered: Answered
) -> tuple[list[tuple[dict[str, Any], list[int]]], tuple[str, ...]]:
    """Each kind of document's fields and positions, and the reserved keys that were left out.

    Strings are text unless all of a field's are in ISO 8601.
    """
    cases = []
    for place, given in records:
        with errors_at(place):
            cases.append((place, as_object(given, "a case")))
    keys = list(dict.fromkeys(str(key) for _, case in cases for key in case))
    paths = cache(lambda: answered(keys))  # Most gold has no reserved name, and needs no look at the predictions.
    inferrer = _Inferrer(options, lambda path: spelling(path) in paths())
    golds = []
    for place, case in cases:
        with errors_at(place):
            golds.append(inferrer.gold_of(case))
    with errors_at(records.name):
        kinds = [(inferrer.members((golds[at] for at in kind), "", 0), kind) for kind in _kinds_of_document(golds)]
    return kinds, tuple(sorted(inferrer.set_aside))


def _kinds_of_document(golds: list[dict[Any, Any]]) -> list[list[int]]:
    """The positions of each kind's documents. It is single-linkage clustering of their sets of keys.

    Gold often leaves out what is null, so documents are of one kind unless their keys clearly say otherwise.
    """
    shapes = list(map(_keys, golds))
    telling = [shape for shape in dict.fromkeys(shapes) if len(shape) >= _FEWEST_KEYS]
    if not 1 < len(telling) <= _MOST_SHAPES:
        return [list(range(len(golds)))]
    kinds = _linked(telling, _are_alike)
    uses = Counter(key for kind in kinds for key in kind)
    # A kind has keys of its own. A group with hardly any is some of the fields of those that it overlaps.
    own = {kind: sum(uses[key] == 1 for key in kind) for kind in kinds}
    partial = {kind for kind in kinds if own[kind] < (1 if _is_table(kind) else len(kind) / 5)}
    kinds = _linked(kinds, lambda a, b: any(each in partial and 3 * len(a & b) >= len(each) for each in (a, b)))
    nearest = {shape: max(range(len(kinds)), key=lambda at: len(shape & kinds[at])) for shape in set(shapes)}
    members: dict[int, list[int]] = {}
    for at, shape in enumerate(shapes):
        members.setdefault(nearest[shape], []).append(at)
    return list(members.values())


def _are_alike(one: Keys, other: Keys) -> bool:
    """Whether two sets of keys are of one kind. Records need less overlap than tables, since they omit nulls."""
    shared, fewer = len(one & other), min(len(one), len(other))
    return shared == fewer or (shared / len(one | other) > 0.75 if _is_table(one) else shared / fewer > 0.5)


def _is_table(keys: Keys) -> bool:
    return all(type(key) is tuple and key[0] == ROWS for key in keys)


def _keys(gold: dict[Any, Any]) -> Keys:
    """The keys that show a document's kind. If it has only one, such as `rows`, those inside it count."""
    if len(gold) != 1:
        return frozenset(gold)
    ((name, held),) = gold.items()
    records = held if isinstance(held, list) else [held]
    return frozenset((name, key) for key in set().union(*(each for each in records if isinstance(each, dict))))


def _linked(shapes: list[Keys], are_alike: Callable[[Keys, Keys], bool]) -> list[Keys]:
    """The keys of each connected group."""
    group = list(range(len(shapes)))
    for one, other in combinations(range(len(shapes)), 2):
        if group[one] != group[other] and are_alike(shapes[one], shapes[other]):
            group = [group[one] if each == group[other] else each for each in group]
    keys: dict[int, Keys] = {}
    for label, shape in zip(group, shapes, strict=True):
        keys[label] = keys.get(label, frozenset()) | shape
    return list(keys.values())


class _Inferrer:
    """Infers fields from gold. A reserved name, such as `state`, is a field only if the predictions answer it."""

    def __init__(self, options: Options, is_answered: Callable[[str], bool] = lambda path: False) -> None:
        self.options, self.is_answered = options, is_answered
        self.set_aside: set[str] = set()

    def gold_of(self, case: dict[Any, Any]) -> dict[Any, Any]:
        gold = case.get("gold")
        if isinstance(gold, dict) or (isinstance(gold, str) and gold.startswith("{")):
            has_other_fields = not case.keys() <= {"id", "gold", *ABOUT_THE_CASE}
            if not (has_other_fields and self.is_answered("gold")):
                return as_object(gold, '"gold"')
        ours = {key for key in ABOUT_THE_CASE if key in case and not (key == "tags" and isinstance(case[key], list))}
        ours = {key for key in ours if not self.is_answered(key)}
        self.set_aside |= ours
        return {key: value for key, value in case.items() if key != "id" and key not in ours}

    def members(self, records: Iterable[dict[Any, Any]], prefix: str, depth: int) -> dict[str, Any]:
        columns = defaultdict(list)
        for record in records:
            for name, value in record.items():
                columns[name].append(value)
        return {name: self.field(values, f"{prefix}{name}", depth + 1) for name, values in columns.items()}

    def _bare(self, given: Iterable[Any], path: str) -> list[Any]:
        """The labelled values that are not null, out of their envelopes."""
        values = [value for value in map(to_json_type, given) if value is not None]
        all_have_source = values and all(isinstance(value, dict) and "source" in value for value in values)
        if not (all_have_source and self.is_answered(f"{path}.source")):
            values = [
                value if not said or said.keys() <= GOLD_ENVELOPE_KEYS else said for value, said in map(unwrap, values)
            ]
        labelled = (value for value in values if value is not UNLABELLED)
        return [value for value in labelled if value is not None and not self.options.marks_unlabelled(value)]

    def field(self, given: Iterable[Any], path: str, depth: int) -> Any:
        if depth > MAX_SCHEMA_DEPTH:
            raise InputError(f"field {show(path)} nests more than {MAX_SCHEMA_DEPTH} deep. Flatten it.")
        values = self._bare(given, path)
        kinds = set(map(_kind, values))
        if kinds == {"record"}:
            members = self.members(values, f"{path}.", depth)
            return {"type": "record", "fields": members} if members else "text"
        if kinds == {"list"}:
            item = self.field((item for value in values for item in value), f"{path}[]", depth + 1)
            return f"list[{item}]" if isinstance(item, str) else item | {"type": "list", "item_type": item["type"]}
        if kinds == {"date", "datetime"}:
            return "datetime"
        if len(kinds) > 1 and not all(isinstance(value, str) for value in values):
            problem = f"field {show(path)} mixes {' and '.join(sorted(kinds))}, so it has no one type."
            raise InputError(f"{problem} Make them alike, or ", Advice("give {schema}.", code=Code.GIVE_SCHEMA))
        return kinds.pop() if len(kinds) == 1 else "text"


def _kind(value: Any) -> str:
    if isinstance(value, str):
        # 2024 and 20240305 are ISO 8601 too, but are far more often codes.
        shapes = ("date", "datetime") if value[4:5] == value[7:8] == "-" else ("time",) if value[2:3] == ":" else ()
        return next((kind for kind in shapes if _FIELDS[kind].read(value) is not None), "text")
    return next((kind for python_type, kind in _KINDS if isinstance(value, python_type)), "text")


def infer_from_sheet(body: Body, options: Options, answered: Answered) -> Inferred:
    """Infer a field for each named column, of the narrowest type that reads all of its cells."""
    reserved = {at: key for key in ABOUT_THE_CASE if (at := body.find(key)) is not None}
    paths = answered(body.header) if reserved else ()
    ours = [at for at, key in reserved.items() if key not in paths]
    own = {id_position(body, {}, options), *ours}
    fields: dict[str, Any] = {}
    for at, header in enumerate(body.header):
        if not header or at in own:
            continue
        cells = [clean(_as_meant(row[at], options)) for _, row in body.rows]
        with errors_at(body.place):
            spec = _column([cell for cell in cells if _says_something(cell, options)], header, options)
        is_path = _PATH.fullmatch(header) and not any(header.startswith((f"{h}.", f"{h}[]")) for h in body.header)
        *outer, name = header.split(".") if is_path else [header]
        holder = fields
        for step in outer:
            kind = "list[record]" if step.endswith("[]") else "record"
            holder = holder.setdefault(step.removesuffix("[]"), {"type": kind, "fields": {}})["fields"]
        holder[name] = spec
    return fields, tuple(body.header[at] for at in ours)


def _as_meant(cell: Any, options: Options) -> Any:
    """A cell's value, or its text if its format makes it a code by adding zeros, a prefix or dashes."""
    if not isinstance(cell, Formatted):
        return cell
    text = (cell.show() or "") if type(cell.value) is int else ""
    is_amount = _FIELDS["number"].parse(text, options) or _WITH_UNIT.fullmatch(text)
    return text if re.match(r"0\d", text) or (re.search(r"\d", text) and not is_amount) else cell.value


def _says_something(cell: Any, options: Options) -> bool:
    if is_empty(cell) or isinstance(cell, BrokenCell) or options.marks_unlabelled(cell):
        return False
    return not options.means_null(cell) and not (isinstance(cell, str) and is_error_value(cell))


def _column(cells: list[Any], header: str, options: Options) -> Any:
    structures = [parse_structure(cell) if isinstance(cell, str) else cell for cell in cells]
    if all(isinstance(structure, list | dict) for structure in structures):
        return _Inferrer(options).field(structures, header, 1)
    if all(isinstance(cell, dt.timedelta) for cell in cells):
        return "duration"
    texts = {str(cell_text(cell)) for cell in cells}
    if (separator := options.list_separator) and any(separator in text for text in texts):
        items = {item.strip() for text in texts for item in text.split(separator)} - {""}
        return f"list[{_written_kind(items, options)}]"
    return _written_kind(texts, options)


def _written_kind(texts: set[str], options: Options) -> str:
    def all_read(kind: str) -> bool:
        return all(_FIELDS[kind].parse(text, options) for text in texts)

    if set(map(fold, texts)) <= _BOOLEAN_WORDS:
        return "boolean"
    if all_read("number"):
        return "text" if any(_CODE.fullmatch(text) and not re.search(r"[.,]", text) for text in texts) else "number"
    if all_read("datetime"):
        moments = (moment for text in texts for moment in _FIELDS["datetime"].parse(text, options).values())
        return "date" if all(moment.endswith("T00:00:00") for moment in moments) else "datetime"
    return "time" if all_read("time") else "text"
