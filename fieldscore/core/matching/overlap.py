"""The benchmark's rule for the texts of a list: two match if they share half of their words and their figures agree."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .assignment import first_fit, maximise
from .figures import digits, figures, figures_agree, middle_of
from .matcher import Matcher
from .rules import Rules
from .verdicts import ITEMS_MATCH, ITEMS_OVERLAP, Verdict

# Above this many candidates, an inverted index finds overlapping texts sooner than a scan does.
_SCAN_UP_TO = 12
_ALIGN_UP_TO = 200  # In a longer list, items with no figure in common are not aligned.


def overlap(first: set[str], second: set[str]) -> bool:
    """Jaccard similarity of at least one half, CUAD's convention for "the same clause"."""
    return 3 * len(first & second) >= len(first) + len(second)


class OverlappingWords(Matcher):
    def __init__(self, rules: Rules) -> None:
        assert rules.overlap_tokens
        self.rules, self.token_set = rules, rules.overlap_tokens

    def table(self, golds: Sequence[str], answers: Sequence[str]) -> NDArray[np.bool_]:
        (rows, row_of), (columns, column_of) = self._distinct(golds), self._distinct(answers)
        search = _OverlapSearch(
            _TokenSets(rows, self.token_set), _TokenSets(columns, self.token_set), self.rules.forgives_figures
        )
        matches, every = np.zeros((len(rows), len(columns)), bool), set(range(len(rows)))
        for column in range(len(columns)):
            matches[list(search.neighbours(column, every)), column] = True
        return matches[np.ix_(row_of, column_of)]

    def pair_off(self, golds: Sequence[str], answers: Sequence[str]) -> tuple[int, Verdict]:
        if self.rules.pairs_greedily:
            matched = first_fit(list(map(self.token_set, golds)), list(map(self.token_set, answers)), overlap)
            return matched, ITEMS_MATCH if self._are_equal(golds, answers) else ITEMS_OVERLAP
        gold_sets, answer_sets = _TokenSets(golds, self.token_set), _TokenSets(answers, self.token_set)
        partner, spare_answers = _pair_equal(dict(zip(golds, count())), enumerate(answers))
        spare_golds = [at for at in range(len(golds)) if at not in partner]
        if spare_golds and spare_answers:
            unmatched = spare_answers
            if len(spare_golds) > _SCAN_UP_TO:
                position = {gold_sets.key(at): at for at in spare_golds}
                respelt, unmatched = _pair_equal(position, ((at, answer_sets.key(at)) for at in spare_answers))
                partner |= respelt
            free = set(spare_golds).difference(partner)
            maximise(
                partner, free, unmatched, _OverlapSearch(gold_sets, answer_sets, self.rules.forgives_figures).neighbours
            )
        equal = (
            len(partner) == len(golds) == len(answers)
            and sum(len(gold_sets[at]) for at in spare_golds) == sum(len(answer_sets[at]) for at in spare_answers)
            and self._are_equal([golds[at] for at in spare_golds], [answers[at] for at in spare_answers])
        )
        return len(partner), ITEMS_MATCH if equal else ITEMS_OVERLAP

    def _are_equal(self, golds: Sequence[str], answers: Sequence[str]) -> bool:
        return sorted(map(self.rules.tokens, golds)) == sorted(map(self.rules.tokens, answers))


def _pair_equal(position: dict[Any, int], answer: Iterable[tuple[int, Any]]) -> tuple[dict[int, int], list[int]]:
    """Pair the equal items, as a start. The pairs may change later, since the best matching may split them."""
    partner, spare = {}, []
    for at, item in answer:
        if item in position:
            partner[position.pop(item)] = at
        else:
            spare.append(at)
    return partner, spare


class _TokenSets(dict[int, set[str]]):
    """Each text's token set, made when first needed."""

    def __init__(self, texts: Sequence[str], token_set: Callable[[str], set[str]]) -> None:
        self.texts, self.token_set = texts, token_set

    def __missing__(self, at: int) -> set[str]:
        tokens = self[at] = self.token_set(self.texts[at])
        return tokens

    def key(self, at: int) -> tuple[frozenset[str], str]:
        """A key such that two texts with the same key match."""
        tokens = self[at]
        return frozenset(tokens), "" if "".join(tokens).isalpha() else digits(self.texts[at])


class _OverlapSearch:
    def __init__(self, gold: _TokenSets, answer: _TokenSets, forgives_figures: bool) -> None:
        self.gold, self.answer, self.forgives_figures = gold, answer, forgives_figures
        self.holders: defaultdict[str, list[int]] = defaultdict(list)
        self.by_figure: defaultdict[str, set[int]] = defaultdict(set)
        self.indexed: set[int] = set()  # The gold items that `by_figure` has so far.
        self.sifts_by_figures = not forgives_figures and len(gold.texts) > _ALIGN_UP_TO

    def neighbours(self, item: int, among: set[int]) -> Iterator[int]:
        tokens, gold = self.answer[item], self.gold
        near = among if len(among) <= _SCAN_UP_TO else self._candidates(tokens) & among
        for at in self._with_its_figures(item, near) if self.sifts_by_figures else near:
            if overlap(tokens, gold[at]) and (
                self.forgives_figures or figures_agree(gold.texts[at], self.answer.texts[item])
            ):
                yield at

    def _with_its_figures(self, item: int, among: set[int]) -> set[int]:
        """`among` without the gold items whose figures all differ. Aligning those would take minutes in a long list."""
        if len(among) <= _ALIGN_UP_TO:  # Finding an item's figures costs more than comparing its words.
            among = {at for at in among if overlap(self.answer[item], self.gold[at])}
        text, golds = self.answer.texts[item], self.gold.texts
        if not (among and digits(text)):
            return among
        for at in among - self.indexed:
            self.indexed.add(at)
            for figure in (*figures(golds[at]), digits(golds[at])):
                self.by_figure[figure].add(at)
        sharing = set().union(*(self.by_figure.get(each, ()) for each in (*figures(text), digits(text), "")))
        middle = middle_of(text)
        return {at for at in among if at in sharing or middle in golds[at]}

    def _candidates(self, tokens: set[str]) -> set[int]:
        """The gold items that could match: with half of `tokens`, an item has one of their rarest half plus one."""
        holders = self.holders
        if not holders:
            for at in range(len(self.gold.texts)):
                for token in self.gold[at]:
                    holders[token].append(at)
        return set().union(*sorted(map(holders.get, tokens, repeat(())), key=len)[: len(tokens) // 2 + 1])
