"""Dates, times and datetimes, in ISO 8601."""

import datetime as dt
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar

from ..base.errors import Advice
from ..base.options import DATE_ORDERS, Options
from ..base.values import cell_text
from ..base.wording import show
from ..matching.dates import SameMoment
from ..matching.matcher import Matcher
from ..matching.rules import Rules
from .field import Readings, Scalar, Use
from .mentions.searchable import Searchable, Span
from .parse_dates import datetime_readings, has_other_calendar
from .parse_times import is_offset, read_time

# `fromisoformat` takes a week for a day, 18.37 for 18:00 and any character for the T. These shapes pin it.
_DATE = r"\d{4}(?:-\d\d-\d\d|\d{4}|-W\d\d-\d|W\d\d\d)"
_TIME = r"(?!24)\d\d(?::?\d\d(?P<seconds>:?\d\d(?:[.,:]\d+)?)?)?(?: ?(?:Z|[+-]\d\d(?::?\d\d)?))?"
# JSON Schema's `time` and `date-time` demand a UTC offset, and a time with one never equals a gold time without.
_DECODED_TIME = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6})?)?(Z|[+-][0-2][0-9]:[0-5][0-9])?"
_DECODED_DATE = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_SHORT_DATE = re.compile(r"\d\d[-/.](?:\d\d?|[^\W\d]+)[-/.]\d\d?(?!\d)")
_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")


class _Temporal(Scalar):
    kind: ClassVar[Any]
    objects: ClassVar[Any] = dt.date  # The class of the Python objects that it tries to read.
    decoded_as: ClassVar[str | None] = None  # The pattern for a model's reply, where JSON Schema's format will not do.
    shape: ClassVar[re.Pattern[str]]
    usual_shape: ClassVar[re.Pattern[str]]  # What `isoformat` gives for nearly all values, so it needs no rewriting.

    def __init__(self, path: str, description: str = "", options: Mapping[str, Any] | None = None) -> None:
        super().__init__(path, description, options)
        self._from_iso, self._is_usual = self.kind.fromisoformat, self.usual_shape.fullmatch

    def read(self, value: Any) -> str | None:
        try:
            if not isinstance(value, str):
                # pandas' NaT is a datetime that equals nothing, and its timestamps write nanoseconds.
                is_own = isinstance(value, self.objects) and value == value
                return self._from_iso(value.isoformat()).isoformat() if is_own else None
            parsed = self._from_iso(value)
        except ValueError:
            return None
        if self._is_usual(value):
            return value
        if not (found := self.shape.fullmatch(value)):
            return None
        if getattr(parsed, "tzinfo", None):
            time = parsed.timetz() if isinstance(parsed, dt.datetime) else parsed
            if not is_offset(time, could_be_range=not (found["seconds"] or "T" in value)):
                return None
        return parsed.isoformat()

    def read_answer(self, answer: Any, rules: Rules) -> str | None:
        if (value := self.read(answer)) is None and rules.reads_any_iso and isinstance(answer, str):
            with suppress(ValueError):
                return self._from_iso(answer).isoformat()
        return value

    def new_matcher(self, rules: Rules) -> Matcher:
        return SameMoment()

    def text_of(self, value: Any) -> Any:
        return cell_text(value) if isinstance(value, dt.date) else value

    def value_schema(self) -> dict[str, Any]:
        return {"type": "string", "format": self.json_names[0].removeprefix("string:")}

    def schema_for(self, use: Use) -> dict[str, Any]:
        has_pattern = use is Use.DECODING and self.decoded_as
        return {"type": "string", "pattern": f"^{self.decoded_as}$"} if has_pattern else super().schema_for(use)


class TimeField(_Temporal):
    type = "time"
    json_names = ("string:time",)
    expected = "a time of day, HH:MM or HH:MM:SS"
    asked_as = "time, HH:MM:SS, 24-hour"
    kind = objects = dt.time
    decoded_as = _DECODED_TIME
    shape, usual_shape = re.compile(f"T?{_TIME}"), re.compile(r"(?!24)\d\d:\d\d:\d\d")

    def parse(self, text: str, options: Options) -> Readings:
        value = self.read(text.strip() if ":" in text else None) or self.read(read_time(text))
        return {} if value is None else {"": value}

    def spans_of_read(self, value: str, document: Searchable) -> list[Span]:
        from .mentions.moments import times  # Its patterns are slow to compile, and most runs never search.

        return document.scanned(times).get(dt.time.fromisoformat(value).replace(tzinfo=None), [])


class _Dated(_Temporal):
    convention = "date_order"

    def _from_moment(self, moment: dt.datetime) -> str:
        return moment.isoformat()

    def parse(self, text: str, options: Options) -> Readings:
        return self._parse(text.strip(), options.date_order)

    def _parse(self, text: str, date_order: str | None) -> Readings:
        iso = _ISO_DATETIME.read(text)
        moments = dict.fromkeys(DATE_ORDERS, dt.datetime.fromisoformat(iso)) if iso else datetime_readings(text)
        if len(moments) < len(DATE_ORDERS) or len(set(moments.values())) > 1:
            # 31/02/24 is taken to end in its year, unless the user says that it starts with it.
            year_first = date_order == "ymd" and "ymd" in moments
            moments = {order: moment for order, moment in moments.items() if (order == "ymd") == year_first}
        return {order: self._from_moment(moment) for order, moment in moments.items()}

    def why_unreadable(self, text: str) -> str | None:
        if has_other_calendar(text):
            return f"has {show(text)}, whose year seems to be of another calendar. Write the Gregorian YYYY-MM-DD."
        is_serial = _SERIAL.fullmatch(text)
        return f"has {text}, which is how Excel counts days. Format the column as dates." if is_serial else None

    def doubt_about(self, column: Mapping[str, Readings], options: Options) -> Advice | None:
        """A warning if the years may come first: 24-03-05 and 24-11-30 are more likely in one year than in two."""
        short = {text: found for text, found in column.items() if found and _SHORT_DATE.match(text)}
        year_first = [self._parse(text, "ymd").get("ymd") for text in short]
        years_if_last = {moment[:4] for found in short.values() for moment in found.values()}
        if options.date_order or not all(year_first) or len({str(day)[:4] for day in year_first}) >= len(years_if_last):
            return None
        doubt = "has dates such as {}, whose year may come first. {Add date_order:ymd} if it does, or else dmy or mdy."
        return Advice(doubt, show(next(iter(short))))


class DateField(_Dated):
    type = "date"
    json_names = ("string:date",)
    expected = "a real date, YYYY-MM-DD"
    asked_as = "date, YYYY-MM-DD"
    kind = dt.date
    shape, usual_shape = re.compile(_DATE), re.compile(r"....-..-..")

    def _from_moment(self, moment: dt.datetime) -> str:
        return moment.date().isoformat()

    def spans_of_read(self, value: str, document: Searchable) -> list[Span]:
        from .mentions.moments import date_spans

        return date_spans(document, dt.date.fromisoformat(value))

    def from_table(self, value: Any) -> Any:
        return value.date() if isinstance(value, dt.datetime) and value.time() == dt.time() else value


class DatetimeField(_Dated):
    type = "datetime"
    json_names = ("string:date-time",)
    expected = "a real date and time, YYYY-MM-DDTHH:MM:SS"
    asked_as = "date and time, YYYY-MM-DDTHH:MM:SS"
    kind = dt.datetime
    decoded_as = f"{_DECODED_DATE}T{_DECODED_TIME}"
    shape = re.compile(rf"{_DATE}(?:(?:[Tt]|[ _](?=\d\d:?\d)){_TIME})?")
    usual_shape = re.compile(r"....-..-..T(?!24)\d\d:\d\d:\d\d")

    def spans_of_read(self, value: str, document: Searchable) -> list[Span]:
        from .mentions.moments import moment_spans

        return moment_spans(document, dt.datetime.fromisoformat(value).replace(tzinfo=None))


_ISO_DATETIME = DatetimeField("")
