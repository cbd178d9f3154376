"""Whatever holds predictions in memory, as records."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ..answers.predictions import as_record, read_prediction
from ..base.errors import PREDICTIONS, Advice, InputError, noting_warnings, reading
from ..base.limits import MAX_SCHEMA_DEPTH
from ..base.located import Located
from ..base.options import Options
from ..base.values import spelling, to_json_type
from ..base.wording import listed, show
from ..fields.aliases import Aliases
from ..fields.containers import RecordField
from ..fields.schema import Schema
from ..labels.case import Case
from ..matching.matching_file import Matching
from .answer_path import taken_at
from .conventions import GoldConventions
from .joining import with_ids_from_answers
from .sheets.workbook import Workbook
from .sources import Keys, shaped, with_id_from


class PredictionSource:
    """Predictions in any shape. How they are read depends on the schema, which may in turn depend on them."""

    def __init__(self, predictions: Any, options: Options) -> None:
        self._given, self._options = predictions, options
        self._keys: Keys = {}
        self._book: Workbook | None = None

    @reading(PREDICTIONS)
    def answered(self, keys: list[str]) -> set[str]:
        """The paths that some prediction answers, assuming that `keys` are the fields."""
        names = [key for key in keys if key != "id"]
        source = shaped(self._given, "predictions", dict.fromkeys(names))
        if isinstance(source, Workbook):
            from .sheets.records import header_or_replies  # A run without sheets starts sooner.

            header, source = header_or_replies(source, names, self._options)
            return _answered_paths(source, names, header)
        self._given = replace(source, rows=list(source))  # It may be a stream, and will be read again.
        return _answered_paths(self._at(self._given), names)

    def _at(self, records: Located) -> Located:
        return records if self._options.at is None else taken_at(self._options.at, records)

    def open(
        self, schema: Schema | None, cases: Callable[[], list[Case]], gold: GoldConventions
    ) -> tuple[Located, bool]:
        """The records, and whether they were a sheet's. `cases` is called only if their own schemas must read it."""
        declared, options = schema.fields if schema else {}, self._options
        source, column = shaped(self._given, "predictions", declared), options.id_column
        if isinstance(source, Workbook):
            from .sheets.records import prediction_records

            self._book = source
            root = Matching(options).on(schema).root if schema else None
            records = prediction_records(source, lambda: root or _all_fields(cases()), options, gold)
        else:
            records = source if column is None else with_id_from(column, source, declared, self._keys)
        records = self._at(records)
        if column is not None:
            records = with_ids_from_answers(records, column, declared, self._keys)
        return records, isinstance(source, Workbook)

    def check_id_column(self, gold_keys: Keys) -> None:
        """Refuse an `id_column` that neither side has. It is known only once both have been read."""
        column = self._options.id_column
        if column is None or _has_key(gold_keys | self._keys, column):
            return
        if self._book is not None:
            from .sheets.headers import find_body

            with noting_warnings({}, silently=True):
                if find_body(self._book, [column], self._options, is_gold=False).find(column) is not None:
                    return
        problem = Advice("Neither the gold nor the predictions have a column or key {} for {id_column}. ", show(column))
        remedy = f"The gold has {listed(filter(None, gold_keys))}. Name the one with the ids, or leave the option out."
        raise InputError(problem, remedy, about="id_column")


def _has_key(keys: Keys, name: str) -> bool:
    return spelling(name) in {spelling(str(key)) for key in keys}


def _answered_paths(predictions: Located, names: list[str], header: Iterable[str] = ()) -> set[str]:
    """Every path that a column or some prediction's answers have, as `spelling` gives it."""
    paths = set(header)

    def collect(given: Any, path: str = "", depth: int = 0) -> None:
        given = to_json_type(given) if depth <= MAX_SCHEMA_DEPTH else None
        for key, member in given.items() if isinstance(given, dict) else ():
            paths.add(f"{path}.{key}")
            collect(member, f"{path}.{key}", depth + 1)
        for item in given if isinstance(given, list) else ():
            collect(item, path, depth + 1)

    declared = Aliases(names)
    for place, given in predictions:
        collect(read_prediction(as_record(given, place, declared), declared, place).answers)
    return set(map(spelling, paths))


def _all_fields(cases: list[Case]) -> RecordField:
    """The fields of all cases together. A name must have one type, since one column holds it for every case."""
    fields: dict[str, Any] = {}
    for case in {case.schema: case for case in cases}.values():
        for name, field in case.schema.fields.items():
            if fields.setdefault(name, field).definition() != field.definition():
                raise InputError(
                    f"field {show(name)} is declared otherwise in another case, so one column cannot "
                    'hold both. Give the predictions as JSON, or in a column named "prediction".',
                    at=case.place,
                )
    return RecordField("", "", fields)
