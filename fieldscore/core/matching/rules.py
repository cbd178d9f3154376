"""The three sets of scoring rules."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from .normalising import squad_token_set, squad_tokens, strict_tokens

FLOAT_NOISE = 1e-12


@dataclass(frozen=True, slots=True, eq=False)
class Rules:
    """What counts as the same value. A change that moves any score raises `version`."""

    name: str
    version: int
    tokens: Callable[[str], list[str]]
    rel_tol: float = FLOAT_NOISE
    abs_tol: float = 0.0
    rounds_as_floats: bool = False  # So whole numbers past 2**53 lose their last digits to `decimals`.
    overlap_tokens: Callable[[str], set[str]] | None = None  # If set, list items match that share half of these.

    # The published scorer's ways, kept so that its numbers reproduce.
    pairs_greedily: bool = False  # Each item of an answer takes the first free gold item that it matches.
    forgives_figures: bool = False  # Items that share half their words match even if a figure differs.
    ranks_ties_in_order: bool = False
    keeps_pairing_order: bool = False  # Line items are all paired at once, and listed in the order of that pairing.
    has_inexact_bins: bool = False  # A confidence of 0.3, 0.6 or 0.7 falls in the bin below.
    needs_every_score: bool = False  # One field with no confidence voids them all.
    clips_confidence: bool = False
    reads_any_iso: bool = False  # A week is its Monday, and 18.37 is a moment after six.
    reads_any_object: bool = False  # One with none of the schema's fields answers null to them all.
    ignores_matching: bool = False  # It had no matching options, other than a schema's precision for numbers.

    def __reduce__(self) -> str:
        """Pickle a set of rules as the name of its constant, since code tells them apart by identity."""
        return self.name.upper() if self.name in RULES else "MIXED"


STRICT = Rules("strict", 3, strict_tokens)
BENCHMARK = Rules("benchmark", 3, squad_tokens, 1e-3, 1e-9, rounds_as_floats=True, overlap_tokens=squad_token_set)
PUBLISHED = replace(
    BENCHMARK,
    name="published",
    version=1,
    tokens=partial(squad_tokens, compose=False),
    overlap_tokens=partial(squad_token_set, compose=False),
    pairs_greedily=True,
    forgives_figures=True,
    ranks_ties_in_order=True,
    keeps_pairing_order=True,
    has_inexact_bins=True,
    needs_every_score=True,
    clips_confidence=True,
    reads_any_iso=True,
    reads_any_object=True,
    ignores_matching=True,
)
RULES = {rules.name: rules for rules in (BENCHMARK, STRICT, PUBLISHED)}
# Names a run in which some cases took the one by default and some the other. It judges nothing itself.
MIXED = replace(BENCHMARK, name="benchmark+strict")


def named_rules(name: str | None) -> Rules | None:
    """The rules that the option `rules` names. Without it, each case has its own."""
    return RULES[name] if name else None
