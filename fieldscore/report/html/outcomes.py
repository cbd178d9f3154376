"""How many fields had each outcome, overall and in each slice."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from fieldscore.core.judging.table import Table
from fieldscore.core.matching.verdicts import OUTCOMES
from fieldscore.core.measures.accuracy import exact, hallucination, miss
from fieldscore.core.measures.whole_rows import within_paired_rows
from fieldscore.core.results.result import Result, table_of
from fieldscore.report.hints import rows_note
from fieldscore.report.html.descriptions import telling_description
from fieldscore.report.html.exhibits import mistakes_address
from fieldscore.report.html.page import fitting, render

_FILTERED = ("family", "type", "field")  # The columns that the list of mistakes has a filter for.
_MOST_TAGS = 8
_MOST_BYTES, _MOST_BYTES_OF_OTHERS = {"field": 900_000, "family": 150_000}, 50_000


@dataclass(frozen=True)
class Share:
    count: int
    out_of: int
    address: str = ""  # Of the list of mistakes, filtered to those that it counts.


@dataclass(frozen=True)
class Slice:
    name: str
    description: str
    outcomes: dict[str, int]
    mistakes: Share
    rates: list[tuple[float | None, Share]]  # Exact, hallucination and miss.


@dataclass(frozen=True)
class Breakdown:
    column: str
    rows: list[Markup]
    left_out: int


def count_outcomes(table: Table) -> dict[str, int]:
    """The outcomes that occur, with their counts. From sampled gold, those are estimates for all the documents."""
    weights = None if table.sample_weight is None else table.sample_weight[table.scored]
    counts = map(round, np.bincount(table.outcome[table.scored], weights, len(OUTCOMES)).tolist())
    return {outcome: count for outcome, count in zip(OUTCOMES, counts, strict=True) if count}


def _slice(table: Table, column: str, name: str) -> Slice:
    def address(**filters: str) -> str:
        return mistakes_address(**{column: name}, **filters) if column in _FILTERED else ""

    size, right, paired = int(table.scored.sum()), int(table.exact.sum()), within_paired_rows(table)
    rows = {"rows": "other"} if len(paired) < len(table) else {}
    rates = [(exact(table), Share(right, size))]
    for rate, outcome in ((hallucination, "hallucinated"), (miss, "missed")):
        assert rate.terms
        count, out_of = (int(np.count_nonzero(term)) for term in rate.terms(paired))
        rates.append((rate(paired), Share(count, out_of, address(outcome=outcome, **rows))))
    description = telling_description(table, name) if column == "field" else ""
    return Slice(name, description, count_outcomes(table), Share(size - right, size, address()), rates)


def worst_first(table: Table, column: str) -> list[str]:
    """The values that a column has, those with the most mistakes first."""
    codes, labels = table.column(column)
    size, mistakes = (
        np.bincount(codes[rows], minlength=len(labels)) for rows in (table.scored, table.scored & ~table.exact)
    )
    ranked = np.argsort(-mistakes, kind="stable")
    return [labels[at] for at in ranked[size[ranked] > 0]]


def _breakdown(table: Table, column: str) -> Breakdown:
    ranked = worst_first(table, column)
    slices = ([_slice(table.slice(column, name), column, name)] for name in ranked)
    rows = fitting("slice.html", "slice_row", slices, _MOST_BYTES.get(column, _MOST_BYTES_OF_OTHERS))
    return Breakdown(column, rows, len(ranked) - len(rows))


def outcomes_view(result: Result) -> Markup:
    table = table_of(result)
    tags = list(table.evidence.tags)
    return render(
        "outcomes.html",
        overall=count_outcomes(table),
        breakdowns=[_breakdown(table, column) for column in (*_FILTERED, *tags[:_MOST_TAGS])],
        rows_note=rows_note(result),
        tags=tags,
        tags_left_out=len(tags[_MOST_TAGS:]),
    )
