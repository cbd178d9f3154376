"""Signs that joining by position would put predictions beside the wrong cases."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Any

from ..base.errors import GOLD, Advice, InputError
from ..base.values import to_json_type
from ..base.wording import show
from ..fields.aliases import cached_spelling
from ..labels.case import Case
from ..labels.gold import accepted

_FEWEST_FOR_A_FIELD = 3  # With nothing else to go by, two answers that trade places may well be two mistakes.
_MISREAD_SHARE = 0.2
_FIRST_FEW = 5  # The first predictions may be the ones that failed or were misread.
_NUMBERED = re.compile(r"(\D*)(\d{1,18})(\D*)")


def check_for_id_column(cases: Iterable[Case], prediction_id: str) -> None:
    """Refuse to join by position if a field or tag of the gold holds the predictions' ids."""
    for case in cases:
        golds = ((path, _gold_or_tag(case, path)) for path in case.schema.root.position)
        for name, value in (*case.tags.items(), *golds):
            if isinstance(value, str) and value == prediction_id and name != "id":
                problem = f"the cases have no ids, but {show(name)} holds the prediction's id {show(value)}. "
                remedy = Advice("Join them on it with {id_column:{}}.", show(name))
                raise InputError(problem, remedy, at=case.place, about=GOLD)


def check_numbering(ids: list[str | None], name: str) -> None:
    """Refuse ids that count the predictions, as `request-1` does, in another order than they come in."""
    parts = [found.groups() for each in ids if (found := _NUMBERED.fullmatch(each or ""))]
    numbers = [int(number) for _, number, _ in parts]
    are_alike = len(parts) == len(ids) and len({(before, after) for before, _, after in parts}) == 1
    if are_alike and numbers != sorted(numbers) and max(numbers) - min(numbers) + 1 == len(set(numbers)) == len(ids):
        raise InputError(
            "the cases have no ids, so they would be joined by position, but the predictions' ids number "
            "them in another order. Give the cases the same ids.",
            at=name,
        )


def _gold_or_tag(case: Case, key: Any) -> Any:
    if (at := case.schema.root.position.get(key)) is None:
        return case.tags.get(key)
    return next(iter(accepted(case.gold.values[at])), None)


class OrderWatch:
    """Detects predictions in another order than the cases, from keys that nearly all have and few share a value of."""

    def __init__(self) -> None:
        self._cases: list[Case] = []
        self._answers: list[dict[Any, Any]] = []
        self._labels: dict[Any, dict[str, int]] = {}  # Where each label first occurred.

    def see(self, case: Case, record: dict[Any, Any], answers: dict[Any, Any]) -> None:
        at = len(self._cases)
        if at < _FIRST_FEW:
            self._labels = {key: {} for key in record | answers if key != "prediction"} | self._labels
        elif not self._labels:
            return
        self._cases.append(case)
        self._answers.append(answers)
        for key, labels in list(self._labels.items()):
            label = _label(_bare(record[key] if key in record else answers.get(key)))
            if label is not None and label not in labels:
                labels[label] = at
            elif at - len(labels) >= _FIRST_FEW + _MISREAD_SHARE * at:
                del self._labels[key]

    def check(self, name: str) -> None:
        for key in filter(self._is_reordered, self._labels):
            problem = f"the predictions would be joined by position, but their {show(key)} puts them in another order"
            remedy = Advice("Join them on it with {id_column:{}}, or give both sides an id.", show(key))
            raise InputError(f"{problem} than the cases. ", remedy, at=name)

    def _is_reordered(self, key: Any) -> bool:
        """Whether the labels are the cases' ids, or their tag or field of that name, in another order."""
        cases, labels = self._cases, self._labels[key]
        if _moves((case.id for case in cases), labels):
            return True
        namesake = _namesake(cases[0], key)
        if not (moves := _moves((_gold_or_tag(case, namesake) for case in cases), labels)):
            return False
        if namesake == "id" or namesake not in cases[0].schema.root.position:
            return True
        # A model can also put a field's values in the wrong cases. Its other answers then fit where they are.
        gain = sum(self._agreement(at, to, key) - self._agreement(at, at, key) for at, to in moves)
        return gain > 0 or (gain == 0 and len(cases) >= _FEWEST_FOR_A_FIELD)

    def _agreement(self, case_at: int, prediction_at: int, but_for: Any) -> int:
        """How many of a prediction's other answers are a case's gold."""
        case, answers = self._cases[case_at], self._answers[prediction_at]
        others = ((key, _bare(answer)) for key, answer in answers.items() if key != but_for)
        plain = ((key, answer) for key, answer in others if isinstance(answer, str | int | float))
        return sum(_gold_or_tag(case, _namesake(case, key)) == answer for key, answer in plain)


def _namesake(case: Case, key: Any) -> Any:
    """The case's field or tag that a key names, however it is spelt."""
    if key in case.schema.root.position or key in case.tags:
        return key
    names = (*case.schema.root.position, *case.tags)
    return next((name for name in names if cached_spelling(str(name)) == cached_spelling(str(key))), key)


def _bare(answer: Any) -> Any:
    return answer.get("value") if type(answer) is dict else answer


def _moves(values: Iterable[Any], labels: dict[str, int]) -> list[tuple[int, int]]:
    """The positions of each case and of its label, where they differ. Empty unless nearly every case has a label."""
    own = list(map(_label, values))
    named = {label for label, count in Counter(own).items() if count == 1 and label in labels}
    moves = [(at, labels[label]) for at, label in enumerate(own) if label and label in named and labels[label] != at]
    return moves if len(moves) >= 2 and len(own) - len(named) <= max(1, _MISREAD_SHARE * len(own)) else []


def _label(value: Any) -> str | None:
    """A value that could be an id, as text. A number of thousands of digits is none, and `str` would refuse it."""
    if value is None or type(value) is str:
        return value
    value = to_json_type(value)
    is_whole = type(value) is int and value.bit_length() <= 128
    return str(value) if is_whole or isinstance(value, str | Decimal | date) else None
