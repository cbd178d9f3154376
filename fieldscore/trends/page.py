"""A trend as one HTML page, with a chart for each measure."""

import datetime
import math
import os
from itertools import groupby
from typing import Any

from fieldscore.outputs import TREND, write_output
from fieldscore.report.decision_rows import interval_heading
from fieldscore.report.html.page import page_text, render
from fieldscore.trends.following import Series, Trend
from fieldscore.trends.terminal import SOURCES, cells, verdicts_of

_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 478, 12, 160  # The plot, within the template's view box.
_STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25)
_MOST_STEPS = 4
_TONES = {"better": "fs-correct", "worse": "fs-hallucinated", "changed": "fs-wrong", "": ""}


def write_trend(found: Trend, path: str | os.PathLike[str]) -> None:
    days = [_day(point.date) for each in found.series for point in each.points]
    sections = {
        SOURCES[source]: [_chart(found, each, min(days), max(days)) for each in own]
        for source, own in groupby(found.series, lambda each: each.source)
    }
    body = render("trend.html", trend=found, sections=sections, tones=_TONES, heading=interval_heading(found.level))
    write_output(path, TREND, page_text(body, title="Trend", subtitle=found.sentence))


def _day(date: str) -> int:
    return datetime.date.fromisoformat(date).toordinal()


def _chart(found: Trend, series: Series, first_day: int, last_day: int) -> dict[str, Any]:
    """Where everything is drawn. All charts share one axis of time."""
    ends = [end for each in series.points for end in (each.low, each.value, each.high) if end is not None]
    step = next(each for each in _STEPS if max(ends) - min(ends) <= each * _MOST_STEPS)
    lowest = min(math.floor(min(ends) / step), round(1 / step) - 1)
    highest = max(math.ceil(max(ends) / step), lowest + 1)

    def x(day: int) -> float:
        along = (day - first_day) / (last_day - first_day) if last_day > first_day else 0.5
        return round(_LEFT + (_RIGHT - _LEFT) * along, 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (value / step - lowest) / (highest - lowest), 1)

    verdicts = verdicts_of(found, series)
    points = [
        {
            "x": x(_day(each.date)),
            "y": y(each.value),
            "ends": [y(end) for end in (each.low, each.high) if end is not None],
            "cells": cells(each),
            "verdict": verdicts.get(each.date, ""),
        }
        for each in series.points
    ]
    return {
        "series": series,
        "points": points,
        "ticks": [(y(at * step), f"{at * step * 100:g}%") for at in range(lowest, highest + 1)],
        "dates": [(x(day), datetime.date.fromordinal(day)) for day in dict.fromkeys((first_day, last_day))],
    }
