"""`gold_at`: gold that is nested inside each reference."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from ..base.errors import Advice, InputError, errors_at
from ..base.keyed import ROWS, Keyed
from ..base.located import ABOUT_THE_CASE, Located, about_the_case, as_object
from ..base.options import Options
from ..base.paths import ABSENT, follow, opened, steps_of
from ..base.values import spelling, to_json_type
from ..base.wording import listed, show
from ..fields.containers import RecordField
from ..labels.gold_reader import OF_ONE_ROW
from ..replies.annotations import tool_of
from .answer_path import path_to
from .sheets.workbook import Workbook


def gold_taken_at(
    path: str, source: Located | Workbook, declared: Collection[str], options: Options, needs_gold: bool
) -> Located:
    """The references with the value at `path` as their gold. Of the rest, only what describes the case is kept."""
    steps, column = steps_of(path), spelling(options.id_column or "")

    def taken(place: str, given: Any) -> Any:
        if isinstance(given, Keyed):
            return Keyed(given.id, taken(place, given.record))
        with errors_at(place):
            outer = as_object(given, "a case")
            gold = opened(outer[path] if path in outer else follow(outer, steps))
            about = about_the_case(outer, steps[:1])
            if gold is ABSENT or gold is None:
                if not needs_gold:
                    return about | _ids(outer, column)
                problem = f"this has no gold at {show(path)}. Its keys are {listed(outer)}. "
                raise InputError(problem, Advice("Label it, or correct {gold_at}."))
            gold = {ROWS: gold} if isinstance(gold, list) else as_object(gold, f"the gold at {show(path)}")
        # With no schema to say otherwise, a `state` among the gold is a field.
        inner = about_the_case(gold, declared or ABOUT_THE_CASE)
        ids = _ids(gold, column) | _ids(outer, column)
        gold = {key: each for key, each in gold.items() if key in declared or not (key in inner or key in ids)}
        return inner | about | ids | (gold if "gold" in declared or tool_of(gold, declared) else {"gold": gold})

    records = _rows(source, [path, steps[0]], options) if isinstance(source, Workbook) else source
    return replace(records, rows=((place, taken(place, each)) for place, each in records))


def _ids(record: dict[Any, Any], column: str) -> dict[Any, Any]:
    return {key: each for key, each in record.items() if column and spelling(str(key)) == column}


def _rows(book: Workbook, names: list[str], options: Options) -> Located:
    from .sheets.headers import find_body  # A run without sheets starts sooner.

    body = find_body(book, names, options, is_gold=True)
    return Located(book.name, [(place, dict(zip(body.header, row, strict=False))) for place, row in body.rows])


def check_not_wrapped(reference: Any, root: RecordField) -> None:
    """Refuse gold that has none of the schema's fields at its top, but has some further in."""
    if type(reference) is not dict or not root.names.isdisjoint(reference) or root.others:
        return
    gold = to_json_type(reference.get("gold", reference))
    if not isinstance(gold, dict) or not root.names.isdisjoint(root.aliases.named(gold, {})):
        return
    others = {key: each for key, each in gold.items() if key not in (*ABOUT_THE_CASE, "prediction")}
    if path := path_to(root.names, {"gold": others} if "gold" in reference else others):
        remedy = Advice('To read them from "{}", {add gold_at:{}}.', path)
        is_table = steps_of(path.removeprefix("gold."))[0] == ROWS  # The path would lead to its first row alone.
        raise InputError("this gold has none of the schema's fields at its top. ", OF_ONE_ROW if is_table else remedy)
