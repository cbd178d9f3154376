"""A scorer, for `mlflow.genai.evaluate`."""

import inspect
from typing import Any

from fieldscore.adapters.grading import Grader
from fieldscore.core.base.errors import InputError, require

_GOLD = "expected_response"


def mlflow_scorer(schema: Any = None, *, name: str = "fieldscore", **options: Any) -> Any:
    """An MLflow scorer with the value that `reward` gives, and each mistake in words as its rationale.

    A row's gold is its expectation called `expected_response`. In the mean, a row whose `predict_fn` raised earns 0.

    Args:
        schema: As for `score`. Without one, each gold is a whole case with its own `fields`.
        name: What MLflow calls the score.
        options: Those of `score`.
    """
    scorers, entities = (require(f"mlflow.{part}", "mlflow_scorer") for part in ("genai.scorers", "entities"))
    grade = Grader(schema, options)

    def score_row(outputs: Any, expectations: dict[str, Any] | None) -> Any:
        if (gold := (expectations or {}).get(_GOLD)) is None:
            raise InputError('This row has no gold. Give it as the expectation "expected_response".')
        graded = grade(outputs, gold)
        return entities.Feedback(name=name, value=graded.value, rationale=graded.feedback)

    return scorers.scorer(score_row, name=name, aggregations=[_MeanOfEveryRow()])


class _MeanOfEveryRow:
    """A mean that includes the rows whose `predict_fn` raised, which MLflow's own mean leaves out."""

    def __init__(self) -> None:
        self.__name__ = "mean"

    def __eq__(self, other: object) -> bool:
        """Equal to its name, or a quality criterion on the mean would put MLflow's own in its place."""
        return other is self or other == self.__name__

    def __call__(self, values: list[float]) -> float:
        # MLflow passes only the values, and has no public way to ask for the rows, so they are taken from the caller.
        frame = inspect.currentframe()
        while frame and "eval_results" not in frame.f_locals:
            frame = frame.f_back
        if frame is None:  # MLflow logs this, and reports no mean.
            raise InputError("This version of MLflow does not show which rows failed. Use fieldscore.score instead.")
        expected = (row.eval_item.expectations or {} for row in frame.f_locals["eval_results"])
        return sum(values) / max(len(values), sum(each.get(_GOLD) is not None for each in expected))
