"""The verdict on a leaf: a single value, or a list of them."""

from typing import Any

from ..fields.field import UNLABELLED, Field
from ..matching.rules import Rules
from ..matching.verdicts import BOTH_NULL, CORRECT, EQUAL, INVENTED, NO_ANSWER, NOT_LABELLED, Verdict


def judge_leaves(fields: list[Field], golds: list[Any], answers: list[Any], rules: Rules) -> list[Verdict]:
    """Each answer's best verdict over its gold and that gold's alternatives."""
    verdicts = []
    for field, gold, answer in zip(fields, golds, answers, strict=True):
        if gold is None:
            verdicts.append(BOTH_NULL if answer is None else INVENTED)
        elif gold is UNLABELLED:
            verdicts.append(NOT_LABELLED)
        elif answer is None:
            verdicts.append(NO_ANSWER)
        # The same value needs no reading. Its type must agree too, since True == 1, which a list would hide.
        elif type(answer) is type(gold) is not list and answer == gold:
            verdicts.append(EQUAL)
        elif type(gold) is tuple:
            verdicts.append(_best(field, gold, answer, rules))
        else:
            verdicts.append(field.judge(gold, answer, rules))
    return verdicts


def judge_leaf(field: Field, gold: Any, answer: Any, rules: Rules) -> Verdict:
    return judge_leaves([field], [gold], [answer], rules)[0]


def answers_match(field: Field, one: Any, other: Any, rules: Rules) -> bool:
    """Whether one answer to a leaf would be right if the other were its gold."""
    return (gold := field.read(one)) is not None and judge_leaf(field, gold, other, rules).outcome == CORRECT


def _best(field: Field, golds: tuple[Any, ...], answer: Any, rules: Rules) -> Verdict:
    if type(answer) is str and answer in golds:
        return EQUAL
    verdicts = []
    for gold in golds:
        if (verdict := field.judge(gold, answer, rules)) is EQUAL:
            return EQUAL
        verdicts.append(verdict)
    return max(verdicts, key=Verdict.merit)
