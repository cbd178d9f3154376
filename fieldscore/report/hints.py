"""Notes on a result: what its figures hide."""

import numpy as np

from fieldscore.core.base.wording import counted, percent, show
from fieldscore.core.measures.expense import cost_per_1000, latency_median
from fieldscore.core.measures.whole_rows import row_invented, row_lost
from fieldscore.core.results.result import Result, table_of


def concentration_note(result: Result) -> str | None:
    """A note if a fifth of a family's cases hold most of its fields, and so decide the headline."""
    for family, table in table_of(result).split("family").items():
        sizes = np.sort(np.bincount(table.case, table.scored))[::-1]
        cases = int(np.count_nonzero(sizes))
        most = int(np.searchsorted(sizes.cumsum(), sizes.sum() / 2, side="right")) + 1
        if most <= cases / 5:
            whose = "" if cases == result["cases"] else f" of {show(family)}"
            return (
                f"Of {counted(cases, 'case')}{whose}, the largest {most:,} hold{'s' if most == 1 else ''} "
                f"{sizes[:most].sum() / sizes.sum():.0%} of the fields. With every case counting alike, "
                f"Exact is {percent(result['macro_case_exact'])} (macro_case_exact)."
            )
    return None


def grounding_note(result: Result) -> str | None:
    """A note on how many wrong answers occur in their document, if they were searched for."""
    table = table_of(result)
    if (places := table.evidence.places) is None:
        return None
    sought = [each for row in table.row[table.scored & ~table.exact].tolist() if (each := places[row])]
    if not sought:
        return None
    found = sum(map(all, sought))
    return f"Wrong answers that stand in the document: {found:,}. Wholly or partly not in it: {len(sought) - found:,}."


def rows_note(result: Result) -> str | None:
    """How many line items were invented or lost whole, as against single values."""
    table = table_of(result)
    invented, lost = (round((measure(table) or 0) * measure.n(table)) for measure in (row_invented, row_lost))
    note = f"The model invented {counted(invented, 'row')} and lost {lost:,}."
    return f"{note} Hallucination and miss count their values." if invented or lost else None


def expense_notes(result: Result) -> list[str]:
    """Notes on a cost or latency that only some cases have, since it may not hold for the rest."""
    counts = {"a cost": cost_per_1000.n(table_of(result)), "a latency": latency_median.n(table_of(result))}
    cases = result["cases"]
    return [
        f"Only {count:,} of {counted(cases, 'case')} have {what}."
        for what, count in counts.items()
        if 0 < count < cases
    ]
