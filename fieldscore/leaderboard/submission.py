"""A scored run as a board needs it, and the JSON that holds it. It has no document's text and no answer."""

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from fieldscore import __version__
from fieldscore.core.judging.table import Table
from fieldscore.core.measures.accuracy import HEADLINE, hallucination, miss
from fieldscore.core.measures.measure import COUNTS, MEASURES, Measure
from fieldscore.core.measures.worst_case import at_worst, worst_table
from fieldscore.core.results.result import Result, table_of
from fieldscore.core.stats.intervals import Interval, interval_of
from fieldscore.core.stats.sums import Sums, sums_of
from fieldscore.leaderboard.facts import Facts

FORMAT, VERSION = "typed-extraction result", 2
LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class Submission:
    facts: Facts
    cases: str  # What a table of such runs is called.
    signature: str
    measures: dict[str, Any]  # With failed cases at their worst, as are the interval and the sums.
    as_scored: dict[str, Any]  # What `score` gives, for each measure in which that differs.
    interval: Interval  # The headline's.
    pairing: str  # Equal if two runs number their documents alike. The signature leaves ids out, so it cannot say.
    sums: Sums  # The headline's, with a group for each family.

    @classmethod
    def of(cls, result: Result, facts: Facts, cases: str) -> "Submission":
        table = table_of(result)
        worst = at_its_worst(MEASURES[HEADLINE], table)
        interval = interval_of(MEASURES[HEADLINE], worst, LEVEL)
        assert interval, "a run with no scored field has no headline"
        documents = table.evidence.documents
        named = sorted(zip(documents.codes.tolist(), table.evidence.digests, strict=True))
        pairing = hashlib.sha256(ascii((list(documents.values), named)).encode()).hexdigest()[:16]
        measures = {name: measure(at_its_worst(measure, table)) for name, measure in (COUNTS | MEASURES).items()}
        as_scored = differing({name: result[name] for name in measures}, measures)
        sums = sums_of(MEASURES[HEADLINE], worst)
        return cls(facts, cases, result.signature, measures, as_scored, interval, pairing, sums)

    @property
    def headline(self) -> float:
        return self.measures[HEADLINE]

    @property
    def families(self) -> dict[str, float]:
        """Each family's share of exact fields."""
        return dict(sorted(zip(self.sums.labels, np.divide(*self.sums.totals()).tolist(), strict=True)))

    def to_json(self, **more: Any) -> str:
        """The result as JSON with a line for each key, so that the facts are readable and the sums compact."""
        columns = {"document": self.sums.document, "right": self.sums.part, "fields": self.sums.whole}
        content = {
            "format": FORMAT,
            "version": VERSION,
            "release": __version__,
            "facts": {name: fact for name, fact in asdict(self.facts).items() if fact},
            "cases": self.cases,
            "signature": self.signature,
            "measures": self.measures,
            "as_scored": self.as_scored,
            "interval": self.interval,
            "pairing": self.pairing,
            "sums": {
                family: {name: _short(column[self.sums.group == at].tolist()) for name, column in columns.items()}
                for at, family in enumerate(self.sums.labels)
            },
        }
        lines = (f'"{key}": {json.dumps(value, separators=(",", ":"))}' for key, value in (content | more).items())
        return "{\n" + ",\n".join(lines) + "\n}\n"


def differing(measures: dict[str, Any], others: dict[str, Any]) -> dict[str, Any]:
    """Those of the measures that have another value in `others`."""
    return {name: value for name, value in measures.items() if value != others[name]}


def at_its_worst(measure: Measure, table: Table) -> Table:
    if measure in (hallucination, miss):  # Failures alone can leave these undefined. Others may lack confidences.
        return worst_table(measure, table, table.evidence.failed)
    return at_worst(measure, table, table.evidence.failed) if measure.better else table


def _short(numbers: list[float]) -> list[float]:
    return [int(number) if number == int(number) else number for number in numbers]
