"""Whatever holds predictions in memory, as records."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ..answers.predictions import as_record, read_prediction
from ..base.errors import PREDICTIONS, InputError, reading
from ..base.limits import MAX_SCHEMA_DEPTH
from ..base.located import Located
from ..base.options import Options
from ..base.values import spelling, to_json_type
from ..base.wording import show
from ..fields.aliases import Aliases
from ..fields.containers import RecordField
from ..fields.schema import Schema
from ..labels.case import Case
from ..matching.matching_file import Matching
from .answer_path import taken_at
from .conventions import GoldConventions
from .joining import with_ids_from_answers
from .sheets.workbook import Workbook
from .sources import shaped, with_id_from


class PredictionSource:
    """Predictions in any shape. How they are read depends on the schema, which may in turn depend on them."""

    def __init__(self, predictions: Any, options: Options) -> None:
        self._given, self._options = predictions, options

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

            root = Matching(options).on(schema).root if schema else None
            records = prediction_records(source, lambda: root or _all_fields(cases()), options, gold)
        else:
            records = source if column is None else with_id_from(column, source, declared)
        records = self._at(records)
        if column is not None:
            records = with_ids_from_answers(records, column, declared)
        return records, isinstance(source, Workbook)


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
