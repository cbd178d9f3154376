"""What the labels so far say about the runs."""

from typing import Any

from fieldscore.core.base.wording import percent
from fieldscore.core.measures.accuracy import HEADLINE
from fieldscore.core.results.comparison import more_questions
from fieldscore.core.results.differences import TOO_CLOSE, UNDEFINED
from fieldscore.core.results.result import Result
from fieldscore.core.results.standings import rank


def standing_of(results: dict[str, Result]) -> dict[str, Any]:
    """Each run's estimate, and whether the best beats all others, as `compare` would say."""
    estimates: list[dict[str, Any]] = []
    for name, result in results.items():
        low, high = result.interval(HEADLINE) or (None, None)
        estimates.append({"name": name, "value": result[HEADLINE], "low": low, "high": high})
    found = {"estimates": estimates, "more_questions": None, "is_settled": False}
    if any(each["value"] is None for each in estimates):
        return found | {"sentence": "There are too few answers for an estimate yet."}
    if len(results) == 1:
        value, least, most = (percent(estimates[0][key]) for key in ("value", "low", "high"))
        return found | {"sentence": f"{estimates[0]['name']} is about {value} exact: 95% interval {least} to {most}."}
    standings = rank(results)
    best = next(iter(standings.results))
    undecided = [
        each for each in standings.comparisons if best in each.names and each.verdict in (TOO_CLOSE, UNDEFINED)
    ]
    needed = [more_questions(each) for each in undecided]
    more = None if None in needed else max(filter(None, needed), default=None)
    return found | {"sentence": standings.sentence, "more_questions": more, "is_settled": not undecided}
