"""An audit as a period."""

import math
from typing import Any

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.wording import show
from fieldscore.core.stats.intervals import Margin
from fieldscore.core.stats.jackknife import Spread
from fieldscore.core.stats.two_sample import Estimate
from fieldscore.trends.period import AUDITS, Followed, Period, Reading

FORMAT, VERSION = "typed-extraction audit", 1
_ERRORS = {
    "": Followed("error", "Error", "What was accepted and is wrong.", "lower"),
    "value_": Followed("value_error", "Error in values", "Accepted values that are wrong.", "lower"),
    "null_": Followed("null_error", "Error in nulls", "Accepted nulls that are wrong.", "lower"),
}
_MOST_TRIALS, _HALVINGS = 1e9, 40


def is_audit(content: dict[str, Any]) -> bool:
    """`Audit.summary()`, and the JSON of release 0.2, have no format."""
    return content["format"] == FORMAT if "format" in content else {"status", "value_interval"} <= content.keys()


def audit_period(summary: dict[str, Any]) -> Period:
    if (version := summary.get("version", VERSION)) != VERSION:
        raise InputError(f"this audit has version {show(version)}. Upgrade typed-extraction.")
    try:
        documents = summary.get("documents")
        sampled = min(documents, summary["checked"]) if documents else None
        readings = {
            followed: Reading(error, _estimate(error, summary[f"{kind}interval"], summary["level"], sampled))
            for kind, followed in _ERRORS.items()
            if (error := summary[f"{kind}error"]) is not None
        }
        return Period(AUDITS, documents, readings, f"unit:{summary['unit']}")
    except (KeyError, TypeError, ValueError):
        raise InputError("this audit is not as audit --json prints it. Run audit again.") from None


def _estimate(error: float, interval: list[float], level: float, documents: int | None) -> Estimate:
    low, high = interval
    if not (0 <= low <= error <= high <= 1 and 0.5 <= level < 1):
        raise ValueError
    return Estimate(error, _margin(error, 0, low, level, documents), _margin(error, 1, high, level, documents))


def _margin(error: float, side: int, end: float, level: float, documents: int | None) -> Margin:
    """The margin of as many independent answers as would give this end of the interval: its effective sample size."""

    def of(trials: float) -> Margin:
        variance = error * (1 - error) / trials
        return Margin(
            error, Spread(variance, max(trials - 1, 1), documents if documents and variance else trials, trials)
        )

    if end == side:  # The audit could set no bound, and no degrees of freedom give none.
        return Margin(error, Spread(0, 0, 1, 1))
    few, many = 0.01, _MOST_TRIALS
    for _ in range(_HALVINGS):
        middle = math.sqrt(few * many)
        is_wider = abs(of(middle).interval(level)[side] - error) > abs(end - error)
        few, many = (middle, many) if is_wider else (few, middle)
    return of(few)
