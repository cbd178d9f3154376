"""Which of two systems to use, and above which confidence its answers can skip review."""

from dataclasses import dataclass
from typing import Any

from fieldscore.core.results.result import Result
from fieldscore.core.stats.threshold import Threshold


@dataclass(frozen=True)
class Winner:
    heading: str
    thresholds: list[tuple[str, Threshold]]  # The winner's or, if there is none, both.
    summary: dict[str, Any]  # What a baseline adds to the system's.


def find_winner(verdict: str, names: tuple[str, str], threshold: Threshold, baseline: Result) -> Winner:
    """The better system and its review threshold. `verdict` and `threshold` are for the first of `names`."""
    thresholds = [(names[0], threshold), (names[1], baseline.threshold(threshold.max_error))]
    at = {"better": 0, "worse": 1}.get(verdict)
    comparison = {
        "names": list(names),
        "verdict": verdict,
        "winner": None if at is None else names[at],
        "thresholds": {name: threshold.summary() for name, threshold in thresholds},
    }
    summary = {"baseline": baseline.summary(), "comparison": comparison}
    if at is None:
        return Winner(f"No winner: {verdict}", thresholds, summary)
    return Winner(f"Winner: {names[at]}", [thresholds[at]], summary)
