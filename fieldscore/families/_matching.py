"""Matching options for texts that the `benchmark` rules alone would match too loosely or too strictly."""

from collections.abc import Sequence

from fieldscore.core.matching import patterns
from fieldscore.families._family import Json

# The rules drop punctuation and articles, so 1.5 would match 15, and "Customer A" would match "Customer".
_MARK_IN_A_FIGURE = [patterns.MARK_IN_A_FIGURE, "x"]
_LETTER_A = [patterns.LETTER_A, "aa"]
_LEAST_F1 = 0.8

# Any option also turns off the rule that half the words of a list's item are enough.
NAMES: Json = {"replace": [_MARK_IN_A_FIGURE, _LETTER_A]}
# 12(3) is "12, 3" and 10-15 is "10 – 15", but neither is one number.
NUMBERING: Json = {"replace": [[patterns.BETWEEN_FIGURES, " "], [patterns.DASH, "-"]]}


def passages(similarity: str, threshold: float) -> Json:
    """Options that match long texts by their shared words. A short text is joined into one word, so must be equal."""
    words = range(1, patterns.FEW_WORDS + 1)
    short = [patterns.SHORT_TEXT, "".join(rf"\g<{at}>" for at in words)]
    steps = [[patterns.ARTICLE, ""], _MARK_IN_A_FIGURE, short]
    return {"replace": steps, "similarity": similarity, "threshold": threshold}


def quotations(texts: Sequence[str]) -> Json:
    """Options for a field whose gold is these quotations. A long one may start or end a few words off.

    The options depend on the gold, so they would reveal the nulls in a family that has any.
    """
    are_long = [len(text.split()) > patterns.FEW_WORDS for text in texts]
    if all(are_long):
        return {"replace": [_MARK_IN_A_FIGURE], "similarity": "token_f1", "threshold": _LEAST_F1}
    return passages("token_f1", _LEAST_F1) if any(are_long) else NAMES
