"""What a measure declares. Slices, intervals, comparison, gates and every view read nothing else about it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..base.wording import UNDEFINED, percent
from ..judging.evidence import Codes, Floats
from ..judging.table import Table

Weights = NDArray[Any] | None  # One for each row, and whole: a weight of two equals a repeated row.
Terms = tuple[NDArray[Any], NDArray[Any]]  # What each row adds to a rate's numerator, and to its denominator.


WHOLES = ("case", "row")  # Units that have several fields.
MOST_UNSEEN = 0.05  # The share of fields that no label stands for, past which an estimate would mislead.


class Format(Enum):
    PERCENT = auto()  # A change is in percentage points.
    DECIMAL = auto()
    COUNT = auto()
    AMOUNT = auto()  # Of money.
    SECONDS = auto()


@dataclass(frozen=True, kw_only=True, eq=False)
class Measure:
    name: str
    compute: Callable[[Table, Weights], float | None]
    title: str
    meaning: str  # A sentence. It is the first line of the function's docstring.
    better: Literal["higher", "lower"] | None  # None if it describes the gold, and not the system.
    unit: str = "field"  # What its denominator counts,
    denominator: str = "all fields"  # and which of those.
    needs_labels: bool = True
    range: tuple[float, float] = (0.0, 1.0)
    format: Format = Format.PERCENT

    terms: Callable[[Table], Terms] | None = None  # Set for a rate: statistics need only their sums by document.
    unweighted_terms: Callable[[Table], Terms] | None = None
    averaged_over: str | None = None  # Set for the mean of that rate over a column's slices, where it is defined.
    # For any other measure, the sets of rows that it rests on. It is as uncertain as the smallest makes it.
    rests_on: Callable[[Table], list[Codes]] = lambda table: [np.flatnonzero(table.scored)]
    # For a quantile, its share and a number for each row, which is NaN for a row that does not count.
    quantile_of: tuple[float, Callable[[Table], Floats]] | None = None
    # For a sum of absolute values, those values with their signs. Noise alone raises such a sum.
    signed_parts: Callable[[Table, Weights], Floats] | None = None

    line: int | None = None  # Its place in the terminal's summary, if it has one,
    gloss: str = ""  # and the few words beside it there.
    hidden_at: tuple[float | None, ...] = (None,)  # The values at which that line is left out.

    def __call__(self, table: Table, weights: Weights = None) -> float | None:
        return self.compute(table, weights) if table.evidence.sample is None or self._is_estimable(table) else None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it by name, since its functions are closures."""
        return _named, (self.name,)

    def _is_estimable(self, table: Table) -> bool:
        """Whether sampled gold can estimate it: not for whole cases or rows, nor if many fields had no chance."""
        return not self.needs_labels or (self.unit not in WHOLES and table.unseen_share <= MOST_UNSEEN)

    @property
    def sign(self) -> int:
        """1 if higher is better, and -1 if lower is."""
        return -1 if self.better == "lower" else 1

    def n(self, table: Table) -> int:
        """The size of its denominator."""
        if self.format is Format.COUNT:
            return int(self(table) or 0)
        terms = self.unweighted_terms
        return int(np.sum(terms(table)[1])) if terms else sum(map(len, self.rests_on(table)))

    def written(self, value: float | None) -> str:
        if value is None or self.format is Format.PERCENT:
            return percent(value)
        if value == np.inf:
            return "∞"
        return f"{value:,}" if self.format is Format.COUNT else f"{value:,.{self._digits(value)}f}{self.change_unit}"

    def _digits(self, value: float) -> int:
        return 3 if self.format is Format.DECIMAL or 0 < abs(value) < 0.1 else 2

    @property
    def change_unit(self) -> str:
        """The unit that follows a change in a sentence."""
        return {Format.PERCENT: " points", Format.SECONDS: " s"}.get(self.format, "")

    def written_change(self, change: float | None) -> str:
        """A difference with its sign."""
        if change is None:
            return UNDEFINED
        text = f"{change * 100:+.1f}" if self.format is Format.PERCENT else f"{change:+,.{self._digits(change)}f}"
        return text.replace("-", "−") if change else text[1:]


MEASURES: dict[str, Measure] = {}


def measure(**declared: Any) -> Callable[[Callable[[Table, Weights], float | None]], Measure]:
    """Declare a function of the table and its rows' weights as a measure. `declared` is the rest of `Measure`."""
    return lambda compute: _register(compute, compute=compute, **declared)


def rate(*, is_weighted: bool = True, **declared: Any) -> Callable[[Callable[[Table], Terms]], Measure]:
    """Declare a measure that is one sum over the rows divided by another. It is undefined if the second is 0.

    If its unit is the field and it `is_weighted`, each row counts as much as its field's `weight` says.
    """

    def register(unweighted: Callable[[Table], Terms]) -> Measure:
        def terms(table: Table) -> Terms:
            part, whole = unweighted(table)
            weight = table.weight if is_weighted and "unit" not in declared else table.sample_weight
            weight = weight if declared.get("needs_labels", True) else None
            return (part, whole) if weight is None else (part * weight, whole * weight)

        def compute(table: Table, weights: Weights) -> float | None:
            if column := declared.get("averaged_over"):
                return _mean_of_slices(terms(table), table.column(column)[0], weights)
            part, whole = (_total(values, weights) for values in terms(table))
            return part / whole if whole else None

        return _register(unweighted, compute=compute, terms=terms, unweighted_terms=unweighted, **declared)

    return register


def quantile(share: float, **declared: Any) -> Callable[[Callable[[Table], Floats]], Measure]:
    """Declare a measure that is a quantile of the rows' numbers, but for those that are NaN."""

    def register(values: Callable[[Table], Floats]) -> Measure:
        def rests_on(table: Table) -> list[Codes]:
            return [np.flatnonzero(~np.isnan(values(table)))]

        def compute(table: Table, weights: Weights) -> float | None:
            (rows,) = rests_on(table)
            counted = values(table)[rows].repeat(1 if weights is None else weights[rows].astype(np.intp))
            return float(np.quantile(counted, share)) if len(counted) else None

        return _register(values, compute=compute, rests_on=rests_on, quantile_of=(share, values), **declared)

    return register


def system_measures() -> list[str]:
    """The names of the measures that depend on the system, and not on the gold alone."""
    return [name for name, each in MEASURES.items() if each.better]


def _named(name: str) -> Measure:
    return MEASURES[name]


def _register(function: Callable[..., Any], **declared: Any) -> Measure:
    meaning = (inspect.getdoc(function) or "").partition("\n")[0]
    MEASURES[function.__name__] = Measure(name=function.__name__, meaning=meaning, **declared)
    return MEASURES[function.__name__]


def _total(values: NDArray[Any], weights: Weights) -> float:
    if weights is not None:
        return float((values * weights).sum())
    if values.dtype == bool:
        return int(np.count_nonzero(values))
    return float(np.sort(values).sum())  # Sorted, so that not even the last bit depends on the order of the rows.


def _mean_of_slices(terms: Terms, codes: Codes, weights: Weights) -> float | None:
    parts, wholes = (np.bincount(codes, values if weights is None else values * weights) for values in terms)
    return float((parts[wholes > 0] / wholes[wholes > 0]).mean()) if wholes.any() else None


def _count(name: str, unit: str, rows: Callable[[Table], Any]) -> Measure:
    return Measure(
        name=name,
        compute=lambda table, weights: int(_total(rows(table), weights)),
        title=name.capitalize(),
        meaning=f"How many {name} were scored.",
        better=None,
        unit=unit,
        needs_labels=False,
        range=(0, np.inf),
        format=Format.COUNT,
    )


# They have slices and gates, but no noise, and so no intervals.
COUNTS = {
    "fields": _count("fields", "field", lambda table: table.scored),
    "cases": _count("cases", "case", lambda table: table.first_of_case),
}
