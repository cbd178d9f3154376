"""A reward function, as TRL's trainers call one."""

from collections.abc import Callable, Sequence
from typing import Any

from fieldscore.adapters.grading import Grader
from fieldscore.adapters.open_reasoning import ends_inside_reasoning
from fieldscore.core.base.errors import InputError, errors_at, noting_warnings


class _Reward:
    """The reward function. It is a class so that it can be pickled for a trainer's other processes."""

    def __init__(self, grade: Grader) -> None:
        self._grade = grade
        self.__name__ = "fieldscore"  # TRL logs the reward under this.

    def __call__(
        self, prompts: Any = None, completions: Sequence[Any] = (), gold: Sequence[Any] | None = None, **columns: Any
    ) -> list[float]:
        if gold is None:
            raise InputError('The reward needs a column called "gold". Add it to the dataset, or rename yours.')
        if isinstance(completions, str) or isinstance(gold, str | dict) or len(gold) != len(completions):
            raise InputError("The reward needs one gold for each completion. Give two lists of the same length.")
        # A chat template is the trainer's, and TRL passes no more of the trainer than this method.
        trainer = getattr(columns.get("log_metric"), "__self__", None)
        prompts, token_ids = (
            [None] * len(gold) if given is None or len(given) != len(gold) else given
            for given in (prompts, columns.get("completion_ids"))
        )
        completions = [
            None if ends_inside_reasoning(prompt, completion, ids, trainer) else completion
            for prompt, completion, ids in zip(prompts, completions, token_ids, strict=True)
        ]
        # A policy in training writes odd replies by the thousand, and each would bring its own warning.
        with noting_warnings({}, silently=True):
            return [self._one(at, *pair) for at, pair in enumerate(zip(completions, gold, strict=True))]

    def _one(self, at: int, completion: Any, gold: Any) -> float:
        with errors_at(f"gold[{at}]"):
            return self._grade(completion, gold).value


def reward(schema: Any = None, **options: Any) -> Callable[..., list[float]]:
    """A TRL reward function: `(prompts, completions, gold, **columns)` gives a float from 0 to 1 for each completion.

    That is the F1 of the reply's values, so null throughout earns 0 unless the gold is all null too, when it earns 1.

    Args:
        schema: As for `score`. Without one, each gold is a whole case with its own `fields`.
        options: Those of `score`, such as `coerce` and `matching`. The rules are strict unless you name others.

    >>> earn = reward({"total": "number", "due": "date"})
    >>> earn(completions=['{"total": 12.5}', "{}"], gold=[{"total": 12.5}] * 2)
    [1.0, 0.0]
    """
    return _Reward(Grader(schema, options))
