"""Each system's range of ranks, from the tests of all pairs.

Systems are ordered by their headlines. A range starts after the systems that beat it, and ends before those it beats.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from fieldscore.core.base.errors import InputError
from fieldscore.core.matching.rules import RULES
from fieldscore.core.stats.multiple_tests import holm_factors
from fieldscore.core.stats.permutation import compare_rates
from fieldscore.leaderboard.submission import LEVEL, Submission

_ALPHA = round(1 - LEVEL, 10)
_SEED = 0


@dataclass(frozen=True)
class Row:
    run: Submission
    rank: int  # The best that it could have.
    worst_rank: int
    beats: tuple[int, ...]  # Positions in its table.


@dataclass(frozen=True)
class Ranking:
    """The runs that have one signature, best first."""

    cases: str
    signature: str
    rows: list[Row]

    @property
    def families(self) -> list[str]:
        return list(self.rows[0].run.families)

    @property
    def is_outdated(self) -> bool:
        """Whether its runs were scored under an earlier version of their rules than this release has."""
        stated = re.match(r"rules:(\w+)[^|]*\|version:(\d{1,9})\|", self.signature)
        return bool(stated and stated[1] in RULES and int(stated[2]) < RULES[stated[1]].version)


def rankings(results: Mapping[Path, Submission]) -> list[Ranking]:
    """A table for each signature, most families first. Tables of only floors, then of earlier rules, come last."""
    tables: dict[str, dict[Path, Submission]] = {}
    for path, run in results.items():
        tables.setdefault(run.signature, {})[path] = run
    return sorted(map(_ranking, tables.values()), key=_place)


def _place(table: Ranking) -> tuple[bool, bool, int, str, str]:
    has_only_floors = all(row.run.facts.floor for row in table.rows)
    return table.is_outdated, has_only_floors, -len(table.families), table.cases, table.signature


def _ranking(results: dict[Path, Submission]) -> Ranking:
    (first_path, first), *others = results.items()
    for path, run in others:
        if (run.pairing, run.families.keys()) != (first.pairing, first.families.keys()):
            raise InputError(
                f"it has the signature of {first_path}, but other documents or ids, so the two cannot be "
                "paired. Submit both on the same cases.",
                at=path,
            )
    runs = sorted(results.values(), key=lambda run: (-run.headline, run.facts.model))
    wins, count = _wins(runs), len(runs)
    rows = []
    for at, run in enumerate(runs):
        beats = tuple(down for down in range(count) if (at, down) in wins)
        rows.append(Row(run, 1 + sum(down == at for _, down in wins), count - len(beats), beats))
    return Ranking(Counter(run.cases for run in runs).most_common(1)[0][0], first.signature, rows)


def _wins(runs: list[Submission]) -> set[tuple[int, int]]:
    """The pairs of positions of which the first is better, by the paired test with Holm's correction."""
    pairs = list(combinations(range(len(runs)), 2))
    p_values = [
        compare_rates(runs[up].sums, runs[down].sums, runs[up].headline - runs[down].headline, _ALPHA, _SEED).p_value
        for up, down in pairs
    ]
    return {
        pair for pair, p, factor in zip(pairs, p_values, holm_factors(p_values), strict=True) if p * factor < _ALPHA
    }
