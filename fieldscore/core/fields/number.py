"""Numbers."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, ClassVar

from ..base.options import Options
from ..base.wording import show
from ..matching.matcher import Matcher
from ..matching.numbers import CloseNumbers, Number, as_number
from ..matching.options import PRECISION, checked
from ..matching.rules import Rules
from .field import Readings, Scalar
from .mentions.searchable import Searchable, Span
from .parse_numbers import number_readings, usual_number

DECIMAL = "decimal"
_PLAIN = re.compile(r"[+-]?(?:[0-9]{1,100}(?:\.[0-9]{0,100})?|\.[0-9]{1,100})(?:[eE][+-]?[0-9]{1,3})?")


class Quantity(Scalar):
    """The base of numbers and durations. With the option `format`, text in that format is well formed too."""

    option_names: ClassVar[tuple[str, ...]] = (*PRECISION, "format")
    convention = "decimal"
    text_format: ClassVar[str]

    def __init__(self, path: str, description: str = "", options: Mapping[str, Any] | None = None) -> None:
        super().__init__(path, description, options)
        self.options = checked(self.options, f"field {show(path)}", PRECISION)
        self.takes_text = "format" in self.options
        if self.takes_text and not (isinstance(given := self.options["format"], str) and given == self.text_format):
            raise self.error(f"has the format {show(given)}. Write {show(self.text_format)}, or remove it.")

    def new_matcher(self, rules: Rules) -> Matcher:
        return CloseNumbers(rules, *map(self.options.get, PRECISION))

    def assumed_convention(self, options: Options) -> str:
        """The user's decimal mark, or else the point, as in JSON."""
        return options.decimal or "."

    def spans_of_read(self, value: Number, document: Searchable) -> list[Span]:
        from .mentions.amounts import numbers, page_numbers  # Slow to compile, and most runs never search.

        key = value if isinstance(value, int) else float(value)
        spans = document.scanned(numbers).get(key, [])
        return sorted(spans + document.scanned(page_numbers).get(key, [])) if "page" in self.path.lower() else spans

    def spelling(self, value: Any) -> str:
        decimals = self.options.get("decimals")
        is_rounded = decimals is not None and 0 < decimals < 20 and type(value) in (int, float) and abs(value) < 1e18
        return f"{value:.{decimals}f}" if is_rounded else super().spelling(value)

    def value_schema(self) -> dict[str, Any]:
        return {"type": "number"}


class NumberField(Quantity):
    """A number. With `format: decimal`, as for pydantic's `Decimal`, `"12.50"` is well formed but `"$12.50"` is not."""

    type = "number"
    other_names = ("integer", "int", "float")
    json_names = ("number", "integer")
    text_format = DECIMAL
    plain_type = int
    may_hold_commas = True

    def __init__(self, path: str, description: str = "", options: Mapping[str, Any] | None = None) -> None:
        super().__init__(path, description, options)
        self.expected_as_text = 'a number such as 12.5 or "12.50"' if self.takes_text else "a finite number"
        self.expected = self.expected_as_text if self.takes_text else f"{self.expected_as_text}, without quotes"

    def read(self, value: Any) -> Number | None:
        is_quoted = self.takes_text and isinstance(value, str) and _PLAIN.fullmatch(value)
        return as_number(Decimal(value) if is_quoted else value)

    def parse(self, text: str, options: Options) -> Readings:
        return number_readings(text)

    def coerce(self, answer: Any, options: Options) -> Any:
        """The number that an answer means. The commonest form is read at once, under the point alone."""
        has_options = self.takes_text or options.decimal == "," or options.null_words or self.options.get("null_words")
        number = usual_number(answer) if type(answer) is str and not has_options else None
        return super().coerce(answer, options) if number is None else number

    def remark(self, text: str, *, is_gold: bool) -> str | None:
        return "has percentages, which were read as they show: 15% is 15, not 0.15." if "%" in text else None
