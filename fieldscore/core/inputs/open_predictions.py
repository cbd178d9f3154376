"""Whatever holds predictions in memory, as records."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..base.errors import PREDICTIONS, InputError, reading
from ..base.located import Located
from ..base.options import Options
from ..base.wording import show
from ..fields.containers import RecordField
from ..fields.schema import Schema
from ..labels.case import Case
from ..matching.applying import Matching
from .answer_path import taken_at
from .answered_paths import answered_paths
from .conventions import GoldConventions
from .joining import with_ids_from_answers
from .sheets.records import header_or_replies, prediction_records
from .sheets.workbook import Workbook
from .sources import shaped, with_id_from


class PredictionSource:
    """Predictions in any shape. How they are read depends on the schema, which may in turn depend on them."""

    def __init__(self, predictions: Any, options: Options) -> None:
        self._given, self._options = predictions, options

    @reading(PREDICTIONS)
    def answered(self, keys: list[str]) -> set[str]:
        """The paths that some prediction answers, were `keys` the fields."""
        names = [key for key in keys if key != "id"]
        source = shaped(self._given, "predictions", dict.fromkeys(names))
        if isinstance(source, Workbook):
            header, source = header_or_replies(source, names, self._options)
            return answered_paths(source, names, header)
        self._given = replace(source, rows=list(source))  # It may be a stream, and will be read again.
        return answered_paths(self._at(self._given), names)

    def _at(self, records: Located) -> Located:
        return records if self._options.at is None else taken_at(self._options.at, records)

    def open(
        self, schema: Schema | None, cases: Callable[[], list[Case]], gold: GoldConventions
    ) -> tuple[Located, bool]:
        """The records, and whether they were a sheet's. `cases` is called only if their own schemas must read it."""
        declared, options = schema.fields if schema else {}, self._options
        source, column = shaped(self._given, "predictions", declared), options.id_column
        if isinstance(source, Workbook):
            root = Matching(options).on(schema).root if schema else None
            records = prediction_records(source, lambda: root or _all_fields(cases()), options, gold)
        else:
            records = source if column is None else with_id_from(column, source, declared)
        records = self._at(records)
        if column is not None:
            records = with_ids_from_answers(records, column, declared)
        return records, isinstance(source, Workbook)


def _all_fields(cases: list[Case]) -> RecordField:
    """One column serves a name in every case, so the name must have one type."""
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
