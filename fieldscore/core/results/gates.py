"""Gates as people write them, validated."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from ..base.errors import InputError, errors_at
from ..base.rates import read_rate
from ..base.wording import show, suggest

_KEYS = ("min", "max", "max_drop", "min_n", "bound")
_BOUNDS = ("value", "interval")
_EXAMPLE = "exact: {min: 0.8}"


@dataclass(frozen=True)
class Gate:
    """The conditions on one measure or slice. All that are set must hold."""

    name: str
    min: float | None = None
    max: float | None = None
    max_drop: float | None = None  # Toward the measure's bad side, so for hallucination it limits a rise.
    min_n: int | None = None
    on_interval: bool = False

    @property
    def limits(self) -> dict[str, float]:
        limits = {"min": self.min, "max": self.max, "max_drop": self.max_drop}
        return {key: limit for key, limit in limits.items() if limit is not None}

    @property
    def rule(self) -> str:
        """`min 0.7, min_n 100`."""
        parts = [f"{key} {limit:.12g}" for key, limit in self.limits.items()]
        parts += ["bound interval" if self.on_interval else "", "" if self.min_n is None else f"min_n {self.min_n}"]
        return ", ".join(filter(None, parts))


def read_gates(given: Any) -> list[Gate]:
    """Read gates from `{name: {key: limit}}`. Their names are checked later, against a result."""
    if not given:
        raise InputError(f"there are no gates, so nothing could fail. Add one, such as `{_EXAMPLE}`.")
    if not isinstance(given, Mapping):
        raise InputError(f"gates are names with conditions, as in `{_EXAMPLE}`, but this is {show(given)}.")
    gates = []
    for name, conditions in given.items():
        with errors_at(f"gate {show(name)}"):
            gates.append(_read_gate(str(name), conditions))
    return gates


def _read_gate(name: str, conditions: Any) -> Gate:
    if not isinstance(conditions, Mapping):
        raise InputError(f"{show(conditions)} is no condition. Say which way it goes, as in {{min: 0.8}}.")
    for key in conditions:
        if key not in _KEYS:
            raise InputError(f"there is no key {show(key)}. {_remedy_for(key)}")
    bound = conditions.get("bound", "value")
    if bound not in _BOUNDS:
        raise InputError(f"bound cannot be {show(bound)}. {suggest(bound, _BOUNDS)}")
    numbers = {key: _number(key, value) for key, value in conditions.items() if key != "bound"}
    min_n = numbers.pop("min_n", None)
    if min_n is not None and not min_n.is_integer():
        raise InputError(f"min_n must be a whole number, but is {min_n:g}.")
    if not numbers and (min_n is None or "bound" in conditions):
        raise InputError("it has no limit. Give min, max or max_drop.")
    if numbers.get("min", -math.inf) > numbers.get("max", math.inf):
        raise InputError("min is above max, so nothing could pass. Swap them.")
    return Gate(name, **numbers, min_n=None if min_n is None else int(min_n), on_interval=bound == "interval")


def _remedy_for(key: object) -> str:
    if str(key).isdigit():  # What YAML makes of {min: 0,8}.
        return "Write decimals with a point, and thousands without a comma."
    return "Put a space after the colon." if ":" in str(key) else suggest(key, _KEYS)


def _number(key: str, given: object) -> float:
    """A gate's limit as a number. Text is accepted, since YAML reads `80%` and `1e-3` as text."""
    rate = read_rate(given)
    try:
        number = float(rate) if isinstance(rate, Real) and not isinstance(rate, bool) else math.nan
    except OverflowError:
        number = math.nan
    if not math.isfinite(number) or (number < 0 and key not in ("min", "max")):
        example = 100 if key == "min_n" else 0.05
        raise InputError(f"{key} must be a number, 0 or more, such as {example}, but is {show(given)}.")
    return number
