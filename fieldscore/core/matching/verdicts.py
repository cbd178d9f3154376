"""What judging one field finds. Verdicts are shared between rows, so a million rows hold few of them."""

from dataclasses import dataclass, field, replace
from enum import Enum
from functools import lru_cache

from ..base.failures import Failure

OUTCOMES = ("correct", "correct_null", "wrong", "invalid", "missed", "hallucinated", "failed")
CORRECT, CORRECT_NULL, WRONG, INVALID, MISSED, HALLUCINATED, FAILED = range(len(OUTCOMES))
EXACT_OUTCOMES = (CORRECT, CORRECT_NULL)
# A row that no measure of the system counts. It can still count toward what is measured on the gold alone.
UNSCORED = len(OUTCOMES)


class Reason(Enum):
    """Why a field has its outcome. A verdict fills the braces with its `details`."""

    EQUAL = "equal"
    EQUAL_NORMALISED = "equal after normalising"
    EQUAL_BY_OPTION = "equal under the option {}"
    WITHIN_OPTIONS = "within the field's own precision"
    WITHIN_TOLERANCE = "differs, but within the default tolerance of 0.1%"
    SIMILARITY = "the option {} gives {:.3g}, against a threshold of {:g}"
    ITEMS_MATCH = "every item matches"
    ITEMS_MATCH_BY_OPTION = "every item matches under the option {}"
    ITEMS_OVERLAP = "every item matches, some only by sharing half their words"
    BOTH_NULL = "null, as is the gold"
    DIFFERENT = "a different value"
    WORDS_DIFFER = "words in common: {}, of {} in the gold and {} in the answer"
    FIGURE_DIFFERS = "the words are alike enough, but a figure differs"
    ITEMS_DIFFER = "items matched: {}, of {} in the gold and {} in the answer"
    ITEMS_MALFORMED = f"{ITEMS_DIFFER}; {{}} of the wrong type or format"
    OUT_OF_ORDER = "items matched under the option ordered: {}, of {} in the gold and {} in the answer"
    MALFORMED = "not {}"
    NO_ANSWER = "null, but the gold has a value"
    INVENTED = "a value, but the gold is null"
    ITEM_MISSED = "no predicted item pairs with this gold item"
    ITEM_UNCOUNTED = "the list has fewer items than were counted in the document"
    ITEM_INVENTED = "no gold item pairs with this predicted item"
    CASE_FAILED = "the case failed: {}"
    GOLD_ONLY = "a null in the gold with no answer to judge"
    NOT_LABELLED = "not labelled"


LENIENT = (Reason.WITHIN_TOLERANCE, Reason.ITEMS_OVERLAP)  # Right under the benchmark's rules, and wrong under strict.


@dataclass(frozen=True, slots=True, eq=False)
class Verdict:
    outcome: int
    partial: float
    code: Reason
    details: tuple[object, ...] = ()
    in_gold: bool = True  # False for a row that the gold alone would not have.
    reason: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "reason", self.code.value.format(*self.details))

    def merit(self) -> tuple[bool, float, bool, str]:
        """Ranks the verdicts against a gold and its alternatives. The reason settles ties, so order cannot."""
        return self.outcome == CORRECT, self.partial, self.code not in LENIENT, self.reason


EQUAL = Verdict(CORRECT, 1.0, Reason.EQUAL)
EQUAL_NORMALISED = Verdict(CORRECT, 1.0, Reason.EQUAL_NORMALISED)
WITHIN_OPTIONS = Verdict(CORRECT, 1.0, Reason.WITHIN_OPTIONS)
WITHIN_TOLERANCE = Verdict(CORRECT, 1.0, Reason.WITHIN_TOLERANCE)
ITEMS_MATCH = Verdict(CORRECT, 1.0, Reason.ITEMS_MATCH)
ITEMS_OVERLAP = Verdict(CORRECT, 1.0, Reason.ITEMS_OVERLAP)
BOTH_NULL = Verdict(CORRECT_NULL, 1.0, Reason.BOTH_NULL)
DIFFERENT = Verdict(WRONG, 0.0, Reason.DIFFERENT)
NO_ANSWER = Verdict(MISSED, 0.0, Reason.NO_ANSWER)
INVENTED = Verdict(HALLUCINATED, 0.0, Reason.INVENTED)
ITEM_MISSED = Verdict(MISSED, 0.0, Reason.ITEM_MISSED)
ITEM_UNCOUNTED = Verdict(MISSED, 0.0, Reason.ITEM_UNCOUNTED)
ITEM_INVENTED = Verdict(HALLUCINATED, 0.0, Reason.ITEM_INVENTED, in_gold=False)
GOLD_ONLY = Verdict(UNSCORED, 0.0, Reason.GOLD_ONLY)
NOT_LABELLED = Verdict(UNSCORED, 0.0, Reason.NOT_LABELLED, in_gold=False)

shared_verdict = lru_cache(maxsize=4096)(Verdict)


def failed(failure: Failure) -> Verdict:
    return Verdict(FAILED, 0.0, Reason.CASE_FAILED, (replace(failure, mend=None),))  # `mend` holds the whole reply.


@lru_cache(maxsize=4096)
def malformed(expected: str) -> Verdict:
    return Verdict(INVALID, 0.0, Reason.MALFORMED, (expected,))


@lru_cache(maxsize=4096)
def words_differ(shared: int, in_gold: int, in_answer: int) -> Verdict:
    """Partial is token F1."""
    return Verdict(WRONG, 2 * shared / (in_gold + in_answer), Reason.WORDS_DIFFER, (shared, in_gold, in_answer))


@lru_cache(maxsize=4096)
def items_differ(matched: int, in_gold: int, in_answer: int, unreadable: int) -> Verdict:
    """Partial is item F1. An item of the wrong type matches nothing, and makes the answer a format problem."""
    outcome, code = (INVALID, Reason.ITEMS_MALFORMED) if unreadable else (WRONG, Reason.ITEMS_DIFFER)
    return Verdict(outcome, 2 * matched / (in_gold + in_answer), code, (matched, in_gold, in_answer, unreadable))


@lru_cache(maxsize=4096)
def out_of_order(in_order: int, in_gold: int, in_answer: int) -> Verdict:
    """Partial is item F1, over the most items that are in the gold's order."""
    return Verdict(WRONG, 2 * in_order / (in_gold + in_answer), Reason.OUT_OF_ORDER, (in_order, in_gold, in_answer))
