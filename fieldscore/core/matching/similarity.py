"""Values that match if they are alike enough, by a named similarity or by the user's own function."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.errors import InputError, require
from ..base.wording import clip, show
from .figures import figures_agree
from .matcher import Matcher
from .rewriting import Rewritten, items_match_by
from .verdicts import CORRECT, EQUAL, WRONG, Reason, Verdict, shared_verdict

# Of how many words are shared, and how many the two texts have between them.
_OF_WORDS: dict[str, Callable[[Any, Any], Any]] = {
    "jaccard": lambda shared, both: shared / (both - shared),
    "token_f1": lambda shared, both: 2 * shared / both,
}
_OF_LETTERS = {"anls": "Levenshtein", "levenshtein": "Levenshtein", "jaro_winkler": "JaroWinkler"}
GRADED = (*_OF_LETTERS, *_OF_WORDS)
ANLS_THRESHOLD = 0.5
_NOISE = 1e-9  # So that 1 - 1/5 reaches 0.8.


def _graded(option: str, score: float, threshold: float, is_right: bool, partial: float) -> Verdict:
    return shared_verdict(CORRECT if is_right else WRONG, partial, Reason.SIMILARITY, (option, score, threshold))


class Similar(Matcher):
    """Texts that are alike enough. Those that are compared by their words must also agree in their figures.

    ANLS keeps its own definition: a score must exceed the threshold, and is the partial credit only if it does.
    """

    def __init__(self, equal: Rewritten, name: str, threshold: float, tokens: Callable[[str], list[str]]) -> None:
        self.equal, self.name, self.threshold = equal, name, threshold
        self._least = min(1.0, threshold + (_NOISE if name == "anls" else -_NOISE))
        self._score: Any = None
        form: Callable[[str], Any] = lambda value: equal.text(value).lower()  # noqa: E731
        if name in _OF_WORDS:
            self._score = lambda gold, answer: _OF_WORDS[name](len(gold & answer), len(gold) + len(answer))
            form = lambda value: _words(tokens(equal.words(value)), are_distinct=name == "jaccard")  # noqa: E731
        self._form = lru_cache(maxsize=1 << 14)(form)
        if self._score is None:
            distances = require("rapidfuzz.distance", f"The similarity {name}")
            self._score = getattr(distances, _OF_LETTERS[name]).normalized_similarity

    def _figures_agree(self, gold: str, answer: str) -> bool:
        if self.name not in _OF_WORDS or self.equal.same(gold, answer):
            return True
        return figures_agree(self.equal.words(gold), self.equal.words(answer))

    def judge(self, gold: str, answer: str) -> Verdict:
        if self.equal.same(gold, answer):
            return self.equal.judge(gold, answer)
        is_right = (score := self._score(self._form(gold), self._form(answer))) >= self._least
        if is_right and not self._figures_agree(gold, answer):
            return shared_verdict(WRONG, score, Reason.FIGURE_DIFFERS)
        partial = (score if is_right else 0.0) if self.name == "anls" else (1.0 if is_right else score)
        return _graded(f"similarity: {self.name}", score, self.threshold, is_right, partial)

    def table(self, golds: Sequence[str], answers: Sequence[str]) -> NDArray[np.bool_]:
        (rows, row_of), (columns, column_of) = self._distinct(golds), self._distinct(answers)
        ours, theirs = (list(map(self._form, side)) for side in (rows, columns))
        if self.name in _OF_WORDS:
            both = np.add.outer(*(np.array(list(map(len, side)), np.int32) for side in (ours, theirs)))
            scores = _OF_WORDS[self.name](_shared(ours, theirs), both.clip(1))
            for row, column in np.argwhere(scores >= self._least).tolist():
                if not self._figures_agree(rows[row], columns[column]):
                    scores[row, column] = 0
        else:
            cdist = require("rapidfuzz.process", "A similarity").cdist
            scores = cdist(ours, theirs, scorer=self._score, dtype=np.float64)
        return ((scores >= self._least) | self.equal.table(rows, columns))[np.ix_(row_of, column_of)]

    def pair_off(self, golds: Sequence[str], answers: Sequence[str]) -> tuple[int, Verdict]:
        if (by_keys := self.equal.pair_off(golds, answers))[0] == min(len(golds), len(answers)):
            return by_keys
        return super().pair_off(golds, answers)[0], items_match_by(f"similarity: {self.name}")


def _words(tokens: list[str], *, are_distinct: bool) -> frozenset[Any]:
    """A text's words as a set. Unless `are_distinct`, each repeat of a word is a member of its own."""
    counts = Counter(tokens).items()
    return frozenset(tokens if are_distinct else ((word, at) for word, count in counts for at in range(count)))


def _shared(golds: list[frozenset[Any]], answers: list[frozenset[Any]]) -> NDArray[np.int32]:
    """How many members each pair has in common."""
    holders = defaultdict(list)
    for column, words in enumerate(answers):
        for word in words:
            holders[word].append(column)
    columns = {word: np.array(held) for word, held in holders.items()}
    shared = np.zeros((len(golds), len(answers)), np.int32)
    for row, words in zip(shared, golds, strict=True):
        for word in filter(columns.__contains__, words):
            row[columns[word]] += 1
    return shared


class Compared(Matcher):
    """Compares by the user's function. A value always matches itself, without a call."""

    def __init__(self, function: Callable[[Any, Any], Any], threshold: float, path: str) -> None:
        self.function, self.threshold, self.path = function, threshold, path

    def key(self, value: Any) -> Hashable:
        return type(value).__name__, value

    def score(self, gold: Any, answer: Any) -> float:
        if self.key(gold) == self.key(answer):
            return 1.0
        try:
            score = self.function(gold, answer)
        except Exception as error:
            raise self._fault(f"raised {clip(repr(error))}", gold, answer) from error
        if not isinstance(score, Real | np.bool_) or not 0 <= float(score) <= 1:
            raise self._fault(f"returned {show(score)}", gold, answer)
        return float(score)

    def _fault(self, problem: str, gold: Any, answer: Any) -> InputError:
        return InputError(
            f"field {show(self.path)} has a compare function that {problem} for the gold {show(gold)} and the answer "
            f"{show(answer)}. Make it return a boolean, or a score from 0 to 1."
        )

    def same(self, gold: Any, answer: Any) -> bool:
        return self.score(gold, answer) >= self.threshold

    def judge(self, gold: Any, answer: Any) -> Verdict:
        if self.key(gold) == self.key(answer):
            return EQUAL
        is_right = (score := self.score(gold, answer)) >= self.threshold
        return _graded("compare", score, self.threshold, is_right, 1.0 if is_right else score)

    def pair_off(self, golds: Sequence[Any], answers: Sequence[Any]) -> tuple[int, Verdict]:
        return super().pair_off(golds, answers)[0], items_match_by("compare")
