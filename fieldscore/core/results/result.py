"""The result of scoring: a table of verdicts and the signature that says how it was made."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.errors import InputError, require
from ..base.options import Options
from ..base.rates import read_rate
from ..base.wording import show
from ..judging.evidence import PLACE_KEYS, SLICE_COLUMNS, label, slice_name
from ..judging.table import Table
from ..measures.measure import COUNTS, MEASURES
from .names import UnknownName, meaning_of, resolve

if TYPE_CHECKING:  # The methods import these when they are called, so that scoring starts sooner.
    from ..stats.intervals import Interval
    from ..stats.threshold import Threshold

_BREAKDOWNS = ("by_type", "by_family", "by_source")
_FAMILY_MEASURES = ("exact", "partial", "null_share", "hallucination", "miss", "exact_present", "p_null_auroc")
_FLAT_COLUMNS = ("family", "type", "source")
NUMBER_COLUMNS = dict.fromkeys(("partial", "confidence", "p_null"), "float64")  # Each with its type in pandas.
NUMBER_COLUMNS |= {"exact": "int64", "gold_row": "Int64", "answer_row": "Int64"}


@dataclass(frozen=True)
class Origin:
    """How a result came about, for a reader who did not see it being made."""

    options: Options | None = None
    warnings: tuple[str, ...] = ()
    predictions: str | None = None  # Their file or folder, as it was given.
    paths: tuple[str, ...] = ()  # Every file and folder that it was read from. No output may replace one.


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Scores, and the verdicts behind them. A slice is another Result."""

    _table: Table
    _options: tuple[str, ...] = ()  # What the signature says beside the rules and the gold.
    _origin: Origin = Origin()

    @property
    def warnings(self) -> tuple[str, ...]:
        """What scoring warned of, each once, whether or not Python's filters let it be shown."""
        return self._origin.warnings

    def summary(self, *, flat: bool = False) -> dict[str, Any]:
        """Every measure, JSON-native, with None where one is undefined.

        `flat` gives only numbers, for experiment trackers: the defined measures, overall and for each family, type
        and source.
        """
        if not flat:
            return {key: self[key] for key in (*COUNTS, *MEASURES, *_BREAKDOWNS, "signature")}
        numbers = {name: compute(self._table) for name, compute in (COUNTS | MEASURES).items()}
        for column in _FLAT_COLUMNS:
            for value, table in self._table.split(column).items():
                numbers |= {
                    slice_name(name, column, value): compute(table)
                    for name, compute in (COUNTS | MEASURES).items()
                    if not (compute.averaged_over and compute.better)
                }
        return {name: number for name, number in numbers.items() if number is not None}

    def __getitem__(self, name: str) -> Any:
        """One entry of the summary, or one slice such as `exact_family_cuad`. Only that one is computed."""
        if name == "signature":
            return self.signature
        if name in _BREAKDOWNS:
            return self._breakdown(name.removeprefix("by_"))
        measure, table = resolve(self._table, name)
        return measure(table)

    def __contains__(self, name: object) -> bool:
        try:
            return name == "signature" or name in _BREAKDOWNS or bool(meaning_of(str(name), self._table))
        except UnknownName:
            return False

    def _breakdown(self, column: str) -> dict[str, dict[str, Any]]:
        if column != "family":
            return {value: {"n": n, "exact": share} for value, (n, share) in self._table.tally(column).items()}
        return {
            value: {"n": COUNTS["fields"](table), **{name: MEASURES[name](table) for name in _FAMILY_MEASURES}}
            for value, table in self._table.split(column).items()
        }

    __iter__ = None  # Without this, Python would iterate by indexing with 0, 1, 2.

    def interval(self, name: str, *, level: float = 0.95, seed: int = 0) -> "Interval | None":
        """`(low, high)` for a measure or slice, allowing for fields that fail together. None if it is undefined."""
        return self.intervals([name], level=level, seed=seed)[name]

    def intervals(
        self, names: Iterable[str] | None = None, *, level: float = 0.95, seed: int = 0
    ) -> "dict[str, Interval | None]":
        """What `interval` gives for each name. By default, for every measure."""
        from ..stats.intervals import check_level_and_seed, interval_of

        level = read_rate(level)
        check_level_and_seed(level, seed)
        found = {}
        for name in MEASURES if names is None else [names] if isinstance(names, str) else names:
            measure, table = resolve(self._table, name)
            if measure.name in COUNTS:
                raise InputError(f"{show(name)} is a count, so it has no interval. Ask for a measure, such as exact.")
            found[name] = interval_of(measure, table, float(level))
        return found

    def threshold(self, max_error: float, *, level: float = 0.95, unit: str = "field") -> "Threshold":
        """The lowest confidence that keeps the error among accepted fields to `max_error`, with certainty `level`.

        With `unit="document"` a case is accepted or reviewed whole, and is wrong if any of its fields is.
        """
        from ..stats.threshold import find_threshold

        return find_threshold(self._table, max_error, level, unit)

    @property
    def columns(self) -> tuple[str, ...]:
        """What `by` and `where` can slice by: family, type, field, source, cause and every tag."""
        return (*SLICE_COLUMNS, *self._table.evidence.tags)

    @cached_property
    def signature(self) -> str:
        """The rules and their version, the options, and a fingerprint of the schemas and gold."""
        rules = self._table.rules
        return "|".join(
            (f"rules:{rules.name}", f"version:{rules.version}", *self._options, f"gold:{self._fingerprint}")
        )

    @cached_property
    def _fingerprint(self) -> str:
        return hashlib.sha256(b"".join(sorted(self._table.evidence.digests))).hexdigest()[:16]

    def by(self, column: str) -> dict[str, "Result"]:
        """A slice for each value of a column, sorted as text. Fields with null gold have no `source`."""
        return {value: self._slice(table, column, [value]) for value, table in self._table.split(column).items()}

    def where(self, /, **conditions: Any) -> "Result":
        """The fields that meet every condition: `where(type="date")`, or a list for any of several values."""
        result = self
        for column, wanted in conditions.items():
            values = sorted(map(label, wanted if isinstance(wanted, list | tuple | set) else [wanted]))
            codes, labels = result._table.column(column)
            chosen = np.isin(codes, [at for at, value in enumerate(labels) if value in values])
            result = result._slice(result._table.take(chosen), column, values)
        return result

    def _slice(self, table: Table, column: str, values: list[str]) -> "Result":
        condition = " ".join(f"where:{column}={','.join(values)}".split())
        return replace(self, _table=table, _options=(*self._options, condition))

    def mistakes(self) -> list[dict[str, Any]]:
        """The fields that are not exact, most confident first, with the keys that `to_pandas` has as columns."""
        rows = self._table.take(~self._table.exact).records()
        return sorted(
            rows, key=lambda row: (row["confidence"] is None, -(row["confidence"] or 0), row["id"], row["field"])
        )

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each scored field, and a column for each tag."""
        pandas = require("pandas", "Result.to_pandas")
        rows = list(self._table.records())
        # Values and tags stay objects: left to infer, pandas would turn 2 into 2.0 beside a null.
        tags = self._table.evidence.tag_columns
        kinds = dict.fromkeys(("gold", "alternatives", "answer", *PLACE_KEYS, *tags), "object") | NUMBER_COLUMNS
        names = (*self._table.evidence.own_columns, *tags)
        return pandas.DataFrame(
            {name: pandas.Series([row[name] for row in rows], dtype=kinds.get(name)) for name in names}
        )

    def _repr_html_(self) -> str:
        from .notebook import result_html

        return result_html(self)

    def __repr__(self) -> str:
        shown = ("macro_family_exact", "hallucination", "miss")
        rates = ", ".join(f"{name}={None if self[name] is None else round(self[name], 4)}" for name in shown)
        return f"Result(fields={self['fields']}, {rates}, rules={self._table.rules.name!r})"


def table_of(result: Result) -> Table:
    """A result's table of verdicts, for the package's own views. It is not part of the public interface."""
    return result._table
