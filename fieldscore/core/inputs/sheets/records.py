"""A sheet's rows as references or predictions."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...answers.predictions import PredictionRecord
from ...base.errors import Advice, InputError, errors_at, noting_warnings, warn
from ...base.located import ABOUT_THE_CASE, Located, as_object
from ...base.options import Options
from ...base.values import cell_text, spelling
from ...base.wording import listed, show
from ...fields.containers import RecordField
from ...fields.envelopes import SCORES, unwrap
from ...fields.field import UNLABELLED, Scalar
from ...fields.number import NumberField
from ...fields.schema import Schema
from ...replies.reasons import is_error
from ...replies.vendors import NAMES_FOR_A_REPLY
from ..conventions import GoldConventions
from .cells import ColumnReader, clean, native
from .excel_values import is_error_value
from .headers import Body, Column, columns_of, find_body
from .workbook import BrokenCell, Formatted, Workbook, is_empty, layout_of, stored

_WHOLE_FLOAT = re.compile(r"\d+\.0")
_FIRST_WORD = re.compile(r"[^\W_]+")
_WHOLE_PREDICTIONS = ("prediction", "choices", *NAMES_FOR_A_REPLY)


def gold_body(book: Workbook, schema: Schema | None, options: Options) -> Body:
    if schema is None:
        return find_body(book, None, options, is_gold=True)
    names = ["gold", options.id_column or "id", *(column.name for column in columns_of(schema.root))]
    return find_body(book, names, options, is_gold=True)


def holds_whole_cases(body: Body, schema: Schema | None) -> bool:
    """Whether the sheet has all its gold in one column of JSON, as the dataset's rows do."""
    if schema is not None and "gold" in schema.fields:
        return False
    at = body.find("gold")
    cells = [] if at is None else [row[at] for _, row in body.rows if not is_empty(row[at])]
    return bool(cells) and (isinstance(cells[0], dict) or str(cells[0]).lstrip().startswith("{"))


def whole_records(body: Body, name: str, options: Options) -> Located:
    keys = [header.lower() for header in body.header]
    rows = []
    for (place, cells), own_id in zip(body.rows, _ids(body, id_position(body, {}, options)), strict=True):
        record = {key: None if is_empty(cell) else stored(cell) for key, cell in zip(keys, cells, strict=True)}
        rows.append((place, record | {"id": own_id}))
    return Located(name, rows)


def gold_records(body: Body, name: str, schema: Schema, options: Options, conventions: GoldConventions) -> Located:
    """A sheet's rows as references. Columns other than fields, the id, `family`, `state` and `tags` become tags."""
    found = body.match(list(columns_of(schema.root)))
    body.check_covers(schema.root, found)
    id_at = id_position(body, found, options)
    about = {at: key for key in ABOUT_THE_CASE if (at := body.find(key, found)) is not None}
    tagged = _others(body, {*found, *about, id_at})
    values = {at: _read(body, at, column, options, conventions, is_gold=True) for at, column in found.items()}
    rows = []
    for own_id, (first, *_), gold in _cases(body, found, values, id_at):
        place, cells = body.rows[first]
        case = {key: _label(cells[at]) for at, key in about.items()}
        tags = {header: label for at, header in tagged.items() if (label := _label(cells[at])) is not None}
        if str(own := case.get("tags") or "").startswith("{"):
            with errors_at(place):
                tags = as_object(own, '"tags"') | tags
        elif own is not None and own != "":
            tags["tags"] = own
        rows.append((place, _reference(case | {"id": own_id, "tags": tags}, gold, schema)))
    return Located(name, rows)


def _reference(about: dict[str, Any], gold: dict[str, Any], schema: Schema) -> dict[str, Any]:
    if "gold" not in schema.fields:
        return about | {"gold": gold}
    return {key: value for key, value in about.items() if key not in schema.fields} | gold


def prediction_records(
    book: Workbook, root: Callable[[], RecordField], options: Options, gold: GoldConventions
) -> Located:
    """A sheet's rows as predictions: whole replies in a column `prediction`, or else a column for each field."""
    own_names = [options.id_column or "id", "custom_id", *_WHOLE_PREDICTIONS]
    try:
        record = root()
    except InputError:  # Cases whose fields disagree can still be answered by whole replies.
        if (body := find_body(book, own_names, options, is_gold=False)).find("prediction") is None:
            raise
        return whole_records(body, book.name, options)
    columns = list(columns_of(record))
    sources = [column.field.options["from"] for column in columns if "from" in column.field.options]
    body = find_body(book, [*own_names, *sources, *(column.name for column in columns)], options, is_gold=False)
    body = replace(body, header=[_under_fields_name(header, record) for header in body.header])
    if sources:
        body, columns = _following_from(body, columns)
    found = body.match([*columns, *(replace(each, part=part) for each in columns for part in SCORES)])
    if body.find("prediction", found) is not None or (
        not found and any(header.lower() in _WHOLE_PREDICTIONS for header in body.header)
    ):
        return whole_records(body, book.name, options)
    body.check_covers(record, found)
    id_at, error_at = id_position(body, found, options), body.find("error", found)
    others = _others(body, {*found, id_at, error_at})
    values = {
        at: [native(column.field, row[at]) for _, row in body.rows]
        if book.is_typed
        else _read(body, at, column, options, gold, is_gold=False)
        for at, column in found.items()
    }
    rows = []
    for own_id, own_rows, answers in _cases(body, found, values, id_at):
        place, cells = body.rows[own_rows[0]]
        extras = {header: stored(cells[at]) for at, header in others.items() if not is_empty(cells[at])}
        errors = [] if error_at is None else [_label(body.rows[row][1][error_at]) for row in own_rows]
        error = next(filter(is_error, errors), None)
        # A row whose fields are all empty has answered null, whatever its other columns hold.
        answered = None if error else answers and extras | answers
        rows.append((place, PredictionRecord(extras, id=own_id, prediction=answered, error=error)))
    return Located(book.name, rows)


def _under_fields_name(header: str, record: RecordField) -> str:
    """The header with an alias at its start replaced by the field's name. A suffix like `_confidence` stays."""
    key = _FIRST_WORD.match(header)
    name = key and record.aliases.field_for(key[0], loosely=False)
    return name + header[key.end() :] if key and name else header


def _following_from(body: Body, columns: list[Column]) -> tuple[Body, list[Column]]:
    """The body and columns, with the column that a field's `from` names read as that field."""
    sources = {
        each: each.field.options["from"] for each in columns if each.field.scalar and "from" in each.field.options
    }
    taken = {at: column for column, source in sources.items() if (at := body.find(source)) is not None}
    names = {spelling(column.name) for column in taken.values()}
    header = [
        taken[at].name if at in taken else "" if spelling(own) in names else own for at, own in enumerate(body.header)
    ]
    moved = {column: replace(column, keys=(*column.keys[:-1], sources[column])) for column in taken.values()}
    return replace(body, header=header), [moved.get(column, column) for column in columns]


def header_or_replies(book: Workbook, names: list[str], options: Options) -> tuple[list[str], Located]:
    """A sheet's header if it has a column for each field, or else its whole replies. It needs no schema."""
    with noting_warnings({}, silently=True):  # The full reading will give them.
        body = find_body(book, [*names, options.id_column or "id", *_WHOLE_PREDICTIONS], options, is_gold=False)
    if any(body.find(name) is not None for name in _WHOLE_PREDICTIONS if name not in names):
        return [], whole_records(body, book.name, options)
    return body.header, Located(book.name, [])


def id_position(body: Body, found: dict[int, Column], options: Options) -> int | None:
    """The position of the ids. The column that `id_column` names may also be a field, but one called `id` may not."""
    if options.id_column is not None and (at := body.find(options.id_column)) is not None:
        return at
    return next((at for name in ("custom_id", "id") if (at := body.find(name, found)) is not None), None)


def check_id_column(body: Body, options: Options) -> None:
    """Refuse an `id_column` that the gold lacks. If the gold has an `id`, the option is for the predictions."""
    if options.id_column is not None and id_position(body, {}, options) is None:
        problem = Advice("there is no column {} for {id_column}. ", show(options.id_column))
        raise InputError(problem, f"The columns are {listed(filter(None, body.header))}.", at=body.place)


def _others(body: Body, taken: set[int | None]) -> dict[int, str]:
    positions: dict[str, int] = {}
    for at, header in enumerate(body.header):
        if header and at not in taken:
            positions[f"{header}_{at + 1}" if header in positions else header] = at
    return {at: name for name, at in positions.items()}


def _label(cell: Any) -> Any:
    """A cell as an id or tag, the same whether a workbook stored it as a number or a CSV file as text."""
    if is_empty(cell) or isinstance(cell, BrokenCell):
        return None
    if isinstance(cell, Formatted):
        cell = cell.value if isinstance(cell.value, dt.date | dt.time) else cell.show() or cell.value
    return cell if isinstance(cell, bool) else cell_text(clean(cell))


def _ids(body: Body, at: int | None) -> list[Any]:
    if at is None:
        return [None] * len(body.rows)
    for place, row in body.rows:
        if isinstance(cell := row[at], BrokenCell) or (isinstance(cell, str) and is_error_value(cell)):
            problem = cell.problem if isinstance(cell, BrokenCell) else f"has the error {cell}. Correct the cell."
            raise InputError(f"the column {show(body.header[at])} {problem}", at=place)
    ids = [_label(row[at]) for _, row in body.rows]
    # pandas saves whole numbers as 1001.0 once their column has had a gap.
    if all(isinstance(each, str) and _WHOLE_FLOAT.fullmatch(each) for each in ids if each is not None):
        return [each and each.removesuffix(".0") for each in ids]
    return ids


def _are_floated_codes(cells: list[tuple[str, Any]]) -> bool:
    """Whether pandas saved a column of codes with a gap as floats. Short ones, such as 2.0, may be versions."""
    filled = [cell for _, cell in cells if not is_empty(cell)]
    return (
        0 < len(filled) < len(cells)
        and all(isinstance(cell, str) and _WHOLE_FLOAT.fullmatch(cell) for cell in filled)
        and max(map(len, filled)) >= len("100.0")
    )


def _read(body: Body, at: int, column: Column, options: Options, gold: GoldConventions, *, is_gold: bool) -> list[Any]:
    cells = [(place, row[at]) for place, row in body.rows]
    if column.part == "value":
        is_text = column.field.scalar and column.field.scalar.takes_cells_as_shown
        if is_text and not body.is_typed and _are_floated_codes(cells):
            cells = [(place, cell and cell.removesuffix(".0")) for place, cell in cells]
            warn(f"field {show(column.name)} has codes such as 417.0, which were read as 417.", at=body.place)
        return ColumnReader(column.field, options, is_gold=is_gold, gold=gold, is_typed=body.is_typed).read(cells)
    cells = [(place, stored(cell)) for place, cell in cells]
    field: Scalar = NumberField(column.name)
    percent = [isinstance(cell, str) and cell.strip().endswith("%") for _, cell in cells]
    bare = [(place, cell.strip()[:-1] if cut else cell) for (place, cell), cut in zip(cells, percent, strict=True)]
    # No probability is in the thousands, so the mark in 1.000 is a decimal one.
    bare = [(place, cell.replace(",", ".") if isinstance(cell, str) else cell) for place, cell in bare]
    numbers = ColumnReader(field, replace(options, decimal="."), is_gold=False).read(bare)
    return [n / 100 if cut and isinstance(n, int | float) else n for n, cut in zip(numbers, percent, strict=True)]


def _cases(
    body: Body, found: dict[int, Column], values: dict[int, list[Any]], id_at: int | None
) -> list[tuple[Any, list[int], dict[str, Any]]]:
    """Each case's id, rows and fields. Where line items have columns, a case has a row for each item."""
    lists = {column.lines: Column(column.field, column.lines) for column in found.values() if column.lines}
    if lists and id_at is None:
        raise InputError(
            "rows that are line items need a column that names their case. Add one called id.", at=body.place
        )
    if id_at is None and body.gap:
        raise InputError(
            "this row is empty, and with no ids the rows are joined by position. "
            "If it is a case whose fields are all null, add a column called id. If not, delete it.",
            at=body.gap,
        )
    cases = []
    for own_id, rows in _groups(body, id_at, spans_rows=bool(lists)):
        given = [(column, _agreed(body, column, values[at], rows)) for at, column in found.items() if not column.lines]
        for lines, whole in lists.items():
            own = {at: each for at, each in found.items() if each.lines == lines}
            starts = [row for row in rows if row == rows[0] or not _continues_item(body.rows[row][1], own)]
            items = [[(each, values[at][row]) for at, each in own.items()] for row in starts]
            written = [value for item in items for _, value in item if value is not None]
            unlabelled = bool(written) and all(value is UNLABELLED for value in written)
            given.append((whole, UNLABELLED if unlabelled else list(map(_nest, items))))
        cases.append((own_id, rows, _nest(given)))
    return cases


def _continues_item(cells: Any, columns: dict[int, Column]) -> bool:
    """Whether a row only continues the line item above it, through merged cells."""
    merged = layout_of(cells).from_above
    return bool(merged) and all(at in merged or is_empty(cells[at]) for at in columns)


def _groups(body: Body, id_at: int | None, spans_rows: bool) -> list[tuple[Any, list[int]]]:
    groups: list[tuple[Any, list[int]]] = []
    rows_of: dict[str, list[int]] = {}
    last: list[int] | None = None
    for at, own_id in enumerate(_ids(body, id_at)):
        place, cells = body.rows[at]
        if own_id is None and id_at is not None:
            if all(map(is_empty, cells)):
                continue
            if not spans_rows or last is None:
                raise InputError(f"this row has no {body.header[id_at]}. Give it one, or remove the row.", at=place)
        elif spans_rows and str(own_id) in rows_of:
            last = rows_of[str(own_id)]
        else:
            last = rows_of[str(own_id)] = []
            groups.append((own_id, last))
        last.append(at)
    return groups


def _agreed(body: Body, column: Column, values: list[Any], rows: list[int]) -> Any:
    filled = [row for row in rows if values[row] is not None]
    for row in filled[1:]:
        if values[row] != values[filled[0]]:
            raise InputError(
                f"field {show(column.name)} differs from {body.rows[filled[0]][0]}, which is the "
                "same case. Write it once, or the same on each row.",
                at=body.rows[row][0],
            )
    return values[filled[0]] if filled else None


def _holder(fields: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    for key in keys[:-1]:
        fields = fields.setdefault(key, {})
    return fields


def _nest(given: list[tuple[Column, Any]]) -> dict[str, Any]:
    """Nest the columns' values into one object, and then add their confidences, innermost first."""
    fields: dict[str, Any] = {}
    for column, value in sorted(given, key=lambda pair: (pair[0].part != "value", -len(pair[0].keys))):
        if value is None:
            continue
        holder, key = _holder(fields, column.keys), column.keys[-1]
        if column.part != "value":
            held = holder.get(key)
            if not (isinstance(held, dict) and (unwrap(held)[1] or column.field.own_record)):
                held = {"value": held}
            value = held | {column.part: value}
        holder[key] = value
    return fields
