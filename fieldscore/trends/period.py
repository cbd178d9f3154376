"""What a trend needs to know of one dated input."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from fieldscore.core.stats.two_sample import Estimate

RESULTS, ROUTED, AUDITS = "results", "routed", "audits"
Fields = Mapping[str, tuple[float, Estimate]]  # Each field's share of the denominator, and the measure within it.


class Followed(NamedTuple):
    """A measure that a trend follows."""

    name: str
    title: str
    meaning: str
    better: str | None  # "higher" or "lower", or None if a change is neither good nor bad.


@dataclass(frozen=True)
class Reading:
    """One measure in one period. A result of release 0.2 has an estimate only for its headline."""

    value: float
    estimate: Estimate | None
    fields: Fields = field(default_factory=dict)


@dataclass(frozen=True)
class Period:
    source: str  # RESULTS, ROUTED or AUDITS.
    documents: int | None
    readings: dict[Followed, Reading]
    settings: str = ""  # What must be equal for two periods to be compared.
    date: str | None = None  # If it states its own.
