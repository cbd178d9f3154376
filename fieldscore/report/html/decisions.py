"""The comparison with a baseline."""

from collections.abc import Iterable
from typing import Any

from markupsafe import Markup

from fieldscore.core.judging.evidence import slice_name
from fieldscore.core.measures.accuracy import HEADLINE
from fieldscore.core.measures.measure import MEASURES, Measure
from fieldscore.core.results.comparison import Comparison, carriers_note, count_changes, spell_p
from fieldscore.core.results.differences import Difference
from fieldscore.core.results.names import title_of
from fieldscore.core.results.result import Result, table_of
from fieldscore.report.decision_rows import SLICES_NOTE
from fieldscore.report.html import plots
from fieldscore.report.html.about import UNNAMED
from fieldscore.report.html.changes import changes_view
from fieldscore.report.html.page import fitting, render

_CHARTED = (HEADLINE, "exact_present", "hallucination", "miss", "case_exact")
_MOST_BYTES = 300_000  # Of one table.
_TONES = {"better": "good", "worse": "bad"}


def _row(title: str, measure: Measure, found: Difference) -> dict[str, Any]:
    ends = (found.low, "−∞"), (found.high, "∞")
    low, high = (unbounded if end is None else measure.written_change(end) for end, unbounded in ends)
    return {
        "title": title,
        "baseline": measure.written(found.baseline),
        "value": measure.written(found.value),
        "change": measure.written_change(found.difference),
        "interval": f"{low} to {high}" if found.p_value is not None else "",
        "p_value": spell_p(found.p_value),
        "verdict": found.verdict,
        "tone": _TONES.get(found.verdict, ""),
    }


def _drawn(rows: Iterable[dict[str, Any]]) -> list[Markup]:
    return fitting("difference.html", "difference_row", ([row] for row in rows), _MOST_BYTES)


def _chart(differences: dict[str, Difference]) -> Markup:
    def draw(figure: Any) -> None:
        axes = figure.subplots()
        axes.axvline(0, color=plots.MUTED, linewidth=1)
        for at, found in enumerate(differences.values()):
            colour = {"better": plots.GOOD, "worse": plots.BAD}.get(found.verdict, plots.MUTED)
            axes.plot((found.low, found.high), (at, at), color=colour, linewidth=2.5, solid_capstyle="round")
            axes.plot(found.difference, at, "o", color=colour, markeredgecolor=plots.PANEL, markersize=9)
        axes.set_yticks(range(len(differences)), map(title_of, differences))
        axes.set(ylim=(len(differences) - 0.5, -0.5), xlabel="Change, in percentage points")
        axes.locator_params(axis="x", nbins=5)
        axes.xaxis.set_major_formatter(lambda change, _: f"{round(change * 100, 6):+g}" if abs(change) > 1e-9 else "0")

    return plots.chart(draw, "Changes from the baseline, with their 95% intervals", size=(4.8, 2.5))


def _slice_title(name: str, result: Result) -> str:
    for column in sorted(result.columns, key=len, reverse=True):
        if name.startswith(prefix := slice_name("exact", column, "")):
            return f"{column}: {name.removeprefix(prefix)}"
    return name


def comparison_view(comparison: Comparison, measures: list[str]) -> Markup:
    result, baseline, names = comparison._result, comparison._baseline, comparison.names
    differences = comparison.differences([measure for measure in measures if MEASURES[measure].better])
    defined = {measure: found for measure, found in differences.items() if found.difference is not None}
    charted = {measure: defined[measure] for measure in _CHARTED if measure in defined}
    sentence, (fixed, broken) = comparison.sentence, count_changes(comparison)
    slices = comparison.moved.items()
    moved = _drawn(_row(_slice_title(name, result), MEASURES["exact"], found) for name, found in slices)
    return render(
        "comparison.html",
        names=names,
        sentence=sentence[0].upper() + sentence[1:] if names[0] == UNNAMED[0] else sentence,
        carriers=carriers_note(comparison),
        tone=_TONES.get(comparison.verdict, ""),
        chart=_chart(charted) if charted else "",
        measures=_drawn(_row(title_of(measure), MEASURES[measure], found) for measure, found in defined.items()),
        moved=moved,
        moved_left_out=len(comparison.moved) - len(moved),
        any_moved=any(found.verdict in _TONES for found in comparison.moved.values()),
        fixed=fixed,
        broken=broken,
        changes=changes_view(table_of(result), table_of(baseline), names),
        slices_note=SLICES_NOTE,
    )
