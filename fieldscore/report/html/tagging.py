"""A tagger's result as HTML: the report, whose body the Space shows too."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from fieldscore.core.base.wording import percent
from fieldscore.core.tagging.intervals import RATES, type_measure
from fieldscore.core.tagging.result import BATCH_SIZE, MEASURES, TaggingResult
from fieldscore.outputs import REPORT, check_outputs
from fieldscore.report.html import plots
from fieldscore.report.html.about import warnings_view, without_folders
from fieldscore.report.html.page import render, write_page
from fieldscore.report.tagging_text import describe_batches, describe_scheme, largest_types, size_of

_MOST_TYPES = 200
_MOST_CONFUSED_TYPES = 18  # As many as OntoNotes has.
_MOST_BINS = 24


@dataclass(frozen=True)
class Confusion:
    """Counts with a row for each gold type and a column for each predicted one. The last of each is no entity."""

    types: list[str]
    has_rest: bool  # Whether the types that did not fit share the last row and column but one.
    counts: list[list[int]]
    largest: int


def write_tagging_report(
    result: TaggingResult, path: str | os.PathLike[str], *, batch_size: int = BATCH_SIZE, title: str = "Tagging report"
) -> None:
    """Write what `score_tags` found as one self-contained HTML file. It quotes a token only in a warning."""
    check_outputs([(path, REPORT)])
    warnings = warnings_view(without_folders(result._warnings, result._paths))
    write_page(path, warnings + tagging_view(result, batch_size=batch_size), title=title, subtitle=scope(result))


def scope(result: TaggingResult) -> str:
    """What was scored."""
    return " · ".join(size_of(result.summary()))


def tagging_view(result: TaggingResult, *, batch_size: int = BATCH_SIZE) -> Markup:
    summary = result.summary()
    batches = [accuracy for accuracy in result.batch_accuracy(batch_size) if accuracy is not None]
    types = largest_types(summary)
    by_type = {kind: {name: type_measure(name, kind) for name in RATES} for kind in types[:_MOST_TYPES]}
    intervals = result.intervals([*MEASURES, *(name for names in by_type.values() for name in names.values())])
    return render(
        "tagging.html",
        summary=summary,
        intervals={name: " to ".join(map(percent, ends or ())) for name, ends in intervals.items()},
        by_type=by_type,
        histogram=batches and _histogram(batches, summary["token_accuracy"], summary["all_o_accuracy"]),
        batches=describe_batches(batches, batch_size),
        confusion=_confusion(result, types),
        scheme=describe_scheme(summary["scheme"]),
    )


def _confusion(result: TaggingResult, types: list[str]) -> Confusion:
    has_rest = len(types) > _MOST_CONFUSED_TYPES
    shown = types[: _MOST_CONFUSED_TYPES - has_rest]
    place: dict[str | None, int] = {kind: min(at, len(shown)) for at, kind in enumerate(types)}
    place[None] = len(shown) + has_rest
    counts = np.zeros((place[None] + 1,) * 2, int)
    for pair in result.confusion():
        counts[place[pair["gold"]], place[pair["predicted"]]] += pair["n"]
    return Confusion(shown, has_rest, counts.tolist(), int(counts.max()))


def _histogram(batches: list[float], overall: float, all_outside: float) -> Markup:
    low, high = max(0.0, min(*batches, all_outside) - 0.005), min(1.0, max(*batches, all_outside) + 0.005)

    def draw(figure: Any) -> None:
        axes = figure.subplots()
        bins = min(_MOST_BINS, 8 + len(batches) // 4)
        axes.hist(batches, bins=bins, range=(low, high), color=plots.ACCENT, alpha=0.55, rwidth=0.92)
        axes.axvline(overall, color=plots.INK, linewidth=1.4, clip_on=False, label=f"all tokens, {percent(overall)}")
        dashed = {"color": plots.BAD, "linewidth": 1.4, "linestyle": (0, (4, 3)), "clip_on": False}
        axes.axvline(all_outside, label=f"tagging everything O, {percent(all_outside)}", **dashed)
        axes.set(xlim=(low, high), xlabel="Token accuracy", ylabel="Batches")
        axes.locator_params(axis="y", integer=True)
        axes.locator_params(axis="x", nbins=6)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0.3, fontsize=8.5)
        plots.as_percent(axes.xaxis)

    return plots.chart(draw, "Histogram of token accuracy per batch", size=(5.6, 3.2))
