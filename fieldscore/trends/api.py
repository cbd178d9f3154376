"""`fieldscore.trend`."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from fieldscore.core.base.rates import read_rate
from fieldscore.core.stats.intervals import check_level_and_seed
from fieldscore.outputs import TREND, check_outputs
from fieldscore.trends.following import Trend, follow
from fieldscore.trends.inputs import read_periods, with_dates


def trend(
    inputs: Mapping[Any, Any] | Iterable[Any], *, report: str | os.PathLike[str] | None = None, level: float = 0.95
) -> Trend:
    """Follow measures over time, and mark the changes that are beyond noise.

    Args:
        inputs: A mapping from dates to inputs, or a list of `(date, input)` and of files that have a date. An input is
            a `Result`, an `Audit`, or a file from `submit`, `route` or `audit --json`.
        report: The HTML page to write.
        level: The confidence of intervals, and the chance of no false alarm in the whole trend.

    Raises:
        InputError: An input has no date or is of another kind, or results were scored under different rules.
    """
    level = read_rate(level)
    check_level_and_seed(level)
    dated = with_dates(inputs)
    check_outputs([(report, TREND)], [given for _, given in dated])
    found = follow(read_periods(dated), float(level))
    if report:
        from fieldscore.trends.page import write_trend

        write_trend(found, report)
    return found
