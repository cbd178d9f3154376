"""`coerce`: reading answers as people write each type, before they are judged. Each leaf knows how to read its own."""

from functools import lru_cache
from typing import Any

from ..base.options import Options
from ..fields.containers import RecordField
from ..fields.field import Field, settled
from ..fields.parse_numbers import number_readings
from .table import Answers, NotARecord

_RECORDS_KEPT, _TEXTS_KEPT = 256, 50_000


class _Texts(dict[str, Any]):
    """A cache of what each text means in one field, since long tables repeat their texts."""

    def __init__(self, field: Field, options: Options) -> None:
        self.field, self.options = field, options

    def __missing__(self, text: str) -> Any:
        value = text if self.field.record else self.field.coerce(text, self.options)
        if len(self) < _TEXTS_KEPT and not self.field.item:
            self[text] = value
        return value

    def read(self, value: Any) -> Any:
        if isinstance(value, NotARecord):
            return None if self.options.means_null(value.given) else value
        return value if self.field.record else self.field.coerce(value, self.options)


class Coercion:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._columns = lru_cache(_RECORDS_KEPT)(lambda record: [_Texts(leaf, options) for leaf in record.leaves])

    def of_columns(self, record: RecordField, columns: list[list[Any]]) -> list[list[Any]]:
        """Coerce the values of a table that has a column for each of the record's leaves."""
        return [
            [texts[value] if type(value) is str else value if value is None else texts.read(value) for value in column]
            for column, texts in zip(columns, self._columns(record), strict=True)
        ]

    def apply(self, record: RecordField, answers: Answers) -> None:
        """Coerce the answers of a case or of one line item, in place."""
        answers.values = [
            texts[value] if type(value) is str else value if value is None else texts.read(value)
            for value, texts in zip(answers.values, self._columns(record), strict=True)
        ]
        if any(answers.confidences) or any(answers.p_nulls):
            answers.confidences = list(map(self._probability, answers.confidences))
            answers.p_nulls = list(map(self._probability, answers.p_nulls))

    def _probability(self, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        number = settled(number_readings(given), ".")
        if number is None:
            return None if self._options.means_null(given) else given
        return number / 100 if "%" in given else number
