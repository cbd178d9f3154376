"""What judging one field finds. Verdicts are shared between rows, so a million rows hold few of them."""

from dataclasses import dataclass
from functools import lru_cache

from ..base.failures import Failure

OUTCOMES = ("correct", "correct_null", "wrong", "invalid", "missed", "hallucinated", "failed")
CORRECT, CORRECT_NULL, WRONG, INVALID, MISSED, HALLUCINATED, FAILED = range(len(OUTCOMES))
EXACT_OUTCOMES = (CORRECT, CORRECT_NULL)
# A row that no measure of the system counts. It can still count toward what is measured on the gold alone.
UNSCORED = len(OUTCOMES)

TOLERANCE, OVERLAP = "tolerance", "overlap"


@dataclass(frozen=True, slots=True, eq=False)
class Verdict:
    outcome: int
    partial: float
    reason: str
    rests_on: str | None = None  # TOLERANCE or OVERLAP, when only that makes the answer right.
    in_gold: bool = True  # False for a row that the gold alone would not have.

    def merit(self) -> tuple[bool, float, bool, str]:
        """Ranks the verdicts against a gold and its alternatives. The reason settles ties, so order cannot."""
        return self.outcome == CORRECT, self.partial, self.rests_on is None, self.reason


EQUAL = Verdict(CORRECT, 1.0, "equal")
EQUAL_NORMALISED = Verdict(CORRECT, 1.0, "equal after normalising")
WITHIN_OPTIONS = Verdict(CORRECT, 1.0, "within the field's own precision")
WITHIN_TOLERANCE = Verdict(CORRECT, 1.0, "differs, but within the default tolerance of 0.1%", TOLERANCE)
ITEMS_MATCH = Verdict(CORRECT, 1.0, "every item matches")
ITEMS_OVERLAP = Verdict(CORRECT, 1.0, "every item matches, some only by sharing half their words", OVERLAP)
BOTH_NULL = Verdict(CORRECT_NULL, 1.0, "null, as is the gold")
DIFFERENT = Verdict(WRONG, 0.0, "a different value")
NO_ANSWER = Verdict(MISSED, 0.0, "null, but the gold has a value")
INVENTED = Verdict(HALLUCINATED, 0.0, "a value, but the gold is null")
ITEM_MISSED = Verdict(MISSED, 0.0, "no predicted item pairs with this gold item")
ITEM_UNCOUNTED = Verdict(MISSED, 0.0, "the list has fewer items than were counted in the document")
ITEM_INVENTED = Verdict(HALLUCINATED, 0.0, "no gold item pairs with this predicted item", in_gold=False)
GOLD_ONLY = Verdict(UNSCORED, 0.0, "a null in the gold with no answer to judge")
NOT_LABELLED = Verdict(UNSCORED, 0.0, "not labelled", in_gold=False)


def failed(failure: Failure) -> Verdict:
    return Verdict(FAILED, 0.0, f"the case failed: {failure}")


@lru_cache(maxsize=4096)
def malformed(expected: str) -> Verdict:
    return Verdict(INVALID, 0.0, f"not {expected}")


@lru_cache(maxsize=4096)
def words_differ(shared: int, in_gold: int, in_answer: int) -> Verdict:
    """Partial is token F1."""
    reason = f"words in common: {shared}, of {in_gold} in the gold and {in_answer} in the answer"
    return Verdict(WRONG, 2 * shared / (in_gold + in_answer), reason)


@lru_cache(maxsize=4096)
def figure_differs(similarity: float) -> Verdict:
    return Verdict(WRONG, similarity, "the words are alike enough, but a figure differs")


@lru_cache(maxsize=4096)
def items_differ(matched: int, in_gold: int, in_answer: int, unreadable: int) -> Verdict:
    """Partial is item F1. An item of the wrong type matches nothing, and makes the answer a format problem."""
    reason = f"items matched: {matched}, of {in_gold} in the gold and {in_answer} in the answer"
    if unreadable:
        reason += f"; {unreadable} of the wrong type or format"
    return Verdict(INVALID if unreadable else WRONG, 2 * matched / (in_gold + in_answer), reason)


@lru_cache(maxsize=4096)
def out_of_order(in_order: int, in_gold: int, in_answer: int) -> Verdict:
    """Partial is item F1, over the most items that are in the gold's order."""
    reason = (
        f"items matched under the option ordered: {in_order}, of {in_gold} in the gold and {in_answer} in the answer"
    )
    return Verdict(WRONG, 2 * in_order / (in_gold + in_answer), reason)
